"""Where the table lies among a file's titles, comments and trailers."""

import re
from dataclasses import dataclass, replace

import numpy as np

from gclass.errors import InputError, Remedy
from gclass.io import vocabulary
from gclass.io.options import question
from gclass.io.tables.axes import is_even, is_ordered, starts_with_filler
from gclass.io.text.grid import Grid, as_slice, count
from gclass.io.text.notation import HASH
from gclass.types import Bools, Ints
from gclass.words import counted, listed

_COMMENT = re.compile(rf"(?:{HASH}|//|% |```)")
_SETTING = re.compile(r".*=$")
# Up to this many columns of numbers, a line with more words than that is a title.
_NARROW = 8


@dataclass(frozen=True)
class TableBounds:
    """A table's cells, of which the first `top` rows are headers, and its rows without values.

    `above` holds the text of the lines before it.
    """

    grid: Grid
    top: int
    empty: Grid
    above: tuple[str, ...] = ()
    notes: tuple[str, ...] = ()


def find_bounds(grid: Grid, header: bool | None) -> TableBounds:
    """The run of rows that hold numbers in the same columns, and the headers above it."""
    grid, notes = _without_comments(grid)
    counts = count(grid.is_number, 1)
    if not counts.any():
        raise InputError(
            f"{grid.name} holds no numbers. Choose a table of curves.",
            Remedy("labels", (), "If it is a table of classes"),
            Remedy("separator", (), "If it has numbers"),
        )
    held = np.cumsum(np.bincount(counts) * np.arange(counts.max() + 1))
    typical = np.searchsorted(held, held[-1] / 2)
    dense = counts >= typical
    numeric = 2 * count(grid.is_number[as_slice(dense)], 0) >= dense.sum()
    span = int(numeric.sum())
    numbers = counts - count(grid.is_number[:, ~numeric], 1)
    words = count(grid.is_word[:, as_slice(numeric)], 1)
    solid = 2 * numbers > span
    if (solid & (grid.lines > grid.commented)).any():
        solid &= grid.lines > grid.commented
    settings = _starting_with(grid, _SETTING)
    if 2 * (solid & settings).sum() < solid.sum():
        solid &= ~settings
    if not solid.any():
        raise InputError(f"{grid.name}: its numbers form no table. Export it again as CSV.")
    first, last = _main_run(solid, ~grid.is_number[:, numeric.argmax()] & (words > 0), span)

    widest = int(grid.widths[first : last + 1].max())
    if first and widest == span:
        grid = _with_header_closed_up(grid, first - 1, span)

    def follows(row: int) -> bool:
        return bool(grid.lines[row] - grid.lines[row - 1] == 1)

    def is_header(row: int) -> bool:
        filled = (grid.is_filled[row] & numeric).sum()
        commented = grid.lines[row] <= grid.commented
        is_wordy = widest == span <= _NARROW and grid.is_word[row].sum() > span + 1
        if is_wordy or ("=" in grid.text(row, [0])[0] and grid.widths[row] != widest):
            return False
        # Above pairs of x and y, a name stands over every other column.
        paired = 3 < span >= grid.widths[row] - 1 and grid.is_word[row, numeric][::2].all()
        return (
            (2 * filled > span or paired)
            and (words[row] > 0 or commented)
            and grid.is_filled[row].sum() > 1
        )

    def is_faulty_data(row: int) -> bool:
        spoilt = grid.text(row, grid.is_word[row] & numeric)
        is_spoilt = all(map(vocabulary.SPOILT_NUMBER.fullmatch, spoilt))
        return not words[row] or (numbers[row] > 0 and is_spoilt)

    def names_the_index(row: int) -> bool:
        """pandas puts the axis's name on a line of its own, below several rows of headers."""
        alone = grid.is_word[row, 0] and grid.is_filled[row].sum() == 1
        return alone and grid.widths[row] == grid.widths[first] > 2 and is_header(row - 1)

    # Rows of empty or spoilt cells between the header and the first full row are data too.
    above = first
    while above > 0 and is_faulty_data(above - 1) and grid.lines[above - 1] > grid.commented:
        above -= 1
    sound = first
    if above > 0 and 2 * words[above - 1] > span and not words[first] and span > 1:
        first = above
    elif above < first and span == 2 and (grid.numbers[first - 1, numeric].real[1] % 1 > 0):
        # A measured value beside a spoilt place on the axis is no header.
        first -= 1
    while span == 2 and first and follows(first) and _is_spoilt_point(grid, first - 1, sound):
        first -= 1
    body = grid.rows(slice(first, last + 1))
    while last + 1 < len(grid) and follows(last + 1):
        row = last + 1
        # A row cut short or of text cells belongs to the table; "Count, 24" does not.
        partial = numbers[row] > 0 and grid.widths[row] > 2
        goes_on = partial or 2 * words[row] > span or _is_valueless_curve(grid, row, body)
        if not (grid.is_number[row, numeric.argmax()] or (span > 2 and goes_on)):
            break
        last = row
    start = first - (first > 1 and names_the_index(first - 1))
    # A numeric header has words over its numeric columns; details above it are no header.
    while start > 0 and is_header(start - 1) and (start == first or follows(start)):
        if span == 1 and start < first:
            break
        start -= 1
    titles = tuple(map(grid.line, range(max(start - 200, 0), start)))
    if skipped := start + len(grid) - last - 1:
        rows = last + 1 - first
        if skipped >= max(8, 3 * rows) and rows < 8 and span * rows < 64:
            raise InputError(
                f"{grid.name} holds text or settings, and no table of values. Choose the file "
                "with the spectrum, or export it as CSV."
            )
        notes.append(f"Skipped {counted(skipped, 'line', 'lines')} above or below the table.")
    table = grid.rows(slice(start, last + 1))
    table = table.without_empty_columns()
    top = first - start
    if header is False:
        table, top = table.rows(slice(top, None)), 0
    elif top == 0 and (header or first == sound):
        top = int(header or _starts_with_header(table))
    table, empty, inner = _without_interruptions(table, top)
    if len(table) == top:
        raise InputError(f"{grid.name} has a header but no values. Export it again.")
    return TableBounds(table, top, empty, titles, (*notes, *inner))


