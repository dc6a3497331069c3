"""Reference data, timing and printing for the benchmarks."""

import os
import time
from collections.abc import Callable, Iterable
from pathlib import Path

import numpy as np

SHARED = Path(os.environ.get("GCLASS_SHARED", Path(__file__).parents[2] / "shared"))


def reference_sets() -> dict[str, dict[str, np.ndarray]]:
    """Each labelled set by name: X, y, axis, fold, and where they exist group and test."""
    paths = sorted((SHARED / "data" / "sets").glob("*.npz"))
    if not paths:
        raise SystemExit("The reference sets are not in ../shared (or GCLASS_SHARED).")
    return {path.stem: dict(np.load(path)) for path in paths}


def seconds(work: Callable[[], object], repeats: int = 5) -> float:
    """The median wall time of the work."""
    times = []
    for _ in range(repeats):
        start = time.perf_counter()
        work()
        times.append(time.perf_counter() - start)
    return float(np.median(times))


def print_table(header: Iterable[object], rows: Iterable[Iterable[object]]) -> None:
    """A Markdown table, row by row as the rows are measured."""
    names = [str(name) for name in header]
    print("\n| " + " | ".join(names) + " |\n|" + "---|" * len(names))
    for row in rows:
        print("| " + " | ".join(str(cell) for cell in row) + " |", flush=True)


def print_target(target: str, measured: str, met: bool) -> None:
    """One target beside its measured figure."""
    print(f"{'met ' if met else 'MISS'}  {target}: {measured}", flush=True)
