"""Everything that a later review needs, learned from a labelled cohort."""

from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, Self

import numpy as np

from gclass import __version__
from gclass.analysis.batches import audit_study
from gclass.analysis.envelopes import Envelope
from gclass.analysis.noise.as_read import AsRead
from gclass.analysis.noise.trials import NoiseTrials, is_restorable
from gclass.analysis.settings import MODEL_RULES, MOST_ACCURATE, Settings
from gclass.analysis.training import Study, labels_of, training_set
from gclass.analysis.validation import fitted_rule, validate
from gclass.dataset import Dataset
from gclass.errors import SettingError, check_option
from gclass.evaluate.aims import Aims
from gclass.evaluate.blending import FEWEST_TO_BLEND
from gclass.evaluate.by_sample import SampleValidation, by_sample
from gclass.evaluate.conformal import Calibration
from gclass.evaluate.folds import in_order_of_appearance
from gclass.evaluate.novelty import NoveltyTest, blended, fold_shapes
from gclass.evaluate.outcome import Validation
from gclass.evaluate.pooling import Pooling
from gclass.model.format.container import Contents
from gclass.model.intake import InputSpec
from gclass.model.ladder import NoiseLadder, merged_folds
from gclass.model.signatures import Signatures
from gclass.notes import Note
from gclass.prepare import relearned
from gclass.prepare.learning import Learned
from gclass.rules import vote
from gclass.rules.gaps import fill_gaps, typical_values
from gclass.rules.moments import class_moments, replicate_weights, sample_codes
from gclass.rules.order import canonical_order
from gclass.types import Floats, Ints, Progress, no_progress

_MIDDLE_80 = 1.2816
_STRAIGHT = 0.01


@dataclass(frozen=True)
class ValidatedError:
    """The cross-validated balanced error, with its 95% interval."""

    balanced_error: float
    low: float
    high: float
    folds: int

    def __str__(self) -> str:
        return (
            f"{self.balanced_error:.1%} balanced error (95% interval "
            f"{self.low:.1%} to {self.high:.1%}, {self.folds}-fold validation)"
        )


