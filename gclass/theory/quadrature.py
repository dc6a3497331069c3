"""One fixed Gauss–Legendre rule, applied to many intervals at once."""

from collections.abc import Callable

from numpy.polynomial.legendre import leggauss

from gclass.types import Floats

_NODES, _WEIGHTS = leggauss(80)


def integrate(integrand: Callable[[Floats], Floats], low: Floats, high: Floats) -> Floats:
    """The integral over each of n intervals. The integrand gets one row of points for each."""
    radius = (high - low) / 2
    return integrand(low[:, None] + radius[:, None] * (1 + _NODES)) @ _WEIGHTS * radius
