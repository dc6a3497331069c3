"""Keeping any one sample from showing through the summaries that a model stores."""

import numpy as np

from gclass.rules.moments import replicate_weights
from gclass.types import Floats, Ints

FEWEST_TO_BLEND = 5
"""The variation of a class with fewer samples could give its curves away, and is not kept."""

_USUAL = 0.75
_STANDS_OUT = 1.5
_ROUNDS = 5
_MOST_DIRECTIONS = 12
_SAMPLES_PER_DIRECTION = 4
_MOST_ROWS = 400
_MOST_OF_ONE, _MOST_OF_ALL = 0.5, 0.8
_NEGLIGIBLE = 1e-6


def outliers_drawn_in(values: Floats, codes: Ints, weights: Floats, scale: Floats) -> Floats:
    """Curves (n, p), with each gross outlier moved to the usual distance from its class.

    A variance of m samples is uncertain by about √m squared residuals, so a curve whose own are
    larger than that can be read from it. Distances are in units of `scale` (p,); NaN stays NaN.
    """
    result = values
    for code in np.unique(codes):
        rows = np.flatnonzero(codes == code)
        if round(weights[rows].sum()) < FEWEST_TO_BLEND:
            continue
        # One outlier can hide a lesser one.
        for _ in range(_ROUNDS):
            curves, weight = result[rows], weights[rows]
            squares = _squares(curves - _mean(curves, weight), scale)
            far = squares > _STANDS_OUT * np.sqrt(weight.sum()) * _usual(squares, weight)
            if not far.any():
                break
            centre = _mean(curves[~far], weight[~far])
            squares = _squares(curves - centre, scale)
            shrink = np.sqrt(_usual(squares, weight) / squares[far, None])
            result = values.copy() if result is values else result
            result[rows[far]] = centre + shrink * (curves[far] - centre)
    return result


def shared_directions(values: Floats, codes: Ints, samples: Ints) -> tuple[Floats, Floats]:
    """The main directions (k, p) of variation within classes, and the deviations (k,) along them.

    A direction that is mostly one sample's is that sample's curve less its class mean. Such a
    sample is left out, of the means too, and the directions are found again.
    """
    rows: Ints = np.arange(len(values))
    if len(rows) > _MOST_ROWS:
        rows = np.random.default_rng(0).choice(rows, _MOST_ROWS, replace=False)
    while len(rows := _in_large_classes(rows, codes, samples)):
        weights = replicate_weights(codes[rows], samples[rows])
        residuals = values[rows]
        for code in np.unique(codes[rows]):
            own = codes[rows] == code
            residuals[own] -= _mean(residuals[own], weights[own])
        residuals *= np.sqrt(weights / weights.sum())[:, None]
        wanted = min(
            _MOST_DIRECTIONS, round(weights.sum()) // _SAMPLES_PER_DIRECTION, values.shape[1] // 2
        )
        variances, vectors = np.linalg.eigh(residuals @ residuals.T)
        kept = np.flatnonzero(variances > _NEGLIGIBLE**2)[::-1][:wanted]
        owner = np.unique(samples[rows], return_inverse=True)[1]
        shares = np.zeros((owner.max() + 1, len(kept)))
        np.add.at(shares, owner, vectors[:, kept] ** 2)
        # Outliers of like size split their directions, and show only in the sum over them.
        exposed = (shares > _MOST_OF_ONE).any(axis=1) | (shares.sum(axis=1) > _MOST_OF_ALL)
        if not exposed.any():
            spreads = np.sqrt(variances[kept])
            return (vectors[:, kept] / spreads).T @ residuals, spreads
        rows = rows[~exposed[owner]]
    return np.empty((0, values.shape[1])), np.empty(0)


def _in_large_classes(rows: Ints, codes: Ints, samples: Ints) -> Ints:
    if not len(rows):
        return rows
    sizes = np.bincount(codes[rows], replicate_weights(codes[rows], samples[rows]))
    return rows[np.rint(sizes)[codes[rows]] >= FEWEST_TO_BLEND]


def _mean(curves: Floats, weights: Floats) -> Floats:
    known = ~np.isnan(curves)
    if known.all():
        return weights @ curves / weights.sum()
    total = weights @ known
    return weights @ np.where(known, curves, 0) / np.where(total > 0, total, 1)


def _squares(residuals: Floats, scale: Floats) -> Floats:
    return np.nansum((residuals / scale) ** 2, axis=1)


def _usual(squares: Floats, weights: Floats) -> float:
    return float(np.quantile(squares, _USUAL, weights=weights, method="inverted_cdf"))
