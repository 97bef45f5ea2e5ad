"""Procedures to oxygen support, and to the context that a delivery or dialysis gives."""

from bisect import bisect_right
from functools import cache, partial
from math import inf, nextafter

from cds_service.chart.from_fhir.guesses import coded_name, is_nameless, misfiled, written_names
from cds_service.chart.from_fhir.reader import Reader, hides_nothing, plain, texts
from cds_service.chart.from_fhir.shapes import NOT_EXACT
from cds_service.chart.from_fhir.treatments import is_running, when_given
from cds_service.chart.from_fhir.unmapped import UNMAPPED
from cds_service.chart.model import (
    DAY,
    HOUR,
    Diagnosis,
    Gap,
    Reading,
    Rejection,
    by_time,
    without_crowds,
)
from cds_service.chart.oxygen import HIGH_FLOW, SOURCES
from cds_service.fhir.resources import Concept, Period, Procedure
from cds_service.fhir.times import real_end
from cds_service.pacing import paced
from fhir_mappings.procedure_codes import INTUBATION, SOME_SUPPORT, is_classified, procedure_meaning
from fhir_mappings.procedure_names import (
    hints_at_breathing,
    names_intubation,
    names_support,
    rules_out_support,
)

SUPPORT = "oxygen_support"
CARE_GROUPS = frozenset(
    {"comfort_care", "palliative_care", "dialysis", "pregnancy_end", "postpartum"}
)
"""The groups that a Procedure can show. A comorbidity needs a Condition."""
LEFT_OPEN = "it began long before this stay, and may have been left open"
UNIDENTIFIED = "we cannot identify it, and it may be ventilation"
_FLOW = frozenset({"oxygen_flow"})
_NO_ANSWER = (INTUBATION, SOME_SUPPORT, "none")
_SHORTEST_SUPPORT = HOUR
"""Ours. What is over sooner, such as a change of dressing, is not taken for ventilation."""


def read_procedures(reader: Reader) -> None:
    chart = reader.chart
    answer_of, groups_of = cache(partial(_support, reader)), cache(partial(care_groups, reader))
    doubtful = cache(partial(may_be_support, reader))
    intubates = cache(partial(_is_intubation, reader))
    unidentified: list[Procedure] = []
    for procedure in paced(reader.record.of(Procedure)):
        if plain(procedure.status) == "preparation":
            continue
        if found := answer_of(procedure.code, procedure.usedCode, procedure.category):
            _read_support(reader, procedure, *found)
        elif groups := groups_of(procedure.code):
            _read_care(reader, procedure, groups)
        elif doubtful(procedure.code) and (given := when_given(reader, procedure, {SUPPORT})):
            start, end = given
            until = _left_open_until(reader, start, end) or end or start
            reader.set_aside(procedure.source, UNMAPPED, {SUPPORT}, (start, until))
        elif intubates(procedure.code):
            _doubt_earlier_oxygen(reader, procedure)
        elif _may_hide_ventilation(reader, procedure):
            unidentified.append(procedure)
    chart.procedures.sort(key=lambda r: (r.time, r.source))
    if devices := chart.readings.get(SUPPORT):
        devices.sort(key=by_time)
        chart.readings[SUPPORT] = without_crowds(chart.inputs[SUPPORT], devices)
    if unidentified:
        _doubt_oxygen_during(reader, unidentified)


def support_of(reader: Reader, procedure: Procedure) -> str | None:
    found = _support(reader, procedure.code, procedure.usedCode, procedure.category)
    return found[0] if found else None


def may_be_support(reader: Reader, concept: Concept | None) -> bool:
    """Whether a Procedure whose code is not mapped might be oxygen or ventilation."""
    if any(map(reader.mappings.is_off, reader.keys(concept))):
        return False
    return bool(
        names_support(" ".join(texts(concept)))
        or reader.mappings.answer(SUPPORT, misfiled(reader, concept, "snomed"))
        or SOME_SUPPORT in _coded_meanings(reader, concept)
        or is_nameless(reader, concept)
    )


def _may_hide_ventilation(reader: Reader, procedure: Procedure) -> bool:
    """Whether it lasts, as ventilation does, and nothing that we can read says that it is not.

    Every ward has many Procedures whose names tell us nothing. The usual names for ventilation are
    known, so one with another name counts only while it is running, or if it hints at breathing.
    """
    if reader.meaning(is_no_support, procedure.code):
        return False
    period = procedure.performedPeriod
    if not (period and real_end(period.start, period.end)):
        return is_running(procedure.status, period)
    start, end = reader.period(period)
    brief = start and end and end - start < _SHORTEST_SUPPORT
    names = written_names(procedure.code)
    # One that is running may already bear the time at which it is planned to end.
    return not brief and (
        not names or is_running(procedure.status, None) or hints_at_breathing(names)
    )


def is_no_support(reader: Reader, concept: Concept | None) -> bool:
    """Whether the code or name of a Procedure that is not mapped shows it to be something else."""
    mappings = reader.mappings
    known = any(
        is_classified(key) or mappings.is_off(key) or mappings.groups(key) is not None
        for key in reader.keys(concept)
    )
    return known or rules_out_support(written_names(concept))


