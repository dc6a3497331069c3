import subprocess
import sys

import pytest

RACE = """
import concurrent.futures, importlib, sys, time
from gclass.ui.shell.imports import take_turns
if sys.argv[1] == "True":
    take_turns()
with concurrent.futures.ThreadPoolExecutor() as pool:
    first = pool.submit(importlib.import_module, "library")
    while "library" not in sys.modules:
        time.sleep(0.001)
    pool.submit(importlib.import_module, "library.part").result(), first.result()
"""
# Shaped like scikit-learn: the package takes from a module that takes from the package.
LIBRARY = {
    "__init__.py": "import time\nsetting = 1\ntime.sleep(0.5)\nfrom library.part import tool\n",
    "part.py": "from library import setting\nimport time\ntime.sleep(0.6)\ntool = setting\n",
}


@pytest.mark.parametrize("in_turn", [False, True])
def test_two_threads_can_enter_one_library_only_in_turn(tmp_path, in_turn):
    (tmp_path / "library").mkdir()
    for name, text in LIBRARY.items():
        (tmp_path / "library" / name).write_text(text)
    command = [sys.executable, "-c", RACE, str(in_turn)]
    ran = subprocess.run(command, cwd=tmp_path, capture_output=True, timeout=60)
    assert (ran.returncode == 0) == in_turn, ran.stderr
