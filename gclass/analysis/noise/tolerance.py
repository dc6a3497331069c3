"""How the held-out error grows with the noise of new cases, with and without correction."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from gclass.analysis.noise.cases import NoisyCases
from gclass.analysis.settings import MODEL_RULES, MOST_ACCURATE, Settings
from gclass.analysis.training import labels_of
from gclass.analysis.validation import fitted_rule
from gclass.dataset import Dataset
from gclass.errors import check_option
from gclass.evaluate.interval import cross_validation_interval
from gclass.rules import class_moments, fit_rules, needs_deviations, vote
from gclass.rules.gaps import fill_gaps, typical_values
from gclass.types import Bools, Floats, Progress, no_progress
from gclass.wavelets import wavelet_basis

LEVELS = (0.0, 0.02, 0.05, 0.1, 0.2, 0.5, 1.0, 2.0, 4.0)
_SCORES_AT_ONCE = 2**20


@dataclass(frozen=True, eq=False)
class NoiseTolerance:
    """Held-out balanced errors of a rule that was trained on the curves as they are.

    Attributes
    ----------
    levels : (L,) ascending from 0: the added noise's deviation (Cauchy: half-width), in `unit`s.
    uncorrected, corrected : (L,) the rule on the noisy curves, and on them as a model restores
        them. Named features and very short curves cannot be restored: their `corrected` is None.
    samples : (classes,) how many held-out samples the errors rest on.
    unit : the root mean variance of a point within classes, in the values' own unit; NaN for
        named features, which each have their own.
    own_level : the noise that the usual curve has already, in `unit`s; NaN where it is unknown.
    signal : the mean curve's height from its lowest to its highest point, in `unit`s.
    sample_count : the held-out samples in all. One with curves of several classes counts once.
    """

    kind: str
    levels: Floats
    uncorrected: Floats
    corrected: Floats | None
    samples: Floats
    unit: float
    own_level: float
    signal: float
    sample_count: int = 0

    def interval(self, errors: Floats) -> Floats:
        """The (2, L) ends of 95% intervals of `uncorrected` or `corrected`."""
        return np.array([cross_validation_interval(error, self.samples) for error in errors]).T

    def signal_to_noise(self, level: Floats | float = 0.0) -> Floats | float:
        """That of a curve with its own noise and so much more. At 0, where the data sit."""
        with np.errstate(divide="ignore"):  # Curves without any noise have an infinite ratio.
            return self.signal / np.hypot(self.own_level, level)

    def is_near_guessing(self, rise: float = 0.05) -> bool:
        """Whether the error has no room to rise so much, and would seem to tolerate any noise."""
        highest = max(self.interval(self.uncorrected)[1, 0], self.uncorrected[0] + rise)
        return bool(highest >= 1 - 1 / len(self.samples))

    def tolerated(self, errors: Floats, rise: float = 0.05) -> float:
        """The level at which these errors first rise by so much; infinite if they never do."""
        if not len(beyond := np.flatnonzero(errors > errors[0] + rise)):
            return np.inf
        pair = [beyond[0] - 1, beyond[0]]
        return float(np.interp(errors[0] + rise, errors[pair], self.levels[pair]))


def noise_tolerance(
    data: Dataset,
    settings: Settings | None = None,
    *,
    levels: Sequence[float] = LEVELS,
    noise: Any = None,
    progress: Progress = no_progress,
) -> NoiseTolerance:
    """Add noise to held-out curves as read, and judge them with and without a model's correction.

    Parameters
    ----------
    data : unprepared curves. Those without a label are left out, and a group counts once.
    settings : the rule, the preparation and the density `noise`; by default as in `fit_model`.
    levels : of the added noise, as multiples of the deviation within classes. 0 is always added.
    noise : what is added at level 1, if not the settings' density: a `Noise` of scale 1 and any
        order, or anything else with its `sample`.
    progress : called with the fraction done.

    Returns
    -------
    A `NoiseTolerance`: the `uncorrected` and `corrected` error at each of the `levels`, the data's
    `own_level`, and the `signal_to_noise` ratio at any level.

    Examples
    --------
    >>> import gclass
    >>> settings = gclass.Settings("linear", noise="laplace")
    >>> found = noise_tolerance(gclass.example("coffee"), settings, levels=[8])
    >>> found.levels.tolist(), bool(found.corrected[1] < found.uncorrected[1])
    ([0.0, 8.0], True)
    """
    settings = settings or Settings(MOST_ACCURATE)
    cases = NoisyCases(data, settings.preparation, settings.noise, noise, tuple(levels))
    return tolerances(cases, settings, (settings.fdr,), progress)[settings.fdr]


def tolerances(
    cases: NoisyCases,
    settings: Settings,
    fdr_levels: tuple[float, ...],
    progress: Progress = no_progress,
) -> dict[float, NoiseTolerance]:
    """The rule's tolerance at each of these ascending FDR levels, all from one pass."""
    check_option("rule", settings.rule, MODEL_RULES)
    levels, trials = cases.levels, cases.trials
    truth, restorer = trials.truth, trials.restorer
    samples = np.bincount(truth, trials.weights)
    shares = trials.weights / samples[truth] / len(samples)
    errors = np.zeros((len(fdr_levels), 2 if restorer else 1, len(levels)))
    for done, (training, places, copies) in enumerate(cases.folds(), 1):
        leads = _leaders(training, settings, fdr_levels, copies.reshape(-1, copies.shape[-1]))
        leads = leads.reshape(*leads.shape[:2], *copies.shape[:-1])
        own = np.take_along_axis(leads, truth[places].reshape(1, 1, 1, 1, 1, -1), axis=0)[0]
        # Classes that tie share the call.
        errors += ((1 - own / leads.sum(axis=0)) @ shares[places]).mean(axis=-1)
        progress(done / len(trials.folds))
    unit = trials.unit if cases.data.is_curve and trials.unit > 0 else np.nan
    common = NoiseTolerance(
        cases.kind,
        levels,
        errors[0, 0],
        None,
        samples.round().astype(float),
        unit,
        restorer.own_noise / unit if restorer else np.nan,
        float(np.ptp(cases.as_read.values.mean(axis=0)) / unit),
        len(np.unique(trials.sample)),
    )
    return {
        fdr: replace(common, uncorrected=own[0], corrected=own[1] if restorer else None)
        for fdr, own in zip(fdr_levels, errors, strict=True)
    }


