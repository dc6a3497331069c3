"""Principal components, and the limits beyond which a curve is unlike the others."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy import special

from gclass.dataset import Dataset
from gclass.errors import InputError
from gclass.rules.gaps import fill_gaps, typical_values
from gclass.types import Floats, Strings

MOST_COMPONENTS = 10
LEVEL = 0.95
_USUAL_SHARE = 0.9
_FEWEST_CURVES = 4
_LARGEST_EXACT, _SKETCHED = 1500, 60
_ROUNDING = 1e-12


@dataclass(frozen=True, eq=False)
class Components:
    """The leading `scores` (n, k), every component's variance, and each curve's sum of squares."""

    scores: Floats
    variances: Floats
    squares: Floats

    @property
    def count(self) -> int:
        return self.scores.shape[1]

    @property
    def shares(self) -> Floats:
        """Each leading component's share of the variance."""
        return self.variances[: self.count] / self.variances.sum()

    @property
    def usual_count(self) -> int:
        """As many as hold nine tenths of the variance, and at least the two that are drawn."""
        return int(np.clip(np.searchsorted(self.shares.cumsum(), _USUAL_SHARE) + 1, 2, self.count))

    def t_squared(self, count: int) -> Floats:
        """Hotelling's T²: each curve's squared distance within the first components."""
        return np.sum(self.scores[:, :count] ** 2 / self.variances[:count], axis=1)

    def t_squared_limit(self, count: int, level: float = LEVEL) -> float:
        """For curves that helped to fit the components, T² is a scaled beta variable, not an F.

        Tracy, Young and Mason, Journal of Quality Technology 24 (1992).
        """
        n = len(self.scores)
        return float((n - 1) ** 2 / n * special.betaincinv(count / 2, (n - count - 1) / 2, level))

    def q(self, count: int) -> Floats:
        """The sum of squares that the first components leave of each curve."""
        left = self.squares - np.sum(self.scores[:, :count] ** 2, axis=1)
        return np.maximum(left, 0) * (len(self.variances) > count)

    def q_limit(self, count: int, level: float = LEVEL) -> float:
        """Jackson and Mudholkar's limit, Technometrics 21 (1979); 0 when nothing is left."""
        left = self.variances[count:]
        if not len(left):
            return 0
        total = left.sum()
        second, third = (np.sum((left / total) ** power) for power in (2, 3))
        # One large variance among many small ones makes the power negative; near 0 it is a log.
        power = max(1 - 2 * third / (3 * second**2), 1e-3)
        root = special.ndtri(level) * np.sqrt(2 * second) * power + second * power * (power - 1)
        return float(total * (1 + root) ** (1 / power))

    def table(self, ids: Strings, count: int) -> pd.DataFrame:
        """Each curve's scores and distances, and the larger one as a multiple of its limit."""
        t_squared, q = self.t_squared(count), self.q(count)
        reach = np.maximum(t_squared / self.t_squared_limit(count), q / (self.q_limit(count) or 1))
        scores = {f"PC{number + 1}": self.scores[:, number] for number in range(self.count)}
        distances = {"T²": t_squared, "Q": q, "Multiple of the limit": reach}
        return pd.DataFrame({"Curve": ids} | distances | scores)


def principal_components(data: Dataset) -> Components:
    """Of centred curves; named features, which share no unit, are also scaled to unit variance."""
    values = data.values if data.is_curve else fill_gaps(data.values, typical_values(data.values))
    if len(values) < _FEWEST_CURVES or not np.isfinite(values).all():
        raise InputError(f"Principal components need {_FEWEST_CURVES} curves, all of them finite.")
    # The first curve goes first, so that a constant column becomes exactly zero.
    centred = values - values[0]
    centred -= centred.mean(axis=0)
    if not data.is_curve:
        deviation = centred.std(axis=0, ddof=1)
        centred /= np.where(deviation > 0, deviation, 1)
    squares = np.einsum("ij,ij->i", centred, centred)
    scores, sums = _decompose(centred, squares.sum())
    sums = sums[sums > _ROUNDING * sums[0]]
    scores = scores[:, : min(len(sums), len(values) - 2)]
    if scores.shape[1] < 2:
        raise InputError("These curves vary in fewer than two ways, so they have no score plot.")
    # A component's sign is arbitrary. This keeps the picture from flipping when a curve goes.
    loadings = scores.T @ centred
    scores = scores * np.sign(np.sum((loadings / np.abs(loadings).max()) ** 3, axis=1) + 1e-300)
    return Components(scores, sums / (len(values) - 1), squares)


def outliers(table: pd.DataFrame) -> list[str]:
    """The curves of a `Components.table` that lie beyond a limit, the farthest first."""
    reach = table.set_index("Curve")["Multiple of the limit"]
    return reach[reach > 1].sort_values(ascending=False, kind="stable").index.tolist()


def colourings(data: Dataset) -> dict[str, pd.Series]:
    """Whatever is known of each curve, by its title."""
    named = {"Class": data.labels, "Sample": data.groups}
    known = {title: pd.Series(values) for title, values in named.items() if values is not None}
    for title, column in data.meta.items():
        known[f"{title} (column)" if title in known else str(title)] = column
    return known


def _decompose(centred: Floats, total: float) -> tuple[Floats, Floats]:
    """The leading scores, and every component's sum of squares in falling order."""
    rows, columns = centred.shape
    if min(rows, columns) > _LARGEST_EXACT:
        from sklearn.utils.extmath import randomized_svd

        _, singular, axes = randomized_svd(centred, _SKETCHED, n_iter=4, random_state=0)
        # The many small components matter through their sum, which is known.
        others = min(rows - 1, columns) - _SKETCHED
        rest = np.full(others, (total - np.sum(singular**2)) / others)
        return centred @ axes[:MOST_COMPONENTS].T, np.append(singular**2, rest)
    sums, vectors = np.linalg.eigh(centred.T @ centred if rows > columns else centred @ centred.T)
    sums, leading = sums[::-1].clip(0), np.ascontiguousarray(vectors[:, ::-1][:, :MOST_COMPONENTS])
    return centred @ leading if rows > columns else leading * np.sqrt(sums[:MOST_COMPONENTS]), sums
