"""python -m benchmarks.speed [PART ...] [--size 75x1024 ...]"""

import argparse
import tempfile
from importlib import import_module
from pathlib import Path

from benchmarks.speed.inputs import SIZES

PARTS = ("functions", "commands", "pages", "scaling", "visitors")

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("parts", nargs="*", help=f"any of {', '.join(PARTS)}; all by default")
parser.add_argument("--size", action="append", choices=SIZES)
arguments = parser.parse_args()
with tempfile.TemporaryDirectory() as folder:
    for part in arguments.parts or PARTS:
        import_module(f"benchmarks.speed.{part}").run(arguments.size or list(SIZES), Path(folder))
