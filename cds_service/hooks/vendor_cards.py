"""Adapts finished cards to what one vendor's EHR accepts.

Oracle Health documents no departure from the specification, so only Epic's cards change. This runs
after the audit record is written, so our own overrides stay keyed by the plain topic.
"""

import secrets
from collections.abc import Mapping
from typing import Any

from msgspec.structs import replace

from cds_service.cards.model import Card, Suggestion

LOINC = "http://loinc.org"
ORDER_CATEGORIES = "http://terminology.hl7.org/CodeSystem/medicationrequest-category"
"""Epic's own examples use these for a ServiceRequest too."""


def for_epic(cards: list[Card], numbers: Mapping[str, int] | None, in_hospital: bool) -> list[Card]:
    """`numbers` are by topic (see store/topic_numbers.py), or None if the database is down."""
    return [_for_epic(card, _topic_code(card, numbers), in_hospital) for card in cards]


def epic_topic_code(topic: str, indicator: str) -> str:
    """Such as `deteriorationCritical`: Epic takes only letters and digits."""
    return topic + indicator.capitalize()


def _topic_code(card: Card, numbers: Mapping[str, int] | None) -> str:
    """Epic hides a card whose code has been overridden, so a worse card needs a code of its own."""
    topic = card.source.topic.code
    code = epic_topic_code(topic, card.indicator)
    if numbers is None:  # As with our own overrides, an outage hides nothing.
        return f"{code}X{secrets.token_hex(4)}"
    number = numbers.get(topic, 1)
    return f"{code}{number}" if number > 1 else code


def _for_epic(card: Card, code: str, in_hospital: bool) -> Card:
    topic = replace(card.source.topic, code=code)
    orders = tuple(filter(None, (_epic_order(each, in_hospital) for each in card.suggestions)))
    return replace(
        card,
        source=replace(card.source, topic=topic),
        suggestions=orders,
        selection_behavior=card.selection_behavior if orders else None,
    )


def _epic_order(suggestion: Suggestion, in_hospital: bool) -> Suggestion | None:
    """None for what Epic cannot create: a RiskAssessment, or an order for a LOINC result code."""
    [action] = suggestion.actions
    order = action.resource
    if order["resourceType"] != "ServiceRequest":
        return None
    codings = [each for each in order["code"].get("coding", ()) if each.get("system") != LOINC]
    if not codings:
        return None
    category = {"system": ORDER_CATEGORIES, "code": "inpatient" if in_hospital else "outpatient"}
    needed: dict[str, Any] = {
        "code": order["code"] | {"coding": codings},
        "category": [{"coding": [category]}],
    }
    return replace(suggestion, actions=(replace(action, resource=order | needed),))
