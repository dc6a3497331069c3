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
    bounds_on,
    excess_lower_bound,
    limiting_learning_error,
    offset_ratio,
    tightest,
)
from gclass.theory.high_dimension import (
    mean_difference_bound,
    mean_offset_term,
    offset_deviation,
    pseudo_inverse_bound,
    small_offset_probability,
    thresholding_rate,
)
from gclass.theory.inequalities import sign_change_bound, small_ball_bounds, tail_levels
from gclass.theory.quadratic import (
    Gaussian,
    QuadraticErrors,
    QuadraticRule,
    Simulated,
    bayes_rule,
    perturbation_size,
    quadratic_errors,
    simulated_learning_error,
)
from gclass.theory.quadratic_form import QuadraticForm

__all__ = [
    "AffineErrors",
    "AffineGeometry",
    "Bound",
    "Gaussian",
    "QuadraticErrors",
    "QuadraticForm",
    "QuadraticRule",
    "Simulated",
    "affine_bounds",
    "affine_errors",
    "affine_geometry",
    "angle_bound",
    "bayes_risk",
    "bayes_rule",
    "bounds_on",
    "class_errors",
    "excess_lower_bound",
    "limiting_learning_error",
    "mean_difference_bound",
    "mean_offset_term",
    "offset_deviation",
    "offset_ratio",
    "perturbation_size",
    "pseudo_inverse_bound",
    "quadratic_errors",
    "sign_change_bound",
    "simulated_learning_error",
    "small_ball_bounds",
    "small_offset_probability",
    "tail_levels",
    "thresholding_rate",
    "tightest",
    "total_variation",
]
