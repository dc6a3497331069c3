from dataclasses import replace

import numpy as np

import gclass
from gclass.analysis.naming import error_name, sample_count

CURVES = gclass.Dataset(np.eye(6), labels=list("ababab"))


def test_the_unit_is_the_word_of_the_column_that_holds_the_groups():
    people = list("ppqqrr")
    data = replace(CURVES, groups=people, meta={"Speaker ID": people, "patient age": [1] * 6})
    assert sample_count(data) == "3 speakers"
    assert error_name(data, by_sample=True) == "balanced error by speaker"
    assert error_name(data, by_sample=False) == "balanced error by curve"


def test_a_column_that_only_mentions_patients_names_no_unit():
    data = replace(CURVES, groups=list("ppqqrr"), meta={"patient age": [1, 2, 3, 1, 2, 3]})
    assert sample_count(data) == "3 samples"


def test_without_replicates_there_is_one_unit():
    for data, unit in ((CURVES, "curve"), (gclass.example("brain"), "patient")):
        names = {error_name(data, by_sample=each) for each in (False, True)}
        assert names == {f"balanced error by {unit}"}
