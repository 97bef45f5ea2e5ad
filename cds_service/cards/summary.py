"""The line that must stand alone: what is wrong, how it has changed, and how urgent it is."""

from collections.abc import Iterator
from math import ceil, floor

from cds_service.assessment.alerts import can_still_be_charted
from cds_service.assessment.model import Alert, Assessment, Finding, Sign
from cds_service.cards.missing import open_diagnosis
from cds_service.cards.readings import describe_sign
from cds_service.cards.words import not_scored, risk, tier_name
from cds_service.chart.phrases import (
    as_charted,
    capital,
    change,
    duration,
    listing,
    number,
    span,
    time_since,
)
from cds_service.scores.definition import LinearModel, PointTable
from cds_service.scores.result import Result

MAX_SUMMARY = 139
_NEEDS = {"critical": "needs emergency review", "warning": "needs urgent review"}


def summary(alert: Alert, assessment: Assessment) -> str:
    """The fullest wording that fits."""
    text = ""
    for text in _wordings(alert, assessment):
        if len(text) <= MAX_SUMMARY:
            return text
    return text[: MAX_SUMMARY - 1] + "…"


def figure(result: Result, briefly: bool = False) -> str:
    """Such as "qCSI 7 of 12", or briefly "qCSI 7"."""
    definition = result.definition
    low, high = result.min, result.max
    if isinstance(definition.model, LinearModel):
        near_edge = any(abs(end - round(end, -1)) < 0.05 for end in (low, high) if 1 < end < 99)
        low, high = (low, high) if near_edge else (round(low, 1), round(high, 1))
        if high - low >= 2:
            low, high = floor(low), ceil(high)
    text = f"{definition.name} {risk(low, high) if definition.in_percent else span(low, high)}"
    if definition.tiers and not definition.in_percent and not briefly:
        text += f" of {number(result.top)}"
    if result.course:
        text += " so far"
    if briefly:
        return text
    if definition.on_admission:
        text += " on admission"
    return f"{text} (step {result.step})" if result.step else text


def verdict(result: Result) -> str:
    """Such as ": at least medium"."""
    tiers = result.tiers
    if result.unsettled:
        return f": at least {tier_name(tiers[0])}" if result.raised else ": not settled"
    return f": {tier_name(result.tier)}" if result.tier else ""


def row(result: Result, assessment: Assessment) -> str:
    """A score on one line, with what it lacks."""
    return figure(result) + verdict(result) + _lacks(result, assessment)[0]


def _wordings(alert: Alert, assessment: Assessment) -> Iterator[str]:
    """Ways to word the summary, the fullest first."""
    if alert.finding_leads:
        yield from map(capital, _led_by_finding(alert, alert.findings[0], assessment))
    elif lead := alert.lead_score:
        yield from _led_by_score(alert, lead, assessment)
    else:
        yield from not_scored(alert.absent)[:1] or [figure(alert.results[0])]


def _led_by_finding(alert: Alert, finding: Finding, assessment: Assessment) -> Iterator[str]:
    if finding.kind == "unread":
        yield f"Risk not assessed: {finding.text}"
        return
    if finding.kind == "overdue":
        yield finding.text
        return
    if finding.kind == "score-outside-hospital":
        yield finding.text + _ending(alert, assessment)
        return
    lead = alert.lead_score
    # Give the score's number but not its tier, since "medium" would soften a critical finding.
    scores = []
    if (
        lead
        and lead.raised
        and lead.indicator in (alert.indicator, "critical")
        and _adds_to(finding, lead)
    ):
        scores = [f"; {figure(lead, True)}{_trend(alert, lead)}"]
    first, *rest = finding.signs
    # An SpO2 of 82% means more beside the 15 L/min that it was measured on.
    oxygen = (f for f in alert.findings[1:] if f.kind == "high-oxygen")
    rest += (sign for each in oxygen for sign in each.signs[:1])
    others = [describe_sign(sign, assessment.inputs) for sign in rest]
    ending = _ending(alert, assessment)
    plain = describe_sign(first, assessment.inputs)
    for head in (plain + _history(first, assessment), plain):
        for score in (*scores, ""):
            yield "; ".join(dict.fromkeys([head, *others])) + score + ending
    for count in (2, 1, 0):
        yield "; ".join([plain, *others[:count]]) + ending


def _adds_to(finding: Finding, result: Result) -> bool:
    """Whether any of its points come from a reading that the finding does not name."""
    named = {as_charted(sign.reading).input for sign in finding.signs}
    scoring = (v.reading for line in result.lines if line.low > 0 for v in line.values)
    return any(reading and as_charted(reading).input not in named for reading in scoring)


