"""Where two classes of noisy points lie, and whether the noise leaves anything to learn."""

from collections.abc import Sequence

import numpy as np

from gclass.errors import InputError
from gclass.noise.model import NoiseModel
from gclass.types import Floats

_ENOUGH_POINTS = 20_000
# Puts the fence of a Gaussian class 2.7 deviations from its mean, like Tukey's.
_FENCE = 0.55
_FEWEST_STEPS = 4


def thinned(points: np.ndarray, most: int = _ENOUGH_POINTS) -> np.ndarray:
    """At most this many rows, spread evenly."""
    return points[:: -(-len(points) // most)]


def bounding_box(classes: Sequence[Floats]) -> Floats:
    """The (2, d) corners of a box round the bulk of every class.

    Up to a tenth of a class may be outliers, on either side, without stretching it.
    """
    lows, highs = [], []
    for points in classes:
        least, low, high, most = np.quantile(thinned(points), [0.002, 0.1, 0.9, 0.998], axis=0)
        reach = np.where(high > low, _FENCE * (high - low), np.inf)
        lows.append(np.maximum(least, low - reach))
        highs.append(np.minimum(most, high + reach))
    low, high = np.min(lows, axis=0), np.max(highs, axis=0)
    # A constant column still needs a width to divide by.
    margin = np.where(high > low, (high - low) / 50, np.abs(low) + 1)
    return np.array([low - margin, high + margin])


def resolution(points: Floats) -> Floats:
    """The usual gap between a column's distinct values: the step, if they were rounded."""
    gaps = [np.diff(np.unique(column)) for column in thinned(points).T]
    return np.array([np.median(gap) if len(gap) > _FEWEST_STEPS else 0 for gap in gaps])


def check_narrower(noise: NoiseModel, classes: Sequence[Floats]) -> None:
    """Refuse a noise that would account for all of the points' spread on some axis."""
    classes = [thinned(points, 4000) for points in classes]
    for axis, scale in enumerate(noise.scales(classes[0].shape[1])):
        if scale == 0:
            continue
        columns = [(points[:, axis] - classes[0][0, axis]) / scale for points in classes]
        between = np.var([column.mean() for column in columns])
        spread = np.sqrt(between + np.mean([column.var() for column in columns]))
        # Outliers inflate the spread but not this: adding a signal can only shrink |φ|.
        observed = abs(np.mean([np.exp(1j * column).mean() for column in columns]))
        observed -= 3 / np.sqrt(min(map(len, columns)))
        if spread <= 1.01 or observed >= abs(noise.characteristic(np.array(1 / scale), axis)):
            raise InputError(
                f"The noise on axis {axis + 1} (scale {scale:.3g}) is as wide as the data "
                "themselves, so no signal would be left to recover. Give a smaller scale, in "
                "the data's own units, or leave that column out."
            )
