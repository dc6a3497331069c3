from pathlib import Path

import pytest
from streamlit.testing.v1 import AppTest

from tests.ui.visitors import arrived, give_data


@pytest.fixture
def open_page():
    """Runs a page as a visitor's first, optionally on their own data and with a query."""

    def run(page, data=None, /, **query):
        app = AppTest.from_file(Path(__file__).with_name("entry.py"), default_timeout=120)
        if data is not None:
            give_data(app, data)
        app.query_params.update(query)
        arrived(app.switch_page(f"../../pages/{page}.py").run())
        assert not app.exception
        assert not app.error, app.error[0].value
        assert app.header
        return app

    return run
