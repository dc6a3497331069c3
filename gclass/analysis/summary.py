"""A study's answer in plain words, and why the adaptive rule and the FDR rule differ."""

import math
from collections.abc import Callable, Iterable
from typing import NamedTuple

import numpy as np
import pandas as pd

from gclass.analysis.error.angle import degrees
from gclass.analysis.features import named
from gclass.analysis.features.bands import SPREAD, EvidenceBands
from gclass.analysis.features.selection import Selection
from gclass.analysis.naming import sample_count, sample_noun
from gclass.analysis.training import Pair
from gclass.dataset import Dataset
from gclass.evaluate.aims import Aims
from gclass.evaluate.outcome import Validation
from gclass.evaluate.twin import Twin
from gclass.notes import Kind, Note
from gclass.types import Floats

# Two errors differ if they lie this far apart, or less far with one twice the other.
_CLEAR_GAP, _LEAST_GAP = 0.05, 0.02
_MANY_GUESSES = 0.25
# Here the rule keeps 87% of the best separation.
_LARGE_ANGLE = np.radians(30)
_MOST_NAMED = 3


class Answer(NamedTuple):
    """A word or two, and the sentences behind it. `is_yes` only if nothing speaks against it."""

    word: str
    text: str
    is_yes: bool = False


def guessing_error(data: Dataset) -> float:
    """The balanced error of any rule that ignores the curves."""
    return 1 - 1 / len(data.classes)


def answer(data: Dataset, adaptive: Validation, fdr: Validation, found: Iterable[Note]) -> Answer:
    """Whether the classes can be told apart, from both rules' held-out verdicts by sample.

    Only the adaptive rule can give a yes: the better of two rules would beat guessing too often.
    """
    chance, noun = guessing_error(data), sample_noun(data)
    if not adaptive.interval[1] < chance:
        if fdr.interval[1] < chance:
            return Answer(
                "Perhaps.", "The FDR rule beats guessing, but the adaptive rule does not."
            )
        return Answer(
            "Not with these data.",
            f"With {sample_count(data)}, neither rule does clearly better than guessing.",
        )
    text = f"On {noun}s that it has not seen, the adaptive rule does clearly better than guessing."
    if any(note.kind == Kind.CONFOUNDED for note in found):
        doubt = "But the class is confounded, so the rule may be telling something else apart."
        return Answer("In doubt.", f"{text} {doubt}")
    hardest = adaptive.pair(*_greatest(adaptive, _pair_errors(adaptive)))
    is_told = hardest.interval[1] < 0.5
    if len(data.classes) == 2 or (is_told and not hardest.balanced_error):
        return Answer("Yes.", text, is_yes=True)
    text += (
        f" Its hardest pair is {hardest.first} and {hardest.second}, with "
        f"{hardest.balanced_error:.1%} balanced error by {noun}"
    )
    if is_told:
        return Answer("Yes.", f"{text}.", is_yes=True)
    return Answer("In part.", f"{text}, which guessing could match.")


def without_aims(aims: Aims, adaptive: Validation, fdr: Validation) -> str:
    """The errors that the `answer` and the `difference` rest on, if aims move those shown."""
    if not aims.moves_calls:
        return ""
    stated = ["prevalences"] * bool(aims.prevalences) + ["target"] * bool(aims.target)
    return (
        f"Without your {' and '.join(stated)}, the errors are {adaptive.balanced_error:.1%} and "
        f"{fdr.balanced_error:.1%}, and the answer rests on those."
    )


