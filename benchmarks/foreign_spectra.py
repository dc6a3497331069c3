"""Simulated cohorts that break the phasing's assumptions, with the truth kept beside each scan.

Nothing is shared with gclass's own simulator or with the phasing's basis. Peaks wander from their
places and differ in width; lines are split, skewed or bent by eddy currents; the baseline has
humps of either sign; water is lopsided and up to a hundred times the tallest peak.
"""

from dataclasses import dataclass

import numpy as np

from gclass.mrs.scan import Scan

# MHz, Hz, points
SCANNERS = [(63.9, 1000, 1024), (63.6, 2500, 2048), (123.2, 1200, 1024), (127.8, 2000, 2048),
            (297.2, 4000, 2048)]  # fmt: skip
ECHO_TIMES_MS = (20, 35, 135, 144, 30, 270, 135)
SHAPES = ("lorentzian", "gaussian", "skewed", "split", "eddy")

# T2 in ms, then lines as (ppm, protons, couplings in Hz, own width in ppm).
COMPOUNDS = {
    "naa": (300, [(2.008, 3, [], 0), (2.49, 1, [15.6, 9.8], 0), (2.67, 1, [15.6, 3.9], 0)]),
    "cr": (160, [(3.027, 3, [], 0), (3.92, 1.7, [], 0)]),
    "cho": (260, [(3.21, 9, [], 0.01), (3.66, 2, [6, 3], 0)]),
    "mi": (140, [(3.53, 2, [9.9, 2.9], 0), (3.61, 2, [9.7, 9.7], 0), (3.27, 1, [9.4, 9.4], 0),
                 (4.05, 1, [2.9, 2.9], 0)]),
    "glx": (130, [(2.08, 2, [7, 8, 5], 0.03), (2.36, 1.4, [8, 7], 0), (2.45, 0.6, [8, 7], 0),
                  (3.75, 1, [7.3, 4.7], 0)]),
    "gly": (200, [(3.55, 2, [], 0)]),
    "ala": (230, [(1.467, 3, [7.2], 0), (3.77, 1, [7.2] * 3, 0)]),
    "lac": (240, [(1.314, 3, [6.9], 0), (4.10, 1, [6.9] * 3, 0)]),
    "lip13": (60, [(1.30, 2, [], 0.12), (1.58, 0.12, [], 0.12), (2.03, 0.25, [], 0.14),
                   (2.24, 0.12, [], 0.12), (5.32, 0.15, [], 0.12)]),
    "lip09": (70, [(0.90, 3, [], 0.13), (2.78, 0.2, [], 0.15)]),
    "mm": (30, [(0.93, 3, [], 0.17), (1.24, 1, [], 0.13), (1.41, 2, [], 0.18),
                (1.70, 1.5, [], 0.2), (2.05, 3, [], 0.2), (2.3, 2, [], 0.22), (3.0, 1.5, [], 0.2),
                (3.85, 3, [], 0.4), (7.3, 1, [], 0.5)]),
}  # fmt: skip
CLASSES = {
    "healthy": (9, (11, 8, 1.7, 5.5, 13, 1, 0, 0.3, 0, 0, 8)),
    "no NAA": (9, (0, 4, 3, 6, 9, 3, 0, 7, 15, 4, 8)),
    "no creatine": (16, (0, 0, 3, 0.5, 16, 1, 4, 2, 6, 2, 8)),
    "lipid": (21, (1, 2, 1.5, 1, 6, 1.5, 0, 6, 120, 22, 8)),
    "lipid, no creatine": (18, (0, 0, 1.3, 0.5, 5, 1, 0, 5, 170, 22, 8)),
}


@dataclass(frozen=True)
class Case:
    """A scan, its class, and the same noisy signal without water, shift or phase error."""

    scan: Scan
    truth: Scan
    label: str
    shape: str
    errors: tuple[float, float, float]
    """Degrees at 3 ppm, degrees per ppm, and ppm."""


