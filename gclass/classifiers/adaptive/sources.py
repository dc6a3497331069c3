"""The sets of features that views are built on. None of them learns anything."""

from functools import lru_cache
from typing import Protocol

import numpy as np

from gclass.classifiers.adaptive.pyramid import layout, levels, to_points
from gclass.classifiers.adaptive.shapes import Shapes
from gclass.types import Floats, Ints
from gclass.wavelets import wavelet_basis

_MOST_CONTOUR_FEATURES = 3000
_VALUES_IN_CACHE = 2**17


class Source(Protocol):
    """Features of curves, and the way back from features to the axis."""

    size: int

    def transform(self, curves: Floats) -> Floats:
        """Features (n, size) of curves (n, points)."""

    def spread(self, amounts: Floats, curve: Floats | None) -> Floats:
        """Share an amount per feature among the points, keeping the sum."""


class Coefficients:
    """Wavelet coefficients, or with no wavelet the points as they are."""

    def __init__(self, points: int, wavelet: str | None) -> None:
        self.basis = wavelet_basis(points, wavelet)
        self.size = self.basis.size

    def transform(self, curves: Floats) -> Floats:
        return self.basis.transform(curves)

    def spread(self, amounts: Floats, curve: Floats | None) -> Floats:
        return amounts if self.basis.wavelet is None else self.basis.spread(amounts)


class Contour:
    """Value, slope and bend along the curve, at as many scales as fit, coarsest first."""

    def __init__(self, points: int) -> None:
        self._points = points
        coarse_first = layout(points)[::-1]
        sizes = np.cumsum([3 * rows for _, _, rows in coarse_first])
        self._layout = coarse_first[: np.searchsorted(sizes, _MOST_CONTOUR_FEATURES, "right")]
        self.size = int(sizes[len(self._layout) - 1])

    def transform(self, curves: Floats) -> Floats:
        kept = list(levels(curves))[::-1][: len(self._layout)]
        return np.concatenate([part for at in kept for part in (at.value, at.slope, at.bend)]).T

    def spread(self, amounts: Floats, curve: Floats | None) -> Floats:
        shares, used = np.zeros(self._points), 0
        for _, stride, rows in self._layout:
            by_row = amounts[used : used + 3 * rows].reshape(3, rows).sum(axis=0)
            shares += to_points(by_row, stride, self._points)
            used += 3 * rows
        return shares


@lru_cache(maxsize=32)
def source(name: str, points: int, wavelet: str | None) -> Source:
    """The source of this name for curves of this length."""
    match name:
        case "points":
            return Coefficients(points, None)
        case "wavelets":
            return Coefficients(points, wavelet)
        case "contour":
            return Contour(points)
        case _:
            return Shapes(points)


def features_of(source: Source, curves: Floats, columns: Ints | slice = slice(None)) -> Floats:
    """A source's features, computed in blocks that fit the processor's cache."""
    if isinstance(source, Coefficients):
        return source.transform(curves)[:, columns]
    rows = int(np.clip(_VALUES_IN_CACHE // curves.shape[1], 16, 256))
    blocks = (curves[first : first + rows] for first in range(0, len(curves), rows))
    return np.concatenate([source.transform(block).T[columns] for block in blocks], axis=1).T
