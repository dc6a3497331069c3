"""The parts of the Case page that show a review."""

from collections.abc import Mapping
from typing import Any

import pandas as pd
import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from gclass.analysis.naming import rule_name
from gclass.analysis.reproduce import constructor
from gclass.evaluate.aims import Aims
from gclass.figures.case import (
    INK,
    MAP_CAPTION,
    NEIGHBOURS_CAPTION,
    case_figure,
    map_figure,
    neighbours_figure,
)
from gclass.model.facts import model_facts
from gclass.project.cases import Case
from gclass.project.worklist import Review
from gclass.report.case import probability_bars
from gclass.review import wording
from gclass.review.case import CaseReview
from gclass.review.verdicts import CONFIDENT, INDETERMINATE, UNLIKE
from gclass.ui.data.corrections import phase_sliders
from gclass.ui.shell.listing import listing
from gclass.ui.shell.state import Workspace
from gclass.ui.shell.widgets import chart, plain

_MARKS = {
    CONFIDENT: ":primary[:material/check_circle:]",
    INDETERMINATE: ":orange[:material/help:]",
    UNLIKE: ":red[:material/block:]",
}
# Python cannot tell reliably which theme is showing; the browser can.
_INK_AS_TEXT = "".join(
    f'.js-plotly-plot path[style*="{part}: {INK}"] {{{part}: currentColor !important}}'
    for part in ("stroke", "fill")
)
_PRINTING = """
from gclass.model.phrases import percent
from gclass.review import wording

print(wording.headline(review))
for name, probability in review.probabilities.items():
    print(name, percent(probability))
print(wording.track_record(review), *wording.checks(review).values(), sep="\\n")
for judged in review.maps:
    print(judged.summary())
report = gclass.case_report(review)
"""
_LAYOUT = """
.st-key-case_page {container-type: inline-size}
@container (min-width: 700px) {
  .st-key-case_layout {
    display: grid; grid-template: auto 1fr / minmax(190px, 1fr) minmax(0, 3fr); column-gap: 2rem
  }
  .st-key-case_layout > :nth-child(2) {grid-area: 1 / 2 / span 2}
}
.st-key-case_verdict .stColumn {min-width: 17rem}
:is(.st-key-case_verdict, .st-key-case_title, .st-key-case_beside) h3 {padding: 0 0 1rem}
"""


def layout() -> list[DeltaGenerator]:
    """Places for the choice of case, its review and its note. Only a tablet stacks all three."""
    st.html(f"<style>{_INK_AS_TEXT}{_LAYOUT}</style>")
    grid = st.container(key="case_page").container(key="case_layout")
    return [grid.container(key=f"case_{name}") for name in ("choice", "stage", "note")]


def case_title(case: Case) -> None:
    """The open case's whole name, and the code that its report bears."""
    origin = f", from {plain(case.origin)}" if case.origin else ""
    st.container(key="case_title").markdown(
        f"### Case {plain(case.name)} :small[:gray[No. {case.code}{origin}]]", anchors=False
    )


def verdict_panel(review: CaseReview) -> None:
    with st.container(border=True, key="case_verdict", gap="xsmall"):
        _headline(review)
        _grounds(review)
    _cautions(review)
    chart(*case_figure(review), key="case_curve")


def verdict_beside_a_map(review: CaseReview, beside: DeltaGenerator) -> None:
    """The same, with the verdict and the curve where a click on the map leaves them in view."""
    with beside:
        _headline(review)
        chart(*case_figure(review), key="case_curve")
    _cautions(review)
    with st.container(border=True, key="case_verdict", gap="xsmall"):
        _grounds(review)


def _headline(review: CaseReview) -> None:
    st.markdown(f"### {_MARKS[review.verdict]} {plain(wording.headline(review))}", anchors=False)


def _grounds(review: CaseReview) -> None:
    words: Any = st
    if review.verdict != UNLIKE:
        words, bars = st.columns([6, 5], gap="medium")
        bars.html(probability_bars(review))
    words.markdown(f"{plain(wording.meaning(review))}  \n**{plain(wording.track_record(review))}**")
    if review.pooled is not None:
        words.markdown(plain(wording.agreement(review)))
    rule = f"{rule_name(review.model.settings.rule)}."
    st.caption(plain(" ".join([rule, *wording.provenance(review)])))


