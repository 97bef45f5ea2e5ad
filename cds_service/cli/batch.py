"""`batch`: every score for every stay of a cohort."""

from pathlib import Path
from typing import Annotated

import typer

from cds_service.cli.cohort_run import Data, Force, Stays, reading_cohort, require_analytics
from cds_service.cli.failure import fail
from cds_service.cli.options import SiteFolder, checked_site
from cds_service.cli.output import require_writable, writing


def batch(
    data: Data,
    out: Annotated[Path, typer.Option(metavar="FILE", help="A .csv or .parquet file.")],
    stays: Stays = None,
    site: SiteFolder = None,
    force: Force = False,
) -> None:
    """Score every stay in a FHIR bulk export or in cohort tables."""
    require_analytics()
    from cds_service.cohort.batch_file import SUFFIXES, write_batch
    from cds_service.cohort.scoring import score_cohort
    from cds_service.cohort.stays import Cohort

    if out.suffix.lower() not in SUFFIXES:
        fail(f"--out must end in {' or '.join(SUFFIXES)}.")
    cohort = Cohort(data, stays)
    if out.resolve() in map(Path.resolve, cohort.paths):
        fail(f"{out} is the cohort itself. Choose another --out.")
    require_writable(out)
    loaded = checked_site(site)
    with writing(out, force, private=True) as draft, reading_cohort() as (problems, progress):
        count = write_batch(draft, score_cohort(cohort, loaded, problems, progress), loaded)
    typer.echo(f"Wrote {count:,} stay{'s' * (count != 1)} to {out}.")
