"""The tokens that this machine's workers have seen, so that a replay is refused in an outage too.

They are kept in a small SQLite file of their own, which a locked or distant database cannot hold
up. A token is written there even while the database is well, because a token that was used just
before an outage is still valid during it.
"""

import asyncio
import logging
import time
from functools import partial
from pathlib import Path

from sqlalchemy import URL, Connection, Engine
from sqlalchemy.schema import CreateIndex, CreateTable

from cds_service.operations.logs import log
from cds_service.store.engine import cause, open_engine
from cds_service.store.errors import FAILURES
from cds_service.store.runners import Inline, in_thread
from cds_service.store.tables import tokens
from cds_service.store.writes import claim_token

TIDY_EVERY = 1.0
TIDY_SECONDS = 5.0


class LocalTokens:
    def __init__(self, file: Path, timeout_seconds: float) -> None:
        self._url, self._seconds = URL.create("sqlite", database=str(file)), timeout_seconds
        self._engine: Engine | None = None
        self._runner: Inline | None = None
        """None while the file cannot be used, so that no call waits for it."""
        self._is_reported = False

    async def claim(self, token: str, expires: float) -> bool | None:
        """Whether this is the token's first use here, or None if the file cannot say."""
        if self._runner is None:
            return None
        try:
            claim = partial(claim_token, token=token, expires=expires)
            return await self._runner.run(claim, self._seconds)
        except FAILURES as error:
            self._failed(error)
            return None

    async def keep_up(self) -> None:
        while True:
            await asyncio.sleep(TIDY_EVERY)
            await self.tidy()

    async def tidy(self) -> None:
        """Makes the file if need be, forgets expired tokens, and ends a failure."""
        try:
            self._engine = self._engine or open_engine(self._url)
            await in_thread(self._engine, _tidy, TIDY_SECONDS)
        except FAILURES as error:
            self._failed(error)
        else:
            self._runner, self._is_reported = self._runner or Inline(self._engine), False

    def close(self) -> None:
        self._disconnect()
        if self._engine:
            self._engine.dispose()

    def _failed(self, error: Exception) -> None:
        if not self._is_reported:
            log(logging.ERROR, "token_file_down", place=self._url.database, cause=cause(error))
        self._is_reported = True
        self._disconnect()

    def _disconnect(self) -> None:
        if self._runner:
            self._runner.disconnect()
        self._runner = None


def _tidy(connection: Connection) -> None:
    connection.exec_driver_sql("PRAGMA wal_checkpoint(PASSIVE)").close()
    connection.execute(CreateTable(tokens, if_not_exists=True))
    for index in tokens.indexes:
        connection.execute(CreateIndex(index, if_not_exists=True))
    connection.execute(tokens.delete().where(tokens.c.expires < time.time()))
