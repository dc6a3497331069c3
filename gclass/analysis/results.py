"""One rule on one study: the results that the pages, the report and Python all read."""

import math
from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, Self

import pandas as pd

from gclass.analysis import regions
from gclass.analysis.batches import Audit, audit_study, hold_out
from gclass.analysis.error import guesses, subgroups
from gclass.analysis.error.comparison import comparison_table, shuffled_errors
from gclass.analysis.error.headline import (
    Headline,
    count_headline,
    error_headline,
    share_headline,
)
from gclass.analysis.error.held_out import ErrorCurve, error_curve
from gclass.analysis.error.samples import differs_by_sample, pool_validation
from gclass.analysis.features import bands
from gclass.analysis.features.selection import Selection, pair_tests
from gclass.analysis.memory import Memory, Remember
from gclass.analysis.naming import curve_noun, error_name, pair_scope, rule_name, sample_noun
from gclass.analysis.settings import FDR_LEVELS, RULES, Settings
from gclass.analysis.training import Pair, Study
from gclass.analysis.validation import fitted_rule, level_path, levels_with, pick_level, validate
from gclass.audit import audited
from gclass.dataset import Dataset
from gclass.evaluate import by_sample as pooling
from gclass.evaluate.aims import Aims
from gclass.evaluate.interval import Estimate
from gclass.evaluate.outcome import Validation
from gclass.evaluate.path import FdrPath
from gclass.evaluate.prediction import gaussian_prediction
from gclass.prepare import Preparation
from gclass.types import Floats, Progress, no_progress

# At a laxer level, what passes is too often noise to be worth suggesting.
_LAXEST_SUGGESTED = 0.2


