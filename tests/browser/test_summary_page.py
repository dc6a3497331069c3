from urllib.parse import parse_qs, urlsplit

from playwright.sync_api import expect

from tests.browser.harness import chart_data, choose, go_to, settle, slide


def test_the_opening_page_answers_above_the_fold_and_leads_on(visit):
    page = visit("/?rule=Adaptive&wavelet=haar", viewport={"width": 1280, "height": 720})
    main, sidebar = page.get_by_test_id("stMain"), page.get_by_test_id("stSidebar")
    expect(main.get_by_role("heading").first).to_have_text("Can these classes be told apart?")
    for part in (".st-key-summary_bands", "[data-testid=stAlert]", "text=What did the audit find?"):
        expect(main.locator(part).first).to_be_in_viewport(ratio=0.99)
    expect(sidebar.get_by_text("Rule", exact=True)).to_have_count(0)
    expect(sidebar.get_by_text("Wavelet and tests: haar")).to_be_visible()

    plot, before = (
        page.locator(".js-plotly-plot").element_handle(),
        chart_data(page, "summary_bands"),
    )
    choose(page, "against", "healthy")
    settle(page)
    choose(page, "Wavelet", "db4")
    settle(page)
    assert chart_data(page, "summary_bands") != before and plot.evaluate("plot => plot.isConnected")
    expect(sidebar.get_by_text("Tests", exact=True)).to_be_visible()
    slide(page, "FDR level", 1)
    settle(page)
    errors = main.get_by_test_id("stMetricValue").all_inner_texts()
    with page.expect_download() as download:
        main.get_by_role("button", name="Download the analysis report").click()
    assert errors[0] in download.value.path().read_text("utf-8")

    # What the link named, and what was moved, hold on pages that do not show it.
    main.get_by_text("Upload your data").click()
    settle(page)
    expect(sidebar.get_by_test_id("stSlider")).to_have_count(0)
    go_to(page, "Error")
    expect(main.get_by_test_id("stMetricValue").first).to_have_text(errors[0])
    page.get_by_role("tab", name="Angle α").click()
    settle(page)
    query = parse_qs(urlsplit(page.url).query)
    assert (query["rule"], query["fdr"]) == (["Adaptive"], ["0.02"]) and "wavelet" not in query


def test_a_tablet_shows_each_errors_whole_name(visit):
    page = visit("/", viewport={"width": 820, "height": 1180})
    labels = page.get_by_test_id("stMetricLabel").get_by_test_id("stMarkdownContainer")
    hidden = labels.evaluate_all("all => all.map(each => each.scrollWidth - each.clientWidth)")
    assert hidden == [0, 0, 0]
