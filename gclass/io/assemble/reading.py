"""From a source to a data set: the curves, then their IDs, labels and groups."""

import re
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from gclass.dataset import GAPS, SOURCE_AXIS, X_POSITION, Dataset, frozen
from gclass.errors import InputError, Remedy
from gclass.io import limits
from gclass.io import vocabulary as words
from gclass.io.assemble import paths, roles, samples
from gclass.io.assemble.label_sheet import Joined, join_sheet
from gclass.io.assemble.loading import failure_notes, is_sheet, load, without_folders
from gclass.io.assemble.meta import curve_meta
from gclass.io.assemble.ordinates import with_scale
from gclass.io.assemble.pooled import without_pooled_qcs
from gclass.io.files import Source, Sources, open_files, relative_names, source_name
from gclass.io.formats.instruments.bruker import gather_experiments
from gclass.io.formats.registry import companions, read_sheets
from gclass.io.options import ReadOptions
from gclass.io.tables.channels import Channels
from gclass.io.tables.part import Part, Roster
from gclass.io.tables.reach import STUNTED, not_covering
from gclass.io.text.grid import Grid
from gclass.notes import Kind, Note, remark, set_aside_note, subjects_of
from gclass.types import Progress, Strings, no_progress
from gclass.words import counted, distinct, listed

_SAMPLE_IN_ID = "sample in the ID"
_ID_PREFIX = "ID prefix"


@dataclass(frozen=True)
class Reading:
    """A data set, and the guesses behind it that a user may want to override.

    Attributes
    ----------
    columns : the names of the columns that can be given a role.
    id_column, label_column, group_column : the columns in those roles, or None.
    layout : "rows", "columns" or "long" for a table, else None.
    curves : how many the source holds, with those that were set aside.
    channels : the columns of one file that could be its spectrum, if there are several.
    """

    data: Dataset
    columns: tuple[str, ...]
    id_column: str | None
    label_column: str | None
    group_column: str | None
    layout: str | None
    curves: int
    channels: Channels | None = None


def read(
    source: Sources,
    labels: Source | None = None,
    label_column: str | None = None,
    group_column: str | None = None,
    **options: Any,
) -> Dataset:
    """Read curves from a file, a folder, a zip, or a list of them.

    Parameters
    ----------
    source : paths or `Upload`s.
    labels : a sheet of labels, joined by ID or file name.
    label_column, group_column : the columns of classes and of samples, or "none".
    **options : the other fields of `ReadOptions`, each of which overrides one guess.

    Returns
    -------
    A `Dataset`. Its `notes` tell what was changed or set aside, and its `meta` holds every column
    that is no feature. An ambiguous source raises `MissingAnswerError`, whose remedies name the
    option that settles it.

    Examples
    --------
    >>> import gclass
    >>> table = b"id,label,age,400,402,404\\nA,ill,61,.1,.3,.2\\nB,well,48,.2,.5,.3\\n"
    >>> data = read(gclass.Upload("study.csv", table))
    >>> data.classes, data.meta["age"].tolist()
    (('ill', 'well'), [61, 48])
    """
    chosen = ReadOptions(label_column=label_column, group_column=group_column, **options)
    return examine(source, labels, chosen).data


