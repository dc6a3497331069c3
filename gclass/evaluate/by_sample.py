"""Validation with one verdict per sample or patient, and the clinical figures of those verdicts."""

import math
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
from scipy.special import log_softmax, logsumexp, softmax

from gclass.errors import SettingError, check_option
from gclass.evaluate.aims import Aims
from gclass.evaluate.conformal import best_temperature, logarithm
from gclass.evaluate.interval import (
    Estimate,
    auc_estimate,
    effective_samples,
    posterior,
    proportion,
)
from gclass.evaluate.outcome import Roc, Validation
from gclass.evaluate.pooling import (
    bounded,
    correlation,
    effective_curves,
    kept_curves,
    means_by,
    specimens,
)
from gclass.types import Bools, Floats, Ints

_MOST_BINS, _FEWEST_IN_BIN = 10, 12
# PLS-DA gives scores of about 1 and no probabilities, and a temperature can only soften them.
_SHARPENING = 50


class ClassFigures(NamedTuple):
    """How well one class is detected among all the others."""

    samples: int
    sensitivity: Estimate
    specificity: Estimate
    ppv: Estimate
    npv: Estimate
    auc: Estimate


class Bin(NamedTuple):
    """Samples with like probabilities: how many, their mean, and how often it came true."""

    samples: int
    predicted: float
    observed: Estimate


