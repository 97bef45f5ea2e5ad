"""Vasopressors, however the drug and its rate are recorded."""

import pytest

from fixtures.resources import RXNORM, blood_pressure, concept, infusion, observation, when
from tests.chart.partly_read import FAILED, score_partly
from tests.chart.probing import known, on_ward, points, table
from tests.scoring import score

NOREPINEPHRINE, EPINEPHRINE, DOPAMINE, DOBUTAMINE = "7512", "3992", "3628", "3616"
NOREPINEPHRINE_VIAL = "242969"  # 1 mg/mL, diluted before use
NOREPINEPHRINE_BAG = "2475337"  # 0.016 mg/mL
DOPAMINE_BAG = "1743877"  # 1.6 mg/mL
WEIGHT = observation("weight", 80, -1)


def circulation(*resources, hour=4):
    answer = score(on_ward(blood_pressure(120, 80, hour), *resources), hour)
    return points(answer, "sofa", "circulation")


def named(medication, *, by="medicationReference", **fields):
    return infusion("", 0.2, **{"medicationCodeableConcept": None, by: medication} | fields)


def medication(identifier, **fields):
    return {"resourceType": "Medication", "id": identifier} | fields


VIAL = medication("vial", code=concept(RXNORM, NOREPINEPHRINE_VIAL))


@table(
    "resources",
    {
        "ingredient code": [infusion(NOREPINEPHRINE, 0.2)],
        "product code": [infusion(NOREPINEPHRINE_VIAL, 0.2)],
        "text": [named({"text": "Levophed 4 mg/250 mL"}, by="medicationCodeableConcept")],
        "reference": [named({"reference": "Medication/vial"}), VIAL],
        "absolute reference": [named({"reference": "https://ehr.example/Medication/vial"}), VIAL],
        "contained": [named({"reference": "#vial"}, contained=[VIAL])],
        "the reference's display": [
            named({"reference": "Medication/x", "display": "Noradrenaline"})
        ],
        "a mixture by ingredient code": [
            named({"reference": "Medication/mix"}),
            medication(
                "mix", ingredient=[{"itemCodeableConcept": concept(RXNORM, NOREPINEPHRINE)}]
            ),
        ],
        "a mixture that lists itself": [
            named({"reference": "Medication/mix"}),
            medication(
                "mix",
                ingredient=[
                    {"itemReference": {"reference": f"Medication/{name}"}}
                    for name in ("mix", "vial")
                ],
            ),
            VIAL,
        ],
    },
)
def test_ways_to_name_norepinephrine(resources):
    assert (known("norepinephrine", *resources), known("epinephrine", *resources)) == (0.2, 0)


@pytest.mark.parametrize(
    ("code", "rate", "unit", "drug", "dose"),
    [
        (NOREPINEPHRINE, 0.1, "mcg/kg/min", "norepinephrine", 0.1),
        (NOREPINEPHRINE, 6, "ug/kg/h", "norepinephrine", 0.1),
        (NOREPINEPHRINE, 8, "mcg/min", "norepinephrine", 0.1),
        (NOREPINEPHRINE, 0.48, "mg/h", "norepinephrine", 0.1),
        (NOREPINEPHRINE_BAG, 30, "mL/h", "norepinephrine", 0.1),
        (DOPAMINE_BAG, 15, "mL/hr", "dopamine", 5),
    ],
)
def test_rates_for_an_80_kg_patient(code, rate, unit, drug, dose):
    assert known(drug, WEIGHT, infusion(code, rate, unit=unit)) == dose


@pytest.mark.parametrize(("kilograms", "pump"), [(64, 12), (80, 15), (96, 18)])
def test_a_pump_rate_lands_exactly_on_its_threshold(kilograms, pump):
    """Dopamine at 1.6 mg/mL, at exactly 5 µg/kg/min."""
    weight = observation("weight", kilograms, -1)
    assert circulation(weight, infusion(DOPAMINE_BAG, pump, unit="mL/h")) == (2, 2)


def test_a_rate_as_a_ratio():
    ratio = {"numerator": {"value": 480, "unit": "ug"}, "denominator": {"value": 1, "unit": "h"}}
    given = infusion(NOREPINEPHRINE, None, dosage={"rateRatio": ratio})
    assert known("norepinephrine", WEIGHT, given) == 0.1


def test_a_rate_uses_the_last_weight_before_it():
    weights = [observation("weight", kg, hour) for kg, hour in [(50, -90), (80, -1), (100, 2)]]
    assert known("norepinephrine", *weights, infusion(NOREPINEPHRINE, 8, unit="ug/min")) == 0.1


