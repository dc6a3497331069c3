"""The Summary page's evidence and audit."""

from collections.abc import Iterable

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from gclass.analysis import summary
from gclass.analysis.features import named
from gclass.analysis.features.bands import EvidenceBands
from gclass.analysis.naming import sample_count, sample_noun
from gclass.analysis.quality import warnings
from gclass.figures.features.bands import evidence_figure
from gclass.figures.features.volcano import volcano_caption, volcano_figure
from gclass.notes import Kind, Note
from gclass.ui.shell import results
from gclass.ui.shell.background import arriving
from gclass.ui.shell.cache import cached
from gclass.ui.shell.failures import explained
from gclass.ui.shell.findings import show_findings, study_findings
from gclass.ui.shell.state import Workspace
from gclass.ui.shell.widgets import chart, plain

_HEIGHT = 250


def audit_panel(space: Workspace) -> list[Note] | None:
    """Show the findings, and return them once they have arrived."""
    study, found = space.study, None
    st.markdown("**What did the audit find?**")
    with arriving("Auditing the design"), explained():
        found = study_findings(space)
    if found is not None:
        show_findings(found)
    if found is not None and all(note.kind != Kind.CONFOUNDED for note in found):
        alone = f"No replicates among the {sample_count(study.data)}. "
        st.caption(
            alone * (study.data.groups is None)
            + "Nothing that the files record is confounded with the class."
        )
    for doubt in cached(warnings, study.source):
        st.caption(plain(doubt.text))
    return found


def evidence_panel(space: Workspace, drawing: DeltaGenerator) -> None:
    """The pair's leading bands or features in words here, and their chart in the other place."""
    first, second = map(plain, space.pair)
    kind, panel = ("bands", _bands) if space.data.is_curve else ("features", _features)
    st.markdown(f"**Which {kind} tell {first} from {second}?**")
    panel(space, drawing)


def _bands(space: Workspace, drawing: DeltaGenerator) -> None:
    """The classes' means at once, and the rule's bands on them when those have arrived."""
    data = space.study.data
    evidence = EvidenceBands(space.pair, data.unit, (), False)
    with arriving("Finding the bands"), explained():
        evidence = results.analysis(space).bands(space.pair)
        _listed(summary.bands_in_words(evidence), "" if evidence.bands else evidence.text())
    shares = f"Above each band is its share of the adaptive rule's evidence. {evidence.text()}"
    figure = evidence_figure(data, evidence, results.bands(space), _HEIGHT)
    with drawing:
        chart(figure, plain(shares) if evidence.bands else None, key="summary_bands")


def _features(space: Workspace, drawing: DeltaGenerator) -> None:
    with arriving("Testing the features"):
        tests = cached(named.rank_tests, space.study, space.pair)
        _listed(summary.features_in_words(tests), named.summary(tests))
        figure = volcano_figure(tests, space.pair, space.study.data.classes, _HEIGHT)
        with drawing:
            chart(figure, volcano_caption(sample_noun(space.data)), key="summary_features")


def _listed(lines: Iterable[str], remark: str) -> None:
    st.markdown("\n".join([*(f"- {plain(line)}" for line in lines), "", plain(remark)]))
