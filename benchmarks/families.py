"""Two classes whose means and common covariance are known exactly, in many kinds."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np
from scipy.linalg import cho_solve, toeplitz

from gclass.wavelets import wavelet_basis

Generator = np.random.Generator
SHIFTS = np.linspace(-1.5, 1.5, 5)


def peaks(points: int, count: int, rng: Generator, lorentzian: bool = False) -> np.ndarray:
    """Shapes (count, shifts, points) of height 1, each moved by up to a third of its width."""
    centre, width = rng.uniform(0.05, 0.95, (count, 1, 1)), rng.uniform(0.004, 0.02, (count, 1, 1))
    width = np.maximum(width, 1.2 / points)
    distance = (np.linspace(0, 1, points) - centre) / width - SHIFTS[:, None] / 4.5
    return 1 / (1 + distance**2) if lorentzian else np.exp(-(distance**2) / 2)


@dataclass(frozen=True)
class Variation:
    """A Gaussian part, and peaks (count, shifts, points) whose height and maybe place vary."""

    gaussian: np.ndarray
    shapes: np.ndarray | None = None
    moving: bool = False
    heavy_tails: bool = False
    height: float = 3.0
    """The peaks' mean height, in deviations of their height."""

    @cached_property
    def covariance(self) -> np.ndarray:
        if self.shapes is None:
            return self.gaussian
        each, mean = self._places.reshape(-1, len(self.gaussian)), self._places.mean(axis=1)
        second = (1 + self.height**2) * each.T @ each / self._places.shape[1]
        return self.gaussian + second - self.height**2 * mean.T @ mean

    def draw(self, count: int, rng: Generator) -> np.ndarray:
        rows = rng.normal(size=(count, len(self.gaussian))) @ self._root.T
        for places in () if self.shapes is None else self._places:
            heights = rng.normal(self.height, 1, (count, 1))
            rows += heights * places[rng.integers(len(places), size=count)]
            rows -= self.height * places.mean(axis=0)
        return rows * np.sqrt(6 / rng.chisquare(8, (count, 1))) if self.heavy_tails else rows

    @cached_property
    def _places(self) -> np.ndarray:
        return self.shapes if self.moving else self.shapes[:, 2:3]

    @cached_property
    def _root(self) -> np.ndarray:
        return np.linalg.cholesky(self.gaussian)


def autoregression(points: int, rho: float) -> np.ndarray:
    return toeplitz(rho ** np.arange(points))


def long_memory(points: int, hurst: float) -> np.ndarray:
    lag = np.arange(points)
    powers = [np.abs(lag + step) ** (2 * hurst) for step in (-1, 0, 1)]
    return toeplitz((powers[0] - 2 * powers[1] + powers[2]) / 2)


def low_rank(points: int, rank: int, decay: float, rng: Generator) -> np.ndarray:
    loadings = rng.normal(size=(points, rank)) / np.arange(1, rank + 1) ** decay
    return np.eye(points) + 0.6 * loadings @ loadings.T


def spectra(
    noise: np.ndarray, count: int, size: float, rng: Generator, lorentzian: bool = False, **options
) -> Variation:
    """Peaks whose heights vary by about `size` deviations of the noise, on a wandering baseline."""
    baseline = size / 2 * np.cos(np.pi * np.arange(3)[:, None] * np.linspace(0, 1, len(noise)))
    shapes = peaks(len(noise), count, rng, lorentzian) * rng.uniform(0.4, 1.6, (count, 1, 1))
    return Variation(noise + baseline.T @ baseline, size * shapes, **options)


def smooth(points: int, length: float) -> np.ndarray:
    return toeplitz(np.exp(-((np.arange(points) / length) ** 2) / 2))


def ringing(points: int) -> np.ndarray:
    lag = np.arange(points)
    return toeplitz(0.85**lag * np.cos(0.7 * lag)) + 0.1 * np.eye(points)


