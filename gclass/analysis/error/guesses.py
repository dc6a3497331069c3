"""Why an FDR rule has nothing to show, and what may help."""

from typing import NamedTuple

import numpy as np

from gclass.analysis.error.headline import the_rule
from gclass.analysis.features.selection import Selection
from gclass.analysis.settings import Settings
from gclass.evaluate.outcome import Validation
from gclass.types import Floats

_ADAPTIVE = "The adaptive rule needs no feature to pass on its own, and may do better."


class Emptiness(NamedTuple):
    """The reason with its remedy, and the lowest FDR level that would mend it, if one does."""

    text: str
    level: float | None = None

    def __str__(self) -> str:
        return self.text


def guessed_pair(selection: Selection, held_out: Validation) -> Emptiness | None:
    """If the pair has no feature, or had none in most folds."""
    if not selection.count and np.isnan(selection.lowest_level):
        return Emptiness(f"{selection.emptiness()} Check the data for constant or copied curves.")
    if not selection.count:
        return Emptiness(f"{selection.emptiness()} {_ADAPTIVE}")
    first, second = selection.study.pair_codes(selection.pair)
    if _judged(held_out)[first, second] > 0.5:
        return None
    return Emptiness(
        f"At an FDR level of {selection.settings.fdr:g}, what passes on all the data seldom "
        f"passes with a fold left out, so {the_rule(selection.settings.rule)} mostly guesses "
        f"between {' and '.join(selection.pair)}. {_ADAPTIVE}"
    )


def guessed_classes(settings: Settings, held_out: Validation) -> Emptiness | None:
    """If that holds for every pair of classes."""
    is_ruled = True if held_out.separated is None else held_out.separated
    if np.any((_judged(held_out) > 0.5) & is_ruled):
        return None
    return Emptiness(
        f"At an FDR level of {settings.fdr:g}, no pair of classes has a feature that passes both "
        f"on all the data and in most folds, so {the_rule(settings.rule)} can only guess. "
        f"{_ADAPTIVE}"
    )


def _judged(held_out: Validation) -> Floats:
    """(K, K) the share of each pair's curves whose fold had a rule for that pair."""
    members = np.eye(len(held_out.classes))[held_out.truth]
    shares = members.T @ ~np.isnan(held_out.margins) / members.sum(axis=0)[:, None]
    np.fill_diagonal(shares, 0)
    return (shares + shares.T) / 2
