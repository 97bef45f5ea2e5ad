"""One user's fhirpy client for one FHIR server, held to that server's origin."""

import asyncio
from collections.abc import Awaitable
from functools import lru_cache
from typing import Any
from urllib.parse import quote

import msgspec
from fhirpy import AsyncFHIRClient
from fhirpy.base.utils import encode_params
from fhirpy.lib import AsyncFHIRSearchSet
from yarl import URL

from cds_service.fhir.transport import Allowance, Dropped, OverAllowance, Session, Unreachable

MAX_REDIRECTS = 3
RETRY_SECONDS = 0.1
"""The pause before the second try, if a 429 names none."""
TOO_MUCH = "the FHIR server sent too much"
_REDIRECTS = (301, 302, 303, 307, 308)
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
        session: Session,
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
        self._session, self._base, self._allowance = session, base, Allowance(max_bytes)
        self._headers: list[str] | None = None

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
            url = self._resolve(link)
        except FetchFailed:
            return False
        return f"{url.path}/".startswith(self._base.path) and ".." not in url.path

    async def follow(self, link: str) -> bytes:
        """Reads a link that the server wrote."""
        return await self._get(self._resolve(link).raw_path_qs)

    async def _do_request(self, method: str, path: str, *_: Any, **options: Any) -> Any:
        """`path` is always relative, and is put after the base as it stands."""
        parameters = options.get("params") or {}
        query = "&".join(_encoded(name, values) for name, values in parameters.items())
        target = f"{self._base.raw_path}{quote(path, safe='%/')}?{query}".rstrip("?")
        if method == "post":
            return await self._post(target, options["data"])
        return await self._get(target)

    async def _get(self, target: str) -> bytes:
        """A 429 or a dropped connection is tried once more, if the deadline leaves time."""
        redirects, retried = 0, False
        while redirects <= MAX_REDIRECTS:
            headers = self._begin_request()
            try:
                reply = await self._session.get(target, headers, self._allowance, retried)
            except (Unreachable, OverAllowance) as error:
                if retried or not isinstance(error, Dropped):
                    raise self._failure(error) from None
                retried = True
                continue
            self.replies += reply.status < 500
            if 200 <= reply.status < 300:
                return reply.body
            pause = reply.retry_after or RETRY_SECONDS
            if reply.status in _REDIRECTS and reply.location:
                target, redirects = self._resolve(reply.location).raw_path_qs, redirects + 1
            elif reply.status == 429 and not retried and pause < self.seconds_left:
                retried = True
                await asyncio.sleep(pause)
            else:
                raise FetchFailed(answered(reply.status), reply.status)
        raise FetchFailed("the FHIR server kept redirecting")

    async def _post(self, target: str, resource: dict[str, Any]) -> str | None:
        headers = [*self._begin_request(), "Content-Type: application/fhir+json"]
        data = msgspec.json.encode(resource)
        try:
            reply = await self._session.post(target, headers, data, self._allowance)
        except (Unreachable, OverAllowance) as error:
            raise self._failure(error) from None
        self.replies += reply.status < 500
        if not 200 <= reply.status < 300:
            raise FetchFailed(answered(reply.status), reply.status)
        return reply.location

    def _begin_request(self) -> list[str]:
        """Counts it, and gives its headers."""
        if self._headers is None:
            bearer = self.authorization or ""
            if not (bearer.isascii() and bearer.isprintable()):
                raise FetchFailed("the access token is not one that HTTP can carry")
            self._headers = list(map(": ".join, self._build_request_headers().items()))
        self.requests += 1
        return self._headers

    def _failure(self, error: Unreachable | OverAllowance) -> FetchFailed:
        if isinstance(error, Unreachable):
            return FetchFailed("the FHIR server could not be reached")
        self.replies += 1
        return FetchFailed(TOO_MUCH)

    def is_elsewhere(self, reference: str) -> bool:
        """Whether a reference names another server, where the same id is someone else's."""
        try:
            self._resolve(reference)
        except FetchFailed:
            return True
        return False

    def _resolve(self, link: str) -> URL:
        """Escapes are left as the server wrote them, as a page's link may be signed."""
        try:
            url = self._base.join(URL(quote(link, safe="%/:?#[]@!$&'()*+,;="), encoded=True))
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


def _origin(url: URL) -> tuple[str, str | None, str | None, str, int | None]:
    return url.scheme, url.raw_user, url.raw_password, (url.raw_host or "").lower(), url.port
