"""The two regions of a quadratic rule in the plane, as polygons.

A browser draws these several times faster than it traces a contour of the score.
"""

from itertools import pairwise

import numpy as np

from gclass.theory import QuadraticRule
from gclass.types import Floats

_GAP = np.full((1, 2), np.nan)


def regions(rule: QuadraticRule, reach: float) -> tuple[Floats, Floats]:
    """Outlines (points, 2) of where the rule answers 0 and 1, with NaN between their loops.

    Within `reach` of the origin, both outlines are the rule's boundary.
    """
    rule, edge = rule.about(np.zeros(2)), 1.1 * reach
    # A line is a parabola too flat to tell apart, and a constant score one that is out of view.
    flat = not rule.curvature.any()
    weights, axes = np.linalg.eigh(np.outer(rule.slope, rule.slope) if flat else rule.curvature)
    order = np.argsort(np.abs(weights))
    (mild, strong), axes = weights[order], axes[:, order]
    slope_u, slope_v = rule.slope @ axes
    if flat:
        mild, strong = 0.0, 1e-7 * (abs(slope_v) or 1e-7) / reach
    # On these axes the score changes sign where (v − middle)² is a quadratic in u.
    middle = slope_v / strong
    square = np.array([-mild, 2 * slope_u, slope_v * middle - 2 * rule.constant]) / strong
    tips = np.roots(square)
    tips = tips.real[(tips.imag == 0) & (np.abs(tips) < edge)]
    ends = np.sort([-edge, *tips, edge])
    loops = []
    for start, end in pairwise(ends):
        if np.polyval(square, (start + end) / 2) > 0:
            # Points crowd at the ends, where the curve turns fastest.
            u = start + (end - start) * np.sin(np.linspace(0, np.pi / 2, 120)) ** 2
            half = np.sqrt(np.maximum(np.polyval(square, u), 0))
            v = np.clip(np.append(middle - half, (middle + half)[::-1]), -edge, edge)
            loops += [np.column_stack([np.append(u, u[::-1]), v]), _GAP]
    # The frame winds the other way, which makes the loops holes in it.
    frame = edge * np.array([[-1, -1], [-1, 1], [1, 1], [1, -1]])
    between, outside = np.vstack([_GAP, *loops]) @ axes.T, np.vstack([*loops, frame]) @ axes.T
    return (outside, between) if strong > 0 else (between, outside)
