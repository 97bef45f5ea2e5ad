"""What answers and context do to an assessment. The expected points are from NEWS2's chart 1."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from cds_service.cards.compose import cards_for
from cds_service.chart.entries import Entry, with_entries, with_entries_unread
from cds_service.chart.stay import stay_at, stay_for_context
from fixtures.resources import encounter, patient
from fixtures.stories import vitals
from tests.scoring import chart_of, default_site, instant


def assessed(readings, *entered, hour=4, stays=None):
    """Each entry is an input, a value and an hour."""
    chart = chart_of([patient(70), *(stays or [encounter()]), *readings])
    entries = [
        Entry(str(n), input_id, str(value), instant(at), n, "Practitioner/1", "Dr Synthetic")
        for n, (input_id, value, at) in enumerate(entered)
    ]
    stay = stay_for_context(
        chart, stay_at(chart, instant(hour)), instant(hour), default_site().policy
    )
    chart = with_entries(chart, entries, stay)
    return default_site().assess(chart, instant(hour))


def news2(assessment):
    return assessment.of("news2").min, assessment.of("news2").max


def findings(assessment):
    return [finding.id for finding in assessment.findings]


def test_an_answer_settles_a_range_and_bears_its_author():
    unknown = vitals(3, gcs=None)
    assert news2(assessed(unknown)) == (0, 3)
    settled = assessed(unknown, ("acvpu", "alert", 3.5))
    assert news2(settled) == (0, 0)
    authors = {r.author for value in settled.of("news2").values for r in value.readings()}
    assert authors == {None, "Dr Synthetic"}


def test_context_outlasts_its_stay_by_twelve_hours():
    comfort, stays = ("code_status", "comfort-care", 1), [encounter(end=10)]
    later = [assessed(vitals(h, heart_rate=170), comfort, hour=h, stays=stays) for h in (21, 23)]
    assert [each.alerts[0].indicator for each in later] == ["info", "critical"]


def test_an_answer_goes_stale_like_any_reading():
    answer = ("acvpu", "alert", 1)
    assert news2(assessed(vitals(12, gcs=None), answer, hour=12.5)) == (0, 0)
    assert news2(assessed(vitals(12, gcs=None), answer, hour=13.5)) == (0, 3)


def test_the_newer_of_an_answer_and_a_charted_reading_counts():
    assert news2(assessed(vitals(3, gcs=13), ("acvpu", "alert", 2))) == (3, 3)
    assert news2(assessed(vitals(2, gcs=15), ("acvpu", "confusion", 3))) == (3, 3)


def test_room_air_settles_oxygen():
    unknown = vitals(3, oxygen_flow=None)
    assert news2(assessed(unknown)) == (0, 2)
    assert news2(assessed(unknown, ("oxygen_support", "room-air", 3.5))) == (0, 0)


def test_a_later_flow_of_nothing_ends_an_answer_of_oxygen():
    answer = ("oxygen_support", "high-flow", 2)
    on_air = assessed(vitals(3, oxygen_flow=0), answer)
    assert (news2(on_air), findings(on_air)) == ((0, 0), [])
    assert findings(assessed(vitals(3, oxygen_flow=4), answer)) == ["high-oxygen"]


@pytest.mark.parametrize(
    ("readings", "indicators"),
    [({"gcs": None}, ["info"]), ({}, []), ({"pressure": (70, 40)}, ["critical"])],
    ids=["an answer could be hidden", "nothing was left to answer", "a card shows anyway"],
)
def test_answers_that_cannot_be_read_are_a_gap(readings, indicators):
    site, chart = default_site(), chart_of([patient(70), encounter(), *vitals(3, **readings)])
    cards = cards_for(site.assess(with_entries_unread(chart), instant(4)), site)
    assert [card.indicator for card in cards] == indicators
    assert all("answers from the app: the service" in card.detail for card in cards)


@pytest.mark.parametrize(
    ("first_ends", "indicator"), [(None, "critical"), (0, "info")], ids=["left open", "a transfer"]
)
def test_comfort_care_does_not_pass_from_an_encounter_that_was_never_closed(first_ends, indicator):
    stays = [encounter("IMP", -240, first_ends), encounter("IMP", 0)]
    shocked = assessed(
        vitals(3, pressure=(65, 40)), ("code_status", "comfort-care", -200), stays=stays
    )
    assert shocked.alerts[0].indicator == indicator


def test_an_answer_of_ventilation_does_not_quieten_shock():
    shocked = vitals(3, oxygen_flow=2, pressure=(65, 40))
    assert assessed(shocked, ("oxygen_support", "invasive", 2)).alerts[0].indicator == "critical"


def test_scale_2_scores_89_percent_as_on_target():
    assert news2(assessed(vitals(3, spo2=89))) == (3, 3)
    assert news2(assessed(vitals(3, spo2=89), ("spo2_scale", "scale-2", 1))) == (0, 0)


@pytest.mark.parametrize(
    "entry",
    [
        ("code_status", "comfort-care"),
        ("spo2_scale", "scale-2"),
        ("usual_gcs", 14),
        ("usual_oxygen_flow", 8),
    ],
)
def test_context_ends_with_its_stay(entry):
    this_stay = assessed(vitals(3), (*entry, 1))
    assert [each.reading.author for each in this_stay.context] == ["Dr Synthetic"]
    readmitted = [encounter("IMP", -48, -3), encounter("EMER", 0)]
    assert assessed(vitals(3), (*entry, -4), stays=readmitted).context == ()
    ended = [encounter("IMP", -48, -9)]
    assert assessed(vitals(3), (*entry, -10), stays=ended).context == ()


@pytest.mark.parametrize(
    ("usual", "charted", "points", "found"),
    [
        (("usual_gcs", 14), {"gcs": 14}, 0, []),
        (("usual_gcs", 14), {"gcs": 13}, 3, ["dangerous-reading"]),
        (("usual_gcs", 8), {"gcs": 8}, 0, []),
        (("usual_gcs", 8), {"gcs": 7}, 3, ["unresponsive"]),
        (("usual_acvpu", "confusion"), {"gcs": 14}, 0, []),
        (("usual_acvpu", "confusion"), {"gcs": 13}, 3, ["dangerous-reading"]),
        (("usual_acvpu", "confusion"), {"gcs": None, "acvpu": "Confused"}, 0, []),
        (("usual_acvpu", "confusion"), {"gcs": None, "acvpu": "Pain"}, 3, ["unresponsive"]),
        (("usual_oxygen_flow", 2), {"gcs": 14}, 3, ["dangerous-reading"]),
    ],
)
def test_only_mentation_worse_than_usual_counts(usual, charted, points, found):
    assessment = assessed(vitals(3, **charted), (*usual, 3.5))
    assert (news2(assessment), findings(assessment)) == ((points, points), found)


def test_usual_mentation_leaves_other_scores_alone():
    assert assessed(vitals(3, gcs=14), ("usual_gcs", 14, 3.5)).of("qsofa").min == 1


@pytest.mark.parametrize(
    ("usual", "flows", "found"),
    [
        (8, (8, 8), []),
        (8, (8, 10), ["high-oxygen"]),
        (4, (0, 4), []),
        (2, (5, 6), ["rising-oxygen"]),
        (2, (2, 3), []),
    ],
)
def test_usual_oxygen_is_no_finding_but_a_rise_from_it_is(usual, flows, found):
    readings = vitals(1, oxygen_flow=flows[0]) + vitals(3, oxygen_flow=flows[1])
    assessment = assessed(readings, ("usual_oxygen_flow", usual, 2))
    assert (findings(assessment), news2(assessment)) == (found, (2, 2))


def test_a_usual_flow_does_not_hide_high_flow_oxygen():
    readings = vitals(3, oxygen_flow=10, oxygen_support="High flow nasal cannula")
    assert findings(assessed(readings, ("usual_oxygen_flow", 10, 2))) == ["high-oxygen"]


@given(st.integers(3, 14), st.integers(3, 15))
def test_a_gcs_below_the_usual_always_raises_a_finding(usual, gcs):
    assert bool(assessed(vitals(3, gcs=gcs), ("usual_gcs", usual, 2)).findings) == (gcs < usual)


def test_a_usual_mentation_replaces_one_on_the_other_scale():
    recovered = ("usual_gcs", 8, 1), ("usual_acvpu", "confusion", 2)
    assert findings(assessed(vitals(3, gcs=9), *recovered)) == ["dangerous-reading"]
    recovered = ("usual_acvpu", "pain", 1), ("usual_gcs", 14, 2)
    assert findings(assessed(vitals(3, gcs=None, acvpu="Pain"), *recovered)) == ["unresponsive"]
