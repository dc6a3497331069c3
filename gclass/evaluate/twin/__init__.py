"""The Gaussian twin: two Gaussians fitted to a pair of classes, on which theory is exact."""

import numpy as np
from numpy.typing import ArrayLike

from gclass.errors import SettingError, check_option
from gclass.evaluate.twin.model import draw_posterior
from gclass.evaluate.twin.pair import summarise_pair
from gclass.evaluate.twin.results import LearningCurve, Twin, TwinPath
from gclass.evaluate.twin.training import train_rules
from gclass.rules import VARIANTS
from gclass.rules.selection import check_levels
from gclass.theory import AffineGeometry
from gclass.types import Progress, no_progress

__all__ = ["LEARNING_SIZES", "LearningCurve", "Twin", "TwinPath", "gaussian_twin", "twin_path"]

LEARNING_SIZES = (0.5, 0.7, 1.0, 1.5, 2.0, 3.0, 5.0, 10.0)

# Wide data get fewer draws, which keeps the time in hand.
_VALUES_DRAWN = 250_000
_FEWEST_DRAWS, _MOST_DRAWS = 40, 200


def gaussian_twin(
    X: ArrayLike,
    y: ArrayLike,
    groups: ArrayLike | None = None,
    fdr: float = 0.01,
    *,
    wavelet: str | None = "db4",
    variant: str = "robust",
    size: float = 1.0,
    seed: int = 0,
) -> Twin:
    """The error and angle of the linear FDR rule, for a Gaussian model of two classes.

    The model has one covariance for both classes. No curve is ever classified, so agreement with
    a cross-validated error is a check of the model.

    Parameters
    ----------
    X, y, groups : curves (n, p), their two labels, and the sample of each if there are replicates.
    fdr, wavelet, variant : as in `FDRClassifier`.
    size : the training size as a multiple of the real one; 0.8 is that of five folds.
    seed : of the posterior draws.

    Returns
    -------
    A `Twin`: `error`, `bayes_error` and the angle `alpha`, with their 90% ranges, and
    `pins_alpha`, which is false when the data leave the angle open.

    Examples
    --------
    >>> import gclass
    >>> import numpy as np
    >>> y = np.arange(40) % 2
    >>> X = np.random.default_rng(0).normal(size=(40, 16)) + 3 * y[:, None]
    >>> bool(gclass.gaussian_twin(X, y).error < 0.01)
    True
    """
    path = twin_path(X, y, [fdr], groups, wavelet=wavelet, variant=variant, sizes=[size], seed=seed)
    return path.at(fdr, size)


def twin_path(
    X: ArrayLike,
    y: ArrayLike,
    levels: ArrayLike,
    groups: ArrayLike | None = None,
    *,
    wavelet: str | None = "db4",
    variant: str = "robust",
    sizes: ArrayLike = LEARNING_SIZES,
    seed: int = 0,
    progress: Progress = no_progress,
) -> TwinPath:
    """`gaussian_twin` at many FDR levels and training sizes, from one fit.

    Parameters
    ----------
    X, y, groups, wavelet, variant, seed : as in `gaussian_twin`.
    levels : the FDR levels.
    sizes : multiples of the real training size. Those under two samples a class are left out.
    progress : called with the fraction done.

    Returns
    -------
    A `TwinPath`, whose `at(level, size)` is a `Twin`.

    Examples
    --------
    >>> import gclass
    >>> import numpy as np
    >>> y = np.arange(40) % 2
    >>> X = np.random.default_rng(0).normal(size=(40, 16)) + 3 * y[:, None]
    >>> path = gclass.twin_path(X, y, [0.01, 0.1], sizes=[1, 2])
    >>> bool(path.at(0.1, 2).error < 0.01)
    True
    """
    ascending, multiples = np.unique(check_levels(levels)), np.unique(np.asarray(sizes, float))
    check_option("variant", variant, VARIANTS)
    # Apart, so that the number of replicates has no say in the posterior's random numbers.
    shuffling, rng = np.random.default_rng(seed).spawn(2)
    pair = summarise_pair(X, y, groups, wavelet, shuffling, variant)
    usable = multiples[multiples * pair.samples.min() >= 2]
    if not len(usable) or not np.all(np.isfinite(multiples)):
        raise SettingError(
            f"A training size must be a finite multiple of the real one that leaves two samples "
            f"per class, so at least {2 / pair.samples.min():.2g}; got {multiples.tolist()}."
        )
    steps = len(usable) + 2
    progress(1 / steps)
    draws = int(np.clip(_VALUES_DRAWN // len(pair.difference), _FEWEST_DRAWS, _MOST_DRAWS))
    posterior = draw_posterior(pair, draws, rng)

    twins: dict[float, dict[float, Twin]] = {level: {} for level in ascending.tolist()}
    training_seed = rng.integers(2**63)
    for done, size in enumerate(usable.tolist(), start=2):
        progress(done / steps)
        # The same random numbers at every size make the learning curve smooth.
        rules = train_rules(
            pair, posterior, size, ascending, variant, np.random.default_rng(training_seed)
        )
        for by_size, *geometry in zip(twins.values(), *rules, strict=True):
            by_size[size] = Twin(AffineGeometry(*geometry))
    return TwinPath(pair.samples, pair.total, twins)
