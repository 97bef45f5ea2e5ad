"""The value of any input, in any window of a snapshot."""

from math import inf

from cds_service.chart.derived import derived_inputs, series
from cds_service.chart.model import SAME_ROUND, Reading, Rejection, worst
from cds_service.chart.oxygen import SOURCES, Oxygen, oxygen_at, unread_oxygen
from cds_service.chart.policy import ASSUMED
from cds_service.chart.snapshot import Snapshot
from cds_service.chart.sources import ask_for, replaced_by, sources
from cds_service.chart.value import Value, Window
from cds_service.chart.windows import Selection, edge, extremes, select
from cds_service.pacing import give_way
from fhir_mappings.inputs import Input

_OXYGEN = ("oxygen_support", "oxygen_flow")
# The further part of the chart that each of these inputs can come from.
_ALSO_FROM = dict.fromkeys(_OXYGEN, "procedure") | dict.fromkeys(("gcs", "mentation"), "survey")
LACKING = (Value("diagnoses", 0, 0, label=""),)
"""The values of a diagnosis that the patient does not have."""


def values(snapshot: Snapshot, input_id: str, window: Window) -> tuple[Value, ...]:
    """The candidates for an input, of which a score takes the one that scores most.

    A missing input gives one value that spans all it could be. The tuple is empty only for an
    input that a score should leave out, as SOFA does urine that was not charted all day.
    """
    key = input_id, window
    found = snapshot.found.get(key)
    if found is None:
        give_way()
        found = snapshot.found[key] = _find(snapshot, input_id, window)
    return found


def count(snapshot: Snapshot, groups: tuple[str, ...], window: Window) -> Value:
    """How many of these diagnosis groups the patient has."""
    chart, known = snapshot.chart, snapshot.groups(window)
    names = [chart.inputs[group].name for group in groups if group in known]
    most = len(groups) if "diagnosis" in chart.gaps else len(names)
    if chart.unknown_groups:
        most = len(names) + len(chart.unknown_groups.intersection(groups))
    doubted = (group for group in groups if group not in known and snapshot.unreadable)
    gaps = [gap for group in doubted if (gap := snapshot.unread_diagnosis(frozenset({group})))]
    most = min(most + len(gaps), len(groups))
    missing, gap = ("diagnoses",) if most > len(names) else (), gaps[0] if gaps else None
    return Value("diagnoses", len(names), most, missing=missing, label=", ".join(names), gap=gap)


def _find(snapshot: Snapshot, input_id: str, window: Window) -> tuple[Value, ...]:
    """Works out an input's values, which `values` then remembers.

    For the newest respiratory rate at noon, where a bedside reading is fresh for 12 hours:

        18 at 08:00, 24 at 11:00          24
        18 and 24, both at 11:00          both, and the score takes the one that scores more
        24 at 11:00, unusable at 11:30    24, marked `unread`, so the score allows for worse
        24 at 22:00 yesterday             all that a rate can be, with the 24 kept as `stale`

    Age, stated values, summaries and diagnoses have no readings to choose among, so they come
    first.
    """
    chart = snapshot.chart
    input_, derived = chart.inputs[input_id], derived_inputs().get(input_id)
    if input_id == "age":
        return (snapshot.age,)
    if input_id in chart.stated:
        low, high = chart.stated[input_id]
        return (Value(input_id, low, high, missing=(input_id,) if low < high else ()),)
    if derived and derived.summary:
        return derived.summary(snapshot, input_, window)
    if input_.kind == "diagnosis":
        return (count(snapshot, (input_id,), window),)
    start, end = snapshot.span(input_.kind, window)
    if input_id in _OXYGEN:
        end = _end_of_first_oxygen(snapshot, start, end) if window.take == "first" else end
        is_now = window.take != "first" and not window.hours
        oxygen = snapshot.oxygen if is_now else oxygen_at(chart, end, start)
        selection = Selection(_of(oxygen, input_id), start, end)
    else:
        if snapshot.read_in_full and not derived and window.take in ("newest", "first"):
            pick = chart.newest if window.take == "newest" else chart.first
            if len(tied := pick(input_id, end, start)) == 1:
                return (_value(input_id, tied[0], False, None),)  # Nothing below would add to it.
        selection = select(snapshot, input_id, window, start, end)
    gap, unread = None, False
    if not snapshot.read_in_full:
        gap = _gap(snapshot, input_id, window, selection) if snapshot.unreadable else None
        unread = gap is not None or _search_failed(snapshot, input_)
    if derived and derived.settled and (unread or not selection.readings):
        settled = derived.settled(snapshot, start, end)
        if settled is not None:
            return (Value(input_id, settled, settled),)
    if not selection.readings:
        return (_absent(snapshot, input_, window, selection, unread, gap),)
    readings = extremes(input_, selection.readings)
    if derived and (on_air := derived.on_room_air) and snapshot.policy.assumptions and not unread:
        assumed = values(snapshot, "oxygen_support", window)[0].assumed
        if assumed:
            return tuple(
                Value(input_id, on_air(r), on_air(r), r, assumed=assumed) for r in readings
            )
    return tuple([_value(input_id, reading, unread, gap) for reading in readings])


