from urllib.parse import urlsplit

import pytest

from tests.browser import harness
from tests.conftest import unavailable


@pytest.fixture(scope="session")
def browser():
    if not harness.CHROMIUM:
        unavailable("chromium is not on PATH (or in GCLASS_CHROMIUM)")
    with harness.chromium() as running:
        yield running


@pytest.fixture(scope="session")
def server_log(tmp_path_factory):
    return tmp_path_factory.mktemp("dashboard") / "log.txt"


@pytest.fixture(scope="session")
def server(server_log):
    with server_log.open("w") as log, harness.dashboard(log) as (url, _):
        yield url


@pytest.fixture
def visit(browser, server):
    """Opens a path as a new visitor. No page may request anything from outside."""
    pages, hosts = [], set()

    def open_page(path="/", **options):
        page = harness.new_page(browser, **options)
        pages.append(page)
        page.on("request", lambda request: hosts.add(urlsplit(request.url).hostname))
        page.goto(path if "://" in path else server + path)
        harness.settle(page)
        return page

    yield open_page
    for page in pages:
        page.context.close()
    assert hosts <= {"127.0.0.1", None}
