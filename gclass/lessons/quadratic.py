"""Lesson: when unequal covariances are worth a curved boundary."""

from dataclasses import dataclass

import numpy as np

from gclass import theory
from gclass.lessons.presets import Preset
from gclass.theory import Gaussian, QuadraticRule
from gclass.types import Floats

RATIOS = (0.1, 0.15, 0.25, 0.4, 0.6, 0.8, 1.0, 1.25, 1.6, 2.5, 4.0, 6.0, 10.0)
SIZES = (4, 6, 10, 15, 25, 40, 60, 100, 250, 1000)
HIGHEST_THRESHOLD = 4.0
REPEATS = 40


@dataclass(frozen=True)
class QuadraticSetup:
    """Class 0 has unit variances. Class 1 lies `gap` to its right, with the given covariance."""

    gap: float = 1.2
    variance_x: float = 4.0
    variance_y: float = 0.1
    correlation: float = 0.0
    n: int = 60
    threshold: float = 0.3
    seed: int = 0

    @property
    def classes(self) -> tuple[Gaussian, Gaussian]:
        shared = self.correlation * np.sqrt(self.variance_x * self.variance_y)
        covariance = [[self.variance_x, shared], [shared, self.variance_y]]
        return Gaussian([-self.gap / 2, 0], [1, 1]), Gaussian([self.gap / 2, 0], covariance)


PRESETS = [
    Preset(
        "Unequal spreads",
        "**Raise the threshold.** The rule keeps a feature's squared term only if its two "
        "variances differ by more than that. The hyperbola becomes a parabola, then a straight "
        "line, and each step costs accuracy.",
        QuadraticSetup(),
        "Which feature loses its squared term first, and why?",
    ),
    Preset(
        "Same centre",
        "**The means are equal,** so a straight line can only guess. All the evidence is in the "
        "spreads, and the best boundary is an ellipse. Raise the threshold until the rule is "
        "linear, and watch its error reach 50%.",
        QuadraticSetup(gap=0.0, variance_x=4.0, variance_y=10.0),
        "What turns the ellipse into a hyperbola?",
    ),
    Preset(
        "Too few points",
        "**Here the quadratic rule loses.** The true spreads are equal, but six points per class "
        "never look it, so the boundary bends to follow noise. Raising the threshold removes the "
        "squared terms and lowers the error.",
        QuadraticSetup(gap=2.5, variance_x=1.0, variance_y=1.0, n=6, threshold=0.0),
        "From how many points is the quadratic rule harmless?",
    ),
    Preset(
        "Hidden in the tilt",
        "**The classes differ mostly in correlation.** The rule looks at one feature at a time, so "
        "it cannot see that, at any threshold or training size: its distance from the best score "
        "stops shrinking, and so does its error.",
        QuadraticSetup(gap=0.6, variance_x=1.0, variance_y=1.0, correlation=0.9, n=250),
        "Why do more points not help?",
    ),
]


@dataclass(frozen=True)
class TrainingSet:
    points: Floats
    """(class, point, feature)."""

    @classmethod
    def draw(cls, setup: QuadraticSetup, n: int, repeat: int = 0) -> "TrainingSet":
        rng = np.random.default_rng([setup.seed, n, repeat])
        return cls(np.stack([each.sample(n, rng) for each in setup.classes]))

    @property
    def contrasts(self) -> Floats:
        """|ln(v1/v0)| of each feature, which the threshold acts on."""
        return np.abs(np.diff(np.log(self.points.var(axis=1)), axis=0)[0])

    def rule(self, threshold: float) -> QuadraticRule:
        """The rule of §4.3. Sharing the harmonic mean variance drops just the squared term."""
        variances = self.points.var(axis=1, ddof=1)
        kept = np.where(self.contrasts > threshold, variances, 1 / np.mean(1 / variances, axis=0))
        return theory.bayes_rule(*map(Gaussian, self.points.mean(axis=1), kept))

    def stages(self) -> tuple[Floats, list[QuadraticRule]]:
        """The thresholds from which the rule has 2, 1 and 0 squared terms, and those rules."""
        starts = np.append(0.0, np.sort(self.contrasts))
        return starts, [self.rule(start) for start in starts]


