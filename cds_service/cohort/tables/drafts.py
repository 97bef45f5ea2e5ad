"""Drafts a table's column map from its titles and its values, for a person to review.

What the values only suggest, such as a unit, ends in a question mark. A map is not used until
each of those has been answered.
"""

import re
from collections import Counter
from dataclasses import replace
from typing import NamedTuple

from cds_service.cohort.tables import checks, dates
from cds_service.cohort.tables.cells import TRUTH, Column, answer, value_key
from cds_service.cohort.tables.column_map import ColumnMap, distinct_titles, title_key
from cds_service.cohort.tables.conditions import condition_named, listed, systems_of
from cds_service.cohort.tables.files import Table
from cds_service.cohort.tables.layout import (
    BLOOD_PRESSURE,
    Layout,
    conditions_in,
    knows_unit,
    measured,
    unit_of,
)
from cds_service.cohort.tables.profile import Profile, Values, median
from cds_service.cohort.tables.suggest import Guesser
from cds_service.cohort.tables.units import FEW, better_unit
from cds_service.cohort.tables.vocabulary import KNOWN, LISTS, TIMES
from fhir_mappings.inputs import Input
from fhir_mappings.mappings import Mappings

MOST_CODES = 12
MOST_NAMES = 2000
UNKNOWN_ANSWERS = 0.2
"""With more than this share of answers unknown, the map asks what they mean."""


class Line(NamedTuple):
    """One row of a column map. It holds no value that could identify a patient."""

    column: str
    name: str = ""
    means: str = ""
    unit: str = ""
    codes: str = ""
    missing: str = ""
    notes: str = ""

    @property
    def is_question(self) -> bool:
        return "?" in self.means + self.unit + self.codes + self.missing


def draft_map(table: Table, layout: Layout, mappings: Mappings) -> tuple[int, list[Line]]:
    """The number of rows, and the map. `layout` is the table's with no map. Raises BadCohort."""
    guesser = Guesser(mappings)
    plain = [Column(title, at=at) for at, title in enumerate(distinct_titles(table.titles))]
    cells = _profile(table, Layout(table.path, plain), mappings)
    named = {column.at: column for column in layout.columns if column.part is None}
    columns = [
        _guess(named.get(column.at, column), cells.values[column], guesser)
        for column in plain
        if column.title
    ]
    columns = _one_of_each(columns, {c.at: v for c, v in cells.values.items()}, guesser)
    layout = replace(layout, columns=columns)
    profile = _profile(table, layout, mappings)
    list(checks.settle_decimal_mark(profile))
    lines = [_line(profile, column, profile.values[column]) for column in columns]
    lines += _name_lines(table, layout, profile, guesser) if layout.long else ()
    return cells.rows, lines


def _profile(table: Table, layout: Layout, mappings: Mappings) -> Profile:
    profile = Profile(layout, mappings, every_column=True)
    for batch in table.batches():
        profile.add(batch.rows)
    return profile


def _guess(column: Column, values: Values, guesser: Guesser) -> Column:
    """By its title, if its values are of the right kind."""
    input_ = measured(column, guesser.mappings)
    foreign = input_ and column.unit and not knows_unit(guesser.mappings, input_, column.unit)
    if column.means and not foreign:
        return column
    means, unit = guesser.input(column.title)
    for guess in filter(None, (means, guesser.role(column.title))):
        guessed = column._replace(means=guess, unit=unit if guess == means else "")
        if _share_fitting(guessed, values, guesser.mappings) > 0.5:
            return guessed
    return column if column.means else column._replace(unit="")


def _share_fitting(column: Column, values: Values, mappings: Mappings) -> float:
    input_ = measured(column, mappings)

    def fits(text: str) -> bool:
        if column.means == BLOOD_PRESSURE:
            return "/" in text
        if column.means in TIMES:
            orders = (dates.DAY_FIRST, dates.MONTH_FIRST)
            return ":" in text or any(dates.iso_time(text, order) for order in orders)
        if column.means == "died" or conditions_in(column, mappings):
            return text.lower() in TRUTH or len(values.counts) <= 3
        if column.means in LISTS:
            return any(systems_of(i) or condition_named(i, mappings.inputs) for i in listed(text))
        if input_ and not input_.levels:
            return bool(re.match(r"[<>≤≥=\s-]*[\d.,]+(?![\d.,]|-\d)", text))
        return not input_ or len(values.counts) <= 10 * MOST_CODES

    common = values.counts.most_common(50)
    return sum(n for text, n in common if fits(text)) / sum(n for _, n in common) if common else 1


def _one_of_each(
    columns: list[Column], values: dict[int, Values], guesser: Guesser
) -> list[Column]:
    """Where several columns could have one meaning, the best keeps it."""

    def known_rows(column: Column) -> tuple[int, int]:
        names = values[column.at].counts
        known = sum(n for name, n in names.most_common(MOST_NAMES) if guesser.input(name)[0])
        return known, -len(names)

    def rank(column: Column) -> tuple[int, ...]:
        if column.means == "input":
            return known_rows(column)
        cells = values[column.at]
        return (round(cells.total * _share_fitting(column, cells, guesser.mappings)),)

    meanings = Counter(column.means for column in columns)
    inputs = sum(bool(measured(c, guesser.mappings)) for c in columns if c.means != "code_status")
    long = meanings["input"] and meanings["value"] and inputs <= 2
    kept = []
    for column in columns:
        rivals = [c for c in columns if c.means == column.means]
        if column.means in ("input", "value", "unit") and not long:
            column = column._replace(means="")
        elif column.means in TIMES and len(rivals) == 2 and _date_and_clock(rivals, values):
            pass
        elif column.means not in ("", "value", *LISTS) and column is not max(rivals, key=rank):
            column = column._replace(means="", unit="")
        kept.append(column)
    return kept


