"""Read a table as people save it: `sheets` finds the cells, and `columns` says what they mean."""

from vcfast.reading.columns import read_table
from vcfast.reading.roles import Options

__all__ = ["Options", "read_table"]
