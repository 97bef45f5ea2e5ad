"""Every type of value that an Observation or a component can have, as measures.

One value can give several. "78/40" is two pressures, and a monitor's samples are a series. A value
can also give one for another input: a flow under the code "on oxygen" shows oxygen support too.
"""

import re
from collections.abc import Iterator
from typing import NamedTuple

from cds_service.chart.from_fhir.reader import MAX_TEXT, Reader, texts
from cds_service.chart.from_fhir.values import (
    NO_VALUE,
    Measure,
    Unusable,
    convert,
    from_range,
    from_words,
    hides_a_value,
)
from cds_service.chart.model import DAY
from cds_service.fhir.large import leave_the_loop_if_slow
from cds_service.fhir.resources import (
    Component,
    Concept,
    Observation,
    Quantity,
    Range,
    Ratio,
    SampledData,
)
from fhir_mappings.inputs import Input
from fhir_mappings.mappings import Target

Part = Observation | Component
PRESSURE_PANEL, SUPPORT = "blood_pressure_panel", "oxygen_support"
_PRESSURES = (PRESSURE_PANEL, "systolic_bp", "diastolic_bp")
UNKNOWN_TYPE = Unusable("no value of a type that we read")
_TWO_PRESSURES = re.compile(r"\s*(\d+(?:\.\d+)?)\s*/\s*(\d+(?:\.\d+)?)\s*(?:\(\d+\))?\s*(\D*)")
_YES_OR_NO = {"yes": True, "true": True, "373066001": True, "la33-6": True, "y": True}
_YES_OR_NO |= {"no": False, "false": False, "373067005": False, "la32-8": False, "n": False}
_ASKS_WHETHER = frozenset({"sars_cov_2_test", "pregnancy_status"})
"""Inputs whose two levels are no and yes."""
_FASTEST_SAMPLES = 1000
"""Milliseconds apart. Anything faster is a waveform, such as an ECG, and not a series of rates."""
_LONGEST_SAMPLES = 500_000
"""Characters: a day of one sample a second. Each takes many times its size in memory."""


class Found(NamedTuple):
    input: str
    value: Measure | Unusable
    earlier: float = 0
    """How many seconds before the Observation's time it was measured."""


def read_value(reader: Reader, part: Part, target: Target) -> Iterator[Found]:
    input_, stated = target.input, reader.mappings.stated_support(reader.codes(part.code))
    input_id, answer = input_.counts_as or input_.id, yes_or_no(reader, part)
    if stated and (input_id != SUPPORT or answer is not None or not has_value(part)):
        if not (is_said_to_be_absent(part) and input_id == SUPPORT):
            yield _stated_support(reader, stated, answer is not False)
        if input_id == SUPPORT or (input_id == "oxygen_flow" and not _number(part)):
            return
    if pressures := two_pressures(part) if input_id in _PRESSURES else None:
        for each, quantity in zip(("systolic_bp", "diastolic_bp"), pressures, strict=True):
            yield Found(each, convert(reader.mappings, reader.mappings.inputs[each], quantity))
    elif answer is not None and input_id in _ASKS_WHETHER and not input_.counts_as:
        yield Found(input_id, Measure(input_id, answer, answer, None, input_.levels[answer]))
    elif part.valueSampledData and not (input_.levels or input_.container):
        yield from _samples(reader, target, part.valueSampledData)
    else:
        yield Found(input_id, _one_value(reader, part, input_, target.unit))


def value_of(part: Part) -> Component:
    """The code and value alone, with no id or time, so that equal values are read once."""
    if isinstance(part, Component):
        return part
    return Component(
        part.code,
        None,
        part.valueQuantity,
        part.valueCodeableConcept,
        part.valueString,
        part.valueInteger,
        part.valueBoolean,
        part.valueRange,
        part.valueRatio,
        part.valueSampledData,
        part.dataAbsentReason,
    )


def has_value(part: Part) -> bool:
    worded = part.valueCodeableConcept or part.valueString or part.valueBoolean is not None
    return bool(worded or _number(part))


def is_said_to_be_absent(part: Part) -> bool:
    """Whether the sender says that there is no value. A `registered` result has none yet."""
    extensions = (part.valueQuantity and part.valueQuantity.extension) or ()
    in_extension = any("data-absent-reason" in (each.url or "") for each in extensions)
    pending = isinstance(part, Observation) and part.status == "registered"
    if part.dataAbsentReason:
        return not hides_a_value(part.dataAbsentReason)
    return in_extension or pending


def units_of(part: Part) -> tuple[str, ...]:
    ends, samples = part.valueRange or Range(), part.valueSampledData or SampledData()
    quantity = part.valueQuantity or samples.origin or ends.low or ends.high
    return tuple(filter(None, (quantity.code, quantity.unit))) if quantity else ()


def as_sent(part: Part) -> str | None:
    """Its value in the sender's words, such as "86 %", for a clinician to judge."""
    if (quantity := part.valueQuantity) and quantity.value is not None:
        number = quantity.value if isinstance(quantity.value, str) else f"{quantity.value:g}"
        unit = quantity.unit or quantity.code or ""
        return f"{quantity.comparator or ''}{number} {unit}".strip()[:MAX_TEXT]
    ends = part.valueRange and (part.valueRange.low, part.valueRange.high)
    pair = two_pressures(part) if part.valueRatio else ends
    if pair:
        figures = (as_sent(Component(valueQuantity=each)) or "?" for each in pair)
        return ("/" if part.valueRatio else " to ").join(figures)[:MAX_TEXT]
    if part.valueBoolean is not None:
        return "yes" if part.valueBoolean else "no"
    text = next(iter(texts(_words(part, None))), None)
    pressures = _TWO_PRESSURES.fullmatch(text or "")  # A note about the patient may follow them.
    return f"{pressures[1]}/{pressures[2]}" if pressures else text


