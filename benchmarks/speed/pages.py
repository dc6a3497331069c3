"""Every control of every page and tab in Chromium, from the input to the last repaint.

Controls are found on the page, so a new one is timed without being listed here. Each is moved to
a value that the session has not seen, so nothing is timed from a cache that a user would lack.
"""

import math
import statistics
import subprocess
import time

from playwright.sync_api import TimeoutError as BrowserTimeout

from benchmarks.common import print_table, print_target
from benchmarks.speed.inputs import SIZES, csv_file, duration
from tests.browser import harness

ANALYSIS = ("Data", "Summary", "Features", "Regions", "Error", "Noise", "Case")
LESSONS = ("angle", "high_dimension", "quadratic", "noisy_boundaries")
CONTROLS = ("stSlider", "stSelectbox", "stButtonGroup", "stRadio", "stCheckbox", "stNumberInput")

# Longer work is recorded as such and abandoned, which also shows that the page stays usable.
LONGEST_S = 15

STOPWATCH = """
window.watch = {input: 0, paint: 0, progress: false};
addEventListener('pointerup', () => Object.assign(
    watch, {input: performance.now(), paint: performance.now(), progress: false}), true);
new MutationObserver(changes => {
    const main = document.querySelector('[data-testid="stMain"]');
    if (!changes.some(change => main?.contains(change.target))) return;
    watch.progress ||= !!main.querySelector('[data-testid=stProgress], [data-testid=stSpinner]');
    requestAnimationFrame(() => watch.paint = performance.now());
}).observe(document, {subtree: true, childList: true, characterData: true,
                      attributeFilter: ['d', 'href', 'transform']});
"""

ARRIVALS = """
const signs = ['[data-testid=stMetricDeltaDescription]', '.scatterlayer .trace', '.shapelayer path',
               '[data-testid=stAlertContentWarning], [data-testid=stAlertContentSuccess]'];
window.arrivals = signs.map(() => 0);
new MutationObserver(() => signs.forEach((sign, index) => {
    if (!arrivals[index] && document.querySelector(sign))
        requestAnimationFrame(() => arrivals[index] ||= Date.now());
})).observe(document, {subtree: true, childList: true});
"""


def stopwatch(page):
    """Seconds from the last click to the last repaint, and whether progress was shown."""
    try:
        harness.settle(page, 1000 * LONGEST_S)
    except BrowserTimeout:
        return math.inf, page.evaluate("watch.progress")
    page.wait_for_function("performance.now() - watch.paint > 300")
    watch = page.evaluate("watch")
    return (watch["paint"] - watch["input"]) / 1000, watch["progress"]


def move(page, control, kind):
    """Change a control with the mouse. Returns how to change it back, or None if it cannot move."""
    if kind == "stSlider":
        thumb = control.locator("[data-testid=stSliderThumbValue]").first
        track, start = control.bounding_box(), thumb.bounding_box()
        x, y = start["x"] + start["width"] / 2, start["y"] + start["height"] + 6
        target = x + track["width"] * (0.25 if x < track["x"] + track["width"] / 2 else -0.25)

        def drag(source, destination):
            page.mouse.move(source, y)
            page.mouse.down()
            page.mouse.move(destination, y)
            page.mouse.up()

        drag(x, target)
        return lambda: None
    if kind == "stSelectbox":
        field = control.locator("input")
        if field.is_disabled():
            return None
        field.click()
        others = page.locator("[role=option]:not([aria-selected=true])")
        page.get_by_role("option").first.wait_for()
        if not others.count():
            page.keyboard.press("Escape")
            return None
        held = page.locator("[role=option][aria-selected=true]").all_inner_texts()
        others.first.click()
        return lambda: (
            held and (field.click(), page.get_by_role("option", name=held[0], exact=True).click())
        )
    if kind == "stNumberInput":
        step = control.get_by_test_id("stNumberInputStepUp")
        return (step.click() or (lambda: None)) if step.count() and step.is_enabled() else None
    choices = control.locator(
        "button[role], button[aria-pressed]" if kind == "stButtonGroup" else "label:has(input)"
    )
    if not choices.count() or choices.last.is_disabled():
        return None
    choices.last.click()
    return choices.first.click


def unfold_all(page, area):
    """Open the expanders that hold controls, and leave the others as a user finds them."""
    folds = page.get_by_test_id(area).locator("details").filter(visible=True)
    controls = ", ".join(f"[data-testid={kind}]" for kind in CONTROLS)
    for index in range(folds.count()):
        fold = folds.nth(index)
        if index < folds.count() and fold.get_attribute("open") is None:
            fold.locator("summary").first.click()
            if stopwatch(page)[0] < math.inf and not fold.locator(controls).count():
                fold.locator("summary").first.click()
                stopwatch(page)


