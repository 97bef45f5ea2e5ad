"""One stay at a time: what is known when, and how alerts are set against outcomes."""

import json
from datetime import datetime

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from cds_service.cards.compose import cards_for
from cds_service.cohort.replay.playing import StayReplayer, assessments
from cds_service.cohort.replay.unfolding import unfold
from cds_service.hooks.app import create_app
from fixtures.resources import (
    ICD10CM,
    condition,
    covid_test,
    encounter,
    observation,
    patient,
    procedure,
    readings,
    when,
)
from fixtures.stories import labs, vitals
from tests.cohort.replay import planted
from tests.cohort.replay.planted import intensive_care, observed, stays_of, ward
from tests.hooks.ehr import answer_to, hook, prefetch_for
from tests.scoring import default_site, instant, site_with

LOUD = "warning_or_critical"


@pytest.fixture(scope="module")
def play(tmp_path_factory):
    folder = tmp_path_factory.mktemp("stay")

    def play(resources, site=None):
        site = site or default_site()
        return StayReplayer(site)(stays_of(folder, resources, site)[0])

    return play


def alerts(cards):
    return [(round((a.at - instant(0)) / 3600, 2), a.indicator) for a in cards.alerts]


def as_of(resources, at):
    """What the EHR's server would have held at that instant."""

    def come(text):
        return text is None or datetime.fromisoformat(text).timestamp() <= at

    held = []
    for resource in json.loads(json.dumps(resources)):
        period = resource.get("period") or resource.get("performedPeriod") or {}
        dates = map(resource.get, ("effectiveDateTime", "issued", "recordedDate"))
        if not come(period.get("end")):
            del period["end"]
            resource["status"] = "in-progress"
        if not come(resource.get("deceasedDateTime")):
            del resource["deceasedDateTime"]
        held += [resource] if all(map(come, (*dates, period.get("start")))) else []
    return held


def with_covid_19(n):
    late = [result | {"issued": when(3)} for result in labs(1, bun=40, crp=140)]
    diabetes = condition("E11.9", ICD10CM, recordedDate=when(9.03))
    worse = [*vitals(9, oxygen_flow=4, spo2=90), *vitals(14, oxygen_flow=12, respiratory_rate=30)]
    visits = encounter("EMER", 0, 5), ward(start=5, end=14.05), intensive_care(14.05, 20)
    test = covid_test(0.5) | {"issued": when(2)}
    return [patient(72), *visits, ward(start=20), test, *late, diabetes, *vitals(0.2), *worse]


def with_another_coronavirus(n):
    """The swab is taken before the fever is charted, and its result comes hours after."""
    test = covid_test(0.5, detected=False) | {"issued": when(6)}
    coded = condition("B34.2", ICD10CM, 0)
    return [patient(72), ward(start=0), coded, test, *vitals(1, temperature=38.5), *vitals(8)]


def test_a_negative_test_settles_nothing_until_it_is_issued(tmp_path):
    site = default_site()
    [stay] = stays_of(tmp_path, with_another_coronavirus(0), site)
    carded = {step.at: bool(found.alerts) for step, _, found in assessments(stay, site)}
    assert (carded[instant(1)], carded[instant(6)]) == (True, False)


@pytest.mark.parametrize("story", [*planted.STORIES[1:], with_covid_19])
def test_the_cards_are_those_that_the_hook_gives_on_the_chart_of_that_instant(story, tmp_path):
    resources, site, compared = story(0), default_site(), 0
    app = create_app(site, clock=lambda: step.at)
    for step, _, assessment in assessments(stays_of(tmp_path, resources, site)[0], site):
        held = as_of(resources, step.at)
        if not step.has_results or assessment.alerts:
            sent = answer_to(hook(prefetch_for(held)), app)["cards"]
            assert [(c.indicator, c.summary, c.detail) for c in cards_for(assessment, site)] == [
                (card["indicator"], card["summary"], card["detail"]) for card in sent
            ]
            compared += 1
    assert compared


ROUNDS = st.lists(
    st.builds(
        lambda minute, pressure, changes: vitals(minute / 60, (pressure, 50), **changes),
        st.integers(0, 47 * 60),
        st.sampled_from([70, 88, 105, 130]),
        st.fixed_dictionaries(
            {
                "spo2": st.sampled_from([None, 90, 97]),
                "oxygen_flow": st.sampled_from([None, 0, 4, 10]),
                "gcs": st.sampled_from([None, None, 13, 15]),
            }
        ),
    ),
    max_size=6,
)
SEEDED = settings(max_examples=20, derandomize=True, deadline=None, database=None)


