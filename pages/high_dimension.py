import streamlit as st

from gclass import theory
from gclass.figures.lessons import high_dimension as figures
from gclass.lessons import high_dimension as experiment
from gclass.lessons.high_dimension import NAMES, STOPS
from gclass.lessons.sparse_model import REPEATS
from gclass.ui.lessons.controls import Lesson
from gclass.ui.shell.cache import cached
from gclass.ui.shell.listing import listing
from gclass.ui.shell.widgets import (
    chart,
    heading,
    headline,
    opened,
    percent_or_dash,
    show_code,
)

heading("Why does Fisher's rule fail when features outnumber curves?")
lesson = Lesson("dimension", experiment.PRESETS)
lesson.explain()
controls, stage = lesson.columns()

with controls:
    lesson.choice("along", "Chart against", list(NAMES), format_func=NAMES.get)
    lesson.stops("p", NAMES["p"], STOPS["p"])
    lesson.stops("n", NAMES["n"], STOPS["n"])
    lesson.stops(
        "informative",
        NAMES["informative"],
        STOPS["informative"],
        help="How many features, at most p, share the separation. The others are pure noise.",
    )
    lesson.stops(
        "correlation",
        NAMES["correlation"],
        STOPS["correlation"],
        help="Between any two informative features, and between any two others.",
    )
    lesson.slider(
        "r",
        "Separation r",
        0.5,
        8.0,
        step=0.5,
        format="%.1f",
        help="The distance between the class means, in standard deviations.",
    )
    lesson.stops(
        "fdr",
        "FDR level",
        experiment.LEVELS,
        help="The false discovery rate: the share of kept features that may be noise.",
    )
    lesson.seed()

setup = lesson.setup
with stage:
    result = cached(experiment.sweep, setup.whole_sweep, label="Drawing training sets")
    means = experiment.summary(result, setup.position)
    headline(
        (
            "Best possible error",
            percent_or_dash(float(theory.bayes_risk(setup.r))),
            "classes weigh equally",
        ),
        *(
            (
                f"{rule} rule",
                percent_or_dash(row["risk"]),
                f"features kept: {row['true'] + row['false']:.0f}",
            )
            for rule, row in means.loc[list(experiment.PRACTICAL)].iterrows()
        ),
    )
    chart(
        figures.error_and_angle_figure(result, setup),
        f"Means over {REPEATS} simulated training sets; bands hold 80% of them. Thin lines are "
        "rules that are told the true covariance C and centre. The grey upright is your setting.",
        key="errors",
    )
    discoveries, promise, limits, rules = lesson.tabs(
        "tab", "Discoveries", "Realised FDR", "Bounds and rate", "All rules"
    )
    if discoveries.open:
        with discoveries:
            chart(
                figures.discoveries_figure(result, setup),
                "What thresholding keeps: solid lines count informative features (true "
                "discoveries), dashed lines noise features (false ones).",
                key="discoveries",
            )
    if promise.open:
        with promise:
            shares = cached(experiment.false_discovery_shares, setup.model, setup.seed)
            chart(
                figures.realised_fdr_figure(shares, setup.fdr),
                "Whether the FDR level keeps its promise at your setting, with two standard "
                "errors. The published test treats estimated variances as known, so with few "
                "curves it lets in too much noise.",
                key="realised",
            )
    if limits.open:
        with limits:
            chart(
                figures.limits_figure(result, setup),
                "Without thresholding, the mean learning error (wrong where the best rule is "
                "right) cannot fall below the dashed bounds. They apply only where features "
                "outnumber curves, and Fisher's only without correlation. Theorem 4.1 is an "
                "asymptotic rate, not a guarantee; it is dotted where vacuous.",
                key="limits",
            )
    if rules.open:
        with rules:
            formats = dict.fromkeys(("Error", "Learning error", "Kept nothing"), "{:.1%}")
            listing(experiment.readable(means), "rules", formats)
    if fold := opened("Formulas"):
        with fold:
            st.markdown(
                r"""
Let $\Delta$ be the difference of the class means in a training set of $n$ curves per class. Each
rule is a direction $\hat F$, whose error follows exactly from its angle and offset.

| Rule | Direction |
|---|---|
| Fisher | $\hat C^{+}\Delta$, with the pseudo-inverse of the pooled covariance |
| Diagonal | $\Delta_j/\hat v_j$, with each feature's pooled variance |
| FDR | gclass's linear rule: only features whose Welch test passes Benjamini–Hochberg |
| Mean difference, known $C$ | $C^{-1/2}y$, where $y=C^{-1/2}\Delta$ has noise $\sigma=\sqrt{2/n}$ |
| Universal threshold, known $C$ | the same, keeping $\lvert y_j\rvert>\sigma\sqrt{2\ln p}$ |
| FDR, known $C$ | the same, keeping the $y_j$ that pass Benjamini–Hochberg |

The lower bounds are $\frac{\arccos x}{2\pi}e^{-r^2/8}$, with $x=\sqrt{2n/p}$ for Fisher's rule and
$x=(r\sqrt{n/2}+1)/\sqrt{p-3}$ for the mean difference. The rate is drawn for the $\ell_1$ norm of
the whitened signal. A rule that keeps nothing errs half of the time, and has no angle.
"""
            )
    show_code(
        f"""
from gclass import theory
from gclass.lessons.high_dimension import DimensionSetup, summary, sweep

setup = {setup!r}
print(f"Best possible error: {{theory.bayes_risk(setup.r):.1%}}")
for rule, mean in summary(sweep(setup), setup.position).iterrows():
    print(f"{{rule}}: {{mean['risk']:.1%}}, features kept: {{mean['true'] + mean['false']:.0f}}")
"""
    )