def foreign_cohort(seed: int) -> list[Case]:
    """73 cases from one scanner at one echo time, with one family of line shapes."""
    rng = np.random.default_rng(seed)
    scanner = SCANNERS[seed % len(SCANNERS)]
    echo_time = ECHO_TIMES_MS[seed % len(ECHO_TIMES_MS)]
    shape = SHAPES[(seed + seed // len(SCANNERS)) % len(SHAPES)]
    return [
        foreign_case(label, scanner, echo_time, shape, rng)
        for label, (count, _) in CLASSES.items()
        for _ in range(count)
    ]


def foreign_case(label, scanner, echo_time, shape, rng) -> Case:
    """Any zero-order phase, first-order phase within 20° per ppm, and a shift within 0.1 ppm."""
    mhz, bandwidth, points = scanner
    seconds = np.arange(points) / bandwidth
    amounts = np.array(CLASSES[label][1]) * rng.lognormal(0, 0.35, len(COMPOUNDS))
    field = _field(shape, seconds * mhz, rng)
    signal = _tissue(amounts, seconds, mhz, echo_time, rng) * field
    height = np.abs(np.fft.fft(signal).real - signal[0].real / 2).max()
    for _ in range(3):
        hump = _line(seconds * mhz, rng.uniform(0.5, 4.2), rng.uniform(0.5, 1.5), rng.random())
        signal += hump * rng.normal(0.02, 0.03) * height / np.abs(hump).sum()
    deviation = height / np.exp(rng.uniform(np.log(10), np.log(80))) / np.sqrt(points)
    noise = deviation * (rng.normal(size=points) + 1j * rng.normal(size=points))

    water = field * sum(
        _line(seconds * mhz, rng.normal(4.68, 0.05), rng.uniform(0.01, 0.12), rng.random())
        * np.exp(2j * np.pi * rng.random())
        * rng.uniform(0.2, 1)
        for _ in range(3)
    )
    water *= height * 10 ** rng.uniform(0, 2) / np.abs(np.fft.fft(water)).max()
    shift, phase0, phase1 = rng.uniform(-0.1, 0.1), rng.uniform(0, 360), rng.uniform(-20, 20)
    shifted = (signal + noise + water) * np.exp(-2j * np.pi * shift * mhz * seconds)
    shifted[0] /= 2
    ppm = 4.65 - shift - np.fft.fftfreq(points) * bandwidth / mhz
    phase = phase0 + phase1 * (ppm - 3)
    fid = np.fft.ifft(np.fft.fft(shifted) * np.exp(1j * np.radians(phase)))
    fid[0] *= rng.choice([1, 2])  # Scanners differ on whether the first sample comes halved.
    stated = echo_time if rng.random() < 0.7 else None
    truth = Scan(signal + noise, 1 / bandwidth, mhz, echo_time)
    return Case(Scan(fid, 1 / bandwidth, mhz, stated), truth, label, shape, (phase0, phase1, shift))


def _tissue(amounts, seconds, mhz, echo_time, rng):
    signal = np.zeros(len(seconds), complex)
    since_excitation = seconds + echo_time / 1000
    for amount, (t2, lines) in zip(amounts, COMPOUNDS.values(), strict=True):
        relaxed = amount * np.exp(-1000 * since_excitation / (t2 * rng.lognormal(0, 0.2)))
        for ppm, protons, couplings, width in lines:
            place = rng.normal(ppm, 0.002 + 0.08 * width)
            shape = _line(seconds * mhz, place, width * rng.uniform(0.6, 1.3), rng.random())
            for coupling in couplings:
                shape = shape * np.cos(np.pi * coupling * since_excitation)
            signal += protons * relaxed * shape
    return signal


def _line(cycles, ppm, width, lorentzian_share):
    """A pseudo-Voigt line: a sum of the two shapes, where the phasing assumes a product."""
    x = np.pi * width * cycles
    envelope = lorentzian_share * np.exp(-x) + (1 - lorentzian_share) * np.exp(-(x**2) / 2.773)
    return envelope * np.exp(2j * np.pi * (4.65 - ppm) * cycles)


def _field(shape, cycles, rng):
    """What an uneven field does to every line. Its mean offset is zero."""
    width = rng.uniform(0.03, 0.08)
    if shape == "skewed":  # Gamma-distributed offsets.
        x = 2j * np.pi * rng.choice([-1, 1]) * width / 4 * cycles
        return (1 - x) ** -3 * np.exp(-3 * x)
    if shape == "split":
        share, gap = rng.uniform(0.25, 0.75), 0.6 * width
        return share * _line(cycles, 4.65 + (1 - share) * gap, 0.7 * width, 0.3) + (
            1 - share
        ) * _line(cycles, 4.65 - share * gap, 0.7 * width, 0.3)
    if shape == "eddy":
        x = cycles / rng.uniform(3, 10)
        return _line(cycles, 4.65, width, 0.5) * np.exp(1j * rng.normal(0, 0.4) * x**2 / (1 + x**2))
    return _line(cycles, 4.65, width, float(shape == "lorentzian"))
