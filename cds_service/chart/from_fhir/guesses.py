"""What a resource might have been, when its code is not one that we know.

Most unknown codes are things that no score uses, such as a haemoglobin, and they are ignored. A
guess is made only on evidence: a known code under the wrong system, a name that suggests an input,
or no code or name that we can read. It is never scored. It only says where the gap is.
"""

import re
from collections.abc import Callable, Collection

from msgspec.structs import replace

from cds_service.chart.from_fhir.reader import MAX_TEXT, Reader, texts
from cds_service.chart.from_fhir.value_types import (
    PRESSURE_PANEL,
    SUPPORT,
    Part,
    two_pressures,
    units_of,
)
from cds_service.chart.from_fhir.values import Measure, scale
from cds_service.fhir.resources import Concept, Observation
from fhir_mappings.codes import says_what_it_is
from fhir_mappings.labels import can_be_read, may_name_a_covid_test
from fhir_mappings.mappings import Key, Target
from fhir_mappings.spelling import TEXT, code_key

MEASURED = ("bedside", "lab", "body", "test")
"""The kinds of input that an Observation can be."""
_FORMS = {
    "loinc": re.compile(r"(L[AP])?\d+-\d"),
    "snomed": re.compile(r"\d{6,18}\b.*"),
    "rxnorm": re.compile(r"\d+"),
    "mdc": re.compile(r"\d+"),
}
_LAST_DAY_OF_A_MONTH, _LAST_MONTH = 31, 12
_LONGEST_NAME = 80
_BETWEEN_JOINED_WORDS = re.compile(r"(?<=[a-z]{2})(?=[A-Z][a-z])")


def find_target(reader: Reader, concept: Concept | None) -> Target | None:
    """The input that a concept is mapped to. If several codings are mapped, the first counts."""
    table = reader.mappings.observations
    for key in reader.codes(concept):
        if key in table:
            return table[key]
    if reader.mappings.text_kinds:
        return next((table[key] for key in reader.keys(concept) if key in table), None)
    return None


def fits_its_system(key: Key) -> bool:
    """False for "zzz" under LOINC. A system whose form we do not know takes any code."""
    return bool(_FORMS[key[0]].fullmatch(key[1]) if key[0] in _FORMS else key[1])


def is_nameless(reader: Reader, concept: Concept | None) -> bool:
    """Whether a concept has no words and no well-formed code, and so could be anything."""
    codes = reader.codes(concept)
    known_to_be_nothing = any(map(reader.mappings.is_off, codes))
    return not (texts(concept) or any(map(fits_its_system, codes)) or known_to_be_nothing)


def written_names(concept: Concept | None) -> list[str]:
    """Its texts that are words. Some EHRs repeat the code as its display, which is no name."""
    codes = {coding.code for coding in (concept.coding if concept else None) or ()}
    return [
        text
        for text in texts(concept)
        if any(map(str.isalpha, text)) and (text not in codes or text.isalpha())
    ]


def coded_name(concept: Concept | None) -> str | None:
    """What a card may call a diagnosis or a Procedure: a code's display, or else the code.

    Never its `text`, which a clinician types and which can name the patient. Cards are stored.
    """
    codings = (concept.coding if concept else None) or ()
    names = [*(coding.display for coding in codings), *(coding.code for coding in codings)]
    return next((name[:_LONGEST_NAME] for name in names if name), None)


def misfiled(reader: Reader, concept: Concept | None, *systems: str) -> list[Key]:
    """Its codes from systems that we do not know, as if they were from these."""
    strays = [
        code
        for system, code in reader.codes(concept)
        if system not in _FORMS and not reader.mappings.is_off((system, code))
    ]
    return [(system, code_key(system, code)) for code in strays for system in systems]


def observed_inputs(
    reader: Reader, concept: Concept | None, units: Collection[str], damaged: bool = False
) -> frozenset[str]:
    """The inputs that an Observation or a component with this unmapped code might have been."""
    mappings = reader.mappings
    if suggested := _suggested_input(reader, concept, units):
        return frozenset({suggested})
    if damaged or is_nameless(reader, concept):
        return reader.meaning(_with_unit, *units)
    # A pain score has the unit of a GCS, or "1", and a drink has that of urine.
    if (measures := set(units) - {"1"}) and is_a_bare_local_code(reader, concept):
        fitting = (
            mappings.inputs[i] for i in reader.meaning(_with_unit, *measures) - {"urine_output"}
        )
        return frozenset(i.id for i in fitting if i.kind == "bedside" and not i.whole)
    return frozenset()


def inputs_by_answer(reader: Reader, concept: Concept | None) -> tuple[str, ...]:
    """The inputs that a row may be if its value is written as theirs are, though its name is none.

    Under a name that we cannot read, "BiPAP" may be the oxygen device and "70/40" the blood
    pressure. "Detected" under any name that mentions SARS-CoV-2 may be a test for it.
    """
    keys = reader.keys(concept)
    if may_name_a_covid_test(" ".join(texts(concept))):
        known = any(says_what_it_is(key) or reader.mappings.is_off(key) for key in keys)
        return () if known else ("sars_cov_2_test",)
    return (SUPPORT, PRESSURE_PANEL) if is_a_bare_local_code(reader, concept) else ()


