"""Adapts finished cards to what one vendor's EHR accepts.

Oracle Health documents no departure from the specification, so only Epic's cards change. This runs
after the audit record is written, so our own overrides stay keyed by the plain topic.
"""

from typing import Any

from msgspec.structs import replace

from cds_service.assessment.model import Assessment
from cds_service.assessment.overrides import severity, stay_key
from cds_service.cards.model import Card, Suggestion
from cds_service.fhir.connections import Ehr
from cds_service.store.writes import fingerprint

HASH_LENGTH = 12
LOINC = "http://loinc.org"
ORDER_CATEGORIES = "http://terminology.hl7.org/CodeSystem/medicationrequest-category"
"""Epic's own examples use these for a ServiceRequest too."""


def for_ehr(cards: list[Card], ehr: Ehr, assessment: Assessment) -> list[Card]:
    return [_for_epic(card, assessment) for card in cards] if ehr == "epic" else cards


def epic_topic_prefix(topic: str, indicator: str) -> str:
    """Such as `deteriorationCritical`: Epic takes only letters and digits."""
    return topic + indicator.capitalize()


def _epic_topic_code(card: Card, assessment: Assessment) -> str:
    """The prefix, and a hash of all by which one card can be worse than another.

    Epic ties an override to this code, and hides later cards that have it. So the code stays the
    same only while the card rests on the same readings. Once it does not, our own rules for
    overrides decide whether the card is shown.
    """
    topic = card.source.topic.code
    alert = next(alert for alert in assessment.alerts if alert.topic == topic)
    now = severity(alert, assessment)
    levels, dangerous = sorted(now.levels.items()), sorted(now.dangerous.items())
    content = fingerprint(stay_key(assessment), levels, dangerous, sorted(now.readings))
    return epic_topic_prefix(topic, card.indicator) + content[:HASH_LENGTH]


def _for_epic(card: Card, assessment: Assessment) -> Card:
    topic = replace(card.source.topic, code=_epic_topic_code(card, assessment))
    in_hospital = assessment.stay.may_be_in_hospital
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
