"""The app's refresh asks each vendor for changes in a way that it takes."""

import asyncio

import httpx
import pytest

from cds_service.app.records import Records
from cds_service.fhir.connections import Access, Connections
from cds_service.fhir.resources import Observation, Procedure
from cds_service.site.site import DEFAULT_SERVICE
from fixtures.resources import PATIENT_ID, encounter, observation, patient, procedure
from fixtures.stories import vitals
from tests.fhir.searching import NOW, serve, undated
from tests.fhir.server import path_of
from tests.hooks.ehr import SERVER
from tests.medplum.vendors import Oracle
from tests.scoring import default_site, instant


def refreshed(ehr, between):
    """What is held after a whole read, then `between()`, and then a refresh a minute later."""

    async def twice():
        site, access = default_site(), Access(SERVER, "token", ehr)
        async with Connections(site.settings.fetch) as connections:
            records = Records(connections, site.services[DEFAULT_SERVICE].searches, live=True)
            await records.read("s", access, PATIENT_ID, None, instant(NOW), lambda _: ())
            between()
            return await records.read(
                "s", access, PATIENT_ID, None, instant(NOW) + 60, lambda _: ()
            )

    return asyncio.run(twice())


def ids(held):
    return {each.id for kind in (Observation, Procedure) for each in held.record.of(kind)}


def test_oracle_health_is_asked_for_changes_without_a_date(server):
    before = [patient(), encounter(), *vitals(2)]
    since = [observation("heart_rate", 170, NOW), procedure("40617009", NOW)]
    refused = []

    def as_oracle(chart):
        serve(server, chart)
        answer = server.answer

        def if_legal(request):
            path = path_of(request)
            if "/" in path or Oracle.is_legal(path, dict(request.url.params)):
                return answer(request)
            refused.append(request.url)
            return httpx.Response(400)

        server.answer = if_legal

    as_oracle(before)
    held = refreshed("oracle", lambda: as_oracle([*before[:2], *since]))
    assert (refused, held.whole_at) == ([], instant(NOW))
    assert ids(held) == {each["id"] for each in (*before[2:], *since)}
    asked = [r.url.params for r in server.requests + server.undated_requests]
    paths = map(path_of, server.requests + server.undated_requests)
    of_observations = [
        each for each, path in zip(asked, paths, strict=True) if path == "Observation"
    ]
    # Two minutes before the first read, at noon, in case the clocks differ.
    assert {each["_lastUpdated"] for each in of_observations} == {"gt2025-01-15T11:58:00Z"}


@pytest.mark.parametrize("ehr", ["generic", "epic"])
def test_a_server_that_refuses_to_give_changes_is_read_whole_and_loses_nothing(server, ehr):
    pulse = undated(observation("heart_rate", 170, 3))
    serve(server, [patient(), encounter(), *vitals(2), pulse], refuses=("_lastUpdated",))
    held = refreshed(ehr, lambda: None)
    assert held.whole_at == instant(NOW) + 60
    assert pulse["id"] in ids(held)
