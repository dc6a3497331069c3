"""Can these classes be told apart, on what evidence, and what speaks against believing it?"""

from dataclasses import replace
from pathlib import Path

import streamlit as st

from gclass.analysis.settings import MOST_ACCURATE
from gclass.analysis.summary import guessing_error
from gclass.ui.error.report import analysis_report_button
from gclass.ui.shell import results
from gclass.ui.shell.state import workspace
from gclass.ui.shell.widgets import heading, headline, show_code, wrapping_columns
from gclass.ui.summary.evidence import audit_panel, evidence_panel
from gclass.ui.summary.rules import FDR_RULE, answer_panel, difference_panel, rule_error

PAGES = Path(__file__).parent
ONWARD = {
    "features": "All the evidence",
    "regions": "Curves near the boundary",
    "error": "Errors in detail",
    "noise": "Noisier scans",
    "case": "Judge a new case",
}
UNAIMED = (
    f"for rule in {(MOST_ACCURATE, FDR_RULE)!r}:\n"
    "    print(gclass.Analysis(raw, settings).with_rule(rule).headline())"
)

top = st.container(horizontal=True, vertical_alignment="center")
with top.container():
    heading("Can these classes be told apart?")
# Left of the link, which must not move under the pointer when the report arrives.
report = top.container(width="content")
top.page_link(PAGES / "data.py", label="Upload your data", icon=":material/upload:")
st.markdown(
    "**gclass** classifies curves and spectra, shows where the evidence lies, and says how far to "
    "trust it."
)
space = replace(workspace(), settings=replace(workspace().settings, rule=MOST_ACCURATE))
st.caption(results.about_data(space))
data = space.study.data

verdict = st.container()
first, second, third = wrapping_columns([3, 3, 1], 90, key="summary_errors")
why = st.container()
drawing, grounds = wrapping_columns([4, 3], 340, key="summary_grounds")
evidence, audit = grounds.container(gap="xsmall"), grounds.container(gap="xsmall")

# Quick results are asked for first, so that slow ones do not hold them up.
with second:
    fdr = rule_error(space, FDR_RULE)
with third:
    headline(("Guessing", f"{guessing_error(data):.1%}", ""))
with audit:
    found = audit_panel(space)
with evidence:
    evidence_panel(space, drawing)
with first:
    adaptive = rule_error(space, MOST_ACCURATE)
with verdict:
    answer_panel(space, adaptive, fdr, found)
if adaptive and fdr:
    with why:
        difference_panel(space, adaptive, fdr)

if adaptive:
    with report:
        analysis_report_button(space)

with grounds.container(horizontal=True, gap="xxsmall"):
    for name, label in ONWARD.items():
        st.page_link(PAGES / f"{name}.py", label=label, icon=":material/arrow_forward:")
bands, tests = "analysis.bands(pair).table()", "gclass.feature_tests(data, pair)"
show_code(
    results.analysis_code(
        space,
        f"print(analysis.with_rule({FDR_RULE!r}).headline())",
        UNAIMED * space.aims.moves_calls,
        'print(f"Guessing: {1 - 1 / len(data.classes):.1%}")',
        f"evidence = {bands if data.is_curve else tests}",
        'print(evidence, *analysis.audit.findings, sep="\\n")',
    )
)
