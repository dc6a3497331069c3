"""A data set as one CSV, which reads back as the same data set."""

import csv
import io

import numpy as np

from gclass.analysis.export import as_text
from gclass.dataset import Dataset
from gclass.types import Progress, no_progress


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


def _cells(*names: str) -> str:
    line = io.StringIO()
    csv.writer(line).writerow(map(as_text, names))
    return line.getvalue().removesuffix("\r\n")
