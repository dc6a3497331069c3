from itertools import product

import numpy as np
import pytest

from gclass.noise import fragments

SEEDS = range(30)


def every(heights, count):
    return np.array(list(product(range(heights + 1), repeat=count)))


def gain_below(field, heights):
    """Each cell counts by the share of it that lies below its column's height."""
    shares = np.clip(heights[..., None] - np.arange(field.shape[-1]), 0, 1)
    return (shares * field).sum(axis=tuple(range(-field.ndim, 0)))


@pytest.mark.parametrize(
    ("name", "solve", "answer"),
    [
        ("dp_lipschitz", lambda f, c: fragments.best_lipschitz(f, c["s"]), "heights"),
        ("mincut_3d", lambda f, c: fragments.best_surface(f, c["s"]), "heights"),
        (
            "dp_second_difference",
            lambda f, c: fragments.best_curved(f, c["J"], c["s"], c["q"]),
            "knot_heights",
        ),
    ],
)
def test_the_reference_instances(reference, name, solve, answer):
    case = reference[name]
    heights, gain = solve(np.array(case["field"], float), case)
    assert (heights.tolist(), gain) == (case[answer], pytest.approx(case["gain"]))


def test_the_threshold_takes_the_best_prefix():
    assert fragments.best_threshold(np.array([1.0, -2, 3, -1])) == (3, 2)


@pytest.mark.parametrize("seed", SEEDS)
def test_lipschitz_programme_equals_exhaustive_search(seed):
    field, step = np.random.default_rng(seed).normal(size=(5, 4)), seed % 4
    allowed = every(4, 5)
    allowed = allowed[np.abs(np.diff(allowed)).max(axis=1) <= step]
    gains = gain_below(field, allowed)
    heights, gain = fragments.best_lipschitz(field, step)
    assert (heights.tolist(), gain) == (
        allowed[gains.argmax()].tolist(),
        pytest.approx(gains.max()),
    )


@pytest.mark.parametrize("seed", SEEDS)
def test_curved_programme_equals_exhaustive_search(seed):
    field = np.random.default_rng(seed).normal(size=(8, 4))
    step, bend, cost = 1 + seed % 3, seed % 5, 0.3 * (seed % 2)
    knots = every(4, 5)
    knots = knots[(np.abs(np.diff(knots)).max(1) <= step) & (abs(np.diff(knots, 2)).max(1) <= bend)]
    heights = np.array([np.interp(np.arange(8) + 0.5, np.arange(0, 9, 2), row) for row in knots])
    gains = gain_below(field, heights) - cost * np.abs(np.diff(knots, 2)).sum(axis=1)
    found, gain = fragments.best_curved(field, 4, step, bend, cost)
    assert (found.tolist(), gain) == (knots[gains.argmax()].tolist(), pytest.approx(gains.max()))


@pytest.mark.parametrize("seed", SEEDS)
def test_minimum_cut_equals_exhaustive_search(seed):
    field, step = np.random.default_rng(seed).normal(size=(2, 3, 3)), seed % 4
    allowed = every(3, 6).reshape(-1, 2, 3)
    steepest = [np.abs(np.diff(allowed, axis=axis)).max(axis=(1, 2)) for axis in (1, 2)]
    allowed = allowed[np.maximum(*steepest) <= step]
    gains = gain_below(field, allowed)
    heights, gain = fragments.best_surface(field, step)
    assert (heights.tolist(), gain) == (
        allowed[gains.argmax()].tolist(),
        pytest.approx(gains.max()),
    )
