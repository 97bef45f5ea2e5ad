"""A fetch that fails leaves its part of the chart unread, and the card says why."""

import asyncio
from unittest.mock import patch

import httpx
import pytest

from fixtures.resources import condition, encounter, observation, patient, procedure
from fixtures.stories import DIABETES, low_risk, vitals, well
from tests.fhir.server import UNDATED, replying
from tests.hooks.answers import NOT_ASSESSED, RISING_OXYGEN, called_low, headlines, words
from tests.hooks.ehr import (
    SERVER,
    answer_to,
    app_with,
    hook,
    observation_keys,
    outcome,
    post,
    prefetch_for,
    searchset,
    templates,
)

MB = 2**20
THEIR_WORDS = "<h1>Please sign in</h1>"


@pytest.fixture(autouse=True)
def _each_part_has_its_own_search(server):
    server.refuse_sweeps()


def raising(error):
    def reply(_):
        raise error(THEIR_WORDS)

    return reply


def streaming(chunks):
    return lambda _: httpx.Response(200, content=chunks())


async def cut_off():
    yield b'{"resourceType": "Bundle", "entry": ['
    raise httpx.ReadError(THEIR_WORDS)


async def not_gzip():
    yield THEIR_WORDS.encode()


FAILURES = {
    "401": (replying(401, text=THEIR_WORDS), "answered 401"),
    "403": (replying(403, json=outcome("forbidden")), "answered 403"),
    "404": (replying(404), "answered 404"),
    "429": (replying(429), "answered 429"),
    "500": (replying(500, html=THEIR_WORDS), "answered 500"),
    "500 with a Bundle": (replying(500, json=searchset([])), "answered 500"),
    "a redirect to nowhere": (replying(302), "answered 302"),
    "204": (replying(204), "did not send FHIR"),
    "HTML": (replying(html=THEIR_WORDS), "did not send FHIR"),
    "XML": (replying(text='<Bundle xmlns="http://hl7.org/fhir"/>'), "did not send FHIR"),
    "half a Bundle": (replying(text='{"resourceType": "Bundle", "entry": ['), "did not send FHIR"),
    "null": (replying(text="null"), "did not send a Bundle"),
    "null and a newline": (replying(text="null\n"), "did not send"),
    "no Bundle": (replying(json={"resourceType": "CapabilityStatement"}), "did not send a Bundle"),
    "OperationOutcome": (replying(json=outcome()), "reported an error"),
    "59204": (replying(json=searchset([outcome("suppressed", "warning", "59204")])), "withheld"),
    "absurd nesting": (replying(text='{"a":' * 200_000), "sent too much"),
    "refused": (raising(httpx.ConnectError), "could not be reached"),
    "hung up": (raising(httpx.RemoteProtocolError), "could not be reached"),
    "cut off": (streaming(cut_off), "could not be reached"),
    "bad gzip": (
        lambda _: httpx.Response(200, content=not_gzip(), headers={"Content-Encoding": "gzip"}),
        "could not be reached",
    ),
}
TRIED_TWICE = ("429", "cut off", "bad gzip")
SOME_FAILURES = ["401", "500", "HTML", "OperationOutcome", "refused"]


@pytest.mark.parametrize("name", FAILURES)
def test_one_failed_search_costs_only_its_own_part(server, name):
    server.resources = low_risk()
    server.instead["labResults"], reason = FAILURES[name]
    answer = answer_to(hook(prefetch_for(server.resources, ["labResults", "covidTests"]), SERVER))
    assert reason in words(answer).partition("**Could not read** lab results: ")[2]
    assert "4C" not in called_low(answer)
    assert "qCSI" in called_low(answer)
    assert "sign in" not in words(answer)
    if name not in ("403", "404"):  # These may refuse only a long URL, so short ones follow.
        assert len(server.asked("labResults")) == (2 if name in TRIED_TWICE else 1)


@pytest.mark.parametrize("key", ["bedsideReadings", "covidTests", "conditions"])
def test_a_failure_that_hides_vitals_or_covid_status_earns_a_card(server, key):
    server.resources, server.instead[key] = (
        [*well(), observation("temperature", 38.5, 2)],
        replying(500),
    )
    assert headlines(answer_to(hook(server=SERVER))) == NOT_ASSESSED


def test_epics_no_results_is_no_failure(server):
    server.resources = well()
    no_results = searchset([outcome("processing", "warning", "4101")])
    server.instead |= dict.fromkeys([*observation_keys(), "conditions"], replying(json=no_results))
    assert answer_to(hook(server=SERVER)) == {"cards": []}


@pytest.mark.parametrize("name", [*SOME_FAILURES, "404", "null"])
def test_no_patient_is_a_412(server, name):
    server.instead["patient"] = FAILURES[name][0]
    response = post(hook(server=SERVER))
    assert response.status_code == 412
    assert "Patient" in response.json()["detail"]


def test_another_patient_is_a_412(server):
    server.instead["patient"] = replying(json=patient(id="other"))
    assert post(hook(server=SERVER)).status_code == 412


@pytest.mark.parametrize("name", SOME_FAILURES)
def test_no_observation_search_is_a_412(server, name):
    reply, reason = FAILURES[name]
    server.instead |= dict.fromkeys(observation_keys(), reply)
    response = post(hook(server=SERVER))
    assert response.status_code == 412
    assert reason in response.json()["detail"]


