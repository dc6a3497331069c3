"""JCAMP-DX's compressions, each of which must give the same ten values."""

import pytest

from gclass.errors import InputError
from tests.io.samples import read

HEAD = (
    "##TITLE={title}\n##JCAMP-DX=4.24 $$ comment\n##X_UNITS=NANOMETERS\n##FIRSTX=1\n##LASTX=10\n"
    "##YFACTOR=0.5\n##NPOINTS=10\n##XYDATA=(X++(Y..Y))\n{lines}\n##END=\n"
)
VALUES = [value / 2 for value in (1, 2, 3, 3, 2, 1, 0, -1, -2, -13)]
FORMS = {
    "fixed": "1 1 2 3 3 2\n6 1 0 -1 -2 -13",
    "exponents": "1 1.0E+00 2.0E+00 3 3 2\n6 1 0 -1 -2 -1.3E+01",
    "packed": "1+1+2+3+3+2+1+0-1-2-13",
    "squeezed": "1ABCCBA@aba3",
    "squeezed with repeats": "1ABCTBA@aba3",
    "differences": "1AJJ%j\n5Bjjjjj1\n10a3",
    "differences with repeats": "1AJT%jWj1\n10a3",
    "differences, then squeezed": "1AJJCjj@aba3",
}


def jcamp(lines, title="a"):
    return HEAD.format(title=title, lines=lines)


@pytest.mark.parametrize("form", FORMS)
def test_each_compression(form):
    data = read(jcamp(FORMS[form]), "t.dx")
    assert (data.values.tolist(), data.axis.tolist(), data.unit) == (
        [VALUES],
        [*range(1, 11)],
        "nm",
    )


def test_a_compound_file_gives_each_spectrum_by_title():
    blocks = jcamp(FORMS["fixed"], "first") + jcamp(FORMS["differences"], "second")
    data = read(f"##TITLE=both\n##DATA TYPE=LINK\n##BLOCKS=2\n{blocks}##END=\n", "t.jdx")
    assert (data.ids.tolist(), data.values.tolist()) == (["first", "second"], [VALUES, VALUES])


@pytest.mark.parametrize(
    ("lines", "message"),
    [("1AJJ%j\n5Cjjjjj1", "own check"), ("1 1 2 3", "promises 10"), ("1As99999999999", "promises")],
)
def test_a_file_that_fails_its_own_checks_is_refused(lines, message):
    with pytest.raises(InputError, match=message):
        read(jcamp(lines), "t.jdx")
