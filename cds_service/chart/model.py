"""A patient's chart: timed facts in canonical units. Times are seconds since the epoch."""

from bisect import bisect_left, bisect_right
from collections.abc import Callable, Mapping
from datetime import date, tzinfo
from itertools import groupby
from math import inf, nextafter
from operator import attrgetter
from typing import Any, TypeVar, cast

from msgspec import Struct
from propcache.api import cached_property

from cds_service.chart.xray_text import find_xray_findings
from fhir_mappings.inputs import Input

MINUTE = 60.0
HOUR = 60 * MINUTE
DAY = 24 * HOUR
CLOCK_SKEW = 5 * MINUTE
SAME_ROUND = 15 * MINUTE
"""Readings this close belong to one set of observations, or to one blood draw."""

by_time = attrgetter("time")
Inputs = Mapping[str, Input]
Bounds = tuple[float, float]
Index = TypeVar("Index")
CROWD = 8
"""More readings than this of one input at one instant are thinned."""


class Sent(Struct, frozen=True, gc=False):
    """A number as it was charted, where that was not one number in the canonical unit."""

    input: str
    """Urea, say, for a reading of BUN."""
    value: float
    unit: str
    """Its UCUM code."""
    comparator: str = ""
    """Such as ">" or "≤"."""
    up_to: float | None = None
    """For a range, which begins at `value`."""


def beyond(input_: Input, value: float, sign: str) -> Bounds:
    """All that a value such as ">24" can be. `sign` is one of <, ≤, ≥ and >."""
    (least, most), upward = input_.limits, sign in ">≥"
    if sign in "<>":
        way = 1 if upward else -1
        value = value + way if input_.whole else nextafter(value, way * inf)
    return (min(value, most), most) if upward else (least, max(value, least))


class Reading(Struct, frozen=True, gc=False):
    input: str
    time: float
    low: float
    high: float
    """Equal to `low`, unless the reading leaves a range, as "on oxygen" does."""
    source: str
    label: str | None = None
    """The answer's own words, or the phrase that a finding rests on."""
    parts: tuple["Reading", ...] = ()
    """What a derived reading was worked out from."""
    end: float | None = None
    """For a procedure or an infusion; infinite while it runs."""
    answer: str | None = None
    """What the tables made of a coded value. CPAP and BiPAP are one level, but two answers."""
    sent: Sent | None = None
    author: str | None = None
    """The clinician who entered it in the app. None for a reading from the chart."""
    charted_time: float | None = None
    """The time that it bears, if live.py has moved it."""

    @property
    def stated_time(self) -> float:
        """The time to show beside it."""
        if self.parts and self.parts[0].time == self.time:
            return self.parts[0].stated_time
        return self.charted_time or self.time

    def charted(self) -> list["Reading"]:
        """Itself or, if it is derived, the charted readings behind it."""
        return [each for part in self.parts for each in part.charted()] if self.parts else [self]


class Gap(Struct, frozen=True, gc=False):
    inputs: frozenset[str]
    """The inputs, or the diagnosis groups, that it might have been."""
    start: float
    end: float
    """The time that it might have had or, like an infusion, have lasted."""
    disproved: bool = False
    """Whether what was charted just after `end` shows that it never was one of those inputs. From
    then on it is no gap, even to a score that looks back over the stay."""


class Rejection(Struct, frozen=True, gc=False, cache_hash=True):
    """Something in the record that was not used."""

    source: str
    reason: str
    input: str | None = None
    time: float | None = None
    detail: str | None = None
    """The offending value, in the sender's words."""
    gap: Gap | None = None
    """None if it hides nothing: it was retracted, says that it has no value, or is not ours."""
    malformed: bool = False
    undecided: bool = False
    """It is a diagnosis that was read, and leaves a question that a clinician can answer. `reason`
    then says what it is, such as "a past cancer that may still be active"."""

    @property
    def real(self) -> bool:
        return self.gap is not None


class Visit(Struct, frozen=True):
    """An encounter, or a spell in intensive care during one."""

    id: str
    setting: str
    """outpatient, emergency, inpatient, intensive-care or unknown."""
    start: float | None
    end: float | None
    ongoing: bool
    """By its status."""


class Diagnosis(Struct, frozen=True, gc=False):
    groups: frozenset[str] | None
    """None if its codes could not be classified."""
    dated: tuple[float, float] | None
    """The first and last instant that its date can mean."""
    known: float
    confirmed: bool
    resolved: float | None
    code: str = ""


class Report(Struct, frozen=True, dict=True):
    time: float
    source: str
    texts: tuple[str, ...]
    """Many reports can share one of these, so they are joined only when read."""

    @property
    def text(self) -> str | None:
        """None if the report's text could not be had."""
        return "\n\n".join(self.texts).strip() or None

    @cached_property
    def findings(self) -> dict[str, str]:
        """Each finding that it states, with the words that state it."""
        return find_xray_findings(self.text or "")


