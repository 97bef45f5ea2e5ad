"""The cells of timed tables as FHIR resources, under codes that only these mappings know."""

from collections import defaultdict
from collections.abc import Mapping
from dataclasses import replace
from typing import NamedTuple

from cds_service.cohort.tables.cells import Column, answer, quantity
from cds_service.cohort.tables.conditions import is_group
from cds_service.cohort.tables.layout import Layout, unit_of
from cds_service.cohort.tables.units import is_borne_out, is_stray
from cds_service.fhir.resources import Coding, Concept, Observation, Quantity
from cds_service.site.site import Site
from fhir_mappings.inputs import Conversion, Input
from fhir_mappings.mappings import Drug, Mappings, Target

SYSTEM = "urn:cds-service:table"
"""In it, the code of an input, an answer or a diagnosis group is its own id."""
HARDLY = "hardly "
"""Put before the unit of a value that is likelier to be in another."""
_sites: dict[str, Site] = {}


class Value(NamedTuple):
    """An Observation's value. Exactly one is set."""

    quantity: Quantity | None = None
    concept: Concept | None = None


def concept(*codes: str, text: str | None = None) -> Concept:
    return Concept(tuple(Coding(SYSTEM, code) for code in codes), text)


def value_of(
    layout: Layout, column: Column, input_: Input, text: str, mappings: Mappings
) -> Value | None:
    """None if it stands for a missing value. What cannot be read is left for the chart to judge."""
    unit = unit_of(column, input_) or "1"
    found = None if input_.levels else quantity(text, unit, layout.decimal_mark)
    if found is None:
        known = answer(mappings, input_, text)
        return Value(concept=concept(known, text=text) if known else Concept(text=text))
    fillers = layout.fillers.get(column.title, ())
    if isinstance(found.value, float) and f"{found.value:g}" in fillers:
        return None
    if is_stray(mappings, input_, column, text, found):  # In an unknown unit, it is a gap.
        return Value(Quantity(found.value, f"{HARDLY}{unit}"))
    return Value(found)


def believed(
    input_id: str, draw: Mapping[str, Quantity | None], mappings: Mappings
) -> Quantity | None:
    """A stray value with its unit given back, if the rest of its blood draw bears it out.

    `draw` is what `value_of` gave for each input: in one row of a plain table, or at one time.
    """
    if (stray := draw.get(input_id)) is None:
        return None
    as_written = Quantity(stray.value, (stray.unit or "").removeprefix(HARDLY))
    return as_written if is_borne_out(mappings, input_id, as_written, draw) else None


def believe_what_is_borne_out(
    strays: list[Observation], others: list[Observation], mappings: Mappings
) -> None:
    draws: defaultdict[str | None, dict[str, Quantity | None]] = defaultdict(dict)
    for each in others:
        draws[each.effectiveDateTime][_input_of(each)] = each.valueQuantity
    for stray in strays:
        input_id = _input_of(stray)
        draw = draws[stray.effectiveDateTime] | {input_id: stray.valueQuantity}
        stray.valueQuantity = believed(input_id, draw, mappings) or stray.valueQuantity


def _input_of(observation: Observation) -> str:
    codings = observation.code and observation.code.coding
    return (codings[0].code or "") if codings else ""


def with_table_codes(site: Site) -> Site:
    if site.digest not in _sites:
        _sites.clear()
        _sites[site.digest] = replace(site, mappings=_with_table_codes(site.mappings))
    return _sites[site.digest]


def _with_table_codes(mappings: Mappings) -> Mappings:
    copy = replace(
        mappings,
        units=dict(mappings.units),
        observations=dict(mappings.observations),
        answers={input_id: dict(answers) for input_id, answers in mappings.answers.items()},
        diagnoses=dict(mappings.diagnoses),
        drugs=dict(mappings.drugs),
    )
    for input_ in mappings.inputs.values():
        key = mappings.key(SYSTEM, input_.id)
        if is_group(input_):
            copy.diagnoses[key] = frozenset({input_.id})
        elif input_.kind == "drug":
            copy.drugs[key] = Drug(input_.id)
        else:
            copy.observations[key] = Target(input_, SYSTEM, input_.id)
            for name in (*input_.levels, *input_.ranges):
                copy.answers.setdefault(input_.id, {})[mappings.key(SYSTEM, name)] = name
            if not input_.conversions:
                copy.units[input_.id, "1"] = Conversion(1)
    return copy
