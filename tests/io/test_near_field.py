"""neaSpec's exports, made up in the form of the real ones."""

from itertools import product

import numpy as np
import pytest

from gclass.errors import InputError, MissingAnswerError
from tests.io.samples import AXIS, lines, read, read_spectra

CHANNELS = [f"O{harmonic}{part}" for harmonic in range(6) for part in "AP"]
VALUES = np.random.default_rng(0).uniform(size=(2, 3, len(AXIS), len(CHANNELS))).round(5)
TITLE = "# www.neaspec.com\n# Scan:\t \tFourier Scan\n# Pixel Area (X, Y, Z):\t[px]\t3\t2\t30\n"


def table(rows):
    return "".join("\t".join(map(str, row)) + "\t\n" for row in rows)


def export(rows=2, columns=3, names=("Omega", "Wavenumber")):
    places = product(range(rows), range(columns), range(len(AXIS)))
    body = ([*place, AXIS[place[2]], *VALUES[place]] for place in places)
    return TITLE + table([["Row", "Column", *names, *CHANNELS], *body])


@pytest.mark.parametrize("shape", [(1, 1), (1, 3), (2, 3)])
def test_the_channel_is_asked_for_and_read_at_every_place(shape):
    with pytest.raises(MissingAnswerError) as asked:
        read(export(*shape), "scan.txt")
    assert asked.value.remedies[0].values == tuple(CHANNELS)
    for answer in ("channel", "usual_channel"):
        data = read(export(*shape), "scan.txt", **{answer: "O2P"})
        assert (data.unit, data.channel, data.labels) == ("cm⁻¹", "O2P", None)
        np.testing.assert_allclose(data.axis, AXIS)
        np.testing.assert_allclose(data.values, np.vstack(VALUES[: shape[0], : shape[1], :, 5]))
    if shape != (1, 1):
        places = data.meta[["y position", "x position"]].to_numpy().tolist()
        assert places == list(map(list, np.ndindex(shape))) and len(set(data.groups)) == 1


def test_the_headers_case_does_not_matter():
    np.testing.assert_allclose(read(export().lower(), channel="o2p").values[0], VALUES[0, 0, :, 5])


def test_a_folder_asks_once():
    files = {f"{name}/scan.txt": export(1, 1).encode() for name in ("a", "b")}
    with pytest.raises(MissingAnswerError):
        read_spectra(files)
    assert len(read_spectra(files, channel="O2A")) == 2


def test_a_scan_that_was_stopped_is_refused_by_its_line():
    with pytest.raises(InputError, match="line 155: this spectrum is cut short"):
        read(lines(export(), lambda each: each[:-4]), "scan.txt", channel="O2A")


def test_interferograms_are_refused():
    runs = ([0, 0, 0, name, *VALUES[0, 0, :, 0]] for name in ("M", *CHANNELS))
    old = table([["Row", "Column", "Run", "Channel", *range(len(AXIS))], *runs])
    for content in (export(names=("Run", "Depth")), old):
        with pytest.raises(InputError, match="interferograms, not spectra"):
            read(content, "scan.txt")
