"""Observed and predicted error, for the chosen rule and along the FDR levels."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from gclass.analysis.naming import error_name
from gclass.analysis.training import Pair, Study
from gclass.dataset import Dataset
from gclass.evaluate.interval import Estimate
from gclass.evaluate.outcome import Validation
from gclass.evaluate.path import FdrPath
from gclass.evaluate.prediction import gaussian_prediction
from gclass.rules import mean_test, variance_test
from gclass.types import Floats, Ints


@dataclass(frozen=True)
class ErrorCurve:
    """An FDR rule's held-out results at each level.

    Attributes
    ----------
    errors, name : (L, 3) the headline error with its interval, and what it is called.
    observed, pair_name : one pair's balanced error by curve, and what that is called.
    predicted, selected : that pair's Gaussian prediction, and how many features it has.
    """

    levels: Floats
    errors: Floats
    name: str
    observed: Floats
    pair_name: str
    predicted: Floats
    selected: Ints

    @property
    def has_own_pair(self) -> bool:
        """Whether the pair's error by curve is another figure than the headline."""
        return self.pair_name != self.name

    def table(self) -> pd.DataFrame:
        """A row for each level."""
        columns = {self.pair_name: self.observed} if self.has_own_pair else {}
        return pd.DataFrame(
            {"FDR level": self.levels}
            | dict(zip((self.name, "Interval from", "Interval to"), self.errors.T, strict=True))
            | columns
            | {"Gaussian prediction": self.predicted, "Features selected": self.selected}
        )


def error_curve(
    study: Study,
    path: FdrPath,
    pair: Pair,
    quadratic: bool,
    variant: str,
    by_sample: Sequence[Estimate] | None = None,
) -> ErrorCurve:
    """The results along a path whose levels ascend, with each level's error by sample if given."""
    data, validations = study.data, path.validations
    by_curve = [Estimate(each.balanced_error, *each.interval) for each in validations]
    errors = np.array(by_sample or by_curve)
    observed = np.array([each.pair(*pair).balanced_error for each in validations])
    predicted = [gaussian_prediction(*each.pair_scores(*pair)).error for each in validations]
    first, second = (study.moments[[code]] for code in study.pair_codes(pair))
    tests = (mean_test, variance_test)[: 1 + quadratic]
    entry = np.min([test(first, second, variant).entry_levels(path.levels) for test in tests], 0)
    selected = np.sum(entry <= np.arange(len(path.levels))[:, None], axis=1)
    name = error_name(data, by_sample=bool(by_sample)).capitalize()
    pair_name = error_name(data, by_sample=False).capitalize()
    if len(data.classes) > 2:
        name, pair_name = f"{name}, {len(data.classes)} classes", f"{pair_name}, this pair"
    elif name == pair_name and not np.allclose(errors[:, 0], observed):
        pair_name += ", before prevalences or a target"
    return ErrorCurve(path.levels, errors, name, observed, pair_name, np.array(predicted), selected)


def caveats(validation: Validation) -> list[str]:
    """What a reader of the error figure must also know."""
    rivals = np.arange(len(validation.classes)) != validation.truth[:, None]
    unjudged = np.isnan(validation.margins[rivals]).mean()
    if not unjudged:
        return []
    return [
        f"No feature passed the FDR level in {unjudged:.0%} of the contests between classes, "
        "so those count as guesses. A higher level or the adaptive rule may do better."
    ]


def pair_table(validation: Validation) -> pd.DataFrame:
    """Every pair's balanced error, interval and area under the ROC."""
    rows = [(*pair[:3], *pair.interval, pair.auc) for pair in validation.pairs]
    columns = ["Class", "Against", "Balanced error", "Interval from", "Interval to", "AUC"]
    return pd.DataFrame(rows, columns=columns)


def confusion_table(validation: Validation) -> pd.DataFrame:
    """Counts of each true class by predicted class."""
    table = pd.DataFrame(
        validation.confusion, columns=[f"as {name}" for name in validation.classes]
    )
    table.insert(0, "True class", validation.classes)
    return table


def prediction_table(data: Dataset, validation: Validation) -> pd.DataFrame:
    """Each curve's held-out prediction."""
    return pd.DataFrame(
        {
            "ID": data.ids,
            "Class": validation.classes[validation.truth],
            "Held-out prediction": np.where(
                validation.undecided, "", validation.classes[validation.predicted]
            ),
            "Fold": validation.fold + 1,
        }
    )
