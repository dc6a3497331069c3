"""Text with separated cells, read into a grid.

NumPy's parser reads the runs of lines that hold what a sample of the file promised. The few
other lines (titles, headers, odd cells) go through the `csv` module, which reads them alike.
"""

import csv
import re
from collections.abc import Iterator
from itertools import groupby

import numpy as np

from gclass.errors import InputError
from gclass.io.files import Upload
from gclass.io.grid import Grid, GridBuilder
from gclass.io.notation import Notation, choose_notation
from gclass.io.options import SEPARATORS, ReadOptions

BLOCK_CHARACTERS = 2**20
SAMPLE_LINES = 40
SAMPLE_CELLS = 60
# Headers may hold IDs such as 007, so cells this near the top keep their spelling.
TOP_CELLS = 200_000

_LEADING_COMMENTS = re.compile(r"(?:[ \t]*+(?:(?:#|% |//|```|\"?sep=).*+)?\n)*+")
_COMMENT_MARK = re.compile(r"^[ \t]*(?:#+|% |//|```.*|\"?sep=.*)", re.MULTILINE)
_CLOSED_ON_EACH_LINE = re.compile(r'(?:[^"]++|"[^"\n]*+")*+')
_QUOTED_CELL = re.compile(r'"(?<![^,;|\s]")(?:[^"]++|"")*+"(?![^,;|\s])')
_NUMBER = re.compile(r"\s*[+-]?(?:\d[\d.,]*|[.,]\d+)(?<![.,])(?:[eEdD][+-]?\d+)?\s*")
_PLAIN = re.compile(r"\s*[+-]?(?!0\d)(?:\d{1,15}(?:[.,]\d*)?|[.,]\d+)(?:[eE][+-]?\d+)?\s*")
_SWAP_MARKS = str.maketrans(".,", ",.")


def read_delimited(file: Upload, options: ReadOptions) -> Grid:
    """The cells of a comma-, semicolon-, tab-, bar- or space-separated file."""
    text, commented = _plain_lines(file.text())
    sample = _sample(text)
    if not sample:
        raise InputError(f"{file.name} is empty. Export it again.")
    try:
        separator = SEPARATORS[options.separator] if options.separator else _separator(sample)
        parser = _Parser(file.name, text.count("\n") + 1, sample, separator, options.decimal)
        row = 0
        for lines in _blocks(text):
            parser.read(row, lines)
            row += len(lines)
    except csv.Error as error:
        raise InputError(f"{file.name} is not a table: {error}. Export it as CSV.") from error
    return parser.builder.finish(commented)


def _plain_lines(text: str) -> tuple[str, int]:
    """One record per line, and how many lines at the top lost a comment mark."""
    if "\r" in text:
        text = text.replace("\r\r\n", "\n").replace("\r\n", "\n").replace("\r", "\n")
    # A header is often written as the last comment.
    comments = text[: _end(_LEADING_COMMENTS, text)]
    if comments:
        text = _COMMENT_MARK.sub("", comments) + text[len(comments) :]
    if '"' in text and _end(_CLOSED_ON_EACH_LINE, text) < len(text):
        text = _QUOTED_CELL.sub(lambda cell: cell[0].replace("\n", " "), text)
    return text, comments.count("\n")


def _end(pattern: re.Pattern[str], text: str) -> int:
    match = pattern.match(text)
    return match.end() if match else 0


def _sample(text: str) -> list[str]:
    """Lines that are not blank, spread over the text; long lines are the likelier ones."""
    spots = np.linspace(0, len(text), SAMPLE_LINES, endpoint=False, dtype=int).tolist()
    starts = sorted({text.rfind("\n", 0, spot) + 1 for spot in spots})
    ends = (text.find("\n", start) for start in starts)
    lines = (
        text[start : end if end >= 0 else None] for start, end in zip(starts, ends, strict=True)
    )
    return [line for line in lines if line.strip()]


def _blocks(text: str) -> Iterator[list[str]]:
    start = 0
    while start < len(text):
        end = text.find("\n", start + BLOCK_CHARACTERS)
        end = len(text) if end < 0 else end
        yield text[start:end].split("\n")
        start = end + 1


def _split(line: str, separator: str | None) -> list[str]:
    """A line's cells; with no separator, any run of blanks separates."""
    if '"' not in line:
        return line.split(separator)
    if separator is None:
        line = line.replace("\t", " ").strip()
    return next(csv.reader([line], delimiter=separator or " ", skipinitialspace=separator != " "))


