"""Run the linear FDR rule on training sets drawn from the twin."""

import numpy as np
from scipy import sparse
from scipy.special import log_ndtr, ndtri_exp

from gclass.evaluate.twin.model import PosteriorDraws
from gclass.evaluate.twin.pair import Pair
from gclass.rules import Moments, fit_rules
from gclass.theory import AffineGeometry
from gclass.types import Floats

KEPT = 0.9
"""The share of the real samples that a drawn training set may hold; the others are simulated.

Whether anything passes the FDR test can hinge on the samples at hand. Wholly fresh training sets
would predict the error of another study, and more spectra would in fact be added to these.
"""


def train_rules(
    pair: Pair,
    posterior: PosteriorDraws,
    size: float,
    levels: Floats,
    variant: str,
    rng: np.random.Generator,
) -> AffineGeometry:
    """r, α and offset (levels, draws) of one rule per draw, at `size` times the real samples."""
    draws, features = posterior.differences.shape
    pairs = np.arange(2 * draws).reshape(2, draws).T
    moments = _draw_moments(pair, posterior, size, rng)
    rules = fit_rules(moments, pairs, levels, quadratic=False, variant=variant)

    # Selections are nested, so each level adds its own terms to the sums of the one before.
    terms = (rules.linear, (rules.level * draws + rules.pair, rules.feature))
    weights = sparse.csr_array(terms, (len(levels) * draws, features))

    # A class's own curves show the spread of its scores. A model of their covariance would
    # drop part of the correlation among the selected features, and so flatter the rule.
    scores = ((weights @ root.T).reshape(len(levels), draws, -1) for root in pair.class_roots)
    deviations = np.array([_deviation(part.cumsum(axis=0)) for part in scores])
    # A class may be constant in every selected feature.
    deviations = np.maximum(deviations, 1e-6 * deviations.max(axis=0))
    empty = rules.total().T == 0
    differences = posterior.differences[rules.pair, rules.feature] + pair.reweighting[rules.feature]
    gap = rules.total(rules.linear * differences).T
    achieved = _common_separation(gap / np.where(empty, 1, deviations * posterior.spreads[:, None]))

    centre_variance = np.sum(1 / pair.samples) / (4 * size) * np.mean(pair.between**2)
    offset = np.sqrt(centre_variance) * rng.standard_normal(draws)
    # r rests on a model of the covariance, and no rule can achieve more than the true r.
    r = np.maximum(posterior.separations, np.abs(achieved))
    alpha = np.arccos(achieved / np.maximum(r, np.finfo(float).tiny))
    return AffineGeometry(r, np.where(empty, np.nan, alpha), np.where(empty, np.nan, offset))


def _deviation(scores: Floats) -> Floats:
    """The deviation of a normal with the mean absolute size of a root's scores (..., rows).

    The error lies in the bulk of the scores, which a few far ones would make look wider.
    """
    return np.abs(scores).sum(axis=-1) * np.sqrt(np.pi / 2 / scores.shape[-1])


def _common_separation(separations: Floats) -> Floats:
    """The r cos α at which one covariance gives the error that these two, one per class, give.

    The rule's weights favour features that are tight in either class, so its scores can spread
    far more in one class than in the other; pooling them would overstate the error.
    """
    log_error = np.logaddexp(*log_ndtr(-np.abs(separations) / 2)) - np.log(2)
    return -2 * np.sign(separations[0]) * ndtri_exp(log_error)


def _draw_moments(
    pair: Pair, posterior: PosteriorDraws, size: float, rng: np.random.Generator
) -> Moments:
    """Class moments, all first classes and then all second ones, without drawing any curve."""
    kept = min(size, KEPT)
    draws, features = posterior.differences.shape
    # The variance, against that of a mean of all real samples, from choosing and adding samples.
    spread = (kept * (1 - kept) + size - kept) / size**2
    noise = rng.standard_normal((draws, len(posterior.sample_root))) @ posterior.sample_root
    difference = posterior.differences + kept / size * (pair.difference - posterior.differences)
    difference += noise * np.sqrt(spread * (1 / pair.samples) @ pair.variances)

    shape = ((pair.samples - 1) / (2 * spread))[:, None, None]
    luck = rng.standard_gamma(shape, (2, draws, features)) / shape
    return Moments(
        count=np.repeat(size * pair.samples, draws)[:, None].astype(float),
        mean=np.vstack([np.zeros_like(difference), difference]),
        variance=(luck * pair.variances[:, None]).reshape(-1, features),
        between=(luck * pair.sample_variances[:, None]).reshape(-1, features),
    )
