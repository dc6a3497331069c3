import numpy as np
import pytest
from playwright.sync_api import expect

from gclass import theory
from gclass.lessons import angle, high_dimension, quadratic
from tests.browser.harness import SCREEN, chart_data, go_to, settle, slide


def numbers(page):
    return page.get_by_test_id("stMetricValue").all_inner_texts()


@pytest.mark.parametrize(
    ("path", "presets", "chart", "control"),
    [
        ("/angle", angle.PRESETS, "bounds", "Offset"),
        ("/high_dimension", high_dimension.PRESETS, "errors", "Separation r"),
        ("/quadratic", quadratic.PRESETS, "threshold", "Points per class"),
    ],
)
def test_a_lesson_opens_above_the_fold_and_its_url_restores_it(
    visit, path, presets, chart, control
):
    page = visit(path)
    box = page.locator(f".st-key-{chart}").bounding_box()
    assert box["y"] + box["height"] < SCREEN["height"]
    page.get_by_text("Formulas", exact=True).click()
    expect(page.locator(".katex").first).to_be_visible()
    assert page.locator(".katex-error").count() == 0

    page.get_by_text(presets[2].title, exact=True).click()
    settle(page)
    at_preset = numbers(page)
    slide(page, control, 1)
    expect(page.get_by_test_id("stMetricValue")).not_to_have_text(at_preset)
    settle(page)
    other = visit(page.url)
    assert (numbers(other), chart_data(other, chart)) == (numbers(page), chart_data(page, chart))

    other.get_by_test_id("stButton").get_by_role("button", name="Reset").click()
    expect(other.get_by_test_id("stMetricValue")).to_have_text(at_preset)


def test_the_picture_and_the_numbers_move_while_the_angle_is_held(visit):
    page = visit("/angle?angle_r=nan&angle_degrees=999&angle_along=nonsense")
    opening, lost = numbers(page), page.locator("circle.lost")
    lost_at_first, slider = lost.count(), page.locator(".st-key-angle_degrees")
    track = slider.get_by_role("group").bounding_box()
    slider.get_by_test_id("stSliderThumbValue").locator("..").hover()
    page.mouse.down()
    page.mouse.move(track["x"] + 0.7 * track["width"], track["y"] + track["height"] / 2, steps=8)

    degrees = float(slider.locator("input").input_value())
    exact = theory.affine_errors(angle.AngleSetup().r, np.radians(degrees)).learning_error
    assert degrees > 100
    assert lost.count() / 400 == pytest.approx(exact, abs=0.07)
    learning_error = page.get_by_test_id("stMetricValue").nth(3)
    expect(learning_error).to_have_text(f"{exact:.1%}")
    assert "angle_degrees" not in page.url

    page.mouse.up()
    page.wait_for_url(f"**angle_degrees={degrees:.0f}*")
    settle(page)
    expect(learning_error).to_have_text(f"{exact:.1%}")
    page.get_by_test_id("stButton").get_by_role("button", name="Reset").click()
    expect(page.get_by_test_id("stMetricValue")).to_have_text(opening)
    expect(lost).to_have_count(lost_at_first)


def test_back_and_a_return_show_the_last_picture(visit):
    page = visit("/quadratic")

    def picture():
        settle(page)
        controls = page.get_by_test_id("stSliderThumbValue").all_inner_texts()
        tab = page.get_by_role("tab", selected=True).inner_text()
        return numbers(page), controls, tab, chart_data(page, "threshold")

    seen = [picture()]
    for step in (
        lambda: slide(page, "Points per class", 1),
        page.get_by_text(quadratic.PRESETS[2].title, exact=True).click,
        page.get_by_role("tab").last.click,
        lambda: slide(page, "Distance between means", 1),
    ):
        step()
        seen.append(picture())
        assert seen[-1] != seen[-2]
    for earlier in seen[-2::-1]:
        page.go_back()
        assert picture() == earlier
    for later in seen[1:]:
        page.go_forward()
        assert picture() == later

    go_to(page, "Data")
    page.get_by_text("Learn", exact=True).first.click()
    page.get_by_text("Quadratic rules", exact=True).filter(visible=True).click()
    page.locator(".st-key-threshold").wait_for()
    assert picture() == seen[-1]
    page.reload()
    assert picture() == seen[-1]


def test_a_lesson_reached_from_the_menu_has_no_empty_sidebar(visit):
    page = visit("/features", viewport={"width": 820, "height": 1180})
    page.get_by_text("Learn", exact=True).first.click()
    page.get_by_text("Quadratic rules").last.click()
    settle(page)
    assert page.get_by_test_id("stMain").bounding_box()["width"] == 820
    go_to(page, "Features")
    expect(page.get_by_test_id("stSidebar").get_by_text("Data set")).to_be_visible()
