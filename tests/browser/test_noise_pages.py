from playwright.sync_api import expect

from tests.browser.harness import SCREEN, chart_data, choose, go_to, press, settle, slide


def numbers(page):
    return page.get_by_test_id("stMetricValue").all_inner_texts()


def test_the_answer_is_above_the_fold_and_every_control_stays_in_the_link(visit):
    page = visit("/noise?data=Coffee+origins")
    box = page.locator(".st-key-tolerance").bounding_box()
    assert box["y"] + box["height"] < SCREEN["height"]
    press(page, "See deconvolution")
    page.get_by_text("No, as noisy").click()
    page.get_by_text("In the data already").click()
    settle(page)
    choose(page, "Correction", "Gaussian mixture")
    slide(page, "Noise level", -1)
    settle(page)
    shown = numbers(page), chart_data(page, "noise_regions")
    linked = ("data", "noise_kind", "noise_level", "noise_is", "future", "correction")

    go_to(page, "Data")
    go_to(page, "Noise")
    expect(page.get_by_text("Do not correct", exact=True)).to_be_visible()
    assert all(f"{key}=" in page.url for key in linked)
    # Here the project brings them back, and not the address.
    page.goto(page.url.partition("?")[0] + "?noise_view=Noisy+training%3A+two+features")
    page.wait_for_url(lambda url: all(f"{key}=" in url for key in linked))
    other = visit(page.url)
    assert (numbers(other), chart_data(other, "noise_regions")) == shown


def test_the_lessons_url_restores_it(visit):
    page = visit("/noisy_boundaries")
    page.get_by_role("tab", name="How much does noise slow learning?").click()
    expect(page.get_by_text("reconstructed, not quoted")).to_be_attached()
    page.get_by_text("Deconvolution loses").click()
    settle(page)
    slide(page, "Bandwidth", 1)
    slide(page, "Margin", -1)
    settle(page)
    again = visit(page.url)
    for key in ("scene", "rates"):
        assert chart_data(again, key) == chart_data(page, key)
