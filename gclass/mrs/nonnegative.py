"""Non-negative least squares from a Gram matrix and a guess at the solution's support.

scipy.optimize.nnls cannot start from a guess, and importing it costs as much as twenty spectra.
"""

import numpy as np

from gclass.types import Bools, Floats

_PATIENCE = 3


def solve_nonnegative(gram: Floats, projected: Floats, guess: Bools) -> Floats:
    """The x ≥ 0 that minimises xᵀ gram x − 2 xᵀ projected, by block principal pivoting."""
    positive = guess.copy()
    fewest, patience = len(guess) + 1, _PATIENCE
    tolerance = 1e-10 * np.abs(projected).max()
    for _ in range(10 * len(guess)):
        solution = np.zeros(len(guess))
        solution[positive] = np.linalg.solve(gram[positive][:, positive], projected[positive])
        wrong = np.flatnonzero(
            np.where(positive, solution < 0, projected - gram @ solution > tolerance)
        )
        if not len(wrong):
            break
        fewest, patience = (
            min(fewest, len(wrong)),
            _PATIENCE if len(wrong) < fewest else patience - 1,
        )
        # Exchanging all at once is quick but can cycle; one at a time cannot.
        positive[wrong if patience >= 0 else wrong[-1]] ^= True
    return np.maximum(solution, 0)
