from dataclasses import replace

import numpy as np
import pytest

from gclass import theory
from gclass.lessons.angle import PRESETS, QUANTITIES, RANGES, angle_curves, bounds_table

TURN, OVERLAP, STEP, LOOSE = (preset.setup for preset in PRESETS)


@pytest.mark.parametrize("setup", [TURN, OVERLAP, STEP, LOOSE])
@pytest.mark.parametrize("along", RANGES)
@pytest.mark.parametrize("quantity", QUANTITIES)
def test_the_exact_curve_agrees_with_counting_and_crosses_no_bound(setup, along, quantity):
    curves = angle_curves(replace(setup, along=along, quantity=quantity))
    exact = getattr(curves.exact, quantity)
    at_counts = np.interp(curves.simulated_at, curves.positions, exact)
    assert np.all(np.abs(curves.simulated - at_counts) < 4.5 * curves.standard_error + 5e-4)
    for bound in curves.bounds:
        low, high = (exact, bound.values) if bound.side == "upper" else (bound.values, exact)
        assert not np.any(low > high * (1 + 1e-10)), bound.name


def test_overlapping_classes_have_a_learning_error_but_little_excess():
    errors = theory.affine_errors(*replace(OVERLAP, r=RANGES["r"][0]).geometry)
    assert errors.learning_error == pytest.approx(0.17, abs=0.005)
    assert errors.excess < 0.005


def test_distant_classes_step_from_0_to_one_half():
    curves = angle_curves(STEP)
    ratio = theory.offset_ratio(*STEP.geometry[:2], curves.positions)
    assert curves.exact.learning_error[ratio < 0.5].max() < 0.01
    assert curves.exact.learning_error[ratio > 1.5].min() > 0.49


def test_the_bounds_say_little_where_the_preset_claims_so():
    table = bounds_table(LOOSE).dropna()
    assert set(table[table["Says"] == "Learning error is at most"]["Here"]) == {"vacuous"}
    lower = table[table["Says"] == "Learning error is at least"]
    assert (lower["Exact"] / lower["Value"]).min() > 50
