"""From scans to a data set: water removed, referenced, phased, on one grid and of unit norm."""

from collections.abc import Sequence

import numpy as np

from gclass.dataset import Acquisition, Dataset
from gclass.mrs.grid import PPM, rephase, unit_norm
from gclass.mrs.phasing import find_correction
from gclass.mrs.scan import Scan
from gclass.mrs.survey import survey
from gclass.mrs.water import remove_water
from gclass.types import Complexes

_SIGNAL_BAND = (PPM >= 0.5) & (PPM <= 4.0)


def process(scans: Sequence[Scan]) -> Dataset:
    """Prepare each scan on its own, so that none learns from another or from a label."""
    spectra, acquisitions = zip(*map(prepare_scan, scans), strict=True)
    return spectra_dataset(spectra, acquisitions)


def spectra_dataset(spectra: Sequence[Complexes], acquisitions: Sequence[Acquisition]) -> Dataset:
    """Complex spectra on the common grid as a data set of unit-norm absorption spectra."""
    scaled = unit_norm(np.array(spectra))
    return Dataset(scaled.real, PPM, "ppm", imaginary=scaled.imag, acquisitions=tuple(acquisitions))


def prepare_scan(scan: Scan) -> tuple[Complexes, Acquisition]:
    """One scan's complex spectrum on the common grid, and its quality."""
    scan = scan.with_fid(scan.fid.astype(complex) / np.abs(scan.fid).max())
    seen = survey(scan)
    cleaned = remove_water(scan, seen.noise, max(seen.upfield, seen.noise))
    found = find_correction(cleaned, seen.noise)
    spectrum = rephase(cleaned.spectrum(PPM + found.shift_ppm), PPM, -found.phase0, -found.phase1)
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
