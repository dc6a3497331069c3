"""Lesson: why Fisher's rule fails when features outnumber curves, and what thresholding repairs."""

from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from gclass import theory
from gclass.lessons.presets import Preset
from gclass.lessons.sparse_model import (
    MOST_CURVES,
    MOST_FEATURES,
    REPEATS,
    SparseModel,
    TrainingSets,
    draw_training_sets,
)
from gclass.rules import fit_rules, mean_test
from gclass.rules.known_covariance import WhitenedDifference, whitened_difference
from gclass.types import Bools, Floats, Progress, no_progress

FISHER = "Fisher"
DIAGONAL = "Diagonal"
FDR = "FDR"
MEAN_DIFFERENCE = "Mean difference, known C"
UNIVERSAL = "Universal threshold, known C"
KNOWN_FDR = "FDR, known C"
PRACTICAL = (FISHER, DIAGONAL, FDR)
THRESHOLDED = (FDR, UNIVERSAL, KNOWN_FDR)

STOPS: dict[str, tuple[Any, ...]] = {
    "p": (10, 20, 35, 48, 70, 100, 200, 400, MOST_FEATURES),
    "n": (5, 10, 15, 25, 40, 60, MOST_CURVES),
    "informative": (1, 3, 10, 30, 100, 300, MOST_FEATURES),
    "correlation": (0.0, 0.1, 0.3, 0.5, 0.7, 0.8, 0.9),
}
NAMES = {
    "p": "Features p",
    "n": "Curves per class",
    "informative": "Informative features",
    "correlation": "Correlation",
}
LEVELS = (0.01, 0.02, 0.05, 0.1, 0.2, 0.3, 0.5)


@dataclass(frozen=True)
class DimensionSetup:
    p: int = MOST_FEATURES
    n: int = 25
    informative: int = 10
    correlation: float = 0.0
    r: float = 4.0
    fdr: float = 0.05
    along: str = "p"
    seed: int = 0

    @property
    def model(self) -> SparseModel:
        return SparseModel(self.p, self.n, self.informative, self.correlation, self.r)

    @property
    def position(self) -> float:
        return getattr(self, self.along)

    @property
    def whole_sweep(self) -> "DimensionSetup":
        """The same for every position on the sweep, so that one result serves them all."""
        return replace(self, **{self.along: STOPS[self.along][0]})


PRESETS = [
    Preset(
        "Fisher's rule fails",
        "**Ten features matter; the rest are noise.** Fisher's rule collapses at p = 48, where 50 "
        "curves only just determine the covariance that it inverts. It recovers a little, then "
        "drifts towards guessing. The FDR (false discovery rate) rule keeps only the features that "
        "pass a test, so its angle to the best direction stays small.",
        DimensionSetup(),
        "Where will the peak be with 40 curves per class?",
    ),
    Preset(
        "Many faint features",
        "**Here thresholding loses.** The same separation is spread over more and more features. "
        "Soon none stands out alone and the FDR rule keeps nothing, while the diagonal rule still "
        "adds up their faint evidence.",
        DimensionSetup(informative=300, along="informative"),
        "Does a higher FDR level rescue the FDR rule?",
    ),
    Preset(
        "Correlated features",
        "**With few features and many curves, Fisher wins.** It learns the correlation and cancels "
        "the shared noise. The diagonal and FDR rules treat features one by one and cannot, unless "
        "they are told the covariance C.",
        DimensionSetup(p=20, n=100, correlation=0.8, along="correlation"),
        "At what p does Fisher's rule lose its lead?",
    ),
    Preset(
        "More curves",
        "**What do more curves buy?** The FDR rule does little until single features pass its "
        "test, then drops to the best possible error. Fisher's rule first gains, then gets *worse* "
        "as the number of curves nears the number of features.",
        DimensionSetup(p=100, n=40, along="n"),
        "How many curves does the FDR rule need?",
    ),
]


@dataclass(frozen=True)
class Sweep:
    """Every rule's exact errors on each training set, while one setting runs through its stops."""

    outcomes: pd.DataFrame
    """A row per position, rule and repeat. `degrees` is NaN for a rule that kept nothing."""
    limits: pd.DataFrame
    """By position and rule: the lower bound on the mean learning error, or the FDR rule's rate."""

    def repeats(self, rule: str, column: str) -> Floats:
        """One rule's column as (positions, repeats)."""
        values = self.outcomes[column].to_numpy()[self.outcomes["rule"] == rule]
        return values.reshape(-1, REPEATS)


def sweep(setup: DimensionSetup, progress: Progress = no_progress) -> Sweep:
    positions = _positions(setup)
    models = [replace(setup.model, **{setup.along: position}) for position in positions]
    sets = draw_training_sets(models, setup.seed, progress)
    tables = {at: _outcomes(each, setup.fdr) for at, each in zip(positions, sets, strict=True)}
    outcomes = pd.concat(tables, names=["position"]).reset_index("position").reset_index(drop=True)
    return Sweep(outcomes, pd.DataFrame([_limits(model) for model in models], index=positions))


