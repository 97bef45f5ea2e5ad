"""Each finding at its edges. The limits are typed from their sources, not read from our file."""

import pytest

from fixtures import resources as fhir
from tests.assessment.wards import answer_for, charted, findings, resources, urgency
from tests.chart.probing import table
from tests.scoring import card, score

NORMAL = {"rr": 16, "spo2": 97, "o2": 0, "bp": "124/76", "hr": 80, "temp": 37, "gcs": 15}
PREGNANT = {"Z3A.32": 0}


def seen(opened=2, earlier=None, case=None, **now):
    """Normal observations at hour 1, apart from `now`."""
    return answer_for(
        {"charted": (earlier or {}) | {1: NORMAL | now}, "opened": opened} | (case or {})
    )


def stay(rows, opened, **case):
    return answer_for({"charted": rows, "opened": opened} | case)


@pytest.mark.parametrize("setting", ["inpatient", "emergency", "outpatient", "none"])
@pytest.mark.parametrize(
    ("key", "emergency", "dangerous", "neither"),
    [
        ("hr", 39, 40, 41),
        ("hr", 161, 160, 130),
        ("rr", 7, 8, 9),
        ("rr", 37, 36, 24),
        ("bp", "79/50", "80/50", "91/50"),
        ("spo2", 84, 85, 92),
        ("gcs", 8, 9, 15),
    ],
)
def test_one_reading_is_enough_in_every_setting(setting, key, emergency, dangerous, neither):
    got = [
        urgency(seen(case={"setting": setting}, **{key: v}))
        for v in (emergency, dangerous, neither)
    ]
    assert got == ["critical", "warning", None]


@pytest.mark.parametrize("setting", ["inpatient", "outpatient", "none"])
def test_hyperpyrexia_alone_is_an_emergency(setting):
    got = [urgency(seen(case={"setting": setting}, temp=t)) for t in (41.5, 41, 40.9)]
    assert got == ["critical", "critical", None]


# By the Royal College of Physicians' chart 1, these score 2 + 2 + 2 + 1, and none scores 3.
NEWS2_OF_7 = {"rr": 24, "spo2": 92, "bp": "95/60", "hr": 105}


@pytest.mark.parametrize("setting", ["outpatient", "none"])
def test_readings_that_add_up_to_a_high_news2_get_a_card_outside_hospital(setting):
    case = {"setting": setting}
    (only,) = seen(case=case, **NEWS2_OF_7)["cards"]
    assert (only["indicator"], only["summary"]) == ("critical", "NEWS2 7: needs emergency review")
    assert all(reading in only["detail"] for reading in ("24/min", "92%", "95 mmHg", "105/min"))
    assert seen(case=case, **NEWS2_OF_7, gcs=None)["cards"][0]["summary"].startswith("NEWS2 7–10")
    assert urgency(seen(case=case, **NEWS2_OF_7 | {"hr": 90})) is None
    assert urgency(seen(case=case, **NEWS2_OF_7, spo2_scale=2)) is None  # 92% then scores 0.
    assert urgency(seen(14, case=case, **NEWS2_OF_7)) is None  # The readings are stale.


def test_the_total_is_no_finding_where_the_score_runs_or_does_not_hold():
    assert findings(seen(**NEWS2_OF_7)) == {}
    pregnant = seen(case={"setting": "none", "age": 30, "diagnoses": PREGNANT}, **NEWS2_OF_7)
    assert findings(pregnant) == {"maternal-warning": "warning"}


def test_both_totals_show_outside_hospital_while_no_scale_is_chosen():
    case = {"setting": "none", "diagnoses": {"J96.12": 0}}
    (only,) = seen(case=case, spo2=89, o2=1, rr=22)["cards"]
    assert only["summary"].startswith("NEWS2 7 on SpO2 scale 1, or 4 on scale 2")