def is_like_a_blood_pressure(part: Part) -> bool:
    """True of "120/80", which has no unit to go by. False of a pain of 3/10, and of a date."""
    try:
        upper, lower = (float(each.value or 0) for each in two_pressures(part) or ())
    except ValueError:
        return False
    return upper > max(lower, _LAST_DAY_OF_A_MONTH) and lower > _LAST_MONTH


def fitting_its_number(reader: Reader, part: Part, inputs: frozenset[str]) -> frozenset[str]:
    """Where only its unit suggests these inputs, its number must fit too: 5.6% is no SpO2."""
    quantity = part.valueQuantity
    if not (quantity and isinstance(number := quantity.value, float)) or quantity.comparator:
        return inputs
    scales = reader.meaning(_bare_scales, part.code, quantity.code, quantity.unit)
    return inputs.difference(i for i, read in scales if not isinstance(read(number), Measure))


def fitting_its_category(
    reader: Reader, observation: Observation, part: Part, inputs: frozenset[str]
) -> frozenset[str]:
    """Where only its unit suggests a vital sign, a laboratory's result is none: 41% is then a
    haematocrit, and not an SpO2."""
    if observation.is_from_a_laboratory and reader.meaning(
        _only_by_unit, part.code, *units_of(part)
    ):
        return frozenset(i for i in inputs if reader.mappings.inputs[i].kind != "bedside")
    return inputs


def _only_by_unit(reader: Reader, concept: Concept | None, *units: str) -> bool:
    return is_a_bare_local_code(reader, concept) and not _suggested_input(reader, concept, units)


def _bare_scales(
    reader: Reader, concept: Concept | None, code: str | None, unit: str | None
) -> list[tuple[str, Callable[[float], object]]]:
    """How each input that a bare local code might be would read a number in this unit."""
    mappings, units = reader.mappings, tuple(filter(None, (code, unit)))
    if not _only_by_unit(reader, concept, *units):
        return []
    # An FiO2 of 0.5% is read as a fraction, but under an unknown code 0.5% is something else.
    inputs = (mappings.inputs[i] for i in observed_inputs(reader, concept, units))
    return [(i.id, scale(mappings, replace(i, fraction=False), code, unit, "")) for i in inputs]


def _suggested_input(reader: Reader, concept: Concept | None, units: Collection[str]) -> str | None:
    """The input that its code has in another system, or that its name suggests."""
    mappings = reader.mappings
    for key in misfiled(reader, concept, "loinc", "snomed"):
        if target := mappings.observations.get(key):
            return target.input.counts_as or target.input.id
    spellings = [unit.rstrip(". ") for unit in units]
    like = mappings.input_like(_with_hidden_words(reader, concept), spellings)
    return like.id if like else None


def is_a_bare_local_code(reader: Reader, concept: Concept | None) -> bool:
    """Such as 301260 with no name, of which only the unit says anything.

    A name that we cannot read, such as "Tętno", is no better than none.
    """
    codes, mappings = reader.codes(concept), reader.mappings
    if is_nameless(reader, concept) or any(map(mappings.is_off, reader.keys(concept))):
        return False
    if any(key in mappings.observations for key in misfiled(reader, concept, "loinc", "snomed")):
        return False
    labels = written_names(concept) or [code[:MAX_TEXT] for _, code in codes]
    parted = (_BETWEEN_JOINED_WORDS.sub(" ", label) for label in labels)
    return not (any(map(_is_standard, codes)) or any(map(can_be_read, (*labels, *parted))))


def _is_standard(key: Key) -> bool:
    """Whether its system says what it is, so that our tables would have it if it were an input."""
    return says_what_it_is(key) if key[0] == "loinc" else key[0] in _FORMS and fits_its_system(key)


def _with_hidden_words(reader: Reader, concept: Concept | None) -> list[Key]:
    """Its keys, with "HeartRate" as two words. With no name, a code like RESP_RATE is one."""
    codings = (concept.coding if concept else None) or ()
    names = texts(concept) or [coding.code[:MAX_TEXT] for coding in codings if coding.code]
    parted = (_BETWEEN_JOINED_WORDS.sub(" ", name) for name in names)
    return list(
        dict.fromkeys([*reader.keys(concept), *((TEXT, code_key(TEXT, n)) for n in parted)])
    )


def _with_unit(reader: Reader, *units: str) -> frozenset[str]:
    mappings = reader.mappings
    return frozenset(
        input_.counts_as or input_.id
        for input_ in mappings.inputs.values()
        if input_.kind in MEASURED and not input_.derived
        if not units or any(mappings.conversion(input_.id, unit) for unit in units)
    )
