"""One patient at one moment, ready for the macros in templates/patient.html."""

from dataclasses import dataclass
from typing import NamedTuple

from propcache.api import cached_property

from cds_service.assessment.model import Assessment
from cds_service.assessment.rules import URGENCY
from cds_service.cards.summary import summary
from cds_service.chart.live import as_live
from cds_service.chart.model import Chart, Reading, Rejection
from cds_service.chart.phrases import ago, amount, charted_amount
from cds_service.chart.policy import ASSUMPTIONS
from cds_service.chart.snapshot import Snapshot
from cds_service.fhir.parts import PARTS
from cds_service.scores.definition import Indicator
from cds_service.scores.result import NotScored
from cds_service.site.site import DEFAULT_SERVICE, Site
from cds_service.web.calculation import Calculation
from cds_service.web.filling import filled_from_chart
from cds_service.web.moments import clock_time
from cds_service.web.timeline import Timeline, timeline
from cds_service.web.workings import Workings, workings

REJECTIONS_APART = 1000


class Headline(NamedTuple):
    indicator: Indicator
    text: str
    response: str = ""


class Use(NamedTuple):
    reading: Reading
    by: list[str]
    """The names of the scores and findings that rest on it."""


@dataclass(frozen=True)
class PatientView:
    """Each part is worked out when a template first asks for it."""

    site: Site
    snapshot: Snapshot
    assessment: Assessment
    service: str = DEFAULT_SERVICE

    @cached_property
    def headlines(self) -> list[Headline]:
        """Each finding, and each card that a score leads, the most urgent first."""
        assessment = self.assessment
        found = [Headline(f.indicator, f.text, f.response) for f in assessment.findings]
        found += (
            Headline(alert.indicator, summary(alert, assessment), alert.response)
            for alert in assessment.alerts
            if not alert.finding_leads
        )
        return sorted(found, key=lambda headline: -URGENCY[headline.indicator])

    @cached_property
    def timeline(self) -> Timeline | None:
        scores = self.site.services[self.service].scores
        return timeline(self.snapshot, scores, self.assessment.results)

    @cached_property
    def scores(self) -> list[Workings]:
        assessment, scores = self.assessment, self.site.scores
        return [workings(scores[r.definition.id], r, assessment) for r in assessment.results]

    @property
    def not_scored(self) -> list[NotScored]:
        """Without a published score that a fitted one stands in for."""
        every = [each.definition for each in self.site.services[self.service].scores]
        fitted = {definition.original for definition in every if definition.fitted}
        return [each for each in self.assessment.not_scored if each.definition.id not in fitted]

    @cached_property
    def used(self) -> list[Use]:
        assessment = self.assessment
        uses = [(v.reading, r.definition.name) for r in assessment.results for v in r.values]
        for finding in assessment.findings:
            uses += ((r, finding.name) for s in finding.signs for r in (s.reading, s.before))
        uses += ((each.reading, each.name) for each in assessment.context)
        return _by_reading(uses)

    @cached_property
    def stale(self) -> list[Use]:
        results = self.assessment.results
        return _by_reading([(v.stale, r.definition.name) for r in results for v in r.values])

    @cached_property
    def rejected(self) -> list[list[Rejection]]:
        """The newest first. Among very many, those of one input and reason share a row."""
        newest_first = sorted(self.assessment.rejected, key=lambda each: -(each.time or 0))
        if len(newest_first) <= REJECTIONS_APART:
            return [[each] for each in newest_first]
        alike: dict[tuple[str | None, str], list[Rejection]] = {}
        for each in newest_first:
            alike.setdefault((each.input, each.reason.partition(":")[0]), []).append(each)
        return list(alike.values())

    @property
    def assumed(self) -> list[str]:
        values = (value for result in self.assessment.results for value in result.values)
        return sorted({ASSUMPTIONS[value.assumed] for value in values if value.assumed})

    @property
    def unread(self) -> dict[str, str]:
        """Why each part of the chart could not be read, by the part's name."""
        return {PARTS[part].name: why for part, why in self.assessment.gaps.items()}

    @property
    def age(self) -> str:
        age = self.snapshot.age
        if age.high < 0:
            return "not yet born"
        known = amount(self.assessment.inputs["age"], age.low, age.high)
        return known if self.snapshot.chart.born else "age unknown"

    def calculator(self, score_id: str) -> Calculation:
        score = self.site.scores[score_id]
        return filled_from_chart(self.site, score, self.snapshot, self.assessment)

    def amount(self, reading: Reading) -> str:
        return charted_amount(reading, self.assessment.inputs)

    def ago(self, time: float) -> str:
        return ago(self.assessment.at - time)

    def clock(self, time: float) -> str:
        return clock_time(time, self.assessment.zone)


def patient_view(
    site: Site,
    chart: Chart,
    at: float,
    encounter_id: str | None = None,
    service: str = DEFAULT_SERVICE,
    *,
    live: bool = False,
) -> PatientView:
    """Takes what `Site.assess` takes."""
    chart = as_live(chart, at, site.policy) if live else chart
    snapshot = Snapshot(chart, at, site.policy, encounter_id)
    return PatientView(site, snapshot, site.assess_snapshot(snapshot, service), service)


def _by_reading(uses: list[tuple[Reading | None, str]]) -> list[Use]:
    found: dict[tuple[str, float, str], Use] = {}
    for reading, name in uses:
        for each in reading.charted() if reading else ():
            use = found.setdefault((each.input, each.time, each.source), Use(each, []))
            if name not in use.by:
                use.by.append(name)
    return [found[key] for key in sorted(found)]
