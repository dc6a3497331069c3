"""A rule's learning curve: measured on parts of the study, and carried on to larger studies."""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np
import pandas as pd

from gclass.analysis.error.headline import Headline, error_headline
from gclass.analysis.error.samples import differs_by_sample, pool_validation
from gclass.analysis.naming import sample_noun
from gclass.analysis.settings import FDR_LEVELS, MOST_ACCURATE, Settings
from gclass.analysis.training import Study
from gclass.analysis.validation import level_path, validate
from gclass.audit import audited
from gclass.dataset import Dataset
from gclass.errors import InputError
from gclass.evaluate.aims import Aims
from gclass.evaluate.by_sample import by_sample
from gclass.evaluate.extrapolation import extrapolate, more_samples
from gclass.evaluate.folds import assign_splits, samples_per_class
from gclass.evaluate.interval import Estimate
from gclass.evaluate.outcome import Validation
from gclass.prepare import fold_values
from gclass.types import Bools, Floats, Ints, Progress, no_progress
from gclass.words import counted

AHEAD = (1.25, 1.5, 2.0, 3.0, 5.0, 7.0, 10.0)
"""The sizes of the forecast, as multiples of the present one."""

_HEADLINED = (2.0, 5.0)
# The study is dealt into so many parts, and each is validated in so many folds. Every curve is
# then judged once, by a rule that learned from 1/8, 1/4, 1/2 or 3/4 of the samples.
_PLANS = ((4, 2), (2, 2), (1, 2), (1, 4))
_FEWEST_TRAINING = 3
# All rounds at one size together hold out about so many samples, and so many curves.
_SAMPLES_JUDGED, _CURVES_JUDGED, _MOST_ROUNDS = 240, 1000, 4


class Trial(NamedTuple):
    """Every curve, judged by rules that learned from one share of the samples.

    The arrays are those of a `Validation`, the last three with a first axis for the `levels`.
    """

    share: float
    levels: tuple[float, ...]
    fold: Ints
    margins: Floats
    leaders: Bools
    probabilities: Floats | None

    def error(self, study: Study, fdr: float, aims: Aims) -> float:
        """The balanced error by sample. A rule without a level has one, whatever `fdr` is."""
        at = self.levels.index(fdr) if self.levels else 0
        leaders, classes = self.leaders[at], np.array(study.data.classes)
        shares = None if self.probabilities is None else self.probabilities[at]
        found = (leaders.argmax(axis=1), study.sample, self.fold, self.margins[at], shares)
        held_out = Validation(classes, study.codes, *found, leaders=leaders)
        is_pooled = differs_by_sample(held_out, aims)
        return (by_sample(held_out, aims) if is_pooled else held_out).balanced_error


