from playwright.sync_api import expect

from tests.browser.harness import chart_data, choose, drop, press, settle
from tests.browser.test_case_page import download, saved, with_model
from tests.maps import cohort, envi_files


def click_pixel(page, key, x, y, side=16):
    area = page.locator(f".st-key-{key} .nsewdrag")
    area.scroll_into_view_if_needed()
    box = area.bounding_box()
    across, down = (x + 0.5) / side * box["width"], (y + 0.5) / side * box["height"]
    page.mouse.click(box["x"] + across, box["y"] + down, delay=60)
    settle(page)


def test_a_map_of_the_cohort_is_an_image_by_band(visit):
    page = visit("/data")
    drop(page, "data_upload_0", envi_files("left") | envi_files("right", seed=3))
    page.get_by_role("tab", name="Maps").click()
    settle(page)
    before = chart_data(page, "map_band")
    click_pixel(page, "map_band", 3, 2)
    expect(page.locator(".st-key-map_spectrum").get_by_text("Curve left:36")).to_be_visible()
    page.get_by_role("slider").last.press("End")
    settle(page)
    assert chart_data(page, "map_band")[:2000] != before[:2000]
    expect(page.get_by_role("button", name="Exclude this curve")).to_be_in_viewport()
    press(page, "Exclude this curve")
    expect(page.get_by_text("at each of 255 positions")).to_be_visible()


def test_a_click_on_a_judged_map_opens_its_spectrum(visit, tmp_path):
    page = with_model(visit, saved(cohort(), tmp_path))
    drop(page, "case_files", envi_files("slide"))
    expect(page.get_by_role("heading", name="Indeterminate: normal or tumour")).to_be_visible()
    click_pixel(page, "case_image", 10, 6)
    expect(page.get_by_text("The spectrum at x 10, y 6")).to_be_visible()
    expect(page.locator(".st-key-case_curve")).to_be_in_viewport(ratio=0.99)
    expect(page.get_by_role("heading", name="Confident: tumour")).to_be_visible()
    choose(page, "Show", "Probability of tumour")
    settle(page)
    click_pixel(page, "case_image", 2, 13)
    expect(page.get_by_role("heading", name="Unlike any class")).to_be_visible()
    press(page, "Close")
    expect(page.get_by_role("heading", name="Indeterminate: normal or tumour")).to_be_visible()
    (report := tmp_path / "report.html").write_bytes(download(page, "Download the report"))
    page.goto(report.as_uri())
    expect(page.locator(".heatmaplayer image").first).to_be_visible()
