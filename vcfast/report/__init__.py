"""Reports. A producer returns a `page.Report`, which `files` and `terminal` write out."""
