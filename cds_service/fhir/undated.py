"""Finds what a search by date cannot: a result with only `issued`, or with no time at all.

One more search runs beside those by date. Servers differ in which they take, so it has three forms,
and a worker remembers which a server has refused:

    date:missing=true            exactly these resources
    _lastUpdated=ge...           all that were written lately, these among them
    no date, or only categories  the whole history, as a prefetch would bring it

No server's order is trusted, so the answer is read to its end, if that takes no more than half the
deadline. A long one is first counted, with a date and without: if the two totals are equal, nothing
in it is undated and the rest need not be read. If neither way succeeds, something may have been
missed, and that is a gap.
"""

import asyncio
from collections.abc import Awaitable, Collection, Iterator, Sequence
from contextlib import suppress
from datetime import UTC
from math import inf
from typing import Any, Literal

from msgspec.structs import replace

from cds_service.fhir.client import TOO_MUCH, FetchFailed
from cds_service.fhir.connections import Ehr, FetchLimits
from cds_service.fhir.decode import Page
from cds_service.fhir.notices import ERROR
from cds_service.fhir.pages import read_apart
from cds_service.fhir.paging import TOO_MANY_PAGES, TOO_SLOW, Pager, has_more, require_bundle
from cds_service.fhir.parts import PARTS, UNDATED, UNDATED_LABS
from cds_service.fhir.prefetch import CUT_SHORT
from cds_service.fhir.queries import for_oracle
from cds_service.fhir.record import Record
from cds_service.fhir.resources import Observation, Procedure, Resource, Timed
from cds_service.fhir.searches import Search, days_before, names_of
from cds_service.fhir.times import parse_time, real_time

Form = Literal["missing", "updated", "all", "cautious", "categories", "fewer categories"]
_OBSERVATION_FORMS: dict[Ehr, tuple[Form, ...]] = {
    "generic": ("missing", "updated", "all", "categories", "fewer categories"),
    "oracle": ("updated", "all"),
    "epic": ("categories", "fewer categories"),
}
_SHORTCUTS: tuple[Form, ...] = ("missing", "updated")
"""The forms that a server may ignore, or hang on. The next form then finds the same resources."""
HISTORY_PAGES = 5
"""How many times more pages are read of a whole history than of any other search."""
MOST_OF_THE_REST = 0.75
"""The share of a call's remaining time that a search may take, when it starts late."""
_CATEGORIES = {
    "categories": "vital-signs,laboratory,survey",
    "fewer categories": "vital-signs,laboratory",  # Epic grants `survey` separately.
}
_LASTING = ("body", "test")
"""Parts that look back for far longer than the rest, and have a search with no date."""
_DATES_VITAL_SIGNS: tuple[Ehr, ...] = ("epic", "oracle")
"""They follow US Core, whose profile for vital signs requires the time of measurement."""
_ANY_DATE = "ge1900-01-01T00:00:00Z"
_REFUSED = (400, 403, 405, 422, 501)
_TOO_LATE_TO_SAVE = 0.2
"""Seconds before the deadline, after which giving up early gains nothing."""