def _positions(setup: DimensionSetup) -> list[Any]:
    """The stops, and Fisher's worst case: as many features as residual degrees of freedom."""
    stops = STOPS[setup.along]
    worst = {"p": 2 * setup.n - 2, "n": setup.p // 2 + 1}.get(setup.along, stops[0])
    return sorted({*stops, min(max(worst, stops[0]), stops[-1])})


def _known_covariance(sets: TrainingSets) -> WhitenedDifference:
    (first, second), model = sets.classes, sets.model
    whiten = partial(model.times_covariance, power=-0.5)
    return whitened_difference(second.mean - first.mean, whiten, model.n, model.n)


def _outcomes(sets: TrainingSets, fdr: float) -> pd.DataFrame:
    (first, second), model, known = sets.classes, sets.model, _known_covariance(sets)
    pairs = np.arange(2 * REPEATS).reshape(-1, 2)
    terms = fit_rules(sets.moments, pairs, np.array([fdr]), quadratic=False)
    thresholded = np.zeros_like(first.mean)
    thresholded[terms.pair, terms.feature] = terms.linear
    diagonal = (second.mean - first.mean) / (first.variance + second.variance)
    everything = np.ones(first.mean.shape, dtype=bool)
    midpoint = (first.mean + second.mean) / 2

    def with_known_centre(selection: Bools) -> tuple[Floats, Floats, Bools]:
        return known.direction(selection), np.zeros_like(midpoint), selection

    rules = {
        FISHER: (sets.fisher, midpoint, everything),
        DIAGONAL: (diagonal, midpoint, everything),
        FDR: (thresholded, midpoint, thresholded != 0),
        MEAN_DIFFERENCE: with_known_centre(everything),
        UNIVERSAL: with_known_centre(known.universal_selection()),
        KNOWN_FDR: with_known_centre(known.fdr_selection(fdr)),
    }
    directions, centres, kept = (np.vstack(part) for part in zip(*rules.values(), strict=True))
    optimal = model.times_covariance(model.gap, -1)
    geometry = theory.affine_geometry(model.times_covariance, optimal, directions, centres)
    errors = theory.affine_errors(*geometry)
    return pd.DataFrame(
        {
            "rule": np.repeat(list(rules), REPEATS),
            "degrees": np.degrees(geometry.alpha),
            "risk": errors.risk,
            "excess": errors.excess,
            "learning_error": errors.learning_error,
            "true": np.sum(kept & model.matters, axis=1),
            "false": np.sum(kept & ~model.matters, axis=1),
        }
    )


def _limits(model: SparseModel) -> dict[str, float]:
    r, n, p = model.r, model.n, model.p
    radius = np.abs(model.times_covariance(model.gap, -0.5)).sum()
    return {
        FISHER: np.nan if model.correlation else float(theory.pseudo_inverse_bound(r, 2 * n, p)),
        MEAN_DIFFERENCE: float(theory.mean_difference_bound(r, n / 2, p)),
        KNOWN_FDR: float(theory.thresholding_rate(r, radius, 1, np.sqrt(2 / n), p)),
    }


def summary(result: Sweep, position: float) -> pd.DataFrame:
    """Each rule's means over the repeats at one position, by rule."""
    rows = result.outcomes[result.outcomes["position"] == position]
    rows = rows.assign(empty=rows["degrees"].isna()).drop(columns="position")
    return rows.groupby("rule", sort=False).mean()


def readable(means: pd.DataFrame) -> pd.DataFrame:
    """A `summary` under headings for a reader."""
    headings = {
        "rule": "Rule",
        "risk": "Error",
        "learning_error": "Learning error",
        "degrees": "Angle α (°)",
        "true": "True discoveries",
        "false": "False discoveries",
        "empty": "Kept nothing",
    }
    rounded = means.round(3).round({"degrees": 0, "true": 1, "false": 1}).reset_index()
    return rounded[list(headings)].rename(columns=headings)


def false_discovery_shares(model: SparseModel, seed: int) -> dict[str, Floats]:
    """For each test, the false share of what it selects, (LEVELS, repeats); 0 if nothing."""
    (sets,) = draw_training_sets([model], seed)
    levels, known = np.array(LEVELS), _known_covariance(sets)

    def selections(variant: str) -> Bools:
        entry = mean_test(*sets.classes, variant).entry_levels(levels)
        return entry <= np.arange(len(levels))[:, None, None]

    tests = {
        FDR: selections("exact"),
        KNOWN_FDR: np.stack([known.fdr_selection(level) for level in levels]),
        "FDR, published normal test": selections("published"),
    }
    return {
        name: np.sum(kept & ~model.matters, axis=-1) / np.maximum(kept.sum(axis=-1), 1)
        for name, kept in tests.items()
    }
