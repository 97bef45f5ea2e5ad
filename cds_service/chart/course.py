"""A stay's course: the chart as it stood after each round of observations.

COBALT's highest score, a card's "up from 1 in 4 h", the console's charts and a cohort's means all
come from `course`, so they agree on when a score moved.
"""

from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping
from itertools import groupby
from math import inf

from cds_service.chart import lookup
from cds_service.chart.model import DAY, HOUR, SAME_ROUND, Reading, by_time
from cds_service.chart.snapshot import Snapshot
from cds_service.chart.sources import replaced_by
from cds_service.chart.value import Value, Window

ON_ADMISSION = Window("first", 24)
LONGEST_STEP = 100 * DAY
"""Beyond this, looking backwards takes the rest of the chart in one step."""


def course(
    snapshot: Snapshot, input_ids: Iterable[str], start: float, end: float
) -> list[Snapshot]:
    """A snapshot at the end of each round in which one of these inputs was charted, oldest first.

    A pulse at 09:00 and a pressure at 09:04 are one round, which ends at 09:04. A second pulse at
    09:06 begins a new round, so that no peak is lost. Snapshots cost little until they are read.
    """
    return [snapshot.moved_to(at) for at in round_times(snapshot, input_ids, start, end)]


def round_times(
    snapshot: Snapshot,
    input_ids: Iterable[str],
    start: float,
    end: float,
    only_changes: bool = False,
) -> list[float]:
    """The instants of `course`. With `only_changes`, a repeat of the last value makes no round."""
    charted: defaultdict[float, set[str]] = defaultdict(set)
    for input_id in input_ids:
        for time in _times(snapshot, input_id, start, end, only_changes):
            charted[time].add(input_id)
    return round_ends(charted)


def last_rounds(
    snapshot: Snapshot, input_ids: Collection[str], start: float, count: int
) -> list[float]:
    """When the newest `count` rounds since `start` ended, without walking earlier ones."""
    for input_id in input_ids:
        # Each new time of one input is in a round of its own, so this many reach back far enough.
        recent = snapshot.chart.between(input_id, start, snapshot.until)
        if len(recent) > count:
            times = sorted(set(map(by_time, recent[-4 * count :])))
            start = times[-count - 1] if len(times) > count else start
    return round_times(snapshot, input_ids, start, snapshot.until)[-count:]


def course_backwards(snapshot: Snapshot, input_ids: Collection[str]) -> Iterator[Snapshot]:
    """The stay's rounds, newest first. A caller that stops early does not pay for a long stay."""
    start, reached, length = inf, inf, DAY
    while start > snapshot.stay_start:
        start = snapshot.until - length if length < LONGEST_STEP else -inf
        rounds = course(snapshot, input_ids, max(start, snapshot.stay_start), snapshot.until)
        yield from (then for then in reversed(rounds) if then.at < reached)
        reached, length = rounds[0].at if rounds else reached, 4 * length


def round_ends(charted: Mapping[float, set[str]]) -> list[float]:
    """When each round ends, oldest first, given the inputs that were charted at each time."""
    rounds: list[float] = []
    began, seen = -inf, set[str]()
    for time in sorted(charted):
        if time - began <= SAME_ROUND and seen.isdisjoint(charted[time]):
            rounds[-1] = time
            seen |= charted[time]
        else:
            rounds.append(time)
            began, seen = time, set(charted[time])
    return rounds


def held_values(snapshot: Snapshot, input_id: str) -> list[tuple[float, Value]]:
    """An input through the stay: each value and the time from which it holds, however long.

    The first is the value on admission, which stands for the time from arrival.
    """
    start, sources = snapshot.stay_start, replaced_by(input_id)
    # With several sources a repeat can be news: ACVPU alert, then GCS 12, then alert again.
    single = len(sources.intersection(snapshot.chart.readings)) == 1
    single = single and not snapshot.chart.procedures and not snapshot.unreadable
    held = [(snapshot.arrival, v) for v in lookup.values(snapshot, input_id, ON_ADMISSION)[:1]]
    for time in round_times(snapshot, sources, start, snapshot.until, only_changes=single):
        if (value := _held_at(snapshot, input_id, time)) and (value.reading or value.unread):
            held.append((min(max(time, snapshot.arrival), snapshot.at), value))
    return held


def _held_at(snapshot: Snapshot, input_id: str, time: float) -> Value | None:
    """Remembered, because a chart of the stay asks about the same rounds at each of its moments."""
    key = input_id, time, bool(snapshot.usual_mentation)
    if key not in snapshot.held:
        since_arrival = Window(hours=(time - snapshot.stay_start + 1) / HOUR)
        found = lookup.values(snapshot.moved_to(time), input_id, since_arrival)
        snapshot.held[key] = found[0] if found else None
    return snapshot.held[key]


def _times(
    snapshot: Snapshot, input_id: str, start: float, end: float, only_changes: bool
) -> list[float]:
    chart = snapshot.chart
    readings = chart.between(input_id, start, end)
    times = list(_changes(readings)) if only_changes else [each.time for each in readings]
    if snapshot.read_in_full and not chart.procedures:
        return times
    others = list(snapshot.unreadable.starts(input_id))
    if input_id == "oxygen_support":
        others += (t for p in chart.procedures for t in (p.time, (p.end or inf) + 1))
    return times + [time for time in others if start <= time <= end]


def _changes(readings: list[Reading]) -> Iterator[float]:
    """The times at which the value differed from the one before."""
    before = None
    for time, tied in groupby(readings, by_time):
        values = [(reading.low, reading.high) for reading in tied]
        if values != before:
            yield time
        before = values
