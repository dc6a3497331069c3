"""The Error page's comparison of rules."""

import streamlit as st

from gclass.analysis.naming import error_name, rule_name
from gclass.analysis.settings import RULES
from gclass.evaluate.permutation import p_value
from gclass.figures.error.comparison import COMPARISON_CAPTION, comparison_figure
from gclass.ui.shell import results
from gclass.ui.shell.state import Workspace
from gclass.ui.shell.views import empty_state
from gclass.ui.shell.widgets import chart, opened, table

_SHUFFLES = (19, 99, 999)


def comparison_panel(space: Workspace) -> None:
    """Every rule on the page's folds, and on request a permutation test of one."""
    analysis = results.analysis(space)
    empty_state(analysis.emptiness())
    frame = analysis.comparison()
    figure = comparison_figure(frame, len(space.study.data.classes))
    chart(figure, COMPARISON_CAPTION.format(space.settings.fdr), key="comparison")
    if fold := opened("The figures"):
        with fold:
            table(frame, "comparison", frame.columns[1:])
    _permutation_test(space)


def comparison_code(space: Workspace) -> str:
    code = "comparison = analysis.comparison()\nprint(comparison.to_string())"
    if (request := _request(space)) == st.session_state.get("permutation_test"):
        rule, count = request[-2:]
        code += (
            "\n\nfrom gclass.evaluate.permutation import p_value\n\n"
            f"tested = analysis.with_rule({rule!r})\n"
            f"p = p_value(tested.by_curve.balanced_error, tested.shuffled_errors({count}))\n"
            'print(f"p = {p:.3g}")'
        )
    return code


def _permutation_test(space: Workspace) -> None:
    st.markdown("**Could this be luck?**")
    with st.container(horizontal=True, vertical_alignment="bottom"):
        start = list(RULES).index(space.settings.rule)
        rule = st.selectbox(
            "Rule to test",
            RULES,
            start,
            lambda name: RULES[name].title,
            f"tested_rule_{space.settings.rule}",
        )
        count = st.selectbox("Shuffles", _SHUFFLES, 1, key="shuffles")
        asked = st.button("Run permutation test")
    if not asked and st.session_state.get("permutation_test") != _request(space):
        st.caption("Repeats the whole validation with the samples' labels shuffled.")
        return
    tested = results.analysis(space, rule)
    error, errors = tested.by_curve.balanced_error, tested.shuffled_errors(count)
    # Noted only when finished, so that an interrupted test does not start again by itself.
    st.session_state["permutation_test"] = _request(space)
    st.markdown(
        f"**p = {p_value(error, errors):.3g}.** {rule_name(rule)}, "
        f"{error_name(space.study.data, by_sample=False)}: {error:.1%} with the real labels; with "
        f"shuffled ones {errors.mean():.1%} on average, and {errors.min():.1%} at best. The least "
        f"p that {count} shuffles can give is {1 / (count + 1):g}."
    )


def _request(space: Workspace) -> tuple[object, ...]:
    chosen = map(st.session_state.get, (f"tested_rule_{space.settings.rule}", "shuffles"))
    return space.data.digest, space.settings, *chosen
