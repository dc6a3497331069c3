"""How well the Gaussian twin predicts errors and angles, and how fast."""

from collections.abc import Iterator
from itertools import combinations, product

import numpy as np
from sklearn.covariance import ledoit_wolf

from benchmarks.common import print_table, print_target, reference_sets, seconds
from gclass import FDRClassifier, fdr_path, gaussian_twin, theory
from gclass.evaluate.twin import twin_path

LEVELS = (0.05, 0.01)
ALLOWED_GAPS = (3, 4)
GENE_SETS = ("alon", "golub")
FOLD_SIZE = 0.8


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


def known_truths(features: int = 1024, runs: int = 8) -> Iterator[list[object]]:
    """The twin against the exact α and error of the rule fitted to the same simulated data."""
    rng, index = np.random.default_rng(1), np.arange(features)
    loadings = 0.6 * rng.normal(size=(features, 3))
    covariances = {
        "independent": np.eye(features),
        "three factors": (loadings @ loadings.T + np.eye(features)) / 2,
        "AR(0.8)": 0.8 ** np.abs(index[:, None] - index),
    }
    peaks = sum(2 * np.exp(-(((index - at) / width) ** 2)) for at, width in ((300, 6), (700, 2)))
    signals = {"two peaks, db4": (peaks, "db4"), "20 spikes, no wavelet": (index % 52 == 0, None)}
    for (noise, covariance), (signal, (difference, wavelet)), n in product(
        covariances.items(), signals.items(), (50, 100)
    ):
        root, optimal = np.linalg.cholesky(covariance), np.linalg.solve(covariance, difference)
        y, results = np.arange(n) % 2, []
        for _ in range(runs):
            X = rng.normal(size=(n, features)) @ root.T + y[:, None] * difference
            twin = gaussian_twin(X, y, fdr=0.05, wavelet=wavelet)
            fitted = FDRClassifier(0.05, wavelet, quadratic=False).fit(X, y).discriminant(0, 1)
            shift = X.mean(axis=0) - difference / 2
            true = theory.affine_geometry(covariance, optimal, fitted, shift)
            low, high = twin.alpha_range
            angles = np.degrees([true.alpha, twin.alpha])
            errors = 100 * np.array([np.mean(theory.class_errors(*true)), twin.error])
            results.append([*angles, 100 * (low <= true.alpha <= high), *errors])
        yield [noise, signal, n, *np.nanmean(results, axis=0).round(1)]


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


if __name__ == "__main__":
    real_sets()
    pure_noise()
    speed()
    print_table(
        ["noise", "signal", "n", "true α°", "twin α°", "in range %", "true error %", "twin %"],
        known_truths(),
    )