def _is_spoilt_point(grid: Grid, row: int, sound: int) -> bool:
    """Whether a row above a lone curve's first sound one is a point, with one of its two cells."""
    columns = np.flatnonzero(grid.is_number[sound])
    below = grid.numbers[sound : sound + _NARROW, columns].real
    if len(columns) != 2 or len(below) < _NARROW or grid.is_number[row, columns].sum() != 1:
        return False
    side = int(grid.is_number[row, columns[1]])
    number, own, other = grid.numbers[row, columns[side]].real, below[:, side], below[:, 1 - side]
    cell = grid.text(row, [columns[1 - side]])[0]
    is_spoilt = bool(vocabulary.SPOILT_NUMBER.fullmatch(cell))
    if grid.is_word[row].sum() > grid.is_word[sound].sum() + 1 or not is_even(own):
        return is_spoilt and is_even(other) and number % 1 > 0
    step = own[1] - own[0]
    goes_on = abs(own[0] - (sound - row) * step - number) < 0.1 * abs(step)
    # pandas and R number a column 0 or 1, as an axis that counts would begin.
    return bool(goes_on and (is_spoilt or abs(step) != 1 or number not in (0, 1)))


def _starting_with(grid: Grid, pattern: re.Pattern[str]) -> Bools:
    codes = grid.codes[:, 0]
    # A long table has each word in a run of rows.
    used = np.unique(np.append(codes[:1], codes[1:][codes[1:] != codes[:-1]]))
    found = [code for code in used[used > 0].tolist() if pattern.match(grid.words[code])]
    return np.isin(codes, found) if found else np.zeros(len(codes), bool)


def _without_comments(grid: Grid) -> tuple[Grid, list[str]]:
    comments = _starting_with(grid, _COMMENT)
    # When most rows of numbers start with the mark, it is part of their IDs.
    if not comments.any() or 2 * grid.is_number[comments].sum() > grid.is_number.sum():
        return grid, []
    with_numbers = comments & (grid.is_number.sum(axis=1) > 1)
    notes = [f"Skipped commented-out lines {listed(grid.lines[with_numbers])}."]
    return grid.rows(~comments), notes if with_numbers.any() else []


def _main_run(solid: Bools, textual: Bools, span: int) -> tuple[int, int]:
    """The first and last row of the table; a narrow one's preamble may hold a stray pair."""
    rows = as_slice(solid)
    if isinstance(rows, slice):
        return int(rows.start), int(rows.stop - 1)
    if span <= 3:
        runs = np.cumsum(textual & ~solid)[rows]
        sizes = np.bincount(runs)
        if sizes.max() >= 10:
            rows = rows[sizes[runs] > 2]
    return int(rows[0]), int(rows[-1])


def _with_header_closed_up(grid: Grid, row: int, width: int) -> Grid:
    """Renishaw lines its header up by doubling the tabs, which the values below do not."""
    named = np.flatnonzero(grid.is_word[row])
    if len(named) == grid.is_filled[row].sum() == width <= named[-1] and named[0] == 0:
        # In place, since a copy would double the memory.
        order = np.argsort(~grid.is_word[row], kind="stable")
        grid.codes[row], grid.widths[row] = grid.codes[row, order], width
        return replace(grid)
    return grid


def _is_valueless_curve(grid: Grid, row: int, curves: Grid) -> bool:
    """Whether a row without numbers is described as the curves are, unlike a heading or footer."""
    curves = curves.rows(np.flatnonzero(curves.is_number[:200].any(axis=1)))
    if not len(curves) or grid.widths[row] < curves.widths.min():
        return False
    described = np.flatnonzero(grid.is_word[row])
    if not len(described):
        return bool(grid.row(row)[0].strip("-–—=:") or not grid.is_filled[row, 0])
    return any(
        _shape(grid.text(row, [column])[0]) in set(map(_shape, curves.column(column)))
        for column in described[described < curves.width][:3]
    )


def _shape(name: str) -> str:
    """S17 and T3 have one shape, and "Group B" another."""
    return re.sub(r"\d+", "0", re.sub(r"[^\W\d_]+", "a", name))


