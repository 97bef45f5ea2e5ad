"""What prefetch left out is fetched: concurrently, bounded by date and pages, in one deadline."""

import asyncio
from datetime import datetime, timedelta
from functools import partial
from itertools import count

import httpx
import pytest

from cds_service.site.settings import Settings
from fixtures.resources import (
    ARRIVAL,
    chest_xray,
    covid_test,
    encounter,
    observation,
    patient,
    procedure,
)
from fixtures.stories import emergency, low_risk, vendor_shaped, vitals
from tests.fhir.server import SWEEP, replying
from tests.hooks.answers import RISING_OXYGEN, called_low, comparable, headlines, words
from tests.hooks.assessing import assessed
from tests.hooks.ehr import (
    SERVER,
    TOKEN,
    answer_to,
    app_with,
    hook,
    outcome,
    post,
    prefetch_for,
    query,
    resources_in,
    searchset,
    templates,
)
from tests.scoring import score

NOW = ARRIVAL + timedelta(hours=4)
NEXT = f"{SERVER}/page/2"
# With no prefetch, one search brings all recent Observations, one all Procedures, and one both the
# SARS-CoV-2 tests and body size.
FETCHED = sorted(
    (
        *("patient", "encounters", "conditions", SWEEP, "covidTests", "procedures"),
        *("covidReports", "infusions"),
    )
)


def leaving_out(server, *left_out):
    return hook(prefetch_for(server.resources, without=left_out), SERVER)


def test_with_no_prefetch_each_search_is_run_once(server):
    """Oracle Health sends none."""
    answer = answer_to(hook(server=SERVER))
    assert headlines(answer) == RISING_OXYGEN
    assert "Could not read" not in words(answer)
    assert server.keys_asked() == FETCHED
    for request in server.requests:
        assert request.method == "GET"
        assert request.headers["authorization"] == f"Bearer {TOKEN}"
        assert request.headers["accept"] == "application/fhir+json"


def test_a_server_that_refuses_long_urls_is_asked_in_short_ones(server):
    long_id = "eX.y-" * 26
    server.resources = [patient(id=long_id)]
    server.longest_url = 2000
    server.refuse_sweeps()
    app, request = app_with(), hook(server=SERVER, patientId=long_id)
    assert answer_to(request, app) == {"cards": []}
    server.requests.clear()
    assert answer_to(request, app) == {"cards": []}
    assert not server.asked(SWEEP), "the refusal is remembered"
    for asked in server.requests:
        assert len(str(asked.url)) < 2000
        assert b"|" not in asked.url.raw_path


def test_oracle_healths_panels_and_components_are_found(server):
    server.resources = vendor_shaped()
    answer = answer_to(hook(server=SERVER))
    assert comparable(answer["cards"]) == comparable(score(server.resources)["cards"])


def test_an_open_server_is_called_with_no_authorization(server):
    """As on the sandbox's open launch."""
    assert headlines(answer_to(hook(server=SERVER, token=None))) == RISING_OXYGEN
    assert not any("authorization" in request.headers for request in server.requests)


def test_a_full_prefetch_needs_no_fetch(server):
    assert headlines(answer_to(leaving_out(server))) == RISING_OXYGEN
    assert server.requests == []


@pytest.mark.parametrize("key", ["patient", "encounters", "bedsideReadings", "covidTests"])
def test_only_an_absent_key_is_fetched(server, key):
    assert headlines(answer_to(leaving_out(server, key))) == RISING_OXYGEN
    assert set(server.keys_asked()) == {key}


@pytest.mark.parametrize(
    ("value", "unread"),
    [(None, False), (outcome(), True), (searchset([outcome("suppressed", "warning")]), True)],
    ids=["null", "OperationOutcome", "withheld"],
)
def test_an_empty_or_failed_search_is_not_tried_again(server, value, unread):
    answer = answer_to(hook(prefetch_for(server.resources) | {"labResults": value}, SERVER))
    assert server.requests == []
    assert ("**Could not read** lab results" in words(answer)) == unread


def test_an_analysts_search_may_be_narrower_than_ours_so_ours_is_run(server):
    typed = {"who": server.resources[0], "vitals": searchset(vitals(0.1)[:1])}
    assert headlines(answer_to(hook(typed, SERVER))) == RISING_OXYGEN
    assert server.keys_asked() == [key for key in FETCHED if key != "patient"]


def test_searches_run_concurrently(server):
    """None is answered until all have been asked."""
    first_round = [key for key in FETCHED if key != "infusions"]
    everyone = asyncio.Barrier(len(first_round))

    async def together(request):
        await everyone.wait()
        return server.answer(request)

    server.instead = dict.fromkeys(first_round, together)
    assert headlines(answer_to(hook(server=SERVER))) == RISING_OXYGEN


@pytest.mark.parametrize(
    ("part", "parameter", "least_days", "most_days"),
    [
        ("bedsideReadings", "date", 3, 7),  # Admission scores stay on the cards for 72 h.
        ("labResults", "date", 3, 7),
        ("infusions", "effective-time", 1, 7),  # SOFA looks back 24 h.
        (SWEEP, "date", 3, 7),
        ("encounters", "date", 90, 370),
    ],
)
def test_searches_are_bounded_by_date(server, part, parameter, least_days, most_days):
    server.resources = emergency()
    server.refuse_sweeps()
    answer_to(hook(server=SERVER))
    bound = query(server.asked(part)[0].url)[parameter]
    assert bound.startswith("ge")
    assert least_days <= (NOW - datetime.fromisoformat(bound[2:])).days <= most_days


