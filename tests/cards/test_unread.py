"""What the clinician sees when part of the chart could not be read."""

import re

import pytest

from fixtures.resources import (
    ICD10CM,
    SNOMED,
    concept,
    condition,
    covid_test,
    encounter,
    observation,
    patient,
)
from fixtures.stories import labs, vitals
from tests.chart.partly_read import FAILED, MORE_PAGES, WITHHELD, score_partly
from tests.chart.probing import on_ward, table, with_covid
from tests.scoring import card, score

LOW = re.compile(r"\b(low|lower|routine)\b(?!-)")
FAILURES = {"failed": FAILED, "withheld": WITHHELD, "pages not followed": MORE_PAGES}


@table("failure", FAILURES)
def test_normal_vitals_on_the_pages_that_came_are_not_called_low(failure):
    """These labs leave the two-step score's tier resting on SpO2."""
    chart = [patient(25), encounter("EMER"), covid_test(), *vitals(1), *labs(1, platelets=400)]
    cards = score_partly(chart, bedside=failure)["cards"]
    assert len(cards) == 3
    for found in cards:
        assert not LOW.search(found["summary"] + found["detail"])
        assert "Could not read** vital signs" in found["detail"]


def test_unread_labs_unsettle_only_the_scores_that_use_them():
    answer = score_partly(with_covid(*vitals(1), *labs(1)), lab=MORE_PAGES)
    assert "low risk" in card(answer, "deterioration")["summary"]
    detail = card(answer, "mortality")["detail"]
    assert "4C not settled" in card(answer, "mortality")["summary"]
    assert "Could not read** lab results" in detail


def test_unread_diagnoses_unsettle_the_two_step_score():
    """Two comorbidities would send it to step 2, where these labs score 5."""
    chart = with_covid(*vitals(1), *labs(1, neutrophils=9, crp=20))
    found = card(score_partly(chart, diagnosis=WITHHELD), "mortality")
    assert not LOW.search(found["summary"])
    assert "Could not read** diagnoses" in found["detail"]


@table(
    ("part", "hidden"),
    {
        "vitals": ("bedside", "vital signs"),
        "tests": ("test", "COVID-19 status"),
        "diagnoses": ("diagnosis", "COVID-19 status"),
    },
)
@table("failure", FAILURES)
def test_hidden_vitals_or_covid_19_status_earn_one_info_card(part, hidden, failure):
    [found] = score_partly(on_ward(*vitals(1, temperature=38.5)), **{part: failure})["cards"]
    assert found["indicator"] == "info"
    assert found["summary"].startswith(f"Risk not assessed: {hidden}")


@pytest.mark.parametrize("part", ["test", "diagnosis"])
def test_hidden_covid_19_status_is_no_reason_for_a_card_on_a_well_patient(part):
    assert score_partly(on_ward(*vitals(1)), **{part: FAILED})["cards"] == []


def test_both_hidden_is_still_one_card():
    [found] = score_partly(on_ward(*vitals(1, spo2=94)), bedside=MORE_PAGES, test=FAILED)["cards"]
    assert "vital signs and COVID-19 status" in found["summary"]


def test_a_test_result_that_we_cannot_read_hides_covid_19_status():
    result = observation("sars_cov_2_test", "POSITIVE for 2019-nCoV, see note")
    cards = score(on_ward(result, *vitals(1, oxygen_flow=2)))["cards"]
    assert ["COVID-19" in found["summary"] for found in cards] == [True]


@pytest.mark.parametrize("part", ["lab", "body", "drug", "report"])
def test_other_failures_earn_no_card(part):
    assert score_partly(on_ward(*vitals(1)), **{part: FAILED})["cards"] == []


def test_an_outpatients_failures_earn_no_card():
    assert score_partly([patient(), encounter("AMB")], bedside=FAILED, test=FAILED)["cards"] == []


def test_what_was_read_can_still_alarm():
    sick = vitals(1, respiratory_rate=30, spo2=85, heart_rate=135)
    [found] = score_partly(on_ward(*sick), bedside=MORE_PAGES, test=FAILED)["cards"]
    assert found["indicator"] == "critical"
    assert "vital signs" in found["detail"]
    assert "SARS-CoV-2 tests" in found["detail"]


