"""The FDR rules, the adaptive rule and PLS-DA on the same folds."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import partial

import numpy as np
import pandas as pd

from gclass.analysis.error.samples import differs_by_sample, pool
from gclass.analysis.naming import error_name
from gclass.analysis.settings import RULES, Settings
from gclass.analysis.training import Study
from gclass.analysis.validation import validate
from gclass.dataset import Dataset
from gclass.errors import SettingError
from gclass.evaluate.aims import Aims
from gclass.evaluate.by_sample import SampleValidation
from gclass.evaluate.interval import Estimate
from gclass.evaluate.outcome import Validation
from gclass.evaluate.permutation import p_value, shuffled_labels
from gclass.parallel import mapped
from gclass.types import Floats, Ints, Progress, no_progress

MOST_PERMUTATIONS = 10_000
BY_SAMPLE = ["By sample", "By sample from", "By sample to"]


@dataclass(frozen=True, eq=False)
class Comparison:
    """Each rule's held-out predictions by its title and, after a permutation test, its p-value.

    Those are by curve. `by_sample` is filled where replicates or aims make it differ.
    """

    validations: Mapping[str, Validation]
    p_values: Mapping[str, float] = field(default_factory=dict)
    by_sample: Mapping[str, SampleValidation] = field(default_factory=dict)

    def table(self) -> pd.DataFrame:
        """One row per rule."""
        rows = [
            (title, held_out.balanced_error, *held_out.interval, held_out.error)
            for title, held_out in self.validations.items()
        ]
        columns = ["Rule", "Balanced error", "Interval from", "Interval to", "Error"]
        table = pd.DataFrame(rows, columns=columns)
        if self.by_sample:
            table[BY_SAMPLE] = [tuple(each.error) for each in self.by_sample.values()]
        if not all(held_out.confusion.sum(axis=1).all() for held_out in self.validations.values()):
            table = table[["Rule", "Error"]]  # Without one of the classes, nothing is balanced.
        if self.p_values:
            table["p-value"] = table["Rule"].map(self.p_values)
        return table


def comparison_table(
    data: Dataset, rules: Mapping[str, tuple[Estimate, Validation]], differs_by_sample: bool
) -> pd.DataFrame:
    """Each rule's headline error and interval and then its errors by curve, named in full."""
    by_sample, by_curve = (error_name(data, by_sample=each).capitalize() for each in (True, False))
    rows = [(title, *error) for title, (error, _) in rules.items()]
    table = pd.DataFrame(rows, columns=["Rule", by_sample, "Interval from", "Interval to"])
    if differs_by_sample:
        title = by_curve + ", before prevalences or a target" * (by_curve == by_sample)
        table[title] = [held_out.balanced_error for _, held_out in rules.values()]
    unbalanced = by_curve.replace("Balanced error", "Error") + ", not balanced"
    return table.assign(**{unbalanced: [held_out.error for _, held_out in rules.values()]})


def compare_rules(
    data: Dataset,
    settings: Settings,
    permutations: int = 0,
    progress: Progress = no_progress,
    *,
    test: Dataset | None = None,
    validation: Validation | None = None,
    aims: Aims | None = None,
) -> Comparison:
    """Validate every rule on the same folds.

    Parameters
    ----------
    data : prepared curves.
    settings : the level, tests and wavelet of the rules that take them.
    permutations : how often to repeat it all on shuffled labels, for a p-value.
    progress : called with the fraction done.
    test : prepared curves to judge the rules on, in place of folds.
    validation : that of `settings.rule`, if it is already made.
    aims : prevalences and a target, for the figures by sample.

    Returns
    -------
    A `Comparison`: `validations`, `by_sample` and `p_values` by the rule's title, and `table()`.

    Examples
    --------
    >>> import gclass
    >>> data = gclass.Dataset([[0, 1], [1, 1], [8, 2], [9, 3]], labels=list("aabb"))
    >>> list(gclass.compare_rules(data, gclass.Settings()).validations)
    ['Linear FDR', 'Quadratic FDR', 'Adaptive', 'PLS-DA']
    """
    if not 0 <= permutations <= MOST_PERMUTATIONS:
        raise SettingError(
            f"permutations must be from 0 to {MOST_PERMUTATIONS:,}; got {permutations}."
        )
    if permutations and test is not None:
        raise SettingError("Permutations shuffle a cross-validation, so they take no test set.")
    study = Study(data, settings.wavelet_for(data))
    aims = aims or Aims()
    validations, p_values, by_sample = {}, {}, {}
    for number, (name, rule) in enumerate(RULES.items()):
        stage, own = _part(progress, number, len(RULES)), settings.for_rule(name)
        known = validation if name == settings.rule else None
        held_out = validate(study, own, _part(stage, 0, permutations + 1), test=test, known=known)
        validations[rule.title] = held_out
        if differs_by_sample(held_out, aims):
            by_sample[rule.title] = pool(study, own, test, held_out, aims)
        if permutations:
            errors = shuffled_errors(study, own, permutations, stage)
            p_values[rule.title] = p_value(held_out.balanced_error, errors)
    return Comparison(validations, p_values, by_sample)


def shuffled_errors(
    study: Study, settings: Settings, count: int, progress: Progress = no_progress
) -> Floats:
    """A rule's balanced errors on shuffled labels; folds and tuning are redone each time.

    Each shuffle is split once. That scatters more than a median, so small p-values err upwards.
    """
    data = study.data
    labellings = list(shuffled_labels(study.codes.astype(np.int8), data.groups, count))
    error = partial(_shuffled_error, data, study.wavelet, settings)
    return np.array(mapped(error, labellings, progress, nbytes=data.values.nbytes))


def _shuffled_error(data: Dataset, wavelet: str | None, settings: Settings, codes: Ints) -> float:
    shuffled = replace(data, labels=np.array(data.classes)[codes])
    return validate(Study(shuffled, wavelet, repeats=1), settings).balanced_error


def _part(progress: Progress, number: int, parts: int) -> Progress:
    return lambda fraction: progress((number + fraction) / parts)