def test_after_admission_a_clinics_total_is_overdue_but_not_one_mild_reading_of_it():
    chart = [fhir.patient(), fhir.encounter("IMP", 3), *charted(1, **NORMAL | NEWS2_OF_7)]
    assert "NEWS2 7" in card(score(chart, 15), "deterioration")["summary"]
    assert urgency(score([*chart, *charted(14, hr=80, rr=16, spo2=97)], 15)) is None


def discharged(opened, rows, *more, **settings):
    """The stay ended at hour 48."""
    readings = (each for hour, row in rows.items() for each in charted(hour, **row))
    return score([fhir.patient(), fhir.encounter(end=48), *readings, *more], opened, **settings)


def test_a_high_total_at_discharge_keeps_its_card_while_it_is_fresh():
    """The next encounter may simply not be in the record yet."""
    rows = {47: NORMAL | NEWS2_OF_7}
    assert [urgency(discharged(hour, rows)) for hour in (49, 60)] == ["critical", None]


def test_context_outlasts_a_stay_for_as_long_as_the_site_keeps_readings_fresh():
    rows = {1: {"code_status": "comfort-care"}, 47: NORMAL | {"bp": "70/40"}}
    assert urgency(discharged(66, rows, freshness={"bedside_hours": 24})) == "info"
    rows |= {54: rows[47]}
    assert urgency(discharged(55, rows, freshness={"bedside_hours": 6})) == "critical"


def test_discharge_does_not_move_the_last_readings_to_scale_1():
    # Pulse 1, respiratory rate 2 and oxygen 2. An SpO2 of 89% adds 3 on scale 1, and 0 on scale 2.
    rows = {1: {"spo2_scale": 2}, 47: NORMAL | {"spo2": 89, "o2": 1, "rr": 22, "hr": 95}}
    assert urgency(discharged(49, rows)) is None
    assert urgency(discharged(49, rows, fhir.encounter("AMB", 48.5))) is None
    assert urgency(discharged(62, rows | {61: rows[47]})) == "critical"
    assert urgency(discharged(51, rows, fhir.encounter("EMER", 50))) == "critical"


@pytest.mark.parametrize("last", [NEWS2_OF_7, {"temp": 41}, {"bp": "70/40"}])
def test_a_patient_sent_home_in_comfort_care_raises_no_alarm(last):
    rows = {1: {"code_status": "comfort-care"}, 47: NORMAL | last}
    assert urgency(discharged(49, rows)) == "info"
    assert urgency(discharged(49, rows | {40: {"code_status": "full"}})) == "critical"
    assert urgency(discharged(62, rows | {61: rows[47]})) == "critical"


def test_a_dangerous_reading_keeps_its_finding_beside_a_high_total():
    answer = seen(case={"setting": "none"}, **NEWS2_OF_7 | {"rr": 26})
    assert list(findings(answer)) == ["high-score-outside-hospital", "dangerous-reading"]


@pytest.mark.parametrize(
    ("answer", "expected"),
    [("Unresponsive", "critical"), ("Pain", "critical"), ("Voice", "warning"), ("Alert", None)],
)
def test_acvpu(answer, expected):
    assert urgency(seen(gcs=None, acvpu=answer)) == expected


def test_a_later_examination_on_the_other_scale_replaces_an_earlier_one():
    assert urgency(seen(earlier={0: {"acvpu": "Pain"}})) is None
    assert urgency(seen(earlier={0: {"gcs": 3}}, gcs=None, acvpu="Alert")) is None


def test_a_reading_stands_under_its_most_urgent_finding_only():
    answer = seen(earlier={-3: {"bp": "158/90"}}, bp="62/34", hr=135)
    assert answer["findings"] == [
        {
            "id": "emergency-reading",
            "indicator": "critical",
            "text": "Systolic pressure 62 mmHg, was 158",
        },
        {"id": "dangerous-reading", "indicator": "warning", "text": "Heart rate 135/min"},
    ]


