"""Judging rules on a separate test set."""

from dataclasses import dataclass

import numpy as np

from gclass.audit import overlap
from gclass.dataset import Dataset
from gclass.errors import InputError, Remedy
from gclass.model.intake import InputSpec, echo_times
from gclass.notes import Kind, Note
from gclass.prepare import Preparation
from gclass.words import counted


@dataclass(frozen=True)
class Split:
    """Prepared, labelled training and test curves. `method` says what the test curves are."""

    training: Dataset
    test: Dataset
    method: str
    notes: tuple[Note, ...]


def split(
    raw: Dataset,
    training: Dataset,
    test: Dataset,
    preparation: Preparation,
    *,
    is_settled: bool = False,
) -> Split:
    """Admit test curves as a model of `raw`, prepared as `training`, would admit new cases.

    With `is_settled`, the user has named the samples, so only their groups and copies count.
    """
    if not test.classes:
        raise InputError("The test curves have no labels, so only a saved model can judge them.")
    notes = [note.about("Test set") for note in test.notes if note not in raw.notes]
    intake, test = InputSpec.of(raw, preparation), test.take(test.has_label)
    for echo_time in set(echo_times(test, None)):
        if refusal := intake.refusal(echo_time):
            raise InputError(
                f"A test spectrum does not match the training spectra. {refusal.text}",
                *refusal.remedies,
            )
    aligned, known = intake.align(test), intake.align(raw.take(raw.has_label))
    intake.check_gaps(test, preparation)
    test, copied = preparation.apply(aligned), overlap.copied(known, aligned)
    if copied.all():
        method = "judged on its own training curves, which understates the error"
        return Split(training, test, method, tuple(notes))
    seen = copied | overlap.of_known_samples(known, aligned, is_settled=is_settled)
    if seen.all():
        raise InputError(
            "Every test curve is of a sample that is in the training set too, so none is new. "
            "Split the files by sample.",
            Remedy("group_column", ("none",), "If the names only coincide"),
        )
    if seen.any():
        text = (
            f"Set aside {counted(seen.sum(), 'test curve', 'test curves')} whose sample or values "
            "are in the training set too."
        )
        notes.append(Note(Kind.SET_ASIDE, test.ids[seen], text))
    method = counted(int(np.sum(~seen)), "test curve", "test curves")
    return Split(training, test.take(~seen), method, tuple(notes))
