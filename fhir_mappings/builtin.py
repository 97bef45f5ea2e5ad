"""Loads the tables that ship in data/."""

from collections.abc import Iterable, Iterator
from zlib import crc32

import msgspec

from fhir_mappings.concepts import ConceptList
from fhir_mappings.data_files import DATA, read_table
from fhir_mappings.data_files import read_yaml as read_yaml
from fhir_mappings.inputs import Input
from fhir_mappings.mappings import Mappings
from fhir_mappings.rows import ALIAS, UNIT, Row


def load_mappings(derived: Iterable[Input] = ()) -> Mappings:
    """`derived` are further inputs, which the caller works out from those that are charted."""
    mappings = Mappings(_inputs() | {input_.id: input_ for input_ in derived})
    for row in _rows(mappings.inputs):
        mappings.add(row)
    for uris in mappings.uris.values():
        del uris[1:]  # Searching under every known alias would multiply each template.
    mappings.add_builtin_diagnoses(_diagnosis_rows())
    for system, code, groups, _, wording in read_table(DATA / "icd-doubts.csv"):
        mappings.doubts[system, code] = frozenset(groups.split())
        mappings.doubt_wordings[system, code] = wording
    lines = (DATA / "snomed.csv").read_bytes().partition(b"\n")[2]
    checksum = crc32(lines)
    for name in ("illnesses.yaml", "icd-doubts.csv", "english.csv", "english.yaml"):
        checksum = crc32((DATA / name).read_bytes(), checksum)
    mappings.concepts = ConceptList(lines, f"{checksum:08x}")
    return mappings


def _inputs() -> dict[str, Input]:
    inputs = {
        input_id: msgspec.convert({"id": input_id, **entry}, Input)
        for input_id, entry in read_yaml(DATA / "inputs.yaml").items()
    }
    for group, name in read_table(DATA / "groups.csv"):
        inputs[group] = Input(group, name, "diagnosis", levels=("absent", "present"))
    return inputs


def _rows(inputs: dict[str, Input]) -> Iterator[Row]:
    for alias, system in read_table(DATA / "systems.csv"):
        yield Row(ALIAS, alias, system)
    spellings = read_yaml(DATA / "spellings.yaml")
    for input_ in inputs.values():
        for unit in input_.conversions:
            yield from (Row(UNIT, s, input_.id, unit) for s in (*spellings.get(unit, ()), unit))
    for system, code, input_id, unit, display in read_table(DATA / "observations.csv"):
        yield Row(system, code, input_id, unit, display=display)
    for input_id, system, code, answer, display in read_table(DATA / "answers.csv"):
        yield Row(system, code, input_id, answer=answer, display=display)
    for system, code, input_id, strength, display in read_table(DATA / "drugs.csv"):
        yield Row(system, code, input_id, concentration=strength, display=display)


def _diagnosis_rows() -> Iterator[Row]:
    for table in sorted((DATA / "diagnoses").iterdir(), key=lambda file: file.name):
        for system, code, groups, display in read_table(table):
            for group in groups.split():
                yield Row(system, code, group, "", "", "", display)
