"""Runs the hook's assessment through one stay, and keeps only what the report counts."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field
from math import inf
from typing import NamedTuple

from cds_service.assessment.alerts import capped
from cds_service.assessment.model import Alert, Assessment
from cds_service.assessment.repeats import Repeats
from cds_service.assessment.rules import URGENCY
from cds_service.chart.model import DAY
from cds_service.chart.policy import ASSUMPTIONS
from cds_service.chart.snapshot import Snapshot
from cds_service.cohort.problems import BadCohort
from cds_service.cohort.replay.assessor import Assessor
from cds_service.cohort.replay.assumptions import SwitchedAssumption, current_results
from cds_service.cohort.replay.forewarning import (
    NO_CARD,
    Forewarnings,
    Spell,
    forewarnings,
    outcome_times,
)
from cds_service.cohort.replay.missed import missed_row
from cds_service.cohort.replay.unfolding import Step, followed_until, unfold
from cds_service.cohort.stay import CohortStay
from cds_service.cohort.timed_stay import TimedStay
from cds_service.scores.definition import Indicator, Topic
from cds_service.scores.population import VITAL_SIGNS
from cds_service.scores.result import Result
from cds_service.site.site import Site

UNTIMED = (
    "This table has one row for each stay, and no times to replay. Give a FHIR export, or timed "
    "tables with --stays."
)
UNKNOWN = "unknown"
AGE_BANDS = {"under 50": 50, "50 to 64": 65, "65 to 79": 80, "80 or over": inf}
"""Each with the age at which the next begins."""
SETTINGS = ("emergency", "ward", "intensive care")


class Place(NamedTuple):
    setting: str
    unit: str


class NewAlert(NamedTuple):
    at: float
    indicator: Indicator
    topic: Topic
    findings: dict[str, Indicator]
    """Each with its own urgency, which can be less than the card's."""
    scores: dict[str, Indicator]
    """The one that leads the card, and any that is above its lowest tier."""
    place: Place


@dataclass
class Cards:
    """What one stay's cards came to, under one set of assumptions."""

    alerts: list[NewAlert] = field(default_factory=list)
    result_sets: int = 0
    with_card: Counter[Indicator] = field(default_factory=Counter)
    """Sets of results, by the indicator of their most urgent card."""
    with_unsettled_tier: int = 0
    forewarnings: Forewarnings = field(default_factory=dict)


@dataclass
class ReplayedStay:
    id: str
    sex: str
    age: str
    is_open: bool
    has_vital_signs: bool
    days: dict[Place, float] = field(default_factory=dict)
    cards: Cards = field(default_factory=Cards)
    switched: dict[str, Cards] = field(default_factory=dict)
    """By the assumption that was switched."""
    scored: Counter[str] = field(default_factory=Counter)
    """Sets of results, by each score with tiers that applied."""
    unsettled: Counter[str] = field(default_factory=Counter)
    missing: Counter[tuple[str, str]] = field(default_factory=Counter)
    """Sets of results with an unsettled tier, by score and missing input."""
    missed: dict[str, str] | None = None
    """Its row of the private file, if an outcome came with no alert."""


def assessments(stay: TimedStay, site: Site) -> Iterator[tuple[Step, Snapshot, Assessment]]:
    """What a hook call would have concluded at each step of the stay, as far as cards go."""
    assessor, had_card = Assessor(site), False
    for step in unfold(stay, followed_until(stay)):
        snapshot = Snapshot(step.chart, step.at, site.policy)
        assessment = assessor(snapshot, expects_card=had_card)
        had_card = bool(assessment.alerts)
        yield step, snapshot, assessment


