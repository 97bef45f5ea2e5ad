"""Each paper's outcome, from a chart. None where the chart cannot settle it."""

from math import inf

from cds_service.chart import lookup
from cds_service.chart.instant import latest
from cds_service.chart.model import DAY, Chart
from cds_service.chart.oxygen import HIGH_FLOW, INVASIVE, SOURCES, oxygen_at
from cds_service.chart.policy import Policy
from cds_service.chart.stay import TRANSFER_GAP
from cds_service.cohort.stay import WARDS, CohortStay
from cds_service.cohort.timed_stay import TimedStay
from cds_service.scores.score import Score

FAILURE_FLOW = 10
"""L/min. The qCSI paper counts more as respiratory failure."""
WEEK = 7 * DAY
CRITICAL = ("critical_illness", "critical_illness_7d")
OUTCOMES = ("died", "respiratory_failure_24h", "admitted_7d", "died_7d", *CRITICAL)
"""A patient who dies within an outcome's time has that outcome too."""
TOO_LATE = "the outcome came before the score is taken"


def outcomes(
    chart: Chart, arrival: float, end: float | None, policy: Policy, undated_death: bool
) -> dict[str, bool | None]:
    """`undated_death` means that the patient may have died in this stay, but no date says so."""
    seen_until = inf if end is not None else latest(chart) or arrival
    discharge = inf if end is None else end

    def died(until: float) -> bool | None:
        if chart.died is not None and chart.died <= until:
            return True if chart.died >= arrival else None
        return None if undated_death or seen_until < until else False

    # A death is often recorded a little after the encounter is closed.
    in_hospital = died(discharge + TRANSFER_GAP)
    day, week = min(arrival + DAY, discharge), arrival + WEEK
    died_in_week = died(week)
    critical_in_week = _either(_critical(chart, arrival, week), died_in_week)
    return {
        "died": in_hospital,
        "respiratory_failure_24h": _either(
            _oxygen_failed(chart, arrival, day, policy),
            in_hospital if day == discharge else died(day),
        ),
        "critical_illness": _either(_critical(chart, arrival, discharge), in_hospital),
        "admitted_7d": _either(_entered(chart, WARDS, arrival, week), critical_in_week),
        "critical_illness_7d": critical_in_week,
        "died_7d": died_in_week,
    }


def outcome_times(chart: Chart, arrival: float, end: float | None) -> dict[str, float]:
    """When each first happened in the stay. What began before arrival is timed at arrival."""
    until = inf if end is None else end
    transfers = [v.start for v in chart.visits if v.setting == "intensive-care" and v.start]
    deaths = [] if chart.died is None else [chart.died]
    times = {
        "intensive_care": [time for time in transfers if arrival <= time <= until],
        "ventilation": _ventilation_times(chart, arrival, until),
        "death": [min(time, until) for time in deaths if arrival <= time <= until + TRANSFER_GAP],
    }
    return {name: min(found) for name, found in times.items() if found}


def came_before_score(outcome: str, stay: CohortStay, score: Score) -> bool:
    """A score taken at hour 24 predicts nothing about a patient who was ventilated at hour 2.

    An admission score is complete when the last of its first readings is, which is usually well
    before its window closes. So a death at hour 10 still counts against readings from hour 1.
    """
    if not isinstance(stay, TimedStay) or stay.columns.get(outcome) != "1":
        return False
    if not _had_happened(stay, outcome, stay.time_point(score.definition)):
        return False
    if not score.definition.on_admission:
        return True
    snapshot = stay.snapshot(score.definition)
    used = (v.reading for i, window in score.needs() for v in lookup.values(snapshot, i.id, window))
    last = max((reading.time for reading in used if reading), default=stay.arrival)
    return _had_happened(stay, outcome, last)


def _had_happened(stay: TimedStay, outcome: str, instant: float) -> bool:
    """Whether the chart shows the outcome by then. False for one that is not worked out here."""
    past = {name for name, time in stay.outcome_times.items() if time <= instant}
    if outcome in CRITICAL:
        return bool(past)
    if outcome == "respiratory_failure_24h" and "death" not in past:
        return bool(_oxygen_failed(stay.chart, stay.arrival, instant, stay.policy))
    return outcome in OUTCOMES and "death" in past


def _either(first: bool | None, second: bool | None) -> bool | None:
    if first or second:
        return True
    return None if first is None or second is None else False


def _entered(chart: Chart, settings: tuple[str, ...], start: float, end: float) -> bool:
    return any(v.setting in settings and start <= (v.start or -inf) <= end for v in chart.visits)


def _critical(chart: Chart, start: float, end: float) -> bool:
    """Intensive care or invasive ventilation."""
    ventilated = bool(_ventilation_times(chart, start, end))
    return ventilated or _entered(chart, ("intensive-care",), start, end)


def _ventilation_times(chart: Chart, start: float, end: float) -> list[float]:
    support = chart.between("oxygen_support", start, end)
    support += [p for p in chart.procedures if p.time <= end and (p.end or inf) >= start]
    return [max(reading.time, start) for reading in support if reading.low == INVASIVE]


def _oxygen_failed(chart: Chart, start: float, end: float, policy: Policy) -> bool | None:
    """Over 10 L/min, high-flow or ventilation. Oxygen of unknown level leaves it open."""
    times = {r.time for input_id in SOURCES for r in chart.between(input_id, start, end)}
    running = (p for p in chart.procedures if p.time <= end and (p.end or inf) >= start)
    times.update(max(p.time, start) for p in running)
    settled = bool(times) or "room-air" in policy.assumptions
    for time in times:
        oxygen = oxygen_at(chart, time, start)
        support, flow = oxygen.support, oxygen.flow
        if (support and support.low >= HIGH_FLOW) or (flow and flow.low > FAILURE_FLOW):
            return True
        settled = settled and not (support and support.high >= HIGH_FLOW)
    unread = any(
        r.real and r.input in SOURCES and start <= (r.time or 0) <= end for r in chart.rejected
    )
    return False if settled and not unread else None
