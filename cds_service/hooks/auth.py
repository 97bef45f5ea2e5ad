"""Checks a client's JWT, as CDS Hooks 2.0.1 asks."""

import asyncio
import time
from collections import OrderedDict
from pathlib import Path
from typing import Annotated

import jwt
import msgspec
from fastapi import Request
from pydantic import HttpUrl

from cds_service.hooks.keys import KeyRing
from cds_service.operations import metrics
from cds_service.site.settings import LOOPBACK_HOSTS, Client
from cds_service.site.site import Site
from cds_service.store.errors import StoreDown
from cds_service.store.store import Store
from cds_service.store.writes import fingerprint

CLOCK_SKEW = 60
MAX_LIFE = 3600
"""A token must be remembered for as long as it lives."""
MAX_LENGTH = 8192
REMEMBERED = 60_000
"""By each worker, for when even the local disk fails: five minutes at 200 calls a second."""
_REASONS: dict[type[Exception], str] = {
    jwt.ExpiredSignatureError: "expired",
    jwt.ImmatureSignatureError: "not-yet-valid",
    jwt.InvalidAudienceError: "audience",
    jwt.InvalidSignatureError: "signature",
}
_MALFORMED = (jwt.PyJWTError, msgspec.MsgspecError, ValueError, TypeError, OverflowError)


class Untrusted(Exception):
    """Its message is one of a few fixed reasons, for the operator and never for the sender."""


class _Header(msgspec.Struct):
    alg: str
    kid: str | None = None
    jku: str | None = None


class _Claims(msgspec.Struct):
    iss: str
    exp: float
    iat: float
    jti: Annotated[str, msgspec.Meta(min_length=1)]
    tenant: str | int = ""


class Authenticator:
    def __init__(self, site: Site, store: Store | None) -> None:
        folder, public_url = site.folder or Path(), site.settings.public_url
        self._rings = {(c.issuer, c.tenant): KeyRing(c, folder) for c in site.settings.clients}
        self._public_url = public_url and str(public_url).rstrip("/")
        self._store = store
        self._seen: OrderedDict[str, float] = OrderedDict()

    async def has_keys(self) -> bool:
        return any(await asyncio.gather(*(ring.current() for ring in self._rings.values())))

    @property
    def unread_keys(self) -> list[str]:
        """The issuers whose keys could not be read when that was last tried."""
        return sorted({ring.client.issuer for ring in self._rings.values() if ring.failing})

    async def client_of(self, request: Request) -> tuple[Client, str | None]:
        """The client, and the tenant that its token names. Raises Untrusted."""
        scheme, _, token = request.headers.get("authorization", "").partition(" ")
        if scheme.lower() != "bearer" or len(token) > MAX_LENGTH:
            raise Untrusted("no-token")
        try:
            client, claims = await self._verify(token.strip(), request)
        except (*_MALFORMED, RecursionError) as error:
            raise Untrusted(_REASONS.get(type(error), "malformed")) from None
        if not await self._first_use(fingerprint(claims.iss, claims.jti), claims.exp):
            raise Untrusted("replayed")
        return client, str(claims.tenant) or None

    async def _verify(self, token: str, request: Request) -> tuple[Client, _Claims]:
        unverified = jwt.decode_complete(token, options={"verify_signature": False})
        header = msgspec.convert(unverified["header"], _Header)
        claims = msgspec.convert(unverified["payload"], _Claims)
        ring = self._ring_of(claims)
        client = ring.client
        if header.alg not in client.algorithms:
            raise Untrusted("algorithm")
        # Only compared: keys come from where the site says, whatever a token names.
        allowed = (url for url in (client.jku, client.jwks_url) if url)
        if header.jku is not None and _as_url(header.jku) not in map(_as_url, map(str, allowed)):
            raise Untrusted("jku")
        if (key := await ring.find(header.kid, header.alg)) is None:
            raise Untrusted("unknown-key")
        audience = client.audience or self._endpoint(request)
        jwt.decode(token, key, [header.alg], audience=audience, leeway=CLOCK_SKEW)
        left = claims.exp - time.time()
        if not 0 < left <= MAX_LIFE + CLOCK_SKEW:
            raise Untrusted("lives-too-long" if left > 0 else "expired")
        return client, claims

    def _ring_of(self, claims: _Claims) -> KeyRing:
        """One issuer can serve many customers, so a client that is held to this tenant leads."""
        rings = self._rings
        if ring := rings.get((claims.iss, str(claims.tenant))) or rings.get((claims.iss, None)):
            return ring
        raise Untrusted("tenant" if any(issuer == claims.iss for issuer, _ in rings) else "issuer")

    def _endpoint(self, request: Request) -> list[str]:
        """Never from the Host header, by which a token for another service could pass as ours."""
        path = request.scope["path"]
        if self._public_url:
            return [self._public_url + path]
        port = request.scope["server"][1]
        return [f"{request.scope['scheme']}://{host}:{port}{path}" for host in LOOPBACK_HOSTS]

    async def _first_use(self, token: str, expires: float) -> bool:
        seen, now = self._seen, time.time()
        while seen and (len(seen) >= REMEMBERED or next(iter(seen.values())) < now):
            seen.popitem(last=False)
        if token in seen:
            return False
        seen[token] = expires
        if self._store is None:
            return True
        try:
            return await self._store.claim_token(token, expires + CLOCK_SKEW)
        except StoreDown:
            metrics.REPLAY_UNCHECKED.inc()
            return True


def _as_url(text: str) -> str:
    """One spelling for a URL, whatever the case of its host, and with or without a default port."""
    try:
        return str(HttpUrl(text))
    except ValueError:
        return text
