"""Split correlated noise into a few common factors and a nearly independent remainder."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from gclass.evaluate.principal_axes import ROUNDING
from gclass.evaluate.twin.axes import Axes, outside, own_noise
from gclass.types import Bools, Floats, Ints

# Enough left-out rows to know a variance within 10%.
_ROWS_TO_LEAVE_OUT = 200
_ROWS_FOR_UNITS = 300


@dataclass(frozen=True)
class Factors:
    """The noise of p features along k axes, and what these leave unexplained.

    Attributes
    ----------
    unit : (p,) each feature's own noise, which it is divided by for all that follows.
    is_loaded : (p,) the features that the axes are made of.
    variances : (k,) variance of a new row along each axis.
    own_variances : (k,) that of the rows that the axes came from.
    remainder : (p,) variance of a new row's features once the axes are taken out, less leaks.
    left_out : (blocks, rows, p) the remainders of rows that the axes did not come from, each over
        its deviation.
    dof : the degrees of freedom of `remainder`.
    """

    unit: Floats
    is_loaded: Bools
    axes: Axes
    variances: Floats
    own_variances: Floats
    remainder: Floats
    left_out: Floats
    dof: int

    @cached_property
    def free(self) -> Floats:
        """(p,) the share of each feature that lies outside the axes."""
        return outside(self.axes.directions)

    def leaked(self, squares: Floats) -> Floats:
        """(..., p) what these squared scores (..., k) add to the remainder, as shares of it."""
        return (squares @ self.axes.leaks.T)[..., self.is_loaded.astype(int)]

    @cached_property
    def entanglement(self) -> Floats:
        """tr(R²)/p of the other and of the loaded remainders, less leaks; 1 if independent."""
        found, leaks = np.ones(2), self.variances * self.axes.leaks[0]
        for loaded in (False, True):
            blocks = self.left_out[:, :_ROWS_TO_LEAVE_OUT, self.is_loaded == loaded]
            products = (blocks @ blocks.mT)[:, *np.triu_indices(blocks.shape[1], 1)]
            count = max(blocks.shape[2], 1)
            expected = count * (leaks @ leaks) / (1 + leaks.sum()) ** 2
            found[int(loaded)] = max(np.mean(products**2) / count - expected, 1)
        return found

    def fits_better_than(self, rival: "Factors") -> bool:
        """Whether new rows are clearly likelier than under the factors of the rows' rotation."""
        luck = np.sqrt(len(self.unit) / min(self.dof, _ROWS_TO_LEAVE_OUT))
        return bool(self._log_determinant() < rival._log_determinant() - 2 * luck)

    def _log_determinant(self) -> float:
        rest = self.free @ np.log((1 + self.leaked(self.variances)) * self.remainder / self.free)
        return float(2 * np.log(self.unit).sum() + np.log(self.variances).sum() + rest)


def fit_factors(rows: Floats, bands: Ints | None = None) -> Factors:
    """The factors of independent rows with mean zero, given in random order.

    `bands` numbers the scale of each wavelet coefficient, from 0 for the finest.

    Principal axes flatter the rows that they came from: the remainder looks several times
    smaller than it is, and noise in the class difference would pass for signal. So every
    variance is measured on rows that were left out when the axes were found.
    """
    unit, is_loaded = own_noise(rows[:_ROWS_FOR_UNITS], bands)
    count, rows = len(rows), rows / unit
    axes = Axes.of(rows, is_loaded)
    rank = len(axes.directions)
    block = max(2, count // 10)
    starts = range(0, min(count - block + 1, _ROWS_TO_LEAVE_OUT), block)
    scores, remainders = [], []
    for start in starts:
        left_out = slice(start, start + block)
        found = Axes.of(np.delete(rows, left_out, axis=0), is_loaded, rank) if rank else axes
        score, rest = found.split(rows[left_out])
        scores.append(np.pad(score, [(0, 0), (0, rank - score.shape[1])]))
        remainders.append(rest / np.sqrt(1 + score**2 @ found.leaks.T)[:, is_loaded.astype(int)])
    floor = ROUNDING * max(np.vdot(rows, rows) / count, 1)
    remainder = np.maximum(np.mean(np.square(remainders), axis=(0, 1)), floor)
    return Factors(
        unit=unit,
        is_loaded=is_loaded,
        axes=axes,
        variances=np.maximum(np.mean(np.square(scores), axis=(0, 1)), floor),
        own_variances=np.sum((rows @ axes.directions.T) ** 2, axis=0) / (count - rank),
        remainder=remainder,
        left_out=np.array(remainders) / np.sqrt(remainder),
        dof=max(2, round(len(starts) * block * (1 - rank / count * is_loaded.mean()))),
    )


def smallest_root(root: Floats) -> Floats:
    """A matrix with the same cross-product and no more rows than columns."""
    return root if len(root) <= root.shape[1] else np.asarray(np.linalg.qr(root, mode="r"))