def difference(
    adaptive: Validation,
    fdr: Validation,
    selection_of: Callable[[Pair], Selection],
    twin_of: Callable[[Pair], Twin | None],
) -> str:
    """Why two errors by sample differ, from the pair on which the FDR rule loses most."""
    low, high = sorted((adaptive.balanced_error, fdr.balanced_error))
    if high - low < (_LEAST_GAP if high >= 2 * low else _CLEAR_GAP):
        return "The two rules do about equally well."
    chance = 1 - 1 / len(fdr.classes)
    if min(adaptive.interval[1], fdr.interval[1]) >= chance:
        return "Neither rule is shown to beat guessing, so the gap between them may be luck."
    better = min(adaptive, fdr, key=lambda held_out: held_out.balanced_error)
    luck = " The gap may be luck." * (high <= better.interval[1])
    if better is fdr:
        return (
            "The FDR rule errs less. It can, where a few features carry the difference, or where "
            f"the classes differ in spread.{luck}"
        )
    pair = _greatest(fdr, _pair_errors(fdr) - _pair_errors(adaptive))
    where = f", most of all on {pair[0]} against {pair[1]}" * (len(fdr.classes) > 2)
    return f"The FDR rule errs more{where}: {_cause(selection_of(pair), twin_of)}{luck}"


def _cause(selection: Selection, twin_of: Callable[[Pair], Twin | None]) -> str:
    level = f"bₚ = {selection.settings.fdr:g}"
    if np.isnan(selection.lowest_level):
        return "no feature varies within both classes, so it can test none."
    if not selection.count:
        return (
            f"no feature passes at {level}, so it has nothing to go on. The first would pass at "
            f"{selection.lowest_level:.2g}. The adaptive rule adds up many weak differences."
        )
    passes = selection.tests.fold_adjusted[: len(selection.kinds)] <= selection.settings.fdr
    if (guessed := 1 - passes.any(axis=(0, 2)).mean()) >= _MANY_GUESSES:
        return f"features barely pass at {level}. In {guessed:.0%} of the folds none does."
    together = "It weighs each feature alone; the adaptive rule also learns how they go together."
    twin = twin_of(selection.pair)
    if twin and twin.alpha >= _LARGE_ANGLE:
        least, most = twin.alpha_range
        doubt = "is probably large" if twin.pins_alpha else "may be large, but is not pinned down"
        return (
            f"α {'is large' if least >= _LARGE_ANGLE else doubt}. In a Gaussian model of these "
            f"data, its linear boundary is turned {degrees(least)} to {degrees(most)} from the "
            f"best one. {together}"
        )
    return f"it uses only what passes at {level}. {together}"


def bands_in_words(evidence: EvidenceBands) -> list[str]:
    """A line for each of the leading bands."""
    lines = []
    for band in evidence.bands[:_MOST_NAMED]:
        # Two digits of the band's width are enough to find it.
        decimals = max(0, 1 - math.floor(math.log10(band.high - band.low or 1)))
        low, high = (f"{round(end, decimals):g}" for end in (band.low, band.high))
        place = f"{low} to {high} {evidence.unit}".rstrip()
        name = f" ({band.name})" * bool(band.name)
        more = "varies more" if band.measure == SPREAD else "higher"
        lines.append(f"{place}{name}: {more} in {band.higher_in}")
    return lines


def features_in_words(tests: pd.DataFrame) -> list[str]:
    """The same for the named features that pass their rank test."""
    passing = tests[tests[named.ADJUSTED] <= named.SIGNIFICANT].head(_MOST_NAMED)
    return [f"{row['Feature']}: higher in {row['More in']}" for _, row in passing.iterrows()]


def _pair_errors(held_out: Validation) -> Floats:
    """(K, K), as `Validation.pair` gives each, and NaN on the diagonal."""
    members = np.eye(len(held_out.classes))[held_out.truth]
    lost = (1 - np.sign(np.nan_to_num(held_out.margins))) / 2
    rates = members.T @ lost / members.sum(axis=0)[:, None]
    np.fill_diagonal(rates, np.nan)
    return (rates + rates.T) / 2


def _greatest(held_out: Validation, by_pair: Floats) -> Pair:
    first, second = sorted(divmod(int(np.nanargmax(by_pair)), len(by_pair)))
    return str(held_out.classes[first]), str(held_out.classes[second])
