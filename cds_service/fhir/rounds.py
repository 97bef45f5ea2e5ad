"""One call's rounds of fetching, all within one deadline.

The first round runs the searches. Later ones read what those turned up: the records merged into
this patient's, the resources referred to, and whatever the caller adds. They do not wait long for
a search that lags behind the others, or it would use up their time too.
"""

import asyncio
from collections import defaultdict
from collections.abc import Callable, Sequence
from contextlib import ExitStack, suppress
from dataclasses import replace
from functools import partial
from itertools import product
from typing import NamedTuple, TypeVar

from cds_service.fhir.client import FetchFailed, OriginClient, answered
from cds_service.fhir.connections import Access, Connections, Habits, NoAccess
from cds_service.fhir.cost import scoring_cost
from cds_service.fhir.fetch import Round
from cds_service.fhir.large import run_by_size
from cds_service.fhir.newest import Newest
from cds_service.fhir.paging import TOO_SLOW, Pager, abandon, together
from cds_service.fhir.parts import (
    MAYBE_WITHHELD,
    NOT_NEEDED,
    NOT_SUPPLIED,
    PARTS,
    STANDING_GAPS,
    VITAL_SIGNS,
    WITHHELD,
)
from cds_service.fhir.prefetch import Progress, note_gap, require_observations, settle
from cds_service.fhir.record import Record
from cds_service.fhir.references import Read, References
from cds_service.fhir.searches import Search
from cds_service.fhir.undated import Undated

MAX_MERGED = 4
"""Records merged into one patient's that are searched."""
PATIENCE = 0.25
"""The share of the deadline after which later rounds go on without the searches that lag."""
_UNAUTHORISED = answered(401)

T = TypeVar("T")


class _Turn(NamedTuple):
    pager: Pager
    undated: Undated


