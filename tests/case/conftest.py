import pytest

import gclass
from tests.case.cohorts import peak_cohort


@pytest.fixture(scope="session")
def model():
    return gclass.fit_model(peak_cohort(), gclass.Settings("linear"))


@pytest.fixture(scope="session")
def brain():
    return gclass.example("brain")


@pytest.fixture(scope="session")
def brain_model(brain):
    return gclass.fit_model(brain, gclass.Settings("linear", 0.05))