def test_an_unknown_setting_is_stated_and_nothing_is_called_low():
    answer = score_partly([patient(), covid_test(), *vitals(1), *labs(1)], encounter=FAILED)
    assert "setting is unknown" in card(answer, "deterioration")["detail"]
    assert not any(LOW.search(found["summary"]) for found in answer["cards"])


def test_diagnoses_that_could_not_be_classified_are_counted():
    local = [condition(code, "https://ehr.example/problems") for code in ("1", "2", "2")]
    found = card(score(with_covid(*local)), "mortality")
    assert "2 diagnoses could not be classified" in found["detail"]


def test_a_rejected_reading_is_shown_with_its_reason():
    found = card(score(with_covid(*vitals(1), observation("spo2", 0, 2))), "deterioration")
    assert "SpO2 “0 %”, 2 h ago (impossible value)" in found["detail"]


def test_malformed_entries_are_counted():
    found = card(score(with_covid(observation("spo2", 80, code="SpO2"))), "deterioration")
    assert "1 malformed entry was skipped" in found["detail"]


def mortality_card(diagnosis, age):
    """With a CRP of 60, 4C is 7 at 75 years and 8 at 85. One comorbidity adds 1, and 9 is high."""
    chart = with_covid(*vitals(1), *labs(1, crp=60), condition("") | {"code": diagnosis}, age=age)
    return card(score(chart), "mortality")


@table(
    ("code", "name", "question"),
    {
        "a past cancer": (
            concept(ICD10CM, "Z85.3", "History of breast cancer"),
            "History of breast cancer",
            "a past cancer that may still be active",
        ),
        "in SNOMED CT": (
            concept(SNOMED, "429087003"),
            "429087003",
            "a past cancer that may still be active",
        ),
        "a past stroke": (
            concept(ICD10CM, "Z86.73"),
            "Z86.73",
            "a past stroke or TIA (only a stroke counts)",
        ),
    },
)
def test_a_history_is_named_with_the_question_that_it_leaves(code, name, question):
    found = mortality_card(code, 85)
    assert found["summary"].startswith("4C 8–9")
    assert found["summary"].endswith(f"; depends on {question}")
    assert f"4C depends on “{name}”, {question}." in found["detail"]
    assert "diagnoses" not in found["summary"] + found["detail"]


def test_a_bare_category_says_what_it_may_mean():
    detail = mortality_card(concept(ICD10CM, "N18"), 85)["detail"]
    assert re.search("“N18”, a broad code that may mean .*chronic renal disease", detail)


def test_an_unclassified_diagnosis_is_named_with_what_it_may_be():
    detail = mortality_card(concept("urn:local", "7", "Disorder of kidney"), 85)["detail"]
    assert re.search("a diagnosis “Disorder of kidney”.* which may be renal disease", detail)


def test_a_history_that_changes_no_score_on_the_card_is_left_off_it():
    """At 55 with normal labs, 4C is 2 or 3, and low either way."""
    chart = with_covid(*vitals(1), *labs(1), condition("Z85.3", ICD10CM), age=55)
    assert "Z85.3" not in card(score(chart), "mortality")["detail"]


def test_a_low_tier_that_a_history_withholds_says_so():
    answer = score(with_covid(*vitals(1), *labs(1), condition("Z85.3", ICD10CM), age=30))
    caveat = answer["scores"]["isaric-4c"]["caveat"]
    assert caveat == "the chart has a past cancer that may still be active"


def test_what_a_score_could_be_is_the_top_of_the_range_in_its_summary():
    history = condition("Z85.3", ICD10CM, -9000)
    chart = [patient(74), encounter("EMER"), covid_test(), *vitals(1), *labs(1), history]
    [cova] = [each for each in score(chart)["cards"] if each["summary"].startswith("CoVA")]
    top = re.match(r"CoVA \d+–(\d+)", cova["summary"])[1]
    assert f"could be {top}." in cova["detail"]
