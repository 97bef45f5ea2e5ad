"""The private file: each stay with an outcome and no alert, for a review of its case notes."""

from collections.abc import Iterable, Mapping
from pathlib import Path

from cds_service.assessment.rules import URGENCY
from cds_service.chart.model import HOUR
from cds_service.chart.phrases import timestamp
from cds_service.cohort.replay.forewarning import (
    HORIZON,
    OUTCOMES,
    Forewarnings,
    Spell,
    day_before,
)
from cds_service.cohort.timed_stay import TimedStay
from cds_service.scores.population import VITAL_SIGNS
from fhir_mappings.sheets import write_sheet

FILE_NAME = "private-missed-stays.csv"
COLUMNS = (
    "site",
    "stay",
    "patient",
    "arrival",
    "outcome",
    "outcome_time",
    "unit",
    "card_in_24_h_before",
    "hours_since_vital_signs",
    "not_charted_in_24_h_before",
)
_INDICATORS = {urgency: indicator for indicator, urgency in URGENCY.items()}


def missed_row(stay: TimedStay, found: Forewarnings, spells: list[Spell]) -> dict[str, str] | None:
    """About the stay's first outcome that no `warning` or `critical` card came before."""
    missed = [
        (each.time, name)
        for name in OUTCOMES
        if (each := found.get((name, "warning_or_critical")))
        if each.time is not None and each.lead_hours is None
    ]
    if not missed:
        return None
    (time, outcome), chart = min(missed), stay.chart
    before = [spell for spell in day_before(spells, time) if spell.watched]
    last = {i: r.time for i in VITAL_SIGNS for r in chart.newest(i, time - 1, stay.arrival)}
    absent = [i for i in VITAL_SIGNS if i not in last or last[i] < time - HORIZON]
    return {
        "stay": stay.id,
        "patient": stay.columns["patient"],
        "arrival": timestamp(stay.arrival, chart.zone),
        "outcome": outcome,
        "outcome_time": timestamp(time, chart.zone),
        "unit": stay.ward_at(before[-1].start),
        "card_in_24_h_before": _INDICATORS.get(max(spell.urgency for spell in before), "none"),
        "hours_since_vital_signs": f"{(time - max(last.values())) / HOUR:.1f}" if last else "",
        "not_charted_in_24_h_before": "; ".join(absent),
    }


def write_missed(path: Path, rows: Iterable[Mapping[str, str]]) -> None:
    write_sheet(path, COLUMNS, ([row[column] for column in COLUMNS] for row in rows))
