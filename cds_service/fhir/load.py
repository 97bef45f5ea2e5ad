"""Loads one patient's record from a FHIR server.

    async with Connections(settings.fetch) as connections:
        access = Access("https://ehr.example.org/fhir", token)
        record = await load_record(connections, access, "123", service.searches, time.time())

Loading goes in rounds, all within one deadline. The first runs the searches. Later ones read what
those turned up: the records merged into this patient's, the resources referred to, and whatever
the caller's `follow_up` asks for. A search that fails does not raise. It is noted in `record.gaps`,
and widens the scores.
"""

import asyncio
from collections.abc import Callable, Mapping, Sequence
from contextlib import ExitStack, suppress

from msgspec import Raw

from cds_service.fhir.client import FetchFailed
from cds_service.fhir.connections import Access, Connections, NoAccess
from cds_service.fhir.fetch import TOO_SLOW, Fetch, together
from cds_service.fhir.large import (
    CONDITION_BYTES,
    ENTRY_BYTES,
    LARGE,
    MALFORMED_FACTOR,
    run_by_size,
)
from cds_service.fhir.parts import NOT_NEEDED, NOT_SUPPLIED, PARTS
from cds_service.fhir.prefetch import (
    Progress,
    note_gap,
    read_prefetch,
    require_observations,
    settle,
)
from cds_service.fhir.record import Record
from cds_service.fhir.references import Read, References
from cds_service.fhir.resources import AnyResource, Condition
from cds_service.fhir.searches import Search

MAX_MERGED = 4
"""Records merged into one patient's that are searched."""

FollowUp = Callable[[Record], Sequence[Search]]
"""Looks at the record so far, and gives the further searches that could change the result."""


async def load_record(
    connections: Connections,
    access: Access | NoAccess,
    patient_id: str,
    searches: Sequence[Search],
    now: float | None,
    *,
    received: Mapping[str, Raw | AnyResource | None] | None = None,
    received_bytes: int = 0,
    encounter_id: str | None = None,
    follow_up: FollowUp | None = None,
) -> Record:
    """Reads the pages already `received`, by search key, and fetches what they leave out.

    Searches look back from `now`, or without a limit if it is None. With a `follow_up`, those that
    are `on_demand` wait until it asks for them; its last call is always on the finished record.
    Raises Unavailable if the Patient, or every search for Observations, could not be read.
    """
    record = Record(size=received_bytes, can_fetch=isinstance(access, Access), of_one_patient=True)
    obstacle = access.reason if isinstance(access, NoAccess) else None
    received = received or {}
    # What is still JSON has a malformed entry somewhere, or was too large to decode at once.
    undecoded = sum(len(value) for value in received.values() if isinstance(value, Raw))
    cost = max(record.size, min(undecoded * MALFORMED_FACTOR, LARGE))
    progress = await run_by_size(
        cost, read_prefetch, received, searches, record, patient_id, obstacle
    )
    record.require_r4()
    dated = {state.search.part for state in progress if state.to_fetch or state.search.today}
    record.has_every_date = now is None or "bedside" not in dated
    record.has_every_encounter = now is None or "encounter" not in dated
    for state in progress:
        if state.search.part == "drug" and access.ehr == "epic":
            # Epic lists only what is given through a line, drain or airway's own flowsheet, so an
            # empty search does not show that no vasopressor runs.
            state.to_fetch, state.failure = False, NOT_SUPPLIED
        elif follow_up and state.to_fetch and state.search.on_demand:
            state.to_fetch, state.failure = False, NOT_NEEDED
    references = References(record, searches, now, encounter_id)
    with _Loading(connections, access, record, patient_id, now, progress, references) as loading:
        await loading.finish()
        while follow_up and loading.add(await run_by_size(_cost(record), follow_up, record)):
            await loading.finish()
    return record


def _cost(record: Record) -> int:
    """The work of scoring it, as a number of bytes."""
    return record.size + ENTRY_BYTES * record.entries + CONDITION_BYTES * len(record.of(Condition))


class _Loading(ExitStack):
    """One call's rounds. It takes its turn at the server only once it has something to ask."""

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
        self._fetch: Fetch | None = None
        self._essential = False

    async def finish(self) -> None:
        """Fetches until nothing is open, and notes the gaps in the record."""
        record = self._record
        while True:
            self._add_merged()
            states = [state for state in self._progress if state.to_fetch]
            # References wait for the searches, which usually bring what they refer to.
            reads = [] if states else await self._unread_references()
            if not (states or reads):
                break
            await self._round(states, reads)
        settle(self._progress, record, self._patient_id)
        for part, failure in self._references.gaps.items():
            note_gap(record, part, failure)
        require_observations(self._progress)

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

    def _add_merged(self) -> None:
        """Not every server files the old record's readings under the new id."""
        if self._former_ids or isinstance(self._access, NoAccess):
            return
        self._former_ids = self._record.replaced_ids(self._patient_id)
        if not self._former_ids:
            return
        self._record.has_every_date = self._now is None
        for state in list(self._progress):
            if state.search.part == "patient" or state.failure == NOT_SUPPLIED:
                continue
            waits = state.failure == NOT_NEEDED
            self._progress += [
                Progress(state.search, NOT_NEEDED, to_fetch=not waits, former_id=former_id)
                for former_id in self._former_ids[:MAX_MERGED]
            ]
            if len(self._former_ids) > MAX_MERGED:
                self._progress.append(Progress(state.search, "too many records were merged"))

    async def _unread_references(self) -> list[Read]:
        if isinstance(self._access, NoAccess):
            return []
        return await run_by_size(self._record.size, self._references.unread)

    async def _round(self, states: list[Progress], reads: list[Read]) -> None:
        try:
            fetch = self._fetch = self._fetch or self._take_turn()
            if asyncio.get_running_loop().time() >= fetch.client.deadline:
                raise FetchFailed(TOO_SLOW)
        except FetchFailed as failure:
            for state in states:
                state.to_fetch, state.failure = False, str(failure)
            self._references.give_up(str(failure))
            return
        fetch.client.essential = self._essential = self._essential or any(
            not PARTS[state.search.part].optional for state in states
        )
        with suppress(TimeoutError):
            async with asyncio.timeout_at(fetch.client.deadline):
                await fetch.complete(states)
                await together([read(fetch.client) for read in reads])

    def _take_turn(self) -> Fetch:
        access, connections = self._access, self._connections
        if isinstance(access, NoAccess):
            raise FetchFailed(f"not in the prefetch, and {access.reason}")
        return Fetch(
            self.enter_context(connections.client(access)),
            access.ehr,
            connections.servers[access.server].refused_at,
            self._record,
            self._patient_id,
            self._now,
            connections.limits.max_pages,
        )
