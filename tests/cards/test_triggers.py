"""Which cards show, what leads them, and how urgently."""

import pytest

from fixtures.resources import (
    ICD10CM,
    SNOMED,
    concept,
    condition,
    covid_test,
    encounter,
    patient,
    procedure,
    readings,
    when,
)
from fixtures.stories import PNEUMONIA, labs, vitals
from tests.chart.probing import on_ward, table, with_covid
from tests.scoring import card, score
from tests.sites import demo_site, score_at

SUSPECTED = condition("840544004", hour=0)
NEWS2_8 = {"respiratory_rate": 26, "spo2": 91, "heart_rate": 115}
ICU = encounter(type=[concept(SNOMED, "305351004")])


def shown(chart, hour=4):
    return {c["source"]["topic"]["code"]: c["indicator"] for c in score(chart, hour)["cards"]}


@table(
    ("history", "topics"),
    {
        "ward, COVID-19": ([encounter(), covid_test()], ["deterioration", "mortality"]),
        "emergency, COVID-19": (
            [encounter("EMER"), covid_test()],
            ["deterioration", "mortality", "triage"],
        ),
        "clinic, COVID-19": ([encounter("AMB"), covid_test()], ["triage"]),
        "no encounter, COVID-19": ([covid_test()], ["triage"]),
        "emergency, suspected": ([encounter("EMER"), SUSPECTED], ["triage"]),
        "ward, suspected": ([encounter(), SUSPECTED], []),
        "ward, pneumonia": ([encounter(), condition(PNEUMONIA, hour=0)], ["mortality"]),
        "clinic, pneumonia": ([encounter("AMB"), condition(PNEUMONIA, hour=0)], []),
        "ward, heart failure": ([encounter(), condition("84114007")], []),
        "ward, negative test": ([encounter(), covid_test(detected=False)], []),
    },
)
def test_one_card_for_each_question_that_applies(history, topics):
    cards = score([patient(30), *history, *vitals(1), *labs(1)])["cards"]
    assert [c["source"]["topic"]["code"] for c in cards] == topics
    assert {c["indicator"] for c in cards} <= {"info"}


@table(
    ("charted", "indicator"),
    {
        "NEWS2 0": ({}, None),
        "NEWS2 4": ({"respiratory_rate": 21, "spo2": 93}, None),
        "NEWS2 3 in one item": ({"spo2": 91}, "warning"),
        "NEWS2 5": ({"respiratory_rate": 21, "spo2": 93, "heart_rate": 95}, "warning"),
        "NEWS2 6": ({"respiratory_rate": 21, "spo2": 93, "heart_rate": 115}, "warning"),
        "NEWS2 7": ({"respiratory_rate": 21, "spo2": 91, "heart_rate": 115}, "critical"),
        "qSOFA 2, NEWS2 4": ({"respiratory_rate": 22, "pressure": (100, 70)}, "warning"),
        "NEWS2 2 to 8": ({"spo2": 93, "gcs": None, "heart_rate": None}, None),
        "NEWS2 3 to 6": ({"spo2": 93, "heart_rate": 95, "gcs": None}, None),
        "NEWS2 4 to 7": ({"spo2": 93, "heart_rate": 115, "gcs": None}, "info"),
        "NEWS2 3 to 9": (
            {"spo2": 93, "heart_rate": 95, "gcs": None, "temperature": None},
            "info",
        ),
        "NEWS2 5 to 8": ({"spo2": 91, "heart_rate": 115, "gcs": None}, "warning"),
        "NEWS2 8 to 11": (NEWS2_8 | {"gcs": None}, "critical"),
    },
)
def test_without_covid_19(charted, indicator):
    expected = {"deterioration": indicator} if indicator else {}
    assert shown(on_ward(*vitals(1, **charted))) == expected


def test_sofa_raises_no_card():
    assert shown(on_ward(*vitals(1), *labs(1, creatinine=6, bilirubin=14, platelets=15))) == {}


def test_an_empty_chart_raises_no_card():
    assert shown(on_ward()) == {}


def test_an_outpatient_gets_a_card_only_for_a_finding():
    clinic = [patient(), encounter("AMB")]
    assert shown([*clinic, *vitals(1, respiratory_rate=26)]) == {"deterioration": "warning"}
    assert shown([*clinic, *vitals(1, **NEWS2_8)]) == {"deterioration": "critical"}


@table(
    ("charted", "indicator", "lead"),
    {
        "all low": ({}, "info", "qCSI 0 "),
        "qCSI 4": ({"oxygen_flow": 3}, "warning", "qCSI 4 "),
        "qCSI 6": ({"oxygen_flow": 3, "spo2": 92}, "warning", "qCSI 6 "),
        "qCSI 7": ({"oxygen_flow": 5, "spo2": 92}, "critical", "qCSI 7 "),
        "qCSI could be 0": ({"oxygen_flow": None}, "info", "qCSI 0–5 "),
        "qCSI is at least 5": ({"oxygen_flow": 5, "spo2": None}, "warning", "qCSI 5–10 "),
        "NEWS2 raised, qCSI low": ({"heart_rate": 135}, "warning", "Heart rate 135/min:"),
        "both warnings": (
            {"oxygen_flow": 3, "heart_rate": 135},
            "warning",
            "Heart rate 135/min; qCSI 4:",
        ),
        "NEWS2 more urgent": (
            {"oxygen_flow": 3, "heart_rate": 135, "gcs": 14},
            "critical",
            "NEWS2 8,",
        ),
        "both critical": (NEWS2_8 | {"oxygen_flow": 5}, "critical", "qCSI 8 "),
        "NEWS2 before qSOFA": ({"gcs": 14, "respiratory_rate": 22}, "warning", "GCS 14; NEWS2 5:"),
        "qSOFA alone": ({"respiratory_rate": 22, "pressure": (100, 70)}, "warning", "qSOFA 2 "),
    },
)
def test_with_covid_19_the_most_urgent_score_leads(charted, indicator, lead):
    found = card(score(with_covid(*vitals(1, **charted))), "deterioration")
    assert (found["indicator"], found["summary"][: len(lead)]) == (indicator, lead)


