"""What the costliest calls take from a worker, and how long they hold up its other calls.

Each shape is sent at a tenth of its size and whole, by turns, so that linear growth shows as about
10×. The CPU time of each is the least of several, since other work on the machine only adds to it.
"""

import asyncio
import json
import time
from collections.abc import Callable
from random import Random
from typing import Annotated

import typer

from benchmarks.charts import chart, hook_request
from benchmarks.hook import prefetch_keys
from benchmarks.processes import COMMAND
from benchmarks.servers import Server, running
from benchmarks.traffic import post, steadily
from fixtures.resources import (
    ARRIVAL,
    SNOMED,
    Json,
    bundle,
    chest_xray,
    condition,
    covid_test,
    encounter,
    infusion,
    observation,
    patient,
    procedure,
    when,
)
from fixtures.stories import vitals

NOW = (time.time() - ARRIVAL.timestamp()) / 3600
FREEING_SECONDS = 0.05
"""A worker frees a chart after it has answered. That is part of this call, and not the next."""
Shape = Callable[[int, list[str]], bytes]


def _with(resources: Callable[[int], list[Json]]) -> Shape:
    """An emergency patient with COVID-19, whose chart also holds these."""

    def body(size: int, keys: list[str]) -> bytes:
        stay = [patient(), encounter("EMER", NOW - 20), covid_test(NOW - 19), *vitals(NOW - 1)]
        request = json.loads(hook_request(stay, keys))
        request["prefetch"]["more"] = bundle(resources(size))
        return json.dumps(request, separators=(",", ":")).encode()

    return body


