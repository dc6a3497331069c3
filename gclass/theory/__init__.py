"""Exact errors and bounds for two Gaussian classes."""

from gclass.theory.affine import (
    AffineErrors,
    AffineGeometry,
    affine_errors,
    affine_geometry,
    bayes_risk,
    class_errors,
    total_variation,
)
from gclass.theory.bounds import (
    Bound,
    affine_bounds,
    angle_bound,
    excess_lower_bound,
    limiting_learning_error,
    offset_ratio,
    tightest,
)

__all__ = [
    "AffineErrors",
    "AffineGeometry",
    "Bound",
    "affine_bounds",
    "affine_errors",
    "affine_geometry",
    "angle_bound",
    "bayes_risk",
    "class_errors",
    "excess_lower_bound",
    "limiting_learning_error",
    "offset_ratio",
    "tightest",
    "total_variation",
]
