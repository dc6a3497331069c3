"""The figures that lead the Noise page, which its Python prints too."""

import numpy as np

from gclass.analysis.error.headline import Headline
from gclass.analysis.naming import error_name, pair_scope, rule_name
from gclass.analysis.noise.experiment import Outcome
from gclass.analysis.noise.tolerance import NoiseTolerance
from gclass.dataset import Dataset
from gclass.types import Floats


def ratio_text(ratio: Floats | float) -> str:
    """A signal-to-noise ratio, to the digits that it is good for."""
    return "∞" if np.isinf(ratio) else f"{ratio:,.0f}" if ratio >= 9.95 else f"{ratio:#.2g}"


def tolerance_headlines(
    found: NoiseTolerance, data: Dataset, rule: str, level: float, rise: float
) -> list[Headline]:
    """What a scan needs, what the data have, and the error now and at one level of added noise."""
    own, step = found.signal_to_noise(), found.levels.tolist().index(level)
    figures = [] if found.is_near_guessing(rise) else [_needed(found, rise)]
    if not np.isnan(own):
        figures.append(Headline("Your data's SNR", ratio_text(own), "estimated"))
    start = _percent(found.uncorrected[0])
    figures.append(Headline(rule_name(rule), start, error_name(data, by_sample=False)))
    name, uncorrected = f"With noise of level {level:g}", _percent(found.uncorrected[step])
    if found.corrected is None:
        return [*figures, Headline(name, uncorrected, "added to new cases")]
    return [*figures, Headline(name, _percent(found.corrected[step]), f"{uncorrected} uncorrected")]


def training_headlines(outcome: Outcome, data: Dataset, rule: str, level: float) -> list[Headline]:
    """The pair's error under the rule of this name: before the noise, with it, and corrected."""
    step, at_level = outcome.levels.tolist().index(level), f"with noise of level {level:g}"
    pair = pair_scope(data)
    return [
        Headline(rule + pair, _percent(outcome.naive[0]), error_name(data, by_sample=False)),
        Headline("Without correction", _percent(outcome.naive[step]), at_level),
        Headline("With correction", _percent(outcome.corrected[step]), at_level),
    ]


def _needed(found: NoiseTolerance, rise: float) -> Headline:
    def need(errors: Floats) -> str:
        level = found.tolerated(errors, rise)
        tried = min(level, found.levels[-1])
        if np.isnan(ratio := found.signal_to_noise(tried)):
            return f"level {tried:.2g}" if level == tried else f"over level {tried:g}"
        return ("" if level == tried else "under ") + ratio_text(ratio)

    name = "Noise tolerated" if np.isnan(found.signal_to_noise()) else "SNR a scan needs"
    if found.corrected is None:
        return Headline(name, need(found.uncorrected), f"for {100 * rise:g} points more error")
    return Headline(name, need(found.corrected), f"{need(found.uncorrected)} uncorrected")


def _percent(share: float) -> str:
    return "–" if np.isnan(share) else f"{share:.1%}"
