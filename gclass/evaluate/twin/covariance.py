"""Split correlated noise into a few common factors and a nearly independent remainder."""

from dataclasses import dataclass

import numpy as np

from gclass.types import Floats

# Enough left-out rows to know a variance within 10%.
_ROWS_TO_LEAVE_OUT = 200
# Smaller shares of the largest variance are the rounding error of an eigendecomposition.
_ROUNDING = 1e-12


@dataclass(frozen=True)
class Factors:
    """The noise of p features along k orthonormal axes, and what these leave unexplained.

    Attributes
    ----------
    root : (rank, p), whose `root.T @ root` is the sample covariance.
    axes : (k, p) leading principal axes.
    variances : (k,) variance of a new row along each axis.
    remainder : (p,) variance of a new row's features once the axes are projected out.
    dof : number of rows behind those variances.
    entanglement : mean square eigenvalue of the remainder's correlation matrix; 1 when the
        remainder is independent.
    """

    root: Floats
    axes: Floats
    variances: Floats
    remainder: Floats
    dof: int
    entanglement: float


def fit_factors(rows: Floats) -> Factors:
    """The factors of independent standardised rows with mean zero, given in random order.

    Principal axes flatter the rows that they came from: the remainder looks several times
    smaller than it is, and noise in the class difference would pass for signal. So every
    variance is measured on rows that were left out when the axes were found.
    """
    count, features = rows.shape
    spectrum, axes = principal_axes(rows)
    rank = _factor_count(spectrum, count, features)
    block = max(2, count // 10)
    starts = range(0, min(count - block + 1, _ROWS_TO_LEAVE_OUT), block)
    scores, remainders = [], []
    for start in starts:
        left_out = slice(start, start + block)
        found = principal_axes(np.delete(rows, left_out, axis=0), rank)[1]
        score = rows[left_out] @ found.T
        scores.append(np.pad(score, [(0, 0), (0, rank - len(found))]))
        remainders.append(rows[left_out] - score @ found)
    floor = _ROUNDING * np.max(spectrum, initial=1)
    remainder = np.maximum(np.mean(np.square(remainders), axis=(0, 1)), floor)
    return Factors(
        root=np.sqrt(spectrum)[:, None] * axes,
        axes=axes[:rank],
        variances=np.maximum(np.mean(np.square(scores), axis=(0, 1)), floor),
        remainder=remainder,
        dof=len(starts) * block,
        entanglement=_entanglement(np.array(remainders)[:, :_ROWS_TO_LEAVE_OUT] / remainder**0.5),
    )


def principal_axes(rows: Floats, most: int | None = None) -> tuple[Floats, Floats]:
    """The non-zero variances, descending, and their axes, from the smaller cross-product."""
    count, features = rows.shape
    if most == 0:
        return np.empty(0), np.empty((0, features))
    wide = count < features
    squares, vectors = np.linalg.eigh(rows @ rows.T if wide else rows.T @ rows)
    kept = np.flatnonzero(squares > _ROUNDING * squares[-1])[::-1][:most]
    squares, axes = squares[kept], vectors[:, kept].T
    return squares / count, axes @ rows / np.sqrt(squares)[:, None] if wide else axes


def smallest_root(root: Floats) -> Floats:
    """A matrix with the same cross-product and no more rows than columns."""
    return root if len(root) <= root.shape[1] else np.asarray(np.linalg.qr(root, mode="r"))


def _factor_count(spectrum: Floats, count: int, features: int) -> int:
    """How many leading variances exceed what white noise in the rest would give.

    The threshold is the Marchenko–Pastur edge. Half the rows at most are spent on factors.
    """
    taken = np.arange(min(len(spectrum), count // 2))
    rest = np.cumsum(spectrum[::-1])[::-1][taken]
    edge = rest * ((count - taken) ** -0.5 + (features - taken) ** -0.5) ** 2
    return int(np.cumprod(spectrum[taken] > edge).sum())


def _entanglement(blocks: Floats) -> float:
    """tr(R²)/p from the products of standardised rows (blocks, rows, p) left out together."""
    _, count, features = blocks.shape
    products = (blocks @ blocks.mT)[:, *np.triu_indices(count, 1)]
    return max(float(np.mean(products**2)) / features, 1.0)
