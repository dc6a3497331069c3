"""Every file of a source read and combined; what cannot be read is named, and the rest load."""

import posixpath
import re
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from gclass.dataset import X_POSITION
from gclass.errors import GclassError, InputError, LimitError, MissingAnswerError, Remedy
from gclass.io import limits
from gclass.io.assemble.combine import combine
from gclass.io.assemble.scans import prepare_recordings, prepare_table
from gclass.io.assemble.side_files import with_axis_files, with_folder_sheets
from gclass.io.files import Damaged, Upload, file_stem
from gclass.io.formats.mr.recording import Answers, Recording
from gclass.io.formats.registry import Format, Found, format_of, read_file, read_sheets
from gclass.io.options import EVERY_TABLE, ReadOptions
from gclass.io.tables.channels import Channels
from gclass.io.tables.part import Part
from gclass.io.text.grid import Grid
from gclass.notes import Kind, Note, remark, set_aside_note
from gclass.parallel import attempt, streamed
from gclass.types import Progress
from gclass.words import listed

_SHEET = re.compile(
    r"(.*[-_ ])?(labels?|classes|diagnos[ei]s|meta(data)?|participants|sample[-_ ]?(sheet|info))",
    re.IGNORECASE,
)
_MOST_SPARE = 8
_MOST_NAMED = 20


def load(
    files: list[Upload], options: ReadOptions, progress: Progress
) -> tuple[Part, list[Grid], dict[str, GclassError]]:
    """The curves, the tables among the files that may be a label sheet, and the files' faults."""
    failures: dict[str, GclassError] = {f.name: f.error for f in files if isinstance(f, Damaged)}
    files = [file for file in files if file.name not in failures]
    paths = {posixpath.normpath(file.name.lower()): file for file in files}
    kinds = [(file, format_of(file)) for file in files]
    needed = {name for file, kind in kinds if kind.read for name in kind.companions_of(file.name)}
    kinds = [each for each in kinds if posixpath.normpath(each[0].name.lower()) not in needed]
    answers = Answers(**options.acquisition)
    scans: dict[str, Sequence[Recording] | GclassError] = {}
    with _reading([each for each in kinds if each[1].is_mr], options, paths) as outcomes:
        for file, held in outcomes:
            is_refused = isinstance(held, GclassError)
            scans[file.name] = held if is_refused else [r for r in held if isinstance(r, Recording)]
    parts: list[Part] = []
    sheets: list[Grid] = []
    if scans:
        try:
            parts.append(prepare_recordings(scans, answers, progress))
        except GclassError as error:
            failures[next(iter(scans))] = error
    others = [(file, kind) for file, kind in kinds if not kind.is_mr]
    values = 0
    with _reading(others, options, paths) as outcomes:
        for done, (file, held) in enumerate(outcomes, start=1):
            progress(done / len(others))
            if isinstance(held, LimitError):
                raise held
            if isinstance(held, GclassError):
                failures[file.name] = held
                continue
            found = [_without_blank_pixels(each) for each in held if isinstance(each, Part)]
            curves, points = found[0].values.shape if found else (0, 0)
            # A sheet of numbered IDs and classes also reads as a curve, or as a few features.
            if len(files) > 1 and is_sheet(file.name) and (curves == 1 or points < 8):
                failures[file.name] = InputError(
                    f"{file.name} was taken for a label sheet, not curves."
                )
            else:
                values += sum(part.values.size for part in found)
                limits.check_values("The source", values)
                parts += found
                sheets += [each for each in held if isinstance(each, Grid)]
    asked = [error for error in failures.values() if isinstance(error, MissingAnswerError)]
    # A question about most of the files is one about the source, not about a stray file.
    if not parts or (scans and next(iter(scans)) in failures and len(scans) >= len(parts)):
        raise asked[0] if asked else _nothing_read(failures)
    if len(asked) > len({part.name for part in parts}):
        raise asked[0]
    parts = with_folder_sheets(_numbered(parts), [file for file, _ in others], options, failures)
    parts = with_axis_files(_without_tables_of_details(parts, failures), options, failures)
    channels = _shared_channels(parts, options)
    whole = replace(combine(parts, options.onto), channels=channels)
    if channels and not (channels.is_made or options.channel):
        text = f"Each of the columns {listed(channels.names, 12)} was read as a curve of its own."
        whole = whole.noted(remark(text, Remedy("channel", (), "If only one is the spectrum")))
    used = set(whole.roster.files[whole.roster.reasons == ""].tolist())
    spare_files = sorted(
        (f for f, _ in others if f.name not in used), key=lambda f: not is_sheet(f.name)
    )
    for file in spare_files[:_MOST_SPARE]:
        with suppress(GclassError):
            sheets += read_sheets(file, options) if len(file.content) < 2**23 else []
    return whole, sheets, failures


