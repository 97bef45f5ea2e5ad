"""Look-ups from codes, texts and units to inputs, answers and diagnosis groups."""

from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass, field
from hashlib import sha256
from typing import Any, NamedTuple

import msgspec
from propcache.api import cached_property

from fhir_mappings.codes import says_what_it_is
from fhir_mappings.concepts import ConceptList
from fhir_mappings.illnesses import foreign_illness_named, illness_named
from fhir_mappings.inputs import Conversion, Input
from fhir_mappings.labels import inputs_mentioned, inputs_named, look_alikes
from fhir_mappings.rows import ALIAS, NO_GROUP, OFF, UNIT, Row
from fhir_mappings.spelling import (
    ICD_SYSTEMS,
    LOCAL,
    SNOMED,
    TEXT,
    code_key,
    could_be_icd,
    system_key,
    unit_key,
    words,
)

Key = tuple[str, str]
"""A system and a code, as `Mappings.key` spells them."""
Slot = tuple[str, ...]
"""What a row decides. A later row in the same slot replaces an earlier one."""

LONGEST_ICD_CODE = 7
_CATEGORY = len("E11")
_DELIRIUM = "icd10cm", "F05"
"""A whole code. Quan's list has F05.1 under it, which exists only in WHO's edition."""
_NO_CONCEPTS = ConceptList(b"", "")
_EXTENDS = {"icd10am": "icd10"}
"""Australia's edition adds codes that mean something else in WHO's and Germany's."""
_CLASS_SYSTEMS = tuple(
    f"terminology.hl7.org/codesystem/{name}" for name in ("v3-actcode", "v2-0004")
)


class Target(NamedTuple):
    """What an observation code measures."""

    input: Input
    system: str
    code: str
    display: str = ""
    unit: str = ""
    """The unit of values that name none."""


class Drug(NamedTuple):
    input: str
    concentration: float | None = None
    """In mg/mL, for a bag that is infused as it comes."""


