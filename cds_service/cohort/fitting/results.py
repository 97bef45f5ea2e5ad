"""A score that already has its weights, taken for a stay exactly as `validate` takes it."""

from cds_service.cohort.course import courses
from cds_service.cohort.scoring import ResultSummary, summarise_result
from cds_service.cohort.stay import CohortStay
from cds_service.cohort.time_points import bears_on_others, results_at
from cds_service.scores.score import Score
from cds_service.site.site import DEFAULT_SERVICE, Site


def result_for(site: Site, score: Score, stay: CohortStay) -> ResultSummary:
    definition, served = score.definition, site.services[DEFAULT_SERVICE].scores
    others = [s for s in served if bears_on_others(s) and s.definition.id != definition.id]
    # The others matter only because they can withhold this score's low tier.
    scores = [score, *others] if definition.tiers else [score]
    result = results_at(stay.snapshot(definition), scores, site)[definition.id]
    course = None
    if stay.timed and definition.highest_of_stay:
        course = courses(stay, [(score, frozenset())]).get(definition.id)
    return summarise_result(result, 0, course)