@dataclass(frozen=True, eq=False)
class SampleValidation:
    """Held-out verdicts on m samples. One that holds several classes has a row for each.

    Attributes
    ----------
    held_out : their `Validation`: `truth`, `predicted`, calibrated `probabilities`, `confusion`.
    scores : (m, K) the log odds of each class against the rest, which the ROCs are drawn from.
    owner, kept : (n,) each curve's row here, and whether it counted; odd curves do not.
    threshold : the one for new samples, if the aims have a target. Each fold had its own.
    """

    held_out: Validation
    scores: Floats
    owner: Ints
    kept: Bools
    aims: Aims
    threshold: float | None

    @property
    def balanced_error(self) -> float:
        """The mean of the classes' error rates."""
        return self.held_out.balanced_error

    @property
    def interval(self) -> tuple[float, float]:
        """Its 95% interval."""
        return self.held_out.interval

    @property
    def error(self) -> Estimate:
        """The balanced error with its interval; NaN if a class has no sample."""
        is_whole = all(each.samples for each in self.classes.values())
        return Estimate(self.balanced_error, *self.interval) if is_whole else Estimate()

    @property
    def samples(self) -> int:
        """How many samples there are."""
        return len(np.unique(self.held_out.sample))

    @property
    def pools(self) -> bool:
        """Whether any verdict rests on several curves."""
        return len(self.owner) > len(self.scores)

    @property
    def positive(self) -> Any:
        """The class to be detected."""
        names = self.held_out.classes.tolist()
        return names[self.aims.positive_code(names)]

    @cached_property
    def classes(self) -> dict[Any, ClassFigures]:
        """Each class's figures. Predictive values are at the stated prevalences, if any."""
        return {name: self._figures(code) for code, name in enumerate(self._names)}

    def roc(self, name: Any = None) -> Roc:
        """The ROC of detecting a class, by default the positive one, among all the others."""
        name = self.positive if name is None else name
        check_option("class", name, self._names)
        code = self._names.index(name)
        is_own = self.held_out.truth == code
        return Roc.of(self.scores[~is_own, code], self.scores[is_own, code])

    @cached_property
    def calibration(self) -> list[Bin]:
        """The positive class's probability against its frequency; of several, the leader's.

        Samples are weighted to the prevalences that the probabilities assume.
        """
        shares, truth, sample = self._probabilities, self.held_out.truth, self.held_out.sample
        named = shares.argmax(axis=1)
        if len(self._names) == 2:
            named[:] = self._names.index(self.positive)
        predicted = shares[np.arange(len(truth)), named]
        count = int(np.clip(len(truth) // _FEWEST_IN_BIN, 2, _MOST_BINS))
        place = np.searchsorted(np.quantile(predicted, np.arange(1, count) / count), predicted)
        bins = []
        for number in np.unique(place):
            weights = self._weights * (place == number)
            mean = float(np.average(predicted, weights=weights))
            observed = proportion(truth == named, weights, sample)
            bins.append(Bin(len(np.unique(sample[place == number])), mean, observed))
        return bins

    @property
    def brier(self) -> float:
        """The Brier score, weighted as `calibration` is; from 0 to 1 for two classes."""
        misses = self._probabilities - np.eye(len(self._names))[self.held_out.truth]
        score = np.average(np.sum(misses**2, axis=1), weights=self._weights)
        return float(score / 2 if len(self._names) == 2 else score)

    def record(self) -> dict[str, Any]:
        """The figures as JSON has them; null where there is nothing to count."""
        classes = {
            str(name): {"samples": figures.samples}
            | {
                key: value
                for title in ClassFigures._fields[1:]
                for key, value in as_keys(title, getattr(figures, title)).items()
            }
            for name, figures in self.classes.items()
        }
        error, interval = as_keys("error", self.error).values()
        stated = self.aims.prevalences and self.aims.priors(self._names).tolist()
        return {
            "samples": self.samples,
            "balanced_error": error,
            "interval": interval,
            "confusion": self.held_out.confusion.tolist(),
            "classes": classes,
            "curves_left_out": int(np.sum(~self.kept)),
            "brier": self.brier,
            "calibration": [
                {"samples": each.samples, "predicted": each.predicted}
                | as_keys("observed", each.observed)
                for each in self.calibration
            ],
            "prevalences": dict(zip(classes, stated, strict=True)) if stated else None,
            "positive": self.aims.positive,
            "target": dict([self.aims.target]) if self.aims.target else None,
            "threshold": self.threshold,
        }

    @cached_property
    def _names(self) -> list[Any]:
        return self.held_out.classes.tolist()

    @property
    def _probabilities(self) -> Floats:
        assert self.held_out.probabilities is not None
        return self.held_out.probabilities

    @cached_property
    def _weights(self) -> Floats:
        truth = self.held_out.truth
        return self.aims.priors(self._names)[truth] / np.bincount(truth)[truth]

    def _figures(self, code: int) -> ClassFigures:
        held_out = self.held_out
        is_own, called, sample = held_out.truth == code, held_out.votes[:, code], held_out.sample
        own, others = 1.0 * is_own, 1.0 * ~is_own
        sensitivity = proportion(called, own, sample)
        if self.aims.prevalences:
            prior = float(self.aims.priors(self._names)[code])
            alarms = proportion(called, self._weights * others, sample)
            ppv = posterior(prior, sensitivity, alarms)
            npv = posterior(1 - prior, alarms.complement, sensitivity.complement)
        else:
            ppv, npv = proportion(own, called, sample), proportion(others, 1 - called, sample)
        auc = Estimate()
        if is_own.any() and not is_own.all():
            sizes = effective_samples(others, sample), effective_samples(own, sample)
            auc = auc_estimate(self.roc(self._names[code]).auc, *sizes, bool(held_out.fold.any()))
        specificity = proportion(1 - called, others, sample)
        return ClassFigures(int(is_own.sum()), sensitivity, specificity, ppv, npv, auc)


def as_keys(name: str, estimate: Estimate) -> dict[str, Any]:
    """A figure and its interval as two keys of a JSON record."""
    is_known = not math.isnan(estimate.value)
    return {
        name: estimate.value if is_known else None,
        f"{name}_interval": list(estimate[1:]) if is_known else None,
    }


class _Curves(NamedTuple):
    """The held-out curves that count, and each specimen's first curve."""

    logs: Floats
    truth: Ints
    owner: Ints
    kept: Bools
    first: Ints

    @classmethod
    def of(cls, validation: Validation, is_odd: Bools | None) -> "_Curves":
        if validation.probabilities is None:
            logs = log_softmax(-_SHARPENING * validation.margins, axis=1)
        else:
            logs = logarithm(validation.probabilities)
        owner = specimens(validation.sample, validation.truth)
        kept = np.ones(len(owner), bool) if is_odd is None else kept_curves(is_odd, owner)
        first = np.unique(owner, return_index=True)[1]
        return cls(logs[kept], validation.truth[kept], owner[kept], kept, first)

    def tempered(self, temperature: float) -> Floats:
        return bounded(log_softmax(self.logs / temperature, axis=1), self.owner)


class _Pooler(NamedTuple):
    """All that pooling learns from labels."""

    curve_temperature: float = 1.0
    correlation: float = 1.0
    temperature: float = 1.0
    threshold: float | None = None

    @classmethod
    def fit(cls, curves: _Curves, rows: Bools, aims: Aims, names: list[Any]) -> "_Pooler":
        """From the specimens in `rows`."""
        taken, sizes = rows[curves.owner], np.bincount(curves.owner)
        truth, owner, ones = curves.truth[taken], curves.owner[taken], np.ones(rows.sum())
        classes = np.zeros(len(rows), int)
        classes[owner] = truth
        first = best_temperature(curves.logs[taken], truth, 1 / sizes[owner])
        pooler = cls(first)
        if sizes.max() > 1:
            logs = curves.tempered(first)
            alike = correlation(logs[taken], truth, owner)
            scores = means_by(logs, curves.owner) * effective_curves(sizes, alike)
            pooler = cls(first, alike, best_temperature(scores[rows], classes[rows], ones))
        if aims.target is None:
            return pooler
        shares = aims.weigh(pooler.judge(curves)[1][rows], names)
        return pooler._replace(threshold=aims.threshold(shares, classes[rows], ones, names))

    def judge(self, curves: _Curves) -> tuple[Floats, Floats]:
        """Each specimen's scores in the rule's own units, and its calibrated probabilities."""
        means, sizes = (
            means_by(curves.tempered(self.curve_temperature), curves.owner),
            np.bincount(curves.owner),
        )
        gain = effective_curves(sizes, self.correlation) / self.temperature
        # Tempering and undoing it would part equal scores by rounding.
        scores = (
            curves.logs[np.argsort(curves.owner)]
            if sizes.max() == 1
            else means * self.curve_temperature
        )
        return scores, softmax(means * gain, axis=1)


def by_sample(
    validation: Validation,
    aims: Aims | None = None,
    is_odd: Bools | None = None,
    training: tuple[Validation, Bools | None] | None = None,
) -> SampleValidation:
    """Pool each sample's held-out curves, less the odd ones, into one verdict.

    A fold's calibration and threshold come from the other folds' predictions alone. A test set's
    come from `training`: the cross-validation of the training curves, and which of those are odd.
    """
    aims, names = aims or Aims(), validation.classes.tolist()
    aims.priors(names)
    curves = _Curves.of(validation, is_odd)
    truth, fold = validation.truth[curves.first], validation.fold[curves.first]
    whole = _Pooler()
    if training is not None or validation.fold.any():
        known = curves if training is None else _Curves.of(*training)
        whole = _Pooler.fit(known, np.ones(len(known.first), bool), aims, names)
    elif aims.target:
        raise SettingError("A threshold cannot be chosen on the test set that is to judge it.")
    scores, shares = np.empty((2, len(truth), len(names)))
    called = np.empty(shares.shape, bool)
    for number in np.unique(fold):
        rows, pooler = fold == number, whole
        if training is None and len(np.unique(truth[~rows])) == len(names):
            pooler = _Pooler.fit(curves, ~rows, aims, names)
        scores[rows], equal = (each[rows] for each in pooler.judge(curves))
        shares[rows] = aims.weigh(equal, names)
        called[rows] = aims.calls(shares[rows], pooler.threshold, names)
    margins: Floats = scores[np.arange(len(truth)), truth, None] - scores
    if len(truth) == len(validation.truth):
        margins = validation.margins[curves.first]
        called = called if aims.moves_calls else validation.votes[curves.first] > 0
    sample = validation.sample[curves.first]
    pooled = Validation(
        validation.classes,
        truth,
        called.argmax(axis=1),
        sample,
        fold,
        margins,
        shares,
        leaders=called,
        separated=validation.separated,
    )
    rivals = [logsumexp(np.delete(scores, code, axis=1), axis=1) for code in range(len(names))]
    owner = specimens(validation.sample, validation.truth)
    odds = scores - np.column_stack(rivals)
    return SampleValidation(pooled, odds, owner, curves.kept, aims, whole.threshold)