class Rounds(ExitStack):
    """It takes its turn at the server only once it has something to ask."""

    def __init__(
        self,
        connections: Connections,
        access: Access | NoAccess,
        record: Record,
        patient_id: str,
        now: float | None,
        progress: list[Progress],
        references: References,
    ) -> None:
        super().__init__()
        self._connections, self._access = connections, access
        self._record, self._patient_id, self._now = record, patient_id, now
        self._progress, self._references = progress, references
        self._former_ids: list[str] = []
        self._turn: _Turn | None = None
        self._fetched: list[Progress] = []
        self._newest: list[Newest] = []
        self._running: set[asyncio.Task[None]] = set()
        self._replies_scored = 0
        self._essential = False
        self._token_works: bool | None = None
        """None unless the Patient had to be read to find out."""

    async def advance(self) -> Record:
        """Fetches until nothing is open, and gives the record with its gaps noted.

        While some searches lag, it gives a copy of the record so far, and they go on.
        """
        has_waited = False
        while True:
            began = await self._begin_round()
            if not self._running or (has_waited and not began and self._has_news()):
                break
            seconds = PATIENCE * self._connections.limits.deadline_seconds
            done, self._running = await asyncio.wait(
                self._running, timeout=seconds, return_when=asyncio.FIRST_COMPLETED
            )
            for task in done:
                task.result()
            has_waited = True
        self._note_gaps()
        return _copy(self._record) if self._running else self._record

    def add(self, searches: Sequence[Search]) -> bool:
        """Opens those that have not been run, and says whether there were any."""
        for search in searches:
            planned = [state for state in self._progress if state.search == search]
            if not planned:
                ids = (None, *self._former_ids[:MAX_MERGED])
                self._progress += [Progress(search, to_fetch=True, former_id=i) for i in ids]
            for state in planned:
                state.to_fetch = state.failure == NOT_NEEDED
        return any(state.to_fetch for state in self._progress)

    async def study(self, record: Record, work: Callable[[], T]) -> T:
        """Runs work that reads the whole record, with the deadline's clock stopped.

        A large chart can queue for seconds behind another, and must still get its next round.
        While searches lag, the clock goes on, since they keep to the deadline that they began with.
        """
        clock = asyncio.get_running_loop().time
        began = clock()
        result = await run_by_size(scoring_cost(record), work)
        if self._turn and not self._running:
            self._turn.pager.client.deadline += clock() - began
        return result

    def _has_news(self) -> bool:
        """Whether more has come since the record was last scored, and enough to score."""
        replies, before = self._turn.pager.client.replies if self._turn else 0, self._replies_scored
        observations = (s for s in self._progress if s.search.resource == "Observation")
        if not (self._record.patient(self._patient_id) and any(s.answered for s in observations)):
            return False
        self._replies_scored = replies
        return replies > before

    def _note_gaps(self) -> None:
        record = self._record
        if self._token_works or any(state.failure is None for state in self._fetched):
            for state in _unauthorised_extras(self._fetched):
                state.failure = NOT_SUPPLIED
        excused: set[int] = set()  # The `id()` of each search whose failure is no gap in its part.
        record.unpaged = ()
        for newest, part in product(self._newest, VITAL_SIGNS):
            failed = [s for s in newest.states if s.search.part == part and s.failure]
            if failed and (unpaged := newest.unpaged(part)) is not None:
                record.unpaged += tuple(unpaged)
                excused.update(map(id, failed))
        # A former Patient is read only for its own links.
        excused.update(id(s) for s in self._fetched if s.former_id and s.search.part == "patient")
        if self._turn:
            unread = self._turn.pager.client.unread = {}
            for state in self._fetched:
                is_gap = id(state) not in excused and _went_wrong(state)
                unread[state.search.part] = unread.get(state.search.part, False) or is_gap
        settle([s for s in self._progress if id(s) not in excused], record, self._patient_id)
        searched = {state.search.resource for state in self._fetched if not state.failure}
        undated = self._turn.undated.gaps(searched) if self._turn else ()
        for part, failure in (*self._references.gaps.items(), *undated):
            note_gap(record, part, failure)
        require_observations(self._progress)

    def _add_merged(self) -> None:
        """Not every server files the old record's readings under the new id."""
        if isinstance(self._access, NoAccess):
            return
        known = len(self._former_ids)
        if known > MAX_MERGED:
            return
        ids = self._record.replaced_ids(self._patient_id)
        self._former_ids = list(dict.fromkeys([*self._former_ids, *ids]))
        if len(self._former_ids) == known:
            return
        if self._now is not None:
            self._record.at_every_date -= {"bedside", "lab"}
        for state in [state for state in self._progress if not state.former_id]:
            if state.failure == NOT_SUPPLIED:
                continue
            waits = state.failure == NOT_NEEDED
            self._progress += [
                Progress(state.search, NOT_NEEDED, to_fetch=not waits, former_id=former_id)
                for former_id in self._former_ids[known:MAX_MERGED]
            ]
            if len(self._former_ids) > MAX_MERGED and state.search.part != "patient":
                self._progress.append(Progress(state.search, "too many records were merged"))

    async def _begin_round(self) -> bool:
        """Starts whatever is open, and says whether anything was."""
        self._add_merged()
        states = [state for state in self._progress if state.to_fetch]
        reads = [] if states else [*await self._unread_references(), *self._token_check()]
        if not (states or reads):
            return False
        try:
            pager, undated = self._turn = self._turn or self._take_turn()
            if pager.client.seconds_left <= 0:
                raise FetchFailed(TOO_SLOW)
        except FetchFailed as failure:
            for state in states:
                state.to_fetch, state.failure = False, str(failure)
            self._references.give_up(str(failure))
            return await self._begin_round()
        pager.client.essential = self._essential = self._essential or any(
            not PARTS[state.search.part].optional for state in states
        )
        searches = Round(pager, undated, states)
        self._fetched += states
        self._newest += searches.newest.values()
        task = asyncio.create_task(_run(pager.client, searches, reads))
        self.callback(abandon, task)
        self._running.add(task)
        return True

    async def _unread_references(self) -> list[Read]:
        if isinstance(self._access, NoAccess):
            return []
        lagging = self._fetched if self._running else ()
        searching = {state.search.resource for state in lagging if state.failure == TOO_SLOW}
        return await self.study(self._record, partial(self._references.unread, searching))

    def _token_check(self) -> list[Read]:
        """If only extras were fetched, and got 401, the Patient shows whether the token works."""
        access, fetched = self._access, self._fetched
        if self._token_works is not None or isinstance(access, NoAccess):
            return []
        if any(state.failure is None for state in fetched) or not _unauthorised_extras(fetched):
            return []
        self._token_works = not access.token  # A client that sends none has granted nothing.

        async def read_patient(client: OriginClient) -> None:
            with suppress(FetchFailed):
                await client.read_resource("Patient", self._patient_id)
                self._token_works = True

        return [read_patient] if access.token else []

    def _take_turn(self) -> _Turn:
        access, connections = self._access, self._connections
        if isinstance(access, NoAccess):
            raise FetchFailed(f"not in the prefetch, and {access.reason}")
        client = self.enter_context(connections.client(access))
        habits = connections.servers[access.server].habits
        pager = Pager(
            client,
            access.ehr,
            habits.for_one_call(),
            self._record,
            self._patient_id,
            self._now,
            connections.limits.max_pages,
        )
        self.callback(self._teach, habits, pager.habits)
        return _Turn(pager, Undated(pager, self._references.searches, connections.limits))

    def _teach(self, servers: Habits, calls: Habits) -> None:
        """Keeps what this call has shown of the server.

        A refusal is remembered only if nothing but the form of the search can explain it. An id
        that the server does not know, or that the token may not read, fails in every form. That
        must not stop the next patient's undated results from being searched for.
        """
        observations = (s for s in self._progress if s.search.resource == "Observation")
        is_plain = not self._former_ids and all(s.search.is_usual for s in self._fetched)
        if is_plain and any(state.answered for state in observations):
            servers.learn_from(calls)


async def _run(client: OriginClient, searches: Round, reads: list[Read]) -> None:
    with suppress(TimeoutError):
        async with asyncio.timeout_at(client.deadline):
            await searches.run()
            await together([read(client) for read in reads])


def _unauthorised_extras(fetched: list[Progress]) -> list[Progress]:
    """Some servers answer 401 to a type that is not granted. If the token works, that is why."""
    return [s for s in fetched if s.failure == _UNAUTHORISED and PARTS[s.search.part].optional]


def _went_wrong(state: Progress) -> bool:
    """As opposed to an optional part that the site has not granted."""
    withheld = state.failure == WITHHELD and PARTS[state.search.part].optional
    return not (withheld or state.failure in (None, MAYBE_WITHHELD, *STANDING_GAPS))


def _copy(record: Record) -> Record:
    """One that a thread can score while pages are still being read into the other."""
    resources = defaultdict(list, {kind: list(each) for kind, each in record.resources.items()})
    return replace(
        record, resources=resources, urns=dict(record.urns), malformed=list(record.malformed)
    )
