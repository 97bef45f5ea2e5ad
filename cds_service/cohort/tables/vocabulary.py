"""The words that tables use: the roles of columns, and what vocabulary.yaml lists."""

from importlib.resources import files

import msgspec
from msgspec import Struct

from fhir_mappings.builtin import read_yaml

TIMES = ("time", "issued", "arrival", "end", "death_time", "intensive_care_time", "birth_date")
LISTS = ("diagnoses", "prior_diagnoses")
ROLES = (
    *("id", "patient", "input", "value", "unit", "ward", "died", "disposition"),
    *("icd_version", "present_on_admission", *TIMES, *LISTS),
)
"""What a column can mean, besides an input or a condition."""
IGNORE = "ignore"


class Condition(Struct, frozen=True, forbid_unknown_fields=True):
    is_all_of: tuple[str, ...] = ()
    is_part_of: tuple[str, ...] = ()
    includes: tuple[str, ...] = ()
    names: tuple[str, ...] = ()


class Usual(Struct, frozen=True, forbid_unknown_fields=True):
    median: tuple[float, float]
    units: tuple[str, ...] = ()
    input: str | None = None
    extreme_share: float | None = None
    reaches: tuple[float, float] | None = None


class _Known(Struct, frozen=True, forbid_unknown_fields=True):
    conditions: dict[str, Condition]
    usual: dict[str, Usual]
    answers: dict[str, dict[str, str]]
    titles: dict[str, str]


KNOWN = msgspec.convert(read_yaml(files(__package__) / "vocabulary.yaml"), _Known)
