"""Held-out curves with noise added, judged by rules and restorers that never saw them."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Any, NamedTuple, Self

import numpy as np

from gclass.analysis.noise.as_read import AsRead
from gclass.analysis.settings import Settings
from gclass.analysis.validation import fitted_rule
from gclass.dataset import Dataset
from gclass.evaluate.folds import in_order_of_appearance
from gclass.evaluate.pooling import specimens
from gclass.evaluate.restoring import learn_restorer, within_class_deviation
from gclass.noise import Noise
from gclass.noise.restoration import FEWEST_POINTS, Restorer
from gclass.prepare import relearned
from gclass.prepare.learning import Learned
from gclass.rules.gaps import fill_gaps, typical_values
from gclass.rules.moments import replicate_weights, sample_codes
from gclass.types import Floats, Ints, Progress, no_progress

# Samples of each class: folds are refitted until they hold the first, and the second is plenty.
_ENOUGH, _PLENTY = 30, 100
_ENOUGH_ROWS, _PLENTY_OF_ROWS = 120, 300
_MOST_REPLICATES = 16
_MOST_ROWS_TO_LEARN_FROM = 2000


class _Fold(NamedTuple):
    """`places` are those of its held-out curves among the trials' rows."""

    places: Ints
    rule: Any
    learned: Learned
    restorer: Restorer | None


class Outcome(NamedTuple):
    """What became of m curves at each level: (levels, m), then points or classes.

    `noise` and `misfit` are as in `Restored`, and 0 without restoration.
    """

    prepared: Floats
    probabilities: Floats
    noise: Floats
    misfit: Floats


@dataclass(frozen=True, eq=False)
class NoiseTrials:
    """Some of a study's folds, refitted once, and ready to be shown curves with any noise.

    Attributes
    ----------
    rows, curves : the m held-out curves, with their `truth`, `sample` and `fold` (m,).
    unit : of the levels: the root mean variance within classes, for named features each one's.
    restorer : that of the whole study; None for named features and very short or equal curves.
    """

    rows: Ints
    curves: AsRead
    truth: Ints
    sample: Ints
    fold: Ints
    kind: str
    unit: Any
    restorer: Restorer | None
    folds: list[_Fold]

    @classmethod
    def set_up(
        cls,
        as_read: AsRead,
        training: Dataset,
        codes: Ints,
        fold: Ints,
        settings: Settings,
        progress: Progress = no_progress,
    ) -> Self:
        """From the same labelled curves as read and prepared, their class codes and their folds."""
        fit = partial(fitted_rule, settings=settings)
        return cls._of(as_read, training, codes, fold, settings.noise, fit, progress)

    @classmethod
    def without_rules(
        cls, as_read: AsRead, training: Dataset, codes: Ints, fold: Ints, kind: str
    ) -> Self:
        """Likewise, to make `copies` for rules that are fitted elsewhere."""
        return cls._of(as_read, training, codes, fold, kind, lambda _: None, no_progress)

    @classmethod
    def _of(
        cls,
        as_read: AsRead,
        training: Dataset,
        codes: Ints,
        fold: Ints,
        kind: str,
        fit: Callable[[Dataset], Any],
        progress: Progress,
    ) -> Self:
        values, sample = as_read.values, sample_codes(training.groups, len(codes))
        rows, unit = _held_out_rows(codes, sample, fold), noise_unit(as_read, codes)
        restorable = is_restorable(as_read, codes)

        def restorer_of(known: Ints) -> Restorer | None:
            if not restorable:
                return None
            known = known[_spread_over_classes(codes[known])]
            is_mr = training.acquisitions is not None
            return learn_restorer(values[known], codes[known], sample[known], unit, kind, is_mr)

        folds, numbers = [], np.unique(fold[rows])
        for number in numbers:
            known = np.flatnonzero(fold != number)
            own, learned = relearned(training.take(known))
            places = np.flatnonzero(fold[rows] == number)
            folds.append(_Fold(places, fit(own), learned, restorer_of(known)))
            progress(len(folds) / len(numbers))
        if restorer := restorer_of(np.arange(len(codes))):
            restorer = restorer.limited(
                [(each.restorer, values[rows[each.places]]) for each in folds if each.restorer]
            )
            folds = [
                each._replace(restorer=each.restorer and each.restorer.with_limits_of(restorer))
                for each in folds
            ]
        held_out = as_read.take(rows), codes[rows], sample[rows], fold[rows]
        return cls(rows, *held_out, kind, unit, restorer, folds)

    @property
    def weights(self) -> Floats:
        """(m,) each sample's sum to one in each of its classes."""
        return replicate_weights(self.truth, self.sample)

    def draw(self, seed: int = 0, added: Any = None) -> Floats:
        """(m, p) noise of level 1: of the trials' density, or else what is `added`."""
        noise = added or Noise(self.kind, 1)
        return noise.sample(self.curves.values.shape, np.random.default_rng(seed)) * self.unit

    def copies(self, fold: _Fold, added: Floats, restoring: bool) -> tuple[Floats, Floats, Floats]:
        """A fold's curves with noise (..., curves, p), prepared, and their `noise` and `misfit`."""
        shape = added.shape[:-1]
        noisy: Floats = (self.curves.values[fold.places] + added).reshape(-1, added.shape[-1])
        noise: Floats = np.zeros(len(noisy))
        misfit: Floats = noise
        if restoring and fold.restorer:
            noisy, noise, _, _, misfit = fold.restorer.restore(noisy)
        curves = self.curves.take(np.resize(fold.places, len(noisy))).holding(noisy)
        prepared = curves.prepared(fold.learned).reshape(*shape, -1)
        return prepared, noise.reshape(shape), misfit.reshape(shape)

    def run(self, levels: Floats) -> Outcome:
        """Restore and judge the curves at each level of noise. The levels share one draw."""
        draw, parts = self.draw(), []
        for fold in self.folds:
            added = np.multiply.outer(levels, draw[fold.places])
            prepared, noise, misfit = self.copies(fold, added, restoring=True)
            judged = fold.rule.predict_proba(np.concatenate(prepared))
            parts.append((prepared, judged.reshape(*noise.shape, -1), noise, misfit))
        order = np.argsort(np.concatenate([each.places for each in self.folds]))
        return Outcome(*(np.concatenate(each, 1)[:, order] for each in zip(*parts, strict=True)))


