"""What the twin's draws say, at one FDR level and training size or at many."""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from gclass import theory
from gclass.errors import check_option
from gclass.evaluate.extrapolation import COVERAGE, more_samples
from gclass.types import Floats, Ints

WIDEST_PINNED = np.radians(30)
"""A range of α that is wider, a third of all acute angles, does not pin it down."""
MOST_EMPTY = 0.5
"""Nor is it pinned down when a larger share of the draws select nothing."""


class Limits(NamedTuple):
    """Exact values with their tightest bounds, each averaged over the draws."""

    lower: float
    exact: float
    upper: float


@dataclass(frozen=True, repr=False)
class Twin:
    """The linear FDR rule on a Gaussian model of two classes, over many drawn training sets.

    `geometry` holds each draw's r, α and offset; the last two are NaN where nothing was selected.
    Ranges hold the central 90% of the draws.
    """

    geometry: theory.AffineGeometry

    def __repr__(self) -> str:
        low, high = np.degrees(self.alpha_range)
        doubt = "" if self.pins_alpha else ", not pinned down"
        angle = f"α {np.degrees(self.alpha):.0f}° ({low:.0f}° to {high:.0f}°{doubt})"
        return (
            f"<Twin: error {self.error:.1%}, {'no α' if np.isnan(low) else angle}, "
            f"Bayes error {self.bayes_error:.1%}, {self.empty_share:.0%} of draws empty>"
        )

    @cached_property
    def risks(self) -> Floats:
        """Each draw's exact balanced error; ½ for an empty rule."""
        return np.add(*theory.class_errors(*self.geometry)) / 2

    @property
    def error(self) -> float:
        """The predicted balanced error."""
        return float(self.risks.mean())

    @property
    def error_range(self) -> tuple[float, float]:
        return _central(self.risks)

    @property
    def alpha(self) -> float:
        """The mean angle to the optimal rule, in radians; NaN if every draw is empty."""
        return _mean(self._selecting.alpha)

    @property
    def alpha_range(self) -> tuple[float, float]:
        return _central(self._selecting.alpha)

    @property
    def pins_alpha(self) -> bool:
        """Whether the data pin α down: most draws have one, and its range is within 30°."""
        low, high = self.alpha_range
        return bool(self.empty_share <= MOST_EMPTY and high - low <= WIDEST_PINNED)

    @property
    def empty_share(self) -> float:
        """The share of draws in which no feature passes, so that there is no angle."""
        return float(np.isnan(self.geometry.alpha).mean())

    @property
    def separation(self) -> float:
        """The median r: the distance between the classes that the optimal rule achieves."""
        return float(np.median(self.geometry.r))

    @property
    def bayes_error(self) -> float:
        """The mean error of the optimal rule."""
        return float(theory.bayes_risk(self.geometry.r).mean())

    @property
    def bayes_range(self) -> tuple[float, float]:
        return _central(theory.bayes_risk(self.geometry.r))

    @cached_property
    def bounds(self) -> dict[str, Limits]:
        """The "excess" error over the Bayes error and the "learning_error", within their bounds."""
        exact, bounds = theory.affine_errors(*self.geometry), theory.affine_bounds(*self.geometry)
        # Where no theorem applies, a probability still lies between 0 and 1.
        return {
            quantity: Limits(
                _mean(np.fmax(theory.tightest(bounds, quantity, "lower"), 0)),
                _mean(getattr(exact, quantity)),
                _mean(np.fmin(theory.tightest(bounds, quantity, "upper"), 1)),
            )
            for quantity in ("excess", "learning_error")
        }

    def agrees_with(self, interval: tuple[float, float]) -> bool:
        """Whether the range of the predicted error overlaps an observed error's interval."""
        low, high = self.error_range
        return low <= interval[1] and interval[0] <= high

    @cached_property
    def _selecting(self) -> theory.AffineGeometry:
        selecting = ~np.isnan(self.geometry.alpha)
        return theory.AffineGeometry(*(part[selecting] for part in self.geometry))


@dataclass(frozen=True)
class LearningCurve:
    """The twin at ascending training sizes, which are multiples of the real one."""

    sizes: Floats
    samples: Floats
    twins: tuple[Twin, ...]

    @property
    def errors(self) -> Floats:
        return np.array([twin.error for twin in self.twins])

    def more_samples_for(self, error: float) -> int | None:
        """Samples to add, in the present class proportions; None if no size reaches this error."""
        ahead = self.sizes >= 1
        present = self.samples[0] / self.sizes[0]
        return more_samples(error, present, self.samples[ahead], self.errors[ahead])


@dataclass(frozen=True)
class TwinPath:
    """Twins by FDR level and training size, all from the same drawn truths.

    `samples` counts each class's. In `total`, one that has curves of both counts once.
    """

    samples: Ints
    total: int
    twins: dict[float, dict[float, Twin]]

    def at(self, fdr: float, size: float = 1.0) -> Twin:
        check_option("fdr", fdr, self.twins)
        check_option("size", size, self.twins[fdr])
        return self.twins[fdr][size]

    def learning_curve(self, fdr: float) -> LearningCurve:
        check_option("fdr", fdr, self.twins)
        sizes = np.array(list(self.twins[fdr]))
        return LearningCurve(sizes, sizes * self.total, tuple(self.twins[fdr].values()))


def _mean(values: Floats) -> float:
    return float(values.mean()) if len(values) else np.nan


def _central(values: Floats) -> tuple[float, float]:
    if not len(values):
        return np.nan, np.nan
    low, high = np.quantile(values, [(1 - COVERAGE) / 2, (1 + COVERAGE) / 2], method="weibull")
    return float(low), float(high)
