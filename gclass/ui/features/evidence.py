"""What the Features page shows first: the bands of curves, or the tests of named features."""

import streamlit as st

from gclass.analysis.features import bands, named
from gclass.figures.features.bands import evidence_caption, evidence_figure
from gclass.figures.features.volcano import volcano_caption, volcano_figure
from gclass.ui.features.detail import feature_chart
from gclass.ui.shell import results
from gclass.ui.shell.cache import cached
from gclass.ui.shell.listing import listing
from gclass.ui.shell.state import Workspace
from gclass.ui.shell.views import empty_state
from gclass.ui.shell.widgets import chart, opened, plain, table

_ROW_PIXELS = 26


def selects_nothing(space: Workspace) -> bool:
    """Whether the rule is an FDR rule without a feature for the pair; if so, the page says it."""
    analysis = results.analysis(space)
    return analysis.selects_nothing(space.pair) and empty_state(analysis.emptiness(space.pair))


def bands_panel(space: Workspace) -> None:
    selects_nothing(space)
    analysis = results.analysis(space)
    evidence, subject = analysis.bands(space.pair), analysis.subject(by_sample=True)
    figure = evidence_figure(space.study.data, evidence, results.bands(space), height=250)
    chart(figure, key="evidence_bands")
    if evidence.bands:
        frame = evidence.table()
        formats = dict.fromkeys(frame.columns[:2], "{:.5g}") | {"Effect size": "{:.1f}"}
        listing(frame, "bands", formats | dict.fromkeys(bands.SHARES, "{:.0%}"))
    st.caption(plain(f"{subject}. {evidence.text()} {evidence_caption(evidence)}"))
    if evidence.bands and (fold := opened("What the columns mean")):
        fold.markdown(bands.ABOUT)


def bands_code(_: Workspace) -> str:
    return "bands = gclass.evidence_bands(data, pair, settings).table()"


def named_panel(space: Workspace) -> None:
    selects_nothing(space)
    study, pair = space.study, space.pair
    tests = cached(named.rank_tests, study, pair)
    about = volcano_caption(results.analysis(space).sample_noun)
    figure = volcano_figure(tests, pair, study.data.classes, height=300)
    feature_chart(space, figure, about, key="volcano")
    formats = {named.FOLD_CHANGE: "%.3g", named.EFFECT: "%+.2f"}
    formats |= {"p-value": "%.2g", named.ADJUSTED: "%.2g"}
    height = min(len(tests), 8) * _ROW_PIXELS + 38
    table(
        tests,
        "feature_tests",
        column_config=_numbers(formats),
        row_height=_ROW_PIXELS,
        height=height,
    )
    st.caption(plain(f"{named.summary(tests)} {named.about(pair)}"))


def named_code(_: Workspace) -> str:
    return "tests = gclass.feature_tests(data, pair)"


def _numbers(formats: dict[str, str]) -> dict[str, object]:
    return {name: st.column_config.NumberColumn(format=form) for name, form in formats.items()}
