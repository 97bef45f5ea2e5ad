"""Fetching only what a patient needs gives the cards that their whole chart gives."""

import httpx
import pytest
from hypothesis import HealthCheck, example, given, settings
from hypothesis import strategies as st

from fixtures.resources import (
    ICD10CM,
    LOINC,
    PATIENT_ID,
    SNOMED,
    chest_xray,
    concept,
    condition,
    covid_test,
    encounter,
    infusion,
    observation,
    patient,
    procedure,
)
from fixtures.stories import PNEUMONIA, labs, vitals, well
from tests.fhir.searching import DAY, NOW, app_for, fetched, indicators, long_stay, serve, undated
from tests.fhir.server import SWEEP, replying
from tests.hooks.answers import words
from tests.hooks.assessing import assessed
from tests.hooks.ehr import SERVER, answer_to, hook, outcome, prefetch_for, searchset
from tests.scoring import chart_of, default_site, instant


def pregnant(hour):
    coded = {"code": concept(LOINC, "82810-3"), "valueCodeableConcept": concept(SNOMED, "77386006")}
    return observation("weight", 0, hour, valueQuantity=None, **coded)


def comfort_care(hour):
    fields = {"code": concept(SNOMED, "304251008"), "valueQuantity": None}
    return observation("spo2", 0, hour, valueCodeableConcept={"text": "Comfort care"}, **fields)


ROUNDS = [
    {},
    {"gcs": None},
    {"oxygen_flow": None, "gcs": None, "temperature": None},
    {"pressure": (84, 50)},
    {"pressure": (165, 105)},
    {"respiratory_rate": 22, "heart_rate": 115, "spo2": 94},
    {"respiratory_rate": 30, "spo2": 86, "oxygen_flow": 10},
    {"gcs": 7},
]
EVENTS = [
    *(lambda hour, changes=changes: vitals(hour, **changes) for changes in ROUNDS),
    lambda hour: [observation("temperature", 37, hour)],
    lambda hour: [observation("oxygen_flow", 4, hour)],
    labs,
    lambda hour: labs(hour, creatinine=3.8, platelets=45, bun=50),
    lambda hour: [covid_test(hour)],
    lambda hour: [condition(PNEUMONIA, hour=hour)],
    lambda hour: [condition("Z99.11", ICD10CM, hour)],
    lambda hour: [procedure("40617009", hour)],
    lambda hour: [procedure("274130007", hour, hour + 1)],  # A caesarean section.
    lambda hour: [infusion("7512", 0.2, hour)],
    lambda hour: [chest_xray("Patchy bilateral opacities.", hour)],
    lambda hour: [pregnant(hour)],
    lambda hour: [comfort_care(hour)],
]
AGES = [-3, 1, 6, 13, 30, 70, 95, 97, 110, 140, 170, 12 * DAY, 39 * DAY, 200 * DAY]
_RECENT = st.sampled_from([0.5, 7, 31])


@st.composite
def charts(draw):
    kind = draw(st.sampled_from(["IMP", "IMP", "IMP", "EMER", "AMB"]))
    stay = draw(st.sampled_from([5, 60, 100, 171, 13 * DAY, 40 * DAY] if kind == "IMP" else [7]))
    events = draw(st.lists(st.tuples(st.sampled_from(EVENTS), st.sampled_from(AGES)), max_size=8))
    found = [resource for event, age in events for resource in event(NOW - age)]
    # Some charts hold a round of which a search by date finds nothing.
    for event, age in draw(st.lists(st.tuples(st.sampled_from(EVENTS), _RECENT), max_size=1)):
        found += map(undated, event(NOW - age))
    return [patient(draw(st.sampled_from([30, 85]))), encounter(kind, NOW - stay), *found]


def decisions(assessment):
    """All that the cards say, apart from naming a reading that is too old to count."""
    return [
        (
            (alert.topic, alert.indicator, alert.finding_leads),
            [(f.id, f.indicator, [sign.reading for sign in f.signs]) for f in alert.findings],
            [(r.definition.id, r.min, r.max, r.tiers, r.caveat) for r in alert.results],
            assessment.context,
            assessment.gaps,
        )
        for alert in assessment.alerts
    ]


