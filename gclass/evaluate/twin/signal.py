"""Plausible true differences of the class means, and their squared lengths r² against the noise."""

from dataclasses import dataclass

import numpy as np

from gclass.evaluate.twin.covariance import Factors
from gclass.evaluate.twin.shrinkage import draw_sparse, shrink_along_trend
from gclass.types import Floats, Ints

_TINY = 1e-300
# However vague a direction is, its variance is taken to show this share of the true direction's.
_LEAST_KNOWN = 0.25
# Set by simulation: the powers that turn each sign of unmodelled correlation into a limit for r².
_SPREAD_POWER, _EXCESS_POWER, _CROWDING = 2.0, 1.5, 1.5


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
        factors = self.factors
        along, apart = (np.sum(part**2, axis=0) for part in factors.axes.split(within_root))
        squares = self.along**2 @ (1 / (factors.variances + along))
        energy = self.apart**2 * factors.free
        weights = 1 / (factors.remainder + apart)
        # Variance above a feature's own noise may belong to a factor that was not found.
        at_best = 1 / (np.minimum(factors.remainder, factors.free) + apart)
        for loaded in np.unique(factors.is_loaded).tolist():
            part = factors.is_loaded == loaded
            own = energy @ (weights * part)
            excess = max(np.sum(energy @ (at_best * part)) / (own.sum() + _TINY), 1)
            least, most = self._doubt(loaded, excess)
            squares += own * np.exp(np.interp(rng.random(len(own)), [0, 0.5, 1], [least, 0, most]))
        return squares

    def _doubt(self, loaded: bool, excess: float) -> tuple[float, float]:
        """The least and the most by which correlation in a remainder may move its log r².

        It lowers r² where the classes differ as their members do, which shows in the spread of new
        rows along the difference. Elsewhere it raises r², since the best rule can cancel it.
        """
        factors, part = self.factors, self.factors.is_loaded == loaded
        direction = self.statistics.mean(axis=0) * part
        length = direction @ direction + _TINY
        known = length / (np.mean(self.statistics**2 @ part) + _TINY)
        spread = np.mean((factors.left_out @ direction) ** 2) / length
        spread = 1 + max(spread - 1, 0) / max(known, _LEAST_KNOWN)
        entangled = np.log(factors.entanglement[int(loaded)])
        # Where the rows are few for the factors that were found, others were probably missed.
        crowding = len(factors.variances) / (factors.dof + len(factors.variances))
        return (
            -_SPREAD_POWER * np.log(spread) - entangled / 2,
            _EXCESS_POWER * np.log(excess) + entangled + _CROWDING * crowding,
        )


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