def _date_and_clock(pair: list[Column], values: dict[int, Values]) -> bool:
    first, second = (next(iter(values[column.at].counts), "") for column in pair)
    return bool(dates.iso_time(f"{first} {second}") or dates.iso_time(f"{second} {first}"))


def _name_lines(table: Table, layout: Layout, profile: Profile, guesser: Guesser) -> list[Line]:
    """For a long table: one line for each name, the commonest first."""
    title = layout.all("input")[0].title
    guessed: dict[str, Column] = {}
    for name, unit in sorted(profile.named, key=lambda key: key[1]):
        if name.strip() in profile.unused_names and len(guessed) < MOST_NAMES:
            means, written = guesser.input(name.strip(), unit.strip())
            if means:
                guessed[title_key(name)] = Column(name.strip(), means, written)
    again = replace(layout, column_map=ColumnMap(table.path, {}, guessed, []))
    profile = _profile(table, again, guesser.mappings) if guessed else profile
    profile.layout.decimal_mark = ""
    list(checks.settle_decimal_mark(profile))
    lines: dict[str, Line] = {}
    for column, values in sorted(profile.values.items(), key=lambda item: -item[1].total):
        if column.at < 0 and column.title not in lines:
            line = _line(profile, column, values)._replace(column=title, name=column.title)
            own = guessed.get(title_key(column.title), Column(""))
            # A unit that each row gives stays with the rows.
            unit = line.unit if line.is_question or not layout.has("unit") else own.unit
            means = line.means if column.part is None else BLOOD_PRESSURE
            lines[column.title] = line._replace(means=means, unit=unit)
    unused = profile.unused_names.most_common(MOST_NAMES)
    return [*lines.values(), *(Line(title, n, notes=_count(rows)) for n, rows in unused if n)]


def _line(profile: Profile, column: Column, values: Values) -> Line:
    mappings = profile.mappings
    line = Line(column.title, means=column.means, notes=_count(values.total))
    input_ = measured(column, mappings)
    if column.means in TIMES:
        try:
            return line._replace(unit=checks.time_unit(profile, column))
        except checks.Unsettled:
            ambiguous = values.orders is not None
            return line._replace(unit="day-first or month-first?" if ambiguous else "h or excel?")
    if column.means == "died" or conditions_in(column, mappings):
        odd = checks.coded_from_one(values)
        return _with_codes(
            line, values, [t for t in values.counts if odd or t.lower() not in TRUTH]
        )
    if column.means == "disposition":
        return _with_codes(line, values, [t for t in values.counts if value_key(t).isdigit()])
    if input_ and input_.levels:
        unknown = [text for text in values.counts if not answer(mappings, input_, text)]
        odd = checks.coded_from_one(values)
        return _with_codes(line, values, list(values.counts) if odd else unknown)
    if input_ and not input_.container:
        return _with_unit(line, column, input_, values, profile)
    return line


def _with_codes(line: Line, values: Values, unknown: list[str]) -> Line:
    if not unknown:
        return line
    common = sorted(unknown, key=lambda text: (-values.counts[text], text))[:MOST_CODES]
    if sum(values.counts[text] for text in unknown) > UNKNOWN_ANSWERS * values.total:
        return line._replace(codes="; ".join(f"{value_key(text)}=?" for text in sorted(common)))
    return line._replace(notes=f"{line.notes}; not understood: {', '.join(common)}")


def _with_unit(line: Line, column: Column, input_: Input, values: Values, profile: Profile) -> Line:
    mappings, mark = profile.mappings, profile.layout.decimal_mark
    fillers = checks.fillers_in(input_, values, mark, any_zero=True)
    numbers = [each for each in values.numbers(mark) if f"{each[0]:g}" not in fillers]
    unit = unit_of(column, input_)
    if numbers:
        line = line._replace(notes=f"{line.notes}; median {median(numbers):g}")
    if heaps := [
        filler for filler, n in fillers.items() if n >= min(FEW, checks.HEAP * values.total)
    ]:
        counts = "".join(f"; {fillers[filler]:,} are {filler}" for filler in heaps)
        line = line._replace(missing="; ".join(heaps), notes=line.notes + counts)
    if input_.counts_as and not unit:
        return line._replace(unit=" or ".join(list(input_.conversions)[:2]) + "?")
    if unit and not knows_unit(mappings, input_, unit):
        return line._replace(unit=f"{' or '.join(input_.conversions)}?")
    if better := better_unit(mappings, input_, unit, numbers, stated=bool(column.unit)):
        return line._replace(means=better.input, unit=f"{better.unit}?")
    if not column.unit and input_.id in KNOWN.usual and not input_.bare:
        # Left empty, the unit is checked against the values of every later extract.
        return line._replace(notes=f"{line.notes}; taken as {input_.shown or unit}")
    return line._replace(unit=column.unit)


def _count(values: int) -> str:
    return f"{values:,} value{'s' * (values != 1)}"
