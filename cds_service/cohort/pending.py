"""Results that were drawn or taken, but not yet issued, at some instant of a past stay."""

from collections import defaultdict
from functools import cache
from math import inf
from typing import NamedTuple

from msgspec import structs

from cds_service.chart.from_fhir.shapes import other_time
from cds_service.chart.model import DAY, Chart, Reading, Rejection, Report
from cds_service.fhir.record import Record
from cds_service.fhir.resources import DiagnosticReport, Observation
from cds_service.fhir.times import parse_time

LONGEST_WAIT = 7 * DAY
"""An `issued` later than this is the timestamp of a migration."""
AWAITED = ("lab", "test")
"""A bedside reading is known as it is taken, whenever it is filed."""


class Wait(NamedTuple):
    result: Reading | Rejection | Report
    taken: float
    issued: float


def waits(record: Record, chart: Chart) -> tuple[Wait, ...]:
    awaited = {i.id for i in chart.inputs.values() if i.kind in AWAITED}
    results: list[Reading | Rejection | Report] = [
        *(r for input_id in awaited for r in chart.readings.get(input_id, ())),
        *(r for r in chart.rejected if r.input in awaited),
        *chart.reports,
    ]
    sources = {result.source for result in results}
    # By time too, since Observations with no id share a source.
    stamps: defaultdict[tuple[str, float | None], list[str]] = defaultdict(list)
    ids = {source.partition("/")[2] for source in sources}
    time_of = cache(lambda text: parse_time(text, chart.zone))
    for each in record.of(Observation):
        if each.issued and (each.id in ids or not each.id):
            drawn = time_of(each.effectiveDateTime or other_time(each) or "")
            stamps[each.source, drawn].append(each.issued)
    for report in record.of(DiagnosticReport):
        if report.issued:
            stamps[report.source, None].append(report.issued)
    return tuple(
        Wait(result, taken, issued)
        for result in results
        if (taken := result.time) is not None
        for stamp in stamps.get((result.source, None if isinstance(result, Report) else taken), ())
        if taken < (issued := time_of(stamp) or -inf) <= taken + LONGEST_WAIT
    )


def as_known(chart: Chart, found: tuple[Wait, ...], instant: float) -> Chart:
    """The chart without the results that were taken, but not yet issued, at this instant.

    Those that were not yet taken can stay, because a snapshot ignores what is in its future.
    """
    pending = {id(w.result): w.result for w in found if w.taken <= instant < w.issued}
    if not pending:
        return chart
    inputs = {r.input for r in pending.values() if isinstance(r, Reading)}
    issued = {i: [r for r in chart.readings[i] if id(r) not in pending] for i in inputs}
    return structs.replace(
        chart,
        readings={i: series for i, series in (chart.readings | issued).items() if series},
        rejected=[r for r in chart.rejected if id(r) not in pending],
        reports=[r for r in chart.reports if id(r) not in pending],
    )
