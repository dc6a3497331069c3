"""The speed of the exact errors and of the lessons, beside the usual ways to compute them."""

from dataclasses import replace
from functools import partial

import numpy as np
from scipy import integrate, stats
from scipy.special import ndtr

from benchmarks.common import print_table, print_target, seconds
from gclass import theory
from gclass.lessons import high_dimension
from gclass.lessons.sparse_model import MOST_CURVES, REPEATS
from tests.browser import harness

# Resolves to the milliseconds from a key press until the element has changed and been painted.
REPAINT = """target => { window.repainted = new Promise(done => {
    let start;
    addEventListener('keyup', () => start = performance.now(), {once: true, capture: true});
    const watcher = new MutationObserver(() => {
        if (!start) return;
        watcher.disconnect();
        requestAnimationFrame(() => setTimeout(() => done(performance.now() - start)));
    });
    watcher.observe(target, {subtree: true, childList: true, attributeFilter: ['d']});
}) }"""
CONTROLS = [
    ("/angle", "Angle α", 1, "bounds"),
    ("/high_dimension", "Features p", -1, "errors"),
    ("/high_dimension", "Separation r", 1, "errors"),
    ("/quadratic", "Threshold", 1, "threshold"),
    ("/quadratic", "Distance between means", 1, "threshold"),
]


def learning_error_by_quad(r, alpha, offset):
    """Adaptive quadrature along the best direction, of the chance of the wrong side."""

    def lost(x):
        sides = ndtr((np.array([offset, -offset]) - x * np.cos(alpha)) / np.sin(alpha))
        return np.exp(-((x - r / 2) ** 2) / 2) / np.sqrt(2 * np.pi) * sides.mean()

    return integrate.quad(lost, 0, np.inf, epsabs=0, epsrel=1e-10)[0]


def tail_by_imhof(form):
    """P(Q > 0) from the characteristic function, by adaptive quadrature on the real line."""

    def integrand(v):
        room = 1 - 2j * form.squares * v
        exponent = 1j * form.constant * v - np.sum(np.log(room) + (form.slopes * v) ** 2 / room) / 2
        return np.exp(exponent).imag / v

    return 0.5 + integrate.quad(integrand, 0, np.inf, limit=1000, full_output=True)[0] / np.pi


def one_repeat_with_full_matrices():
    """A thirtieth of the opening sweep: the p × p pseudo-inverse and SciPy's tests."""
    rng = np.random.default_rng(0)
    for p in high_dimension.STOPS["p"]:
        first, second = rng.normal(size=(2, 25, p))
        np.linalg.pinv(np.cov(first.T) + np.cov(second.T), hermitian=True)
        stats.false_discovery_control(stats.ttest_ind(first, second, equal_var=False).pvalue)


def computations():
    rules = np.random.default_rng(0).uniform([0.1, 0.1, -2], [8, 3, 2], (200, 3))
    form = theory.QuadraticForm(np.array([0.375, -0.1]), np.array([0.3, 0.1]), -0.7)
    by_quad = [learning_error_by_quad(*rule) for rule in rules]
    np.testing.assert_allclose(theory.affine_errors(*rules.T).learning_error, by_quad, rtol=1e-8)
    np.testing.assert_allclose(form.split()[1], tail_by_imhof(form), atol=1e-4)
    yield (
        "Learning error of 200 affine rules",
        seconds(lambda: theory.affine_errors(*rules.T)),
        seconds(lambda: [learning_error_by_quad(*rule) for rule in rules], 3),
    )
    yield "Tail of a quadratic score", seconds(form.split), seconds(lambda: tail_by_imhof(form), 3)
    yield (
        f"Opening sweep over p (usual: one repeat × {REPEATS})",
        seconds(lambda: high_dimension.sweep(high_dimension.DimensionSetup())),
        REPEATS * seconds(one_repeat_with_full_matrices, 3),
    )


def slowest_sweep():
    largest = high_dimension.DimensionSetup(n=MOST_CURVES, correlation=0.5)
    setups = (replace(largest, along=along) for along in high_dimension.STOPS)
    return max(seconds(partial(high_dimension.sweep, setup), 1) for setup in setups)


def repaints():
    """The median seconds from input to repaint, each input being a setting not seen before."""
    with harness.dashboard() as (url, _), harness.chromium() as browser:
        page = harness.new_page(browser)
        for path, control, step, chart in CONTROLS:
            page.goto(url + path)
            times = []
            for _ in range(5):
                harness.settle(page)
                page.locator(f".st-key-{chart}").evaluate(REPAINT)
                harness.slide(page, control, step)
                times.append(page.evaluate("window.repainted") / 1000)
            yield f"{path}: {control}", float(np.median(times))


def main():
    timed = list(computations())
    print_table(
        ("Computation", "gclass (ms)", "Usual way (ms)", "Times faster"),
        ((name, f"{1e3 * a:.1f}", f"{1e3 * b:.0f}", f"{b / a:.0f}") for name, a, b in timed),
    )
    waits = dict(repaints())
    print_table(
        ("Control", "Input to repaint (ms)"), ((k, f"{1e3 * v:.0f}") for k, v in waits.items())
    )
    least = min(usual / ours for _, ours, usual in timed)
    print_target("Computations 10 times faster than usual", f"at least {least:.0f}", least >= 10)
    wait, sweep = max(waits.values()), slowest_sweep()
    print_target("A lesson redraws in under 0.3 s", f"slowest {wait:.2f} s", wait < 0.3)
    print_target("A full sweep takes under 2 s", f"slowest {sweep:.2f} s", sweep < 2)


if __name__ == "__main__":
    main()
