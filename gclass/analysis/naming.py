"""What a figure is a figure of: its rule, its unit, and that classes weigh equally."""

import re

import numpy as np

from gclass.analysis.settings import RULES
from gclass.dataset import Dataset
from gclass.words import counted

_PERSON = re.compile("patient|subject|participant|donor|speaker|volunteer|animal")


def curve_noun(data: Dataset) -> str:
    """What one row is."""
    return "curve" if data.is_curve else "row"


def sample_noun(data: Dataset) -> str:
    """What one independent unit is, in the study's own word where its group column gives one."""
    if data.groups is None:
        return "patient" if data.acquisitions else curve_noun(data)
    for name, column in data.meta.items():
        if (word := _PERSON.search(str(name).lower())) and _names_groups(column, data.groups):
            return word[0]
    return "patient" if data.acquisitions else "sample"


def sample_count(data: Dataset) -> str:
    """As in "325 speakers". One who has curves of several classes counts once."""
    noun = sample_noun(data)
    return counted(len(np.unique(data.samples)), noun, f"{noun}s")


def rule_name(rule: str) -> str:
    """As in "Adaptive rule"."""
    return f"{RULES[rule].title} rule"


def error_name(data: Dataset, *, by_sample: bool) -> str:
    """As in "balanced error by patient". Without replicates, both units have one name."""
    unit = sample_noun(data) if by_sample or data.groups is None else curve_noun(data)
    return f"balanced error by {unit}"


def pair_scope(data: Dataset) -> str:
    """What ends the label of a pair's figure, where there are other classes."""
    return ", this pair" * (len(data.classes) > 2)


def _names_groups(column: object, groups: np.ndarray) -> bool:
    """Whether the column divides the curves as the groups do, however each is spelt."""
    cells = np.asarray(column).astype(str).tolist()
    return len(set(cells)) == len(set(groups.tolist())) == len({*zip(cells, groups, strict=True)})
