"""95% intervals. benchmarks/coverage.py and samples.py measure how often they hold."""

import math
from typing import NamedTuple

import numpy as np
from scipy.special import betaincinv

from gclass.types import Floats, Ints

_Z95 = 1.959963984540054
# Set by simulation: each side's multiple of Wilson's, and the most by which both move down.
_BELOW, _ABOVE, _SHIFT = 1.5, 1.35, 0.75


class Estimate(NamedTuple):
    """A figure and its 95% interval; NaN where there is nothing to count."""

    value: float = math.nan
    low: float = math.nan
    high: float = math.nan

    def __format__(self, form: str) -> str:
        if math.isnan(self.value):
            return "–"
        value, low, high = (format(each, form or ".1%") for each in self)
        return f"{value} ({low} to {high})"

    @property
    def complement(self) -> "Estimate":
        """One minus the figure."""
        return Estimate(1 - self.value, 1 - self.high, 1 - self.low)


def effective_samples(weights: Floats, sample: Ints) -> float:
    """How many independent samples these weighted rows are worth, at the least (Kish)."""
    totals = np.bincount(sample, weights)
    return float(totals.sum() ** 2 / (totals @ totals))


def proportion(hits: np.ndarray, weights: Floats, sample: Ints) -> Estimate:
    """The weighted share of hits, with Clopper and Pearson's interval. A sample counts once."""
    if not weights.sum() > 0:
        return Estimate()
    share = float(np.clip(weights @ hits / weights.sum(), 0, 1).round(14))
    size = effective_samples(weights, sample)
    count, rest = share * size, (1 - share) * size
    low = float(betaincinv(count, rest + 1, 0.025)) if count else 0.0
    return Estimate(share, low, float(betaincinv(count + 1, rest, 0.975)) if rest else 1.0)


def posterior(prior: float, rate: Estimate, rival: Estimate) -> Estimate:
    """Bayes's rule from two independent rates. Their ratio's limits are recovered from theirs."""

    def least_ratio(top: Estimate, bottom: Estimate) -> float:
        reach, product = top.low * (2 * top.value - top.low), top.value * bottom.value
        root = math.sqrt(
            max(product**2 - reach * bottom.high * (2 * bottom.value - bottom.high), 0)
        )
        return reach / (product + root) if reach else 0.0

    odds = prior / (1 - prior)
    if not (total := odds * rate.value + rival.value) > 0:
        return Estimate()
    low = 1 - 1 / (1 + odds * least_ratio(rate, rival))
    return Estimate(odds * rate.value / total, low, odds / (odds + least_ratio(rival, rate)))


def auc_estimate(auc: float, negatives: float, positives: float, in_folds: bool) -> Estimate:
    """A score interval with Hanley and McNeil's variance, which has a width even at 1.

    In folds it is widened as the balanced error's is, and for the same reason.
    """
    areas, other = np.linspace(0, 1, 2001), (negatives + positives) / 2 - 1
    shared = other * ((1 - areas) / (2 - areas) + areas / (1 + areas))
    variance = areas * (1 - areas) * (1 + shared) / (negatives * positives)
    held = np.append(areas[(areas - auc) ** 2 <= (_Z95 * _ABOVE**in_folds) ** 2 * variance], auc)
    return Estimate(auc, float(held.min()), float(held.max()))


def wilson_interval(error: float, samples: Floats) -> tuple[float, float]:
    """Wilson's interval for one rule on a test set, from each class's sample count."""
    spread = _Z95**2 * float(np.sum(1 / samples)) / len(samples) ** 2
    centre = (error + spread / 2) / (1 + spread)
    half = (spread * error * (1 - error) + spread**2 / 4) ** 0.5 / (1 + spread)
    return max(0.0, min(centre - half, error)), min(1.0, max(centre + half, error))


def guessing_interval(error: float, samples: Floats) -> tuple[float, float]:
    """The interval where the rule fitted to all samples has no feature, and so errs at chance.

    It keeps Wilson's width, as a point would claim that the classes are known to be alike.
    """
    low, high = wilson_interval(error, samples)
    chance = 1 - 1 / len(samples)
    return min(low, chance), max(high, chance)


def cross_validation_interval(
    error: float, samples: Floats, guessed: float = 0.0
) -> tuple[float, float]:
    """The interval for the rule fitted to all samples, from its cross-validated error.

    Folds share their training curves, so their errors go together and Wilson's is too narrow.
    `guessed` is the share of contests between classes in which a fold's rule had no feature,
    though the rule fitted to all samples has. A rule so near its threshold gains much from the
    samples that folds leave out.
    """
    low, high = wilson_interval(error, samples)
    shift = _SHIFT * float(np.cbrt(guessed)) * (high - error)
    return (
        max(0.0, error - _BELOW * (error - low) - shift),
        min(1.0, error + _ABOVE * (high - error) - shift),
    )
