"""Noise on a curve's points, as it reaches linear features of the curve."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from gclass.noise.model import NoiseModel, tally, unmixing
from gclass.types import Complexes, Floats


@dataclass(frozen=True, eq=False)
class ProjectedNoise(NoiseModel):
    """The error of `curves @ weights.T`, when every point has its own independent error.

    Attributes
    ----------
    point_noise : the error of one point.
    weights : (features, points).
    """

    point_noise: NoiseModel
    weights: Floats

    def scales(self, axes: int) -> Floats:
        # Variances add, but Cauchy errors have none: their half-widths add.
        order = 1 if getattr(self.point_noise, "kind", None) == "cauchy" else 2
        return self.point_noise.scales(1) * np.linalg.norm(self.weights, order, axis=1)

    def characteristic(self, t: Floats, axis: int = 0) -> Complexes:
        """Π_k φ(w_k t): a sum of independent errors multiplies their characteristic functions."""
        weights = self.weights[axis]
        # Rounding cube roots keeps the relative precision of the many small weights.
        roots = np.cbrt(weights)
        roots, counts = tally(roots, np.abs(roots).max(initial=0) / 100)
        factors = self.point_noise.characteristic(np.multiply.outer(t, roots**3))
        return np.prod(factors**counts, axis=-1)

    def mean(self, axes: int) -> Floats:
        return self.point_noise.mean(1) * self.weights.sum(axis=1)

    def correlation(self, axes: int) -> Floats:
        directions = self.weights / np.linalg.norm(self.weights, axis=1, keepdims=True)
        return directions @ directions.T

    def decorrelated(self, axes: int) -> tuple[Floats, Self]:
        matrix = unmixing(self, axes)
        return matrix, replace(self, weights=matrix.T @ self.weights)