@pytest.mark.parametrize(
    ("part", "resource", "least_days", "most_days"),
    [
        ("chestXrays", partial(chest_xray, "Clear."), 3, 7),
        ("bodySize", partial(observation, "weight", 70), 365, 370),
        ("procedures", partial(procedure, "80146002"), 90, 370),
    ],
)
def test_others_are_bounded_once_they_run_long(server, part, resource, least_days, most_days):
    server.resources = [*emergency(), *(resource(-hour) for hour in range(1, 60))]
    server.page_size = 25
    answer_to(hook(server=SERVER))
    bound = query(server.asked(part)[-1].url)["date"]
    assert least_days <= (NOW - datetime.fromisoformat(bound[2:])).days <= most_days


def test_old_diagnoses_and_covid_tests_are_still_asked_for(server):
    """Comorbidities count whenever recorded, and CoVA asks whether a test was ever positive."""
    answer_to(hook(server=SERVER))
    assert set(query(server.asked("conditions")[0].url)) == {"patient", "_count"}
    assert "date" not in query(server.asked("covidTests")[0].url)


def test_next_links_are_followed(server):
    server.page_size = 2
    answer = answer_to(hook(server=SERVER), app_with(max_pages=20))
    assert headlines(answer) == RISING_OXYGEN
    assert "Could not read" not in words(answer)
    assert len(server.asked("labResults")) == 5  # Eight labs and a PaO2.


@pytest.mark.parametrize(("max_pages", "unread"), [(5, False), (4, True), (1, True)])
def test_pages_are_capped(server, max_pages, unread):
    server.page_size = 2
    answer = answer_to(leaving_out(server, "labResults"), app_with(max_pages=max_pages))
    assert len(server.requests) == max_pages
    assert ("**Could not read** lab results: there were too many pages" in words(answer)) == unread


def paged_prefetch(server, key):
    """A request that holds one resource of the search, and the resources that it lacks."""
    prefetch = prefetch_for(server.resources)
    first, *rest = resources_in(prefetch[key])
    return hook(prefetch | {key: searchset([first], NEXT)}, SERVER), rest


@pytest.mark.parametrize("key", ["bedsideReadings", "conditions"])
def test_a_paged_prefetch_is_continued_from_its_link(server, key):
    request, rest = paged_prefetch(server, key)
    server.instead[NEXT] = replying(json=searchset(rest))
    answer = answer_to(request)
    assert headlines(answer) == RISING_OXYGEN
    assert "Could not read" not in words(answer)
    assert [str(each.url) for each in server.requests] == [NEXT]


def test_an_expired_link_in_a_prefetch_gives_way_to_a_search_of_our_own(server):
    server.instead[NEXT] = replying(410)
    answer = answer_to(paged_prefetch(server, "bedsideReadings")[0])
    assert headlines(answer) == RISING_OXYGEN
    assert "Could not read" not in words(answer)


def test_years_of_prefetch_pages_give_way_to_a_search_bounded_by_date(server):
    for n in range(2, 100):
        server.instead[f"{SERVER}/page/{n}"] = replying(
            json=searchset([], f"{SERVER}/page/{n + 1}")
        )
    answer = answer_to(paged_prefetch(server, "bedsideReadings")[0])
    assert headlines(answer) == RISING_OXYGEN
    assert len(server.requests) <= 10
    assert "date" in query(server.requests[-1].url)


def test_the_reading_on_the_last_page_counts(server):
    """Epic orders vitals by flowsheet row, whatever _sort says."""
    normal = [reading for hour in (1, 2, 3) for reading in vitals(hour)]
    server.resources = [patient(), encounter(), covid_test(), *normal, *vitals(3.9, spo2=86)]
    server.page_size = 3
    assert "SpO2 86%" in answer_to(hook(server=SERVER))["cards"][0]["summary"]


def test_the_deadline_is_two_seconds_by_default():
    assert Settings().fetch.deadline_seconds == 2


def test_a_search_that_never_ends_is_cancelled_and_named(server):
    cancelled = []

    async def hang(request):
        try:
            await asyncio.Event().wait()
        finally:
            cancelled.append(request)

    server.resources, server.instead["labResults"] = low_risk(), hang
    answer = answer_to(leaving_out(server, "labResults"), app_with(deadline_seconds=0.2))
    assert "**Could not read** lab results: the FHIR server did not answer in time" in words(answer)
    assert "4C" not in called_low(answer)
    assert cancelled == server.requests


def test_one_deadline_covers_all_the_pages(server):
    """Each page comes well within it, and the page cap is far beyond it."""
    pages = count(1)

    async def slow(request):
        await asyncio.sleep(0.03)
        link = str(request.url.copy_set_param("_offset", next(pages)))
        return httpx.Response(200, json=searchset([], link))

    server.instead["labResults"] = slow
    app = app_with(deadline_seconds=0.2, max_pages=100)
    assert "did not answer in time" in words(answer_to(leaving_out(server, "labResults"), app))


def test_a_server_that_answers_nothing_in_time_is_a_412(server):
    server.instead = dict.fromkeys([*templates(), SWEEP], lambda _: asyncio.Event().wait())
    response = post(hook(server=SERVER), app_with(deadline_seconds=0.2))
    assert response.status_code == 412
    assert "did not answer in time" in response.json()["detail"]


def test_a_reading_that_two_searches_bring_counts_once(server):
    """A sweep that runs too long gives way to searches by code, which bring its pages again."""
    urine = [observation("urine_output", 50, hour) for hour in range(-24, 5, 4)]
    server.resources, server.page_size = [patient(), encounter(), covid_test(), *urine], 3
    sofa = assessed(hook(server=SERVER)).of("sofa")
    assert len(server.asked(SWEEP)) >= 2
    assert server.asked("bedsideReadings")
    assert [value.low for value in sofa.values if value.input == "daily_urine"] == [300]
