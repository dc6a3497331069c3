"""Plausible true differences of the class means, and their squared lengths r² against the noise."""

from dataclasses import dataclass

import numpy as np

from gclass.evaluate.twin.covariance import Factors
from gclass.evaluate.twin.shrinkage import draw_sparse, shrink_along_trend
from gclass.types import Floats, Ints

_TINY = 1e-300
# However vague a direction is, its variance is taken to show this share of the true direction's.
_LEAST_KNOWN = 0.25
# A weak axis owes most of its variance to the rows that it came from, so that is capped.
_MOST_FLATTERED = 1.6
# Set by simulation: the deviation of log r² along the factors, times the root of the rows,
_FACTOR_DOUBT = 1.8
# and in the remainder, for each unit of two signs that a factor was missed.
_ENTANGLED_DOUBT, _CROWDED_DOUBT = 0.8, 2.0


@dataclass(frozen=True)
class Signal:
    """Draws of the true difference, in the factors' units.

    Attributes
    ----------
    along : (draws, k) its scores.
    apart : (draws, p) what the factors do not account for.
    statistics : (draws, p) the same, over its standard error.
    differences : (draws, p) the whole.
    """

    factors: Factors
    along: Floats
    apart: Floats
    statistics: Floats
    differences: Floats

    def squares(self, within_root: Floats, rng: np.random.Generator) -> Floats:
        """Each draw's r² for single curves, whose scatter about their sample has this root."""
        factors, (first, second) = self.factors, rng.standard_normal((2, len(self.along)))
        along, apart = (np.sum(part**2, axis=0) for part in factors.axes.split(within_root))
        # A rule's spread is measured on the rows at hand. Using those, their luck cancels in α.
        along += np.minimum(factors.own_variances, _MOST_FLATTERED * factors.variances)
        along = self.along**2 @ (1 / along)
        apart = self.apart**2 @ (factors.free / (factors.remainder + apart))

        first *= _FACTOR_DOUBT / np.sqrt(factors.dof + len(factors.variances))
        second *= np.where(second < 0, self._overstated(), self._understated())
        return along * np.exp(first) + apart * np.exp(second)

    def _overstated(self) -> float:
        """How far down the remainder's log r² may be, as a deviation.

        Where the classes differ along a factor that was missed, one signal is counted in many
        features. New rows then spread more along the difference than independent features would.
        """
        direction = self.statistics.mean(axis=0)
        length = direction @ direction + _TINY
        known = length / (np.mean(np.sum(self.statistics**2, axis=1)) + _TINY)
        spread = np.mean((self.factors.left_out @ direction) ** 2) / length
        seen = np.log1p(max(spread - 1, 0) / max(known, _LEAST_KNOWN))
        # Few rows may fail to show it.
        return float(seen + self.factors.dof**-0.5)

    def _understated(self) -> float:
        """How far up it may be.

        Where the classes differ in other ways, the best rule can cancel a factor that was missed.
        That is likely if remainders correlate, or if the rows are few for the factors found.
        """
        factors, rank = self.factors, len(self.factors.variances)
        crowding = rank / (factors.dof + rank)
        entangled = np.log(factors.entanglement.max())
        return float(_ENTANGLED_DOUBT * entangled + _CROWDED_DOUBT * crowding)


def draw_signal(
    factors: Factors,
    observed: Floats,
    noise: float,
    bands: Ints,
    draws: int,
    rng: np.random.Generator,
) -> Signal:
    """From an observed difference (p,) whose covariance is `noise` times that of a row.

    That noise is as correlated as the curves are, so it is removed where it is independent: along
    the factors and in their remainder.
    """
    scores, rest = factors.axes.split(observed)
    error = np.sqrt(noise * factors.variances)
    along = shrink_along_trend(scores / error, np.log(factors.variances)).draw(draws, rng) * error

    # What leaks from the factors looks like further signal, and would count twice in r.
    noise_apart = noise + factors.leaked(scores**2)
    error = np.sqrt(noise_apart * factors.remainder)
    worth = 1 / np.mean(factors.entanglement[factors.is_loaded.astype(int)])
    statistics = draw_sparse(rest / error, factors.dof, bands, worth, draws, rng)
    apart = statistics * error
    leaked = np.minimum(factors.leaked(along**2) / noise_apart, 1) * (rest - apart)
    return Signal(factors, along, apart, statistics, along @ factors.axes.loadings + apart + leaked)