def _without_blank_pixels(part: Part) -> Part:
    """Software masks a map with zeros. Those would be copies, and join different patients."""
    if X_POSITION not in part.roster.columns or not part.is_curve:
        return part
    is_blank = part.values.min(axis=1) == part.values.max(axis=1)
    if is_blank.all() or not is_blank.any():
        return part
    reasons = part.roster.reasons.astype(object)
    reasons[np.flatnonzero(reasons == "")[is_blank]] = "Set aside for being flat"
    return replace(part, values=part.values[~is_blank]).listing(reasons=reasons.astype(str))


@contextmanager
def _reading(
    kinds: list[tuple[Upload, Format]], options: ReadOptions, paths: Mapping[str, Upload]
) -> Iterator[Iterator[tuple[Upload, Any]]]:
    """Each file in order, with what it holds or why it cannot be read."""
    jobs = [
        (file, {name: paths[name] for name in kind.companions_of(file.name) if name in paths})
        for file, kind in kinds
    ]
    read = partial(attempt, partial(_read, options))
    here = [kind.is_isolated for _, kind in kinds]
    with streamed(read, [job for job, stays in zip(jobs, here, strict=True) if not stays]) as sent:
        yield (
            (job[0], read(job) if stays else next(sent))
            for job, stays in zip(jobs, here, strict=True)
        )


def _read(options: ReadOptions, job: tuple[Upload, Mapping[str, Upload]]) -> list[Found]:
    file, companions = job
    answers = Answers(**options.acquisition)
    held = read_file(file, format_of(file), options, companions)
    return [prepare_table(each, answers) if isinstance(each, Part) else each for each in held]


def _numbered(parts: list[Part]) -> list[Part]:
    """Each part's rows counted on from those of the earlier parts of its file."""
    before: Counter[tuple[str, str]] = Counter()
    numbered = []
    for part in parts:
        place = part.name, str(part.roster.sections[0])
        numbered.append(
            part.listing(rows=part.roster.rows + before[place]) if before[place] else part
        )
        before[place] += int(part.roster.rows[-1])
    return numbered


def _without_tables_of_details(parts: list[Part], failures: dict[str, GclassError]) -> list[Part]:
    """Beside curves, a table of named columns describes the samples, and may be their sheet."""
    curves = [part for part in parts if part.is_curve]
    details = [part for part in parts if not part.is_curve]
    if 3 * sum(len(part) for part in curves) < sum(len(part) for part in details):
        return parts
    for part in details:
        failures[part.name] = InputError(f"{part.name} holds named columns, not curves.")
    return curves


def _shared_channels(parts: list[Part], options: ReadOptions) -> Channels | None:
    """The choice of column to offer: one that was made, or the same few columns in every file."""
    offers = [part.channels for part in parts if part.channels]
    made = next((offer for offer in offers if offer.chosen != EVERY_TABLE), None)
    if made or not offers:
        return made
    is_usual = len({part.name for part in parts}) > 1 and len({o.names for o in offers}) == 1
    is_map = X_POSITION in parts[0].roster.columns
    return offers[0] if options.channel or (is_usual and not is_map) else None


def without_folders(note: Note, within: Mapping[str, str]) -> Note:
    """A note that names files by their paths `within` the source: the rest may name a person."""
    name, inside = next(iter(within.items()))
    folder = name.removesuffix(inside)
    if not Path(folder).is_absolute() or folder == "/" or not name.endswith(inside):
        return note
    subjects = [subject.removeprefix(folder) for subject in note.subjects]
    short = Note(note.kind, subjects, note.text.replace(folder, ""), *note.remedies)
    vars(short).update(vars(note) | vars(short), reason=note.reason.replace(folder, ""))
    return short


def failure_notes(failures: dict[str, GclassError]) -> list[Note]:
    """A note on each file that was set aside."""
    notes = []
    for name, error in list(failures.items())[:_MOST_NAMED]:
        notes.append(Note(Kind.SET_ASIDE, [name], f"Set aside: {error.text}", *error.remedies))
        notes[-1].reason = error.text
    if rest := list(failures)[_MOST_NAMED:]:
        notes.append(set_aside_note(rest, "Also set aside as unreadable"))
    return notes


def is_sheet(name: str) -> bool:
    """Whether a file is named as a label sheet."""
    return bool(_SHEET.fullmatch(file_stem(name)))


def _nothing_read(failures: dict[str, GclassError]) -> GclassError:
    first = next(iter(failures.values()))
    if len(failures) == 1:
        return first
    return InputError(f"None of the files could be read. The first: {first.text}", *first.remedies)
