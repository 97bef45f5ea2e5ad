"""What each column of one table means."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from cds_service.cohort.columns import column_name
from cds_service.cohort.problems import BadCohort
from cds_service.cohort.tables import dates
from cds_service.cohort.tables.cells import Column
from cds_service.cohort.tables.column_map import (
    EVERY_STAY,
    ColumnMap,
    distinct_titles,
    map_for,
    title_key,
)
from cds_service.cohort.tables.conditions import SHAPES, is_condition
from cds_service.cohort.tables.files import Row, Table, Vocabulary
from cds_service.cohort.tables.vocabulary import IGNORE, KNOWN, LISTS, ROLES, TIMES
from fhir_mappings.inputs import Input
from fhir_mappings.mappings import Mappings
from fhir_mappings.sheets import unguarded
from fhir_mappings.spelling import unit_key

BLOOD_PRESSURE = "blood_pressure_panel"
_TITLE = re.compile(r"(.*?)\s*(?:\[(.*)\]|\((.*)\))?", re.DOTALL)
_REPEATABLE = ("time", "arrival", "end", "value", *LISTS)
"""A date and a time of day can each have a column. So can numbers and words, or several codes."""


@dataclass
class Layout:
    path: Path
    columns: list[Column]
    column_map: ColumnMap | None = None
    decimal_mark: str = ""
    """The decimal mark, once the numbers have shown it."""
    fillers: dict[str, frozenset[str]] = field(default_factory=dict)
    """By title: the numbers, such as 0, that the checks took for a missing value."""

    only_dates: set[str] = field(default_factory=set)
    """The roles whose times are all midnight, and so are dates."""
    dated_inputs: frozenset[str] = frozenset()
    """By title: the inputs whose times are all midnight, in a table where others' are not."""

    patient_key: Column | None = None
    """Of a plain table: the column that shows which stays are one patient's."""

    def all(self, means: str) -> list[Column]:
        return [column for column in self.columns if column.means == means]

    def has(self, *meanings: str) -> bool:
        """Any of them."""
        return any(column.means in meanings for column in self.columns)

    def text(self, means: str, row: Row) -> str:
        return " ".join(filter(None, (c.text(row[c.at]) for c in self.all(means))))

    @property
    def long(self) -> bool:
        return self.has("input") and self.has("value")

    def named(self, name: str, unit: str, mappings: Mappings) -> list[Column]:
        """What a row of a long table holds, by its `input` and `unit` cells."""
        name, unit = name.strip(), Column("").text(unit)
        mapped = self.column_map.names.get(title_key(name)) if self.column_map else None
        column = _meaning(name, mapped, mappings)
        if not column.means and not mapped:
            codes = (mappings.key(system, name) for system in ("loinc", "text"))
            targets = (mappings.observations.get(code) for code in codes)
            if target := next((t for t in targets if t and not t.input.container), None):
                column = Column(name, target.input.id, target.unit)
        if column.means in ("", IGNORE, *ROLES) and column.means not in ("ward", *LISTS):
            return []
        input_ = mappings.inputs.get(column.means)
        # The row's own unit wins, so that a later extract in other units is still read rightly.
        if unit and (not column.reviewed or (input_ and knows_unit(mappings, input_, unit))):
            column = column._replace(unit=unit, reviewed=column.reviewed and unit == column.unit)
        value = self.all("value")[0]
        return list(_parts(column._replace(missing=column.missing | value.missing)))


def vocabulary(mappings: Mappings, maps: Sequence[ColumnMap]) -> Vocabulary:
    mapped = {key for each in maps for key in each.columns}
    units = {unit for _, unit in mappings.units if not unit.isdigit()} | {"years"}
    return Vocabulary(
        lambda title: title_key(title) in mapped or bool(_meaning(title, None, mappings).means),
        lambda text: bool(text) and unit_key(text) in units,
    )


def layout_of(table: Table, mappings: Mappings, maps: Sequence[ColumnMap]) -> Layout:
    """Raises BadCohort."""
    column_map = map_for(table.path, table.titles, maps)
    if column_map and column_map.problems:
        raise BadCohort("\n".join(map(str, column_map.problems)))
    mapped, columns = column_map.columns if column_map else {}, list[Column]()
    titles = list(map(unguarded, table.titles))
    for at, (title, distinct) in enumerate(zip(titles, distinct_titles(titles), strict=True)):
        column = _meaning(title, mapped.get(title_key(distinct)), mappings)
        column = column._replace(title=distinct, at=at)
        columns += _parts(column) if column.means != IGNORE else ()
    columns += [mapped[EVERY_STAY]] if EVERY_STAY in mapped else []
    return Layout(table.path, columns, column_map)


