from playwright.sync_api import expect

from tests.browser.harness import chart_data, choose, settle, slide


def chosen(page, label):
    return page.get_by_test_id("stSelectbox").filter(has=page.get_by_text(label, exact=True))


def test_the_pages_density_is_the_sidebars(visit):
    page = visit("/noise?data=curves")
    before = chart_data(page, "density")
    choose(page, "Noise in these curves", "Gamma")
    settle(page)
    assert "noise_kind=Gamma" in page.url
    assert chart_data(page, "density") != before
    choose(page, "Noise density", "Uniform")
    slide(page, "Its level", -1)
    settle(page)
    expect(chosen(page, "Noise in these curves").locator("input")).to_have_value("Uniform")
    assert "noise_level=0.4" in page.url


def test_the_fdr_level_and_the_future_act_on_the_experiment(visit):
    page = visit("/noise")
    before = chart_data(page, "experiment")
    slide(page, "FDR level", 3)
    settle(page)
    assert chart_data(page, "experiment") != before
    page.get_by_text("No, as noisy").click()
    expect(page.get_by_text("Do not correct")).to_be_visible()
    expect(page.get_by_text("training and test folds alike")).to_be_attached()


def test_measured_noise_is_used_or_explained(visit):
    page = visit("/noise")
    choose(page, "Noise in these curves", "From replicates")
    expect(page.get_by_text("Too few replicates")).to_be_visible()
    choose(page, "Noise in these curves", "From an error sample")
    errors = "\n".join(f"{step**2 / 1e6 - 0.0008:.6f}" for step in range(50)).encode()
    file = {"name": "errors.txt", "mimeType": "text/plain", "buffer": errors}
    page.locator("input[type=file]").set_input_files(file)
    expect(page.get_by_text("The regions for noise-free curves")).to_be_attached()
    settle(page)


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
    for key in ("noisy_points", "rates"):
        assert chart_data(again, key) == chart_data(page, key)