def _cautions(review: CaseReview) -> None:
    if cautions := wording.cautions(review):
        st.warning("  \n".join(map(plain, cautions)), icon=":material/warning:")


def evidence_panel(review: CaseReview) -> None:
    rows = wording.evidence_rows(review)
    if review.verdict == UNLIKE:
        st.markdown("No class fits this case, so no region counts as evidence for one.")
    elif not rows:
        st.markdown("The rule has found nothing that tells the two leading classes apart.")
    else:
        listing(pd.DataFrame(rows), "evidence")
        if notes := wording.evidence_notes(review):
            st.markdown("\n".join(f"- {plain(note)}" for note in notes))
        st.caption(
            plain(f"Weight is a region's share of all the evidence. {wording.glossary(review)}")
        )


def neighbours_panel(review: CaseReview) -> None:
    if not review.neighbours:
        st.markdown("This model was saved without its training curves, so none can be shown.")
        return
    chart(neighbours_figure(review), NEIGHBOURS_CAPTION, key="case_neighbours")
    rows = [(near.id, near.label, round(near.distance, 2)) for near in review.neighbours]
    listing(pd.DataFrame(rows, columns=["Case", "Class", "Distance"]), "nearest")


def checks_panel(review: CaseReview) -> None:
    facts(wording.checks(review) | wording.acquisition_facts(review))
    chart(map_figure(review), MAP_CAPTION, key="case_map")


def model_facts_panel(review: CaseReview) -> None:
    facts(model_facts(review.model))
    if review.left_out:
        st.caption("These figures leave the open case out, so the Error page's differ a little.")
    st.caption(
        f"{plain(wording.beforehand(review))} The classes not ruled "
        "out are class-conditional conformal sets, calibrated by cross-validation: their level is "
        "approximate, and holds only for cases that are like the training ones."
    )


def manual_phase(review: Review, case: Case, result: CaseReview) -> None:
    """Sliders that turn this MR spectrum, for its line in the worklist too."""
    if case.rows:
        return
    curves = review.curves(case)
    if curves.data.imaginary is not None and not result.model.settings.preparation.magnitude:
        with st.expander("Phase by hand"):
            phase_sliders(curves, str(curves.data.ids[case.row]))


def facts(named: Mapping[str, str]) -> None:
    st.markdown("\n".join(f"- **{name}:** {plain(fact)}" for name, fact in named.items()))


def review_code(space: Workspace, review: Review, case: Case, result: CaseReview) -> str:
    """The Python that repeats this review."""
    case = (case.is_map and review.sample_of(case)) or case
    if review.saved and case.batch:
        lines = ["import gclass", "", f"model = gclass.load_model({review.saved.name!r})"]
    else:
        # The shared preamble goes on to prepare the data, which a model does by itself.
        loading = space.code().partition("\nsettings = ")[0]
        lines = [loading, f"settings = {constructor(result.model.settings)}"]
        aims = None if result.model.aims == Aims() else constructor(result.model.aims)
        if result.left_out:
            lines += [
                "from gclass.analysis.training import Study",
                "from gclass.analysis.validation import validate",
                "from gclass.review.cohort import fit_cohort",
                "prepared = settings.preparation.apply(data)",
                "held_out = validate(Study(prepared, settings.wavelet), settings)",
                f"model = fit_cohort(data, prepared, settings, {case.row}, validation=held_out)",
                *[f"model = model.with_aims({aims})"] * bool(aims),
            ]
        else:
            given = f"aims={aims}, " if aims else ""
            lines.append(f"model = gclass.fit_model(data, settings, {given}keep_curves=True)")
    if case.batch:
        lines.append(f"cases = {space.project_code()}.cases.curves({case.batch!r}).data")
    cases = "cases" if case.batch else "data"
    asked = f"review_case(model, {cases}, {case.row}"
    if case.rows:
        asked = f"review_sample(model, {cases}, {case.subject.split('/', 2)[2]!r}"
    noise = result.noise
    return "\n".join(
        [
            *lines,
            f"noise = gclass.Noise{noise.kind, noise.scale}",
            f"review = gclass.{asked}, level={result.level}, noise=noise)",
            _PRINTING,
        ]
    )
