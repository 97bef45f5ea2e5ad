"""Answers and context that clinicians enter in the app, and what became of filing them.

Nothing is changed in place except to mark it withdrawn, so past cards can still be explained.
"""

from collections.abc import Iterable, Sequence
from itertools import chain
from typing import Literal

from sqlalchemy import Connection, bindparam, select

from cds_service.chart.entries import Entry
from cds_service.store.tables import entries, filings
from cds_service.store.writes import add_row, execute_compiled

MAX_FORMER_IDS = 100
Filing = Literal["unknown", "taken", "refused"]
"""`unknown` is a write that has had no clear answer, and may or may not be in the chart."""

_STANDING = (
    select(*entries.c[Entry.__struct_fields__])
    .where(
        entries.c.patient_id == bindparam("patient"), entries.c.fhir_server == bindparam("server")
    )
    .where(entries.c.withdrawn.is_(None))
)


def server_key(server: str) -> str:
    """One spelling of a FHIR server's address, since patient ids are unique only within a
    server. It treats localhost and 127.0.0.1 as the same."""
    return server.replace("://localhost:", "://127.0.0.1:")


def standing(
    connection: Connection, server: str, patient_id: str, former_ids: Sequence[str] = ()
) -> list[Entry]:
    """A patient's entries that are not withdrawn, in the order entered. Every hook call reads this.

    An entry stays under the id with which it was made, and follows a merge through `former_ids`.
    site/merges.py says which of those are surely the patient's.
    """
    ids = patient_id, *former_ids[:MAX_FORMER_IDS]
    whose = ({"server": server_key(server), "patient": each} for each in ids)
    found = (execute_compiled(connection, _STANDING, each) for each in whose)
    return in_order([Entry(*row) for row in rows] for rows in found)


def in_order(lists: Iterable[Iterable[Entry]]) -> list[Entry]:
    return sorted(chain.from_iterable(lists), key=lambda entry: entry.entered)


def add(connection: Connection, server: str, entry: Entry) -> bool:
    """False if it is already there, as after a double tap."""
    row = {name: getattr(entry, name) for name in Entry.__struct_fields__}
    row |= {"fhir_server": server_key(server), "withdrawn": None}
    return add_row(connection, entries, row)


def withdraw(connection: Connection, entry_id: str, now: float) -> bool:
    """False if it had been withdrawn already."""
    change = entries.update().where(entries.c.id == entry_id, entries.c.withdrawn.is_(None))
    return bool(connection.execute(change.values(withdrawn=now)).rowcount)


def begin_filing(connection: Connection, id_: str, now: float) -> bool:
    """False if it is, or may be, in the chart already. Only a refused write is sent again."""
    again = filings.update().where(filings.c.id == id_, filings.c.result == "refused")
    return add_row(connection, filings, {"id": id_, "time": now, "result": "unknown"}) or bool(
        connection.execute(again.values(result="unknown", time=now)).rowcount
    )


def end_filing(connection: Connection, id_: str, result: Filing) -> None:
    connection.execute(filings.update().where(filings.c.id == id_).values(result=result))


def filing_results(connection: Connection, ids: list[str]) -> dict[str, Filing]:
    found = connection.execute(select(filings.c.id, filings.c.result).where(filings.c.id.in_(ids)))
    return {row.id: row.result for row in found}