def test_an_analysts_prefetch_is_still_scored_when_every_fetch_fails(server):
    server.instead |= dict.fromkeys(templates(), replying(401))
    answer = answer_to(hook({"everything": searchset(server.resources)}, SERVER))
    assert headlines(answer)[0] == ("critical", "qCSI 7–12 of 12")


@pytest.mark.parametrize(
    ("key", "resource", "version"),
    [
        ("patient", patient(name=[{"family": ["Synthetic"]}]), "DSTU2"),
        ("conditions", searchset([condition(DIABETES, clinicalStatus="active")]), "STU3"),
    ],
)
def test_a_server_of_another_fhir_version_is_refused_by_name(server, key, resource, version):
    server.instead[key] = replying(json=resource)
    response = post(hook(server=SERVER))
    assert response.status_code == 400
    assert version in response.json()["detail"]


def test_pages_before_a_failure_still_count(server):
    page_2 = f"{SERVER}/page/2"
    link = {"link": [{"relation": "next", "url": page_2}]}
    page_1 = prefetch_for(server.resources)["bedsideReadings"] | link
    server.instead |= {"bedsideReadings": replying(json=page_1), page_2: replying(500)}
    answer = answer_to(hook(server=SERVER))
    assert headlines(answer)[0] == ("critical", "qCSI 7–12 of 12")
    assert "**Could not read** vital signs" in words(answer)


@pytest.mark.parametrize("length", [1, 3])
def test_pages_that_loop_are_each_read_once(server, length):
    links = [f"{SERVER}/page/{n}" for n in range(length)]
    for source, target in zip(["labResults", *links], [*links, links[0]], strict=True):
        server.instead[source] = replying(json=searchset([], target))
    answer = answer_to(hook(prefetch_for(server.resources, ["labResults"]), SERVER))
    assert "**Could not read** lab results" in words(answer)
    assert len(server.requests) == 1 + length


def test_redirects_that_loop_are_given_up(server):
    again = replying(302, headers={"Location": f"{SERVER}/again"})
    server.instead |= {"labResults": again, "again": again}
    answer = answer_to(hook(prefetch_for(server.resources, ["labResults"]), SERVER))
    assert "kept redirecting" in words(answer)
    assert len(server.requests) <= 5


def test_an_endless_body_is_dropped(server):
    sent = []

    async def endless():
        while len(sent) < 200:  # So that a missing limit fails the test and not the machine.
            sent.append(MB)
            yield b" " * MB
            await asyncio.sleep(0)

    server.instead["chestXrays"] = streaming(endless)
    server.instead["labResults"] = streaming(endless)
    request = hook(prefetch_for(server.resources, ["labResults", "chestXrays"]), SERVER)
    answer = answer_to(request)
    assert "sent too much" in words(answer).partition("**Could not read** lab results")[2]
    assert headlines(answer)[0] == RISING_OXYGEN[0]
    assert sum(sent) <= 34 * MB


@pytest.mark.parametrize(("key", "asked"), [("infusions", 10), ("bedsideReadings", 5)])
def test_a_server_is_paused_for_failing_only_where_that_is_no_mere_extra(server, key, asked):
    server.instead[key] = server.instead[UNDATED] = replying(500)
    app, request = app_with(), hook(prefetch_for(server.resources, [key]), SERVER)
    with patch("cds_service.fhir.connections.PAUSE_SECONDS", 60):
        for _ in range(10):
            answer_to(request, app)
    assert len(server.requests) == asked


@pytest.mark.parametrize(
    ("kind", "status", "cards"),
    [("IMP", 500, 1), ("IMP", 429, 1), ("IMP", 403, 0), ("IMP", 401, 0), ("AMB", 500, 0)],
)
def test_a_failed_search_for_procedures_may_hide_ventilation(server, kind, status, cards):
    """Unless the site never grants them."""
    server.resources = [patient(), encounter(kind), *vitals(2), procedure("428311008", 3)]
    server.instead["procedures"] = replying(status)
    answer = answer_to(hook(server=SERVER))
    assert len(answer["cards"]) == cards
    assert all("oxygen procedures could not be read" in c["summary"] for c in answer["cards"])


PROCEDURES = "oxygenProcedures", "oxygenProcedures2", "procedures"


@pytest.mark.parametrize(
    ("token", "patient_status", "cards"), [("t", 200, 0), (None, 401, 0), ("expired", 401, 1)]
)
def test_a_401_for_the_one_type_that_the_prefetch_lacks(server, token, patient_status, cards):
    """It is a type that is not granted, unless the token reads nothing at all."""
    server.resources = well()
    server.instead = dict.fromkeys((*PROCEDURES, UNDATED), replying(401))
    server.instead["patient"] = replying(patient_status, json=patient())
    assert len(answer_to(hook(prefetch_for(well(), PROCEDURES), SERVER, token))["cards"]) == cards


@pytest.mark.parametrize(
    ("code", "cards"), [("forbidden", 0), ("invalid", 0), ("not-found", 0), ("timeout", 1)]
)
def test_procedures_that_the_prefetch_can_never_bring_raise_no_card(code, cards):
    prefetch = prefetch_for(well()) | dict.fromkeys(PROCEDURES, outcome(code))
    assert len(answer_to(hook(prefetch))["cards"]) == cards