def split_title(title: str) -> tuple[str, str]:
    """The name and the unit of `CRP (mg/L)`."""
    parts = _TITLE.fullmatch(title)
    return (parts[1], (parts[2] or parts[3] or "").strip()) if parts else (title, "")


def copied_name(column: Column) -> str:
    """Its name in the output, and in options such as --outcome."""
    if column.means in ("arrival", "died"):
        return column.means
    name = column_name(column.title) or f"column_{column.at + 1}"
    taken = not column.means and name in ("id", "age", "sex")  # The output has its own.
    return f"{name}_as_saved" if taken else name


def is_copied(column: Column, mappings: Mappings) -> bool:
    return column.means != "id" and (column.means not in mappings.inputs or column.means in ROLES)


def measured(column: Column, mappings: Mappings) -> Input | None:
    """The input that the column holds, unless it holds a condition or has a role."""
    if column.means in ROLES or is_condition(column.means, mappings.inputs):
        return None
    return mappings.inputs.get(column.means)


def conditions_in(column: Column, mappings: Mappings) -> list[str]:
    return [name for name in column.means.split() if is_condition(name, mappings.inputs)]


def knows_unit(mappings: Mappings, input_: Input, unit: str) -> bool:
    rates = ("dose_rate", "pump_rate") if input_.kind == "drug" else ()
    own = unit in (input_.unit, input_.shown)
    return own or any(mappings.conversion(each, unit) for each in (input_.id, *rates))


def unit_of(column: Column, input_: Input) -> str:
    """With none given, the input's own."""
    return input_.unit if column.unit in ("", input_.shown) else column.unit


def layout_faults(layout: Layout, mappings: Mappings, timed: bool) -> Iterator[str]:
    """What the header and the map get wrong, whatever the rows hold."""
    names = Counter(copied_name(c) for c in layout.columns if is_copied(c, mappings))
    for column in layout.columns:
        input_ = measured(column, mappings)
        if input_ and not (timed and input_.kind != "patient"):  # Two cuffs can both be charted.
            names[input_.counts_as or input_.id] += 1
        elif column.means == "id":
            names["id"] += 1
        if column.means in TIMES and timed and column.unit not in ("", *dates.UNITS):
            units = ", ".join(sorted({*dates.UNITS.values()}))
            yield f"{column.title}: a time's unit is one of {units}."
        if column.means in LISTS and column.unit not in ("", *SHAPES):
            yield f"{column.title}: the unit of diagnoses is one of {', '.join(SHAPES)}."
    roles = Counter(column.means for column in layout.columns if column.means in ROLES)
    for name, count in (roles | names).items():
        if count > 1 and (name not in _REPEATABLE or (name not in roles and name in names)):
            yield f"{name}: in {count} columns. Keep one."


def _meaning(title: str, mapped: Column | None, mappings: Mappings) -> Column:
    """Without a map, only an input's, a condition's or a role's own name means anything."""
    name, unit = split_title(title)
    name = column_name(name)
    input_ = mappings.inputs.get(name)
    known = name in KNOWN.conditions or bool(input_ and not input_.container)
    # `Died (30 days)` is a column of its own, but `time (h)` is the time.
    known = known or (name in ROLES and (not unit or (name in TIMES and _is_time_unit(unit))))
    column = mapped or Column(title, name if known or name == BLOOD_PRESSURE else "")
    unit = column.unit or unit
    if column.means in TIMES:
        unit = dates.UNITS.get(unit.lower()) or dates.UNITS.get(unit.lower()[:2], column.unit)
    elif column.means in LISTS:
        unit = "".join(filter(str.isalnum, column.unit.lower()))
    return column._replace(title=title, unit=unit)


def _is_time_unit(unit: str) -> bool:
    """Or a format, such as dd/mm/yyyy."""
    return unit.lower() in dates.UNITS or "yy" in unit.lower()


def _parts(column: Column) -> Iterator[Column]:
    if column.means == BLOOD_PRESSURE:
        yield column._replace(means="systolic_bp", part=0)
        yield column._replace(means="diastolic_bp", part=1)
    else:
        yield column
