"""The database as a worker uses it: a failure costs one short wait, and then none until it ends."""

import asyncio
import logging
import time
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager, suppress
from functools import partial

from anyio import to_thread
from sqlalchemy import URL, Connection

from cds_service.chart.model import DAY
from cds_service.operations import metrics
from cds_service.operations.logs import log
from cds_service.site.site import Site
from cds_service.store import schema, writes
from cds_service.store.engine import POSTGRESQL_CONNECTIONS, cause, file_of, open_engine, place
from cds_service.store.entries_copy import EntriesCopy
from cds_service.store.errors import FAILURES, StoreDown
from cds_service.store.runners import Inline, T, Threaded, Work, in_thread, transact
from cds_service.store.tokens import LocalTokens
from cds_service.store.waiting import BATCH, Waiting, local_file, waiting_file

UPKEEP_EVERY = 1.0
UPKEEP_SECONDS = 5.0
MIGRATION_SECONDS = 3600.0


class Store:
    def __init__(self, url: URL, site: Site, clock: Callable[[], float] = time.time) -> None:
        self.up: bool | None = None
        self.catching_up = False
        """The database is back, but records that waited for it are still being written."""
        self._site, self._clock = site, clock
        self._engine = open_engine(url)
        self._runner = Inline(self._engine) if file_of(url) else Threaded(self._engine)
        self._turns = asyncio.Semaphore(POSTGRESQL_CONNECTIONS)
        self._one_large = asyncio.Lock()
        self._waiting = Waiting(waiting_file(url), site.settings.audit.waiting_megabytes)
        self._legend_waits = False
        self._tokens = LocalTokens(local_file(url, "tokens"), site.settings.audit.timeout_seconds)
        self.entries_copy = EntriesCopy(self._engine, clock)

    async def run(self, work: Work[T]) -> T:
        """Returns once the work is committed. Raises StoreDown.

        Time spent queueing behind this worker's other calls is not held against the database.
        """
        async with self._turns:
            if not self.up:
                raise StoreDown
            try:
                return await self._runner.run(work, self._site.settings.audit.timeout_seconds)
            except FAILURES as error:
                self._went_down(error)
                raise StoreDown from error

    async def run_large(self, work: Work[T]) -> T:
        """For work that may take a while. One runs at a time, and its failure is only its own."""
        async with self._one_large:
            if not self.up:
                raise StoreDown
            try:
                return await in_thread(self._engine, work, UPKEEP_SECONDS)
            except FAILURES as error:
                raise StoreDown from error

    async def claim_token(self, token: str, expires: float) -> bool:
        """Marks a token as used, and returns False if it was used before.

        This machine's own file is asked first. The database is asked if that fails, or if it is
        PostgreSQL, which knows of other machines. Raises StoreDown if some worker that we could
        not ask may have seen the token.
        """
        is_first_here = await self._tokens.claim(token, expires)
        only_here = self._engine.name == "sqlite"
        if is_first_here is False or (is_first_here and only_here):
            return is_first_here
        is_first = await self.run(partial(writes.claim_token, token=token, expires=expires))
        if is_first and only_here:  # The file alone holds the tokens from before it failed.
            raise StoreDown
        return is_first

    async def record(self, audited: writes.Audited) -> list[writes.State]:
        """What becomes of each card. Raises StoreDown only if the record could not even wait."""
        with suppress(StoreDown):
            return await self.run(audited.write)
        states = audited.states_without_overrides
        # A record is explained by its site's legend, which the database may never have been given.
        legend = [] if self._legend_waits else [writes.configuration_rows(self._site)]
        try:
            await to_thread.run_sync(self._waiting.keep, [*legend, audited.rows(states)])
        except FAILURES as error:
            raise StoreDown from error
        self._legend_waits = True
        metrics.AUDIT_DELAYED.inc()
        return states

    @asynccontextmanager
    async def running(self) -> AsyncIterator[None]:
        tried = asyncio.Event()
        upkeep = asyncio.create_task(self._keep_up(tried))
        with suppress(TimeoutError):
            await asyncio.wait_for(tried.wait(), UPKEEP_SECONDS)
        tasks = [upkeep]
        if self._site.settings.clients:
            await self._tokens.tidy()
            tasks.append(asyncio.create_task(self._tokens.keep_up()))
        if any(client.smart for client in self._site.settings.clients):
            tasks.append(asyncio.create_task(self.entries_copy.keep_up()))
        try:
            yield
        finally:
            for task in tasks:
                task.cancel()
            self._runner.disconnect()
            self._engine.dispose()
            self._waiting.close()
            self._tokens.close()

    async def _keep_up(self, tried: asyncio.Event) -> None:
        while True:
            caught_up, was_up = True, self.up
            try:
                if not was_up:
                    await in_thread(self._engine, self._prepare, MIGRATION_SECONDS)
                await in_thread(self._engine, self._tidy, UPKEEP_SECONDS)
                caught_up = await self._write_what_waited() < BATCH
            except Exception as error:  # Nothing may end this loop, as it alone ends an outage.
                self._went_down(error)
            else:
                self.catching_up = not caught_up
                # If a call has found it down meanwhile, that is newer than what this round saw.
                if not was_up:
                    log(logging.INFO, "store_up", place=place(self._engine.url))
                    self.up = True
                    metrics.STORE_UP.set(1)
            tried.set()
            await asyncio.sleep(UPKEEP_EVERY if caught_up else 0)

    async def _write_what_waited(self) -> int:
        """A fault here may be the waiting file's, so `_tidy` decides if the database is down."""

        def write(records: list[writes.Rows]) -> None:
            transact(self._engine, partial(writes.add_late, records=records))

        try:
            async with asyncio.timeout(UPKEEP_SECONDS):
                return await to_thread.run_sync(
                    self._waiting.hand_over, write, abandon_on_cancel=True
                )
        except FAILURES as error:
            log(logging.ERROR, "waiting_records_unwritten", cause=cause(error))
            return 0

    def _prepare(self, connection: Connection) -> None:
        schema.upgrade(connection)
        writes.add_late(connection, [writes.configuration_rows(self._site)])

    def _tidy(self, connection: Connection) -> None:
        if connection.dialect.name == "sqlite":
            connection.exec_driver_sql("PRAGMA wal_checkpoint(PASSIVE)").close()
        oldest = self._clock() - self._site.settings.audit.retention_days * DAY
        writes.delete_expired(connection, oldest, time.time())

    def _went_down(self, error: Exception) -> None:
        metrics.STORE_UP.set(0)
        if self.up is not False:
            log(logging.ERROR, "store_down", place=place(self._engine.url), cause=cause(error))
        self.up = False
        self._runner.disconnect()
