"""Two classes of curves whose means and common covariance are known exactly."""

from dataclasses import dataclass

import numpy as np

from gclass.dataset import Dataset
from gclass.noise import Noise
from gclass.types import Floats

_POINTS = 512
_PER_CLASS = 40
_CLASSES = ("A", "B")


@dataclass(frozen=True, eq=False)
class Truth:
    """Class means (p,) by name, and the covariance `factors.T @ factors + noise_variance · I`."""

    means: dict[str, Floats]
    factors: Floats
    noise_variance: float


def known_curves(seed: int = 0, noise: Noise | None = None) -> tuple[Dataset, Truth | None]:
    """Peaks of varying height in white noise. Class B has one more peak, a dip and a shoulder.

    The noise has deviation 1 unless given. Cauchy noise has no covariance, and so no `Truth`.
    """
    noise = noise or Noise("gaussian", 1.0)
    axis = np.arange(1.0, _POINTS + 1)

    def peak(centre: float, width: float) -> Floats:
        return np.exp(-0.5 * ((axis - centre) / width) ** 2)

    shared = np.array([8 * peak(90, 14), 12 * peak(250, 6), 6 * peak(400, 30)])
    difference = 1.6 * peak(170, 2) - 0.8 * peak(320, 8) + 1.4 * peak(262, 1.5)
    means = shared.sum(axis=0) + np.array([0 * difference, difference])
    factors = 0.05 * shared
    codes = np.repeat([0, 1], _PER_CLASS)
    rng = np.random.default_rng(seed)
    clean = means[codes] + rng.normal(size=(len(codes), len(factors))) @ factors
    values = clean + noise.sample(clean.shape, rng)
    data = Dataset(values, axis, labels=np.array(_CLASSES)[codes], simulated=True)
    if noise.kind == "cauchy":
        return data, None
    return data, Truth(dict(zip(_CLASSES, means, strict=True)), factors, np.mean(noise.scale) ** 2)
