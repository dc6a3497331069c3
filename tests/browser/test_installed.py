import os
import subprocess
import sys
import zipfile
from pathlib import Path

import pytest
from playwright.sync_api import expect

from tests.browser.harness import dashboard, go_to

ROOT = Path(__file__).parents[2]


@pytest.fixture(scope="module")
def wheel(tmp_path_factory):
    folder = tmp_path_factory.mktemp("wheel")
    build = [sys.executable, "-m", "hatchling", "build", "-t", "wheel", "-d", folder]
    subprocess.run(build, cwd=ROOT, check=True)
    return zipfile.ZipFile(next(folder.glob("*.whl")))


def test_wheel_holds_the_package_and_the_app_and_nothing_else(wheel):
    names = [name for name in wheel.namelist() if ".dist-info/" not in name]
    assert all(name.startswith("gclass/") for name in names)
    app = {name.removeprefix("gclass/_app/") for name in names if "/_app/" in name}
    pages = {f"pages/{page.name}" for page in (ROOT / "pages").glob("*.py")}
    assert app == {"app.py", ".streamlit/config.toml", *pages}


def test_installed_dashboard_serves_a_deep_link_first(wheel, tmp_path, visit):
    wheel.extractall(tmp_path / "site")
    environment = os.environ | {"PYTHONPATH": str(tmp_path / "site")}
    with dashboard(cwd=tmp_path, env=environment) as (url, _):
        page = visit(f"{url}/regions")
        expect(page.get_by_test_id("stSidebar")).to_contain_text("FDR level")
        # The theme's font size shows that the packaged configuration is in force.
        assert page.evaluate("getComputedStyle(document.documentElement).fontSize") == "15px"
        go_to(page, "Error")
        expect(page.get_by_test_id("stPlotlyChart")).to_be_visible()