def blocks(points: int, rng: Generator) -> np.ndarray:
    """Like genes: scattered groups of about 16 that go together, on very different scales."""
    group, scale = rng.integers(points // 16, size=points), rng.lognormal(0, 0.7, points)
    return (0.6 * np.eye(points) + 0.4 * (group == group[:, None])) * np.outer(scale, scale)


def uneven(points: int) -> np.ndarray:
    return np.diag(np.exp(1.5 * np.sin(np.linspace(0, 9, points))))


def counting(points: int, rng: Generator) -> Variation:
    """Peaks whose noise, like that of counts, grows with their height."""
    shapes = 4 * peaks(points, 10, rng)
    return Variation(np.diag(0.3 + shapes[:, 2].sum(axis=0)), shapes)


def linked(points: int, rng: Generator) -> Variation:
    """Compounds with several peaks each, so that heights go together."""
    return Variation(np.eye(points), 4 * sum(peaks(points, 6, rng, True) for _ in range(4)))


def random_walk(points: int) -> np.ndarray:
    return 20 * np.minimum.outer(*2 * [np.arange(points)]) / points


def hum(points: int) -> np.ndarray:
    return toeplitz(sum(np.cos(0.3 * tone * np.arange(points)) / tone for tone in (1, 2, 3)))


def noisy_ends(points: int) -> np.ndarray:
    return np.diag(1 + 24 * np.linspace(-1, 1, points) ** 6)


def varying_gain(points: int, rng: Generator) -> Variation:
    """Peaks that vary a little each, and more all together."""
    each = spectra(np.eye(points), 9, 2, rng)
    whole = 3 * each.shapes[:, 2].sum(axis=0)
    return replace(each, gaussian=each.gaussian + np.outer(whole, whole))


Maker = Callable[[int, Generator], Variation]
# The twin's constants were tuned on these kinds.
DEVELOPED: dict[str, Maker] = {
    "white": lambda p, _: Variation(np.eye(p)),
    "AR(0.5)": lambda p, _: Variation(autoregression(p, 0.5)),
    "AR(0.9)": lambda p, _: Variation(autoregression(p, 0.9)),
    "long memory 0.85": lambda p, _: Variation(long_memory(p, 0.85)),
    "rank 3": lambda p, rng: Variation(low_rank(p, 3, 0, rng)),
    "rank 60, decaying": lambda p, rng: Variation(low_rank(p, 60, 0.7, rng)),
    "8 peaks, strong noise": lambda p, rng: spectra(np.eye(p), 8, 1, rng),
    "8 peaks, weak noise": lambda p, rng: spectra(np.eye(p), 8, 10, rng),
    "25 peaks": lambda p, rng: spectra(np.eye(p), 25, 3, rng),
    "10 moving peaks": lambda p, rng: spectra(np.eye(p), 10, 3, rng, moving=True),
    "8 peaks, AR(0.7)": lambda p, rng: spectra(autoregression(p, 0.7), 8, 3, rng),
    "smooth and white": lambda p, _: Variation(smooth(p, p / 60) + 0.2 * np.eye(p)),
    "AR(0.3)": lambda p, _: Variation(autoregression(p, 0.3)),
    "AR(0.8)": lambda p, _: Variation(autoregression(p, 0.8)),
    "AR(0.95)": lambda p, _: Variation(autoregression(p, 0.95)),
    "AR(0.9) and white": lambda p, _: Variation(autoregression(p, 0.9) + 0.3 * np.eye(p)),
    "long memory 0.95": lambda p, _: Variation(long_memory(p, 0.95)),
    "ringing": lambda p, _: Variation(ringing(p)),
    "rank 12": lambda p, rng: Variation(low_rank(p, 12, 0.3, rng)),
    "gene blocks": lambda p, rng: Variation(blocks(p, rng)),
    "5 peaks": lambda p, rng: spectra(np.eye(p), 5, 4, rng),
    "15 Lorentzians": lambda p, rng: spectra(np.eye(p), 15, 5, rng, lorentzian=True),
    "50 peaks": lambda p, rng: spectra(np.eye(p), 50, 2, rng),
    "12 peaks, uneven noise": lambda p, rng: spectra(uneven(p), 12, 2, rng),
    "6 moving peaks, weak noise": lambda p, rng: spectra(np.eye(p), 6, 12, rng, moving=True),
    "10 peaks, heavy tails": lambda p, rng: spectra(np.eye(p), 10, 3, rng, heavy_tails=True),
    "12 peaks, long memory": lambda p, rng: spectra(long_memory(p, 0.8), 12, 2, rng),
    "10 peaks, counting noise": counting,
    "6 compounds": linked,
    "10 peaks, smoothed noise": lambda p, rng: spectra(smooth(p, 2) + 0.01 * np.eye(p), 10, 4, rng),
    "6 peaks, rolling baseline": lambda p, rng: spectra(
        np.eye(p) + 4 * smooth(p, p / 12), 6, 5, rng
    ),
}
# Nothing was tuned on these.
HELD_ASIDE: dict[str, Maker] = {
    "AR(−0.6)": lambda p, _: Variation(autoregression(p, -0.6)),
    "AR(0.99)": lambda p, _: Variation(autoregression(p, 0.99)),
    "random walk and white": lambda p, _: Variation(random_walk(p) + np.eye(p)),
    "equal correlations": lambda p, _: Variation(np.eye(p) + 1),
    "mains hum": lambda p, _: Variation(hum(p) + autoregression(p, 0.4)),
    "3 peaks, faint noise": lambda p, rng: spectra(np.eye(p), 3, 100, rng),
    "35 Lorentzians": lambda p, rng: spectra(np.eye(p), 35, 6, rng, lorentzian=True),
    "12 peaks, AR(0.9)": lambda p, rng: spectra(autoregression(p, 0.9), 12, 4, rng),
    "15 peaks, drift": lambda p, rng: spectra(random_walk(p) + np.eye(p), 15, 4, rng),
    "8 peaks, noisy ends": lambda p, rng: spectra(noisy_ends(p), 8, 5, rng),
    "9 peaks, varying gain": varying_gain,
    "20 moving Lorentzians": lambda p, rng: spectra(np.eye(p), 20, 4, rng, True, moving=True),
}


def signal(kind: str, variation: Variation, rng: Generator) -> np.ndarray:
    """A difference of the class means, of any length."""
    points = len(variation.gaussian)
    if kind == "inside":
        # Of the varying peaks, or else like one more curve's departure from its class.
        if variation.shapes is None:
            return variation.covariance @ signal("new peaks", variation, rng)
        return rng.choice([-1, 1], 3) @ variation.shapes[:3, 2]
    if kind == "new peaks":
        return rng.choice([-1, 1], 3) @ peaks(points, 3, rng)[:, 2]
    if kind == "both":
        parts = [signal(each, variation, rng) for each in ("inside", "new peaks")]
        lengths = [part @ np.linalg.solve(variation.covariance, part) for part in parts]
        return np.array(lengths) ** -0.5 @ parts
    if kind == "spikes":
        return np.bincount(rng.integers(points, size=8), rng.choice([-1, 1], 8), points)
    return rng.laplace(size=40) @ peaks(points, 40, rng)[:, 2]


SIGNALS = ("inside", "new peaks", "both", "spikes", "spread")
SIZES = ((15, 15), (30, 30), (30, 30), (20, 60), (50, 50), (100, 100), (200, 200))
POINTS = (128, 256, 256, 512, 512, 1024)


@dataclass(frozen=True)
class Family:
    """A truth, and the design of the studies drawn from it.

    Replicates share the variation, and each adds white noise of deviation `scatter`.
    """

    name: str
    variation: Variation
    difference: np.ndarray
    samples: tuple[int, int]
    wavelet: str | None = "db4"
    replicates: int = 1
    scatter: float = 0.0

    @cached_property
    def covariance(self) -> np.ndarray:
        return self.variation.covariance + self.scatter**2 * np.eye(len(self.difference))

    @cached_property
    def optimal(self) -> np.ndarray:
        return cho_solve((np.linalg.cholesky(self.covariance), True), self.difference)

    def scaled(self, separation: float, statistic: float) -> Self:
        """With this r, or more if the strongest feature needs it to have this expected t."""
        transform = wavelet_basis(len(self.difference), self.wavelet).transform
        variances = np.diag(transform(transform(self.covariance).T))
        error = np.sqrt(variances * (1 / self.samples[0] + 1 / self.samples[1]))
        strongest = np.max(np.abs(transform(self.difference[None])[0]) / error)
        scale = max(separation / np.sqrt(self.optimal @ self.difference), statistic / strongest)
        return replace(self, difference=scale * self.difference)

    def draw(self, rng: Generator) -> tuple[np.ndarray, np.ndarray, np.ndarray | None]:
        """Curves, labels and groups of a study, whose first class has mean zero."""
        y = np.repeat([0, 1], self.samples)
        X = self.variation.draw(len(y), rng) + y[:, None] * self.difference
        if self.replicates == 1:
            return X, y, None
        groups = np.repeat(np.arange(len(y)), self.replicates)
        return X[groups] + rng.normal(0, self.scatter, X[groups].shape), y[groups], groups


def families(kinds: dict[str, Maker], each: int, seed: int) -> Iterator[Family]:
    """So many random designs of every kind, in which the FDR rule can usually select something."""
    for number, (name, make) in enumerate(kinds.items()):
        for turn in range(each):
            rng = np.random.default_rng([seed, number, turn])
            samples, points = SIZES[rng.integers(len(SIZES))], int(rng.choice(POINTS))
            wavelet = None if rng.random() < 0.3 or name == "gene blocks" else "db4"
            design = (samples, wavelet, *((3, 0.5) if rng.random() < 0.15 else (1, 0.0)))
            variation = make(points, rng)
            difference = signal(SIGNALS[turn % len(SIGNALS)], variation, rng)
            family = Family(name, variation, difference, *design)
            yield family.scaled(rng.uniform(1.8, 3.5), rng.uniform(4, 5.5))
