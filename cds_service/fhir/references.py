"""Reads the resources that a record refers to, and that no search brought.

These are the encounter that the call names, an infusion's Medication, a panel's members, and a
report's results and text. Only the id is taken from a reference: it is read from the same server.
"""

from base64 import b64encode
from collections.abc import Awaitable, Collection, Iterable, Sequence
from dataclasses import dataclass, field
from functools import partial
from typing import Literal, Protocol, TypeVar

import msgspec

from cds_service.fhir.client import FetchFailed, OriginClient
from cds_service.fhir.decode import DECODE_ERRORS
from cds_service.fhir.pages import read_page
from cds_service.fhir.paging import TOO_SLOW
from cds_service.fhir.record import Record
from cds_service.fhir.resources import (
    Attachment,
    DiagnosticReport,
    Encounter,
    Medication,
    MedicationAdministration,
    Observation,
    Reference,
    Resource,
)
from cds_service.fhir.searches import Search, days_before, names_of

MAX_READS = 20
"""Of each type of resource, in one call."""
TOO_MANY = "they refer to too many others"

Parent = TypeVar("Parent", Observation, DiagnosticReport)


class Read(Protocol):
    def __call__(self, client: OriginClient, /) -> Awaitable[None]: ...


class _Binary(msgspec.Struct):
    resourceType: Literal["Binary"]
    data: str


@dataclass
class References:
    record: Record
    searches: Sequence[Search]
    now: float | None
    encounter_id: str | None
    _asked: dict[str, set[str]] = field(default_factory=dict)
    _failures: dict[tuple[str, str], tuple[str, str]] = field(default_factory=dict)

    @property
    def gaps(self) -> dict[str, str]:
        """Why each part lacks something that it refers to."""
        return dict(self._failures.values())

    def unread(self, searching: Collection[str]) -> list[Read]:
        """What the record now refers to, apart from what was given before.

        References wait for the types that are still being searched for, which usually bring them.
        """
        record = self.record
        named = None if "Encounter" in searching else self.encounter_id
        reads = self._missing(Encounter, [(named, "encounter")])
        # One that stays unread widens the score by itself, as an infusion that has no name.
        reads += self._missing(Medication, ((i, None) for i in self._medication_ids()))
        panels = [each for each in record.of(Observation) if each.hasMember]
        reports = self._wanted(record.of(DiagnosticReport))
        linked = [(panel.hasMember, part) for panel, part in self._wanted(panels)]
        linked += [(report.result, part) for report, part in reports if part]
        linked = [] if "Observation" in searching else linked
        reads += self._missing(
            Observation,
            ((self._id(link), part) for links, part in linked for link in links or ()),
        )
        for report, part in reports:
            form = _linked_text(report)
            if part and form and self._ask("Binary", f"{id(report)}", part):
                reads.append(partial(self._read_text, report, form, part))
        return reads

    def give_up(self, reason: str) -> None:
        """Notes that the reads which `unread` asked for cannot be made, and why."""
        for key, (part, failure) in self._failures.items():
            self._failures[key] = part, reason if failure == TOO_SLOW else failure

    def _id(self, link: Reference) -> str | None:
        return self.record.id_of(link, Observation)

    def _medication_ids(self) -> list[str | None]:
        return [
            self.record.id_of(given.medicationReference, Medication)
            for given in self.record.of(MedicationAdministration)
            if given.medicationReference and (given.may_be_an_infusion or not given.dosage)
        ]

    def _wanted(self, parents: list[Parent]) -> list[tuple[Parent, str | None]]:
        """Those recent enough to count, newest first, each with its part if its code is mapped."""
        if not parents:
            return []
        kind = type(parents[0]).__name__
        searches = [search for search in self.searches if search.resource == kind]
        since = {search.part: self._since(search) for search in searches}
        wanted = []
        for parent in sorted(parents, key=_when, reverse=True):
            names = names_of(parent.code)
            part = next((s.part for s in searches if not names.isdisjoint(s.known)), None)
            if _when(parent) >= since.get(part or "lab", ""):
                wanted.append((parent, part))
        return sorted(wanted, key=lambda each: each[1] is None)

    def _since(self, search: Search) -> str:
        """A date to compare times with as text. It is a day early, so zones do not matter."""
        if self.now is None or search.days is None:
            return ""
        return days_before(self.now, search.days + 1).partition("T")[0]

    def _missing(
        self, kind: type[Resource], wanted: Iterable[tuple[str | None, str | None]]
    ) -> list[Read]:
        """`wanted` are ids, each with the part that is incomplete without it."""
        ids = [(each, part) for each, part in wanted if each and not each.startswith("#")]
        held = {resource.id for resource in self.record.of(kind)} if ids else set()
        return [
            partial(self._read, kind, each, part)
            for each, part in ids
            if each not in held and self._ask(kind.__name__, each, part)
        ]

    def _ask(self, kind: str, key: str, part: str | None) -> bool:
        """Whether to read it. Until it has been read, it is a gap."""
        asked = self._asked.setdefault(kind, set())
        if key in asked:
            return False
        asked.add(key)
        allowed = len(asked) <= MAX_READS
        self._note(kind, key, part, TOO_SLOW if allowed else TOO_MANY)
        return allowed

    def _note(self, kind: str, key: str, part: str | None, failure: str | None) -> None:
        if part and failure:
            self._failures[kind, key] = part, failure
        else:
            self._failures.pop((kind, key), None)

    async def _read(
        self, kind: type[Resource], resource_id: str, part: str | None, client: OriginClient
    ) -> None:
        name = kind.__name__
        try:
            page = await read_page(await client.read_resource(name, resource_id), self.record)
            failure = None if name in page.kinds else f"the FHIR server did not send the {name}"
        except FetchFailed as error:
            failure = str(error)
        self._note(name, resource_id, part, failure)

    async def _read_text(
        self, report: DiagnosticReport, form: Attachment, part: str, client: OriginClient
    ) -> None:
        failure = None
        try:
            link = form.url or ""
            if "Binary/" not in link or not client.is_under_base(link):
                raise FetchFailed("a report's text is not on the FHIR server")
            read = Attachment(form.contentType, _data(await client.follow(link)))
            report.presentedForm = (*(report.presentedForm or ()), read)
        except FetchFailed as error:
            failure = str(error)
        self._note("Binary", f"{id(report)}", part, failure)


def _when(parent: Observation | DiagnosticReport) -> str:
    """The resource's time, for sorting. One that has no time sorts as the newest."""
    period = parent.effectivePeriod
    return parent.effectiveDateTime or (period and period.start) or parent.issued or "9999"


def _linked_text(report: DiagnosticReport) -> Attachment | None:
    """The form to fetch, if the report holds none that is text."""
    forms = [
        form
        for form in report.presentedForm or ()
        if (kind := (form.contentType or "text/plain").lower()).startswith("text/plain")
        or "html" in kind
    ]
    if any(form.data for form in forms):
        return None
    return next((form for form in forms if form.url), None)


def _data(body: bytes) -> str:
    """A Binary's content in base 64. Some servers send the bare text, whatever was asked for."""
    if not body.lstrip().startswith((b"{", b"<")):
        return b64encode(body).decode()
    try:
        return msgspec.json.decode(body, type=_Binary).data
    except (*DECODE_ERRORS, RecursionError) as error:
        # Bare HTML could be a sign-in page, which would pass for a clear X-ray.
        raise FetchFailed("the FHIR server did not send the report's text") from error
