"""The Features page's tabs, which depend on the kind of data and of rule."""

from gclass.analysis.error.headline import Headline
from gclass.ui.features import evidence
from gclass.ui.features.explanation import explanation_code, explanation_panel
from gclass.ui.features.selection import selection_code, selection_panel
from gclass.ui.shell import results
from gclass.ui.shell.state import Workspace
from gclass.ui.shell.views import View

_USES = "What the rule uses"


def feature_views(space: Workspace) -> dict[str, View]:
    if space.data.is_curve:
        views = {"Bands": View(evidence.bands_panel, code=evidence.bands_code)}
    else:
        views = {"Rank tests": View(evidence.named_panel, code=evidence.named_code)}
    if not space.settings.traits.has_level:
        return views | {_USES: View(explanation_panel, code=explanation_code)}
    views[_USES] = View(selection_panel, code=selection_code)
    return {title: _with_count(view) for title, view in views.items()}


def _with_count(view: View) -> View:
    def figures(space: Workspace) -> list[Headline]:
        return [results.analysis(space).count_headline(space.pair)]

    return View(
        view.draw,
        figures,
        lambda space: f"print(analysis.count_headline(pair))\n{view.code(space)}",
    )
