"""The deconvolved difference of two class densities on the unit cube, by FFT.

The lattice has `cells` per axis on [0, 1] and is padded to [-½, 3/2], so that points outside
the cube still count and kernels do not wrap round.
"""

from collections.abc import Sequence
from functools import reduce

import numpy as np
from scipy import fft

from gclass.noise.kernel import flat_top, ridged_inverse
from gclass.types import Complexes, Floats

BANDWIDTHS = 0.004 * 2 ** (np.arange(25) / 4)
_BLOCK = 2**16


def frequencies(cells: int) -> Floats:
    """The angular frequencies of one padded axis."""
    return 2 * np.pi * fft.fftfreq(2 * cells, 1 / cells)


def bin_linearly(points: Floats, cells: int) -> Floats:
    """Each of the (n, d) points' mass 1/n, shared among the nearest centres of the padded lattice.

    Points beyond the padding are dropped, but counted in n.
    """
    size, axes = 2 * cells, points.shape[1]
    masses = np.zeros(size**axes)
    # Blocks that fit the processor's cache are faster, and bound the temporaries.
    for first in range(0, len(points), _BLOCK):
        position = np.array(points[first : first + _BLOCK].T, order="C")
        position = np.clip(position, -1, 2) * cells + (cells / 2 - 0.5)
        position = position.compress(((position >= 0) & (position < size - 1)).all(0), axis=1)
        below = position.astype(np.intp)
        shares = {0: np.ones(position.shape[1])}
        for upper in position - below:
            shares = {
                offset * size + step: share * weight
                for offset, share in shares.items()
                for step, weight in enumerate((1 - upper, upper))
            }
        corner = reduce(lambda flat, index: flat * size + index, below)
        for offset, share in shares.items():
            masses[offset:] += np.bincount(corner, share, len(masses) - offset)
    return masses.reshape((size,) * axes) / len(points)


class Field:
    """Estimates of D = f - g, the difference of the clean densities, from noisy points.

    Parameters
    ----------
    first, second : (n, d) noisy points of classes f and g, in the cube's coordinates.
    phis : for each axis, the noise's characteristic function at `frequencies(cells)`.
    ridge : the smallest |φ| to divide by.
    samples : independent samples in each class, when points are replicates of fewer.
    """

    def __init__(
        self,
        first: Floats,
        second: Floats,
        phis: Sequence[Complexes],
        ridge: float,
        samples: Sequence[int] | None = None,
    ) -> None:
        self.cells = len(phis[0]) // 2
        self._counts = np.array([len(first), len(second)])
        # Replicates share their signal, so only the error's part of their variance averages out.
        self._shared = 1 / np.array(samples or self._counts) - 1 / self._counts
        self._spectra = [fft.rfftn(bin_linearly(points, self.cells)) for points in (first, second)]
        self._difference = self._spectra[0] - self._spectra[1]
        # The real FFT keeps half of the last axis.
        self._t = [frequencies(self.cells)[:length] for length in self._difference.shape]
        phis = [phi[: len(t)] for phi, t in zip(phis, self._t, strict=True)]
        self._passed = [np.abs(phi) ** 2 for phi in phis]
        # The forward FFT has exp(-itz) where φ has exp(+itε), hence the conjugate.
        self._inverses = [ridged_inverse(phi, ridge).conj() for phi in phis]

    def cross_validated_bandwidth(self, resolution: Floats) -> Floats:
        """The (d,) bandwidths of least-squares cross-validation with a doubled penalty.

        The criterion Σ_t |r|² [W² P - 2 W (P - 2v)] is a product over axes, so that all
        combinations of candidates cost one matrix product per axis. Points rounded to a (d,)
        resolution echo their spectrum past π/resolution, which must not count as detail.
        """
        power = np.abs(self._difference) ** 2
        passed = reduce(np.multiply.outer, self._passed)
        variance = np.zeros(power.shape)
        for spectrum, count, shared in zip(self._spectra, self._counts, self._shared, strict=True):
            own = np.abs(spectrum) ** 2
            variance += (1 - own) / (count - 1) + shared * np.maximum(passed - own, 0)
        squared, crossed = power, power - 2 * variance
        candidates = np.maximum(BANDWIDTHS, resolution[:, None] / np.pi)
        for t, inverse, widths in zip(self._t, self._inverses, candidates, strict=True):
            window = flat_top(np.outer(t, widths))
            weight = np.abs(inverse[:, None]) ** 2 * window
            if t is self._t[-1]:
                weight[1:] *= 2
            squared = np.tensordot(squared, weight * window, (0, 0))
            crossed = np.tensordot(crossed, weight, (0, 0))
        criterion = squared - 2 * crossed
        best = np.unravel_index(criterion.argmin(), criterion.shape)
        return candidates[np.arange(len(best)), best]

    def estimate(self, bandwidth: Floats) -> Floats:
        """D̂ at the cube's cell centres: linear in the data, so that its integrals are unbiased."""
        return self._smooth(self._difference, self._filters(bandwidth))

    def clipped_estimate(self, bandwidth: Floats) -> Floats:
        """D̂ with neither density below zero.

        The kernel rings, and around a well-separated class a negative lobe of f̂ would count as
        evidence for g, drawing the boundary into f's own tail. Wherever either estimate is
        positive, clipping leaves the sign of D̂ as it is.
        """
        filters = self._filters(bandwidth)
        f, g = (np.maximum(self._smooth(spectrum, filters), 0) for spectrum in self._spectra)
        return f - g

    def standard_error(self, bandwidth: Floats) -> Floats:
        """The standard error of `estimate` at each cell, neglecting the squared mean."""
        filters = self._filters(bandwidth)
        squares = [fft.fft(fft.ifft(response).real ** 2) for response in filters[:-1]]
        squares.append(fft.rfft(fft.irfft(filters[-1]) ** 2))
        passed = [
            np.average(power, weights=np.abs(response) ** 2)
            for power, response in zip(self._passed, filters, strict=True)
        ]
        first, second = 1 / self._counts + self._shared * np.prod(passed)
        spectrum = first * self._spectra[0] + second * self._spectra[1]
        variance = self._smooth(spectrum, squares) * self.cells**spectrum.ndim
        return np.sqrt(np.maximum(variance, 1e-12))

    def _filters(self, bandwidth: Floats) -> list[Complexes]:
        return [
            flat_top(width * t) * inverse
            for width, t, inverse in zip(bandwidth, self._t, self._inverses, strict=True)
        ]

    def _smooth(self, spectrum: Complexes, filters: Sequence[Complexes]) -> Floats:
        masses = fft.irfftn(spectrum * reduce(np.multiply.outer, filters))
        inside = slice(self.cells // 2, self.cells // 2 + self.cells)
        return masses[(inside,) * masses.ndim] * self.cells**masses.ndim
