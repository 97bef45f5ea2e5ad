"""Stops a table that would be misread, and settles what its values leave no doubt about."""

import re
from collections.abc import Iterator

from cds_service.cohort.deaths import means_death
from cds_service.cohort.problems import BadCohort, Problems
from cds_service.cohort.tables import dates
from cds_service.cohort.tables.cells import Column, value_key
from cds_service.cohort.tables.conditions import listed, systems_of
from cds_service.cohort.tables.layout import (
    conditions_in,
    knows_unit,
    layout_faults,
    measured,
    split_title,
    unit_of,
)
from cds_service.cohort.tables.profile import Profile, Values, median
from cds_service.cohort.tables.units import FEW, Numbers, better_unit, distance, second_unit
from cds_service.cohort.tables.vocabulary import KNOWN, LISTS, TIMES
from fhir_mappings.inputs import Input
from fhir_mappings.mappings import Mappings

HEAP = 0.1
"""This share of a column at exactly 0, or at 999, stands for "not measured"."""
NINES = (99, 888, 999, 8888, 9999, 99999)
"""The numbers that studies write for "not measured" or "does not apply"."""
MOST_UNREADABLE = 0.05
"""Up to this share of a column's times or units may be unreadable. They are then reported."""
MOST_FAULTS = 12
_EITHER_WAY = re.compile(r"[1-9]\d{0,2}[.,]\d{3}")
MAP_HINT = "`cds-service coverage TABLE --site DIR` writes a column map in which to settle this."


def check(profile: Profile, problems: Problems, timed: bool) -> None:
    """Completes the profile's layout with the decimal mark and the like. Raises BadCohort."""
    layout, mappings = profile.layout, profile.mappings
    faults = [*layout_faults(layout, mappings, timed), *settle_decimal_mark(profile)]
    for column, values in profile.values.items():
        input_ = measured(column, mappings)
        if input_ and not input_.levels:
            faults += _unit_faults(profile, column, input_, values)
            _set_fillers_aside(profile, column, input_, values, problems, timed)
        elif _is_yes_or_no(column, mappings) and coded_from_one(values):
            faults.append(f"{column.title}: it holds 1 and 2. Say which is yes, in its codes.")
        elif column.means == "disposition":
            faults += _disposition_faults(column, values, problems)
    for n, column in enumerate(layout.columns):
        try:
            if column.means in LISTS and not column.unit and not layout.has("icd_version"):
                layout.columns[n] = column._replace(unit=_code_system(profile.values[column]))
            elif column.means in TIMES and (timed or column.means in ("arrival", "birth_date")):
                layout.columns[n] = column._replace(unit=time_unit(profile, column))
        except Unsettled as fault:
            if timed or column.means in LISTS:  # A plain table's arrival may never be asked for.
                faults.append(f"{column.title}: {fault}")
            else:
                layout.columns[n] = column._replace(unit=dates.UNSETTLED)
    _find_dates_without_times(profile, problems, timed)
    if faults:
        faults = list(dict.fromkeys(faults))
        more = [f"And {len(faults) - MOST_FAULTS} more."] if len(faults) > MOST_FAULTS else []
        fix = f"Its column map is {layout.column_map.path}." if layout.column_map else MAP_HINT
        lines = [f"{layout.path} cannot be used.", *faults[:MOST_FAULTS], *more, fix]
        raise BadCohort("\n".join(lines))


def _find_dates_without_times(profile: Profile, problems: Problems, timed: bool) -> None:
    """Many programs write a date with no time of day as midnight."""
    layout = profile.layout
    for role in ("time", "issued", "arrival", "end", "death_time"):
        times = [profile.values[column] for column in layout.all(role)]
        written = not any(c.unit in (*dates.SINCE_ARRIVAL, dates.EXCEL) for c in layout.all(role))
        if not (written and times and times[0].total > 1):
            continue
        if any(each.has_clock for each in times):
            if role == "time":
                layout.dated_inputs = profile.always_at_midnight(FEW)
        elif role != "arrival":
            layout.only_dates.add(role)
        elif timed and any(":" in text for text in times[0].counts):
            fault = "always at midnight, so hour 4 may come before the patient did"
            problems.add("arrival", fault, count=0)


