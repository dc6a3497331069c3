import socket
import subprocess
import sys

import pytest
from click.testing import CliRunner

from gclass.cli import main
from gclass.cli.serve import allowed_hosts


@pytest.mark.parametrize(
    ("code", "unwanted"),
    [
        ("import gclass.cli", {"numpy", "streamlit"}),
        (
            "import gclass; gclass.read, gclass.FDRClassifier, gclass.theory",
            {"streamlit", "plotly"},
        ),
        ("import app", {"pandas", "scipy"}),
        (
            "import gclass.ui.shell.navigation, gclass.figures.features.selection",
            {"sklearn", "scipy.stats"},
        ),
    ],
)
def test_heavy_libraries_load_only_when_needed(code, unwanted):
    listing = subprocess.check_output(
        [sys.executable, "-c", f"{code}; import sys; print(*sys.modules)"], text=True
    )
    assert not unwanted & set(listing.split())


def test_a_port_in_use_is_explained():
    with socket.create_server(("127.0.0.1", 0)) as taken:
        result = CliRunner().invoke(main, ["--port", str(taken.getsockname()[1]), "--no-browser"])
    assert result.exit_code == 2
    assert "Choose another --port" in result.stderr


def test_only_this_machines_names_are_allowed():
    assert allowed_hosts("127.0.0.1", everywhere=False) == ["127.0.0.1", "localhost"]
    classroom = allowed_hosts("0.0.0.0", everywhere=True)
    assert socket.gethostname() in classroom
    assert "*" not in "".join(classroom)