@table(
    ("flows", "expected"),
    {
        "up by 4 within 12 h": ({1: 0, 12.5: 4}, {"rising-oxygen": "warning"}),
        "up by 4 in 13 h": ({1: 0, 14: 4}, {}),
        "up by 3": ({1: 1, 5: 4}, {}),
        "from the lowest, not the last": ({1: 1, 3: 4, 5: 5}, {"rising-oxygen": "warning"}),
        "weaned again": ({1: 0, 3: 6, 5: 2}, {}),
        "steady at 6": ({1: 6, 5: 6}, {}),
        "over 6": ({1: 6, 5: 7}, {"high-oxygen": "critical"}),
        "over 6 since yesterday": ({1: 8, 10: 8, 20: 10}, {"high-oxygen": "warning"}),
        "stepped up today": ({1: 8, 10: 8, 20: 15}, {"high-oxygen": "critical"}),
    },
)
def test_oxygen(flows, expected):
    rows = {hour: NORMAL | {"o2": litres} for hour, litres in flows.items()}
    assert findings(stay(rows, max(flows))) == expected


def test_oxygen_rises_from_room_air_charted_as_a_device():
    assert findings(seen(earlier={0: {"device": "Room air"}}, o2=4)) == {"rising-oxygen": "warning"}


SICK = {"rr": 30, "spo2": 88, "o2": 4, "bp": "84/50", "hr": 132, "temp": 39.3, "gcs": 15}
NEWS2_5 = NORMAL | {"rr": 22, "spo2": 93, "hr": 95}


@table(
    ("rows", "opened", "overdue"),
    {
        "still fresh": ({1: SICK}, 12.9, False),
        "just stale": ({1: SICK}, 13.1, True),
        "three weeks later": ({1: SICK}, 500, True),
        "repeated, and normal": ({1: SICK, 14: NORMAL}, 15, False),
        "normal, and then stale": ({1: SICK, 5: NORMAL}, 40, False),
        "only the temperature was repeated": ({1: SICK, 14: {"temp": 37}}, 15, True),
        "NEWS2 5 with no dangerous reading": ({1: NEWS2_5}, 20, True),
        "NEWS2 4": ({1: NEWS2_5 | {"hr": 80}}, 20, False),
        "NEWS2 5, and a point of it mended": ({1: NEWS2_5, 14: {"hr": 80}}, 20, False),
        "NEWS2 5 in two halves": ({1: {"rr": 22}, 9: {"spo2": 93, "hr": 95}}, 14, True),
        "points that were never together": ({1: {"rr": 22}, 20: {"spo2": 93, "hr": 95}}, 40, False),
        "high-flow, its flow charted later": ({1: {"device": "HFNC"}, 5: {"o2": 2}}, 14, True),
        "rising oxygen": ({1: NORMAL, 5: NORMAL | {"o2": 5}}, 30, True),
        "taken in the ambulance": ({-1: {"bp": "70/40"}}, 20, True),
    },
)
def test_overdue(rows, opened, overdue):
    assert ("overdue" in findings(stay(rows, opened))) is overdue


def test_overdue_names_the_last_score_and_ends_with_the_stay():
    [found] = stay({1: SICK}, 14)["cards"]
    assert (found["indicator"], "NEWS2 16" in found["summary"]) == ("warning", True)
    discharged = [fhir.patient(), fhir.encounter(end=13.5), *charted(1, **SICK)]
    assert score(discharged, 14)["cards"] == []


