"""What one call may cost is bounded over all its prefetch keys, and paid off the event loop."""

import asyncio
import json
import sys
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from contextvars import copy_context
from queue import Queue

import pytest
from hypothesis import given
from hypothesis import strategies as st

from cds_service.chart.from_fhir.reader import texts
from cds_service.fhir import decode, large
from cds_service.fhir.decode import Page
from cds_service.fhir.pages import read_page
from cds_service.fhir.record import Record
from cds_service.fhir.resources import Coding, Concept
from cds_service.hooks.app import _warm_up
from cds_service.hooks.saved import read_saved
from cds_service.pacing import BATCH, paced, paced_if_long, pause
from cds_service.site.site import Site
from fhir_mappings import illnesses
from fixtures.resources import (
    LOINC,
    PATIENT_ID,
    chest_xray,
    concept,
    condition,
    covid_test,
    encounter,
    infusion,
    observation,
    patient,
    procedure,
)
from fixtures.stories import rising_oxygen
from tests.hooks.answers import comparable
from tests.hooks.ehr import answer_to, hook, post, prefetch_for, searchset
from tests.scoring import instant, site_with

MOST_CALLS_UNPAUSED = 10_000
"""Of Python functions. These take about 5 ms."""
MALFORMED = {"resource": {"resourceType": "Observation", "code": 1}}


