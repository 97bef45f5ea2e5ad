"""The HTTP connections to one FHIR server.

libcurl carries them. Of the libraries that we measured, it takes the least CPU for each request.
It inflates a gzipped reply a piece at a time, and frees the connection of a cancelled request.
"""

import os
import ssl
from dataclasses import dataclass
from functools import cache
from typing import NamedTuple
from urllib.request import getproxies, proxy_bypass

import certifi
import pycurl
from yarl import URL

from cds_service import __version__

MAX_CONNECTIONS = 200
"""To each server, from each worker. Further requests wait for one, within their deadline."""
IDLE_SECONDS = 15
"""A connection that has been idle for longer is not used, as a firewall may have forgotten it."""
_BROKEN_OFF = (
    pycurl.E_ABORTED_BY_CALLBACK,
    pycurl.E_BAD_CONTENT_ENCODING,
    pycurl.E_GOT_NOTHING,
    pycurl.E_PARTIAL_FILE,
    pycurl.E_RECV_ERROR,
    pycurl.E_SEND_ERROR,
)


class Unreachable(Exception):
    """No whole reply came."""


class Dropped(Unreachable):
    """The connection broke, so another may work."""


class OverAllowance(Exception):
    """A reply was stopped, because it was too long."""


@dataclass
class Allowance:
    """How much more some requests may read between them, counted after inflating."""

    bytes_left: int


class Reply(NamedTuple):
    status: int
    body: bytes
    location: str | None = None
    """Where a redirect leads, or where a new resource is."""
    retry_after: int = 0
    """Seconds. It is 0 if the server names no pause."""


class Session:
    """Shared between users, so it keeps no cookies. The caller sets the deadline."""

    def __init__(self, base: URL) -> None:
        self._origin = str(base.with_path(""))
        file, folder = _authorities()
        self._options = {
            pycurl.ACCEPT_ENCODING: "gzip",
            pycurl.CAINFO: file,
            pycurl.CAPATH: folder,
            pycurl.HTTP_VERSION: pycurl.CURL_HTTP_VERSION_1_1,
            pycurl.MAXAGE_CONN: IDLE_SECONDS,
            pycurl.NOPROXY: "",
            pycurl.NOSIGNAL: True,
            pycurl.PATH_AS_IS: True,
            pycurl.PROXY: _proxy(base),
            pycurl.PROXY_CAINFO: file,
            pycurl.PROXY_CAPATH: folder,
            pycurl.USERAGENT: f"cds-service/{__version__}",
        }
        self._pool = pycurl.AsyncCurlMulti()
        self._pool.setopt(pycurl.M_MAX_TOTAL_CONNECTIONS, MAX_CONNECTIONS)
        self._pool.setopt(pycurl.M_MAXCONNECTS, MAX_CONNECTIONS)
        self._spare: list[pycurl.Curl] = []
        """Handles for reading. To set up a new one takes about as long as to use it."""

    async def get(
        self, target: str, headers: list[str], allowance: Allowance, is_retry: bool = False
    ) -> Reply:
        """`target` is a path and a query, so no link can take the headers to another origin."""
        if is_retry:
            return await self._send(self._on_a_new_connection(), target, headers, allowance)
        handle = self._spare.pop() if self._spare else self._new_handle()
        reply = await self._send(handle, target, headers, allowance)
        if len(self._spare) < MAX_CONNECTIONS:
            self._spare.append(handle)
        return reply

    async def post(
        self, target: str, headers: list[str], data: bytes, allowance: Allowance
    ) -> Reply:
        handle, lines = self._on_a_new_connection(), list[bytes]()
        handle.setopt(pycurl.POSTFIELDS, data)
        handle.setopt(pycurl.HEADERFUNCTION, lines.append)
        reply = await self._send(handle, target, headers, allowance)
        fields = (line.decode("latin-1").partition(":") for line in lines)
        locations = (url.strip() for name, _, url in fields if name.lower() == "location")
        return reply._replace(location=next(locations, None))

    async def close(self) -> None:
        await self._pool.aclose()

    def _new_handle(self) -> pycurl.Curl:
        handle = pycurl.Curl()
        for option, value in self._options.items():
            handle.setopt(option, value)
        return handle

    def _on_a_new_connection(self) -> pycurl.Curl:
        """For a request that has no further try. An idle connection may have died unnoticed."""
        handle = self._new_handle()
        handle.setopt(pycurl.FRESH_CONNECT, True)
        return handle

    async def _send(
        self, handle: pycurl.Curl, target: str, headers: list[str], allowance: Allowance
    ) -> Reply:
        pieces: list[bytes] = []

        def keep(piece: bytes) -> int:
            """libcurl stops unless it is told that the whole piece was taken."""
            allowance.bytes_left -= len(piece)
            pieces.append(piece)
            return len(piece) if allowance.bytes_left >= 0 else 0

        # Left to itself, libcurl sends a request up to five more times when connections drop.
        once = iter([pycurl.PREREQFUNC_OK])
        handle.setopt(pycurl.PREREQFUNCTION, lambda *_: next(once, pycurl.PREREQFUNC_ABORT))
        handle.setopt(pycurl.URL, self._origin + target)
        handle.setopt(pycurl.HTTPHEADER, headers)
        handle.setopt(pycurl.WRITEFUNCTION, keep)
        try:
            await self._pool.add_handle(handle)
            status, body = handle.getinfo(pycurl.RESPONSE_CODE), b"".join(pieces)
        except pycurl.error as error:
            code = error.args[0]
            if code == pycurl.E_WRITE_ERROR and allowance.bytes_left < 0:
                raise OverAllowance from None
            raise (Dropped if code in _BROKEN_OFF else Unreachable) from None
        finally:
            pieces.clear()  # The handle outlives the call.
        if status < 300:
            return Reply(status, body)
        location = handle.getinfo_raw(pycurl.REDIRECT_URL) or b""
        pause = handle.getinfo(pycurl.RETRY_AFTER)
        return Reply(status, body, location.decode(errors="replace"), pause)


@cache
def trusted_authorities() -> ssl.SSLContext:
    """The same trust, for requests that go through httpx."""
    file, folder = _authorities()
    return ssl.create_default_context(cafile=file, capath=folder)


def _authorities() -> tuple[str | None, str | None]:
    """The file or the folder of those that we trust: SSL_CERT_FILE, SSL_CERT_DIR, or certifi's."""
    file, folder = os.environ.get("SSL_CERT_FILE"), os.environ.get("SSL_CERT_DIR")
    return (None, folder) if folder and not file else (file or certifi.where(), None)


def _proxy(base: URL) -> str:
    """Empty if there is none. libcurl's own search would miss HTTP_PROXY in capitals."""
    proxies = {} if proxy_bypass(base.host_port_subcomponent or "") else getproxies()
    return proxies.get(base.scheme) or proxies.get("all") or ""
