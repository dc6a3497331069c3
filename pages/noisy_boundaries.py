import streamlit as st

from gclass.figures.lessons import noisy as figures
from gclass.figures.noise import MOST_MARKERS
from gclass.lessons import noisy, noisy_rates
from gclass.noise import KINDS
from gclass.simulate.scenes import SCENES
from gclass.ui.lessons.controls import Lesson
from gclass.ui.noise.sidebar import PURPOSES
from gclass.ui.shell.cache import cached
from gclass.ui.shell.widgets import chart, heading, headline, opened, show_code

heading("How fast can a boundary be learned from noisy points?")
lesson = Lesson("noisy", noisy.PRESETS)
controls, stage = lesson.columns()
with controls:
    lesson.choice("scene", "Scene", list(SCENES), format_func=str.capitalize)
    lesson.choice("kind", "Noise density", KINDS, format_func=str.capitalize, help=PURPOSES)
    lesson.stops("noise", "Noise (× usual)", noisy.NOISE_FACTORS, format_func="{:g}".format)
    lesson.stops("n", "Points per class", noisy.SIZES, format_func="{:,}".format)
    lesson.stops(
        "bandwidth",
        "Bandwidth",
        noisy.BANDWIDTH_FACTORS,
        format_func="{:g}".format,
        help="How far the corrected rule smooths, as a multiple of what the data choose.",
    )
    lesson.seed()

setup = lesson.setup
with stage:
    numbers, picture = st.container(), st.container()
    smoothing, rates = lesson.tabs(
        "view", "How much to smooth?", "How much does noise slow learning?"
    )
    drawn = setup.scene, setup.kind, setup.noise, setup.n, setup.seed
    bandwidths = noisy.BANDWIDTH_FACTORS if smoothing.open else (setup.bandwidth,)
    with numbers:
        trial = cached(noisy.trial, *drawn, bandwidths)
        lesson.explain(noisy.commentary(setup, trial))
        corrected = trial.corrected[setup.bandwidth].distances
        naive, smoothed = trial.naive.distances, trial.smoothed.distances
        headline(
            ("Naive rule", f"{naive.excess_points:.2f}", "points above the best error"),
            ("Smoothed rule", f"{smoothed.excess_points:.2f}", "smooths, but does not correct"),
            ("Corrected rule", f"{corrected.excess_points:.2f}", "by deconvolution"),
            ("Area wrong", f"{corrected.d_delta:.1%}", "of the square, corrected rule"),
        )
    with picture:
        chart(
            figures.scene_figure(trial, setup.bandwidth),
            f"The same simulated points twice; at most {MOST_MARKERS} per class are drawn. The "
            "classes weigh equally, and no rule beats the Bayes boundary.",
            key="scene",
        )
    if smoothing.open:
        with smoothing:
            chart(
                figures.bandwidth_figure(trial, setup.bandwidth),
                "Too narrow a kernel amplifies chance; too wide a one blurs like the noise.",
                key="bandwidth",
            )
    if rates.open:
        with rates:
            with st.container(horizontal=True, gap="large"):
                lesson.stops(
                    "margin",
                    "Margin α",
                    noisy_rates.MARGINS,
                    format_func=lambda margin: f"{margin:g}".replace("inf", "∞"),
                    help="How sharply the classes part at the boundary; ∞ is a jump.",
                )
                lesson.stops(
                    "smoothness",
                    "Smoothness γ",
                    noisy_rates.SMOOTHNESSES,
                    help="1: the boundary's slope is bounded. 2: so is its curvature.",
                )
                lesson.stops(
                    "order",
                    "Noise order β",
                    noisy_rates.ORDERS,
                    help="A higher order is a smoother noise, which erases more; 2 is Laplace.",
                )
            setup = lesson.setup
            chart(
                figures.rates_figure(
                    cached(
                        noisy_rates.sweep,
                        setup.margin,
                        setup.smoothness,
                        setup.order,
                        setup.seed,
                        label="Simulating",
                    )
                ),
                "A separate scene, set by these three controls and the seed; means of 6 runs. "
                "Errors fall like "
                "n to the minus exponent, which the legend gives. "
                "The bounds are **reconstructed, not quoted**, and only "
                "their slopes mean anything. They describe the worst scene as n grows: one scene "
                "can fall faster, and the naive rule can lead until its bias shows.",
                key="rates",
            )
    if fold := opened("Formulas"):
        with fold:
            st.markdown(
                r"""
Training points are $Z=X+\varepsilon$, and $\varphi$ is the characteristic function of
$\varepsilon$. Each point is replaced by a kernel that divides the noise out,

$$
k(u)=\frac1{2\pi}\int e^{-itu}\,\frac{W(\lambda t)}{\varphi(t)}\,dt,
$$

where the window $W$ cuts off frequencies above $1/\lambda$. The mean of the kernels in class $f$,
minus that in class $g$, estimates $D=f-g$, and the rule takes the region $G$ with the largest
$\int_G\hat D$. Against the Bayes region $G^*$, $d_\Delta$ is the area of $G\,\Delta\,G^*$ and
$d_{fg}=\int_{G\Delta G^*}|D|$.

With $Q=\gamma(\alpha+2)+(d-1)\alpha$ in $d$ dimensions, the exponents of $d_{fg}$ are

$$
\underbrace{\frac{\gamma(\alpha+1)}{Q}}_{\text{no noise}}\qquad
\underbrace{\frac{\gamma(\alpha+1)}{Q+2\alpha(\sum_{i<d}\beta_i+\gamma\beta_d)}}
_{\text{lower bound}}
\qquad\underbrace{\frac{\gamma(\alpha+1)}{Q+2\gamma(\alpha+1)\sum_i\beta_i}}_{\text{upper bound}}
$$

and those of $d_\Delta$ are $\alpha/(\alpha+1)$ times these. They are reconstructed after Mammen and
Tsybakov (1999) and Loustau and Marteau (arXiv:1307.3369) and checked for consistency; consult the
papers before citing them. The gap between the bounds is open. Gaussian, Cauchy and uniform noise
have no order $\beta$, and these rates do not cover them.
"""
            )
    rates_code = f"""
rates = noisy_rates.sweep(float("{setup.margin}"), {setup.smoothness}, {setup.order}, {setup.seed})
print("Observed exponents:", *(f"{{slope:.2f}}" for slope in rates.slopes))
print(rates.theory)
"""
    show_code(
        f"""
import gclass
from gclass.lessons import noisy, noisy_rates

drawn = noisy.trial{(*drawn, (setup.bandwidth,))}
corrected = drawn.corrected[{setup.bandwidth}]
for name, rule in ("Naive", drawn.naive), ("Smoothed", drawn.smoothed), ("Corrected", corrected):
    print(f"{{name}} rule: {{rule.distances.excess_points:.2f}} points above the best error")
print(f"Area wrong: {{corrected.distances.d_delta:.1%}}")

# The corrected rule as an estimator, with the bandwidth that the data choose.
model = gclass.DeconvolutionClassifier(drawn.noise).fit(drawn.noisy, drawn.labels)
{rates_code if rates.open else ""}"""
    )
