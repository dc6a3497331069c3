"""The common factors of noisy rows: which features they move, and along which axes."""

from typing import NamedTuple, Self

import numpy as np
from scipy.ndimage import median_filter
from scipy.special import betaincinv, chdtri

from gclass.evaluate.principal_axes import ROUNDING, principal_axes
from gclass.types import Bools, Floats, Ints

_STEPS = 3
# From one wavelet scale to the next, even a random walk's variance grows only so many times.
_STEEPEST = 4.0
# Until the factors are out, crowded peaks would pass for the floor of the coarser scales.
_STEEPEST_AT_FIRST = 1.5
# A running median of so many coefficients passes over a narrow peak.
_FEWEST_NEIGHBOURS = 15
# The share of independent features that may pass for loaded ones, in each of two tests.
_CHANCE = 0.02
# How far above the Marchenko–Pastur edge the largest variance of independent features may stray.
_EDGE_MARGIN = 1.15
# Slopes are given this many standard errors' benefit of the doubt before they are shrunk.
_SLOPE_MARGIN = 6
# Near the edge an axis's leak has no bound; it is kept within so many times that of a slope.
_MOST_LEAK = 6


class Axes(NamedTuple):
    """Leading principal axes of the loaded features, and how all p features follow them.

    Attributes
    ----------
    directions : (k, p) orthonormal, and zero outside the loaded features.
    loadings : (k, p) the same in the loaded features, and regression slopes in the others.
    leaks : (2, k) both are estimates, so part of a factor leaks into the remainder. A squared
        score times these is the share that it adds there: in the other features, and the loaded.
    """

    directions: Floats
    loadings: Floats
    leaks: Floats

    @classmethod
    def of(cls, rows: Floats, is_loaded: Bools, most: int | None = None) -> Self:
        """The axes of rows whose own noise is about 1; by default, those that stand out from it."""
        count, loaded = len(rows), rows[:, is_loaded]
        sizes, found = principal_axes(loaded, most)
        rank = _factor_count(sizes, *loaded.shape) if most is None else len(sizes)
        sizes, directions = sizes[:rank], np.zeros((rank, len(is_loaded)))
        directions[:, is_loaded] = found[:rank]
        loadings = (loaded @ found[:rank].T / (count * sizes)).T @ rows

        # Slopes that are hardly above chance would only add noise (James and Stein).
        kept = np.ones(rank)
        if others := np.sum(~is_loaded):
            squares = np.maximum(np.einsum("ij,ij->j", rows, rows)[~is_loaded], ROUNDING)
            ratio = count**2 * sizes * np.mean(loadings[:, ~is_loaded] ** 2 / squares, axis=1)
            kept -= 1 / (np.maximum(ratio, 1) + _SLOPE_MARGIN * np.sqrt(2 / others))
            loadings[:, ~is_loaded] *= kept[:, None]
        return cls(directions, loadings, np.array([kept / sizes, _turning(sizes, loaded)]) / count)

    def split(self, rows: Floats) -> tuple[Floats, Floats]:
        """Rows as scores (..., k) and remainders (..., p)."""
        scores = rows @ self.directions.T
        return scores, rows - scores @ self.loadings


def own_noise(rows: Floats, bands: Ints | None) -> tuple[Floats, Bools]:
    """Each feature's deviation apart from the factors, and whether it is loaded by them.

    A peak of varying height moves only a few wavelet coefficients. Over their whole deviations it
    would be lost among the others; over the noise floor of their scale, in `bands`, it stands out.
    """
    count, total = len(rows), np.mean(rows**2, axis=0)
    total[total == 0] = total.max() or 1
    own = total if bands is None else _floor(total, bands, _STEEPEST_AT_FIRST)
    is_loaded = np.ones(len(own), bool) if bands is None else _loaded(rows, total, own)
    loaded, left = rows[:, is_loaded], total.copy()
    for _ in range(_STEPS):
        spectrum, axes = principal_axes(loaded / np.sqrt(own[is_loaded]))
        rank = _factor_count(spectrum, *loaded.shape)
        rest = own[is_loaded] * (spectrum[rank:] @ axes[rank:] ** 2) * count / (count - rank)
        left[is_loaded] = rest / outside(axes[:rank])
        left = np.clip(left, 1e-8 * total, total)
        own = left if bands is None else _floor(left, bands, _STEEPEST)
    # The floor is precise, but noise may vary along the axis: the two meet halfway.
    return (own * left) ** 0.25, is_loaded


