"""Numbers, times and readings as plain text. None of it holds the sender's own words."""

from collections.abc import Iterable, Sequence
from datetime import datetime, tzinfo
from functools import lru_cache
from typing import overload

from cds_service.chart.derived import derived_inputs
from cds_service.chart.model import CLOCK_SKEW, DAY, HOUR, MINUTE, Inputs, Reading
from fhir_mappings.inputs import Input

_UNIT_NAMES = {"[degF]": "°F", "[in_i]": "in", "[lb_av]": "lb", "[oz_av]": "oz", "/uL": "/µL"}
_SUPPORT = (
    "room air",
    "low-flow oxygen",
    "high-flow oxygen",
    "non-invasive ventilation",
    "invasive ventilation",
)
NON_REBREATHER = "non-rebreather"
"""The answer for a reservoir mask, which is low-flow by kind but is run at 10 to 15 L/min."""
_DEVICES: dict[str | None, str] = {"cpap": "CPAP", NON_REBREATHER: "non-rebreather mask"}
_UNITS_OF_TIME = (MINUTE, "min", HOUR), (HOUR, "h", 2 * DAY), (DAY, "days", 730 * DAY)
"""Each with the length of time below which it is used."""
_HOURS = [
    "one",
    "two",
    "three",
    "four",
    "five",
    "six",
    "seven",
    "eight",
    "nine",
    "ten",
    "eleven",
    "twelve",
]


def number(value: float) -> str:
    """Four figures, so that a value beside a threshold does not print as the threshold."""
    value += 0  # So that −0.0 is 0. To a cache the two are one key, and must give one text.
    return f"{value:.0f}" if abs(value) >= 1000 else f"{value:.4g}".replace("-", "−")


@lru_cache(1000)  # Most figures on a card are among a few hundred small whole numbers.
def span(low: float, high: float) -> str:
    least = number(low)
    most = least if low == high else number(high)
    return least if least == most else f"{least}{' to ' if low < 0 else '–'}{most}"


def listing(names: Sequence[str], last: str = "and") -> str:
    return f" {last} ".join(filter(None, (", ".join(names[:-1]), *names[-1:])))


def alternatives(inputs: Iterable[Input], most: int = 3) -> str:
    """Such as "SpO2 or FiO2". Several scores' groups can share a name, which is given once."""
    names = list(dict.fromkeys(each.name for each in inputs))
    return listing(names if len(names) <= most else [*names[: most - 1], "something else"], "or")


def capital(text: str) -> str:
    """The text with a capital first letter, unless it begins with a name such as qSOFA."""
    return text if text[1:2].isupper() else text[:1].upper() + text[1:]


@overload
def timestamp(time: float, zone: tzinfo) -> str: ...
@overload
def timestamp(time: float | None, zone: tzinfo) -> str | None: ...
def timestamp(time: float | None, zone: tzinfo) -> str | None:
    return None if time is None else datetime.fromtimestamp(time, zone).isoformat("T", "seconds")


def duration(seconds: float) -> str:
    for unit, name, below in _UNITS_OF_TIME:
        if seconds < below:
            return f"{int(seconds // unit) if seconds > unit else 1} {name}"
    return f"{seconds // (365 * DAY):.0f} years"


def ago(seconds: float) -> str:
    if seconds < -CLOCK_SKEW:
        return f"timed {duration(-seconds)} ahead"
    return f"{duration(seconds)} ago" if seconds >= MINUTE else "just now"


def unit_name(code: str) -> str:
    """A UCUM code as people write it."""
    return _UNIT_NAMES.get(code) or ("µ" + code[1:] if code.startswith("u") else code)


def with_unit(figure: str, unit: str) -> str:
    return figure + (unit if unit[:1] in ("%", "/", "") else f" {unit}")


def amount(input_: Input, low: float, high: float) -> str:
    """A value with its unit, in the input's canonical unit."""
    if input_.levels:
        if low < high:
            return "on oxygen, level unknown" if input_.id == "oxygen_support" else "unclear"
        return input_.levels[int(low)].replace("room-air", "room air")
    if input_.kind == "drug" and low < high:
        return "unknown"
    open_ended = low < high == input_.limits[1] and not input_.whole
    figure = f"at least {number(low)}" if open_ended else span(low, high)
    return with_unit(figure, input_.unit if input_.shown is None else input_.shown)


def as_charted(reading: Reading) -> Reading:
    """A clinician wants to see what was charted, such as "GCS 14", and not what we made of it."""
    if not reading.parts:
        return reading
    derived = derived_inputs().get(reading.input)
    by_flow = reading.input == "oxygen_support" and not reading.label
    return reading.parts[0] if by_flow or (derived and derived.shown_as_charted) else reading


def charted_amount(reading: Reading, inputs: Inputs) -> str:
    """A reading's value with its unit, in the unit in which it was charted."""
    if sent := reading.sent:
        input_, figure = inputs[sent.input], span(sent.value, sent.up_to or sent.value)
        shown = input_.shown if sent.unit == input_.unit else None
        return with_unit(sent.comparator + figure, unit_name(sent.unit) if shown is None else shown)
    if reading.input == "oxygen_support":
        return _support(reading)
    return amount(inputs[reading.input], reading.low, reading.high)


def describe(reading: Reading, inputs: Inputs, name: str | None = None) -> str:
    """Such as "SpO2 91%"."""
    reading = as_charted(reading)
    if reading.input == "oxygen_support":
        return _support(reading)
    if reading.input == "oxygen_flow":
        name = name or "oxygen"
    name = name or inputs[reading.sent.input if reading.sent else reading.input].name
    return f"{name} {charted_amount(reading, inputs)}"


def _support(reading: Reading) -> str:
    if reading.low < reading.high:
        return "oxygen of unknown level"
    return _DEVICES.get(reading.answer) or _SUPPORT[int(reading.low)]


def change(reading: Reading, before: Reading, inputs: Inputs) -> str:
    """Such as ", was 158"."""
    now, before = as_charted(reading), as_charted(before)
    if now.input == before.input == "oxygen_support" and _support(now) != _support(before):
        return f", was {_support(before)}"  # CPAP and BiPAP are one level, but not the same.
    if (now.input, now.low, now.high) == (before.input, before.low, before.high):
        return ", unchanged"
    if before.input in ("oxygen_flow", "oxygen_support") and before.high == 0:
        return ", was room air"
    if now.input != before.input:
        return f", was {describe(before, inputs)}"
    units = [each.sent and each.sent.unit for each in (now, before)]
    if units[0] == units[1] and before.low == before.high and not inputs[now.input].levels:
        return f", was {number(before.sent.value if before.sent else before.low)}"
    return f", was {charted_amount(before, inputs)}"


def time_since(seconds: float) -> str:
    """To follow a number, so " four hours ago" in words: "was 158 4 h ago" is hard to read."""
    hours = int(seconds // HOUR)
    if not 1 <= hours <= len(_HOURS):
        return f" ({ago(seconds)})"
    return f" {_HOURS[hours - 1]} hour{'s' * (hours > 1)} ago"


def age_of(reading: Reading, at: float) -> str:
    """Such as "15 min ago"."""
    return f"{'begun ' if reading.end else ''}{ago(at - reading.stated_time)}"
