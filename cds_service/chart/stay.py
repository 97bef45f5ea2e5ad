"""The stay at one instant: its setting, and when the patient arrived."""

from collections.abc import Iterator
from math import inf

from msgspec import Struct

from cds_service.chart.gaps import SETTING, gaps_of
from cds_service.chart.model import CLOCK_SKEW, DAY, HOUR, Chart, Visit
from cds_service.chart.policy import Policy

HOSPITAL = ("emergency", "inpatient", "intensive-care")
TRANSFER_GAP = HOUR
"""The longest pause between two encounters of one stay."""
NEVER_CLOSED = 30 * DAY
"""An encounter that still has no end after this long may have been left open by mistake."""
_JOINS_OPEN_WARD = {"emergency": DAY, "inpatient": NEVER_CLOSED, "intensive-care": inf}
"""How long after a still-open ward encounter began a visit of each kind is part of the same stay.

An emergency visit three days later is a new arrival. A move to intensive care never is.
"""


class Stay(Struct, frozen=True):
    setting: str
    """outpatient, emergency, inpatient or unknown."""
    arrival: float | None = None
    encounter_id: str | None = None
    intensive_care: bool = False

    @property
    def may_be_in_hospital(self) -> bool:
        return self.setting != "outpatient"


def stay_at(chart: Chart, at: float, encounter_id: str | None = None) -> Stay:
    """The stay at this instant. `encounter_id` is the encounter that the EHR named, if any.

    Hospital encounters that follow each other within an hour are one stay. For a patient in the
    emergency department from 08:00 to 12:00, and on a ward from 12:30:

        at 10:00    emergency, arrived 08:00
        at 14:00    inpatient, arrived 08:00

    Had the ward encounter begun at 13:30, it would be a new stay, with its arrival at 13:30. With
    no open encounter the setting is outpatient, or unknown if an encounter may have gone unread.
    """
    current = [visit for visit in chart.visits if _is_open(visit, at, encounter_id)]
    doubt = gaps_of(chart).find(SETTING, at, at + CLOCK_SKEW)
    named = [visit for visit in current if visit.id == encounter_id and visit.setting != "unknown"]
    visit = max(named or current, key=_precedence, default=None)
    if visit is None or (visit.setting == "outpatient" and not named):
        if "encounter" in chart.gaps:
            return Stay("unknown")
        if doubt:
            return Stay("unknown", _recent(doubt.time, at))
        if visit is None:
            return Stay("outpatient")
    if visit.setting == "outpatient":
        return Stay("outpatient", max(visit.start or at, at - DAY), visit.id)
    if visit.setting == "unknown":
        return Stay("unknown", _recent(visit.start, at), visit.id)
    # An encounter that we cannot read may be the move to a ward.
    intensive = not doubt and any(_is_intensive_care(each, current, at) for each in current)
    setting = "emergency" if visit.setting == "emergency" and not intensive else "inpatient"
    arrival = next((began for began, each in _chains(chart.visits) if each is visit), None)
    return Stay(setting, arrival, visit.id, intensive)


def stay_for_context(chart: Chart, stay: Stay, at: float, policy: Policy) -> Stay:
    """The stay whose context holds: the current one, or a hospital stay that has only just ended.

    An SpO2 of 89% that was on target at 11:00 is no alarm at 13:00 because the patient went home at
    noon, and nor is the falling pressure of a patient who left for a hospice. So context lasts as
    long as the stay's last vital signs can be fresh. Only a new hospital stay starts afresh.
    """
    if stay.may_be_in_hospital:
        return stay
    ends = [v.end for v in chart.visits if v.setting in HOSPITAL and v.end and v.end <= at]
    if not ends or at - max(ends) > policy.bedside:
        return stay
    former = stay_at(chart, max(ends))
    return former if (former.arrival or inf) < (stay.arrival or inf) else stay


def hospital_stays(chart: Chart) -> list[tuple[float, float | None]]:
    """The arrival and the end, if it has one, of each unbroken stay, oldest first."""
    ends: dict[float, float] = {}
    for arrival, visit in _chains(chart.visits):
        end = visit.end or (inf if visit.ongoing else visit.start or arrival)
        ends[arrival] = max(end, ends.get(arrival, -inf))
    return [(arrival, None if end == inf else end) for arrival, end in sorted(ends.items())]


def _is_intensive_care(visit: Visit, current: list[Visit], at: float) -> bool:
    """Intensive care silences alarms, so a spell that may have been left open does not count.

    That is one with no end which began long ago, or before a clinic visit that is now under way.
    """
    if visit.setting != "intensive-care" or visit.end == at:
        return False
    if visit.end is not None or visit.start is None:
        return True
    clinics = (each.start or -inf for each in current if each.setting == "outpatient")
    return at - visit.start <= NEVER_CLOSED and max(clinics, default=-inf) <= visit.start


def _recent(start: float | None, at: float) -> float | None:
    """The start of an encounter of unknown kind serves as the arrival, unless it is long past."""
    return start if start and at - start < NEVER_CLOSED else None


def _is_open(visit: Visit, at: float, named: str | None) -> bool:
    """Whether the visit is under way at this instant. A clinic visit with no end lasts a day."""
    if visit.start is not None and visit.start > at + CLOCK_SKEW:
        return False
    if visit.end is not None:
        return at <= visit.end and (visit.start is not None or visit.ongoing)
    if visit.setting == "outpatient" and visit.start is not None and at - visit.start > DAY:
        return False
    # OpenEMR gives every encounter the status "finished".
    is_named = visit.id == named and visit.setting in HOSPITAL and visit.start is not None
    return visit.ongoing or is_named


def _precedence(visit: Visit) -> tuple[bool, bool, float, bool, str]:
    """Sorts open visits so that the last sets the stay: in hospital, and then the latest begun."""
    return (
        visit.setting in HOSPITAL,
        visit.setting == "unknown",
        visit.start or -inf,
        visit.setting != "emergency",
        visit.id,
    )


def _chains(visits: list[Visit]) -> Iterator[tuple[float, Visit]]:
    """Each hospital visit, paired with the time of arrival of the stay that it belongs to.

    A visit joins the stay so far if it starts by `reach`: an hour after an earlier visit's end, or
    a day after the start of one that has no end. `left_open` is the start of the last ward
    encounter that is still open, which later visits join as `_JOINS_OPEN_WARD` says.
    """
    arrival = reach = left_open = -inf
    for visit in visits:
        if visit.setting not in HOSPITAL or visit.start is None:
            continue
        if visit.start > reach and visit.start - left_open >= _JOINS_OPEN_WARD[visit.setting]:
            arrival, left_open = visit.start, -inf
        yield arrival, visit
        reach = max(reach, visit.start + DAY if visit.end is None else visit.end + TRANSFER_GAP)
        if visit.end is None and visit.ongoing and visit.setting != "emergency":
            left_open = visit.start
