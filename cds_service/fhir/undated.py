"""Finds what a search by date cannot: a result with only `issued`, or with no time at all.

One more search runs beside those by date. Servers differ in which they take, so it has three forms,
and a worker remembers which a server has refused:

    date:missing=true            exactly these resources
    _lastUpdated=ge...           all that were written lately, these among them
    no date, or only categories  the whole history, as a prefetch would bring it

Nearly every server dates all its vital signs, so only the first pages of a long answer are read,
and a failure is no gap. That changes once a server has sent something undated that we use.
"""

import asyncio
from collections.abc import Awaitable, Iterator, Sequence
from datetime import UTC
from math import inf
from typing import Literal

from msgspec.structs import replace

from cds_service.fhir.client import FetchFailed
from cds_service.fhir.connections import Ehr
from cds_service.fhir.decode import Page
from cds_service.fhir.pages import read_apart
from cds_service.fhir.paging import TOO_MANY_PAGES, TOO_SLOW, Pager, require_bundle
from cds_service.fhir.parts import PARTS
from cds_service.fhir.queries import for_oracle
from cds_service.fhir.record import Record
from cds_service.fhir.resources import MedicationAdministration, Procedure, Resource, Timed
from cds_service.fhir.searches import Search, days_before, names_of
from cds_service.fhir.times import parse_time

Form = Literal["missing", "updated", "all", "categories", "fewer categories"]
_OBSERVATION_FORMS: dict[Ehr, tuple[Form, ...]] = {
    "generic": ("missing", "updated", "all", "categories", "fewer categories"),
    "oracle": ("updated", "all"),
    "epic": ("categories", "fewer categories"),
}
PAGES = 4
"""As many as are read of a prefetch. Reading also stops at a page that ends in old history."""
_CATEGORIES = {
    "categories": "vital-signs,laboratory,survey",
    "fewer categories": "vital-signs,laboratory",  # Epic grants `survey` separately.
}
_LASTING = ("body", "test")
"""Parts that look back for far longer than the rest, and have a search with no date."""
_REFUSED = (400, 403, 405, 422, 501)


