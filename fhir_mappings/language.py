"""Whether words are English, the only language that our rules for names and reports can read.

A rule that finds no illness in "Sprained ankle" has read it. One that finds none in "Hartfalen"
has not, and must not take it for harmless. General language detectors need a sentence, and a name
is two or three words of mostly Latin. So a text is English if we know enough of its words.
"""

import re
from collections.abc import Container
from functools import cache
from unicodedata import normalize

from fhir_mappings.data_files import DATA, read_yaml
from fhir_mappings.spelling import words

_ACCENT = re.compile("[\u0300-\u036f]")
_BRITISH = re.compile(r"a(?=em|esar)|o(?=edem|esoph|ea\b)|(?<=tumo)u|(?<=labo)u|(?<=behavio)u")
_SHORTEST_WORD = 3
"""Shorter ones, such as "de" and "in", are in many languages."""
_ONLY_ENGLISH = re.compile(
    r"\b(of|with|without|and|the|due|caused|disease|disorder|finding|left|right)\b", re.IGNORECASE
)
_SHORT_WORDS = frozenset(
    words("an as at be by co ct do ex gi go if ii in is it iv no of on or qt re rh so st to up vi")
)
"""In a name, any other word of two letters is foreign, or an abbreviation such as "HF"."""
_NEVER_LAST = frozenset(words("an as at be by do if is it of or so to"))
"""At the end of a name these are abbreviations, even in lower case."""
_ABBREVIATION = re.compile(r"(?<![\w(-])[A-Z]{2,5}\b(?! - )")
"""Not one that is also spelt out, as in "IBS - Irritable bowel" or "Irritable bowel (IBS)"."""
_LONGEST_ABBREVIATION = 4
"""In a name that is all capitals, a longer word is taken for an ordinary one."""
_LATIN_ADJECTIVE = re.compile(r"\w{3}(ica|icu[ms]|osa|osu[ms]|igna|ata|iva|aca|a[lr]is)$")
_IBERIAN_WORD = re.compile(r"\b\w*?[áíóúñãõ]\w*", re.IGNORECASE)
_IN_ANOTHER_SCRIPT = re.compile(r"[^\W\d_\u0000-\u024f\u1e00-\u1eff]{2}")
_ONLY_IN_AN_ENGLISH_REPORT = re.compile(
    r"\b(lungs?|clear|unremarkable|opacit(y|ies)|normal (study|chest|exam|limits)"
    r"|wnl|pna|ggos?|airspace|unlikely"
    r"|no (acute|active|evidence|infiltrates?|consolidation|pneumonia))\b",
    re.IGNORECASE,
)
_ENOUGH_OF_A_REPORT = 1000
"""Characters, counted from its end, because its start is a header of names and numbers."""


def plain_words(text: str) -> str:
    """So that "Sjögren's anaemia" is "sjogren s anemia"."""
    return _BRITISH.sub("", " ".join(words(_ACCENT.sub("", normalize("NFD", text)))))


def long_words(text: str) -> list[str]:
    return [w for w in plain_words(text).split() if w.isalpha() and len(w) >= _SHORTEST_WORD]


def is_english_name(name: str) -> bool:
    """A short name must have no word that we do not know, since that word may be the illness.

    That also catches a misspelling such as "Hypothroidism". A long name may have a rare word. Some
    words are in the English lists by chance, and do not count as known:

        "Severe AS"            an abbreviation that happens to spell a word
        "Struma maligna"       a Latin adjective, which English has only in "lentigo maligna"
        "Fibrosis hepática"    an accent of Spanish or Portuguese
    """
    if _has_unknown_abbreviation(name):
        return False
    foreign = {*long_words(" ".join(_IBERIAN_WORD.findall(normalize("NFC", name))))}
    foreign |= {word for word in long_words(name) if _LATIN_ADJECTIVE.search(word)} - _own("nouns")
    return _is_mostly_known(name, foreign)


def _has_unknown_abbreviation(name: str) -> bool:
    found = plain_words(name).split()
    if not _SHORT_WORDS.issuperset(w for w in found if len(w) == 2 and w.isalpha()):
        return True
    if found and found[-1] in _NEVER_LAST:
        return True
    # Capitals say nothing where an EHR writes whole names in them.
    telling = not name.isupper() or len(name.strip()) <= _LONGEST_ABBREVIATION
    in_capitals = map(str.lower, _ABBREVIATION.findall(name)) if telling else ()
    return not _own("abbreviations").issuperset(in_capitals)


def is_english_word(word: str) -> bool:
    return plain_words(word) in _english()


def is_in_latin_letters(name: str) -> bool:
    """Whether it has no word in another script. A single letter, as in "µg", is no word."""
    return not _IN_ANOTHER_SCRIPT.search(name)


def is_english_report(text: str) -> bool:
    """A signature or a disclaimer can have more words that we do not know than the findings do."""
    end = text[-_ENOUGH_OF_A_REPORT:]
    return bool(_ONLY_IN_AN_ENGLISH_REPORT.search(text)) or _is_mostly_known(end)


def _is_mostly_known(text: str, foreign: Container[str] = ()) -> bool:
    found, english = long_words(text), _english()
    known = sum(w in english and w not in foreign for w in found) / len(found) if found else 0
    return known > 3 / 4 or (known > 1 / 2 and bool(_ONLY_ENGLISH.search(text)))


@cache
def _english() -> frozenset[str]:
    generated = (DATA / "english.csv").read_text(encoding="utf-8").split()
    return _own("also").union(generated) - _own("not")


@cache
def _own(section: str) -> frozenset[str]:
    return frozenset(read_yaml(DATA / "english.yaml")[section].split())
