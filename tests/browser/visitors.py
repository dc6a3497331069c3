"""New visitors who need not fetch and compile the scripts again, which is most of a visit."""

from collections import defaultdict
from contextlib import contextmanager

from tests.browser.harness import PATIENCE_MS, new_page

# A site's tabs then share one process, which keeps what it has compiled.
FLAGS = ("--process-per-site", "--js-flags=--no-flush-bytecode")


class Visitors:
    """Lends browser contexts, each to one visitor at a time, with nothing kept but the scripts."""

    def __init__(self, browser, server):
        self._browser, self._server, self._idle = browser, server, defaultdict(list)

    @contextmanager
    def page(self, **options):
        idle = self._idle[repr(options)]
        holder = idle.pop() if idle else self._holder(options)
        page = holder.context.new_page()
        page.set_default_timeout(PATIENCE_MS)
        yield page
        if holder.is_closed():
            return
        for tab in holder.context.pages[1:]:
            tab.close()
        holder.context.clear_cookies()
        holder.evaluate("localStorage.clear()")
        idle.append(holder)

    def _holder(self, options):
        """A blank tab on the dashboard's site, which keeps that site's process alive."""
        holder = new_page(self._browser, reduced_motion="reduce", **options)
        holder.goto(f"{self._server}/_stcore/health")
        return holder
