"""The workspace's results, cached so that moving b_p only looks them up."""

from dataclasses import replace
from zlib import crc32

from gclass.analysis.envelopes import Envelope, class_envelopes
from gclass.analysis.error.headline import Headline, error_headline
from gclass.analysis.error.held_out import ErrorCurve, error_curve
from gclass.analysis.error.samples import differs_by_sample, odd_curves
from gclass.analysis.examples import EXAMPLES
from gclass.analysis.features.selection import Selection, pair_tests
from gclass.analysis.training import Pair, Study
from gclass.analysis.validation import level_path, validate
from gclass.evaluate import by_sample as pooling
from gclass.evaluate.interval import Estimate
from gclass.evaluate.outcome import Validation
from gclass.evaluate.path import FdrPath
from gclass.types import Bools
from gclass.ui.shell.cache import cached
from gclass.ui.shell.state import Workspace
from gclass.ui.shell.widgets import percent_or_dash, plain


def bands(space: Workspace) -> dict[str, Envelope]:
    return cached(class_envelopes, space.data)


def selection(space: Workspace) -> Selection:
    study, pair = space.study, space.pair
    tests = cached(pair_tests, study, pair, space.settings.variant, label="Testing features")
    return Selection(study, pair, space.settings, tests)


def path(space: Workspace) -> FdrPath:
    """The FDR rule at every level: the quadratic rule if that is chosen, else the linear one."""
    rule = (space.settings.quadratic, space.settings.variant)
    return cached(level_path, space.study, *rule, label="Validating every FDR level")


def validation(space: Workspace, rule: str | None = None) -> Validation:
    """The held-out predictions that all pages share, by default of the sidebar's rule."""
    study, settings = space.study, space.settings.for_rule(rule or space.settings.rule)
    if settings.traits.has_level:
        return validate(study, settings, known=path(replace(space, settings=settings)))
    return cached(validate, study, settings, label=f"Validating: {settings.traits.title}")


def by_sample(space: Workspace, rule: str | None = None) -> pooling.SampleValidation:
    """The same with one verdict per sample, under the project's aims."""
    study, held_out = space.study, validation(space, rule)
    # Which curves are odd depends on the folds alone, so moving b_p seldom finds them again.
    is_odd = cached(_odd_curves, study, crc32(held_out.fold.tobytes()), held_out=held_out)
    return pooling.by_sample(held_out, space.aims, is_odd)


def _odd_curves(study: Study, _folds: int, held_out: Validation) -> Bools | None:
    return odd_curves(study, held_out)


def error(space: Workspace, rule: str | None = None) -> Estimate:
    """The balanced error by sample over all classes, as `gclass evaluate` gives it."""
    held_out = validation(space, rule)
    if differs_by_sample(held_out, space.aims):
        return by_sample(space, rule).error
    return Estimate(held_out.balanced_error, *held_out.interval)


def headline_error(space: Workspace, rule: str | None = None) -> Headline:
    """That error as every page leads with it: its label, value and note."""
    return error_headline(space.study.data, rule or space.settings.rule, error(space, rule))


def pair_curve(space: Workspace) -> ErrorCurve:
    rule = (space.settings.quadratic, space.settings.variant)
    # The path follows from the other arguments, and in the key it would last for one process only.
    return cached(_pair_curve, space.study, space.pair, *rule, levels=path(space))


def _pair_curve(
    study: Study, pair: Pair, quadratic: bool, variant: str, levels: FdrPath
) -> ErrorCurve:
    return error_curve(study, levels, pair, quadratic, variant)


def error_figures(space: Workspace, held_out: Validation) -> list[tuple[str, str, str]]:
    """Headline numbers: the pair's error and, with more classes, the error among all of them."""

    unit = "by curve, " * differs_by_sample(held_out, space.aims)

    def figure(label: str, value: float, interval: tuple[float, float]) -> tuple[str, str, str]:
        return label, percent_or_dash(value), f"{unit}about {interval[0]:.0%} to {interval[1]:.0%}"

    # Beside the FDR rule's features, an unnamed error would be taken for that rule's.
    rule = space.settings.traits
    name = "Held-out error" if rule.has_level else f"{rule.title} rule's error"
    overall = (held_out.balanced_error, held_out.interval)
    if len(held_out.classes) == 2:
        return [figure(name, *overall)]
    pair = held_out.pair(*space.pair)
    return [
        figure(f"{name}, this pair", pair.balanced_error, pair.interval),
        figure(f"All {len(held_out.classes)} classes", *overall),
    ]


def about_data(space: Workspace) -> str:
    """One line of Markdown on what is loaded, and on whether it is simulated."""
    example = EXAMPLES.get(space.source)
    summary = f"{plain(space.data.summary())}."
    return f"{example.about} {summary} Load your own on the Data page." if example else summary
