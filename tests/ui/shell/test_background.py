import threading

import pytest
from streamlit.testing.v1 import AppTest

from gclass.errors import InputError
from gclass.project.result_files import wait_for_writing
from gclass.project.results import Results
from tests.ui.visitors import arrived


class Work:
    """Doubles a number once it is let go, and notes each start and each end."""

    def __init__(self):
        self.may_end, self.started, self.ended = threading.Event(), [], []

    def doubled(self, number, progress):
        self.started.append(number)
        while not self.may_end.wait(0.005):
            progress(0.5)
        progress(1.0)
        if number < 0:
            raise InputError("No negatives.")
        self.ended.append(number)
        return 2 * number


def page(work):
    import streamlit as st

    from gclass.ui.shell.background import arriving, redrawn_on_arrival
    from gclass.ui.shell.cache import cached
    from gclass.ui.shell.failures import explained

    with redrawn_on_arrival():
        number = st.number_input("Number", value=1)
        if st.checkbox("Wait"):
            work.may_end.set()
            st.text(cached(work.doubled, number, label="Doubling"))
        with arriving("Doubling"), explained():
            st.text(cached(work.doubled, number, label="Doubling"))
        st.markdown("The rest")


@pytest.fixture
def work():
    yield (held := Work())
    held.may_end.set()


@pytest.fixture
def app(work):
    return AppTest.from_function(page, args=(work,), default_timeout=60).run()


def test_the_rest_is_drawn_first_and_outdated_work_is_abandoned(app, work):
    assert not app.text and app.get("progress") and app.markdown[0].value == "The rest"
    app.run().number_input[0].set_value(4).run()
    work.may_end.set()
    assert arrived(app).text[0].value == "8" and not app.get("progress")
    assert (work.started, work.ended) == ([1, 4], [4])
    assert arrived(app.number_input[0].set_value(1).run()).text[0].value == "2"


def test_a_page_that_needs_the_result_waits_for_the_same_job(app, work):
    assert [text.value for text in app.checkbox[0].check().run().text] == ["2", "2"]
    assert work.started == [1]


def test_a_refusal_arrives_in_the_results_place_and_is_not_tried_again(app, work):
    app.number_input[0].set_value(-1).run()
    work.may_end.set()
    assert "No negatives" in arrived(app).run().warning[0].value
    assert work.started == [1, -1]


MAY_END = threading.Event()


def slow_secret():
    MAY_END.wait()
    return "of a removed patient"


def test_a_result_that_ends_after_clearing_is_kept_nowhere(tmp_path):
    results = Results(tmp_path / "results")
    job = results.start("name", lambda _: results(slow_secret), slow_secret)
    assert not job.wait(0.1)
    results.clear()
    MAY_END.set()
    assert job.wait(60)
    wait_for_writing()
    assert not results.at_hand(slow_secret) and not results.running(slow_secret)
    assert not any(tmp_path.iterdir())
