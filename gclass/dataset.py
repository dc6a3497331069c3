"""Curves, their axis and what is known about each of them, in one immutable object."""

import hashlib
import re
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, Self, TypeVar
from weakref import WeakValueDictionary

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from gclass.errors import InputError
from gclass.notes import Note, remark
from gclass.types import Bools, Floats, Ints, Strings
from gclass.words import counted, distinct, listed

UNLABELLED = ""
# The columns of `meta` that say where a curve came from. Rows count a file's curves from 1,
# those that were set aside too.
SOURCE_FILE, SOURCE_ROW = "source file", "source row"
# Where curves differ in them: the axis that each was recorded on, and its values filled in.
SOURCE_AXIS, GAPS = "source axis", "empty cells"
# The columns of `meta` that say how an MR spectrum was measured.
FREQUENCY, BANDWIDTH, ECHO_TIME = "frequency (MHz)", "bandwidth (Hz)", "echo time (ms)"
# Those that an instrument's file fills. Curves with positions in one file are a map of one sample.
ACQUIRED, INSTRUMENT, X_POSITION, Y_POSITION = "acquired", "instrument", "x position", "y position"

_NUMBERED = re.compile(r"(\D*?)((?:^-)?\d+(?:\.\d+)?(?:[eE][-+]?\d+)?)(.*)")

Array = TypeVar("Array", bound=np.ndarray)

# The values of audited data sets that have no groups, by identity. They are never written to.
_INDEPENDENT: WeakValueDictionary[int, np.ndarray] = WeakValueDictionary()


@dataclass(frozen=True)
class Acquisition:
    """How one MR spectrum was measured and how good it is. Nothing here identifies a person."""

    frequency_mhz: float
    bandwidth_hz: float
    echo_time_ms: float | None = None
    snr: float | None = None
    linewidth_ppm: float | None = None
    residual_water: float | None = None
    mirrored: bool = False
    # What preparing a scan finds; `gclass.analysis.quality` judges it.
    shift_ppm: float | None = None
    shift_certain: bool = True
    misfit: float | None = None
    lowest_ppm: float | None = None
    highest_ppm: float | None = None
    clipped: bool = False
    truncated: bool = False


class _Meta:
    """Hands out shallow copies, which pandas copies on write, so no caller can edit a data set."""

    def __get__(self, data: "Dataset | None", owner: type) -> Any:
        return None if data is None else vars(data)["meta"].copy(deep=False)

    def __set__(self, data: "Dataset", given: Any) -> None:
        frame = pd.DataFrame(given)
        frame.index = pd.RangeIndex(len(frame if len(frame.columns) else data.values))
        vars(data)["meta"] = frame


