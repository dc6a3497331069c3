"""A table as a report prints it."""

import math
from typing import Any

import numpy as np
import pandas as pd

_MOST_ROWS = 12


def first_rows(table: pd.DataFrame) -> list[dict[str, str]]:
    """The first rows, as text."""
    records = table.head(_MOST_ROWS).to_dict("records")
    return [{name: _cell(name, value) for name, value in row.items()} for row in records]


def _cell(column: str, value: Any) -> str:
    if not isinstance(value, float | np.floating):
        return str(value)
    if math.isnan(value):
        return "–"
    if column.startswith(("Balanced", "Error", "Interval", "Share")):
        return f"{value:.1%}"
    if column == "AUC":
        return f"{value:.3f}"
    return f"{value:.5g}" if column.startswith(("From", "To")) else f"{value:.3g}"