@dataclass(frozen=True, eq=False, repr=False)
class Model:
    """A fitted rule with its preparation, calibration, class bands and validated error.

    Attributes
    ----------
    axis : (p,) the axis after preparation.
    means, deviations : (classes, p) the bands of the prepared curves.
    findings : what the audit found in the cohort's design. They name no curve and no file.
    held_out_samples, held_out_folds : those of the calibration's rows, as numbers that name no
        one. Version-1 files have none.
    aims : the prevalences and the target that its verdicts follow.
    version : the gclass that fitted it.
    curves : the prepared training curves with their classes alone, if they were asked for.
    abstains : whether it names no class where it has no ground to. Version-1 files always name one.
    learned : the references that the preparation learned from the cohort, by step.
    ladder : how it restores and judges a noisier curve. None for named features, very short curves
        and version-1 files.
    stored : what a loaded model's file held. A changed copy has none, and so a new fingerprint.

    Examples
    --------
    >>> import gclass
    >>> data = gclass.example("coffee")
    >>> model = fit_model(data, Settings("linear"))
    >>> model.prepare(data).shape == (len(data), len(model.axis))
    True
    """

    settings: Settings
    intake: InputSpec
    classifier: Any
    classes: tuple[str, ...]
    axis: Floats
    means: Floats
    deviations: Floats
    calibration: Calibration
    novelty: NoveltyTest
    signatures: Signatures
    error: ValidatedError
    simulated: bool
    findings: tuple[Note, ...]
    held_out_samples: Ints
    held_out_folds: Ints
    aims: Aims = field(default_factory=Aims)
    version: str = __version__
    curves: Dataset | None = None
    abstains: bool = True
    learned: Learned = field(default_factory=dict, kw_only=True)
    ladder: NoiseLadder | None = field(default=None, kw_only=True)
    stored: Contents | None = field(default=None, init=False)

    def __repr__(self) -> str:
        return f"<Model: {self.settings.rule} rule, {len(self.classes)} classes, {self.error}>"

    @property
    def unit(self) -> str:
        """The axis's unit."""
        return self.intake.unit

    @property
    def samples(self) -> dict[str, int]:
        """Training samples per class."""
        return dict(zip(self.classes, self.calibration.samples.tolist(), strict=True))

    @property
    def noise_unit(self) -> Floats:
        """The typical deviation within a class: one number, or one per named feature."""
        pooled = np.sqrt(np.mean(self.deviations**2, axis=0))
        return pooled if self.intake.feature_names else np.median(pooled)

    @property
    def bands(self) -> dict[str, Envelope]:
        """Each class's mean and, were its curves Gaussian, their middle 80%."""
        reaches = _MIDDLE_80 * self.deviations
        return {
            name: Envelope(mean, mean - reach, mean + reach)
            for name, mean, reach in zip(self.classes, self.means, reaches, strict=True)
        }

    @cached_property
    def pooling(self) -> Pooling:
        """How a sample's curves become one verdict."""
        is_odd = self.novelty.held_out > 1
        return Pooling(self.calibration, self.held_out_samples, self.held_out_folds, is_odd)

    @cached_property
    def by_sample(self) -> SampleValidation | None:
        """Its validation by sample, under its aims; None if the file did not record samples."""
        if not len(self.held_out_samples):
            return None
        held_out = self.pooling.validation(np.array(self.classes))
        if self.settings.traits.has_level:
            # Its interval depends on which pairs of classes the whole cohort gives a feature.
            ruled = self.classifier.separated_
            table = vote.pairwise_scores(ruled * 1.0, ruled, len(self.classes))
            held_out = replace(held_out, separated=~np.isnan(table))
        return by_sample(held_out, self.aims, self.pooling.is_odd)

    def threshold(self, calibration: Calibration | None = None) -> float | None:
        """The probability from which the positive class is called; None without a target.

        It depends on a sample's number of curves, through `pooling.at`; by default on the most.
        """
        if self.aims.target is None:
            return None
        own = calibration or self.pooling.at(self.pooling.most_curves)
        shares = self.aims.weigh(own.probabilities, self.classes)
        return self.aims.threshold(shares, own.truth, own.weights, self.classes)

    def with_aims(self, aims: Aims) -> Self:
        """The same rule, with verdicts that follow other prevalences or another target."""
        aims.priors(self.classes)
        return self if aims == self.aims else replace(self, aims=aims)

    def at(self, rung: int) -> Self:
        """The model with the calibration and held-out curves of this rung of its ladder."""
        if not rung or self.ladder is None:
            return self
        if rung not in self._rungs:
            self._rungs[rung] = replace(
                self,
                calibration=self.ladder.calibration(rung, self.calibration),
                novelty=replace(self.novelty, held_out=self.ladder.held_out[rung - 1]),
                held_out_samples=self.ladder.sample,
                held_out_folds=self.ladder.fold,
                ladder=None,
            )
        return self._rungs[rung]

    @cached_property
    def _rungs(self) -> dict[int, Self]:
        return {}

    def as_read(self, data: Dataset) -> AsRead:
        """New curves on the model's axis, before the preparation."""
        return AsRead.of(self._aligned(data), self.settings.preparation.as_recorded())

    def prepare(self, data: Dataset) -> Floats:
        """New curves (n, p) on the model's axis, prepared as the training curves were."""
        steps = self.settings.preparation.as_recorded()
        return steps.apply(self._aligned(data), learned=self.learned).values

    def _aligned(self, data: Dataset) -> Dataset:
        aligned = self.intake.align(data)
        self.intake.check_gaps(data, self.settings.preparation, self._was_bridged)
        return aligned

    def _was_bridged(self, start: float, end: float) -> bool:
        """Whether the cohort had this gap too: gclass once drew a line across it, free of noise."""
        bends = np.abs(np.diff(self.means, 2)).max(axis=0, initial=0)
        inside = (self.axis[1:-1] > start) & (self.axis[1:-1] < end)
        # Smoothing and derivatives carry the noise a little way in.
        middle = np.abs(self.axis[1:-1] - (start + end) / 2) < (end - start) / 4
        if not middle.any() or inside.all():
            return False
        return bool(bends[middle].max() < _STRAIGHT * np.median(bends[~inside]))

    def with_curves(self, training: Dataset) -> Self:
        """The model that also holds these prepared curves, without their IDs or order."""
        labels = labels_of(training)
        order = np.lexsort((np.nansum(training.values, axis=1), labels))
        model = replace(self, curves=nameless(training.values[order], labels[order]))
        object.__setattr__(model, "stored", self.stored)
        return model


