"""Whether a patient is worse than when a clinician overrode their card.

An override says "I know about this", and not "I no longer want to hear about this patient". So each
card is stored with its `Severity`, and stays away only while the patient is no worse than that.
"""

from msgspec import Struct
from msgspec.structs import replace

from cds_service.assessment.model import Alert, Assessment
from cds_service.assessment.rules import URGENCY, OverrideRule
from cds_service.chart.model import Reading
from cds_service.chart.oxygen import AIR_FIO2
from cds_service.chart.phrases import as_charted
from cds_service.scores.definition import PointTable

WRONG_DATA = "wrong-data"
"""The override reason that covers only the readings that were on the card."""


class Severity(Struct, frozen=True):
    """How ill a card says its patient is. It is stored, so its keys must keep their meaning."""

    levels: dict[str, float] = {}
    """Higher is worse, and what is absent is 0."""
    dangerous: dict[str, float] = {}
    """The value of each input that raised a finding."""
    readings: tuple[str, ...] = ()
    """Each reading that raised a finding or scored points."""
    too_low: frozenset[str] = frozenset()
    """The dangerous inputs that get worse by falling. A pulse can be dangerous either way."""


def severity(alert: Alert, assessment: Assessment) -> Severity:
    """Everything about a card by which a later one could be worse, as numbers to compare."""
    oxygen, fio2 = assessment.oxygen, assessment.fio2
    levels: dict[str, float] = {
        "indicator": URGENCY[alert.indicator],
        "oxygen": oxygen.support.low if oxygen.support else 0,
        "flow": oxygen.flow.low if oxygen.flow else 0,
        "fio2": fio2.low - AIR_FIO2 if fio2 else 0,
    }
    dangerous, too_low, alarming = {}, set[str](), list[Reading]()
    for finding in alert.findings:
        alarming += (sign.reading for sign in finding.signs)
        if finding.kind in ("overdue", "unread"):
            levels[f"finding:{finding.id}"] = 1
            continue
        if finding.total is not None:
            levels[f"points:{finding.id}"] = finding.total
        # By input, so that a pressure that improves from emergency to dangerous is no new finding.
        for sign in finding.signs:
            reading = as_charted(sign.reading)
            levels.setdefault(f"danger:{reading.input}", max(finding.rank, 1))
            dangerous[reading.input] = reading.low
            usually = assessment.inputs[reading.input].worse == "low"
            if usually if sign.too_low is None else sign.too_low:
                too_low.add(reading.input)
    # What goes unread lowers every bound, and so would pass for a recovery.
    levels.update((f"gap:{part}", 1) for part in assessment.gaps)
    for result in alert.results:
        definition = result.definition
        for line in result.lines:
            for value in line.values:
                if value.unread:
                    levels[f"unread:{value.input}"] = 1
                if value.reading and line.low > 0:
                    alarming.append(value.reading)
        if result.raised:
            tiers = [tier.id for tier in definition.tiers]
            levels[f"tier:{definition.id}"] = tiers.index(result.tiers[0])
        if isinstance(definition.model, PointTable):
            levels[f"points:{definition.id}"] = result.min
    identities = map(_identity, {id(reading): reading for reading in alarming}.values())
    return Severity(levels, dangerous, tuple(dict.fromkeys(identities)), frozenset(too_low))


def _identity(reading: Reading) -> str:
    """What tells one reading from another. A value corrected under the same id counts as new."""
    charted = as_charted(reading)
    return f"{charted.input} {charted.low:g} {charted.stated_time:.0f}"


def worsened(then: Severity, now: Severity, reason: str | None, rule: OverrideRule) -> bool:
    """Whether a card that was overridden at severity `then` should come back at `now`.

    It does if any level has risen, such as the card's urgency, a score's tier or the oxygen flow.
    Points and dangerous readings must move by a step, so that noise brings nothing back. With the
    built-in steps, and all else unchanged:

        NEWS2 7, then 8                  stays away
        NEWS2 7, then 9                  comes back: 2 points
        systolic pressure 78, then 72    stays away
        systolic pressure 78, then 68    comes back: 10 mmHg
        heart rate 39, then 31           comes back: a fall of 20%, although the step is 15

    If the reason given was that a reading is wrong, any new reading that scores points or raises a
    finding also brings it back.
    """
    if reason == WRONG_DATA and not set(now.readings).issubset(then.readings):
        return True
    for key, level in now.levels.items():
        rise = level - then.levels.get(key, min(level, 0))
        if rise >= rule.points if key.startswith("points:") else rise > 0:
            return True
    for input_id in now.dangerous.keys() & then.dangerous.keys() & rule.steps.keys():
        rise = round(now.dangerous[input_id] - then.dangerous[input_id], 6)
        step = rule.steps[input_id]
        if input_id in now.too_low:
            # From a pulse of 39, a step of 15 would wait until 24.
            rise, step = -rise, min(step, then.dangerous[input_id] * rule.fall_percent / 100)
        if rise > 0 and rise >= step:
            return True
    return False


def mildest(then: Severity, now: Severity) -> Severity:
    """What to compare with from here on, so that a recovery and then a relapse counts as worse.

    A card is overridden at NEWS2 9, and the score falls to 7. A return to 9 is then a rise of 2.
    """
    levels = {key: min(level, now.levels.get(key, 0)) for key, level in then.levels.items()}
    return replace(then, levels=levels)


def mildest_of_all(then: Severity, now: Severity) -> Severity:
    """The same, when we are not told which of the two cards was overridden."""
    dangerous = {
        input_id: (max if input_id in now.too_low else min)(value, now.dangerous[input_id])
        for input_id, value in then.dangerous.items()
        if input_id in now.dangerous
    }
    return replace(mildest(then, now), dangerous=then.dangerous | dangerous)


def stay_key(assessment: Assessment) -> str:
    """An override ends with its stay, which a move from emergency to a ward does not end."""
    stay = assessment.stay
    in_hospital = stay.arrival is not None and stay.may_be_in_hospital
    return f"{stay.arrival:.0f}" if in_hospital else stay.encounter_id or ""
