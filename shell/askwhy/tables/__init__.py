"""Data files and data frames, read exactly and by declared type."""

from askwhy.tables.cells import parse_text
from askwhy.tables.facts import rows_from_file
from askwhy.tables.frames import rows_from_frame
from askwhy.tables.grid import GridRow, read_grid

__all__ = ["GridRow", "parse_text", "read_grid", "rows_from_file", "rows_from_frame"]
