"""The curves of many files as one set on one axis."""

from collections import Counter
from collections.abc import Callable, Hashable
from dataclasses import replace

import numpy as np

from gclass.dataset import SOURCE_AXIS, X_POSITION, axis_gaps
from gclass.errors import InputError
from gclass.io import limits
from gclass.io.assemble.ordinates import on_one_scale
from gclass.io.assemble.shifting import shifted
from gclass.io.tables.gaps import LONG_GAPS, SHORT_POINTS, SHORT_SHARE
from gclass.io.tables.part import Part, Roster
from gclass.io.tables.reach import STUNTED, are_few, covers, not_covering, stunted
from gclass.notes import Note
from gclass.types import Bools, Floats
from gclass.words import listed

# Axes whose points differ by less than this share of a step are one grid, written twice.
JITTER = 0.01

# Why a part was set aside, by its `id`.
Reasons = dict[int, str]


def combine(parts: list[Part], onto: tuple[float, ...] | None = None) -> Part:
    """All the parts of the prevailing kind; the roster says why the others were set aside."""
    if len(parts) == 1:
        return parts[0]
    every = parts = on_one_scale(parts)
    notes: list[str] = []
    reasons: Reasons = {}
    parts = _prevailing(parts, _kind, "they hold another kind of data", reasons)
    features: tuple[str, ...] | None
    usual_axis = None
    if not parts[0].is_curve:
        blocks, features = _shared_features(parts, notes)
        axis = np.arange(1.0, len(features) + 1)
    else:
        parts = _finished(_without_peak_lists(parts, reasons), reasons)
        parts = _covering(parts, onto, reasons) if onto else parts
        units = Counter(part.unit for part in parts if part.unit)
        unit = max(units, key=units.__getitem__, default="")
        parts = _prevailing(parts, lambda p: p.unit or unit, "their unit differs", reasons)
        stated = Counter(part.ordinate for part in parts if part.ordinate)
        usual = max(stated, key=stated.__getitem__, default="")
        why = f"their values measure different things ({' and '.join(stated)})"
        parts = _prevailing(parts, lambda part: part.ordinate or usual, why, reasons)
        if not parts[0].has_axis:
            why = "their length differs, and they have no axis"
            parts = _prevailing(parts, lambda part: len(part.axis), why, reasons)
        parts = parts if _one_grid(parts) else _unbroken(parts, onto, reasons)
        if _one_grid(parts):
            axis, features = parts[0].axis, None
        elif onto and parts[0].has_axis and _cover(parts, onto).all():
            # By way of a shared axis, a case's values would depend on the rest of its batch.
            axis, features = _outside_gaps(np.array(onto), parts), None
        else:
            parts = _overlapping(parts, reasons)
            axis, features = _common_axis(parts, notes), None
            usual_axis = _usual_axis(parts, axis)
        limits.check_values("The source", sum(len(part) for part in parts) * len(axis))
        blocks = [_on_axis(part, axis, is_case=bool(onto)) for part in parts]
    rosters = [
        _set_aside(p.roster, reasons[id(p)]) if id(p) in reasons else p.roster for p in every
    ]
    roster = Roster.joined(rosters)
    # A column that only the set-aside files have must not sway the guesses.
    known = {name.casefold() for part in parts for name in part.roster.columns}
    columns = {name: cells for name, cells in roster.columns.items() if name.casefold() in known}
    if features is None and not _one_grid(parts):
        own = [
            r.columns.get(SOURCE_AXIS, [_extent(p)] * len(r.files))
            for p, r in zip(every, rosters, strict=True)
        ]
        columns[SOURCE_AXIS] = np.concatenate(own)
    return replace(
        parts[0],
        roster=replace(roster, columns=columns),
        values=np.concatenate(blocks),
        axis=axis,
        unit=next((part.unit for part in parts if part.unit), ""),
        ordinate=next((part.ordinate for part in parts if part.ordinate), ""),
        features=features,
        acquisitions=tuple(a for part in parts for a in part.acquisitions or ()) or None,
        notes=_gathered_notes(parts),
        usual_axis=usual_axis,
        simulated=any(part.simulated for part in parts),
        label_column=next((part.label_column for part in parts if part.label_column), None),
    ).noted(*notes)


