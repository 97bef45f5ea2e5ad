"""Counts how often a patient's card has become worse, for an EHR that keeps overrides itself.

Epic hides any card whose topic code has been overridden, and need not tell us. So a card keeps its
number while the patient is no worse than on any card that had that number, and then takes the next.
The number is the patient's and not the user's, since Epic can apply one user's override to all.

    systolic pressure   78   76   60   62   (no card)   78
    number               1    1    2    2                3
"""

from collections.abc import Collection

import msgspec
from sqlalchemy import Connection, bindparam, select

from cds_service.assessment.model import Assessment
from cds_service.assessment.overrides import Severity, mildest_of_all, severity, stay_key, worsened
from cds_service.assessment.rules import OverrideRule
from cds_service.store.tables import cards, feedback, topic_numbers
from cds_service.store.writes import Viewing, add_row, execute_compiled, fingerprint


class _Number(msgspec.Struct):
    """This is a stored format."""

    number: int
    since: float
    stay: str
    levels: dict[str, float]
    dangerous: dict[str, float]
    """With `levels`, the mildest that the patient has been since then."""


_Numbers = dict[str, dict[str, _Number]]
"""By topic, and then by indicator."""

_ROW = topic_numbers.update().where(topic_numbers.c.id == bindparam("patient"))
# An update, so that it also holds the row against other workers.
_TAKE = _ROW.values(time=bindparam("now")).returning(topic_numbers.c.numbers)
_KEEP = _ROW.values(numbers=bindparam("to"))
_OVERRIDDEN = (
    select(cards.c.uuid)
    .join_from(feedback, cards)
    .where(feedback.c.snoozes == bindparam("viewing"), cards.c.topic == bindparam("topic"))
    .where(cards.c.time >= bindparam("since"))
)


def advance(
    connection: Connection,
    viewing: Viewing,
    tenant: str | None,
    assessment: Assessment,
    shown: Collection[str],
    rule: OverrideRule,
    now: float,
) -> dict[str, int]:
    """Each card's number, by topic. It must see every call, since one with no card is a recovery.

    `shown` are the topics that no override holds back. `now` is no later than the cards' own time.
    """
    patient = fingerprint(viewing.client, tenant, viewing.service, viewing.patient_id)
    if assessment.alerts:
        add_row(connection, topic_numbers, {"id": patient, "time": now, "numbers": "{}"})
    rows = execute_compiled(connection, _TAKE, {"patient": patient, "now": now}).fetchall()
    if not rows:
        return {}
    held, stay = msgspec.json.decode(rows[0][0], type=_Numbers), stay_key(assessment)
    current: dict[str, Severity] = {a.topic: severity(a, assessment) for a in assessment.alerts}
    numbers: dict[str, int] = {}
    for alert in assessment.alerts:
        topic, own = alert.topic, held.setdefault(alert.topic, {})
        last, state = own.get(alert.indicator), current[topic]
        if (
            last is None
            or last.stay != stay
            or worsened(Severity(last.levels, last.dangerous), state, None, rule)
            # Our own rules have ended an override, as when a reading that was called wrong recurs.
            or (topic in shown and _was_overridden(connection, viewing, topic, last.since))
        ):
            number = last.number + 1 if last else 1
            own[alert.indicator] = _Number(number, now, stay, state.levels, state.dangerous)
        numbers[topic] = own[alert.indicator].number
    for name, own in held.items():
        for each in own.values():
            then = Severity(each.levels, each.dangerous)
            lowest = mildest_of_all(then, current.get(name, Severity()))
            each.levels, each.dangerous = lowest.levels, lowest.dangerous
    if (changed := msgspec.json.encode(held).decode()) != rows[0][0]:
        execute_compiled(connection, _KEEP, {"patient": patient, "to": changed})
    return numbers


def _was_overridden(connection: Connection, viewing: Viewing, topic: str, since: float) -> bool:
    values = {"viewing": fingerprint(*viewing.as_stored()), "topic": topic, "since": since}
    return bool(execute_compiled(connection, _OVERRIDDEN, values).fetchall())
