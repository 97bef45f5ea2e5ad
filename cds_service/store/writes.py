"""The transactions of the running service. Those on a call's path are compiled once."""

import secrets
import sqlite3
import time
from collections.abc import Sequence
from functools import cache
from hashlib import blake2b
from typing import Any, Literal, NamedTuple

import msgspec
from sqlalchemy import (
    ClauseElement,
    Column,
    Connection,
    Delete,
    Dialect,
    Table,
    bindparam,
    delete,
    select,
)
from sqlalchemy.dialects import postgresql, sqlite
from sqlalchemy.exc import DBAPIError

from cds_service.assessment.model import Alert, Assessment
from cds_service.assessment.overrides import Severity, mildest, severity, stay_key, worsened
from cds_service.cards.model import Card
from cds_service.chart.model import HOUR
from cds_service.site.site import Site
from cds_service.store.encode import encode_legend, encode_record
from cds_service.store.record import StoredSeverity
from cds_service.store.tables import (
    app_events,
    cards,
    configurations,
    entries,
    evaluations,
    feedback,
    filings,
    sessions,
    tokens,
    topic_numbers,
)

State = Literal["shown", "snoozed", "silent"]
Rows = dict[str, list[dict[str, Any]]]
"""By table."""
MAX_TEXT = 2000
DELETED_AT_ONCE = 500

_OVERRIDES = (
    select(
        *evaluations.c["tenant", "stay"], *cards.c["topic", "uuid", "severity"], feedback.c.reason
    )
    .join_from(feedback, cards)
    .join(evaluations)
    .where(feedback.c.snoozes == bindparam("viewing"), feedback.c.time > bindparam("since"))
    .order_by(cards.c.evaluation_id, feedback.c.time)
)
_LOWER = cards.update().where(cards.c.uuid == bindparam("card")).values(severity=bindparam("to"))


class Viewing(NamedTuple):
    """Who looked at which patient."""

    client: str
    fhir_server: str | None
    service: str
    user_id: str | None
    patient_id: str

    def as_stored(self) -> "Viewing":
        """Overrides are found by the fingerprint of this form."""
        return self._replace(fhir_server=storable(self.fhir_server), user_id=storable(self.user_id))


class Audited:
    """An assessment and its cards, encoded before the transaction so that it is short."""

    def __init__(
        self,
        site: Site,
        assessment: Assessment,
        worded: Sequence[Card],
        viewing: Viewing,
        hook_instance: str | None,
        tenant: str | None,
        now: float,
    ) -> None:
        viewing = viewing.as_stored()
        self._silent, self._rule = site.settings.silent, site.rulebook.rules.overrides
        self._lookup = {
            "viewing": fingerprint(*viewing),
            "since": now - site.settings.snooze_hours * HOUR,
        }
        self._row = viewing._asdict() | {
            "id": f"{time.time_ns():016x}{secrets.token_hex(6)}",
            "time": now,
            "hook_instance": storable(hook_instance),
            "digest": assessment.digest,
            "record": encode_record(assessment, worded),
            "tenant": storable(tenant),
            "stay": storable(stay_key(assessment)),
        }
        self._cards = [
            (card.uuid, alert, severity(alert, assessment))
            for card, alert in zip(worded, assessment.alerts, strict=True)
        ]

    @property
    def states_without_overrides(self) -> list[State]:
        return ["silent" if self._silent else "shown"] * len(self._cards)

    def write(self, connection: Connection) -> list[State]:
        """Returns what becomes of each card."""
        states = self._states(connection)
        add_row(connection, evaluations, self._row)
        if states:
            add_row(connection, cards, self.rows(states)[cards.name])
        return states

    def rows(self, states: Sequence[State]) -> Rows:
        card_rows = [
            {
                "uuid": uuid,
                "evaluation_id": self._row["id"],
                "topic": alert.topic,
                "state": state,
                "tiers": _json(_tiers(alert)),
                "severity": _stored(now),
                "time": self._row["time"],
            }
            for (uuid, alert, now), state in zip(self._cards, states, strict=True)
        ]
        return {evaluations.name: [self._row], cards.name: card_rows}

    def _states(self, connection: Connection) -> list[State]:
        if self._silent:
            return self.states_without_overrides
        found = _execute(connection, _sql(_OVERRIDES, connection.dialect), self._lookup)
        whose = self._row["tenant"], self._row["stay"]
        newest = {topic: rest for tenant, stay, topic, *rest in found if (tenant, stay) == whose}
        current: dict[str, Severity] = {alert.topic: now for _, alert, now in self._cards}
        snoozed = set()
        # In one order, so that two replicas cannot deadlock.
        for topic, (uuid, stored, reason) in sorted(newest.items()):
            held = msgspec.json.decode(stored, type=StoredSeverity)
            then = Severity(held.levels, held.dangerous, held.readings)
            now = current.get(topic, Severity())
            if not worsened(then, now, reason, self._rule):
                snoozed.add(topic)
                if (lowest := mildest(then, now)) != then:
                    change = {"card": uuid, "to": _stored(lowest)}
                    _execute(connection, _sql(_LOWER, connection.dialect), change)
        return ["snoozed" if alert.topic in snoozed else "shown" for _, alert, _ in self._cards]


