"""Conditions to diagnoses."""

from functools import partial
from itertools import chain
from math import inf
from typing import NamedTuple

from cds_service.chart.episodes import ACUTE
from cds_service.chart.from_fhir.guesses import coded_name, fits_its_system, written_names
from cds_service.chart.from_fhir.memo import Memo
from cds_service.chart.from_fhir.reader import MODIFIED, VOID, Reader, plain, texts
from cds_service.chart.gaps import ANY_TIME
from cds_service.chart.model import Bounds, Diagnosis
from cds_service.chart.phrases import alternatives
from cds_service.fhir.resources import Concept, Condition, Encounter, Period, Reference
from cds_service.pacing import paced
from fhir_mappings.language import is_english_name
from fhir_mappings.spelling import SNOMED, TEXT

UNCONFIRMED = frozenset({"unconfirmed", "provisional", "differential"})
OVER = frozenset({"inactive", "remission", "resolved"})
UNMAPPED_LIST = 5
"""This many diagnoses, none in a known system, are a list that we cannot read, not a clean one."""
MOST_GUESSES = 500
"""Reading a name is slow. Past this many different ones, an unknown diagnosis may be anything."""
NO_PROBLEMS = "NO-KNOWN-PROBLEMS"
"""How the International Patient Summary says that a problem list is empty."""
UNCLASSIFIED = "no table knows its code"
_EPISODES = ACUTE | {"pregnancy"}
"""The groups that count only for a time, and so need a date."""
_NEED_EVIDENCE = _EPISODES | {"pregnancy_end", "postpartum", "hypercapnic_failure"}
"""The groups that decide which scores run. To doubt them for an ingrown toenail raises a card."""
_Statuses = tuple[Reference | None, str | None, Concept | None, Concept | None]


class _Standing(NamedTuple):
    """What a Condition's subject and statuses say."""

    refusal: str | None
    confirmed: bool
    resolved: float | None


def read_conditions(reader: Reader) -> None:
    """Call after the encounters, which date the Conditions that have no date of their own."""
    chart, span = reader.chart, reader.span
    starts = {visit.id: visit.start for visit in reversed(chart.visits)}
    classified: Memo[Concept | None, tuple[frozenset[str] | None, str, frozenset[str]]]
    classified = Memo(partial(reader.meaning, _classify_with_doubts))
    standings: Memo[_Statuses, _Standing] = Memo(lambda said: _standing(reader, *said))
    guesses: dict[Concept | None, frozenset[str]] = {}

    def might_be(concept: Concept | None) -> frozenset[str]:
        if concept not in guesses and len(guesses) > MOST_GUESSES:
            concept = None
        if concept not in guesses:
            guesses[concept] = reader.meaning(possible_groups, concept)
        return guesses[concept]

    for each in paced(reader.record.of(Condition)):
        said = each.subject, each.status, each.verificationStatus, each.clinicalStatus
        refusal, confirmed, resolved = standings[said]
        recorded = span(each.recordedDate) if each.recordedDate else None
        dated = span(each.onsetDateTime or _either_end(each.onsetPeriod)) or recorded
        groups, code, undecided = classified[each.code]
        if dated is None:
            start = starts.get(reader.record.id_of(each.encounter, Encounter) or "")
            dated = None if start is None else (start, start)
        if groups is None:
            undecided = might_be(each.code)
        if refusal or each.modifierExtension:
            hidden = undecided.union(groups or ())
            reader.set_aside(each.source, refusal or MODIFIED, hidden, dated or ANY_TIME)
            continue
        if not dated and groups and resolved is None and (hidden := groups & _EPISODES):
            reason = "no date, so it may or may not be active"
            reader.set_aside(each.source, reason, hidden, _until_abated(reader, each))
        if undecided and (hidden := undecided if confirmed else undecided & ACUTE):
            _note_open_question(reader, each, hidden, dated or ANY_TIME, groups is not None)
        known = dated[0] if dated else -inf
        if recorded and recorded[0] > known:
            known = recorded[0]
        if each.abatementDateTime or each.abatementPeriod:
            abated = span(each.abatementDateTime or _either_end(each.abatementPeriod))
            resolved = abated[0] if abated else resolved
        chart.diagnoses.append(Diagnosis(groups, dated, known, confirmed, resolved, code))
    mapped = any(d.groups is not None or d.code.startswith("snomed|") for d in chart.diagnoses)
    if not mapped and len({diagnosis.code for diagnosis in chart.diagnoses}) >= UNMAPPED_LIST:
        chart.gaps.setdefault("diagnosis", "none is in a code system that is mapped")


def _note_open_question(
    reader: Reader, condition: Condition, groups: frozenset[str], times: Bounds, known: bool
) -> None:
    """A gap in these groups, which names the diagnosis so that a clinician can judge it."""
    concept, reason = condition.code, UNCLASSIFIED
    if known:
        reason = reader.meaning(_what_is_undecided, concept, tuple(sorted(groups)))
    reader.set_aside(condition.source, reason, groups, times, coded_name(concept), undecided=known)


