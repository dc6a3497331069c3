"""Lesson: learning a clean boundary from noisy points, on scenes with known truth."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from gclass.lessons.presets import Preset
from gclass.noise import Noise
from gclass.noise.densities import usual_order
from gclass.simulate.scenes import SCENES, Distances, Scene
from gclass.types import Floats, Ints

SIZES = (100, 200, 500, 1000, 3000, 10_000, 30_000)
NOISE_FACTORS = (0.0, 0.25, 0.5, 0.75, 1.0, 1.25, 1.5)
BANDWIDTH_FACTORS = (0.35, 0.5, 0.7, 1.0, 1.4, 2.0, 2.8)
GRID = np.linspace(0, 1, 81)
# A Cauchy half-width of 0.4 blurs about as much as a standard deviation of 1.
_CAUCHY_SHARE = 0.4
# In points of error.
_TIE = 0.05
_RATES_ONLY = ("margin", "smoothness", "order")
_SCENES = {
    "wave": "The classes lie above and below a wave.",
    "tight and diffuse": "A tight class lies under a diffuse one.",
    "symmetric": "Two like classes meet along a straight line.",
    "island": "A tight class is an island inside a diffuse one.",
}


@dataclass(frozen=True)
class NoisySetup:
    """The lesson's controls. The last three belong to its experiment on rates."""

    scene: str = "wave"
    kind: str = "laplace"
    noise: float = 1.0
    n: int = 10_000
    bandwidth: float = 1.0
    seed: int = 0
    margin: float = np.inf
    smoothness: int = 2
    order: int = 2


PRESETS = (
    Preset(
        "Wave",
        "Sideways noise flattens the wave, and the **naive** boundary copies the flattened one "
        "however many points it gets. The **corrected** one regains the peaks.",
        NoisySetup(),
        "With how few points per class does correcting stop paying?",
    ),
    Preset(
        "Tight and diffuse",
        "Noise widens the tight class more than the diffuse one, which pushes the **naive** "
        "boundary up. The **corrected** one moves back down to the Bayes boundary.",
        NoisySetup(scene="tight and diffuse"),
        "Which density is the hardest to undo, and why?",
    ),
    Preset(
        "Skewed noise",
        "Gamma noise has mean zero but usually falls short of it, so the **naive** wave slides "
        "sideways. The **corrected** one slides back.",
        NoisySetup(kind="gamma"),
        "What does symmetric gamma noise do in its place?",
    ),
    Preset(
        "Island",
        "No single height can draw an island, so the **naive** line fails and the other rules turn "
        "to a free-form set. Noise swells the island, and the **corrected** rule shrinks it again.",
        NoisySetup(scene="island"),
        "Why does the naive rule not improve with more points?",
    ),
    Preset(
        "Deconvolution loses",
        "Here noise blurs both classes alike and leaves the boundary where it was. Correcting "
        "amplifies chance and gains next to nothing on the **naive** rule; **smoothing** wins.",
        NoisySetup(scene="symmetric", n=30_000),
        "Does another bandwidth let the corrected rule win?",
    ),
)


@dataclass(frozen=True)
class Rule:
    """A rule's (up, across) scores on the grid, and its distances from the Bayes rule."""

    scores: Floats
    distances: Distances


@dataclass(frozen=True, eq=False)
class Trial:
    """One draw, the uncorrected rules, and the corrected one by its bandwidth's factor."""

    clean: Floats
    noisy: Floats
    labels: Ints
    noise: Noise
    bayes: Floats
    naive: Rule
    smoothed: Rule
    corrected: dict[float, Rule]


def trial(
    scene_name: str,
    kind: str,
    noise_factor: float,
    n: int,
    seed: int,
    bandwidths: tuple[float, ...] = BANDWIDTH_FACTORS,
) -> Trial:
    """Draw n points per class, blur them, and fit every rule. `bandwidths` are factors."""
    # scikit-learn is slow to import, and the page's heading need not wait for it.
    from gclass.classifiers.deconvolution import DeconvolutionClassifier

    scene, usual = SCENES[scene_name]
    share = noise_factor * (_CAUCHY_SHARE if kind == "cauchy" else 1)
    noise = Noise(kind, tuple((usual.scales(2) * share).round(6)), usual_order(kind))
    rng = np.random.default_rng(seed)
    clean, labels = scene.sample(n, rng)
    noisy = clean + noise.sample(clean.shape, rng)
    grid = np.stack(np.meshgrid(GRID, GRID), axis=-1).reshape(-1, 2)

    def fit(given: Noise | None, **settings: Any) -> Any:
        return DeconvolutionClassifier(given, **settings).fit(noisy, labels)

    chosen = fit(noise)
    same_way_up = {"vertical": chosen.vertical_, "lower": chosen.lower_}
    corrected = {
        factor: chosen
        if factor == 1
        else fit(noise, bandwidth=factor * chosen.bandwidth_, **same_way_up)
        for factor in bandwidths
    }
    return Trial(
        clean,
        noisy,
        labels,
        noise,
        -scene.difference(grid).reshape(len(GRID), -1),
        _judged(fit(None, bandwidth=0), scene, grid),
        _judged(fit(None), scene, grid),
        {factor: _judged(fitted, scene, grid) for factor, fitted in corrected.items()},
    )


def commentary(setup: NoisySetup, drawn: Trial) -> str:
    """A preset's words for its own picture; for any other, the scene and how the rules fared."""
    pictured = replace(setup, **{name: getattr(NoisySetup, name) for name in _RATES_ONLY})
    for preset in PRESETS:
        if preset.setup == pictured:
            return preset.look_for
    rules = {
        "naive": drawn.naive,
        "smoothed": drawn.smoothed,
        "corrected": drawn.corrected[setup.bandwidth],
    }
    excess = {name: rule.distances.excess_points for name, rule in rules.items()}
    best = [f"**{name}**" for name in excess if excess[name] < min(excess.values()) + _TIE]
    outcome = {
        1: f"the {best[0]} rule comes closest to the Bayes boundary",
        2: f"the {' and '.join(best)} rules do best, and about equally well",
        3: "all three rules do about equally well",
    }[len(best)]
    noise = f"carry {setup.kind.capitalize()} noise" if setup.noise else "carry no noise"
    return f"{_SCENES[setup.scene]} The training points {noise}. In this draw, {outcome}."


def _judged(fitted: Any, scene: Scene, grid: Floats) -> Rule:
    return Rule(
        fitted.decision_function(grid).reshape(len(GRID), -1), scene.distances(fitted.predict)
    )
