"""Estimates the work of scoring a record, so that a slow one is scored in a thread (large.py).

Its size says most, but a small record can be slow too. Five long X-ray reports fit in 100 kB, and
take as long as 10,000 vital signs. The work of reading codes that we have not met is not estimated:
it is timed as it happens.
"""

from cds_service.fhir.large import CONDITION_BYTES, ENTRY_BYTES, HUGE, LARGE
from cds_service.fhir.record import Record
from cds_service.fhir.resources import Condition, DiagnosticReport, Observation, Procedure

TEXT_FACTOR = 100
"""How many times longer a byte takes when it is read as words, or is one of many tiny parts."""
USUAL_ENTRY = 4000
"""Bytes. Whatever makes entries longer than this, such as thousands of components, may be slow."""
MOST_CODINGS = 32
"""Of one Condition or Procedure. The judging of one code cannot move to a thread halfway."""


def scoring_cost(record: Record) -> int:
    """As the number of bytes of vital signs that would take as long."""
    if record.size >= HUGE:
        return record.size
    named: list[Condition | Procedure] = [*record.of(Condition), *record.of(Procedure)]
    usual = record.size + ENTRY_BYTES * record.entries + CONDITION_BYTES * len(named)
    if usual >= LARGE:
        return usual
    if any(len(each.code.coding or ()) > MOST_CODINGS for each in named if each.code):
        return LARGE
    unusual = max(record.size - USUAL_ENTRY * (record.entries + 1), 0) + _report_text(record)
    return min(usual + TEXT_FACTOR * unusual, LARGE)


def _report_text(record: Record) -> int:
    """Characters, counting each link to a result as one."""
    reports = record.of(DiagnosticReport)
    texts = [report.conclusion for report in reports]
    texts += (form.data for report in reports for form in report.presentedForm or ())
    texts += (each.valueString for report in reports for each in report.contained or ())
    if links := sum(len(report.result or ()) for report in reports):
        texts += (observation.valueString for observation in record.of(Observation))
    return links + sum(map(len, filter(None, texts)))
