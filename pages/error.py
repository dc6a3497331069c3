"""What error does theory predict, what is observed, and at what angle α?"""

from gclass.ui.error import angle, comparison, elsewhere, growth, levels, report, samples, scores
from gclass.ui.shell.state import workspace
from gclass.ui.shell.views import View, draw_views
from gclass.ui.shell.widgets import heading

VIEWS = {
    "Error by FDR level": View(levels.level_panel, levels.level_figures, levels.level_code),
    "By sample": View(samples.sample_panel, samples.sample_figures, samples.sample_code),
    "Will it hold elsewhere?": View(
        elsewhere.elsewhere_panel, elsewhere.elsewhere_figures, elsewhere.elsewhere_code
    ),
    "Angle α": View(angle.angle_panel, angle.angle_figures, angle.angle_code),
    "How many more spectra?": View(growth.growth_panel, growth.growth_figures, growth.growth_code),
    "Scores and confusion": View(scores.score_panel, scores.score_figures, scores.score_code),
    "Compare rules": View(comparison.comparison_panel, code=comparison.comparison_code),
    "Report": View(report.report_panel, code=report.report_code),
}

heading("What error does theory predict, what is observed, and at what angle α?")
draw_views(VIEWS, workspace(), key="error_view")
