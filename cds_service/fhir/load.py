"""Loads one patient's record from a FHIR server.

    async with Connections(settings.fetch) as connections:
        access = Access("https://ehr.example.org/fhir", token)
        record = await load_record(connections, access, "123", service.searches, time.time())

It reads the prefetch, and fetches the rest in rounds (rounds.py). A search that fails does not
raise. It is noted in `record.gaps`, and widens the scores.
"""

from collections.abc import Awaitable, Callable, Mapping, Sequence
from functools import partial

from msgspec import Raw

from cds_service.fhir.connections import Access, Connections, NoAccess
from cds_service.fhir.large import LARGE, MALFORMED_FACTOR, run_by_size
from cds_service.fhir.parts import NOT_NEEDED, NOT_SUPPLIED, PARTS
from cds_service.fhir.prefetch import read_prefetch
from cds_service.fhir.record import Record
from cds_service.fhir.references import References
from cds_service.fhir.resources import AnyResource
from cds_service.fhir.rounds import Rounds
from cds_service.fhir.searches import Search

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
    prepare: Callable[[Record], Awaitable[None]] | None = None,
) -> Record:
    """Reads the pages already `received`, by search key, and fetches what they leave out.

    Searches look back from `now`, or without a limit if it is None. With a `follow_up`, those that
    are `on_demand` wait until it asks for them; its last call is always on the finished record.
    `prepare` is awaited before each of those calls, for what they need from elsewhere.
    Raises Unavailable if the Patient, or every search for Observations, could not be read.
    """
    server = access.server.rstrip("/") if isinstance(access, Access) else None
    record = Record(size=received_bytes, server=server, of_one_patient=True)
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
    record.at_every_date = frozenset(PARTS).difference(() if now is None else dated)
    for state in progress:
        if state.search.part == "drug" and access.ehr == "epic":
            # Epic lists only what is given through a line, drain or airway's own flowsheet, so an
            # empty search does not show that no vasopressor runs.
            state.to_fetch, state.failure = False, NOT_SUPPLIED
        elif follow_up and state.to_fetch and state.search.on_demand:
            state.to_fetch, state.failure = False, NOT_NEEDED
    references = References(record, searches, now, encounter_id)
    with Rounds(connections, access, record, patient_id, now, progress, references) as rounds:
        while True:
            so_far = await rounds.advance()
            if prepare:
                await prepare(so_far)
            wanted = await rounds.study(so_far, partial(follow_up, so_far)) if follow_up else ()
            if not rounds.add(wanted) and so_far is record:
                return record
