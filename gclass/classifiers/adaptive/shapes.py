"""How strongly small shapes occur in stretches of a curve, wherever exactly they lie.

A shape is a rise, fall, peak or dip at some scale, or two of them together. Two occur together as
strongly as the weaker does.
"""

from collections.abc import Iterator

import numpy as np

from gclass.classifiers.adaptive.pyramid import (
    Level,
    differences,
    layout,
    levels,
    shifted,
    to_points,
)
from gclass.types import Floats

# Distances between the two parts of a shape, in units of its scale.
_GAPS = (2, 6)
# Into how many pieces the windows cut the curve.
_NARROW, _WIDE = (1, 4, 16), (1, 2)
_WIDE_WINDOWS = 4
_LONG = 200


class Shapes:
    """The root mean strength of each shape under overlapping triangular windows.

    `is_wide` (size,) marks the features under wide windows. Those are few, so they have room for
    more shapes: differences up to the fourth, and pairs of unlike order.
    """

    def __init__(self, points: int) -> None:
        self._points = points
        self._windows = [
            [_windows(rows, step, pieces) for pieces in (_WIDE, _WIDE + _NARROW)]
            for step, _, rows in layout(points)
        ]
        marks = [
            np.tile(np.arange(len(windows)) < _WIDE_WINDOWS, len(strength))
            for _, strength, windows in self._walk(np.zeros((1, points)))
        ]
        self.is_wide = np.concatenate(marks)
        self.size = len(self.is_wide)

    def transform(self, curves: Floats) -> Floats:
        """Features (n, size) of curves (n, points)."""
        pooled = np.concatenate(
            [
                (windows @ strength).reshape(-1, len(curves))
                for _, strength, windows in self._walk(curves)
            ]
        )
        return np.sqrt(pooled, out=pooled).T

    def spread(self, amounts: Floats, curve: Floats | None) -> Floats:
        """Put each feature's amount where this curve shows the shape, or else under its window."""
        shares, used = np.zeros(self._points), 0
        shown = np.zeros(self._points) if curve is None else curve
        for stride, found, windows in self._walk(shown[None]):
            strength = found[..., 0].astype(float)
            strength += 1e-6 * strength.max() or 1
            pooled = strength @ windows.T
            own = amounts[used : used + pooled.size].reshape(pooled.shape)
            by_row = (strength * (own / pooled @ windows)).sum(axis=0)
            shares += to_points(by_row, stride, self._points)
            used += pooled.size
        return shares

    def _walk(self, curves: Floats) -> Iterator[tuple[int, Floats, Floats]]:
        for level, windows in zip(levels(curves), self._windows, strict=True):
            for strength, its_windows in _strengths(level, *windows):
                yield level.stride * _thinning(len(level.value)), strength, its_windows


def _strengths(level: Level, wide: Floats, both: Floats) -> Iterator[tuple[Floats, Floats]]:
    """The shapes of one scale, a few at a time (shapes, rows, n), with their windows."""
    thinning = _thinning(len(level.value))
    orders = level.slope, level.bend, *differences(level.bend, level.step)
    slope, bend, third, fourth = (_signed_parts(rows[::thinning]) for rows in orders)
    for parts in (slope, bend):
        yield parts, both
        for gap in _GAPS:
            if 2 * gap * level.step < len(level.value):
                yield _together(parts, shifted(parts, gap * level.step // thinning)), both
    yield third, wide
    yield fourth, wide
    for pair in ((slope, bend), (slope, third), (bend, fourth)):
        yield _together(*pair), wide


def _thinning(rows: int) -> int:
    """In a long level every other row is enough for an average."""
    return 2 if rows > _LONG else 1


def _signed_parts(rows: Floats) -> Floats:
    parts = np.empty((2, *rows.shape), rows.dtype)
    parts[0], parts[1] = rows, 0
    np.maximum(parts[0], parts[1], out=parts[0])
    np.subtract(parts[0], rows, out=parts[1])
    return parts


def _together(first: Floats, second: Floats) -> Floats:
    return np.minimum(first[:, None], second).reshape(-1, *first.shape[1:])


def _windows(rows: int, step: int, pieces: tuple[int, ...]) -> Floats:
    """Averaging weights (windows, rows kept): one flat window, or a triangle at each cut."""
    position = (np.arange(0, rows, _thinning(rows)) + 0.5) / rows
    windows = np.vstack(
        [
            np.maximum(1 - np.abs(position * count - np.arange(count + 1)[:, None]), 0)
            if count > 1
            else np.ones_like(position)
            for count in pieces
            if count * step <= rows
        ]
    )
    return (windows / windows.sum(axis=1, keepdims=True)).astype(np.float32)
