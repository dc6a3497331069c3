"""A report's account of where two classes differ, and of what the rule makes of that."""

from typing import Any

from gclass.analysis.envelopes import class_envelopes
from gclass.analysis.error.headline import the_rule
from gclass.analysis.features import named
from gclass.analysis.features.bands import ABOUT
from gclass.analysis.results import Analysis
from gclass.analysis.training import Pair
from gclass.errors import InputError
from gclass.figures.features.bands import evidence_caption, evidence_figure
from gclass.figures.features.selection import feature_map, map_caption
from gclass.figures.features.volcano import volcano_caption, volcano_figure
from gclass.figures.regions import regions_caption, regions_figure
from gclass.report.tables import first_rows


def evidence_section(analysis: Analysis, pair: Pair) -> dict[str, Any]:
    """The bands or the rank tests: `title`, `chart`, `summary`, `rows` and `method`."""
    data = analysis.study.data
    if not data.is_curve:
        tests = analysis.remember(named.rank_tests, analysis.study, pair)
        caption = volcano_caption(analysis.sample_noun)
        return {
            "title": "Rank tests",
            "chart": (volcano_figure(tests, pair, data.classes, height=280), caption),
            "summary": named.summary(tests),
            "rows": first_rows(tests),
            "method": named.about(pair),
        }
    evidence = analysis.bands(pair)
    envelopes = analysis.remember(class_envelopes, analysis.study.source)
    return {
        "title": "Bands",
        "chart": (evidence_figure(data, evidence, envelopes), evidence_caption(evidence)),
        "summary": f"{analysis.subject(by_sample=True)}. {evidence.text()}",
        "rows": first_rows(evidence.table()),
        "method": ABOUT * bool(evidence.bands),
    }


def feature_section(analysis: Analysis, pair: Pair) -> dict[str, Any]:
    """What the rule uses: a `summary` and `rows`, and perhaps a `chart` and a `caution`."""
    if analysis.settings.traits.explains:
        shares, views = analysis.fitted.view_shares(), analysis.fitted.catalogue()
        return {
            "summary": "The adaptive rule needs no feature to pass a test. It weighs these views "
            "of all classes by how well each predicts samples that it has not seen.",
            "rows": [
                {"View": view.name, "Looks at": view.about, "Share": f"{shares[view.name]:.1%}"}
                for view in sorted(views, key=lambda view: -shares[view.name])
                if shares[view.name] >= 0.0005
            ],
        }
    if not analysis.settings.traits.has_level:
        return {"summary": "This rule weighs every feature, and selects none."}
    selection = analysis.selection(pair)
    section = {"caution": selection.noise_floor and selection.noise_floor.text()}
    if not selection.count:
        return section | {"summary": selection.emptiness()}
    envelopes = analysis.remember(class_envelopes, analysis.study.source)
    figure = feature_map(selection, selection.discriminant(), envelopes, height=370)
    return section | {
        "chart": (figure, map_caption(selection)),
        "summary": f"{analysis.count_headline(pair)}. The strongest, a row for each test:",
        "rows": first_rows(selection.table().head(len(selection.ranked[0]))),
    }


def region_section(analysis: Analysis, pair: Pair) -> dict[str, Any]:
    """The plane of the two strongest features as a `chart`, or the `reason` why there is none."""
    if analysis.selects_nothing(pair):
        return {"reason": "Without a selected feature, there is no boundary to draw."}
    try:
        regions = analysis.feature_plane(pair)
    except InputError as error:
        return {"reason": error.text}
    figure = regions_figure(regions, height=330)
    # The hover text is the curves' IDs.
    figure.update_traces(hovertext=None, customdata=None)
    caption = regions_caption(regions, the_rule(analysis.settings.rule), analysis.curve_noun)
    return {"chart": (figure, caption)}
