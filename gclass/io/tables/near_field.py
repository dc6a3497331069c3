"""neaSpec's tables: a line for each place and wavenumber, and a column for each optical channel."""

import re
from dataclasses import replace

import numpy as np

from gclass.dataset import X_POSITION, Y_POSITION
from gclass.errors import InputError
from gclass.io.options import EVERY_TABLE, ReadOptions, question
from gclass.io.tables.channels import choose_channel
from gclass.io.tables.part import Part, make_part
from gclass.io.text.grid import Grid

# The amplitude or phase at a harmonic of the tip's tapping.
_OPTICAL = re.compile(r"O\d[AP]")
_PLACES = {"Column": X_POSITION, "Row": Y_POSITION}
_AXIS = "Wavenumber"
_WIDEST = 64
# The older .nea files have a line for each channel of each run of the mirror.
_OLD_HEADER = ["Row", "Column", "Run", "Channel"]


def read_near_field(table: Grid, top: int, options: ReadOptions) -> list[Part] | None:
    """One channel's spectrum at each place, or None for any other table."""
    header = [title.title() for title in table.text(top - 1, slice(_WIDEST)).tolist()]
    body = table.rows(slice(top, None))
    names = list(filter(_OPTICAL.fullmatch, header))
    is_old = header[:4] == _OLD_HEADER and any(map(_OPTICAL.fullmatch, body.column(3)[:20]))
    if is_old or (names and {*_PLACES, "Depth"} <= set(header) and _AXIS not in header):
        raise InputError(
            f"{body.name} holds neaSpec interferograms, not spectra. Export the spectra, which "
            "have a Wavenumber column."
        )
    if len(names) < 2 or _AXIS not in header:
        return None
    if options.channel is None and options.usual_channel not in names:
        doubt = f"{body.name} has an amplitude (A) and a phase (P) for each harmonic."
        raise question(doubt, "channel", names)

    def numbers(titles: list[str]) -> np.ndarray:
        return body.numbers[:, [header.index(title) for title in titles]].real

    titles = [title for title in _PLACES if title in header]
    places, axis, values = numbers(titles), numbers([_AXIS])[:, 0], numbers(names)
    starts = np.append(0, np.flatnonzero(np.diff(places, axis=0).any(axis=1)) + 1)
    points = np.append(starts, len(body))[1]
    odd = (axis != np.resize(axis[:points], len(axis))) | body.is_word.any(axis=1)
    odd[starts] |= np.diff(starts, append=len(body)) != points
    if odd.any():
        raise InputError(
            f"{body.name}, line {body.lines[odd.argmax()]}: this spectrum is cut short, or has "
            "other wavenumbers than the first, or a word among its values. Export it again."
        )
    kept, channels = choose_channel(body.name, names, axis[:points], values[:points], options)
    curves = values[:, kept].T.reshape(-1, points)
    columns = {
        _PLACES[title]: np.tile(body.text(starts, header.index(title)), kept.sum())
        for title in (titles if len(starts) > 1 else ())
    }
    if options.channel == EVERY_TABLE:
        columns["id"] = np.repeat(names, len(starts))
    part = make_part(body.name, curves, options, axis=axis[:points], unit="cm⁻¹", columns=columns)
    return [replace(part, channels=channels)]
