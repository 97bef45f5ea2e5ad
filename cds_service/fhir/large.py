"""Keeps work on a large chart from holding up a worker's other calls.

A chart of the usual size is read on the event loop, which is quickest. A large one goes to a
thread, and so does one that looked small but proves slow. Python would share its time evenly
between that thread and the loop, but a busy loop needs more than half, or its calls queue up. So
the thread keeps giving way (pacing.py). `benchmarks.costly` shows the wait.
"""

import asyncio
import threading
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextvars import ContextVar
from functools import partial
from math import inf
from typing import TypeVar, TypeVarTuple

from cds_service.pacing import give_way, pause

LARGE = 2**21
"""Bytes of JSON. This much takes about 15 ms to decode and score."""
HUGE = 2**22
TURN, LONGEST_PAUSE = 0.005, 0.1
"""Seconds for which a thread runs before it gives way, and the most for which it then waits."""
MOST_PAUSE_PER_SECOND = 4
"""Of the thread's own CPU time. The sickest patients have large charts, so these must get on even
when the loop is never idle."""
IDLE_TURN = 0.001
"""Seconds. A turn of the event loop that is quicker than this had no call to answer."""
LONGEST_ON_LOOP = 0.02
"""Seconds of the loop's own CPU time. By the clock, a small chart that a large one had slowed would
seem slow itself."""
ENTRY_BYTES, CONDITION_BYTES = 500, 5000
"""What each adds to a chart's size when it is scored. One whose code we do not know is judged by
its name, which takes far longer than its few bytes suggest."""
BYTES_PER_OBJECT = 40
"""Real FHIR has more, for each JSON object."""
SAMPLED_EVERY = 101
MALFORMED_FACTOR = 50
"""How many times longer the same bytes can take when each entry must be taken apart."""

# Few threads, because every busy one lengthens the loop's wait for its turn. With two, a small call
# that a garbage collection made overrun need not queue behind a slow chart. Huge charts queue
# apart, so that they do not keep the merely large waiting. Brief jobs, such as decoding a fetched
# page, queue apart from both.
_large, _huge = ThreadPoolExecutor(2, "large-chart"), ThreadPoolExecutor(1, "huge-chart")
_brief = ThreadPoolExecutor(1, "brief-job")

_loop_is_needed_at = ContextVar("loop_is_needed_at", default=inf)

T = TypeVar("T")
Arguments = TypeVarTuple("Arguments")


def decoding_cost(json: bytes | bytearray) -> int:
    """Its size, or more if it is made of many tiny objects, such as components."""
    if len(json) >= HUGE:  # No count could change where it is read.
        return len(json)
    return max(len(json), rough_object_count(json) * BYTES_PER_OBJECT)


def rough_object_count(json: bytes | bytearray) -> int:
    """From a sample of its bytes, since to look at them all would slow every call."""
    return json[::SAMPLED_EVERY].count(b"{") * SAMPLED_EVERY


class _Turns:
    """One thread's turns at running Python, between which it waits for the event loop."""

    def __init__(self, loop: asyncio.AbstractEventLoop) -> None:
        self._loop = loop
        self._begin_turn()

    def _begin_turn(self) -> None:
        self._ends_at, self._cpu_before = time.monotonic() + TURN, time.thread_time()

    def wait_if_due(self) -> None:
        if (now := time.monotonic()) >= self._ends_at:
            used = time.thread_time() - self._cpu_before
            self._wait_for_the_loop(until=now + min(MOST_PAUSE_PER_SECOND * used, LONGEST_PAUSE))
            self._begin_turn()

    def _wait_for_the_loop(self, until: float) -> None:
        while (asked := time.monotonic()) < until:
            has_turned = threading.Event()
            self._loop.call_soon_threadsafe(has_turned.set)
            has_turned.wait(until - asked)
            if time.monotonic() - asked < IDLE_TURN:
                return


class _TooSlowForTheLoop(BaseException):
    """Like a cancellation, it is no error, and only `run_by_size` may catch it."""


def leave_the_loop_if_slow() -> None:
    """Call it before each slow step, such as judging an unknown code by its name.

    Work that has held the event loop too long stops here, and starts again in a thread. So it must
    have changed nothing before this call, apart from caches. In a thread, this gives way.
    """
    give_way()
    if (due := _loop_is_needed_at.get()) < inf and time.thread_time() > due:
        raise _TooSlowForTheLoop


async def run_by_size(size: int, work: Callable[[*Arguments], T], *arguments: *Arguments) -> T:
    if size < LARGE:
        before = _loop_is_needed_at.set(time.thread_time() + LONGEST_ON_LOOP)
        try:
            return work(*arguments)
        except _TooSlowForTheLoop:
            pass
        finally:
            _loop_is_needed_at.reset(before)
    return await _in_thread(_large if size < HUGE else _huge, partial(work, *arguments))


async def decode_by_size(size: int, decode: Callable[[], None]) -> None:
    """For a fetched page. Its call has a deadline, so it must not queue behind others' scoring."""
    return decode() if size < LARGE else await _in_thread(_brief, decode)


def in_the_background(work: Callable[[], None]) -> None:
    """For brief work that no answer should wait for."""
    _in_thread(_brief, work)


def _in_thread(threads: ThreadPoolExecutor, work: Callable[[], T]) -> asyncio.Future[T]:
    loop = asyncio.get_running_loop()

    def in_turns() -> T:
        pause.set(_Turns(loop).wait_if_due)
        result = work()
        give_way()  # Else jobs that are each one long step would run back to back.
        return result

    return loop.run_in_executor(threads, in_turns)
