"""Whatever the chart holds, its cards are ones that CDS Hooks clients and Epic accept."""

import json
import re

from hypothesis import given, settings
from hypothesis import strategies as st

from fixtures.resources import (
    CODES,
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
    readings,
)
from tests.assessment.wards import charted
from tests.chart.partly_read import FAILED, score_partly
from tests.scoring import card, score

one = st.sampled_from
HOURS = one([-400, -13, 0, 1, 1.1, 3, 4, 20, 30, 80])
ENDS = st.none() | HOURS
VALUES = one([0, 1, 4, 7, 15, 21, 36.5, 60, 88, 97, 135, 900, "Alert", "HFNC", "Room air", "?"])
BEDSIDE = one(["spo2", "oxygen_flow", "fio2", "oxygen_support", "respiratory_rate", "gcs"])
RESOURCES = st.one_of(
    st.builds(observation, one(list(CODES)), VALUES, HOURS),
    st.builds(observation, BEDSIDE, VALUES, HOURS),
    st.builds(procedure, one(["371907003", "428311008", "40617009", "57485005"]), HOURS, ENDS),
    st.builds(infusion, one(["7512", "3992"]), one([None, 0, 0.2]), HOURS, ENDS),
    st.builds(condition, one(["840544004", "233604007", "77386006", "44054006"]), hour=HOURS),
    st.builds(chest_xray, one(["", "Clear.", "Multifocal pneumonia."]), HOURS),
    st.builds(encounter, one(["EMER", "IMP", "AMB", "X1"]), HOURS, ENDS),
    st.builds(encounter, start=HOURS, type=st.just([concept(SNOMED, "305351004")])),
)
CHARTS = st.builds(
    lambda *parts: [resource for part in parts for resource in part],
    one([[patient(25)], [patient(80, "male")], [patient(birthDate=None, gender=None)]]),
    one([[encounter("EMER")], [encounter()], [encounter(period=None)], []]),
    one([[covid_test()], [covid_test(28)], []]),
    st.lists(RESOURCES, min_size=4, max_size=20),
)
FAILURES = st.sets(one(["encounter", "diagnosis", "bedside", "lab", "test", "drug"]), max_size=2)


def leaves(value):
    if value and isinstance(value, dict | list):
        for child in value.values() if isinstance(value, dict) else value:
            yield from leaves(child)
    else:
        yield value


@settings(max_examples=150)
@given(CHARTS, one([1, 4, 21, 31, 81]), FAILURES, st.sets(one(["gcs-15", "room-air"])))
def test_cards_are_well_formed(chart, hour, failures, assumptions):
    answer = score_partly(chart, hour, assumptions, **dict.fromkeys(failures, FAILED))
    cards = json.loads(json.dumps(answer["cards"], allow_nan=False))
    topics = [found["source"]["topic"]["code"] for found in cards]
    assert topics == [t for t in ("deterioration", "mortality", "triage") if t in topics]
    ids = [each["uuid"] for found in cards for each in (found, *found.get("suggestions", ()))]
    assert len(set(ids)) == len(ids)
    for topic, found in zip(topics, cards, strict=True):
        assert len(found["summary"]) < 140
        assert found["source"]["label"]
        assert not any(leaf in (None, "", [], {}) for leaf in leaves(found))
        assert not re.search(r"\b(None|nan|inf)\b|\de[-−+]\d", found["summary"] + found["detail"])
        if found["indicator"] == "critical":
            assert (topic, answer["stay"]["intensive_care"]) == ("deterioration", False)
        for suggestion in found.get("suggestions", ()):
            assert (found["selectionBehavior"], len(suggestion["actions"])) == ("any", 1)


def test_an_interval_that_settles_an_items_points_is_shown_beside_them():
    """On scale 2, SpO2 is the higher of two inputs. Under 80% scores 3, whatever its value."""
    low = observation("spo2", 80)
    low["valueQuantity"]["comparator"] = "<"
    others = readings(respiratory_rate=26, oxygen_flow=2, heart_rate=120)
    answer = score([patient(), encounter(), *charted(1, spo2_scale=2), low, *others], 2)
    assert answer["scores"]["news2"]["min"] == 10
    lines = card(answer, "deterioration")["detail"].splitlines()
    assert any("SpO2" in line and line.endswith("**+3**") for line in lines)


def test_so_is_a_pressure_beside_an_unread_one():
    pressure = readings(systolic_bp=70, diastolic_bp=40)
    unread = [observation(each, 50, unit="furlong") for each in ("systolic_bp", "diastolic_bp")]
    chart = [patient(), encounter(), covid_test(), *pressure, *unread]
    items = {each["name"]: each for each in score(chart, 2)["scores"]["curb-65"]["items"]}
    assert [value["value"] for value in items["blood pressure"]["values"]] == [70, 40]
