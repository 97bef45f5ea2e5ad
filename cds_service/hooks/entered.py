"""The answers and context from the SMART app, as one hook call finds them."""

from collections.abc import Collection
from dataclasses import dataclass, field

from sqlalchemy import Connection

from cds_service.chart.entries import CONTEXT, Entry, in_force, with_entries, with_entries_unread
from cds_service.chart.model import DAY, Chart
from cds_service.chart.policy import Policy
from cds_service.chart.stay import stay_at, stay_for_context
from cds_service.fhir.record import Record
from cds_service.site.merges import surely_theirs
from cds_service.store.entries import in_order, standing
from cds_service.store.errors import StoreDown
from cds_service.store.store import Store

UNKNOWN_SERVER = "the call did not name the app's FHIR server"
MERGED = "they may belong to another record"


@dataclass
class Entered:
    store: Store
    servers: Collection[str]
    """Those on which the patient may be."""
    is_certain: bool
    """If not, an entry under this id may be about someone else."""
    patient_id: str
    _former_ids: list[str] | None = None
    _found: list[Entry] = field(default_factory=list)
    _is_copy: bool = False

    async def read(self, record: Record) -> None:
        """It needs the record, since only that says which other ids were this patient's."""
        former_ids = record.replaced_ids(self.patient_id)
        if former_ids == self._former_ids:
            return
        self._former_ids = former_ids

        def stored(connection: Connection) -> list[Entry]:
            found = (standing(connection, s, self.patient_id, former_ids) for s in self.servers)
            return in_order(found)

        try:
            self._found, self._is_copy = await self.store.run(stored), False
        except StoreDown:
            copy, ids = self.store.entries_copy, [self.patient_id, *former_ids]
            self._found = in_order(copy.standing(server, ids) for server in self.servers)
            self._is_copy = True

    def laid_over(
        self, chart: Chart, record: Record, at: float, encounter_id: str | None, policy: Policy
    ) -> Chart:
        """While the database is down, answers still count. Context does not, since it quietens
        alarms and nobody could undo it."""
        if not (self._found or self._is_copy):
            return chart
        if self._found and not self.is_certain:
            return with_entries_unread(chart, UNKNOWN_SERVER)
        found = surely_theirs(self._found, record, self.patient_id, next(iter(self.servers)))
        recent = [e for e in self._found if e.input not in CONTEXT and at - e.time < DAY]
        newest = {entry.input: entry for entry in recent}
        if not all(entry in found for entry in newest.values()):
            chart = with_entries_unread(chart, MERGED)
        stay = stay_for_context(chart, stay_at(chart, at, encounter_id), at, policy)
        if not self._is_copy:
            return with_entries(chart, found, stay)
        current = in_force(chart, found, stay)
        answers = [entry for entry in current if entry.input not in CONTEXT]
        chart = with_entries(chart, answers, stay)
        is_all = answers == current and self.store.entries_copy.covers(stay.arrival or at)
        return chart if is_all else with_entries_unread(chart)
