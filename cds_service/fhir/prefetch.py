"""What a call's prefetch holds, and which searches it leaves open."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from datetime import UTC
from itertools import groupby
from urllib.parse import urlsplit

from msgspec import Raw

from cds_service.fhir.decode import MAX_MALFORMED, Page
from cds_service.fhir.errors import TooLarge, Unavailable
from cds_service.fhir.notices import gravest
from cds_service.fhir.parts import (
    MAYBE_WITHHELD,
    NEWEST_HOURS,
    NOT_SUPPLIED,
    PARTS,
    STANDING_GAPS,
    UNMAPPED,
    WITHHELD,
)
from cds_service.fhir.record import Record
from cds_service.fhir.resources import AnyResource, Observation
from cds_service.fhir.searches import Search
from cds_service.fhir.times import parse_time

MAX_KEYS = 200
CUT_SHORT = "only some pages came"

# A report that we could not read may be the only positive test, and such a row the newest pulse.
_MAY_HOLD = {"test_report": "test", UNMAPPED: "bedside"}
# For empty values under keys that an analyst chose: nothing else says what they are.
_KEY_HINTS = {
    "Condition": ("condition", "problem", "diagnosis", "diagnoses"),
    "Encounter": ("encounter", "visit"),
    "Observation": ("obs", "vital", "lab"),
    "Procedure": ("procedure",),
    "MedicationAdministration": ("medication",),
    "DiagnosticReport": ("report",),
}


@dataclass
class Progress:
    """How far one search has got."""

    search: Search
    failure: str | None = None
    """Why it is not complete."""
    answered: bool = False
    """At least one page of it was read."""
    has_results: bool = False
    to_fetch: bool = False
    next_link: str | None = None
    former_id: str | None = None
    """The id to search under, if it is that of a record that was merged into the patient's."""


def read_prefetch(
    prefetch: Mapping[str, Raw | AnyResource | None],
    searches: Sequence[Search],
    record: Record,
    patient_id: str,
    cannot_fetch: str | None,
) -> list[Progress]:
    """Reads every value into the record, whatever its key.

    `cannot_fetch` says why the FHIR server cannot be asked for the rest, if it cannot.
    """
    if len(prefetch) > MAX_KEYS:
        raise TooLarge(f"The prefetch has more than {MAX_KEYS} keys.")
    pages, rows, observations = {}, {}, record.of(Observation)
    for key, value in prefetch.items():
        before = len(observations)
        pages[key] = Page(record, MAX_MALFORMED).read(value)
        rows[key] = slice(before, len(observations))
    ours = {search.key for search in searches}
    others = [(_kinds(key, page), page) for key, page in pages.items() if key not in ours]
    # An analyst may have typed in more numbered keys than a part's codes now need.
    numbered = defaultdict(list)
    for key in [key for key in pages if key not in ours]:
        numbered[_unnumbered(key)].append(pages[key])
    parts_sent = {search.part for search in searches if search.key in pages}
    progress = []
    for search in searches:
        if search.part == "patient" and record.patient(patient_id):
            state = Progress(search, answered=True)
        elif search.key in pages:
            state = _answered_by(search, [pages[search.key], *numbered.get(search.key, ())])
            is_cut = search.part == UNMAPPED and state.failure == CUT_SHORT
            if is_cut and _hours_newest_first(observations[rows[search.key]]) > NEWEST_HOURS[0]:
                state.failure, state.to_fetch = None, False  # Only the newest are needed.
        else:
            # An unexplained failure under another key could have been this search.
            related = [p for kinds, p in others if search.resource in kinds]
            related += [p for kinds, p in others if not kinds and p.failure(search.part)]
            state = _left_out(search, related, search.part in parts_sent, cannot_fetch)
        state.to_fetch = state.to_fetch and not cannot_fetch
        progress.append(state)
    if by_category := rows.get(PARTS[UNMAPPED].key):
        _drop_copies(observations, by_category)
    return progress


def _drop_copies(observations: list[Observation], rows: slice) -> None:
    """Most vital signs come both by code and by category, and are quicker to read once."""
    if doubtful := observations[rows]:
        others = {each.id: each for each in observations[: rows.start] + observations[rows.stop :]}
        observations[rows] = [each for each in doubtful if others.get(each.id) != each]


