"""The distribution of a quadratic polynomial in independent standard normal variables."""

from dataclasses import dataclass

import numpy as np

from gclass.theory.quadrature import integrate
from gclass.types import Complexes, Floats

# Where the path of integration is split, in units of its starting point.
_SPLITS = np.concatenate([[0.0], 3.0 ** np.arange(-3, 60)])


@dataclass(frozen=True)
class QuadraticForm:
    """Q = Σ (squares·z² + slopes·z) + constant."""

    squares: Floats
    slopes: Floats
    constant: float = 0.0

    @property
    def mean(self) -> float:
        return float(self.squares.sum() + self.constant)

    @property
    def deviation(self) -> float:
        return float(np.hypot.reduce(np.append(np.sqrt(2) * self.squares, self.slopes)))

    @property
    def norm(self) -> float:
        """The root of the mean of Q²."""
        return float(np.hypot(self.mean, self.deviation))

    @property
    def largest_square(self) -> float:
        return float(np.abs(self.squares).max())

    def split(self, level: float = 0.0) -> tuple[float, float]:
        """P(Q < level) and P(Q ≥ level), the smaller to about nine digits far into the tail."""
        if self.deviation == 0:
            return float(self.constant < level), float(self.constant >= level)
        sign = 1 if self.mean < level else -1
        scale = sign * self.deviation
        tail = _upper_tail(
            self.squares / scale, self.slopes / scale, (self.constant - level) / scale
        )
        return (1 - tail, tail) if sign > 0 else (tail, 1 - tail)

    def small_ball(self, radius: float) -> float:
        """P(|Q| ≤ radius)."""
        (under_low, over_low), (under_high, over_high) = self.split(-radius), self.split(radius)
        # The difference of the two smaller tails keeps its digits.
        return max(under_high - under_low if self.mean >= 0 else over_low - over_high, 0.0)


def _upper_tail(squares: Floats, slopes: Floats, constant: float) -> float:
    """P(Q > 0) for a Q of unit deviation and negative mean, by inverting its transform.

    The path starts at the saddle point, which keeps tails accurate, and leans off the vertical,
    which turns the slow oscillation of Imhof's integrand into exponential decay.
    """

    def log_integrand(z: Complexes) -> Complexes:
        room = 1 - 2 * squares * z[..., None]
        terms = (slopes * z[..., None]) ** 2 / room - np.log(room)
        return constant * z + terms.sum(axis=-1) / 2 - np.log(z)

    curved = squares != 0
    if squares.max() <= 0 and not slopes[~curved].any():
        highest = constant - np.sum(slopes[curved] ** 2 / (4 * squares[curved]))
        if highest <= 0:
            return 0.0
    start = _saddle_point(squares, slopes, constant)
    peak = log_integrand(np.array(start, dtype=complex)).real
    if peak + np.log(start) < np.log(np.finfo(float).tiny):
        return 0.0  # By Chernoff's bound.

    def along(angle: float) -> tuple[float, float]:
        """The integral of the modulus and the integral, up to where the integrand has died."""
        heading = np.exp(1j * angle)

        def integrand(v: Floats) -> Floats:
            values = heading * np.exp(log_integrand(start * (1 + v * heading)) - peak)
            return np.stack([np.abs(values), values.imag])

        total = np.zeros(2)
        for index in range(len(_SPLITS) - 1):
            piece = integrate(integrand, _SPLITS[[index]], _SPLITS[[index + 1]])[:, 0]
            if not np.isfinite(piece).all():
                return np.inf, np.nan
            total += piece
            if piece[0] < 1e-14 * total[0]:
                break
        return total[0], total[1]

    # The integrand may explode on one side. Which side is decided by the terms that act first,
    # not by its limit at infinity, so both are tried and the one that cancels least is kept.
    with np.errstate(over="ignore", invalid="ignore"):
        _, integral = min(along(3 * np.pi / 8), along(5 * np.pi / 8))
    return float(np.exp(peak) * start * integral / np.pi)


def _saddle_point(squares: Floats, slopes: Floats, constant: float) -> float:
    """Where the integrand is least on the real axis, before its first pole; by bisection."""
    low, high = 1e-3, 1 / (2 * max(squares.max(), 1e-100))
    for _ in range(30):
        z = np.sqrt(low * high)
        room = 1 - 2 * squares * z
        slope = constant + np.sum((squares + slopes**2 * z * (1 - squares * z) / room) / room)
        low, high = (z, high) if slope < 1 / z else (low, z)
    return float(low)
