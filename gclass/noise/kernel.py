"""The deconvolution kernel k(u) = (1/2π) ∫ exp(-itu) W(λt) r(t) dt, along one axis."""

import numpy as np

from gclass.noise.model import NoiseModel
from gclass.types import Complexes, Floats

_NODES = 512


def flat_top(v: Floats) -> Floats:
    """The window W: 1 up to |v| = ½, then a cosine taper to 0 at |v| = 1."""
    return np.cos(np.pi * np.clip(np.abs(v) - 0.5, 0, 0.5)) ** 2


def ridge_for(samples: float) -> float:
    """The smallest |φ| that this many samples per class allow dividing by."""
    return samples**-0.25


def ridged_inverse(phi: Complexes, ridge: float) -> Complexes:
    """r = 1/φ, damped where |φ| is under the ridge."""
    return phi.conj() / np.maximum(np.abs(phi) ** 2, ridge**2)


def deconvolution_kernel(
    u: Floats, noise: NoiseModel, bandwidth: float, ridge: float, axis: int = 0
) -> Floats:
    """The weight that an observation z gives to the point z + u."""
    t = _nodes(bandwidth)
    return _invert(ridged_inverse(noise.characteristic(t, axis), ridge), u, bandwidth)


def noise_density(u: Floats, noise: NoiseModel, resolution: float, axis: int = 0) -> Floats:
    """The error's density at u, from its characteristic function, blurred to the resolution."""
    t = _nodes(resolution)
    # A Gaussian blur, unlike the flat top alone, leaves no ripples beside a jump.
    blurred = noise.characteristic(t, axis) * np.exp(-8 * (t * resolution) ** 2)
    return _invert(blurred, u, resolution)


def _nodes(bandwidth: float) -> Floats:
    return (np.arange(_NODES) + 0.5) / (_NODES * bandwidth)


def _invert(transform: Complexes, u: Floats, bandwidth: float) -> Floats:
    """The midpoint rule over t > 0; negative t contributes the complex conjugate."""
    t = _nodes(bandwidth)
    waves = np.exp(-1j * np.multiply.outer(u, t))
    return (waves @ (flat_top(bandwidth * t) * transform)).real / (np.pi * _NODES * bandwidth)