class StayReplayer:
    def __init__(self, site: Site) -> None:
        self._site = site
        self._switched = {name: SwitchedAssumption(site, name) for name in ASSUMPTIONS}

    def __call__(self, stay: CohortStay) -> ReplayedStay | None:
        """None for a patient who is never assessed, as a child is not. Raises BadCohort."""
        if not isinstance(stay, TimedStay):
            raise BadCohort(UNTIMED)
        site, end = self._site, followed_until(stay)
        replayed = _described(stay, end)
        as_configured, others = _CardLog(site), {name: _CardLog(site) for name in self._switched}
        places: list[Place] = []
        for step, snapshot, assessment in assessments(stay, site):
            if assessment.excluded:
                continue
            places.append(place := _place(stay, assessment, places[-1] if places else None))
            as_configured.see(step, assessment, place)
            for name, switched in self._switched.items():
                others[name].see(step, switched.assess(snapshot, assessment), place)
            if step.has_results:
                _count_missing(replayed, assessment)
        if not places:
            return None
        outcomes, known_until = outcome_times(stay, end), end if replayed.is_open else inf
        replayed.cards = as_configured.finish(end, outcomes, known_until)
        replayed.switched = {
            n: each.finish(end, outcomes, known_until) for n, each in others.items()
        }
        for place, spell in zip(places, as_configured.spells, strict=True):
            replayed.days[place] = replayed.days.get(place, 0) + (spell.end - spell.start) / DAY
        replayed.missed = missed_row(stay, replayed.cards.forewarnings, as_configured.spells)
        return replayed


class _CardLog:
    """Notes the cards of one stay as its assessments come."""

    def __init__(self, site: Site) -> None:
        self._repeats = Repeats(site.rulebook.rules.overrides)
        self._cards = Cards()
        self.spells: list[Spell] = []

    def see(self, step: Step, assessment: Assessment, place: Place) -> None:
        cards, new = self._cards, self._repeats.new_alerts(assessment)
        cards.alerts += (_noted(alert, step.at, place) for alert in new)
        top = max((a.indicator for a in assessment.alerts), key=URGENCY.__getitem__, default=None)
        if step.has_results:
            cards.result_sets += 1
            cards.with_unsettled_tier += any(r.unsettled for r in _with_tiers(assessment))
            if top:
                cards.with_card[top] += 1
        in_comfort_care = any(context.id == "comfort-care" for context in assessment.context)
        watched = not (assessment.stay.intensive_care or in_comfort_care)
        urgencies = tuple([URGENCY[alert.indicator] for alert in new])
        self.spells.append(
            Spell(step.at, inf, URGENCY[top] if top else NO_CARD, watched, urgencies)
        )

    def finish(self, end: float, outcomes: dict[str, list[float]], known_until: float) -> Cards:
        ends = [*(spell.start for spell in self.spells[1:]), end]
        self.spells = [s._replace(end=until) for s, until in zip(self.spells, ends, strict=True)]
        self._cards.forewarnings = forewarnings(self.spells, outcomes, known_until)
        return self._cards


def _noted(alert: Alert, at: float, place: Place) -> NewAlert:
    lead = None if alert.finding_leads else alert.lead_score
    findings = {finding.id: finding.indicator for finding in alert.findings}
    scores = {
        result.definition.id: capped(result.indicator, alert.indicator)
        for result in alert.results
        if result.raised or result is lead
    }
    return NewAlert(at, alert.indicator, alert.topic, findings, scores, place)


def _described(stay: TimedStay, end: float) -> ReplayedStay:
    chart = stay.chart
    age = Snapshot(chart, stay.arrival, stay.policy).age
    youngest, oldest = (
        next(band for band, limit in AGE_BANDS.items() if years < limit)
        for years in (age.low, age.high)
    )
    return ReplayedStay(
        stay.id,
        chart.sex or UNKNOWN,
        youngest if youngest == oldest else UNKNOWN,
        is_open=stay.end is None,
        has_vital_signs=any(chart.newest(i, end, stay.arrival) for i in VITAL_SIGNS),
    )


def _place(stay: TimedStay, assessment: Assessment, before: Place | None) -> Place:
    """Between two encounters of one stay, the patient counts as still where they were."""
    now = assessment.stay
    if before and not now.may_be_in_hospital:
        return before
    emergency, ward, intensive_care = SETTINGS
    setting = emergency if now.setting == "emergency" else ward
    unit = " ".join(stay.ward_at(assessment.at).split()) or UNKNOWN
    return Place(intensive_care if now.intensive_care else setting, unit)


def _with_tiers(assessment: Assessment) -> list[Result]:
    return [result for result in current_results(assessment) if result.tiers]


def _count_missing(replayed: ReplayedStay, assessment: Assessment) -> None:
    for result in _with_tiers(assessment):
        score_id = result.definition.id
        replayed.scored[score_id] += 1
        if result.unsettled:
            replayed.unsettled[score_id] += 1
            for input_id in result.missing:
                replayed.missing[score_id, input_id] += 1