def examine(
    source: Sources,
    labels: Source | None,
    options: ReadOptions,
    progress: Progress = no_progress,
    before: int = 0,
    usual_axis: tuple[float, ...] | None = None,
) -> Reading:
    """Read as `read` does, and keep the guesses. `before` curves precede a block of a table.

    Curves that fall short of a `usual_axis` are set aside.
    """
    name = source_name(source)
    given = None if labels is None else open_files(labels)
    files = gather_experiments(open_files(source, companions), name)
    within = relative_names(source, files)
    # The sheet may also lie in the folder of curves.
    files = [f for f in files if not given or f.content != given[0].content] or files
    onto = options.onto or usual_axis
    part, spare_sheets, failures = load(files, replace(options, onto=onto), progress)
    del files
    if usual_axis:
        reasons = part.roster.reasons
        part = part.listing(reasons=np.where(reasons == not_covering(usual_axis), STUNTED, reasons))
    roster = part.roster.take(part.roster.reasons == "")
    columns = {**roster.columns, **paths.path_columns(roster)}
    traces = [(SOURCE_AXIS, columns.pop(SOURCE_AXIS))] if SOURCE_AXIS in columns else []
    traces += [(GAPS, roster.mended.astype(str))] * bool(roster.mended.any())
    named = {options.label_column, options.group_column, options.batch_column, SOURCE_AXIS}
    if options.id_column is not None and (given is None or options.id_column in columns):
        id_column = roles.find_column(str(options.id_column), columns, "id_column", name)
    else:
        id_column = roles.guess_id(_without(roster.columns, *named, part.label_column))
    every_id = _ids(part.roster, id_column, before)
    ids = every_id[part.roster.reasons == ""]
    every_id = _distinct(every_id, part.roster)

    keys = _join_keys(roster, ids, id_column, columns) if given or spare_sheets else {}
    joined = None
    if given is not None:
        joined = _join_first(read_sheets(given[0], options), keys, options)
    elif not any(words.is_named(title, words.LABEL) for title in columns):
        for sheet in spare_sheets:
            try:
                joined = _join_first([sheet], keys, options)
            except InputError as error:
                if sheet.name in failures and is_sheet(sheet.name):
                    failures[sheet.name] = error
            else:
                failures.pop(sheet.name, None)
                break
    notes: list[str] = [*failure_notes(failures), *part.notes, *_fates(part.roster, every_id)]
    sheet_columns = joined.columns if joined else {}
    hidden = [(title, cells) for title, cells in columns.items() if title in sheet_columns]
    columns |= sheet_columns
    notes += joined.notes if joined else ()

    if options.label_column is not None:
        if str(options.label_column).casefold() == _ID_PREFIX.casefold():
            columns.setdefault(_ID_PREFIX, _prefixes(ids))
        label_column = roles.find_column(str(options.label_column), columns, "label_column", name)
    else:
        taken = (id_column, options.group_column, options.batch_column, *options.ignore)
        label_column = _label_column(part, _without(columns, *taken), sheet_columns, name)
    classes = None
    if label_column is not None:
        classes, merged = roles.tidy_classes(columns[label_column], label_column, name)
        origin = Note(Kind.ROLE, [label_column], f"The classes come from {label_column!r}.")
        notes += [*[origin] * (classes is not None), *merged]

    are_cases = classes is None and X_POSITION not in columns
    if are_cases and onto is None and part.usual_axis is not None:
        # A model would refuse them all, if they were cut for the sake of a few.
        return examine(source, labels, options, progress, before, tuple(part.usual_axis.tolist()))

    if options.group_column is not None:
        group_column = roles.find_column(str(options.group_column), columns, "group_column", name)
    else:
        candidates = _without(columns, label_column, options.batch_column, *options.ignore)
        group_column = roles.guess_group(candidates, classes, id_column)
        if group_column and paths.is_heading(group_column, columns[group_column], roster, classes):
            group_column = None
        group_column = group_column or paths.sample_folder(candidates, classes)
        # A sheet with a row for each patient shows which curves are one patient's.
        if group_column is None and joined and joined.key in candidates:
            shared = len(set(columns[joined.key])) < len(ids)
            group_column = joined.key if shared else None
    described = [*columns.items(), *hidden, *traces]
    data = Dataset(
        frozen(np.ascontiguousarray(part.values.real)),
        part.axis,
        part.unit,
        every_id[part.roster.reasons == ""],
        classes,
        feature_names=part.features,
        imaginary=part.values.imag if part.acquisitions else None,
        acquisitions=part.acquisitions,
        simulated=part.simulated,
        ordinate=with_scale(part.ordinate, part.values),
        channel=part.channels.chosen if part.channels and part.channels.is_made else "",
        meta=curve_meta(
            replace(roster, rows=roster.rows + before), within, described, part.acquisitions
        ),
    )
    by_id = options.group_by_id or (joined is not None and joined.key == _SAMPLE_IN_ID)
    data = replace(data, notes=tuple(n if isinstance(n, Note) else remark(n) for n in notes))
    measured = columns
    if not options.keep_qc:
        data, measured = without_pooled_qcs(data, columns)
    data = samples.with_design(data, measured, group_column, by_id, options, name)
    notes, grouped_by = list(data.notes), subjects_of(data.notes, Kind.REPLICATES)
    if len(grouped_by) == 1 and grouped_by[0] in columns and grouped_by[0] != id_column:
        group_column = grouped_by[0]

    unused = _without(columns, id_column, label_column, group_column, "file", *options.keep)
    if unused := {title: cells for title, cells in unused.items() if cells.any()}:
        notes.append(
            Note(Kind.NOT_A_FEATURE, unused, f"Never used as features: {listed(unused, 12)}.")
        )
    if label_column is None and len(ids) > 3:
        classes = _prefixes(ids)
        if 1 < len(found := np.unique(classes)) <= min(len(ids) / 2, limits.CLASSES):
            columns.setdefault(_ID_PREFIX, classes)
            use = Remedy("label_column", (_ID_PREFIX,), "If these are the classes")
            notes.append(remark(f"The IDs start with {listed(found)}.", use))
    told = (note if isinstance(note, Note) else remark(note) for note in notes)
    data = replace(data, notes=tuple(without_folders(note, within) for note in told))
    chosen = id_column, label_column, group_column
    return Reading(data, tuple(columns), *chosen, part.layout, len(every_id), part.channels)


