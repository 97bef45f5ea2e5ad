"""CoVA's two findings, from the newest chest X-ray report in the window."""

from cds_service.chart.derived import Derived
from cds_service.chart.model import Reading
from cds_service.chart.snapshot import Snapshot
from cds_service.chart.value import Value, Window
from fhir_mappings.inputs import Input

NAMES = {
    "xray_multifocal": "multifocal X-ray",
    "xray_typical_for_covid": "X-ray typical of COVID-19",
}
MOST_REPORTS = 5
"""Nobody has more chest X-rays than this at one instant. Any beyond it count as unread."""
_XRAY = frozenset({"chest_xray", "report_text"})


def _finding(snapshot: Snapshot, input_: Input, window: Window) -> tuple[Value, ...]:
    chart, (start, end) = snapshot.chart, snapshot.span(input_.kind, window)
    reports = [report for report in chart.reports if start <= report.time <= end]
    reports = list({r.texts: r for r in reports if r.time == reports[-1].time}.values())
    for report in reports[:MOST_REPORTS]:
        if phrase := report.findings.get(input_.id):
            bounds = input_.bounds("present")
            found = Reading(input_.id, report.time, *bounds, report.source, phrase)
            return (Value(input_.id, *bounds, found),)
    gap = snapshot.unreadable.find(_XRAY, reports[0].time if reports else start, end)
    if gap or "report" in chart.gaps or len(reports) > MOST_REPORTS:
        return (Value(input_.id, *input_.limits, missing=("chest_xray",), unread=True, gap=gap),)
    bounds = input_.bounds("absent" if reports else "no-report")
    clear = Reading(input_.id, reports[0].time, *bounds, reports[0].source) if reports else None
    return (Value(input_.id, *bounds, clear),)


DERIVED = tuple(
    Derived(
        Input(input_id, name, "report", levels=("absent", "no-report", "present"), derived=True),
        ("chest_xray", "report_text"),
        summary=_finding,
        ask_for=("chest_xray",),
    )
    for input_id, name in NAMES.items()
)
