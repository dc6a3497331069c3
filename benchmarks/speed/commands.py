"""Each command, from process start to exit."""

import subprocess
import sys
from functools import partial

from benchmarks.common import print_table, print_target, seconds
from benchmarks.speed.inputs import csv_file, duration

COMMANDS = (
    "inspect DATA",
    "convert DATA -o out.csv --overwrite",
    "evaluate DATA --rule fdr",
    "evaluate DATA",
    "fit DATA -o model.gclass --overwrite",
    "predict model.gclass DATA",
    "report model.gclass CASE -o case.html --overwrite",
)


def gclass(arguments, folder):
    command = [sys.executable, "-m", "gclass", *arguments]
    subprocess.run(command, cwd=folder, check=True, capture_output=True)


def timed(command, size, folder):
    with csv_file(size, folder).open() as table:
        (folder / "case.csv").write_text(table.readline() + table.readline())
    words = command.replace("DATA", f"{size}.csv").replace("CASE", "case.csv").split()
    return duration(seconds(partial(gclass, words, folder), repeats=1))


def run(sizes, folder):
    columns = [[timed(command, size, folder) for command in COMMANDS] for size in sizes]
    names = [f"`{command.replace(' --overwrite', '')}`" for command in COMMANDS]
    print_table(["Command", *sizes], zip(names, *columns, strict=True))
    usage = seconds(partial(gclass, ["--help"], folder))
    print_target("gclass --help within 0.3 s", duration(usage), usage <= 0.3)
