"""Entering and withdrawing answers and context. Each change commits with its audit event."""

import asyncio
from collections.abc import Mapping
from typing import Literal, NamedTuple

from sqlalchemy import Connection

from cds_service.app.errors import Refused
from cds_service.app.questions import can_be_answered, typed_value
from cds_service.app.team_context import settings_of
from cds_service.app.visit import Case, Visit
from cds_service.chart.entries import CONTEXT, USUAL, Entry
from cds_service.chart.phrases import number
from cds_service.site.merges import merged_with
from cds_service.store import app_events, entries
from cds_service.store.entries_copy import SPREAD_SECONDS
from cds_service.store.writes import fingerprint


class Message(NamedTuple):
    """What the page says of the last tap."""

    tone: Literal["done", "warning", "critical"]
    text: str
    to_confirm: dict[str, str] | None = None


async def enter(visit: Visit, case: Case, form: Mapping[str, str]) -> Message:
    """Each drawing of a page has its own `once`, so a double tap makes the same entry twice."""
    site, user, input_id = visit.parts.site, visit.session.user, form.get("input", "")
    if input_id in CONTEXT:
        value = await _context_value(visit, case, input_id, form)
    elif input_id in site.mappings.inputs and can_be_answered(site.mappings.inputs[input_id]):
        value = typed_value(site, site.mappings.inputs[input_id], form)
    else:
        raise Refused(422, "Nothing was saved", "That is not something that can be entered.")
    entry_id = fingerprint(visit.id, form.get("once"), case.patient_id, input_id, value)
    # A past chart is scored at its last reading, which the answer has to follow.
    time = case.at if case.live else case.at + 1
    server, author = visit.registration.server, (user.reference, user.name)
    whose = case.patient_id, merged_with(case.held.record, case.patient_id, server)
    entry = Entry(entry_id, input_id, value, time, visit.parts.clock(), *author, *whose)

    def write(connection: Connection) -> None:
        if entries.add(connection, server, entry):
            app_events.add(connection, [visit.event("enter", case.patient_id, said(entry))])

    await visit.parts.store.run(write)
    # What may be alarming is called saved only once it would outlast an outage on every worker.
    if input_id not in CONTEXT and value not in site.mappings.inputs[input_id].levels[:1]:
        await asyncio.sleep(SPREAD_SECONDS)
    return Message("done", "Saved. Everyone's next card will use it.")


async def withdraw(visit: Visit, case: Case, form: Mapping[str, str]) -> Message:
    """Anyone who may open the patient may withdraw: nobody should be stuck with a silenced alarm.

    Undoing context also undoes what it replaced, which would otherwise come back unasked.
    """
    now = visit.parts.clock()

    def write(connection: Connection) -> bool:
        standing = visit.standing(case, connection)
        chosen = next((entry for entry in standing if entry.id == form.get("entry")), None)
        if chosen is None:
            return False
        for entry in standing[: standing.index(chosen) + 1]:
            replaced = entry.setting == chosen.setting and entry.input in CONTEXT
            if (entry is chosen or replaced) and entries.withdraw(connection, entry.id, now):
                app_events.add(connection, [visit.event("withdraw", case.patient_id, said(entry))])
        return (
            entries.filing_results(connection, [chosen.id]).get(chosen.id, "refused") != "refused"
        )

    was_filed = await visit.parts.store.run(write)
    await asyncio.sleep(SPREAD_SECONDS)  # Else an outage could bring back a wrong "Alert".
    if was_filed:
        advice = "It was also sent to the chart, where it still counts until you correct it there."
        return Message("warning", f"Withdrawn here. {advice}")
    return Message("done", "Withdrawn. Cards no longer use it.")


def said(entry: Entry) -> str:
    return f"{entry.input}={entry.value}"


async def _context_value(visit: Visit, case: Case, input_id: str, form: Mapping[str, str]) -> str:
    site = visit.parts.site
    setting = next((each for each in settings_of(site) if input_id in each.inputs), None)
    if setting is None:
        raise Refused(422, "Nothing was saved", "This site does not use that context.")
    title, wanted = f"{setting.title} was not saved", (input_id, form.get("value"))
    choice = next((each for each in setting.choices if each[:2] == wanted), None)
    if (choice is None or choice.quietens) and not visit.session.user.may_quieten:
        await visit.audit("refused", case.patient_id, f"may not set {input_id}")
        raise Refused(403, title, "This site lets only some clinicians set it.")
    if case.stay.arrival is None:
        raise Refused(409, title, "It lasts for one stay, and no current stay could be read.")
    if choice:
        return choice.value
    if (field := setting.number) is None or field.input != input_id:
        raise Refused(422, title, "Choose one of the answers.")
    out_of_range = Refused(
        422, title, f"Enter a number from {number(field.least)} to {number(field.most)}."
    )
    try:
        value = typed_value(site, site.mappings.inputs[USUAL[input_id]], form)
    except Refused:
        raise out_of_range from None
    if not field.least <= float(value) <= field.most:
        raise out_of_range
    return value
