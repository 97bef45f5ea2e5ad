"""Times patient-view over HTTP, beside peers that compute qSOFA alone. Our audit record is on."""

import json
import re
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, ExitStack
from functools import partial
from itertools import cycle
from operator import truediv
from pathlib import Path
from statistics import median
from typing import Annotated

import typer

from benchmarks import distant_fhir
from benchmarks.charts import chart, hook_request, mostly_unused, well_chart
from benchmarks.processes import COMMAND
from benchmarks.records import current_record
from benchmarks.servers import LOOPBACK, Server, running
from fixtures.resources import Json

ROUTE = "/cds-services/risk-scores"
ROUNDS = 7
SIZES = 50, 1000, 10_000
PATIENTS = 4
"""Calls go round this many charts of each kind, so that no server sees only one."""


def usual_charts() -> dict[str, Callable[..., list[Json]]]:
    """Each takes a seed."""
    charts: dict[str, Callable[..., list[Json]]] = {
        f"{size:,}, {health}, {weight}": partial(build, size, lean=weight == "lean")
        for size in SIZES
        for health, build in (("sick", chart), ("well", well_chart))
        for weight in ("lean", "fat")
    }
    charts["3,000, sick, fat, 90% of no use to a score"] = partial(mostly_unused, 3000)
    charts["3,000, sick, fat, 90% needed but unmapped"] = partial(chart, 3000, mapped=0.1)
    charts["200, sick, fat, with 2,000 Conditions"] = partial(chart, 200, 2000)
    return charts


def main(
    healthchain: Annotated[Path | None, typer.Option(help="A Python that has HealthChain.")] = None,
    seconds: Annotated[float, typer.Option(help="For each server in each round.")] = 0.6,
    seed: int = 1,
    only: Annotated[str, typer.Option(help="Only charts whose label matches this pattern.")] = "",
    others: Annotated[bool, typer.Option(help="Time the two plain FastAPI handlers too.")] = True,
    record: Annotated[list[Path] | None, typer.Option(help="Time this Bundle instead.")] = None,
) -> None:
    peers = {"HealthChain": (str(healthchain), "health_chain")} if healthchain else {}
    if others:
        peers |= {"fhir.resources": (sys.executable, "models"), "floor": (sys.executable, "floor")}
    with ExitStack() as stack:
        fhir = stack.enter_context(_uvicorn(sys.executable, "distant_fhir"))
        url = f"http://{LOOPBACK}:{fhir.port}/0"
        serve = COMMAND, "serve", "--no-auth", "--allow-fhir-server", url
        ours = stack.enter_context(running(*serve))
        servers = {"cds-service": ours}
        for name, (python, module) in peers.items():
            servers[name] = stack.enter_context(_uvicorn(python, f"peers.{module}"))
        keys = prefetch_keys(ours)

        print("Server CPU ms per call, and in brackets its ratio to ours.\n")
        print(f"| Observations | {' | '.join(servers)} |\n|{'---|' * (len(servers) + 1)}")
        for label, bodies in _requests(record or [], seed, only, keys):
            _compare(label, list(servers.values()), bodies, seconds)
        for name, resources in distant_fhir.CHARTS.items():
            label = f"200, {name}, fat, fetched"
            if healthchain and not record and re.search(only, label):  # No other peer fetches.
                call = json.loads(hook_request(resources, [])) | {
                    "prefetch": None,
                    "fhirServer": url,
                }
                bodies = cycle([json.dumps(call).encode()])
                _compare(label, [ours, servers["HealthChain"]], bodies, seconds)


def _uvicorn(python: str, module: str) -> AbstractContextManager[Server]:
    return running(python, "-m", "uvicorn", f"benchmarks.{module}:app", "--no-access-log")


def _compare(label: str, servers: list[Server], bodies: Iterator[bytes], seconds: float) -> None:
    """Prints one row. Taking turns spreads any drift in the machine's speed over all servers."""
    rounds = [[_time(server, bodies, seconds) for server in servers] for _ in range(ROUNDS)]
    us, *theirs = zip(*rounds, strict=True)
    cells = [f"{median(us):.2f}"]
    cells += [f"{median(ms):.2f} ({median(map(truediv, ms, us)):.2f}×)" for ms in theirs]
    print(f"| {label} | {' | '.join(cells)} |", flush=True)


def prefetch_keys(server: Server) -> list[str]:
    discovery = server.connect()
    discovery.request("GET", "/cds-services")
    return list(json.load(discovery.getresponse())["services"][0]["prefetch"])


def _requests(
    records: list[Path], seed: int, only: str, keys: list[str]
) -> Iterator[tuple[str, Iterator[bytes]]]:
    for path in records:
        yield path.name, cycle([hook_request(current_record(path), keys)])
    for label, build in () if records else usual_charts().items():
        if re.search(only, label):
            seeds = range(seed * PATIENTS, (seed + 1) * PATIENTS)
            yield label, cycle([hook_request(build(seed=each), keys) for each in seeds])


def _time(server: Server, bodies: Iterator[bytes], seconds: float) -> float:
    connection = server.connect()

    def call() -> None:
        connection.request("POST", ROUTE, next(bodies), {"Content-Type": "application/json"})
        answer = connection.getresponse().read()
        if b'"cards"' not in answer:
            raise SystemExit(f"The call failed: {answer[:200]!r}")

    call()
    calls, cpu, deadline = 0, server.cpu_seconds(), time.monotonic() + seconds
    while time.monotonic() < deadline:
        call()
        calls += 1
    return 1000 * (server.cpu_seconds() - cpu) / calls


if __name__ == "__main__":
    typer.run(main)
