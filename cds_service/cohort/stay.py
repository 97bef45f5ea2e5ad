"""One stay of a cohort, and the instant at which each score's paper would have scored it."""

from dataclasses import dataclass, field, replace
from math import inf

from cds_service.chart.instant import SCORING_HOUR, latest
from cds_service.chart.model import CLOCK_SKEW, DAY, HOUR, Chart
from cds_service.chart.policy import Policy
from cds_service.chart.snapshot import Snapshot
from cds_service.cohort.pending import Wait, as_known
from cds_service.scores.definition import Definition

LONGEST_STAY = 3 * 365 * DAY
"""A later end is a mistake, or a warehouse's 9999-12-31 for a patient who is still there."""
WARDS = ("inpatient", "intensive-care")


@dataclass(frozen=True)
class CohortStay:
    id: str
    chart: Chart
    arrival: float
    end: float | None
    """Discharge or death. None in a plain table, and while the stay is open."""
    columns: dict[str, str]
    """A table's other columns, or what was derived from FHIR. Empty text is unknown."""
    policy: Policy
    timed: bool = False
    """Whether its readings have times of their own. A plain table's are all at arrival."""
    waits: tuple[Wait, ...] = ()
    """The results that were issued some time after they were taken."""
    _snapshots: dict[float, Snapshot] = field(default_factory=dict, init=False)

    def snapshot(self, definition: Definition) -> Snapshot:
        instant = self.time_point(definition)
        if instant not in self._snapshots:
            self._snapshots[instant] = self.at(instant)
        return self._snapshots[instant]

    def at(self, instant: float) -> Snapshot:
        """The chart as it was known at this instant.

        A snapshot also sees a few minutes past its own time, in case the EHR's clock is ahead. In a
        past stay that would be hindsight, so the snapshot is taken that much earlier.
        """
        chart = as_known(self.chart, self.waits, instant)
        return Snapshot(chart, instant - CLOCK_SKEW * self.timed, self.policy)

    def in_hindsight(self) -> "CohortStay":
        """As seen from its end: each result issued by then counts from when it was drawn."""
        chart = as_known(self.chart, self.waits, inf if self.end is None else self.end)
        return replace(self, chart=chart, waits=())

    def time_point(self, definition: Definition) -> float:
        """Hour 4, as in the qCSI paper, unless the score sums up a window that is longer."""
        if not self.timed:
            return self.arrival
        window, settings = definition.window, definition.population.settings
        instant = self.arrival + SCORING_HOUR
        if window.take in ("first", "worst") or definition.highest_of_stay:
            instant = self.arrival + (window.hours or 24) * HOUR
        admitted = self.admitted
        if settings == ("inpatient",) and admitted is not None:
            instant = max(instant, admitted)
        elif settings and "inpatient" not in settings and admitted is not None:
            # A triage score predicts the admission, so it must come before it.
            instant = max(min(instant, admitted - 1), self.arrival)
        return min(instant, inf if self.end is None else self.end)

    @property
    def last(self) -> float:
        """Its end or, while it is open, its newest reading."""
        if self.end is not None:
            return self.end
        return min(max(latest(self.chart) or -inf, self.arrival), self.arrival + LONGEST_STAY)

    @property
    def admitted(self) -> float | None:
        """When the patient first reached a ward."""
        starts = (v.start for v in self.chart.visits if v.setting in WARDS and v.start is not None)
        return next((s for s in starts if self.arrival <= s <= (self.end or inf)), None)
