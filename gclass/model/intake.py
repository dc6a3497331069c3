"""Which new cases a model may judge, and bringing them onto its axis."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np

from gclass.analysis.editing import given_echo_times
from gclass.analysis.quality import ECHO_TIME_TOLERANCE_MS
from gclass.audit import with_features
from gclass.dataset import Dataset, axis_gaps, frozen
from gclass.errors import InputError, Remedy, SettingError
from gclass.io.assemble.ordinates import converted, with_scale
from gclass.io.tables.channels import are_alike
from gclass.io.tables.gaps import SHORT_POINTS, SHORT_SHARE
from gclass.notes import Note, remark
from gclass.prepare import Preparation, resample
from gclass.types import Floats

# A preparation that converts transmittance says what the values are, whatever their files did.
_ORDINATE_PREPARED = {"fraction": "transmittance", "percent": "% transmittance"}


@dataclass(frozen=True, eq=False)
class InputSpec:
    """What a model needs of a case before preparation.

    Attributes
    ----------
    axis : the training axis, as far as preparation uses it.
    is_numbered : whether that is the whole of an axis that only counts the points.
    echo_times_ms, frequencies_mhz : the distinct whole values in training; empty when unknown.
    echo_tolerance_ms : how far a case's echo time may be from the nearest of those.
    imputations : how often a case's empty cells are filled for each class.
    ordinate : what the training values measure, as in `Dataset`; empty when unknown.
    channel : the column that was the spectrum, where the training files listed several.
    """

    axis: Floats
    unit: str
    is_numbered: bool
    feature_names: tuple[str, ...] | None
    echo_times_ms: tuple[int, ...]
    frequencies_mhz: tuple[int, ...]
    echo_tolerance_ms: float = ECHO_TIME_TOLERANCE_MS
    imputations: int = 8
    ordinate: str = ""
    channel: str = ""

    @classmethod
    def of(cls, data: Dataset, preparation: Preparation) -> Self:
        """The needs of a model trained on these unprepared curves."""
        axis, scans = data.axis, data.acquisitions or ()
        # A magnitude spectrum is scaled over the whole axis, before it is cropped.
        if preparation.crop and not preparation.magnitude:
            axis = axis[(axis >= preparation.crop[0]) & (axis <= preparation.crop[1])]
        echoes = {round(scan.echo_time_ms) for scan in scans if scan.echo_time_ms is not None}
        frequencies = {round(scan.frequency_mhz) for scan in scans}
        return cls(
            axis,
            data.unit,
            _is_numbered(data) and len(axis) == len(data.axis),
            data.feature_names,
            tuple(sorted(echoes)),
            tuple(sorted(frequencies)),
            ordinate=_ORDINATE_PREPARED.get(preparation.transmittance)
            or with_scale(data.ordinate, data.values),
            channel=data.channel,
        )

    @property
    def kind(self) -> str:
        """The reading option that makes a new table the same kind of data."""
        return "curves" if self.feature_names is None else "features"

    @property
    def reading(self) -> dict[str, Any]:
        """The options of `read` under which no case depends on the rest of its batch."""
        return {
            "kind": self.kind,
            "onto": None if self.feature_names else tuple(self.axis.tolist()),
            "usual_channel": self.channel or None,
        }

    @property
    def is_mr(self) -> bool:
        """Whether the training curves were a scanner's MR spectra."""
        return bool(self.frequencies_mhz)

    @property
    def echo_text(self) -> str:
        """The training echo times, such as "30 ms"."""
        return f"{', '.join(map(str, self.echo_times_ms))} ms"

    def refusal(self, echo_time_ms: float | None) -> Note | None:
        """Why a spectrum with this echo time cannot be judged, if it cannot."""
        if not self.echo_times_ms:
            return None
        if echo_time_ms is None:
            return remark(
                f"Its echo time is not recorded, and the model holds only for {self.echo_text}.",
                Remedy("echo_time", occasion="If you know it in ms"),
            )
        if min(abs(echo_time_ms - known) for known in self.echo_times_ms) > self.echo_tolerance_ms:
            return remark(
                f"Its echo time, {echo_time_ms:g} ms, is more than {self.echo_tolerance_ms:g} ms "
                f"from the model's {self.echo_text}, and peak heights change with echo time. "
                f"Use a model fitted at this echo time."
            )
        return None

    def conversion(self, data: Dataset) -> str:
        """What `align` does to these values, in words; "" if it leaves them as they are."""
        held = with_scale(data.ordinate, data.values)
        if not (held and self.ordinate) or held == self.ordinate:
            return ""
        return f"The {held} was converted to {self.ordinate}, which the model was fitted to."

    def align(self, data: Dataset) -> Dataset:
        """The curves on the model's axis and ordinate, or its features in the model's order."""
        if self.channel and data.channel and not are_alike(self.channel, data.channel):
            raise InputError(
                f"The spectra were read from the column {data.channel!r}, but the model was "
                f"fitted to {self.channel!r}.",
                Remedy("channel", (self.channel,), "If the files have that column"),
            )
        if self.conversion(data):
            data = self._converted(data)
        if self.feature_names is not None:
            return with_features(data, self.feature_names)
        if not data.is_curve:
            raise InputError(
                "The model was fitted to curves, but these columns were read as named features. "
                "Give the axis values in the header.",
                Remedy("kind", ("curves",), "If they are curves as they stand"),
            )
        if self.unit and data.unit and self.unit != data.unit:
            raise InputError(
                f"The axis is in {data.unit}, but the model's is in {self.unit}. "
                f"Convert the axis, or choose a model for this kind of curve."
            )
        # Point numbers are no physical axis: a longer curve is another kind, not a wider range.
        if self.is_numbered and _is_numbered(data) and len(data.axis) != len(self.axis):
            raise InputError(
                f"The axis has {len(data.axis):,} numbered points, but the model's has "
                f"{len(self.axis):,}. Check that no label or ID column was read as a value, "
                f"or choose a model for this kind of curve."
            )
        try:
            return resample(data, self.axis)
        except InputError as error:
            cause = (
                " A batch that is read without the model is cut to its shortest curve; in Python, "
                "give gclass.read the options **model.intake.reading."
            )
            text = f"The axis does not cover the model's. {error}{cause * (len(data) > 1)}"
            raise InputError(text) from error

    def check_gaps(
        self,
        data: Dataset,
        preparation: Preparation,
        is_harmless: Callable[[float, float], bool] = lambda start, end: False,
    ) -> None:
        """Refuse curves that lack a long stretch of the points in use: `align` would invent it."""
        # This axis is cropped already, unless the model needs all of it.
        used = self.axis[replace(preparation, crop=None).keeps(self.axis)]
        for start, end in (data.axis[at : at + 2] for at in axis_gaps(data.axis)):
            lacking = np.sum((used > start) & (used < end))
            if lacking > max(SHORT_POINTS, SHORT_SHARE * len(used)) and not is_harmless(start, end):
                raise InputError(
                    f"The axis has no points between {start:.6g} and {end:.6g}, where the model "
                    "has. Export the whole range, or fit a model with that range cut out."
                )

    def _converted(self, data: Dataset) -> Dataset:
        held = with_scale(data.ordinate, data.values)
        if (values := converted(data.values, held, self.ordinate)) is None:
            raise InputError(
                f"The values are {held}, but the model was fitted to {self.ordinate}. "
                f"Export the spectra as that, or choose a model for this kind of curve."
            )
        return replace(data, values=frozen(values), ordinate=self.ordinate)


def echo_times(data: Dataset, given: float | None) -> list[float | None]:
    """Each curve's echo time in ms; `given` fills in where none is recorded."""
    if given is not None and not 0 < given < np.inf:
        raise SettingError(f"echo_time must be a positive number of ms; got {given!r}.")
    if data.acquisitions is None:
        return [given if np.isnan(own) else own for own in given_echo_times(data).tolist()]
    return [given if s.echo_time_ms is None else s.echo_time_ms for s in data.acquisitions]


def _is_numbered(data: Dataset) -> bool:
    return not data.unit and np.array_equal(data.axis, np.arange(1, len(data.axis) + 1))
