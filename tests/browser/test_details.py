"""What is clicked opens in view, and the Regions page keeps its plane."""

from playwright.sync_api import expect

from tests.browser.harness import choose, go_to, press, settle, slide
from tests.browser.test_main_job import click_point

LAPTOP = {"width": 1280, "height": 720}


def assert_in_view(page, *keys):
    for key in keys:
        expect(page.locator(f".st-key-{key} .main-svg").first).to_be_in_viewport(ratio=0.99)


def close_drawer(page):
    page.keyboard.press("Escape")
    settle(page)
    expect(page.get_by_role("dialog")).to_have_count(0)


def test_a_feature_opens_in_view_as_often_as_it_is_clicked(visit):
    page = visit("/features?features_view=What+the+rule+uses", viewport=LAPTOP)
    for _ in range(2):
        click_point(page, "feature_map", -1)
        assert_in_view(page, "atom", "distribution")
        close_drawer(page)


def test_a_curve_is_excluded_and_restored_on_a_plane_that_stays(visit):
    page = visit("/regions?classes=All", viewport=LAPTOP)
    main, titles = (
        page.get_by_test_id("stMain"),
        page.locator(".st-key-regions :is(.xtitle, .ytitle)"),
    )
    first, second = titles.all_text_contents()
    choose(page, "Across", second)
    settle(page)
    slide(page, "FDR level", 1)
    go_to(page, "Features")
    go_to(page, "Regions")
    expect(titles).to_have_text([second, first])
    expect(main).to_contain_text("any pair")

    click_point(page, "regions", 0)
    assert_in_view(page, "clicked_curve")
    press(page, "Exclude this curve")
    expect(page.get_by_role("dialog")).to_have_count(0)
    expect(main).to_contain_text("72 spectra")
    page.locator(".st-key-undo button").first.click()
    expect(main).to_contain_text("73 spectra")
    expect(titles).to_have_text([second, first])
    expect(page.get_by_role("dialog")).to_have_count(0)