class Undated:
    """For one call. It asks once for each type of resource and patient id."""

    def __init__(self, pager: Pager, planned: Sequence[Search], limits: FetchLimits) -> None:
        self._pager, self._planned, self._limits = pager, planned, limits
        self._failures: dict[tuple[str, str | None], str | None] = {}
        self._parts_found: set[str] = set()
        """The parts of the chart in which this call has met an Observation with no date."""

    def gaps(self, searched: Collection[str]) -> Iterator[tuple[str, str]]:
        """`searched` has the types whose search by date worked. The others have their own gap."""
        for (resource, _), failure in self._failures.items():
            if failure and resource in searched:
                yield from ((part, failure) for part in self._parts_in_doubt(resource))

    def _parts_in_doubt(self, resource: str) -> list[str]:
        """The gaps that are left when the search for one type could not be finished.

        Dated Observations still stand, since most EHRs date them all. But where this call has met
        an undated one that may be recent, more are likely, and its whole part is a gap.
        """
        if resource != "Observation":
            return [s.part for s in self._planned if s.resource == resource and s.is_dated]
        only_labs = self._pager.ehr in _DATES_VITAL_SIGNS
        return [*sorted(self._parts_found), UNDATED_LABS if only_labs else UNDATED]

    def is_due(self, search: Search, whose: str | None) -> bool:
        """True once, for the first search by date of its type."""
        by_date = search.days is not None and search.is_dated and self._pager.now is not None
        key = search.resource, whose
        if not (by_date and self._limits.undated):
            return False
        if search.part == "encounter" or key in self._failures:
            return False
        self._failures[key] = TOO_SLOW
        return True

    async def read(self, dated: Search, whose: str | None, seconds: float) -> None:
        """Observations are always asked for in some form, whatever earlier calls met.

        Each form gets `seconds` afresh, so a worker that has yet to learn which forms a server
        refuses reads as far as one that knows.
        """
        habits, resource = self._pager.habits, dated.resource
        forms = self._forms(resource)
        failure: str | None = "the FHIR server cannot search for those with no date"
        for form in forms:
            name = f"{resource} {form}"
            if habits.refused(name) and (resource, form) != ("Observation", forms[-1]):
                continue
            try:
                await self._search(form, dated, whose, seconds)
                habits.note_worked(name)
                failure = None
                break
            except TimeoutError:
                failure = TOO_SLOW
                if form not in _SHORTCUTS:  # It may be only this patient's history that is slow.
                    break
                habits.note_failed(name)
            except FetchFailed as error:
                failure = str(error)
                if error.status in _REFUSED:
                    habits.note_refused(name)
                elif form != "missing":  # The other forms are plain, and would fail alike.
                    break
                elif error.status == 500:  # Some servers answer so to an unknown modifier.
                    habits.note_failed(name)
        self._failures[resource, whose] = failure

    async def _unless_it_hangs(self, search: Awaitable[bytes]) -> bytes:
        """Raises TimeoutError if it alone is unanswered when half its time is gone.

        While other requests are unanswered too, the call must wait anyway, so it is left to run.
        """
        timer: asyncio.TimerHandle
        async with asyncio.timeout(None) as given_up:

            def give_up_if_alone() -> None:
                nonlocal timer
                if self._pager.client.awaits_only_one:
                    given_up.reschedule(0)
                elif self._pager.client.seconds_left > _TOO_LATE_TO_SAVE:
                    timer = self._pager.at_half_time(give_up_if_alone)

            timer = self._pager.at_half_time(give_up_if_alone)
            try:
                return await search
            finally:
                timer.cancel()

    def _forms(self, resource: str) -> tuple[Form, ...]:
        if resource == "Observation":
            return _OBSERVATION_FORMS[self._pager.ehr]
        return (*_SHORTCUTS, "all", "cautious") if self._pager.ehr == "generic" else ("all",)

    async def _search(self, form: Form, dated: Search, whose: str | None, seconds: float) -> None:
        pager, resource = self._pager, dated.resource
        clock = asyncio.get_running_loop().time
        stop = clock() + self._at_most(seconds)
        recent = (s for s in self._planned if s.resource == resource and s.part not in _LASTING)
        days, now = max(search.days or 0 for search in recent), pager.now or 0
        changes = {
            "missing": {f"{PARTS[dated.part].date_parameter}:missing": "true"},
            "updated": {"_lastUpdated": f"ge{days_before(now, days)}"},
        }
        own = pager.parameters(self._without_date(dated, form), whose)
        parameters = changes.get(form, {}) | own
        body = await self._unless_it_hangs(pager.ask(resource, parameters))
        page, has_dated = await self._read(body, dated)
        only_a_notice = page.issues and not page.kinds and form in _SHORTCUTS
        if only_a_notice or (form == "missing" and has_dated and has_more(page)):
            raise FetchFailed("the FHIR server ignored a search parameter", _REFUSED[0])
        if page.is_short and "next" not in page.links:
            raise FetchFailed(CUT_SHORT)
        if form != "missing" and self._is_worth_counting(page):
            began = clock()
            if await self._all_are_dated(page, dated, parameters, self._at_most(seconds)):
                return
            stop = clock() + self._at_most(stop - began)  # Counting takes no time from reading.
        if resource == "Observation" and pager.ehr in _DATES_VITAL_SIGNS and has_more(page):
            labs = asyncio.create_task(self._read_labs(dated, parameters, stop))
            try:
                await self._read_to_the_end(page, dated, stop)
            except FetchFailed:
                await labs
                raise
            finally:
                labs.cancel()
        else:
            await self._read_to_the_end(page, dated, stop)

    async def _read_labs(self, dated: Search, parameters: dict[str, Any], stop: float) -> None:
        """Vital signs can fill every page that there is time for, and it is a lab result that these
        EHRs may leave undated. A failure is no gap, since the whole search decides that."""
        with suppress(FetchFailed, TimeoutError):
            async with asyncio.timeout_at(stop):
                body = await self._pager.ask("Observation", parameters | {"category": "laboratory"})
            page, _ = await self._read(body, dated)
            await self._read_to_the_end(page, dated, stop)

    def _at_most(self, seconds: float) -> float:
        return min(seconds, MOST_OF_THE_REST * self._pager.client.seconds_left)

    def _is_worth_counting(self, first: Page) -> bool:
        """Epic's total counts one page, and Oracle Health gives none. Others may count if asked."""
        if not has_more(first):
            return False
        if first.total > first.entries:
            return first.total > 2 * first.entries
        return self._pager.ehr == "generic"

    async def _all_are_dated(
        self, first: Page, dated: Search, parameters: dict[str, Any], seconds: float
    ) -> bool:
        """Whether every match that has not been read has a date. False if unknown."""
        pager = self._pager
        counted = parameters | {"_count": "1"}
        if first.total <= first.entries:
            counted["_total"] = "accurate"

        async def total(asked: dict[str, Any]) -> int:
            with suppress(FetchFailed):
                page = await read_apart(await pager.ask(dated.resource, asked), pager.record)
                return 0 if page.failure(dated.part) else page.total
            return 0

        async def social_history() -> int:
            """Reads it, and counts what has no date. An EHR that dates all else may give a smoking
            status only `issued`, and that must not leave the whole history in doubt."""
            if dated.resource != "Observation" or "category" in parameters:
                return 0
            with suppress(FetchFailed):
                body = await pager.ask("Observation", parameters | {"category": "social-history"})
                found = (await self._read(body, dated))[0].record.of(Observation)
                return len({each.id for each in found if _states_no_time(each)})
            return 0

        with_date = counted | {PARTS[dated.part].date_parameter: _ANY_DATE}
        with suppress(TimeoutError):
            async with asyncio.timeout(seconds):
                in_all, in_dated, read = await asyncio.gather(
                    total(counted), total(with_date), social_history()
                )
                is_whole = in_dated > first.entries and not _may_be_a_limit(in_all)
                return is_whole and in_all - in_dated in (0, read)
        return False

    async def _read_to_the_end(self, page: Page, dated: Search, stop: float) -> None:
        """Leaves half the call's megabytes to the other searches, which matter more.

        A page is not asked for if, at the pace of the one before, it would come after `stop`.
        """
        pager, followed = self._pager, set[str]()
        clock, pace = asyncio.get_running_loop().time, 0.0
        while page.failure(dated.part) != ERROR:
            if not (link := page.links.get("next")):
                return
            if link in followed or len(followed) + 1 >= HISTORY_PAGES * pager.max_pages:
                raise FetchFailed(TOO_MANY_PAGES)
            if pager.record.size > self._limits.max_megabytes * 2**20 / 2:
                raise FetchFailed(TOO_MUCH)
            if (asked := clock()) + pace >= stop:
                raise FetchFailed(TOO_SLOW)
            followed.add(link)
            try:
                async with asyncio.timeout_at(stop):
                    body = await pager.client.follow(link)
                pace = clock() - asked
                page, _ = await self._read(body, dated)
            except TimeoutError as error:
                raise FetchFailed(TOO_SLOW) from error
            except FetchFailed as failure:
                failure.status = None  # The search was taken, so this is no refusal of it.
                raise
        raise FetchFailed(ERROR)

    def _without_date(self, dated: Search, form: Form) -> Search:
        # Reports are few by code, and Observations have too many codes for one URL.
        codes = dated.codes if dated.resource == "DiagnosticReport" else ()
        search = replace(dated, codes=codes, days=None, category=_CATEGORIES.get(form, ""))
        return for_oracle(search) if self._pager.ehr == "oracle" or form == "cautious" else search

    async def _read(self, body: bytes, dated: Search) -> tuple[Page, bool]:
        """Keeps only what has no date, and says whether anything had one.

        The rest is the other searches' to bring, or too old.
        """
        page = await read_apart(body, self._pager.record)
        require_bundle(page, dated.part)
        has_dated = _drop_dated(page.record)
        self._parts_found.update(self._parts_in(page.record))
        self._pager.record.absorb(page.record)
        return page, has_dated

    def _parts_in(self, found: Record) -> Iterator[str]:
        """The parts of the chart to which these Observations belong, if they may be recent.

        A pulse that was issued years ago, before the EHR dated them, says nothing of today's.
        """
        observations = found.of(Observation)
        for search in self._planned if observations else ():
            if search.resource == "Observation" and search.is_dated:
                since = (self._pager.now or 0) - (search.days or inf) * 86_400
                codes = {each.code for each in observations if _issued(each) >= since}
                if any(names_of(code) & search.known for code in codes):
                    yield search.part


