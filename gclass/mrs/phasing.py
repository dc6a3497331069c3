"""The shift and both phases of a water-free spectrum, found together and without its diagnosis.

They are the values under which the signal is most probably a positive sum of the basis, all of
one Voigt line shape. No single peak is relied on, and nothing penalises an inverted doublet.
The fit is made in time, where a baseline is only a few early samples, and every step commutes
with a change of zero-order phase.
"""

from dataclasses import dataclass

import numpy as np

from gclass.mrs.basis import CENTRE_PPM, SPAN_PPM, TIMES, Basis, basis, inversion
from gclass.mrs.grid import PIVOT_PPM
from gclass.mrs.scan import decay, line
from gclass.mrs.water import Cleaned
from gclass.types import Complexes, Floats

LARGEST_SHIFT_PPM = 0.3
MISFIT = 0.05
BASELINE = 0.3
BASELINE_WIDTH_PPM = 0.5
STARTS = 3

_OFFSETS = (np.arange(2 * len(TIMES)) / (2 * len(TIMES)) - 0.5) * SPAN_PPM
_POSITIONS = CENTRE_PPM + _OFFSETS
_TAPER = np.sin(np.pi / 2 * np.clip((SPAN_PPM / 2 - np.abs(_OFFSETS)) / 1.2, 0, 1)) ** 2
_SHIFTS = np.arange(-LARGEST_SHIFT_PPM, LARGEST_SHIFT_PPM + 1e-9, 0.005)
_SLOPES = np.radians(np.arange(-40, 41, 10))
_SHIFT_SIGNALS = line(TIMES[:, None], -_SHIFTS)

# The unknowns: phase (rad), its slope (rad/ppm), shift (ppm), the Lorentzian width (ppm), the
# Gaussian width squared, and the skew of the field's distribution.
_PRIOR_MEAN = np.array([0, 0, 0, 0.025, 0.035**2, 0])
_PRIOR_DEVIATION = np.array([np.inf, np.radians(15), 0.07, 0.04, 0.07**2, 1e-4])
_LOWEST = np.array([-np.inf, np.radians(-90), -0.35, 0, 0, -np.inf])


@dataclass(frozen=True)
class Correction:
    """What the scanner did to a spectrum, and the width of its tallest singlet."""

    phase0: float
    """Degrees at the pivot."""
    phase1: float
    """Degrees per ppm."""
    shift_ppm: float
    linewidth_ppm: float | None


@dataclass(frozen=True)
class _Fit:
    unknowns: Floats
    amplitudes: Floats
    cost: float
    step: Floats
    """The Gauss-Newton step from here."""


def find_correction(cleaned: Cleaned, noise: float) -> Correction:
    """Fit one spectrum whose noise has this deviation."""
    scan = cleaned.scan
    sign = inversion(scan.echo_time_ms)
    signals = basis(round(scan.frequency_mhz), int(np.sign(sign)) if abs(sign) > 0.6 else 0)
    problem = _Problem(cleaned, noise, signals)
    fits = [problem.refine(problem.fit(start), 3) for start in problem.starts()]
    best = problem.refine(min(fits, key=lambda fit: fit.cost), 10)
    phase, slope, shift = best.unknowns[:3]
    return Correction(
        float(np.degrees(phase + slope * shift)),
        float(np.degrees(slope)),
        float(shift),
        problem.linewidth(best),
    )


