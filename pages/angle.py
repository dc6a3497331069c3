import streamlit as st

from gclass import theory
from gclass.figures.lessons.angle import bounds_figure
from gclass.lessons import angle
from gclass.lessons.angle import NAMES, QUANTITIES, RANGES, chance, ratio_text
from gclass.ui.lessons.angle_picture import angle_picture
from gclass.ui.lessons.controls import Lesson
from gclass.ui.shell.widgets import (
    chart,
    heading,
    headline,
    opened,
    show_code,
    table,
)

heading("How do angle, separation and offset set the error?")
lesson = Lesson("angle", angle.PRESETS)
lesson.explain()
controls, stage = lesson.columns()

with controls:
    for field, step, form, meaning in (
        ("degrees", 1.0, "%d°", "How far the boundary is turned from the best one."),
        ("r", 0.05, "%.2f", "The distance between the class means, in standard deviations."),
        ("offset", 0.05, "%.2f", "How far the boundary misses the midpoint of the means."),
    ):
        lesson.slider(field, NAMES[field], *RANGES[field], step=step, format=form, help=meaning)
    lesson.choice("quantity", "Chart of", list(QUANTITIES), format_func=QUANTITIES.get)
    lesson.choice("along", "Against", list(NAMES), format_func=NAMES.get)
    lesson.choice("scale", "Scale", ["linear", "log"], format_func=str.capitalize)
    lesson.seed()


@st.fragment
def moving_parts() -> None:
    numbers = st.container()
    left, right = st.columns([2, 3], gap="medium")
    with left:
        setup = angle_picture(lesson)
        st.caption("Rings lie 1 and 2 deviations from each mean. Large dots are the points lost.")
    errors, ratio = theory.affine_errors(*setup.geometry), theory.offset_ratio(*setup.geometry)
    with numbers:
        headline(
            ("Best possible error", chance(errors.bayes_risk), "the Bayes risk"),
            ("This rule's error", chance(errors.risk), "exact; classes weigh equally"),
            ("Excess error", chance(errors.excess), "their difference"),
            ("Learning error", chance(errors.learning_error), "wrong where the best is right"),
            ("Offset ratio κ", ratio_text(ratio), "one at a class's centre"),
        )
    with right:
        chart(
            bounds_figure(angle.angle_curves(setup)),
            "Each bound is drawn only where its condition holds: dashed, or dotted if vacuous.",
            key="bounds",
        )


with stage:
    moving_parts()
    st.markdown(f"**Try this:** {lesson.preset.question}")
    if fold := opened("How tight is each bound here?"):
        digits = st.column_config.NumberColumn(format="%.3g")
        with fold:
            table(
                angle.bounds_table(lesson.setup),
                "bounds",
                height="content",
                column_config={"Value": digits, "Exact": digits},
                placeholder="–",
            )
    if fold := opened("Formulas"):
        with fold:
            st.markdown(
                r"""
Any affine rule between two Gaussians with a common covariance $C$, in any dimension, reduces to
this picture. Measure lengths and angles with $u^\top C v$, and let $F = C^{-1}(\mu_1-\mu_0)$ be
the best direction and $s$ the midpoint of the means. For the score $\hat F\cdot(x-\hat s)$:

$$
r=\lVert F\rVert,\qquad \alpha=\angle(\hat F,F),\qquad
t=\hat F\cdot(\hat s-s)/\lVert\hat F\rVert.
$$

The offset ratio is $\kappa=2|t|/(r\,|\cos\alpha|)$.
The best error is $\Phi(-r/2)$, and the rule's two class errors are
$\Phi(\mp t-\tfrac r2\cos\alpha)$. Through the midpoint ($t=0$), the learning error $R$ obeys

$$
\frac{\alpha}{2\pi}e^{-r^2/8}\;\le\;R\;\le\;\frac{\alpha}{\pi}e^{-r^2\cos^2\alpha/32}
\qquad(\alpha<90^\circ),
$$

so it is small only if the angle is. Numbers such as (7) are those of R. Girard, *High dimensional
gaussian classification*. Bounds (7), (13), (51) and the obtuse case are corrected from their
printed forms; all are checked numerically against the exact value.
"""
            )
    show_code(
        f"""
import math
from gclass import theory
from gclass.lessons.angle import chance, ratio_text

rule = {lesson.setup.r}, math.radians({lesson.setup.degrees}), {lesson.setup.offset}
errors = theory.affine_errors(*rule)
print("Best possible error:", chance(errors.bayes_risk))
print("This rule's error:", chance(errors.risk))
print("Excess error:", chance(errors.excess))
print("Learning error:", chance(errors.learning_error))
print("Offset ratio:", ratio_text(theory.offset_ratio(*rule)))
for bound in theory.affine_bounds(*rule):
    print(bound.name, bound.quantity, bound.side, bound.values)
"""
    )