def _set_aside(roster: Roster, reason: str) -> Roster:
    """A map is one sample, and is set aside as one."""
    roster = roster.take(np.array([0])) if X_POSITION in roster.columns else roster
    return replace(roster, reasons=np.full(len(roster.files), reason))


def _extent(part: Part) -> str:
    return f"{part.axis[0]:.6g} to {part.axis[-1]:.6g}, {len(part.axis)} points"


def _kind(part: Part) -> tuple[bool, bool, bool]:
    return part.acquisitions is not None, part.is_curve, part.has_axis


def _prevailing(
    parts: list[Part], trait: Callable[[Part], Hashable], why: str, reasons: Reasons
) -> list[Part]:
    curves: Counter[Hashable] = Counter()
    for part in parts:
        curves[trait(part)] += len(part)
    (usual, count), *others = curves.most_common()
    if others and others[0][1] == count:
        rivals = [next(p.name for p in parts if trait(p) == t) for t in (usual, others[0][0])]
        raise InputError(f"{listed(rivals)} cannot be combined: {why}. Load them separately.")
    return _keep(parts, [trait(part) == usual for part in parts], why, reasons)


def _keep(parts: list[Part], kept: list[bool], why: str, reasons: Reasons) -> list[Part]:
    return _without(parts, ~np.array(kept), f"Set aside because {why}", reasons)


def _title(part: Part) -> str:
    """The file's name, and the curve's own where it has one."""
    own = [str(cells[0]) for cells in part.roster.columns.values() if len(cells) == 1]
    return " ".join([part.name, *own[:1]])


def _without_peak_lists(parts: list[Part], reasons: Reasons) -> list[Part]:
    """A few points at uneven distances are picked peaks, with nothing known between them."""
    usual = np.quantile([len(part.axis) for part in parts], 0.5, method="higher")

    def is_list(axis: Floats) -> bool:
        return 2 < len(axis) < usual / 4 and (steps := np.diff(axis)).max() > 1.5 * steps.min()

    why = "they list a few peaks, not a whole spectrum"
    return _keep(parts, [not is_list(part.axis) for part in parts], why, reasons)


def _finished(parts: list[Part], reasons: Reasons) -> list[Part]:
    """Without the files that fell back on a raw reading, where others' result was read."""
    results = {part.channels.chosen for part in parts if part.channels and part.channels.is_result}
    kept = [not (results and part.channels and part.channels.is_raw) for part in parts]
    return _keep(
        parts, kept, f"they have only raw readings, not {listed(sorted(results))}", reasons
    )


def _unbroken(parts: list[Part], onto: tuple[float, ...] | None, reasons: Reasons) -> list[Part]:
    """Without the parts that lack a long stretch of most, or of a model: it would be invented."""
    axes = [np.array(onto)] if onto else [part.axis for part in parts]
    gaps = np.array([_longest_gap(part.axis) for part in parts])

    def is_broken(low: float, high: float) -> bool:
        inside = (np.searchsorted(axis, high) - np.searchsorted(axis, low) for axis in axes)
        return bool(2 * sum(count > SHORT_POINTS + 1 for count in inside) > len(axes))

    broken = {gap: is_broken(*gap) for gap in set(map(tuple, gaps.tolist())) if gap[1] > gap[0]}
    lost = np.array([broken.get(tuple(gap), False) for gap in gaps.tolist()])
    return _without(parts, lost & ~lost.all(), LONG_GAPS, reasons)


def _outside_gaps(axis: Floats, parts: list[Part]) -> Floats:
    """Less a long stretch that the parts lack, so that the model can tell whether it needs that."""
    for low, high in (_longest_gap(part.axis) for part in parts):
        inside = (axis > low) & (axis < high)
        axis = axis[~inside] if inside.sum() > SHORT_POINTS else axis
    return axis


