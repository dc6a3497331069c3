"""Where on my axis does the evidence lie, and which coefficients pass at this FDR level?"""

from gclass.ui.features.views import feature_views
from gclass.ui.shell.state import workspace
from gclass.ui.shell.views import draw_views
from gclass.ui.shell.widgets import heading

heading("Where does the evidence lie, and which features pass?")
space = workspace()
draw_views(feature_views(space), space, key="features_view")
