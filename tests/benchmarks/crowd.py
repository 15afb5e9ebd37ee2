"""Thirty visitors start the example within a minute: python -m tests.benchmarks.crowd [SECONDS]

Thirty browsers would take both cores themselves, so each visitor is a small client that speaks
Streamlit's own protocol to a real server on loopback, and polls as the page tells it to.
"""

import asyncio
import json
import sys
import time
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import requests
from streamlit.proto.BackMsg_pb2 import BackMsg
from streamlit.proto.ForwardMsg_pb2 import ForwardMsg
from websockets.asyncio.client import connect

from tests.benchmarks.common import peak_memory, row, table
from tests.browser.driving import Server

VISITORS, LIMIT = 30, 900


class Visitor:
    def __init__(self, socket):
        self.socket, self.page, self.query, self.timer = socket, "", "", None
        self.latencies, self.waited_in_line = [], False

    async def rerun(self, button=None):
        """Ask for the page, or for its progress panel, and return the elements that come."""
        message, began, elements = BackMsg(), time.perf_counter(), []
        state = message.rerun_script
        state.query_string, state.page_script_hash = self.query, self.page
        if button:
            state.widget_states.widgets.add(id=button, trigger_value=True)
        elif self.timer:
            state.fragment_id, state.is_auto_rerun = self.timer.fragment_id, True
        await self.socket.send(message.SerializeToString())
        async for data in self.socket:
            reply = ForwardMsg.FromString(data)
            kind = reply.WhichOneof("type")
            if kind == "navigation":
                self.page = reply.navigation.page_script_hash
            elif kind == "page_info_changed":
                self.query = reply.page_info_changed.query_string
            elif kind == "auto_rerun" and reply.auto_rerun.interval < 1:  # the bar, not the chart
                self.timer = reply.auto_rerun
            elif kind == "delta":
                elements.append(reply.delta.new_element)
            elif (
                kind == "script_finished"
                and reply.script_finished != reply.FINISHED_EARLY_FOR_RERUN
            ):
                break
        self.latencies.append(time.perf_counter() - began)
        assert not any(
            each.HasField("exception") or each.alert.format == each.alert.ERROR for each in elements
        )
        self.waited_in_line |= any("in line" in each.progress.text for each in elements)
        return elements


async def visit(server, delay):
    await asyncio.sleep(delay)
    cookies = (
        await asyncio.to_thread(
            requests.get, server.url, headers={"Accept": "text/html"}, timeout=60
        )
    ).cookies
    headers = {"Cookie": "; ".join(f"{name}={value}" for name, value in cookies.items())}
    address = server.url.replace("http", "ws") + "/_stcore/stream"
    async with connect(
        address, additional_headers=headers, origin=server.url, max_size=None, proxy=None
    ) as socket:
        visitor = Visitor(socket)
        (button,) = (
            e.button.id for e in await visitor.rerun() if e.button.label == "Try the example"
        )
        began, elements = time.perf_counter(), await visitor.rerun(button)
        while not (verdicts := [e.heading.body for e in elements if "outlier" in e.heading.body]):
            await asyncio.sleep(visitor.timer.interval)
            elements = await visitor.rerun()
        return time.perf_counter() - began, verdicts[0], visitor


async def crowd(server, spread):
    delays = np.random.default_rng(30).uniform(0, spread, VISITORS)
    return await asyncio.wait_for(
        asyncio.gather(*(visit(server, delay) for delay in delays)), LIMIT
    )


def main(spread):
    with TemporaryDirectory() as folder, Server(Path(folder, "home")) as server:
        _, alone, _ = asyncio.run(asyncio.wait_for(visit(server, 10), LIMIT))
        with peak_memory(server.process.pid) as peak:
            waits, verdicts, visitors = zip(*asyncio.run(crowd(server, spread)), strict=True)
        summaries = [json.loads(file.read_bytes()) for file in server.home.rglob("summary.json")]
        assert set(verdicts) == {alone} and len(summaries) == VISITORS + 1
        assert all(summary == summaries[0] for summary in summaries)
        assert "Traceback" not in server.log.read_text() + (server.home / "worker.log").read_text()
    table(
        f"{VISITORS} visitors within {spread:g} s, all with the lone visitor's numbers",
        "Median",
        "95%",
        "Worst",
    )
    for title, values in {
        "Click to verdict, s": waits,
        "The first page, s": [each.latencies[0] for each in visitors],
        "The click on the example, s": [each.latencies[1] for each in visitors],
        "A progress update, s": [s for each in visitors for s in each.latencies[2:-1]],
        "The Findings page, s": [each.latencies[-1] for each in visitors],
    }.items():
        row(title, *(f"{value:.2f}" for value in np.quantile(values, [0.5, 0.95, 1])))
    print(
        f"\nPeak memory {peak[0]:,} MB; {sum(v.waited_in_line for v in visitors)} saw their place "
        "in line."
    )


if __name__ == "__main__":
    main(float(sys.argv[1]) if sys.argv[1:] else 60)
