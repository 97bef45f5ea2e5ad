"""A FHIR server that takes its time. The base URL /N answers after N milliseconds.

It holds two inpatients with 200 Observations each: `well`, and `sick`, who has COVID-19.
"""

import asyncio
import json
from functools import cache
from typing import Any
from urllib.parse import parse_qsl

from benchmarks.charts import chart, well_chart
from fixtures.resources import PATIENT_ID, Json, bundle


def _under(name: str, resources: list[Json]) -> list[Json]:
    text = json.dumps(resources).replace(f'"Patient/{PATIENT_ID}"', f'"Patient/{name}"')
    person, *rest = json.loads(text)
    return [person | {"id": name}, *rest]


CHARTS = {"well": _under("well", well_chart(200)), "sick": _under("sick", chart(200))}
NOTHING = json.dumps(bundle([], "searchset")).encode()


async def app(scope: dict[str, Any], _: Any, send: Any) -> None:
    """Bare ASGI, so that it takes little of the CPU that it shares with the service."""
    if scope["type"] != "http":
        return
    _, milliseconds, kind, *read = scope["path"].split("/")
    query = dict(parse_qsl(scope["query_string"].decode()))
    await asyncio.sleep(int(milliseconds) / 1000)
    body = _answer(read[0] if read else query["patient"], kind, query.get("code"))
    if any(name.endswith(":missing") for name in query):  # Every resource here has a date.
        body = NOTHING
    headers = [(b"content-type", b"application/fhir+json"), (b"content-length", b"%d" % len(body))]
    await send({"type": "http.response.start", "status": 200, "headers": headers})
    await send({"type": "http.response.body", "body": body})


@cache
def _answer(patient_id: str, kind: str, codes: str | None) -> bytes:
    listed = {code.rpartition("|")[2] for code in (codes or "").split(",")}
    found = [
        resource
        for resource in CHARTS[patient_id]
        if resource["resourceType"] == kind
        if not codes or any(coding["code"] in listed for coding in resource["code"]["coding"])
    ]
    return json.dumps(found[0] if kind == "Patient" else bundle(found, "searchset")).encode()
