"""A rectangle of cells, as text files and worksheets hold them."""

import cmath
import re
import unicodedata
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from gclass.io import limits
from gclass.io.notation import Notation
from gclass.types import Bools, Ints, Strings

LONGEST_TEXT = 300
_INVISIBLE = re.compile(r"\x1b\[[\d;]*m|[\x00-\x08\x0e-\x1f\ufeff\u200b]")
# A spreadsheet's two ways of keeping a cell from being read as a formula or a number.
_GUARDED = re.compile(r"""'([=+\-@].*)|="(.*)"|"(.*)\"""")


@dataclass(frozen=True)
class Grid:
    """Cells as numbers, with the spelling of those that may be names ("007").

    Attributes
    ----------
    name : the file, for messages.
    numbers : (rows, columns); NaN where a cell holds no number.
    codes : (rows, columns). A word is `words[code]`. A number or missing value whose spelling
        was kept is `words[-code]`. 0 stands for a blank or a plain number.
    lines : each row's line in the file.
    widths : how many cells each row had.
    commented : how many lines at the top were comments.
    unit_of_lines : what `lines` counts: "line", or "column" once transposed.
    """

    name: str
    numbers: NDArray[Any]
    codes: Ints
    words: NDArray[np.object_]
    lines: Ints
    widths: Ints
    commented: int = 0
    unit_of_lines: str = "line"

    def __len__(self) -> int:
        return len(self.numbers)

    @property
    def width(self) -> int:
        return self.numbers.shape[1]

    @cached_property
    def is_number(self) -> Bools:
        return ~np.isnan(self.numbers)

    @cached_property
    def is_word(self) -> Bools:
        return self.codes > 0

    @cached_property
    def is_filled(self) -> Bools:
        return self.is_number | (self.codes != 0)

    @cached_property
    def numeric_columns(self) -> Bools:
        """The columns with more numbers than words."""
        return self.is_number.sum(axis=0) > self.is_word.sum(axis=0)

    def text(self, rows: Any, columns: Any) -> Strings:
        """The cells of one row or one column, as written."""
        codes, numbers = self.codes[rows, columns], self.numbers[rows, columns]
        cells = self.words[np.abs(codes)]
        plain = (codes == 0) & ~np.isnan(numbers)
        cells[plain] = [f"{number:.15g}" for number in numbers[plain].real.tolist()]
        return cells.astype(str)

    def row(self, row: int) -> list[str]:
        return self.text(row, slice(None)).tolist()

    def column(self, column: int) -> Strings:
        return self.text(slice(None), column)

    def rows(self, kept: slice | Ints | Bools) -> Self:
        kept = as_slice(kept)
        return replace(
            self,
            numbers=self.numbers[kept],
            codes=self.codes[kept],
            lines=self.lines[kept],
            widths=self.widths[kept],
        )

    def columns(self, kept: Bools) -> Self:
        before = np.concatenate([[0], np.cumsum(kept)])
        return replace(
            self,
            numbers=self.numbers[:, as_slice(kept)],
            codes=self.codes[:, as_slice(kept)],
            widths=before[np.minimum(self.widths, self.width)],
        )

    def transposed(self) -> Self:
        return replace(
            self,
            numbers=self.numbers.T,
            codes=self.codes.T,
            lines=np.arange(1, self.width + 1),
            widths=np.full(self.width, len(self)),
            unit_of_lines="column",
        )


def as_slice(kept: Any) -> Any:
    """A slice in place of a mask or index that selects one run, so that nothing is copied."""
    if isinstance(kept, slice):
        return kept
    index = np.flatnonzero(kept) if kept.dtype == bool else kept
    is_run = len(index) > 0 and (np.diff(index) == 1).all()
    return slice(index[0], index[-1] + 1) if is_run else index


class GridBuilder:
    """Fills a grid, reading each distinct spelling once."""

    def __init__(self, name: str, rows: int, width: int, notation: Notation) -> None:
        limits.check_values(name, rows * width)
        self.name = name
        self.notation = notation
        self.numbers: NDArray[Any] = np.full((rows, width), np.nan)
        self.codes = np.zeros((rows, width), np.int32)
        self.widths = np.zeros(rows, np.int32)
        self._words = [""]
        self._known: dict[str, tuple[float | complex, int]] = {}

    def put(self, rows: Any, columns: Any, cells: Iterable[str]) -> None:
        """Store the cells of one row or one column, keeping their spelling."""
        read = [self._known.get(cell) or self._learn(cell) for cell in cells]
        if read:
            self.numbers[rows, columns], self.codes[rows, columns] = zip(*read, strict=True)

    def put_row(self, row: int, cells: Sequence[str], spelled: Sequence[int] | None = None) -> None:
        """Store a row, keeping the spelling of numbers only in the `spelled` columns, if given."""
        extra = len(cells) - self.numbers.shape[1]
        if extra > 0:
            limits.check_values(self.name, len(self.numbers) * len(cells))
            self.numbers = np.pad(self.numbers, ((0, 0), (0, extra)), constant_values=np.nan)
            self.codes = np.pad(self.codes, ((0, 0), (0, extra)))
        self.widths[row] = len(cells)
        if spelled is None:
            self.put(row, slice(len(cells)), cells)
            return
        numbers = [self._plain(cell) for cell in cells]
        self.numbers[row, : len(cells)] = numbers
        unread = np.flatnonzero(np.isnan(self.numbers[row, : len(cells)])).tolist()
        columns = unread + [column for column in spelled if column < len(cells)]
        self.put(row, columns, (cells[column] for column in columns))

    def finish(self, commented: int = 0) -> Grid:
        """The grid, without its empty rows and columns."""
        words = np.array(self._words, dtype=object)
        lines = np.arange(1, len(self.numbers) + 1)
        grid = Grid(self.name, self.numbers, self.codes, words, lines, self.widths, commented)
        return grid.rows(grid.is_filled.any(axis=1)).columns(grid.is_filled.any(axis=0))

    def _plain(self, cell: str) -> float | complex:
        if self.notation.decimal == "." and "_" not in cell:
            try:
                return float(cell)
            except ValueError:
                pass
        number = self._number(cell.strip())
        return np.nan if number is None else number

    def _number(self, text: str) -> float | complex | None:
        number = self.notation.number(text)
        if isinstance(number, complex) and not np.iscomplexobj(self.numbers):
            self.numbers = self.numbers.astype(complex)
        return number

    def _learn(self, cell: str) -> tuple[float | complex, int]:
        text = " ".join(_INVISIBLE.sub("", cell).split())
        if guarded := _GUARDED.fullmatch(text):
            text = guarded[guarded.lastindex or 0]
        text = unicodedata.normalize("NFC", text[:LONGEST_TEXT])
        number = self._number(text)
        code = len(self._words) if text else 0
        if text:
            self._words.append(text)
        self._known[cell] = (cmath.nan, code) if number is None else (number, -code)
        return self._known[cell]