@settings(max_examples=100, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(charts(), st.sampled_from(["generic", "oracle"]), st.booleans())
@example(long_stay(*vitals(NOW - 20 * DAY, (84, 50))), "generic", True)
@example(long_stay(*vitals(NOW - 9 * DAY, gcs=7), *vitals(NOW - 1, gcs=None)), "generic", False)
def test_the_cards_are_those_of_the_whole_chart(server, chart, ehr, sweeps):
    serve(server, chart, sweeps)
    whole = default_site().assess(chart_of(chart), instant(NOW), live=True)
    assert decisions(assessed(hook(server=SERVER), ehr)) == decisions(whole)


def test_an_overdue_warning_outlasts_the_search_window(server):
    answer = fetched(server, long_stay(*vitals(NOW - 20 * DAY, (84, 50))))
    assert [card["indicator"] for card in answer["cards"]] == ["warning"]
    assert "84" in words(answer)


@pytest.mark.parametrize("ehr", ["generic", "epic"])
@pytest.mark.parametrize(("rounds", "hours_apart"), [(48, 2), (48, 0.1)])
def test_the_newest_readings_are_read_when_pages_run_out(server, ehr, rounds, hours_apart):
    earlier = [each for n in range(rounds, 0, -1) for each in vitals(NOW - n * hours_apart)]
    serve(server, long_stay(*earlier, *vitals(NOW, (62, 34))), page_size=10)
    assert indicators(answer_to(hook(server=SERVER), app_for(ehr))) == ["critical"]


def test_an_open_encounter_with_no_dates_is_found(server):
    news2_of_7 = vitals(NOW, respiratory_rate=23, spo2=93, heart_rate=115, temperature=38.5)
    chart = [patient(), encounter(period=None), *news2_of_7]
    assert indicators(fetched(server, chart)) == ["critical"]


def test_so_is_one_whose_vital_signs_are_overdue(server):
    chart = [patient(), encounter(period=None), *vitals(NOW - 14, (84, 50))]
    assert indicators(fetched(server, chart)) == ["warning"]


def merged(patient_id, kind, other):
    return patient(id=patient_id, link=[{"type": kind, "other": {"reference": f"Patient/{other}"}}])


@pytest.mark.parametrize(
    "people",
    [
        [merged(PATIENT_ID, "replaces", "between"), merged("between", "replaces", "other")],
        [merged(PATIENT_ID, "replaced-by", "other")],
    ],
    ids=["merged twice", "a retired record is opened"],
)
def test_readings_are_found_under_any_id_of_a_merged_patient(server, people):
    theirs = [each | {"subject": {"reference": "Patient/other"}} for each in vitals(NOW, (62, 34))]
    answer = fetched(server, [*people, encounter(), *theirs])
    assert indicators(answer) == ["critical"]
    assert "not read" not in words(answer)


@pytest.mark.parametrize(("base", "expected"), [(SERVER, ["critical"]), (f"{SERVER}2", [])])
def test_a_link_to_another_server_does_not_bring_our_patient_with_that_id(server, base, expected):
    link = {"type": "replaces", "other": {"reference": f"{base}/Patient/other"}}
    theirs = [each | {"subject": {"reference": "Patient/other"}} for each in vitals(NOW, (62, 34))]
    chart = [patient(link=[link]), encounter(), *vitals(NOW - 1), *theirs]
    assert indicators(fetched(server, chart)) == expected


def test_a_sweep_that_brings_only_a_warning_is_not_taken_for_an_empty_chart(server):
    serve(server, [patient(), encounter(), *vitals(NOW, (62, 34))])
    server.instead[SWEEP] = replying(json=searchset([outcome("not-supported", "warning")]))
    assert indicators(answer_to(hook(server=SERVER), app_for())) == ["critical"]


def test_a_later_page_that_is_refused_is_a_gap_and_not_a_type_that_is_not_granted(server):
    serve(server, [*well(), procedure("80146002", -9, -8), procedure("40617009", 2)], page_size=1)
    answer = server.answer
    server.instead["procedures"] = lambda request: (
        httpx.Response(404) if "_offset" in request.url.params else answer(request)
    )
    assert "404" in assessed(hook(server=SERVER)).gaps["procedure"]


def test_a_prefetch_that_is_limited_by_date_does_not_pass_for_a_quiet_stay():
    request = hook(prefetch_for(long_stay()))
    assert answer_to(request, app_for()) == {"cards": []}
    assert "could not be read" in words(answer_to(request, app_for(today=True)))


@pytest.mark.parametrize("ehr", ["generic", "oracle"])
@pytest.mark.parametrize("chart", [well(), long_stay(*vitals(1))], ids=["day 1", "day 40"])
def test_a_well_inpatient_costs_eight_requests(server, chart, ehr):
    assert fetched(server, chart, ehr) == {"cards": []}
    assert len(server.requests + server.undated_requests) <= 8


@pytest.mark.parametrize("status", [400, 401, 403])
def test_so_does_one_at_a_site_that_does_not_grant_procedures(server, status):
    app = app_for()
    for _ in range(2):
        serve(server, well())
        server.answer = lambda request, answer=server.answer: (
            httpx.Response(status) if "Procedure" in request.url.path else answer(request)
        )
        assert answer_to(hook(server=SERVER), app) == {"cards": []}
    assert len(server.requests + server.undated_requests) == 8


@pytest.mark.parametrize("ehr", ["generic", "oracle", "epic"])
def test_an_spo2_scale_from_early_in_the_stay_can_raise_a_card(server, ehr):
    """By hand: oxygen scores 2, and an SpO2 of 98% on it scores 0 on scale 1 and 3 on scale 2."""
    on_oxygen = vitals(NOW - 1, spo2=98, oxygen_flow=2)
    chosen = observation("spo2", 0, NOW - 20 * DAY, code=concept(SNOMED, "1104321000000108"))
    chosen |= {"valueQuantity": {"value": 0}}
    assert indicators(fetched(server, long_stay(*on_oxygen), ehr)) == []
    assert indicators(answer_to(hook(prefetch_for(long_stay(chosen, *on_oxygen))), app_for(ehr)))
    assert indicators(fetched(server, long_stay(chosen, *on_oxygen), ehr)) == ["warning"]
