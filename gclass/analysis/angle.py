"""The linear rule's angle α for one pair of classes: modelled, estimated and, if known, true."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from gclass import theory
from gclass.analysis.settings import FDR_LEVELS
from gclass.analysis.training import Pair, Study, labels_of, training_set
from gclass.dataset import Dataset, counted
from gclass.errors import check_option
from gclass.evaluate.identifiability import (
    SeparationEstimate,
    achieved_separation,
    estimate_separation,
)
from gclass.evaluate.outcome import PairResult
from gclass.evaluate.path import fdr_path
from gclass.evaluate.twin import LearningCurve, Twin, TwinPath, twin_path
from gclass.rules import fit_rules
from gclass.simulate.curves import Truth
from gclass.types import Floats, Progress, no_progress

_COIN = 0.495
_BOUNDED = {
    "excess": "Excess: error above the Bayes error",
    "learning_error": "Learning error: wrong where the best rule is right",
}


@dataclass(frozen=True)
class Observed:
    """What held-out curves say about the linear rule of one pair, by FDR level."""

    results: dict[float, PairResult]
    achieved: dict[float, float]
    estimate: SeparationEstimate

    def alpha(self, fdr: float) -> float:
        """The direct estimate of α; NaN where r is not identifiable or nothing is selected."""
        return self.estimate.alpha(self.achieved[fdr])


def pair_curves(data: Dataset, pair: Pair) -> Dataset:
    """The curves of two classes."""
    check_option("class", pair[0], data.classes)
    check_option("class", pair[1], [name for name in data.classes if name != pair[0]])
    rows = np.isin(labels_of(data), pair)
    return training_set(data if rows.all() else data.take(rows))


def pair_twin(
    data: Dataset,
    wavelet: str | None,
    pair: Pair,
    variant: str = "exact",
    sizes: tuple[float, ...] = (1.0,),
    progress: Progress = no_progress,
) -> TwinPath:
    """The twin of two classes at all of `FDR_LEVELS`."""
    curves = pair_curves(data, pair)
    return twin_path(
        curves.values,
        labels_of(curves),
        FDR_LEVELS,
        curves.groups,
        wavelet=wavelet,
        variant=variant,
        sizes=sizes,
        progress=progress,
    )


def observe_pair(
    data: Dataset,
    wavelet: str | None,
    pair: Pair,
    variant: str = "exact",
    progress: Progress = no_progress,
) -> Observed:
    """Validate the linear rule on two classes at all of `FDR_LEVELS`, and estimate their r."""
    study = Study(pair_curves(data, pair), wavelet)
    path = fdr_path(
        study.coefficients,
        labels_of(study.data),
        FDR_LEVELS,
        study.data.groups,
        wavelet=None,
        quadratic=False,
        variant=variant,
        progress=progress,
    )
    validations = {level: path.at(level) for level in FDR_LEVELS}
    return Observed(
        {level: each.pair(*pair) for level, each in validations.items()},
        {
            level: achieved_separation(*each.pair_scores(*pair))
            for level, each in validations.items()
        },
        estimate_separation(study.features, study.codes, study.data.groups),
    )


def true_angles(
    study: Study, pair: Pair, truth: Truth, variant: str = "exact"
) -> dict[float, float]:
    """The exact α, by FDR level, of the linear rule fitted to simulated curves; NaN when empty."""
    levels = np.array(FDR_LEVELS)
    rules = fit_rules(study.moments, study.pair_codes(pair)[None], levels, False, variant)
    weights = np.zeros((len(levels), study.basis.size))
    weights[rules.level, rules.feature] = rules.linear
    fitted = study.basis.to_curve(weights.cumsum(axis=0))

    factors, noise = truth.factors, truth.noise_variance
    difference = truth.means[pair[1]] - truth.means[pair[0]]
    # C⁻¹m by Woodbury's identity, up to the factor 1/noise, which no angle depends on.
    inner = factors @ factors.T + noise * np.eye(len(factors))
    optimal = difference - np.linalg.solve(inner, factors @ difference) @ factors

    def times_covariance(rows: Floats) -> Floats:
        return rows @ factors.T @ factors + noise * rows

    alpha = theory.affine_geometry(times_covariance, optimal, fitted).alpha
    return dict(zip(FDR_LEVELS, alpha.tolist(), strict=True))


def error_ceiling(twin: Twin) -> float:
    """The Bayes error plus the upper bound on the excess; NaN where a coin would do as well."""
    ceiling = twin.bayes_error + twin.bounds["excess"].upper
    return ceiling if ceiling < _COIN else np.nan


def bounds_table(twin: Twin) -> pd.DataFrame:
    """The twin's excess and learning error in per cent, between their tightest bounds."""
    return pd.DataFrame(
        {
            "Quantity": title,
            "Lower bound (%)": 100 * twin.bounds[quantity].lower,
            "Exact (%)": 100 * twin.bounds[quantity].exact,
            "Upper bound (%)": 100 * twin.bounds[quantity].upper,
            "Note": "upper bound vacuous" if np.isnan(error_ceiling(twin)) else "",
        }
        for quantity, title in _BOUNDED.items()
    )


def fit_statement(twin: Twin, observed: PairResult) -> str:
    """Whether the twin's error and the observed one agree within their intervals."""
    figures = (
        f"it predicts {percent_range(twin.error_range)} error, and held-out curves show "
        f"{percent_range(observed.interval)}"
    )
    if twin.agrees_with(observed.interval):
        return f"The Gaussian model is consistent with these data: {figures}."
    return (
        f"The Gaussian model does not fit these data: {figures}. Trust the observed error, and "
        "read the angle, the bounds and the learning curve as rough guides only."
    )


def growth_statement(curve: LearningCurve, target: float) -> str:
    """How many more samples the twin needs for an error of at most `target`."""
    more = curve.more_samples_for(target)
    if more is None:
        return (
            f"Even {curve.sizes[-1]:g} times as many samples would leave about "
            f"{curve.errors[-1]:.1%} error. Try another FDR level, preparation or rule."
        )
    if more == 0:
        return f"The present samples already reach {target:.1%} error."
    rounded = int(float(f"{more:.2g}"))
    return (
        f"About {counted(rounded, 'more sample', 'more samples')}, shared between the two classes "
        f"as now, would bring the error to {target:.1%}."
    )


def degrees(angle: float) -> str:
    """An angle in radians as "54°", or a dash when there is none."""
    return "–" if np.isnan(angle) else f"{np.degrees(angle):.0f}°"


def degree_range(angles: tuple[float, float]) -> str:
    """Two angles in radians as "48–61°"."""
    return f"{np.degrees(angles[0]):.0f}–{degrees(angles[1])}"


def percent_range(fractions: tuple[float, float]) -> str:
    """Two fractions as "4.8–6.1%"."""
    return f"{100 * fractions[0]:.1f}–{fractions[1]:.1%}"