@table(
    ("rows", "case", "found"),
    {
        "creatinine by 2 points": ({1: {"creatinine": 0.9}, 30: {"creatinine": 2.0}}, {}, True),
        "by 1": ({1: {"creatinine": 0.9}, 30: {"creatinine": 1.9}}, {}, False),
        "a point each in two organs": (
            {1: {"creatinine": 0.9, "platelets": 200}, 30: {"creatinine": 1.3, "platelets": 140}},
            {},
            True,
        ),
        "measured only once": ({1: {"platelets": 200}, 30: {"creatinine": 6}}, {}, False),
        "73 h apart": ({1: {"bilirubin": 0.5}, 74: {"bilirubin": 7}}, {}, False),
        "recovering": ({1: {"platelets": 15}, 30: {"platelets": 60}}, {}, False),
        "on dialysis": (
            {1: {"creatinine": 2.1}, 30: {"creatinine": 8}},
            {"diagnoses": {"Z99.2": -400}},
            False,
        ),
        "on dialysis, but platelets": (
            {1: {"platelets": 200}, 30: {"platelets": 40}},
            {"diagnoses": {"Z99.2": -400}},
            True,
        ),
        "in intensive care": (
            {1: {"platelets": 200}, 30: {"platelets": 40}},
            {"setting": "intensive-care"},
            True,
        ),
    },
)
def test_organ_failure(rows, case, found):
    assert urgency(stay(rows, max(rows), **case)) == ("warning" if found else None)


@table(
    ("creatinines", "case", "found"),
    {
        "from 3.6 to 9": ({1: 3.6, 30: 9}, {}, True),
        "from 3.6 to 9 in clinic": ({1: 3.6, 120: 9}, {"setting": "outpatient"}, True),
        "to 4, by 0.3 in 48 h": ({1: 3.7, 49: 4.0}, {}, True),
        "to 3.9": ({1: 3.5, 49: 3.9}, {}, False),
        "by 0.2": ({1: 3.8, 49: 4.0}, {}, False),
        "by 0.3 in 49 h": ({1: 3.7, 50: 4.0}, {}, False),
        "by half in 6 days": ({1: 4.0, 144: 6.0}, {}, True),
        "by less than half": ({1: 4.0, 144: 5.9}, {}, False),
        "by half in 7 days": ({1: 4.0, 168: 6.0}, {}, False),
        "doubled, a little each day": ({1: 1.2, 40: 1.6, 80: 2.0, 120: 2.4}, {}, True),
        "not quite doubled": ({1: 1.2, 30: 2.3}, {}, False),
        "doubled, but normal": ({1: 0.3, 30: 0.6}, {}, False),
        "tripled, from little muscle": ({1: 0.5, 30: 1.5}, {}, True),
        "not quite tripled": ({1: 0.5, 30: 1.4}, {}, False),
        "tripled, but normal": ({1: 0.3, 30: 1.1}, {}, False),
        "high and steady": ({1: 6, 30: 6.1}, {}, False),
        "falling": ({1: 9, 30: 5}, {}, False),
        "on dialysis": ({1: 3.6, 30: 9}, {"diagnoses": {"Z99.2": -400}}, False),
    },
)
def test_kidney_injury(creatinines, case, found):
    rows = {hour: {"creatinine": value} for hour, value in creatinines.items()}
    answer = stay(rows, max(rows), **case)
    assert [each["id"] for each in answer["findings"]] == ["kidney-injury"] * found
    assert urgency(answer) == ("warning" if found else None)


def test_a_slow_rise_is_still_shown_the_day_after_it_was_measured():
    rows = {1: {"creatinine": 2.2}, 144: {"creatinine": 4.8}}
    assert findings(stay(rows, 144 + 24)) == {"kidney-injury": "warning"}


@table(
    ("counts", "found"),
    {
        "a fall of one SOFA point": ({1: 45, 30: 4}, True),
        "with no earlier count": ({30: 10}, True),
        "just above the limit": ({1: 45, 30: 11}, False),
        "since transfused": ({1: 6, 30: 28}, False),
    },
)
def test_very_low_platelets(counts, found):
    answer = stay({hour: {"platelets": count} for hour, count in counts.items()}, 31)
    assert list(findings(answer)) == ["very-low-platelets"] * found
    assert urgency(answer) == ("warning" if found else None)


