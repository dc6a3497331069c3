"""Principal axes of rows with mean zero."""

import numpy as np

from gclass.types import Floats

ROUNDING = 1e-12
"""Smaller shares of the largest variance are the rounding error of an eigendecomposition."""


def principal_axes(rows: Floats, most: int | None = None) -> tuple[Floats, Floats]:
    """The non-zero variances, descending, and their axes, from the smaller cross-product."""
    count, features = rows.shape
    if most == 0 or not features:
        return np.empty(0), np.empty((0, features))
    wide = count < features
    squares, vectors = np.linalg.eigh(rows @ rows.T if wide else rows.T @ rows)
    kept = np.flatnonzero(squares > ROUNDING * squares[-1])[::-1][:most]
    squares, axes = squares[kept], vectors[:, kept].T
    return squares / count, axes @ rows / np.sqrt(squares)[:, None] if wide else axes
