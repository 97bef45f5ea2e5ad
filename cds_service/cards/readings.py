"""The list on a card: each reading that raised a finding or scores points, the gravest first."""

from collections.abc import Iterator
from operator import itemgetter

from msgspec import Struct

from cds_service.assessment.alerts import LEAST_DRIVER
from cds_service.assessment.model import Alert, Assessment, Sign
from cds_service.cards.markdown import quoted
from cds_service.cards.words import describe_value
from cds_service.chart.model import Inputs, Reading
from cds_service.chart.phrases import (
    age_of,
    as_charted,
    change,
    charted_amount,
    describe,
    duration,
    span,
)
from cds_service.chart.value import Value
from cds_service.scores.definition import PointTable
from cds_service.scores.result import Line, Result

DRIVERS = 3
"""How many of a model's inputs are named."""


class _Item(Struct, gc=False):
    text: str
    reading: Reading | None = None
    note: str = ""
    points: str = ""


def reading_lines(alert: Alert, score: Result | None, assessment: Assessment) -> list[str]:
    """One line for each reading. One that both raises a finding and scores is listed once."""
    inputs, items = assessment.inputs, dict[object, _Item]()
    for finding in alert.findings:
        for sign in finding.signs:
            reading = as_charted(sign.reading)
            was = change(sign.reading, sign.before, inputs) if sign.before else ""
            note = ", stale" if finding.kind == "overdue" else was
            items.setdefault(_key(reading), _Item(describe_sign(sign, inputs), reading, note))
    scoring = dict(_scoring(alert, score, assessment)) if score else {}
    for key, item in scoring.items():
        items.setdefault(key, item).points = item.points
    order = items if alert.finding_leads else scoring | items  # Whichever leads comes first.
    lines, last_age = [], None
    for key in order:
        item = items[key]
        age = age_of(item.reading, assessment.at) if item.reading else last_age
        when = f", {age}" if age != last_age else ""  # One round of observations has one time.
        points = f": **{item.points}**" if item.points else ""
        lines.append(f"{item.text}{when}{item.note}{points}")
        last_age = age
    return lines


def describe_sign(sign: Sign, inputs: Inputs) -> str:
    """Such as "SpO2 82%", or "SpO2 99% (above target)" for one that is too high on scale 2.

    An alarm about "SpO2 99%" alone would be taken for a mistake, or for a call for oxygen.
    """
    too_high = sign.too_low is False and as_charted(sign.reading).input == "spo2"
    return describe(sign.reading, inputs) + (" (above target)" if too_high else "")


def _key(reading: Reading) -> tuple[str, float]:
    return reading.input, reading.time


def _scoring(alert: Alert, score: Result, assessment: Assessment) -> Iterator[tuple[object, _Item]]:
    """The readings that add to the score, the largest first. A model names only its top few."""
    by_points = isinstance(score.definition.model, PointTable)
    effects = score.effects() if score.effects else [line.low for line in score.lines]
    ranked = sorted(zip(effects, score.lines, strict=True), key=itemgetter(0), reverse=True)
    raising = [(line, _behind(line)) for effect, line in ranked if effect >= LEAST_DRIVER]
    if not by_points:
        # An X-ray finding was read from free text, so the clinician must be able to check it.
        quoting = [(x, v) for _, x in ranked for v in x.values if _phrase(v)]
        known = [(line, value) for line, value in raising if value.reading or not value.missing]
        raising = known[:DRIVERS] + quoting[:1]
    for line, value in raising:
        item = _item(alert, line, value, assessment)
        if by_points:
            item.points = "+" * (line.low == line.high) + span(line.low, line.high)
        yield (_key(item.reading) if item.reading else item.text), item


def _behind(line: Line) -> Value:
    """Which of an item's inputs to show: the first that was charted or diagnosed."""
    for value in line.values:
        if value.reading or value.label:
            return value
    return line.values[0]


def _phrase(value: Value) -> str | None:
    return value.reading.label if value.reading and value.input.startswith("xray") else None


def _item(alert: Alert, line: Line, value: Value, assessment: Assessment) -> _Item:
    inputs = assessment.inputs
    if phrase := _phrase(value):
        return _Item(f"X-ray {quoted(' '.join(phrase.split()[:10]), 80)}", value.reading)
    if value.reading is None:
        if value.input == "diagnoses" and value.label:
            names = value.label.split(", ")
            return _Item(", ".join(names) if len(names) < 3 else f"{len(names)} comorbidities")
        name = line.name if value.input == "diagnoses" else None
        return _Item(describe_value(value, inputs, assessment.at, name))
    reading = as_charted(value.reading)
    name = line.name if line.window.take == "worst-to-newest" else None
    charted = [v.reading for v in line.values if v.reading and v.input != "spo2_on_oxygen"]
    text = ", ".join({describe(each, inputs, name): None for each in charted or [reading]})
    note = ""
    for recheck in alert.rechecks:
        if recheck.before is value.reading:
            later = duration(recheck.reading.time - reading.time)
            note = f" (recheck {charted_amount(recheck.reading, inputs)}, {later} later)"
    return _Item(text, reading, note)
