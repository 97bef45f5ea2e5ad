"""Whether a column's numbers fit its unit, or look like those of another."""

from collections.abc import Iterator, Mapping
from math import inf
from typing import NamedTuple

from cds_service.chart.from_fhir.values import Measure, convert
from cds_service.chart.unit_slips import is_plausible
from cds_service.cohort.tables.cells import Column
from cds_service.cohort.tables.layout import unit_of
from cds_service.cohort.tables.profile import median
from cds_service.cohort.tables.vocabulary import KNOWN
from cds_service.fhir.resources import Quantity
from fhir_mappings.inputs import Conversion, Input
from fhir_mappings.mappings import Mappings

FEW = 5
"""Fewer values than this may all be extreme, and all be real."""
FAR = 3
"""How many times outside the usual range a median must be to overrule a title, or a few values."""
FAR_APART = 15
"""Units that differ by this factor can be told apart within one column."""
FAR_SHARE = 0.01
"""This share of a column, far outside its unit's usual range and inside another's, is in that."""
NEAR_SHARE = 0.25
"""The same for values that are only a little outside, which many real patients' are."""

LEUKAEMIC_SHARE = 0.8
"""Our choice: the least share of the white cells at which hundreds of lymphocytes are believed."""

Numbers = list[tuple[float, int]]


class Interpretation(NamedTuple):
    """One way to read a column: as this input, in this unit."""

    input: str
    unit: str


def better_unit(
    mappings: Mappings, input_: Input, unit: str, numbers: Numbers, stated: bool
) -> Interpretation | None:
    """A common unit in which the median is usual, when in this unit it is not.

    Creatinines with a median of 65 are possible in mg/dL, and each would score 4 on SOFA. But no
    cohort has such a median, and in µmol/L it is an ordinary 0.7 mg/dL.
    """
    numbers = [(number, count) for number, count in numbers if number > 0]
    conversion = mappings.conversion(input_.id, unit)
    target = mappings.inputs[input_.counts_as or input_.id]
    if not numbers or conversion is None or target.id not in KNOWN.usual:
        return None
    middle, (low, high) = median(numbers), target.limits
    doubt = FAR if stated or sum(count for _, count in numbers) < FEW else 1
    value = conversion.apply(middle)
    possible = low <= value <= high
    if possible and distance(target.id, value) <= doubt:
        return None
    for way, input_id, other in _other_units(mappings, input_):
        # A CRP of 3 is as real in mg/L as in mg/dL, so a title that says which is believed.
        believed = stated and possible and _ratio(conversion, other) < FAR_APART
        if distance(input_id, other.apply(middle)) == 1 and not believed:
            return way
    return None


def _ratio(one: Conversion, other: Conversion) -> float:
    return max(one.factor / other.factor, other.factor / one.factor)


def second_unit(mappings: Mappings, input_: Input, unit: str, numbers: Numbers) -> str | None:
    """Another unit that a good share of the values are in, as when two hospitals are pooled."""
    own, total = mappings.conversion(input_.id, unit), sum(count for _, count in numbers)
    for way, input_id, other in _other_units(mappings, input_):
        if own and way.input == input_.id and _ratio(own, other) >= FAR_APART:
            strays = [
                (distance(input_id, own.apply(number)), count)
                for number, count in numbers
                if distance(input_id, other.apply(number)) == 1
            ]
            far_share = KNOWN.usual[input_id].extreme_share or FAR_SHARE
            for beyond, share in ((FAR, far_share), (1, NEAR_SHARE)):
                if sum(n for times, n in strays if times > beyond) >= max(FEW, share * total):
                    return way.unit
    return None


def is_stray(mappings: Mappings, input_: Input, column: Column, text: str, found: Quantity) -> bool:
    """Whether one value is hardly plausible in its unit, but is ordinary in another.

    A creatinine of 75 among values in mg/dL is. A unit is believed if the column map confirms it,
    or if it comes with the value: in the same cell, or in the same row of a long table.
    """
    in_long_row = column.at < 0 and bool(column.unit)
    if column.reviewed or in_long_row or not text[-1].isdigit():
        return False
    own, number = mappings.conversion(input_.id, unit_of(column, input_)), found.value
    target = mappings.inputs[input_.counts_as or input_.id]
    if own is None or not isinstance(number, float) or target.id not in KNOWN.usual:
        return False
    value, usual = own.apply(number), KNOWN.usual[target.id]
    if is_plausible(target, value) or not target.limits[0] <= value <= target.limits[1]:
        return False  # What is impossible is reported as that.
    if usual.reaches and usual.reaches[0] <= value <= usual.reaches[1]:
        return False  # A P/F ratio of 48 mmHg would be ordinary in kPa, but in ARDS it is real.
    others = (other for _, i, other in _other_units(mappings, input_) if i == target.id)
    return any(distance(target.id, other.apply(number)) == 1 for other in others)


def is_borne_out(
    mappings: Mappings, input_id: str, stray: Quantity, draw: Mapping[str, Quantity | None]
) -> bool:
    """Whether a stray value is real, going by the rest of its blood draw. Only lymphocytes can be.

    Lymphocytes of 250 are leukaemia in 10⁹/L, and severe lymphopenia per µL. Beside white cells
    of 270 they are the first. Beside 900, both may be per µL. With no white cells, only a fraction
    such as 212.4 is believed, since a count per µL is seldom given with one.
    """
    part = convert(mappings, mappings.inputs[input_id], stray)
    if input_id != "lymphocytes" or not isinstance(part, Measure):
        return False
    if (white_cells := draw.get("wbc")) is None:
        return part.low == stray.value and part.low % 1 > 0
    whole = convert(mappings, mappings.inputs["wbc"], white_cells)
    return isinstance(whole, Measure) and LEUKAEMIC_SHARE * whole.high <= part.low <= whole.high


def distance(input_id: str, value: float) -> float:
    """How many times too small or too large this is for a cohort's median. 1 if it is usual."""
    low, high = KNOWN.usual[input_id].median
    return max(low / value, value / high, 1) if value > 0 else inf


def _other_units(
    mappings: Mappings, input_: Input
) -> Iterator[tuple[Interpretation, str, Conversion]]:
    """Each other way to read it, the input whose usual values then apply, and the conversion."""
    target = input_.counts_as or input_.id
    usual = KNOWN.usual.get(target)
    if usual is None:
        return
    if usual.input:
        yield (
            Interpretation(usual.input, mappings.inputs[usual.input].unit),
            usual.input,
            Conversion(1),
        )
    units = input_.conversions if input_.counts_as else (input_.unit, *usual.units)
    for unit in units:
        yield Interpretation(input_.id, unit), target, input_.conversions[unit]
