"""A calculator filled from a chart must not reassure where a card would not."""

from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from cds_service.site.folder import load_site
from cds_service.web.calculation import calculate
from cds_service.web.patient import patient_view
from fixtures import resources as fhir
from tests.scoring import chart_of, default_site, instant

CALM = {"respiratory_rate": 16, "spo2": 98, "oxygen_flow": 0, "heart_rate": 80}
CALM |= {"systolic_bp": 120, "temperature": 37, "acvpu": "alert"}
DEMO_SITE = load_site(Path(fhir.__file__).parent / "site")
STAY = [fhir.patient(30), fhir.encounter(), fhir.covid_test()]


def what_if(score_id, resources, hour=1, **changes):
    """The chart's result, and the calculation after these fields have been changed."""
    view = patient_view(default_site(), chart_of([*STAY, *resources]), instant(hour))
    filled = view.calculator(score_id)
    changed = calculate(view.site, filled.score, {**filled.typed, **changes})
    return view.assessment.of(score_id), changed


def test_mending_the_only_dangerous_reading_gives_the_low_tier():
    _, changed = what_if("qcsi", fhir.readings(**CALM | {"spo2": 88}), spo2="97")
    assert changed.workings.result.tier == "low"


@pytest.mark.parametrize(
    ("resources", "why"),
    [
        (fhir.readings(**CALM | {"spo2": 88, "heart_rate": 140}), "heart rate 140"),
        (  # NEWS2: SpO2 3, pulse 2, pressure 2.
            fhir.readings(**CALM | {"spo2": 88, "heart_rate": 120, "systolic_bp": 95}),
            "deterioration risk is raised",
        ),
        (
            [*fhir.readings(0.2, oxygen_flow=10), *fhir.readings(**CALM | {"spo2": 88})],
            "earlier in this stay",
        ),
    ],
)
def test_what_the_fields_cannot_hold_still_withholds_the_low_tier(resources, why):
    charted, changed = what_if("qcsi", resources, spo2="97")
    assert charted.raised
    assert changed.workings.result.tier is None
    assert why in changed.workings.result.caveat


def test_a_pregnant_patient_keeps_the_maternal_criteria():
    pregnant = fhir.condition("77386006", hour=-24)
    _, changed = what_if("qcsi", [pregnant, *fhir.readings(**CALM)], spo2="94")
    assert [finding.id for finding in changed.findings] == ["maternal-warning"]
    assert changed.workings.result.tier is None


def test_comfort_care_calls_no_team():
    comfort = fhir.condition("133918004", hour=0.5)
    _, changed = what_if("qcsi", [comfort, *fhir.readings(**CALM)], spo2="70")
    assert {(each.indicator, each.response) for each in changed.findings} == {("info", "")}


def test_a_range_counts_until_a_value_is_typed():
    """PaO2 68 on oxygen of unknown strength is a ratio of 68 to 324: 1 or 2 points."""
    gas = fhir.readings(**CALM | {"oxygen_flow": 4}, pao2=68, platelets=200)
    for typed, points in ("", (1, 2)), ("450", (0, 0)):
        _, changed = what_if("sofa", gas, pf_ratio=typed)
        respiration = changed.workings.result.lines[0]
        assert (respiration.low, respiration.high) == points


def test_a_diagnosis_that_was_not_understood_is_not_ruled_out():
    local = fhir.condition("DM", "urn:ward") | {"code": fhir.concept("urn:ward", "DM", "Diabetes")}
    charted, changed = what_if("charlson", [local])
    assert (changed.workings.result.min, changed.workings.result.max) == (0, charted.max)
    assert charted.max > 0


@pytest.mark.parametrize(
    ("score_id", "input_id", "value"),
    [("one-step", "platelets", 140), ("sofa", "platelets", 140), ("news2", "respiratory_rate", 8)],
)
def test_an_unreadable_reading_leaves_the_same_range_as_on_the_chart(score_id, input_id, value):
    unreadable = fhir.observation(input_id, "unreadable 5", 0.1 if score_id == "one-step" else 0.9)
    resources = [*fhir.readings(0.5, **CALM | {input_id: value}), unreadable]
    charted, filled = what_if(score_id, resources)
    assert any(each.unread for each in charted.values)
    assert (filled.workings.result.min, filled.workings.result.max) == (charted.min, charted.max)
    assert not filled.widened_by_chart  # So typing a value still narrows it.


def test_counts_from_two_draws_give_no_ratio_until_one_is_changed():
    """In one draw, 12 / 0.4 would be a ratio of 30, for 2 points."""
    draws = [*fhir.readings(0.1, neutrophils=12), *fhir.readings(3, lymphocytes=0.4)]
    charted, same = what_if("one-step", draws, 4)
    assert same.workings.result.min == charted.min
    assert same.kept == ("neutrophil/lymphocyte ratio",)
    assert what_if("one-step", draws, 4, crp="1")[1].workings.result.min == charted.min
    assert what_if("one-step", draws, 4, neutrophils="11")[1].workings.result.min == charted.min + 2


def test_a_systolic_pressure_below_an_older_diastolic_is_no_typing_error():
    pressures = [*fhir.readings(0.2, diastolic_bp=70), *fhir.readings(0.9, systolic_bp=60)]
    _, filled = what_if("curb-65", [*pressures, fhir.condition("233604007", hour=0)])
    assert (filled.entries.errors, filled.workings.result.min) == ({}, 1)
    assert [each.indicator for each in filled.findings] == ["critical"]


@pytest.mark.parametrize(
    ("input_id", "exact", "comparator", "limit", "bounds"),
    [("ldh", 200, "<", 300, (200, 300)), ("lymphocyte_percent", 20, ">", 10, (10, 20))],
)
def test_a_model_keeps_the_range_of_two_results_at_one_instant(
    input_id, exact, comparator, limit, bounds
):
    """UCI's risk rises with LDH, and falls with lymphocytes."""
    open_ended = fhir.observation(input_id, limit)
    open_ended["valueQuantity"]["comparator"] = comparator
    chart = chart_of([*STAY, fhir.observation(input_id, exact), open_ended], DEMO_SITE)
    view = patient_view(DEMO_SITE, chart, instant(2))
    charted, filled = (
        view.assessment.of("uci-critical-local"),
        view.calculator("uci-critical-local"),
    )
    assert filled.entries.charted[input_id] == pytest.approx(bounds)
    assert (filled.workings.result.min, filled.workings.result.max) == (charted.min, charted.max)


VALUES = {
    "spo2": [84, 94, 98],
    "oxygen_flow": [0, 2, 12],
    "oxygen_support": ["room-air", "invasive"],
    "fio2": [21, 40, 100],
    "pao2": [50, 110, "<70"],
    "systolic_bp": [60, 120],
    "diastolic_bp": [40, 90],
    "neutrophils": [2, 12],
    "lymphocytes": [0.4, 1.5],
    "creatinine": [0.8, 2.5],
}
ROUND = st.fixed_dictionaries(
    {}, optional={i: st.sampled_from([*each, "unreadable 5"]) for i, each in VALUES.items()}
)


@settings(max_examples=40)
@given(st.lists(ROUND, min_size=2, max_size=4))
def test_every_calculator_starts_from_the_charts_own_range(rounds):
    charted = [each for n, values in enumerate(rounds) for each in fhir.readings(n + 1, **values)]
    view = patient_view(DEMO_SITE, chart_of([*STAY, *charted], DEMO_SITE), instant(5))
    for result in view.assessment.results:
        filled = view.calculator(result.definition.id).workings.result
        assert (filled.min, filled.max) == pytest.approx((result.min, result.max))
