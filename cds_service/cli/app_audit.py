"""`app-audit`: who saw and changed what in the SMART app."""

from typing import Annotated

import typer

from cds_service.cli.database import read_database
from cds_service.cli.options import AsJson, LastDays, SiteFolder, start_of
from cds_service.cli.terminal import print_json, printable


def app_audit(
    patient: Annotated[str | None, typer.Option(metavar="ID", help="Only this patient.")] = None,
    user: Annotated[str | None, typer.Option(metavar="ID", help="Only this practitioner.")] = None,
    days: LastDays = None,
    json: AsJson = False,
    site: SiteFolder = None,
) -> None:
    """List the SMART app's sign-ins, views, answers and changes."""
    from cds_service.store.app_events import find

    since = start_of(days)
    patient_id = patient and patient.removeprefix("Patient/")
    user_id = f"Practitioner/{user}" if user and "/" not in user else user
    events = read_database(site, lambda c: find(c, patient_id, user_id, since)) or []
    if json:
        return print_json(events)
    for event in events:
        parts = (event[key] or "-" for key in ("time", "user_id", "action", "patient_id", "detail"))
        typer.echo(printable("  ".join(parts)))
    if not events:
        typer.echo("Nothing like that is recorded.")
    return None
