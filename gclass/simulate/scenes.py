"""Two classes in the plane with known densities f (label 0) and g (label 1)."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np
from numpy.random import Generator

from gclass.noise import Noise
from gclass.types import Floats, Ints

UNIT_SQUARE = ((0.0, 0.0), (1.0, 1.0))


class Distances(NamedTuple):
    """From a rule's region to the Bayes region, within the unit square.

    `d_delta` is the area on which they differ, and `d_fg` the integral of |f - g| over it.
    """

    d_delta: float
    d_fg: float

    @property
    def excess_points(self) -> float:
        """The error above the Bayes rule's, in percentage points."""
        return 50 * self.d_fg


class Scene(ABC):
    """Densities that can be sampled and evaluated."""

    @abstractmethod
    def draw(self, label: int, count: int, rng: Generator) -> Floats:
        """(count, 2) clean points of one class."""

    @abstractmethod
    def difference(self, points: Floats) -> Floats:
        """f - g at (n, 2) points."""

    def sample(self, counts: int | tuple[int, int], rng: Generator) -> tuple[Floats, Ints]:
        """Clean points and their labels, with this many per class."""
        sizes = np.broadcast_to(counts, 2)
        points = [self.draw(label, int(size), rng) for label, size in enumerate(sizes)]
        return np.vstack(points), np.repeat([0, 1], sizes)

    def distances(self, predict: Callable[[Floats], np.ndarray]) -> Distances:
        """How far a rule that labels points 0 or 1 is from the Bayes rule, by quadrature."""
        points, difference = self._quadrature
        wrong = (predict(points) == 0) != (difference >= 0)
        return Distances(float(wrong.mean()), float(np.mean(np.abs(difference) * wrong)))

    @cached_property
    def _quadrature(self) -> tuple[Floats, Floats]:
        # A Fibonacci lattice: unlike a square grid, it shares no row with a level boundary.
        count, stride = 46368, 28657
        index = np.arange(count)
        points = (np.column_stack([index, index * stride % count]) + 0.5) / count
        return points, self.difference(points)


@dataclass(frozen=True)
class Bands(Scene):
    """Two Gaussian bands along the curve x₂ = level + amplitude·sin 2πx₁.

    `f` and `g` are each band's (offset from the curve, standard deviation).
    """

    level: float
    amplitude: float
    f: tuple[float, float]
    g: tuple[float, float]

    _ALONG = (0.5, 0.18)

    def draw(self, label: int, count: int, rng: Generator) -> Floats:
        along = rng.normal(*self._ALONG, count)
        across = rng.normal(*(self.f, self.g)[label], count)
        return np.column_stack([along, self._curve(along) + across])

    def difference(self, points: Floats) -> Floats:
        along, across = points[:, 0], points[:, 1] - self._curve(points[:, 0])
        return _normal(along, *self._ALONG) * (_normal(across, *self.f) - _normal(across, *self.g))

    def _curve(self, along: Floats) -> Floats:
        return self.level + self.amplitude * np.sin(2 * np.pi * along)


@dataclass(frozen=True)
class Island(Scene):
    """A tight Gaussian class inside a diffuse one, which no single boundary height can draw."""

    deviations: tuple[float, float] = (0.06, 0.16)

    def draw(self, label: int, count: int, rng: Generator) -> Floats:
        return rng.normal(0.5, self.deviations[label], (count, 2))

    def difference(self, points: Floats) -> Floats:
        f, g = (_normal(points, 0.5, deviation).prod(axis=1) for deviation in self.deviations)
        return f - g


@dataclass(frozen=True)
class RateFamily(Scene):
    """f, g = 1 ± D/2 on the unit square, with margin α and a boundary of smoothness γ."""

    margin: float
    smoothness: float
    amplitude: float = 0.1

    _CONTRAST = 0.4

    def boundary(self, along: Floats) -> Floats:
        """The Bayes boundary's height."""
        waves = (
            2.0 ** (-j * self.smoothness) * np.sin(2 * np.pi * 2**j * along + j) for j in range(5)
        )
        return 0.4 + self.amplitude * sum(waves, np.zeros(len(along)))

    def draw(self, label: int, count: int, rng: Generator) -> Floats:
        kept = np.empty((0, 2))
        while len(kept) < count:
            # Neither density exceeds 2, so half of the proposals are accepted.
            points = rng.random((2 * (count - len(kept)) + 50, 2))
            density = 1 + (0.5 - label) * self.difference(points)
            kept = np.vstack([kept, points[2 * rng.random(len(points)) < density]])
        return kept[:count]

    def difference(self, points: Floats) -> Floats:
        gap, room = self._gap(*points.T)
        return self._CONTRAST * np.sign(gap) * (np.abs(gap) / room) ** (1 / self.margin) / room

    def boundary_distances(self, estimate: Callable[[Floats], Floats]) -> Distances:
        """`distances` in closed form, for the rule that answers f below these heights."""
        along = (np.arange(1024) + 0.5) / 1024
        gap, room = self._gap(along, np.clip(estimate(along), 0, 1))
        power = 1 + 1 / self.margin
        d_fg = self._CONTRAST * np.mean((np.abs(gap) / room) ** power) / power
        return Distances(float(np.abs(gap).mean()), float(d_fg))

    def _gap(self, along: Floats, height: Floats) -> tuple[Floats, Floats]:
        """How far each height lies below the boundary, and the room on its side."""
        boundary = self.boundary(along)
        return boundary - height, np.where(height < boundary, boundary, 1 - boundary)


def _normal(x: Floats, mean: float, deviation: float) -> Floats:
    return np.exp(-(((x - mean) / deviation) ** 2) / 2) / (deviation * np.sqrt(2 * np.pi))


class NoisyScene(NamedTuple):
    """A scene with the error that blurs its training points."""

    scene: Scene
    noise: Noise

    def sample(self, counts: int | tuple[int, int], rng: Generator) -> tuple[Floats, Ints]:
        """Noisy points and their labels."""
        points, labels = self.scene.sample(counts, rng)
        return points + self.noise.sample(points.shape, rng), labels


SCENES = {
    "wave": NoisyScene(
        Bands(0.5, 0.2, (-0.07, 0.06), (0.07, 0.06)), Noise("laplace", (0.12, 0.03))
    ),
    "tight and diffuse": NoisyScene(
        Bands(0.45, 0.05, (-0.06, 0.03), (0.14, 0.10)), Noise("laplace", (0.03, 0.12))
    ),
    "symmetric": NoisyScene(
        Bands(0.5, 0.0, (-0.07, 0.06), (0.07, 0.06)), Noise("laplace", (0.1, 0.1))
    ),
    "island": NoisyScene(Island(), Noise("laplace", (0.07, 0.07))),
}
