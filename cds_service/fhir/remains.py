"""What can still be learnt from a resource that does not decode: what, whose and when it may be.

A Procedure whose `code` is wrongly a list still says "ventilation, from 11:40". We never score
that, but it lets the chart doubt the oxygen from 11:40 on, and nothing else.
"""

from collections.abc import Iterator
from itertools import islice
from typing import Any, TypeVar

import msgspec

from cds_service.fhir.resources import (
    DEVICE_EXTENSION,
    Coding,
    Concept,
    Name,
    Patient,
    Reference,
    Remains,
)

T = TypeVar("T")
Json = dict[str, Any]

MOST_NAMES = 20
_NAMED_BY = {
    "Encounter": ("class",),
    "MedicationAdministration": ("medicationCodeableConcept", "medicationReference"),
    "Procedure": ("code", "usedCode", "category"),
}
_HOLD_RESULTS = ("Observation", "DiagnosticReport")
_INSTANTS = ("effectiveDateTime", "effectiveInstant", "performedDateTime", "onsetDateTime")
_PERIODS = ("effectivePeriod", "performedPeriod", "onsetPeriod", "period")
_TELLTALES = {
    "Observation": ("value", "component", "hasMember"),
    "MedicationAdministration": ("medication",),
    "Procedure": ("performed",),
    "DiagnosticReport": ("presentedForm", "conclusion", "result"),
    "Condition": ("clinicalStatus", "verificationStatus", "onset", "recordedDate"),
    "Encounter": ("class",),
}
"""How the names of fields begin that show a resource's type, when `resourceType` does not."""


def salvage(resource: Any, kind: str | None = None) -> Remains | None:
    """None if it holds nothing that we would have read. `kind` is its type, if that is known."""
    if not isinstance(resource, dict) or not (kind := kind or _kind_of(resource)):
        return None
    if kind not in _TELLTALES:
        return None
    if not resource:  # Too large, or not JSON, so it could be anything of its kind.
        return Remains(kind, (Name(Concept()),))
    parts = [resource, *islice(_inner_parts(resource, kind), MOST_NAMES)]
    if len(parts) > MOST_NAMES:  # There may be more, and they could be anything.
        parts.append({})
    fields = _NAMED_BY.get(kind, ("code",))
    names = [
        _name(part, field)
        for part in parts
        for field in [f for f in fields if isinstance(part, dict) and f in part] or fields[:1]
    ]
    verification = _name(resource, "verificationStatus").concept.coding
    return Remains(
        kind,
        tuple(names),
        verification[0].code if verification else _as(resource.get("status"), str),
        _reference(resource.get("subject")),
        _as(resource.get("encounter") or resource.get("context"), Reference),
        *_times(resource),
        tuple(islice(_devices(resource), MOST_NAMES)) if kind == "Observation" else (),
    )


def readable_patient(resource: Json) -> Patient | None:
    """Without the fields that are malformed, so that a bad name does not cost a whole chart."""
    kind = {"resourceType": "Patient"}
    sound = {
        field: resource[field]
        for field in Patient.__struct_fields__
        if field in resource and _as(kind | {field: resource[field]}, Patient) is not None
    }
    if "modifierExtension" in resource:
        sound["modifierExtension"] = [{}]
    return _as(kind | sound, Patient) if "id" in sound else None


def _inner_parts(resource: Json, kind: str) -> Iterator[Any]:
    """Its components, and the results that a panel or a report contains."""
    yield from _each(resource.get("component"))
    for each in _each(resource.get("contained")) if kind in _HOLD_RESULTS else ():
        if isinstance(each, dict) and each.get("resourceType") == "Observation":
            yield from (each, *_each(each.get("component")))


def _devices(resource: Json) -> Iterator[Name]:
    for extension in _each(resource.get("extension")):
        if isinstance(extension, dict) and extension.get("url") == DEVICE_EXTENSION:
            yield _name(extension, "valueCodeableConcept")


def _reference(value: Any) -> Reference | None:
    """Also from a bare "Patient/7", so that in a file the entry is not a gap for everyone."""
    is_bare = isinstance(value, str) and value.startswith("Patient/")
    return Reference(value) if is_bare else _as(value, Reference)


def _kind_of(resource: Json) -> str | None:
    found = (kind for kind, s in _TELLTALES.items() if any(f.startswith(s) for f in resource))
    return next(found, None)


def _name(part: Any, field: str) -> Name:
    if not isinstance(part, dict):
        return Name(Concept())
    quantity = part.get("valueQuantity")
    units = (quantity.get("code"), quantity.get("unit")) if isinstance(quantity, dict) else ()
    value = part.get(field)
    concept = _concept(value)
    shape = tuple[Concept, ...] if field == "usedCode" else Concept
    intact = _as(value, shape) is not None and concept != Concept()
    return Name(concept, tuple(unit for unit in units if unit and isinstance(unit, str)), intact)


def _concept(value: Any) -> Concept:
    """The codings and words in a concept, a bare coding or a list of either."""
    if isinstance(value, str):
        return Concept((Coding(code=value),), value)
    codings, text = [], None
    for concept in islice(_each(value), MOST_NAMES):
        if isinstance(concept, dict):
            text = text or _as(concept.get("text"), str)
            for coding in islice(_each(concept.get("coding", concept)), MOST_NAMES):
                if isinstance(coding, dict):
                    codings.append(
                        Coding(*(_as(coding.get(f), str) for f in Coding.__match_args__))
                    )
    return Concept(tuple(coding for coding in codings if coding != Coding()) or None, text)


def _times(resource: Json) -> tuple[str | None, str | None]:
    """When it began and ended. A time that is malformed is unknown, and no other stands in."""
    for field in (*_INSTANTS, *_PERIODS, "recordedDate", "issued"):
        if field in resource:
            value = resource[field]
            if field in _PERIODS and isinstance(value, dict):
                return _as(value.get("start"), str), _as(value.get("end"), str)
            return _as(value, str), _as(value, str)
    return None, None


def _each(value: Any) -> Iterator[Any]:
    if value is not None:
        yield from value if isinstance(value, list) else [value]


def _as(value: Any, shape: type[T]) -> T | None:
    if value is None or shape is str:
        return value if isinstance(value, shape) else None
    try:
        return msgspec.convert(value, shape)
    except msgspec.ValidationError:
        return None