def _may_be_a_limit(total: int) -> bool:
    """A round total may be only where the server stops counting."""
    return total % (50 if total < 500 else 500) == 0


def _states_no_time(observation: Observation) -> bool:
    """In any form, so that no server can have counted it as dated by its `effective[x]`."""
    return not (
        observation.effectiveDateTime
        or observation.effectivePeriod
        or observation.effectiveInstant
        or observation.effectiveTiming
    )


def _issued(observation: Observation) -> float:
    """Infinity if it does not say."""
    return real_time(UTC, observation.issued or "") or inf


def _drop_dated(found: Record) -> bool:
    """Says whether there were any."""
    before = found.counts()
    for resources in found.resources.values():
        resources[:] = [each for each in resources if not _time_of(each)]
    found.malformed = [
        each
        for each in found.malformed
        if not (each.remains and parse_time(each.remains.start or "", UTC))
    ]
    return found.counts() != before


def _time_of(resource: Resource) -> float | None:
    """None unless every server would find it by date. Some index no instant or Timing."""
    if isinstance(resource, Timed):
        instant, period = resource.effectiveDateTime, resource.effectivePeriod
    elif isinstance(resource, Procedure):
        instant, period = resource.performedDateTime, resource.performedPeriod
    else:
        return None
    return parse_time(instant or (period and (period.end or period.start)) or "", UTC)
