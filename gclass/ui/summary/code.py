"""The Python that reproduces the Summary page."""

from gclass.analysis.reproduce import constructor
from gclass.analysis.settings import MOST_ACCURATE
from gclass.ui.shell.state import Workspace
from gclass.ui.summary.rules import FDR_RULE

_CODE = """
from dataclasses import replace

aims = {aims}
for rule in {rules}:
    error = gclass.validate_by_sample(raw, replace(settings, rule=rule), aims).error
    print(f"{{rule}}: {{error.value:.1%}} (95% interval {{error.low:.1%}} to {{error.high:.1%}})")
print(f"guessing: {{1 - 1 / len(data.classes):.1%}}")

evidence = gclass.{evidence}
print(evidence, *gclass.findings(data), sep="\\n")
"""


def summary_code(space: Workspace) -> str:
    """What follows the preamble."""
    bands, tests = "evidence_bands(data, pair, settings).table()", "feature_tests(data, pair)"
    return _CODE.format(
        aims=constructor(space.aims),
        rules=(MOST_ACCURATE, FDR_RULE),
        evidence=bands if space.data.is_curve else tests,
    )
