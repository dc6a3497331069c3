"""Removal of residual water, and of the baseline that a scan's first samples add to it.

The spectrum is fitted, with Gaussian priors, as the sum of three parts: a comb of narrow lines
across the water's band, broader lines standing for the metabolites, and a cubic. The first and
last are subtracted. The signal-free stretches on both sides pin down the water's tails, whatever
its shape. Unlike HSVD the fit has no rank to choose, and no component can straddle both bands.
"""

from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from gclass.mrs.grid import WATER_PPM
from gclass.mrs.scan import Scan, decay, line
from gclass.types import Bools, Complexes, Floats

WATER_BAND = (4.25, 5.1)
FITTED_BAND = (-2.0, 9.5)
METABOLITE_BAND = (0.5, 4.15)
_BASELINE_TERMS = 4
_UPFIELD_LINES = np.arange(0.55, 4.2, 0.07)
_DOWNFIELD_LINES = np.arange(5.3, 8.7, 0.22)
# The metabolites' fine structure is not fitted, so their band counts for less.
_METABOLITE_WEIGHT = 0.2


@dataclass(frozen=True)
class Cleaned:
    """A scan without its water, and the smooth error that is left in its spectrum."""

    scan: Scan
    baseline: Complexes
    water_height: float

    def spectrum(self, ppm: Floats) -> Complexes:
        """The metabolites' spectrum at evenly spaced positions."""
        baseline = _powers(ppm) @ self.baseline
        return self.scan.spectrum(ppm) - baseline * self.scan.covers(ppm)


@dataclass(frozen=True)
class _Design:
    """What depends only on the scanner's settings."""

    rows: Bools
    water_ppm: Floats
    water_widths: Floats
    columns: Complexes
    projection: Complexes
    gram: Complexes


def remove_water(scan: Scan, noise: float, height: float) -> Cleaned:
    """Subtract the water, given the spectrum's noise deviation and its tallest metabolite."""
    # Rounded, so that a cohort from one scanner shares one design.
    bandwidth = float(f"{scan.bandwidth_ppm:.3g}")
    design = _design(len(scan.fid), bandwidth, scan.centre_ppm)
    spectrum = (np.fft.fft(scan.fid) - scan.fid[0] / 2)[design.rows]
    bins = scan.bins[design.rows]
    count = len(design.water_ppm)
    in_water = (bins > WATER_BAND[0]) & (bins < WATER_BAND[1])
    local = np.interp(design.water_ppm, bins[::-1], np.abs(spectrum[::-1]), period=1e3)
    first_samples = np.abs(scan.fid[:3]).max()
    deviations = np.concatenate(
        [
            local + height,
            np.full(len(_UPFIELD_LINES), 0.3 * height),
            np.full(len(_DOWNFIELD_LINES), 0.02 * height),
            first_samples * np.array([1, 0.5, 0.2, 0.1]),
        ]
    ) / max(noise, 0.01 * height)
    system = design.gram * deviations * deviations[:, None] + np.eye(len(deviations))
    amplitudes = deviations * np.linalg.solve(system, deviations * (design.projection @ spectrum))

    poles = _poles(design.water_ppm - scan.centre_ppm, design.water_widths, bandwidth)
    water = _sum_of_powers(amplitudes[:count] * (1 - np.abs(poles)), poles, len(scan.fid))
    fitted = design.columns[in_water, :count] @ amplitudes[:count]
    return Cleaned(
        scan.with_fid(scan.fid - water),
        amplitudes[-_BASELINE_TERMS:],
        float(np.abs(fitted).max(initial=0)),
    )


@lru_cache(maxsize=6)
def _design(points: int, bandwidth: float, centre: float) -> _Design:
    cycles = np.fft.fftfreq(points)
    bins = centre - cycles * bandwidth
    # The receiver's filter distorts the edges of the band.
    rows = (bins > FITTED_BAND[0]) & (bins < FITTED_BAND[1]) & (np.abs(cycles) < 0.47)
    bins = bins[rows]

    step = max(0.8 * bandwidth / points, 0.004)
    comb = np.arange(*WATER_BAND, step)
    broad = np.array([0.1, 0.2, 0.4])
    water_ppm = np.concatenate([comb, np.full(len(broad), WATER_PPM)])
    water_widths = np.concatenate([np.full(len(comb), step), broad])
    ppm = np.concatenate([water_ppm, _UPFIELD_LINES, _DOWNFIELD_LINES])
    widths = np.concatenate(
        [water_widths, np.full(len(_UPFIELD_LINES), 0.1), np.full(len(_DOWNFIELD_LINES), 0.3)]
    )
    poles = _poles(ppm - centre, widths, bandwidth)
    geometric = (1 - poles**points) / (1 - poles * np.exp(-2j * np.pi * cycles[rows, None]))
    columns = np.hstack([(geometric - 0.5) * (1 - np.abs(poles)), _powers(bins)])

    among_metabolites = (bins > METABOLITE_BAND[0]) & (bins < METABOLITE_BAND[1])
    projection = columns.conj().T * np.where(among_metabolites, _METABOLITE_WEIGHT**2, 1)
    return _Design(rows, water_ppm, water_widths, columns, projection, projection @ columns)


def _poles(offsets: Floats, widths: Floats, bandwidth: float) -> Complexes:
    """The factor by which each Lorentzian line changes from one sample to the next."""
    step = np.array(1 / bandwidth)
    return line(step, offsets) * decay(step, widths)


def _powers(ppm: Floats) -> Floats:
    scaled = (np.clip(ppm, *FITTED_BAND) - WATER_PPM) / 5
    return np.vander(scaled, _BASELINE_TERMS, increasing=True)


def _sum_of_powers(amplitudes: Complexes, poles: Complexes, points: int) -> Complexes:
    """Σₖ aₖ zₖⁿ for every n, in blocks, so that only 2√n powers of each pole are needed."""
    block = int(np.ceil(np.sqrt(points)))
    exponents = np.arange(block)[:, None] * np.log(poles)
    return (amplitudes * np.exp(block * exponents) @ np.exp(exponents).T).ravel()[:points]
