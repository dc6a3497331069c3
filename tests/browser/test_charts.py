from xml.etree import ElementTree

from playwright.sync_api import expect

import gclass
from tests.browser.harness import press, settle
from tests.browser.test_main_job import click_point


def downloaded_paths(page, button):
    with page.expect_download() as download:
        button.click()
    assert download.value.suggested_filename.endswith(".svg")
    return ElementTree.parse(download.value.path()).findall(".//{http://www.w3.org/2000/svg}path")


def test_bands_are_above_the_fold_and_charts_download_as_svg(visit, tmp_path):
    page = visit("/features")
    expect(page.locator("table.listing")).to_be_in_viewport(ratio=0.99)
    chart = page.locator(".st-key-evidence_bands .js-plotly-plot")
    chart.hover()
    assert downloaded_paths(page, chart.locator(".modebar-btn").first)

    report = tmp_path / "report.html"
    report.write_text(gclass.analysis_report(gclass.example("curves")), encoding="utf-8")
    page.goto(report.as_uri())
    buttons = page.get_by_role("button", name="Download SVG")
    expect(buttons).to_have_count(page.locator("figure").count())
    assert downloaded_paths(page, buttons.last)


def test_a_chart_of_the_dark_theme_downloads_in_dark_ink_on_white(visit):
    page = visit("/features", color_scheme="dark")
    chart = page.locator(".st-key-evidence_bands .js-plotly-plot")
    chart.hover()
    with page.expect_download() as download:
        chart.locator(".modebar-btn").first.click()
    assert download.value.suggested_filename == "evidence_bands.svg"
    svg = ElementTree.parse(download.value.path())
    assert "fill: rgb(255, 255, 255)" in svg.find("{*}rect").get("style")
    texts = svg.findall(".//{*}text")
    assert texts and all("fill: rgb(29, 32, 38)" in text.get("style") for text in texts)


def test_a_click_on_the_score_plot_opens_a_curve_to_exclude_and_take_back(visit):
    page = visit("/data?data_view=Score+plot")
    main = page.get_by_test_id("stMain")
    click_point(page, "pca", 0)
    settle(page)
    expect(page.locator(".st-key-pca_curve .main-svg").first).to_be_in_viewport(ratio=0.99)
    press(page, "Exclude this curve")
    expect(main).to_contain_text("of 72 beyond")
    expect(page.locator(".st-key-pca_curve")).to_have_count(0)
    press(page, "Take back")
    expect(main).to_contain_text("of 73 beyond")
