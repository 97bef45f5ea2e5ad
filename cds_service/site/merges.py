"""Which of the app's entries are surely this patient's, where records have been merged or parted.

An entry stays under the id with which it was made, and follows `Patient.link` from there. Two kinds
are left in doubt:

- One under a record that replaced this one, and that the token cannot read. It may be restricted.
- One that was made while two records were merged, after the EHR has parted them again. Two people
  then shared a chart, and comfort care for one must not silence the other's alarms.
"""

from collections.abc import Iterable

from cds_service.chart.entries import Entry
from cds_service.fhir.record import Record
from cds_service.fhir.resources import Patient


def merged_with(record: Record, patient_id: str, server: str) -> str:
    """For a new entry: the ids that this Patient itself links to."""
    patient = record.patient(patient_id)
    kinds = "replaces", "replaced-by"
    return " ".join(record.linked_ids(patient, kinds, server)) if patient else ""


def surely_theirs(
    entries: Iterable[Entry], record: Record, patient_id: str, server: str
) -> list[Entry]:
    """`entries` are those under the patient's id and the record's `replaced_ids`."""
    ids = {patient_id, *record.replaced_ids(patient_id, server)}
    read = {patient.id: patient for patient in record.of(Patient) if patient.id in ids}
    retired = {i for each in read.values() for i in record.linked_ids(each, ("replaces",), server)}

    def is_theirs(entry: Entry) -> bool:
        if entry.patient_id not in read:  # A retired record is often gone, and its links with it.
            return entry.patient_id in retired
        return ids.issuperset(entry.merged_with.split())

    return list(filter(is_theirs, entries))
