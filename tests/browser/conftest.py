from contextlib import ExitStack
from urllib.parse import urlsplit

import pytest

from tests.browser import harness
from tests.browser.visitors import FLAGS, Visitors
from tests.conftest import unavailable


@pytest.fixture(scope="session")
def browser():
    if not harness.CHROMIUM:
        unavailable("chromium is not on PATH (or in GCLASS_CHROMIUM)")
    with harness.chromium(*FLAGS) as running:
        yield running


@pytest.fixture(scope="session")
def server_log(tmp_path_factory):
    return tmp_path_factory.mktemp("dashboard") / "log.txt"


@pytest.fixture(scope="session")
def server(server_log):
    with server_log.open("w") as log, harness.dashboard(log) as (url, _):
        yield url


@pytest.fixture(scope="session")
def visitors(browser, server):
    return Visitors(browser, server)


@pytest.fixture
def visit(visitors, server):
    """Opens a path as a new visitor. No page may request anything from outside."""
    pages, hosts = ExitStack(), set()

    def open_page(path="/", **options):
        page = pages.enter_context(visitors.page(**options))
        page.on("request", lambda request: hosts.add(urlsplit(request.url).hostname))
        page.goto(path if "://" in path else server + path)
        harness.settle(page)
        return page

    with pages:
        yield open_page
    assert hosts <= {"127.0.0.1", None}
