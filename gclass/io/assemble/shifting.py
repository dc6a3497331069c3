"""Curves moved to a common axis in a way that leaves no trace of the axis they came from.

Linear interpolation at half a step halves the noise's variance and blunts every peak, and a rule
then tells the axes apart. So the shape goes by a cubic spline, and the noise by a sine series,
which shifts every frequency and damps none.
"""

import numpy as np

from gclass.dataset import axis_gaps
from gclass.types import Floats

_FINER = 16
# In median sizes of the noise. What stands out further is shape, which must not ring.
_MOST_NOISE = 6
_FEWEST_POINTS = 8


def shifted(values: Floats, axis: Floats, target: Floats) -> Floats:
    """The curves (n, p) at the target's points, which lie within the axis."""
    from scipy.interpolate import CubicSpline

    if len(gaps := axis_gaps(axis)):
        joins = np.searchsorted(target, (axis[gaps] + axis[gaps + 1]) / 2)
        pieces = np.split(values, gaps + 1, 1), np.split(axis, gaps + 1), np.split(target, joins)
        # A short gap that the target spans is interpolated below.
        if not np.any((target > axis[gaps, None]) & (target < axis[gaps + 1, None])):
            return np.hstack([shifted(*piece) for piece in zip(*pieces, strict=True)])
    place = np.interp(target, axis, np.arange(len(axis)))
    steps = np.diff(axis)
    # A spline would swing across a region that was cut out.
    if len(axis) < _FEWEST_POINTS or steps.max() > 4 * np.median(steps):
        return np.array([np.interp(target, axis, curve) for curve in values])
    noise = np.zeros_like(values)
    # What is left by smoothing with 1, 4, 6, 4, 1.
    bends = np.diff(values, 2, axis=1)
    noise[:, 2:-2] = -bends[:, 1:-1] / 2 - np.diff(bends, 2, axis=1) / 16
    limit = _MOST_NOISE * np.median(np.abs(noise), axis=1, keepdims=True)
    noise = np.clip(noise, -limit, limit)
    shape = CubicSpline(axis, values - noise, axis=1)(np.clip(target, axis[0], axis[-1]))
    return np.asarray(shape + _band_limited(noise, place))


def _band_limited(noise: Floats, place: Floats) -> Floats:
    """Rows that are zero at both ends, at fractional places."""
    from scipy.fft import irfft, next_fast_len, rfft

    length = next_fast_len(noise.shape[1], real=True)
    left, share = np.divmod(place * _FINER, 1)
    at = left.astype(int)
    moved = []
    for block in np.array_split(noise, len(noise) // 64 + 1):
        spectrum = rfft(block, length)
        if length % 2 == 0:
            spectrum[:, -1] /= 2  # The highest frequency gains a mirror image.
        fine = irfft(spectrum, length * _FINER) * _FINER
        moved.append(fine[:, at] * (1 - share) + fine[:, at + 1] * share)
    return np.concatenate(moved)
