"""Every step, in the order in which they run: its words, its source and its arithmetic."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import pairwise
from typing import TYPE_CHECKING, Any, Self

import numpy as np

from gclass.prepare import references, steps
from gclass.prepare.alignment import Alignment
from gclass.prepare.baselines import remove_baseline
from gclass.types import Floats, Ints

if TYPE_CHECKING:
    from gclass.prepare.preparation import Preparation

CURVES, FEATURES = "curves", "named features"


@dataclass(frozen=True, eq=False)
class Setup:
    """What a step may know besides the values: the choices, and the axis that they lie on."""

    chosen: "Preparation"
    axis: Floats
    is_curve: bool

    @cached_property
    def pieces(self) -> list[slice]:
        """The stretches between the ranges that are cut out."""
        joins = np.searchsorted(self.axis, [low for low, _ in self.chosen.cut]).tolist()
        return [slice(*ends) for ends in pairwise(sorted({0, *joins, len(self.axis)}))]

    @cached_property
    def spacing(self) -> float:
        return float(np.median(np.diff(self.axis)))

    @cached_property
    def points(self) -> Floats:
        """Each point's number, counting those that are cut out."""
        if len(self.pieces) == 1:
            return np.arange(len(self.axis), dtype=float)
        return (self.axis - self.axis[0]) / self.spacing

    @property
    def alignment(self) -> Alignment:
        return Alignment(self.chosen.align / self.spacing, self.chosen.align_intervals, self.pieces)


@dataclass(frozen=True)
class Step:
    """One step. `Preparation.steps` gives those that are on, with their words filled in.

    Attributes
    ----------
    key : names what it learned in a model file.
    title, description : a few words for a list, and a sentence for a methods section.
    reference : the method's source; empty for plain arithmetic.
    run : from values (n, p), the `Setup` and what was learned; None for a step that acts on the
        axis or on complex spectra, as `Preparation.apply` does itself.
    learn : from training values, each row's sample and the `Setup`; None if it learns nothing.
    only : the kind of data that it is limited to.
    is_local : whether it works on neighbouring points, and so on each piece of the axis alone.
    """

    key: str
    is_on: Callable[["Preparation"], object]
    title: str
    description: str
    reference: str = ""
    run: Callable[[Floats, Setup, Any], Floats] | None = None
    learn: Callable[[Floats, Ints, Setup], Floats] | None = None
    only: str | None = CURVES
    is_local: bool = False

    def worded(self, chosen: "Preparation") -> Self:
        words = vars(chosen) | {
            "crop": ranges(chosen.crop),
            "band": ranges(chosen.band),
            "cut": ranges(*chosen.cut),
            "ordinal": "second" if chosen.derivative == 2 else "first",
            "scale": "per cent" if chosen.transmittance == "percent" else "fractions",
            "where": f"in each of {chosen.align_intervals} intervals"
            if chosen.align_intervals > 1
            else "as a whole",
        }
        title, description = (text.format_map(words) for text in (self.title, self.description))
        return replace(self, title=title, description=description)


def ranges(*spans: tuple[float, float] | None) -> str:
    return " and ".join(f"{low:.6g}–{high:.6g}" for low, high in filter(None, spans))


def _baseline(values: Floats, setup: Setup, _: None) -> Floats:
    return remove_baseline(values, setup.points, setup.chosen.baseline)


_SAVITZKY = (
    "Savitzky A, Golay MJE (1964). Smoothing and differentiation of data by simplified least "
    "squares procedures. Analytical Chemistry 36(8), 1627–1639."
)
_VAN_DEN_BERG = (
    "van den Berg RA, Hoefsloot HCJ, Westerhuis JA, Smilde AK, van der Werf MJ (2006). Centering, "
    "scaling, and transformations: improving the biological information content of metabolomics "
    "data. BMC Genomics 7, 142."
)

