"""Which steps are applied, kept with the settings so that a new case gets the same ones."""

from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np

from gclass.dataset import Dataset, axis_gaps, frozen
from gclass.errors import SettingError, check_option
from gclass.notes import remark
from gclass.prepare import steps
from gclass.prepare.learning import Learned, Refittable, fold_steps, plain, relearned, run
from gclass.prepare.resampling import at_points, evenly_spaced_pieces
from gclass.prepare.table import CURVES, FEATURES, STEPS, Setup, Step, ranges
from gclass.types import Bools, Floats, Progress, no_progress

BASELINES = ("none", "airpls", "polynomial", "rubberband")
NORMALISATIONS = ("none", "snv", "unit", "area", "band", "emsc", "pqn")
DERIVATIVES = (0, 1, 2)
TRANSMITTANCES = ("none", "fraction", "percent")
FEWEST_POINTS = 5
WIDEST_SMOOTHING = 1001
MOST_INTERVALS = 200

_CHOICES: dict[str, tuple[Any, ...]] = {
    "baseline": BASELINES,
    "normalise": NORMALISATIONS,
    "derivative": DERIVATIVES,
    "transmittance": TRANSMITTANCES,
} | dict.fromkeys(("despike", "magnitude", "log", "pareto"), (False, True))


@dataclass(frozen=True)
class Preparation:
    """The steps that make curves comparable.

    They run in this order: phase, crop, cut, transmittance, despike, smooth, baseline, align,
    normalise, derivative, log, pareto. Alignment, EMSC, PQN, log and Pareto scaling learn from
    the labelled curves; see `in_folds`. The others need only the curve itself.

    Parameters
    ----------
    crop : the lowest and highest axis value to keep, or None for all.
    despike : replace spikes of one or two points by the running median.
    baseline : "none", "airpls", "polynomial" (cubic) or "rubberband".
    normalise : "none", "snv" (mean 0, deviation 1), "unit" (length 1), "area" (absolute values
        sum to 1), "band", "emsc" or "pqn".
    derivative : 0, 1 or 2; Savitzky-Golay over 11 points.
    phase0, phase1 : for MR spectra, degrees and degrees per ppm beyond the automatic phase.
    magnitude : for MR spectra, use the magnitude, which no phase affects.
    cut : ranges of the axis, each a pair, whose points are removed. A gap in the axis is one too.
    transmittance : "fraction" or "percent", to convert such curves to absorbance; or "none".
    smooth : the width of a Savitzky-Golay filter, an odd number of points from 5; 0 for none.
    align : the largest shift, in the axis's unit, that aligns peaks; 0 for none.
    align_intervals : how many parts of the axis find a shift of their own.
    band : the range whose mean becomes 1. It implies `normalise="band"`.
    log, pareto : for named features, take log₂, and centre and divide by the deviation's root.

    Examples
    --------
    >>> data = Dataset([[3.0, 4.0, 9.0]], axis=[1, 2, 3])
    >>> Preparation(crop=(1, 2), normalise="unit").apply(data).values.tolist()
    [[0.6, 0.8]]
    """

    crop: tuple[float, float] | None = None
    despike: bool = False
    baseline: str = "none"
    normalise: str = "none"
    derivative: int = 0
    phase0: float = 0.0
    phase1: float = 0.0
    magnitude: bool = False
    cut: tuple[tuple[float, float], ...] = ()
    transmittance: str = "none"
    smooth: int = 0
    align: float = 0.0
    align_intervals: int = 1
    band: tuple[float, float] | None = None
    log: bool = False
    pareto: bool = False

    def __post_init__(self) -> None:
        for name, allowed in _CHOICES.items():
            check_option(name, getattr(self, name), allowed)
        for name in ("phase0", "phase1", "smooth", "align", "align_intervals"):
            _check_number(name, getattr(self, name))
        if self.smooth not in (0, *range(5, WIDEST_SMOOTHING + 1, 2)):
            raise SettingError(
                f"smooth must be 0, or an odd number of points from 5 to {WIDEST_SMOOTHING:,}; "
                f"got {self.smooth!r}."
            )
        if self.align < 0 or self.align_intervals not in range(1, MOST_INTERVALS + 1):
            raise SettingError(
                f"Alignment takes a shift of 0 or more, and 1 to {MOST_INTERVALS} intervals; "
                f"got {self.align!r} and {self.align_intervals!r}."
            )
        if not isinstance(self.cut, tuple | list):
            raise SettingError(f"cut must be pairs of axis values; got {self.cut!r}.")
        held = vars(self)
        is_one_pair = self.cut and not isinstance(self.cut[0], tuple | list)
        cuts = [self.cut] if is_one_pair else self.cut
        held["cut"] = tuple(sorted({_range("cut", each) for each in cuts}))
        for name in ("derivative", "smooth", "align_intervals"):
            held[name] = int(held[name])
        for name in ("crop", "band"):
            held[name] = None if held[name] is None else _range(name, held[name])
        if self.band and self.normalise == "none":
            held["normalise"] = "band"
        if (self.normalise == "band") != bool(self.band):
            raise SettingError(
                "Normalising to a band needs the band's range, and no other normalisation takes "
                f"one; got {self.normalise!r} and {self.band!r}."
            )

    def apply(
        self, data: Dataset, progress: Progress = no_progress, *, learned: Learned | None = None
    ) -> Dataset:
        """The prepared curves, on an axis that is even but for the ranges cut out.

        Parameters
        ----------
        data : the curves as read.
        progress : called with the fraction done.
        learned : a model's `learned`, in place of learning from these curves.
        """
        on, kind = self.steps(), CURVES if data.is_curve else FEATURES
        if unfit := [step.title for step in on if step.only not in (None, kind)]:
            why = "These are curves" if data.is_curve else "Named features form no curve"
            other = FEATURES if data.is_curve else CURVES
            raise SettingError(f"{why}. Turn off the steps for {other}: {', '.join(unfit)}.")
        if gaps := self.gaps(data):
            note = remark(
                f"The axis has no points within {ranges(*gaps)}, which counts as cut out."
            )
            noted = replace(data, notes=(*data.notes, note))
            return self.with_gaps(data).apply(noted, progress, learned=learned)
        data = self._cut(self._cropped(self._rephased(plain(data))))
        self._check_points(data, on)
        steps.check_transmittance(data.values, self.transmittance)
        waiting = [step for step in on if step.run]
        if learned is None:
            waiting = waiting[: len(waiting) - len(fold_steps(self))]
        # Before resampling, which would smear a spike over its neighbours.
        early = [step for step in waiting if step.key in ("absorbance", "despike")]
        data = self._after(early, data, {}, no_progress)
        data = evenly_spaced_pieces(data, self._setup(data).pieces)
        data = self._after(waiting[len(early) :], data, learned or {}, progress)
        if learned is None and fold_steps(self):
            return relearned(Refittable.of(data, self))[0]
        return data

    def keeps(self, axis: Floats) -> Bools:
        """Which points lie within the crop, and outside every cut."""
        low, high = self.crop or (-np.inf, np.inf)
        kept = (axis >= low) & (axis <= high)
        for low, high in self.cut:
            kept &= (axis < low) | (axis > high)
        return kept

    def gaps(self, data: Dataset) -> tuple[tuple[float, float], ...]:
        """The ranges that the axis lacks, other than those cut out here."""
        axis, gaps = data.axis[self.keeps(data.axis)], []
        for before, start, end, after in (axis[at - 1 : at + 3] for at in axis_gaps(axis)):
            if not any(start < low < end for low, _ in self.cut):
                gaps.append((float(2 * start - before), float(2 * end - after)))
        return tuple(gaps)

    def with_gaps(self, data: Dataset) -> Self:
        """The same steps, with the `gaps` among the cuts, as a model stores them."""
        return replace(self, cut=(*self.cut, *self.gaps(data)))

    def as_recorded(self) -> "Preparation":
        """These very steps, which look for no gaps."""
        return _Recorded(**vars(self))

    def steps(self) -> tuple[Step, ...]:
        """The steps that are on, in order, each with a `title`, `description` and `reference`."""
        return tuple(step.worded(self) for step in STEPS if step.is_on(self))

    def describe(self) -> tuple[str, ...]:
        """The steps that are on, in words and in order."""
        return tuple(step.title for step in self.steps())

    def _setup(self, data: Dataset) -> Setup:
        return Setup(self, data.axis, data.is_curve)

    def _after(
        self, some: list[Step], data: Dataset, learned: Learned, progress: Progress
    ) -> Dataset:
        if not some:
            return data
        values = run(some, data.values, self._setup(data), learned, progress)
        # Prepared values no longer measure what the file said, and must not be converted.
        return replace(data, values=frozen(values), imaginary=None, ordinate="")

    def _check_points(self, data: Dataset, on: tuple[Step, ...]) -> None:
        fewest = min(piece.stop - piece.start for piece in self._setup(data).pieces)
        reshapes = self.baseline != "none" or self.normalise == "emsc" or self.align
        if fewest < FEWEST_POINTS and (reshapes or any(step.is_local for step in on)):
            raise SettingError(
                f"Despiking, smoothing, baselines, alignment, EMSC and derivatives need at least "
                f"{FEWEST_POINTS} points in a row; the curves have {fewest}. Widen the crop, "
                "change what is cut out, or turn those steps off."
            )

    def _rephased(self, data: Dataset) -> Dataset:
        if not (self.phase0 or self.phase1 or self.magnitude):
            return data
        if data.imaginary is None:
            raise SettingError(
                "Phase and magnitude need complex MR spectra, and these curves are real. "
                "Turn those steps off, or load the scanner's files."
            )
        from gclass.mrs import rephase

        spectra = rephase(data.values + 1j * data.imaginary, data.axis, self.phase0, self.phase1)
        if self.magnitude:
            magnitudes = steps.normalise(np.abs(spectra), "unit")
            return replace(data, values=frozen(magnitudes), imaginary=None)
        return replace(data, values=frozen(spectra.real), imaginary=frozen(spectra.imag))

    def _cropped(self, data: Dataset) -> Dataset:
        if self.crop is None:
            return data
        low, high = self.crop
        kept = slice(np.searchsorted(data.axis, low), np.searchsorted(data.axis, high, "right"))
        if kept.stop - kept.start < 2:
            raise SettingError(
                f"Cropping to {low:.6g}–{high:.6g} leaves fewer than two points. "
                f"Choose a range within {data.axis[0]:.6g}–{data.axis[-1]:.6g}."
            )
        return at_points(data, kept)

    def _cut(self, data: Dataset) -> Dataset:
        if not self.cut:
            return data
        for low, high in () if self.crop else self.cut:
            if high < data.axis[0] or low > data.axis[-1]:
                raise SettingError(
                    f"The curves do not reach {low:.6g}–{high:.6g}, so it cannot be cut out. "
                    f"Choose a range within {data.axis[0]:.6g}–{data.axis[-1]:.6g}."
                )
        kept = self.keeps(data.axis)
        if kept.sum() < 2:
            raise SettingError(
                "What is cut out leaves fewer than two points. "
                f"Keep more of {data.axis[0]:.6g}–{data.axis[-1]:.6g}."
            )
        return at_points(data, kept)


class _Recorded(Preparation):
    """Older models were fitted across the gaps in their axis, and must answer as they did."""

    def gaps(self, data: Dataset) -> tuple[tuple[float, float], ...]:
        return ()


def _check_number(name: str, number: Any) -> None:
    if not isinstance(number, int | float | np.integer | np.floating) or not -1e30 < number < 1e30:
        raise SettingError(f"{name} takes finite numbers; got {number!r}.")


def _range(name: str, given: Any) -> tuple[float, float]:
    """JSON gives a list, and ppm ranges are often written high to low."""
    if not isinstance(given, tuple | list) or len(given) != 2:
        raise SettingError(f"{name} must be two axis values; got {given!r}.")
    for number in given:
        _check_number(name, number)
    return float(min(given)), float(max(given))