def seconds_sampled(data: SampledData) -> float:
    """From its first sample to its last."""
    return (data.data or "").strip().count(" ") * min((data.period or 0) / 1000, DAY)


def quotient(ratio: Ratio) -> Quantity:
    """Such as 8 mg in 2 h as 4 mg/h. It has no value if either part is unreadable."""
    amount, per = ratio.numerator or Quantity(), ratio.denominator or Quantity()
    try:
        value = float(amount.value or 0) / float(1 if per.value is None else per.value)
    except (ValueError, ZeroDivisionError):
        return Quantity()
    if amount.value is None or per.comparator:
        return Quantity()
    unit = f"{amount.code or amount.unit or ''}/{per.code or per.unit}"
    return Quantity(value, unit.removeprefix("1"), comparator=amount.comparator)


def _number(part: Part) -> bool:
    plain = part.valueQuantity is not None and part.valueQuantity.value is not None
    series = part.valueRange or part.valueRatio or part.valueSampledData
    in_text = any(map(str.isdigit, part.valueString or ""))
    return bool(plain or series or in_text or part.valueInteger is not None)


def _one_value(reader: Reader, part: Part, input_: Input, unit: str) -> Measure | Unusable:
    quantity = quotient(part.valueRatio) if part.valueRatio else part.valueQuantity
    if not has_value(part):
        if is_said_to_be_absent(part):
            return NO_VALUE
        return Unusable("its value was not given") if part.dataAbsentReason else UNKNOWN_TYPE
    if input_.container:
        said = _words(part, quantity)
        if said and from_words(reader, input_, unit, said) is NO_VALUE:
            return NO_VALUE
        return Unusable("not two pressures", next(iter(texts(said)), None))
    if quantity and quantity.value is not None and not input_.levels:
        return convert(reader.mappings, input_, quantity, unit)
    if part.valueRange and not input_.levels:
        return from_range(reader.mappings, input_, part.valueRange, unit)
    words = _words(part, quantity)
    return from_words(reader, input_, unit, words) if words else UNKNOWN_TYPE


def _words(part: Part, quantity: Quantity | None) -> Concept | None:
    if part.valueCodeableConcept:
        return part.valueCodeableConcept
    for scalar in (part.valueString or None, part.valueInteger, quantity and quantity.value):
        if scalar is not None:
            return Concept(text=scalar if isinstance(scalar, str) else f"{scalar:.15g}")
    return None


def yes_or_no(reader: Reader, part: Part) -> bool | None:
    if part.valueBoolean is not None:
        return part.valueBoolean
    said = (word.lower() for _, word in reader.keys(_words(part, None)))
    return next((_YES_OR_NO[word] for word in said if word in _YES_OR_NO), None)


def _stated_support(reader: Reader, stated: str, holds: bool) -> Found:
    """UK Core puts the support in the code. The Dutch profile adds true or false to that code."""
    answer = stated if holds else {"room-air": "oxygen", "oxygen": "room-air"}.get(stated)
    if answer is None:  # "Not on a ventilator" leaves every other level.
        return Found(SUPPORT, NO_VALUE)
    bounds = reader.mappings.inputs[SUPPORT].bounds(answer)
    return Found(SUPPORT, Measure(SUPPORT, *bounds, answer.replace("-", " "), answer))


def two_pressures(part: Part) -> tuple[Quantity, Quantity] | None:
    if ratio := part.valueRatio:
        return ratio.numerator or Quantity(), ratio.denominator or Quantity()
    quantity = part.valueQuantity or Quantity()
    text = next(iter(texts(_words(part, quantity))), "")
    if match := _TWO_PRESSURES.fullmatch(text):
        unit = quantity.unit or match[3].strip()
        return Quantity(match[1], unit, quantity.code), Quantity(match[2], unit, quantity.code)
    return None


def _samples(reader: Reader, target: Target, data: SampledData) -> Iterator[Found]:
    """The last sample, and the lowest and highest before it, which a score's window may want."""
    input_, origin = target.input, data.origin or Quantity()
    input_id = input_.counts_as or input_.id
    if len(data.data or "") > _LONGEST_SAMPLES:
        yield Found(input_id, Unusable("too many samples"))
        return
    leave_the_loop_if_slow()
    try:
        zero, factor = float(origin.value or 0), 1 if data.factor is None else data.factor
        # "E" is a failed sample. "L" and "U" are beyond what the device can measure, so they fail.
        tokens = enumerate(reversed((data.data or "").split()))
        samples = [(zero + factor * float(token), n) for n, token in tokens if token != "E"]
    except ValueError:
        samples = []
    if not samples or (data.dimensions or 1) != 1 or (data.period or 0) < _FASTEST_SAMPLES:
        yield Found(input_id, Unusable("samples that we cannot read"))
        return
    step = min((data.period or 0) / 1000, DAY)
    measured = [sample for sample in samples if sample[0]] or samples  # 0 is a probe that is off.
    for value, before_last in {samples[0], measured[0], min(measured), max(measured)}:
        quantity = Quantity(value, origin.unit, origin.code)
        found = convert(reader.mappings, input_, quantity, target.unit)
        yield Found(input_id, found, (before_last - samples[0][1]) * step)