STEPS = (
    Step(
        "magnitude",
        lambda chosen: chosen.magnitude,
        "magnitude",
        "Magnitude spectra were used, each scaled to unit length.",
        only=None,
    ),
    Step(
        "phase",
        lambda chosen: chosen.phase0 or chosen.phase1,
        "phase {phase0:+g}° and {phase1:+g}° per ppm",
        "Every spectrum was turned by a further {phase0:+g}° and {phase1:+g}° per ppm.",
        only=None,
    ),
    Step("crop", lambda chosen: chosen.crop, "cropped to {crop}", "Curves were cropped to {crop}."),
    Step(
        "cut",
        lambda chosen: chosen.cut,
        "{cut} cut out",
        "The points within {cut} were removed, and none was interpolated in their place.",
    ),
    Step(
        "absorbance",
        lambda chosen: chosen.transmittance != "none",
        "transmittance ({scale}) to absorbance",
        "Transmittance in {scale} was converted to absorbance, −log₁₀ T, up to a limit of 6.",
        run=lambda values, setup, _: steps.absorbance(values, setup.chosen.transmittance),
    ),
    Step(
        "despike",
        lambda chosen: chosen.despike,
        "spikes removed",
        "Spikes of one or two points that stood 8 noise deviations clear were replaced by the "
        "running median of 5 points.",
        run=lambda values, *_: steps.despike(values),
        is_local=True,
    ),
    Step(
        "smooth",
        lambda chosen: chosen.smooth,
        "smoothed over {smooth} points",
        "Curves were smoothed by a quadratic Savitzky–Golay filter of {smooth} points.",
        _SAVITZKY,
        lambda values, setup, _: steps.savitzky_golay(values, setup.axis, setup.chosen.smooth),
        is_local=True,
    ),
    Step(
        "airpls",
        lambda chosen: chosen.baseline == "airpls",
        "airPLS baseline removed",
        "Each curve's airPLS baseline, with a penalty on third differences, was subtracted.",
        "Zhang ZM et al. (2010). Baseline correction using adaptive iteratively reweighted "
        "penalized least squares. Analyst 135(5), 1138–1146.",
        _baseline,
    ),
    Step(
        "polynomial",
        lambda chosen: chosen.baseline == "polynomial",
        "polynomial baseline removed",
        "Each curve's cubic baseline, fitted by IModPoly, was subtracted.",
        "Zhao J et al. (2007). Automated autofluorescence background subtraction algorithm for "
        "biomedical Raman spectroscopy. Applied Spectroscopy 61(11), 1225–1232.",
        _baseline,
    ),
    Step(
        "rubberband",
        lambda chosen: chosen.baseline == "rubberband",
        "rubberband baseline removed",
        "Each curve's lower convex hull (rubber band) was subtracted.",
        run=_baseline,
    ),
    Step(
        "align",
        lambda chosen: chosen.align,
        "peaks aligned by up to {align:g}",
        "Each curve was shifted {where}, by at most {align:g} on the axis, to where its slope "
        "correlated best with that of the training samples' mean, in the manner of icoshift.",
        "Savorani F, Tomasi G, Engelsen SB (2010). icoshift: a versatile tool for the rapid "
        "alignment of 1D NMR spectra. Journal of Magnetic Resonance 202, 190–202.",
        lambda values, setup, reference: setup.alignment.apply(values, reference),
        lambda values, sample, setup: setup.alignment.reference(values, sample),
    ),
    Step(
        "snv",
        lambda chosen: chosen.normalise == "snv",
        "SNV",
        "Each row was brought to mean 0 and deviation 1 (standard normal variate).",
        "Rinnan Å, van den Berg F, Engelsen SB (2009). Review of the most common pre-processing "
        "techniques for near-infrared spectra. Trends in Analytical Chemistry 28(10), 1201–1222.",
        lambda values, *_: steps.normalise(values, "snv"),
        only=None,
    ),
    Step(
        "unit",
        lambda chosen: chosen.normalise == "unit",
        "unit length",
        "Each row was scaled to unit Euclidean length.",
        run=lambda values, *_: steps.normalise(values, "unit"),
        only=None,
    ),
    Step(
        "area",
        lambda chosen: chosen.normalise == "area",
        "unit area",
        "Each row was divided by its total area, the sum of its absolute values.",
        run=lambda values, *_: steps.to_area(values),
        only=None,
    ),
    Step(
        "band",
        lambda chosen: chosen.normalise == "band",
        "normalised to the band {band}",
        "Each curve was divided by its mean over {band}.",
        run=lambda values, setup, _: steps.to_band(values, setup.axis, setup.chosen.band or (0, 0)),
    ),
    Step(
        "emsc",
        lambda chosen: chosen.normalise == "emsc",
        "EMSC",
        "Extended multiplicative signal correction (EMSC) fitted each curve as a parabola plus a "
        "multiple of the training samples' mean, subtracted the one and divided by the other.",
        "Afseth NK, Kohler A (2012). Extended multiplicative signal correction in vibrational "
        "spectroscopy, a tutorial. Chemometrics and Intelligent Laboratory Systems.",
        lambda values, setup, reference: references.emsc(values, setup.axis, reference),
        lambda values, sample, _: references.mean_curve(values, sample),
    ),
    Step(
        "pqn",
        lambda chosen: chosen.normalise == "pqn",
        "PQN",
        "Probabilistic quotient normalisation (PQN) divided each row by the median quotient of "
        "its positive values to the training samples' median.",
        "Dieterle F, Ross A, Schlotterbeck G, Senn H (2006). Probabilistic quotient normalization "
        "as robust method to account for dilution of complex biological mixtures. Application in "
        "1H NMR metabonomics. Analytical Chemistry 78(13), 4281–4290.",
        lambda values, _, reference: references.pqn(values, reference),
        lambda values, sample, setup: references.median_profile(values, sample, setup.is_curve),
        only=None,
    ),
    Step(
        "derivative",
        lambda chosen: chosen.derivative,
        "{ordinal} derivative",
        "The {ordinal} derivative was taken by a quadratic Savitzky–Golay filter of 11 points.",
        _SAVITZKY,
        lambda values, setup, _: steps.savitzky_golay(
            values, setup.axis, steps.DERIVATIVE_WINDOW, setup.chosen.derivative
        ),
        is_local=True,
    ),
    Step(
        "log",
        lambda chosen: chosen.log,
        "log₂",
        "Logarithms to base 2 were taken, after raising zeros and negative values to half of the "
        "feature's least positive training value, rounded down to a power of 2.",
        _VAN_DEN_BERG,
        lambda values, _, floors: references.logarithm(values, floors),
        lambda values, *_: references.detection_floors(values),
        only=FEATURES,
    ),
    Step(
        "pareto",
        lambda chosen: chosen.pareto,
        "Pareto scaling",
        "Each feature was centred on its training mean and divided by the square root of its "
        "training deviation (Pareto scaling).",
        _VAN_DEN_BERG,
        lambda values, _, units: (values - units[0]) / units[1],
        lambda values, sample, _: references.pareto_units(values, sample),
        only=FEATURES,
    ),
)
