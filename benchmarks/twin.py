"""How well the Gaussian twin predicts errors and angles, and how fast."""

import warnings
from collections.abc import Iterable, Iterator
from functools import partial
from itertools import chain, combinations, product

import numpy as np
import pandas as pd
from sklearn.covariance import ledoit_wolf

from benchmarks.common import print_table, print_target, reference_sets, seconds
from benchmarks.families import DEVELOPED, HELD_ASIDE, Family, Variation, families
from gclass import FDRClassifier, fdr_path, gaussian_twin, theory
from gclass.errors import EmptySelectionWarning
from gclass.evaluate.twin import twin_path

LEVELS = (0.05, 0.01)
ALLOWED_GAPS = (3, 4)
GENE_SETS = ("alon", "golub")
FOLD_SIZE = 0.8
SHAPES = ((40, 128), (75, 1024), (100, 20_000), (4000, 256), (1000, 4096))
SEED = 2027


def predicted_and_observed(name: str, data: dict, rows: np.ndarray) -> np.ndarray:
    """The twin's and the cross-validated errors in per cent, (2, levels)."""
    X, y = data["X"][rows], data["y"][rows]
    groups = data["group"][rows] if "group" in data else None
    wavelet = None if name in GENE_SETS else "db4"
    twins = twin_path(X, y, LEVELS, groups, wavelet=wavelet, sizes=[FOLD_SIZE])
    observed = [
        fdr_path(X, y, LEVELS, groups, wavelet=wavelet, quadratic=False, folds=fold).balanced_error
        for fold in data["fold"][:, rows]
    ]
    predicted = [twins.at(level, FOLD_SIZE).error for level in LEVELS]
    return 100 * np.array([predicted, np.mean(observed, axis=0)])


def real_sets() -> None:
    two_class, pairs = {}, []
    for name, data in reference_sets().items():
        classes = np.unique(data["y"])
        for pair in combinations(classes, 2):
            errors = predicted_and_observed(name, data, np.isin(data["y"], pair))
            if len(classes) == 2:
                two_class[name] = errors
            else:
                pairs.append(errors)
    print_table(
        ["set", *(f"{what} %, b = {b}" for b in LEVELS for what in ("twin", "cross-validated"))],
        ([name, *errors.T.ravel().round(1)] for name, errors in two_class.items()),
    )
    for title, results in (("two-class sets", [*two_class.values()]), ("other class pairs", pairs)):
        gaps = np.abs(np.diff(results, axis=1)[:, 0])
        for level, allowed, gap in zip(LEVELS, ALLOWED_GAPS, gaps.T, strict=True):
            print_target(
                f"twin within {allowed} points at b = {level}, {len(gap)} {title}",
                f"{gap.mean():.1f} on average, {gap.max():.1f} at worst",
                gap.mean() <= allowed,
            )


def pure_noise() -> None:
    rng, y = np.random.default_rng(0), np.arange(50) % 2
    paths = [twin_path(rng.normal(size=(50, 1024)), y, LEVELS, sizes=[1]) for _ in range(50)]
    for level in LEVELS:
        error = np.mean([path.at(level).error for path in paths])
        print_target(f"at least 45% on 50 noise sets, b = {level}", f"{error:.1%}", error >= 0.45)


def small_spectra(seed: int) -> Iterator[Family]:
    """30 + 30 spectra: peaks whose heights vary by a quarter, a baseline, and white noise."""
    cases = product(("db4", None), (4, 20), ("varying", "new"), (0.02, 0.25), (256, 512, 1024))
    for number, (wavelet, count, changed, noise, points) in enumerate(cases):
        rng, axis = np.random.default_rng([seed, number]), np.linspace(0, 1, points)
        centres, widths = rng.uniform([0.05, 0.005], [0.95, 0.03], (count + 2, 2)).T[..., None]
        lines = rng.uniform(0.5, 2, widths.shape) * np.exp(-(((axis - centres) / widths) ** 2) / 2)
        baseline = rng.uniform(0.05, 0.4) * np.vander(2 * axis - 1, rng.integers(1, 4)).T
        factors = np.vstack([lines[:count] / 4, baseline])
        variation = Variation(factors.T @ factors + noise**2 * np.eye(points))
        difference = rng.choice([-1, 1], 2) @ (lines[:2] if changed == "varying" else lines[count:])
        name = f"{count} peaks, {changed} ones differ, noise {noise}, {wavelet or 'no wavelet'}"
        yield Family(name, variation, difference, (30, 30), wavelet).scaled(rng.uniform(2, 3), 4)


