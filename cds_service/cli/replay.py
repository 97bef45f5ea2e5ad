"""`replay`: how often the cards would have fired in past stays, and how early."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from cds_service.cli.cohort_run import Data, Force, Stays, reading_cohort, require_analytics
from cds_service.cli.failure import fail
from cds_service.cli.options import SiteFolder, checked_site
from cds_service.cli.output import require_writable, writing
from cds_service.cli.terminal import printable
from cds_service.cohort.small_groups import SMALLEST_GROUP

if TYPE_CHECKING:
    from cds_service.cohort.replay.metrics import Metrics


def replay(
    data: Data,
    out: Annotated[
        Path,
        typer.Option(metavar="DIR", help="For report.html, metrics.json and the private file."),
    ],
    site: SiteFolder = None,
    compare: Annotated[
        Path | None,
        typer.Option(metavar="DIR", help="A second site folder, to show beside the first."),
    ] = None,
    stays: Stays = None,
    smallest_group: Annotated[
        int, typer.Option(metavar="STAYS", min=1, help="Hide groups with fewer stays than this.")
    ] = SMALLEST_GROUP,
    force: Force = False,
) -> None:
    """Run past stays through the hook's assessment, and report how often cards would fire."""
    require_analytics()
    import msgspec

    from cds_service.cohort.problems import Problems
    from cds_service.cohort.replay import measuring, missed
    from cds_service.cohort.replay.report import cautions, report_html
    from cds_service.cohort.stays import Cohort

    folders = [site, compare] if compare else [site]
    sites, names = [checked_site(folder) for folder in folders], _names(folders)
    report, figures, private = out / "report.html", out / "metrics.json", out / missed.FILE_NAME
    for file in (report, figures, private):
        require_writable(file)
        if file.exists() and not force:
            fail(f"{out} already holds a report. Choose another --out, or add --force.")
    with reading_cohort() as (problems, progress):
        # Each site has its own mappings and time zone, so each reads the data for itself.
        runs = [
            measuring.replay_cohort(Cohort(data, stays), each, name, smallest_group, own, progress)
            for each, name, own in zip(sites, names, (problems, Problems()), strict=False)
        ]
    metrics = runs[0].metrics
    metrics.comparison = measuring.compare(*runs) if compare else None
    rows = [s.missed | {"site": run.metrics.site} for run in runs for s in run.stays if s.missed]
    page = report_html(metrics)
    with writing(report, force) as report_draft, writing(figures, force) as figures_draft:
        report_draft.write_text(page, encoding="utf-8")
        figures_draft.write_bytes(msgspec.json.format(msgspec.json.encode(metrics)) + b"\n")
        with writing(private, force, private=True) as private_draft:
            missed.write_missed(private_draft, rows)
    for run in runs:
        _print_headline(run.metrics)
    for caution in cautions(metrics):
        typer.echo(caution)
    typer.echo(f"Wrote {report} and {figures}.")
    typer.echo(f"{private} lists the stays with an outcome and no alert. It names patients.")


def _names(folders: list[Path | None]) -> list[str]:
    """The report is passed on, so it names a site's folder but not the path to it."""
    names = [folder.resolve().name if folder else "built-in defaults" for folder in folders]
    if len(set(names)) < len(names):
        return [f"{names[0]} (--site)", f"{names[1]} (--compare)"]
    return names


def _print_headline(metrics: "Metrics") -> None:
    from cds_service.cohort.report_page import fixed

    rates = metrics.alerts_per_100_patient_days
    typer.echo(
        f"{printable(metrics.site)}: {metrics.stays:,} stay{'s' * (metrics.stays != 1)}, "
        f"{metrics.patient_days:,.0f} patient-days.\n  New alerts per 100 patient-days: "
        f"{', '.join(f'{fixed(rate, 1)} {indicator}' for indicator, rate in rates.items())}."
    )
    if found := metrics.outcomes["any"].by_level.get("warning_or_critical"):
        ahead = f", a median of {found.lead_hours.median:.1f} h ahead" if found.lead_hours else ""
        typer.echo(
            f"  A warning or critical card came before {found.sensitivity.events:,} of "
            f"{found.sensitivity.of:,} outcomes{ahead}."
        )
