"""Small-ball and tail inequalities: why a nearly right score rarely has the wrong sign."""

from collections.abc import Callable

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import ndtr

from gclass.errors import SettingError
from gclass.theory.bounds import Bound, Side
from gclass.theory.quadratic_form import QuadraticForm
from gclass.types import Floats


def small_ball_bounds(form: QuadraticForm, radius: ArrayLike) -> list[Bound]:
    """The limits on P(|Q| ≤ ε) for each radius ε."""
    radius = np.asarray(radius, dtype=float)
    # NaN in place of 0 carries a failed condition through to the bound.
    deviation, largest = form.deviation or np.nan, form.largest_square or np.nan
    distance = abs(form.mean)
    normal = ndtr((radius - distance) / deviation) - ndtr((-radius - distance) / deviation)
    slack = 104 * form.largest_square / deviation
    clearance = np.where(distance > radius, distance - radius, np.nan)

    def bound(name: str, side: Side, values: Floats, condition: str) -> Bound:
        vacuous = values >= 1 if side == "upper" else values <= 0
        return Bound(name, "small_ball", side, condition, values, vacuous)

    return [
        bound("Theorem 8.4", "upper", 2 * np.sqrt(radius / (np.pi * largest)), "a square term"),
        bound("Chebyshev (91)", "upper", (form.deviation / clearance) ** 2, "|mean| > ε"),
        bound("Lemma 8.3, upper", "upper", normal + slack, "Q not constant"),
        bound("Lemma 8.3, lower", "lower", normal - slack, "Q not constant"),
    ]


def tail_levels(form: QuadraticForm, x: ArrayLike) -> tuple[Floats, Floats]:
    """Theorem 8.3: the levels that Q falls below, and exceeds, with chance at most exp(−x²/2)."""
    if form.slopes.any():
        raise SettingError("The tail inequality is for pure squares; set the slopes to 0.")
    x = np.asarray(x, dtype=float)
    normal, heavy = x * form.deviation, x * x * form.largest_square
    below = normal + (heavy if form.squares.min() < 0 else 0)
    return form.mean - below, form.mean + normal + heavy


def sign_change_bound(
    *,
    ball_constant: float,
    ball_power: float,
    tail_constant: float,
    tail_level: Callable[[Floats], Floats],
    bias: float,
    q: float,
) -> float:
    """Lemma 8.1: the most often that a score f and a perturbed score f + δ can differ in sign.

    It takes P(|f| ≤ ε) ≤ ball_constant·ε^ball_power, a δ of mean `bias`, and
    P(|δ − bias| ≥ tail_level(x)) ≤ tail_constant·exp(−x²/2). Each q in (0, 1) gives a bound.
    """
    if not (0 < q < 1 and tail_constant >= 1):
        raise SettingError("q must lie strictly between 0 and 1, and tail_constant be at least 1.")
    shells = np.arange(np.ceil(40 / np.sqrt(1 - q)))  # Later weights underflow.
    sizes = (abs(bias) + tail_level(shells + 1)) ** (q * ball_power)
    weights = np.exp(-(1 - q) * shells**2 / 2)
    return float(ball_constant**q * tail_constant ** (1 - q) * (sizes @ weights))
