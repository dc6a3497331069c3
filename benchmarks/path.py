"""`fdr_path` against scikit-learn's validation curve, both by leave-one-out."""

import warnings
from functools import partial

import numpy as np
from sklearn.feature_selection import SelectFdr
from sklearn.model_selection import LeaveOneOut, validation_curve
from sklearn.naive_bayes import GaussianNB
from sklearn.pipeline import make_pipeline

from benchmarks.common import print_table, print_target, seconds
from gclass import fdr_path
from gclass.simulate.brain import brain_cohort
from gclass.wavelets import wavelet_basis

LEVELS = np.geomspace(1e-4, 0.5, 20)


def shifted_noise(informative):
    rng = np.random.default_rng(0)
    y = np.repeat(np.arange(5), [21, 9, 16, 18, 9])
    X = rng.normal(size=(len(y), 1024))
    X[:, :informative] += 1.5 * rng.normal(size=(5, informative))[y]
    return X, y


def peer(X, y):
    with warnings.catch_warnings(action="ignore"):
        validation_curve(
            make_pipeline(SelectFdr(), GaussianNB()),
            wavelet_basis(X.shape[1], "db4").transform(X),
            y,
            param_name="selectfdr__alpha",
            param_range=LEVELS,
            cv=LeaveOneOut(),
        )


def main():
    cohort = brain_cohort()
    cases = {
        "40 informative points": shifted_noise(40),
        "300 informative points": shifted_noise(300),
        "simulated brain spectra": (cohort.values, cohort.labels),
    }
    rows, gains = [], []
    for name, (X, y) in cases.items():
        usual = seconds(partial(peer, X, y), repeats=1)
        ours = [seconds(partial(fdr_path, X, y, LEVELS, quadratic=flag)) for flag in (True, False)]
        gains.append(usual / ours[0])
        rows.append(
            [name, f"{usual:.1f} s", *(f"{t * 1e3:.0f} ms ({usual / t:.0f}×)" for t in ours)]
        )
    print_table(["73 × 1024, five classes", "scikit-learn", "quadratic", "linear"], rows)
    print_target("at least 50 times faster", f"{min(gains):.0f}× at worst", min(gains) >= 50)


if __name__ == "__main__":
    main()
