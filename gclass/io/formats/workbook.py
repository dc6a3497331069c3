"""Worksheets of Excel and OpenDocument workbooks, read into grids."""

import io
import re
import zipfile
from collections import defaultdict
from typing import Any
from xml.etree.ElementTree import Element, iterparse

import numpy as np

from gclass.errors import InputError
from gclass.io import limits
from gclass.io.damage import damage_reported
from gclass.io.files import Upload
from gclass.io.options import EVERY_TABLE, ReadOptions
from gclass.io.text.grid import Grid
from gclass.io.text.grid_builder import GridBuilder
from gclass.io.text.notation import choose_notation
from gclass.words import listed

_CELL = re.compile(rb'<(?:\w+:)?c [^>]*?\br="([A-Z]{1,3})(\d+)"[^>]*+(?<!/)>')
_DIMENSION = re.compile(rb'<(?:\w+:)?dimension ref="[A-Z]+\d+:([A-Z]{1,3})(\d+)"')
_TABLE = "{urn:oasis:names:tc:opendocument:xmlns:table:1.0}"

# The first and the last cell, each as its row and column.
Merge = tuple[tuple[int, int], tuple[int, int]]


def is_workbook(file: Upload) -> bool:
    """Told by content: instruments often name plain text .xls, and people name workbooks .csv."""
    return file.content.startswith((b"PK\x03\x04", b"\xd0\xcf\x11\xe0"))


def read_workbook(file: Upload, options: ReadOptions) -> dict[str, Grid]:
    """The visible worksheets that hold anything, or the one that `options.table` names."""
    from python_calamine import CalamineWorkbook, SheetVisibleEnum

    # Calamine itself refuses an oversized ODS sheet, in the words that it has for a damaged one.
    with damage_reported(
        file.name, f"a workbook of at most {limits.VALUES // 10**6} million cells"
    ):
        _check_size(file)
        book = CalamineWorkbook.from_filelike(io.BytesIO(file.content))
        visible = SheetVisibleEnum.Visible
        names = [sheet.name for sheet in book.sheets_metadata if sheet.visible == visible]
        if options.table not in (None, EVERY_TABLE, *book.sheet_names):
            raise InputError(
                f"{file.name} has no worksheet {options.table!r}. Choose from {listed(names)}."
            )
        merges = _ods_merges(file)
        sheets = {
            name: _rows(book, name, None if merges is None else merges[name])
            for name in dict.fromkeys([options.table, *names])
            if name is not None and name in book.sheet_names
        }
    grids = {name: _grid(file.name, rows, options) for name, rows in sheets.items() if rows}
    if not any(map(len, grids.values())):
        raise InputError(f"{file.name} is empty. Export it again.")
    return {name: grid for name, grid in grids.items() if len(grid)}


def _ods_merges(file: Upload) -> dict[str, list[Merge]] | None:
    """Each sheet's merged cells, which calamine reads in every format but this; else None."""
    archive = zipfile.ZipFile(io.BytesIO(file.content)) if file.content.startswith(b"PK") else None
    if archive is None or "content.xml" not in archive.namelist():
        return None
    content, merges = archive.read("content.xml"), defaultdict[str, list[Merge]](list)
    if b"-spanned" not in content or b"<!DOCTYPE" in content:
        return merges

    def count(element: Element, what: str) -> int:
        return int(element.get(f"{_TABLE}number-{what}", 1))

    row, found = 0, []
    for _, element in iterparse(io.BytesIO(content)):
        if element.tag == f"{_TABLE}table-row":
            column = 0
            for cell in element:
                height, width = count(cell, "rows-spanned"), count(cell, "columns-spanned")
                if height * width > 1:
                    found.append(((row, column), (row + height - 1, column + width - 1)))
                column += count(cell, "columns-repeated")
            row += count(element, "rows-repeated")
            element.clear()
        elif element.tag == f"{_TABLE}table":
            merges[element.get(f"{_TABLE}name", "")], row, found = found, 0, []
    return merges


def _rows(book: Any, name: str, merges: list[Merge] | None) -> list[list]:
    """A merged cell, such as one class beside several samples, counts in each of its places."""
    sheet = book.get_sheet_by_name(name, load_merged_cells=merges is None)
    last_row, last_column = sheet.end or (0, 0)
    limits.check_values(f"Worksheet {name!r}", (last_row + 1) * (last_column + 1))
    rows = sheet.to_python(skip_empty_area=False)
    for (top, left), (bottom, right) in sheet.merged_cell_ranges if merges is None else merges:
        # A title merged across the whole table is no row of names.
        if top < len(rows) and left < len(rows[top]) and (left > 0 or left == right):
            for row in rows[top : bottom + 1]:
                row[left : right + 1] = [rows[top][left]] * len(row[left : right + 1])
    return rows


def _check_size(file: Upload) -> None:
    """Calamine allocates a sheet's whole rectangle, however few of its cells are filled."""
    # An XLS sheet has room for only 17 million cells.
    if not file.content.startswith(b"PK"):
        return
    archive = zipfile.ZipFile(io.BytesIO(file.content))
    limits.check_unpacked(file.name, sum(member.file_size for member in archive.infolist()))
    for member in archive.namelist():
        if not re.fullmatch(r"xl/worksheets/[^/]+\.xml", member):
            continue
        with archive.open(member) as stream:
            stated = _DIMENSION.search(stream.read(4096))
        if stated and _column_number(stated[1]) * int(stated[2]) <= limits.VALUES:
            continue
        # Formatted but empty cells inflate the stated size, so the filled ones are measured.
        columns = rows = 0
        with archive.open(member) as stream:
            while block := stream.read(2**22):
                cells = _CELL.findall(block) or [(b"A", b"0")]
                columns = max(columns, *map(_column_number, {letters for letters, _ in cells}))
                rows = max(rows, int(cells[-1][1]))
                limits.check_values(file.name, columns * rows)


def _column_number(letters: bytes) -> int:
    return sum((letter - 64) * 26**place for place, letter in enumerate(reversed(letters)))


def _grid(name: str, rows: list[list], options: ReadOptions) -> Grid:
    # Only numbers stored as text have a notation.
    sample = [
        [cell if isinstance(cell, str) else "" for cell in row[:200]]
        for row in rows[:: len(rows) // 40 + 1]
    ]
    notation = choose_notation(name, sample, "", options.decimal)
    builder = GridBuilder(name, len(rows), len(rows[0]), notation)
    builder.widths[:] = len(rows[0])
    for index, row in enumerate(rows):
        builder.numbers[index] = [cell if type(cell) in (float, int) else np.nan for cell in row]
        others = np.flatnonzero(np.isnan(builder.numbers[index])).tolist()
        builder.put(index, others, (str(row[column]) for column in others))
    return builder.finish()
