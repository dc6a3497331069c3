"""A project's cases under one model. The worklist and every review come from here alike."""

from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import asdict, dataclass, replace
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from gclass.analysis.batches import audit_study
from gclass.analysis.examples import EXAMPLES
from gclass.analysis.settings import Settings
from gclass.analysis.training import Study
from gclass.analysis.validation import validate
from gclass.audit.study import audited, groups_only_copies
from gclass.dataset import X_POSITION, Dataset
from gclass.errors import GclassError, InputError
from gclass.evaluate.outcome import Validation
from gclass.model.fitting import Model
from gclass.model.intake import echo_times
from gclass.model.storage import model_from_bytes
from gclass.noise import Noise
from gclass.prepare import Preparation
from gclass.project.cases import Case, curve_cases
from gclass.project.curves import Cohort, Curves
from gclass.project.notes import sample_subject
from gclass.project.snapshot import Snapshot
from gclass.project.sources import StoredFile
from gclass.project.store import Store
from gclass.review.case import DEFAULT_NOISE, CaseReview, review_case, review_rows
from gclass.review.cohort import CohortModel, first_withheld, fit_cohort
from gclass.review.naming import report_file
from gclass.review.note import ReviewerNote
from gclass.review.verdicts import Predictions, predict
from gclass.review.worklist import (
    NOT_JUDGED,
    REFUSED,
    Line,
    Samples,
    by_urgency,
    judged_batch,
    unjudged_line,
)
from gclass.types import Progress, no_progress
from gclass.words import distinct

if TYPE_CHECKING:
    from gclass.project.project import Project

COHORT = "the cohort"
_FITTING = "Fitting the model"
_NO_NOTE = asdict(ReviewerNote())
_COLUMNS = {"call": "your call"}


