"""The Patient's sex, birth and death."""

from math import inf

from cds_service.chart.from_fhir.reader import MODIFIED, Reader, plain
from cds_service.chart.gaps import ANY_TIME
from cds_service.chart.model import Chart
from cds_service.chart.stay import HOSPITAL
from cds_service.fhir.resources import Patient
from cds_service.fhir.times import is_placeholder, parse_days

_UNKNOWN_BIRTH_YEAR = 1900
"""Hospitals register a patient whom they cannot identify as born on 1900-01-01."""


def read_patient(reader: Reader, patient: Patient) -> None:
    """Call after the encounters and the readings, which can time a death."""
    chart = reader.chart
    if patient.modifierExtension:
        reader.set_aside(patient.source, MODIFIED, {"age", "sex"}, ANY_TIME)
        return
    chart.sex = plain(patient.gender)
    chart.born = parse_days(patient.birthDate or "")
    if chart.born and chart.born[0].year <= _UNKNOWN_BIRTH_YEAR:
        chart.born = None
    damaged = any(entry.source == patient.source for entry in reader.record.malformed)
    if not chart.born and (patient.birthDate or damaged):
        reader.set_aside(patient.source, "birthDate is not a date", {"age"}, ANY_TIME)
    if chart.sex not in ("female", "male", "other", "unknown") and (chart.sex or damaged):
        reader.set_aside(patient.source, "gender is not one of FHIR's", {"sex"}, ANY_TIME)
    died = patient.deceasedDateTime
    if death := reader.span(died):
        chart.died = _time_of_death(chart, *death)
    elif patient.deceasedBoolean or (died and not is_placeholder(died)):
        chart.died = -inf


def _time_of_death(chart: Chart, first: float, last: float) -> float:
    """Given only a date, the death came after that day's readings and the end of its stay."""
    ends = [v.end for v in chart.visits if v.end and v.setting in HOSPITAL]
    ends += (r.time + 1 for input_id in chart.readings for r in chart.newest(input_id, last)[:1])
    return max((end for end in ends if first <= end <= last), default=first)
