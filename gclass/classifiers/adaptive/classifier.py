"""The adaptive rule as a scikit-learn estimator."""

from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike
from scipy.optimize import nnls
from scipy.special import softmax
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils.validation import check_is_fitted, validate_data

from gclass.types import Floats, Strings
from gclass.wavelets import wavelet_basis

_POWERS = {"unscaled": 0.0, "half-standardised": 0.5, "standardised": 1.0}


class AdaptiveClassifier(ClassifierMixin, BaseEstimator):
    """Stacked ridge discriminants on wavelet coefficients, with nothing to tune."""

    def __init__(self, wavelet: str | None = "db4") -> None:
        self.wavelet = wavelet

    def fit(self, X: ArrayLike, y: ArrayLike, groups: ArrayLike | None = None) -> Self:
        """Learn from curves (n, p), their classes and, for replicates, their samples."""
        curves, y = validate_data(self, X, y, dtype=float, ensure_all_finite="allow-nan")
        self.classes_, codes = np.unique(y, return_inverse=True)
        self.centre_ = np.nan_to_num(np.nanmean(curves, axis=0))
        basis = wavelet_basis(curves.shape[1], self.wavelet)
        features = basis.transform(np.nan_to_num(curves - self.centre_))
        targets = np.eye(len(self.classes_))[codes]
        targets -= targets.mean(axis=0)
        spread = features.std(axis=0)
        spread[spread == 0] = 1
        weights, scores = [], []
        for power in _POWERS.values():
            left, singular, right = np.linalg.svd(features / spread**power, full_matrices=False)
            squares, along = singular**2, left.T @ targets
            fits = []
            for penalty in (squares.mean() or 1) * np.logspace(-5, 2, 12):
                shrink = squares / (squares + penalty)
                leverage = left**2 @ shrink + 1 / len(codes)
                residual = (targets - left * shrink @ along) / (1 - leverage[:, None])
                fits.append(((residual**2).sum(), penalty, targets - residual))
            _, penalty, held_out = min(fits, key=lambda fit: fit[0])
            weights.append(along.T * (singular / (squares + penalty)) @ right / spread**power)
            scores.append(held_out)
        shares = nnls(np.reshape(scores, (len(scores), -1)).T, targets.ravel())[0] + 1e-9
        self.shares_ = shares / shares.sum()
        stacked = np.tensordot(self.shares_, scores, 1)
        means = np.array([stacked[codes == k].mean(axis=0) for k in range(len(self.classes_))])
        within = np.cov((stacked - means[codes]).T) + 1e-4 * np.eye(len(means))
        mixing = np.linalg.solve(within, means.T).T
        self.weights_ = basis.to_curve(mixing @ np.tensordot(self.shares_, weights, 1))
        self.intercept_ = -(mixing * means).sum(axis=1) / 2
        return self

    def _scores(self, X: ArrayLike) -> Floats:
        check_is_fitted(self)
        curves = validate_data(self, X, reset=False, dtype=float, ensure_all_finite="allow-nan")
        return np.nan_to_num(curves - self.centre_) @ self.weights_.T + self.intercept_

    def decision_function(self, X: ArrayLike) -> Floats:
        """Class scores (n, classes); with two classes, the log odds of the second (n,)."""
        scores = self._scores(X)
        return scores[:, 1] - scores[:, 0] if len(self.classes_) == 2 else scores

    def predict_proba(self, X: ArrayLike) -> Floats:
        """Probabilities (n, classes), with every class equally likely beforehand."""
        return softmax(self._scores(X), axis=1)

    def predict(self, X: ArrayLike) -> Strings:
        """The most probable class of each curve."""
        best = self._scores(X).argmax(axis=1)
        return self.classes_[best]

    def discriminant(self, first: Any, second: Any) -> Floats:
        """The weight (p,) of each axis point; positive favours class `second`."""
        index = self.classes_.tolist().index
        return self.weights_[index(second)] - self.weights_[index(first)]

    def evidence(self, curve: Floats, first: Any, second: Any) -> Floats:
        """Each axis point's share (p,) of this curve's score of `second` against `first`."""
        index = self.classes_.tolist().index
        offset = self.intercept_[index(second)] - self.intercept_[index(first)]
        deviation = np.nan_to_num(curve - self.centre_)
        return self.discriminant(first, second) * deviation + offset / len(curve)

    def view_shares(self) -> dict[str, float]:
        """The share that each view holds in the rule; they sum to one."""
        return dict(zip(_POWERS, self.shares_.tolist(), strict=True))

    def to_arrays(self) -> dict[str, np.ndarray]:
        """The fitted rule as plain arrays, which hold no training curve."""
        names = ("centre_", "weights_", "intercept_", "shares_")
        arrays = {name: getattr(self, name) for name in names}
        classes = np.array(self.classes_.tolist())
        return arrays | {"classes_": classes, "wavelet": np.array(self.wavelet or "")}

    @classmethod
    def from_arrays(cls, arrays: dict[str, np.ndarray]) -> Self:
        """The rule that `to_arrays` described."""
        model = cls(str(arrays["wavelet"]) or None)
        vars(model).update({name: arrays[name] for name in arrays if name.endswith("_")})
        model.n_features_in_ = len(model.centre_)
        return model
