"""A period that ends in the far future, as databases write "no end yet", has no end."""

import pytest

from fixtures.resources import encounter, observation, patient, procedure, readings, when
from tests.chart.probing import DAY, known
from tests.scoring import score

pytestmark = pytest.mark.parametrize("end", ["9999-12-31", "2999-12-31", "2100-12-31T00:00:00Z"])
VENTILATION = "40617009"


def since(hour, end):
    return {"start": when(hour), "end": end}


def cards_when_sick(*stays):
    sick = readings(3, respiratory_rate=26, spo2=90, heart_rate=120)
    return [card["indicator"] for card in score([patient(), *stays, *sick])["cards"]]


@pytest.mark.parametrize("status", ["in-progress", "unknown", "finished"])
def test_such_an_encounter_is_open(end, status):
    answer = score([patient(), encounter(period=since(0, end), status=status)])
    assert (answer["stay"]["setting"], answer["rejected"]) == ("inpatient", [])


@pytest.mark.parametrize("status", ["in-progress", "finished"])
def test_old_intensive_care_does_not_silence_a_ward(end, status):
    old = encounter(period=since(-90 * DAY, end), status=status, serviceType={"text": "ICU"})
    assert cards_when_sick(old, encounter()) == ["critical"]


def test_a_move_to_a_ward_ends_intensive_care(end):
    places = [
        {"location": {"display": name}, "period": since(hour, end)}
        for hour, name in ((0, "ICU"), (2, "Ward 5"))
    ]
    assert cards_when_sick(encounter(location=places)) == ["critical"]


@pytest.mark.parametrize("status", ["in-progress", "completed"])
def test_ventilation_ends_with_its_stay(end, status):
    stay = encounter(start=-20 * DAY, end=-10 * DAY)
    old = procedure(VENTILATION, 0, status=status, performedPeriod=since(-19 * DAY, end))
    assert known("oxygen_support", stay, old, *readings(3, oxygen_flow=0)) == "room-air"


def test_ventilation_in_this_stay_is_running(end):
    running = procedure(VENTILATION, 0, performedPeriod=since(1, end))
    assert known("oxygen_support", running, hour=40) == "invasive"


def test_a_reading_is_timed_by_its_start(end):
    low = observation("spo2", 80, effectiveDateTime=None, effectivePeriod=since(3, end))
    assert known("spo2", observation("spo2", 97), low) == 80
