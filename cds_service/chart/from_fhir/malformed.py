"""Entries that could not be decoded. Each is a gap in whatever its remains say it might be."""

from functools import cache, partial

from cds_service.chart.from_fhir.conditions import all_groups, hidden_groups
from cds_service.chart.from_fhir.guesses import find_target, observed_inputs
from cds_service.chart.from_fhir.procedures import (
    SUPPORT,
    care_groups,
    is_no_support,
    may_be_support,
    named_support,
)
from cds_service.chart.from_fhir.reader import Reader, hides_nothing
from cds_service.chart.gaps import ANY_TIME, SETTING
from cds_service.chart.inputs.infusion_rates import DRUGS
from cds_service.chart.model import Bounds
from cds_service.fhir.resources import Name, Remains
from cds_service.pacing import paced


def read_malformed(reader: Reader) -> None:
    """Notes a gap for each entry that could not be decoded. Call it after the encounters."""
    might_be = cache(partial(_might_be, reader))
    for source, reason, remains in paced(reader.record.malformed):
        inputs, times = frozenset[str](), ANY_TIME
        if remains and not hides_nothing(reader.screen(remains.status, remains.subject) or ""):
            inputs = inputs.union(*(might_be(remains.kind, name) for name in remains.names))
            if any(_may_give_oxygen(reader, device) for device in remains.devices):
                inputs |= {SUPPORT}
            times = _times(reader, remains)
        reader.set_aside(source, reason, inputs, times, malformed=True)


def _may_give_oxygen(reader: Reader, device: Name) -> bool:
    """Cuffs and thermometers are named in the same extension."""
    return not device.intact or bool(reader.mappings.answer(SUPPORT, reader.keys(device.concept)))


def _times(reader: Reader, remains: Remains) -> Bounds:
    start, end = remains.start, remains.end
    if remains.kind in ("Procedure", "MedicationAdministration"):
        may_run_on = start == end and remains.status not in ("completed", "stopped")
        return reader.lasting(start, None if may_run_on else end, remains.encounter)
    return reader.possible_times(start, end, remains.encounter)


def _might_be(reader: Reader, kind: str, name: Name) -> frozenset[str]:
    mappings, (concept, units, intact) = reader.mappings, (name.concept, name.units, name.intact)
    keys = reader.keys(concept)
    match kind:
        case "Encounter":
            codes = reader.codes(concept)
            clinic = intact and codes and mappings.class_setting(codes[0]) == "outpatient"
            return frozenset() if clinic else SETTING
        case "Condition":
            return hidden_groups(reader, concept) if intact else all_groups(reader)
        case "Procedure":
            support = (
                not intact or named_support(reader, concept) or may_be_support(reader, concept)
            )
            groups = care_groups(reader, concept)
            if not (support or groups or is_no_support(reader, concept)):
                return frozenset({"oxygen_flow"})
            return groups | ({SUPPORT} if support else set())
        case "MedicationAdministration":
            if drug := mappings.drug(keys):
                return frozenset({drug.input})
            return frozenset(() if intact else DRUGS)
    if target := find_target(reader, concept):
        input_id = target.input.counts_as or target.input.id
        return frozenset({input_id, *[SUPPORT] * bool(mappings.stated_support(keys))})
    if kind == "DiagnosticReport":
        return frozenset() if intact else frozenset({"chest_xray", "sars_cov_2_test"})
    return observed_inputs(reader, concept, units, damaged=not intact)
