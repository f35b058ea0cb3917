"""Read a table as people publish it. `table.read_table` is the entry point."""