def _ids(roster: Roster, id_column: str | None, before: int) -> Strings:
    """Every curve's ID. A file that was set aside whole has no say in how the others are named."""

    def named(curves: Roster) -> Strings:
        cells = (
            {**curves.columns, **paths.path_columns(curves)}.get(id_column) if id_column else None
        )
        return paths.curve_ids(curves, cells, before)

    ids = named(roster).astype(object)
    if (kept := roster.reasons == "").all():
        return ids.astype(str)
    in_use = np.isin(roster.files, roster.files[kept])
    ids[in_use] = named(roster.take(in_use))
    return ids.astype(str)


def _distinct(ids: Strings, roster: Roster) -> Strings:
    """Repeats numbered in order, those in files that were set aside whole coming last."""
    order = np.argsort(~np.isin(roster.files, roster.files[roster.reasons == ""]), kind="stable")
    return np.array(distinct(ids[order].tolist()))[np.argsort(order)]


def _fates(roster: Roster, ids: Strings) -> list[Note]:
    """Notes on the curves that were set aside or mended, which only now have their IDs."""
    notes = []
    for reason in filter(None, dict.fromkeys(roster.reasons.tolist())):
        lost = roster.reasons == reason
        in_use = np.isin(roster.files[lost], roster.files[roster.reasons == ""])
        if X_POSITION in roster.columns:
            # A masked pixel is a hole in its map, and no case that was refused.
            is_hole = in_use & (roster.columns[X_POSITION][lost] != "")
            if len(holes := ids[lost][is_hole]):
                text = f"{reason}, and blank in the map: {listed(holes)}."
                notes.append(Note(Kind.CHANGED, holes, text))
            lost[lost], in_use = ~is_hole, in_use[~is_hole]
        if lost.any():
            shown = dict.fromkeys(np.where(in_use, ids[lost], roster.files[lost]).tolist())
            notes.append(set_aside_note(ids[lost].tolist(), reason, shown))
    if (mended := (roster.mended > 0) & (roster.reasons == "")).any():
        cells = counted(int(roster.mended[mended].sum()), "empty cell", "empty cells")
        text = f"Interpolated {cells} from the neighbours, in {listed(ids[mended])}."
        notes.append(Note(Kind.CHANGED, ids[mended], text))
    return notes


def _prefixes(ids: Strings) -> Strings:
    """What comes before the first digit, as in tumour_07, Control3 or pandas' healthy.1."""
    return np.array([re.sub(r"[\W_]*\d.*", "", name) for name in ids.tolist()])


def _without(columns: roles.Columns, *names: str | None) -> dict[str, Strings]:
    dropped = {str(name).casefold() for name in names if name is not None}
    return {name: cells for name, cells in columns.items() if name.casefold() not in dropped}


def _join_keys(
    roster: Roster, ids: Strings, id_column: str | None, columns: roles.Columns
) -> dict[str, Strings]:
    """Every name by which a sheet might refer to a curve. Row numbers are not among them."""
    one_each = len(set(roster.files.tolist())) == len(ids)
    keys = {"ID": ids} if id_column is not None or one_each else {}
    keys |= {"file name": roster.files} if one_each else {}
    for title, cells in columns.items():
        kinds = (words.ID, words.SAMPLE, words.GROUP)
        if title in ("folder", "subfolder") or words.is_named(title, *kinds):
            keys[title] = cells
    return keys | ({_SAMPLE_IN_ID: samples.sample_names(ids)} if "ID" in keys else {})


def _join_first(sheets: list[Grid], keys: dict[str, Strings], options: ReadOptions) -> Joined:
    for sheet in sheets[:-1]:
        with suppress(InputError):
            return join_sheet(sheet, keys, options.id_column)
    return join_sheet(sheets[-1], keys, options.id_column)


def _label_column(
    part: Part, columns: dict[str, Strings], sheet: roles.Columns, source: str
) -> str | None:
    """The sheet's classes come before the table's, and those before the folders' names."""
    if from_sheet := {title: cells for title, cells in columns.items() if title in sheet}:
        only = next(iter(from_sheet)) if len(from_sheet) == 1 else None
        if found := roles.guess_label(from_sheet, only, source):
            return found
    own = {title: cells for title, cells in columns.items() if title in part.roster.columns}
    if found := roles.guess_label(own, part.label_column, source):
        return found
    # A map's file is one sample, never a class.
    return paths.class_folder(_without(columns, *own, "file" if X_POSITION in own else None))
