"""The Error page's section on the angle α and the Gaussian twin."""

import numpy as np
import streamlit as st

from gclass.analysis.angle import (
    Observed,
    bounds_table,
    degree_range,
    degrees,
    fit_statement,
    growth_statement,
    observe_pair,
    pair_twin,
    percent_range,
    true_angles,
)
from gclass.evaluate.twin import LEARNING_SIZES, Twin, TwinPath
from gclass.figures.angle import (
    angle_path_figure,
    boundaries_figure,
    error_path_figure,
    learning_figure,
)
from gclass.figures.style import class_colours
from gclass.ui.cache import cached
from gclass.ui.failures import explained
from gclass.ui.state import Workspace
from gclass.ui.widgets import chart, headline, percent, plain, show_code, table

_METHOD = r"""
The twin is two Gaussians fitted to these classes, with the luck taken out of their mean
difference. The linear FDR rule is trained on many training sets drawn from it. Each keeps nine
tenths of your samples and simulates the others, and no curve of yours is ever classified.

With covariance $C$, the best rule's weights $F$ and the fitted ones $\hat F$:

$$r^2 = F^\top C F, \qquad \cos\alpha = \frac{\hat F^\top C F}{r\,(\hat F^\top C \hat F)^{1/2}}$$

The Bayes error is $\Phi(-r/2)$, and a centred boundary errs on $\Phi(-r\cos\alpha/2)$. The data
pin down $r\cos\alpha$, and so the error. With more features than samples $r$ alone, and so α and
the Bayes error, depend on the assumed covariance. Ranges hold 90% of the draws, which also vary
that assumption. The direct estimate needs no twin, and is shown only where $r$ is identifiable.
"""

_CODE = """
two = data.take([label in pair for label in data.labels])
twin = gclass.gaussian_twin(
    two.values, two.labels, two.groups, settings.fdr,
    wavelet=settings.wavelet_for(two), variant=settings.variant,
)
print(twin, twin.alpha_range, twin.error_range, twin.bounds)
"""


def twin_of(space: Workspace) -> Twin:
    """The twin of the sidebar's pair, at its FDR level."""
    return _twin_path(space).at(space.settings.fdr)


def angle_panel(space: Workspace) -> None:
    """The linear rule's angle, the twin's error and bounds, and its learning curve."""
    first, second = map(plain, space.pair)
    st.subheader("How far is the linear rule from the best boundary?", anchor=False)
    st.caption(
        f"{first} against {second}, for a Gaussian model of these data: their twin. "
        "α is the angle between the linear FDR rule's boundary and the best one."
    )
    with explained():
        path, settings = _twin_path(space), space.settings
        pair = (space.data, space.study.wavelet, space.pair, settings.variant)
        observed = cached(observe_pair, *pair, label="Validating the linear rule")
        truths = None
        if space.truth is not None:
            truths = true_angles(space.study, space.pair, space.truth, settings.variant)
        _summary(path.at(settings.fdr), observed, truths, settings.fdr)

        titles = ["Angle", "Error and bounds", "How many more spectra would I need?"]
        angle, error, growth = st.tabs(titles, key="twin_view", on_change="rerun")
        if angle.open:
            with angle:
                _angle_view(space, path, observed, truths)
        if error.open:
            with error:
                _error_view(path, observed, settings.fdr)
        if growth.open:
            with growth:
                _growth_view(space, observed)
        with st.expander("How the twin works"):
            st.markdown(_METHOD)
        show_code(space.code(_CODE))


def _twin_path(space: Workspace, sizes: tuple[float, ...] = (1.0,)) -> TwinPath:
    pair = (space.data, space.study.wavelet, space.pair, space.settings.variant)
    return cached(pair_twin, *pair, sizes, label="Simulating the Gaussian twin")