@dataclass
class Mappings:
    inputs: dict[str, Input]
    rows: dict[Slot, Row] = field(default_factory=dict)
    """The effective mapping, apart from the lists of concepts. The next few fields index it."""
    systems: dict[str, str] = field(default_factory=lambda: {TEXT: TEXT})
    uris: dict[str, list[str]] = field(default_factory=dict)
    """How to write each system in a search: its usual URI, then a site's aliases."""
    units: dict[tuple[str, str], Conversion] = field(default_factory=dict)
    observations: dict[Key, Target] = field(default_factory=dict)
    answers: dict[str, dict[Key, str]] = field(default_factory=dict)
    diagnoses: dict[Key, frozenset[str]] = field(default_factory=dict)
    exceptions: dict[Key, frozenset[str]] = field(default_factory=dict)
    """Groups that a code does not inherit from its ICD prefixes."""
    doubts: dict[Key, frozenset[str]] = field(default_factory=dict)
    """By ICD prefix, the groups that a code may be in, though it does not settle that."""
    doubt_wordings: dict[Key, str] = field(default_factory=dict)
    """By the same prefixes, how to tell a clinician what is undecided."""
    drugs: dict[Key, Drug] = field(default_factory=dict)
    concepts: ConceptList = _NO_CONCEPTS
    """The built-in SNOMED CT concepts."""
    site_concepts: list[ConceptList] = field(default_factory=list)
    builtin_diagnoses: dict[Key, frozenset[str]] = field(default_factory=dict)
    """`diagnoses` before a site's rows, which change ICD codes and not the concepts like them."""

    @property
    def digest(self) -> str:
        """Changes with what any code means, and not with the order or notes of a site's rows."""
        rows = sorted((slot, row[2:6]) for slot, row in self.rows.items())
        lists = sorted(concepts.digest for concepts in (self.concepts, *self.site_concepts))
        return sha256(msgspec.json.encode((rows, lists))).hexdigest()

    def all_rows(self, builtin_concepts: bool) -> Iterator[Row]:
        """The effective mapping, with the site's long lists and, if asked for, ours."""
        yield from self.rows.values()
        lists = [self.concepts, *self.site_concepts] if builtin_concepts else self.site_concepts
        for code, display in {c.code: c.display for each in lists for c in each}.items():
            key = SNOMED, code
            groups = [g for g in sorted(self.groups(key) or ()) if (*key, g) not in self.rows]
            if groups or key not in self.diagnoses:
                yield Row(*key, " ".join(groups) or NO_GROUP, display=display)

    @cached_property
    def remembered(self) -> dict[object, Any]:
        """For whatever a reader works out from these tables alone. A new row empties it."""
        return {}

    @cached_property
    def text_kinds(self) -> frozenset[str]:
        """The kinds of input that are known somewhere by their text alone."""
        kinds = {t.input.kind for (system, _), t in self.observations.items() if system == TEXT}
        diagnoses = any(system == TEXT for system, _ in self.diagnoses)
        return frozenset(kinds | {"diagnosis"} if diagnoses else kinds)

    @cached_property
    def order_codes(self) -> dict[str, Target]:
        """Each input's first code."""
        coded = [target for (system, _), target in self.observations.items() if system != TEXT]
        return {target.input.id: target for target in reversed(coded)}

    def system(self, spelt: str) -> str:
        key = spelt if spelt in self.systems else system_key(spelt)
        return self.systems.get(key, key)

    def key(self, system: str, code: str) -> Key:
        system = self.system(system)
        return system, code_key(system, code)

    def conversion(self, input_id: str, unit: str) -> Conversion | None:
        return self.units.get((input_id, unit)) or self.units.get((input_id, unit_key(unit)))

    def answer(self, input_id: str, keys: Iterable[Key]) -> str | None:
        answers = self.answers.get(input_id, {})
        return next((answers[key] for key in keys if key in answers), None)

    def groups(self, key: Key) -> frozenset[str] | None:
        """A diagnosis code's groups, or None if the tables cannot tell.

        The ICD tables list prefixes and cover each whole classification, so a well-formed code that
        is not in them is in no group. Other systems are known only code by code.
        """
        system, code = key
        if system == SNOMED:
            return self._concept_groups(key)
        if system not in ICD_SYSTEMS:
            return self.diagnoses.get(key)
        found = _icd_groups(self.diagnoses, self.exceptions, key)
        return found if found or key in self.diagnoses or could_be_icd(system, code) else None

    def narrower_groups(self, key: Key) -> frozenset[str]:
        """For a bare ICD category, the groups of the codes under it: E11 may be E11.9 or E11.2."""
        system, code = key
        if system not in ICD_SYSTEMS or len(code) != _CATEGORY or key == _DELIRIUM:
            return frozenset()
        systems = system, _EXTENDS.get(system)
        under = (k for k in self.diagnoses if k[1].startswith(code) and k[0] in systems)
        return frozenset().union(*(self.groups((system, k[1])) or () for k in under))

    def doubted_groups(self, key: Key) -> frozenset[str]:
        """The groups that a known code leaves open. "History of breast cancer" may be an illness
        cured decades ago, or one whose treatment ended last month."""
        like = self._as_icd(key)
        found = frozenset[str]().union(*(_icd_groups(self.doubts, {}, each) for each in like))
        if not found:
            return found
        return found.difference(*(self.exceptions.get(each, ()) for each in _prefixes(key)))

    def doubt_wording(self, key: Key) -> str | None:
        """What a code that leaves groups open is, such as "a past cancer that may be active"."""
        prefixes = (prefix for each in self._as_icd(key) for prefix in _icd_prefixes(each))
        return next(filter(None, map(self.doubt_wordings.get, prefixes)), None)

    def _as_icd(self, key: Key) -> list[Key]:
        if key[0] == SNOMED and (concept := self.concepts.find(key[1])):
            return [("icd10cm", code.replace(".", "")) for code in concept.meanings]
        return [key]

    def foreign_groups(self, name: str) -> frozenset[str]:
        """Which of COVID-19, pneumonia, pregnancy and hypercapnia a name in any language may be."""
        return self._groups_like(foreign_illness_named(name))

    def possible_groups(self, keys: Iterable[Key]) -> frozenset[str]:
        """The groups that a diagnosis could be in, when `groups` knows none of its codes.

        Its names are read for the illnesses that they mention. Each code is tried in the systems
        whose form it has, because EHRs send ICD-9 as ICD-10, and either under a name of their own.
        """
        found: set[str] = set()
        for system, code in keys:
            if system == TEXT:
                illness = illness_named(code)
                like = illness.sure + illness.perhaps
                found |= self._groups_like(like)
                found.update(*(self.doubted_groups(self.key("icd10cm", each)) for each in like))
            else:
                for other in ("icd10cm", "icd10", "icd9cm", SNOMED):
                    key = other, code_key(other, code)
                    if other == SNOMED or could_be_icd(*key):
                        found.update(self.groups(key) or (), self.doubted_groups(key))
        return frozenset(found)

    def _concept_groups(self, key: Key) -> frozenset[str] | None:
        ours, theirs = self.concepts.find(key[1]), self.diagnoses.get(key)
        listed = [concept for each in self.site_concepts if (concept := each.find(key[1]))]
        if ours is None and not listed:
            return theirs
        found = self._groups_like(ours.meanings if ours else ())
        added = (group for concept in listed for group in concept.meanings)
        return found.difference(self.exceptions.get(key, ())).union(theirs or (), added)

    def _groups_like(self, meanings: Iterable[str]) -> frozenset[str]:
        """Each is an ICD-10-CM code or a group's id."""
        found: set[str] = set()
        for meaning in meanings:
            key = "icd10cm", meaning.replace(".", "")
            is_group = meaning.islower()
            found |= {meaning} if is_group else _icd_groups(self.builtin_diagnoses, {}, key)
        return frozenset(found)

    def drug(self, keys: list[Key]) -> Drug | None:
        """By code, or else by a word of the name: orders read "Levophed 4 mg/250 mL drip"."""
        if any(map(self.is_off, keys)):
            return None
        found = [self.drugs[key] for key in _with_each_word(keys) if key in self.drugs]
        return max(found, key=lambda drug: drug.concentration is not None, default=None)

    def is_other_route(self, keys: list[Key]) -> bool:
        """Whether a route, or a drug's name, shows that the drug does not go into a vein.

        "Epidural infusion" and "lidocaine-epinephrine" do. If any word says intravenous, none does.
        """
        answers = self.answers.get("route", {})
        found = {answers[key] for key in _with_each_word(keys) if key in answers}
        return found == {"other"}

    def stated_support(self, codes: Iterable[Key]) -> str | None:
        """The oxygen support that an Observation's own code states, as "SpO2 on room air" does."""
        return self.answer("oxygen_support", (key for key in codes if key[0] != TEXT))

    def class_setting(self, key: Key) -> str | None:
        """An encounter class's setting. Converters send v2's `I` with no system, or under v3's."""
        system, code = key
        loose = _CLASS_SYSTEMS if not system or system in _CLASS_SYSTEMS else ()
        return self.answer("setting", [key, *((other, code) for other in loose)])

    def inputs_like(self, label: str, units: Collection[str]) -> list[Input]:
        """The inputs that a label names and one of its units fits, the likeliest first."""
        named = (self.inputs[input_id] for input_id in inputs_named(label))
        if not units:  # "Urine" with no unit is its colour, or a culture.
            return [input_ for input_ in named if input_.bare or not input_.conversions]
        return [i for i in named if any(self.conversion(i.id, unit) for unit in units)]

    def input_like(self, keys: list[Key], units: Collection[str]) -> Input | None:
        """The vital sign or laboratory result that an unmapped concept's name and unit suggest.

        A real LOINC code that the tables lack is seldom one of our inputs, so beside one only a
        vital sign's exact name counts.
        """
        if any(self.is_off(key) or key in look_alikes() for key in keys):
            return None
        labels = [code for system, code in keys if system == TEXT]
        named = [input_ for label in labels for input_ in self.inputs_like(label, units)]
        if not units and any("temperature" in inputs_named(label) for label in labels):
            named.append(self.inputs["temperature"])  # Unreadable with no unit, but still one.
        if vital_sign := next((input_ for input_ in named if input_.kind == "bedside"), None):
            return vital_sign
        mentioned = (self.inputs[i] for label in labels for i in inputs_mentioned(label))
        like = [input_ for input_ in named if input_.kind in ("lab", "test")] + [
            input_
            for input_ in mentioned
            if input_.kind == "bedside" and input_.id != "urine_output"
            if any(self.conversion(input_.id, unit) for unit in units)
        ]
        return like[0] if like and not any(map(says_what_it_is, keys)) else None

    def is_off(self, key: Key) -> bool:
        row = self.rows.get((*key, ""))
        return row is not None and row.input == OFF

    def slot(self, row: Row) -> Slot:
        if row.system == ALIAS:
            return ALIAS, system_key(row.code)
        if row.system == UNIT:
            return UNIT, unit_key(row.code), row.input
        return *self.key(row.system, row.code), row.input if self._joins(row) else ""

    def add(self, row: Row) -> None:
        """Takes a valid row. Aliases must come before the rows that use them."""
        slot = self.slot(row)
        self.rows[slot] = row
        self.remembered.clear()
        if row.system == ALIAS:
            self._add_alias(row)
        elif row.system == UNIT:
            self._add_spelling(row)
        elif row.input == OFF:
            self._switch_off((slot[0], slot[1]))
        else:
            self._add_code((slot[0], slot[1]), row)

    def add_builtin_diagnoses(self, rows: Iterable[Row]) -> None:
        """As `add`, but quicker: these thousands of rows are already spelt as keys."""
        none: frozenset[str] = frozenset()
        for row in rows:
            key = row[:2]
            self.rows[row[:3]] = row
            self.diagnoses[key] = self.diagnoses.get(key, none) | {row.input}
        self.builtin_diagnoses = dict(self.diagnoses)

    def _joins(self, row: Row) -> bool:
        """A code can be in many diagnosis groups, and be an answer to many inputs."""
        input_ = self.inputs.get(row.input)
        return (
            bool(row.answer) or row.input == NO_GROUP or bool(input_ and input_.kind == "diagnosis")
        )

    def _add_alias(self, row: Row) -> None:
        key = system_key(row.code)
        name = key if row.input == OFF else self.system(row.input)
        for spelling, known in self.systems.items():
            if known != name and system_key(spelling) == key:
                self.systems[spelling] = name
        self.systems |= {row.code: name, key: name, name: name}
        uris = self.uris.setdefault(name, [row.input] if ":" in row.input else [])
        if row.code not in uris:
            uris.append(row.code)

    def _add_spelling(self, row: Row) -> None:
        input_, spellings = self.inputs[row.input], (row.code, unit_key(row.code))
        for spelling in spellings:
            if row.unit == OFF:
                self.units.pop((input_.id, spelling), None)
            else:
                self.units[input_.id, spelling] = input_.conversions[row.unit]

    def _add_code(self, key: Key, row: Row) -> None:
        input_ = self.inputs.get(row.input)
        if input_ is None or input_.kind == "diagnosis":
            groups = self.diagnoses.get(key, frozenset())
            if row.answer == OFF:
                self.diagnoses[key] = groups - {row.input}
                self.exceptions[key] = self.exceptions.get(key, frozenset()) | {row.input}
            else:
                self.diagnoses[key] = groups | {row.input} if input_ else groups
            return
        uri = self.uris.setdefault(key[0], [row.system.removeprefix(LOCAL)])[0]
        if row.answer == OFF:
            self.answers.get(input_.id, {}).pop(key, None)
        elif row.answer:
            self.answers.setdefault(input_.id, {})[key] = row.answer
        elif input_.kind == "drug":
            self.drugs[key] = Drug(input_.id, float(row.concentration or 0) or None)
        else:
            self.observations[key] = Target(input_, uri, row.code, row.display, row.unit)

    def _switch_off(self, key: Key) -> None:
        """Whatever the code meant, it now means nothing."""
        self.observations.pop(key, None)
        self.drugs.pop(key, None)
        for answers in self.answers.values():
            answers.pop(key, None)
        for input_id in (*self.inputs, NO_GROUP):
            self.rows.pop((*key, input_id), None)
        self.diagnoses[key] = frozenset()
        self.exceptions[key] = frozenset(self.inputs)


def _icd_groups(
    diagnoses: dict[Key, frozenset[str]], exceptions: dict[Key, frozenset[str]], key: Key
) -> frozenset[str]:
    found: frozenset[str] = frozenset()
    for prefix in _icd_prefixes(key):
        if prefix in diagnoses:
            found = found.difference(exceptions.get(prefix, ())) | diagnoses[prefix]
    return found


def _icd_prefixes(key: Key) -> list[Key]:
    """All that an ICD code inherits from: first in the edition that its own extends, if any."""
    system, code = key
    inherited = _prefixes((_EXTENDS[system], code[:LONGEST_ICD_CODE])) if system in _EXTENDS else []
    return inherited + _prefixes((system, code[:LONGEST_ICD_CODE]))


def _prefixes(key: Key) -> list[Key]:
    """Shortest first, and ending with the code itself."""
    system, code = key
    return [(system, code[: length + 1]) for length in range(len(code))]


def _with_each_word(keys: list[Key]) -> list[Key]:
    return keys + [(TEXT, word) for system, text in keys if system == TEXT for word in words(text)]
