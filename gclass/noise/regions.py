"""Decision regions in the unit cube, chosen from a field whose positive part favours class f."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np
from scipy import ndimage

from gclass.noise import fragments
from gclass.types import Floats

SEGMENTS = 16
_SIGNIFICANT = 3.0
_CLEARLY = 2.0
_SMALLEST_ISLAND = 0.01
_WORTH_FREE_FORM = 0.02


@dataclass(frozen=True, eq=False)
class Fragment:
    """One class lies below a boundary, the other above.

    Attributes
    ----------
    vertical : the axis along which heights are measured.
    sign : +1 when class f lies below, -1 when class g does.
    heights : the boundary over the other axes, at knots from edge to edge or at cell centres.
    at_knots : which of the two.
    """

    vertical: int
    sign: int
    heights: Floats
    at_knots: bool

    def score(self, points: Floats) -> Floats:
        """The vertical distance to the boundary, positive for f. It stays level beyond the cube."""
        across = np.delete(points, self.vertical, axis=1)
        boundary: Floats
        if self.at_knots:
            boundary = np.interp(across[:, 0], np.linspace(0, 1, len(self.heights)), self.heights)
        else:
            boundary = _interpolate(self.heights, across) if self.heights.ndim else self.heights
        return self.sign * (boundary - points[:, self.vertical])


@dataclass(frozen=True, eq=False)
class LevelSet:
    """Class f lies wherever the lattice's values are positive."""

    values: Floats

    def score(self, points: Floats) -> Floats:
        """The interpolated value; beyond the cube, that of its nearest point."""
        return _interpolate(self.values, points)


@dataclass(frozen=True, eq=False)
class HalfSpace:
    """Class f lies on the side of a plane through `centre` that `normal` points to."""

    normal: Floats
    centre: Floats

    def score(self, points: Floats) -> Floats:
        """The distance to the plane, positive for f."""
        return (points - self.centre) @ self.normal


Region = Fragment | LevelSet | HalfSpace

Solver = Callable[[Floats], tuple[Floats, float]]
"""From a field with a vertical last axis to the best heights, in cells, and their gain."""


def lipschitz_solver(slope: float) -> Solver:
    """Boundaries no steeper than `slope`, in one, two or three dimensions."""

    def solve(field: Floats) -> tuple[Floats, float]:
        if field.ndim == 1:
            heights, gain = fragments.best_threshold(field)
        else:
            search = fragments.best_lipschitz if field.ndim == 2 else fragments.best_surface
            heights, gain = search(field, int(min(np.ceil(slope), len(field))))
        return heights.astype(float), gain

    return solve


def curved_solver(slope: float, curvature: float, bend_cost: float) -> Solver:
    """Plane boundaries of bounded slope and curvature; a unit change of slope has this cost."""

    def solve(field: Floats) -> tuple[Floats, float]:
        cells = len(field)
        step = int(min(np.ceil(slope * cells / SEGMENTS), cells))
        bend = int(min(np.ceil(curvature * cells / SEGMENTS**2), 2 * step))
        # Empty rows let a boundary leave through the top or bottom without paying for a bend.
        margin = cells // 8
        padded = np.pad(field, ((0, 0), (margin, margin)))
        cost = bend_cost * cells * SEGMENTS
        knots, gain = fragments.best_curved(padded, SEGMENTS, step, bend, cost)
        return knots.astype(float) - margin, gain

    return solve


def best_fragment(
    field: Floats, solve: Solver, verticals: Sequence[int], signs: Sequence[int]
) -> Fragment:
    """The fragment of least deconvolved risk among these orientations."""
    candidates = []
    for vertical in verticals:
        for sign in signs:
            upright = sign * np.moveaxis(field, vertical, -1)
            # Gains compare across signs once half of the total is taken off.
            half = upright.sum() / 2
            ceiling = fragments.column_gains(upright).max(axis=-1).sum() - half
            candidates.append((ceiling, vertical, sign, upright, half))
    best_gain = -np.inf
    for ceiling, vertical, sign, upright, half in sorted(candidates, key=lambda c: -c[0]):
        if ceiling <= best_gain:  # Even unconstrained columns could not win.
            break
        heights, gain = solve(upright)
        if gain - half > best_gain:
            best_gain = gain - half
            best = Fragment(vertical, sign, heights / len(field), heights.shape != field.shape[1:])
    return best


def without_specks(field: Floats, error: Floats) -> LevelSet:
    """The plug-in set, with every patch that noise could explain given to its surroundings."""
    size = np.abs(field)
    sound = np.zeros(field.shape, bool)
    for side in (field > 0, field < 0):
        patch, count = ndimage.label(side)
        mass = np.bincount(patch[side], size[side], count + 1)
        significant = np.bincount(patch[size > _SIGNIFICANT * error], minlength=count + 1) > 0
        kept = (significant & (mass > _SMALLEST_ISLAND * size.sum())) | (mass == mass.max())
        sound |= side & kept[patch]
    nearest = ndimage.distance_transform_edt(~sound, return_distances=False, return_indices=True)
    # The small addition lets cells with no data at all take a side too.
    return LevelSet((size + 1e-6) * np.sign(field[tuple(nearest)]))


def misses_a_shape(fragment: Fragment, field: Floats, error: Floats) -> bool:
    """Whether a real share of the field, beyond its standard error, contradicts the fragment."""
    centres = (np.indices(field.shape).reshape(field.ndim, -1).T + 0.5) / len(field)
    against = -np.sign(fragment.score(centres)).reshape(field.shape) * field
    return bool(np.maximum(against - error, 0).sum() > _WORTH_FREE_FORM * np.abs(field).sum())


def far_better_plane(region: Region, f: Floats, g: Floats) -> HalfSpace | None:
    """Fisher's plane, if on the noisy points it clearly errs less than half as often as `region`.

    Strongly correlated axes put the classes on thin slanted ridges, which a kernel that is
    aligned with the axes smooths into one. Noisy points favour an uncorrected rule, but only
    slightly, hence the wide margin.
    """
    covariance = np.atleast_2d(np.cov(f.T) + np.cov(g.T))
    normal = np.linalg.pinv(covariance) @ (f.mean(axis=0) - g.mean(axis=0))
    plane = HalfSpace(normal / (np.linalg.norm(normal) or 1), (f.mean(axis=0) + g.mean(axis=0)) / 2)
    kept, straight = (
        (np.mean(rule.score(f) <= 0) + np.mean(rule.score(g) > 0)) / 2 for rule in (region, plane)
    )
    error = np.sqrt(kept * (1 - kept) * (1 / len(f) + 1 / len(g))) / 2
    return plane if kept > 2 * straight + _CLEARLY * error else None


def _interpolate(lattice: Floats, points: Floats) -> Floats:
    position = np.clip(points.T * len(lattice) - 0.5, 0, len(lattice) - 1)
    return ndimage.map_coordinates(lattice, position, order=1, mode="nearest")
