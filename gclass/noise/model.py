"""What the corrected classifiers need to know about a measurement error."""

from abc import ABC, abstractmethod

import numpy as np

from gclass.types import Complexes, Floats, Ints

_MOST_TERMS = 200


class NoiseModel(ABC):
    """An additive error that is independent of the signal."""

    @abstractmethod
    def scales(self, axes: int) -> Floats:
        """The (axes,) widths of the error, in the data's units."""

    @abstractmethod
    def characteristic(self, t: Floats, axis: int = 0) -> Complexes:
        """φ(t) = E exp(itε) for the error ε along one axis."""

    def mean(self, axes: int) -> Floats:
        """The (axes,) systematic part of the error."""
        return np.zeros(axes)

    def correlation(self, axes: int) -> Floats:
        """The (axes, axes) correlations of the error."""
        return np.eye(axes)

    def decorrelated(self, axes: int) -> tuple[Floats, "NoiseModel"]:
        """A matrix U such that the errors of `points @ U` are uncorrelated, and those errors."""
        return np.eye(axes), self


def unmixing(noise: NoiseModel, axes: int) -> Floats:
    """The decorrelating matrix that turns the axes least, and keeps each one's unit."""
    variances, directions = np.linalg.eigh(noise.correlation(axes))
    # The floor keeps perfectly correlated errors from stretching the data without bound.
    inverse_root = directions / np.sqrt(np.maximum(variances, 1e-4)) @ directions.T
    scales = noise.scales(axes)
    scales = np.where(scales > 0, scales, 1)
    return inverse_root * scales / scales[:, None]


def tally(values: Floats, resolution: float) -> tuple[Floats, Ints]:
    """Values and their multiplicities; a long list is rounded to the resolution to shorten it."""
    if len(values) > _MOST_TERMS and resolution > 0:
        values = np.round(values / resolution) * resolution
    return np.unique(values, return_counts=True)
