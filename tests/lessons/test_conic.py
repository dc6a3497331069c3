import numpy as np
import pytest

from gclass.lessons.conic import regions
from gclass.theory import QuadraticRule


def inside(outline, points):
    """By the winding number, summed over the outline's loops."""
    turns = np.zeros(len(points))
    corners = outline @ [1, 1j]
    for loop in np.split(corners, np.flatnonzero(np.isnan(corners))):
        rays = loop[~np.isnan(loop), None] - points @ [1, 1j]
        turns += np.angle(np.roll(rays, 1, axis=0) / rays).sum(axis=0)
    return np.abs(turns) > np.pi


@pytest.mark.parametrize(
    "curvature",
    [
        [[0, 0], [0, 0]],
        [[0, 0], [0, -2]],
        [[1, 0.3], [0.3, 2]],
        [[-1, 0], [0, -1]],
        [[1, 2], [2, 0]],
    ],
)
@pytest.mark.parametrize("slope", [[0, 0], [1, 0], [0.5, -2]])
@pytest.mark.parametrize("constant", [-1, 0.7])
def test_each_region_holds_the_points_that_get_its_answer(curvature, slope, constant):
    rule = QuadraticRule(np.array([0.3, 0.1]), np.array(curvature), np.array(slope), constant)
    points = np.random.default_rng(0).uniform(-3.5, 3.5, (400, 2))
    points = points[np.abs(rule.score(points)) > 0.02]
    for answer, outline in enumerate(regions(rule, 5)):
        np.testing.assert_array_equal(inside(outline, points), (rule.score(points) >= 0) == answer)
