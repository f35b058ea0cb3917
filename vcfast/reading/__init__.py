"""Read a table as people save it: `sheets` finds the cells, and `columns` says what they mean."""

from vcfast.reading.columns import read_table

__all__ = ["read_table"]
