"""A chart for a live call, in which nothing can have happened in the future.

A reading timed ahead of our clock was taken already, by someone whose clock or time zone is wrong.
We cannot tell whether it came before or after the newest past reading. So both are moved to now,
where each score takes the worse. More than a day ahead, we cannot tell when it was taken at all,
and it is a gap.
"""

from collections.abc import Iterator

from msgspec.structs import replace

from cds_service.chart.gaps import SETTING
from cds_service.chart.model import (
    CLOCK_SKEW,
    DAY,
    SAME_ROUND,
    Chart,
    Gap,
    Reading,
    Rejection,
    Visit,
    without_crowds,
)
from cds_service.chart.policy import Policy
from cds_service.chart.sources import replaced_by

FURTHEST_AHEAD = DAY
TOO_FAR_AHEAD = "timed over a day ahead of our clock"
_COMPETING = (replaced_by("mentation"), replaced_by("oxygen_support"))
"""Sets of inputs in which a reading of one replaces a reading of another."""
_NEVER_REPLACED = ("urine_output", "sars_cov_2_test")


def as_live(chart: Chart, now: float, policy: Policy) -> Chart:
    """The same chart, unless something in it is timed ahead of `now`."""
    past, furthest = now + CLOCK_SKEW, now + FURTHEST_AHEAD

    def ahead(time: float | None) -> bool:
        return time is not None and past < time <= furthest

    def corrected(visit: Visit) -> Visit:
        if visit.setting == "intensive-care" and ahead(visit.end):
            return replace(visit, end=now)  # The move to a ward is charted, so it has happened.
        return replace(visit, start=now) if visit.ongoing and ahead(visit.start) else visit

    changes: dict[str, object] = {}
    if any(ahead(visit.start) or ahead(visit.end) for visit in chart.visits):
        changes["visits"] = [corrected(visit) for visit in chart.visits]
    if any(ahead(d.known) for d in chart.diagnoses if d.known > past):
        changes["diagnoses"] = [
            replace(d, known=now, dated=d.dated and (min(d.dated[0], now), d.dated[1]))
            if ahead(d.known)
            else d
            for d in chart.diagnoses
        ]
    if any(ahead(report.time) for report in chart.reports):
        changes["reports"] = [replace(r, time=now) if ahead(r.time) else r for r in chart.reports]

    late = [
        reading
        for readings in (*chart.readings.values(), chart.procedures)
        if readings and readings[-1].time > past
        for reading in readings
        if reading.time > past
    ]
    lost = [
        Rejection(source, TOO_FAR_AHEAD, min(inputs), past, gap=Gap(inputs, past, past))
        for source, inputs in _too_far_ahead(chart, late, furthest)
    ]
    if lost or any(r.time and r.time > past for r in chart.rejected):
        changes["rejected"] = [_no_later_than(past, r) for r in chart.rejected] + lost
    if near := [reading for reading in late if reading.time <= furthest]:
        changes["ahead"] = max(reading.time for reading in near) - now
        changes["readings"] = _readings(chart, {r.input for r in near}, now, policy)
        changes["procedures"] = [_at(p, now) if ahead(p.time) else p for p in chart.procedures]
    return replace(chart, **changes) if changes else chart


def _too_far_ahead(
    chart: Chart, late: list[Reading], furthest: float
) -> Iterator[tuple[str, frozenset[str]]]:
    """The source of each such entry, and the inputs or groups that it leaves in doubt."""
    yield from ((r.source, frozenset({r.input})) for r in late if r.time > furthest)
    yield from ((r.source, frozenset({"chest_xray"})) for r in chart.reports if r.time > furthest)
    for visit in chart.visits:
        if visit.ongoing and visit.setting != "outpatient" and (visit.start or 0) > furthest:
            yield f"Encounter/{visit.id}", SETTING
    for diagnosis in chart.diagnoses:
        if diagnosis.groups and diagnosis.confirmed and diagnosis.known > furthest:
            yield "Condition", diagnosis.groups


def _no_later_than(latest: float, rejection: Rejection) -> Rejection:
    if not rejection.time or rejection.time <= latest:
        return rejection
    gap = rejection.gap and replace(rejection.gap, start=latest)
    return replace(rejection, time=latest, gap=gap)


def _readings(
    chart: Chart, late_inputs: set[str], now: float, policy: Policy
) -> dict[str, list[Reading]]:
    past, readings = now + CLOCK_SKEW, dict(chart.readings)
    for inputs in {next((c for c in _COMPETING if i in c), frozenset({i})) for i in late_inputs}:
        oldest = now - policy.freshness(chart.inputs[min(inputs)].kind)
        newest = {input_id: chart.newest(input_id, past, oldest) for input_id in inputs}
        last = max((tied[0].time for tied in newest.values() if tied), default=now)
        instant = max(now, last)
        for input_id in inputs.intersection(readings):
            moved = [r for r in readings[input_id] if past < r.time <= now + FURTHEST_AHEAD]
            if input_id not in _NEVER_REPLACED and chart.inputs[input_id].kind != "drug":
                moved += (r for r in newest[input_id] if last - SAME_ROUND <= r.time < instant)
            kept = [reading for reading in readings[input_id] if reading.time <= past]
            now_tied = [_at(reading, instant) for reading in moved]
            if chart.inputs[input_id].kind != "drug":
                now_tied = without_crowds(chart.inputs[input_id], now_tied)
            readings[input_id] = kept + now_tied
    return readings


def _at(reading: Reading, instant: float) -> Reading:
    return replace(reading, time=instant, charted_time=reading.time)