def _separator(sample: list[str]) -> str:
    """The separator under which the most characters belong to numbers."""
    lines = [line[:400] for line in sample]

    def numeric_share(separator: str | None) -> float:
        cells = (cell for line in lines for cell in _split(line, separator))
        found = (cell for cell in cells if _NUMBER.fullmatch(cell))
        # 1,2,3 is no number, though 1,234,567.5 is.
        numbers = (cell for cell in found if Notation().number(cell.strip()) is not None)
        return sum(len(cell) + 1 for cell in numbers) / sum(map(len, lines))

    def lines_with(separator: str) -> int:
        return sum(len(_split(line, separator)) > 1 for line in lines if separator in line)

    present = {mark: count for mark in "\t;|," if (count := lines_with(mark))}
    if not present:
        return " "
    common = [mark for mark in present if 2 * present[mark] > len(lines)]
    shares = {mark: numeric_share(mark) for mark in common or present}
    # Commas also occur in numbers and names, so they must win clearly.
    best = max(shares, key=lambda mark: shares[mark] - 0.25 * (mark == ","))
    blanks = numeric_share(None)
    spaced = 2 * sum(len(line.split()) > 1 for line in lines) > len(lines)
    if best == "," and spaced and blanks >= max(shares[best], 0.5):
        return " "
    return " " if blanks > max(1.2 * shares[best], 0.5) and (spaced or not common) else best


class _Parser:
    """Reads runs of lines into a grid, on the expectations that a sample gives."""

    def __init__(
        self, name: str, rows: int, sample: list[str], separator: str, decimal: str | None
    ) -> None:
        self.separator: str | None = separator
        if separator == " ":
            # Single spaces around empty cells line up only when each space counts.
            strict, loose = ({len(_split(line, mark)) for line in sample} for mark in (" ", None))
            gaps = any("  " in line or line.endswith(" ") for line in sample[1:])
            self.separator = " " if len(strict) == 1 < len(loose) and gaps else None
        cells = [
            _split(line, self.separator) for line in sample[: max(3, 2**22 // len(sample[-1]))]
        ]
        widths = [len(row) for row in cells]
        self.width = max(set(widths), key=lambda width: (widths.count(width), width))
        full = [row for row in cells if len(row) == self.width]
        spread = [row[:: len(row) // SAMPLE_CELLS + 1] for row in full]
        notation = choose_notation(name, spread, separator, decimal)
        self.builder = GridBuilder(name, rows, self.width, notation)
        self.swap = notation.decimal == ","
        self.spelled = _spelled_columns(full[1:] or full)
        self.fields = self._fields()

    def read(self, row: int, lines: list[str]) -> None:
        if row > 0 and self._read_together(row, lines):
            return
        if len(lines) > 1:
            half = len(lines) // 2 if row else 1
            self.read(row, lines[:half])
            self.read(row + half, lines[half:])
        elif lines[0].strip():
            spelled = None if row * self.width < TOP_CELLS else self.spelled
            self.builder.put_row(row, _split(lines[0], self.separator), spelled)

    def _fields(self) -> list[tuple[str, type, tuple[int]]]:
        """The line as alternating runs of text and numbers, each named by its first column."""
        spelled = set(self.spelled)
        runs = groupby(range(self.width), key=spelled.__contains__)
        columns = ((is_text, list(run)) for is_text, run in runs)
        return [(str(run[0]), object if text else float, (len(run),)) for text, run in columns]

    def _read_together(self, row: int, lines: list[str]) -> bool:
        if not lines[0].strip():
            return not any(map(str.strip, lines))
        separator = self.separator
        if self.swap:
            lines = "\n".join(lines).translate(_SWAP_MARKS).split("\n")
            separator = separator and separator.translate(_SWAP_MARKS)
        try:
            table = np.loadtxt(
                lines, self.fields, delimiter=separator, comments=None, quotechar='"', ndmin=1
            )
        except ValueError:
            return False
        if len(table) != len(lines):
            return False
        rows = slice(row, row + len(lines))
        self.builder.widths[rows] = self.width
        for field, kind, (count,) in self.fields:
            first = int(field)
            if kind is float:
                self.builder.numbers[rows, first : first + count] = table[field]
                continue
            for column, cells in enumerate(table[field].T.tolist(), first):
                written = (cell.translate(_SWAP_MARKS) for cell in cells) if self.swap else cells
                self.builder.put(rows, column, written)
        return True


def _spelled_columns(rows: list[list[str]]) -> list[int]:
    """The columns that may hold names: near either end, those with anything but decimals."""
    width = len(rows[0])
    edges = {*range(min(width, 32)), *range(max(width - 32, 0), width)}
    outer = {0, 1, 2, width - 2, width - 1} if width > 8 else {0}
    spelled = {
        column
        for column in edges
        if not all(_PLAIN.fullmatch(row[column]) for row in rows[-12:])
        or (column in outer and all(row[column].strip().isdigit() for row in rows))
    }
    # Elsewhere a word in the last row marks a text column; blanks and NA do not.
    for column, cell in enumerate(rows[-1]):
        if cell.lstrip()[:1].isalpha() and Notation().number(cell.strip()) is None:
            spelled.add(column)
    return sorted(spelled)