def test_kidney_injury_begins_at_354_micromoles():
    """KDIGO gives 4 mg/dL as 353.6 µmol/L, and 0.3 as 26.5."""
    for before, now, found in (327.1, 353.6, True), (320, 352, False):
        results = [fhir.observation("creatinine", *r, "umol/L") for r in ((before, 1), (now, 30))]
        answer = score([fhir.patient(), fhir.encounter(), *results], 30)
        assert urgency(answer) == ("warning" if found else None)


def test_an_unread_creatinine_may_hide_the_start_of_a_kidney_injury():
    results = [*fhir.readings(1, creatinine="unreadable 5"), *fhir.readings(100, creatinine=9)]
    answer = score([fhir.patient(), fhir.encounter(), *results], 100)
    assert "creatinine could not be read" in card(answer, "deterioration")["summary"]


@pytest.mark.parametrize(
    ("key", "warns", "does_not"),
    [
        ("bp", "161/80", "160/100"),
        ("bp", "140/101", "91/60"),
        ("hr", 49, 50),
        ("hr", 121, 120),
        ("rr", 9, 10),
        ("spo2", 94, 95),
        ("o2", 1, 0),
        ("gcs", 14, 15),
        ("temp", 38.1, 38),
    ],
)
def test_maternal_criteria_replace_news2(key, warns, does_not):
    answers = [seen(case={"diagnoses": PREGNANT}, **{key: value}) for value in (warns, does_not)]
    assert [urgency(answer) for answer in answers] == ["warning", None]
    assert answers[0]["scores"]["news2"]["status"] == "not-applicable"


@pytest.mark.parametrize(("hourly", "expected"), [(34, "warning"), (35, None)])
def test_maternal_urine_over_two_hours(hourly, expected):
    rows = {1: NORMAL | {"urine": 200}, 2: {"urine": hourly}, 3: {"urine": hourly}}
    assert urgency(stay(rows, 3, diagnoses=PREGNANT)) == expected
    assert urgency(stay(rows, 2, diagnoses=PREGNANT)) is None


@pytest.mark.parametrize(
    ("neutrophils", "temp", "expected"),
    [(0.5, 38.1, "critical"), (0.6, 38.1, None), (0.5, 38, None)],
)
def test_neutropenic_fever(neutrophils, temp, expected):
    assert urgency(seen(neutrophils=neutrophils, temp=temp)) == expected


@table(
    ("rows", "expected"),
    {
        "6 minutes ahead": ({1: NORMAL, 4.1: SICK}, "critical"),
        "a zone ahead": ({1: NORMAL, 9: SICK}, "critical"),
        "normal ahead does not hide sick past": ({3: SICK, 9: NORMAL}, "critical"),
        "alert ahead does not hide a past GCS": (
            {3: {"gcs": 6}, 9: {"acvpu": "Alert"}},
            "critical",
        ),
        "sick, but recovered before now": ({1: SICK, 3: NORMAL, 9: NORMAL}, None),
        "two days ahead is a gap": ({3: NORMAL, 52: SICK}, "info"),
    },
)
def test_readings_ahead_of_our_clock_in_a_live_call(rows, expected):
    assert urgency(answer_for({"charted": rows, "opened": 4}, live=True)) == expected


def test_a_card_shows_the_clock_error_and_a_past_instant_ignores_what_came_later():
    case = {"charted": {1: NORMAL, 9: SICK}, "opened": 4}
    assert "5 h ahead" in card(answer_for(case, live=True), "deterioration")["detail"]
    assert answer_for(case)["cards"] == []


def test_an_encounter_timed_ahead_is_open_in_a_live_call():
    chart = [fhir.patient(), fhir.encounter(start=6), *charted(7, **NEWS2_5)]
    assert urgency(score(chart, 4, live=True)) == "warning"


def test_findings_need_no_score():
    chart = resources({"charted": {1: SICK | {"bp": "62/34"}}})
    assert urgency(score(chart, 2, scores=["charlson"])) == "critical"


