"""Which coefficients tell two classes apart, where they lie, and how stable they are."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from gclass.analysis.error.headline import the_rule
from gclass.analysis.features.noise_floor import NoiseFloor, noise_floor
from gclass.analysis.settings import Settings
from gclass.analysis.training import Pair, Study
from gclass.dataset import Dataset
from gclass.evaluate.path import fold_features, hold_out
from gclass.mrs.metabolites import name_at
from gclass.prepare import in_folds
from gclass.rules import (
    Moments,
    adjusted_pvalues,
    fit_rules,
    mean_test,
    needs_deviations,
    variance_test,
)
from gclass.types import Bools, Floats, Ints, Progress, no_progress
from gclass.words import counted

KINDS = ("Linear", "Quadratic")
NOISE_FLOOR = "Noise floor"


@dataclass(frozen=True)
class PairTests:
    """Every feature's two tests, which no FDR level changes. Row 0 is means, row 1 variances.

    `statistic`, `pvalue` and `adjusted` are (2, size); `fold_adjusted` is (2, folds, size).
    Only the robust tests set a `noise_floor` apart.
    """

    statistic: Floats
    pvalue: Floats
    adjusted: Floats
    fold_adjusted: Floats
    noise_floor: NoiseFloor | None


def pair_tests(
    study: Study, pair: Pair, variant: str, progress: Progress = no_progress
) -> PairTests:
    """Test each feature on all of the pair's curves, and again without each fold."""
    codes = study.pair_codes(pair)

    def run(moments: Moments, lines: Ints) -> tuple[Floats, Floats]:
        first, second = moments[lines[:, codes[0]]], moments[lines[:, codes[1]]]
        tests = [test(first, second, variant) for test in (mean_test, variance_test)]
        return np.array([t.statistic for t in tests]), np.array([t.pvalues() for t in tests])

    statistic, pvalue = (
        part[:, 0] for part in run(study.moments, np.arange(len(study.moments))[None])
    )
    by_fold, robust = [], needs_deviations(True, variant)
    rows = study.codes, study.sample
    refit = fold_features(*in_folds(study.data), *rows, study.basis.wavelet)
    for held in hold_out(study.coefficients, *rows, study.fold, robust, refit):
        by_fold.append(adjusted_pvalues(run(held.moments, held.lines)[1]))
        progress((study.fold[held.rows].max() + 1) / (study.fold.max() + 1))
    floor = noise_floor(study, pair) if robust else None
    return PairTests(
        statistic, pvalue, adjusted_pvalues(pvalue), np.concatenate(by_fold, axis=1), floor
    )


