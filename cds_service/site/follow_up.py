"""What else to fetch for one patient, once the first searches have been assessed.

The first searches bring the last few days, which is all that most patients need. Three things can
still change a card. A score that is to be shown may read infusions or X-rays. A SARS-CoV-2 test
that has no code may be older than those days, and still count. And in a stay that is longer than
those days, something older may still hold: the last blood pressure, or a code status. Without that,
an overdue warning would fall silent as the days moved on.
"""

from collections.abc import Callable, Iterable
from math import ceil, floor, inf

from msgspec.structs import replace

from cds_service.assessment.model import Alert, Assessment, Finding
from cds_service.assessment.rules import URGENCY
from cds_service.chart.episodes import LOOK_BACK
from cds_service.chart.model import DAY, Chart
from cds_service.chart.oxygen import SOURCES
from cds_service.chart.sources import sources
from cds_service.fhir.planning import searches_for
from cds_service.fhir.record import Record
from cds_service.fhir.searches import Search
from cds_service.scores.score import Score
from cds_service.site.site import Service, Site

HOLD_FOR_THE_STAY = ("spo2_scale", "code_status")


class FollowUp:
    """The `follow_up` for one `load_record`. Afterwards, `assessment` is that of the record."""

    assessment: Assessment

    def __init__(
        self,
        site: Site,
        service: Service,
        assess: Callable[[Record], tuple[Chart, Assessment]],
        every_score: bool = False,
    ) -> None:
        """`every_score` is for a page that shows the scores that are on no card too."""
        self._site, self._service, self._assess = site, service, assess
        self._every_score = every_score
        self._bedside = next((s for s in service.searches if s.part == "bedside"), None)
        self._reached = (self._bedside and self._bedside.days) or 0
        """How many days back all vital signs have been read."""
        self._sought: set[str] = set()
        """Inputs that have been searched for through the whole stay."""
        self._days_read: set[int] = set()

    def __call__(self, record: Record) -> list[Search]:
        chart, self.assessment = self._assess(record)
        if self.assessment.excluded:
            return []
        shown = self._shown_scores()
        parts = {part for score in shown for part in self._site.parts_read[score.definition.id]}
        wanted = [s for s in self._service.searches if s.on_demand and s.part in parts]
        if "test" in self._site.mappings.text_kinds:
            wanted += self._tests_by_text(chart, record)
        if record.can_fetch and "encounter" not in record.at_every_date:
            wanted += self._undated_encounters(chart)
        arrival = self.assessment.stay.arrival
        if arrival is None or "bedside" in record.at_every_date or "bedside" in chart.gaps:
            return wanted
        if not self.assessment.stay.may_be_in_hospital:
            return wanted
        # Readings from just before arrival were fresh then, and can be overdue now.
        stay_days = ceil((self.assessment.at - arrival + self._site.policy.bedside) / DAY)
        wanted += self._earlier_vital_signs(chart, stay_days, record.can_fetch)
        return wanted + (self._admission(shown, arrival) if self._every_score else [])

    def _shown_scores(self) -> list[Score]:
        """The scores on a card, and those that might raise one if more were known."""
        assessment = self.assessment
        ids = {result.definition.id for alert in assessment.alerts for result in alert.results}
        for result in assessment.results:
            card = result.definition.card
            on_covid_card = card and "covid_19" in assessment.active
            if self._every_score or on_covid_card or (card and card.raises != "never"):
                ids.add(result.definition.id)
        return [score for score in self._service.scores if score.definition.id in ids]

    def _tests_by_text(self, chart: Chart, record: Record) -> list[Search]:
        """No search can ask for a text, so every lab result and report is read, as far back as a
        test counts. If that fails, COVID-19 status is unknown."""
        at, since = self.assessment.at, self.assessment.arrival - LOOK_BACK
        if any(test.low == 1 for test in chart.between("sars_cov_2_test", since, at)):
            return []
        days, searches = ceil((at - since) / DAY), self._service.searches
        found = [replace(s, codes=(), days=days) for s in searches if s.part == "test_report"]
        found = found[:1] if record.can_fetch else []
        for labs in (s for s in searches if s.part == "lab" and s.category):
            reached = inf if "lab" in record.at_every_date else labs.days or 0
            reached = 0 if "lab" in chart.gaps else reached
            if reached < days:
                found.append(replace(labs, part="test", days=days, until_days=int(reached)))
        return found

    def _undated_encounters(self, chart: Chart) -> list[Search]:
        """Signs of illness outside any encounter may belong to one that a date cannot find."""
        stay = self.assessment.stay
        if stay.may_be_in_hospital or stay.encounter_id:
            return []
        ages = (self._age_in_days(chart, g) for g in self._site.rulebook.bedside_inputs(set()))
        if min(ages, default=inf) > self._reached and not self.assessment.active:
            return []
        return [replace(s, days=None) for s in self._service.searches if s.part == "encounter"]

    def _earlier_vital_signs(self, chart: Chart, stay_days: int, can_fetch: bool) -> list[Search]:
        if self._bedside is None or stay_days <= self._reached:
            return []
        context = {each.id for each in self.assessment.context}
        # Few patients have an FiO2. It is sought with the flow and device, which replace it.
        watched = self._site.rulebook.bedside_inputs(context) - {frozenset({"fio2"})}
        ages = {group: self._age_in_days(chart, group) for group in watched}
        if min(ages.values(), default=0) > stay_days:
            # In steps (4 days, 16, 256), as a whole stay can run to more pages than we read.
            since, self._reached = self._reached, min(self._reached**2, stay_days)
            return self._of_part("bedside", self._reached, since)
        if not can_fetch:  # To ask is to note a gap, which only the lack of all vital signs earns.
            return []

        # A reading is judged beside the others of its round, and those of the day before.
        days = {
            day for age in ages.values() if age < stay_days for day in (ceil(age), ceil(age) + 1)
        }
        days = {day for day in days if day > self._reached} - self._days_read
        self._days_read |= days
        found = [s for day in sorted(days) for s in self._of_part("bedside", day, day - 1)]

        unseen = {each for group, age in ages.items() if age > self._reached for each in group}
        if self._every_score or not all(map(_says_only_unread, self.assessment.alerts)):
            unseen.update(HOLD_FOR_THE_STAY)  # These can quieten a card.
        elif (support := self.assessment.oxygen.support) and support.high > 0:
            unseen.add("spo2_scale")  # On oxygen, a high SpO2 scores only on scale 2.
        # A long-term ventilator's usual setting is the one with which the stay began.
        if "long-term-ventilator" in context or any(map(_began_unseen, self.assessment.findings)):
            unseen.update(SOURCES)
        if unseen := unseen - self._sought:
            self._sought |= unseen
            charted = {source for each in unseen for source in sources(each)}
            earlier = replace(self._bedside, days=stay_days, until_days=self._reached)
            found += searches_for(charted, earlier, self._site.mappings)
        return found

    def _age_in_days(self, chart: Chart, group: Iterable[str]) -> float:
        """How old the newest reading of any of these inputs is."""
        times = (readings[-1].time for each in group if (readings := chart.readings.get(each)))
        newest = max(times, default=-inf)
        return (self.assessment.at - newest) / DAY

    def _admission(self, shown: Iterable[Score], arrival: float) -> list[Search]:
        """Admission scores leave the cards before the first searches stop reaching them."""
        if not any(score.definition.on_admission for score in shown):
            return []
        days = (self.assessment.at - arrival) / DAY
        return [
            search
            for part in ("bedside", "lab")
            for search in self._of_part(part, ceil(days) + 1, max(floor(days) - 1, 0))
        ]

    def _of_part(self, part: str, days: int, until_days: int) -> list[Search]:
        """The part's own searches over earlier days, unless they reached that far already."""
        parts = (part, "survey") if part == "bedside" else (part,)
        return [
            replace(search, days=days, until_days=until_days)
            for search in self._service.searches
            if search.part in parts and search.days is not None and days > search.days
        ]


def _says_only_unread(alert: Alert) -> bool:
    """Any chart has such a card while a search lags. To fetch more for its sake could run out of
    time, and so keep that card."""
    return alert.finding_leads and all(finding.kind == "unread" for finding in alert.findings)


def _began_unseen(finding: Finding) -> bool:
    """High oxygen that passes for new only because nothing before it has been read."""
    is_new = finding.kind == "high-oxygen" and finding.rank == URGENCY["critical"]
    return is_new and all(sign.before is None for sign in finding.signs)