def small_autoregressions(seed: int) -> Iterator[Family]:
    """30 + 30 curves of AR(0.9) noise, whose classes differ in three bumps, or in a stretch."""
    cases = product(("db4", None), ("narrow bumps", "broad bumps", "a step"), (256, 512, 1024))
    for number, (wavelet, shape, points) in enumerate(cases):
        rng, index = np.random.default_rng([seed, number]), np.arange(points)
        distances = np.abs(index - rng.uniform(0.1, 0.9, (3, 1)) * points)
        width = rng.uniform(2, 5) if shape == "narrow bumps" else rng.uniform(8, 25)
        bumps = np.exp(-((distances / width) ** 2) / 2).sum(axis=0)
        difference = 1.0 * (distances[0] < width) if shape == "a step" else bumps
        variation = Variation(0.9 ** np.abs(index[:, None] - index))
        name = f"AR(0.9), {shape}, {wavelet or 'no wavelet'}"
        yield Family(name, variation, difference, (30, 30), wavelet).scaled(rng.uniform(2, 3), 4)


def against_truth(family: Family, rng: np.random.Generator) -> Iterator[dict[str, object]]:
    """One study's twin beside the exact values, at each level where its rule selects something."""
    X, y, groups = family.draw(rng)
    twins = twin_path(X, y, LEVELS, groups, wavelet=family.wavelet, sizes=[1])
    for level in LEVELS:
        rule = FDRClassifier(level, family.wavelet, quadratic=False).fit(X, y, groups)
        true = theory.affine_geometry(family.covariance, family.optimal, rule.discriminant(0, 1))
        if np.isnan(true.alpha):
            continue
        twin, bayes = twins.at(level), theory.bayes_risk(true.r)
        low, high = twin.alpha_range
        covered = 100.0 * (low <= true.alpha <= high)
        yield {
            "family": family.name,
            "true α°": np.degrees(true.alpha),
            "bias°": np.degrees(twin.alpha - true.alpha),
            "width°": np.degrees(high - low),
            "α covered %": covered,
            "pinned %": 100.0 * twin.pins_alpha,
            "covered if pinned %": covered if twin.pins_alpha else np.nan,
            "Bayes error covered %": 100.0 * (twin.bayes_range[0] <= bayes <= twin.bayes_range[1]),
            "its bias, points": 100 * (twin.bayes_error - bayes),
        }


def coverage(designs: Iterable[Family], runs: int) -> None:
    """How often the 90% ranges hold the truth, over so many studies of each design."""
    rng = np.random.default_rng(SEED)
    results = pd.DataFrame(
        row for family in designs for _ in range(runs) for row in against_truth(family, rng)
    ).set_index("family")
    parts = [*results.groupby("family", sort=False), ("all", results)]
    print_table(
        ["family", "rules", *results],
        ([name, len(part), *part.mean().round(1)] for name, part in parts),
    )


def speed() -> None:
    rng, y = np.random.default_rng(2), np.arange(200) % 2
    X = rng.normal(size=(200, 1024)).cumsum(axis=1) / 10 + rng.normal(size=(200, 1024))
    X[:, 300:310] += y[:, None]

    def usual_way() -> None:
        """A full covariance matrix, then 200 simulated training sets, each fitted."""
        means = np.array([X[y == code].mean(axis=0) for code in (0, 1)])
        root = np.linalg.cholesky(ledoit_wolf(X - means[y])[0])
        for _ in range(200):
            FDRClassifier(quadratic=False).fit(means[y] + rng.normal(size=X.shape) @ root.T, y)

    ours, peer = seconds(lambda: gaussian_twin(X, y)), seconds(usual_way, repeats=1)
    print_target("a twin for 200 × 1024 in under 0.3 s", f"{ours:.3f} s", ours < 0.3)
    print_target("10 times faster than refitting", f"{peer / ours:.0f} times", peer >= 10 * ours)


def speed_by_shape() -> Iterator[list[object]]:
    rng = np.random.default_rng(2)
    for n, points in SHAPES:
        y = np.arange(n) % 2
        X = rng.normal(size=(n, points)).cumsum(axis=1) / 10 + rng.normal(size=(n, points))
        X[:, 50:60] += y[:, None]
        yield [n, points, round(1000 * seconds(partial(gaussian_twin, X, y), repeats=3))]


if __name__ == "__main__":
    warnings.simplefilter("ignore", EmptySelectionWarning)
    real_sets()
    pure_noise()
    speed()
    print_table(["curves", "points", "ms"], speed_by_shape())
    coverage(chain.from_iterable(small_spectra(SEED + turn) for turn in range(4)), runs=6)
    coverage(chain.from_iterable(small_autoregressions(SEED + turn) for turn in range(4)), runs=6)
    coverage(families(HELD_ASIDE, 30, SEED), runs=2)
    coverage(families(DEVELOPED, 20, SEED), runs=1)
