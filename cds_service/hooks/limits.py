"""How much one worker takes on from each client: calls at once, and the size and pace of bodies.

Every client has its own allowance, so that one which stalls or floods cannot crowd out another.
"""

import asyncio
import sys
import time
from collections import defaultdict
from collections.abc import AsyncIterator, Hashable, Iterator
from contextlib import asynccontextmanager, contextmanager, suppress

from fastapi import HTTPException, Request
from starlette.requests import ClientDisconnect

from cds_service.fhir.errors import TooLarge
from cds_service.site.settings import Limits

LARGEST_BODIES_AT_ONCE = 4
STALLED_SECONDS = 0.5
"""A body that has taken this long gives up its place when a new call needs it."""
COUNTING_SECONDS = 0.25


def prepare_worker() -> None:
    """Lifts two limits of the process that would let one call or server hold up the rest."""
    # While a thread reads a large chart, a small call waits this long at each of its many turns.
    sys.setswitchinterval(0.0002)
    if sys.platform != "win32":
        import resource

        # The usual 1,024 open files would be used up by the connections to a few hung servers.
        _, most = resource.getrlimit(resource.RLIMIT_NOFILE)
        with suppress(ValueError, OSError):  # macOS allows less than the limit that it reports.
            resource.setrlimit(resource.RLIMIT_NOFILE, (most, most))


def try_later(detail: str) -> HTTPException:
    return HTTPException(503, detail, {"Retry-After": "1"})


@asynccontextmanager
async def arriving_within(seconds: float) -> AsyncIterator[asyncio.Timeout]:
    """Answers 408 if the request's body, which is read inside this block, comes too slowly."""
    try:
        async with asyncio.timeout(seconds) as timeout:
            yield timeout
    except (TimeoutError, ClientDisconnect):
        detail = f"The body did not arrive within {seconds:g} s, or before its place was needed."
        raise HTTPException(408, detail, {"Connection": "close"}) from None


class _Allowance:
    """One client's calls in progress, each known by the id of its request."""

    def __init__(self) -> None:
        self.bytes: dict[int, int] = {}
        self.counted: set[int] = set()
        """Those that count against `concurrent_calls`."""
        self.arriving: dict[int, tuple[float, asyncio.Timeout]] = {}
        """When each unfinished body began, oldest first."""

    def drop_stalled(self) -> bool:
        for call, (began, timeout) in self.arriving.items():
            if time.monotonic() - began < STALLED_SECONDS:
                break
            if call in self.counted and not timeout.expired():
                timeout.reschedule(0)
                self.counted.remove(call)
                return True
        return False


class Load:
    def __init__(self, limits: Limits) -> None:
        self._limits = limits
        self._arrivals = 0
        self._allowances: defaultdict[Hashable, _Allowance] = defaultdict(_Allowance)
        self._of: dict[int, _Allowance] = {}

    @contextmanager
    def admit(self, request: Request, client: Hashable) -> Iterator[None]:
        call, allowance = id(request), self._allowances[client]
        self._arrivals += 1
        if len(allowance.counted) >= self._limits.concurrent_calls and not allowance.drop_stalled():
            raise try_later("The service is busy.")
        self._of[call], allowance.bytes[call] = allowance, 0
        allowance.counted.add(call)
        try:
            yield
        finally:
            del self._of[call], allowance.bytes[call]
            allowance.counted.discard(call)

    def waits_for_server(self, request: Request) -> None:
        """From now on the call counts against its FHIR server's share instead.

        Otherwise calls to one of a client's servers that hangs would crowd out those to the rest.
        """
        self._of[id(request)].counted.discard(id(request))

    async def count_waiting(self) -> None:
        """Lets the requests that wait in the kernel be admitted or refused.

        Scoring never yields, and uvloop accepts one connection a turn. Without this, an overload
        would queue for seconds where no limit can see it. `benchmarks.overload` shows both.
        """
        counted, deadline = None, time.monotonic() + COUNTING_SECONDS
        while counted != self._arrivals and time.monotonic() < deadline:
            counted = self._arrivals
            await asyncio.sleep(0)
            await asyncio.sleep(0)

    async def body(self, request: Request, megabytes: int | None = None) -> bytearray:
        call, allowance = id(request), self._of[id(request)]
        megabytes = megabytes or self._limits.body_megabytes
        declared = request.headers.get("content-length", "")
        self._check(int(declared) if declared.isdecimal() else 0, megabytes, allowance)
        body = bytearray()  # To join a list of chunks would take twice the memory.
        async with arriving_within(self._limits.body_seconds) as timeout:
            allowance.arriving[call] = time.monotonic(), timeout
            try:
                async for chunk in request.stream():
                    body += chunk
                    allowance.bytes[call] = len(body)
                    self._check(len(body), megabytes, allowance)
            finally:
                del allowance.arriving[call]
        return body

    def _check(self, size: int, megabytes: int, allowance: _Allowance) -> None:
        if size > megabytes * 2**20:
            raise TooLarge(f"The body is over {megabytes} MB.")
        room = LARGEST_BODIES_AT_ONCE * self._limits.body_megabytes * 2**20
        if size > 2**20 and sum(allowance.bytes.values()) > room:
            raise try_later("The service is busy with other large calls.")