@dataclass(frozen=True)
class QuadraticFit:
    """One training set and its rule, with exact errors."""

    setup: QuadraticSetup
    training: TrainingSet
    rule: QuadraticRule
    optimal: QuadraticRule
    bayes_risk: float
    stage_starts: Floats
    stage_risks: Floats

    @property
    def risk(self) -> float:
        return float(self.stage_risks[np.sum(self.training.contrasts <= self.setup.threshold)])

    @property
    def shape(self) -> str:
        """The kind of conic that the fitted boundary is."""
        first, second = np.sign(np.diag(self.rule.curvature))
        if first * second == 0:
            return "Parabola" if first or second else "Line"
        return "Ellipse" if first == second else "Hyperbola"


def fit(setup: QuadraticSetup) -> QuadraticFit:
    classes, training = setup.classes, TrainingSet.draw(setup, setup.n)
    optimal = theory.bayes_rule(*classes)
    starts, rules = training.stages()
    bayes, *risks = (theory.quadratic_errors(rule, *classes).risk for rule in [optimal, *rules])
    rule = training.rule(setup.threshold)
    return QuadraticFit(setup, training, rule, optimal, bayes, starts, np.array(risks))


def mean_excess(setup: QuadraticSetup) -> tuple[Floats, Floats]:
    """Thresholds, and the simulated excess risk at each, averaged over training sets."""
    classes, rng = setup.classes, np.random.default_rng(setup.seed)
    points = np.vstack([each.sample(1500, rng) for each in classes])
    log_odds = theory.bayes_rule(*classes).score(points)
    # Overruling the best answer at a point costs |2η − 1|. Unlike a count, this is never negative.
    costs = np.abs(np.tanh(log_odds / 2)) / len(points)
    thresholds = np.linspace(0, HIGHEST_THRESHOLD, 81)
    total = np.zeros_like(thresholds)
    for repeat in range(REPEATS):
        starts, rules = TrainingSet.draw(setup, setup.n, repeat).stages()
        excess = np.array([costs @ (rule.score(points) * log_odds < 0) for rule in rules])
        total += excess[np.searchsorted(starts, thresholds, side="right") - 1]
    return thresholds, total / REPEATS


@dataclass(frozen=True)
class Perturbations:
    """Rules fitted on training sets of every size. `current` indexes the one in the picture."""

    n: Floats
    size: Floats
    learning_error: Floats
    current: int


def perturbations(setup: QuadraticSetup) -> Perturbations:
    classes, rows = setup.classes, []
    cases = [(n, repeat) for n in SIZES for repeat in range(3)]
    for n, repeat in cases:
        rule = TrainingSet.draw(setup, n, repeat).rule(setup.threshold)
        simulated = theory.simulated_learning_error(rule, *classes, draws=5000, seed=setup.seed)
        rows.append((n, theory.perturbation_size(rule, *classes), simulated.value))
    n_each, size, learning_error = np.transpose(rows)
    return Perturbations(n_each, size, learning_error, cases.index((setup.n, 0)))


@dataclass(frozen=True)
class SmallBalls:
    """How often the optimal score of a class 0 point is within each radius of 0."""

    radii: Floats
    exact: Floats
    bounds: list[theory.Bound]


def small_balls(setup: QuadraticSetup) -> SmallBalls:
    form = theory.bayes_rule(*setup.classes).under(setup.classes[0])
    radii = np.geomspace(0.01, 3, 12)
    exact = np.array([form.small_ball(radius) for radius in radii])
    return SmallBalls(radii, exact, theory.small_ball_bounds(form, radii))
