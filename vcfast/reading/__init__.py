"""Read a table as people publish it. `table` ties the other modules together."""
