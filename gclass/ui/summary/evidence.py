"""The Summary page's evidence and audit."""

from collections.abc import Iterable

import streamlit as st

from gclass.analysis import summary
from gclass.analysis.batches import audit_study
from gclass.analysis.features import named
from gclass.analysis.features.bands import EvidenceBands
from gclass.analysis.naming import sample_count
from gclass.analysis.quality import warnings
from gclass.audit import findings
from gclass.figures.features.bands import evidence_figure
from gclass.figures.features.volcano import volcano_figure
from gclass.notes import Note
from gclass.ui.features.evidence import pair_bands
from gclass.ui.shell import results
from gclass.ui.shell.background import arriving
from gclass.ui.shell.cache import cached
from gclass.ui.shell.failures import explained
from gclass.ui.shell.findings import show_findings
from gclass.ui.shell.state import Workspace
from gclass.ui.shell.widgets import chart, plain

_HEIGHT = 230


def audit_panel(space: Workspace) -> list[Note] | None:
    """Show the findings, and return them as soon as it is known what is confounded."""
    study, found = space.study, None
    st.markdown("**What did the audit find?**")
    with arriving("Auditing the design"), explained():
        found = cached(findings, study.data)
        if study.data.batch_column is not None:
            settings = space.settings.for_rule(space.settings.rule)
            found = cached(audit_study, study, settings, label="Validating across batches").findings
    if found is not None:
        show_findings(found)
    if found == []:
        st.caption(
            f"No replicates among the {sample_count(study.data)}, and nothing on record that is "
            "confounded with the class. What the files do not record cannot be checked."
        )
    for doubt in cached(warnings, study.source):
        st.caption(plain(doubt.text))
    return found


def bands_chart(space: Workspace) -> EvidenceBands | None:
    """The two classes' means at once, and the rule's bands on them when those have arrived."""
    data, place, evidence = space.study.data, st.container(), None
    with arriving("Finding the bands"), explained():
        evidence = pair_bands(space)
    drawn = evidence or EvidenceBands(space.pair, data.unit, (), False)
    with place:
        chart(evidence_figure(data, drawn, results.bands(space), _HEIGHT), key="summary_bands")
    return evidence


def bands_panel(space: Workspace) -> None:
    first, second = map(plain, space.pair)
    st.markdown(f"**Which bands tell {first} from {second}?**")
    if evidence := bands_chart(space):
        _listed(summary.bands_in_words(evidence))
        shares = "Shares are of the adaptive rule's evidence. " * bool(evidence.bands)
        st.caption(plain(shares + evidence.text()))


def features_panel(space: Workspace) -> None:
    first, second = map(plain, space.pair)
    st.markdown(f"**Which features tell {first} from {second}?**")
    with arriving("Testing the features"):
        tests = cached(named.rank_tests, space.study, space.pair)
        figure = volcano_figure(tests, space.pair, space.study.data.classes, _HEIGHT)
        chart(figure, key="summary_features")
        _listed(summary.features_in_words(tests))
        st.caption(named.summary(tests))


def _listed(lines: Iterable[str]) -> None:
    if text := "\n".join(f"- {plain(line)}" for line in lines):
        st.markdown(text)
