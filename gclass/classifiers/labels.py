"""Checking the labels that a classifier is about to learn."""

import numpy as np
from numpy.typing import ArrayLike
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_consistent_length

from gclass.dataset import check_labelled
from gclass.errors import InputError
from gclass.types import Ints


def encode_labels(labels: np.ndarray, groups: ArrayLike | None) -> tuple[np.ndarray, Ints]:
    """The classes, of which there must be two or more, and each row's place among them."""
    check_labelled(labels)
    check_classification_targets(labels)
    check_consistent_length(labels, groups)
    classes, codes = np.unique(labels, return_inverse=True)
    if len(classes) < 2:
        raise InputError("The training curves are all of one class; two or more are needed.")
    return classes, codes
