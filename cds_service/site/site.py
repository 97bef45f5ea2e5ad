"""Everything that scoring needs besides the chart."""

from collections.abc import Iterable
from dataclasses import dataclass
from hashlib import sha256
from pathlib import Path

import msgspec
from propcache.api import cached_property

from cds_service import __version__
from cds_service.assessment.assess import assess
from cds_service.assessment.model import Assessment
from cds_service.assessment.rulebook import Rulebook
from cds_service.chart.from_fhir.build import build_chart
from cds_service.chart.live import as_live
from cds_service.chart.model import DAY, HOUR, Chart
from cds_service.chart.policy import Policy
from cds_service.chart.snapshot import Snapshot
from cds_service.fhir.record import Record
from cds_service.fhir.searches import Search
from cds_service.scores.score import Score
from cds_service.site.searches import first_searches, parts_behind
from cds_service.site.settings import Settings
from fhir_mappings.mappings import Mappings

DEFAULT_SERVICE = "risk-scores"


@dataclass(frozen=True)
class Service:
    id: str
    title: str
    description: str
    scores: tuple[Score, ...]
    searches: tuple[Search, ...]


@dataclass(frozen=True)
class Site:
    settings: Settings
    mappings: Mappings
    scores: dict[str, Score]
    """Enabled or not."""
    rulebook: Rulebook
    folder: Path | None = None

    def chart(self, record: Record, patient_id: str) -> Chart:
        return build_chart(record, patient_id, self.mappings, self.settings.time_zone, self.policy)

    def assess(
        self,
        chart: Chart,
        at: float,
        encounter_id: str | None = None,
        service: str = DEFAULT_SERVICE,
        *,
        live: bool = False,
    ) -> Assessment:
        """`live` says that `at` is now, so that nothing in the chart can really be later."""
        chart = as_live(chart, at, self.policy) if live else chart
        return self.assess_snapshot(Snapshot(chart, at, self.policy, encounter_id), service)

    def assess_snapshot(self, snapshot: Snapshot, service: str = DEFAULT_SERVICE) -> Assessment:
        return assess(snapshot, self.services[service].scores, self.rulebook, self.digest)

    @cached_property
    def digest(self) -> str:
        """Changes with anything that can change a result, and with nothing else."""
        meaning = (
            self.mappings.digest,
            self.mappings.inputs,
            {score_id: score.definition for score_id, score in self.scores.items()},
            self.rulebook.rules,
            __version__,
            self.policy,
            self.settings.time_zone.key,
        )
        return sha256(msgspec.json.encode(meaning, order="deterministic")).hexdigest()[:16]

    @cached_property
    def policy(self) -> Policy:
        fresh, context = self.settings.freshness, self.rulebook.context
        return Policy(
            fresh.bedside_hours * HOUR,
            fresh.lab_hours * HOUR,
            fresh.body_size_days * DAY,
            frozenset(self.settings.assumptions),
            context["pregnancy"].days * DAY if "pregnancy" in context else None,
            context["pregnancy"].oldest_age if "pregnancy" in context else 0,
            "spo2-scale-2" in context,
            "usual-mentation" in context,
        )

    @cached_property
    def services(self) -> dict[str, Service]:
        enabled = self.settings.scores or self.scores
        services = [self._service(DEFAULT_SERVICE, "COVID-19 and deterioration risk", enabled)]
        services += [self._service(s.id, s.title, s.scores) for s in self.settings.services]
        return {service.id: service for service in services}

    def _service(self, service_id: str, title: str, score_ids: Iterable[str]) -> Service:
        scores = tuple(sorted((self.scores[i] for i in set(score_ids)), key=_card_order))
        names = ", ".join(
            score.definition.name for score in scores if score.definition.card and score.configured
        )
        description = f"Shows risk cards for adults when they matter, from {names}."
        prefetch = self.settings.prefetch
        searches = tuple(
            msgspec.structs.replace(s, key=prefetch.keys.get(s.key, s.key), today=prefetch.today)
            for s in self.plan(scores)
        )
        return Service(service_id, title, description, scores, searches)

    def plan(self, scores: tuple[Score, ...]) -> tuple[Search, ...]:
        """The searches that these scores need, under our own keys."""
        by_category = self.settings.prefetch.style == "category"
        return first_searches(scores, self.rulebook, self.mappings, self.policy, by_category)

    @cached_property
    def parts_read(self) -> dict[str, frozenset[str]]:
        """The parts of the chart that each score reads."""
        return {
            score_id: parts_behind((input_.id for input_, _ in score.needs()), self.mappings)
            for score_id, score in self.scores.items()
            if score.configured
        }


def _card_order(score: Score) -> tuple[bool, str, int, str]:
    card = score.definition.card
    return card is None, card.topic if card else "", card.order if card else 0, score.definition.id
