"""The rate of each of SOFA's four drugs over a window. One that was not given has a rate of 0."""

from math import inf, nextafter

from cds_service.chart.derived import Derived
from cds_service.chart.model import HOUR, SAME_ROUND
from cds_service.chart.snapshot import Snapshot
from cds_service.chart.value import Value, Window
from fhir_mappings.inputs import Input

DRUGS = ("norepinephrine", "epinephrine", "dopamine", "dobutamine")
SHORTEST_INFUSION = HOUR
"""SOFA ignores a drug that was given for less."""
SOME = nextafter(0, 1)
"""The rate of an infusion that is running, at the least."""


def _rates(snapshot: Snapshot, input_: Input, window: Window) -> tuple[Value, ...]:
    chart = snapshot.chart
    if snapshot.read_in_full and input_.id not in chart.readings:
        return (Value(input_.id, 0, 0),)
    start, end = snapshot.span(input_.kind, window)
    given = chart.between(input_.id, -inf, end)
    running = [r for r in given if (r.end or r.time) >= start]
    nearby = [r for r in given if (r.end or r.time) >= start - SHORTEST_INFUSION]
    if all(r.end and r.end < min(snapshot.at, end) - SAME_ROUND for r in nearby):
        periods = {(r.time, r.end or r.time) for r in nearby}
        if all(b > a for a, b in periods) and sum(b - a for a, b in periods) < SHORTEST_INFUSION:
            running = []
    gap = snapshot.unreadable.find(frozenset({input_.id}), start, end)
    unread = "drug" in chart.gaps or gap is not None
    missing = ("infusions",) if unread else ()
    if not running:
        most = input_.limits[1] if unread else 0
        return (Value(input_.id, 0, most, None, missing, unread=unread, gap=gap),)
    ends = max(running, key=lambda r: r.low), max(running, key=lambda r: r.high)
    return tuple(
        Value(
            input_.id,
            r.low,
            r.high,
            r,
            (input_.id,) if r.low < r.high else missing,
            unread=unread,
            gap=gap,
        )
        for r in ends
    )


# A rate in µg/min needs the patient's weight.
DERIVED = tuple(Derived(drug, ("weight",), summary=_rates) for drug in DRUGS)
