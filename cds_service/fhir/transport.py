"""The HTTP connections to one FHIR server.

aiohttp carries them: it costs a fraction of httpx's CPU for each request, inflates a gzipped reply
only as fast as it is read, and frees the connection of a request that is cancelled.
"""

from functools import cache
from ssl import SSLContext
from urllib.request import getproxies, proxy_bypass

import aiohttp
import httpx
from yarl import URL

MAX_CONNECTIONS = 200
"""To each server, from each worker. Further requests wait for one, within their deadline."""


def open_session(base: URL) -> aiohttp.ClientSession:
    """Shared between users, so it keeps no cookies. The caller sets the deadline."""
    ssl = trusted_authorities() if base.scheme == "https" else True
    return aiohttp.ClientSession(
        connector=aiohttp.TCPConnector(limit=MAX_CONNECTIONS, ssl=ssl),
        cookie_jar=aiohttp.DummyCookieJar(),
        timeout=aiohttp.ClientTimeout(),
        headers={"Accept-Encoding": "gzip"},
        proxy=_proxy(base),
    )


@cache
def trusted_authorities() -> SSLContext:
    """Trusts the certificate authorities in SSL_CERT_FILE or SSL_CERT_DIR, or else certifi's."""
    return httpx.create_ssl_context()


def _proxy(base: URL) -> str | None:
    """Looked up once. aiohttp's `trust_env` would do so for every request, and read .netrc."""
    proxies = getproxies()
    if proxy_bypass(base.host_port_subcomponent or ""):
        return None
    return proxies.get(base.scheme) or proxies.get("all")
