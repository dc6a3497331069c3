"""Holds a page's "Reproduce in Python" equal to its screen."""

import io
import re
from contextlib import redirect_stdout

_NUMBER = re.compile(r"\d[\d,]*(?:\.\d+)?(?:e[-+]?\d+)?")


def run_code(app, data=None):
    """What the page's Python prints, and the names that it leaves. `data` stands for the files."""
    code, names = app.code[-1].value, {"given": data}
    if data is not None:
        code = re.sub(r"(?m)^data = gclass\..*", "data = given", code, count=1)
    with redirect_stdout(io.StringIO()) as printed:
        exec(code, names)
    return printed.getvalue(), names


def assert_reproduced(app, data=None):
    """Each headline's numbers, and then those under it, stand in that order in one printed line."""
    printed, names = run_code(app, data)
    lines = [_NUMBER.findall(line) for line in printed.splitlines()]
    for metric in app.metric:
        shown = _NUMBER.findall(metric.value)
        if shown:
            shown += _NUMBER.findall(metric.proto.delta_description)
            assert any(_in_order(shown, line) for line in lines), (metric.label, shown, printed)
    return printed, names


def _in_order(wanted, numbers):
    rest = iter(numbers)
    return all(number in rest for number in wanted)