def _starts_with_header(table: Grid) -> bool:
    """Whether a first row of mostly numbers is an axis or sample numbers, and not a curve."""
    if len(table) == 1:
        return any(vocabulary.is_named(cell, vocabulary.LABEL) for cell in table.row(0)[:9])
    body = table.rows(slice(1, 200))
    numeric = body.numeric_columns
    words = [
        (column, table.text(0, [column])[0]) for column in np.flatnonzero(table.is_word[0]).tolist()
    ]
    row = table.numbers[0, numeric & table.is_number[0]].real
    if any(_is_title(word, body, column, is_ordered(row)) for column, word in words):
        return True
    names_numbers = any(numeric[column] for column, _ in words)
    lacks_corner = not table.is_filled[0, 0] and body.is_filled[:, 0].all()
    if names_numbers or lacks_corner or table.widths[0] == body.widths.min() - 1:
        return is_ordered(row) or is_ordered(row[1:]) or bool((row % 1 == 0).all())
    down = table.numbers[:200, 0].real
    if len(row) > 2 and (row % 1 == 0).all() and is_ordered(down[1:]) and starts_with_filler(down):
        return True
    return _starts_with_axis(table, numeric & table.is_number[0])


def _is_title(word: str, body: Grid, column: int, beside_axis: bool) -> bool:
    """Whether the word names its column; "wild type" may as well be the first of its classes."""
    if body.numeric_columns[column]:
        return vocabulary.names_a_role(word) or vocabulary.is_named(word, vocabulary.AXIS)
    certain = vocabulary.is_named(word, vocabulary.LABEL, vocabulary.ID, vocabulary.GROUP)
    likely = beside_axis and vocabulary.names_a_role(word)
    return (certain or likely) and word not in body.column(column)


def _starts_with_axis(table: Grid, numeric: Bools) -> bool:
    """Whether a first row of bare numbers runs in order, unlike the rows below it."""
    first = table.numbers[0, numeric].real
    # The first number may be a filler above the IDs or the labels.
    row, rest = first[1:], table.numbers[1:200, numeric][:, 1:].real
    if len(row) < 2 or not is_ordered(row):
        return False
    if is_even(first) or (len(row) > 3 and is_even(row)):
        return not all(map(is_even, rest))
    if np.mean([is_ordered(other) for other in rest]) >= 0.5:
        # Growth curves rise too, but not by the same few steps as the ages above them.
        steps = [len(np.unique(np.diff(other).round(6))) for other in (row, *rest)]
        return 3 * steps[0] <= min(steps[1:])
    if len(row) >= 8:
        return True
    if is_ordered(table.numbers[:, 0].real) or len(row) < 3:
        return False
    raise question(f"{table.name}: the first row could be the axis or a curve.", "header")


def _repeats_of_header(table: Grid) -> Ints:
    """The rows equal to the first, which joining tables end to end leaves behind."""

    def agree(rows: slice | Ints, columns: slice | int) -> Bools:
        codes, numbers = table.codes[rows, columns], table.numbers[rows, columns]
        same_word = np.maximum(codes, 0) == np.maximum(table.codes[0, columns], 0)
        return same_word & ((numbers == table.numbers[0, columns]) | ~table.is_number[0, columns])

    alike = np.flatnonzero(agree(slice(None), -1))
    alike = alike[agree(alike, slice(None)).all(axis=1)]
    return alike[(table.is_number[alike] == table.is_number[0]).all(axis=1)]


def _without_interruptions(table: Grid, top: int) -> tuple[Grid, Grid, list[str]]:
    """Drop headings between the rows, rows of dashes, repeats of the header, and final totals."""
    dropped = np.zeros(len(table), bool)
    bare = np.flatnonzero(count(table.is_number, 1) == 0)
    words = count(table.is_word[bare], 1)
    dropped[bare] = (words == 0) | ((words == 1) & table.is_word[bare, 0] & (table.width > 2))
    # A row of classes may read as missing values, as "-" and "none" do.
    marked = bare[table.is_filled[bare, 1:].any(axis=1)]
    dropped[marked] &= ~np.array([vocabulary.names_a_role(n) for n in table.text(marked, 0)], bool)
    empty, curves = np.zeros(len(table), bool), table.rows(slice(top, top + 400))
    for row in (np.flatnonzero(dropped[top:]) + top).tolist():
        empty[row] = _is_valueless_curve(table, row, curves)
    if top:
        dropped[_repeats_of_header(table)] = True
    for row in range(len(table) - 1, top, -1):
        names = table.text(row, slice(3))[table.is_word[row, :3]]
        if not any(vocabulary.is_named(name, vocabulary.SUMMARY) for name in names[:1]):
            break
        dropped[row] = True
    dropped[:top] = False
    if not dropped.any():
        return table, table.rows(empty), []
    rows = listed(
        f"{table.lines[row]}: {table.text(row, slice(1))[0]}" for row in np.flatnonzero(dropped)
    )
    note = f"Skipped headings, totals and rows without values at {rows}."
    return table.rows(~dropped), table.rows(empty), [note]
