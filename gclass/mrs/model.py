"""How well one shift, phase and line shape let the basis explain a spectrum, and how to improve."""

from dataclasses import dataclass, replace

import numpy as np

from gclass.mrs.band import POSITIONS, TIMES, to_time
from gclass.mrs.basis import WANDER_PPM, Basis
from gclass.mrs.grid import PIVOT_PPM
from gclass.mrs.nonnegative import solve_nonnegative
from gclass.mrs.scan import line
from gclass.types import Complexes, Floats

# Each unknown's prior mean and deviation, and its lower bound.
_UNKNOWNS = np.array(
    [
        (0, 100, -np.inf),  # Phase at the pivot (rad), which stays free: see `Model.fit`.
        (0, np.radians(11), -np.inf),  # Its slope (rad per ppm).
        (0, 0.07, -np.inf),  # Shift (ppm).
        (0.025, 0.04, 0),  # Lorentzian width (ppm).
        (0.035**2, 0.07**2, 0),  # Gaussian width, squared.
        (0, 2.5e-4, -np.inf),  # Skew of the field's distribution.
        *[(0, deviation, -np.inf) for deviation in WANDER_PPM.values()],
    ]
)
PRIOR_MEAN, _PRIOR_DEVIATION, _LOWEST = _UNKNOWNS.T
_SHAPE, _WANDER = slice(3, 6), slice(6, None)
# A lopsided line's phase grows with the cube of time at first, and then evenly.
_SKEW = TIMES**3 / (1 + (TIMES / 12) ** 2)
# The line shape is the exponential of these terms, each times its unknown.
_SHAPE_TERMS = np.array([-np.pi * TIMES, -((np.pi * TIMES) ** 2) / np.log(16), 1j * _SKEW])
FROM_PIVOT = POSITIONS - PIVOT_PPM
_SETTLED = 0.1
"""A change of cost too small to matter; a cost of 1 is one standard error."""


@dataclass(frozen=True)
class Fit:
    """The best amplitudes for one value of the unknowns."""

    unknowns: Floats
    amplitudes: Floats
    residual: Complexes
    cost: float
    """Minus twice the log posterior, up to a constant."""
    step: Floats
    """The Gauss-Newton step from here."""


@dataclass(frozen=True)
class Model:
    """A spectrum at the band's POSITIONS, its basis, and the trust that each part of it earns."""

    spectrum: Complexes
    basis: Basis
    time_weights: Floats
    ppm_weights: Floats | None = None

    @property
    def cost_of_weights(self) -> float:
        """What to add to a fit's cost before comparing it with one made under other weights."""
        weights = np.append(self.time_weights, 1 if self.ppm_weights is None else self.ppm_weights)
        return float(-4 * np.log(weights[weights > 0]).sum())

    def signals(self, unknowns: Floats) -> Complexes:
        """The basis with this line shape, and with each peak where it has strayed to."""
        strays = line(TIMES, np.append(unknowns[_WANDER], 0)[:, None])
        shapes = strays * np.exp(unknowns[_SHAPE] @ _SHAPE_TERMS)
        return self.basis.signals * shapes[self.basis.peaks]

    def refine(self, fit: Fit, steps: int) -> Fit:
        """Gauss-Newton steps, shortened whenever one fails."""
        for _ in range(steps):
            trial = self.fit(np.maximum(fit.unknowns + fit.step, _LOWEST), fit)
            if abs(fit.cost - trial.cost) < _SETTLED:
                return trial
            fit = trial if trial.cost < fit.cost else replace(fit, step=fit.step / 3)
        return fit

    def fit(self, unknowns: Floats, near: Fit | None = None) -> Fit:
        """Solve for the amplitudes, which are positive and have unit Gaussian priors."""
        phase, slope, shift = unknowns[:3]
        turned = self.spectrum * np.exp(-1j * (phase + slope * FROM_PIVOT))
        data, by_slope = to_time(np.array([turned, turned * FROM_PIVOT])) * line(TIMES, -shift)
        signals = self.signals(unknowns)
        design = self._weighted(signals)
        gram = design @ design.T + np.eye(len(design))
        projected = design @ self._weighted(data)
        guess = (projected if near is None else near.amplitudes) > 0
        amplitudes = solve_nonnegative(gram, projected, guess)
        model = amplitudes @ signals
        misfit = self._weighted(data - model)
        surprise = (unknowns - PRIOR_MEAN) / _PRIOR_DEVIATION
        surprise[0] = 0
        cost = misfit @ misfit + amplitudes @ amplitudes + surprise @ surprise

        peaks = (self.basis.peaks == np.arange(len(WANDER_PPM))[:, None]) * amplitudes @ signals
        moved = -2j * np.pi * TIMES
        slopes = [1j * model, 1j * by_slope, moved * model, _SHAPE_TERMS * model, moved * peaks]
        jacobian = self._weighted(np.vstack(slopes))
        # Variable projection: the amplitudes follow the unknowns, which flattens the cost.
        active = amplitudes > 0
        cross = design[active] @ jacobian.T
        curvature = jacobian @ jacobian.T + np.diag(_PRIOR_DEVIATION**-2)
        curvature -= cross.T @ np.linalg.solve(gram[np.ix_(active, active)], cross)
        gradient = jacobian @ misfit - surprise / _PRIOR_DEVIATION
        step = _bounded_step(curvature, gradient, _LOWEST - unknowns)
        return Fit(unknowns, amplitudes, data - model, float(cost), step)

    def _weighted(self, signals: Complexes) -> Floats:
        """Whitened, and viewed as reals: their dot product is the real inner product."""
        weighted = signals * self.time_weights
        if self.ppm_weights is not None:
            weighted = np.fft.fft(weighted, norm="ortho") * self.ppm_weights
        return weighted.view(float)


def _bounded_step(curvature: Floats, gradient: Floats, least: Floats) -> Floats:
    """Newton's step. A width that it would make negative stops at zero, and the rest adapt."""
    step = np.linalg.solve(curvature, gradient)
    if (stopped := step < least).any():
        free = ~stopped
        step = np.where(stopped, least, 0)
        step[free] = np.linalg.solve(
            curvature[np.ix_(free, free)], (gradient - curvature @ step)[free]
        )
    return step
