"""What a diagnosis's name says that it is, by the patterns in data/illnesses.yaml.

"Chronic kidney disease stage 4" reads as N18.5, a code with the same groups. "Kidney disease" reads
as perhaps N18.4, and "Family history of kidney disease" as nothing. Care that is given only for an
illness reads as that illness: "Asthma annual review" is J45.909.
"""

import re
from functools import cache, lru_cache
from typing import Any, NamedTuple
from unicodedata import normalize

from fhir_mappings.data_files import DATA, read_yaml
from fhir_mappings.rows import NO_GROUP
from fhir_mappings.spelling import words

_PERHAPS = "perhaps"
_LONGEST_NAME = 200
_ACCENT = re.compile("[\u0300-\u036f]")
_BRITISH = re.compile(r"a(?=em|esar)|o(?=edem|esoph|ea\b)|(?<=tumo)u|(?<=labo)u|(?<=behavio)u")

Family = list[tuple[re.Pattern[str], list[str]]]
"""Patterns in the order that they are tried, each with its codes."""


class Illness(NamedTuple):
    """ICD-10-CM codes, or the ids of groups that have none."""

    sure: tuple[str, ...] = ()
    perhaps: tuple[str, ...] = ()


@lru_cache(4096)
def illness_named(name: str) -> Illness:
    name = _plain(name)
    sure: list[str] = []
    perhaps: list[str] = []
    for family in _families("history" if _wording("past").match(name) else "families"):
        codes = next((codes for pattern, codes in family if pattern.match(name)), [NO_GROUP])
        if codes[0] == _PERHAPS:
            perhaps += codes[1:]
        elif codes[0] != NO_GROUP:
            sure += codes
    if not (sure or perhaps) or _wording("denied").match(name):
        return Illness()
    if _wording("doubtful").match(name) and not _wording("implied").match(name):
        return Illness((), (*sure, *perhaps))
    return Illness(tuple(sure), tuple(perhaps))


def _plain(name: str) -> str:
    """So that "Sjögren's anaemia" is "sjogren s anemia"."""
    unaccented = _ACCENT.sub("", normalize("NFD", name[:_LONGEST_NAME]))
    return _BRITISH.sub("", " ".join(words(unaccented)))


@cache
def _table() -> Any:
    """Each section is compiled when a name first needs it. Most names need only two."""
    return read_yaml(DATA / "illnesses.yaml")


@cache
def _wording(section: str) -> re.Pattern[str]:
    return _compiled(_table()[section])


@cache
def _families(section: str) -> list[Family]:
    return [
        [(_compiled(text), codes.split()) for line in lines for codes, text in line.items()]
        for lines in _table()[section].values()
    ]


def _compiled(pattern: str) -> re.Pattern[str]:
    """To be matched at the start of a name."""

    def condition(term: str) -> str:
        if term[0] == "!":
            return rf"(?!.*?\b(?:{term[1:]}))"
        return rf"(?=.*?\b(?<!without )(?:{term}))"

    choices = pattern.strip().split(", ")
    # One pass over the name tries all the choices that are a single term.
    single = [choice for choice in choices if " & " not in choice and choice[0] != "!"]
    joined = [choice.split(" & ") for choice in choices if choice not in single]
    alternatives = [["|".join(single)], *joined] if single else joined
    return re.compile("|".join("".join(map(condition, terms)) for terms in alternatives))
