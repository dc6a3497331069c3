"""How strongly small shapes occur in stretches of a curve, wherever exactly they lie.

A shape is a rise, fall, peak or dip at some scale, or two of them together. Two occur together as
strongly as the weaker does.
"""

from collections.abc import Iterator
from functools import lru_cache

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


class Shapes:
    """The root mean strength of each shape under overlapping triangular windows.

    `pieces` lists into how many pieces the windows cut the curve. With `rich`, shapes also combine
    differences of unlike order, up to the fourth.
    """

    def __init__(self, points: int, pieces: tuple[int, ...], rich: bool) -> None:
        self._points, self._rich = points, rich
        self._windows = [
            _windows(rows, tuple(count for count in pieces if count * step <= rows))
            for step, _, rows in layout(points)
        ]
        self.size = self.transform(np.zeros((1, points))).shape[1]

    def transform(self, curves: Floats) -> Floats:
        """Features (n, size) of curves (n, points)."""
        pooled = [
            (windows @ strength).reshape(-1, len(curves))
            for level, windows in zip(levels(curves), self._windows, strict=True)
            for strength in self._strengths(level)
        ]
        return np.sqrt(np.concatenate(pooled)).T

    def spread(self, amounts: Floats, curve: Floats | None) -> Floats:
        """Put each feature's amount where this curve shows the shape, or else under its window."""
        source = np.zeros(self._points) if curve is None else curve
        shares, used = np.zeros(self._points), 0
        for level, windows in zip(levels(source[None]), self._windows, strict=True):
            strength = np.concatenate(list(self._strengths(level)))[..., 0].astype(float)
            strength += 1e-6 * strength.max() or 1
            pooled = strength @ windows.T
            own = amounts[used : used + pooled.size].reshape(pooled.shape)
            by_row = (strength * (own / pooled @ windows)).sum(axis=0)
            shares += to_points(by_row, level.stride, self._points)
            used += pooled.size
        return shares

    def _strengths(self, level: Level) -> Iterator[Floats]:
        """The shapes of one scale, a few at a time: (shapes, rows, n)."""
        slope, bend = _signed_parts(level.slope), _signed_parts(level.bend)
        for parts in (slope, bend):
            yield parts
            for gap in _GAPS:
                if 2 * gap * level.step < len(level.value):
                    yield _together(parts, shifted(parts, gap * level.step))
        if self._rich:
            third, fourth = map(_signed_parts, differences(level.bend, level.step))
            yield from (third, fourth)
            yield from map(_together, (slope, slope, bend), (bend, third, fourth))


def _signed_parts(rows: Floats) -> Floats:
    parts = np.empty((2, *rows.shape), rows.dtype)
    np.maximum(rows, np.zeros_like(rows), out=parts[0])
    np.subtract(parts[0], rows, out=parts[1])
    return parts


def _together(first: Floats, second: Floats) -> Floats:
    return np.minimum(first[:, None], second).reshape(-1, *first.shape[1:])


@lru_cache(maxsize=64)
def _windows(rows: int, pieces: tuple[int, ...]) -> Floats:
    """Averaging weights (windows, rows): one flat window, or a triangle at each cut."""
    position = (np.arange(rows) + 0.5) / rows
    windows = np.vstack(
        [
            np.maximum(1 - np.abs(position * count - np.arange(count + 1)[:, None]), 0)
            if count > 1
            else np.ones(rows)
            for count in pieces
        ]
    )
    return (windows / windows.sum(axis=1, keepdims=True)).astype(np.float32)