def _doubt_oxygen_during(reader: Reader, procedures: list[Procedure]) -> None:
    """Each is a gap in oxygen until it ends, or until a device or room air is next charted.

    Few of them are ventilation, so what a nurse then sees at the bedside settles the matter. A flow
    does not, because oxygen is also run into a ventilator's mask.

    A Procedure that is still running while the patient breathes room air was never ventilation, so
    it casts no doubt on the hours before either. That does not hold for one that had ended by then,
    or whose name hints at breathing: the patient may have been weaned.
    """
    readings = reader.chart.readings
    on_air = (flow for flow in readings.get("oxygen_flow", ()) if flow.high == 0)
    settled = sorted(reading.time for reading in (*readings.get(SUPPORT, ()), *on_air))
    for procedure in paced(procedures):
        if hides_nothing(reader.refusal(procedure) or ""):
            continue
        period = procedure.performedPeriod or Period(procedure.performedDateTime)
        start, end = reader.lasting(period.start, period.end, procedure.encounter)
        disproved = False
        if start > -inf and (later := bisect_right(settled, start)) < len(settled):
            outlasts = settled[later] < end
            disproved = outlasts and not hints_at_breathing(written_names(procedure.code))
            end = min(end, nextafter(settled[later], -inf))
        until = _left_open_until(reader, start, end) if start > -inf else None
        gap = Gap(_FLOW, start, until or end, disproved)
        time, name = start if start > -inf else None, coded_name(procedure.code)
        reader.chart.rejected.append(
            Rejection(procedure.source, UNIDENTIFIED, "oxygen_flow", time, name, gap)
        )


def _is_intubation(reader: Reader, concept: Concept | None) -> bool:
    named = names_intubation(" ".join(texts(concept)))
    named = named and not any(map(reader.mappings.is_off, reader.keys(concept)))
    return named or INTUBATION in _coded_meanings(reader, concept)


def _coded_meanings(reader: Reader, concept: Concept | None) -> list[str]:
    meanings = list(filter(None, map(procedure_meaning, reader.codes(concept))))
    return [] if meanings and any(map(reader.mappings.is_off, reader.keys(concept))) else meanings


def named_support(reader: Reader, concept: Concept | None) -> str | None:
    """The answer of `oxygen_support` that a Procedure's code or device stands for."""
    mappings = reader.mappings
    coded = (each for each in _coded_meanings(reader, concept) if each not in _NO_ANSWER)
    return mappings.answer(SUPPORT, reader.keys(concept)) or next(coded, None)


def _doubt_earlier_oxygen(reader: Reader, intubation: Procedure) -> None:
    """Most intubations are for surgery, and nobody charts their end. So the gap is in the flow,
    which any later flow or room air replaces, and one with no date is taken for history.

    With no oxygen or SpO2 charted in the day before it, there is nothing to doubt.
    """
    time = reader.period(intubation.performedPeriod)[0]
    time = time or reader.time(intubation.performedDateTime or "")
    if time and any(reader.chart.newest(i, time, time - DAY) for i in (*SOURCES, "spo2")):
        reason = reader.refusal(intubation) or UNMAPPED
        reader.set_aside(intubation.source, reason, _FLOW, (time, time))


def care_groups(reader: Reader, concept: Concept | None) -> frozenset[str]:
    coded = (reader.mappings.groups(key) or () for key in reader.codes(concept))
    return CARE_GROUPS.intersection(group for each in coded for group in each)


def _support(
    reader: Reader,
    code: Concept | None,
    devices: tuple[Concept, ...] | None,
    category: Concept | None,
) -> tuple[str, str | None] | None:
    """The answer and its name. Of the code and the devices used, the highest support counts.

    German records give every kind of ventilation one category, so that counts only alone.
    """
    bounds = reader.mappings.inputs[SUPPORT].bounds
    for concepts in ((code, *(devices or ())), (category,)):
        found = [
            (answer, coded_name(concept) or answer)
            for concept in concepts
            if (answer := named_support(reader, concept))
        ]
        if found:
            return max(found, key=lambda each: (bounds(each[0])[0], -bounds(each[0])[1]))
    return None


def _read_support(reader: Reader, procedure: Procedure, answer: str, label: str | None) -> None:
    chart = reader.chart
    if given := when_given(reader, procedure, {SUPPORT}):
        (start, end), bounds = given, chart.inputs[SUPPORT].bounds(answer)
        # Home oxygen does go on for years, and a newer device replaces it.
        if bounds[0] >= HIGH_FLOW and (until := _left_open_until(reader, start, end)):
            reader.set_aside(procedure.source, LEFT_OPEN, {SUPPORT}, (start, until))
            return
        reading = Reading(SUPPORT, start, *bounds, procedure.source, label, end=end, answer=answer)
        # With no period, it says no more than a device charted at that time.
        (chart.procedures if end else chart.readings.setdefault(SUPPORT, [])).append(reading)
        if not end:
            _doubt_that_days_oxygen(reader, procedure)


def _left_open_until(reader: Reader, start: float, end: float | None) -> float | None:
    """Ventilation that nobody closed would outlast its stay, if the chart lacks that stay's end.

    It would then hide the oxygen of every later stay, and soften that stay's cards.
    """
    return reader.arrival_long_after(start) if end == inf else None


def _doubt_that_days_oxygen(reader: Reader, procedure: Procedure) -> None:
    """Billing gives only a date, so ventilation may have begun after the morning's room air."""
    first, last = reader.span(procedure.performedDateTime) or (0, 0)
    newest = (r for i in SOURCES for r in reader.chart.newest(i, last, first))
    if first < last and any(reading.time > first for reading in newest):
        reader.set_aside(procedure.source, NOT_EXACT, {SUPPORT}, (first, last))


def _read_care(reader: Reader, procedure: Procedure, groups: frozenset[str]) -> None:
    if not (given := when_given(reader, procedure, groups)):
        return
    start, end = given[0], reader.period(procedure.performedPeriod)[1]
    # Comfort care that has an end was withdrawn then. Dialysis that has one was a session.
    over = end if "comfort_care" in groups else None
    if plain(procedure.status) == "stopped":
        over = end or start
    reader.chart.care.append(Diagnosis(groups, (start, end or start), start, True, over))
