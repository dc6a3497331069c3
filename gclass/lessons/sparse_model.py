"""The two Gaussians of the lesson on high dimension, and training sets drawn from them."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from gclass.rules import Moments
from gclass.types import Bools, Floats, Progress, no_progress

REPEATS = 30
MOST_CURVES = 100
MOST_FEATURES = 1024


@dataclass(frozen=True)
class SparseModel:
    """n curves per class of p unit-variance features, centred on 0 and separated by r.

    Only the first `informative` features differ in mean. They are equally correlated with each
    other, as are the rest, so the same features matter before and after whitening.
    """

    p: int
    n: int
    informative: int
    correlation: float
    r: float

    @property
    def matters(self) -> Bools:
        return np.arange(self.p) < self.informative

    @cached_property
    def gap(self) -> Floats:
        """μ1 − μ0. With every shift in the same direction, correlation would not turn F."""
        pattern = np.where(np.arange(self.p) % 3 == 2, -1.0, 1.0) * self.matters
        return pattern * self.r / np.linalg.norm(self.times_covariance(pattern, -0.5))

    def times_covariance(self, rows: Floats, power: float = 1.0) -> Floats:
        """Rows (..., p) times a power of the covariance, without building it."""
        if self.correlation == 0:
            return rows
        across = (1 - self.correlation) ** power
        product = rows * across
        for block in (np.s_[..., : self.informative], np.s_[..., self.informative :]):
            if size := rows[block].shape[-1]:
                along = (1 + (size - 1) * self.correlation) ** power
                product[block] += (along - across) * rows[block].mean(axis=-1, keepdims=True)
        return product


@dataclass(frozen=True)
class TrainingSets:
    """What the rules need of each repeat. Lines 2i and 2i + 1 of `moments` are its classes."""

    model: SparseModel
    moments: Moments
    fisher: Floats
    """(repeats, p): the pooled covariance's pseudo-inverse times the difference of means."""

    @property
    def classes(self) -> tuple[Moments, Moments]:
        return self.moments[0::2], self.moments[1::2]


def draw_training_sets(
    models: Sequence[SparseModel], seed: int, progress: Progress = no_progress
) -> list[TrainingSets]:
    """All models share their random numbers, so that they differ by their settings alone."""
    summaries = []
    for repeat in range(REPEATS):
        rng = np.random.default_rng([seed, repeat])
        white = rng.standard_normal((max(model.n for model in models), 2, MOST_FEATURES))
        summaries.append([_summarise(model, white) for model in models])
        progress((repeat + 1) / REPEATS)
    sets = []
    for model, repeats in zip(models, zip(*summaries, strict=True), strict=True):
        mean, variance, fisher = (np.vstack(part) for part in zip(*repeats, strict=True))
        counts = np.full((2 * REPEATS, 1), float(model.n))
        sets.append(TrainingSets(model, Moments(counts, mean, variance), fisher))
    return sets


def _summarise(model: SparseModel, white: Floats) -> tuple[Floats, Floats, Floats]:
    # n Gaussian curves are, after a rotation, their mean and n − 1 independent residuals.
    noise = model.times_covariance(white[: model.n, :, : model.p], 0.5)
    mean = noise[0] / np.sqrt(model.n) + np.outer([-0.5, 0.5], model.gap)
    variance = np.einsum("ikj,ikj->kj", noise[1:], noise[1:]) / (model.n - 1)
    return mean, variance, fisher_direction(noise[1:].reshape(-1, model.p), mean[1] - mean[0])


def fisher_direction(residuals: Floats, difference: Floats) -> Floats:
    """(ZᵀZ)⁺Δ for residuals Z of full rank, through the smaller of ZᵀZ and ZZᵀ."""
    if residuals.shape[1] <= len(residuals):
        return np.linalg.solve(residuals.T @ residuals, difference)
    gram = residuals @ residuals.T
    return np.linalg.solve(gram, np.linalg.solve(gram, residuals @ difference)) @ residuals
