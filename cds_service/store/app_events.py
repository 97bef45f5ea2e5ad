"""The app's audit trail: who signed in, looked at which patient, and changed what."""

from collections.abc import Sequence
from datetime import UTC, datetime
from typing import Any, Literal, NamedTuple

from sqlalchemy import Connection, select

from cds_service.store.tables import app_events

Action = Literal[
    "sign-in", "sign-out", "refused", "view", "view-in-ward", "enter", "withdraw", "file"
]


class Event(NamedTuple):
    time: float
    client: str
    fhir_server: str
    user_id: str | None
    patient_id: str | None
    action: Action
    detail: str | None = None


def add(connection: Connection, events: Sequence[Event]) -> None:
    if events:
        connection.execute(app_events.insert(), [event._asdict() for event in events])


def add_numbered(connection: Connection, events: Sequence[Event]) -> list[int]:
    """Gives each event's number."""
    insert = app_events.insert().returning(app_events.c.id, sort_by_parameter_order=True)
    rows = [event._asdict() for event in events]
    return list(connection.scalars(insert, rows)) if rows else []


def patient_in_ward(connection: Connection, number: int, server: str, user_id: str) -> str | None:
    """The patient whom this user saw as that row of a ward list."""
    row = {"id": number, "action": "view-in-ward", "fhir_server": server, "user_id": user_id}
    patient_id: str | None = connection.scalar(select(app_events.c.patient_id).filter_by(**row))
    return patient_id


def find(
    connection: Connection, patient_id: str | None, user_id: str | None, since: float
) -> list[dict[str, Any]]:
    wanted = select(*app_events.c[Event._fields]).where(app_events.c.time >= since)
    if patient_id:
        wanted = wanted.where(app_events.c.patient_id == patient_id)
    if user_id:
        wanted = wanted.where(app_events.c.user_id == user_id)
    return [
        {**row, "time": datetime.fromtimestamp(row["time"], UTC).isoformat(timespec="seconds")}
        for row in connection.execute(wanted.order_by(app_events.c.id)).mappings()
    ]
