"""From a source to a data set: the curves, then their IDs, labels and groups."""

import re
from collections import Counter
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from gclass.dataset import Dataset, counted
from gclass.errors import InputError
from gclass.io import limits, replicates, roles
from gclass.io import vocabulary as words
from gclass.io.files import Source, Sources, file_stem, open_files, source_name
from gclass.io.formats import read_sheets
from gclass.io.grid import Grid
from gclass.io.label_sheet import Joined, join_sheet
from gclass.io.loading import failure_notes, load
from gclass.io.options import ReadOptions
from gclass.io.part import Part, distinct
from gclass.io.wording import listed
from gclass.types import Progress, Strings, no_progress

_SPLIT = re.compile(r"train(ing)?|test(ing)?|val(idation)?|calibration", re.IGNORECASE)
_SAMPLE_IN_ID = "sample in the ID"


@dataclass(frozen=True)
class Reading:
    """A data set, and the guesses behind it that a user may want to override.

    Attributes
    ----------
    columns : what the source says about each curve besides its values, by column name.
    id_column, label_column, group_column : the columns in those roles, or None.
    layout : "rows", "columns" or "long" for a table, else None.
    proposed_samples : how many samples the IDs suggest, if no groups are in use; else 0.
    """

    data: Dataset
    columns: dict[str, Strings]
    id_column: str | None
    label_column: str | None
    group_column: str | None
    layout: str | None
    proposed_samples: int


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

    Whatever was changed or set aside is in the result's `notes`. An ambiguous source raises
    `MissingAnswerError`, which names the option that settles it.
    """
    chosen = ReadOptions(label_column=label_column, group_column=group_column, **options)
    return examine(source, labels, chosen).data


def examine(
    source: Sources, labels: Source | None, options: ReadOptions, progress: Progress = no_progress
) -> Reading:
    """Read as `read` does, and keep the guesses."""
    name = source_name(source)
    given = None if labels is None else open_files(labels)
    files = open_files(source)
    # The sheet may also lie in the folder of curves.
    files = [f for f in files if not given or f.content != given[0].content] or files
    part, spare_sheets, failures = load(files, options, progress)
    del files
    columns = {**part.columns, **_path_columns(part)}
    named = {options.label_column, options.group_column}
    if options.id_column is not None and (given is None or options.id_column in columns):
        id_column = roles.find_column(str(options.id_column), columns, "id_column", name)
    else:
        id_column = roles.guess_id(_without(part.columns, *named, part.label_column))
    ids = _ids(part, columns.get(id_column or ""))

    keys = _join_keys(part, ids, id_column, columns) if given or spare_sheets else {}
    joined = None
    if given is not None:
        joined = _join_first(read_sheets(given[0], options), keys, options)
    elif not any(words.is_named(title, words.LABEL) for title in columns):
        for sheet in spare_sheets:
            with suppress(InputError):
                joined = _join_first([sheet], keys, options)
                failures.pop(sheet.name, None)
                break
    notes = [*failure_notes(failures), *part.data.notes]
    sheet_columns = joined.columns if joined else {}
    columns |= sheet_columns
    notes += joined.notes if joined else ()

    if options.label_column is not None:
        label_column = roles.find_column(str(options.label_column), columns, "label_column", name)
    else:
        taken = (id_column, options.group_column, *options.ignore)
        label_column = _label_column(part, _without(columns, *taken), sheet_columns, name)
    classes = None
    if label_column is not None:
        classes, merged = roles.tidy_classes(columns[label_column], label_column, name)
        notes += [f"The classes come from {label_column!r}."] * (classes is not None) + merged

    if options.group_column is not None:
        group_column = roles.find_column(str(options.group_column), columns, "group_column", name)
    else:
        candidates = _without(columns, label_column, *options.ignore)
        group_column = roles.guess_group(candidates, classes, id_column)
        group_column = group_column or _sample_folder(candidates, classes)
        # A sheet with a row for each patient shows which curves are one patient's.
        if group_column is None and joined and joined.key in candidates:
            shared = len(set(columns[joined.key])) < len(ids)
            group_column = joined.key if shared else None
    data = replace(part.data, ids=np.array(distinct(ids.tolist())), labels=classes)
    by_id = options.group_by_id or (joined is not None and joined.key == _SAMPLE_IN_ID)
    data = _grouped(data, columns.get(group_column or ""), by_id, notes, group_column)

    unused = _without(columns, id_column, label_column, group_column, "file")
    if unused := {title: cells for title, cells in unused.items() if cells.any()}:
        notes.append(f"Never used as features: {listed(unused, 12)}.")
    proposed = replicates.proposed_groups(data) if group_column is None and not by_id else None
    samples = 0 if proposed is None or options.group_column else len(set(proposed.tolist()))
    if samples:
        notes.append(
            f"IDs such as {listed(data.ids[:2])} suggest replicates of {samples:,} samples, and "
            "groups are proposed. If they are replicates, the error will look too good until you "
            "group them with group_by_id (--group-by-id)."
        )
    data = replace(data, notes=tuple(notes))
    return Reading(data, columns, id_column, label_column, group_column, part.layout, samples)


def _without(columns: roles.Columns, *names: str | None) -> dict[str, Strings]:
    dropped = {str(name).casefold() for name in names if name is not None}
    return {name: cells for name, cells in columns.items() if name.casefold() not in dropped}


def _path_columns(part: Part) -> dict[str, Strings]:
    """The folders that tell the files apart, outermost first, and the file where it holds many."""
    files, rows = np.unique(part.data.ids, return_inverse=True)
    paths = [name.split("/")[:-1] for name in files.tolist()]
    depths = range(max(map(len, paths)))
    levels = [[path[depth] if depth < len(path) else "" for path in paths] for depth in depths]
    varying = [level for level in levels if len(set(level) - {""}) > 1]
    splits = [level for level in varying if all(map(_SPLIT.fullmatch, filter(None, level)))]
    others = [level for level in varying if level not in splits]
    columns = dict(zip(("folder", "subfolder"), others, strict=False))
    columns |= {"split": splits[0]} if splits else {}
    if 1 < len(files) < len(rows):
        columns["file"] = [file_stem(name) for name in files.tolist()]
    return {
        name: np.array(cells)[rows] for name, cells in columns.items() if name not in part.columns
    }


def _ids(part: Part, named: Strings | None) -> Strings:
    """Each curve's name in its table; else its file's, or its row's number."""
    files = part.data.ids.tolist()
    curves = Counter(files)
    stems = {name: file_stem(name) for name in curves}
    if len(set(stems.values())) < len(stems):
        folders = [name.split("/")[:-1] for name in curves]
        shared = sum(len(set(level)) == 1 for level in zip(*folders, strict=False))
        stems = {name: "/".join([*name.split("/")[shared:-1], stems[name]]) for name in curves}
    own = [""] * len(files) if named is None else named.tolist()
    # Each file calling its one curve "Intensity" does not make them one sample.
    if len(curves) == len(files) > len(set(own)):
        own = [""] * len(files)
    seen: Counter[str] = Counter()
    ids = []
    for file, name in zip(files, own, strict=True):
        seen[file] += 1
        numbered = f"{stems[file]}:{seen[file]}" if len(curves) > 1 else str(seen[file])
        ids.append(name or (stems[file] if curves[file] == 1 else numbered))
    return np.array(ids)


