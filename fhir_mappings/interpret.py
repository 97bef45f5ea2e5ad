"""What an analyst typed in a row, made into valid rows or refused with a fix."""

import re
from collections.abc import Mapping
from typing import Any

from fhir_mappings.codes import checked_code
from fhir_mappings.hints import did_you_mean
from fhir_mappings.inputs import Input
from fhir_mappings.mappings import Mappings
from fhir_mappings.rows import ALIAS, NO_GROUP, OFF, UNIT, Row, Unacceptable
from fhir_mappings.spelling import LOCAL, TEXT, code_key, words

REQUIRED = Row._fields[:3]
STANDARD = (
    *("loinc", "snomed", "icd10cm", "icd10", "icd10am", "icd9cm", "rxnorm", "mdc"),
    *("cpt", "icd10pcs", "ops", "opcs4"),
)
_URI = re.compile(r"[a-z][a-z0-9+.-]*:\S+", re.IGNORECASE)


class Interpreter:
    def __init__(self, mappings: Mappings) -> None:
        self._mappings = mappings
        inputs = mappings.inputs.values()
        self._by_name = {_plain(i.name): i for i in inputs if i.kind != "diagnosis"}
        self._by_name |= {input_.id: input_ for input_ in inputs}
        self._understood: dict[tuple[str, ...], list[Row]] = {}

    def rows(self, cells: Mapping[str, Any]) -> list[Row]:
        """Raises ExceptionGroup, with an Unacceptable for each fault."""
        typed = Row(*[cell_text(cells.get(column, "")) for column in Row._fields])
        if empty := [column for column in REQUIRED if not getattr(typed, column)]:
            names = f"{' and '.join(empty)} {'are' if empty[1:] else 'is'} empty"
            fault = Unacceptable(names, "Fill in the row, or delete it.")
            raise ExceptionGroup("row", [fault])
        faults, rows, system, code = [], [], "", ""
        try:
            system, code = self._identity(typed, cells["code"])
        except Unacceptable as fault:
            faults.append(fault)
        try:
            rows = self._remembered(typed)
        except Unacceptable as fault:
            faults.append(fault)
        if faults:
            raise ExceptionGroup("row", faults)
        return [
            Row(system, code, r.input, r.unit, r.answer, r.concentration, typed.display)
            for r in rows
        ]

    def _remembered(self, typed: Row) -> list[Row]:
        """An imported map gives the same few meanings to 100,000 codes."""
        if typed.system.lower() in (ALIAS, UNIT):
            return self._meanings(typed)
        meaning = typed.input, typed.unit, typed.answer, typed.concentration
        if meaning not in self._understood:
            self._understood[meaning] = self._meanings(typed)
        return self._understood[meaning]

    def _identity(self, typed: Row, cell: Any) -> tuple[str, str]:
        spelt = typed.system.lower()
        if spelt in (ALIAS, UNIT):
            return spelt, typed.code
        name = self._mappings.system(spelt.removeprefix(LOCAL))
        if name == TEXT:
            if not code_key(TEXT, typed.code):
                raise Unacceptable(f"{typed.code!r} has no letters or digits", "Delete the row.")
            return TEXT, typed.code
        if spelt.startswith(LOCAL) and name in STANDARD:
            return LOCAL + name, checked_code(cell, "")
        if name in STANDARD:
            return name, checked_code(cell, name)
        if not _URI.fullmatch(spelt):
            fix = f"Use its URI, as `coverage` prints it, or one of {', '.join(STANDARD)} or text."
            names = (*STANDARD, TEXT, UNIT, ALIAS)
            raise Unacceptable(f"unknown system {typed.system!r}", did_you_mean(spelt, names, fix))
        return typed.system, checked_code(cell, name)

    def _meanings(self, typed: Row) -> list[Row]:
        row = Row("", "", "")
        if typed.system.lower() == ALIAS:
            return [row._replace(input=self._aliased(typed.input))]
        if _plain(typed.input) in (OFF, NO_GROUP) and typed.system.lower() != UNIT:
            return [row._replace(input=_plain(typed.input))]
        inputs = self._inputs(typed.input, derived=typed.system.lower() == UNIT)
        if typed.system.lower() == UNIT:
            if not typed.unit:
                raise Unacceptable("unit is empty", f"Say which unit {typed.code!r} means.")
            off = typed.unit.lower() == OFF
            return [
                row._replace(input=i.id, unit=OFF if off else self._unit(i, typed.unit))
                for i in inputs
            ]
        if len(inputs) > 1 and any(input_.kind != "diagnosis" for input_ in inputs):
            raise Unacceptable("a code can measure only one input", "Keep one of them.")
        return [
            row._replace(
                input=input_.id,
                unit=typed.unit and self._unit(input_, typed.unit),
                answer=_answer(input_, typed.answer),
                concentration=typed.concentration and _concentration(input_, typed.concentration),
            )
            for input_ in inputs
        ]

    def _aliased(self, typed: str) -> str:
        name = self._mappings.system(typed)
        if name in (*STANDARD, OFF):
            return name
        if _URI.fullmatch(typed):
            return typed
        fix = did_you_mean(typed, STANDARD, f"Use one of {', '.join(STANDARD)}, or a URI.")
        raise Unacceptable(f"unknown code system {typed!r} under input", fix)

    def _inputs(self, typed: str, derived: bool) -> list[Input]:
        """One input by id or name, or several ids, as for a code in several groups."""
        names = [_plain(typed)]
        if names[0] not in self._by_name:
            several = [_plain(name) for name in re.split(r"[\s,;]+", typed) if name]
            names = several if any(name in self._by_name for name in several[:1]) else names
        usable = [i.id for i in self._mappings.inputs.values() if not i.derived]
        for name in names:
            if name not in self._by_name:
                fix = did_you_mean(name, usable, "The inputs are listed in mappings/README.md.")
                raise Unacceptable(f"unknown input {typed!r}", fix)
            if self._by_name[name].derived and not derived:
                fault = f"{self._by_name[name].id} is worked out by the service, not mapped"
                raise Unacceptable(fault, "Map the readings that it is worked out from.")
        return [self._by_name[name] for name in names]

    def _unit(self, input_: Input, typed: str) -> str:
        """The UCUM code."""
        units = input_.conversions
        spelling = self._mappings.rows.get(self._mappings.slot(Row(UNIT, typed, input_.id)))
        if typed in units or (spelling and spelling.unit != OFF):
            return typed if typed in units or not spelling else spelling.unit
        fix = f"Use {' or '.join(units)}." if units else "Leave unit empty."
        raise Unacceptable(f"{typed!r} is not a unit of {input_.id}", fix)


