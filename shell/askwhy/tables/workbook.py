"""Excel workbooks."""

from __future__ import annotations

import warnings
import zipfile
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager
from decimal import Decimal
from typing import Any

import openpyxl

from askwhy.errors import Error
from askwhy.tables.cells import Cell
from askwhy.tables.sheet import MAX_WHOLE_BYTES, Line, Origin, Sheet, sheet_of

MAX_ROWS = 1_048_576
MAX_PACKING = 200
"""Worksheets pack about twentyfold. Far more than that is a file built to exhaust its reader."""


def sheets(path: str, stack: ExitStack) -> list[Sheet]:
    origin = Origin(path, "row")
    file = stack.enter_context(open(path, "rb"))  # noqa: SIM115
    with _reported(origin):
        _check_size(zipfile.ZipFile(file), origin)
        book = stack.enter_context(closing(openpyxl.load_workbook(file, read_only=True, data_only=True)))
    found = []
    for worksheet in book.worksheets:
        if worksheet.sheet_state == "visible":
            place = origin._replace(sheet=f"sheet {worksheet.title}")
            found.append(sheet_of(place, worksheet.title, _lines(worksheet, place)))
    return found


def _check_size(archive: zipfile.ZipFile, origin: Origin) -> None:
    unpacked = sum(part.file_size for part in archive.infolist())
    packed = sum(part.compress_size for part in archive.infolist())
    if unpacked > MAX_WHOLE_BYTES or unpacked > max(MAX_PACKING * packed, 1 << 24):
        limit = f"at most {MAX_WHOLE_BYTES:,} bytes and {MAX_PACKING} times its own size"
        raise origin.error("limit-size", f"a workbook may unpack to {limit}", "Save the sheet as CSV.")


@contextmanager
def _reported(origin: Origin) -> Iterator[None]:
    try:
        with warnings.catch_warnings(action="ignore"):  # about styles and extensions, which hold no data
            yield
    except Error:
        raise
    except Exception as error:  # a damaged workbook raises whatever the zip, XML or style code runs into
        message = f"the file is empty, damaged, protected by a password, or not an xlsx workbook ({error})"
        raise origin.error("bad-file", message, "Save it again as xlsx or CSV.") from None


def _lines(worksheet: Any, origin: Origin) -> Iterator[Line]:
    worksheet.reset_dimensions()  # some programs state a size that would cut rows off
    rows = enumerate(worksheet.iter_rows(values_only=True), 1)
    while True:
        with _reported(origin):
            number, row = next((line for line in rows if line[1] or line[0] > MAX_ROWS), (0, ()))
        if number > MAX_ROWS:
            raise origin.error("limit-size", f"a worksheet may have at most {MAX_ROWS:,} rows")
        if not number:
            return
        yield number, [_cell(value) for value in row]


def _cell(value: object) -> Cell:
    if isinstance(value, float):
        return Decimal(f"{value:.15g}")  # all that a spreadsheet shows or compares; the rest is binary noise
    return "" if value is None else value
