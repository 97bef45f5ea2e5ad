"""A feedback request, in the specification's form or Epic's."""

from collections.abc import Iterator
from contextlib import suppress
from datetime import datetime
from typing import Annotated, Any, Literal, NamedTuple
from uuid import UUID

import msgspec
from msgspec import Meta, Raw, Struct

from cds_service.fhir.decode import DECODE_ERRORS
from cds_service.fhir.errors import BadInput
from cds_service.store.feedback import Feedback

MAX_ITEMS = 1000
MAX_SUGGESTIONS = 10


class _Reason(Struct):
    code: str | None = None


class _Override(Struct, rename="camel"):
    reason: _Reason | None = None
    user_comment: str | None = None
    extension: Any = None
    """Where Epic puts a reason that the hospital built there."""


class _Accepted(Struct):
    id: str


class _Item(Struct, rename="camel"):
    card: UUID
    outcome: Literal["accepted", "overridden"]
    outcome_timestamp: str | None = None
    accepted_suggestions: Annotated[list[_Accepted], Meta(max_length=MAX_SUGGESTIONS)] | None = None
    override_reason: _Override | None = None
    override_reasons: _Override | None = None
    """Epic's spelling. It is one object all the same."""


class _Batch(Struct):
    feedback: Annotated[list[Raw], Meta(max_length=MAX_ITEMS)]


class Parsed(NamedTuple):
    items: list[Feedback]
    """One for each accepted suggestion or override."""
    malformed: list[dict[str, int | str]]
    """The index of each item that could not be read, and why."""


def parse_feedback(body: bytes | bytearray) -> Parsed:
    """A malformed item costs only itself. Raises BadInput if there is no other."""
    try:
        batch = msgspec.json.decode(body, type=_Batch)
    except (*DECODE_ERRORS, RecursionError) as error:
        raise BadInput(f"The body is not valid feedback: {error}") from error
    parsed = Parsed([], [])
    for index, raw in enumerate(batch.feedback):
        try:
            parsed.items.extend(_flatten(msgspec.json.decode(raw, type=_Item)))
        except (*DECODE_ERRORS, RecursionError) as error:
            parsed.malformed.append({"index": index, "detail": str(error)[:200]})
    if parsed.malformed and not parsed.items:
        raise BadInput(f"The body is not valid feedback: {parsed.malformed[0]['detail']}")
    return parsed


def _flatten(item: _Item) -> list[Feedback]:
    plain = Feedback(str(item.card), item.outcome, _time(item.outcome_timestamp))
    if item.outcome == "accepted":
        accepted = item.accepted_suggestions or ()
        return [plain._replace(suggestion=each.id.lower()) for each in accepted] or [plain]
    override = item.override_reason or item.override_reasons or _Override()
    reason = override.reason.code if override.reason else None
    reason = reason or ": ".join(dict.fromkeys(_words(override.extension))) or None
    return [plain._replace(reason=reason, comment=override.user_comment)]


def _words(extension: Any) -> Iterator[str]:
    """The codes and names in an extension of any shape, without its addresses."""
    if isinstance(extension, dict):
        extension = [value for key, value in extension.items() if key not in ("system", "url")]
    if isinstance(extension, list):
        yield from (word for value in extension for word in _words(value))
    elif extension is not None:
        yield str(extension)


def _time(text: str | None) -> float | None:
    """Feedback whose time is unclear is still kept, and is timed by its arrival."""
    with suppress(ValueError):
        time = datetime.fromisoformat(text or "")
        return time.timestamp() if time.tzinfo else None
    return None
