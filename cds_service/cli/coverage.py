"""`coverage`: how much of an export the mappings can read, or what a table's columns mean."""

import gc
from itertools import count
from pathlib import Path
from typing import Annotated

import typer

from cds_service.cli.failure import fail
from cds_service.cli.options import SiteFolder, checked_site
from cds_service.cli.output import require_suffix, writing
from cds_service.cli.terminal import print_json


def coverage(
    data: Annotated[
        list[Path],
        typer.Argument(help="Bulk NDJSON or Bundles, or tables (CSV, xlsx, Parquet), or a folder."),
    ],
    site: SiteFolder = None,
    out: Annotated[
        Path | None,
        typer.Option(help="For the suggestions or the column map. By default, the site folder."),
    ] = None,
    unmapped: Annotated[
        Path | None,
        typer.Option(help="Also write every unmapped code to this .xlsx or .csv file, to fill in."),
    ] = None,
    top: Annotated[int, typer.Option(min=1, help="How many unmapped codes to list.")] = 15,
    json: Annotated[bool, typer.Option("--json", help="Print everything, as JSON.")] = False,
) -> None:
    """Report which inputs an export or a table supplies, and suggest mappings for the rest."""
    from cds_service.cli.coverage_of_tables import cover_tables
    from cds_service.cohort.problems import BadCohort
    from cds_service.cohort.stays import find_tables

    try:
        tables = find_tables(data, every=True)
    except BadCohort as error:
        fail(str(error))
    if not tables:
        _cover_export(data, site, out, unmapped, top, json)
    elif unmapped:
        fail("--unmapped is for FHIR. A table's column map already lists what is not mapped.")
    else:
        cover_tables(tables, checked_site(site), out, json)


def _cover_export(
    data: list[Path],
    site: Path | None,
    out: Path | None,
    unmapped: Path | None,
    top: int,
    json: bool,
) -> None:
    from rich.console import Console
    from rich.progress import Progress

    from cds_service.cli.coverage_tables import print_coverage
    from cds_service.coverage.report import NOTES, summarise
    from cds_service.coverage.tally import Tally
    from cds_service.fhir.documents import find_files, stream_records
    from cds_service.fhir.errors import BadInput
    from fhir_mappings.rows import Row
    from fhir_mappings.sheets import write_sheet

    tally, notes = Tally(checked_site(site)), Console(stderr=True, markup=False, soft_wrap=True)
    for path in filter(None, (out, unmapped)):
        require_suffix(path, ".xlsx", ".csv")
        if site and path.resolve().is_relative_to((site / "mappings").resolve()):
            fail(f"{path} must be reviewed first. Choose a place outside mappings/.")
        if path.exists():
            fail(f"{path} already exists. Choose another name.")
    unread = {}
    try:
        files = find_files(data)
    except BadInput as error:
        fail(str(error))
    gc.set_threshold(20_000)  # At Python's 700, collecting garbage takes a fifth of the time.
    with Progress(console=notes, transient=True, disable=not notes.is_terminal) as progress:
        task = progress.add_task("Reading", total=sum(file.stat().st_size for file in files))
        for file in files:
            try:
                for record in stream_records(file, lambda done: progress.advance(task, done)):
                    tally.add(record)
            except BadInput as error:
                if file in map(Path.resolve, data):
                    fail(f"{file}: {error}")
                notes.print(f"Could not read all of {file}: {error}")  # Such as a manifest.
                unread[str(file)] = str(error)
    tally.finish()
    if not tally.patients:
        fail("The data holds no FHIR R4 resources about any patient.")
    report, suggestions, to_map = summarise(tally)
    if json:
        print_json(report | {"unread": unread})
    else:
        print_coverage(report, top)
    if unmapped:
        with writing(unmapped) as draft:
            write_sheet(draft, (*Row._fields, *NOTES), to_map)
        notes.print(f"Wrote {len(to_map):,} unmapped codes to {unmapped}.")
    if suggestions:
        names = (f"suggestions{f'-{n}' if n > 1 else ''}.xlsx" for n in count(1))
        out = out or next(p for name in names if not (p := (site or Path()) / name).exists())
        with writing(out) as draft:
            write_sheet(draft, (*Row._fields, *NOTES), suggestions)
        notes.print(
            f"Wrote {len(suggestions)} suggestions to {out}. They are guesses, and not in use. "
            "Delete the wrong ones, then move the file into the site's mappings/ folder."
        )
