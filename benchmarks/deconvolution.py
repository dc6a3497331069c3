"""Learning from noisy points: excess error against scikit-learn, speed, and rates."""

from functools import partial

import numpy as np
from sklearn.discriminant_analysis import QuadraticDiscriminantAnalysis
from sklearn.neighbors import KNeighborsClassifier
from sklearn.svm import SVC

from benchmarks.common import print_table, print_target, seconds
from gclass import DeconvolutionClassifier, Noise, NoisyMixtureClassifier
from gclass.lessons.noisy_rates import sweep
from gclass.noise import KINDS
from gclass.noise.field import Field, frequencies
from gclass.noise.kernel import deconvolution_kernel, ridge_for
from gclass.simulate.scenes import SCENES, NoisyScene

N = 10_000
RUNS = 20
TARGET_SCENES = ("wave", "tight and diffuse")
# Each maps to (factors, shift, column order, whether the labels swap).
DISGUISES = {
    "as it is": ((1, 1), (0, 0), [0, 1], False),
    "rescaled": ((1e-6, 4e3), (0, 0), [0, 1], False),
    "shifted": ((1, 1), (-300, 17), [0, 1], False),
    "transposed": ((1, 1), (0, 0), [1, 0], False),
    "labels swapped": ((1, 1), (0, 0), [0, 1], True),
}
# Each peer gets the setting that turns out best against the truth, which no user could know.
PEERS = {
    "kNN": ([KNeighborsClassifier(k) for k in (25, 75, 225)], 2),
    "SVM": ([SVC(gamma=gamma, cache_size=1000) for gamma in (10, 40)], 1),
    "QDA": ([QuadraticDiscriminantAnalysis()], 2),
}


def draws(noisy, runs, counts=N):
    return (noisy.sample(counts, np.random.default_rng(seed)) for seed in range(runs))


def excess(noisy, model, runs, counts=N):
    fits = (model.fit(*data) for data in draws(noisy, runs, counts))
    return np.mean([noisy.scene.distances(fit.predict).excess_points for fit in fits])


def disguised_excess(noisy, factors, shift, order, swap):
    def disguise(points):
        return (points * factors + shift)[:, order]

    model = DeconvolutionClassifier(Noise("laplace", (noisy.noise.scales(2) * factors)[order]))
    found = []
    for points, labels in draws(noisy, RUNS):
        model.fit(disguise(points), labels != swap)
        found.append(noisy.scene.distances(lambda x: model.predict(disguise(x)) != swap))
    return np.mean([distances.excess_points for distances in found])


def peer_excess(noisy, model, runs):
    """Peers predict slowly, so they are judged on a coarser lattice."""
    count, stride = 6765, 4181
    points = (np.column_stack([np.arange(count), np.arange(count) * stride % count]) + 0.5) / count
    difference = noisy.scene.difference(points)
    wrong = [model.fit(*data).predict(points) != (difference < 0) for data in draws(noisy, runs)]
    return 50 * np.mean(np.abs(difference) * wrong)


def against_peers():
    for name in TARGET_SCENES:
        noisy = SCENES[name]
        ours = {how: disguised_excess(noisy, *disguise) for how, disguise in DISGUISES.items()}
        peers = {
            peer: min(peer_excess(noisy, model, runs) for model in models)
            for peer, (models, runs) in PEERS.items()
        }
        rows = [(f"gclass, {how}", value) for how, value in ours.items()] + list(peers.items())
        header = (f"{name}, {N:,} per class", "Excess error (points)")
        print_table(header, ((rule, f"{value:.2f}") for rule, value in rows))
        worst, best_peer = max(ours.values()), min(peers.values())
        print_target(f"{name}: at most 0.75 points in every form", f"{worst:.2f}", worst <= 0.75)
        measured = f"{worst:.2f} against {best_peer:.2f}"
        print_target(f"{name}: at most half the best peer's", measured, worst <= best_peer / 2)