def _disposition_faults(column: Column, values: Values, problems: Problems) -> Iterator[str]:
    """A death that is not recognised would count as a survival."""
    if code := next((text for text in values.counts if value_key(text).isdigit()), None):
        yield (
            f"{column.title}: it holds codes, such as {code}. Say which mean death in its codes, "
            "as in `20=died; *=alive`."
        )
    elif values.counts and not any(map(means_death, values.counts)):
        fault = "none is a word for death, such as Expired, so nobody died. If any is, give codes"
        problems.add(column.title, fault, count=0)


class Unsettled(Exception):
    """The values can be read in more than one way, or in none."""


def coded_from_one(values: Values) -> bool:
    """Some studies write no as 1 and yes as 2, and others the reverse."""
    keys = set(map(value_key, values.counts))
    return "2" in keys and "1" in keys and "0" not in keys


def _is_yes_or_no(column: Column, mappings: Mappings) -> bool:
    input_ = measured(column, mappings)
    if input_:
        return len(input_.levels) == 2 and input_.id != "sex"
    return column.means == "died" or bool(conditions_in(column, mappings))


def settle_decimal_mark(profile: Profile) -> Iterator[str]:
    numeric = {
        column: values
        for column, values in profile.values.items()
        if ((input_ := measured(column, profile.mappings)) and not input_.levels)
        or (column.means in TIMES and column.unit in dates.SINCE_ARRIVAL)
    }
    shown = {
        mark: f"{column.title} has {example}"
        for column, values in reversed(numeric.items())
        for mark, example in values.decimal_marks.items()
    }
    if len(shown) > 1:
        yield f"Decimal marks are mixed: {shown['.']}, but {shown[',']}. Use one mark throughout."
        return
    profile.layout.decimal_mark = mark = "".join(shown)
    for column, values in numeric.items():
        for text in filter(_EITHER_WAY.fullmatch, values.counts):
            thousand = _is_thousand(profile.mappings, column, text)
            if mark and mark not in text and not thousand:
                fault = f"{column.title} has {text}, which is hardly over a thousand"
                yield f"Decimal marks are mixed: {shown[mark]}, but {fault}. Use one mark."
            elif not mark and "." in text and thousand:
                yield f"{column.title}: {text} may be over a thousand. Remove thousands separators."
            else:
                continue
            break


def _is_thousand(mappings: Mappings, column: Column, text: str) -> bool:
    """Whether 1.250 is likelier to be 1250 than 1.25. It is for platelets, not procalcitonin."""
    input_ = measured(column, mappings)
    conversion = input_ and mappings.conversion(input_.id, unit_of(column, input_))
    if not (input_ and conversion):
        return False
    target, number = mappings.inputs[input_.counts_as or input_.id], float(re.sub("[.,]", "", text))
    large, small = conversion.apply(number), conversion.apply(number / 1000)
    if target.id not in KNOWN.usual:
        return large <= target.limits[1] and target.kind != "drug"
    return distance(target.id, large) < distance(target.id, small)


def _unit_faults(profile: Profile, column: Column, input_: Input, values: Values) -> Iterator[str]:
    mappings, unit = profile.mappings, unit_of(column, input_)
    numbers = values.numbers(profile.layout.decimal_mark)
    name, known = split_title(column.title)[0], ", ".join(input_.conversions) or "none"
    if input_.counts_as and not unit:
        if numbers:
            yield f"{column.title}: it has no unit, and needs one of {known}: {name} [mmol/L]."
    elif unit and not knows_unit(mappings, input_, unit):
        namesakes = (v.total for c, v in profile.values.items() if c.title == column.title)
        if values.total > MOST_UNREADABLE * sum(namesakes):
            which = f" {unit!r}" if unit not in column.title else ""
            count = f"{values.total:,} value{'s' * (values.total != 1)}"
            yield f"{column.title}: unknown unit{which} ({count}). Its units are: {known}."
    elif column.reviewed:
        return
    elif better := better_unit(mappings, input_, unit, numbers, stated=bool(column.unit)):
        middle = median([each for each in numbers if each[0] > 0])
        other = better.unit if better.input == input_.id else f"{better.input} in {better.unit}"
        rename = (
            f"Give its unit in the column map, or in its title: {better.input} [{better.unit}]."
        )
        yield f"{column.title}: its median of {middle:g} fits {other} better than {unit}. {rename}"
    elif second := second_unit(mappings, input_, unit, numbers):
        fault = f"some of its values fit {unit}, and others {second}"
        yield f"{column.title}: {fault}. Convert them, or confirm its unit in the column map."


