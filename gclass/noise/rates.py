"""How fast a boundary fragment can be learned: errors fall like n^(-exponent).

The formulas are reconstructed from Mammen and Tsybakov (1999) and Loustau and Marteau
(arXiv:1307.3369), and checked against each other. They are not quoted from either paper.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from gclass.errors import SettingError


class Exponents(NamedTuple):
    """Without noise, and with it: no rule beats `lower`, and deconvolution reaches `upper`.

    The bounds are on the error, so the lower bound has the larger exponent.
    """

    noise_free: float
    lower: float
    upper: float


class Rates(NamedTuple):
    """Exponents of both distances to the Bayes set; the bandwidth's is `d_fg.upper`.

    `upper_applies` says whether γ > d - 1 and every β > ½, as the upper bound assumes.
    """

    d_fg: Exponents
    d_delta: Exponents
    upper_applies: bool


def rate_exponents(margin: float, smoothness: float, orders: Sequence[float]) -> Rates:
    """The rates for margin α (may be inf), boundary smoothness γ and noise orders β.

    `orders` has one entry per axis, the vertical axis last.
    """
    beta = np.asarray(orders, dtype=float)
    if not (margin > 0 and 0 < smoothness < np.inf and beta.ndim == 1 and beta.size):
        raise SettingError(
            "Rates need a positive margin, a positive finite smoothness and one noise order per "
            f"axis; got {margin!r}, {smoothness!r} and {orders!r}."
        )
    if not np.all(beta >= 0):
        raise SettingError(f"Noise orders cannot be negative; got {orders!r}.")
    # Everything is divided by α + 1, which keeps α = ∞ finite.
    share = 1 - 1 / (margin + 1)
    clean = smoothness * (2 - share) + (beta.size - 1) * share
    d_fg = Exponents(
        noise_free=smoothness / clean,
        lower=smoothness / float(clean + 2 * share * (beta[:-1].sum() + smoothness * beta[-1])),
        upper=smoothness / float(clean + 2 * smoothness * beta.sum()),
    )
    d_delta = Exponents(*(share * exponent for exponent in d_fg))
    return Rates(d_fg, d_delta, bool(smoothness > beta.size - 1 and np.all(beta > 0.5)))
