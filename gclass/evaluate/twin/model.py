"""Two Gaussians that could have produced a pair of classes, drawn many times."""

from dataclasses import dataclass

import numpy as np

from gclass.evaluate.twin.covariance import Factors, fit_factors, smallest_root
from gclass.evaluate.twin.pair import Pair, bands_of
from gclass.evaluate.twin.signal import draw_signal
from gclass.types import Floats, Ints
from gclass.wavelets import WaveletBasis, wavelet_basis

# The best rule's spread is uncertain together with the fitted one's, but it is not the same: the
# power of it that r shares, and the deviation of log r that is its own.
_SHARED_SPREAD, _OWN_SPREAD = 0.5, 0.07
# The most of a direct estimate's standard error that goes with the fitted rule's.
_SHARED_ERROR = 0.8
# How much of the way to Stein's estimate a draw may go.
_TRUST = (0.2, 1.2)
# About where a statistic starts to pass an FDR test.
_STRONG = 3.0


@dataclass(frozen=True)
class PosteriorDraws:
    """Plausible truths behind a pair, in its standardised features.

    Attributes
    ----------
    differences : (draws, p) true differences of the class means.
    separations : (draws,) the r of each.
    spreads : (2, draws) each class's true deviation along a direction, over the measured one.
    sample_root : (rank, p) root of the covariance of a sample's mean curve.
    """

    differences: Floats
    separations: Floats
    spreads: Floats
    sample_root: Floats


def draw_posterior(pair: Pair, draws: int, rng: np.random.Generator) -> PosteriorDraws:
    """Draw from the posterior of the mean difference, which the observed one overstates."""
    rows, features = pair.between * pair.deviation, len(pair.difference)

    def draw(basis: WaveletBasis, bands: Ints, factors: Factors) -> tuple[Floats, Floats]:
        observed, within = (
            basis.transform(each * pair.deviation) / factors.unit
            for each in (pair.difference[None], pair.within_root)
        )
        signal = draw_signal(factors, observed[0], np.sum(1 / pair.samples), bands, draws, rng)
        differences = basis.to_curve(signal.differences * factors.unit) / pair.deviation
        return differences, signal.squares(within, rng)

    own = fit_factors(rows, pair.bands)
    bands = np.zeros(features, int) if pair.bands is None else pair.bands
    differences, squares = draw(wavelet_basis(features, None), bands, own)
    dof = pair.samples[:, None] - 1
    spreads = np.sqrt(dof / rng.chisquare(dof, (2, draws)))

    if pair.direct is not None:
        squares = _direct_squares(*pair.direct, differences / spreads.mean(axis=0)[:, None], rng)
    else:
        # r is the same in any basis, and wavelets undo the correlation of neighbouring points.
        if pair.bands is None and (basis := wavelet_basis(features, "db4")).wavelet:
            other = fit_factors(basis.transform(rows), bands_of(basis))
            if other.fits_better_than(own):
                squares = draw(basis, bands_of(basis), other)[1]
        scale = rng.lognormal(0, _OWN_SPREAD, draws) / spreads.mean(axis=0) ** _SHARED_SPREAD
        squares *= scale**2
    return PosteriorDraws(
        differences=_calibrated(pair, differences, rng),
        separations=np.sqrt(squares),
        spreads=spreads,
        sample_root=smallest_root(pair.between / np.sqrt(len(pair.between))),
    )


def _direct_squares(
    square: float, error: float, differences: Floats, rng: np.random.Generator
) -> Floats:
    """Draws of r² about an estimate that needs no model, rising with the drawn differences."""
    tiny, square = np.finfo(float).tiny, max(square, 0)
    lengths = differences @ differences.mean(axis=0)
    shared = square * ((lengths / max(lengths.mean(), tiny)) ** 2 - 1)
    shared *= _SHARED_ERROR * error / max(shared.std(), _SHARED_ERROR * error)
    own = np.sqrt(error**2 - shared.var()) * rng.standard_normal(len(shared))
    return np.abs(square + shared + own)


def _calibrated(pair: Pair, differences: Floats, rng: np.random.Generator) -> Floats:
    """Check the shrinkage of the strong features against Stein's unbiased estimate of their luck.

    For weights f(t) of unit-variance statistics t, the expected f·noise is Σf′(t), whatever the
    correlations and the truth. A prior that suits the classes badly removes more than that. One
    estimate may be biased and the other is noisy, so the draws spread between the two.
    """
    error = np.sqrt((1 / pair.samples) @ pair.variances)
    statistic = pair.difference / error
    steepness = (statistic / _STRONG) ** 4
    strong = -np.expm1(-steepness)
    luck = np.sum(strong + 4 * steepness * (1 - strong))
    removed = strong * (pair.difference - differences.mean(axis=0))
    taken = statistic @ (removed / error)
    trust = rng.uniform(*_TRUST, (len(differences), 1))
    return differences + trust * removed * (1 - luck / taken) if taken > luck else differences