def claim_token(connection: Connection, token: str, expires: float) -> bool:
    """Marks a token as used. Returns False if any worker has seen it before."""
    return add_row(connection, tokens, {"fingerprint": token, "expires": expires})


def configuration_rows(site: Site) -> Rows:
    return {configurations.name: [{"digest": site.digest, "legend": encode_legend(site)}]}


def add_late(connection: Connection, records: Sequence[Rows]) -> None:
    """Rows that are already there stay, as when a write that we gave up on did succeed."""
    for table in (configurations, evaluations, cards):
        if rows := [row for record in records for row in record.get(table.name, ())]:
            add_row(connection, table, rows)
    # That write may have found an override, which the clinician's card did not wait for.
    shown = [
        row["uuid"] for r in records for row in r.get(cards.name, ()) if row["state"] == "shown"
    ]
    if shown:
        connection.execute(
            cards.update()
            .where(cards.c.uuid.in_(shown), cards.c.state == "snoozed")
            .values(state="shown")
        )


def delete_expired(connection: Connection, oldest_record: float, now: float) -> None:
    """A few at a time, so that calls do not wait. Cards and feedback go with their evaluation."""
    for key, dated_by, before in (
        (evaluations.c.id, evaluations.c.time, oldest_record),
        (tokens.c.fingerprint, tokens.c.expires, now),
        (topic_numbers.c.id, topic_numbers.c.time, oldest_record),
        (sessions.c.id, sessions.c.expires, now),
        (entries.c.id, entries.c.entered, oldest_record),
        (filings.c.id, filings.c.time, oldest_record),
        (app_events.c.id, app_events.c.time, oldest_record),
    ):
        connection.execute(_deletion(key, dated_by), {"before": before, "most": DELETED_AT_ONCE})


@cache
def _deletion(key: Column[Any], dated_by: Column[Any]) -> Delete:
    some = select(key).where(dated_by < bindparam("before")).limit(bindparam("most"))
    return delete(key.table).where(key.in_(some.with_for_update(skip_locked=True)))


def fingerprint(*parts: object) -> str:
    return blake2b(msgspec.json.encode(parts), digest_size=16).hexdigest()


def _tiers(alert: Alert) -> dict[str, str]:
    """For the firing rates: each finding's indicator and each score's tier, the lead first."""
    findings: dict[str, str] = {finding.id: finding.indicator for finding in alert.findings}
    scores = {
        r.definition.id: r.tier
        or ("unsettled" if r.unsettled else "withheld" if r.tiers else "no tiers")
        for r in alert.results
    }
    return (findings | scores if alert.finding_leads else scores | findings) or {
        "none": "not assessed"
    }


def _stored(held: Severity) -> str:
    return _json(StoredSeverity(held.levels, held.dangerous, held.readings))


def add_row(
    connection: Connection, table: Table, rows: dict[str, Any] | list[dict[str, Any]]
) -> bool:
    """Inserts one row or several. Returns False if all were already there."""
    return bool(_execute(connection, _insert(table, connection.dialect), rows).rowcount)


def execute_compiled(
    connection: Connection, statement: ClauseElement, values: dict[str, Any]
) -> Any:
    """For a statement that is built once, and run on every call."""
    return _execute(connection, _sql(statement, connection.dialect), values)


def _execute(connection: Connection, sql: str, rows: dict[str, Any] | list[dict[str, Any]]) -> Any:
    """SQLAlchemy's own work on a statement costs more than SQLite's, so that one is called bare."""
    driver = connection.connection.dbapi_connection
    if not isinstance(driver, sqlite3.Connection):
        return connection.exec_driver_sql(sql, rows)
    try:
        return (
            driver.executemany(sql, rows) if isinstance(rows, list) else driver.execute(sql, rows)
        )
    except sqlite3.Error as error:
        raise DBAPIError.instance(sql, None, error, sqlite3.Error) from error


@cache
def _insert(table: Table, dialect: Dialect) -> str:
    statement = sqlite.insert(table) if dialect.name == "sqlite" else postgresql.insert(table)
    return _sql(statement.inline().on_conflict_do_nothing(), dialect)


@cache
def _sql(statement: ClauseElement, dialect: Dialect) -> str:
    return str(statement.compile(dialect=dialect))


def _json(value: object) -> str:
    return msgspec.json.encode(value).decode()


def storable(sent: str | None) -> str | None:
    """Text cut to a length that we store, and without NUL, which PostgreSQL refuses."""
    return sent and sent[:MAX_TEXT].replace("\0", "\ufffd")
