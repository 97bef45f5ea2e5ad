"""Reads the pages of one call's searches into its record."""

import asyncio
from collections.abc import Awaitable, Callable, Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

from fhirpy.base.searchset import SQ
from fhirpy.lib import AsyncFHIRSearchSet

from cds_service.fhir.client import FetchFailed, OriginClient
from cds_service.fhir.connections import Ehr, Habits
from cds_service.fhir.decode import Page
from cds_service.fhir.notices import gravest
from cds_service.fhir.pages import read_page
from cds_service.fhir.prefetch import Progress
from cds_service.fhir.record import Record
from cds_service.fhir.searches import Search

TOO_SLOW = "the FHIR server did not answer in time"
TOO_MANY_PAGES = "there were too many pages"


@dataclass
class Pager:
    """Each method takes the `states` of the searches that its request is to answer."""

    client: OriginClient
    ehr: Ehr
    habits: Habits
    record: Record
    patient_id: str
    now: float | None
    """What date limits count back from; None lifts them."""
    max_pages: int

    def parameters(self, search: Search, former_id: str | None) -> dict[str, Any]:
        return search.parameters(former_id or self.patient_id, self.now)

    def ask(self, resource: str, parameters: dict[str, Any]) -> Awaitable[bytes]:
        # `resources(...).search(...)` gives the same, after a deep copy.
        query = SQ(**parameters)  # type: ignore[no-untyped-call]
        return self.client.run(AsyncFHIRSearchSet(self.client, resource, query))

    async def first_page(
        self, search: Search, states: list[Progress], **changes: str | list[str]
    ) -> Page:
        parameters = self.parameters(search, states[0].former_id) | changes
        return await self._read(await self.ask(search.resource, parameters), states)

    def at_half_time(self, look: Callable[[], None]) -> asyncio.TimerHandle:
        """For a search that may hang. A timer costs each call far less than a task to watch it."""
        return asyncio.get_running_loop().call_later(self.client.seconds_left / 2, look)

    async def follow(
        self,
        link: str | None,
        most: int,
        states: list[Progress],
        is_enough: Callable[[], bool] = lambda: False,
    ) -> list[Page]:
        pages: dict[str, Page] = {}
        while link:
            if link in pages or len(pages) >= most or is_enough():
                raise FetchFailed(TOO_MANY_PAGES)
            try:
                pages[link] = await self._read(await self.client.follow(link), states)
            except FetchFailed as failure:
                failure.status = None  # The search was taken, so this is no refusal of it.
                raise
            link = pages[link].links.get("next")
        return list(pages.values())

    async def _read(self, body: bytes, states: list[Progress]) -> Page:
        page = await read_page(body, self.record)
        require_bundle(page, states[0].search.part)
        for state in states:
            state.answered |= bool(page.kinds) or not page.failure(state.search.part)
            state.has_results |= bool(page.kinds)
        return page


def require_bundle(page: Page, part: str) -> None:
    if not page.is_bundle:
        raise FetchFailed(page.failure(part) or "the FHIR server did not send a Bundle")


def has_more(page: Page) -> bool:
    return page.is_short or "next" in page.links


def failure_of(pages: Iterable[Page], part: str) -> str | None:
    return gravest(page.failure(part) for page in pages)


def abandon(task: asyncio.Future[Any]) -> None:
    """Cancels a task that nothing will await.

    A cancelled task keeps its traceback until it is asked for its result. That is a reference
    cycle, which would keep the whole chart in memory until garbage is next collected.
    """
    if task.cancel():
        task.add_done_callback(_drop_traceback)
    else:
        _drop_traceback(task)


def _drop_traceback(task: asyncio.Future[Any]) -> None:
    if task.cancelled():
        with suppress(asyncio.CancelledError):
            task.result()


async def together(work: Sequence[Awaitable[None]]) -> None:
    if len(work) == 1:
        await work[0]
    elif work:
        tasks = [asyncio.ensure_future(each) for each in work]
        try:
            await asyncio.gather(*tasks)
        except asyncio.CancelledError:
            for task in tasks:
                abandon(task)
            raise
