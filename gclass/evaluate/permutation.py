"""Whether an error is lower than shuffled labels would give."""

from collections.abc import Iterator

import numpy as np
from numpy.typing import ArrayLike

from gclass.rules.moments import sample_codes
from gclass.types import Floats


def shuffled_labels(
    y: ArrayLike, groups: ArrayLike | None, count: int, seed: int = 0
) -> Iterator[np.ndarray]:
    """Relabellings in which replicates keep sharing a label, and each class its sample count.

    Samples of one class swap labels with each other. A sample that holds several classes (a
    speaker, a patient with healthy and diseased tissue) swaps its own labels among themselves.
    """
    classes, codes = np.unique(np.asarray(y), return_inverse=True)
    sample = sample_codes(groups, len(codes))
    cells, cell = np.unique(sample * len(classes) + codes, return_inverse=True)
    owner, code = np.divmod(cells, len(classes))
    pool = np.where(np.bincount(owner)[owner] > 1, owner, -1)
    places = np.argsort(pool, kind="stable")
    rng = np.random.default_rng(seed)
    for _ in range(count):
        shuffled = np.empty_like(code)
        shuffled[places] = code[np.lexsort((rng.random(len(cells)), pool))]
        yield classes[shuffled[cell]]


def p_value(error: float, shuffled_errors: Floats) -> float:
    """The share of labellings, the real one included, that err no more than the real one."""
    # Equal errors may differ in their last digit, and a tie must count against the rule.
    return float(1 + np.sum(shuffled_errors <= error + 1e-12)) / (1 + len(shuffled_errors))