def _leaders(
    training: Dataset, settings: Settings, fdr_levels: tuple[float, ...], curves: Floats
) -> Bools:
    """(classes, FDR levels, n) the classes that the fitted rule scores highest for each curve."""
    if not settings.traits.has_level:
        found = fitted_rule(training, settings).predict_proba(curves).T[:, None]
        return found == found.max(axis=0)
    basis, known = wavelet_basis(curves.shape[1], settings.wavelet_for(training)), training.values
    if basis.wavelet is None:
        typical = typical_values(known)
        known, curves = fill_gaps(known, typical), fill_gaps(curves, typical)
    classes, codes = np.unique(labels_of(training), return_inverse=True)
    tests = settings.quadratic, settings.variant
    moments = class_moments(
        basis.transform(known), codes, training.groups, deviations=needs_deviations(*tests)
    )
    rules = fit_rules(moments, vote.class_pairs(len(classes)), np.array(fdr_levels), *tests)
    separated, leaders = rules.total()[..., None] > 0, []
    size = max(curves.shape[1], len(classes) ** 2 * len(fdr_levels))
    for block in np.array_split(curves, 1 + len(curves) * size // _SCORES_AT_ONCE):
        table = vote.pairwise_scores(rules.scores(basis.transform(block)), separated, len(classes))
        scores = vote.class_scores(table)
        leaders.append(scores == scores.max(axis=0))
    return np.concatenate(leaders, axis=-1)
