"""A record to a chart."""

from datetime import tzinfo

from cds_service.chart.from_fhir.conditions import read_conditions
from cds_service.chart.from_fhir.encounters import read_encounters
from cds_service.chart.from_fhir.infusions import read_infusions
from cds_service.chart.from_fhir.malformed import read_malformed
from cds_service.chart.from_fhir.observations import read_observations
from cds_service.chart.from_fhir.patient import read_patient
from cds_service.chart.from_fhir.procedures import read_procedures
from cds_service.chart.from_fhir.reader import Reader
from cds_service.chart.from_fhir.reports import read_reports
from cds_service.chart.from_fhir.unpaged import note_unpaged
from cds_service.chart.model import Chart, Rejection
from cds_service.chart.policy import Policy
from cds_service.fhir.parts import STANDING_GAPS
from cds_service.fhir.record import Record
from cds_service.fhir.resources import (
    DiagnosticReport,
    MedicationAdministration,
    Patient,
    Procedure,
)
from fhir_mappings.mappings import Mappings


def build_chart(
    record: Record, patient_id: str, mappings: Mappings, zone: tzinfo, policy: Policy
) -> Chart:
    chart = Chart(mappings.inputs, zone, patient_id, gaps=dict(record.gaps))
    chart.standing_gaps = frozenset(p for p, why in record.gaps.items() if why in STANDING_GAPS)
    chart.test_fresh_for = policy.freshness("test")
    reader = Reader(record, mappings, chart, policy)
    read_encounters(reader)
    read_conditions(reader)
    read_observations(reader)
    if record.unpaged:
        note_unpaged(reader)
    if record.malformed:
        read_malformed(reader)
    if record.of(Procedure):
        read_procedures(reader)
    if record.of(MedicationAdministration):
        read_infusions(reader)
    if record.of(DiagnosticReport):
        read_reports(reader)
    read_patient(reader, record.patient(patient_id) or Patient())
    chart.rejected = sorted(dict.fromkeys(chart.rejected), key=_order)
    return chart


def _order(rejection: Rejection) -> tuple[str, str, str, float]:
    return rejection.source, rejection.reason, rejection.input or "", rejection.time or 0
