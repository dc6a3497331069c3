"""The ways of looking at the curves. Each gets its own ridge discriminant."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from gclass.types import Floats

_MOST_INTERACTING = 32


def _unchanged(features: Floats) -> Floats:
    return features


def _tamed(features: Floats) -> Floats:
    """Bounded, so that one odd value cannot outvote the others."""
    features *= 1 / 1.5
    return np.tanh(features, out=features)


def _sizes(features: Floats) -> Floats:
    """Squares near the mean, as in a quadratic rule, but growing slowly far from it."""
    return np.log1p(np.square(features, out=features), out=features)


def _ramps(features: Floats) -> Floats:
    """Low, middle and high ranges apart, so that the weights draw a bent response per feature."""
    parts = features.T + np.array([1, 0, -1], features.dtype)[:, None, None]
    return parts.clip(-0.5, 0.5, out=parts).reshape(-1, len(features)).T


def _products(features: Floats) -> Floats:
    tamed = _tamed(features)
    return (tamed[:, :, None] * tamed[:, None]).reshape(len(features), -1)


class View(NamedTuple):
    """Features of `source`, standardised unless `raw`, then put through `response`.

    A response may overwrite its input, and gives whole copies of the columns. `smoothing` is the
    power of its scale that multiplies a wavelet coefficient. A `screened` view keeps its strongest
    responses only. `anywhere` takes the shapes under wide windows, not those under narrow ones.
    """

    name: str
    about: str
    source: str
    response: Callable[[Floats], Floats] = _unchanged
    raw: bool = False
    smoothing: float = 0
    screened: bool = False
    anywhere: bool = False

    @property
    def is_linear(self) -> bool:
        return self.response is _unchanged


_KEY_VALUES = View("Key values", "the columns that differ most", "points", _tamed, screened=True)
_CURVE_VIEWS = (
    View("Whole curve", "every point as measured", "points", raw=True),
    _KEY_VALUES,
    View("Broad bands", "wavelets, the wide ones favoured", "wavelets", raw=True, smoothing=0.5),
    View("Key wavelets", "wavelets whose means differ most", "wavelets", raw=True, screened=True),
    View("Spread", "wavelets whose variances differ most", "wavelets", _sizes, screened=True),
    View("Contour", "height, slope and bend, low and high apart", "contour", _ramps),
    View("Key bands", "the contour where it differs most", "contour", _tamed, screened=True),
    View("Local shapes", "peaks and edges that may shift a little", "shapes", _tamed),
    View("Texture", "peaks and edges wherever they lie", "shapes", _tamed, anywhere=True),
)
_FEATURE_VIEWS = (
    View("As measured", "every feature in its own unit", "points", raw=True),
    View("Standardised", "every feature on one scale", "points"),
    View("Without extremes", "every feature, outlying values pulled in", "points", _tamed),
    View("Ranges", "low, middle and high values weighed apart", "points", _ramps),
    _KEY_VALUES,
    View("Spread", "features whose variances differ most", "points", _sizes, screened=True),
)
_PAIRS = View("Pairs", "how two features go together", "points", _products)


def views_for(points: int, is_curve: bool) -> tuple[View, ...]:
    """The views that suit curves, or unordered features, of this length."""
    if is_curve:
        return _CURVE_VIEWS
    return (*_FEATURE_VIEWS, _PAIRS) if points <= _MOST_INTERACTING else _FEATURE_VIEWS
