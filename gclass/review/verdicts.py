"""A model's verdicts on any number of curves."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from math import isnan
from typing import Any, Self, TypeVar

import numpy as np

from gclass.analysis.editing import manual_phases, turned
from gclass.analysis.maps import positions
from gclass.analysis.quality import problems
from gclass.dataset import UNLABELLED, Dataset
from gclass.errors import InputError, MissingAnswerError
from gclass.evaluate.conformal import DEFAULT_LEVEL, Calibration
from gclass.model.fitting import Model
from gclass.model.intake import echo_times
from gclass.notes import Note
from gclass.review.conditions import CONDITION, Restoration, condition_record, restore
from gclass.review.grouping import with_samples
from gclass.review.missing import completions, missing_features
from gclass.types import Bools, Floats, Ints, Progress, Strings, no_progress
from gclass.words import distinct

CONFIDENT, INDETERMINATE, UNLIKE = "confident", "indeterminate", "unlike any class"
_VALUES_AT_ONCE = 2**19
# Noise has cost certainty where it takes so large a share of validation's confident verdicts.
_CONFIDENCE_LOST = 0.2


@dataclass(frozen=True, eq=False)
class Verdicts:
    """What a model says of n curves.

    Attributes
    ----------
    probabilities : (n, classes) calibrated, at the model's prevalences; by default equal ones.
    plausible : (n, classes) true where the class cannot be ruled out.
    strangeness : (n,) above 1 for a curve that is unlike any class.
    abstains : as in `Model`.
    calls : (n, classes) the class that is called, by a threshold if the model has one; several
        where they tie. By default the most probable.
    conditions : (n,) each curve's added "noise", "shift" and "spikes"; see `CONDITION`.
    """

    classes: tuple[str, ...]
    probabilities: Floats
    plausible: Bools
    strangeness: Floats
    abstains: bool = field(default=True, kw_only=True)
    calls: Bools | None = field(default=None, kw_only=True)
    conditions: np.ndarray = field(default_factory=lambda: np.empty(0, CONDITION), kw_only=True)

    def __post_init__(self) -> None:
        if not len(self.conditions):
            vars(self)["conditions"] = np.zeros(len(self.strangeness), CONDITION)

    @property
    def leaders(self) -> Strings:
        """Each curve's most probable class; "" where the rule cannot tell the first two apart."""
        second, first = np.sort(self.probabilities, axis=1)[:, -2:].T
        return np.where(first > second, self._first, UNLABELLED)

    @property
    def called(self) -> Strings:
        """Each curve's call: its leader, unless a threshold says otherwise."""
        if self.calls is None:
            return self.leaders
        names = np.array(self.classes)[self.calls.argmax(axis=1)]
        return np.where(self.calls.sum(axis=1) == 1, names, UNLABELLED)

    @property
    def labels(self) -> Strings:
        """Each curve's class; "" if it is unlike any, or has no leader."""
        if not self.abstains:
            return np.where(self.called == UNLABELLED, self._first, self.called)
        return np.where(self.strangeness <= 1, self.called, UNLABELLED)

    @property
    def _first(self) -> Strings:
        return np.array(self.classes)[self.probabilities.argmax(axis=1)]

    @property
    def verdicts(self) -> Strings:
        """Each curve's verdict: confident, indeterminate or unlike any class."""
        within = np.where(self.plausible.sum(axis=1) == 1, CONFIDENT, INDETERMINATE)
        return np.where(self.strangeness <= 1, within, UNLIKE)

    def ranked(self, row: int) -> list[str]:
        """One curve's classes, the most probable first."""
        shares = dict(zip(self.classes, self.probabilities[row].tolist(), strict=True))
        return sorted(shares, key=lambda name: -shares[name])

    def candidates(self, row: int) -> list[str]:
        """One curve's classes that cannot be ruled out, the most probable first."""
        if self.abstains and self.strangeness[row] > 1:
            return []
        return [name for name in self.ranked(row) if self.plausible[row, self.classes.index(name)]]

    def summaries(self) -> Iterator[dict[str, Any]]:
        """Each verdict as JSON has it."""
        for row, (label, verdict) in enumerate(zip(self.labels, self.verdicts, strict=True)):
            shares = self.probabilities[row].tolist()
            yield {
                "label": str(label) or None,
                "probabilities": dict(zip(self.classes, shares, strict=True)),
                "plausible": self.candidates(row),
                "verdict": str(verdict),
                **condition_record(self.conditions[row]),
            }


SomeVerdicts = TypeVar("SomeVerdicts", bound=Verdicts)