class Chart(Struct, dict=True):
    inputs: dict[str, Input]
    zone: tzinfo
    patient_id: str = ""
    born: tuple[date, date] | None = None
    sex: str | None = None
    died: float | None = None
    readings: dict[str, list[Reading]] = {}
    """By input, oldest first."""
    procedures: list[Reading] = []
    """Oxygen support given over a period, oldest first."""
    visits: list[Visit] = []
    diagnoses: list[Diagnosis] = []
    care: list[Diagnosis] = []
    """Procedures that give context, such as a delivery or dialysis, by their codes' groups."""
    reports: list[Report] = []
    rejected: list[Rejection] = []
    """Each thing that came and was not used. gaps.py says what those can hide."""
    gaps: dict[str, str] = {}
    """Why an input kind, or "procedure", could not be read in full."""
    standing_gaps: frozenset[str] = frozenset()
    """Those in which nothing went wrong: the EHR never supplies the part, or it was not needed."""
    stated: dict[str, tuple[float, float]] = {}
    """Bounds given outright for inputs that are not single readings, such as age."""
    unknown_groups: frozenset[str] = frozenset()
    usual: dict[str, Reading] = {}
    """By input, what a clinician says is normal for this patient. It holds for the whole stay."""
    last_observed: float | None = None
    """In a chart with no readings, the time of the last Observation, whatever it measured."""
    test_fresh_for: float = 0
    """For how many seconds, by the site's policy, a test's result describes the patient."""
    ahead: float = 0
    """In a live call, how many seconds ahead of our clock the latest usable reading is timed."""

    @property
    def failures(self) -> dict[str, str]:
        """The gaps that are worth telling someone about."""
        return {part: why for part, why in self.gaps.items() if part not in self.standing_gaps}

    def indexed(self, make: Callable[..., Index], *lists: list[Any]) -> Index:
        """An index of some of the chart's lists. It is made again if any of them has grown."""
        sizes = list(map(len, lists))
        made_for, index = self.__dict__.get(make.__name__, (None, None))
        if made_for != sizes:
            _, index = self.__dict__[make.__name__] = sizes, make(*lists)
        return cast(Index, index)

    def between(self, input_id: str, start: float, end: float) -> list[Reading]:
        series = self.readings.get(input_id)
        if not series:
            return []
        first = 0 if series[0].time >= start else bisect_left(series, start, key=by_time)
        after = None if series[-1].time <= end else bisect_right(series, end, first, key=by_time)
        return series[first:after]

    def first(self, input_id: str, end: float, start: float) -> list[Reading]:
        """The readings at the first charted instant: more than one if they tie."""
        series = self.readings.get(input_id)
        if not series or series[-1].time < start:
            return []
        first = 0 if series[0].time >= start else bisect_left(series, start, key=by_time)
        if (time := series[first].time) > end:
            return []
        after = first + 1
        while after < len(series) and series[after].time == time:
            after += 1
        return series[first:after]

    def newest(self, input_id: str, end: float, start: float = -inf) -> list[Reading]:
        """The readings at the last charted instant: more than one if they tie."""
        series = self.readings.get(input_id)
        if not series:
            return []
        after = len(series) if series[-1].time <= end else bisect_right(series, end, key=by_time)
        if not after or (time := series[after - 1].time) < start:
            return []
        first = after - 1
        while first and series[first - 1].time == time:
            first -= 1
        return series[first:after]

    def worst_newest(self, input_id: str, end: float, start: float = -inf) -> Reading | None:
        """The worst of the readings at the last charted instant."""
        tied = self.newest(input_id, end, start) if input_id in self.readings else None
        return worst(self.inputs[input_id], tied) if tied else None


def worst(input_: Input, readings: list[Reading]) -> Reading:
    if len(readings) == 1:
        return readings[0]
    if input_.worse == "low":
        return min(readings, key=lambda r: (r.high, r.low, r.source))
    return max(readings, key=lambda r: (r.low, -r.high, r.source))


def thinned(input_: Input, tied: list[Reading]) -> list[Reading]:
    """Of a crowd of readings at one instant, those that could score most: the highest and lowest.

    Keeping thousands would make every pairing with them quadratic. Volumes of urine all add up.
    """
    if len(tied) <= CROWD or (input_.keeps_all and not input_.levels):
        return tied
    if input_.levels:
        return list({(r.low, r.high, r.answer): r for r in tied}.values())
    ends = (end(tied, key=attrgetter(side)) for end in (min, max) for side in ("low", "high"))
    return list(dict.fromkeys(ends))


def without_crowds(input_: Input, readings: list[Reading]) -> list[Reading]:
    """The readings, oldest first, with each crowd at one instant thinned to its extremes."""
    return [r for _, tied in groupby(readings, by_time) for r in thinned(input_, list(tied))]