@dataclass(frozen=True, eq=False)
class Review:
    """What judges a project's cases.

    Attributes
    ----------
    cohort : returns the cohort, or raises why there is none.
    settings : those of the cohort's models.
    saved : the model that judges new cases in place of the cohort's.
    remember : computes a result once; `label` says what takes so long.
    validation : returns the whole cohort's held-out predictions, if they are at hand anyway.
    """

    project: "Project"
    cohort: Callable[[], Cohort]
    settings: Settings
    saved: StoredFile | None
    level: float
    remember: Callable[..., Any] | None = None
    validation: Callable[[], Validation] | None = None

    @cached_property
    def judge(self) -> Model | CohortModel:
        """What judges the new cases."""
        if self.saved is None:
            return self.fitted()
        return self._once(_saved_model, self.saved, store=self.project.store)

    @property
    def model(self) -> Model:
        return self.judge.model if isinstance(self.judge, CohortModel) else self.judge

    def fitted(self, without: int | None = None) -> CohortModel:
        """The model of the cohort, less the rows withheld with `without`."""
        asked = self._training(without)
        fitted = self._once(fit_cohort, *asked, label=_FITTING, **self._known(asked[1]))
        aims = self.project.aims(self.cohort().scope)
        return fitted.with_aims(aims) if aims.fits(fitted.model.classes) else fitted

    def begin_fitting(self, member: Case, start: Callable[..., object]) -> None:
        """Have `start`, which is called as `remember` is, fit a member's model if need be."""
        asked = self._training(first_withheld(self.cohort().data, member.row or 0))
        if not self.project.results.at_hand(fit_cohort, *asked):
            start(fit_cohort, *asked, label=_FITTING, **self._known(asked[1]))

    @cached_property
    def members(self) -> Mapping[str, Case]:
        """The cohort's curves and samples of several, by subject; none without a cohort."""
        try:
            cohort = self.cohort()
            return self._once(_members, cohort.data, cohort.snapshot, cohort.scope)
        except InputError:
            return {}

    def read_cases(self, progress: Progress = no_progress) -> None:
        """Read the batches that wait, as the model needs them."""
        if self.project.cases.batches():
            try:
                reading = self.model.intake.reading
            except GclassError:
                reading = {}
            self.project.cases.read_as(reading, progress)

    def samples(self) -> dict[str, Case]:
        """The new patients or samples that have several curves in one upload, by subject."""
        listed, batches = self.project.cases.listed(), self.project.cases.batches()
        own = {(case.batch, case.row) for case in listed.values()}
        found = [
            Case(sample_subject(id, name), name, batches[id].title, id, rows[0], rows=rows)
            for id, (_, samples) in self._judged_batches().items()
            for name, (rows, _) in samples.items()
            # Files that came twice are one case.
            if any((id, row) in own for row in rows)
        ]
        names = distinct([case.name for case in found])
        return {c.subject: replace(c, name=name) for c, name in zip(found, names, strict=True)}

    def curves_of(self, sample: Case) -> list[Case]:
        """The cases that a patient or sample opens to. A map's curves are not among them."""
        subjects = self.curves(sample).snapshot.subject_of
        among = self.project.cases.listed() if sample.batch else self.members
        ids = self.curves(sample).data.ids[list(sample.rows)].tolist()
        return [case for name in ids if (case := among.get(subjects[name])) and not case.is_map]

    def sample_of(self, case: Case) -> Case | None:
        """The patient or sample that a case is, or is one of several curves of."""
        for sample in (self.samples() if case.batch else self.members).values():
            if sample.batch == case.batch and case.row in sample.rows:
                return sample
        return None

    def cases(self) -> dict[str, Case]:
        """The new cases, a patient's curves as one, and whatever else has a note, by subject."""
        cases, notes = self.samples(), self.project.notes
        pooled = {(case.batch, row) for case in cases.values() for row in case.rows}
        for subject, case in self.project.cases.listed().items():
            if (case.batch, case.row) not in pooled or subject in notes:
                cases[subject] = case
        for subject in notes:
            if subject in cases:
                continue
            if member := self.members.get(subject):
                cases[subject] = member
            elif subject.removeprefix("sample/").partition("/")[0] not in EXAMPLES:
                reason = "It is not among the curves now in use. Its note is kept."
                cases[subject] = Case(subject, notes.name(subject), reason=reason)
        return cases

    def curves(self, case: Case) -> Curves:
        """The batch or cohort that holds a case's curve and its corrections."""
        return self.cohort() if case.batch is None else self.project.cases.curves(case.batch)

    def classes_for(self, case: Case) -> tuple[str, ...]:
        """The classes that a reviewer can call a case."""
        return self.model.classes if case.batch else self.cohort().data.classes

    def of(self, case: Case, noise: Noise = DEFAULT_NOISE) -> CaseReview:
        """A case's whole review. That of a refused case raises the reason."""
        if case.row is None:
            raise InputError(case.reason)
        if case.is_map and (sample := self.sample_of(case)):
            return self.of(sample, noise)
        data = self.curves(case).data
        judge = self.fitted(first_withheld(data, case.row)) if case.batch is None else self.judge
        model = judge.model if isinstance(judge, CohortModel) else judge
        if case.rows:
            asked = (case.rows, case.name, self.level, noise.kind, noise.scale)
            known = self._predictions_of_maps(data) if case.batch else None
            return self._once(_review_sample, judge, data, *asked, label="Judging", known=known)
        if why := model.intake.refusal(echo_times(data, None)[case.row]):
            raise InputError(why.text)
        review = self._once(_review, judge, data, case.row, self.level, noise.kind, noise.scale)
        return replace(review, id=case.name)

    def worklist(self, *, fitting: bool = True) -> pd.DataFrame:
        """One line per case, by subject, the doubtful ones first.

        Each cohort member needs a model of its own. Without `fitting`, those that have none at
        hand are listed as not judged.
        """
        cases, notes = self.cases(), self.project.notes
        judged = self._judged_batches()
        pooled = {(id, rows): line for id in judged for rows, line in judged[id][1].values()}
        lines = {}
        for subject, listed in cases.items():
            case = (listed.is_map and self.sample_of(listed)) or listed
            if case.row is None:
                line = unjudged_line(case.reason, REFUSED if case.batch else NOT_JUDGED)
            elif case.batch:
                line = (
                    pooled[case.batch, case.rows] if case.rows else judged[case.batch][0][case.row]
                )
            else:
                line = self._judged_member(case.rows or (case.row,), fitting)
            lines[subject] = {"case": case.name, **line, "from": case.origin}
        for subject, line in lines.items():
            note = notes.get(subject)
            written = asdict(note) if note else _NO_NOTE
            line |= {_COLUMNS.get(name, name): text for name, text in written.items()}
            line["report"] = report_file(written["reference"] or line["case"], cases[subject].code)
        table = pd.DataFrame(list(lines.values()), list(lines))
        if "curves" in table:
            table["curves"] = table["curves"].fillna("")
        return by_urgency(table) if lines else table

    def _judged_batches(self) -> dict[str, tuple[list[Line], Samples]]:
        """Kept by batch, and not among the results, which a hundred batches would crowd out."""
        cases = self.project.cases
        judged: dict[str, tuple[Any, tuple[list[Line], Samples]]] = {}
        entries, before = self.project.store.entries(), self.project.judged
        for id, batch in cases.batches().items():
            if not batch.snapshot:
                continue
            curves = cases.curves(id, entries)
            try:
                key = (self.model, self.level, batch.snapshot, curves.edits)
            except GclassError as error:
                unjudged = unjudged_line(f"There is no model. {error.text}", NOT_JUDGED)
                judged[id] = None, ([unjudged] * len(curves.loaded), {})
                continue
            if id in before and before[id][0] == key:
                judged[id] = before[id]
            else:
                known = self._predictions_of_maps(curves.data)
                judged[id] = key, judged_batch(self.model, curves.data, self.level, known)
        self.project.judged = judged
        return {id: lines for id, (_, lines) in judged.items()}

    def _predictions_of_maps(self, data: Dataset) -> Predictions | None:
        """A batch with maps is slow to judge, so its worklist and its reviews share that."""
        if X_POSITION in data.meta:
            with suppress(InputError):
                label = "Judging the map"
                return self._once(_predictions, self.model, data, self.level, label=label)
        return None

    def _judged_member(self, rows: tuple[int, ...], fitting: bool) -> Line:
        data = self.cohort().data
        try:
            without = first_withheld(data, rows[0])
            if not (fitting or self.project.results.at_hand(fit_cohort, *self._training(without))):
                return unjudged_line("Open it, or download the worklist.", NOT_JUDGED)
            own = replace(data.take(rows), notes=())
            lines, samples = judged_batch(self.fitted(without).model, own, self.level)
            return next((line for _, line in samples.values()), lines[0])
        except GclassError as error:
            return unjudged_line(error.text)

    def _known(self, prepared: Dataset) -> dict[str, Any]:
        """The one validation and audit that serve every model of the cohort, and the pages."""
        asked = Study(prepared, self.settings.wavelet), self.settings
        held_out = self.validation() if self.validation else self._once(validate, *asked)
        audit = self._once(audit_study, *asked, label="Auditing", remember=self._once)
        return {"validation": held_out, "findings": audit.findings}

    def _training(self, without: int | None) -> tuple[Any, ...]:
        data, preparation = self.cohort().data, self.settings.preparation
        as_read = self._once(audited, data)
        prepared = self._once(Preparation.apply, preparation, as_read, label="Preparing")
        return data, prepared, self.settings, without

    def _once(
        self, function: Callable[..., Any], *args: Any, label: str | None = None, **unkeyed: Any
    ) -> Any:
        if self.remember:
            return self.remember(function, *args, label=label, **unkeyed)
        return self.project.results(function, *args, **unkeyed)