def other_settings():
    def row(label, noisy, counts):
        models = (
            DeconvolutionClassifier(noisy.noise),
            DeconvolutionClassifier(None, bandwidth=0),
            DeconvolutionClassifier(None),
        )
        mixture = excess(noisy, NoisyMixtureClassifier(noisy.noise), 2, counts)
        figures = [excess(noisy, model, 6, counts) for model in models] + [mixture]
        return label, f"{counts}", *(f"{figure:.2f}" for figure in figures)

    def with_kind(name, kind):
        scales = SCENES[name].noise.scales(2) * (0.4 if kind == "cauchy" else 1)
        return NoisyScene(SCENES[name].scene, Noise(kind, scales))

    settings = [(name, noisy, N) for name, noisy in SCENES.items()]
    settings += [("wave", SCENES["wave"], counts) for counts in (1000, (20_000, 2000))]
    settings += [
        (f"wave, {kind}", with_kind("wave", kind), N) for kind in KINDS if kind != "laplace"
    ]
    settings += [(f"{name}, gaussian", with_kind(name, "gaussian"), 1000) for name in TARGET_SCENES]
    header = ("Excess error (points)", "Per class", "Deconvolution", "Naive", "Smoothed", "Mixture")
    print_table(header, (row(*setting) for setting in settings))


def direct_field(classes, noise, bandwidth, ridge, cells):
    """The usual way at its fastest: tabulated kernels, and one matrix product per block."""
    centres, table = (np.arange(cells) + 0.5) / cells, np.linspace(-3, 3, 6001)
    kernels = [deconvolution_kernel(table, noise, bandwidth[i], ridge, i) for i in (0, 1)]
    field = np.zeros((cells, cells))
    for sign, points in zip((1, -1), classes, strict=True):
        for block in np.array_split(points, len(points) // 2000):
            across, up = (np.interp(centres - block[:, [i]], table, kernels[i]) for i in (0, 1))
            field += sign * across.T @ up / len(points)
    return field


def speed():
    print()
    noisy = SCENES["wave"]
    for count, limit in ((N, 0.05), (1_000_000, 0.5)):
        fit = partial(DeconvolutionClassifier(noisy.noise).fit, *next(draws(noisy, 1, count)))
        taken = seconds(fit)
        target = f"a whole fit at {count:,} per class in under {limit * 1000:.0f} ms"
        print_target(target, f"{taken * 1000:.0f} ms", taken < limit)

    classes = np.split(next(draws(noisy, 1, 100_000))[0], 2)
    cells, bandwidth, ridge = 256, (0.03, 0.02), ridge_for(100_000)

    def by_fft():
        phis = [noisy.noise.characteristic(frequencies(cells), axis) for axis in (0, 1)]
        return Field(*classes, phis, ridge).estimate(bandwidth)

    direct = partial(direct_field, classes, noisy.noise, bandwidth, ridge, cells)
    fast, slow = seconds(by_fft), seconds(direct, 1)
    gap = np.abs(by_fft() - direct()).max() / np.abs(by_fft()).max()
    print_target(
        "the 256² field at 100,000 per class at least 50 times faster than direct evaluation",
        f"{slow / fast:.0f} times ({fast * 1000:.0f} ms), agreeing within {gap:.2%} of the peak",
        slow / fast >= 50,
    )


def rates():
    def row(margin, smoothness):
        found = sweep(margin, smoothness, 2, (1000, 4000, 16_000, 64_000), runs=5)
        exponents = (*found.slopes, *found.theory.d_fg)
        return f"{margin:g}, {smoothness}", *(f"{exponent:.2f}" for exponent in exponents)

    header = ("Exponent at α, γ", "Clean", "Naive", "Deconvolution", "No noise", "Lower", "Upper")
    print_table(header, (row(margin, gamma) for margin in (1, np.inf) for gamma in (1, 2)))


if __name__ == "__main__":
    against_peers()
    speed()
    other_settings()
    rates()
