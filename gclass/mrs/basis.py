"""The signals that a brain spectrum, healthy or not, is expected to be a positive sum of.

Each has a prior size: the deviation of its peak's height, as a share of the tallest peak's.
"""

from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from gclass.mrs.scan import decay, line
from gclass.types import Bools, Complexes, Floats

CENTRE_PPM = 2.4
SPAN_PPM = 6.4
TIMES = np.arange(256) / SPAN_PPM
"""In cycles per ppm. By the last of them, any line in a living brain has died away."""

TYPICAL_WIDTH_PPM = 0.05
NAA, CREATINE, CREATINE_CH2, CHOLINE = 2.008, 3.027, 3.913, 3.21
LACTATE, ALANINE = 1.314, 1.467
COUPLING_HZ = 7.0

# Multiplets change shape with field and sequence, so their stretches are filled with plain lines.
_MULTIPLETS = {
    0.12: (2.07, 2.12, 2.25, 2.30, 2.34, 2.39, 2.44, 2.49, 3.27, 3.52, 3.61, 3.65, 3.72, 3.79),
    0.25: (3.55, 3.755),
    0.06: (1.90, 2.17, 2.58, 2.67, 3.35, 3.42, 3.48, 3.85, 3.97, 4.05, 4.11),
}
_LIPIDS = {0.89: 0.4, 1.29: 1.0, 2.04: 0.2, 2.25: 0.12, 2.8: 0.06}
_MACROMOLECULES = (0.91, 1.21, 1.43, 1.67, 2.08, 3.0)


@dataclass(frozen=True)
class Basis:
    """Signals at TIMES in a perfectly even field, one per row."""

    signals: Complexes
    singlets: dict[float, Bools]
    """For each main singlet, the rows that make up its shape."""
    templates: Complexes
    """A few whole spectra, for finding the peaks at all."""


def _peak(ppm: float, lorentzian: float = 0.0, gaussian: float = 0.0) -> Complexes:
    """A line that stands one unit high once the field has broadened it by a typical amount."""
    envelope = decay(TIMES, lorentzian, gaussian)
    height = np.sum(envelope * decay(TIMES, TYPICAL_WIDTH_PPM / 2, TYPICAL_WIDTH_PPM * 0.7))
    return envelope / height * line(TIMES, ppm - CENTRE_PPM)


def inversion(echo_time_ms: float | None) -> float:
    """The sign and size that coupling leaves lactate's doublet with; 0 when that is unknown."""
    return 0.0 if echo_time_ms is None else float(np.cos(np.pi * COUPLING_HZ * echo_time_ms / 1e3))


@lru_cache(maxsize=16)
def basis(frequency_mhz: int, doublet_sign: int) -> Basis:
    """The basis at one field, for doublets that are upright (1), inverted (−1) or either (0)."""
    rows: list[Complexes] = []
    owners: list[float] = []

    def add(size: float, signal: Complexes, singlet: float = 0.0) -> None:
        rows.append(size * signal)
        owners.append(singlet)

    for ppm, size in ((NAA, 0.7), (CREATINE, 0.4), (CHOLINE, 0.7)):
        add(size, _peak(ppm), ppm)
        # Each singlet may be a little wider than the others, or a little off its place.
        add(0.2 * size, _peak(ppm, lorentzian=0.03), ppm)
        for offset in (-0.02, 0.02):
            add(0.15 * size, _peak(ppm + offset), ppm)
    # Creatine never comes without choline, so a lone peak near 3.1 ppm is choline.
    for row, owner in enumerate(owners):
        if owner == CREATINE:
            rows[row] = rows[row] + np.abs(rows[row][0] / _peak(CHOLINE)[0]) * (
                0.3 * _peak(CHOLINE) + 0.25 * _peak(CREATINE_CH2)
            )
    add(0.2, _peak(CREATINE_CH2))
    for size, positions in _MULTIPLETS.items():
        for ppm in positions:
            add(size, _peak(ppm, gaussian=0.02))

    beat = np.pi * COUPLING_HZ / frequency_mhz * TIMES
    upright, inverted = {1: (1.0, 0.0), 0: (1.0, 0.6), -1: (0.1, 1.0)}[doublet_sign]
    for ppm, size in ((LACTATE, 0.8), (ALANINE, 0.4)):
        for sign in filter(None, (upright, -inverted)):
            add(size * sign, _peak(ppm) * np.cos(beat))
        for sign in (-0.3, 0.3):
            add(size * sign, _peak(ppm) * np.sin(beat))

    for ppm, size in _LIPIDS.items():
        add(size * 0.6, _peak(ppm, gaussian=0.07))
        add(size * 0.6, _peak(ppm, gaussian=0.16))
    add(0.4, _peak(1.29, lorentzian=0.1))
    add(0.15, _peak(0.89, lorentzian=0.1))
    for ppm in (1.25, 1.33):
        add(0.15, _peak(ppm, gaussian=0.08))
    for ppm in (*_MACROMOLECULES, 1.58):
        add(0.12, _peak(ppm, gaussian=0.16))
    for ppm in np.arange(0.8, 4.3, 0.3):
        add(0.1, _peak(ppm, gaussian=0.45))

    singlets = {ppm: np.array(owners) == ppm for ppm in (NAA, CREATINE, CHOLINE)}
    return Basis(np.array(rows), singlets, _templates(np.cos(beat), doublet_sign))


def _templates(doublet: Floats, doublet_sign: int) -> Complexes:
    naa, choline = _peak(NAA), _peak(CHOLINE)
    creatine = _peak(CREATINE) + 0.5 * _peak(CREATINE_CH2)
    lipid = _peak(1.29, gaussian=0.1) + 0.35 * _peak(0.89, gaussian=0.12)
    lactate = _peak(LACTATE) * doublet
    templates = [
        naa + 0.6 * creatine + 0.5 * choline,
        0.4 * naa + 0.5 * creatine + choline,
        choline,
        lipid + 0.2 * choline,
    ]
    for sign in {doublet_sign} if doublet_sign else (1, -1):
        templates += [sign * 1.5 * lactate + 0.7 * choline + 0.2 * creatine]
    return np.array(templates)