@dataclass(frozen=True, eq=False, repr=False)
class Dataset:
    """A set of n curves on one axis of p points. It copies what it is given, and never changes.

    Two data sets are equal, and hash alike, when their contents are; caches rely on this.

    Parameters
    ----------
    values : (n, p) floats. Only named features may hold NaN. A DataFrame's column names give the
        axis if they are numbered alike, as "900 nm" and "902 nm" are, and else `feature_names`.
    axis : (p,) floats, ascending; 1..p by default.
    unit : the axis's unit, such as "ppm" or "cm⁻¹"; empty when unknown.
    ids : (n,) strings; "1".."n" by default.
    labels : (n,) strings; "", None or NaN for a curve without one.
    groups : (n,) strings naming each curve's sample; a curve without one is its own sample.
    feature_names : p names when the columns form no curve (genes, metabolites), else None.
    imaginary : (n, p) dispersion part of MR spectra, which rephasing needs, else None.
    acquisitions : one record per MR spectrum, else None.
    notes : what reading and preparation changed or set aside.
    simulated : whether the curves come from a simulator.
    meta : a DataFrame with a row per curve: its source file and row, and whatever else is known
        of it, such as site, date or position. It is never used as features.
    batch_column : the column of `meta` that holds the batches, such as sites or days.
    is_audited : whether its replicates and bookkeeping have been looked for, as `read` does.
    ordinate : what the values measure, such as "absorbance", "transmittance" or "% reflectance";
        empty when unknown.
    channel : the column that was read as the spectrum, where files list several readings.

    Examples
    --------
    >>> data = Dataset([[1, 2], [3, 4]], labels=["a", None], meta={"site": ["north", "south"]})
    >>> data.classes, data.take([1]).ids.tolist(), data.take([1]).meta["site"].tolist()
    (('a',), ['2'], ['south'])
    """

    values: Floats
    axis: Floats = field(default_factory=lambda: np.empty(0))
    unit: str = ""
    ids: Strings = field(default_factory=lambda: np.empty(0, dtype=str))
    labels: Strings | None = None
    groups: Strings | None = None
    feature_names: tuple[str, ...] | None = None
    imaginary: Floats | None = None
    acquisitions: tuple[Acquisition, ...] | None = None
    notes: tuple[Note, ...] = ()
    simulated: bool = False
    meta: Any = _Meta()
    batch_column: str | None = None
    is_audited: bool = False
    ordinate: str = ""
    channel: str = ""

    def __post_init__(self) -> None:
        if isinstance(self.values, pd.DataFrame):
            self._adopt_columns(self.values)
        if np.iscomplexobj(self.values):
            raise InputError("The values are complex; pass their parts as values and imaginary.")
        if np.ndim(self.values) != 2 or np.size(self.values) == 0:
            raise InputError(
                f"Values need one row per curve and one column per point; "
                f"got shape {np.shape(self.values)}."
            )
        curves, points = np.shape(self.values)
        self._store("values", self.values, float, (curves, points))
        self._store("imaginary", self.imaginary, float, (curves, points))
        self._store("axis", self.axis if len(self.axis) else range(1, points + 1), float, (points,))
        self._store("ids", self.ids if len(self.ids) else range(1, curves + 1), str, (curves,))
        self._store("labels", as_names(self.labels), str, (curves,))
        self._store("groups", as_names(self.groups), str, (curves,))
        if self.groups is not None and (alone := self.groups == UNLABELLED).any():
            own = np.array(distinct([f"({name})" for name in self.ids.tolist()]))
            self._store("groups", np.where(alone, own, self.groups), str, (curves,))
        if self.feature_names is not None:
            vars(self)["feature_names"] = tuple(map(str, self.feature_names))
        vars(self)["notes"] = tuple(n if isinstance(n, Note) else remark(n) for n in self.notes)
        if (rows := len(vars(self)["meta"])) != curves:
            raise InputError(f"meta must have {curves:,} rows, one per curve; got {rows:,}.")
        if self.batch_column is not None and self.batch_column not in vars(self)["meta"]:
            raise InputError(f"batch_column must be a column of meta; got {self.batch_column!r}.")
        if not np.all(np.diff(self.axis) > 0):
            raise InputError("The axis must ascend, with no repeated value.")
        if self.is_audited and self.groups is None and self.labels is not None:
            _INDEPENDENT[id(self.values)] = self.values

    def _adopt_columns(self, table: pd.DataFrame) -> None:
        """Keep what the column names say, so that the columns' order cannot matter."""
        if not len(self.axis) and self.feature_names is None:
            places = _numbered(table.columns)
            if places is None:
                vars(self)["feature_names"] = distinct([str(name) for name in table.columns])
            else:
                table = table.iloc[:, np.argsort(places)]
                vars(self)["axis"] = np.sort(places)
        try:
            vars(self)["values"] = table if np.iscomplexobj(table) else table.astype(float)
        except (TypeError, ValueError) as error:
            raise InputError(
                f"The columns {listed(table.select_dtypes(exclude='number'))} hold no numbers. "
                "Pass them as labels, groups or meta."
            ) from error

    def _store(self, name: str, given: Any, kind: type, shape: tuple[int, ...]) -> None:
        if given is None:
            return
        copy = None if _is_frozen(given) else True
        array: np.ndarray = np.array(given, dtype=kind, order="C", copy=copy)
        if array.shape != shape:
            raise InputError(f"{name} must have shape {shape}; got {array.shape}.")
        vars(self)[name] = frozen(array)

    def __len__(self) -> int:
        return len(self.values)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Dataset) and (self is other or self.digest == other.digest)

    def __hash__(self) -> int:
        return hash(self.digest)

    def __repr__(self) -> str:
        return f"<Dataset: {self.summary()}>"

    @cached_property
    def digest(self) -> str:
        """SHA-256 of the whole content."""
        described = (self.unit, self.feature_names, self.acquisitions, self.notes, self.simulated)
        design = (self.batch_column, self.is_audited)
        digest = hashlib.sha256(repr((*described, *design, self.ordinate)).encode())
        digest.update(self.channel.encode())
        for array in (self.values, self.imaginary, self.axis, self.ids, self.labels, self.groups):
            digest.update(b"none" if array is None else f"{array.dtype}{array.shape}".encode())
            digest.update(b"" if array is None else array.data)
        if len((meta := self.meta).columns):
            digest.update(repr(meta.columns.tolist()).encode())
            digest.update(pd.util.hash_pandas_object(meta, index=False).to_numpy().tobytes())
        return digest.hexdigest()

    @cached_property
    def keys(self) -> Strings:
        """Each curve's identity, which no choice of columns and no edit changes."""
        meta = self.meta
        if SOURCE_FILE not in meta or SOURCE_ROW not in meta:
            return self.ids
        places = zip(meta[SOURCE_FILE].tolist(), meta[SOURCE_ROW].tolist(), strict=True)
        return frozen(np.array([f"{file}#{row}" for file, row in places]))

    @property
    def samples(self) -> Strings:
        """Each curve's group, or its row's number if there are no groups."""
        return np.arange(1, len(self) + 1).astype(str) if self.groups is None else self.groups

    @property
    def is_curve(self) -> bool:
        """Whether neighbouring columns are neighbouring points, so that wavelets make sense."""
        return self.feature_names is None

    @cached_property
    def has_label(self) -> Bools:
        """Which curves have a label."""
        return np.zeros(len(self), bool) if self.labels is None else self.labels != UNLABELLED

    @cached_property
    def class_counts(self) -> dict[str, int]:
        """Curves per class, in the order of `numpy.unique`."""
        if self.labels is None:
            return {}
        names, counts = np.unique(self.labels[self.has_label], return_counts=True)
        return dict(zip(names.tolist(), counts.tolist(), strict=True))

    @property
    def classes(self) -> tuple[str, ...]:
        """The class names, in the order of a fitted classifier's `classes_`."""
        return tuple(self.class_counts)

    def take(self, rows: ArrayLike) -> Self:
        """The curves at these row numbers, or where this mask is true."""
        index = np.arange(len(self))[np.asarray(rows)]
        if len(index) == len(self) and (index == np.arange(len(self))).all():
            return self
        return replace(
            self,
            values=frozen(self.values[index]),
            ids=self.ids[index],
            labels=None if self.labels is None else self.labels[index],
            groups=None if self.groups is None else self.groups[index],
            imaginary=None if self.imaginary is None else frozen(self.imaginary[index]),
            meta=self.meta.iloc[index],
            acquisitions=self.acquisitions and tuple(self.acquisitions[row] for row in index),
        )

    def summary(self) -> str:
        """One line, such as "120 spectra, 40 samples, 2 classes, 400–1800 cm⁻¹"."""
        if not self.is_curve:
            parts = [counted(len(self), "row", "rows")]
        elif self.unit in ("ppm", "cm⁻¹", "nm"):
            parts = [counted(len(self), "spectrum", "spectra")]
        else:
            parts = [counted(len(self), "curve", "curves")]
        if self.groups is not None:
            parts.append(counted(len(np.unique(self.groups)), "sample", "samples"))
        parts.append(
            counted(len(self.classes), "class", "classes") if self.classes else "no labels"
        )
        if self.is_curve:
            parts.append(f"{self.axis[0]:.6g}–{self.axis[-1]:.6g} {self.unit}".rstrip())
        else:
            parts.append(counted(len(self.axis), "named feature", "named features"))
        return ", ".join(parts)


