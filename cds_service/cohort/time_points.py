"""Each score's result at its own time point of a stay, as an assessment then would report it."""

from collections import defaultdict
from collections.abc import Sequence

from cds_service.assessment.assess import score_patient
from cds_service.assessment.caveats import may_be_withheld
from cds_service.chart.snapshot import Snapshot
from cds_service.cohort.stay import CohortStay
from cds_service.scores.result import NotScored, Result
from cds_service.scores.score import Score
from cds_service.site.site import Site


def results_at_time_points(
    stay: CohortStay, scores: Sequence[Score], site: Site
) -> dict[str, Result | NotScored]:
    """By score id. An instant is assessed only if that could change a result, and only once."""
    results: dict[str, Result | NotScored] = {}
    to_assess: defaultdict[float, set[str]] = defaultdict(set)
    for score in scores:
        definition = score.definition
        result = results[definition.id] = score.run(stay.snapshot(definition))
        # The assessment can only withhold a low tier, or choose between two SpO2 scales.
        if isinstance(result, Result) and (may_be_withheld(result) or score.scale_2):
            to_assess[stay.time_point(definition)].add(definition.id)
    for ids in to_assess.values():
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
