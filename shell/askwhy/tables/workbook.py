"""Excel workbooks."""

from __future__ import annotations

import re
import warnings
import zipfile
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager
from decimal import Decimal
from typing import Any

import openpyxl
from openpyxl.utils.cell import coordinate_to_tuple

from askwhy.errors import Error
from askwhy.model.limits import MAX_PACKING, MAX_WHOLE_BYTES, MAX_WORKSHEET_ROWS
from askwhy.tables.cells import Cell
from askwhy.tables.sheet import Line, Origin, Sheet, is_blank, sheet_of

_MERGED = re.compile(rb"""[<:]mergeCell\s+ref=["']([A-Z]+[0-9]+):([A-Z]+[0-9]+)""")
_CODE_FORMAT = re.compile("00([-0 ]*0)?")
_CHUNK = 1 << 20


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
    with _reported(origin):
        merged = _merged_downwards(worksheet)
    spanning: dict[int, tuple[int, Cell]] = {}
    rows = enumerate(worksheet.iter_rows(), 1)
    while True:
        with _reported(origin):
            number, row = next((line for line in rows if line[1] or line[0] > MAX_WORKSHEET_ROWS), (0, ()))
            cells = list(map(_cell, row))
        if number > MAX_WORKSHEET_ROWS:
            raise origin.error("limit-size", f"a worksheet may have at most {MAX_WORKSHEET_ROWS:,} rows")
        if not number:
            return
        if spanning and not is_blank(cells):
            spanning = {column: span for column, span in spanning.items() if span[0] >= number}
            for column, (_, cell) in spanning.items():
                cells += [""] * (column + 1 - len(cells))
                cells[column] = cell
        spanning |= {column: (last, cells[column]) for column, last in merged.get(number, ()) if column < len(cells)}
        yield number, cells


def _merged_downwards(worksheet: Any) -> dict[int, list[tuple[int, int]]]:
    """By first row, the column and last row of each. openpyxl tells these only if it holds the whole sheet."""
    found: dict[int, list[tuple[int, int]]] = {}
    with worksheet._get_source() as xml:
        text = b""
        while chunk := xml.read(_CHUNK):
            text += chunk
            whole, _end, text = text.rpartition(b">")
            for corners in _MERGED.findall(whole) if b"mergeCell" in whole else ():
                (top, left), (bottom, _) = (coordinate_to_tuple(corner.decode()) for corner in corners)
                if bottom > top:
                    found.setdefault(top, []).append((left - 1, bottom))
            text = text[-100:]
    return found


def _cell(cell: Any) -> Cell:
    value = cell.value
    if isinstance(value, float):
        return Decimal(f"{value:.15g}")  # all that a spreadsheet shows or compares; the rest is binary noise
    if type(value) is int and value >= 0 and _CODE_FORMAT.fullmatch(layout := cell.number_format.replace("\\", "")):
        return _as_code(value, layout)
    return "" if value is None else value


def _as_code(number: int, layout: str) -> str:
    """A postcode is stored as 123, and only its format 00000 says that it is 00123."""
    digits = str(number).zfill(places := layout.count("0"))
    extra = len(digits) - places
    return digits[:extra] + layout.replace("0", "{}").format(*digits[extra:])
