"""Bounds on the errors of an affine rule, each only where its condition holds.

Numbers are those of R. Girard, High dimensional gaussian classification. The forms are the
corrected ones of docs/methods.md.
"""

from dataclasses import dataclass
from typing import Literal

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import erf, ndtr

from gclass.theory.affine import affine_errors, checked_geometry, total_variation
from gclass.types import Bools, Floats

Quantity = Literal["learning_error", "excess", "risk", "small_ball"]
Side = Literal["upper", "lower"]


@dataclass(frozen=True)
class Bound:
    """A limit on a field of `AffineErrors`, or on a small-ball probability."""

    name: str
    quantity: Quantity
    side: Side
    condition: str
    values: Floats
    """NaN where the condition fails."""
    vacuous: Bools
    """Where it says nothing new: at most 0, at least 1, or at least ½ for an acute rule."""


def offset_ratio(r: ArrayLike, alpha: ArrayLike, offset: ArrayLike) -> Floats:
    """κ: the offset over the distance from a class mean to the centred boundary, (r/2) cos α."""
    r, alpha, offset = checked_geometry(r, alpha, offset)
    with np.errstate(divide="ignore", invalid="ignore"):  # κ is infinite when r is 0.
        return np.where(offset == 0, 0.0, np.abs(offset / (r / 2 * np.cos(alpha))))[()]


def affine_bounds(r: ArrayLike, alpha: ArrayLike, offset: ArrayLike = 0.0) -> list[Bound]:
    """Every bound of Theorems 2.1, 6.1 and 7.1. The arguments are those of `affine_errors`."""
    r, alpha, offset = checked_geometry(r, alpha, offset)
    acute = alpha < np.pi / 2
    ceiling = np.where(acute, 0.5, 1.0)
    kappa = offset_ratio(r, alpha, offset)
    near, far = acute & (kappa <= 0.5), acute & (kappa > 1)
    turn = alpha / (2 * np.pi)
    slide = np.abs(offset / np.cos(alpha))
    distance = 4 * np.abs(offset) / np.sqrt(np.pi) + np.where(acute, np.sin(alpha), 1.0)
    mass = turn + _central_mass((1 + np.abs(np.tan(alpha))) * slide)
    damping = np.exp(-(np.where(near, r * np.cos(alpha), 0.0) ** 2) / 32)

    def bound(
        name: str,
        side: Side,
        values: ArrayLike,
        condition: str = "always",
        holds: ArrayLike = True,
        quantity: Quantity = "learning_error",
    ) -> Bound:
        limits = np.where(holds, np.broadcast_to(values, r.shape), np.nan)[()]
        vacuous = limits >= ceiling if side == "upper" else limits <= 0
        return Bound(name, quantity, side, condition, limits, vacuous)

    return [
        bound("Theorem 2.1 (6)", "upper", distance),
        bound(
            "Theorem 2.1 (7)",
            "upper",
            distance * damping,
            "α ≤ 45°, κ ≤ ½",
            near & (alpha <= np.pi / 4),
        ),
        bound("Theorem 7.1 (51)", "upper", 2 * mass * damping, "α < 90°, κ ≤ ½", near),
        bound("Theorem 7.1 (53)", "upper", mass, "α < 90°, κ > ½", acute & ~near),
        bound("Theorem 7.1, acute", "upper", 0.5, "α < 90°", acute),
        bound(
            "Angle bound (13)",
            "lower",
            angle_bound(r, alpha),
            "α ≤ 90° or no offset",
            (alpha <= np.pi / 2) | (offset == 0),
        ),
        bound(
            "Theorem 7.1 (50)",
            "lower",
            (turn + _central_mass(slide) / 2) / 4 * np.exp(-r * r / 8),
            "α < 90°, κ ≤ ½",
            near,
        ),
        bound(
            "Theorem 7.1 (52)",
            "lower",
            (turn + _central_mass(r / 4) / 2) / 4 * np.exp(-r * r / 2),
            "α < 90°, ½ < κ ≤ 1",
            acute & ~near & ~far,
        ),
        bound(
            "Theorem 7.1 (54)", "lower", turn / 2 + _central_mass(r / 2) / 4, "α < 90°, κ > 1", far
        ),
        bound("Theorem 7.1, obtuse", "lower", ndtr(r / 2) / 2, "α ≥ 90°", ~acute),
        bound("Theorem 7.1, obtuse risk", "lower", 0.5, "α ≥ 90°", ~acute, "risk"),
        bound("Total variation", "upper", total_variation(r), quantity="excess"),
        bound(
            "Theorem 6.1",
            "lower",
            excess_lower_bound(r, affine_errors(r, alpha, offset).learning_error),
            quantity="excess",
        ),
    ]


def bounds_on(bounds: list[Bound], quantity: Quantity) -> list[Bound]:
    """Those that limit the quantity. An upper bound on the learning error limits the excess too."""
    return [
        each
        for each in bounds
        if each.quantity == quantity
        or (quantity, each.quantity, each.side) == ("excess", "learning_error", "upper")
    ]


def tightest(bounds: list[Bound], quantity: Quantity, side: Side) -> Floats:
    """The best limit that applies at each point, NaN where none does."""
    values = [each.values for each in bounds_on(bounds, quantity) if each.side == side]
    nowhere = np.full_like(bounds[0].values, np.nan)
    return (np.fmin if side == "upper" else np.fmax).reduce([nowhere, *values])


def angle_bound(r: ArrayLike, alpha: ArrayLike) -> Floats:
    """(13): the least learning error of a boundary through the centre that is turned by α."""
    return np.asarray(alpha) / (2 * np.pi) * np.exp(-np.square(r) / 8)


def excess_lower_bound(r: ArrayLike, learning_error: ArrayLike) -> Floats:
    """Theorem 6.1: the least excess risk of any rule, affine or not, with this learning error."""
    r, learning = np.asarray(r), np.asarray(learning_error)
    with np.errstate(divide="ignore"):  # In logarithms, since exp(r²/8) overflows.
        log_factor = np.log(np.sqrt(2 * np.pi) * r / 64) + np.log(learning) + r * r / 8
    return learning / 8 * np.exp(np.minimum(log_factor, 0))


def limiting_learning_error(lowest_ratio: float, highest_ratio: float) -> float | None:
    """Theorem 2.2: the limit of R as r cos α grows, from the liminf and limsup of κ.

    None when κ keeps coming near 1 or crossing it, since R then need not converge.
    """
    if highest_ratio < 1:
        return 0.0
    return 0.5 if lowest_ratio > 1 else None


def _central_mass(x: Floats) -> Floats:
    """Φ(x) − ½, accurate near 0."""
    return erf(x / np.sqrt(2)) / 2
