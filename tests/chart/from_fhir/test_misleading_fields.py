"""Fields that hid a sick patient by passing for something harmless."""

import pytest

from cds_service.fhir.resources import DEVICE_EXTENSION
from fixtures.resources import (
    ICD10CM,
    SNOMED,
    concept,
    condition,
    encounter,
    infusion,
    observation,
    patient,
    procedure,
    when,
)
from fixtures.stories import vitals
from tests.chart.from_fhir.test_gaps import GAP, LOCAL, after_normal, amount, shaped
from tests.chart.probing import bounds, known, on_ward, table
from tests.scoring import chart_of, score

PLACEHOLDERS = [
    "0001-01-01T00:00:00",
    "1840-12-31",
    "1899-12-30T00:00:00Z",
    "1900-01-01",
    "1900-01-01T00:00:00-05:00",
    "1969-12-31T19:00:00-05:00",
    "1970-01-01",
    "1970-01-01T00:00:00Z",
    "9999-12-31T23:59:59Z",
]
PULSE_OX = concept(LOCAL, "277", "SpO2")


@table(
    ("value", "shown"),
    {
        "a number": ({"valueQuantity": amount(86, "%")}, "86 %"),
        "a comparator": ({"valueQuantity": amount(70, "%", comparator="<")}, "<70 %"),
        "a string": ({"valueString": "86% RA"}, "86% RA"),
        "a range": (
            {"valueRange": {"low": amount(84, "%"), "high": amount(86, "%")}},
            "84 % to 86 %",
        ),
    },
)
def test_an_unmapped_vital_sign_keeps_its_value(value, shown):
    chart = chart_of(on_ward(*vitals(1), shaped("spo2", code=PULSE_OX, **value)))
    assert [(r.input, r.detail) for r in chart.rejected] == [("spo2", shown)]


def test_the_card_shows_that_value():
    unmapped = shaped("spo2", code=PULSE_OX, valueQuantity=amount(86, "%"))
    [shown] = score(on_ward(*vitals(1), unmapped), 4)["cards"]
    assert "Not used: SpO2 “86 %”" in shown["detail"]


@pytest.mark.parametrize("date", PLACEHOLDERS)
def test_a_reading_with_a_placeholder_date_may_be_the_newest(date):
    low = observation("spo2", 86, 3, effectiveDateTime=date)
    assert after_normal("spo2", low) == GAP
    assert [r.detail for r in chart_of(on_ward(low)).rejected] == ["86 %"]


@pytest.mark.parametrize("date", PLACEHOLDERS)
def test_a_placeholder_is_no_death(date):
    assert chart_of([patient(40) | {"deceasedDateTime": date}, encounter()]).died is None


@pytest.mark.parametrize(("date", "is_real"), [("1900-01-01", False), ("1970-01-01", True)])
def test_only_an_impossible_birth_date_is_a_placeholder(date, is_real):
    assert bool(chart_of([patient(40) | {"birthDate": date}, encounter()]).born) == is_real


def test_ventilation_that_ends_in_9999_is_running():
    period = {"start": when(2), "end": "9999-12-31"}
    ventilation = procedure("40617009", 2) | {"performedPeriod": period}
    assert known("oxygen_support", ventilation) not in (None, "room-air")


@table(
    ("device", "is_a_gap"),
    {
        "a ventilator": (concept(SNOMED, "706172005", "Ventilator"), True),
        "unreadable": (7, True),
        "an oximeter": (concept(SNOMED, "448703006", "Pulse oximeter"), False),
    },
)
def test_a_malformed_observation_may_hide_its_oxygen_device(device, is_a_gap):
    extension = [{"url": DEVICE_EXTENSION, "valueCodeableConcept": device}]
    broken = observation("spo2", 95, 3, extension=extension) | {"valueQuantity": [95]}
    assert (after_normal("oxygen_support", broken) == GAP) == is_a_gap


@table(
    ("code", "charlson"),
    {
        "diabetes, which may have complications": ("E11", (0, 2)),
        "its code with none": ("E11.9", (1, 1)),
        "a category that is wholly in one group": ("I50", (1, 1)),
        "a whole code of three characters": ("F05", (0, 0)),
        "a category that is in none": ("S93", (0, 0)),
    },
)
def test_a_bare_icd_category_may_be_any_code_under_it(code, charlson):
    answer = score(on_ward(*vitals(1), condition(code, system=ICD10CM)))
    assert bounds(answer, "charlson") == charlson


@table(
    ("name", "may_be"), {"with no name": (None, True), "named as another drug": ("Heparin", False)}
)
def test_an_infusion_under_an_ndc_code_may_be_a_vasopressor(name, may_be):
    drug = concept("http://hl7.org/fhir/sid/ndc", "00000-0000-00", name)
    chart = chart_of(on_ward(infusion("", 0.2) | {"medicationCodeableConcept": drug}))
    assert ("norepinephrine" in chart.readings) == may_be
