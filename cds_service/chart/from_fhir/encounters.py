"""Encounters to visits, with a visit of its own for each spell that is certainly intensive care.

Cards are quieter in intensive care, so doubt means the ward. An encounter's service type often
stays "intensive care" after a step-down, and so does a location that nobody closed. A ward
location, or a ward or emergency encounter that began later, ends the spell.
"""

import re
from bisect import bisect_right
from collections.abc import Iterator
from math import inf
from typing import NamedTuple

from msgspec.structs import replace

from cds_service.chart.from_fhir.reader import MAX_TEXT, NO_TIME, Reader, plain
from cds_service.chart.gaps import ARRIVAL, SETTING
from cds_service.chart.model import Visit
from cds_service.chart.stay import HOSPITAL, NEVER_CLOSED
from cds_service.fhir.resources import Concept, Encounter, Period
from cds_service.fhir.times import real_end
from cds_service.pacing import paced

ONGOING = frozenset({"arrived", "triaged", "in-progress", "onleave"})
NOT_OPEN = frozenset({"planned", "finished", "completed", "discharged", "discontinued"})
"""Any other status leaves it to the dates. HL7 v2 converters give open encounters "unknown"."""
INTENSIVE = "intensive-care"
NOT_A_UNIT = frozenset({"si", "bu", "wi", "lvl", "ro", "bd"})
"""FHIR's physical types for a site, building, wing, level, room and bed. Any unit has those."""
_PATH_SEPARATOR = re.compile(r"[,^>|\\]| [-/] ")
_LESSER_CARE = re.compile(r"step.?down|intermediate|progressive|overflow|waiting", re.IGNORECASE)


class _Place(NamedTuple):
    intensive: bool
    came: float | None
    left: float | None


def read_encounters(reader: Reader) -> None:
    visits: set[Visit] = set()
    moves_to_a_ward: list[float] = []
    for encounter in paced(reader.record.of(Encounter)):
        status, setting = plain(encounter.status), setting_of(reader, encounter)
        start, end = reader.period(encounter.period)
        if not _stands(reader, encounter, setting):
            continue
        may_be_open = status not in NOT_OPEN or (status != "planned" and _has_no_end_yet(encounter))
        unclear = may_be_open and setting in HOSPITAL and bool(start) and end is None
        whole = Visit(encounter.id or "", setting, start, end, status in ONGOING or unclear)
        places = [] if setting == "outpatient" else list(_places(reader, encounter))
        if setting == INTENSIVE and places:
            visits.add(replace(whole, setting="inpatient"))
        else:
            visits.add(whole)
        spells = list(_intensive_spells(whole, places)) if places else []
        visits.update(spells)
        moves_to_a_ward += (p.came for p in places if p.came and not (p.intensive or p.left))
        may_be_a_ward = setting == "inpatient" or (
            setting in ("emergency", "unknown") and whole.ongoing
        )
        if may_be_a_ward and whole.start and whole.end is None and not spells:
            moves_to_a_ward.append(whole.start)
    moves_to_a_ward.sort()
    reader.chart.visits = sorted(
        (_closed(visit, moves_to_a_ward) for visit in paced(visits)),
        key=lambda v: (v.start or -inf, v.setting, v.id),
    )


def _has_no_end_yet(encounter: Encounter) -> bool:
    """Its end is a date such as 9999-12-31. A converter may call that finished, as it is set."""
    period = encounter.period
    return bool(period and period.end and not real_end(period.start, period.end))


def _stands(reader: Reader, encounter: Encounter, setting: str) -> bool:
    """Whether to use it. What it leaves in doubt is a gap in the setting, used or not."""
    period, status = encounter.period or Period(), plain(encounter.status)
    start, end = reader.period(period)
    reason = refusal = reader.refusal(encounter)
    if setting in HOSPITAL and status != "planned":
        garbled = (period.start and not start) or (real_end(period.start, period.end) and not end)
        backwards = start and end and end < start
        if garbled or backwards or not (start or status in ONGOING):
            reason = reason or NO_TIME
    elif setting == "unknown" and start and (end or status not in ONGOING | NOT_OPEN):
        reason = reason or "its class is not mapped"
    if reason:
        first, last = reader.possible_times(period.start, period.end)
        if start and last == inf and status not in ONGOING:
            last = start + NEVER_CLOSED
        over = status in NOT_OPEN and not (start or end)
        hidden = () if setting == "outpatient" else ARRIVAL if over else SETTING
        reader.set_aside(encounter.source, reason, hidden, (first, last))
    return refusal is None


