"""Ten visitors on loopback, all moving b_p at once and without pause."""

import asyncio
import re
import statistics
import subprocess
import time
from pathlib import Path

from streamlit.proto.BackMsg_pb2 import BackMsg
from streamlit.proto.ForwardMsg_pb2 import ForwardMsg
from websockets.asyncio.client import connect

from benchmarks.common import print_table, print_target
from benchmarks.speed.inputs import duration
from gclass.analysis.settings import FDR_LEVELS
from tests.browser import harness

VISITORS = 10
PAGES = ("features", "regions", "error")


class Visitor:
    """Speaks the browser's protocol; ten real browsers would leave the server no processor."""

    def __init__(self, socket, page):
        self.socket, self.page, self.slider = socket, page, None

    async def rerun(self, level=None):
        request = BackMsg(rerun_script={"page_name": self.page})
        if level is not None:
            widget = request.rerun_script.widget_states.widgets.add(id=self.slider)
            widget.string_array_value.data.append(f"{level:g}")
        start, charts = time.perf_counter(), 0
        await self.socket.send(request.SerializeToString())
        while True:
            reply = ForwardMsg.FromString(await self.socket.recv())
            element = reply.delta.new_element
            charts += b'"figure": {' in element.bidi_component.bytes
            if element.slider.label.startswith("FDR"):
                self.slider = element.slider.id
            if reply.HasField("script_finished"):
                assert charts, "the page drew nothing"
                return time.perf_counter() - start


def megabytes(process):
    return (
        int(re.search(r"VmRSS:\s*(\d+)", Path(f"/proc/{process.pid}/status").read_text())[1]) / 1024
    )


async def crowd(url, process):
    address = url.replace("http", "ws") + "/_stcore/stream"
    sockets = [
        await connect(address, origin=url, max_size=None, proxy=None) for _ in range(VISITORS)
    ]
    visitors = [
        Visitor(socket, PAGES[number % len(PAGES)]) for number, socket in enumerate(sockets)
    ]
    await asyncio.gather(*(visitor.rerun() for visitor in visitors))

    async def sweep(visitor):
        return [await visitor.rerun(level) for level in FDR_LEVELS]

    rounds = []
    for _ in range(3):
        sweeps = await asyncio.gather(*map(sweep, visitors))
        rounds.append(([wait for waits in sweeps for wait in waits], megabytes(process)))
    await asyncio.gather(*(socket.close() for socket in sockets))
    return rounds


def run(sizes, folder):
    with harness.dashboard(subprocess.DEVNULL) as (url, process):
        rounds = asyncio.run(crowd(url, process))
    print_table(
        ["Reruns so far", "Median wait", "Longest wait", "Server memory"],
        (
            [
                number * len(waits),
                duration(statistics.median(waits)),
                duration(max(waits)),
                f"{memory:.0f} MB",
            ]
            for number, (waits, memory) in enumerate(rounds, 1)
        ),
    )
    longest = max(max(waits) for waits, _ in rounds)
    print_target("ten visitors each get reruns within 1 s", duration(longest), longest <= 1)
    growth = rounds[-1][1] / rounds[-2][1] - 1
    print_target("memory levels off", f"{growth:+.1%} over the last 200 reruns", growth < 0.03)