@dataclass(frozen=True, eq=False)
class Growth:
    """A rule's balanced error by sample against the number of samples in a study.

    A size is that of the whole study, of which validation trains on nine tenths or so.

    Attributes
    ----------
    now : the present error, as every page leads with it; `headline` has it in words.
    samples, errors : the sizes that were measured, ending with the present one, and their errors.
    ahead : larger sizes. Empty if there is no forecast, and `obstacle` then says why.
    forecast : (3, sizes) the error expected there, and the two ends of its 90% range.
    noun : what a sample is called.
    """

    now: Estimate
    headline: Headline
    samples: Floats
    errors: Floats
    ahead: Floats
    forecast: Floats
    noun: str
    obstacle: str = ""

    def __repr__(self) -> str:
        return "\n".join(map(str, [self.headline, *self.headlines]))

    @property
    def present(self) -> int:
        """How many samples there are. One that has curves of several classes counts once."""
        return round(self.samples[-1])

    def at(self, size: float) -> Estimate:
        """The forecast and its 90% range for a multiple of the present size, up to 10."""
        if self.obstacle or not 1 < size <= AHEAD[-1]:
            return Estimate()
        return Estimate(*(float(np.interp(np.log(size), np.log(AHEAD), f)) for f in self.forecast))

    def more_samples_for(self, error: float) -> tuple[int | None, ...]:
        """Samples to add for this error: expected, at best, at worst. None is out of reach."""
        samples = np.append(self.present, self.ahead)
        starts = (self.now.value, self.now.value, max([self.now.value, *self.forecast[2, :1]]))
        return tuple(
            more_samples(error, self.present, samples, np.append(start, course))
            for start, course in zip(starts, self.forecast, strict=True)
        )

    @property
    def headlines(self) -> list[Headline]:
        """The forecast for twice and five times the samples."""
        figures = []
        for size in () if self.obstacle else _HEADLINED:
            value, low, high = self.at(size)
            label = f"The same, forecast for {size * self.present:,.0f} {self.noun}s"
            figures.append(Headline(label, f"{value:.1%}", f"90% range {low:.1%} to {high:.1%}"))
        return figures

    @property
    def suggested_target(self) -> float:
        """A round error that about three times the samples should reach."""
        expected = self.now.value if self.obstacle else self.at(3).value
        step = 0.01 if self.now.value - expected > 0.02 else 0.001
        return float(np.clip(np.ceil(round(expected / step, 6)) * step, 0.001, 0.99))

    def answer(self, target: float) -> str:
        """How many more samples an error of at most `target` needs, in a sentence or two."""
        if self.obstacle:
            return self.obstacle
        expected, fewest, most = self.more_samples_for(target)
        if expected == 0:
            proof = "" if self.now.high <= target else ", but its interval allows a higher one"
            return f"The observed error is already at or below {target:.1%}{proof}."
        limit = f"{AHEAD[-1]:g} times as many {self.noun}s"
        if expected is None:
            hope = "" if fewest is None else f" At best, {_rounded(fewest):,} more would do."
            return (
                f"Even {limit} would probably leave about {self.forecast[0, -1]:.1%} error.{hope} "
                "Another rule or preparation may gain more."
            )
        worst = f"even {limit} would not do" if most is None else f"it takes {_rounded(most):,}"
        return (
            f"About {counted(_rounded(expected), f'more {self.noun}', f'more {self.noun}s')}, "
            f"shared among the classes as now, should bring the error to {target:.1%}. "
            f"At best it takes {_rounded(fewest or 1):,}, and at worst {worst}."
        )

    def table(self) -> pd.DataFrame:
        """Every point of the curve."""
        blank = np.full(len(self.samples) - 1, np.nan)
        kinds = ["measured"] * len(blank) + ["now"] + ["forecast"] * len(self.ahead)
        return pd.DataFrame(
            {
                f"{self.noun.capitalize()}s": np.append(self.samples, self.ahead).round(),
                "Kind": kinds,
                "Balanced error": np.append(self.errors, self.forecast[0]),
                "From": np.r_[blank, self.now.low, self.forecast[1]],
                "To": np.r_[blank, self.now.high, self.forecast[2]],
            }
        )


def learning_curve(
    data: Dataset,
    settings: Settings | None = None,
    aims: Aims | None = None,
    *,
    progress: Progress = no_progress,
) -> Growth:
    """How a rule's error falls as a study grows, and how many more samples a target needs.

    Parameters
    ----------
    data : labelled curves, as read. Without groups, each curve is a sample.
    settings : the rule and the preparation; by default the adaptive rule and none.
    aims : prevalences, and a target sensitivity or specificity.
    progress : called with the fraction done.

    Returns
    -------
    A `Growth`: `now`, the measured `samples` and `errors`, the forecast `at(size)`, and
    `more_samples_for(error)`.

    Examples
    --------
    >>> import gclass
    >>> growth = learning_curve(gclass.example("curves"), gclass.Settings("linear"))
    >>> growth.present, growth.at(2).value < growth.now.value
    (80, True)
    """
    settings, aims = settings or Settings(MOST_ACCURATE), aims or Aims()
    study = Study(settings.preparation.apply(audited(data)), settings.wavelet)
    now = pool_validation(study, validate(study, settings), aims).error
    trials = run_trials(study, settings, (settings.fdr,), progress)
    return growth_of(study, settings, aims, now, trials)