def over_80_keys(entry, count):
    page = {"resourceType": "Bundle", "entry": [entry] * (count // 80)}
    return hook(prefetch_for(rising_oxygen()) | {f"k{number}": page for number in range(80)})


@pytest.mark.parametrize(
    ("entry", "count", "cause"),
    [
        (MALFORMED, 10_080, "More than 10,000 entries are malformed"),
        ({}, 200_080, "more than 200,000 entries"),
        (1, 2_100_000, "more than 2,000,000 values"),
        ({"resource": {"component": [{"code": {}}] * 1000}}, 320, "more than 500,000 objects"),
    ],
)
def test_limits_hold_for_the_whole_call(entry, count, cause):
    response = post(over_80_keys(entry, count))
    assert (response.status_code, cause in response.text) == (413, True)


def test_below_the_limit_malformed_entries_cost_only_themselves():
    assert post(over_80_keys(MALFORMED, 10_000)).status_code == 200


def test_a_bundle_read_in_pieces_is_the_same(monkeypatch):
    body = json.dumps(searchset([*rising_oxygen(), MALFORMED["resource"]], "next", total=99))
    whole = Page(Record()).read(body.encode())
    monkeypatch.setattr(decode, "AT_ONCE", 10)
    assert Page(Record()).read(body.encode()) == whole


@pytest.mark.parametrize(("size", "on_loop"), [(0, True), (large.LARGE, False), (2**30, False)])
def test_only_small_work_runs_on_the_event_loop(size, on_loop):
    thread = asyncio.run(large.run_by_size(size, threading.current_thread))
    assert (thread is threading.current_thread()) == on_loop


def test_many_tiny_objects_are_decoded_off_the_event_loop():
    tiny = json.dumps(observation("spo2", 97, component=[{"code": {}}] * 30_000)).encode()
    usual = json.dumps(rising_oxygen() * 20).encode()
    assert len(tiny) < large.LARGE <= large.decoding_cost(tiny)
    assert large.decoding_cost(usual) == len(usual)


def threads_that_read(monkeypatch, resources):
    """Each thread in which reading the chart began, and the answer."""
    threads, chart = [], Site.chart

    def noting(*arguments):
        threads.append(threading.current_thread().name.partition("_")[0])
        return chart(*arguments)

    monkeypatch.setattr(Site, "chart", noting)
    return threads, answer_to(hook(prefetch_for(resources)))


@pytest.mark.parametrize(
    "slow",
    [
        [condition(f"{n}") for n in range(500)],
        [chest_xray("No opacity. " * 1000, hour) for hour in (1, 2)],
        [observation("spo2", 97, component=[{"code": {"text": f"{n}"}} for n in range(10_000)])],
        [condition("1") | {"code": {"coding": [{"display": f"Name {n}"} for n in range(300)]}}],
    ],
    ids=["Conditions", "long reports", "components", "codings"],
)
def test_a_small_chart_that_looks_slow_is_scored_off_the_event_loop(monkeypatch, slow):
    threads, _ = threads_that_read(monkeypatch, [*rising_oxygen(), *slow])
    assert threads in (["large-chart"], ["huge-chart"])


@pytest.mark.parametrize(
    "new",
    [
        observation("spo2", 97, code=concept(LOINC, "59408-5", "A row that only this test names")),
        observation("spo2", 97, unit="a unit that only this test has"),
        observation("spo2", 97, component=[{"code": {"text": "A part that only this test has"}}]),
        condition("1") | {"code": {"text": "A disorder that only this test has"}},
        procedure("1", 1) | {"code": {"text": "A procedure that only this test has"}},
    ],
    ids=["name", "unit", "component", "Condition", "Procedure"],
)
def test_one_that_proves_slow_at_a_new_code_starts_again_there(monkeypatch, new):
    chart = [*rising_oxygen(), new]
    with monkeypatch.context() as patch:
        patch.setattr(large, "LONGEST_ON_LOOP", -1)
        threads, again = threads_that_read(patch, chart)
    assert threads[1:] == ["large-chart"]
    monkeypatch.setattr(large, "LONGEST_ON_LOOP", 60)
    threads, at_once = threads_that_read(monkeypatch, chart)
    assert len(threads) == 1
    assert comparable(again["cards"]) == comparable(at_once["cards"])


def test_small_work_that_only_had_to_wait_stays_on_the_loop():
    def waiting():
        time.sleep(2 * large.LONGEST_ON_LOOP)
        large.leave_the_loop_if_slow()
        return threading.current_thread()

    assert asyncio.run(large.run_by_size(0, waiting)) is threading.current_thread()


@pytest.mark.parametrize("size", [0, large.LARGE], ids=["overran on the loop", "large"])
def test_work_in_a_thread_does_not_queue_behind_one_slow_chart(monkeypatch, size):
    monkeypatch.setattr(large, "LONGEST_ON_LOOP", -1)
    other_is_done = threading.Event()

    def other():
        large.leave_the_loop_if_slow()
        other_is_done.set()

    async def both():
        slow = large.run_by_size(large.LARGE, other_is_done.wait, 10)
        return await asyncio.gather(slow, large.run_by_size(size, other))

    assert asyncio.run(both()) == [True, None]


def test_work_outside_a_call_is_never_stopped(monkeypatch):
    monkeypatch.setattr(large, "LONGEST_ON_LOOP", -1)

    async def after_a_call():
        await large.run_by_size(0, large.leave_the_loop_if_slow)
        return large.leave_the_loop_if_slow()

    assert asyncio.run(after_a_call()) is None


def test_a_small_call_of_many_malformed_entries_is_read_off_the_event_loop(monkeypatch):
    request, threads, salvage = hook(prefetch_for(rising_oxygen())), set(), decode.salvage
    request["prefetch"]["more"] = {"resourceType": "Bundle", "entry": [MALFORMED] * 1000}

    def noting(*arguments):
        threads.add(threading.current_thread().name.partition("_")[0])
        return salvage(*arguments)

    monkeypatch.setattr(decode, "salvage", noting)
    assert post(request).status_code == 200
    assert threads == {"large-chart"}


def test_a_worker_compiles_the_patterns_for_diagnoses_before_its_first_call():
    illnesses.illness_named.cache_clear()
    illnesses._families.cache_clear()
    _warm_up(site_with())
    compiled = illnesses._families.cache_info().misses
    illnesses.illness_named("Previous myocardial infarction")
    illnesses.foreign_illness_named("Longontsteking")
    assert illnesses._families.cache_info().misses == compiled


def test_one_code_with_thousands_of_names_is_judged_by_the_first_few():
    names = Concept(tuple(Coding(display=f"Name {number}") for number in range(5000)), "Sepsis")
    assert texts(names) == ["Sepsis", *(f"Name {number}" for number in range(31))]


def turns_of_the_loop_between_steps(size):
    """How often the loop had turned at each of three batches of a chart's work."""
    turns = []

    def work():
        return [len(turns) for _ in paced(range(3 * BATCH))][::BATCH]

    async def beside_a_loop_that_counts():
        loop = asyncio.get_running_loop()
        wake = loop.call_soon_threadsafe
        loop.call_soon_threadsafe = lambda call, *rest: wake(lambda: (turns.append(1), call(*rest)))
        return await large.run_by_size(size, work)

    return asyncio.run(beside_a_loop_that_counts())


@pytest.mark.parametrize(
    ("size", "turn", "expected"),
    [
        (large.HUGE, 0, [1, 2, 3]),
        (large.LARGE, 0, [1, 2, 3]),
        (large.LARGE, 60, [0, 0, 0]),
        (0, 0, [0, 0, 0]),
    ],
    ids=["huge", "large", "within its turn", "on the loop"],
)
def test_a_charts_thread_waits_for_the_loop_after_each_turn(monkeypatch, size, turn, expected):
    monkeypatch.setattr(large, "TURN", turn)
    for limit in ("IDLE_TURN", "LONGEST_PAUSE", "MOST_PAUSE_PER_SECOND"):
        monkeypatch.setattr(large, limit, 1e9)
    assert turns_of_the_loop_between_steps(size) == expected


def test_a_loop_that_is_never_idle_does_not_stop_a_large_chart(monkeypatch):
    monkeypatch.setattr(large, "TURN", 0)
    monkeypatch.setattr(large, "IDLE_TURN", -1)
    assert asyncio.run(large.run_by_size(large.LARGE, lambda: list(paced("abc")))) == list("abc")


def test_a_chart_that_is_paused_holds_nothing_that_another_needs():
    """It is stopped at every place where it can give way, while another thread scores."""
    site, chart = site_with(), [*rising_oxygen(), procedure("40617009", 1, 2), chest_xray("Clear.")]
    saved, others = json.dumps(searchset(chart)).encode(), []

    def findings():
        return [each.id for each in site.assess(read_saved(saved, site).chart, instant(4)).findings]

    with ThreadPoolExecutor(1) as other_thread:
        paused = copy_context()
        paused.run(pause.set, lambda: others.append(other_thread.submit(findings).result(10)))
        own = paused.run(findings)
    assert own
    assert len(others) > 20
    assert all(each == own for each in others)


def test_a_huge_record_is_freed_in_a_thread_and_the_answer_does_not_wait(monkeypatch):
    is_answered, left, discard = threading.Event(), Queue(), Record.discard

    def after_the_answer(record):
        in_time = is_answered.wait(10)
        discard(record)
        left.put((in_time, record.counts().total()))

    monkeypatch.setattr(Record, "discard", after_the_answer)
    monkeypatch.setattr(large, "TURN", 60)  # The test's event loop ends with its call.
    padded = observation("spo2", 97, note=[{"text": "x" * large.HUGE}])
    assert answer_to(hook(prefetch_for([*rising_oxygen(), padded])))["cards"]
    is_answered.set()
    assert left.get(timeout=20) == (True, 0)


def test_a_fetched_page_with_a_malformed_entry_is_taken_apart_off_the_event_loop(monkeypatch):
    page, threads = searchset([observation("spo2", 97)] * 200), []
    page["entry"].append(MALFORMED)
    monkeypatch.setattr(decode, "salvage", lambda *_: threads.append(threading.current_thread()))
    assert asyncio.run(read_page(json.dumps(page).encode(), Record())).entries == 201
    assert [thread.name for thread in threads] == ["brief-job_0"]


def test_a_small_chart_of_many_samples_leaves_the_event_loop(monkeypatch):
    samples = {"origin": {"value": 0, "code": "%"}, "period": 1000, "data": "97 " * 900}
    chart = [*rising_oxygen(), observation("spo2", 0, valueQuantity=None, valueSampledData=samples)]
    monkeypatch.setattr("cds_service.chart.from_fhir.reader.leave_the_loop_if_slow", lambda: None)
    monkeypatch.setattr(large, "LONGEST_ON_LOOP", -1)
    assert threads_that_read(monkeypatch, chart)[0][1:] == ["large-chart"]


def test_a_fetched_page_does_not_queue_behind_charts_that_are_being_scored():
    page_is_read = threading.Event()
    body = json.dumps(searchset([observation("spo2", 97, note=[{"text": "x" * large.HUGE}])]))

    async def fetch():
        page = await read_page(body.encode(), Record())
        page_is_read.set()
        return page.kinds

    async def beside_every_thread_for_scoring():
        sizes = (large.LARGE, large.LARGE, large.HUGE)
        scoring = [large.run_by_size(size, page_is_read.wait, 10) for size in sizes]
        return await asyncio.gather(*scoring, fetch())

    assert asyncio.run(beside_every_thread_for_scoring()) == [True, True, True, {"Observation"}]


def many_codes(count):
    return {"coding": [{"system": "urn:local", "code": f"C{number}"} for number in range(count)]}


def doses_of_one_mixture(count):
    parts = [{"itemCodeableConcept": {"text": f"Salt {number}"}} for number in range(count)]
    links = ({"reference": "Medication/mix", "display": f"Bag {n}"} for n in range(count // 100))
    return [
        {"resourceType": "Medication", "id": "mix", "ingredient": parts},
        *(infusion("", 1, medicationCodeableConcept=None, medicationReference=x) for x in links),
    ]


def reports_of_one_result(count):
    report = chest_xray("", code=covid_test()["code"], result=[{"reference": "Observation/one"}])
    return [observation("spo2", 97, id="one", code=many_codes(count)), *[report] * count]


def stay_in_many_places(count):
    return [encounter(location=[{"location": {"display": "Ward"}}] * count)]


@pytest.mark.parametrize(
    "shape",
    [
        doses_of_one_mixture,
        reports_of_one_result,
        stay_in_many_places,
        lambda count: [condition("1") | {"code": many_codes(count)}],
        lambda count: [observation("heart_rate", 80, effectiveDateTime=None)] * count,
    ],
    ids=["mixture", "shared result", "locations", "codings", "undated"],
)
def test_work_grows_in_step_with_the_chart_and_keeps_giving_way(shape):
    """Work is counted in calls of Python functions, since time depends on the machine."""
    site = site_with()

    def calls_between_pauses(count):
        record, stretches = Record(), [0]
        Page(record).read(json.dumps(searchset([*rising_oxygen(), *shape(count)])).encode())

        def note_call(frame, event, _):
            stretches[-1] += event == "call"

        def counted():
            pause.set(lambda: stretches.append(0))
            sys.setprofile(note_call)
            try:
                site.assess(site.chart(record, PATIENT_ID), instant(4))
            finally:
                sys.setprofile(None)

        copy_context().run(counted)
        return stretches

    calls_between_pauses(1)  # Loads tables and patterns.
    small, four_times = calls_between_pauses(500), calls_between_pauses(2000)
    assert sum(four_times) < 5 * sum(small)
    assert max(four_times) < MOST_CALLS_UNPAUSED


def test_only_so_many_merges_are_followed_and_a_reading_beyond_them_is_a_gap():
    def merged(number):
        link = {"type": "replaces", "other": {"reference": f"Patient/{number + 1}"}}
        return patient(id=str(number) if number else PATIENT_ID, link=[link])

    def gaps_from_a_pulse_under(whose):
        pulse = observation("heart_rate", 150, subject={"reference": f"Patient/{whose}"})
        record = Record(of_one_patient=True)
        Page(record).read(json.dumps(searchset([*map(merged, range(1100)), pulse])).encode())
        chart = site_with().chart(record, PATIENT_ID)
        return len(chart.readings.get("heart_rate", ())), [bool(r.gap) for r in chart.rejected]

    assert gaps_from_a_pulse_under(1000) == (1, [])
    assert gaps_from_a_pulse_under(1001) == (0, [True])


@given(st.lists(st.integers(), max_size=4 * BATCH))
def test_pacing_changes_no_item_nor_their_order(items):
    paused = copy_context()
    paused.run(pause.set, lambda: None)
    assert paused.run(lambda: list(paced(iter(items)))) == items
    assert paused.run(lambda: list(paced_if_long(items))) == items


def test_a_file_has_no_gap_for_unknown_ids_so_all_its_merges_are_followed():
    links = [{"type": "replaces", "other": {"reference": f"Patient/{n}"}} for n in range(1100)]
    pulse = observation("heart_rate", 150, subject={"reference": "Patient/1099"})
    record = Record()
    Page(record).read(json.dumps(searchset([patient(link=links), pulse])).encode())
    assert [r.low for r in site_with().chart(record, PATIENT_ID).readings["heart_rate"]] == [150]


def test_a_small_fetched_page_of_tiny_malformed_entries_leaves_the_event_loop(monkeypatch):
    page, threads = {"resourceType": "Bundle", "entry": [{"resource": 1}] * 2000}, set()
    monkeypatch.setattr(decode, "salvage", lambda *_: threads.add(threading.current_thread().name))
    assert asyncio.run(read_page(json.dumps(page).encode(), Record())).entries == 2000
    assert threads == {"brief-job_0"}
