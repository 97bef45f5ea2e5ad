"""A temporary database, in which data that is larger than memory is regrouped by patient."""

import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager

from cds_service.cohort.problems import BadCohort

# Large pages take fewer reads and writes. The cache size is in KiB.
_SETTINGS = "PRAGMA page_size = 65536; PRAGMA journal_mode = OFF; PRAGMA cache_size = -65536;"


@contextmanager
def scratch_database(schema: str) -> Iterator[sqlite3.Connection]:
    """Raises BadCohort if the disk is full."""
    try:
        # Given no name, SQLite keeps a private file that goes with the process, however it ends.
        with closing(sqlite3.connect("")) as database:
            database.executescript(_SETTINGS + schema)
            yield database
    except sqlite3.OperationalError as error:
        fix = "Set TMPDIR to a folder with twice as much room as the unzipped data."
        raise BadCohort(f"The temporary file failed: {error}. {fix}") from error