def _longest_gap(axis: Floats) -> Floats:
    """Its ends, if it is too long to interpolate; else zeros."""
    steps = np.diff(axis)
    if not len(steps) or steps.max() <= SHORT_SHARE * np.ptp(axis):
        return np.zeros(2)
    is_long = steps.max() > (SHORT_POINTS + 1.5) * np.median(steps)
    return axis[steps.argmax() :][:2] * is_long


def _usual_axis(parts: list[Part], overlap: Floats) -> Floats | None:
    usual = sorted(parts, key=lambda part: np.ptp(part.axis))[len(parts) // 2].axis
    odd = np.repeat([not _same_grid(usual, p.axis) for p in parts], [len(p) for p in parts])
    step = float(np.ptp(usual)) / len(usual)
    is_cut = not covers(overlap[:1], overlap[-1:], usual.tolist(), step)[0]
    return usual if is_cut and are_few(odd) else None


def _ends(parts: list[Part]) -> Floats:
    return np.array([(part.axis[0], part.axis[-1]) for part in parts]).T


def _cover(parts: list[Part], needed: tuple[float, ...]) -> Bools:
    lows, highs = _ends(parts)
    return covers(lows, highs, needed, (highs - lows) / [len(part.axis) for part in parts])


def _covering(parts: list[Part], needed: tuple[float, ...], reasons: Reasons) -> list[Part]:
    """The parts that reach both ends of a model's axis. If none does, the model says so."""
    kept = _cover(parts, needed)
    return _without(parts, ~kept & kept.any(), not_covering(needed), reasons)


def _without(parts: list[Part], lost: Bools, reason: str, reasons: Reasons) -> list[Part]:
    reasons |= {id(part): reason for part, gone in zip(parts, lost, strict=True) if gone}
    return [part for part, gone in zip(parts, lost, strict=True) if not gone]


def _overlapping(parts: list[Part], reasons: Reasons) -> list[Part]:
    """The parts less any whose range would cost the others much of theirs."""
    lows, highs = _ends(parts)
    if len(parts) > 2:
        low, high = np.median(lows), np.median(highs)
        enough = np.minimum(highs, high) - np.maximum(lows, low) >= 0.5 * (high - low)
        if enough.mean() > 0.5:
            why = "they cover under half of the others' range"
            parts, lows, highs = (
                _keep(parts, enough.tolist(), why, reasons),
                lows[enough],
                highs[enough],
            )
    if lows.max() >= highs.min():
        late, early = parts[lows.argmax()], parts[highs.argmin()]
        raise InputError(
            f"The axes do not overlap: {_title(early)} ends at {highs.min():.6g} and "
            f"{_title(late)} starts at {lows.max():.6g}. Load curves of one range and unit."
        )
    sizes = [len(part) for part in parts]
    step = float(np.median((highs - lows) / [len(part.axis) for part in parts]))
    short = stunted(lows.repeat(sizes), highs.repeat(sizes), step)[np.cumsum(sizes) - 1]
    return _without(parts, short, STUNTED, reasons)


def _one_grid(parts: list[Part]) -> bool:
    return all(_same_grid(parts[0].axis, part.axis) for part in parts)


def _same_grid(first: Floats, second: Floats) -> bool:
    return len(first) == len(second) and bool(
        first.tobytes() == second.tobytes()
        or np.abs(first - second).max() <= JITTER * np.ptp(first) / len(first)
    )


def _common_axis(parts: list[Part], notes: list[str]) -> Floats:
    axes = [part.axis for part in parts]
    if _one_grid(parts):
        return axes[0]
    low, high = max(axis[0] for axis in axes), min(axis[-1] for axis in axes)
    slack = JITTER * float(np.ptp(axes[0])) / len(axes[0])
    inside = [axis[(axis >= low - slack) & (axis <= high + slack)] for axis in axes]
    aligned = all(_same_grid(inside[0], axis) for axis in inside) if len(inside[0]) > 1 else False
    common = inside[0] if aligned else _even_overlap(inside, low, high, slack)
    widest = min(axis[0] for axis in axes), max(axis[-1] for axis in axes)
    shortest = [
        part.name
        for part in parts
        if part.axis[0] == low > widest[0] or part.axis[-1] == high < widest[1]
    ]
    cause = f" The shortest: {listed(shortest)}." if shortest else ""
    notes.append(
        f"The axes differ, so the curves were {'cut' if aligned else 'resampled'} to their "
        f"overlap, {low:.6g}–{high:.6g} ({len(common):,} points).{cause}"
    )
    return common


def _even_overlap(axes: list[Floats], low: float, high: float, slack: float) -> Floats:
    """Evenly spaced points, but for the gaps that all the axes have."""
    edges, gaps = np.array([low, high]), [axis_gaps(axis) for axis in axes]
    if len(set(map(len, gaps))) == 1:
        starts = np.min([axis[at] for axis, at in zip(axes, gaps, strict=True)], axis=0)
        ends = np.max([axis[at + 1] for axis, at in zip(axes, gaps, strict=True)], axis=0)
        broken = np.r_[low, np.column_stack([starts, ends]).ravel(), high]
        edges = broken if np.all(np.diff(broken) > 0) else edges
    pieces = []
    for start, end in edges.reshape(-1, 2):
        counts = [np.sum((axis >= start - slack) & (axis <= end + slack)) for axis in axes]
        pieces.append(np.linspace(start, end, max(2, int(np.median(counts)))))
    return np.concatenate(pieces)


def _on_axis(part: Part, axis: Floats, *, is_case: bool) -> Floats:
    if _same_grid(axis, part.axis):
        return part.values
    if is_case:
        # As a model moves a lone case, so that a batch changes no verdict.
        return np.array([np.interp(axis, part.axis, curve) for curve in part.values])
    start = int(np.abs(part.axis - axis[0]).argmin())
    if _same_grid(axis, part.axis[start : start + len(axis)]):
        return part.values[:, start : start + len(axis)]
    if np.iscomplexobj(part.values):
        real, imaginary = (
            shifted(v, part.axis, axis) for v in (part.values.real, part.values.imag)
        )
        return real + 1j * imaginary
    return shifted(part.values, part.axis, axis)


def _shared_features(parts: list[Part], notes: list[str]) -> tuple[list[Floats], tuple[str, ...]]:
    places = [{n: c for c, n in enumerate(part.features or ())} for part in parts]
    counts = Counter(name for own in places for name in own)
    shared = tuple(name for name, count in counts.items() if 2 * count > len(parts))
    if not shared:
        names = listed(part.name for part in parts)
        raise InputError(f"{names} have no features in common. Load them separately.")
    if len(shared) < len(counts):
        rare = listed(name for name, count in counts.items() if 2 * count <= len(parts))
        notes.append(f"Set aside features that half of the files or more lack: {rare}.")
    if any(counts[name] < len(parts) for name in shared):
        notes.append("Features that a file lacks will be imputed inside each fold.")
    limits.check_values("The source", sum(len(part) for part in parts) * len(shared))
    blocks = [
        np.pad(part.values, ((0, 0), (0, 1)), constant_values=np.nan)[
            :, [own.get(name, -1) for name in shared]
        ]
        for part, own in zip(parts, places, strict=True)
    ]
    return blocks, shared


def _gathered_notes(parts: list[Part]) -> tuple[Note, ...]:
    """Each note once, with the files that it is about."""
    files: dict[Note, dict[str, None]] = {}
    for part in parts:
        for note in part.notes:
            files.setdefault(note, {})[part.name] = None
    every = len({part.name for part in parts})
    return tuple(
        n if len(names) == every else n.about(listed(names, 3)) for n, names in files.items()
    )
