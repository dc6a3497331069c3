"""What the twin knows about two classes: their moments and their independent residuals."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike
from scipy import sparse

from gclass.errors import InputError
from gclass.evaluate.folds import check_classes
from gclass.evaluate.identifiability import square_separation
from gclass.evaluate.path import checked_features
from gclass.evaluate.twin.covariance import smallest_root
from gclass.rules import class_moments, mean_test
from gclass.rules.gaps import fill_gaps, typical_values
from gclass.rules.moments import sample_codes
from gclass.types import Floats, Ints
from gclass.wavelets import WaveletBasis, wavelet_basis

FEWEST_SAMPLES = 3
# Eigendecompositions take cubic time in the smaller of rows and features.
_LARGEST_DECOMPOSITION = 1500
_MOST_ROWS = 4000
_MOST_ROWS_PER_CLASS = 1000


@dataclass(frozen=True)
class Pair:
    """Two classes, in the p features that the rule can test, each over its pooled deviation.

    Attributes
    ----------
    samples : (2,) samples per class.
    total : how many there are. One that has curves of both classes counts once.
    difference : (p,) observed difference of the class means.
    deviation : (p,) that pooled deviation.
    bands : (p,) each wavelet coefficient's scale, from 0 for the finest; None without a wavelet.
    reweighting : (p,) how that changes when curves, not samples, weigh equally.
    variances : (2, p) class variances.
    sample_variances : (2, p) those of the samples' mean curves.
    between : (m, p) shuffled independent rows with the covariance of a sample's mean curve.
    within_root : (rank, p) root of the covariance of replicates about their sample's mean.
    class_roots : for each class, residual curves (rows, p) scaled to be a root of its covariance.
    direct : r² and its standard error, where the samples are enough to need no model.
    """

    samples: Ints
    total: int
    difference: Floats
    deviation: Floats
    bands: Ints | None
    reweighting: Floats
    variances: Floats
    sample_variances: Floats
    between: Floats
    within_root: Floats
    class_roots: tuple[Floats, ...]
    direct: tuple[float, float] | None


def summarise_pair(
    X: ArrayLike,
    y: ArrayLike,
    groups: ArrayLike | None,
    wavelet: str | None,
    rng: np.random.Generator,
    variant: str = "robust",
) -> Pair:
    """Check curves (n, points) of two classes, and reduce them to a `Pair`."""
    classes, codes, samples = check_classes(y, groups)
    if len(classes) != 2:
        raise InputError(
            f"The Gaussian twin compares two classes; got {len(classes)}. "
            "Pass the rows of one pair of classes."
        )
    if samples.min() < FEWEST_SAMPLES:
        raise InputError(
            f"A Gaussian model needs at least {FEWEST_SAMPLES} samples in each class to tell "
            f"signal from noise; these classes have {samples[0]:,} and {samples[1]:,}. Add samples."
        )
    if codes[0]:  # So that the random draws do not depend on what the classes are called.
        codes, samples = 1 - codes, samples[::-1]
    features = checked_features(X, len(codes), wavelet)
    if np.isnan(features).any():
        features = fill_gaps(features, typical_values(features))
    moments = class_moments(features, codes, groups)
    varying = np.flatnonzero(mean_test(moments[:1], moments[1:], variant).tested)
    if not len(varying):
        raise InputError(
            "No feature varies within both classes, so there is no noise to model. "
            "Check whether the curves are constant or copies of one another."
        )
    mean, variance = moments.mean[:, varying], moments.variance[:, varying]
    pooled = np.average(variance, axis=0, weights=samples - 1)
    deviation = np.sqrt(pooled)

    sample = sample_codes(groups, len(codes))
    cell = np.unique(sample * 2 + codes, return_inverse=True)[1]
    most = _MOST_ROWS if len(varying) <= _LARGEST_DECOMPOSITION else _LARGEST_DECOMPOSITION
    between, within_root = _split_residuals(features, codes, cell, most, rng)
    # The rule learns from samples, but its error counts curves, so here each curve weighs one.
    curves = moments if groups is None else class_moments(features, codes)
    class_roots = []
    for code in (0, 1):
        rows = rng.permutation(np.flatnonzero(codes == code))[:_MOST_ROWS_PER_CLASS]
        root = features[np.ix_(rows, varying)] - curves.mean[code, varying]
        # Rescaled to the variances of all the class's rows, also when only some were taken.
        unbiasing = (1 - 1 / curves.count[code]) / (1 - 1 / samples[code])
        wanted = np.sqrt(curves.variance[code, varying] * unbiasing / pooled)
        lengths = np.maximum(np.linalg.norm(root, axis=0), np.finfo(float).tiny)
        class_roots.append(root / lengths * wanted)
    basis = wavelet_basis(features.shape[1], wavelet)
    return Pair(
        samples=samples,
        total=int(sample.max() + 1),
        difference=(mean[1] - mean[0]) / deviation,
        deviation=deviation,
        bands=None if basis.wavelet is None else bands_of(basis)[varying],
        reweighting=np.diff(curves.mean - moments.mean, axis=0)[0, varying] / deviation,
        variances=variance / pooled,
        sample_variances=moments.of_samples().variance[:, varying] / pooled,
        between=between[:, varying] / deviation,
        within_root=smallest_root(within_root[:, varying] / deviation),
        class_roots=tuple(class_roots),
        direct=square_separation(features, codes, groups),
    )


def bands_of(basis: WaveletBasis) -> Ints:
    """Each coefficient's scale, from 0 for the finest. The averages come last."""
    return np.unique(basis.scale + basis.is_average, return_inverse=True)[1]


def _split_residuals(
    features: Floats, codes: Ints, cell: Ints, most: int, rng: np.random.Generator
) -> tuple[Floats, Floats]:
    """`Pair.between` and a root of the replicates' covariance, from at most so many rows each."""
    _, first_rows, replicates = np.unique(cell, return_index=True, return_counts=True)
    weights = 1 / replicates[cell]
    means = sparse.csr_array((weights, (cell, np.arange(len(cell))))) @ features
    chosen = np.argsort(first_rows)[rng.permutation(len(means))][:most]
    members = (chosen[codes[first_rows[chosen]] == code] for code in (0, 1))
    between = np.vstack([_contrasts(means[rows]) for rows in members if len(rows) > 1])
    rng.shuffle(between)

    repeated = rng.permutation(np.flatnonzero(weights < 1))
    rows = repeated[:most]
    shares = weights[rows] / (len(means) - 2) * len(repeated) / max(len(rows), 1)
    return between, (features[rows] - means[cell[rows]]) * np.sqrt(shares)[:, None]


def _contrasts(rows: Floats) -> Floats:
    """n − 1 uncorrelated rows with the same scatter as n rows have about their mean."""
    residuals = rows - rows.mean(axis=0)
    return residuals[1:] - residuals[0] / (np.sqrt(len(rows)) + 1)
