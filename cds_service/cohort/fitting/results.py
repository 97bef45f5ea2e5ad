"""A score that already has its weights, taken for a stay exactly as `validate` takes it."""

from cds_service.assessment.assess import assess
from cds_service.cohort.course import courses
from cds_service.cohort.scoring import ResultSummary, summarise_result
from cds_service.cohort.stay import CohortStay
from cds_service.scores.score import Score
from cds_service.site.site import DEFAULT_SERVICE, Site


def result_for(site: Site, score: Score, stay: CohortStay) -> ResultSummary:
    definition, snapshot = score.definition, stay.snapshot(score.definition)
    others = [s for s in site.services[DEFAULT_SERVICE].scores if _can_withhold(s, score)]
    result = assess(snapshot, [score, *others], site.rulebook, site.digest).of(definition.id)
    course = None
    if stay.timed and definition.highest_of_stay:
        course = courses(stay, [(score, frozenset())]).get(definition.id)
    return summarise_result(result, 0, course)


def _can_withhold(other: Score, score: Score) -> bool:
    """Whether `other` bears on reporting this score's low tier. Running the rest would be waste."""
    theirs, ours = other.definition, score.definition
    acute = theirs.card is not None and theirs.card.topic != "mortality"
    return acute and bool(theirs.tiers and ours.tiers) and theirs.id != ours.id
