"""Gaussian mixtures for a clean density, fitted to points with Gaussian error.

This is the model of extreme deconvolution (Bovy, Hogg and Roweis, 2011). When every point has
the same error covariance S, it is an ordinary mixture whose covariances exceed S, so each
maximisation step is exact: whiten by S and raise the eigenvalues. That converges much faster
than treating the clean points as missing.
"""

from dataclasses import dataclass

import numpy as np

from gclass.types import Floats

_MOST_COMPONENTS = 12
_MOST_STEPS = 100
_PATIENCE = 2
_TEMPERATURE = 4
_SMALLEST_VARIANCE = 1e-4


@dataclass(frozen=True, eq=False)
class Mixture:
    """Weights (k,), means (k, d) and covariances (k, d, d)."""

    weights: Floats
    means: Floats
    covariances: Floats

    def log_density(self, points: Floats) -> Floats:
        """At (n, d) points."""
        coefficients = self.coefficients()
        blocks = np.array_split(points, len(points) // 4096 + 1)
        return np.concatenate([_normalise(coefficients @ _monomials(part))[1] for part in blocks])

    def coefficients(self) -> Floats:
        """Each component's weighted log density, as coefficients of `_monomials`."""
        precisions = np.linalg.inv(self.covariances)
        linear = np.einsum("kij,kj->ki", precisions, self.means)
        constant = np.linalg.slogdet(2 * np.pi * self.covariances)[1] + (linear * self.means).sum(1)
        quadratic = -precisions.reshape(len(linear), -1) / 2
        return np.column_stack([np.log(self.weights) - constant / 2, linear, quadratic])


def fit_mixture(points: Floats, noise: Floats, components: int | None = None) -> Mixture:
    """The clean mixture behind (n, d) points of about unit spread with error covariance `noise`.

    Components are added by splitting the widest, up to the given number. By default they are
    added while Akaike's criterion improves, and the fits along the way are averaged: any one of
    them depends more on where its search began.
    """
    count, axes = points.shape
    monomials = _monomials(points)
    parameters = 1 + axes + axes * (axes + 1) // 2
    shares: Floats = np.ones((1, count))
    fits, criteria = [], []
    for size in range(1, (components or _MOST_COMPONENTS) + 1):
        noisy, shares, likelihood = _maximise(monomials, shares, noise)
        fits.append(noisy)
        criteria.append(likelihood - parameters * size)
        stalled = size - 1 - np.argmax(criteria) >= _PATIENCE or count < 3 * parameters * size
        if stalled and not components:
            break
        shares = _split_widest(points, noisy, shares, noise)
    if components:
        fits, criteria = fits[-1:], criteria[-1:]
    votes = np.exp(np.maximum((np.array(criteria) - max(criteria)) / _TEMPERATURE, -100))
    weights = np.concatenate([vote * fit.weights for vote, fit in zip(votes, fits, strict=True)])
    return Mixture(
        weights / weights.sum(),
        np.vstack([fit.means for fit in fits]),
        np.vstack([fit.covariances for fit in fits]) - noise,
    )


def _maximise(monomials: Floats, shares: Floats, noise: Floats) -> tuple[Mixture, Floats, float]:
    """Expectation-maximisation from these (k, n) memberships; the noisy mixture's likelihood."""
    axes = len(noise)
    root = np.linalg.cholesky(noise + _SMALLEST_VARIANCE * np.eye(axes))
    whiten = np.linalg.inv(root)
    likelihood = -np.inf
    for _ in range(_MOST_STEPS):
        sums = shares @ monomials.T
        sizes = sums[:, :1] + 1e-9
        means = sums[:, 1 : axes + 1] / sizes
        scatter = (sums[:, axes + 1 :] / sizes).reshape(-1, axes, axes)
        scatter -= means[:, :, None] * means[:, None, :]
        variances, directions = np.linalg.eigh(whiten @ scatter @ whiten.T)
        # A clean variance within two standard errors of the noisy one cannot be resolved.
        variances = np.maximum(variances, 1 + 2 * np.sqrt(2 / np.maximum(sizes, 2)))
        directions = root @ directions
        covariances = directions * variances[:, None, :] @ directions.transpose(0, 2, 1)
        mixture = Mixture(sizes[:, 0] / sizes.sum(), means, covariances)
        shares, log_density = _normalise(mixture.coefficients() @ monomials)
        previous, likelihood = likelihood, float(log_density.sum())
        if likelihood - previous < max(0.02, 1e-5 * len(log_density)):
            break
    return mixture, shares, likelihood


def _split_widest(points: Floats, noisy: Mixture, shares: Floats, noise: Floats) -> Floats:
    """Memberships with one component halved across its longest clean axis."""
    variances, directions = np.linalg.eigh(noisy.covariances - noise)
    widest = np.argmax(noisy.weights * variances[:, -1])
    beyond = (points - noisy.means[widest]) @ directions[widest, :, -1] > 0
    halves = shares[widest] * np.array([beyond, ~beyond])
    return np.vstack([np.delete(shares, widest, axis=0), halves])


def _monomials(points: Floats) -> Floats:
    """The rows 1, x and xxᵀ: both steps of the fit are one matrix product with them."""
    x = points.T
    return np.vstack([np.ones(len(points)), x, (x[:, None] * x).reshape(-1, len(points))])


def _normalise(log_joint: Floats) -> tuple[Floats, Floats]:
    """Memberships (k, n) and the log of their normaliser (n,)."""
    peak = log_joint.max(axis=0)
    joint = np.exp(log_joint - peak)
    total = joint.sum(axis=0)
    return joint / total, peak + np.log(total)
