"""What the OperationOutcome in the answer to a search means for the part that was searched for.

Epic splits each resource type into sub-types that a site grants one by one, and nearly every answer
says that some were left out: "Client not authorized for Condition - Genomics". That is a gap only
if the sub-type could hold what we were looking for, whether or not other results came.
"""

import re
from collections.abc import Iterable

from cds_service.fhir.parts import MAYBE_WITHHELD, PARTS, WITHHELD
from cds_service.fhir.resources import Issue

ERROR = "the EHR reported an error"
_REFUSALS = frozenset({"suppressed", "forbidden", "security"})
_SIGNED_OUT = frozenset({"login", "expired"})
_CUT_SHORT = frozenset({"incomplete", "too-costly", "timeout", "throttled"})
_EPIC_SUB_TYPE_REFUSED = "59204"
_EPIC_SEARCH_REFUSED = frozenset({"59022", "59203"})
_SUB_TYPE = re.compile(r"not authorized for (\w+) ?[-–] ?([^.]{1,100})", re.IGNORECASE)

# Words in a sub-type's name, and the parts of the chart that it holds. The first match counts.
_SUB_TYPES: dict[str, tuple[str, ...]] = {
    "outside record": (),
    "smartdata": (),
    "genomics": (),
    "dental": (),
    "patient-reported": (),
    "sdoh": (),
    "radiotherapy": (),
    "health concern": (),
    "care plan": (),
    # The problem list and the encounter's diagnoses are where a diagnosis is recorded.
    "infection": (),
    "medical history": (),
    "reason for visit": (),
    "encounter diagnos": ("diagnosis",),
    "problem": ("diagnosis",),
    "vital": ("bedside", "body"),
    "labor and": ("body",),
    "lab": ("lab", "test"),
    "assessment": ("survey",),
}


def failure_in(issues: Iterable[Issue], part: str, has_results: bool) -> str | None:
    """Why the answer is not the whole of this part, if its issues say so."""
    return gravest(_failure(issue, part, has_results) for issue in issues)


def gravest(failures: Iterable[str | None]) -> str | None:
    """The first failure that is certain, or else the first."""
    return min(filter(None, failures), key=lambda each: each == MAYBE_WITHHELD, default=None)


def is_refusal(issue: Issue) -> bool:
    codes = {coding.code for coding in (issue.details and issue.details.coding) or ()}
    by_epic = _EPIC_SUB_TYPE_REFUSED in codes or not codes.isdisjoint(_EPIC_SEARCH_REFUSED)
    # As a mere warning, "not-supported" says only that a parameter was ignored.
    lacks_the_type = issue.code == "not-supported" and issue.severity in ("error", "fatal")
    return by_epic or lacks_the_type or issue.code in _REFUSALS


def _failure(issue: Issue, part: str, has_results: bool) -> str | None:
    is_error = issue.severity in ("error", "fatal")
    if not is_refusal(issue):
        return ERROR if is_error or issue.code in _CUT_SHORT | _SIGNED_OUT else None
    said = f"{issue.diagnostics or ''}. {(issue.details and issue.details.text) or ''}"
    named = _SUB_TYPE.findall(said.casefold())
    resource = PARTS[part].resource.casefold()
    held = [_parts_in(sub_type) for kind, sub_type in named if kind == resource]
    if any(part in parts for parts in held if parts):
        return WITHHELD
    if named and None not in held:
        return None
    # We do not know what was left out. With no results, it may have been all that we asked for.
    if is_error:
        return WITHHELD
    return None if has_results else MAYBE_WITHHELD if named else WITHHELD


def _parts_in(sub_type: str) -> tuple[str, ...] | None:
    """None for a sub-type that we do not know."""
    return next((parts for words, parts in _SUB_TYPES.items() if words in sub_type), None)