def run_trials(
    study: Study,
    settings: Settings,
    levels: tuple[float, ...] = FDR_LEVELS,
    progress: Progress = no_progress,
) -> list[Trial]:
    """Validate the rule on parts of the study, an FDR rule at all these levels at once."""
    fewest, whole = samples_per_class(study.codes, study.sample).min(), _training_share(study)
    affordable = min(_SAMPLES_JUDGED / (study.sample.max() + 1), _CURVES_JUDGED / len(study.codes))
    jobs = [
        (parts, folds, seed)
        for parts, folds in _PLANS
        if _FEWEST_TRAINING / fewest <= (1 - 1 / folds) / parts < whole
        for seed in range(1, 1 + int(np.clip(round(affordable), 1, _MOST_ROUNDS)))
    ]
    trials = []
    for done, job in enumerate(jobs):
        progress(done / len(jobs))
        try:
            trials.append(_trial(study, settings, levels * settings.traits.has_level, *job))
        except InputError:
            # Where samples hold several classes, a part can be left with too few of one.
            continue
    return trials


def growth_of(
    study: Study, settings: Settings, aims: Aims, now: Estimate, trials: list[Trial]
) -> Growth:
    """The curve through the trials and the present error."""
    shares, place, rounds = np.unique(
        [trial.share for trial in trials], return_inverse=True, return_counts=True
    )
    measured = np.bincount(place, [trial.error(study, settings.fdr, aims) for trial in trials])
    sizes = np.append(shares / _training_share(study), 1)
    errors, present = np.append(measured / rounds, now.value), study.sample.max() + 1
    samples, noun = samples_per_class(study.codes, study.sample), sample_noun(study.data)

    obstacle = _obstacle(now, len(samples), len(shares), noun)
    forecast: Floats = np.empty((3, 0))
    if not obstacle:
        splits = np.append(rounds, len(study.splits))
        forecast = extrapolate(sizes, errors, splits, samples, np.array(AHEAD))
    ahead = present * np.array(AHEAD[: forecast.shape[1]])
    headline = error_headline(study.data, settings.rule, aims, now)
    return Growth(now, headline, present * sizes, errors, ahead, forecast, noun, obstacle)


def _obstacle(now: Estimate, classes: int, sizes: int, noun: str) -> str:
    chance = 1 - 1 / classes
    if not now.high < chance:
        return (
            f"This rule has not yet been shown to beat guessing ({chance:.0%} error), so no number "
            f"of {noun}s can be promised. More may reveal a difference, or there may be none."
        )
    if not sizes:
        return (
            f"There are too few {noun}s to see how the error falls: a forecast needs "
            f"{2 * _FEWEST_TRAINING} in every class."
        )
    return ""


@dataclass(frozen=True)
class _Part(Study):
    """Some of a study's samples, split once."""

    folds: int = 2
    seed: int = 0

    @cached_property
    def splits(self) -> Ints:
        return _dealt(self, self.folds, self.seed)[None]


def _trial(
    study: Study, settings: Settings, levels: tuple[float, ...], parts: int, folds: int, seed: int
) -> Trial:
    dealt = _dealt(study, parts, seed) if parts > 1 else np.zeros_like(study.codes)
    rows = [np.flatnonzero(dealt == number) for number in range(parts)]
    judged = []
    for own in rows:
        part = _Part(study.data.take(own), study.wavelet, folds=folds, seed=seed)
        if part.data.classes != study.data.classes:
            raise InputError("A part of the study lacks a class.")
        if levels:
            path = level_path(part, settings.quadratic, settings.variant, levels)
            judged.append(path.validations)
        else:
            judged.append((validate(part, settings),))
    order = np.argsort(np.concatenate(rows))

    def joined(name: str) -> np.ndarray:
        by_part = [[getattr(each, name) for each in part] for part in judged]
        return np.concatenate(by_part, axis=1)[:, order]

    shares = None if judged[0][0].probabilities is None else joined("probabilities")
    share = (1 - 1 / folds) / parts
    return Trial(share, levels, joined("fold")[0], joined("margins"), joined("votes") > 0, shares)


def _dealt(study: Study, parts: int, seed: int) -> Ints:
    """Each curve's part. Samples stay whole, and classes keep their proportions."""
    return assign_splits(fold_values(study.data), study.codes, study.sample, parts, seed, 1)[0]


def _training_share(study: Study) -> float:
    return float(1 - 1 / (study.fold.max() + 1))


def _rounded(count: int) -> int:
    return int(float(f"{count:.2g}"))
