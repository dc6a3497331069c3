"""The error across batches, and the audit's findings with that error in them."""

from dataclasses import replace
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from gclass.analysis.error.headline import INTERVAL, the_rule
from gclass.analysis.error.samples import pool_validation
from gclass.analysis.memory import Memory, Remember
from gclass.analysis.naming import error_name
from gclass.analysis.settings import Settings
from gclass.analysis.training import Study
from gclass.analysis.validation import level_path, levels_with, validate
from gclass.audit import findings, partitions
from gclass.audit.columns import column, title_of
from gclass.dataset import Dataset
from gclass.errors import InputError
from gclass.evaluate.aims import Aims
from gclass.evaluate.outcome import Validation
from gclass.evaluate.path import FdrPath
from gclass.notes import Kind, Note
from gclass.parallel import mapped
from gclass.types import Bools, Ints, Progress, no_progress
from gclass.words import listed

# Beside a headline, many batches are left out several at a time.
_MOST_FITS = 10
_WAIT = "Leaving out each batch in turn"


class Audit(NamedTuple):
    """The findings, and the validation across the data's batches if there is one."""

    findings: list[Note]
    across_batches: Validation | None


def hold_out(
    study: Study,
    settings: Settings,
    name: str,
    progress: Progress = no_progress,
    *,
    most_fits: int | None = None,
    remember: Remember | None = None,
) -> Validation:
    """Predict each level of a column of `meta` from the other levels.

    A sample with curves in the level is left out of its training altogether. Empty cells form one
    level. With more levels than `most_fits`, several are left out at a time.
    """
    data, fold = study.data, _levels(study, name, most_fits)
    splits = []
    for number in range(partitions.count(fold)):
        is_test = fold == number
        trains = ~np.isin(study.sample, study.sample[is_test])
        cells = np.unique(np.stack([study.codes, study.sample])[:, trains], axis=1)
        samples = np.bincount(cells[0], minlength=len(data.classes))
        if samples.min() < 2:
            raise InputError(
                f"The error across {title_of(name)} cannot be computed: with one of its levels "
                f"left out, {data.classes[samples.argmin()]!r} has under two samples to learn from."
            )
        splits.append((trains, is_test))
    remember = remember or Memory(progress)
    # Levels that hold the same curves are one question, whatever `most_fits` is.
    question = (name, len(splits))
    if settings.traits.has_level and all((trains | is_test).all() for trains, is_test in splits):
        # These are folds like any others, so one pass serves every FDR level.
        rule = (settings.quadratic, settings.variant, levels_with(settings.fdr))
        return remember(_path, study, question, rule, fold=fold, label=_WAIT).at(settings.fdr)
    acting = settings.for_rule(settings.rule)
    return remember(_refitted, study, question, acting, fold=fold, splits=splits, label=_WAIT)


def _path(
    study: Study,
    _question: object,
    rule: tuple[bool, str, tuple[float, ...]],
    fold: Ints,
    progress: Progress = no_progress,
) -> FdrPath:
    return level_path(study, *rule, progress, folds=fold)


def _refitted(
    study: Study,
    _question: object,
    settings: Settings,
    fold: Ints,
    splits: list[tuple[Bools, Bools]],
    progress: Progress = no_progress,
) -> Validation:
    data = study.data
    judge = partial(_judge_level, data, study.wavelet, settings)
    parts = mapped(judge, splits, progress, nbytes=data.values.nbytes)
    place = np.argsort(np.argsort(fold, kind="stable"))
    joined: dict[str, Any] = {
        field: np.concatenate([getattr(part, field) for part in parts])[place]
        for field in ("predicted", "margins", "probabilities", "leaders")
        if getattr(parts[0], field) is not None
    }
    return replace(parts[0], truth=study.codes, sample=study.sample, fold=fold, **joined)


def _judge_level(
    data: Dataset, wavelet: str | None, settings: Settings, split: tuple[Bools, Bools]
) -> Validation:
    return validate(Study(data.take(split[0]), wavelet), settings, test=data.take(split[1]))


def audit_study(
    study: Study,
    settings: Settings,
    progress: Progress = no_progress,
    *,
    aims: Aims | None = None,
    remember: Remember | None = None,
) -> Audit:
    """What to say beside this rule's headline error."""
    remember = remember or Memory(progress)
    found, name = list(remember(findings, study.data)), study.data.batch_column
    if name is None:
        return Audit(found, None)
    across = None
    try:
        across = hold_out(study, settings, name, most_fits=_MOST_FITS, remember=remember)
    except InputError as error:
        said = error.text
    else:
        value, *interval = pool_validation(study, across, aims, remember).error
        is_each = np.array_equal(across.fold, _levels(study, name, None))
        part = "each batch" if is_each else "a tenth of the batches"
        said = (
            f"Across {title_of(name)}, with {part} left out in turn, {the_rule(settings.rule)}'s "
            f"{error_name(study.data, by_sample=True)} is {value:.1%} "
            f"({INTERVAL.format(*interval)})."
        )
    for place, note in enumerate(found):
        if note.kind == Kind.CONFOUNDED and name in note.subjects:
            found[place] = Note(note.kind, note.subjects, f"{note.text} {said}", *note.remedies)
            return Audit(found, across)
    return Audit([*found, Note(Kind.BATCH, [name], said)], across)


def _levels(study: Study, name: str, most: int | None) -> Ints:
    meta = study.data.meta
    if name not in meta:
        raise InputError(f"There is no column {name!r}. The columns are: {listed(meta, 20)}.")
    levels = column(name, meta[name]).levels
    if most is None or partitions.count(levels) <= most:
        return levels
    # Dealt in the order of their classes, so that every fit sees all classes.
    leaning = np.bincount(levels, study.codes) / np.bincount(levels)
    return np.argsort(np.argsort(leaning, kind="stable"))[levels] % most
