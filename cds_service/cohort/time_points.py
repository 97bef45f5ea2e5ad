"""Each score's result at its own time point of a stay, as an assessment then would report it."""

from collections import defaultdict
from collections.abc import Sequence

from cds_service.assessment.assess import score_patient
from cds_service.chart.snapshot import Snapshot
from cds_service.cohort.stay import CohortStay
from cds_service.scores.population import refusal
from cds_service.scores.result import NotScored, Result
from cds_service.scores.score import Score
from cds_service.site.site import Site


def results_at_time_points(
    stay: CohortStay, scores: Sequence[Score], site: Site
) -> dict[str, Result | NotScored]:
    """By score id. Each instant is assessed once, with only the scores that matter there."""
    results: dict[str, Result | NotScored] = {}
    due: defaultdict[float, set[str]] = defaultdict(set)
    for score in scores:
        definition, snapshot = score.definition, stay.snapshot(score.definition)
        if score.configured and not refusal(definition, snapshot):
            due[stay.time_point(definition)].add(definition.id)
        else:
            results[definition.id] = score.run(snapshot)
    for ids in due.values():
        needed = [s for s in scores if s.definition.id in ids or bears_on_others(s)]
        snapshot = stay.snapshot(next(s.definition for s in needed if s.definition.id in ids))
        results |= {i: each for i, each in results_at(snapshot, needed, site).items() if i in ids}
    return results


def results_at(
    snapshot: Snapshot, scores: Sequence[Score], site: Site
) -> dict[str, Result | NotScored]:
    """By score id, with any low tier withheld as it would be on a card."""
    scored = score_patient(snapshot, scores, site.rulebook)
    ran: tuple[Result | NotScored, ...] = (*scored.results, *scored.not_scored)
    return {each.definition.id: each for each in ran}


def bears_on_others(score: Score) -> bool:
    """Whether this score can change what another reports.

    A high NEWS2 withholds other scores' low tiers, and CoVA brings in the findings for triage.
    """
    definition = score.definition
    topic = definition.card.topic if definition.card else None
    urgent = any(tier.indicator != "info" for tier in definition.tiers)
    return topic == "triage" or (topic == "deterioration" and urgent)