def fit_model(
    data: Dataset,
    settings: Settings | None = None,
    *,
    aims: Aims | None = None,
    keep_curves: bool = False,
    validation: Validation | None = None,
    progress: Progress = no_progress,
) -> Model:
    """Prepare, validate, calibrate and fit on the labelled curves of an unprepared data set.

    Parameters
    ----------
    data : the cohort. Curves without a label are left out, and a group counts once.
    settings : the rule and the preparation; by default the adaptive rule and none.
    aims : prevalences, and a target sensitivity or specificity. They are saved with the model.
    keep_curves : also hold the individual training curves, without their IDs.
    validation : of this rule on the prepared curves, from `cross_validate` or `compare_rules`;
        it is used in place of a new one.
    progress : called with the share done.

    Returns
    -------
    The model, for `predict`, `review_case` and `save_model`.

    Examples
    --------
    >>> import gclass
    >>> data = gclass.example("coffee")
    >>> fit_model(data, Settings("linear")).classes == data.classes
    True
    """
    settings = settings or Settings(MOST_ACCURATE)
    labelled, aims = training_set(data), aims or Aims()
    aims.priors(labelled.classes)
    training = settings.preparation.apply(labelled)
    intake = InputSpec.of(labelled, settings.preparation)
    model = fit_prepared(labelled, training, intake, settings, progress, validation)
    model = model.with_aims(aims)
    return model.with_curves(training) if keep_curves else model


def fit_prepared(
    raw: Dataset,
    training: Dataset,
    intake: InputSpec,
    settings: Settings,
    progress: Progress = no_progress,
    validation: Validation | None = None,
    findings: list[Note] | None = None,
) -> Model:
    """The model of labelled curves, as read and as `settings.preparation` has prepared them."""
    check_option("A model's rule", settings.rule, MODEL_RULES)
    # The curves may be what is left of those that were prepared together.
    training, learned = relearned(training)
    study = Study(training, settings.wavelet)
    validation = validate(study, settings, lambda done: progress(0.7 * done), known=validation)
    if validation.probabilities is None:
        raise SettingError("That validation has no probabilities to calibrate a model with.")
    rows = canonical_order(training.values, validation.truth, validation.sample)
    training, codes = training.take(rows), validation.truth[rows]
    held_out, fold = validation.probabilities[rows], validation.fold[rows]
    values, groups = training.values, training.groups
    weights, samples = replicate_weights(codes, groups), sample_codes(groups, len(codes))
    # Validation saw the curves as they are; what is stored must not outline any one of them.
    discreet = replace(training, values=blended(values, codes, weights, training.is_curve))
    classifier = fitted_rule(discreet, settings)
    progress(0.8)
    shapes = fold_shapes(values, codes, samples, fold, training.is_curve)
    novelty = NoveltyTest.fit(
        values, codes, samples, fold, is_curve=training.is_curve, by_fold=shapes
    )
    as_read, ladder = AsRead.of(intake.align(raw), settings.preparation).take(rows), None
    if is_restorable(as_read, codes):
        merged = merged_folds(fold, codes, samples)
        trials = NoiseTrials.set_up(
            as_read, training, codes, merged, settings, lambda done: progress(0.8 + 0.15 * done)
        )
        ladder = NoiseLadder.fit(trials, novelty, fold, shapes)
    # Sorted, so that no row can be traced to its place in the cohort.
    order = np.lexsort((novelty.held_out, codes))
    progress(1)
    return Model(
        replace(settings, preparation=settings.preparation.with_gaps(raw)),
        intake,
        classifier,
        training.classes,
        training.axis,
        *_bands(discreet, codes),
        Calibration.fit(held_out[order], codes[order], weights[order]),
        replace(novelty, held_out=novelty.held_out[order]),
        Signatures.fit(values, novelty.shapes.scale),
        ValidatedError(
            validation.balanced_error, *validation.interval, int(validation.fold.max() + 1)
        ),
        training.simulated,
        tuple(audit_study(study, settings).findings if findings is None else findings),
        in_order_of_appearance(samples[order]),
        fold[order],
        learned=learned,
        ladder=ladder,
    )


def nameless(values: Floats, labels: np.ndarray) -> Dataset:
    """Curves and their classes, with empty IDs."""
    return Dataset(values, ids=np.full(len(values), ""), labels=labels)


def _bands(training: Dataset, codes: Ints) -> tuple[Floats, Floats]:
    """Each class's mean and deviation. A tiny class's own deviation would outline its curves."""
    values = training.values
    if not training.is_curve:
        values = fill_gaps(values, typical_values(values))
    moments = class_moments(values, codes, training.groups)
    pooled = np.average(moments.variance, axis=0, weights=moments.count[:, 0] - 1)
    variances = np.where(np.rint(moments.count) < FEWEST_TO_BLEND, pooled, moments.variance)
    return moments.mean, np.sqrt(variances)