def _what_is_undecided(reader: Reader, concept: Concept | None, groups: tuple[str, ...]) -> str:
    mappings = reader.mappings
    doubted = (
        k for k in reader.codes(concept) if not mappings.doubted_groups(k).isdisjoint(groups)
    )
    if wording := next(filter(None, map(mappings.doubt_wording, doubted)), None):
        return wording
    return f"a broad code that may mean {alternatives(mappings.inputs[g] for g in groups)}"


def all_groups(reader: Reader) -> frozenset[str]:
    inputs = reader.mappings.inputs.values()
    return frozenset(i.id for i in inputs if i.kind == "diagnosis" and not i.derived)


def hidden_groups(reader: Reader, concept: Concept | None) -> frozenset[str]:
    """All the groups that a Condition with this code would have counted for, or left open."""
    groups, _, undecided = _classify_with_doubts(reader, concept)
    return possible_groups(reader, concept) if groups is None else groups | undecided


def possible_groups(reader: Reader, concept: Concept | None) -> frozenset[str]:
    """The groups that a diagnosis could be in, when no table knows its codes.

    A name never counts as present. Patterns cannot tell "Malignant catatonia" or "Sister with
    breast cancer" from a cancer. For a SNOMED CT concept that our list lacks:

        "Kidney disease"    the groups of renal disease
        "Sprained ankle"    none: we read the name, and it is no illness that a score counts
        "Hartfalen"         every comorbidity, since we cannot read Dutch
        no name             every group, with pregnancy and COVID-19
    """
    mappings, codes = reader.mappings, reader.codes(concept)
    suggested = mappings.possible_groups(chain(codes, ((TEXT, name) for name in texts(concept))))
    for system, code in codes:
        # A local code such as 5523 has ICD-9's form by chance.
        may_be_icd = "icd" in system or not code.isdigit()
        others = (SNOMED, "icd10", "icd9cm") if may_be_icd else (SNOMED,)
        misfiled = any(mappings.groups(mappings.key(other, code)) is not None for other in others)
        if misfiled or code == NO_PROBLEMS:
            return suggested
    if not (names := written_names(concept)):
        return all_groups(reader)
    comorbidities = all_groups(reader) - _NEED_EVIDENCE
    if not any(map(is_english_name, names)):
        return comorbidities.union(suggested, *map(mappings.foreign_groups, names))
    # A local code's name may be a label, such as "Other", for something that we cannot see.
    is_a_concept = any(key[0] == SNOMED and fits_its_system(key) for key in codes)
    return suggested if suggested or is_a_concept or not codes else comorbidities


def _until_abated(reader: Reader, condition: Condition) -> Bounds:
    abated = reader.span(condition.abatementDateTime or _either_end(condition.abatementPeriod))
    return -inf, abated[1] if abated else inf


def _either_end(period: Period | None) -> str | None:
    return (period.start or period.end) if period else None


def _standing(
    reader: Reader,
    subject: Reference | None,
    status: str | None,
    verification: Concept | None,
    clinical: Concept | None,
) -> _Standing:
    statuses = _statuses(verification)
    refusal = reader.screen(min(statuses & VOID, default=status), subject)
    return _Standing(
        refusal, not statuses & UNCONFIRMED, -inf if _statuses(clinical) & OVER else None
    )


def classify(reader: Reader, concept: Concept | None) -> tuple[frozenset[str] | None, str]:
    """The groups of all its codings, and something that tells it from other diagnoses."""
    codes = reader.codes(concept)
    keys = reader.keys(concept) if "diagnosis" in reader.mappings.text_kinds else codes
    found = [groups for key in keys if (groups := reader.mappings.groups(key)) is not None]
    name = "|".join(codes[0]) if codes else "".join(texts(concept)[:1])
    return frozenset().union(*found) if found else None, name


def _classify_with_doubts(
    reader: Reader, concept: Concept | None
) -> tuple[frozenset[str] | None, str, frozenset[str]]:
    """Also the further groups that it may be in: those that a code such as a history of cancer
    leaves open, and, if all its known codes are bare ICD categories, those of the codes below."""
    groups, name = classify(reader, concept)
    mappings = reader.mappings
    known = [key for key in reader.codes(concept) if mappings.groups(key) is not None]
    narrower = list(map(mappings.narrower_groups, paced(known)))
    undecided = frozenset[str]().union(*narrower) if all(narrower) else frozenset()
    undecided = (undecided - _NEED_EVIDENCE).union(*map(mappings.doubted_groups, paced(known)))
    return groups, name, undecided.difference(groups or ())


def _statuses(concept: Concept | None) -> frozenset[str]:
    if concept is None:
        return frozenset()
    words = [concept.text, *(coding.code for coding in concept.coding or ())]
    return frozenset(plain(word).replace(" ", "-") for word in paced(words))
