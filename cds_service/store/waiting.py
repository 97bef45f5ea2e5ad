"""Records that were made while the database was down, kept on local disk until it is back.

They wait in a small SQLite file of their own, which only its owner can read, which the workers of
one machine share, and which outlives a restart. Writing one to the database twice does no harm.
"""

from collections.abc import Callable
from pathlib import Path

from msgspec import msgpack
from propcache.api import cached_property
from sqlalchemy import URL, Column, Engine, Integer, LargeBinary, MetaData, Table, event, select
from sqlalchemy.schema import CreateTable

from cds_service.store.engine import file_of, open_engine, state_folder
from cds_service.store.writes import Rows, fingerprint

BATCH = 200
_PAGE_BYTES = 4096
_waiting = Table(
    "waiting",
    MetaData(),
    Column("id", Integer, primary_key=True),
    Column("rows", LargeBinary, nullable=False),
    sqlite_autoincrement=True,
)


def waiting_file(url: URL) -> Path:
    return local_file(url, "waiting")


def local_file(url: URL, purpose: str) -> Path:
    """A file that this machine's workers share. Each database has its own, so that no record can
    reach the wrong one."""
    if file := file_of(url):
        return file.with_name(f"{file.name}-{purpose}")
    name = fingerprint(url.host, url.port, url.database, url.query.get("host"))
    return state_folder() / f"{purpose}-{name[:12]}.db"


class Waiting:
    def __init__(self, file: Path, megabytes: int) -> None:
        self._file, self._pages = file, megabytes * 2**20 // _PAGE_BYTES

    def keep(self, records: list[Rows]) -> None:
        """Adds records to the file. Raises BadStore or SQLAlchemyError if there is no room."""
        with self._engine.begin() as connection:
            connection.execute(_waiting.insert(), [{"rows": msgpack.encode(r)} for r in records])

    def hand_over(self, write: Callable[[list[Rows]], None]) -> int:
        """Gives `write` the oldest few, forgets them if it returns, and says how many they were."""
        if not self._file.exists():
            return 0
        with self._engine.begin() as connection:
            found = connection.execute(select(_waiting).order_by("id").limit(BATCH)).all()
        if found:
            write([msgpack.decode(row.rows) for row in found])
            with self._engine.connect() as connection:
                connection.execute(_waiting.delete().where(_waiting.c.id <= found[-1].id))
                connection.commit()
                # Or the records would stay readable in SQLite's write-ahead log.
                connection.exec_driver_sql("PRAGMA wal_checkpoint(TRUNCATE)").close()
        return len(found)

    def close(self) -> None:
        if "_engine" in vars(self):
            self._engine.dispose()

    @cached_property
    def _engine(self) -> Engine:
        """The file is made only when it is first needed."""
        engine = open_engine(URL.create("sqlite", database=str(self._file)))
        limit = f"PRAGMA max_page_count = {max(self._pages, 16)}"
        event.listen(engine, "connect", lambda connection, _: connection.execute(limit))
        with engine.begin() as connection:
            connection.execute(CreateTable(_waiting, if_not_exists=True))
        return engine
