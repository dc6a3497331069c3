"""A rule's evidence, assigned to a few contiguous bands of the axis."""

from collections.abc import Callable
from dataclasses import asdict, dataclass, replace
from functools import partial
from itertools import pairwise
from typing import Any

import numpy as np
import pandas as pd

from gclass.analysis.features.importance import rule_importance
from gclass.analysis.features.samples import PairSamples, hedges_g
from gclass.analysis.features.scan import Stretch, Windows, scan
from gclass.analysis.settings import Settings
from gclass.analysis.training import Pair, Study
from gclass.analysis.validation import fitted_rule
from gclass.dataset import Dataset
from gclass.errors import InputError
from gclass.mrs.metabolites import name_at
from gclass.prepare import breaks
from gclass.types import Floats

MOST_BANDS = 6
LEVEL, PEAK, SPREAD = "level", "peak height", "spread"
SHARES = ("Share of evidence", "Share of folds")
ABOUT = (
    "A band is a stretch where the samples differ beyond chance, allowing for the search. Its "
    "share of the evidence is the part of the gap between the classes' scores that arises there. "
    "A peak's height is taken above its two flanks. "
    "The effect size is Hedges' g, with a sample's replicates averaged; the "
    "search flatters a weak one. The share of folds says how often the search finds the band "
    "again with one fold left out."
)
_LEAST_SHARE = 0.02
_LARGE_EFFECT = 0.5
_FEWEST_POINTS = 4


@dataclass(frozen=True)
class EvidenceBand:
    """One stretch of the axis where two classes differ.

    Attributes
    ----------
    low, high : its first and last axis value; a peak is taken at half height.
    name : the metabolites there in an MR spectrum, else empty.
    higher_in : the class that has more of the `measure`.
    measure : "level", the mean in the band; "peak height", that less the mean of as wide a
        stretch on either side; or "spread", the same of the distance from the pair's mean curve.
    effect_size : Hedges' g of the measure, positive, with one value per sample.
    stability : the share of the folds without which the search still finds it.
    share : of the gap between the two classes' mean scores.
    """

    low: float
    high: float
    name: str
    higher_in: str
    measure: str
    effect_size: float
    stability: float
    share: float = 0


@dataclass(frozen=True)
class EvidenceBands:
    """The bands on which a rule draws to tell one pair apart, the largest share first.

    `differs` says whether the search found any stretch, used by the rule or not.
    """

    pair: Pair
    unit: str
    bands: tuple[EvidenceBand, ...]
    differs: bool

    @property
    def share(self) -> float:
        """How much of the rule's evidence the bands hold together."""
        return sum(band.share for band in self.bands)

    def text(self) -> str:
        """One sentence on what the bands leave out, or on why there are none."""
        if self.bands:
            rest = " The rest is spread thinly, or corrects for baselines." * (self.share < 0.95)
            these = "This band holds" if len(self.bands) == 1 else "These bands hold"
            return f"{these} {self.share:.0%} of the rule's evidence.{rest}"
        if self.differs:
            return (
                "The classes differ in places, but the rule uses none of them, so it has no bands."
            )
        return (
            "No band differs between these classes beyond chance. Any difference is too weak, "
            "or too thinly spread, to place with this many samples."
        )

    def table(self) -> pd.DataFrame:
        """A row for each band."""
        unit = f" ({self.unit})" if self.unit else ""
        titles = {"low": f"From{unit}", "high": f"To{unit}"}
        titles |= {"name": "Metabolite"} if any(band.name for band in self.bands) else {}
        titles |= {"higher_in": "More in", "measure": "Measure", "effect_size": "Effect size"}
        titles |= dict(zip(("share", "stability"), SHARES, strict=True))
        return pd.DataFrame(self.records(), columns=list(titles)).rename(columns=titles)

    def records(self) -> list[dict[str, Any]]:
        """The bands as plain values, each with its pair."""
        return [{"pair": list(self.pair), **asdict(band)} for band in self.bands]


def find_bands(study: Study, pair: Pair) -> tuple[EvidenceBand, ...]:
    """Every stretch where the pair differs. No rule has a part in it, so none has a share yet."""
    data = study.data
    if not data.is_curve:
        raise InputError("Named features lie on no axis, so they form no bands. Test each one.")
    samples = PairSamples.of(study, pair)
    # Searched across a cut, the jump would pass for a peak's flank.
    ends = pairwise([0, *breaks(data.axis), len(data.axis)])
    pieces = [slice(start, stop) for start, stop in ends if stop - start >= _FEWEST_POINTS]
    return tuple(band for piece in pieces for band in _bands_in(piece, data, samples, pair))