def outside(directions: Floats) -> Floats:
    """(p,) the share of each feature that lies outside these orthonormal directions."""
    return np.maximum(1 - np.sum(directions**2, axis=0), 1e-3)


def _floor(variances: Floats, bands: Ints, steepest: float) -> Floats:
    """For each coefficient, the variance of the noise at its scale and place.

    The finest scale shows how the noise runs along the axis. Against that, each scale has its
    median, which is at most `steepest` times that of the next finer one.
    """
    members = [bands == level for level in np.unique(bands)]
    finest = variances[members[0]]
    course = median_filter(finest, max(_FEWEST_NEIGHBOURS, len(finest) // 16))
    floor, level, total = np.empty(len(bands)), np.inf, np.append(0, course.cumsum())
    for member in members:
        edges = np.linspace(0, len(finest), member.sum() + 1)
        local = np.diff(np.interp(edges, np.arange(len(total)), total)) / np.diff(edges)
        local = np.maximum(local, course.min())
        level = min(np.median(variances[member] / local), steepest * level)
        floor[member] = level * local
    return floor


def _loaded(rows: Floats, total: Floats, floor: Floats) -> Bools:
    """The features that stand above their floor, or go with those; all, if the rest correlate.

    The fewer they are, the weaker the factors that can be found in them.
    """
    count, standard = len(rows), rows / np.sqrt(total)
    is_loaded = total > floor * chdtri(count, _CHANCE) / count
    scaled = rows[:, is_loaded] / np.sqrt(floor[is_loaded])
    spectrum, axes = principal_axes(scaled)
    if rank := _factor_count(spectrum, *scaled.shape):
        scores = scaled @ axes[:rank].T / np.sqrt(spectrum[:rank])
        explained = np.sum((scores.T @ standard / count) ** 2, axis=0)
        is_loaded |= explained > betaincinv(rank / 2, (count - rank) / 2, 1 - _CHANCE)
    others = standard[:, ~is_loaded]
    largest = np.max(principal_axes(others, 1)[0], initial=0)
    return is_loaded | (largest > _EDGE_MARGIN * _edge(*others.shape))


def _factor_count(spectrum: Floats, count: int, features: int) -> int:
    """How many leading variances exceed what white noise would give, of variance 1 or the rest's.

    Half the rows at most are spent on factors.
    """
    taken = np.arange(min(len(spectrum), count // 2))
    rest = np.cumsum(spectrum[::-1])[::-1][taken]
    edge = rest * ((count - taken) ** -0.5 + (features - taken) ** -0.5) ** 2
    return int(np.cumprod(spectrum[taken] > np.maximum(edge, _edge(count, features))).sum())


def _edge(count: int, features: int) -> float:
    """Marchenko and Pastur's: the largest sample variance of white noise."""
    return float((1 + np.sqrt(features / count)) ** 2)


def _turning(sizes: Floats, rows: Floats) -> Floats:
    """The leak of each axis, times the number of rows.

    In the spiked covariance model, the angle by which a sample axis misses the true one follows
    from its sample variance, in `sizes`.
    """
    count, spare = len(rows), rows.shape[1] - len(sizes)
    rest = (np.vdot(rows, rows) - count * sizes.sum()) / max(count - len(sizes), 1)
    noise, width = max(rest / max(spare, 1), ROUNDING * np.max(sizes, initial=1)), spare / count
    excess = np.maximum(sizes / noise - 1 - width, 2 * width**0.5 + ROUNDING)
    spike = (excess + np.sqrt(np.maximum(excess**2 - 4 * width, 0))) / 2
    turning = (spike + 1) / np.maximum(spike**2 - width, ROUNDING) / noise
    return np.minimum(turning, _MOST_LEAK / sizes)
