"""Lesson: how the angle, the separation and the offset set the error of an affine rule."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from gclass import theory
from gclass.lessons.presets import Preset
from gclass.theory.bounds import Quantity
from gclass.types import Floats

RANGES = {"degrees": (0.0, 180.0), "r": (0.05, 16.0), "offset": (-8.0, 8.0)}
NAMES = {"degrees": "Angle α", "r": "Separation r", "offset": "Offset"}
QUANTITIES: dict[Quantity, str] = {"learning_error": "Learning error", "excess": "Excess error"}
DRAWS = 10_000


@dataclass(frozen=True)
class AngleSetup:
    degrees: float = 35.0
    r: float = 2.5
    offset: float = 0.0
    along: str = "degrees"
    quantity: Quantity = "learning_error"
    scale: str = "linear"
    seed: int = 0

    @property
    def geometry(self) -> tuple[float, float, float]:
        return self.r, float(np.radians(self.degrees)), self.offset


PRESETS = [
    Preset(
        "Turn the boundary",
        "**Drag the angle.** A point in a wedge of its own colour is one that the rule gets wrong "
        "and the best rule gets right. The share of such points is the *learning error*: it grows "
        "with α, and always stays between its bounds.",
        AngleSetup(),
        "Why is the learning error larger than the excess error?",
    ),
    Preset(
        "Classes that overlap",
        "**Example 6.1.** Drag the separation towards 0. The best rule becomes a coin toss, so a "
        "misplaced boundary costs no *excess* error (grey). Yet the rules still disagree: the "
        "learning error stays near 17%.",
        AngleSetup(degrees=0.0, r=0.3, offset=1.0, along="r"),
        "Which of the two errors would a patient care about?",
    ),
    Preset(
        "All or nothing",
        "**Theorem 2.2.** Far apart, the classes forgive a wide angle. Drag the offset: the error "
        "is almost 0 until the boundary nears a class's centre, at κ = 1, and almost 50% beyond. "
        "More separation sharpens the step.",
        AngleSetup(degrees=40.0, r=12.0, offset=3.0, along="offset"),
        "Why does the error stop at ½, and not at 1?",
    ),
    Preset(
        "Bounds that say little",
        "**Here the theorems lose.** Their upper bounds are vacuous, since no rule at an acute "
        "angle errs more than 50% anyway. Their lower bounds are over 50 times too small: note "
        "the log scale.",
        AngleSetup(degrees=55.0, r=6.0, offset=0.8, along="r", scale="log"),
        "Which control makes bound (51) informative again?",
    ),
]


def chance(value: Floats) -> str:
    """An exact error in per cent. One that is tiny is still not zero."""
    return "< 0.1%" if 0 < value < 0.001 else f"{value:.1%}"


def ratio_text(offset_ratio: Floats) -> str:
    """κ, which is infinite at a right angle but for rounding."""
    return f"{offset_ratio:.2f}" if offset_ratio < 1000 else "∞"


@dataclass(frozen=True)
class AngleCurves:
    """The errors while one control runs through its range and the other two stay put."""

    setup: AngleSetup
    positions: Floats
    exact: theory.AffineErrors
    bounds: list[theory.Bound]
    """Those on the setup's quantity."""
    simulated_at: Floats
    simulated: Floats
    standard_error: Floats


def angle_curves(setup: AngleSetup) -> AngleCurves:
    spaced = np.geomspace if setup.along == "r" else np.linspace
    positions = spaced(*RANGES[setup.along], 181)
    simulated_at = positions[5::10]

    def geometry(values: Floats) -> list[Floats]:
        moved = vars(setup) | {setup.along: values}
        return list(np.broadcast_arrays(moved["r"], np.radians(moved["degrees"]), moved["offset"]))

    losses = _losses(setup, *geometry(simulated_at))
    return AngleCurves(
        setup,
        positions,
        theory.affine_errors(*geometry(positions)),
        theory.bounds_on(theory.affine_bounds(*geometry(positions)), setup.quantity),
        simulated_at,
        losses.mean(axis=1),
        losses.std(axis=1) / np.sqrt(DRAWS),
    )


def scatter(seed: int, count: int) -> Floats:
    """(2, count, 2): each class's points about its own mean."""
    return np.random.default_rng(seed).standard_normal((2, count, 2))


def _losses(setup: AngleSetup, r: Floats, alpha: Floats, offset: Floats) -> Floats:
    """(rules, draws): what each simulated point adds to the quantity, by counting alone."""
    side = np.array([[-1], [1]])
    noise = scatter(setup.seed, DRAWS // 2)
    r, alpha, offset = (each[:, None, None] for each in (r, alpha, offset))
    x = noise[..., 0] + side * r / 2
    wrong = side * (x * np.cos(alpha) + noise[..., 1] * np.sin(alpha) - offset) < 0
    best_wrong = side * x < 0
    losses = wrong.astype(float) - best_wrong if setup.quantity == "excess" else wrong & ~best_wrong
    return losses.reshape(-1, DRAWS)


def bounds_table(setup: AngleSetup) -> pd.DataFrame:
    """Every bound at the setup itself, beside the exact value that it limits."""
    errors = theory.affine_errors(*setup.geometry)
    names = QUANTITIES | {"risk": "Error"}
    return pd.DataFrame(
        {
            "Bound": bound.name,
            "Condition": bound.condition,
            "Says": f"{names[bound.quantity]} is at {'most' if bound.side == 'upper' else 'least'}",
            "Value": float(bound.values),
            "Exact": float(getattr(errors, bound.quantity)),
            "Here": _status(bound),
        }
        for bound in sorted(theory.affine_bounds(*setup.geometry), key=_status_rank)
    )


def _status(bound: theory.Bound) -> str:
    return ("informative", "vacuous", "condition not met")[_status_rank(bound)]


def _status_rank(bound: theory.Bound) -> int:
    return 2 if np.isnan(bound.values) else int(bound.vacuous)
