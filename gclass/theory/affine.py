"""Exact errors of affine rules between two Gaussians that share a covariance C.

The optimal score is F·(x − s) and a fitted one is F̂·(x − ŝ). Lengths and angles are those of
the inner product uᵀCv. Three numbers then fix every error: the separation r = ‖F‖, the angle α
between F̂ and F, and the offset F̂·(ŝ − s)/‖F̂‖.
"""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import erf, ndtr

from gclass.errors import SettingError
from gclass.theory.quadrature import integrate
from gclass.types import Floats

# Integrands are cut where they have fallen e⁴⁰-fold, which for a normal density is 9 deviations.
_FALL = 40.0
_REACH = 9.0
_RULES_AT_ONCE = 512


class AffineGeometry(NamedTuple):
    """The separation, angle (radians) and offset. The last two are NaN for an empty rule."""

    r: Floats
    alpha: Floats
    offset: Floats


class AffineErrors(NamedTuple):
    """Probabilities with the classes weighed equally; excess ≤ learning_error ≤ risk."""

    bayes_risk: Floats
    risk: Floats
    excess: Floats
    learning_error: Floats
    """The chance that the rule is wrong where the optimal rule is right."""


def affine_geometry(
    covariance: ArrayLike | Callable[[Floats], Floats],
    optimal: ArrayLike,
    fitted: ArrayLike,
    shift: ArrayLike = 0.0,
) -> AffineGeometry:
    """r, α and the offset from C, F, F̂ and ŝ − s, the vectors being of shape (..., p).

    C is a (p, p) matrix, (p,) variances, or a function that multiplies rows by it.
    """
    times_covariance = covariance if callable(covariance) else _multiplier(np.asarray(covariance))

    def length(rows: Floats) -> Floats:
        return np.sqrt(np.maximum(np.vecdot(rows, times_covariance(rows)), 0.0))

    optimal, fitted = np.asarray(optimal, dtype=float), np.asarray(fitted, dtype=float)
    r = length(optimal)
    # A zero vector has no direction: 0/0 gives the NaN that says so.
    with np.errstate(invalid="ignore"):
        direction = optimal / r[..., None]
        fitted = fitted / np.abs(fitted).max(axis=-1, keepdims=True)
    along = np.vecdot(fitted, times_covariance(direction))
    # The rejection keeps small angles accurate, which an arccosine would not.
    across = length(fitted - along[..., None] * direction)
    offset = np.sum(fitted * np.asarray(shift), axis=-1) / length(fitted)
    return AffineGeometry(r, np.arctan2(across, along), offset)


def _multiplier(covariance: Floats) -> Callable[[Floats], Floats]:
    return lambda rows: rows @ covariance if covariance.ndim == 2 else rows * covariance


def bayes_risk(r: ArrayLike) -> Floats:
    """The error of the optimal rule."""
    return ndtr(-np.asarray(r) / 2)


def total_variation(r: ArrayLike) -> Floats:
    """The total variation distance between the classes, which no excess risk exceeds."""
    return erf(np.asarray(r) / np.sqrt(8))


def class_errors(r: ArrayLike, alpha: ArrayLike, offset: ArrayLike = 0.0) -> tuple[Floats, Floats]:
    """The error rates in class 0 and in class 1."""
    r, alpha, offset = checked_geometry(r, alpha, offset)
    margin = r / 2 * np.cos(alpha)
    return ndtr(-offset - margin), ndtr(offset - margin)


