"""Adds replayed stays up into the report's figures."""

from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from msgspec.structs import asdict

from cds_service.chart.policy import ASSUMPTIONS
from cds_service.cohort.problems import BadCohort, Problems
from cds_service.cohort.progress import Progress
from cds_service.cohort.replay import burden
from cds_service.cohort.replay.forewarning import ANY, LEVELS, OUTCOMES, Forewarning
from cds_service.cohort.replay.intervals import median_interval, share_interval
from cds_service.cohort.replay.metrics import (
    Assumption,
    Change,
    Comparison,
    Detection,
    LeadTime,
    Metrics,
    MissingInput,
    Outcome,
    Summary,
    Unsettled,
)
from cds_service.cohort.replay.playing import Cards, ReplayedStay, StayReplayer
from cds_service.cohort.statistics import Rate, rate
from cds_service.cohort.stays import Cohort, map_stays
from cds_service.site.site import Site

NO_ADULTS = "The data holds no stay of a living adult, and nobody else is assessed."
_NOTHING = Forewarning()


class Replay(NamedTuple):
    metrics: Metrics
    stays: list[ReplayedStay]


def replay_cohort(
    cohort: Cohort, site: Site, name: str, smallest: int, problems: Problems, progress: Progress
) -> Replay:
    """`name` is what the report calls the site. Raises BadCohort."""
    every = list(map_stays(StayReplayer, cohort, site, problems, progress))
    stays = [stay for stay in every if stay]
    if not stays:
        raise BadCohort(NO_ADULTS)
    days = [sum(stay.days.values()) for stay in stays]
    summary = _summary([stay.cards for stay in stays], days, smallest)
    metrics = Metrics(
        **asdict(summary),
        site=name,
        digest=site.digest,
        smallest_group=smallest,
        stays=len(stays),
        open_stays=sum(stay.is_open for stay in stays),
        stays_without_vital_signs=sum(not stay.has_vital_signs for stay in stays),
        stays_not_assessed=len(every) - len(stays),
        patient_days=sum(days),
        result_sets=sum(stay.cards.result_sets for stay in stays),
        alerts_per_100_patient_days={
            key: summary.by_indicator[key].per_100_patient_days for key in burden.INDICATORS
        },
        with_repeats_per_100_patient_days={
            key: burden.per_100_days(sum(stay.cards.with_card[key] for stay in stays), sum(days))
            for key in burden.INDICATORS
        },
        by=burden.breakdowns(stays, site, smallest),
        unsettled=_unsettled(stays, site, smallest),
        assumptions={
            key: Assumption(
                meaning,
                key in site.policy.assumptions,
                _summary([stay.switched[key] for stay in stays], days, smallest),
            )
            for key, meaning in ASSUMPTIONS.items()
        },
        problems=problems.lines(examples=False),
    )
    return Replay(metrics, stays)


def compare(first: Replay, second: Replay) -> Comparison:
    smallest = first.metrics.smallest_group
    alerted, warned = {}, {}
    for level in LEVELS:
        indicators = burden.COUNTED[level]
        with_alert = (
            {s.id for s in each.stays if any(a.indicator in indicators for a in s.cards.alerts)}
            for each in (first, second)
        )
        forewarned = (
            {s.id for s in each.stays if _found(s.cards, ANY, level).lead_hours is not None}
            for each in (first, second)
        )
        alerted[level] = _change(*with_alert, smallest=smallest)
        warned[level] = _change(*forewarned, smallest=smallest)
    return Comparison(second.metrics, alerted, warned)


def _change(first: set[str], second: set[str], *, smallest: int) -> Change:
    return Change(_shown(len(first - second), smallest), _shown(len(second - first), smallest))


def _shown(stays: int, smallest: int) -> int | None:
    return None if 0 < stays < smallest else stays


def _found(cards: Cards, outcome: str, level: str) -> Forewarning:
    return cards.forewarnings.get((outcome, level), _NOTHING)


def _summary(stays: Sequence[Cards], days: Sequence[float], smallest: int) -> Summary:
    result_sets = sum(cards.result_sets for cards in stays)
    unsettled = sum(cards.with_unsettled_tier for cards in stays)
    exposures = [
        burden.Exposure(length, [alert.indicator for alert in cards.alerts])
        for length, cards in zip(days, stays, strict=True)
    ]
    return Summary(
        by_indicator=burden.by_indicator(exposures),
        share_with_unsettled_tier=unsettled / result_sets if result_sets else None,
        outcomes={name: _outcome(stays, name, smallest) for name in (ANY, *OUTCOMES)},
    )


def _outcome(stays: Sequence[Cards], name: str, smallest: int) -> Outcome:
    by_level = {level: [_found(cards, name, level) for cards in stays] for level in LEVELS}
    happened = [
        each for each in by_level["critical"] if each.happened
    ]  # These stays are the same at every level.
    counted = sum(each.time is not None for each in happened)
    shown = _shown(counted, smallest)
    return Outcome(
        stays=shown,
        not_watched=_shown(len(happened) - counted, smallest),
        by_level={level: _detection(found) for level, found in by_level.items() if shown},
    )


def _detection(found: Sequence[Forewarning]) -> Detection:
    followed = np.array([each.followed for each in found])
    alerts = np.array([each.alerts for each in found])
    hits, total = int(followed.sum()), int(alerts.sum())
    interval = share_interval(followed, alerts)
    leads = [each.lead_hours for each in found if each.lead_hours is not None]
    warned = [each.lead_hours is not None for each in found if each.time is not None]
    return Detection(
        sensitivity=rate(np.array(warned)),
        positive_predictive_value=Rate(hits, total, hits / total if total else None, interval),
        number_needed_to_evaluate=total / hits if hits else None,
        number_needed_interval=(1 / interval[1], 1 / interval[0]) if interval and hits else None,
        lead_hours=_lead_time(leads) if leads else None,
    )


def _lead_time(leads: list[float]) -> LeadTime:
    lower, median, upper = map(float, np.quantile(leads, [0.25, 0.5, 0.75]))
    return LeadTime(median, median_interval(leads), (lower, upper))


def _unsettled(stays: Sequence[ReplayedStay], site: Site, smallest: int) -> dict[str, Unsettled]:
    scored, unsettled, missing = Counter[str](), Counter[str](), Counter[tuple[str, str]]()
    for stay in stays:
        scored.update(stay.scored)
        unsettled.update(stay.unsettled)
        missing.update(stay.missing)
    stays_scored = Counter(score_id for stay in stays for score_id in stay.scored)
    return {
        score_id: Unsettled(
            name=site.scores[score_id].definition.name,
            result_sets=scored[score_id],
            unsettled=unsettled[score_id],
            missing={
                input_id: MissingInput(site.mappings.inputs[input_id].name, count)
                for (of_score, input_id), count in missing.most_common()
                if of_score == score_id
            },
        )
        for score_id in sorted(scored, key=lambda each: (-unsettled[each], each))
        if stays_scored[score_id] >= smallest
    }
