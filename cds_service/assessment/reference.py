"""The findings and context in Markdown, written from findings.yaml so that it cannot drift.

`python -m cds_service.assessment.reference` prints docs/findings.md.
"""

import sys
from collections.abc import Iterator, Mapping

import msgspec

from cds_service.assessment import rules as kinds
from cds_service.assessment.rulebook import BUILT_IN
from cds_service.assessment.rules import FindingRule, Limits, Rules
from cds_service.chart.derived import builtin_mappings
from cds_service.chart.model import Inputs
from cds_service.chart.phrases import capital, listing, with_unit
from cds_service.scores.reference import markdown_table
from cds_service.scores.score import builtin_scores
from fhir_mappings.builtin import read_yaml

INTRODUCTION = """\
# Findings and context

Generated from `cds_service/assessment/findings.yaml` by `make docs`. Do not edit it.

Findings are the safety net. They apply to every living adult in every setting, with or without
COVID-19, and need no score. "Ours" marks a default that no source gives. No clinician has reviewed
these rules, so yours should before you go live. [Cards](cards.md#changing-the-rules) says how a
site changes them, and how intensive care and ventilation limit their urgency."""
_ONLY_IN = {
    None: "",
    "pregnancy": "In pregnancy: ",
    "triage": "On the triage card: ",
}


def page() -> str:
    inputs = builtin_mappings().inputs
    rules = msgspec.convert(read_yaml(BUILT_IN), Rules)
    names = {key: score.definition.name for key, score in builtin_scores(inputs).items()}
    return "\n\n".join([INTRODUCTION, *_sections(rules, inputs, names)]) + "\n"


def _sections(rules: Rules, inputs: Inputs, names: Mapping[str, str]) -> Iterator[str]:
    yield "## Findings"
    yield markdown_table(
        ("Finding", "When", "Urgency", "The card says", "Source"),
        (
            (
                f"{rule.name} (`{key}`)",
                capital(_ONLY_IN[rule.only_in] + _when(rule, inputs, names)) + ".",
                f"`{rule.indicator}`",
                rule.response,
                rule.source,
            )
            for key, rule in rules.findings.items()
        ),
    )
    yield "## Context"
    yield "Context quietens a card only on explicit evidence, and the card names it."
    yield markdown_table(
        ("Context", "Evidence", "Diagnosis groups and limits", "Effect", "Source"),
        (
            (
                f"`{key}`",
                rule.evidence,
                ", ".join(
                    [
                        *(f"`{g}`" for g in rule.diagnoses),
                        *[f"{rule.days:g} days"] * bool(rule.days),
                        *[f"up to age {rule.oldest_age:g}"] * (key == "pregnancy"),
                    ]
                ),
                rule.effect,
                rule.source,
            )
            for key, rule in rules.context.items()
        ),
    )
    yield "## What to do when a score leads"
    rows = [
        (f"{names[score_id]}, {tier}", text)
        for score_id, by_tier in rules.responses.scores.items()
        for tier, text in by_tier.items()
    ]
    rows += (
        (f"Any other, on a `{indicator}` {topic} card", text)
        for topic, by_indicator in rules.responses.cards.items()
        for indicator, text in by_indicator.items()
    )
    yield "The named tiers follow the Royal College of Physicians' chart 4. The others are ours."
    yield markdown_table(("Score and tier", "The card says"), rows)
    yield "## Steps that end an override"
    steps = (
        f"{inputs[i].name} {_amount(f'{n:g}', i, inputs)}" for i, n in rules.overrides.steps.items()
    )
    yield (
        "An overridden card returns when a newer reading is worse than a dangerous one on it by "
        f"this much: {', '.join(steps)}. For a reading that is too low, a fall of "
        f"{rules.overrides.fall_percent:g}% is enough. It also returns when a point score rises by "
        f"{rules.overrides.points:g}. These steps are ours."
    )


def _when(rule: FindingRule, inputs: Inputs, names: Mapping[str, str]) -> str:
    within = f", in the last {rule.hours:g} h" if rule.hours else ""
    match when := rule.when:
        case kinds.ReadingLimits():
            beside = f", together with {_limits(when.beside, inputs)}" if when.beside else ""
            scale_2 = (
                f" (on scale 2, {_limits(when.on_scale_2, inputs)})" if when.on_scale_2 else ""
            )
            return _limits(when.limits, inputs) + beside + scale_2 + within
        case kinds.ScoreItem():
            return f"any item that scores {when.points:g} on {names[when.score]}{within}"
        case kinds.ScoreOutsideHospital():
            return f"with no hospital encounter, {names[when.score]} of {when.at_least:g} or more"
        case kinds.HighOxygen():
            return (
                f"over {when.above_litres:g} L/min, high-flow or ventilation. With no flow "
                f"charted, FiO2 over {when.above_fio2:g}% or a non-rebreather mask. It becomes a "
                f"`{when.afterwards}` {when.new_for_hours:g} h after it began or stepped up. A "
                f"step is a higher kind of support, {when.step_litres:g} L/min or "
                f"{when.step_fio2:g} points of FiO2"
            )
        case kinds.RisingOxygen():
            return (
                f"the newest flow is {when.litres:g} L/min or more above the lowest of the "
                f"{when.hours:g} h before it"
            )
        case kinds.ScoreRise():
            return (
                f"{names[when.score]}'s points for {listing([inputs[i].name for i in when.inputs])}"
                f" rose by {when.points:g} or more within {when.hours:g} h, counting only what "
                "was measured both times"
            )
        case kinds.ReadingRise():
            rises = "; or ".join(_rise(rise, when.input, inputs) for rise in when.any_of)
            return f"{inputs[when.input].name} has risen to {rises}"
        case kinds.Overdue():
            return (
                f"in hospital, the last observations gave a finding or {names[when.score]} of "
                f"{when.at_least:g} or more, and have gone stale. It lasts until they are repeated "
                "or the stay ends"
            )
        case kinds.Unread():
            return (
                "a vital sign could not be read, or anything else that may hide a warning; "
                "or what would show COVID-19 could "
                f"not, and the patient has {_limits(when.covid_signs, inputs)}"
            )


def _rise(rise: kinds.Rise, input_id: str, inputs: Inputs) -> str:
    by = f" by at least {rise.by:g}" if rise.by else ""
    times = f" at least {rise.times:g}-fold" if rise.times > 1 else ""
    to = _amount(f"≥{rise.to:g}", input_id, inputs)
    return f"{to},{by}{times} within {rise.hours:g} h"


def _limits(limits: Limits, inputs: Inputs) -> str:
    parts = (
        f"{inputs[input_id].name} {_amount(' or '.join(thresholds), input_id, inputs)}"
        for input_id, thresholds in limits.items()
    )
    return "; ".join(parts).replace("<=", "≤").replace(">=", "≥").replace("<", "&lt;")


def _amount(figure: str, input_id: str, inputs: Inputs) -> str:
    input_ = inputs[input_id]
    return with_unit(figure, input_.unit if input_.shown is None else input_.shown)


if __name__ == "__main__":
    sys.stdout.buffer.write(page().encode())
