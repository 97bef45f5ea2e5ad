"""Lets respx answer the FHIR client, whose own transport respx cannot see.

A server on loopback is reached for real. A request to any other goes through httpx, and so to the
test's respx routes; with no route it is an error, and is never sent.
"""

from contextlib import asynccontextmanager
from types import SimpleNamespace

import aiohttp
import httpx
from respx.mocks import HTTPCoreMocker

from cds_service.fhir import transport


def open_session(base):
    return transport.open_session(base) if base.host == "127.0.0.1" else RespxSession()


class RespxSession:
    """As much of aiohttp.ClientSession as the FHIR client uses."""

    @asynccontextmanager
    async def request(self, method, url, headers, data, allow_redirects):
        assert HTTPCoreMocker.routers, "respx is not on, so this would reach a network"
        request = httpx.Request(method, str(url), headers=headers, content=data)
        pool = httpx.AsyncHTTPTransport(verify=transport.trusted_authorities())
        try:
            response = await pool.handle_async_request(request)
        except httpx.HTTPError as error:
            raise aiohttp.ClientConnectionError from error

        async def iter_any():
            try:
                async for chunk in response.aiter_bytes():
                    yield chunk
            except httpx.HTTPError as error:
                raise aiohttp.ClientPayloadError from error

        content = SimpleNamespace(iter_any=iter_any)
        yield SimpleNamespace(
            status=response.status_code, headers=response.headers, content=content
        )

    async def close(self):
        pass
