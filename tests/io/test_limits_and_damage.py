"""Input past a limit is refused before it is loaded, and damage never gives a traceback."""

import gzip
import pickle
import struct
import tracemalloc
from contextlib import contextmanager, suppress

import numpy as np
import openpyxl
import pytest
from scipy.io import savemat

import gclass
from gclass.errors import GclassError, InputError, LimitError
from gclass.io import limits
from tests.io.samples import (
    AXIS,
    LABELS,
    VALUES,
    csv,
    long,
    pairs,
    read,
    saved,
    turned,
    wide,
    workbook,
    zipped,
)
from tests.io.test_jcamp import FORMS, jcamp


@contextmanager
def refused_in_little_memory(limit):
    tracemalloc.start()
    try:
        with pytest.raises(LimitError, match=limit):
            yield
        assert tracemalloc.get_traced_memory()[1] < 60e6
    finally:
        tracemalloc.stop()


def test_a_file_over_400_mb(tmp_path):
    with (tmp_path / "big.csv").open("wb") as file:
        file.truncate(401 * 2**20)
    with refused_in_little_memory("400 MB"):
        gclass.read(tmp_path / "big.csv")


def test_an_archive_that_unpacks_to_over_2_gb():
    content = bytearray(zipped({"a.csv": "1,2"}))
    struct.pack_into("<I", content, content.rindex(b"PK\x01\x02") + 24, 3 * 2**30)
    with refused_in_little_memory("2 GB"):
        read(bytes(content), "t.zip")


def test_an_archive_of_over_20000_files():
    content = zipped({f"{number}.txt": "" for number in range(20_001)})
    with refused_in_little_memory("20,000 files"):
        read(content, "t.zip")


def test_a_gzip_file_is_unpacked_no_further_than_the_limit(monkeypatch):
    monkeypatch.setattr(limits, "UNPACKED_BYTES", 2**20)
    content = gzip.compress(bytes(2**23)) * 16
    with refused_in_little_memory("GB unpacked"):
        read(content, "t.csv.gz")


def far_corner_workbook():
    book = openpyxl.Workbook()
    book.active["A1"], book.active["XFD1048576"] = 1, 2
    return saved(book.save)


def promised_array():
    header = {"descr": "<f8", "fortran_order": False, "shape": (20_000, 6_000)}
    return saved(np.lib.format.write_array_header_1_0, d=header)


@pytest.mark.parametrize(
    ("name", "make"),
    [
        ("t.csv", lambda: "1," * 20_000 + "\n1" * 20_000),
        ("t.xlsx", far_corner_workbook),
        ("t.npy", promised_array),
        ("t.npz", lambda: zipped({"X.npy": promised_array()})),
        ("t.jdx", lambda: jcamp("1A").replace("=10\n##XY", "=999999999\n##XY")),
    ],
)
def test_over_100_million_values(name, make):
    content = make()
    with refused_in_little_memory("100 million"):
        read(content, name)


class Trap:
    def __reduce__(self):
        return pytest.fail, ("the pickle was loaded",)


@pytest.mark.parametrize("name", ["t.npy", "t.npz", "t.pkl", "t.csv"])
def test_pickles_are_never_loaded(name):
    trap = np.array([Trap()])
    content = {"t.npy": saved(np.save, arr=trap), "t.npz": saved(np.savez, X=VALUES, y=trap)}
    with pytest.raises(InputError):
        read(content.get(name, pickle.dumps(trap)), name)


def test_a_missing_path_or_an_empty_folder_is_named(tmp_path):
    for path in (tmp_path / "absent.csv", tmp_path):
        with pytest.raises(InputError, match=path.name):
            gclass.read(path)


VALID = {
    "wide.csv": csv(wide(patient=list("aabbccddeeff")).iloc[:, :12], quoting=2).encode(),
    "columns.csv": turned().replace(",", ";").replace(".", ",").encode(),
    "long.csv": csv(long()[:96]).encode(),
    "pairs.txt": b"XUNITS\t1/CM\nXYDATA\n" + pairs(VALUES[0]).encode("ascii"),
    "ucr.txt": saved(np.savetxt, X=np.c_[[1, 2] * 6, VALUES[:, :9]], fmt="%8.2f"),
    "t.jdx": jcamp(FORMS["differences with repeats"]).encode(),
    "t.xlsx": workbook(data=(wide(), {})),
    "t.npz": saved(np.savez, X=VALUES[:, :3], y=LABELS, axis=AXIS[:3]),
    "t.npy": saved(np.save, arr=VALUES[:3, :4]),
    "t.mat": saved(savemat, mdict={"X": VALUES[:, :3], "y": LABELS, "axis": AXIS[:3]}),
    "t.zip": zipped(
        {"a/1.txt": pairs(VALUES[0]), "b/2.txt": pairs(VALUES[1]), "labels.csv": "1,x"}
    ),
}


def test_a_matlab_element_of_unknown_type_does_not_crash_the_process():
    content = bytearray(VALID["t.mat"])
    content[content.index(struct.pack("<II", 9, 36 * 8))] = 99
    with pytest.raises(InputError, match="damaged"):
        read(bytes(content), "t.mat")


@pytest.mark.parametrize("options", [{"do_compression": True}, {"format": "4"}])
def test_other_matlab_formats(options):
    data = read(saved(savemat, mdict={"X": VALUES, "axis": AXIS}, **options), "t.mat")
    np.testing.assert_array_equal(data.values, VALUES)


INSERTS = [*(bytes([mark]) for mark in b'\n\r\t,;" #-.e0\0\xff'), b"inf", b"1e999", b"2j", b"label"]


def damaged(content, rng):
    for _ in range(rng.integers(1, 6)):
        start, end = sorted(rng.integers(0, len(content) + 1, 2))
        content = [
            content[:end],
            content[start:],
            content[:start] + content[end:],
            content[:end] + content[start:],
            content[:start] + rng.bytes(1) + content[start + 1 :],
            content[:start] + INSERTS[rng.integers(len(INSERTS))] + content[start:],
        ][rng.choice(6, p=[0.1, 0.05, 0.1, 0.05, 0.3, 0.4])]
    return content


@pytest.mark.parametrize("name", VALID)
def test_damage_gives_a_sound_data_set_or_a_gclass_error(name):
    read(VALID[name], name)
    rng = np.random.default_rng(0)
    for _ in range(40):
        with suppress(GclassError):
            data = read(damaged(VALID[name], rng), name)
            assert np.isfinite(data.axis).all() and len(set(data.ids)) == len(data)
            assert np.isfinite(data.values).all() or not data.is_curve