class Undated:
    """For one call. It asks once for each type of resource and patient id."""

    def __init__(self, pager: Pager, planned: Sequence[Search]) -> None:
        self._pager, self._planned = pager, planned
        self._failures: dict[tuple[str, str | None], str | None] = {}

    @property
    def gaps(self) -> Iterator[tuple[str, str]]:
        """The parts in which this server leaves dates out, if those resources were not all read."""
        for (resource, _), failure in self._failures.items():
            if failure:
                yield from ((part, failure) for part in self._parts_at_risk(resource))

    def is_due(self, search: Search, whose: str | None) -> bool:
        """True once, for the first search by date of its type."""
        by_date = search.days is not None and search.is_dated and self._pager.now is not None
        key = search.resource, whose
        if not by_date or search.part == "encounter" or key in self._failures:
            return False
        self._failures[key] = TOO_SLOW
        return True

    async def read(self, dated: Search, whose: str | None) -> None:
        pager, resource = self._pager, dated.resource
        forms = self._forms(resource)
        failure: str | None = "the FHIR server cannot search for those with no date"
        for form in forms:
            name, is_last = f"{resource} {form}", form == forms[-1]
            if pager.habits.refused(name) and not (is_last and self._parts_at_risk(resource)):
                continue
            try:
                search = self._search(form, dated, whose)
                await (search if is_last else self._unless_it_hangs(search))
                failure = None
                break
            except TimeoutError:
                pager.habits.note_refused(name)
            except asyncio.CancelledError:
                if pager.client.awaits_only_one:  # The next calls should not wait for it too.
                    pager.habits.note_refused(name)
                raise
            except FetchFailed as error:
                failure = str(error)
                # Some servers answer 500 to a modifier that they do not know.
                if error.status in _REFUSED or (form, error.status) == ("missing", 500):
                    pager.habits.note_refused(name)
                elif form != "missing":  # The other forms are plain, and would fail alike.
                    break
        self._failures[resource, whose] = failure

    async def _unless_it_hangs(self, search: Awaitable[None]) -> None:
        """Raises TimeoutError if it alone is unanswered, while the next form still has time."""
        async with asyncio.timeout(None) as given_up:

            def give_up_if_alone() -> None:
                if self._pager.client.awaits_only_one:
                    given_up.reschedule(0)

            timer = self._pager.at_half_time(give_up_if_alone)
            try:
                await search
            finally:
                timer.cancel()

    def _forms(self, resource: str) -> tuple[Form, ...]:
        if resource == "Observation":
            return _OBSERVATION_FORMS[self._pager.ehr]
        return ("missing", "updated", "all") if self._pager.ehr == "generic" else ("all",)

    async def _search(self, form: Form, dated: Search, whose: str | None) -> None:
        pager, resource = self._pager, dated.resource
        recent = (s for s in self._planned if s.resource == resource and s.part not in _LASTING)
        days, now = max(search.days or 0 for search in recent), pager.now or 0
        changes = {
            "missing": {f"{PARTS[dated.part].date_parameter}:missing": "true"},
            "updated": {"_lastUpdated": f"ge{days_before(now, days)}"},
        }
        own = pager.parameters(self._without_date(dated, form), whose)
        body = await pager.ask(resource, changes.get(form, {}) | own)
        for number in range(1, pager.max_pages + 1):
            page, last = await self._read(body, dated)
            is_cut = "next" in page.links or (number == 1 and page.is_short)
            only_a_notice = page.issues and not page.kinds and form in changes
            if only_a_notice or (form == "missing" and is_cut and last < inf):
                raise FetchFailed("the FHIR server ignored a search parameter", _REFUSED[0])
            if not is_cut:
                return
            # A page may begin with old results: Oracle Health puts all social history first.
            enough = number >= PAGES or last < now - days * 86_400
            if "next" not in page.links or (enough and not self._parts_at_risk(resource)):
                break
            body = await pager.client.follow(page.links["next"])
        raise FetchFailed(TOO_MANY_PAGES)

    def _without_date(self, dated: Search, form: Form) -> Search:
        # Reports are few by code, and Observations have too many codes for one URL.
        codes = dated.codes if dated.resource == "DiagnosticReport" else ()
        search = replace(dated, codes=codes, days=None, category=_CATEGORIES.get(form, ""))
        return for_oracle(search) if self._pager.ehr == "oracle" else search

    async def _read(self, body: bytes, dated: Search) -> tuple[Page, float]:
        """Keeps only what has no date, and gives the time of the last that has one.

        The rest is the other searches' to bring, or too old.
        """
        page = await read_apart(body, self._pager.record)
        require_bundle(page, dated.part)
        last = _drop_dated(page.record)
        self._pager.habits.undated_parts.update(self._parts_in(page.record, dated.resource))
        self._pager.record.absorb(page.record)
        return page, last

    def _parts_in(self, found: Record, resource: str) -> Iterator[str]:
        """The parts of the chart to which these resources belong."""
        if any(given.may_be_an_infusion for given in found.of(MedicationAdministration)):
            yield "drug"
        coded = (r for kind in found.resources.values() for r in kind if hasattr(r, "code"))
        names = set[str]().union(*map(names_of, {each.code for each in coded}))
        for search in self._planned if names else ():
            if search.resource == resource and search.is_dated and names & search.known:
                yield search.part

    def _parts_at_risk(self, resource: str) -> list[str]:
        parts = self._pager.habits.undated_parts
        return sorted(part for part in parts if PARTS[part].resource == resource)


def _drop_dated(found: Record) -> float:
    """Gives the time of the last one, or infinity if there were none."""
    last = inf
    for resources in found.resources.values():
        times = [_time_of(each) for each in resources]
        last = next(filter(None, reversed(times)), last)
        resources[:] = [each for each, time in zip(resources, times, strict=True) if not time]
    found.malformed = [
        each
        for each in found.malformed
        if not (each.remains and parse_time(each.remains.start or "", UTC))
    ]
    return last


def _time_of(resource: Resource) -> float | None:
    """None unless every server would find it by date. Some index no instant or Timing."""
    if isinstance(resource, Timed):
        instant, period = resource.effectiveDateTime, resource.effectivePeriod
    elif isinstance(resource, Procedure):
        instant, period = resource.performedDateTime, resource.performedPeriod
    else:
        return None
    return parse_time(instant or (period and (period.end or period.start)) or "", UTC)
