"""One study: its files, and all that was done with them. Every change is saved at once."""

import os
from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import cache
from typing import TYPE_CHECKING, Any

import pandas as pd

from gclass.analysis.editing import Edits
from gclass.analysis.examples import example
from gclass.analysis.settings import MOST_ACCURATE, Settings
from gclass.audit import audited
from gclass.dataset import Dataset
from gclass.errors import InputError
from gclass.evaluate.aims import Aims
from gclass.evaluate.conformal import DEFAULT_LEVEL
from gclass.io import Upload
from gclass.io.output import write_atomically
from gclass.prepare import Preparation
from gclass.project import archive, uploads
from gclass.project.cases import Cases
from gclass.project.curves import Cohort
from gclass.project.notes import Notes
from gclass.project.records import changed_fields, decode, encode
from gclass.project.results import Results
from gclass.project.snapshot import Snapshot
from gclass.project.sources import Request, Source, StoredFile
from gclass.project.store import Step, Store
from gclass.types import Progress, no_progress

if TYPE_CHECKING:
    from gclass.project.worklist import Review

OWN_DATA = "own"
UNTITLED = "Untitled project"

_WORK = ("cohort", "waiting", "batch/", "models", "note/", "error sample")


class Project:
    """A user's saved work. `open_project` and `new_project` return one.

    A `source` is "own", the project's cohort, or an example's name. Each has its own edits,
    preparation and pair of classes.
    """

    def __init__(self, store: Store, id: str = "") -> None:
        self.store, self.id = store, id
        self.release()

    def release(self) -> None:
        """Let go of all that was loaded or computed. It comes back when it is needed."""
        self.results = Results(self.store.path and self.store.path.with_name("results"))
        self.cases = Cases(self.store, self.results)
        self.judged: dict[str, Any] = {}
        self._snapshots: dict[str, tuple[Any, Snapshot]] = {}
        self._source: tuple[Any, Source] = {}, Source()

    def __repr__(self) -> str:
        return f"<Project: {self.name}>"

    def begin(self, name: str | None = None) -> None:
        """Write down today's default settings, so that a later release's do not change these."""
        settings = encode.fields(Settings())
        del settings["preparation"]
        with self.store.change() as change:
            change.set("settings", settings)
            change.set("name", name or None)

    @property
    def name(self) -> str:
        return self.store.entries().get("name", UNTITLED)

    def rename(self, name: str) -> None:
        with self.store.change() as change:
            change.set("name", " ".join(name.split()) or None)

    @property
    def holds_work(self) -> bool:
        """Whether it has any files or notes."""
        return any(path.startswith(_WORK) for path in self.store.entries())

    # The cohort

    @property
    def has_data(self) -> bool:
        return "cohort" in self.store.entries()

    @property
    def source(self) -> Source:
        """The cohort's files and reading options."""
        held = self.store.entries().get("cohort", {}).get("source", {})
        if held != self._source[0]:
            self._source = held, decode.record(Source, held)
        return self._source[1]

    @property
    def data(self) -> Dataset:
        """The cohort as edited, not yet prepared."""
        return self.cohort().data

    @property
    def edits(self) -> Edits:
        return self.cohort().edits

    def cohort(self, source: str = OWN_DATA, loaded: Dataset | None = None) -> Cohort:
        """The curves of a source with their edits. `loaded` spares loading an example."""
        entries = self.store.entries()
        if source == OWN_DATA and "cohort" not in entries:
            raise InputError("This project holds no data of your own. Upload some first.")
        own = source == OWN_DATA
        key: Any = entries["cohort"]["snapshot"] if own else loaded or example(source)
        held = self._snapshots.get(source)
        if held is None or held[0] != key:
            snapshot = Snapshot.load(self.store, key) if own else Snapshot.of(key, source)
            held = self._snapshots[source] = key, snapshot
        return Cohort(self.store, self.results, entries, source, held[1])

    def use_data(self, data: Dataset) -> None:
        """Make these curves the cohort, with whatever the audit finds in them, as in a file."""
        if (found := audited(data)) != replace(data, is_audited=True):
            data = found
        with self.store.change("Use other data") as change:
            try:
                saved = Snapshot.of(data, data.digest[:16]).save(change)
            except TypeError as error:
                raise InputError(f"In meta, {error}. Make that column text.") from error
            change.set("cohort", {"source": {}, "snapshot": saved})

    def add_files(
        self, files: Sequence[Upload], sheet: Upload | None = None, **options: Any
    ) -> None:
        """Read these files together with the cohort's, with a label sheet and reading options."""
        self.read(self.receive(files, sheet).answered(**options))

    @property
    def waiting(self) -> Request | None:
        """An upload or answer that has not been read yet, or was refused."""
        held = self.store.entries().get("waiting")
        return held and decode.record(Request, held)

    def receive(self, files: Sequence[Upload] = (), sheet: Upload | None = None) -> Request:
        """Keep an upload as `waiting`, with any that waits and belongs with it."""
        return uploads.receive(self.store, files, sheet)

    def dismiss(self) -> None:
        """Drop what is waiting."""
        with self.store.change() as change:
            change.set("waiting", None)

    def read(self, request: Request, progress: Progress = no_progress) -> None:
        """Change the cohort's files or options, and read it again. Its edits and notes stay.

        A request that is refused changes nothing, and is kept as `waiting`.
        """
        uploads.read(self, request, progress)

    # Settings

    @property
    def settings(self) -> Settings:
        """The rule, its parameters and the cohort's preparation."""
        held = self.store.entries().get("settings", {})
        return decode.record(Settings, held, preparation=self.preparation())

    def set_settings(self, **fields: Any) -> None:
        """Change some fields of `settings`. The preparation is `prepare`'s to change."""
        if "preparation" in fields:
            self.prepare(**vars(fields.pop("preparation")))
        self._revise("settings", Settings, fields, None)

    def preparation(self, source: str = OWN_DATA) -> Preparation:
        return decode.record(Preparation, self.store.entries().get(f"preparation/{source}", {}))

    def prepare(self, source: str = OWN_DATA, **steps: Any) -> None:
        """Change some steps of a source's preparation."""
        title = f"Set {', '.join(steps)}" if len(steps) < 3 else "Change the preparation"
        self._revise(f"preparation/{source}", Preparation, steps, title)

    def aims(self, source: str = OWN_DATA) -> Aims:
        """The prevalences and the target stated for a source."""
        return decode.record(Aims, self.store.entries().get(f"aims/{source}", {}))

    def set_aims(self, aims: Aims, source: str = OWN_DATA) -> None:
        self._revise(f"aims/{source}", Aims, vars(aims), "Set the prevalences and target")

    @property
    def choices(self) -> Mapping[str, Any]:
        """Where the user left off, by name: the source, the noise, the open case and the like."""
        return self.store.entries().get("choices", {})

    def choose(self, **choices: Any) -> None:
        if any(self.choices.get(name) != value for name, value in choices.items()):
            with self.store.change() as change:
                change.update("choices", choices)

    @property
    def error_sample(self) -> StoredFile | None:
        """The file of measurement errors that describes the noise."""
        return decode(self.store.entries().get("error sample"), StoredFile)

    def set_error_sample(self, file: Upload | None) -> None:
        title = f"Add {file.name}" if file else "Remove the error sample"
        with self.store.change(title) as change:
            change.set("error sample", encode(file and StoredFile.of(file, change)))

    # Reviews

    @property
    def models(self) -> tuple[StoredFile, ...]:
        """The saved models."""
        return decode(self.store.entries().get("models", []), StoredFile)

    @property
    def model(self) -> StoredFile | None:
        """The saved model that judges new cases; without one, the cohort's does."""
        return decode(self.store.entries().get("model"), StoredFile)

    def add_model(self, file: Upload) -> None:
        """Keep a model's file, and judge new cases by it."""
        from gclass.model.storage import model_from_bytes

        model_from_bytes(file.content, file.name)
        with self.store.change(f"Add {file.name}") as change:
            model, others = encode(StoredFile.of(file, change)), change.entries.get("models", [])
            change.set("models", others if model in others else [*others, model])
            change.set("model", model)

    def use_model(self, model: StoredFile | None) -> None:
        with self.store.change(f"Judge by {model.name if model else 'the cohort'}") as change:
            if model is None or encode(model) in change.entries.get("models", []):
                change.set("model", encode(model))

    def remove_model(self, model: StoredFile) -> None:
        with self.store.change(f"Remove {model.name}") as change:
            others = [each for each in change.entries.get("models", []) if each != encode(model)]
            change.set("models", others or None)
            if change.entries.get("model") == encode(model):
                change.set("model", None)

    @property
    def notes(self) -> Notes:
        """The reviewer's calls and comments, by subject."""
        return Notes(self.store)

    def review(self) -> "Review":
        """The cases under the model, rule and level that the Case page last used."""
        from gclass.project.worklist import Review

        choices = self.choices
        source = choices.get("data", OWN_DATA)
        expected = choices.get("noise_kind", "gaussian")
        settings = replace(self.settings, preparation=self.preparation(source), noise=expected)
        settings = settings.for_rule(choices.get("case_rule", MOST_ACCURATE))
        noise = choices.get("example_noise", "gaussian")
        loaded = None if source == OWN_DATA else cache(lambda: example(source, noise))
        level = choices.get("case_level", DEFAULT_LEVEL)
        review = Review(
            self, lambda: self.cohort(source, loaded and loaded()), settings, self.model, level
        )
        review.read_cases()
        return review

    def worklist(self) -> pd.DataFrame:
        """Every case with its verdict, call and comment, as the Case page downloads them."""
        return self.review().worklist()

    # History and export

    def undo(self, expected: Step | None = None) -> Step | None:
        """Take back the latest change, and return it. With `expected`, only if it is that one."""
        return self.store.step(expected=expected)

    def redo(self, expected: Step | None = None) -> Step | None:
        return self.store.step(redo=True, expected=expected)

    def forget_history(self) -> None:
        """Erase whatever was removed or overwritten, and the results computed from it."""
        self.store.forget_steps()
        self.results.clear()

    def to_bytes(self) -> bytes:
        """The content of its exported file."""
        return archive.pack(self.store)

    def export(self, path: str | os.PathLike[str], *, overwrite: bool = False) -> None:
        """Write the project as one file, without its history."""
        write_atomically(os.fspath(path), self.to_bytes(), overwrite=overwrite)

    def _revise(self, path: str, kind: Any, given: Mapping[str, Any], title: str | None) -> None:
        """Set some fields of a stored record, once its class has accepted them."""
        with self.store.change(title) as change:
            before = decode.record(kind, change.entries.get(path, {}))
            change.update(path, changed_fields(before, replace(before, **given)))
