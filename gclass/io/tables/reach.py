"""Which curves fall short: of the rest of their cohort, or of the axis that a model needs."""

from collections.abc import Sequence

import numpy as np

from gclass.types import Bools, Floats

STUNTED = "Set aside for covering less of the axis than the others"

# Curves are few up to this share of them, and the others can spare this share of their range.
_FEW, _SPARE, _SPARE_POINTS = 0.1, 0.01, 3
# Instruments round the axis that they write, by up to this share of a step.
_ROUNDING = 0.02


def stunted(lows: Floats, highs: Floats, step: float) -> Bools:
    """The few curves that start later or end earlier than the others' own scatter explains."""
    if len(lows) < 3:
        return np.zeros(len(lows), bool)
    few = max(1, int(_FEW * len(lows)))
    spare = max(_SPARE_POINTS * step, _SPARE * float(np.median(highs - lows)))

    def late(starts: Floats) -> Bools:
        usual = np.sort(starts)[:-few]
        return starts > usual[-1] + max(spare, usual[-1] - np.median(usual))

    short = late(lows) | late(-highs)
    return short & (2 * short.sum() < len(short))


def are_few(marked: Bools) -> bool:
    """Whether these curves are exceptions among the others."""
    return len(marked) > 2 and marked.sum() <= max(1, _FEW * len(marked))


def covers(lows: Floats, highs: Floats, needed: Sequence[float], step: float | Floats) -> Bools:
    """Which curves reach both ends of the needed axis."""
    return (lows <= needed[0] + _ROUNDING * step) & (highs >= needed[-1] - _ROUNDING * step)


def not_covering(needed: Sequence[float]) -> str:
    """The reason for setting aside a curve that a model cannot judge."""
    return f"Set aside for not covering the model's axis, {needed[0]:.6g} to {needed[-1]:.6g}"