def _is_intensive(reader: Reader, name: str) -> bool:
    """Oracle Health names a location by its path: "Hospital, Building, MICU, 102, A"."""
    if _setting(reader, Concept(text=name)) == INTENSIVE:
        return True
    parts = _PATH_SEPARATOR.split(name[:MAX_TEXT])
    settings = {_setting(reader, Concept(text=part)) for part in parts} - {None}
    return settings == {INTENSIVE} and not _LESSER_CARE.search(name[:MAX_TEXT])


def _places(reader: Reader, encounter: Encounter) -> Iterator[_Place]:
    """The locations that say which kind of unit the patient was in."""
    # Synthea gives the whole hospital as the location.
    hospital = encounter.serviceProvider.display if encounter.serviceProvider else None
    for place in paced(encounter.location or ()):
        name, status = place.location and place.location.display, plain(place.status)
        if not name or status in ("planned", "reserved"):
            continue
        intensive = _is_intensive(reader, name)
        kinds = {code for _, code in reader.codes(place.physicalType)}
        if not intensive and (name == hospital or NOT_A_UNIT.intersection(map(str.lower, kinds))):
            continue
        came, left = reader.period(place.period)
        if left or status != "completed":
            yield _Place(intensive, came, left)
        elif intensive:  # It is over, and we cannot tell when.
            yield _Place(True, inf, None)


def _intensive_spells(whole: Visit, places: list[_Place]) -> Iterator[Visit]:
    """Locations decide if any is an intensive care unit. Otherwise the encounter's type does."""
    wards = [place for place in places if not place.intensive]
    units = [place for place in places if place.intensive]
    if not units and whole.setting == INTENSIVE:
        # Only from when the patient left the last ward.
        units, wards = [_Place(True, max(ward.left or inf for ward in wards), None)], []
    if any(ward.came is None and ward.left is None for ward in wards):
        units = [unit for unit in units if unit.left]
    arrivals = sorted(ward.came for ward in wards if ward.came)
    for _, came, left in paced(units):
        start = came or whole.start
        if start == inf:
            continue
        next_ward = bisect_right(arrivals, (start or -inf) - 1)
        if left is None and next_ward < len(arrivals):
            left = arrivals[next_ward]
        if left is None or start is None or left > start:
            yield Visit(whole.id, INTENSIVE, start, left or whole.end, whole.ongoing and not left)


def _closed(visit: Visit, moves_to_a_ward: list[float]) -> Visit:
    """Ends a spell of intensive care that was left open, when the patient next reached a ward."""
    if visit.setting != INTENSIVE or visit.end is not None:
        return visit
    later = bisect_right(moves_to_a_ward, visit.start or -inf)
    return replace(visit, end=moves_to_a_ward[later]) if later < len(moves_to_a_ward) else visit


def setting_of(reader: Reader, encounter: Encounter) -> str:
    class_ = Concept((encounter.class_,)) if encounter.class_ else None
    by_code = (reader.mappings.class_setting(key) for key in reader.codes(class_))
    setting = next(by_code, None) or _setting(reader, class_)
    if setting == "outpatient":
        return setting
    kinds = [_setting(reader, kind) for kind in (*(encounter.type or ()), encounter.serviceType)]
    if INTENSIVE in kinds:
        return INTENSIVE
    return setting or next(filter(None, kinds), "unknown")


def _setting(reader: Reader, concept: Concept | None) -> str | None:
    return reader.mappings.answer("setting", reader.keys(concept))