def noise_unit(as_read: AsRead, codes: Ints) -> Any:
    """The root mean variance of a point within classes; (p,) for named features."""
    values = as_read.values
    if as_read.feature_names is None:
        return float(
            np.hypot.reduce(within_class_deviation(values, codes)) / values.shape[1] ** 0.5
        )
    return within_class_deviation(fill_gaps(values, typical_values(values)), codes)


def is_restorable(as_read: AsRead, codes: Ints) -> bool:
    """Whether one curve's noise can be told from its signal."""
    if as_read.feature_names is not None or as_read.used.sum() < FEWEST_POINTS:
        return False
    return bool(1e-9 * np.abs(as_read.values).max() < noise_unit(as_read, codes) < np.inf)


def _held_out_rows(codes: Ints, sample: Ints, fold: Ints) -> Ints:
    """Whole samples of the fewest folds that hold enough; in a small study, every row."""
    owner = in_order_of_appearance(specimens(sample, codes))
    first = np.unique(owner, return_index=True)[1]
    wanted = np.minimum(np.bincount(codes[first]), _ENOUGH)
    for last in np.unique(fold):
        chosen = first[fold[first] <= last]
        held = np.bincount(codes[chosen], minlength=len(wanted))
        if np.all(held >= wanted) and np.sum(fold <= last) >= _ENOUGH_ROWS:
            break
    replicates = min(len(codes) / len(first), _MOST_REPLICATES)
    most = int(np.clip(_PLENTY_OF_ROWS / len(wanted) / replicates, _ENOUGH, _PLENTY))
    kept = owner[chosen[_spread_over_classes(codes[chosen], most)]]
    rows = np.flatnonzero(np.isin(owner, kept))
    return rows[_spread_over_classes(owner[rows], _MOST_REPLICATES)]


def _spread_over_classes(codes: Ints, most: int | None = None) -> Ints:
    """Ascending places of at most so many rows with each code, spread evenly."""
    most = most or max(_MOST_ROWS_TO_LEARN_FROM // len(np.unique(codes)), _ENOUGH)
    members = [np.flatnonzero(codes == code) for code in np.unique(codes)]
    evenly = (own[np.arange(n := min(len(own), most)) * len(own) // n] for own in members)
    return np.sort(np.concatenate(list(evenly)))
