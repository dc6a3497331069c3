"""Curves from one file, with the columns beside them, before any column has a role."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from gclass.dataset import Acquisition
from gclass.errors import InputError
from gclass.io import vocabulary
from gclass.io.options import ReadOptions
from gclass.io.tables.axes import sweeps
from gclass.io.tables.channels import Channels
from gclass.io.tables.gaps import close_gaps, without_fill_values
from gclass.notes import Note, remark
from gclass.types import Floats, Ints, Strings
from gclass.words import counted, distinct

_FEWEST_IN_SWEEP = 8


@dataclass(frozen=True)
class Roster:
    """Every curve that the files hold, those set aside too, so that none changes its number.

    Attributes
    ----------
    files : each curve's file.
    sections : its worksheet or variable, as "[name]", where the file has several; else "".
    rows : its place there, from 1.
    reasons : why it was set aside, or "" if it is kept.
    mended : how many of its values were interpolated.
    columns : everything else that the file says about it, by column name.
    """

    files: Strings
    sections: Strings
    rows: Ints
    reasons: Strings
    mended: Ints
    columns: Mapping[str, Strings]

    @classmethod
    def of(cls, files: Sequence[str], columns: Mapping[str, Strings] | None = None) -> Self:
        """Curves that are all kept, numbered in order."""
        blank, rows = np.zeros(len(files), str), np.arange(1, len(files) + 1)
        return cls(np.array(files), blank, rows, blank, np.zeros(len(files), int), columns or {})

    @classmethod
    def joined(cls, rosters: Sequence[Self]) -> Self:
        """One after the other. A column that files spell differently keeps its first spelling."""
        spelling = {name.casefold(): name for each in reversed(rosters) for name in each.columns}
        own = [{name.casefold(): cells for name, cells in each.columns.items()} for each in rosters]
        columns = {
            spelling[key]: np.concatenate(
                [
                    c[key] if key in c else np.zeros(len(r.files), str)
                    for c, r in zip(own, rosters, strict=True)
                ]
            )
            for key in dict.fromkeys(key for cells in own for key in cells)
        }
        arrays = zip(*(each._arrays for each in rosters), strict=True)
        files, sections, rows, reasons, mended = map(np.concatenate, arrays)
        return cls(files, sections, rows, reasons, mended, columns)

    @property
    def _arrays(self) -> tuple[NDArray[Any], ...]:
        return self.files, self.sections, self.rows, self.reasons, self.mended

    def take(self, index: NDArray[Any]) -> Self:
        files, sections, rows, reasons, mended = (array[index] for array in self._arrays)
        columns = {name: cells[index] for name, cells in self.columns.items()}
        return type(self)(files, sections, rows, reasons, mended, columns)


@dataclass(frozen=True)
class Part:
    """Curves that share an axis.

    Attributes
    ----------
    values : a row for each curve that the roster keeps. Complex values are MR signals, which
        are still to be prepared unless they have `acquisitions`.
    has_axis : whether the file gave the axis, as opposed to its being 1..p.
    features : the columns' names, if they form no curve.
    channels : the columns that could be the spectrum, if there are several.
    label_column : the column that the file itself marks as the classes.
    layout : how the table was laid out, if it was one.
    ordinate : what the values measure, as `vocabulary.ordinate_in` names it, or "" if unstated.
    length : how many points the file has, with those that were left out for having no value.
    usual_axis : the axis that all but a few curves have, if it was cut for the sake of those.
    """

    roster: Roster
    values: NDArray[Any]
    axis: Floats
    unit: str = ""
    has_axis: bool = True
    features: tuple[str, ...] | None = None
    notes: tuple[Note, ...] = ()
    label_column: str | None = None
    layout: str | None = None
    acquisitions: tuple[Acquisition, ...] | None = None
    simulated: bool = False
    ordinate: str = ""
    channels: Channels | None = None
    length: int = 0
    usual_axis: Floats | None = None

    def __len__(self) -> int:
        return len(self.values)

    @property
    def name(self) -> str:
        return str(self.roster.files[0])

    @property
    def is_curve(self) -> bool:
        return self.features is None

    def listing(self, **changes: Any) -> Self:
        """The same part, with these fields of its roster changed."""
        return replace(self, roster=replace(self.roster, **changes))

    def with_column(self, name: str, cell: str) -> Self:
        cells = np.full(len(self.roster.files), cell)
        return self.listing(columns={**self.roster.columns, name: cells})

    def within(self, section: str) -> Self:
        return self.listing(sections=np.full(len(self.roster.files), f"[{section}]"))

    def noted(self, *notes: str, first: bool = False) -> Self:
        if not notes:
            return self
        new = tuple(note if isinstance(note, Note) else remark(note) for note in notes)
        return replace(self, notes=new + self.notes if first else self.notes + new)


def make_part(
    name: str,
    values: NDArray[Any],
    options: ReadOptions,
    *,
    axis: Floats | None = None,
    unit: str = "",
    ordinate: str = "",
    features: Sequence[str] | None = None,
    columns: Mapping[str, Strings] | None = None,
) -> Part:
    """A part on an ascending axis without gaps. Complex values are taken for MR spectra."""
    roster = Roster.of([name] * len(values), columns)
    if options.unit is not None:
        unit = vocabulary.unit_in(options.unit) or options.unit
    if np.iscomplexobj(values) and np.nan_to_num(values.imag).any():
        places = np.arange(1.0, values.shape[1] + 1) if axis is None else axis
        return Part(roster, values, places, unit, has_axis=axis is not None)
    values = np.asarray(values.real, dtype=float)
    if not values.size:
        raise InputError(f"{name} holds no values. Export it again.")
    if options.kind == "features" and features is None:
        places = np.arange(1, values.shape[1] + 1) if axis is None else axis
        features = [f"{place:.10g}" for place in places]
    if options.kind == "curves":
        features = None
    notes: list[str] = []
    values, length = without_fill_values(values, notes), values.shape[1]
    has_axis = axis is not None and features is None
    if axis is None or features is not None:
        axis = np.arange(1.0, values.shape[1] + 1)
    else:
        axis, values = _ascending(name, axis, values, notes)
    usual = None
    if not np.isfinite(values).all():
        kept = close_gaps(name, values, axis, features, options.onto)
        roster = replace(roster, reasons=kept.reasons, mended=kept.mended)
        usual = None if kept.usual is None else axis[kept.usual]
        values, axis, notes = kept.values, axis[kept.points], [*notes, *kept.notes]
    return Part(
        roster,
        values,
        axis,
        unit if features is None else "",
        has_axis,
        distinct(list(features)) if features else None,
        ordinate=ordinate,
        length=length,
        usual_axis=usual,
    ).noted(*notes)


def _ascending(name: str, axis: Floats, values: Floats, notes: list[str]) -> tuple[Floats, Floats]:
    if not np.isfinite(axis).all():
        raise InputError(f"{name}: some values have no place on the axis. Fill in the axis.")
    steps = axis[1:] - axis[:-1]
    if (steps > 0).all():
        return axis, values
    if (steps < 0).all():
        return axis[::-1], values[:, ::-1]
    kept = _without_overlaps(name, axis, notes)
    axis, values = axis[kept], values[:, kept]
    order = np.argsort(axis, kind="stable")
    points, starts, counts = np.unique(axis[order], return_index=True, return_counts=True)
    repeats = len(axis) - len(points)
    if repeats > max(1, 0.1 * len(axis)):
        raise InputError(
            f"{name}: {repeats:,} of the {len(axis):,} axis values are repeats. Give each curve "
            "its own row, column or ID, and export the axis with all its digits."
        )
    if repeats:
        notes.append(f"Averaged {counted(repeats, 'repeated axis value', 'repeated axis values')}.")
    return points, np.add.reduceat(values[:, order], starts, axis=1) / counts


def _without_overlaps(name: str, axis: Floats, notes: list[str]) -> NDArray[np.bool_]:
    """Where two detectors overlap, the points of each up to the middle.

    They differ in gain, so sorting their points together would make a saw of the curve.
    """
    kept = np.ones(len(axis), bool)
    rising = axis * np.sign(np.median(np.diff(axis)))
    for before, after in pairwise(sweeps(axis, _FEWEST_IN_SWEEP)):
        first, second = rising[before], rising[after]
        if first[0] < second[0] and first[-1] < second[-1]:
            middle = (first[-1] + second[0]) / 2
            kept[before] &= first <= middle
            kept[after] &= second > middle
            notes.append(
                f"The axis turns back at point {after.start + 1:,}, from "
                f"{axis[before][-1]:.6g} to {axis[after][0]:.6g}, as where two detectors overlap. "
                "Each range was kept up to the middle of the overlap."
            )
        elif second[-1] >= first[0]:
            raise InputError(
                f"{name}: the axis repeats its range from point {after.start + 1:,} on. Give each "
                "curve its own row, column or ID."
            )
    turns = np.flatnonzero(np.diff(np.sign(np.diff(axis)[np.diff(axis) != 0])))
    if len(turns) == 1 and _FEWEST_IN_SWEEP <= turns[0] < len(axis) - _FEWEST_IN_SWEEP:
        raise InputError(
            f"{name}: the axis runs one way and then back, from about point {turns[0] + 2:,}. "
            "Give each sweep its own row, column or ID."
        )
    return kept
