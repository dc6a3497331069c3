"""A real dashboard on loopback, and Chromium to drive it. The page benchmark uses this too."""

import os
import re
import shutil
import socket
import subprocess
import sys
import tempfile
import time
from contextlib import contextmanager
from pathlib import Path

from playwright.sync_api import TimeoutError as BrowserTimeout
from playwright.sync_api import expect, sync_playwright

from gclass.ui.shell.failures import INTERNAL_ERROR

CHROMIUM = os.environ.get("GCLASS_CHROMIUM") or shutil.which("chromium")
SCREEN = {"width": 1366, "height": 768}
PATIENCE_MS = 60_000

expect.set_options(timeout=PATIENCE_MS)


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return probe.getsockname()[1]


@contextmanager
def dashboard(
    log=None, command=(sys.executable, "-m", "gclass"), *, home=None, port=None, **options
):
    """The URL and the process of a dashboard that has started listening.

    The URL is a guest's. `process.address` is the owner's, as printed. Projects are kept in `home`,
    or in a folder that goes with the dashboard.
    """
    port = port or free_port()
    arguments = [*command, "--port", str(port), "--no-browser"]
    with tempfile.TemporaryDirectory() as spare:
        options["env"] = options.get("env", os.environ) | {"GCLASS_HOME": str(home or spare)}
        printed = Path(spare, "printed.txt")
        with (
            printed.open("w") as output,
            subprocess.Popen(arguments, stdout=output, stderr=log, **options) as process,
        ):
            try:
                deadline = time.monotonic() + PATIENCE_MS / 1000
                while not (found := re.search(r"gclass is at (\S+) ", printed.read_text())):
                    assert process.poll() is None and time.monotonic() < deadline, "no dashboard"
                    time.sleep(0.02)
                process.address = found[1]
                yield f"http://127.0.0.1:{port}", process
            finally:
                process.kill()


@contextmanager
def chromium(*flags):
    with sync_playwright() as playwright:
        arguments = ["--disable-gpu", *flags]
        browser = playwright.chromium.launch(executable_path=CHROMIUM, args=arguments)
        yield browser
        browser.close()


def new_page(browser, **options):
    """A page in a context of its own, as a new visitor has."""
    page = browser.new_context(**{"viewport": SCREEN} | options).new_page()
    page.set_default_timeout(PATIENCE_MS)
    return page


def settle(page, timeout=PATIENCE_MS):
    """Wait until all results have arrived and are drawn, and check that the script ran well."""
    idle = """() => document.querySelector('[data-test-script-state="notRunning"] h2')
        && !document.querySelector('[data-stale="true"], [data-testid="stSkeleton"]')
        && !document.querySelector('[class*="st-key-arriving_"]')
        && [...document.querySelectorAll('[data-testid="stPlotlyChart"]')]
            .every(chart => !chart.offsetParent || chart.querySelector('.main-svg'))"""
    # Twice, because an input takes a moment to start its run.
    for _ in range(2):
        page.wait_for_timeout(250)
        page.wait_for_function(idle, timeout=timeout, polling=50)
    expect(page.get_by_test_id("stException")).to_have_count(0, timeout=1000)
    expect(page.get_by_text(INTERNAL_ERROR)).to_have_count(0, timeout=1000)


def go_to(page, title):
    """Follow the navigation bar, which keeps the session."""
    page.get_by_test_id("stTopNavLink").filter(has_text=title).first.click()
    settle(page)


def unfold(control):
    """Open the expander that hides a control, if one does."""
    fold = control.locator("xpath=ancestor::details[not(@open)]/summary")
    if fold.count():
        fold.click()


def choose(page, label, option):
    """Pick from a drop-down list."""
    box = page.get_by_test_id("stSelectbox").filter(has=page.get_by_text(label, exact=True))
    unfold(box)
    # Scrolling closes an open list, and a click scrolls its target into view.
    for tries_left in reversed(range(4)):
        box.evaluate("box => box.scrollIntoView({block: 'center'})")
        page.wait_for_timeout(150)
        box.locator("input").click()
        try:
            page.get_by_role("option", name=option, exact=True).click(timeout=5000)
            return
        except BrowserTimeout:
            if not tries_left:
                raise
            box.locator("input").blur()


def slide(page, label, steps):
    """Move a slider by some stops, with the arrow keys."""
    slider = page.get_by_test_id("stSlider").filter(has_text=label).get_by_role("slider")
    for _ in range(abs(steps)):
        slider.press("ArrowRight" if steps > 0 else "ArrowLeft")


def chart_data(page, key):
    """What the chart with this key has drawn, as text."""
    plot = page.locator(f".st-key-{key} .js-plotly-plot")
    return plot.evaluate("plot => JSON.stringify([plot.data, plot.layout.shapes])")


def upload(page, *files):
    """Give files to the page's first uploader, and wait until they are the visitor's data."""
    page.get_by_test_id("stFileUploaderDropzoneInput").first.set_input_files(files)
    expect(page.get_by_text("Read from").first).to_be_visible()
    settle(page)


def drop(page, key, files):
    """Give files, by name and content, to the uploader whose key starts so."""
    given = [{"name": name, "mimeType": "", "buffer": content} for name, content in files.items()]
    box = page.locator(f"[class*=st-key-{key}] input[type=file]").element_handle()
    box.set_input_files(given)
    # An uploader is replaced by an empty one once its files have been taken.
    page.wait_for_function("box => !box.isConnected", arg=box)
    settle(page)


def press(page, label):
    page.get_by_role("button", name=label).first.click()
    settle(page)


def open_project_menu(page):
    page.locator("[class*=st-key-project_menu] button").first.click()
    settle(page)


def delete_project(page):
    open_project_menu(page)
    press(page, "Delete…")
    press(page, "Delete for good")


def click_line(page, line):
    """Click a line of the page's first table, counting from 0."""
    grid, place = page.get_by_test_id("stDataFrame").first, {"x": 20, "y": 50 + 28 * line}
    # The grid is a canvas, and takes a click only once it has seen the pointer there.
    grid.hover(position=place)
    settle(page)
    grid.click(position=place, delay=80)
    settle(page)
