"""An assessment: everything that the service concludes about one patient at one instant."""

from datetime import tzinfo

from msgspec import Struct

from cds_service.chart.model import Inputs, Reading, Rejection
from cds_service.chart.oxygen import Oxygen
from cds_service.chart.stay import Stay
from cds_service.scores.definition import Indicator, Topic
from cds_service.scores.result import NotScored, Result


class Context(Struct, frozen=True):
    """Something about the patient that changes what their readings mean."""

    id: str
    name: str
    reading: Reading | None = None
    """The reading that shows it, if it does not come from a diagnosis."""


class Sign(Struct, frozen=True):
    """A reading that raised a finding."""

    reading: Reading
    before: Reading | None = None
    """An earlier reading of the same input, which shows how it has changed."""
    too_low: bool | None = None
    """Whether a number is below its limit or above it. None means the input's usual direction."""


class Finding(Struct, frozen=True):
    """Something that needs attention, whatever any score says."""

    id: str
    name: str
    indicator: Indicator
    text: str
    """What was found, in one line."""
    kind: str = ""
    """The kind of its rule, such as `reading` or `overdue`."""
    response: str = ""
    signs: tuple[Sign, ...] = ()
    at_bedside: bool = True
    """It rests on what a nurse observes, and not on laboratory results or a failed search."""
    topic: Topic = "deterioration"
    rank: int = 0
    """How urgent it is before any cap for intensive or comfort care: 0 for info, 2 for critical."""
    total: float | None = None
    """For a finding on a score's total: the least that the total can be."""


class Trend(Struct, frozen=True):
    """What a score was at an earlier round of observations."""

    was: float
    seconds: float
    """From that round to the newest."""


class Alert(Struct, frozen=True):
    """A card before it is worded."""

    topic: Topic
    indicator: Indicator
    findings: tuple[Finding, ...] = ()
    """The most urgent first."""
    results: tuple[Result, ...] = ()
    """The leading score first."""
    absent: tuple[NotScored, ...] = ()
    """Scores that a clinician would look for."""
    finding_leads: bool = False
    trend: Trend | None = None
    """Of the leading score."""
    rechecks: tuple[Sign, ...] = ()
    """Readings that contradict the leading score's worst, each with that worst as its `before`."""
    response: str = ""
    """What to do."""
    also: tuple[Result, ...] = ()
    """The other scores that are worth a mention."""

    @property
    def lead_score(self) -> Result | None:
        return self.results[0] if self.results and self.results[0].tiers else None


class Assessment(Struct, frozen=True, kw_only=True):
    at: float
    digest: str
    """Identifies the release, definitions, mappings and rules that gave it."""
    inputs: Inputs
    zone: tzinfo
    """With `inputs`, this names the units and times of everything below."""
    patient_id: str
    stay: Stay
    active: tuple[str, ...]
    """COVID-19, suspected COVID-19, pneumonia and pregnancy, as far as the patient has them."""
    excluded: str | None = None
    """Why the patient is not assessed at all."""
    context: tuple[Context, ...] = ()
    findings: tuple[Finding, ...] = ()
    """The most urgent first."""
    results: tuple[Result, ...] = ()
    not_scored: tuple[NotScored, ...] = ()
    alerts: tuple[Alert, ...] = ()
    oxygen: Oxygen = Oxygen()
    """As last charted in this stay, however stale."""
    fio2: Reading | None = None
    other_readings: tuple[Reading, ...] = ()
    """Any further readings to list beside those of the scores and findings."""
    gaps: dict[str, str] = {}
    """Why each part of the chart could not be read."""
    rejected: tuple[Rejection, ...] = ()
    recently_rejected: tuple[Rejection, ...] = ()
    """Those that would be fresh now, the newest first."""
    unclassified: int = 0
    """How many different diagnoses no table knows."""
    ahead: float = 0
    """In a live call, how many seconds ahead of our clock the latest reading is timed."""

    @property
    def arrival(self) -> float:
        """When the stay began, or the instant of the assessment if there is no stay."""
        return self.at if self.stay.arrival is None else self.stay.arrival

    def of(self, score_id: str) -> Result | NotScored:
        every: tuple[Result | NotScored, ...] = (*self.results, *self.not_scored)
        return next(each for each in every if each.definition.id == score_id)
