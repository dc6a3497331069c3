from dataclasses import replace

import streamlit as st

from gclass.figures.lessons import quadratic as figures
from gclass.lessons import quadratic
from gclass.ui.lessons.controls import Lesson
from gclass.ui.shell.cache import cached
from gclass.ui.shell.widgets import (
    chart,
    heading,
    headline,
    opened,
    percent_or_dash,
    show_code,
)

heading("When do unequal covariances matter?")
lesson = Lesson("quadratic", quadratic.PRESETS)
lesson.explain()
controls, stage = lesson.columns()

with controls:
    lesson.slider(
        "threshold",
        "Threshold",
        0.0,
        quadratic.HIGHEST_THRESHOLD,
        step=0.1,
        format="%.1f",
        help="A feature keeps its squared term if |ln(v₁/v₀)| exceeds this, where v₀ and v₁ are "
        "its variances in the two classes' training points.",
    )
    lesson.stops("n", "Points per class", quadratic.SIZES)
    lesson.slider("gap", "Distance between means", 0.0, 5.0, step=0.1, format="%.1f")
    lesson.stops("variance_x", "Class 1 variance of x", quadratic.RATIOS, help="Class 0 has 1.")
    lesson.stops("variance_y", "Class 1 variance of y", quadratic.RATIOS, help="Class 0 has 1.")
    lesson.slider("correlation", "Class 1 correlation", -0.9, 0.9, step=0.1, format="%.1f")
    lesson.seed()

setup = lesson.setup
# The mean curve and the small balls are the same at every threshold.
unthresholded = replace(setup, threshold=0.0)
with stage:
    fit = cached(quadratic.fit, setup)
    headline(
        ("Best possible error", percent_or_dash(fit.bayes_risk), "classes weigh equally"),
        ("Fitted rule", percent_or_dash(fit.risk), "exact, at this threshold"),
        ("Linear rule", percent_or_dash(fit.stage_risks[-1]), "exact, without squared terms"),
        ("Fitted boundary", fit.shape, ""),
    )
    left, right = st.columns([5, 4], gap="medium")
    with left:
        chart(
            figures.boundaries_figure(fit),
            "The tint is the fitted rule's answer. Rings lie 1 and 2 deviations from each mean.",
            key="boundaries",
        )
    with right:
        chart(
            figures.threshold_figure(fit, *cached(quadratic.mean_excess, unthresholded)),
            "Each step drops one feature's squared term.",
            key="threshold",
        )
    distance, small_ball = lesson.tabs(
        "view", "Does a nearly right score err little?", "Why? Few points score near 0"
    )
    if distance.open:
        with distance:
            chart(
                figures.perturbation_figure(cached(quadratic.perturbations, setup)),
                "The simulated learning error (wrong where the best rule is right) shrinks with "
                "the exact distance. Theorem 3.1 bounds it by a power of that distance, with an "
                "unknown constant, so no bound is drawn.",
                key="perturbation",
            )
    if small_ball.open:
        with small_ball:
            chart(
                figures.small_ball_figure(cached(quadratic.small_balls, unthresholded)),
                "A change of ε in the score can flip only the points that score within ε of 0. "
                "This is their share of class 0, with its bounds: dashed, or dotted if vacuous.",
                key="small_ball",
            )
    if fold := opened("Formulas"):
        with fold:
            st.markdown(
                r"""
With $m=\mu_1-\mu_0$ and $y=x-(\mu_0+\mu_1)/2$, the best rule answers class 1 where

$$
L(x)=-\tfrac12\,y^\top Ay+G\cdot y-c\;\ge\;0,
$$

$$
A=C_1^{-1}-C_0^{-1},\qquad G=\tfrac12(C_1^{-1}+C_0^{-1})\,m,\qquad
c=\tfrac18\,m^\top Am+\tfrac12\ln\frac{\det C_1}{\det C_0}.
$$

The fitted rule puts in each feature's estimated means and variances. Below the threshold it sets
that feature's $A$ to 0, with its part of $c$. On real data, gclass chooses the threshold by an F
test at the FDR level.

The distance is $\sqrt{E(\hat L-L)^2}$, in the class where it is larger. Theorem 8.4 says
$P(|L|\le\varepsilon)\le2\sqrt{\varepsilon/\pi\beta}$, where $\beta$ is the largest weight of a
squared standard normal variable in $L$.
"""
            )
    show_code(
        f"""
from gclass import theory
from gclass.lessons.quadratic import QuadraticSetup, fit

setup = {setup!r}
fitted = fit(setup)
print(f"Best possible error: {{fitted.bayes_risk:.1%}}")
print(f"Fitted rule: {{fitted.risk:.1%}}")
print(f"Linear rule: {{fitted.stage_risks[-1]:.1%}}")
print("Fitted boundary:", fitted.shape)
print("Distance from the best score:", theory.perturbation_size(fitted.rule, *setup.classes))
print(theory.simulated_learning_error(fitted.rule, *setup.classes))
"""
    )