@SEEDED
@given(ROUNDS, ROUNDS, st.integers(1, 47))
def test_what_comes_later_changes_no_earlier_alert(play, rounds, further, hour):
    resources = [patient(), ward(), covid_test(), *(r for each in rounds for r in each)]
    later = [r for each in further for r in each if r["effectiveDateTime"] > when(hour)]
    later += [observation("bun", 90, 0.5, issued=when(hour + 0.01)), intensive_care(hour + 0.01)]
    # The last round before that hour may be judged when it ends, up to 15 minutes later.
    alone, followed = (
        [alert for alert in alerts(play(each).cards) if alert[0] < hour - 0.25]
        for each in (resources, resources + later)
    )
    assert alone == followed


@SEEDED
@given(ROUNDS, st.sampled_from(["gcs-15", "room-air"]))
def test_a_switched_assumption_gives_what_a_site_that_makes_it_gets(play, rounds, assumption):
    resources = [patient(70), ward(), covid_test(), *labs(1), *(r for e in rounds for r in e)]
    without, making = play(resources), play(resources, site_with(assumptions=[assumption]))
    assert without.switched[assumption] == making.cards
    assert making.switched[assumption] == without.cards


@pytest.mark.parametrize(
    ("pressures", "expected"),
    [
        ([88, 88, 87, 89], [(0, "warning")]),
        ([88, 70, 70, 88], [(0, "warning"), (4, "critical")]),
        ([75, 72, 65, 64], [(0, "critical"), (8, "critical")]),
        ([88, 120, 88, 120], [(0, "warning"), (8, "warning")]),
    ],
)
def test_a_repeat_is_new_only_if_worse_or_after_a_recovery(play, pressures, expected):
    rounds = [r for n, each in enumerate(pressures) for r in vitals(4 * n, (each, 40))]
    assert alerts(play([patient(), ward(end=16), *rounds]).cards) == expected


def test_time_alone_brings_the_overdue_warning(play):
    cards = play(planted.forgotten(0)).cards
    assert alerts(cards) == [(4, "warning"), (16, "warning")]
    assert (cards.alerts[1].findings, cards.result_sets) == ({"overdue": "warning"}, 2)


def test_a_set_charted_over_some_minutes_is_one_alert(play):
    slowly = [*readings(2, spo2=90), *readings(2.1, respiratory_rate=26, heart_rate=135)]
    assert alerts(play([patient(), ward(end=6), *slowly]).cards) == [(2.1, "critical")]


def test_a_reading_just_before_the_transfer_counts_though_its_set_ends_after(play):
    slowly = [*readings(2, spo2=80), *readings(2.2, heart_rate=100)]
    found = play([patient(), ward(end=2.1), intensive_care(2.1), *slowly]).cards.forewarnings
    assert found["any", "critical"].lead_hours == pytest.approx(0.1)


def test_the_alert_that_an_outcome_itself_raises_did_not_warn_of_it(play):
    played = play([patient(), ward(), *observed(), procedure(planted.VENTILATION, 30, 48)])
    assert alerts(played.cards) == [(30, "warning")]
    assert played.cards.forewarnings["ventilation", LOUD][2:] == (None, 0, 0)
    assert played.missed["outcome"] == "ventilation"


@pytest.mark.parametrize(("unwell", "lead"), [(range(48), 24), ((0, 4), None), ((12, 16), 24)])
def test_only_the_24_h_before_an_outcome_count(play, unwell, lead):
    resources = [patient(), ward(end=40), intensive_care(40), *observed(unwell=unwell)]
    found = play(resources).cards.forewarnings["any", LOUD]
    assert (found.lead_hours, found.alerts, found.followed) == (lead, 1, 0)


def test_a_return_to_intensive_care_counts_and_a_direct_admission_does_not(play):
    direct = [patient(), intensive_care(0, 10), ward(start=10, end=30), *observed(unwell=[28])]
    played = play(direct)
    assert (played.cards.forewarnings["any", LOUD][:2], played.missed) == ((True, None), None)
    again = play([*direct, intensive_care(30)]).cards.forewarnings["any", LOUD]
    assert (again.lead_hours, again.followed) == (2, 1)


def test_an_open_stay_ends_at_its_last_reading_and_its_last_alerts_are_not_judged(play):
    played = play([patient(), ward(end=None), *observed(unwell=(8, 40))])
    assert sum(played.days.values()) == pytest.approx(44 / 24)
    assert (len(played.cards.alerts), played.cards.forewarnings["any", LOUD].alerts) == (2, 1)


def test_an_end_typed_centuries_late_takes_few_steps(tmp_path):
    site = default_site()
    (stay,) = stays_of(tmp_path, [patient(), ward(end=24 * 365 * 500), *vitals(1)], site)
    assert len(list(assessments(stay, site))) < 30


def test_a_long_stay_keeps_30_days_and_its_first_oxygen(tmp_path):
    site, daily = default_site(), observed(range(0, 24 * 50, 24))
    (stay,) = stays_of(tmp_path, [patient(), ward(end=24 * 50), *daily], site)
    *_, last = unfold(stay, stay.end)
    assert [len(last.chart.readings[i]) for i in ("spo2", "oxygen_flow")] == [31, 32]
