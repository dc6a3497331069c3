"""The analysis report says what was done, and no more."""

import html
import re

import gclass
from tests.cohorts import patient_cohort

DATA = patient_cohort(patients=12, curves=3, gap=2.5)
WORDS = "{:.1%} (95% interval {:.1%} to {:.1%})"


def text(page):
    words = re.sub(r"<script.*?</script>|<[^>]+>", " ", page, flags=re.DOTALL)
    return " ".join(html.unescape(words).split())


def test_it_holds_the_figures_by_sample_and_the_methods_that_gave_them():
    settings = gclass.Settings("linear", 0.2, preparation=gclass.Preparation(smooth=5))
    aims = gclass.Aims({"ill": 0.1}, "ill", 0.8)
    page = gclass.analysis_report(DATA, settings, aims=aims, hold_out="site", covariates=["age"])
    said, direct = text(page), gclass.validate_by_sample(DATA, settings, aims)
    across = gclass.validate_by_sample(DATA, settings, aims, hold_out="site")
    for expected in (
        "Linear FDR rule, balanced error by sample, at the target: " + WORDS.format(*direct.error),
        f"{direct.classes['ill'].ppv:.0%}",
        "Across site, balanced, by sample: " + WORDS.format(*across.error),
        "72 curves of 16 points from 24 samples",
        "Savitzky–Golay filter of 5 points [1]",
        "linear FDR rule on db4 wavelet coefficients",
        "The stated prevalences are ill 10%, well 90%",
        "logistic regression on age alone",
        "as in the statement [3]",
        "PLS-DA",
    ):
        assert expected in said
    assert said.index("12d, 23b") < said.index("For the authors to add")
    assert not any(name in page for name in set(DATA.groups))


def test_it_claims_nothing_that_was_not_done():
    data = patient_cohort(patients=6, curves=1)
    bare = gclass.Dataset(data.values, labels=data.labels)
    said = text(gclass.analysis_report(bare, gclass.Settings("linear", 1e-8)))
    for absent in ("stayed in one fold", "Across batches", "stated prevalences", "by simulation"):
        assert absent not in said
    assert said.index("12d, 23b") > said.index("For the authors to add")