@table(
    ("resources", "expected"),
    {
        "no rate": ([infusion(NOREPINEPHRINE, None)], (3, 4)),
        "no rate of dopamine": ([infusion(DOPAMINE, None)], (2, 4)),
        "dobutamine needs none": ([infusion(DOBUTAMINE, None)], (2, 2)),
        "no weight": ([infusion(NOREPINEPHRINE, 8, unit="ug/min")], (3, 4)),
        "unknown dilution": ([WEIGHT, infusion(NOREPINEPHRINE_VIAL, 5, unit="mL/h")], (3, 4)),
        "unknown unit": ([WEIGHT, infusion(NOREPINEPHRINE, 5, unit="drops")], (3, 4)),
        "a ratio over zero": (
            [
                infusion(
                    NOREPINEPHRINE,
                    None,
                    dosage={"rateRatio": {"numerator": {"value": 1}, "denominator": {"value": 0}}},
                )
            ],
            (3, 4),
        ),
        "a Medication that was not sent": ([named({"reference": "Medication/absent"})], (0, 4)),
    },
)
def test_no_usable_rate_gives_a_range(resources, expected):
    assert circulation(*resources) == expected


def at_one_time(code, rate, hour, status="completed"):
    return infusion(code, rate, status=status, effectivePeriod=None, effectiveDateTime=when(hour))


@table(
    ("given", "expected"),
    {
        "none": ([], (0, 0)),
        "another drug": ([named({"display": "Propofol"})], (0, 0)),
        "paused at rate 0": ([infusion(NOREPINEPHRINE, 0)], (0, 0)),
        "running since before the day": ([infusion(NOREPINEPHRINE, 0.05, 0)], (3, 3)),
        "just begun": ([infusion(NOREPINEPHRINE, 0.05, 47.8)], (3, 3)),
        "stopped within the day": ([infusion(NOREPINEPHRINE, 0.05, 0, 25)], (3, 3)),
        "stopped before the day": ([infusion(NOREPINEPHRINE, 0.05, 0, 23)], (0, 0)),
        "not begun": ([infusion(NOREPINEPHRINE, 0.05, 50)], (0, 0)),
        "the highest rate of the day": (
            [infusion(NOREPINEPHRINE, 0.3, 26, 30), infusion(NOREPINEPHRINE, 0.05, 30)],
            (4, 4),
        ),
        "stopped after half an hour": ([infusion(NOREPINEPHRINE, 0.05, 30, 30.5)], (0, 0)),
        "three half hours": (
            [infusion(NOREPINEPHRINE, 0.05, start, start + 0.5) for start in (30, 30.5, 31)],
            (3, 3),
        ),
        "a rate at one time": ([at_one_time(NOREPINEPHRINE, 0.05, 30)], (3, 3)),
        "in progress, dated by its start": (
            [at_one_time(NOREPINEPHRINE, 0.05, 10, "in-progress")],
            (3, 3),
        ),
        "epinephrine that may be an injection": ([at_one_time(EPINEPHRINE, None, 30)], (0, 4)),
        "the same, as a period of no length": ([infusion(EPINEPHRINE, None, 30, 30)], (0, 4)),
    },
)
def test_what_counts_at_hour_48(given, expected):
    assert circulation(*given, hour=48) == expected


def test_unread_infusions_are_not_taken_as_none():
    answer = score_partly(on_ward(blood_pressure(120, 80)), drug=FAILED)
    assert points(answer, "sofa", "circulation") == (0, 4)


@pytest.mark.parametrize(
    ("before", "after", "expected"),
    [(40, 0, (4, 4)), (0, 400, (4, 4)), (400, 0, (0, 4))],
    ids=["after many", "before too many", "after too many"],
)
def test_a_vasopressor_among_many_ingredients_is_never_taken_as_absent(before, after, expected):
    """Norepinephrine at over 0.1 scores 4. A drug that we cannot name may score anything."""
    names = ["Sodium chloride"] * before + ["Norepinephrine"] + ["Sodium chloride"] * after
    mix = medication("mix", ingredient=[{"itemCodeableConcept": {"text": each}} for each in names])
    assert circulation(named({"reference": "Medication/mix"}), mix) == expected


def test_a_route_is_not_judged_on_part_of_a_drugs_names():
    """The last name shows that it goes into a vein, and lies beyond those that are read."""
    names = ["Norepinephrine", "Epidural", *["Sodium chloride"] * 400, "Intravenous"]
    mix = medication("mix", ingredient=[{"itemCodeableConcept": {"text": each}} for each in names])
    assert circulation(named({"reference": "Medication/mix"}), mix) == (0, 4)