def test_only_deterioration_is_ever_critical():
    sick = [*vitals(1, (80, 40), gcs=9, **NEWS2_8), *labs(1, bun=60, crp=250)]
    assert shown([patient(90), encounter("EMER"), covid_test(), *sick]) == {
        "deterioration": "critical",
        "mortality": "warning",
        "triage": "warning",
    }


@table(
    ("care", "cards"),
    {
        "intensive care": ([ICU], {}),
        "ventilated": ([encounter(), procedure("40617009", 0)], {"deterioration": "warning"}),
    },
)
def test_a_closely_watched_patient_interrupts_nobody(care, cards):
    chart = [patient(), *care, *vitals(1, gcs=9, oxygen_flow=5, **NEWS2_8)]
    assert shown(chart) == cards
    assert shown([*chart, covid_test()])["deterioration"] == "warning"


def test_non_invasive_ventilation_on_a_ward_is_not_close_watching():
    chart = on_ward(procedure("428311008", 0), *vitals(1, **NEWS2_8))
    assert shown(chart) == {"deterioration": "critical"}


@table(
    ("person", "cards"),
    {
        "18 today": (patient(birthDate="2007-01-15"), True),
        "18 tomorrow": (patient(birthDate="2007-01-16"), False),
        "age unknown": (patient(birthDate=None), True),
        "deceased": (patient(deceasedBoolean=True), False),
        "not deceased": (patient(deceasedBoolean=False), True),
        "died an hour ago": (patient(deceasedDateTime=when(3)), False),
        "died later": (patient(deceasedDateTime=when(90)), True),
    },
)
def test_no_cards_for_children_or_the_dead(person, cards):
    assert bool(shown([person, encounter("EMER"), covid_test(), *vitals(1, **NEWS2_8)])) is cards


@pytest.mark.parametrize(("hour", "present"), [(71, True), (73, False)])
def test_admission_scores_and_all_that_is_low_leave_after_72_h(hour, present):
    chart = with_covid(*vitals(1, spo2=90), *labs(1), *vitals(hour), age=80)
    assert shown(chart, hour) == (
        {"deterioration": "info", "mortality": "warning"} if present else {}
    )


@table(
    ("age", "charted", "indicator", "lead"),
    {
        "a stable 61-year-old": (61, labs(1), "info", "4C 4 "),
        "the highest rate": (
            82,
            [*readings(1, gcs=14), *labs(1, bun=45, crp=120)],
            "warning",
            "4C 16 ",
        ),
    },
)
def test_the_mortality_card_is_led_by_its_worst_score(age, charted, indicator, lead):
    others = vitals(1, gcs=None, respiratory_rate=20 if age > 80 else 16)
    gcs = [] if age > 80 else readings(1, gcs=15)
    comorbid = [condition("84114007")] if age > 80 else []
    found = card(score(with_covid(*others, *gcs, *comorbid, *charted, age=age)), "mortality")
    assert (found["indicator"], found["summary"][: len(lead)]) == (indicator, lead)


def test_a_score_that_is_only_unsettled_earns_no_card():
    pneumonia = [patient(80), encounter(), condition(PNEUMONIA, hour=0)]
    assert shown(pneumonia) == {}
    assert shown([*pneumonia, *readings(1, bun=30)]) == {"mortality": "info"}
    assert shown([*pneumonia, *readings(1, bun=30)], hour=25) == {}  # It can no longer be settled.


@table(
    ("code", "topics"),
    {"exposure": ("Z20.822", []), "a suspected diagnosis": ("840544004", ["triage"])},
)
def test_a_negative_test_ends_only_a_suspicion_that_rests_on_exposure(code, topics):
    suspicion = condition(code, ICD10CM if "." in code else SNOMED, 0)
    chart = [patient(80), encounter("EMER"), suspicion, *vitals(1)]
    assert list(shown(chart)) == ["triage"]
    assert list(shown([*chart, covid_test(1, detected=False)])) == topics


def test_a_card_says_why_scores_are_absent_when_covid_19_came_late():
    answer = score(on_ward(covid_test(30), *vitals(31), *labs(31)), 32)
    for topic, names in (("deterioration", "qCSI"), ("mortality", "Two-step, 4C and CURB-65")):
        why = f"{names} not scored: COVID-19 was first found over 24 h after arrival"
        assert why in card(answer, topic)["detail"]


def test_late_in_a_stay_an_unsettled_cobalt_earns_no_card():
    day_45 = 45 * 24
    answer = score_at(demo_site(), with_covid(*vitals(day_45), *readings(day_45, bun=14)), day_45)
    assert len(answer["scores"]["cobalt-local"]["possible_tiers"]) > 1
    assert card(answer, "mortality") is None