def answers_of(input_: Input) -> list[str]:
    if input_.kind == "diagnosis":
        return []
    low, high = input_.limits
    numbers = map(str, range(int(low), int(high) + 1)) if input_.whole else ()
    return [*input_.levels, *numbers, *input_.ranges]


def _answer(input_: Input, typed: str) -> str:
    answer, choices = _plain(typed).replace("_", "-"), answers_of(input_)
    if answer in choices or (answer == OFF and (choices or input_.kind == "diagnosis")):
        return answer
    only_answers = input_.kind in ("encounter", "drug") and input_.levels
    if not answer and not only_answers:
        return ""
    fix = f"Use one of {', '.join(choices)}." if choices else "Leave answer empty."
    raise Unacceptable(f"{typed!r} is not an answer of {input_.id}", fix)


def _concentration(input_: Input, typed: str) -> str:
    if input_.kind != "drug":
        raise Unacceptable(f"{input_.id} is not a drug", "Leave concentration empty.")
    # A decimal comma is plain unless it could separate thousands, as in 1,600.
    number = r"(?![1-9]\d*,\d{3}\b)(\d*[.,]?\d+(?:e[-+]?\d+)?)"
    match = re.fullmatch(rf"{number}\s*(?:mg/ml)?", typed.lower())
    strength = float(match[1].replace(",", ".")) if match else 0
    if not 0 < strength <= 200:
        fix = "Give mg/mL as a plain number: 4 mg in 250 mL is 0.016."
        raise Unacceptable(f"{typed!r} is not a concentration", fix)
    return f"{strength:g}"


def _plain(typed: str) -> str:
    return "_".join(words(typed))


def cell_text(cell: Any) -> str:
    """A workbook may hold the answer 4 as 4.0."""
    if isinstance(cell, str):
        return cell.strip()
    return str(int(cell) if isinstance(cell, float) and cell.is_integer() else cell)


def typed_system(mappings: Mappings, system: str, code: str) -> str:
    """How a mapping file must name the system of a code that an EHR really sends."""
    name = mappings.system(system)
    try:
        checked_code(code, name)
    except Unacceptable:
        return LOCAL + name if name in STANDARD else system
    return system if name in (TEXT, *STANDARD) or _URI.fullmatch(system) else LOCAL + system
