"""From the views' held-out scores to calibrated class scores."""

from typing import NamedTuple

import numpy as np
from scipy.optimize import minimize_scalar, nnls

from gclass.classifiers.adaptive.task import Task
from gclass.types import Floats

# Standard errors by which a view must help, since among many views some help a little by luck.
_TOLL = 2.0
# A ridge, in squared standard errors, that makes equally good views share.
_SHARING = 20.0
# Added to the diagonal of the scores' covariance, as a share of its trace times the samples.
_SHRINKAGE = 10.0
# So many samples are taken to be mislabelled, which keeps a clean split from claiming certainty.
_DOUBT = 0.5
_LEAST_TRUST = 0.1


class Stack(NamedTuple):
    """Class scores are Σ shares[v] · scores[v] @ mixing + intercept."""

    shares: Floats
    mixing: Floats
    intercept: Floats


def fit_stack(scores: Floats, jury: Task) -> Stack:
    """Combine held-out scores (views, m, K), each view's of unit size."""
    shares, trust = _shares(scores, jury)
    stacked = np.tensordot(shares, scores, 1)
    mixing, intercept = _discriminate(stacked, jury)
    sharpness = trust * _sharpness(stacked @ mixing + intercept, jury)
    return Stack(shares, sharpness * mixing, sharpness * intercept)


def _shares(scores: Floats, jury: Task) -> tuple[Floats, float]:
    """Non-negative elastic-net weights, and how much of the best view's success is not luck."""
    root = np.sqrt(jury.weights)[:, None]
    design, wanted = (scores * root).reshape(len(scores), -1), (jury.targets * root).ravel()
    agreement = design @ wanted
    best = agreement.max()
    if best <= 0:
        return np.full(len(scores), 1 / len(scores)), 0.0
    variance = max(wanted @ wanted - best**2, 1e-3) / jury.samples
    toll = _TOLL * np.sqrt(variance / (jury.classes - 1))
    trust = max(1 - (toll / best) ** 2, _LEAST_TRUST)
    if best <= toll:
        return np.eye(len(scores))[agreement.argmax()], trust
    lower = np.linalg.cholesky(design @ design.T + _SHARING * variance * np.eye(len(scores)))
    shares = nnls(lower.T, np.linalg.solve(lower, agreement - toll))[0]
    return shares / shares.sum(), trust


def _discriminate(scores: Floats, jury: Task) -> tuple[Floats, Floats]:
    """Fisher's rule on the scores. Without it, classes along a line mask the middle ones."""
    means = jury.averaging @ scores
    residuals = scores - means[jury.codes]
    within = residuals.T * jury.weights @ residuals
    within += (_SHRINKAGE / jury.samples * np.trace(within) + 1e-4) * np.eye(jury.classes)
    mixing = np.linalg.solve(within, means.T)
    return mixing, -(mixing.T * means).sum(axis=1) / 2


def _sharpness(scores: Floats, jury: Task) -> float:
    """The factor on class scores that gives the held-out rows the least log loss."""
    below = scores - scores.max(axis=1, keepdims=True)
    wanted = jury.targets * (1 - _DOUBT / jury.samples) + 1 / jury.classes
    credit = jury.weights @ (wanted * below).sum(axis=1)

    def loss(log_factor: float) -> float:
        factor = np.exp(log_factor)
        return jury.weights @ np.log(np.exp(factor * below).sum(axis=1)) - factor * credit

    return float(np.exp(minimize_scalar(loss, bounds=(-12, 4), method="bounded").x))