@dataclass(frozen=True, eq=False)
class Predictions(Verdicts):
    """The verdicts on those curves of a data set that the model may judge.

    Attributes
    ----------
    rows, ids : (n,) their row numbers in the data set, and their IDs.
    in_training : (n,) true for a curve that the model was trained on.
    missing : (n,) the named features that each has no value for.
    refused : the reason for each other row, by row number.
    samples : (n,) the patient or sample of each; its own ID if it is alone.
    positions : (n, 2) its x and y in a map; NaN if it has none.
    quality : (n,) the quality checks that each MR spectrum fails; empty for other curves.
    """

    rows: Ints
    ids: Strings
    in_training: Bools
    missing: list[tuple[str, ...]]
    refused: dict[int, Note]
    quality: list[list[str]]
    samples: Strings
    positions: Floats

    @classmethod
    def joined(cls, blocks: Sequence[Self]) -> Self:
        """Those of a table's blocks as one. Row numbers stay those within each block."""
        if len(blocks) == 1:
            return blocks[0]
        parts: dict[str, Any] = {}
        for name, first in vars(blocks[0]).items():
            if isinstance(first, np.ndarray):
                parts[name] = np.concatenate([getattr(block, name) for block in blocks])
            elif isinstance(first, list):
                parts[name] = [each for block in blocks for each in getattr(block, name)]
        return replace(blocks[0], refused={}, **parts)

    def of_rows(self, rows: Sequence[int]) -> Self:
        """Those on some rows of the data set."""
        places = np.flatnonzero(np.isin(self.rows, rows))
        parts: dict[str, Any] = {}
        for name, held in vars(self).items():
            if isinstance(held, np.ndarray):
                parts[name] = held[places]
            elif isinstance(held, list):
                parts[name] = [held[place] for place in places.tolist()]
        refused = {row: self.refused[row] for row in rows if row in self.refused}
        return replace(self, refused=refused, **parts)

    def records(self) -> Iterator[dict[str, Any]]:
        """One JSON-ready record per curve."""
        for row, verdict in enumerate(self.summaries()):
            x, y = self.positions[row].tolist()
            yield {
                "id": str(self.ids[row]),
                "sample": str(self.samples[row]),
                **({} if isnan(x) else {"position": {"x": x, "y": y}}),
                **verdict,
                "in_training": bool(self.in_training[row]),
                "missing": list(self.missing[row]),
                "quality": self.quality[row],
            }


