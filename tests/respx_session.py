"""Lets respx answer the FHIR client, whose own transport respx cannot see.

A server on loopback is reached for real. A request to any other goes through httpx, and so to the
test's respx routes; with no route it is an error, and is never sent.
"""

import httpx
from respx.mocks import HTTPCoreMocker

from cds_service.fhir import transport


def open_session(base):
    return transport.Session(base) if base.host == "127.0.0.1" else RespxSession(base)


class RespxSession:
    """Stands in for transport.Session, which tests/fhir/test_transport.py tries on real sockets."""

    def __init__(self, base):
        self._origin = str(base.origin())

    async def get(self, target, headers, allowance, is_retry):
        return await self._send("GET", target, headers, None, allowance)

    async def post(self, target, headers, data, allowance):
        return await self._send("POST", target, headers, data, allowance)

    async def close(self):
        pass

    async def _send(self, method, target, headers, data, allowance):
        assert HTTPCoreMocker.routers, "respx is not on, so this would reach a network"
        fields = [tuple(line.split(": ", 1)) for line in headers]
        request = httpx.Request(method, self._origin + target, headers=fields, content=data)
        pool = httpx.AsyncHTTPTransport(verify=transport.trusted_authorities())
        try:
            response = await pool.handle_async_request(request)
        except httpx.HTTPError as error:
            raise transport.Unreachable from error
        pieces = []
        try:
            async for piece in response.aiter_bytes():
                allowance.bytes_left -= len(piece)
                if allowance.bytes_left < 0:
                    raise transport.OverAllowance
                pieces.append(piece)
        except httpx.HTTPError as error:
            raise transport.Dropped from error
        location = response.headers.get("Location")
        pause = int(response.headers.get("Retry-After", 0))
        return transport.Reply(response.status_code, b"".join(pieces), location, pause)
