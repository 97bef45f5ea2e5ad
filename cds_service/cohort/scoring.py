"""Every score for every stay of a cohort."""

from collections.abc import Iterator

from msgspec import Struct

from cds_service.chart import lookup
from cds_service.chart.model import HOUR
from cds_service.chart.value import Window
from cds_service.cohort.course import CourseSummary, courses, running_inputs
from cds_service.cohort.problems import Problems
from cds_service.cohort.progress import Progress, silent
from cds_service.cohort.stay import CohortStay
from cds_service.cohort.stays import Cohort, map_stays
from cds_service.cohort.time_points import results_at_time_points
from cds_service.scores.result import NotScored, Result
from cds_service.site.site import DEFAULT_SERVICE, Site


class ResultSummary(Struct, frozen=True, gc=False):
    """What a cohort keeps of one score's result for one stay: its figures, without workings."""

    status: str
    hour: float
    """When the score was taken, in hours after arrival."""
    reason: str | None = None
    min: float | None = None
    max: float | None = None
    tiers: tuple[str, ...] = ()
    missing: tuple[str, ...] = ()
    estimate: float | None = None
    probabilities: tuple[tuple[str, float], ...] = ()
    """For CoVA: the lower bound of each outcome's probability, in percent."""
    course: CourseSummary | None = None
    tier: str | None = None
    """The tier that a card would report: None if it is unsettled or withheld."""


class ScoredStay(Struct, frozen=True):
    id: str
    columns: dict[str, str]
    timed: bool
    age: float | None
    sex: str | None
    results: dict[str, ResultSummary]


class Scorer:
    def __init__(self, site: Site) -> None:
        self.site = site
        self.scores = site.services[DEFAULT_SERVICE].scores
        self.running = [(s, inputs) for s in self.scores if (inputs := running_inputs(s))]

    def __call__(self, stay: CohortStay) -> ScoredStay:
        found = courses(stay, self.running) if stay.timed else {}
        in_full, results = results_at_time_points(stay, self.scores, self.site), {}
        for definition in (score.definition for score in self.scores):
            instant = stay.time_point(definition)
            hour = round((instant - stay.arrival) / HOUR, 2)
            result = in_full[definition.id]
            results[definition.id] = summarise_result(result, hour, found.get(definition.id))
        arrival = stay.at(stay.arrival)
        age, sex = arrival.age, lookup.values(arrival, "sex", Window())[0]
        sexes = stay.chart.inputs["sex"].levels
        return ScoredStay(
            stay.id,
            stay.columns,
            stay.timed,
            age.low if age.high - age.low <= 1 else None,
            sexes[int(sex.low)] if sex.low == sex.high else None,
            results,
        )


def score_cohort(
    cohort: Cohort, site: Site, problems: Problems, progress: Progress = silent
) -> Iterator[ScoredStay]:
    """Raises BadCohort, also if there are no stays."""
    return map_stays(Scorer, cohort, site, problems, progress)


def summarise_result(
    result: Result | NotScored, hour: float, course: CourseSummary | None
) -> ResultSummary:
    if isinstance(result, NotScored):
        return ResultSummary(result.status, hour, result.reason, course=course)
    return ResultSummary(
        result.status,
        hour,
        result.caveat,
        result.min,
        result.max,
        result.tiers,
        tuple(result.missing),
        result.estimate,
        tuple((name, low) for name, (low, _) in result.probabilities.items()),
        course,
        result.tier,
    )
