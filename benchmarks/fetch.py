"""What a call costs when it brings no prefetch, beside the same call prefetched.

A worker that idles between calls finds the processor's caches cold, so each call takes more CPU
time than when they come back to back. Both are measured. A shared machine's speed can vary
threefold, so `--beside` also gives the cost as a share of another version's, at the same moment.
"""

import asyncio
import json
import re
import sys
from pathlib import Path
from statistics import median
from typing import Annotated

import typer

from benchmarks.charts import hook_request
from benchmarks.distant_fhir import CHARTS
from benchmarks.hook import prefetch_keys
from benchmarks.processes import COMMAND
from benchmarks.servers import LOOPBACK, Server, running
from benchmarks.traffic import for_seconds, post, steadily

DELAY_MS, BACK_TO_BACK = 300, 500
COMPARED_RATE, COMPARED_CALLS = 5, 100
"""Calls a second to each version, which the first release can still answer, and calls in all."""


def main(
    rate: int = 50,
    seconds: int = 10,
    beside: Annotated[Path | None, typer.Option(help="A checkout of another version.")] = None,
) -> None:
    print(f"{rate} calls a second to one worker, with a FHIR server that takes {DELAY_MS} ms.\n")
    print("| Inpatient | Chart | Requests | Worker CPU ms | p50 ms | Worst ms | Incomplete |")
    print("|---|---|---|---|---|---|---|")
    distant = "-m", "uvicorn", "benchmarks.distant_fhir:app", "--no-access-log"
    with running(sys.executable, *distant) as fhir:
        slow, quick = (f"http://{LOOPBACK}:{fhir.port}/{delay}" for delay in (DELAY_MS, 0))
        allowed = "--allow-fhir-server", slow, "--allow-fhir-server", quick
        with running(COMMAND, "serve", "--no-auth", *allowed) as server:
            calls = {
                name: hook_request(each, prefetch_keys(server)) for name, each in CHARTS.items()
            }
            for name, call in calls.items():
                _report(f"{name} | prefetched", server, call, rate, seconds)
                _report(f"{name} | fetched", server, _fetching(call, slow), rate, seconds)
            print("\nCPU ms for calls back to back, with a FHIR server that answers at once:")
            for name, call in calls.items():
                fetched, prefetched = _cpu_ms(server, _fetching(call, quick)), _cpu_ms(server, call)
                print(f"{name}: fetched {fetched:.1f}, prefetched {prefetched:.1f}")
            if beside:
                env = {"PYTHONPATH": str(beside.resolve(strict=True))}
                with running(COMMAND, "serve", "--no-auth", *allowed, env=env) as other:
                    _compare(server, other, _fetching(calls["well"], slow))


def _compare(ours: Server, other: Server, body: bytes) -> None:
    async def cpu_ms(server: Server, delay: float) -> float:
        await asyncio.sleep(delay)
        before = server.cpu_seconds()
        answers = await steadily(server, body, COMPARED_RATE, lambda sent: sent < COMPARED_CALLS)
        if any(answer.status != 200 for answer in answers):
            raise SystemExit("A call was refused, so these figures do not count.")
        return 1000 * (server.cpu_seconds() - before) / len(answers)

    async def by_turns() -> tuple[float, float]:
        return await asyncio.gather(cpu_ms(ours, 0), cpu_ms(other, 0.5 / COMPARED_RATE))

    for_seconds(other, body, COMPARED_RATE, 1)
    this, that = asyncio.run(by_turns())
    print(f"\nCPU ms for the well inpatient, at {COMPARED_RATE} fetched calls a second to each:")
    print(f"this version {this:.1f}, the other {that:.1f}, a share of {this / that:.2f}")


def _fetching(prefetched: bytes, url: str) -> bytes:
    return json.dumps(json.loads(prefetched) | {"prefetch": None, "fhirServer": url}).encode()


def _cpu_ms(server: Server, body: bytes) -> float:
    connection, before = server.connect(), server.cpu_seconds()
    for _ in range(BACK_TO_BACK):
        status, _answer = post(connection, body)
        if status != 200:
            raise SystemExit(f"A call got {status}.")
    return 1000 * (server.cpu_seconds() - before) / BACK_TO_BACK


def _report(label: str, server: Server, body: bytes, rate: int, seconds: int) -> None:
    for_seconds(server, body, 5, 1)
    requests, unread, cpu = _totals(server)
    answers = for_seconds(server, body, rate, seconds)
    after = _totals(server)
    incomplete = sum(answer.status != 200 for answer in answers) + after[1] - unread
    times = [answer.ms for answer in answers]
    print(
        f"| {label} | {(after[0] - requests) / len(answers):.1f} "
        f"| {1000 * (after[2] - cpu) / len(answers):.1f} | {median(times):.0f} | {max(times):.0f} "
        f"| {incomplete:.0f} of {len(answers)} |",
        flush=True,
    )


def _totals(server: Server) -> tuple[float, float, float]:
    """The FHIR requests sent, the parts left unread, and the CPU seconds used."""
    connection = server.connect()
    connection.request("GET", "/metrics")
    text = connection.getresponse().read().decode()
    requests, unread = (
        sum(map(float, re.findall(rf"^cds_{name}_total\S* (\S+)", text, re.MULTILINE)))
        for name in ("fhir_requests", "unread")
    )
    return requests, unread, server.cpu_seconds()


if __name__ == "__main__":
    typer.run(main)
