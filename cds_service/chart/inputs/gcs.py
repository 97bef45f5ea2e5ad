"""The Glasgow Coma Scale from its three parts. A part that is absent leaves a range."""

from collections.abc import Iterator
from math import inf

from cds_service.chart.derived import Derived
from cds_service.chart.model import SAME_ROUND, Reading, worst
from cds_service.chart.oxygen import oxygen_at
from cds_service.chart.snapshot import Snapshot

PARTS = ("gcs_eye", "gcs_verbal", "gcs_motor")
NORMAL = 15


def _total(snapshot: Snapshot, start: float, end: float) -> Iterator[Reading]:
    chart = snapshot.chart
    if chart.readings.keys().isdisjoint(PARTS):
        return
    times = sorted({r.time for part in PARTS for r in chart.between(part, start, end)})
    for time, following in zip(times, [*times[1:], inf], strict=False):
        parts = [
            worst(chart.inputs[part], tied)
            for part in PARTS
            if (tied := chart.newest(part, time, time - SAME_ROUND))
        ]
        complete = len(parts) == len(PARTS)
        if not complete and following - time <= SAME_ROUND:
            continue  # The rest of this round is still to come.
        bounds = {part: chart.inputs[part].limits for part in PARTS}
        bounds |= {part.input: (part.low, part.high) for part in parts}
        # Nurses chart 1 for a patient with a breathing tube, whose speech cannot be tested.
        silent = bounds["gcs_verbal"] == (1, 1)
        if silent and oxygen_at(chart, time, time - snapshot.policy.bedside).invasive:
            bounds["gcs_verbal"] = chart.inputs["gcs_verbal"].limits
        low, high = (sum(ends) for ends in zip(*bounds.values(), strict=True))
        totalled = chart.between("gcs", time - SAME_ROUND, min(time + SAME_ROUND, end))
        if complete or (high < NORMAL and not totalled):
            yield Reading("gcs", time, low, high, parts[0].source, None, tuple(parts))


DERIVED = (Derived("gcs", PARTS, _total),)