@dataclass(frozen=True)
class Selection:
    """What one FDR level selects for one pair."""

    study: Study
    pair: Pair
    settings: Settings
    tests: PairTests

    @property
    def kinds(self) -> tuple[str, ...]:
        """The kinds of feature that the rule selects; they index the tests' rows."""
        return KINDS[: 1 + self.settings.quadratic]

    @cached_property
    def selected(self) -> Bools:
        """(kinds, size): which features pass which test."""
        return self.tests.adjusted[: len(self.kinds)] <= self.settings.fdr

    @property
    def count(self) -> int:
        """How many features are selected. One that passes both tests counts once."""
        return int(self.selected.any(axis=0).sum())

    @cached_property
    def ranked(self) -> tuple[Ints, Ints]:
        """The kind and the feature of each selection, strongest first."""
        kind, feature = np.nonzero(self.selected)
        order = np.lexsort(
            (-np.abs(self.tests.statistic[0, feature]), self.tests.pvalue[kind, feature])
        )
        return kind[order], feature[order]

    @property
    def noise_floor(self) -> NoiseFloor | None:
        """The difference in noise floor, if it passes at this level. It is no part of the rule."""
        floor = self.tests.noise_floor
        return floor if floor and floor.adjusted <= self.settings.fdr else None

    @property
    def lowest_level(self) -> float:
        """The lowest FDR level that selects anything; NaN when no feature can be tested."""
        return float(np.fmin.reduce(self.tests.adjusted[: len(self.kinds)], axis=None))

    def emptiness(self) -> str:
        """Why nothing is selected."""
        if np.isnan(self.lowest_level):
            return "No feature varies within both classes, so none can be tested."
        return (
            f"No feature passes at an FDR level of {self.settings.fdr:g}, so "
            f"{the_rule(self.settings.rule)} can only guess between {' and '.join(self.pair)}. "
            f"The first would pass at {self.lowest_level:.2g}."
        )

    def by_kind(self) -> str:
        """The count, split into parts that add up to it."""
        by_mean, by_variance = self.selected[0], self.selected[1:].any(axis=0)
        parts = {
            "in mean only" if self.settings.quadratic else "in mean": by_mean & ~by_variance,
            "in variance only": by_variance & ~by_mean,
            "in both": by_mean & by_variance,
        }
        said = ", ".join(f"{own.sum():,} {words}" for words, own in parts.items() if own.any())
        return f"{counted(self.count, 'feature differs', 'features differ')}: {said}."

    def overlooked(self) -> str:
        """A caution on features that cannot be tested though one class varies; else empty."""
        variance = self.study.moments.variance[self.study.pair_codes(self.pair)]
        count = int(np.sum((variance > 0).any(axis=0) & np.isnan(self.tests.pvalue[0])))
        if not count:
            return ""
        return (
            f"{counted(count, 'feature is', 'features are')} constant in one class only. The "
            f"{self.settings.variant} tests cannot judge such a feature, however telling."
        )

    def discriminant(self) -> Floats:
        """Each point's weight in the rule's linear part; positive favours the second class."""
        settings, lines = self.settings, self.study.pair_codes(self.pair)[None]
        levels = np.array([settings.fdr])
        rules = fit_rules(self.study.moments, lines, levels, settings.quadratic, settings.variant)
        basis = self.study.basis
        return basis.to_curve(np.bincount(rules.feature, rules.linear, basis.size).astype(float))

    def table(self) -> pd.DataFrame:
        """The selected features, strongest first, and then any difference in noise floor."""
        kind, feature = self.ranked
        study, basis, data = self.study, self.study.basis, self.study.data
        columns: dict[str, object] = {}
        if data.feature_names is not None:
            columns["Feature"] = np.array(data.feature_names)[feature]
        else:
            unit = f" ({data.unit})" if data.unit else ""
            low, high = study.position(basis.start[feature]), study.position(basis.stop[feature])
            columns |= {
                f"From{unit}": low,
                f"To{unit}": high,
                "Scale (points)": basis.scale[feature],
            }
            if data.acquisitions:
                columns["Metabolite"] = [name_at(*band) for band in zip(low, high, strict=True)]
        passed = self.tests.fold_adjusted[kind, :, feature] <= self.settings.fdr
        columns |= {
            "Kind": np.array(KINDS)[kind],
            "Statistic": self.tests.statistic[kind, feature],
            "Adjusted p-value": self.tests.adjusted[kind, feature],
            "Share of folds": passed.mean(axis=1),
        }
        table = pd.DataFrame(columns)
        if floor := self.noise_floor:
            # It lies at no place, so those cells stay empty.
            row = {
                "Kind": NOISE_FLOOR,
                "Statistic": floor.ratio**2,
                "Adjusted p-value": floor.adjusted,
            }
            row |= {name: "" for name in ("Feature", "Metabolite") if name in table}
            table = pd.DataFrame([*table.to_dict("records"), row], columns=table.columns)
        return table


def select_features(study: Study, pair: Pair, settings: Settings) -> Selection:
    """The selection in one step, for callers that look at one level only."""
    return Selection(study, pair, settings, pair_tests(study, pair, settings.variant))


def feature_label(study: Study, index: int) -> str:
    """A feature's name, with the metabolites that lie there in an MR spectrum."""
    name = study.feature_name(index)
    if not study.data.acquisitions:
        return name
    band = study.position(np.array([study.basis.start[index], study.basis.stop[index]]))
    return f"{name} ({metabolites})" if (metabolites := name_at(*band)) else name


def selected_features(data: Dataset, pair: Pair, settings: Settings | None = None) -> pd.DataFrame:
    """The table of the features that the FDR rule selects for two classes of prepared data.

    Parameters
    ----------
    data : prepared, labelled curves.
    pair : the two classes.
    settings : the rule, level, wavelet and tests; by default `Settings()`.

    Returns
    -------
    A DataFrame with a row per feature, strongest first: its place, kind and adjusted p-value.

    Examples
    --------
    >>> import gclass
    >>> data = gclass.example("curves")
    >>> table = gclass.selected_features(data, data.classes[:2])
    >>> bool(table["Adjusted p-value"].max() <= 0.01)
    True
    """
    settings = settings or Settings()
    return select_features(Study(data, settings.wavelet), pair, settings).table()
