"""A fetched chart is freed when its call ends.

Decoded resources do not count towards a garbage collection, so a reference cycle that held each
call's record would pile up hundreds of megabytes, and then pause every call to free them.
"""

import asyncio
import gc

import pytest

from cds_service.fhir.record import Record
from fixtures.resources import observation
from fixtures.stories import well
from tests.fhir.searching import DAY, NOW, app_for, serve
from tests.fhir.server import SWEEP, UNDATED, replying
from tests.hooks.ehr import SERVER, hook, post

RECENT = [observation("heart_rate", 70, NOW - minutes / 60) for minutes in range(60)]
YEARS = [observation("heart_rate", 70, NOW - day * DAY) for day in range(10, 70)]


def hang(_):
    return asyncio.sleep(30)


CASES = {
    "one page": ([], 200, {}),
    "several pages": (RECENT, 20, {}),
    "too many pages": (RECENT, 3, {}),
    "a long history": (YEARS, 10, {}),
    "a failed search": ([], 200, {"conditions": replying(500)}),
    "a hung search": ([], 200, {"conditions": hang, UNDATED: hang}),
    "no Observations in time": ([], 200, dict.fromkeys((SWEEP, "bedsideReadings"), hang)),
}


def records():
    return sum(type(each) is Record for each in gc.get_objects())


@pytest.mark.parametrize("ehr", ["generic", "epic"])
@pytest.mark.parametrize("name", CASES)
def test_no_record_waits_for_the_garbage_collector(server, name, ehr):
    more, page_size, instead = CASES[name]
    serve(server, [*well(), *more], page_size=page_size)
    server.instead = instead
    app = app_for(ehr, seconds=0.3 if hang in instead.values() else 30)
    gc.disable()
    try:
        before = records()
        post(hook(server=SERVER), app)
        assert records() <= before
    finally:
        gc.enable()