@dataclass(frozen=True, eq=False)
class Analysis:
    """What the Features, Regions and Error pages show of one rule, each computed on first use.

    Parameters
    ----------
    data : labelled curves, as read.
    settings : the preparation and the rule, with its level, wavelet and tests.
    aims : prevalences and a target, for the figures by sample.
    remember : keeps the slow results, as `remember(function, *arguments)`.

    Attributes
    ----------
    error : the balanced error by sample over all classes, with its interval.
    by_sample, by_curve : the held-out verdicts, as `validate_by_sample` and `cross_validate` give
        them. An FDR rule's scores are in standard deviations of its training fold's scores.

    Examples
    --------
    >>> import gclass
    >>> data = gclass.example("curves")
    >>> analysis = gclass.Analysis(data, gclass.Settings("linear"))
    >>> analysis.headline().label
    'Linear FDR rule, balanced error by curve'
    >>> analysis.selection(data.classes).count > 0
    True
    """

    data: Dataset
    settings: Settings = field(default_factory=Settings)
    aims: Aims = field(default_factory=Aims)
    remember: Remember = field(default_factory=Memory, repr=False)

    def with_rule(self, rule: str) -> Self:
        """The same study under another rule, on the same folds."""
        if rule == self.settings.rule:
            return self
        return replace(self, settings=replace(self.settings, rule=rule))

    @cached_property
    def study(self) -> Study:
        as_read = self.remember(audited, self.data)
        prepared = self.remember(Preparation.apply, self.settings.preparation, as_read)
        return self.remember(Study, prepared, self.settings.wavelet_for(prepared))

    @cached_property
    def by_curve(self) -> Validation:
        if self.settings.traits.has_level:
            return validate(self.study, self._acting, known=self.path)
        label = f"Validating: {self.settings.traits.title}"
        return self.remember(validate, self.study, self._acting, label=label)

    @cached_property
    def by_sample(self) -> pooling.SampleValidation:
        return self._pooled(self.by_curve)

    @cached_property
    def error(self) -> Estimate:
        return self.by_sample.error if self.differs_by_sample else _by_curve(self.by_curve)

    @property
    def differs_by_sample(self) -> bool:
        """Whether replicates or aims make the figures by sample other than those by curve."""
        return differs_by_sample(self.by_curve, self.aims)

    @cached_property
    def sample_noun(self) -> str:
        """What one verdict is about, such as "patient"."""
        return sample_noun(self.study.data)

    @property
    def curve_noun(self) -> str:
        """What one row is. Without replicates, that is a sample."""
        return self.sample_noun if self.study.data.groups is None else curve_noun(self.data)

    def subject(self, *, by_sample: bool) -> str:
        """What a chart or a table is of, as in "Adaptive rule, by patient"."""
        unit = self.sample_noun if by_sample else self.curve_noun
        return f"{rule_name(self.settings.rule)}, by {unit}"

    def headline(self) -> Headline:
        """The `error`, in the words that every page leads with."""
        return error_headline(self.study.data, self.settings.rule, self.aims, self.error)

    def selection(self, pair: Pair) -> Selection:
        """The FDR rule's features for two classes: `count`, `table()` and `discriminant()`."""
        asked = (self.study, pair, self.settings.variant)
        tests = self.remember(pair_tests, *asked, label="Testing features")
        return Selection(self.study, pair, self.settings, tests)

    def count_headline(self, pair: Pair | None) -> Headline:
        """How many features the FDR rule selects for a pair, or for any pair."""
        scope = ", any pair" if pair is None else self._this_pair
        return count_headline(self.settings, self._count(pair), self.study.basis.size, scope)

    def emptiness(self, pair: Pair | None = None) -> guesses.Emptiness | None:
        """Why the held-out calls of a pair, or of all classes, are guesses; None if they aren't."""
        if pair not in self._emptiness:
            found = self._guessing(pair)
            laxer = [each for each in FDR_LEVELS if self.settings.fdr < each <= _LAXEST_SUGGESTED]
            mending = (level for level in laxer if not self._at(level)._guessing(pair))
            self._emptiness[pair] = found and found._replace(level=next(mending, None))
        return self._emptiness[pair]

    def selects_nothing(self, pair: Pair | None) -> bool:
        """Whether this is an FDR rule without a feature for the pair, or for any pair."""
        return self.settings.traits.has_level and not self._count(pair)

    @property
    def fitted(self) -> Any:
        """The rule, fitted to all the curves."""
        return self.remember(fitted_rule, self.study.data, self._acting)

    def bands(self, pair: Pair) -> bands.EvidenceBands:
        """As `evidence_bands` gives them. Another level only weighs them again."""
        found = self.remember(bands.find_bands, self.study, pair)
        return bands.pair_bands(self.study, pair, self._acting, found, lambda: self.fitted)

    def candidates(self, pair: Pair | None) -> regions.Candidates:
        """The features that a plane can show, the strongest first."""
        return self.remember(regions.candidates, self.study, pair, self._acting)

    def feature_plane(
        self, pair: Pair | None, features: tuple[int, int] | None = None
    ) -> regions.Regions:
        """A pair, or all classes, on two features; by default the strongest. See its `table()`."""
        across, upward = features or self.candidates(pair).choices[:2]
        return regions.feature_regions(
            self.study, pair, self.by_curve, (across, upward), self.settings.quadratic
        )

    def score_plane(self, pair: Pair | None) -> regions.Regions:
        """The same on two scores."""
        used = self.candidates(pair).used
        return regions.score_regions(self.study, pair, self.by_curve, used, self.settings.quadratic)

    @property
    def fdr_rule(self) -> Self:
        """This analysis if its rule has an FDR level, else that of the usual FDR rule."""
        return self if self.settings.traits.has_level else self.with_rule(Settings.rule)

    @cached_property
    def path(self) -> FdrPath:
        """The `fdr_rule`'s held-out predictions at the standard levels, and at its own."""
        settings = self.fdr_rule.settings
        asked = (self.study, settings.quadratic, settings.variant, *self._odd_levels)
        return self.remember(level_path, *asked, label="Validating every FDR level")

    def error_by_level(self, pair: Pair) -> ErrorCurve:
        """The `fdr_rule`'s error along its `path`, and one pair's beside it. See its `table()`."""
        own, path = self.fdr_rule, self.path
        rule = (own.settings.quadratic, own.settings.variant)
        # Only what the result follows from is in the key, so that it outlasts this process.
        key = (self.study, rule, self.aims, self._odd_levels)
        errors = self.remember(_errors, *key, path=path, judge=own._error_of, label="Pooling")
        return self.remember(_error_curve, pair, *key, path=path, errors=errors)

    def chosen_level(self) -> tuple[float, Estimate]:
        """The best FDR level, and the `error` of making that choice afresh inside each fold."""
        asked = (self.study, self.settings.quadratic, self.settings.variant)
        choice = self.remember(pick_level, *asked, label="Choosing inside each fold")
        return choice.level, self._error_of(choice.validation)

    def prediction_headline(self, pair: Pair) -> Headline:
        """A pair's balanced error if its held-out scores were Gaussian, beside the observed one."""
        label = f"{rule_name(self.settings.rule)}, Gaussian prediction{self._this_pair}"
        predicted = gaussian_prediction(*self.by_curve.pair_scores(*pair)).error
        if math.isnan(predicted) or self.emptiness(pair):
            return Headline(label, "–", "too few held-out scores")
        note = f"balanced, by {self.curve_noun}"
        if self.differs_by_sample or self._this_pair:
            seen = self.by_curve.pair(*pair).balanced_error
            note += f"; observed {seen:.1%}"
        return Headline(label, f"{predicted:.1%}", note)

    def score_headlines(self, pair: Pair) -> list[Headline]:
        """A pair's figures by curve: its error, unless that is the `headline`, and its AUC."""
        if self.emptiness(pair):
            return []
        result = self.by_curve.pair(*pair)
        apart = gaussian_prediction(*self.by_curve.pair_scores(*pair)).separation
        note = "" if math.isnan(apart) else f"scores {apart:.2f} deviations apart"
        auc = Headline(f"AUC by {self.curve_noun}{self._this_pair}", f"{result.auc:.3f}", note)
        if not (self.differs_by_sample or self._this_pair):
            return [auc]
        label = error_name(self.study.data, by_sample=False).capitalize() + self._this_pair
        return [share_headline(label, Estimate(result.balanced_error, *result.interval)), auc]

    def sample_headlines(self) -> list[Headline]:
        """Of two classes, the sensitivity and the specificity."""
        if len(self.study.data.classes) > 2 or self.emptiness():
            return []
        name, unit = self.by_sample.positive, self.sample_noun
        own = self.by_sample.classes[name]
        return [
            share_headline(f"Sensitivity for {name}, by {unit}", own.sensitivity),
            share_headline(f"Specificity, by {unit}", own.specificity),
        ]

    def across(self, column: str) -> pooling.SampleValidation:
        """The verdicts when each site, batch or day of a column is left out in turn."""
        if column not in self._across:
            held_out = hold_out(self.study, self.settings, column, remember=self.remember)
            self._across[column] = self._pooled(held_out)
        return self._across[column]

    def across_headline(self, column: str) -> Headline:
        label = f"Across {column}, balanced, by {self.sample_noun}"
        return share_headline(label, self.across(column).error)

    def covariates_headline(self, columns: Sequence[str]) -> Headline:
        """The error of `covariates_alone`."""
        alone = self.remember(subgroups.study_covariates, self.study, tuple(columns), self.aims)
        return share_headline(f"Covariates alone, balanced, by {self.sample_noun}", alone.error)

    @cached_property
    def audit(self) -> Audit:
        """The audit's findings, with this rule's error across batches."""
        return audit_study(self.study, self.settings, aims=self.aims, remember=self.remember)

    def comparison(self) -> pd.DataFrame:
        """A row for each rule: its `error`, and its errors by curve."""
        rules = {rule.title: self.with_rule(name) for name, rule in RULES.items()}
        found = {title: (own.error, own.by_curve) for title, own in rules.items()}
        return comparison_table(self.study.data, found, self.differs_by_sample)

    def shuffled_errors(self, count: int) -> Floats:
        """The balanced errors by curve of so many validations on shuffled labels."""
        return self.remember(shuffled_errors, self.study, self._acting, count, label="Shuffling")

    @property
    def _acting(self) -> Settings:
        return self.settings.for_rule(self.settings.rule)

    @property
    def _odd_levels(self) -> tuple[tuple[float, ...], ...]:
        """The path's levels as a further argument, unless they are the standard ones."""
        level = self.settings.fdr
        return () if level in FDR_LEVELS else (levels_with(level),)

    @property
    def _this_pair(self) -> str:
        return pair_scope(self.study.data)

    @cached_property
    def _emptiness(self) -> dict[Pair | None, guesses.Emptiness | None]:
        return {}

    @cached_property
    def _across(self) -> dict[str, pooling.SampleValidation]:
        return {}

    def _at(self, level: float) -> Self:
        return replace(self, settings=replace(self.settings, fdr=level))

    def _count(self, pair: Pair | None) -> int:
        return self.candidates(None).selected if pair is None else self.selection(pair).count

    def _guessing(self, pair: Pair | None) -> guesses.Emptiness | None:
        classes = self.study.data.classes
        if not self.settings.traits.has_level:
            return None
        if pair is None and len(classes) > 2:
            return guesses.guessed_classes(self.settings, self.by_curve)
        return guesses.guessed_pair(self.selection(pair or (classes[0], classes[1])), self.by_curve)

    def _pooled(self, held_out: Validation) -> pooling.SampleValidation:
        return pool_validation(self.study, held_out, self.aims, self.remember)

    def _error_of(self, held_out: Validation) -> Estimate:
        if differs_by_sample(held_out, self.aims):
            return self._pooled(held_out).error
        return _by_curve(held_out)


def _by_curve(held_out: Validation) -> Estimate:
    return Estimate(held_out.balanced_error, *held_out.interval)


def _errors(
    *_key: Hashable,
    path: FdrPath,
    judge: Callable[[Validation], Estimate],
    progress: Progress = no_progress,
) -> list[Estimate]:
    errors = []
    for held_out in path.validations:
        errors.append(judge(held_out))
        progress(len(errors) / len(path.levels))
    return errors


def _error_curve(
    pair: Pair,
    study: Study,
    rule: tuple[bool, str],
    *_key: Hashable,
    path: FdrPath,
    errors: list[Estimate],
) -> ErrorCurve:
    return error_curve(study, path, pair, *rule, errors)
