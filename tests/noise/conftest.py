import json
from pathlib import Path

import pytest


@pytest.fixture(scope="session")
def reference():
    return json.loads((Path(__file__).parent / "reference.json").read_text())
