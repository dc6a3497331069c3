"""Exact maximisation of a field's sum over the cells below a boundary.

The field's last axis is vertical, and a height k selects the k lowest cells of its column.
Maximising this gain minimises the deconvolved empirical risk. Each solver returns the heights
and their gain.
"""

from functools import lru_cache

import numpy as np
from scipy import sparse

from gclass.types import Floats, Ints

# The flow solver works in 32-bit integers; these leave room for a flow and its reverse arc.
_TOTAL_CAPACITY = 2**29
_UNCUTTABLE = 2**30 - 1


def column_gains(field: Floats) -> Floats:
    """The gain of each height 0..M in each column."""
    return np.cumulative_sum(field, axis=-1, include_initial=True)


def best_threshold(field: Floats) -> tuple[Ints, float]:
    """One dimension: the best single height."""
    gains = column_gains(field)
    return np.asarray(gains.argmax()), float(gains.max())


def best_lipschitz(field: Floats, step: int) -> tuple[Ints, float]:
    """Two dimensions: heights of neighbouring columns differ by at most `step`."""
    values = column_gains(field)
    for column in range(1, len(values)):
        values[column] += _best_within(values[column - 1], step, 0)
    heights = [int(values[-1].argmax())]
    for column_values in values[-2::-1]:
        heights.append(_best_near(column_values, heights[-1], step, 0))
    return np.array(heights[::-1]), float(values[-1].max())


def best_curved(
    field: Floats, segments: int, step: int, bend: int, bend_cost: float = 0
) -> tuple[Ints, float]:
    """Two dimensions: a broken line through `segments + 1` evenly spaced knots.

    A segment rises by at most `step`, and the next one's rise differs by at most `bend`, each
    unit of which takes `bend_cost` from the gain. The programme's state is (rise, end height).
    """
    columns, cells = field.shape
    operator, starts = _segment_operator(columns // segments, cells, step)
    values = (operator @ column_gains(field).reshape(segments, -1).T).T
    values = np.ascontiguousarray(values).reshape(segments, *starts.shape)
    values[:, starts < 0] = -np.inf
    for segment in range(1, segments):
        values[segment] += _best_within(values[segment - 1], bend, bend_cost).take(starts)
    rise, height = map(int, np.unravel_index(values[-1].argmax(), starts.shape))
    knots = [height, height - (rise - step)]
    for segment_values in values[-2::-1]:
        rise = _best_near(segment_values[:, knots[-1]], rise, bend, bend_cost)
        knots.append(knots[-1] - (rise - step))
    return np.array(knots[::-1]), float(values[-1].max())


def best_surface(field: Floats, step: int) -> tuple[Ints, float]:
    """Three dimensions: heights of neighbouring columns differ by at most `step`.

    The cells below such a surface form a closed set of a graph, and the heaviest closed set is
    the source's side of a minimum cut.
    """
    from scipy.sparse.csgraph import breadth_first_order, maximum_flow

    weights = np.rint(field.ravel() * (_TOTAL_CAPACITY / (np.abs(field).sum() or 1)))
    cell = np.arange(field.size)
    source, sink = field.size, field.size + 1
    tails, heads = _supports(field.shape, step)
    graph = sparse.csr_array(
        (
            np.concatenate([np.full(len(tails), _UNCUTTABLE), np.abs(weights)]).astype(np.int32),
            (
                np.concatenate([tails, np.where(weights > 0, source, cell)]),
                np.concatenate([heads, np.where(weights > 0, cell, sink)]),
            ),
        ),
        shape=(sink + 1, sink + 1),
    )
    residual = graph - maximum_flow(graph, source, sink).flow
    below = np.isin(cell, breadth_first_order(residual > 0, source, return_predecessors=False))
    return below.reshape(field.shape).sum(axis=-1), float(field.ravel()[below].sum())


def _supports(shape: tuple[int, ...], step: int) -> tuple[Ints, Ints]:
    """Arcs from each cell to those that must lie below the surface if it does."""
    cell = np.arange(np.prod(shape)).reshape(shape)
    upper, lower = cell[..., step:], cell[..., : max(0, shape[-1] - step)]
    arcs = [
        (cell[..., 1:], cell[..., :-1]),
        (upper[1:], lower[:-1]),
        (upper[:-1], lower[1:]),
        (upper[:, 1:], lower[:, :-1]),
        (upper[:, :-1], lower[:, 1:]),
    ]
    tails, heads = (np.concatenate(ends, axis=None) for ends in zip(*arcs, strict=True))
    return tails, heads


def _best_within(values: Floats, reach: int, cost: float) -> Floats:
    """For each i, the largest values[j] - cost·|i - j| with |i - j| ≤ reach, by doubling."""
    best, covered = values.copy(), 0
    while covered < reach:
        shift = min(covered + 1, reach - covered)
        moved = best - cost * shift
        np.maximum(best[shift:], moved[:-shift], out=best[shift:])
        np.maximum(best[:-shift], moved[shift:], out=best[:-shift])
        covered += shift
    return best


def _best_near(values: Floats, index: int, reach: int, cost: float) -> int:
    """The j that `_best_within` took for i = index."""
    near = np.arange(max(0, index - reach), min(len(values), index + reach + 1))
    return int(near[np.argmax(values[near] - cost * np.abs(near - index))])


@lru_cache(maxsize=8)
def _segment_operator(width: int, cells: int, step: int) -> tuple[sparse.csr_array, Ints]:
    """The matrix from a segment's column gains to the gain of each state (rise, end height).

    Also, for each state, the flat index of (same rise, start height); -1 off the lattice.
    """
    rise, end = np.mgrid[-step : step + 1, : cells + 1]
    start = end - rise
    starts = np.where((start >= 0) & (start <= cells), (rise + step) * (cells + 1) + start, -1)
    column = np.arange(width)
    height = np.clip(start[..., None] + rise[..., None] * (column + 0.5) / width, 0, cells)
    below = np.minimum(height.astype(int), cells - 1)
    shares = np.stack([1 - (height - below), height - below], axis=-1)
    index = (column * (cells + 1) + below)[..., None] + np.arange(2)
    pointers = np.arange(0, shares.size + 1, 2 * width)
    shape = (starts.size, width * (cells + 1))
    return sparse.csr_array((shares.ravel(), index.ravel(), pointers), shape=shape), starts
