import os
from pathlib import Path

import pytest

SHARED = Path(os.environ.get("GCLASS_SHARED", Path(__file__).parents[2] / "shared"))


def unavailable(reason):
    """Skip on a developer's machine; in CI nothing may skip."""
    (pytest.fail if os.environ.get("CI") else pytest.skip)(reason)


@pytest.fixture(scope="session")
def shared():
    if not (SHARED / "data").is_dir():
        unavailable("the reference data are not in ../shared (or GCLASS_SHARED)")
    return SHARED
