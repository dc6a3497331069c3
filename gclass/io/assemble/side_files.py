"""Files that speak of the curves beside them: their axis, or their patient's details."""

import posixpath
from collections import Counter
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import replace

import numpy as np

from gclass.errors import GclassError, InputError
from gclass.io import vocabulary as words
from gclass.io.files import Upload, file_stem
from gclass.io.formats.registry import read_sheets
from gclass.io.options import ReadOptions
from gclass.io.tables.axes import Axis, is_ordered
from gclass.io.tables.part import Part, Roster, make_part
from gclass.io.vocabulary import is_named
from gclass.words import distinct

_SHEET_BYTES = 2**12


def with_axis_files(
    parts: list[Part], options: ReadOptions, failures: dict[str, GclassError]
) -> list[Part]:
    """Bare values placed on the axis in the nearest file named like wavenumbers.txt."""
    axes = {posixpath.dirname(part.name): part for part in parts if _is_axis(part)}
    others = [part for part in parts if not _is_axis(part)]
    if not axes or not any(map(_lacks_axis, others)):
        return parts
    placed = []
    for part in others:
        source = _nearest(axes, part.name)
        if source is None or not _lacks_axis(part):
            placed.append(part)
            continue
        axis, values, roster = source.values[0], part.values, part.roster
        is_turned = len(part.axis) != len(axis) == len(roster.files) == len(part)
        if is_turned and all((cells == cells[0]).all() for cells in roster.columns.values()):
            # Only the axis shows that each column is a curve.
            curves = len(part.axis)
            shared = {title: np.full(curves, cells[0]) for title, cells in roster.columns.items()}
            values, roster = values.T, Roster.of([part.name] * curves, shared)
        if not part.has_axis and len(part.axis) < part.length == len(axis):
            axis = axis[part.axis.astype(int) - 1]
        if values.shape[1] != len(axis):
            failures[part.name] = InputError(
                f"{part.name} has {len(part.axis):,} values in each curve, but the axis in "
                f"{source.name} has {len(axis):,}."
            )
            continue
        unit = words.unit_in(file_stem(source.name).replace("_", " "))
        moved = make_part(part.name, values, options, axis=axis, unit=unit)
        origin = source.name if len(axes) == 1 else "the axis file in each folder"
        moved = replace(moved, roster=roster, label_column=part.label_column)
        placed.append(moved.noted(*part.notes, f"The axis comes from {origin}."))
    if not placed:
        raise next(reversed(failures.values()))
    return placed


def _lacks_axis(part: Part) -> bool:
    """A header that only numbers the points, as pandas writes it, is no axis."""
    is_numbered = not part.unit and Axis(np.arange(len(part.axis)), part.axis).is_counting
    return part.is_curve and (is_numbered or not part.has_axis)


def _is_axis(part: Part) -> bool:
    is_bare = len(part) == 1 and not part.has_axis
    return is_bare and is_named(file_stem(part.name), words.AXIS) and is_ordered(part.values[0])


def _nearest(axes: Mapping[str, Part], name: str) -> Part | None:
    """The axis of the file's folder, or of one around it; a lone axis serves every folder."""
    while name != (name := posixpath.dirname(name)):
        if name in axes:
            return axes[name]
    return next(iter(axes.values())) if len(axes) == 1 else None


def with_folder_sheets(
    parts: list[Part], files: list[Upload], options: ReadOptions, failures: dict[str, GclassError]
) -> list[Part]:
    """Where folders each hold a sheet of one row, its cells describe that folder's curves."""
    names = Counter(posixpath.basename(file.name) for file in files)
    with_axis = {part.name for part in parts if part.has_axis or len(part.axis) > 50}
    sheets: dict[str, dict[str, str]] = {}
    for file in files:
        is_usual = names[posixpath.basename(file.name)] > 1
        if is_usual and len(file.content) < _SHEET_BYTES and file.name not in with_axis:
            with suppress(GclassError):
                grid = read_sheets(file, options)[0]
                titles = grid.row(0) if len(grid) == 2 and not grid.is_number[0].any() else []
                if any(map(words.names_a_role, titles)):
                    cells = zip(distinct(titles), grid.row(1), strict=True)
                    sheets[file.name] = {title: cell for title, cell in cells if title}
    curves = [part for part in parts if part.name not in sheets]
    folders = {posixpath.dirname(part.name) for part in curves}
    sheets = {name: cells for name, cells in sheets.items() if posixpath.dirname(name) in folders}
    if not sheets:
        return parts
    details: dict[str, dict[str, str]] = {}
    for name, row in sheets.items():
        failures.pop(name, None)
        details.setdefault(posixpath.dirname(name), {}).update(row)
    note = f"Joined the one-row sheet in each of {len(details):,} folders to its curves."
    described = []
    for part in (part for part in parts if part.name not in sheets):
        for title, cell in details.get(posixpath.dirname(part.name), {}).items():
            part = part if title in part.roster.columns else part.with_column(title, cell)
        described.append(part.noted(note))
    return described