def _summary(twin: Twin, observed: Observed, truths: dict[float, float] | None, fdr: float) -> None:
    result, estimate = observed.results[fdr], observed.estimate
    spread = "nothing selected" if np.isnan(twin.alpha) else degree_range(twin.alpha_range)
    figures = [("Twin's angle α", degrees(twin.alpha), spread)]
    if estimate.identifiable:
        figures.append(("Direct estimate", degrees(observed.alpha(fdr)), f"r = {estimate.r:.1f}"))
    if truths is not None:
        figures.append(("True α", degrees(truths[fdr]), "known by simulation"))
    headline(
        *figures,
        ("Twin's Bayes error", percent(twin.bayes_error), percent_range(twin.bayes_range)),
        ("Twin's error", percent(twin.error), percent_range(twin.error_range)),
        ("Observed, linear rule", percent(result.balanced_error), percent_range(result.interval)),
    )
    notes = []
    if twin.agrees_with(result.interval):
        notes.append(fit_statement(twin, result))
    else:
        st.warning(fit_statement(twin, result), icon=":material/warning:")
    if twin.empty_share:
        notes.append(
            f"{twin.empty_share:.1%} of the twin's training sets select nothing: they have no "
            "angle, and count as 50% error."
        )
    if estimate.identifiable:
        notes.append(f"The direct estimate comes from held-out scores, {estimate.note}.")
    else:
        notes.append(f"Without the model, α is not identifiable: {estimate.note}.")
    st.caption(" ".join(notes))


def _angle_view(
    space: Workspace, path: TwinPath, observed: Observed, truths: dict[float, float] | None
) -> None:
    fdr, colours = space.settings.fdr, class_colours(space.data.classes)
    left, right = st.columns(2)
    with left:
        if np.isnan(path.at(fdr).alpha):
            st.info(
                "Nothing is selected at this FDR level, so there is no boundary. Raise the level."
            )
        else:
            pair_colours = {name: colours[name] for name in space.pair}
            chart(
                boundaries_figure(path.at(fdr), pair_colours, truths[fdr] if truths else np.nan),
                "The twin's classes (one and two standard deviations), seen where their noise is "
                "round. The fan is the range of α; at 90° the rule is no better than a coin.",
                key="twin_boundaries",
            )
    with right:
        chart(
            angle_path_figure(path, observed, truths, fdr),
            "A strict level misses signal and a lax one lets in noise; both widen α. "
            "The upright line is your level.",
            key="twin_angles",
        )


def _error_view(path: TwinPath, observed: Observed, fdr: float) -> None:
    chart(
        error_path_figure(path, observed, fdr),
        "The twin's error (90% range) beside the linear rule's held-out error (approximate 95% "
        "interval). No rule beats the Bayes error. The upper bound limits only the twin, and is "
        "left out where it is vacuous: no better than 50%.",
        key="twin_errors",
    )
    st.caption("The tightest bounds at your level, averaged over the twin's training sets:")
    frame = bounds_table(path.at(fdr))
    numbers = st.column_config.NumberColumn(format="%.2f")
    table(frame, "twin_bounds", column_config=dict.fromkeys(frame.columns[1:4], numbers))


def _growth_view(space: Workspace, observed: Observed) -> None:
    fdr = space.settings.fdr
    curve = _twin_path(space, LEARNING_SIZES).learning_curve(fdr)
    halfway = (twin_of(space).error + curve.errors[-1]) / 2
    control, figure = st.columns([1, 3])
    with control:
        suggested = float(np.clip(round(100 * halfway, 1), 0.1, 50))
        target = st.number_input("Target error (%)", 0.1, 50.0, suggested, 0.5, "%.1f") / 100
        st.markdown(growth_statement(curve, target))
    with figure:
        chart(
            learning_figure(curve, observed.results[fdr].balanced_error, target),
            "The twin's error if samples like these were added; replicates of a sample count "
            "once. The linear rule ignores correlation, so it can level off above the Bayes error.",
            key="twin_learning",
        )