class _Problem:
    """One spectrum, scaled to its tallest peak, and the trust that each of its samples earns."""

    def __init__(self, cleaned: Cleaned, noise: float, signals: Basis) -> None:
        scan = cleaned.scan
        # Samples later than the coarse grid can hold would fold back onto early ones.
        held = (scan.times < 1.8 * TIMES[-1]) | (scan.times > 0.98 * scan.duration)
        shortened = Cleaned(scan.with_fid(scan.fid * held), cleaned.baseline, 0)
        spectrum = shortened.spectrum(_POSITIONS) * _TAPER
        smoothed = np.fft.fft(_to_time(spectrum) * decay(TIMES, gaussian=0.02), 2 * len(TIMES))
        height = np.abs(smoothed).max()
        self.spectrum = spectrum / height
        self.signals = signals
        self.noise = noise / height

        power = np.abs(_to_time(self.spectrum)) ** 2
        envelope = np.convolve(np.pad(power, 8, mode="edge"), np.hanning(17) / 8, mode="valid")
        variance = self.noise**2 / (scan.duration * SPAN_PPM) + MISFIT**2 * envelope
        variance += (BASELINE / 10 * decay(TIMES, gaussian=BASELINE_WIDTH_PPM * 2)) ** 2
        self.weights = (0.97 * scan.duration > TIMES) / np.sqrt(variance)

    def starts(self) -> list[Floats]:
        """The best matches of the templates, each at another shift or phase."""
        turned = self.spectrum * np.exp(-1j * _SLOPES[:, None] * (_POSITIONS - PIVOT_PPM))
        data = _to_time(turned) * self.weights
        shape = decay(TIMES, _PRIOR_MEAN[3], np.sqrt(_PRIOR_MEAN[4]))
        templates = self.signals.templates * shape * self.weights
        templates /= np.linalg.norm(templates, axis=1, keepdims=True)
        matches = (templates.conj()[:, None] * data) @ _SHIFT_SIGNALS
        scores = np.abs(matches) / np.abs(matches).max()
        scores *= np.exp(-0.1 * _SLOPES[:, None] ** 2 - 2 * _SHIFTS**2)
        starts: list[Floats] = []
        while len(starts) < STARTS and scores.max() > 0.6:
            template, slope, shift = np.unravel_index(np.argmax(scores), scores.shape)
            match = matches[template, slope, shift]
            starts.append(
                np.array([np.angle(match), _SLOPES[slope], _SHIFTS[shift], *_PRIOR_MEAN[3:]])
            )
            scores[(np.abs(_SHIFTS - _SHIFTS[shift]) < 0.05) & ((matches / match).real > 0)] = 0
        return starts

    def fit(self, unknowns: Floats) -> _Fit:
        """The best amplitudes for these unknowns, and where to move the unknowns next."""
        from scipy.linalg import solve_triangular
        from scipy.optimize import nnls

        phase, slope, shift = unknowns[:3]
        turned = self.spectrum * np.exp(-1j * (phase + slope * (_POSITIONS - PIVOT_PPM)))
        unshifted = self.weights * line(TIMES, -shift)
        data, by_slope = _to_time(np.array([turned, turned * (_POSITIONS - PIVOT_PPM)])) * unshifted
        # Viewed as reals, a complex vector's dot product is the real part of its inner product.
        design = (self.signals.signals * (_shape(unknowns) * self.weights)).view(float)
        gram = design @ design.T + np.eye(len(design))
        factor = np.linalg.cholesky(gram)
        target = solve_triangular(factor, design @ data.view(float), lower=True, check_finite=False)
        amplitudes, _ = nnls(factor.T, target, maxiter=50 * len(target))
        model = (amplitudes @ design).view(complex)
        residual = (data - model).view(float)
        deviation = (unknowns - _PRIOR_MEAN) / _PRIOR_DEVIATION
        cost = residual @ residual + amplitudes @ amplitudes + deviation @ deviation

        jacobian = np.array(
            [
                1j * model,
                1j * by_slope,
                -2j * np.pi * TIMES * model,
                -np.pi * TIMES * model,
                -((np.pi * TIMES) ** 2) / np.log(16) * model,
                1j * TIMES**3 * model,
            ]
        ).view(float)
        active = amplitudes > 0
        cross = design[active] @ jacobian.T
        curvature = jacobian @ jacobian.T + np.diag(_PRIOR_DEVIATION**-2)
        curvature -= cross.T @ np.linalg.solve(gram[np.ix_(active, active)], cross)
        gradient = jacobian @ residual - deviation / _PRIOR_DEVIATION
        free = (unknowns > _LOWEST) | (gradient > 0)
        step = np.zeros(len(unknowns))
        step[free] = np.linalg.lstsq(curvature[np.ix_(free, free)], gradient[free], rcond=1e-15)[0]
        return _Fit(unknowns, amplitudes, float(cost), step)

    def refine(self, fit: _Fit, steps: int) -> _Fit:
        """Gauss-Newton steps, shortened whenever one fails."""
        length = 1.0
        for _ in range(steps):
            trial = self.fit(np.maximum(fit.unknowns + length * fit.step, _LOWEST))
            if abs(fit.cost - trial.cost) < 0.05:
                return trial
            fit, length = (trial, 1.0) if trial.cost < fit.cost else (fit, length / 3)
        return fit

    def linewidth(self, fit: _Fit) -> float | None:
        """The full width at half height of the tallest fitted singlet, if it stands above noise."""
        count = 16 * len(TIMES)
        ppm = CENTRE_PPM - np.fft.fftfreq(count) * SPAN_PPM
        peaks = []
        for position, rows in self.signals.singlets.items():
            signal = fit.amplitudes[rows] @ self.signals.signals[rows] * _shape(fit.unknowns)
            absorption = np.fft.fft(signal, count).real - signal[0].real / 2
            peaks.append(absorption[np.abs(ppm - position) < 0.12])
        tallest = max(peaks, key=np.max)
        if tallest.max() < max(3 * self.noise, 0.05):
            return None
        return float(np.sum(tallest > tallest.max() / 2) * SPAN_PPM / count)


def _shape(unknowns: Floats) -> Complexes:
    lorentzian, gaussian_squared, skew = unknowns[3:]
    return decay(TIMES, lorentzian, np.sqrt(gaussian_squared)) * np.exp(1j * skew * TIMES**3)


def _to_time(spectra: Complexes) -> Complexes:
    """The signals at TIMES whose spectra at _POSITIONS these are."""
    signals = np.fft.fft(np.fft.ifftshift(spectra, axes=-1), norm="forward")[..., : len(TIMES)]
    # A sampled spectrum holds half of the jump at time zero.
    signals[..., 0] *= 2
    return signals
