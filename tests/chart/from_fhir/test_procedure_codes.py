"""Ventilation that is sent only as a billing code, with no name."""

from dataclasses import replace

import pytest

from fhir_mappings.builtin import load_mappings
from fhir_mappings.data_files import DATA, read_table
from fhir_mappings.rows import Row
from fixtures.resources import SNOMED, concept, condition, procedure, readings, when
from tests.chart.from_fhir.test_gaps import GAP, after_normal
from tests.chart.probing import DAY, known, on_ward
from tests.scoring import chart_of, score, site_with

CPT = "http://www.ama-assn.org/go/cpt"
PCS = "http://www.cms.gov/Medicare/Coding/ICD10"
OPS = "http://fhir.de/CodeSystem/bfarm/ops"
OPCS = "http://fhir.hl7.org.uk/CodeSystem/OPCS-4"


def coded(system, code):
    return procedure("", 2) | {"code": concept(system, code)}


@pytest.mark.parametrize(
    ("system", "code", "answer"),
    [
        (CPT, "94003", "ventilated"),
        (CPT, "94660", "non-invasive"),
        (OPCS, "E85.6", "cpap"),
        (PCS, "5A1955Z", "invasive"),
        ("urn:oid:2.16.840.1.113883.6.4", "5a1935z", "invasive"),
        (PCS, "5A0945A", "high-flow"),
        (OPS, "8-706", "non-invasive"),
        (OPCS, "E85.1", "invasive"),
        (OPCS, "E852", "non-invasive"),
    ],
)
def test_a_code_gives_the_support(system, code, answer):
    assert [each.answer for each in chart_of(on_ward(coded(system, code))).procedures] == [answer]


@pytest.mark.parametrize(
    ("system", "code", "input_id"),
    [
        (PCS, "5A1522H", "oxygen_support"),
        (PCS, "5A0935Z", "oxygen_support"),
        (OPS, "8-852.0b", "oxygen_support"),
        (OPS, "8-718.8", "oxygen_support"),
        (SNOMED, "233573008", "oxygen_support"),
        (CPT, "31500", "oxygen_flow"),
        (PCS, "0BH17EZ", "oxygen_flow"),
        (OPCS, "X56.2", "oxygen_flow"),
    ],
)
def test_a_code_that_gives_no_level_is_a_gap(system, code, input_id):
    assert after_normal(input_id, coded(system, code)) == GAP


@pytest.mark.parametrize(
    ("system", "code"),
    [(CPT, "94010"), (CPT, "940021"), (PCS, "5A1D70Z"), (OPS, "8-717.1"), (OPCS, "E85.5")],
)
def test_a_neighbouring_code_says_nothing(system, code):
    chart = chart_of(on_ward(coded(system, code)))
    assert (chart.procedures, chart.rejected) == ([], [])


def test_a_malformed_one_is_a_gap():
    assert after_normal("oxygen_support", coded(PCS, "5A1955Z") | {"status": 7}) == GAP


def test_ventilation_with_only_a_date_may_be_newer_than_that_days_room_air():
    billed = coded(CPT, "94002") | {"performedPeriod": None, "performedDateTime": when(2)[:10]}
    assert after_normal("oxygen_support", billed | {"status": "completed"}) == GAP


@pytest.mark.parametrize(("system", "code"), [(CPT, "94660"), (PCS, "5A09357"), (PCS, "5A09557")])
def test_a_code_that_is_also_billed_for_bipap_is_not_usual_cpap(system, code):
    sleep_apnoea = condition("78275009")
    cards = score(on_ward(sleep_apnoea, coded(system, code), *readings(3, spo2=97)))["cards"]
    assert [card["indicator"] for card in cards] == ["critical"]


@pytest.mark.parametrize("status", ["in-progress", "unknown"])
@pytest.mark.parametrize(("system", "code"), [(PCS, "5A1955Z"), (CPT, "94003"), (PCS, "5A1522H")])
def test_ventilation_left_open_long_ago_does_not_outlast_todays_oxygen(system, code, status):
    old = coded(system, code) | {"status": status, "performedPeriod": {"start": when(-900 * DAY)}}
    assert known("oxygen_support", old, *readings(3, oxygen_support="room-air")) == "room-air"
    sick = readings(3, respiratory_rate=26, spo2=90, heart_rate=120, oxygen_flow=0)
    assert score(on_ward(old, *sick))["cards"][0]["indicator"] == "critical"


def test_ventilation_begun_in_another_hospital_goes_on():
    begun = coded(PCS, "5A1955Z") | {"performedPeriod": {"start": when(-5 * DAY)}}
    assert known("oxygen_support", begun) == "invasive"


def test_a_site_can_switch_a_code_off():
    site = replace(site_with(), mappings=load_mappings())
    site.mappings.add(Row(CPT, "94660", "off"))
    assert chart_of(on_ward(coded(CPT, "94660")), site).procedures == []


def test_the_table_holds_only_known_meanings_and_no_cpt_names():
    support = load_mappings().inputs["oxygen_support"]
    for system, _, meaning, display in read_table(DATA / "procedures.csv"):
        assert meaning in ("support", "intubation", "none") or support.bounds(meaning)
        assert bool(display) == (system != "cpt")
