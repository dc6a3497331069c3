"""How often the learning curve's 90% range holds the error of a larger study.

python -m benchmarks.growth [--rule adaptive] [--cohorts 20]

The truth is the mean error, on 1,000 new cases, of rules fitted to ten cohorts of that size.
"""

import argparse

import numpy as np

import gclass
from benchmarks.common import print_table
from benchmarks.designs import Design
from gclass.analysis.validation import fitted_rule

SIZES = (2, 5)
DESIGNS = [
    Design(sizes, distance, **traits)
    for sizes, traits in [
        ((15, 15), {"points": 128, "width": 3}),
        ((30, 30), {"points": 64, "factors": 5, "width": 2}),
        ((50, 50), {"points": 256, "width": 6}),
        ((15, 45), {"points": 64, "tails": 5, "width": 2}),
        ((15,) * 4, {"points": 64}),
    ]
    for distance in (2.2, 4)
]


def true_error(design: Design, size: int, settings: gclass.Settings) -> float:
    rng = np.random.default_rng(size)
    # Validation trains on nine tenths of a study.
    larger = design._replace(sizes=tuple(round(0.9 * size * count) for count in design.sizes))
    errors = []
    for _ in range(10):
        rule, new = fitted_rule(larger.cohort(rng), settings), design.new_cases(rng, 1000)
        errors.append(np.mean(rule.predict(new.values) != new.labels))
    return float(np.mean(errors))


def trials(design: Design, settings: gclass.Settings, cohorts: int) -> np.ndarray:
    """For each cohort with a forecast, and each size: whether it holds, its miss and its width."""
    truths, found = [true_error(design, size, settings) for size in SIZES], []
    for seed in range(cohorts):
        growth = gclass.learning_curve(
            design.cohort(np.random.default_rng([DESIGNS.index(design), seed])), settings
        )
        if not growth.obstacle:
            forecasts = zip(map(growth.at, SIZES), truths, strict=True)
            found.append(
                [(f.low <= t <= f.high, f.value - t, f.high - f.low) for f, t in forecasts]
            )
    return np.reshape(found, (-1, len(SIZES), 3))


def summary(found: np.ndarray) -> list[object]:
    if not len(found):
        return [0, *"–" * len(SIZES)]
    means = found.mean(axis=0)
    return [len(found), *(f"{c:.0%}, {100 * miss:+.1f}, {100 * w:.1f}" for c, miss, w in means)]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rule", default="fdr")
    parser.add_argument("--cohorts", type=int, default=20, help="per design")
    asked = parser.parse_args()
    found = {d: trials(d, gclass.Settings(asked.rule), asked.cohorts) for d in DESIGNS}
    rows = [*found.items(), ("all", np.concatenate(list(found.values())))]
    print_table(
        ["design", "forecasts", *(f"{size}×: covered, bias, width" for size in SIZES)],
        ([design, *summary(own)] for design, own in rows),
    )


if __name__ == "__main__":
    main()
