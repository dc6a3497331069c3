"""The figures that lead a page or a report, in the same words everywhere."""

import math
from typing import NamedTuple

from gclass.analysis.naming import error_name, rule_name
from gclass.analysis.settings import Settings
from gclass.dataset import Dataset
from gclass.evaluate.aims import Aims
from gclass.evaluate.interval import Estimate

INTERVAL = "95% interval {:.1%} to {:.1%}"


class Headline(NamedTuple):
    """A figure's name, its value, and a few words that qualify it."""

    label: str
    value: str
    note: str

    def __str__(self) -> str:
        return f"{self.label}: {self.value}" + f" ({self.note})" * bool(self.note)


def the_rule(rule: str) -> str:
    """As in "the adaptive rule", for the middle of a sentence."""
    first, rest = rule_name(rule).split(" ", 1)
    return f"the {first.lower() if first.istitle() else first} {rest}"


def share_headline(label: str, share: Estimate) -> Headline:
    """An error or another share, with its interval."""
    if math.isnan(share.value):
        return Headline(label, "–", "nothing to count")
    return Headline(label, f"{share.value:.1%}", INTERVAL.format(share.low, share.high))


def aims_scope(aims: Aims) -> str:
    """The end of a label whose figure these aims move."""
    return ", at the target" if aims.target else ", with prevalences" * aims.moves_calls


def error_label(data: Dataset, rule: str, aims: Aims) -> str:
    """As in "Adaptive rule, balanced error by patient, 5 classes"."""
    classes = f", {len(data.classes)} classes" * (len(data.classes) > 2)
    return f"{rule_name(rule)}, {error_name(data, by_sample=True)}{classes}{aims_scope(aims)}"


def error_headline(data: Dataset, rule: str, aims: Aims, error: Estimate) -> Headline:
    """A rule's balanced error by sample over all classes."""
    return share_headline(error_label(data, rule, aims), error)


def count_headline(settings: Settings, count: int, size: int, scope: str) -> Headline:
    """How many features an FDR rule selects, for the pairs of classes that `scope` names."""
    label = f"{rule_name(settings.rule)}, features selected{scope}"
    return Headline(label, f"{count:,}", f"of {size:,}, at an FDR level of {settings.fdr:g}")
