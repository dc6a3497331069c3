"""Curves, their axis and what is known about each of them, in one immutable object."""

import hashlib
from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike

from gclass.errors import InputError
from gclass.types import Bools, Floats, Strings

UNLABELLED = ""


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


@dataclass(frozen=True, eq=False, repr=False)
class Dataset:
    """A set of n curves on one axis of p points.

    Two data sets are equal, and hash alike, when their contents are; caches rely on this.

    Attributes
    ----------
    values : (n, p) floats, read-only. Only named features may hold NaN.
    axis : (p,) floats, ascending; 1..p by default.
    unit : the axis's unit, such as "ppm" or "cm⁻¹"; empty when unknown.
    ids : (n,) strings; "1".."n" by default.
    labels : (n,) strings, "" for a curve without one; None when no curve has one.
    groups : (n,) strings naming each curve's sample; None when there are no replicates.
    feature_names : p names when the columns form no curve (genes, metabolites), else None.
    imaginary : (n, p) dispersion part of MR spectra, which rephasing needs, else None.
    acquisitions : one record per MR spectrum, else None.
    notes : what reading and preparation changed or set aside.
    simulated : whether the curves come from a simulator.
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
    notes: tuple[str, ...] = ()
    simulated: bool = False

    def __post_init__(self) -> None:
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
        self._store("labels", self.labels, str, (curves,))
        self._store("groups", self.groups, str, (curves,))
        if not np.all(np.diff(self.axis) > 0):
            raise InputError("The axis must ascend, with no repeated value.")

    def _store(self, name: str, given: Any, kind: type, shape: tuple[int, ...]) -> None:
        if given is None:
            return
        # A view, so that the caller's own array stays writable.
        array: np.ndarray = np.asarray(given, dtype=kind, order="C").view()
        if array.shape != shape:
            raise InputError(f"{name} must have shape {shape}; got {array.shape}.")
        array.flags.writeable = False
        object.__setattr__(self, name, array)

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
        digest = hashlib.sha256(repr(described).encode())
        for array in (self.values, self.imaginary, self.axis, self.ids, self.labels, self.groups):
            digest.update(b"none" if array is None else f"{array.dtype}{array.shape}".encode())
            digest.update(b"" if array is None else array.data)
        return digest.hexdigest()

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
        return replace(
            self,
            values=self.values[index],
            ids=self.ids[index],
            labels=None if self.labels is None else self.labels[index],
            groups=None if self.groups is None else self.groups[index],
            imaginary=None if self.imaginary is None else self.imaginary[index],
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


def is_missing(names: np.ndarray) -> Bools:
    """Which labels or groups are absent: empty, None, NaN or pandas' NA."""
    if names.dtype.kind != "O":
        return names == UNLABELLED if names.dtype.kind == "U" else names != names
    import pandas as pd

    return np.asarray(pd.isna(names)) | (names.astype(str) == UNLABELLED)


def check_labelled(labels: np.ndarray) -> None:
    """Refuse to learn from curves without a label, which would otherwise form a class."""
    missing = is_missing(labels)
    if missing.any():
        raise InputError(
            f"{missing.sum():,} of the curves have no label. Label them, or leave them out "
            "with data.take(data.has_label)."
        )


def counted(number: int, singular: str, plural: str) -> str:
    """A number with its noun: "1 class", "1,278 curves"."""
    return f"{number:,} {singular if number == 1 else plural}"


def listed(names: Iterable[object], most: int = 8) -> str:
    """The first few names, quoted, and how many more there are."""
    every = list(names)
    shown = ", ".join(repr(str(name)[:60]) for name in every[:most])
    return shown if len(every) <= most else f"{shown} and {len(every) - most:,} more"
