"""What a resource might have been, when its code is not one that we know.

Most unknown codes are things that no score uses, such as a haemoglobin, and they are ignored. A
guess is made only on evidence: a known code under the wrong system, a name that suggests an input,
or no code or name that we can read. It is never scored. It only says where the gap is.
"""

import re
from collections.abc import Collection
from typing import NamedTuple

from cds_service.chart.from_fhir.reader import MAX_NAMES, MAX_TEXT, Reader, texts
from cds_service.chart.from_fhir.value_types import (
    PRESSURE_PANEL,
    SUPPORT,
)
from cds_service.fhir.resources import Concept
from cds_service.pacing import paced_if_long
from fhir_mappings.codes import says_what_it_is
from fhir_mappings.labels import (
    can_be_read,
    hints_at_something_else,
    inputs_left_open,
    inputs_mentioned,
    look_alikes,
    may_be_a_vital_signs_unit,
    may_name_a_covid_test,
    names_a_score,
    names_consciousness,
)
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
CONSCIOUSNESS = "acvpu"
_SENT_BARE = (
    "respiratory_rate",
    "heart_rate",
    "spo2",
    "systolic_bp",
    "temperature",
    "gcs",
    "oxygen_flow",
    "fio2",
)
"""What a number with no unit, under a name that we cannot read, may be."""
_WORDED = (SUPPORT, PRESSURE_PANEL, CONSCIOUSNESS)
_LONGEST_NAME = 80
_BETWEEN_JOINED_WORDS = re.compile(r"(?<=[a-z]{2})(?=[A-Z][a-z])")


class Guess(NamedTuple):
    """What an unmapped Observation's code and unit leave open."""

    inputs: frozenset[str] = frozenset()
    named: bool = False
    """It is one of `inputs` even if its value is impossible. Otherwise its number must fit."""
    by_answer: tuple[str, ...] = ()
    """What else it is if its value is written as theirs are, such as "BiPAP" or "70/40"."""
    unnamed: bool = False
    """No word of its name points to an input, or rules one out."""
    unitless: bool = False
    of_a_score: bool = False
    """As in "Resp rate score", which may be the rate or the points that it earned."""
    of_consciousness: bool = False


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
    """The inputs that an Observation with this unmapped code might have been, if we have no value
    to go by."""
    guessed = guess(reader, concept, units)
    if damaged and not guessed.named:
        return reader.meaning(_with_unit, *units)
    return guessed.inputs if guessed.named or not guessed.unitless else frozenset()


def guess(reader: Reader, concept: Concept | None, units: Collection[str]) -> Guess:
    """What an Observation or a component with this unmapped code, in this unit, may be."""
    mappings, keys = reader.mappings, _with_hidden_words(reader, concept)
    labels = [label for system, label in keys if system == TEXT]
    measures = _measures(reader, units)
    is_a_count = not measures and any(mappings.conversion("gcs", unit) for unit in units)
    of_a_score = not measures and any(map(names_a_score, labels))
    telling_units = units if measures or is_a_count else ()
    if suggested := _suggested_input(reader, concept, telling_units):
        return Guess(frozenset({suggested}), True, unitless=not measures, of_a_score=of_a_score)
    if is_nameless(reader, concept):
        return Guess(reader.meaning(_with_unit, *telling_units), True)
    if any(says_what_it_is(key) or mappings.is_off(key) or key in look_alikes() for key in keys):
        return Guess()
    if may_name_a_covid_test(" ".join(texts(concept))):
        return Guess(by_answer=("sars_cov_2_test",))

    mentioned = {input_id for label in labels for input_id in inputs_mentioned(label)}
    of_consciousness = any(map(names_consciousness, labels))
    mentioned |= {CONSCIOUSNESS, "gcs"} if of_consciousness else set()
    mentioned |= {"systolic_bp"} if PRESSURE_PANEL in mentioned else set()
    unnamed = is_a_bare_local_code(reader, concept)
    if measures:
        fitting = reader.meaning(_with_unit, *measures)
        inputs = fitting if unnamed else fitting & mentioned
    elif unnamed and not any(map(hints_at_something_else, written_names(concept))):
        inputs = frozenset(mentioned).union(_SENT_BARE)
    else:
        inputs = frozenset(mentioned)
    numeric = (mappings.inputs[input_id] for input_id in inputs - {"urine_output"})
    worded = mentioned.union(*map(inputs_left_open, labels))
    return Guess(
        frozenset(
            input_.id
            for input_ in numeric
            if input_.kind == "bedside" and input_.conversions
            if input_.whole or not is_a_count
        ),
        by_answer=tuple(i for i in _WORDED if unnamed or i in worded),
        unnamed=unnamed and not mentioned,
        unitless=not measures,
        of_a_score=of_a_score,
        of_consciousness=of_consciousness,
    )


def _measures(reader: Reader, units: Collection[str]) -> list[str]:
    """The units that tell one thing from another, as a score, "beats" or "ud./min" does not."""
    known = [unit for unit in units if reader.meaning(_with_unit, unit)]
    if known:
        return [unit for unit in known if not reader.mappings.conversion("gcs", unit)]
    return [] if any(map(may_be_a_vital_signs_unit, units)) else list(units)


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
    labels = written_names(concept) or [code[:MAX_TEXT] for _, code in codes[:MAX_NAMES]]
    parted = (_BETWEEN_JOINED_WORDS.sub(" ", label) for label in labels)
    return not (any(map(_is_standard, codes)) or any(map(can_be_read, (*labels, *parted))))


def _is_standard(key: Key) -> bool:
    """Whether its system says what it is, so that our tables would have it if it were an input."""
    return says_what_it_is(key) if key[0] == "loinc" else key[0] in _FORMS and fits_its_system(key)


def _with_hidden_words(reader: Reader, concept: Concept | None) -> list[Key]:
    """Its keys, with "HeartRate" as two words. With no name, a code like RESP_RATE is one."""
    codings = (concept.coding if concept else None) or ()
    names = texts(concept) or [coding.code[:MAX_TEXT] for coding in codings if coding.code]
    parted = (_BETWEEN_JOINED_WORDS.sub(" ", name) for name in names[:MAX_NAMES])
    words = ((TEXT, code_key(TEXT, name)) for name in parted)
    return paced_if_long(list(dict.fromkeys([*reader.keys(concept), *words])))


def _with_unit(reader: Reader, *units: str) -> frozenset[str]:
    mappings = reader.mappings
    return frozenset(
        input_.counts_as or input_.id
        for input_ in mappings.inputs.values()
        if input_.kind in MEASURED and not input_.derived
        if not units or any(mappings.conversion(input_.id, unit) for unit in units)
    )
