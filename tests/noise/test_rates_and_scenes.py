from fractions import Fraction

import numpy as np
import pytest

from gclass.errors import SettingError
from gclass.noise.rates import rate_exponents
from gclass.simulate.scenes import SCENES, RateFamily


@pytest.mark.parametrize("number", range(14))
def test_exponents_match_the_reference(reference, number):
    row = reference["rate_exponents"]["rows"][number]
    rates = rate_exponents(float(row["alpha"]), row["gamma"], row["beta"])
    found = rates.d_fg.lower, rates.d_fg.upper, rates.d_delta.lower, rates.d_delta.upper
    names = "lower_dfg", "upper_dfg", "lower_dDelta", "upper_dDelta"
    assert found == pytest.approx([float(Fraction(row[name])) for name in names])
    clean = rate_exponents(float(row["alpha"]), row["gamma"], [0] * row["d"])
    assert rates.d_fg.noise_free == clean.d_fg.lower == clean.d_fg.upper
    assert rates.upper_applies == (row["gamma_gt_d_minus_1"] and min(row["beta"]) > 0.5)


@pytest.mark.parametrize("arguments", [(0, 1, [2]), (1, -1, [2]), (1, 1, []), (1, 1, [-2])])
def test_impossible_rates_are_refused(arguments):
    with pytest.raises(SettingError):
        rate_exponents(*arguments)


@pytest.mark.parametrize("number", range(8))
def test_distances_to_a_flat_boundary(reference, number):
    row = reference["margin_family_flat_boundary"]["rows"][number]
    scene, expected = RateFamily(float(row["alpha"]), 1, amplitude=0), (row["dDelta"], row["dfg"])
    assert scene.boundary_distances(lambda x: 0 * x + row["estimate"]) == pytest.approx(expected)
    by_quadrature = scene.distances(lambda points: points[:, 1] > row["estimate"])
    assert by_quadrature == pytest.approx(expected, rel=2e-3)
    points, labels = scene.sample(20_000, np.random.default_rng(0))
    assert np.mean((points[:, 1] > 0.4) != labels) == pytest.approx(row["bayes_risk"], abs=0.01)


@pytest.mark.parametrize("smoothness", [1, 2])
def test_the_rate_familys_boundary(reference, smoothness):
    case = reference["margin_family_boundary"]
    heights = RateFamily(1, smoothness).boundary(np.array(case["x"]))
    assert heights == pytest.approx(case[f"gamma{smoothness}"])


def test_the_waves_bayes_error(reference):
    scene = SCENES["wave"].scene
    points, labels = scene.sample(200_000, np.random.default_rng(0))
    error = 100 * np.mean((scene.difference(points) < 0) != labels)
    assert error == pytest.approx(reference["bayes_error_percent"]["wave_whole_plane"], abs=0.15)


@pytest.mark.parametrize("name", SCENES)
def test_excess_error_is_what_fresh_points_show(name):
    scene = SCENES[name].scene
    points, labels = scene.sample(100_000, np.random.default_rng(1))
    inside = np.all((points > 0) & (points < 1), axis=1)
    extra = ((points[:, 1] > 0.55) != labels) * 1.0 - ((scene.difference(points) < 0) != labels)
    excess = scene.distances(lambda points: points[:, 1] > 0.55).excess_points
    assert excess == pytest.approx(100 * np.mean(extra * inside), abs=0.4)