def _join_keys(
    part: Part, ids: Strings, id_column: str | None, columns: roles.Columns
) -> dict[str, Strings]:
    """Every name by which a sheet might refer to a curve. Row numbers are not among them."""
    one_each = len(set(part.data.ids.tolist())) == len(ids)
    keys = {"ID": ids} if id_column is not None or one_each else {}
    keys |= {"file name": part.data.ids} if one_each else {}
    for title, cells in columns.items():
        kinds = (words.ID, words.SAMPLE, words.GROUP)
        if title in ("folder", "subfolder") or words.is_named(title, *kinds):
            keys[title] = cells
    return keys | ({_SAMPLE_IN_ID: replicates.sample_names(ids)} if "ID" in keys else {})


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
    own = {title: cells for title, cells in columns.items() if title in part.columns}
    if found := roles.guess_label(own, part.label_column, source):
        return found
    for title in ("folder", "file"):
        if title in columns and title not in own:
            names = set(columns[title].tolist())
            # sub-01, sub-02, ... are patients; class1, class2 hold many curves each.
            numbered = len({re.sub(r"\d+", "", name) for name in names}) == 1
            people = all(map(words.numbers_a_person, names))
            sparse = numbered and len(columns[title]) < 2 * len(names)
            split = any(
                _SPLIT.fullmatch(word) for name in names for word in re.split(r"[\W_]", name)
            )
            if len(names) <= limits.CLASSES and not (people or sparse or split):
                return title
    return None


def _sample_folder(columns: roles.Columns, classes: Strings | None) -> str | None:
    """The folders that each hold one sample's curves: named as people, or within the classes."""
    for title in ("folder", "subfolder", "file"):
        cells = columns[title].tolist() if title in columns else []
        names = set(cells)
        if not 1 < len(names) < len(cells):
            continue
        pairs = set(zip(cells, classes, strict=True)) if classes is not None else set()
        nested = len({label for _, label in pairs}) * 2 <= len(pairs) == len(names)
        if all(map(words.numbers_a_person, names)) or (nested and title != "file"):
            return title
    return None


def _grouped(
    data: Dataset, cells: Strings | None, by_id: bool, notes: list[str], column: str | None
) -> Dataset:
    groups = None
    if by_id:
        groups = replicates.sample_names(data.ids)
    elif cells is not None:
        # p01 and P01 are one patient; a curve without a group is a sample of its own.
        usual: dict[str, str] = {}
        spelled = [usual.setdefault(c.casefold(), c) for c in roles.blanked(cells).tolist()]
        groups = np.array([c or f"({name})" for c, name in zip(spelled, data.ids, strict=True)])
    if groups is not None:
        samples = counted(len(set(groups.tolist())), "sample", "samples")
        origin = "the IDs" if by_id else repr(column)
        notes.append(f"Replicates are grouped by {origin}: {samples}, each kept within one fold.")
    groups, copies = replicates.with_copies_grouped(replace(data, groups=groups))
    notes += copies
    return replace(data, groups=groups)
