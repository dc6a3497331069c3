"""Quadratic rules between two Gaussians whose covariances may differ."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from gclass.errors import SettingError
from gclass.theory.quadratic_form import QuadraticForm
from gclass.types import Floats


class Gaussian:
    """A class: a (p,) mean, with a (p, p) covariance or (p,) variances."""

    def __init__(self, mean: ArrayLike, covariance: ArrayLike) -> None:
        self.mean = np.asarray(mean, dtype=float)
        spread = np.asarray(covariance, dtype=float)
        self.covariance = np.diag(spread) if spread.ndim == 1 else spread
        if self.mean.ndim != 1 or self.covariance.shape != self.mean.shape * 2:
            raise SettingError(
                f"A mean of shape {self.mean.shape} does not go with a covariance of shape "
                f"{spread.shape}; give p means, and p variances or a p × p matrix."
            )
        try:
            self.root = np.linalg.cholesky(self.covariance)
        except np.linalg.LinAlgError:
            raise SettingError(
                "The covariance is not positive definite; drop constant or duplicate features."
            ) from None

    def sample(self, count: int, rng: np.random.Generator) -> Floats:
        """(count, p) independent points."""
        return self.mean + rng.standard_normal((count, len(self.mean))) @ self.root.T


@dataclass(frozen=True)
class QuadraticRule:
    """Answers class 1 where −½ yᵀAy + G·y − c ≥ 0, with y = x − s."""

    centre: Floats
    """s, of shape (p,)."""
    curvature: Floats
    """A, symmetric, of shape (p, p)."""
    slope: Floats
    """G, of shape (p,)."""
    constant: float
    """c."""

    def score(self, points: Floats) -> Floats:
        """The score of points of shape (..., p)."""
        y = points - self.centre
        return np.vecdot(y, self.slope - y @ self.curvature / 2) - self.constant

    def about(self, centre: Floats) -> "QuadraticRule":
        """The same score, written about another centre."""
        slope = self.slope - self.curvature @ (centre - self.centre)
        return QuadraticRule(centre, self.curvature, slope, -float(self.score(centre)))

    def __sub__(self, other: "QuadraticRule") -> "QuadraticRule":
        """(25)–(28): the difference of two scores, about the second one's centre."""
        moved = self.about(other.centre)
        return QuadraticRule(
            other.centre,
            moved.curvature - other.curvature,
            moved.slope - other.slope,
            moved.constant - other.constant,
        )

    def under(self, gaussian: Gaussian) -> QuadraticForm:
        """The distribution of the score in a class."""
        moved, root = self.about(gaussian.mean), gaussian.root
        squares, axes = np.linalg.eigh(-root.T @ self.curvature @ root / 2)
        return QuadraticForm(squares, moved.slope @ root @ axes, -moved.constant)


class QuadraticErrors(NamedTuple):
    """The error rate in each class, and their mean."""

    error0: float
    error1: float
    risk: float


class Simulated(NamedTuple):
    """A Monte Carlo estimate."""

    value: float
    standard_error: float


def bayes_rule(class0: Gaussian, class1: Gaussian) -> QuadraticRule:
    """(18)–(19): the optimal rule, whose score is the log-likelihood ratio."""
    gap = class1.mean - class0.mean
    precision0, precision1 = np.linalg.inv(class0.covariance), np.linalg.inv(class1.covariance)
    curvature = precision1 - precision0
    half_log_ratio = np.log(np.diag(class1.root) / np.diag(class0.root)).sum()
    return QuadraticRule(
        centre=(class0.mean + class1.mean) / 2,
        curvature=curvature,
        slope=(precision0 + precision1) @ gap / 2,
        constant=float(gap @ curvature @ gap / 8 + half_log_ratio),
    )


def quadratic_errors(rule: QuadraticRule, class0: Gaussian, class1: Gaussian) -> QuadraticErrors:
    """The exact errors of any quadratic or affine rule."""
    error0, error1 = rule.under(class0).split()[1], rule.under(class1).split()[0]
    return QuadraticErrors(error0, error1, (error0 + error1) / 2)


def perturbation_size(rule: QuadraticRule, class0: Gaussian, class1: Gaussian) -> float:
    """The exact L2 distance from the optimal score, in the class where it is larger.

    Theorem 3.1 limits the learning error by a power of it, with an unspecified constant.
    """
    difference = rule - bayes_rule(class0, class1)
    return max(difference.under(class0).norm, difference.under(class1).norm)


def simulated_learning_error(
    rule: QuadraticRule, class0: Gaussian, class1: Gaussian, draws: int = 100_000, seed: int = 0
) -> Simulated:
    """How often the rule is wrong where the optimal one is right, in `draws` points per class."""
    rng, optimal = np.random.default_rng(seed), bayes_rule(class0, class1)
    rates = np.empty(2)
    for label, gaussian in enumerate((class0, class1)):
        points = gaussian.sample(draws, rng)
        wrong = (rule.score(points) >= 0) != label
        rates[label] = np.mean(wrong & ((optimal.score(points) >= 0) == label))
    return Simulated(float(rates.mean()), float(np.sqrt(np.sum(rates * (1 - rates)) / draws) / 2))