def affine_errors(r: ArrayLike, alpha: ArrayLike, offset: ArrayLike = 0.0) -> AffineErrors:
    """Every exact error, to about ten digits even far in the tails. The arguments broadcast.

    An α of NaN stands for the empty rule, which always answers class 1 and has risk ½.
    """
    r, alpha, offset = checked_geometry(r, alpha, offset)
    obtuse = alpha > np.pi / 2
    # Beyond 40 deviations of both classes the boundary's position no longer matters.
    rules = np.stack(
        [r / 2, np.where(obtuse, np.pi - alpha, alpha), np.minimum(np.abs(offset), r / 2 + 40)]
    ).reshape(3, -1)
    blocks = np.array_split(rules, 1 + r.size // _RULES_AT_ONCE, axis=1)
    excess, learning = np.hstack([_acute_errors(*block) for block in blocks]).reshape(2, *r.shape)
    # An obtuse rule is an acute one with its answers exchanged.
    return AffineErrors(
        bayes_risk=bayes_risk(r),
        risk=np.add(*class_errors(r, alpha, offset)) / 2,
        excess=np.where(obtuse, total_variation(r) - excess, excess)[()],
        learning_error=np.where(obtuse, ndtr(r / 2) - learning, learning)[()],
    )


def checked_geometry(r: ArrayLike, alpha: ArrayLike, offset: ArrayLike) -> AffineGeometry:
    """Arrays of one shape, the empty rule being a boundary that has moved infinitely far."""
    r, alpha, offset = np.broadcast_arrays(*(np.asarray(x, float) for x in (r, alpha, offset)))
    empty = np.isnan(alpha)
    if not np.all(np.isfinite(r) & (r >= 0)):
        raise SettingError("The separation r must be finite and at least 0.")
    if np.any((alpha < 0) | (alpha > np.pi)):
        raise SettingError("alpha must lie between 0 and π; convert degrees with numpy.radians.")
    if np.any(np.isnan(offset) & ~empty):
        raise SettingError("The offset must be a number; use 0 for a boundary through the centre.")
    return AffineGeometry(r, np.where(empty, 0.0, alpha), np.where(empty, -np.inf, offset))


def _acute_errors(half: Floats, alpha: Floats, offset: Floats) -> Floats:
    """Excess and learning error as sums of positive terms: subtracting risks loses the tails."""
    margin = half * np.cos(alpha)
    lost = 2 * half * np.sin(alpha / 2) ** 2
    column = margin[:, None]
    from_offset = integrate(
        lambda v: _density(column - v) * -np.expm1(-2 * column * v), *_window(margin, offset)
    )
    learning = sum(
        _strip(half, lost + signed) + _wedge(half, alpha, lost + signed)
        for signed in (offset, -offset)
    )
    return np.stack([_strip(half, lost) + from_offset / 2, learning / 2])


def _density(x: Floats) -> Floats:
    return np.exp(-x * x / 2) / np.sqrt(2 * np.pi)


def _window(centre: Floats, end: Floats) -> tuple[Floats, Floats]:
    """The part of [0, end] that holds the mass of a unit normal about a positive centre."""
    return np.maximum(np.minimum(centre, end) - _REACH, 0), np.clip(end, 0, centre + _REACH)


def _strip(half: Floats, width: Floats) -> Floats:
    """Φ(width − half) − Φ(−half), or 0 for a negative width."""
    return integrate(lambda v: _density(half[:, None] - v), *_window(half, width))


def _wedge(half: Floats, alpha: Floats, shift: Floats) -> Floats:
    """What the turn by α adds to a class's mass between the boundaries: Plackett's integral.

    With u = tan(θ/2) its exponent is −(1 + u²)(a/u² + b)/8. That has a single peak in log u, so
    one fixed rule serves on the range where the exponent is within `_FALL` of its maximum.
    """
    smallest = 1e-140
    a = np.maximum(np.abs(shift), smallest) ** 2
    b = np.maximum(np.abs(shift - 2 * half), smallest) ** 2
    end = np.maximum(np.tan(alpha / 2), smallest) ** 2
    peak = np.minimum(np.sqrt(a) / np.sqrt(b), end)
    level = a / peak + b * peak + 8 * _FALL
    root = level * (1 + np.sqrt(np.maximum(1 - 4 * (a / level) * (b / level), 0)))
    high = np.minimum(np.log(root / 2) - np.log(b), np.log(end)) / 2
    low = np.clip((np.log(a) - np.log(root / 2)) / 2, high - 30, high)

    def integrand(log_u: Floats) -> Floats:
        u = np.exp(log_u)
        square = u * u
        with np.errstate(over="ignore"):  # An exponent of −inf is the right limit.
            exponent = -(1 + square) * (a[:, None] / square + b[:, None]) / 8
        return np.exp(exponent) * u / (1 + square)

    return np.where(alpha > 0, integrate(integrand, low, high) / np.pi, 0.0)