def _bands_in(piece: slice, data: Dataset, samples: PairSamples, pair: Pair) -> list[EvidenceBand]:
    curves, axis = data.values[samples.rows, piece], data.axis[piece]
    share = len(axis) / len(data.axis)
    heights = samples.averaged(curves)
    # From the mean of both classes: a small class lies nearer to its own mean than a large one.
    distances = samples.averaged(np.abs(curves - heights.mean(axis=0)))
    least_effect = 2.5 * np.sqrt(np.sum(1 / np.bincount(samples.is_second)))
    bands: list[EvidenceBand] = []
    is_taken = np.zeros(len(axis), bool)
    for values, is_spread in ((heights, False), (distances, True)):
        found, *by_fold = scan(values, samples.is_second, samples.fold, is_spread, share)
        # Where the means differ, so do the distances from their middle.
        for stretch in [each for each in found if not is_taken[each.start : each.stop].any()]:
            effect = stretch.sign * _effect(stretch, values, samples)
            # Fitting a stretch to its hump may have taken it off what made it significant.
            if not effect >= least_effect:
                continue
            low, high = axis[[stretch.start, stretch.stop - 1]].tolist()
            bands.append(
                EvidenceBand(
                    low,
                    high,
                    name_at(low, high) if data.acquisitions else "",
                    pair[stretch.sign > 0],
                    SPREAD if is_spread else PEAK if stretch.is_flanked else LEVEL,
                    effect,
                    float(np.mean([any(map(stretch.repeats, again)) for again in by_fold])),
                )
            )
            is_taken |= _reach(bands[-1], axis) > 0
    return bands


def pair_bands(
    study: Study,
    pair: Pair,
    settings: Settings,
    found: tuple[EvidenceBand, ...],
    rule: Callable[[], Any],
) -> EvidenceBands:
    """Those of the bands found that hold most of a rule's evidence; `rule()` fits it if need be."""
    data = study.data
    importance = rule_importance(study, pair, settings, rule) if found else np.zeros(1)
    if importance.sum() <= 0:
        return EvidenceBands(pair, data.unit, (), bool(found))
    reaches = np.array([_reach(band, data.axis) for band in found])
    amounts = reaches / np.maximum(reaches.sum(axis=0), 1) @ importance
    # What works against the gap is a correction, and no evidence.
    parts = np.maximum(np.append(amounts, importance.sum() - amounts.sum()), 0)
    shares = parts[:-1] / parts.sum()
    # A large difference that the rule passes over is still worth a line, if there is room.
    large = _LARGE_EFFECT * max(band.effect_size for band in found)
    weighed = [replace(band, share=float(share)) for band, share in zip(found, shares, strict=True)]
    kept = [band for band in weighed if band.share >= _LEAST_SHARE or band.effect_size >= large]
    kept.sort(key=lambda band: (-band.share, -band.effect_size))
    return EvidenceBands(pair, data.unit, tuple(kept[:MOST_BANDS]), True)


def study_bands(study: Study, pair: Pair, settings: Settings) -> EvidenceBands:
    """The bands in one step, for callers that look at one pair and one rule only."""
    rule = partial(fitted_rule, study.data, settings)
    return pair_bands(study, pair, settings, find_bands(study, pair), rule)


def evidence_bands(
    data: Dataset, pair: Pair | None = None, settings: Settings | None = None
) -> EvidenceBands:
    """The few bands of the axis on which a rule draws to tell two classes of prepared curves apart.

    Between classes that do not differ, a band is claimed in at most about 1% of studies.

    Parameters
    ----------
    data : prepared, labelled curves. For named features, see `feature_tests`.
    pair : the two classes; by default the first two.
    settings : the rule, adaptive or FDR; by default `Settings()`.

    Returns
    -------
    `EvidenceBands`, with `table()`, `text()` and up to six `bands`. Each has `low`, `high`,
    `higher_in`, `measure`, `effect_size`, `share` and `stability`.

    Examples
    --------
    >>> import gclass
    >>> y = np.arange(60) % 2
    >>> X = np.random.default_rng(0).normal(size=(60, 200))
    >>> X[y == 1, 120:130] += 2
    >>> data = gclass.Dataset(X, labels=np.array(["healthy", "ill"])[y])
    >>> [(band.low, band.high, band.higher_in) for band in gclass.evidence_bands(data).bands]
    [(121.0, 130.0, 'ill')]
    """
    settings = settings or Settings()
    study = Study(data, settings.wavelet)
    return study_bands(study, pair or (study.data.classes[0], study.data.classes[1]), settings)


def _effect(stretch: Stretch, values: Floats, samples: PairSamples) -> float:
    start, stop, _, is_flanked = (np.array([field]) for field in stretch)
    measures = Windows(values.shape[1], start, stop, is_flanked).measure(values)
    return float(hedges_g(*samples.by_class(measures))[0])


def _reach(band: EvidenceBand, axis: Floats) -> Floats:
    """1 in the band, fading over its feet. A sharp edge would cut through alternating weights."""
    first, last = np.searchsorted(axis, [band.low, band.high])
    feet, points = min(last - first + 1, len(axis) / 16) + 1, np.arange(len(axis))
    beyond = np.maximum(first - points, points - last).clip(0, feet)
    return (1 + np.cos(np.pi * beyond / feet)) / 2