def predict(
    model: Model,
    data: Dataset,
    *,
    level: float = DEFAULT_LEVEL,
    echo_time: float | None = None,
    progress: Progress = no_progress,
) -> Predictions:
    """Prepare unprepared curves as the model's were, and judge them, a block at a time.

    Parameters
    ----------
    model, data : a fitted model, and curves as read.
    level : the share of cases whose true class is to be among the plausible ones.
    echo_time : in ms; stands in where a spectrum has none.
    progress : called with the fraction done.

    Returns
    -------
    `Predictions`: `labels`, `probabilities`, `plausible` and `verdicts`. A spectrum whose echo
    time does not fit is listed in `refused`; when that leaves none, the reason is raised.

    Examples
    --------
    >>> import gclass
    >>> cohort = gclass.example("curves")
    >>> model = gclass.fit_model(cohort.take(range(1, len(cohort))), gclass.Settings("linear"))
    >>> gclass.predict(model, cohort.take([0, 1])).in_training.tolist()
    [False, True]
    """
    model.intake.align(data.take(range(min(2, len(data)))))
    echoes = echo_times(data, echo_time)
    refused = {row: why for row, echo in enumerate(echoes) if (why := model.intake.refusal(echo))}
    if len(refused) == len(data):
        row = echoes.index(None) if None in echoes else 0
        message = f"Case {data.ids[row]} cannot be judged. {refused[row].text}"
        if None in echoes:
            raise MissingAnswerError(message, *refused[row].remedies)
        raise InputError(message)
    rows = np.delete(np.arange(len(data)), list(refused))
    size = max(1, _VALUES_AT_ONCE // max(len(data.axis), len(model.axis)))
    parts, missing = [], []
    for first in range(0, len(rows), size):
        curves = data.take(rows[first : first + size])
        values = model.prepare(curves)
        block = judge_restored(model, restore(model, model.as_read(curves), values), level)
        seen = model.signatures.recognise(values)
        # A manual phase would disguise a training curve.
        if (phases := manual_phases(curves)).any():
            seen |= model.signatures.recognise(model.prepare(turned(curves, -phases)))
        found = block.probabilities, block.plausible, block.strangeness, block.calls
        parts.append((*found, block.conditions, seen))
        missing += [missing_features(model, curve) for curve in values]
        progress(min(1, (first + size) / len(rows)))
    probabilities, plausible, strangeness, calls, conditions, seen = map(
        np.concatenate, zip(*parts, strict=True)
    )
    judged = (model.classes, probabilities, plausible, strangeness)
    quality = [problems(data.acquisitions[row]) if data.acquisitions else [] for row in rows]
    groups = with_samples(model, data).groups
    samples = np.array(distinct(data.ids.tolist())) if groups is None else groups
    described = (rows, data.ids[rows], seen, missing, refused, quality, samples[rows])
    placed = (*judged, *described, positions(data)[rows])
    return Predictions(*placed, abstains=model.abstains, calls=calls, conditions=conditions)


def judge_restored(model: Model, restored: Restoration, level: float) -> Verdicts:
    """The verdicts on restored curves, each by the rung that suits its noise."""
    values, conditions, misfit = restored
    rungs = conditions["rung"]
    if model.ladder is None or not rungs.any():
        return replace(judge(model, values, level), conditions=conditions)
    parts = [judge(model.at(rung), values[rungs == rung], level) for rung in np.unique(rungs)]
    order = np.argsort(np.argsort(rungs, kind="stable"))
    probabilities, plausible, strangeness, calls = (
        np.concatenate([getattr(part, name) for part in parts])[order]
        for name in ("probabilities", "plausible", "strangeness", "calls")
    )
    strangeness = model.ladder.strangeness(strangeness, conditions["noise"], misfit)
    found = Verdicts(
        model.classes, probabilities, plausible, strangeness, calls=calls, conditions=conditions
    )
    return with_noise_costs(model, found, level)


def with_noise_costs(model: Model, found: SomeVerdicts, level: float) -> SomeVerdicts:
    """Mark indeterminate verdicts at rungs where validation was clearly less often confident."""

    def confident_share(own: Calibration) -> float:
        return float(np.average(own.held_out_plausible(level).sum(1) == 1, weights=own.weights))

    conditions, clean = found.conditions.copy(), confident_share(model.calibration)
    for rung in np.setdiff1d(conditions["rung"], [0]):
        if confident_share(model.at(rung).calibration) < (1 - _CONFIDENCE_LOST) * clean:
            conditions["cost"] |= (conditions["rung"] == rung) & (found.verdicts == INDETERMINATE)
    return replace(found, conditions=conditions)


def judge(model: Model, values: Floats, level: float) -> Verdicts:
    """The verdicts on prepared curves (n, p), taken as they are."""
    values = model.novelty.within_reach(values)
    probabilities, strangeness = _scores(model, values)
    plausible = model.calibration.plausible(probabilities, level)
    if (gappy := np.isnan(values).any(axis=1)).any():
        # Any one stand-in for an empty cell would speak for some class, so each class has a turn.
        probabilities[gappy] = 0
        for copies in completions(model, values[gappy]):
            shares, distances = _scores(model, np.concatenate(copies))
            shares = shares.reshape(*copies.shape[:2], -1).mean(axis=0)
            probabilities[gappy] += shares / len(model.classes)
            plausible[gappy] |= model.calibration.plausible(shares, level)
            nearest = distances.reshape(copies.shape[:2]).min(axis=0)
            strangeness[gappy] = np.minimum(strangeness[gappy], nearest)
        plausible |= model.calibration.plausible(probabilities, level)
    probabilities, plausible, calls = decide(model, model.calibration, probabilities, plausible)
    return Verdicts(
        model.classes, probabilities, plausible, strangeness, abstains=model.abstains, calls=calls
    )


def decide(
    model: Model, calibration: Calibration, probabilities: Floats, plausible: Bools
) -> tuple[Floats, Bools, Bools]:
    """The probabilities at the model's prevalences, the sets, and the calls.

    A set keeps its level in every class whatever the prevalences, so they only add to it: the
    class that is called and the most probable one are never ruled out.
    """
    weighed = model.aims.weigh(probabilities, model.classes)
    calls = model.aims.calls(weighed, model.threshold(calibration), model.classes)
    return weighed, plausible | calls | (weighed == weighed.max(axis=1, keepdims=True)), calls


def _scores(model: Model, values: Floats) -> tuple[Floats, Floats]:
    probabilities = model.calibration.temper(model.classifier.predict_proba(values))
    return probabilities, model.novelty.strangeness(values)


def held_out_verdicts(model: Model, level: float, curves: int = 1) -> Verdicts:
    """The verdicts on the rows of `model.pooling.at(curves)`, from folds that never saw them."""
    calibration = model.pooling.at(curves)
    probabilities, plausible, calls = decide(
        model, calibration, calibration.probabilities, calibration.held_out_plausible(level)
    )
    # The curve that sets the limit would have been beyond that of the others.
    strangeness = np.nextafter(model.novelty.held_out, np.inf)
    if calibration is not model.calibration:
        strangeness = np.zeros(len(plausible))
    return Verdicts(model.classes, probabilities, plausible, strangeness, calls=calls)
