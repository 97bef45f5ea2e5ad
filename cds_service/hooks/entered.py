"""The answers and context from the SMART app, as one hook call finds them."""

from dataclasses import dataclass, field

from cds_service.chart.entries import CONTEXT, Entry, in_force, with_entries, with_entries_unread
from cds_service.chart.model import Chart
from cds_service.chart.stay import stay_at
from cds_service.fhir.record import Record
from cds_service.store.entries import standing
from cds_service.store.errors import StoreDown
from cds_service.store.store import Store


@dataclass
class Entered:
    store: Store
    server: str
    patient_id: str
    _former_ids: list[str] | None = None
    _found: list[Entry] = field(default_factory=list)
    _is_copy: bool = False

    async def read(self, record: Record) -> None:
        """It needs the record, since only that says which other ids were this patient's."""
        store, server, patient_id = self.store, self.server, self.patient_id
        former_ids = record.replaced_ids(patient_id)
        if former_ids == self._former_ids:
            return
        self._former_ids = former_ids
        try:
            self._found = await store.run(lambda db: standing(db, server, patient_id, former_ids))
            self._is_copy = False
        except StoreDown:
            self._found = store.entries_copy.standing(server, [patient_id, *former_ids])
            self._is_copy = True

    def laid_over(self, chart: Chart, at: float, encounter_id: str | None) -> Chart:
        """While the database is down, answers still count. Context does not, since it quietens
        alarms and nobody could undo it."""
        if not (self._found or self._is_copy):
            return chart
        stay = stay_at(chart, at, encounter_id)
        if not self._is_copy:
            return with_entries(chart, self._found, stay)
        current = in_force(chart, self._found, stay)
        answers = [entry for entry in current if entry.input not in CONTEXT]
        chart = with_entries(chart, answers, stay)
        is_all = answers == current and self.store.entries_copy.covers(stay.arrival or at)
        return chart if is_all else with_entries_unread(chart)
