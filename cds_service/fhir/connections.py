"""One worker's connections to FHIR servers, kept apart so that one server cannot harm another.

Each server has its own connections and its own share of calls. A call that finds the share full
fails at once. So does one to a server that has stopped answering, except that one call each second
goes through, to find out when it is back.
"""

import asyncio
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from math import inf
from typing import Literal, Protocol, Self

from yarl import URL

from cds_service.fhir.client import FetchFailed, OriginClient
from cds_service.fhir.transport import open_session

FAILURES_UNTIL_DOWN = 5
"""Calls in a row to which the server gave no answer at all."""
PAUSE_SECONDS = 1
REMEMBER_REFUSAL = 600
"""Seconds for which a form of search that a server refused is not tried again."""

Result = Literal["answered", "incomplete", "unanswered", "busy", "down"]
"""What became of one call's turn at a server. The last two were never sent."""
Trouble = Literal["failing", "busy", "down"]
Ehr = Literal["generic", "epic", "oracle"]


@dataclass(frozen=True)
class Access:
    """A FHIR server that the site allows, and the token to read it with."""

    server: str
    token: str | None = field(default=None, repr=False)
    ehr: Ehr = "generic"


@dataclass(frozen=True)
class NoAccess:
    """Why no FHIR server can be asked, in words that fit on a card."""

    reason: str
    ehr: Ehr = "generic"


class FetchLimits(Protocol):
    """The `fetch` section of a site's settings."""

    @property
    def deadline_seconds(self) -> float: ...
    @property
    def max_pages(self) -> int: ...
    @property
    def max_megabytes(self) -> int: ...
    @property
    def calls_per_server(self) -> int: ...
    @property
    def undated(self) -> bool: ...


@dataclass
class Habits:
    """What a worker has learnt of how one server searches."""

    _refused_at: dict[str, float] = field(default_factory=dict)
    _worked_at: dict[str, float] = field(default_factory=dict)

    def refused(self, form: str) -> bool:
        """Whether it lately refused this form of search, or was too slow over it."""
        return time.monotonic() - self._refused_at.get(form, -inf) < REMEMBER_REFUSAL

    def note_refused(self, form: str) -> None:
        self._refused_at[form] = time.monotonic()

    def note_worked(self, form: str) -> None:
        self._worked_at[form] = time.monotonic()

    def note_failed(self, form: str) -> None:
        """It hung or broke. That is a refusal unless it has lately worked, since one slow answer
        must not cost every later patient the best form."""
        if time.monotonic() - self._worked_at.get(form, -inf) >= REMEMBER_REFUSAL:
            self.note_refused(form)

    def for_one_call(self) -> "Habits":
        """What this copy notes as refused holds for other calls only after `learn_from`."""
        return Habits(dict(self._refused_at), self._worked_at)

    def learn_from(self, call: "Habits") -> None:
        for form, at in call._refused_at.items():
            self._refused_at[form] = max(at, self._refused_at.get(form, at))


class Server:
    """What a worker knows about one FHIR server."""

    def __init__(self, url: str) -> None:
        self.base = URL(url.rstrip("/") + "/", encoded=True)
        self.session = open_session(self.base)
        self.calls = 0
        self.failures = 0
        self.answered_at = self.next_try = -inf
        self.habits = Habits()
        self.unread: dict[str, int] = {}
        """For each part of the chart, the calls in a row that asked for it and did not get it."""

    @property
    def is_down(self) -> bool:
        return self.failures >= FAILURES_UNTIL_DOWN

    @property
    def is_failing(self) -> bool:
        """It answers, but not with what we need. It is still called, for whatever it does give."""
        return max(self.unread.values(), default=0) >= FAILURES_UNTIL_DOWN

    def note(self, answered: bool, began: float) -> None:
        if answered:
            self.failures, self.answered_at = 0, time.monotonic()
        elif began > self.answered_at:  # Else it is a straggler from before the server came back.
            self.failures += 1
            if self.failures == FAILURES_UNTIL_DOWN:
                self.next_try = time.monotonic() + PAUSE_SECONDS


class Connections:
    def __init__(
        self, limits: FetchLimits, report: Callable[[str, Result, int], None] | None = None
    ) -> None:
        """`report` is told the server, result and number of requests of each turn."""
        self.limits = limits
        self.servers: dict[str, Server] = {}
        self._report = report or (lambda *_: None)

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *_: object) -> None:
        while self.servers:
            await self.servers.popitem()[1].session.close()

    @property
    def troubled(self) -> dict[str, Trouble]:
        """The servers from which a call would not get a whole chart now."""
        troubles: dict[str, Trouble] = {}
        for url, server in self.servers.items():
            if server.is_down:
                troubles[url] = "down"
            elif server.calls >= self.limits.calls_per_server:
                troubles[url] = "busy"
            elif server.is_failing:
                troubles[url] = "failing"
        return troubles

    @contextmanager
    def client(self, access: Access) -> Iterator[OriginClient]:
        """Takes one call's turn at the server, or raises FetchFailed.

        Keep to the client's deadline, with `asyncio.timeout_at(client.deadline)`.
        """
        url, began = access.server, time.monotonic()
        server = self.servers.get(url) or self.servers.setdefault(url, Server(url))
        if server.is_down and began < server.next_try:
            self._report(url, "down", 0)
            raise FetchFailed("the FHIR server has stopped answering")
        if server.calls >= self.limits.calls_per_server:
            self._report(url, "busy", 0)
            raise FetchFailed("too many calls are waiting for the FHIR server")
        deadline = asyncio.get_running_loop().time() + self.limits.deadline_seconds
        max_bytes = self.limits.max_megabytes * 2**20
        client = OriginClient(server.session, server.base, access.token, max_bytes, deadline)
        server.next_try = began + PAUSE_SECONDS
        server.calls += 1
        try:
            yield client
        finally:
            server.calls -= 1
            if client.requests:
                if client.replies or client.essential:
                    server.note(client.replies > 0, began)
                for part, failed in client.unread.items() if client.replies else ():
                    server.unread[part] = server.unread.get(part, 0) + 1 if failed else 0
                result: Result = "incomplete" if any(client.unread.values()) else "answered"
                self._report(url, result if client.replies else "unanswered", client.requests)
