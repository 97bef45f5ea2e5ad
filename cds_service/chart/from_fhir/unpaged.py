"""The gap that is left when a monitor's readings run to more pages than could be read.

The newest were all read, so they stand. The gap is only before them, and only in what the monitor
measures. It widens an admission score, for example, and leaves NEWS2 alone.
"""

from math import inf

from cds_service.chart.from_fhir.guesses import find_target
from cds_service.chart.from_fhir.reader import Reader
from cds_service.chart.oxygen import SOURCES
from cds_service.fhir.resources import Concept, Observation

UNPAGED = "(earlier vital signs)"
"""The source of such a gap."""


def note_unpaged(reader: Reader) -> None:
    bedside = {each.id for each in reader.chart.inputs.values() if each.kind == "bedside"}
    for before, codes in reader.record.unpaged:
        inputs = bedside if codes is None else bedside & _inputs_under(reader, codes)
        if "spo2" in inputs:  # US Core and Oracle Health send a flow as a component of an SpO2.
            inputs = inputs | {"oxygen_flow"}
        reader.set_aside(UNPAGED, "there were too many to read", inputs, (-inf, before))


def _inputs_under(reader: Reader, codes: frozenset[str]) -> set[str]:
    """What the Observations with these codes hold, going by those that were read."""
    concepts: set[Concept | None] = set()
    for observation in reader.record.of(Observation):
        codings = (observation.code and observation.code.coding) or ()
        if any(coding.code in codes for coding in codings):
            concepts.add(observation.code)
            concepts.update(part.code for part in observation.component or ())
    targets = filter(None, (find_target(reader, concept) for concept in concepts))
    inputs = {target.input.counts_as or target.input.id for target in targets}
    # Oxygen may be charted only now and then, as a component of an SpO2.
    if "spo2" in inputs and not any(map(reader.chart.readings.get, SOURCES)):
        inputs.update(SOURCES)
    return inputs
