"""A visitor of an `AppTest`, who is a guest."""

from gclass.project.library import new_project
from gclass.ui.shell.session import project


def give_data(app, data):
    """Have the app start with a project of these curves, or an empty one."""
    app.session_state["project"] = new_project(keep=False)
    if data is not None:
        app.session_state["project"].use_data(data)


def arrived(app):
    """Run the app again, as its browser would, until nothing is left in the background."""
    while "awaited" in app.session_state and (awaited := app.session_state["awaited"]):
        assert all(each.job.wait(120) for each in awaited)
        app.run()
    return app


def plain_workspace(settings, example="curves"):
    """Within a script that shows one panel: the project's data, or else the example."""
    from gclass.ui.shell.state import OWN_DATA, Workspace

    source = OWN_DATA if project().has_data else example
    return Workspace(project(), source, settings, "gaussian", 0.5)
