"""The linear rule's angle α for one pair of classes: modelled, estimated and, if known, true."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from gclass import theory
from gclass.analysis.error.headline import Headline
from gclass.analysis.naming import error_name, pair_scope
from gclass.analysis.settings import FDR_LEVELS
from gclass.analysis.training import Pair, Study
from gclass.dataset import Dataset
from gclass.evaluate.identifiability import SeparationEstimate, estimate_separation
from gclass.evaluate.outcome import PairResult
from gclass.evaluate.path import FdrPath
from gclass.evaluate.prediction import gaussian_prediction
from gclass.evaluate.twin import Twin, TwinPath, twin_path
from gclass.evaluate.twin.results import MOST_EMPTY
from gclass.rules import fit_rules
from gclass.simulate.curves import Truth
from gclass.types import Floats, Ints, Progress, no_progress

_COIN = 0.495
_ANGLE = "Linear FDR rule, angle α"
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
    size: float
    """The folds' training size, at which the twin's error is comparable."""

    def alpha(self, fdr: float) -> float:
        """The direct estimate of α; NaN where r is not identifiable or nothing is selected."""
        return self.estimate.alpha(self.achieved[fdr] or np.nan)


def fold_size(study: Study, pair: Pair) -> float:
    """The share of the samples that the study's folds train on, at least two per class."""
    fewest = study.moments.count[study.pair_codes(pair)].min()
    return float(max(1 - 1 / (study.fold.max() + 1), 2 / fewest))


def pair_twin(
    study: Study,
    pair: Pair,
    variant: str = "robust",
    progress: Progress = no_progress,
    levels: tuple[float, ...] = FDR_LEVELS,
) -> TwinPath:
    """The twin of two classes at these levels, at full size and `fold_size`."""
    values, codes, sample = _pair_rows(study, pair, study.data.values)
    return twin_path(
        values,
        codes,
        levels,
        sample,
        wavelet=study.basis.wavelet,
        variant=variant,
        sizes=(fold_size(study, pair), 1.0),
        progress=progress,
    )


def observe_pair(study: Study, pair: Pair, linear_path: FdrPath) -> Observed:
    """One pair's part of the linear rule's held-out path, and the estimate of its r."""
    held_out = {level: linear_path.at(level) for level in linear_path.levels.tolist()}
    return Observed(
        results={level: each.pair(*pair) for level, each in held_out.items()},
        achieved={
            level: gaussian_prediction(*each.pair_scores(*pair)).separation
            for level, each in held_out.items()
        },
        estimate=estimate_separation(*_pair_rows(study, pair, study.features)),
        size=fold_size(study, pair),
    )


def _pair_rows(study: Study, pair: Pair, values: Floats) -> tuple[Floats, Ints, Ints | None]:
    """The values, codes 0 and 1, and samples of two classes."""
    first, second = study.pair_codes(pair)
    chosen = (study.codes == first) | (study.codes == second)
    rows = slice(None) if chosen.all() else chosen
    sample = None if study.data.groups is None else study.sample[rows]
    return values[rows], (study.codes[rows] == second).astype(int), sample


def true_angles(
    study: Study, pair: Pair, truth: Truth, variant: str = "robust"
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
        "read the angle and the bounds as rough guides only."
    )


def angle_headline(twin: Twin, data: Dataset) -> Headline:
    """α with its range, or that the data cannot pin it down. Pages and reports all word it so."""
    if np.isnan(twin.alpha):
        return no_angle("nothing is selected", data)
    label = _ANGLE + pair_scope(data)
    spread = "90% range {} to {}".format(*map(degrees, twin.alpha_range))
    if twin.pins_alpha:
        return Headline(label, degrees(twin.alpha), spread)
    return Headline(
        label, "Not pinned down", "mostly nothing is selected" if _seldom(twin) else spread
    )


def no_angle(reason: str, data: Dataset) -> Headline:
    """The headline where there is no α."""
    return Headline(_ANGLE + pair_scope(data), "–", reason)


def angle_statement(twin: Twin) -> str:
    """The same in full sentences, with the reason."""
    if np.isnan(twin.alpha):
        return "The linear FDR rule selects nothing at this level, so it has no boundary and no α."
    spread = "{} to {}".format(*map(degrees, twin.alpha_range))
    if twin.pins_alpha:
        return (
            f"The linear FDR rule's boundary is turned about {degrees(twin.alpha)} from the best "
            f"one (α, 90% range {spread}), in a Gaussian model of these data."
        )
    if _seldom(twin):
        return (
            "These data cannot pin α down: with slightly different samples, the linear FDR rule "
            f"mostly selects nothing at this level. When it does select, α is {spread}."
        )
    return (
        f"These data cannot pin α down: it may be anywhere from {spread} (90% range). They show "
        "how well the linear FDR rule does, but hardly how much better the best rule would do."
    )


def _seldom(twin: Twin) -> bool:
    return twin.empty_share > MOST_EMPTY


def bayes_headline(twin: Twin, data: Dataset) -> Headline:
    """The least error that any rule could have in the twin, with its range."""
    spread = "90% range {:.1%} to {:.1%}".format(*twin.bayes_range)
    label = f"Bayes rule, {error_name(data, by_sample=False)}{pair_scope(data)}"
    return Headline(label, f"{twin.bayes_error:.1%}", spread)


def degrees(angle: float) -> str:
    """An angle in radians as "54°", or a dash when there is none."""
    return "–" if np.isnan(angle) else f"{np.degrees(angle):.0f}°"


def degree_range(angles: tuple[float, float]) -> str:
    """Two angles in radians as "48–61°"."""
    return f"{np.degrees(angles[0]):.0f}–{degrees(angles[1])}"


def percent_range(fractions: tuple[float, float]) -> str:
    """Two fractions as "4.8–6.1%"."""
    if fractions[1] < 0.001:
        return "under 0.1%"
    return f"{100 * fractions[0]:.1f}–{fractions[1]:.1%}"
