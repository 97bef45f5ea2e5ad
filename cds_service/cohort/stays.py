"""The one way in to a cohort: its stays, from a FHIR export or from tables alike.

`read_stays` gives them one by one. `map_stays` does some work on each, on all cores:

    def count_readings(site: Site) -> Callable[[CohortStay], int]: ...

    counts = map_stays(count_readings, Cohort([Path("export")]), site, problems)
"""

import pickle
from collections.abc import Callable, Iterator
from contextlib import closing, suppress
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Generic, Protocol, TypeVar

from cds_service.cohort.export import export_chunks
from cds_service.cohort.problems import BadCohort, Problems
from cds_service.cohort.progress import Progress, silent
from cds_service.cohort.stay import CohortStay
from cds_service.cohort.tables.files import SUFFIXES
from cds_service.cohort.tables.reading import table_chunks
from cds_service.cohort.workers import spread
from cds_service.fhir.documents import find_files
from cds_service.fhir.errors import BadInput
from cds_service.site.folder import load_site
from cds_service.site.site import Site

R = TypeVar("R")
Prepare = Callable[[Site], Callable[[CohortStay], R]]
"""Is called once in each process, and gives the work to do on each stay."""

LARGE_COHORT = 4 * 2**20
"""Bytes on disk. So much is sure to need the workers."""
NO_STAYS = (
    "The data holds no stays. A table needs a row for each, and an export needs its "
    "emergency and inpatient Encounters."
)


@dataclass(frozen=True)
class Cohort:
    """The files that a command was given."""

    data: list[Path]
    stays: Path | None = None
    """The table with one row for each stay of the timed tables."""

    @property
    def paths(self) -> list[Path]:
        return [*self.data, self.stays] if self.stays else self.data

    @property
    def size(self) -> int:
        """Bytes on disk, not counting folders within folders."""
        files = (file for path in self.paths for file in (path, *path.glob("*")))
        return sum(file.stat().st_size for file in files if file.is_file())


class Chunk(Protocol):
    """Some of a cohort, in a form that is cheap to hand to another process."""

    def stays(self, site: Site, problems: Problems) -> Iterator[CohortStay]: ...


def read_stays(
    cohort: Cohort, site: Site, problems: Problems, progress: Progress = silent
) -> Iterator[CohortStay]:
    """In this process. Raises BadCohort."""
    for chunk in _chunks(cohort, site, problems, progress):
        yield from chunk.stays(site, problems)


def map_stays(
    prepare: Prepare[R], cohort: Cohort, site: Site, problems: Problems, progress: Progress = silent
) -> Iterator[R]:
    """The work's result for each stay, in order. Raises BadCohort, also if there are no stays.

    `prepare` and the results go between processes, so they must pickle: `prepare` is a class, a
    function of a module, or a `functools.partial` of one.
    """
    job, empty = _Job(prepare, site), True
    chunks = _chunks(cohort, site, problems, progress)
    with closing(spread(job, chunks, many=cohort.size >= LARGE_COHORT)) as done:
        for results, found in done:
            problems.merge(found)
            empty = empty and not results
            yield from results
    if empty:
        raise BadCohort(NO_STAYS)


class _Job(Generic[R]):
    def __init__(self, prepare: Prepare[R], site: Site) -> None:
        self.prepare, self.site, self.work = prepare, site, prepare(site)

    def __reduce__(self) -> tuple[object, ...]:
        """A worker loads the site and prepares the work for itself, once."""
        return _job_in_worker, (pickle.dumps(self.prepare), self.site.folder, self.site.digest)

    def __call__(self, chunk: Chunk) -> tuple[list[R], Problems]:
        problems = Problems()
        return list(map(self.work, chunk.stays(self.site, problems))), problems


@cache
def _job_in_worker(prepare: bytes, folder: Path | None, digest: str) -> _Job[object]:
    site = load_site(folder)
    if site.digest != digest:
        raise BadCohort("The site folder changed during the run. Run it again.")
    return _Job(pickle.loads(prepare), site)


def _chunks(cohort: Cohort, site: Site, problems: Problems, progress: Progress) -> Iterator[Chunk]:
    if tables := find_tables(cohort.data, cohort.stays):
        return table_chunks(tables, cohort.stays, site, problems, progress)
    if cohort.stays:
        raise BadCohort("--stays goes with timed tables. An export has its own Encounters.")
    return export_chunks(cohort.data, problems, progress)


def find_tables(data: list[Path], stays: Path | None = None, every: bool = False) -> list[Path]:
    """Empty for an export.

    A folder with no FHIR in it stands for its one table. With a table of stays, or with `every`,
    it stands for all of its tables.
    """
    found = [_tables_at(path, every or stays is not None) for path in data]
    if any(found) and not all(found):
        raise BadCohort("Give either cohort tables or a FHIR export, not both.")
    if stays and (stays.is_dir() or not _tables_at(stays, every)):
        raise BadCohort(f"{stays}: --stays must be a CSV, xlsx or Parquet file.")
    tables = {table.resolve(): table for each in found for table in each}
    if stays and tables.pop(stays.resolve(), None) and not tables:
        raise BadCohort("Give the timed tables as well as --stays.")
    return list(tables.values())


def _tables_at(path: Path, every: bool) -> list[Path]:
    if not path.exists():
        raise BadCohort(f"{path}: No such file.")
    if not path.is_dir():
        if path.suffix.lower() in (".xls", ".ods"):
            raise BadCohort(f"{path}: save it as xlsx or CSV first.")
        return [path] if path.name.lower().endswith(SUFFIXES) else []
    with suppress(BadInput):
        find_files([path])
        return []
    suffixes = tuple({*SUFFIXES} - {".txt"})  # In a folder, that is more likely a note.
    tables = sorted(p for p in path.glob("[!.~]*") if p.name.lower().endswith(suffixes))
    if len(tables) > 1 and not every:
        fix = "Name the cohort's or, if they are timed tables, give --stays."
        raise BadCohort(f"{path} holds {len(tables)} tables. {fix}")
    return tables