def _members(data: Dataset, snapshot: Snapshot, scope: str) -> dict[str, Case]:
    members: dict[str, Case] = {}
    order = np.argsort(data.samples, kind="stable")
    names, starts = np.unique(data.samples[order], return_index=True)
    for name, rows in zip(names.tolist(), np.split(order, starts[1:]), strict=True):
        if len(rows) > 1:
            subject = sample_subject(scope, name)
            members[subject] = Case(
                subject, name, COHORT, None, int(rows[0]), rows=tuple(rows.tolist())
            )
    # Only a sample is withheld whole from the model that judges it.
    is_grouped = data.groups is not None and not groups_only_copies(data)
    curves = curve_cases(data, snapshot, COHORT, scope, joins_maps=is_grouped)
    return members | {case.subject: case for case in curves}


def _predictions(
    model: Model, data: Dataset, level: float, progress: Progress = no_progress
) -> Predictions:
    return predict(model, data, level=level, progress=progress)


def _review_sample(
    judge: Model | CohortModel,
    data: Dataset,
    rows: Any,
    name: str,
    level: float,
    *noise: Any,
    **how: Any,
) -> CaseReview:
    return review_rows(judge, data, rows, name, level, noise=Noise(*noise), **how)


def _saved_model(file: StoredFile, store: Store) -> Model:
    return model_from_bytes(store.file(file.digest), file.name)


def _review(
    judge: Model | CohortModel, data: Dataset, row: int, level: float, kind: Any, scale: Any
) -> CaseReview:
    return review_case(judge, data, row, level=level, noise=Noise(kind, scale))
