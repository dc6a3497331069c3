"""The Error page's section on the angle α and the Gaussian twin."""

import numpy as np
import streamlit as st

from gclass.analysis.error.angle import (
    Observed,
    angle_headline,
    angle_statement,
    bayes_headline,
    bounds_table,
    degrees,
    fit_statement,
    no_angle,
    observe_pair,
    pair_twin,
    true_angles,
)
from gclass.analysis.error.headline import Headline
from gclass.analysis.naming import error_name
from gclass.analysis.training import Pair, Study
from gclass.analysis.validation import level_path
from gclass.errors import GclassError
from gclass.evaluate.twin import Twin, TwinPath
from gclass.figures.error.angle import angle_path_figure, boundaries_figure, error_path_figure
from gclass.figures.style import class_colours
from gclass.simulate.curves import Truth
from gclass.ui.shell.cache import cached
from gclass.ui.shell.failures import explained
from gclass.ui.shell.state import Workspace
from gclass.ui.shell.widgets import chart, opened, plain, table, wrapping_columns

_VIEWS = ("Angle", "Error and bounds")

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
from gclass.analysis.error.angle import angle_headline, bayes_headline

two = data.take([label in pair for label in data.labels])
twin = gclass.gaussian_twin(
    two.values, two.labels, two.groups, settings.fdr,
    wavelet=settings.wavelet_for(two), variant=settings.variant,
)
print(angle_headline(twin, data))
print(bayes_headline(twin, data))
"""

_TRUTH_CODE = """
from gclass.analysis.error.angle import degrees, true_angles
from gclass.analysis.examples import EXAMPLES
from gclass.analysis.training import Study

truth = EXAMPLES[{source!r}].load({noise!r})[1]
angles = true_angles(Study(data, settings.wavelet), pair, truth, settings.variant)
print("True α:", degrees(angles[settings.fdr]))
"""


def twin_of(space: Workspace) -> Twin:
    """The twin of the sidebar's pair, at its FDR level."""
    return _twin_path(space).at(space.settings.fdr)


def angle_figure(space: Workspace) -> Headline:
    """α as every page leads with it."""
    return angle_figures(space)[0]


def angle_figures(space: Workspace) -> list[Headline]:
    """This tab's headline numbers: α, the Bayes error and, of a simulation, the true α."""
    data = space.study.data
    try:
        twin = twin_of(space)
    except GclassError:
        return [no_angle("no Gaussian model can be fitted", data)]
    figures = [angle_headline(twin, data), bayes_headline(twin, data)]
    if truths := _true_angles(space):
        figures.append(Headline("True α", degrees(truths[space.settings.fdr]), "by simulation"))
    return figures


def angle_code(space: Workspace) -> str:
    """The Python, after the preamble, that prints `angle_figures`."""
    try:
        twin_of(space)
    except GclassError:
        return ""
    known = _TRUTH_CODE.format(source=space.source, noise=space.example_noise)
    return _CODE + known * (space.truth is not None)


def angle_panel(space: Workspace) -> None:
    """The linear rule's angle, or the twin's error and bounds."""
    with explained():
        fdr, path = space.settings.fdr, _twin_path(space)
        observed = cached(_observe, space.study, space.pair, space.settings.variant)
        compared = path.at(fdr, observed.size)
        with st.container(horizontal=True, vertical_alignment="center"):
            view = st.segmented_control(
                "View",
                _VIEWS,
                default=_VIEWS[0],
                required=True,
                key="twin_view",
                bind="query-params",
                label_visibility="collapsed",
            )
            st.markdown(angle_statement(path.at(fdr)), width="stretch")
        if not compared.agrees_with(observed.results[fdr].interval):
            st.warning(fit_statement(compared, observed.results[fdr]), icon=":material/warning:")
        (_angle_view if view == _VIEWS[0] else _error_view)(space, path, observed)
        if fold := opened("How the twin works"):
            with fold:
                st.markdown(_METHOD)


def _twin_path(space: Workspace) -> TwinPath:
    choices = (space.study, space.pair, space.settings.variant)
    return cached(pair_twin, *choices, label="Simulating the Gaussian twin")


def _true_angles(space: Workspace) -> dict[float, float] | None:
    if space.truth is None:
        return None
    return cached(_known_angles, space.study, space.pair, space.settings.variant, truth=space.truth)


def _known_angles(study: Study, pair: Pair, variant: str, truth: Truth) -> dict[float, float]:
    return true_angles(study, pair, truth, variant)


def _observe(study: Study, pair: Pair, variant: str) -> Observed:
    linear_path = cached(level_path, study, False, variant, label="Validating the linear rule")
    return observe_pair(study, pair, linear_path)


def _angle_view(space: Workspace, path: TwinPath, observed: Observed) -> None:
    fdr, colours = space.settings.fdr, class_colours(space.data.classes)
    twin, estimate, truths = path.at(fdr), observed.estimate, _true_angles(space)
    left, right = wrapping_columns([1, 1], 320, key="twin_columns")
    with left:
        if np.isnan(twin.alpha):
            st.info("There is no boundary to draw. Raise the FDR level.")
        else:
            pair_colours = {name: colours[name] for name in space.pair}
            chart(
                boundaries_figure(twin, pair_colours, truths[fdr] if truths else np.nan),
                "The twin's classes (one and two standard deviations), seen where their noise is "
                "round. The fan is the range of α. A wide angle costs little if the classes lie "
                "far apart; at 90° the rule is no better than a coin.",
                key="twin_boundaries",
            )
    with right:
        chart(
            angle_path_figure(path, observed, truths, fdr),
            "A strict level misses signal and a lax one lets in noise. Both widen α, as does the "
            "correlation that the linear FDR rule ignores. The upright line is your level.",
            key="twin_angles",
        )
    if estimate.identifiable:
        note = f"The direct estimate needs no twin, {estimate.note}."
    else:
        note = f"There is no estimate of α without the twin: {estimate.note}."
    st.caption(f"{_about(space)} {_empty_note(twin)}{note}")


def _error_view(space: Workspace, path: TwinPath, observed: Observed) -> None:
    fdr, measure = space.settings.fdr, error_name(space.study.data, by_sample=False)
    twin, result = path.at(fdr, observed.size), observed.results[fdr]
    chart(
        error_path_figure(path, observed, fdr, measure.capitalize()),
        f"The linear FDR rule's {measure}: the twin's (90% range) and held out (95% interval). "
        "No rule beats the Bayes error. The upper bound limits only the twin, and is left out "
        "where it is vacuous: no better than 50%.",
        key="twin_errors",
    )
    verdict = fit_statement(twin, result) if twin.agrees_with(result.interval) else ""
    st.caption(
        f"{_about(space)} It trains on as many samples as the folds do. "
        f"{_empty_note(twin)}{verdict}"
    )
    if fold := opened("The tightest bounds at this level"):
        frame, numbers = bounds_table(twin), st.column_config.NumberColumn(format="%.3g")
        with fold:
            st.caption(f"The linear FDR rule's {measure}, averaged over the twin's training sets.")
            table(frame, "twin_bounds", column_config=dict.fromkeys(frame.columns[1:4], numbers))


def _about(space: Workspace) -> str:
    first, second = map(plain, space.pair)
    return f"The twin is a Gaussian model of these data, {first} against {second}."


def _empty_note(twin: Twin) -> str:
    if not twin.empty_share:
        return ""
    return (
        f"{twin.empty_share:.1%} of its training sets select nothing: they have no angle, and "
        "count as 50% error. "
    )
