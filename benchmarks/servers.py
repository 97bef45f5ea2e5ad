"""Starts a server on loopback, and stops it."""

import os
import socket
import subprocess
import sys
import time
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from http.client import HTTPConnection
from select import select
from tempfile import TemporaryDirectory
from typing import IO, NamedTuple

import psutil

LOOPBACK = "127.0.0.1"


class Server(NamedTuple):
    port: int
    process: psutil.Process

    def connect(self) -> HTTPConnection:
        return HTTPConnection(LOOPBACK, self.port, timeout=120)

    def cpu_seconds(self) -> float:
        if sys.platform == "linux":
            # The id that clock_getcpuclockid gives. psutil counts only in ticks of 10 ms.
            return time.clock_gettime(~self.process.pid << 3 | 2)
        times = self.process.cpu_times()
        return float(times.user + times.system)


def spare_port() -> int:
    with socket.create_server((LOOPBACK, 0)) as spare:
        return int(spare.getsockname()[1])


def _is_closed(connection: socket.socket) -> bool:
    return bool(select([connection], [], [], 0.05)[0])


@contextmanager
def running(
    *command: str, env: Mapping[str, str] | None = None, log: IO[str] | None = None
) -> Iterator[Server]:
    """The command must take --port. It gets none of this user's settings or audit record."""
    port, out = spare_port(), log or subprocess.DEVNULL
    inherited = {name: value for name, value in os.environ.items() if not name.startswith("CDS_")}
    with (
        TemporaryDirectory() as state,
        subprocess.Popen(
            [*command, "--port", str(port)],
            stdout=out,
            stderr=out,
            env={**inherited, "XDG_STATE_HOME": state, **(env or {})},
        ) as process,
    ):
        try:
            for _ in range(600):
                # Not just a connection: the command opens its port briefly, to try it.
                with suppress(OSError), socket.create_connection((LOOPBACK, port), 60) as probe:
                    if not _is_closed(probe):
                        break
                if process.poll() is not None:
                    raise SystemExit(f"This did not start: {' '.join(command)}")
                time.sleep(0.1)
            yield Server(port, psutil.Process(process.pid))
        finally:
            process.terminate()
