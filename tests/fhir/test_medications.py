"""Templates cannot `_include`, so a Medication that an infusion refers to is fetched."""

import asyncio
import re
import time

import pytest

from cds_service.site.follow_up import FollowUp
from fixtures.resources import RXNORM, concept, infusion, observation
from fixtures.stories import low_risk
from tests.fhir.server import path_of, replying
from tests.hooks.assessing import assessed
from tests.hooks.ehr import SERVER, hook, prefetch_for, searchset

NOREPINEPHRINE = {"resourceType": "Medication", "id": "m1", "code": concept(RXNORM, "7512")}
# Every other organ scores 0.
CHART = [*low_risk(), observation("pao2", 95, 3.75), NOREPINEPHRINE]
# Norepinephrine above 0.1 µg/kg/min adds 4, and a drug that cannot be named 0 to 4.
NAMED, UNNAMED = "4", "0–4"


def given(reference, **fields):
    link = {"reference": reference} | fields.pop("link", {})
    return infusion("", 0.2, medicationCodeableConcept=None, medicationReference=link, **fields)


def sofa_in(request):
    result = assessed(request).of("sofa")
    return f"{result.min:g}" if result.min == result.max else f"{result.min:g}–{result.max:g}"


def sofa(server, *infusions, **more):
    server.resources = [*CHART, *infusions]
    return sofa_in(hook(prefetch_for(server.resources) | more, SERVER))


def paths(server):
    return [path_of(request) for request in server.requests]


@pytest.mark.parametrize(
    "reference", ["Medication/m1", f"{SERVER}/Medication/m1", "Medication/m1/_history/2"]
)
def test_it_is_fetched_once(server, reference):
    assert sofa(server, given(reference), given(reference)) == NAMED
    assert paths(server) == ["Medication/m1"]


def test_it_is_fetched_after_a_search_of_our_own(server):
    server.resources = [*CHART, given("Medication/m1")]
    assert sofa_in(hook(server=SERVER)) == NAMED


def test_it_is_not_fetched_when_the_prefetch_holds_it(server):
    assert sofa(server, given("Medication/m1"), drugs=searchset([NOREPINEPHRINE])) == NAMED
    assert server.requests == []


def test_it_is_not_fetched_when_the_infusion_contains_it(server):
    assert sofa(server, given("#m1", contained=[NOREPINEPHRINE])) == NAMED
    assert server.requests == []


def test_the_display_names_one_that_cannot_be_read(server):
    server.instead["Medication/m1"] = replying(403)
    assert sofa(server, given("Medication/m1", link={"display": "Norepinephrine"})) == NAMED


def test_a_display_that_names_no_drug_does_not_rule_out_a_vasopressor(server):
    vague = given("Medication/m1", link={"display": "Premixed infusion, 250 mL"})
    assert sofa(server, vague) in (NAMED, UNNAMED)


@pytest.mark.parametrize("reply", [replying(403), replying(html="<html>")], ids=["403", "HTML"])
def test_one_that_cannot_be_read_widens_the_score(server, reply):
    server.instead["Medication/m1"] = reply
    assert sofa(server, given("Medication/m1")) == UNNAMED


def test_only_so_many_are_fetched_and_the_rest_widen_the_score(server):
    assert sofa(server, *(given(f"Medication/other-{n}") for n in range(60))) == UNNAMED
    assert 0 < len(server.requests) <= 20


@pytest.mark.parametrize(
    "reference",
    [
        "https://other.example/fhir/Medication/m2",
        "Medication/..",
        "Medication/m2?a=b#c",
        "Device/1",
    ],
)
def test_a_reference_cannot_choose_the_address(server, reference):
    assert sofa(server, given(reference)) == UNNAMED
    for request in server.requests:
        assert re.fullmatch(rf"{SERVER}/Medication/[\w%]+", str(request.url))


def test_time_spent_scoring_leaves_the_infusions_their_round(server, monkeypatch):
    """As when a large chart queues behind another. The loop's clock jumps past the deadline."""
    study, ahead = FollowUp.__call__, []

    def slowly(follow_up, record):
        ahead.append(1000)
        return study(follow_up, record)

    monkeypatch.setattr(FollowUp, "__call__", slowly)
    monkeypatch.setattr(asyncio.BaseEventLoop, "time", lambda _: time.monotonic() + sum(ahead))
    server.resources = [*CHART, given("Medication/m1")]
    assert sofa_in(hook(server=SERVER)) == NAMED
