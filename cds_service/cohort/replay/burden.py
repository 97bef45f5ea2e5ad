"""How many new alerts there are: in all, by their cause, and by whom they are about."""

from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from typing import NamedTuple

import numpy as np

from cds_service.cohort.replay.intervals import rate_interval
from cds_service.cohort.replay.metrics import Breakdown, Burden, Group
from cds_service.cohort.replay.playing import AGE_BANDS, SETTINGS, NewAlert, Place, ReplayedStay
from cds_service.cohort.small_groups import POOLED, reported_groups
from cds_service.cohort.statistics import rate
from cds_service.scores.definition import Indicator
from cds_service.site.site import Site

INDICATORS: tuple[Indicator, ...] = ("critical", "warning", "info")
COUNTED: dict[str, tuple[Indicator, ...]] = {
    **{indicator: (indicator,) for indicator in INDICATORS},
    "warning_or_critical": ("critical", "warning"),
    "any": INDICATORS,
}
"""The indicators that each figure counts."""
_USUAL_ORDER = (*AGE_BANDS, *SETTINGS)


class Exposure(NamedTuple):
    """The part of one stay that belongs to some group."""

    days: float
    alerts: list[Indicator]


def by_indicator(exposures: Sequence[Exposure]) -> dict[str, Burden]:
    days = np.array([exposure.days for exposure in exposures])
    counts = {
        indicator: np.array([exposure.alerts.count(indicator) for exposure in exposures])
        for indicator in INDICATORS
    }
    burdens = {}
    for key, indicators in COUNTED.items():
        own = np.sum([counts[indicator] for indicator in indicators], axis=0)
        interval = rate_interval(own, days)
        burdens[key] = Burden(
            alerts=int(own.sum()),
            per_100_patient_days=per_100_days(int(own.sum()), float(days.sum())),
            interval=interval and (100 * interval[0], 100 * interval[1]),
            stays_alerted=rate(own > 0),
        )
    return burdens


def per_100_days(count: int, days: float) -> float | None:
    return 100 * count / days if days else None


def breakdowns(stays: Sequence[ReplayedStay], site: Site, smallest: int) -> dict[str, Breakdown]:
    findings = {key: rule.name for key, rule in site.rulebook.rules.findings.items()}
    scores = {key: score.definition.name for key, score in site.scores.items()}
    return {
        "topic": _by_cause(stays, lambda alert: {alert.topic: alert.indicator}, {}, smallest),
        "finding": _by_cause(stays, lambda alert: alert.findings, findings, smallest),
        "score": _by_cause(stays, lambda alert: alert.scores, scores, smallest),
        "setting": _by_group(stays, lambda _, place: place.setting, smallest),
        "unit": _by_group(stays, lambda _, place: place.unit, smallest),
        "sex": _by_group(stays, lambda stay, _: stay.sex, smallest),
        "age": _by_group(stays, lambda stay, _: stay.age, smallest),
    }


def _by_cause(
    stays: Sequence[ReplayedStay],
    causes: Callable[[NewAlert], Mapping[str, Indicator]],
    names: Mapping[str, str],
    smallest: int,
) -> Breakdown:
    """An alert counts under each of its causes, so a hidden count cannot be got by subtraction."""
    found = Breakdown()
    every = {cause for stay in stays for alert in stay.cards.alerts for cause in causes(alert)}
    for cause in sorted(every):
        exposures = [
            Exposure(
                sum(stay.days.values()),
                [causes(a)[cause] for a in stay.cards.alerts if cause in causes(a)],
            )
            for stay in stays
        ]
        if sum(bool(exposure.alerts) for exposure in exposures) < smallest:
            found.hidden += 1
        else:
            found.groups[cause] = _group(names.get(cause, cause), exposures)
    ranked = sorted(found.groups.items(), key=lambda each: -each[1].by_indicator["any"].alerts)
    return Breakdown(dict(ranked), found.hidden)


def _by_group(
    stays: Sequence[ReplayedStay], label: Callable[[ReplayedStay, Place], str], smallest: int
) -> Breakdown:
    """A stay that moves between units gives each its own days and alerts."""
    labels = [dict.fromkeys(label(stay, place) for place in stay.days) for stay in stays]
    if len(stays) < smallest:
        return Breakdown(hidden=len({name for own in labels for name in own}))
    reported = _reported([list(own) for own in labels], smallest)
    members: defaultdict[str, list[Exposure]] = defaultdict(list)
    for stay in stays:
        group_at = {place: reported[label(stay, place)] for place in stay.days}
        for name in set(group_at.values()):
            days = sum(days for place, days in stay.days.items() if group_at[place] == name)
            alerts = [a.indicator for a in stay.cards.alerts if group_at[a.place] == name]
            members[name].append(Exposure(days, alerts))
    return Breakdown({name: _group(name, members[name]) for name in sorted(members, key=_order)})


def _reported(labels: list[list[str]], smallest: int) -> dict[str, str]:
    """The group that each label is reported under, given the labels of each stay."""
    every = [name for own in labels for name in own]
    reported = dict(zip(every, reported_groups(every, smallest), strict=True))
    # One stay that passed through ten small units counts ten times in their pool, so count again.
    sizes: defaultdict[str, int] = defaultdict(int)
    for own in labels:
        for group in {reported[name] for name in own}:
            sizes[group] += 1
    small = {group for group, size in sizes.items() if size < smallest}
    if not small:
        return reported
    largest = max(sizes, key=sizes.__getitem__)
    joined = largest if largest.endswith(POOLED) else f"{largest}, with {POOLED}"
    return {k: joined if group in small | {largest} else group for k, group in reported.items()}


def _order(name: str) -> tuple[int, bool, str]:
    usual = (rank for rank, each in enumerate(_USUAL_ORDER) if name.partition(",")[0] == each)
    return next(usual, len(_USUAL_ORDER)), name == POOLED, name.casefold()


def _group(name: str, exposures: Sequence[Exposure]) -> Group:
    return Group(
        name=name,
        stays=len(exposures),
        patient_days=sum(exposure.days for exposure in exposures),
        by_indicator=by_indicator(exposures),
    )