def time_controls(page, area, place, seen):
    """Times the controls in an area that are not in `seen` yet."""
    unfold_all(page, area)
    for kind in CONTROLS:
        controls = page.get_by_test_id(area).get_by_test_id(kind).filter(visible=True)
        for index in range(controls.count()):
            if index >= controls.count():
                break
            control = controls.nth(index)
            label = " ".join(control.inner_text().split("\n")[0].split())[:40]
            if label == "Data set" or (kind, label) in seen:
                continue
            seen.add((kind, label))
            # Scrolling closes an open list, so it has to end first.
            control.evaluate("control => control.scrollIntoView({block: 'center'})")
            page.wait_for_timeout(150)
            if undo := move(page, control, kind):
                elapsed, progress = stopwatch(page)
                # A control that changes nothing on this page has no repaint to time.
                if elapsed > 0.01:
                    yield f"{place}: {label}", elapsed, progress
                undo()
                if stopwatch(page)[0] == math.inf:
                    return


def time_page(page, title):
    seen = set()
    if page.get_by_test_id("stSidebar").count():
        yield from time_controls(page, "stSidebar", title, seen)
    yield from time_controls(page, "stMain", title, seen)
    for name in page.get_by_role("tab").filter(visible=True).all_inner_texts()[1:]:
        page.get_by_role("tab", name=name, exact=True).first.click()
        elapsed, progress = stopwatch(page)
        yield f"{title}: open tab {name}", elapsed, progress
        if elapsed == math.inf:
            continue
        seen = {control for control in seen if not control[1].startswith("FDR")}
        if page.get_by_test_id("stSidebar").count():
            yield from time_controls(page, "stSidebar", f"{title}, {name}", seen)
        yield from time_controls(page, "stMain", f"{title}, {name}", seen)


def visitor(browser, url):
    page = harness.new_page(browser)
    page.set_default_timeout(40_000)
    page.add_init_script(STOPWATCH)
    page.goto(url)
    harness.settle(page)
    return page


def time_analysis(browser, url, file):
    """Each page has a new visitor, who finds neither another page's results nor its settings."""
    for title in ANALYSIS:
        page, elapsed = visitor(browser, f"{url}/data"), 0
        harness.upload(page, file)
        if title != "Data":
            page.get_by_test_id("stTopNavLink").filter(has_text=title).first.click()
            elapsed, progress = stopwatch(page)
            yield f"{title}: open page", elapsed, progress
        if elapsed < math.inf:
            yield from time_page(page, title)
        page.context.close()


def time_lessons(browser, url):
    for lesson in LESSONS:
        page = visitor(browser, f"{url}/{lesson}")
        yield from time_page(page, lesson)
        page.context.close()


def summarise(name, limit, timings):
    rows = []

    def shown():
        for row in timings:
            rows.append(row)
            wait = duration(row[1]) if row[1] < math.inf else f"over {LONGEST_S} s"
            yield row[0], wait, "shown" if row[2] else ""

    print_table([name, "Repaint", "Progress"], shown())
    times = [row[1] for row in rows if "open " not in row[0]]
    quick = sum(each <= limit for each in times)
    measured = f"{quick} of {len(times)}, median {duration(statistics.median(times))}"
    is_met = quick >= 0.9 * len(times) and statistics.median(times) <= limit * 2 / 3
    print_target(f"{name}: nine in ten within {duration(limit)}", measured, is_met)
    silent = [row[0] for row in rows if row[1] > 1 and not row[2]]
    print_target(f"{name}: waits over 1 s show progress", f"silent: {silent}", not silent)


def first_results(browser):
    """Seconds from starting `gclass` to the first error, the first chart, and the whole page."""
    page = harness.new_page(browser)
    page.add_init_script(ARRIVALS)
    start = time.time()
    with harness.dashboard(subprocess.DEVNULL) as (_, server):
        page.goto(server.address)
        page.wait_for_function("arrivals.every(Boolean)", polling=500)
        times = [each / 1000 - start for each in page.evaluate("arrivals")]
    page.context.close()
    return times


def run(sizes, folder):
    with harness.chromium() as browser:
        runs = [first_results(browser) for _ in range(5)]
        error, chart, bands, both = (statistics.median(each) for each in zip(*runs, strict=True))
        measured = f"error {error:.2f} s, chart {chart:.2f} s, all {max(bands, both):.2f} s"
        print_target("first result within 3 s of `gclass`", measured, max(error, chart) <= 3)
        with harness.dashboard() as (url, _):
            for size in sizes:
                limit = 0.3 if size == SIZES[0] else 1
                summarise(size, limit, time_analysis(browser, url, csv_file(size, folder)))
            if SIZES[0] in sizes:
                summarise("Lessons", 0.3, time_lessons(browser, url))
