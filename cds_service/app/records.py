"""A patient's record, read with the user's token and then kept up to date.

The first read is the hook's own. Later ones repeat its searches with `_lastUpdated`, and lay what
comes over what is held. A search cannot show a deletion, so everything is read again every few
minutes, and whenever asking for changes fails. What is held belongs to one session, in one worker's
memory; another worker just starts with a whole read.
"""

from collections import OrderedDict, defaultdict
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from datetime import UTC, datetime
from typing import Any

from msgspec import Raw, structs

from cds_service.app.directory import Banner, asking, banner_of
from cds_service.chart.model import MINUTE
from cds_service.fhir.connections import Access, Connections, Ehr
from cds_service.fhir.errors import Unavailable
from cds_service.fhir.load import FollowUp, load_record
from cds_service.fhir.parts import STANDING_GAPS
from cds_service.fhir.record import Record
from cds_service.fhir.searches import Search

WHOLE_READ_EVERY = 10 * MINUTE
OVERLAP = 2 * MINUTE
"""Asked for twice, because the EHR's clock may be behind ours, and its index behind its clock."""
MAX_HELD_RESOURCES = 200_000


class _Changes(Search, frozen=True):
    since: str = ""
    ehr: Ehr = "generic"

    @property
    def is_usual(self) -> bool:
        return False

    def parameters(self, patient_id: str, now: float | None) -> dict[str, str]:
        whole, changed = super().parameters(patient_id, now), {"_lastUpdated": f"gt{self.since}"}
        if self.ehr != "oracle":
            return whole | changed
        # Oracle Health refuses it beside a date. Its other types are few, and are read whole.
        undated = super().parameters(patient_id, None)
        return undated | changed if self.resource == "Observation" else whole


@dataclass(frozen=True)
class Held:
    record: Record
    banner: Banner
    read_at: float
    whole_at: float

    @property
    def size(self) -> int:
        return sum(map(len, self.record.resources.values()))


class Records:
    def __init__(self, connections: Connections, searches: Sequence[Search], live: bool) -> None:
        """Searches of a chart that is not `live` have no limit of date."""
        self._connections, self._searches, self._live = connections, searches, live
        self._at_once = [structs.replace(search, on_demand=False) for search in searches]
        """The page shows every score, so no search waits to see whether a card needs it."""
        self._held: OrderedDict[tuple[str, str], Held] = OrderedDict()
        """By session and patient, the longest unread first."""
        self._size = 0

    async def read(
        self,
        session_id: str,
        access: Access,
        patient_id: str,
        encounter_id: str | None,
        now: float,
        follow_up: FollowUp,
    ) -> Held:
        """Raises FetchFailed if the token cannot read the Patient, and BadInput as a hook would."""
        held = self._take((session_id, patient_id))
        async with asking(self._connections, access) as client:
            patient = await client.read_resource("Patient", patient_id)
        key = next(search.key for search in self._searches if search.part == "patient")

        async def load(searches: Sequence[Search], follow_up: FollowUp | None = None) -> Record:
            return await load_record(
                self._connections,
                access,
                patient_id,
                searches,
                now if self._live else None,
                received={key: Raw(patient)},
                encounter_id=encounter_id,
                follow_up=follow_up,
            )

        def further(record: Record) -> list[Search]:
            return [search for search in follow_up(record) if search not in self._searches]

        record = None
        if held and now - held.whole_at < WHOLE_READ_EVERY and _can_be_updated(held.record):
            with suppress(Unavailable):  # As from a server that refuses `_lastUpdated`.
                changes = await load(self._for_changes(held, access.ehr))
                record = _updated(held.record, changes, patient_id)
        whole_at = held.whole_at if held and record else now
        record = record or await load(self._at_once, further)
        fresh = Held(record, banner_of(patient, patient_id), now, whole_at)
        self._keep((session_id, patient_id), fresh)
        return fresh

    def _for_changes(self, held: Held, ehr: Ehr) -> list[Search]:
        """A part that the EHR does not supply is not asked for again until the next whole read."""
        since = f"{datetime.fromtimestamp(held.read_at - OVERLAP, UTC):%Y-%m-%dT%H:%M:%SZ}"
        return [
            _Changes(**structs.asdict(search), since=since, ehr=ehr)
            for search in self._searches
            if search.part not in held.record.gaps
        ]

    def forget(self, session_id: str) -> None:
        for key in [key for key in self._held if key[0] == session_id]:
            self._take(key)

    def _take(self, key: tuple[str, str]) -> Held | None:
        held = self._held.pop(key, None)
        self._size -= held.size if held else 0
        return held

    def _keep(self, key: tuple[str, str], fresh: Held) -> None:
        self._take(key)
        self._held[key] = fresh
        self._size += fresh.size
        while self._held:
            oldest, held = next(iter(self._held.items()))
            if self._size <= MAX_HELD_RESOURCES and fresh.read_at - held.read_at < WHOLE_READ_EVERY:
                break
            self._take(oldest)


def _can_be_updated(record: Record) -> bool:
    """Not if part of it failed, or if a resource could not be matched with its next version."""
    failed = any(why not in STANDING_GAPS for why in record.gaps.values())
    resources = (resource for each in record.resources.values() for resource in each)
    return not (failed or record.malformed or record.unpaged) and all(
        resource.id for resource in resources
    )


def _updated(old: Record, changes: Record, patient_id: str) -> Record | None:
    """None if only a whole read can say what the record now is."""
    if changes.gaps or not _can_be_updated(changes):
        return None
    if old.replaced_ids(patient_id) != changes.replaced_ids(patient_id):
        return None  # A merge brings old readings, and undoing one takes some away.
    resources: defaultdict[type, list[Any]] = defaultdict(list)
    for kind in {*old.resources, *changes.resources}:
        both = [*old.resources[kind], *changes.resources[kind]]
        resources[kind] = list({resource.id: resource for resource in both}.values())
    return replace(old, resources=resources, urns=old.urns | changes.urns)
