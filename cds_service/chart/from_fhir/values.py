"""A charted value in its input's canonical unit, or why it has none.

A value is an interval. Most are a single number, but ">24" is everything above 24 that the input
can be, and a Range is everything between its ends.
"""

import re
from collections.abc import Callable
from typing import NamedTuple

from msgspec import Struct

from cds_service.chart.from_fhir.reader import MAX_TEXT, Reader, texts
from cds_service.chart.model import Sent, beyond
from cds_service.fhir.resources import Concept, Quantity, Range
from fhir_mappings.inputs import Conversion, Input
from fhir_mappings.mappings import Mappings
from fhir_mappings.spelling import TEXT

_FIGURE = r"(?:\d+\.?\d*|\.\d+)(?![\d.,])"  # A comma could be either separator, so it fails.
_NUMBER = re.compile(rf"\s*([<>≤≥]=?)?\s*([-+]?{_FIGURE})\s*(.*)", re.DOTALL)
_UP_TO = re.compile(rf"(?:[-–]|to)\s*({_FIGURE})\s*(.*)", re.DOTALL)
_COMPARATORS = {"<": "<", "<=": "≤", "≤": "≤", ">": ">", ">=": "≥", "≥": "≥", "=": ""}
_SAME = Conversion(1)
_ABSENCE_SYSTEMS = ("data-absent-reason", "nullflavor")
_ABSENCES = frozenset(
    {
        *("not done", "not performed", "test not performed", "tnp", "not measured", "not taken"),
        *("not assessed", "not recorded", "not applicable", "n a", "na", "unknown", "pending"),
        *("cancelled", "canceled", "refused", "patient refused", "declined", "qns"),
        *("quantity not sufficient", "hemolyzed", "haemolysed", "clotted", "specimen hemolyzed"),
    }
)
"""Words that say that nothing was measured. "Unable to obtain" is not among them, because that is
what a nurse writes for the blood pressure of a patient in shock."""
_VALUE_WITHHELD = frozenset(
    {"masked", "as-text", "negative-infinity", "positive-infinity", "msk", "oth", "ninf", "pinf"}
)
"""FHIR's reasons, then HL7 v3's null flavours, for a value that is hidden, in words or extreme."""
_OFF_THE_SCALE = re.compile(
    r"unable to obtain|unobtainable|unrecordable|undetectable|too (low|high)", re.IGNORECASE
)


class Measure(Struct, frozen=True, gc=False):
    input: str
    low: float
    high: float
    label: str | None = None
    answer: str | None = None
    sent: Sent | None = None


class Unusable(NamedTuple):
    reason: str
    detail: str | None = None
    real: bool = True
    """Something was measured, so it is a gap, and an older reading cannot stand in for it."""


NO_VALUE = Unusable("no value", real=False)
"""For a value that is said to be absent."""


def hides_a_value(reason: Concept) -> bool:
    """Whether a reason for having no value says that there was one, which we were not given."""
    codes = ((coding.code or "").lower() for coding in reason.coding or ())
    return not _VALUE_WITHHELD.isdisjoint(codes) or any(map(_OFF_THE_SCALE.search, texts(reason)))


def from_words(
    reader: Reader, input_: Input, default_unit: str, concept: Concept
) -> Measure | Unusable:
    """Reads a value that is a coded answer, or text."""
    words, keys = texts(concept), reader.keys(concept)
    label = words[0] if words else None
    code = next((code[:MAX_TEXT] for _, code in reader.codes(concept)), None)
    if answer := reader.mappings.answer(input_.id, keys):
        return Measure(input_.counts_as or input_.id, *input_.bounds(answer), label or code, answer)
    if any(s.endswith(_ABSENCE_SYSTEMS) or (s == TEXT and c in _ABSENCES) for s, c in keys):
        return Unusable("unknown answer", label or code) if hides_a_value(concept) else NO_VALUE
    if input_.levels or not label:
        return Unusable("unknown answer", label or code)
    # A scale's answers read "4 (Confused)".
    match = _NUMBER.fullmatch(label) if input_.whole else None
    if match and match[3][:1] in "(-–=:" and not _UP_TO.fullmatch(match[3]):
        label = (match[1] or "") + match[2]
    return convert(reader.mappings, input_, Quantity(label), default_unit)


def convert(
    mappings: Mappings, input_: Input, quantity: Quantity, default_unit: str = ""
) -> Measure | Unusable:
    """The quantity's value may be text, such as "<0.01", "28-32" or "37.2 C"."""
    number, units = quantity.value, (quantity.code or "", quantity.unit or "")
    comparator, up_to = quantity.comparator, None
    if not isinstance(number, float):
        match = _NUMBER.fullmatch(number or "")
        rest = match[3] if match else ""
        if upper := _UP_TO.fullmatch(rest):
            up_to, rest = float(upper[1]), upper[2]
        if match is None or (any(units) and any(map(str.isdigit, rest))):
            return Unusable("not a number", (number or "")[:MAX_TEXT])
        number, comparator = float(match[2]), comparator or match[1]
        units = units if any(units) else ("", rest.partition("\n")[0])
    read = scale(mappings, input_, *units, default_unit)
    if up_to is not None:
        return _between(read(number), read(up_to))
    if comparator:
        return _beyond(mappings, read(number), comparator)
    return read(number)