def are_independent(values: Any) -> bool:
    """Whether these are the `values` of a data set that is known to have no replicates.

    Its `groups` are None, which for any other array means that nobody has looked.
    """
    return id(values) in _INDEPENDENT


def frozen(array: Array) -> Array:
    """Hand over an array that nobody will write to again, so that a `Dataset` need not copy it."""
    owner: Any = array
    while isinstance(owner, np.ndarray):
        owner.flags.writeable, owner = False, owner.base
    return array


def _is_frozen(given: Any) -> bool:
    while isinstance(given, np.ndarray) and not given.flags.writeable:
        given = given.base
    return given is None or isinstance(given, bytes)


def _numbered(columns: pd.Index) -> Floats | None:
    """The number in each name, if the names differ in nothing else."""
    if columns.dtype.kind in "iu" and np.array_equal(np.sort(columns), np.arange(len(columns))):
        return columns.to_numpy() + 1.0
    matches = [_NUMBERED.fullmatch(str(name)) for name in columns]
    parts = [match.groups() for match in matches if match]
    places = np.array([float(number) for _, number, _ in parts])
    alike = len({(before, after) for before, _, after in parts}) == 1
    return places if alike and len(set(places.tolist())) == len(columns) else None


def axis_gaps(axis: Floats) -> Ints:
    """The points after which over three are missing, between stretches of five or more."""
    steps = np.diff(axis)
    if len(steps) < 9:
        return np.empty(0, np.intp)
    around = np.lib.stride_tricks.sliding_window_view(steps, 9)
    beside = np.maximum(around[:, :4].max(axis=1), around[:, 5:].max(axis=1))
    return np.flatnonzero(around[:, 4] > 4.5 * beside) + 4


def is_missing(names: np.ndarray) -> Bools:
    """Which labels or groups are absent: empty, None, NaN or pandas' NA."""
    if names.dtype.kind == "U":
        return names == UNLABELLED
    if names.dtype.kind in "biu":
        return np.zeros(names.shape, bool)
    return np.asarray(pd.isna(names)) | (names.astype(str) == UNLABELLED)


def as_names(given: Any) -> Strings | None:
    """Labels or groups as strings, with "" where one is absent."""
    if given is None or (isinstance(given, np.ndarray) and given.dtype.kind == "U"):
        return given
    # As objects, because NumPy would spell a NaN among strings "nan".
    absent = is_missing(np.asarray(given, dtype=object))
    return np.where(absent, UNLABELLED, np.asarray(given, dtype=str))


def check_labelled(labels: np.ndarray) -> None:
    """Refuse to learn from curves without a label, which would otherwise form a class."""
    missing = is_missing(labels)
    if missing.any():
        raise InputError(
            f"{missing.sum():,} of the curves have no label. Label them, or leave them out "
            "with data.take(data.has_label)."
        )