def settle(progress: Sequence[Progress], record: Record, patient_id: str) -> None:
    """Notes in the record what stayed unread. Raises if nothing can be scored without it."""
    record.require_r4()
    record.gaps.clear()
    record.of_one_patient = True
    with_results = {state.search.part for state in progress if state.has_results}
    for state in progress:
        if state.failure == MAYBE_WITHHELD and state.search.part in with_results:
            continue
        if state.failure:
            note_gap(record, state.search.part, state.failure)
    if record.patient(patient_id) is None:
        cause = record.gaps.get("patient", "no readable Patient with that id was sent")
        raise Unavailable(f"The Patient in context.patientId could not be read: {cause}.")


def note_gap(record: Record, part: str, failure: str) -> None:
    if failure in (WITHHELD, MAYBE_WITHHELD) and PARTS[part].optional:
        failure = NOT_SUPPLIED
    if failure not in STANDING_GAPS:
        part = _MAY_HOLD.get(part, part)
    # Of several searches for one part, one that went wrong is the one to name.
    if record.gaps.get(part, NOT_SUPPLIED) in STANDING_GAPS:
        record.gaps[part] = failure


def require_observations(progress: Sequence[Progress]) -> None:
    states = [state for state in progress if state.search.resource == "Observation"]
    if states and not any(state.answered for state in states):
        raise Unavailable(f"No Observations could be read: {states[0].failure}.")


def _answered_by(search: Search, pages: list[Page]) -> Progress:
    if len(pages) == 1 and pages[0].is_whole:  # The usual case, to which nothing below would add.
        return Progress(search, None, True, bool(pages[0].kinds))
    failures = [page.failure(search.part) for page in pages]
    has_results = any(page.kinds for page in pages)
    if PARTS[search.part].optional and all(map(_lacks_the_search, pages)):
        return Progress(search, NOT_SUPPLIED)
    state = Progress(search, gravest(failures), has_results or not all(failures), has_results)
    link = next((page.links["next"] for page in pages if "next" in page.links), None)
    if state.failure and (state.failure != MAYBE_WITHHELD or not has_results):
        # Its later pages still count. A new search reads them, and meets any failure that lasts.
        state.to_fetch = bool(link)
    elif link or any(page.is_short for page in pages):
        state.failure, state.to_fetch, state.next_link = CUT_SHORT, True, link
    return state


def _hours_newest_first(page: list[Observation]) -> float:
    """How many hours a page covers, if the EHR has plainly sorted it by date as asked. Else 0.

    Epic sorts by flowsheet row and only then by date, so there no code comes back after another.
    """
    written = (each.effectiveDateTime for each in page if each.effectiveDateTime)
    times = [time for each in written if (time := parse_time(each, UTC))]
    runs = [code for code, _ in groupby(each.code for each in page)]
    is_sorted = times and times == sorted(times, reverse=True) and len(set(runs)) < len(runs)
    return (times[0] - times[-1]) / 3600 if is_sorted else 0


def _lacks_the_search(page: Page) -> bool:
    """What a 400 or a 404 looks like in a prefetch. Every call would meet the same."""
    codes = {issue.code for issue in page.issues}
    return not page.is_bundle and bool(codes) and codes <= {"invalid", "not-found"}


def _left_out(
    search: Search, related: list[Page], partly_sent: bool, cannot_fetch: str | None
) -> Progress:
    """Other keys may hold some of a search, so it is fetched. Failing that, they stand in."""
    stand_in = _answered_by(search, related) if related else None
    if not cannot_fetch:
        answered = stand_in is not None and stand_in.answered
        return Progress(search, "not fetched", answered, to_fetch=True)
    # The searches by code have brought the vital signs, or else have a gap of their own.
    if stand_in and search.part != UNMAPPED:
        return stand_in
    if PARTS[search.part].optional and not partly_sent:
        return Progress(search, NOT_SUPPLIED)
    return Progress(search, f"not in the prefetch, and {cannot_fetch}")


def _unnumbered(key: str) -> str:
    return key.rstrip("0123456789")


def _kinds(key: str, page: Page) -> set[str]:
    if page.kinds:
        return page.kinds
    try:
        searched = urlsplit(page.links.get("self", "")).path.rpartition("/")[2]
    except ValueError:
        searched = ""
    if searched in _KEY_HINTS:
        return {searched}
    return {kind for kind, hints in _KEY_HINTS.items() if any(h in key.lower() for h in hints)}
