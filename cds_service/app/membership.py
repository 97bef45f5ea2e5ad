"""Who is on a ward: the entries of a List, the members of a Group, or a Location's encounters."""

import asyncio
from datetime import tzinfo
from typing import NamedTuple

from msgspec import Struct

from cds_service.app.directory import T, decoded, id_in, search
from cds_service.fhir.client import FetchFailed, OriginClient
from cds_service.fhir.resources import Location, Period, Reference
from cds_service.fhir.times import parse_span

MAX_PATIENTS = 200
OPEN_STATUSES = ("in-progress", "arrived", "triaged", "onleave", "unknown")
LOCATION_DEPTH = 8
"""Levels inside a ward, such as its bays, their rooms, and their beds."""
LOCATIONS_A_SEARCH = 20


class Member(NamedTuple):
    patient_id: str | None
    """None if the entry does not lead to a patient. It is still listed, as unread."""
    label: str = ""
    """What the list calls them, for when the patient cannot be read."""
    encounter_id: str | None = None
    bed: str = ""


class Membership(NamedTuple):
    name: str | None
    members: list[Member]
    doubt: str | None = None
    """Why some patients may be missing."""


class _Item(Struct):
    """An entry of a List, or a member of a Group."""

    item: Reference | None = None
    entity: Reference | None = None
    deleted: bool = False
    inactive: bool = False
    period: Period | None = None


class _Source(Struct):
    resourceType: str
    id: str = ""
    title: str | None = None
    name: str | None = None
    entry: list[_Item] = []
    member: list[_Item] = []
    partOf: Reference | None = None


class _Encounter(Struct):
    id: str | None = None
    status: str = ""
    subject: Reference = Reference()
    period: Period | None = None
    location: list[Location] = []


async def read_membership(
    client: OriginClient, source: str, now: float, zone: tzinfo
) -> Membership:
    """`source` is List/ID, Group/ID or Location/ID. Raises FetchFailed."""
    ward, doubt = decoded(await client.read(source), _Source), None
    if ward.resourceType != source.partition("/")[0]:
        raise FetchFailed("the EHR reported an error")
    if ward.resourceType == "Location":
        places, doubt = await _places(client, source.partition("/")[2])
        members = await _present(client, places, now, zone)
    else:
        current = [
            each.item or each.entity or Reference()
            for each in [*ward.entry, *ward.member]
            if not (each.deleted or each.inactive or _ended(each.period, now, zone))
        ]
        _check_size(len(current))
        members = await asyncio.gather(*(_member(client, reference) for reference in current))
    once = {member.patient_id or place: member for place, member in enumerate(members)}
    _check_size(len(once))
    return Membership(ward.title or ward.name, list(once.values()), doubt)


def current_places(locations: list[Location], now: float, zone: tzinfo) -> list[Reference]:
    """Where an encounter says that the patient is now."""
    return [
        each.location
        for each in locations
        if each.location and each.status in (None, "active") and not _ended(each.period, now, zone)
    ]


async def _member(client: OriginClient, reference: Reference) -> Member:
    label = reference.display or reference.reference or "An entry with no reference"
    if encounter_id := _id_here(client, reference, "Encounter"):
        try:
            visit = decoded(await client.read(f"Encounter/{encounter_id}"), _Encounter)
        except FetchFailed:
            return Member(None, label)
        return Member(_id_here(client, visit.subject, "Patient"), label, encounter_id)
    return Member(_id_here(client, reference, "Patient"), label)


def _id_here(client: OriginClient, reference: Reference, kind: str) -> str | None:
    target = reference.reference
    return None if not target or client.is_elsewhere(target) else id_in(target, kind)


async def _places(client: OriginClient, ward_id: str) -> tuple[list[str], str | None]:
    """The ward and all that is part of it, since an encounter often names only the bed."""
    places, level = [ward_id], [ward_id]
    try:
        for _ in range(LOCATION_DEPTH):
            inside = await _search_each(client, "Location", _Source, "partof", level, {})
            level = [
                place.id
                for place in inside
                if place.partOf and id_in(place.partOf.reference, "Location") in level
                if place.id not in places
            ]
            places += level
            if not level:
                return places, None
    except FetchFailed as failure:
        return places, f"its rooms and beds could not be listed: {failure}"
    return places, f"it has places more than {LOCATION_DEPTH - 1} levels inside it"


async def _present(
    client: OriginClient, places: list[str], now: float, zone: tzinfo
) -> list[Member]:
    """A search by location also finds those who have moved on, so each match is checked."""
    still_open, members = {"status": ",".join(OPEN_STATUSES)}, []
    for visit in await _search_each(
        client, "Encounter", _Encounter, "location", places, still_open
    ):
        current = current_places(visit.location, now, zone)
        here = [place for place in current if id_in(place.reference, "Location") in places]
        if here and visit.status.strip() in OPEN_STATUSES and not _ended(visit.period, now, zone):
            who = visit.subject
            label = who.display or who.reference or f"Encounter/{visit.id}"
            members.append(
                Member(_id_here(client, who, "Patient"), label, visit.id, here[-1].display or "")
            )
    return members


async def _search_each(
    client: OriginClient,
    kind: str,
    shape: type[T],
    by: str,
    places: list[str],
    others: dict[str, str],
) -> list[T]:
    """A few locations at a time, to keep each address short."""
    found: list[T] = []
    for start in range(0, len(places), LOCATIONS_A_SEARCH):
        some = ",".join(f"Location/{id_}" for id_ in places[start : start + LOCATIONS_A_SEARCH])
        found += await search(client, kind, shape, {by: some, **others, "_count": "200"})
    return found


def _ended(period: Period | None, now: float, zone: tzinfo) -> bool:
    end = parse_span(period.end, zone) if period else None
    return end is not None and end[1] < now


def _check_size(patients: int) -> None:
    if patients > MAX_PATIENTS:
        raise FetchFailed(f"it has {patients:,} patients, and the most is {MAX_PATIENTS}")
