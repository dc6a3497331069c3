"""Missing values of named features."""

import numpy as np

from gclass.types import Floats


def typical_values(training: Floats) -> Floats:
    """Each column's median over the rows that have it, or 0 where none has."""
    missing = np.isnan(training)
    if not missing.any():
        return np.median(training, axis=0)
    return np.nanmedian(np.where(missing.all(axis=0), 0, training), axis=0)


def fill_gaps(features: Floats, typical: Floats) -> Floats:
    """The features with each NaN replaced by its column's typical value."""
    missing = np.isnan(features)
    return np.where(missing, typical, features) if missing.any() else features