def from_range(
    mappings: Mappings, input_: Input, value: Range, default_unit: str
) -> Measure | Unusable:
    """Reads a Range. If only one end has a unit, the other takes it too."""
    low, high = (end if end and end.value is not None else None for end in (value.low, value.high))

    def read(end: Quantity, other: Quantity | None, comparator: str | None) -> Measure | Unusable:
        units = end if end.unit or end.code or not other else other
        quantity = Quantity(end.value, units.unit, units.code, comparator)
        return convert(mappings, input_, quantity, default_unit)

    if low and high:
        return _between(read(low, high, None), read(high, low, None))
    if end := low or high:
        return read(end, None, ">=" if low else "<=")
    return Unusable("not a number")


def scale(
    mappings: Mappings, input_: Input, code: str | None, unit: str | None, default_unit: str
) -> Callable[[float], Measure | Unusable]:
    """How to read numbers in this unit. A chart has few units and many numbers."""
    units = code or "", unit or ""
    conversion = _conversion(mappings, input_, *units, default_unit)
    if isinstance(conversion, str):
        return lambda number: Unusable(conversion, _shown(number, units))
    apply, same, fraction = conversion.apply, conversion == _SAME, input_.fraction
    charted, other_unit = input_.id, None if same else _unit_code(input_, conversion)
    input_ = mappings.inputs[input_.counts_as or input_.id]
    input_id, whole, (low, high) = input_.id, input_.whole, input_.limits

    def read(number: float) -> Measure | Unusable:
        value = number if same and number.is_integer() else apply(number)
        if fraction and value <= 1:
            value = Conversion(100).apply(value)
        if not low <= value <= high or (whole and not value.is_integer()):
            # A probe that is off reads 0. Any other impossible value is a real one, mistyped.
            return Unusable("impossible value", _shown(number, units), real=number != 0)
        if other_unit:
            return Measure(input_id, value, value, sent=Sent(charted, number, other_unit))
        return Measure(input_id, value, value)

    return read


def needs_no_conversion(
    mappings: Mappings, input_: Input, code: str | None, unit: str | None, default_unit: str
) -> bool:
    """Whether a possible number in this unit is already the reading."""
    same = _conversion(mappings, input_, code or "", unit or "", default_unit) == _SAME
    return same and not input_.counts_as


def _beyond(mappings: Mappings, edge: Measure | Unusable, comparator: str) -> Measure | Unusable:
    sign = _COMPARATORS.get(comparator.strip())
    if isinstance(edge, Unusable):
        return edge._replace(real=True)
    if not sign:
        return Unusable("unknown comparator", comparator[:MAX_TEXT]) if sign is None else edge
    input_ = mappings.inputs[edge.input]
    low, high = beyond(input_, edge.low, sign)
    sent = edge.sent or Sent(edge.input, edge.low, input_.unit)
    return Measure(edge.input, low, high, sent=Sent(sent.input, sent.value, sent.unit, sign))


def _between(low: Measure | Unusable, high: Measure | Unusable) -> Measure | Unusable:
    if isinstance(low, Unusable):
        return low._replace(real=True)
    if isinstance(high, Unusable):
        return high._replace(real=True)
    if low.low > high.high:
        return Unusable("its range runs backwards")
    sent = None
    if low.sent and high.sent and low.sent.unit == high.sent.unit:
        sent = Sent(low.sent.input, low.sent.value, low.sent.unit, up_to=high.sent.value)
    return Measure(low.input, low.low, high.high, sent=sent)


def _unit_code(input_: Input, conversion: Conversion) -> str | None:
    """The UCUM code of the charted unit. A fraction gets none, so that it shows as a percentage."""
    codes = (code for code, each in input_.conversions.items() if each == conversion)
    return next((code for code in codes if code != "1"), None)


def _conversion(
    mappings: Mappings, input_: Input, code: str, unit: str, default: str
) -> Conversion | str:
    """Or the reason why there is none. `code` may be local where `unit` is readable."""
    first = code or unit or default
    if not first:
        return _SAME if input_.bare else "no unit"
    coded = mappings.conversion(input_.id, first)
    written = mappings.conversion(input_.id, unit) if unit and unit != first else coded
    if coded and written and coded != written:
        return "units disagree"
    return coded or written or "unknown unit"


def _shown(number: float, units: tuple[str, str]) -> str:
    return " ".join([f"{number:g}", *dict.fromkeys(filter(None, units))])[:MAX_TEXT]
