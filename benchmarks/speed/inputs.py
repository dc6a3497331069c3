"""Three classes of noisy peaks, at any size."""

import numpy as np

from gclass import Dataset

SIZES = ("75x1024", "2000x1024", "20000x1024", "100x40000")


def curves(size):
    rows, points = map(int, size.split("x"))
    rng = np.random.default_rng(0)
    axis = np.linspace(400, 1800, points)
    centres, widths = rng.uniform(450, 1750, (24, 1)), rng.uniform(3, 30, (24, 1))
    peaks = np.exp(-0.5 * ((axis - centres) / widths) ** 2)
    codes = np.arange(rows) % 3
    heights = 1 + 0.08 * rng.normal(size=(3, 24))[codes] + 0.2 * rng.normal(size=(rows, 24))
    values = heights @ peaks + 0.15 * rng.normal(size=(rows, points))
    return Dataset(values, axis, "cm⁻¹", labels=np.array(["a", "b", "c"])[codes])


def csv_file(size, folder):
    path = folder / f"{size}.csv"
    if not path.exists():
        data = curves(size)
        cells = ",%.5f" * len(data.axis) + "\n"
        with path.open("w") as file:
            file.write("label" + cells % tuple(data.axis))
            for label, row in zip(data.labels, data.values, strict=True):
                file.write(label + cells % tuple(row))
    return path


def duration(seconds):
    return f"{seconds * 1e3:.0f} ms" if seconds < 1 else f"{seconds:.1f} s"
