"""The highest and the mean over a stay, for the scores that are taken again and again."""

from collections.abc import Iterable, Sequence
from functools import cache
from itertools import pairwise
from math import ceil
from statistics import fmean
from typing import NamedTuple

from cds_service.chart.course import round_times
from cds_service.chart.model import HOUR
from cds_service.chart.sources import sources
from cds_service.cohort.rounds import bounds_at
from cds_service.cohort.stay import CohortStay
from cds_service.scores.highest import HighestScore
from cds_service.scores.result import Result
from cds_service.scores.score import Score


class CourseSummary(NamedTuple):
    """Over a stay. `highest` and `mean` are of the lower bound, and the `_max` of the upper."""

    highest: float
    highest_max: float
    mean: float
    mean_max: float
    tiers: tuple[str, ...] = ()
    """For a score whose tiers are for the highest of the stay."""


def running_inputs(score: Score) -> frozenset[str]:
    """The inputs whose readings change the score. Empty for a score that is taken only once."""
    score = score.through_the_stay or score
    definition, population = score.definition, score.definition.population
    on_wards = not population.settings or "inpatient" in population.settings
    once = definition.on_admission or population.hours_from_arrival or not on_wards
    if once or not score.configured:
        return frozenset()
    needs = (i.id for i, _ in score.model.needs() if i.kind not in ("patient", "diagnosis"))
    return frozenset().union(*map(sources, needs))


def courses(
    stay: CohortStay, running: Iterable[tuple[Score, frozenset[str]]]
) -> dict[str, CourseSummary]:
    """By score id. Most scores are taken at each round of observations.

    One that uses the worst values of a window, as SOFA does of 24 hours, is taken once a window.
    """
    end = stay.last
    # A result that was still pending when its window closed would otherwise count in no window.
    stay = stay.in_hindsight()
    last, found = stay.at(end), {}
    snapshot_at = cache(last.moved_to)  # So that two scores look each value up once.
    for score, inputs in running:
        score = score.through_the_stay or score
        definition, window = score.definition, score.definition.window
        if isinstance(score.model, HighestScore):  # It keeps its own record of the stay.
            result = score.run(last)
            if isinstance(result, Result) and result.course:
                mean = result.course.mean
                tiers = result.tiers if stay.end is None else score.model.tiers_in_hindsight(last)
                found[definition.id] = CourseSummary(result.min, result.max, *mean, tiers)
            continue
        if window.take == "worst" and window.hours:
            step = window.hours * HOUR
            count = max(ceil((end - stay.arrival) / step), 1)
            instants = [min(stay.arrival + (n + 1) * step, end) for n in range(count)]
            snapshots = list(map(stay.at, instants))
            edges = [stay.arrival, *instants]  # It describes the time before it.
        else:
            instants = round_times(last, inputs, stay.arrival, end)
            snapshots = list(map(snapshot_at, instants))
            edges = [*instants, end]  # It holds until the next.
        taken = [
            (*bounds, until - since)
            for bounds, (since, until) in zip(
                bounds_at(score, snapshots), pairwise(edges), strict=True
            )
            if bounds
        ]
        if taken:
            found[definition.id] = _summary(*zip(*taken, strict=True))
    return found


def _summary(
    lows: Sequence[float], highs: Sequence[float], seconds: Sequence[float]
) -> CourseSummary:
    weights = seconds if any(seconds) else None
    return CourseSummary(max(lows), max(highs), fmean(lows, weights), fmean(highs, weights))