def _entries(entry: str) -> Shape:
    def body(size: int, keys: list[str]) -> bytes:
        entries = ",".join([entry] * (size // 80 // (len(entry) + 1)))
        page = f'{{"resourceType":"Bundle","entry":[{entries}]}}'
        pages = ",".join(f'"k{number}":{page}' for number in range(80))
        opening = b'"prefetch":{'
        return hook_request(chart(10), keys).replace(opening, opening + pages.encode() + b",")

    return body


def _hours(count: int) -> list[float]:
    return [NOW - 19 + round(18 * 3600 * number / count) / 3600 for number in range(count)]


def _linked_often(links: int) -> list[Json]:
    result = observation("spo2", 0, NOW - 2, id="text", valueString="Clear lungs. " * 1500)
    result |= {"code": {"text": "Impression"}, "valueQuantity": None}
    return [result, chest_xray("", NOW - 2, result=[{"reference": "Observation/text"}] * links)]


def _ventilation(count: int) -> list[Json]:
    hours = _hours(count // 2)
    spells = [procedure("40617009", hour, hour + 0.001) for hour in hours]
    return spells + [observation("pao2", 70, hour) for hour in hours]


def _one_instant(count: int) -> list[Json]:
    inputs = {"spo2": 90, "oxygen_flow": 2, "fio2": 40, "pao2": 70, "respiratory_rate": 20}
    return [
        observation(input_id, value + number / count, NOW - 0.5, id=f"{input_id}-{number}")
        for input_id, value in inputs.items()
        for number in range(count // len(inputs))
    ]


def _open_infusions(count: int) -> list[Json]:
    hours = _hours(count // 2)
    visits = [encounter("EMER", hour, hour + 0.001) for hour in hours]
    return visits + [infusion("7512", 0.1, hour) for hour in hours]


def _long_reports(count: int) -> list[Json]:
    text = "There is no focal opacity or effusion. " * 480
    return [chest_xray(f"{text} {number}", NOW - 2, id=str(number)) for number in range(count)]


def _components(count: int) -> list[Json]:
    parts = [
        {"code": {"text": f"Pressure {number}"}, "valueQuantity": {"value": number}}
        for number in range(count)
    ]
    return [observation("spo2", 97, NOW - 2, component=parts)]


def _new_names(count: int) -> list[Json]:
    """Each has a long name and a unit of its own, so that no cache knows it."""
    words = ["peak", "plateau", "mean", "oxygen", "pressure", "rate", "level", "arterial", "left"]
    names = (" ".join(Random(number).choices(words, k=150)) for number in range(count))
    return [
        observation("spo2", 97, NOW - 2, id=str(number), code={"text": name}, unit=f"u{number}")
        for number, name in enumerate(names)
    ]


def _codings(count: int) -> list[Json]:
    codings = [{"system": SNOMED, "code": str(10**8 + number)} for number in range(count)]
    return [condition("1") | {"code": {"coding": codings}}]


def _locations(count: int) -> list[Json]:
    places = [
        {"location": {"display": ("ICU", "Ward")[number % 2]}, "period": {"start": when(hour)}}
        for number, hour in enumerate(_hours(count))
    ]
    return [encounter("IMP", NOW - 19, location=places)]


def _undated(count: int) -> list[Json]:
    return [observation("heart_rate", 60 + n % 70, effectiveDateTime=None) for n in range(count)]


SHAPES: dict[str, tuple[Shape, int]] = {
    "A real chart": (lambda size, keys: hook_request(chart(size), keys), 34_000),
    "Entries that are numbers, over 80 keys": (_entries("1"), 32_000_000),
    "Malformed Observations, over 80 keys": (
        _entries('{"resource":{"resourceType":"Observation","code":1}}'),
        32_000_000,
    ),
    "One result linked 20,000 times": (_with(_linked_often), 20_000),
    "Ventilation with PaO2": (_with(_ventilation), 10_000),
    "Readings at one instant": (_with(_one_instant), 10_000),
    "Open infusions and Encounters": (_with(_open_infusions), 10_000),
    "Long reports at one instant": (_with(_long_reports), 1_000),
    "Ten long reports": (_with(_long_reports), 10),
    "One Observation with 25,000 components": (_with(_components), 25_000),
    "800 long names that are new": (_with(_new_names), 800),
    "One Condition with 10,000 codings": (_with(_codings), 10_000),
    "One Encounter with 30,000 locations": (_with(_locations), 30_000),
    "30,000 readings with no date": (_with(_undated), 30_000),
}


def main(
    only: Annotated[str, typer.Option(help="Words in a shape's name.")] = "", repeats: int = 7
) -> None:
    print("| Shape | MB | Status | CPU s | Growth | Peak MB | Others' worst ms |")
    print("|---|---|---|---|---|---|---|")
    for name, (shape, size) in SHAPES.items():
        if only.lower() not in name.lower():
            continue
        with running(COMMAND, "serve", "--no-auth") as server:
            keys = prefetch_keys(server)
            small, whole = shape(size // 10, keys), shape(size, keys)
            peak, worst = asyncio.run(_beside(server, whole, hook_request(chart(50), keys)))
            turns = [(_send(server, small), _send(server, whole)) for _ in range(repeats)]
        (_, tenth), (status, seconds) = map(min, zip(*turns, strict=True))
        print(
            f"| {name} | {len(whole) / 2**20:.1f} | {status} | {seconds:.2f} "
            f"| {seconds / tenth:.1f}× | {peak / 2**20:.0f} | {worst:.0f} |",
            flush=True,
        )


def _send(server: Server, body: bytes) -> tuple[int, float]:
    connection, cpu = server.connect(), server.cpu_seconds()
    status, _ = post(connection, body)
    time.sleep(FREEING_SECONDS)
    return status, server.cpu_seconds() - cpu


async def _beside(server: Server, costly: bytes, usual: bytes) -> tuple[int, float]:
    """The worker's peak memory, and the slowest of the usual calls that ran meanwhile."""
    sending = asyncio.create_task(asyncio.to_thread(_send, server, costly))
    sizes = []

    def goes_on(_: int) -> bool:
        sizes.append(server.process.memory_info().rss)
        return not sending.done()

    answers = await steadily(server, usual, 50, goes_on)
    return max(sizes), max(answer.ms for answer in answers)


if __name__ == "__main__":
    typer.run(main)
