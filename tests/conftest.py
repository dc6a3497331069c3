import gc
import os
from functools import cache
from pathlib import Path

import pytest
import streamlit as st
from streamlit.components.v2 import manifest_scanner

FIXTURES = ("gaussian", "models", "noise", "results", "scans")
pytest_plugins = [f"tests.fixtures.{name}" for name in FIXTURES]

SHARED = Path(os.environ.get("GCLASS_SHARED", Path(__file__).parents[2] / "shared"))


def pytest_collection_finish():
    """The libraries and tests last to the end, so no garbage collection need look at them."""
    gc.freeze()


def unavailable(reason):
    """Skip on a developer's machine; in CI nothing may skip."""
    (pytest.fail if os.environ.get("CI") else pytest.skip)(reason)


@pytest.fixture(scope="session")
def shared():
    if not (SHARED / "data").is_dir():
        unavailable("the reference data are not in ../shared (or GCLASS_SHARED)")
    return SHARED


@pytest.fixture(scope="session", autouse=True)
def home(tmp_path_factory):
    """No test may touch the projects of whoever runs it."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("GCLASS_HOME", str(tmp_path_factory.mktemp("home")))
        yield


@pytest.fixture(scope="session", autouse=True)
def components_found_once():
    """Each `AppTest` would read the metadata of every installed package, as a server does once."""
    scan = cache(manifest_scanner.scan_component_manifests)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(manifest_scanner, "scan_component_manifests", scan)
        yield


@pytest.fixture(autouse=True)
def unfolded(monkeypatch):
    """Pages that run in this process have their lazy expanders open, so those are tested too."""
    expander = st.expander

    def open_expander(label, **options):
        lazy = str(options.get("key")).startswith("fold_")
        return expander(label, **options | ({"expanded": True} if lazy else {}))

    monkeypatch.setattr(st, "expander", open_expander)
