"""From scans to a data set: water removed, referenced, phased, on one grid and of unit norm."""

from collections.abc import Sequence

import numpy as np

from gclass.dataset import Acquisition, Dataset
from gclass.mrs.grid import PPM, rephase, unit_norm
from gclass.mrs.phasing import Correction, find_correction
from gclass.mrs.scan import Scan, grid_window
from gclass.mrs.survey import survey
from gclass.mrs.water import Cleaned, remove_water
from gclass.types import Complexes, Floats, Progress, no_progress

_SIGNAL_BAND = (PPM >= 0.5) & (PPM <= 4.0)
_EMPTY_PPM = np.linspace(-0.5, 0.45, 256)


def process(scans: Sequence[Scan], progress: Progress = no_progress) -> Dataset:
    """Prepare each scan on its own, so that none learns from another or from a label."""
    prepared = []
    for done, scan in enumerate(scans):
        progress(done / len(scans))
        prepared.append(prepare_scan(scan))
    spectra, acquisitions = zip(*prepared, strict=True)
    scaled = unit_norm(np.array(spectra))
    return Dataset(scaled.real, PPM, "ppm", imaginary=scaled.imag, acquisitions=acquisitions)


def prepare_scan(scan: Scan) -> tuple[Complexes, Acquisition]:
    """One scan's complex spectrum on the common grid, and its quality."""
    scan = scan.with_fid(scan.fid.astype(complex) / np.abs(scan.fid).max()).shortened()
    seen = survey(scan)
    cleaned = remove_water(scan, seen)
    found = find_correction(cleaned, seen.noise)
    spectrum = _corrected(cleaned, found, PPM)
    # A delayed start, which is what first-order phase is, lifts or lowers the whole spectrum.
    if (empty := _EMPTY_PPM[scan.covers(_EMPTY_PPM + found.shift_ppm - 0.3)]).size > 1:
        spectrum -= _corrected(cleaned, found, empty).real.mean()
    height = max(np.abs(spectrum.real[_SIGNAL_BAND]).max(), seen.noise)
    return spectrum, Acquisition(
        frequency_mhz=scan.frequency_mhz,
        bandwidth_hz=1 / scan.dwell_s,
        echo_time_ms=scan.echo_time_ms,
        snr=float(height / seen.noise),
        linewidth_ppm=found.linewidth_ppm,
        residual_water=float(cleaned.water_height / height),
        mirrored=bool(seen.mirrored),
    )


def _corrected(cleaned: Cleaned, found: Correction, ppm: Floats) -> Complexes:
    spectrum = cleaned.spectrum(ppm + found.shift_ppm, grid_window)
    return rephase(spectrum, ppm, -found.phase0, -found.phase1)
