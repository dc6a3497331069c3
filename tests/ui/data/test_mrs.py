import numpy as np

from tests.ui.charts import charts


def test_the_phase_sliders_turn_the_ticked_spectrum_only(open_page):
    app = open_page("data", data_view="MR quality and phase")
    assert len(app.dataframe[0].value) == 73
    assert "with your settings" not in next(iter(charts(app).values()))

    app.session_state["mrs_ticked"] = "sim005"
    app.run().main.slider[0].set_value(40.0).run()
    space = app.session_state["workspace"]
    assert space.raw.ids[np.any(space.raw.values != space.loaded.values, axis=1)] == ["sim005"]
    assert "with your settings" in next(iter(charts(app).values()))

    app.toggle("mrs_magnitude").set_value(True).run()
    assert app.session_state["workspace"].settings.preparation.magnitude
    assert app.main.slider[0].disabled
    assert not app.error

    app.toggle("mrs_magnitude").set_value(False).run()
    app.switch_page("../../pages/case.py").run()
    app.selectbox(key="case_pick_Or a cohort member").set_value("sim005").run()
    assert app.main.slider[0].value == 40
    assert any("Phased by hand" in caption.value for caption in app.caption)
