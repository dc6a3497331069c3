from urllib.parse import parse_qs, unquote_plus, urlsplit

import numpy as np
import pandas as pd
from playwright.sync_api import expect

import gclass
from tests.browser.harness import chart_data, choose, delete_project, go_to, settle, slide, upload


def table_of(names, folder):
    codes = np.arange(12 * len(names)) % len(names)
    values = np.random.default_rng(0).normal(size=(len(codes), 32)) + 2 * codes[:, None]
    folder.mkdir(exist_ok=True)
    table = pd.DataFrame(values).assign(label=np.array(names)[codes])
    table.to_csv(folder / "cohort.csv", index=False)
    return folder / "cohort.csv"


def click_point(page, key, trace):
    point = page.locator(f".st-key-{key} .scatterlayer .trace:has(.point)").nth(trace)
    point.locator(".point").first.scroll_into_view_if_needed()
    box = point.locator(".point").first.bounding_box()
    page.mouse.move(box["x"] + box["width"] / 2, box["y"] + box["height"] / 2, steps=3)
    page.wait_for_timeout(300)
    page.mouse.down()
    page.mouse.up()


def open_tab(page, title):
    page.get_by_role("tab", name=title, exact=True).click()
    settle(page)


def test_timit_from_upload_to_error(visit, shared):
    page = visit("/data")
    upload(page, shared / "data" / "timit" / "train.csv")
    expect(page.get_by_test_id("stMain")).to_contain_text("1,278 curves")
    for title, key in (("Features", "feature_map"), ("Error", "error_curve")):
        go_to(page, title)
        if title == "Features":
            open_tab(page, "What the rule uses")
        before = chart_data(page, key)
        slide(page, "FDR level", 2)
        settle(page)
        assert chart_data(page, key) != before
    assert parse_qs(urlsplit(page.url).query)["fdr"] == ["0.07"]
    by_speaker, predicted = page.get_by_test_id("stMetric").all_inner_texts()[:2]
    data = gclass.read(shared / "data" / "timit" / "train.csv")
    error = gclass.validate_by_sample(data, gclass.Settings(fdr=0.07)).error
    assert "by speaker" in by_speaker and f"{error.value:.1%}" in by_speaker
    assert 17 < float(predicted.split("observed ")[1].strip().removesuffix("%")) < 25


def test_settings_outlive_a_lesson_and_a_reload(visit):
    page = visit("/error?fdr=0.05")
    choose(page, "against", "healthy")
    choose(page, "Rule", "Linear FDR")
    settle(page)
    figures = page.get_by_test_id("stMetricValue").all_inner_texts()
    page.get_by_test_id("stTopNavSection").click()
    page.get_by_text("Quadratic rules").click()
    settle(page)
    go_to(page, "Error")
    assert page.get_by_test_id("stMetricValue").all_inner_texts() == figures
    assert visit(page.url).get_by_test_id("stMetricValue").all_inner_texts() == figures


def test_visitors_see_only_their_own_file_as_plain_text(visit, tmp_path, server_log):
    markup = ["<b>Smith</b>", "**Smith** :red[x] $a$", "![](x.png) www.smith.test"]
    first, second = visit("/data"), visit("/data")
    upload(first, table_of(markup, tmp_path / "a"))
    upload(second, table_of(["Jones 1", "Jones 2"], tmp_path / "b"))
    for page in (first, second):
        go_to(page, "Regions")
    expect(first.locator(".legendtext").first).to_have_text(markup[2])
    choose(first, "against", markup[0])
    go_to(first, "Features")
    open_tab(first, "What the rule uses")
    expect(first.get_by_test_id("stMain")).to_contain_text(f"speaks for {markup[0]}")
    assert "Jones" not in first.content()
    assert "Jones" in second.content()
    assert "Smith" not in second.content()
    assert "smith" not in (unquote_plus(first.url) + server_log.read_text()).lower()

    delete_project(first)
    assert "Smith" not in first.content()
    expect(first.get_by_test_id("stMain")).to_contain_text("Simulated")
