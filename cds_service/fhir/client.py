"""One user's fhirpy client for one FHIR server, held to that server's origin."""

import asyncio
from collections.abc import Awaitable, Mapping
from functools import lru_cache
from typing import Any
from urllib.parse import quote

import aiohttp
import msgspec
from fhirpy import AsyncFHIRClient
from fhirpy.base.utils import encode_params
from fhirpy.lib import AsyncFHIRSearchSet
from yarl import URL

MAX_REDIRECTS = 3
RETRY_SECONDS = 0.1
"""The pause before the second try, if a 429 names none."""
TOO_MUCH = "the FHIR server sent too much"
_NO_URL = "the FHIR server sent a link that is no URL"


class FetchFailed(Exception):
    """A request failed. The message goes on a card, so it holds nothing that the server wrote."""

    def __init__(self, message: str, status: int | None = None) -> None:
        super().__init__(message)
        self.status = status
        """The HTTP status that the server refused with, if it answered."""


class OriginClient(AsyncFHIRClient):
    """Returns raw bytes, and never takes the token to another origin.

    fhirpy's own `_do_request` opens a session for every request, drops OperationOutcome entries
    and checks next links by substring, so this replaces it.
    """

    def __init__(
        self,
        session: aiohttp.ClientSession,
        base: URL,
        token: str | None,
        max_bytes: int,
        deadline: float,
    ) -> None:
        """`base` ends in a slash. `deadline` is on the event loop's clock."""
        super().__init__(str(base), authorization=f"Bearer {token}" if token else None)
        self.deadline = deadline
        self.requests = 0
        self.replies = 0
        """Whole answers. A refusal counts, as it shows that the server works. A 5xx does not."""
        self.essential = True
        """False while it has asked only for extras, whose failure says little about the server."""
        self.unread: dict[str, bool] = {}
        """For each part of the chart that it was asked for, whether that failed."""
        self._session, self._base, self._bytes_left = session, base, max_bytes

    @property
    def seconds_left(self) -> float:
        return self.deadline - asyncio.get_running_loop().time()

    @property
    def awaits_only_one(self) -> bool:
        """Whether the server has answered all its requests but one."""
        return 0 < self.replies == self.requests - 1

    def read(self, path: str, parameters: dict[str, Any] | None = None) -> Awaitable[bytes]:
        return self.execute(path, "get", params=parameters)

    async def read_resource(self, kind: str, resource_id: str) -> bytes:
        if not resource_id.strip("."):
            raise FetchFailed("a reference held no id")
        return await self.read(f"{kind}/{quote(resource_id, safe='')}")

    def run(self, search: AsyncFHIRSearchSet[Any]) -> Awaitable[bytes]:
        """The first page of a search that was built with fhirpy."""
        return self.read(search.resource_type, search.params)

    async def create_resource(self, resource: dict[str, Any]) -> str | None:
        """Gives the Location of what was made, if the server names one. It is never sent twice."""
        location: str | None = await self.execute(resource["resourceType"], "post", resource)
        return location

    def is_under_base(self, link: str) -> bool:
        """Several clients' servers can share an origin, and differ only in their paths."""
        try:
            url = self._resolve(self._base, link)
        except FetchFailed:
            return False
        return f"{url.path}/".startswith(self._base.path) and ".." not in url.path

    async def follow(self, link: str) -> bytes:
        """Reads a link that the server wrote."""
        return await self._get(self._resolve(self._base, link))

    async def _do_request(self, method: str, path: str, *_: Any, **options: Any) -> Any:
        """`path` is always relative, and is put after the base as it stands."""
        parameters = options.get("params") or {}
        query = "&".join(_encoded(name, values) for name, values in parameters.items())
        url = URL(f"{self.url}{path}?{query}".rstrip("?"), encoded=True)
        return await (self._post(url, options["data"]) if method == "post" else self._get(url))

    async def _get(self, url: URL) -> bytes:
        """A 429 or a reply that breaks off is tried once more, if the deadline leaves time.

        aiohttp itself tries again when a connection drops before any reply.
        """
        redirects, retried = 0, False
        while redirects <= MAX_REDIRECTS:
            try:
                async with self._request("GET", url) as response:
                    status, headers = response.status, response.headers
                    body = await self._body(response)
            except (aiohttp.ClientError, ValueError) as error:
                if retried or not isinstance(error, aiohttp.ClientPayloadError):
                    raise FetchFailed("the FHIR server could not be reached") from error
                retried = True
                continue
            if status in (301, 302, 303, 307, 308) and "Location" in headers:
                url, redirects = self._resolve(url, headers["Location"]), redirects + 1
            elif status == 429 and not retried and (pause := self._pause(headers)) is not None:
                retried = True
                await asyncio.sleep(pause)
            else:
                _require_success(status)
                return body
        raise FetchFailed("the FHIR server kept redirecting")

    async def _post(self, url: URL, resource: dict[str, Any]) -> str | None:
        try:
            async with self._request("POST", url, msgspec.json.encode(resource)) as response:
                await self._body(response)
        except (aiohttp.ClientError, ValueError) as error:
            raise FetchFailed("the FHIR server could not be reached") from error
        _require_success(response.status)
        location: str | None = response.headers.get("Location")
        return location

    def _request(self, method: str, url: URL, data: bytes | None = None) -> Any:
        bearer = self.authorization or ""
        if not (bearer.isascii() and bearer.isprintable()):
            raise FetchFailed("the access token is not one that HTTP can carry")
        headers = self._build_request_headers()
        if data:
            headers["Content-Type"] = "application/fhir+json"
        self.requests += 1
        return self._session.request(method, url, headers=headers, data=data, allow_redirects=False)

    async def _body(self, response: aiohttp.ClientResponse) -> bytes:
        """Counted after inflating, piece by piece, against what the whole call may read."""
        chunks = []
        async for chunk in response.content.iter_any():
            self._bytes_left -= len(chunk)
            if self._bytes_left < 0:
                self.replies += 1
                raise FetchFailed(TOO_MUCH)
            chunks.append(chunk)
        self.replies += response.status < 500
        return b"".join(chunks)

    def _pause(self, headers: Mapping[str, str]) -> float | None:
        """How long a 429 asks us to wait, or None if that would pass the deadline."""
        asked = headers.get("Retry-After", "")
        if asked and not asked.isdecimal():  # A date, which is never within a few seconds.
            return None
        pause = float(asked) if asked else RETRY_SECONDS
        return pause if pause < self.seconds_left else None

    def is_elsewhere(self, reference: str) -> bool:
        """Whether a reference names another server, where the same id is someone else's."""
        try:
            self._resolve(self._base, reference)
        except FetchFailed:
            return True
        return False

    def _resolve(self, start: URL, link: str) -> URL:
        """Escapes are left as the server wrote them, as a page's link may be signed."""
        try:
            url = start.join(URL(quote(link, safe="%/:?#[]@!$&'()*+,;="), encoded=True))
            self._require_origin(url)
        except ValueError as error:
            raise FetchFailed(_NO_URL) from error
        if not link.isprintable():
            raise FetchFailed(_NO_URL)
        return url

    def _require_origin(self, url: URL) -> None:
        if _origin(url) != _origin(self._base):
            raise FetchFailed("the FHIR server pointed to another server")


def _encoded(name: str, values: Any) -> str:
    return _encoded_once(name, *values) if isinstance(values, list) else _encoded_once(name, values)


@lru_cache(256)
def _encoded_once(name: str, *values: str) -> str:
    """A call's searches repeat most parameters, and long lists of codes are slow to escape."""
    query: str = encode_params({name: list(values)})  # type: ignore[no-untyped-call]
    return query


def answered(status: int) -> str:
    return f"the FHIR server answered {status}"


def _require_success(status: int) -> None:
    if not 200 <= status < 300:
        raise FetchFailed(answered(status), status)


def _origin(url: URL) -> tuple[str, str | None, str | None, str, int | None]:
    return url.scheme, url.raw_user, url.raw_password, (url.raw_host or "").lower(), url.port
