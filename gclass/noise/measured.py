"""Errors whose density is unknown, but which have been observed."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np
from numpy.typing import ArrayLike

from gclass.errors import InputError, SettingError
from gclass.noise.model import NoiseModel, tally, unmixing
from gclass.types import Complexes, Floats, Ints

FEWEST_DRAWS = 10
_PARTNERS = 4
_MOST_FREQUENCIES = 2048


@dataclass(frozen=True, eq=False)
class MeasuredNoise(NoiseModel):
    """The empirical characteristic function of observed errors.

    Attributes
    ----------
    draws : (m, axes) errors; a single column serves for every axis.
    paired : whether the draws are differences of two replicates. These reveal only |φ|, so the
        error is taken as symmetric (Delaigle, Hall and Meister, 2008).
    """

    draws: Floats
    paired: bool = False

    def scales(self, axes: int) -> Floats:
        if self.draws.shape[1] not in (1, axes):
            raise SettingError(
                f"The errors have {self.draws.shape[1]} columns but the data have {axes}; "
                "give one column of errors for all, or one per column of the data."
            )
        spread = np.sqrt(np.mean(self.draws**2, 0) / 2) if self.paired else self.draws.std(0)
        return np.broadcast_to(spread, axes).astype(float)

    def characteristic(self, t: Floats, axis: int = 0) -> Complexes:
        draws = self.draws[:, axis % self.draws.shape[1]]
        values, counts = tally(draws, float(np.median(np.abs(draws - np.median(draws)))) / 32)
        nodes = t
        if np.size(t) > _MOST_FREQUENCIES:
            # Crowded near zero, where a product of many factors needs φ most precisely.
            nodes = np.abs(t).max() * np.linspace(-1, 1, _MOST_FREQUENCIES + 1) ** 3
        empirical = np.exp(1j * np.multiply.outer(nodes, values)) @ counts / len(draws)
        if nodes is not t:
            empirical = np.interp(t, nodes, empirical)
        return (np.sqrt(np.abs(empirical.real)) if self.paired else empirical).astype(complex)

    def mean(self, axes: int) -> Floats:
        return np.zeros(axes) if self.paired else np.broadcast_to(self.draws.mean(0), axes)

    def correlation(self, axes: int) -> Floats:
        if self.draws.shape[1] == 1:
            return np.eye(axes)
        centred = self.draws - self.mean(axes)
        lengths = np.linalg.norm(centred, axis=0)
        centred = centred / np.where(lengths > 0, lengths, 1)
        correlation = centred.T @ centred
        # A correlation within three standard errors of zero is not worth turning the axes for.
        correlation[np.abs(correlation) < min(0.5, 3 / np.sqrt(len(centred)))] = 0
        np.fill_diagonal(correlation, 1)
        return correlation

    def decorrelated(self, axes: int) -> tuple[Floats, Self]:
        matrix = unmixing(self, axes)
        return matrix, self if self.draws.shape[1] == 1 else replace(
            self, draws=self.draws @ matrix
        )


def from_errors(errors: ArrayLike) -> MeasuredNoise:
    """The noise behind a sample of errors, (m,) or (m, axes): measured minus true values."""
    draws = _columns(errors, "errors")
    if len(draws) < FEWEST_DRAWS:
        raise InputError(
            f"Too few errors to estimate a noise density: {len(draws)}, where at least "
            f"{FEWEST_DRAWS} are needed. Give more, or name a density and its scale."
        )
    return MeasuredNoise(draws)


def from_replicates(points: ArrayLike, groups: ArrayLike | None) -> MeasuredNoise:
    """The noise behind repeated measurements; rows of one group measure the same sample."""
    values = _columns(points, "replicates")
    first, second = replicate_pairs(groups, len(values))
    return MeasuredNoise(values[first] - values[second], paired=True)


def replicate_pairs(groups: ArrayLike | None, rows: int) -> tuple[Ints, Ints]:
    """Row numbers of pairs that measure the same sample; refuses too few to estimate from."""
    if groups is not None and np.shape(groups) != (rows,):
        raise InputError(f"groups needs one entry for each of {rows} rows; got {np.shape(groups)}.")
    codes = np.arange(rows) if groups is None else np.unique(groups, return_inverse=True)[1]
    repeats = rows - len(np.unique(codes))
    if repeats < FEWEST_DRAWS:
        raise InputError(
            f"Too few replicates to estimate the noise: {repeats} repeated measurements, where at "
            f"least {FEWEST_DRAWS} are needed. Give groups that mark the rows measuring the same "
            "sample, or name a density and its scale."
        )
    order = np.argsort(codes, kind="stable")
    # Each row meets only its next few partners, or one large group would cost its size squared.
    first = np.concatenate([order[:-lag] for lag in range(1, _PARTNERS + 1)])
    second = np.concatenate([order[lag:] for lag in range(1, _PARTNERS + 1)])
    same = codes[first] == codes[second]
    return first[same], second[same]


def _columns(given: ArrayLike, name: str) -> Floats:
    try:
        values = np.array(given, dtype=float)
    except (TypeError, ValueError):
        raise InputError(f"The {name} must be a table of numbers.") from None
    if values.ndim not in (1, 2) or not np.isfinite(values).all():
        raise InputError(
            f"The {name} must be finite numbers, one row per measurement and one column per "
            "axis. Remove the rows with missing values."
        )
    return values[:, None] if values.ndim == 1 else values