@table(
    ("rows", "expected"),
    {
        "FiO2 at the limit": ({1: {"fio2": 45}}, None),
        "a 60% Venturi mask": ({1: {"device": "Venturi mask", "fio2": 60}}, "critical"),
        "FiO2 alone": ({1: {"fio2": 60}}, "critical"),
        "the same since yesterday": ({h: {"fio2": 60} for h in (1, 9, 17)}, "warning"),
        "a non-rebreather mask": ({1: {"device": "NRB"}}, "critical"),
        "the gas at the wall": ({1: {"o2": 2, "fio2": 100}}, None),
        "weaned to a cannula": ({1: {"fio2": 60}, 3: {"device": "Nasal cannula"}}, None),
        "weaned to air": ({1: {"fio2": 60}, 3: {"device": "Room air"}}, None),
    },
)
def test_high_oxygen_with_no_flow_charted(rows, expected):
    assert findings(stay(rows, max(rows) + 0.5)).get("high-oxygen") == expected


@pytest.mark.parametrize(("fio2", "expected"), [(30, None), (80, "critical")])
def test_a_high_fio2_is_not_usual_on_a_long_term_ventilator(fio2, expected):
    answer = stay({1: {"device": "Ventilator", "fio2": fio2}}, 2, diagnoses={"Z99.11": -400})
    assert findings(answer).get("high-oxygen") == expected


def test_the_summary_gives_the_oxygen_that_a_low_spo2_was_measured_on():
    summary = card(seen(spo2=82, o2=15), "deterioration")["summary"]
    assert summary.startswith("SpO2 82%; oxygen 15 L/min")


def test_a_neutropenic_fever_is_overdue_until_the_temperature_is_repeated():
    rows = {1: NORMAL | {"temp": 38.9, "neutrophils": 0.2}}
    assert findings(stay(rows, 14)) == {"overdue": "warning"}
    assert findings(stay(rows | {13: NORMAL}, 14)) == {}


def test_a_later_temperature_does_not_make_an_overdue_pressure_recent():
    answer = stay({1: NORMAL | {"bp": "70/40", "hr": 130}, 13: {"temp": 37}}, 14)
    assert "the last, 13 h ago," in card(answer, "deterioration")["summary"]


def test_the_flow_of_the_previous_device_is_given_only_as_what_came_before():
    answer = stay({1: {"device": "Nasal cannula", "o2": 2}, 5: {"device": "NRB"}}, 5)
    assert card(answer, "deterioration")["summary"] == (
        "Non-rebreather mask, was oxygen 2 L/min four hours ago: needs emergency review"
    )


def test_a_reading_timed_days_ahead_is_not_called_recent():
    answer = answer_for({"charted": {1: NORMAL, 40: NORMAL}, "opened": 2}, live=True)
    detail = card(answer, "deterioration")["detail"]
    assert "over a day ahead" in detail
    assert "just now" not in detail


@table(
    ("before", "after", "begins"),
    {
        "more FiO2": (
            {"device": "HFNC", "o2": 40, "fio2": 40},
            {"fio2": 80},
            "FiO2 80%, was 40 two hours ago; high-flow oxygen",
        ),
        "more flow": (
            {"device": "HFNC", "o2": 30},
            {"device": "HFNC", "o2": 60},
            "Oxygen 60 L/min, was 30 two hours ago",
        ),
        "another mask": (
            {"device": "Simple mask"},
            {"device": "NRB"},
            "Non-rebreather mask, was low-flow oxygen",
        ),
    },
)
def test_a_step_up_is_never_called_unchanged(before, after, begins):
    assert card(stay({1: before, 3: after}, 3), "deterioration")["summary"].startswith(begins)


def test_an_intubation_raises_no_card_if_nothing_was_observed_before_it():
    intubation = fhir.procedure("", 2, 2.1) | {"code": {"text": "Endotracheal intubation"}}
    assert urgency(score([fhir.patient(), fhir.encounter(), intubation], 60)) is None
