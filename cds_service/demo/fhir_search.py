"""As much of FHIR search as the prefetch templates, the sandbox and the ward list use."""

import re
from collections.abc import Callable, Iterable
from datetime import UTC
from math import inf
from typing import Any

from cds_service.fhir.errors import BadInput
from cds_service.fhir.times import parse_span

Json = dict[str, Any]
Span = tuple[float, float]
Test = Callable[[Json], bool]

_CLINICAL = {"_id": "token", "patient": "reference", "subject": "reference"}
_CODED = _CLINICAL | {"code": "token", "category": "token"}
PARAMETERS = {
    "Patient": {"_id": "token"},
    "Encounter": _CLINICAL | {"date": "date", "location": "reference"},
    "Location": {"_id": "token", "partof": "reference"},
    "Condition": _CODED,
    "Observation": _CODED | {"date": "date"},
    "Procedure": _CODED | {"date": "date"},
    "DiagnosticReport": _CODED | {"date": "date"},
    "MedicationAdministration": _CLINICAL | {"effective-time": "date"},
}
"""The type of each parameter that a resource can be searched by. Others are ignored."""

_PREFIXES: dict[str, Callable[[Span, Span], bool]] = {
    "eq": lambda has, wanted: wanted[0] <= has[0] and has[1] <= wanted[1],
    "ge": lambda has, wanted: has[1] >= wanted[0],
    "gt": lambda has, wanted: has[1] > wanted[1],
    "le": lambda has, wanted: has[0] <= wanted[1],
    "lt": lambda has, wanted: has[0] < wanted[0],
}


def find(resources: Iterable[Json], kind: str, parameters: list[tuple[str, str]]) -> list[Json]:
    """Repeated parameters must all match; any one of a comma-separated list may."""
    clauses = [
        [_test(name, PARAMETERS[kind][name], each) for each in re.split(r"(?<!\\),", value)]
        for name, value in parameters
        if name in PARAMETERS[kind] and value
    ]
    clauses += [
        [lambda resource: _when(resource) is None]
        for name, value in parameters
        if name.endswith(":missing") and value == "true"
        if PARAMETERS[kind].get(name.removesuffix(":missing")) == "date"
    ]
    found = [
        resource
        for resource in resources
        if resource["resourceType"] == kind
        if all(any(test(resource) for test in clause) for clause in clauses)
    ]
    order = dict(parameters).get("_sort", "")
    if PARAMETERS[kind].get(order.removeprefix("-")) == "date":
        found.sort(key=lambda resource: _when(resource) or (-inf, -inf), reverse=order[0] == "-")
    return found


def _test(name: str, type_: str, value: str) -> Test:
    if "{{" in value:  # The sandbox sends a token that it cannot fill in as it stands.
        raise BadInput(f"{name} holds a prefetch token that was not filled in.")
    if name == "_id":
        return lambda resource: resource["id"] == value
    if name == "partof":
        return lambda resource: resource.get("partOf", {}).get("reference") == value
    if name == "location":
        return lambda resource: any(
            each["location"].get("reference") == value for each in resource.get("location", ())
        )
    if type_ == "reference":
        wanted = f"Patient/{value.rpartition('/')[2]}"
        return lambda resource: resource["subject"]["reference"] == wanted
    if type_ == "token":
        return lambda resource: value in _tokens(resource.get(name, []))
    prefix, date = (value[:2], value[2:]) if value[:2] in _PREFIXES else ("eq", value)
    span = parse_span(date.replace(" ", "+"), UTC)  # An offset's plus is often left unencoded.
    if span is None:
        raise BadInput(f"{name} needs a date, with one of the prefixes {', '.join(_PREFIXES)}.")
    return lambda resource: (has := _when(resource)) is not None and _PREFIXES[prefix](has, span)


def _tokens(concepts: Json | list[Json]) -> set[str]:
    return {
        token
        for concept in (concepts if isinstance(concepts, list) else [concepts])
        for coding in concept.get("coding", ())
        for system, code in [(coding.get("system", ""), coding.get("code", ""))]
        for token in (code, f"{system}|{code}", f"{system}|")
    }


def _when(resource: Json) -> Span | None:
    for key in ("period", "effectivePeriod", "performedPeriod"):
        if period := resource.get(key):
            start, end = (parse_span(period.get(side), UTC) for side in ("start", "end"))
            return start[0] if start else -inf, end[1] if end else inf
    return parse_span(resource.get("effectiveDateTime") or resource.get("performedDateTime"), UTC)
