"""Empirical Bayes for values seen through unit noise, under priors that mix normals."""

from dataclasses import dataclass

import numpy as np
from scipy.special import softmax

from gclass.types import Floats, Ints

# The variances that all values may share, and their prior odds. The smallest show in no one
# value, and yet can add up to much.
_FAINT = np.array([0, 0.015, 0.03, 0.06, 0.12, 0.25, 0.5, 1, 2])
_FAINT_ODDS = np.append(12, np.ones(len(_FAINT) - 1))
# How often the share of strong values is halved: at the coarsest scale, and at each finer one.
_HALVINGS, _FURTHER_HALVINGS, _MOST_HALVINGS = np.arange(-4, 13), np.array([-1, 0, 1, 2]), 17
# Values are counted in bins of this width in their inverse hyperbolic sine.
_BIN = 0.06
# Where the prior may put signals of a common size, which mixtures centred on 0 would smear.
_BUMPS = np.geomspace(2.5, 10, 6)
# Variances of 0.03 and 0 cannot be told apart from any number of values that we meet.
_SMALLEST_VARIANCE = 0.03
# Factors of equal noise differ in signal: the deviation of log variances about their trend.
_SCATTER = 1.5


@dataclass(frozen=True)
class Posterior:
    """Each true value is N(s·observed, s), with one of the `shares` s drawn by its own weights."""

    observed: Floats
    shares: Floats
    weights: Floats

    @property
    def mean(self) -> Floats:
        return self.observed * (self.weights @ self.shares)

    def draw(self, draws: int, rng: np.random.Generator) -> Floats:
        """Plausible true values, (draws, values)."""
        chance = rng.random((draws, len(self.observed), 1))
        share = self.shares[np.sum(chance > self.weights.cumsum(axis=1)[:, :-1], axis=2)]
        return share * self.observed + np.sqrt(share) * rng.standard_normal(share.shape)


def draw_sparse(
    observed: Floats, dof: int, bands: Ints, worth: float, draws: int, rng: np.random.Generator
) -> Floats:
    """Plausible true values (draws, values) behind Student statistics, mostly faint or not.

    A prior mixes faint values with a share of strong ones, which may follow the wavelet scale in
    `bands`. Each draw takes its own prior, by the evidence, in which a value counts for `worth`.
    """
    place = np.unique((np.arcsinh(np.abs(observed)) / _BIN).astype(int), return_inverse=True)[1]
    sizes = np.sqrt(np.bincount(place, observed**2) / np.bincount(place))
    depth = bands.max() - bands
    cell = depth * len(sizes) + place
    counts = np.bincount(cell, minlength=(depth.max() + 1) * len(sizes)).reshape(-1, len(sizes))

    centres, variances, mixtures = _strong_priors(observed)
    every = np.append(0 * _FAINT, centres), np.append(_FAINT, variances)
    misfit = (dof + 1) * np.log1p((sizes[:, None] - every[0]) ** 2 / (dof * (1 + every[1])))
    likelihood = softmax(-(misfit + np.log1p(every[1])) / 2, axis=1) + 1e-300
    faint, parts = likelihood[:, : len(_FAINT)].T, mixtures[:, None] * likelihood[:, len(_FAINT) :]
    strong = parts.sum(axis=2)

    shares = 0.5 ** np.arange(_MOST_HALVINGS + 1)[:, None]
    # (faint, mixture, share, bin), and then by scale in place of bin.
    mixed = (1 - shares) * faint[:, None, None] + shares * strong[:, None]
    by_depth = np.log(mixed) @ counts.T
    depths = np.arange(len(counts))
    courses = _HALVINGS[:, None, None] + _FURTHER_HALVINGS[:, None] * depths
    courses = np.clip(courses, 0, _MOST_HALVINGS).reshape(-1, len(depths))
    evidence = worth * by_depth[:, :, courses, depths].sum(axis=-1)
    credibility = softmax(evidence + np.log(_FAINT_ODDS)[:, None, None])
    chosen = np.searchsorted(credibility.cumsum(), (rng.permutation(draws) + 0.5) / draws)
    level, mixture, course = np.unravel_index(chosen, credibility.shape)

    chances = (shares * strong[:, None] / mixed)[level[:, None], mixture[:, None], courses[course]]
    is_strong = rng.random((draws, len(observed))) < chances.reshape(draws, -1)[:, cell]
    scatter = rng.standard_normal(is_strong.shape)
    share = (_FAINT / (1 + _FAINT))[level, None]
    values = share * observed + np.sqrt(share) * scatter

    draw, value = np.nonzero(is_strong)
    ladder = (parts.cumsum(axis=2) / strong[..., None])[mixture[draw], place[value], :-1]
    part = np.sum(rng.random((len(draw), 1)) > ladder, axis=1)
    centre, share = centres[part] * np.sign(observed[value]), (variances / (1 + variances))[part]
    values[draw, value] = centre + share * (observed[value] - centre)
    values[draw, value] += np.sqrt(share) * scatter[draw, value]
    return values


def _strong_priors(observed: Floats) -> tuple[Floats, Floats, Floats]:
    """The centres and variances of some normals, and symmetric mixtures (priors, normals)."""
    centred = np.geomspace(1, max(_largest(observed), 100), 8)
    spread = _scattered(np.log(centred))
    bumps, each = np.append(_BUMPS, -_BUMPS), np.eye(len(_BUMPS))
    mixtures = np.block(
        [
            [spread, np.zeros((len(centred), len(bumps)))],
            [np.full((len(each), len(centred)), 0.2 / len(centred)), 0.4 * each, 0.4 * each],
        ]
    )
    return np.append(0 * centred, bumps), np.append(centred, (bumps / 8) ** 2), mixtures


def shrink_along_trend(observed: Floats, position: Floats) -> Posterior:
    """The posterior when the log of the prior variance is about linear in a position.

    Classes often differ along the directions in which their members vary most, so one prior for
    all factors would erase the signal in the first few. Every trend is weighed by its evidence.
    """
    logs = np.linspace(np.log(_SMALLEST_VARIANCE) - _SCATTER, np.log(_largest(observed)), 24)
    total = 1 + np.exp(logs)
    likelihood = softmax(-(observed[:, None] ** 2 / total + np.log(total)) / 2, axis=1)
    scatter = _scattered(logs)
    evidence = likelihood @ scatter.T + np.finfo(float).tiny

    along = (position - position.min()) / (np.ptp(position) or 1) if len(position) else position
    first, last = np.indices((len(logs), len(logs))).reshape(2, -1, 1)
    trends = np.rint(first + (last - first) * along).astype(int)
    values = np.arange(len(observed))
    credibility = softmax(np.log(evidence)[values, trends].sum(axis=1))
    centres = np.zeros_like(evidence)
    np.add.at(centres, (values, trends), credibility[:, None])
    weights = likelihood * ((centres / evidence) @ scatter)
    return Posterior(observed, 1 - 1 / total, weights / weights.sum(axis=1, keepdims=True))


def _scattered(logs: Floats) -> Floats:
    """For each of these log variances, the weights of a mixture of all that centres on it."""
    return softmax(-(((logs[:, None] - logs) / _SCATTER) ** 2) / 2, axis=1)


def _largest(observed: Floats) -> float:
    return 4 * float(np.max(observed**2, initial=1))