def _ending(alert: Alert, assessment: Assessment) -> str:
    if any(context.id == "comfort-care" for context in assessment.context):
        return ", on comfort care"
    if assessment.stay.intensive_care:
        return ", in intensive care"
    if alert.indicator not in _NEEDS:
        return ""
    at_triage = alert.topic == "triage" and alert.indicator == "warning"
    return f": {'reassess in person' if at_triage else _NEEDS[alert.indicator]}"


def _history(sign: Sign, assessment: Assessment) -> str:
    """Such as ", was 158 four hours ago"."""
    if sign.before is None:
        return ""
    changed = change(sign.reading, sign.before, assessment.inputs)
    seconds = assessment.at - sign.before.stated_time
    if changed == ", unchanged" or seconds < 0:
        return changed
    return changed + time_since(seconds)


def _trend(alert: Alert, lead: Result) -> str:
    """Such as ", up from 1 in 4 h"."""
    if alert.trend is None:
        return ""
    was, length = alert.trend.was, duration(alert.trend.seconds)
    if was == lead.min:
        return f", unchanged in {length}"
    return f", {'up' if lead.min > was else 'down'} from {number(was)} in {length}"


def _led_by_score(alert: Alert, lead: Result, assessment: Assessment) -> Iterator[str]:
    if lead.withheld:
        yield f"{figure(lead)} may understate the risk: {lead.caveat}"
        yield f"{figure(lead, True)} may understate the risk"
        return
    definition = lead.definition
    says = definition.tier(lead.tiers[0]).says
    # Where tiers are instructions, as in NEWS2, clinicians know the scale, so leave out "of 20".
    name = figure(lead, bool(says) and isinstance(definition.model, PointTable))
    dangerous = [
        describe_sign(finding.signs[0], assessment.inputs)
        for finding in alert.findings
        if finding.kind in ("reading", "score-item", "high-oxygen")
    ]
    worst = [f", with {listing(dangerous[:count])}" for count in (2, 1) if dangerous]
    meaning = says or f"{tier_name(lead.tiers[0])} risk of {definition.outcome}"
    if not alert.response and says and alert.topic == "deterioration" and lead.raised:
        meaning = tier_name(lead.tiers[0])  # No response is asked for, so only name the tier.
    if lead.unsettled:
        meaning = (
            f"at least {meaning}" if lead.raised else f"risk of {definition.outcome} not settled"
        )
    open_scores = [r.definition.name for r in alert.results[1:] if r.unsettled]
    if lead.raised:
        wordings = _lacks(lead, assessment) if lead.unsettled else []
        tails = [*(wordings if open_diagnosis(lead) else wordings[:1]), ""]
    elif lead.unsettled:
        tails = [*_lacks(lead, assessment), ""]
    else:
        tails = [f"; {n} not settled" for n in (listing(open_scores), "others") if open_scores] or [
            ""
        ]
    trend = _trend(alert, lead) if lead.raised or lead.tier else ""
    for head in (*(name + trend + reading for reading in worst), name + trend, name):
        for text in (f"{head}: {meaning}", head + verdict(lead)):
            yield from (text + tail for tail in tails)


def _lacks(result: Result, assessment: Assessment) -> list[str]:
    """What would narrow the range, in ever shorter wordings."""
    course = result.course
    missing = course.wanted if course and course.wanted else result.missing
    if diagnosis := open_diagnosis(result):  # It is on the chart, so it is not missing.
        missing = [input_id for input_id in missing if input_id != "diagnoses"]
    names = [assessment.inputs[input_id].name for input_id in missing]
    if diagnosis and not names:
        what = diagnosis.reason if diagnosis.undecided else "a diagnosis that we cannot classify"
        return [f"; depends on {what}", "; depends on an unclear diagnosis"]
    if not names:
        return [""]
    lists = [listing(names)] if len(names) <= 4 else []
    lists += [f"{', '.join(names[:n])} and {len(names) - n} more" for n in (2, 1) if n < len(names)]
    if not can_still_be_charted(result, assessment.at - assessment.arrival):
        when = "earlier in the stay" if course else "the first day"
        return [f"; no {text} from {when}" for text in lists]
    if any(input_id.startswith("oxygen") or input_id == "fio2" for input_id in missing):
        return [f"; {text} not known" for text in lists]  # "Needs oxygen" would read as an order.
    return [f"; {'needs' if result.unsettled else 'missing'} {text}" for text in lists]
