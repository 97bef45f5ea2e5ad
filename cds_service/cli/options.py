"""The options that several commands take."""

import time
from datetime import timedelta
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from cds_service.cli.failure import fail

if TYPE_CHECKING:
    from cds_service.site.site import Site

SITE_VARIABLE = "CDS_SITE"
SiteFolder = Annotated[
    Path | None,
    typer.Option("--site", metavar="DIR", envvar=SITE_VARIABLE, help="The hospital's folder."),
]
AsJson = Annotated[bool, typer.Option("--json", help="Print JSON.")]
LastDays = Annotated[
    int | None, typer.Option(min=1, max=36_500, help="Only the last so many days.")
]


def start_of(last_days: int | None) -> float:
    """The instant that --days reaches back to."""
    return time.time() - timedelta(last_days).total_seconds() if last_days else 0


def checked_site(folder: Path | None) -> "Site":
    """Ends the command if the site has any problem."""
    from cds_service.site.folder import BadSite, load_site

    try:
        return load_site(folder)
    except BadSite as bad:
        count = len(bad.problems)
        where = folder or "the environment"
        fail(f"{count} problem{'s' * (count > 1)} in {where}:\n{bad}")