def fillers_in(input_: Input, values: Values, mark: str, any_zero: bool) -> dict[str, int]:
    """The numbers that stand for a missing value, and their counts.

    No laboratory count is exactly 0 in more than a rare patient, and a lymphocyte count of 0 would
    earn points. Taken as missing, it widens the score to a range that still holds the truth.
    """
    counts: dict[str, int] = {}
    numbers = values.numbers(mark)
    for number, count in numbers:
        if number in (0, *NINES):
            counts[f"{number:g}"] = counts.get(f"{number:g}", 0) + count
    heap = max(FEW, HEAP * values.total)
    never_zero = input_.kind == "lab" or (input_.limits[0] > 0 and input_.id != "age")
    return {
        filler: count
        for filler, count in counts.items()
        if (filler == "0" and never_zero and (any_zero or count >= heap))
        or (filler != "0" and _stands_out(float(filler), count, numbers, heap))
    }


def _stands_out(filler: float, count: int, numbers: Numbers, heap: float) -> bool:
    """Whether it is too common to be real. Many a real SpO2 is 99, but few respiratory rates."""
    others = [(number, n) for number, n in numbers if number != filler]
    if filler < 100 and not (others and filler > 2.5 * median(others)):
        return False
    nearby = sum(n for number, n in others if abs(number - filler) <= filler / 5)
    return count >= heap or (count >= FEW and count > nearby)


def _set_fillers_aside(
    profile: Profile, column: Column, input_: Input, values: Values, problems: Problems, timed: bool
) -> None:
    if "none" in column.missing:
        return
    layout = profile.layout
    fillers = fillers_in(input_, values, layout.decimal_mark, any_zero=not timed)
    if fillers:
        layout.fillers[column.title] = frozenset(fillers)
    for filler, count in fillers.items():
        what = "zeros" if filler == "0" else f"a heap of {filler}"
        problems.add(column.title, f"{what}, taken as missing", count=count)
    zeros = sum(count for number, count in values.numbers(layout.decimal_mark) if number == 0)
    if input_.kind == "lab" and input_.limits[0] == 0 and zeros >= FEW and "0" not in fillers:
        fault = "zeros, taken as real. If they mean not measured, say so in the column map"
        problems.add(column.title, fault, count=zeros)
    if input_.id == "age" and (newborn := dict(values.numbers(layout.decimal_mark)).get(0)):
        problems.add(column.title, "zeros, taken as newborns, whom no score is for", count=newborn)


def time_unit(profile: Profile, column: Column) -> str:
    """How to read a column of times. Raises Unsettled."""
    values, unit = profile.values[column], column.unit
    if unit in dates.SINCE_ARRIVAL or not values.counts:
        return unit
    if not unit and values.orders is not None:
        orders = set(values.orders)
        # The table's other dates are written the same way round.
        for other in profile.values.values() if len(orders) > 1 else ():
            orders &= orders if other.orders is None else other.orders
        example = next((t for t in values.counts if dates.possible_orders([t])), "a date")
        if not orders:
            raise Unsettled("some dates have the day first, and others the month. Use one order.")
        if len(orders) > 1:
            fix = f"Name it {column.title} [day-first] or {column.title} [month-first]."
            raise Unsettled(f"{example} may have the day or the month first. {fix}")
        [unit] = orders
    partners = len(profile.layout.all(column.means)) > 1  # One has the date, the other the time.
    unread = {
        text: count
        for text, count in values.counts.items()
        if not (dates.iso_time(text, unit) or (partners and dates.iso_time(f"2000-01-01 {text}")))
    }
    if sum(unread.values()) > MOST_UNREADABLE * values.total:
        fix = "For hours since arrival, give its unit as h. For Excel's day numbers, as excel."
        raise Unsettled(f"{next(iter(unread))!r} is not a date such as 2020-03-25 14:30. {fix}")
    return unit


def _code_system(values: Values) -> str:
    """For codes that both ICD-9 and ICD-10 could hold, such as V451 and E8798."""
    shapes = {code: systems_of(code) for cell in values.counts for code in listed(cell)}
    certain = {system for found in shapes.values() if len(found) == 1 for system in found}
    shared = next((code for code, found in shapes.items() if len(found) > 1), None)
    if {"icd9cm", "icd10cm"} <= certain and shared:
        fix = "Add a column icd_version."
        raise Unsettled(f"it mixes ICD-9 and ICD-10, and {shared} could be in either. {fix}")
    return "icd9cm" if "icd9cm" in certain else "icd10cm"