def _value(input_id: str, reading: Reading, unread: bool, gap: Rejection | None) -> Value:
    low, high = reading.low, reading.high
    if low == high and not unread:
        return Value(input_id, low, high, reading)
    return Value(input_id, low, high, reading, ask_for(input_id), unread=unread, gap=gap)


def _end_of_first_oxygen(snapshot: Snapshot, start: float, end: float) -> float:
    """The end of the first round in which anything about oxygen was charted."""
    times = [r.time for source in SOURCES for r in snapshot.chart.first(source, end, start)]
    return min(min(times, default=end) + SAME_ROUND, end)


def _of(oxygen: Oxygen, input_id: str) -> list[Reading]:
    reading = oxygen.support if input_id == "oxygen_support" else oxygen.flow
    return [reading] if reading else []


def _search_failed(snapshot: Snapshot, input_: Input) -> bool:
    """Whether a search failed that could have found this input."""
    chart, also_from = snapshot.chart, _ALSO_FROM.get(input_.id)
    # At a site that never grants Procedures, what the nurses chart is all that there is to know.
    return input_.kind in chart.gaps or (
        also_from in chart.gaps and also_from not in chart.standing_gaps
    )


def _gap(
    snapshot: Snapshot, input_id: str, window: Window, selection: Selection
) -> Rejection | None:
    """Something that we could not read, and that might have been the reading to count."""
    chart, readings = snapshot.chart, selection.readings
    start, end = selection.start, selection.end
    if window.take == "first" and snapshot.unread_encounter:
        return snapshot.unread_encounter  # The stay, and its first readings, may be earlier.
    if input_id in _OXYGEN:
        return unread_oxygen(chart, end, start)
    if gap := snapshot.unreadable.find(replaced_by(input_id), start, end):
        return gap
    # A derived reading also rests on parts from earlier: the rest of its round, or a height.
    for part in (part for reading in readings[-1:] for part in reading.charted()[1:]):
        if gap := snapshot.unreadable.find(frozenset({part.input}), part.time, end):
            return gap
    if "fio2" not in sources(input_id) or input_id == "fio2" or not readings:
        return None
    first, last = readings[0].time, readings[-1].time
    at_first = unread_oxygen(chart, first, first - snapshot.policy.bedside)
    return at_first or snapshot.unreadable.find(frozenset(SOURCES), first, last)


def _absent(
    snapshot: Snapshot,
    input_: Input,
    window: Window,
    selection: Selection,
    unread: bool,
    gap: Rejection | None,
) -> Value:
    """The value of an input with no reading: all that it could be, unless the site assumes one.

    A site may assume that no GCS means 15. That is not assumed if a GCS may have gone unread, or if
    the last one of this stay was 12, however long ago.
    """
    start, end = selection.start, selection.end
    assumption, normal = ASSUMED.get(input_.id, ("", 0))
    if assumption in snapshot.policy.assumptions and not (
        unread or _was_abnormal(snapshot, input_.id)
    ):
        return Value(input_.id, normal, normal, assumed=assumption)
    if window.take == "first":
        old = []
    elif input_.id in _OXYGEN:
        old = _of(snapshot.oxygen_when_last_charted, input_.id)
    else:
        old = edge(snapshot, input_.id, -inf, start)
    ask = ask_for(input_.id)
    if len(ask) > 1:
        ask = tuple(i for i in ask if not series(snapshot, i, start, end)) or ask
    stale = worst(input_, old) if old else None
    return Value(input_.id, *input_.limits, missing=ask, stale=stale, unread=unread, gap=gap)


def _was_abnormal(snapshot: Snapshot, input_id: str) -> bool:
    """Whether the last thing charted in this stay, however stale, speaks against assuming."""
    if input_id in _OXYGEN:
        last = _of(snapshot.last_oxygen, "oxygen_support")
    else:
        last = edge(snapshot, "mentation", snapshot.stay_start, snapshot.until)
    return any(reading.high for reading in last)
