"""Tables as CSV that a spreadsheet will not run."""

import re

import pandas as pd

# What a spreadsheet takes for the start of a formula, unless the whole cell is a number.
_FORMULA = re.compile(r"(?![+-]?(\d+\.?\d*|\.\d+)([eE][+-]?\d+)?\Z)(\s*[=+@-]|[\t\r])")


def as_text(cell: object) -> object:
    """The cell, behind an apostrophe if a spreadsheet would read it as a formula."""
    return f"'{cell}" if isinstance(cell, str) and _FORMULA.match(cell) else cell


def to_csv(table: pd.DataFrame) -> bytes:
    """The table without its index, in the UTF-8 that Excel recognises."""
    safe = table.apply(
        lambda column: column if column.dtype.kind in "fiub" else column.map(as_text)
    )
    return safe.rename(columns=as_text).to_csv(index=False).encode("utf-8-sig")
