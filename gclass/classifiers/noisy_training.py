"""Input checks shared by the two-class estimators that learn from noisy points."""

from typing import ClassVar, Literal

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils import Tags
from sklearn.utils.validation import check_is_fitted, validate_data

from gclass.dataset import check_labelled
from gclass.errors import InputError, SettingError
from gclass.noise import Noise, NoiseModel
from gclass.noise.extent import check_narrower
from gclass.types import Floats

NoiseSetting = NoiseModel | Literal["replicates"] | None


class NoisyTrainingClassifier(ClassifierMixin, BaseEstimator):
    """What the two-class estimators for noisy training points share."""

    noise: NoiseSetting
    _most_axes: int
    __metadata_request__fit: ClassVar = {"groups": True}

    def predict(self, X: ArrayLike) -> np.ndarray:
        """The class of each clean point."""
        second = self.decision_function(X) > 0
        return self.classes_[second.astype(int)]

    def _training_classes(
        self, Z: ArrayLike, y: ArrayLike, groups: ArrayLike | None
    ) -> tuple[list[Floats], list[int]]:
        """Set `classes_` and `noise_`; return each class's points and number of samples."""
        points = self._points(Z, reset=True)
        self._check_axes(points.shape[1])
        labels = np.asarray(y)
        for name, given in (("y", y), ("groups", groups if groups is not None else y)):
            if np.shape(given) != (len(points),):
                raise InputError(
                    f"{name} needs one entry for each of {len(points)} points; "
                    f"got shape {np.shape(given)}."
                )
        check_labelled(labels)
        # Two comparisons find two classes faster than sorting a million labels.
        self.classes_ = np.unique(labels[[0, int(np.argmax(labels != labels[0]))]])
        members = [labels == name for name in self.classes_]
        counts = [int(np.count_nonzero(member)) for member in members]
        if len(counts) != 2 or sum(counts) != len(labels):
            raise InputError(
                f"Only binary classification is supported; y has {len(np.unique(labels))} "
                "class(es). Choose two, or use scikit-learn's OneVsOneClassifier."
            )
        if min(counts) < 2:
            raise InputError("Each class needs at least 2 points; one class has only 1 sample.")
        if groups is not None:
            counts = [len(np.unique(np.asarray(groups)[member])) for member in members]
        classes = [points.compress(member, axis=0) for member in members]
        self.noise_ = self._noise_of(points, groups)
        check_narrower(self.noise_, classes)
        return classes, counts

    def _check_axes(self, axes: int) -> None:
        """Refuse more dimensions than the method can work in."""
        if axes > self._most_axes:
            raise InputError(
                f"{type(self).__name__} works in at most {self._most_axes} dimensions; the points "
                f"have {axes}. Reduce them to fewer features, or use NoisyFDRClassifier for "
                "whole curves."
            )

    def _noise_of(self, points: Floats, groups: ArrayLike | None) -> NoiseModel:
        if self.noise is None:
            return Noise("gaussian", 0)
        if isinstance(self.noise, NoiseModel):
            return self.noise
        if isinstance(self.noise, str) and self.noise == "replicates":
            return Noise.from_replicates(points, groups)
        raise SettingError(
            f"noise must be a gclass.Noise, such as Noise('laplace', 0.1), or 'replicates' or "
            f"None; got {self.noise!r}."
        )

    def _points(self, X: ArrayLike, reset: bool = False) -> Floats:
        if not reset:
            check_is_fitted(self)
        try:
            return validate_data(self, X, reset=reset, dtype=np.float64)
        except ValueError as error:
            raise InputError(
                f"Points need one row each and a finite number per axis. {error}"
            ) from None

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.classifier_tags.multi_class = False
        return tags
