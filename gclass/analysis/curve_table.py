"""A data set as a table: a preview, or one CSV that reads back as the same data set."""

import csv
import io
from collections.abc import Collection

import numpy as np
import pandas as pd

from gclass.analysis.export import as_text
from gclass.dataset import Dataset
from gclass.types import Progress, no_progress
from gclass.words import distinct

PREVIEW_ROWS = 10
PREVIEW_POINTS = 12


def curves_csv(data: Dataset, progress: Progress = no_progress) -> bytes:
    """Columns id, label and group, then one for each axis value or named feature, in UTF-8."""
    blank = np.full(len(data), "")
    labels, groups = (blank if cells is None else cells for cells in (data.labels, data.groups))
    points = data.feature_names or [repr(x).removesuffix(".0") for x in data.axis.tolist()]
    content = io.BytesIO()
    content.write(f"{_cells('id', 'label', 'group', *points)}\n".encode())
    for row, names in enumerate(zip(data.ids, labels, groups, strict=True)):
        # repr gives the shortest text that reads back as the same number.
        numbers = ",".join(map(repr, data.values[row].tolist())).replace("nan", "")
        content.write(f"{_cells(*names)},{numbers}\n".encode())
        progress(row / len(data))
    return content.getvalue()


def preview(data: Dataset, unused: Collection[str]) -> pd.DataFrame:
    """Rows from the first to the last: their roles, unused columns, and both ends of the values."""
    roles = {"ID": data.ids, "Class": data.labels, "Sample": data.groups}
    columns: list[tuple[str, np.ndarray]]
    columns = [(name, cells) for name, cells in roles.items() if cells is not None]
    beside = [(name, cells) for name, cells in data.meta.items() if name in unused]
    columns += [(f"{name} (not used)", cells.to_numpy()) for name, cells in beside[:PREVIEW_POINTS]]
    every = np.arange(len(data.axis))
    for point in np.union1d(every[:PREVIEW_POINTS], every[-3:]):
        place = f"{data.axis[point]:.6g} {data.unit}".strip()
        name = data.feature_names[point] if data.feature_names else place
        columns.append((name, data.values[:, point]))
    names = distinct([name for name, _ in columns])
    rows = np.linspace(0, len(data) - 1, min(len(data), PREVIEW_ROWS), dtype=int)
    return pd.DataFrame({n: cells[rows] for n, (_, cells) in zip(names, columns, strict=True)})


def _cells(*names: str) -> str:
    line = io.StringIO()
    csv.writer(line).writerow(map(as_text, names))
    return line.getvalue().removesuffix("\r\n")
