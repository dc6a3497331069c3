"""Empirical Bayes for values seen through unit noise, under priors that mix normals."""

from dataclasses import dataclass

import numpy as np
from scipy.special import softmax

from gclass.types import Floats

_EM_STEPS = 60
# Where the prior may put signals of a common size, which mixtures centred on 0 would smear.
_BUMPS = np.geomspace(2.5, 10, 6)
# Variances of 0.03 and 0 cannot be told apart from any number of values that we meet.
_SMALLEST_VARIANCE = 0.03
# Factors of equal noise differ in signal: the deviation of log variances about their trend.
_SCATTER = 1.5


@dataclass(frozen=True)
class Posterior:
    """Each true value is N(c + s·(observed − c), s), with a component drawn by its own weights.

    The components (K,) have `centres` c and `shares` s. `weights` is (values, K).
    """

    observed: Floats
    centres: Floats
    shares: Floats
    weights: Floats

    @property
    def mean(self) -> Floats:
        pull = self.centres * (1 - self.shares)
        return self.observed * (self.weights @ self.shares) + self.weights @ pull

    def draw(self, draws: int, rng: np.random.Generator) -> Floats:
        """Plausible true values, (draws, values)."""
        chance = rng.random((draws, len(self.observed)))
        component = np.zeros(chance.shape, np.uint8)
        for threshold in np.cumsum(self.weights, axis=1).T[:-1].copy():
            component += chance > threshold
        centre, share = self.centres[component], self.shares[component]
        scatter = np.sqrt(share) * rng.standard_normal(chance.shape)
        return centre + share * (self.observed - centre) + scatter


def shrink_alike(observed: Floats, dof: int) -> Posterior:
    """The posterior of Student statistics that share one symmetric prior, mostly zeros or not."""
    centred = np.append(0, np.geomspace(2, _largest(observed), 7))
    bumps = np.append(_BUMPS, -_BUMPS)
    centres = np.append(np.zeros_like(centred), bumps)
    variances = np.append(centred, (bumps / 8) ** 2)
    total = 1 + variances
    misfit = (dof + 1) * np.log1p((observed[:, None] - centres) ** 2 / (dof * total))
    likelihood = softmax(-(misfit + np.log(total)) / 2, axis=1)
    mirror = np.append(
        np.arange(len(centred)), len(centred) + np.roll(range(len(bumps)), len(_BUMPS))
    )
    prior = np.where(variances == 0, 10 * len(variances), 1.0)
    for _ in range(_EM_STEPS):
        prior = prior * ((1 / (likelihood @ prior)) @ likelihood)
        prior += prior[mirror]
    return _posterior(observed, centres, variances, likelihood * prior)


def shrink_along_trend(observed: Floats, position: Floats) -> Posterior:
    """The posterior when the log of the prior variance is about linear in a position.

    Classes often differ along the directions in which their members vary most, so one prior for
    all factors would erase the signal in the first few. Every trend is weighed by its evidence.
    """
    logs = np.linspace(np.log(_SMALLEST_VARIANCE) - _SCATTER, np.log(_largest(observed)), 24)
    total = 1 + np.exp(logs)
    likelihood = softmax(-(observed[:, None] ** 2 / total + np.log(total)) / 2, axis=1)
    scatter = softmax(-(((logs[:, None] - logs) / _SCATTER) ** 2) / 2, axis=1)
    evidence = likelihood @ scatter.T + np.finfo(float).tiny

    along = (position - position.min()) / (np.ptp(position) or 1) if len(position) else position
    first, last = np.indices((len(logs), len(logs))).reshape(2, -1, 1)
    trends = np.rint(first + (last - first) * along).astype(int)
    values = np.arange(len(observed))
    credibility = softmax(np.log(evidence)[values, trends].sum(axis=1))
    centres = np.zeros_like(evidence)
    np.add.at(centres, (values, trends), credibility[:, None])
    weights = likelihood * ((centres / evidence) @ scatter)
    return _posterior(observed, np.zeros_like(logs), np.exp(logs), weights)


def _largest(observed: Floats) -> float:
    return 4 * float(np.max(observed**2, initial=1))


def _posterior(observed: Floats, centres: Floats, variances: Floats, weights: Floats) -> Posterior:
    shares = variances / (1 + variances)
    return Posterior(observed, centres, shares, weights / weights.sum(axis=1, keepdims=True))
