"""Plain tables: one row for each stay, with the patient as they were on arrival."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from math import isclose

from cds_service.chart.from_fhir.values import Measure, Unusable, convert
from cds_service.chart.from_values import AT, chart_from_values
from cds_service.chart.model import Bounds, Sent
from cds_service.chart.snapshot import ADULT
from cds_service.cohort.deaths import died_by
from cds_service.cohort.problems import BadCohort, Problems
from cds_service.cohort.stay import CohortStay
from cds_service.cohort.tables.as_fhir import believed, value_of
from cds_service.cohort.tables.cells import TRUTH, Column, answer, id_of, quantity
from cds_service.cohort.tables.checks import MAP_HINT
from cds_service.cohort.tables.conditions import groups_of, is_group
from cds_service.cohort.tables.dates import born, iso_time
from cds_service.cohort.tables.diagnoses import Listed, diagnoses_in
from cds_service.cohort.tables.files import Row
from cds_service.cohort.tables.layout import (
    Layout,
    conditions_in,
    copied_name,
    is_copied,
    measured,
    unit_of,
)
from cds_service.cohort.tables.units import is_stray
from cds_service.cohort.tables.vocabulary import KNOWN, LISTS
from cds_service.fhir.resources import Quantity
from cds_service.site.site import Site
from fhir_mappings.inputs import Input
from fhir_mappings.mappings import Mappings
from fhir_mappings.spelling import words

Numbered = tuple[int, Row]
STRAY = "likelier to be in another unit"
_TOTALS = ("total", "totals", "grand total", "subtotal")
_NUMBERING = frozenset({"id", "no", "nr", "number"})
_ALSO_NAMES = ("sum", "mean", "average")
"""These could be a person's name, so the row's numbers must bear them out."""


@dataclass
class PlainRows:
    """Some rows of a plain table."""

    layout: Layout
    rows: list[Numbered]
    listed: dict[str, list[Listed]] | None
    """By id, from tables of diagnoses. None if there are no such tables."""

    def stays(self, site: Site, problems: Problems) -> Iterator[CohortStay]:
        layout, mappings = self.layout, site.mappings
        inputs = [(c, i) for c in layout.columns if (i := measured(c, mappings))]
        conditions = [(c, names) for c in layout.columns if (names := conditions_in(c, mappings))]
        copied = {copied_name(c): c for c in layout.columns if is_copied(c, mappings)}
        by_birth = layout.has("birth_date") and layout.has("arrival")
        for number, row in self.rows:
            where, stated, sent = f"row {number}", dict[str, Bounds](), dict[str, Sent | None]()
            for column, input_ in inputs:
                found = read_cell(layout, column, input_, row[column.at], mappings)
                if found == STRAY and believed(input_.id, _draw(layout, row, mappings), mappings):
                    confirmed = column._replace(reviewed=True)
                    found = read_cell(layout, confirmed, input_, row[column.at], mappings)
                if isinstance(found, str):
                    problems.add(column.title, f"{found}, taken as missing", where)
                elif found:
                    stated[found.input] = found.low, found.high
                    sent[found.input] = found.sent
            if by_birth and "age" not in stated:
                if (age := _age_on_arrival(layout, row)) is None:
                    problems.add("birth_date", "gives no age on arrival", where)
                else:
                    stated["age"] = age, age
            answers, doubted = [], []
            for column, names in conditions:
                text = column.text(row[column.at]).lower()
                if text in TRUTH:
                    answers += [(name, TRUTH[text]) for name in names]
                elif text:
                    problems.add(column.title, "not yes or no, taken as missing", where)
                    doubted += names
            groups = self._listed_groups(row, mappings, problems, where) | groups_of(answers)
            stated |= {group: (int(it), int(it)) for group, it in groups.items()}
            if not stated:
                problems.add("row", "has no usable input, but counts as a stay", where)
            stay_id = id_of(layout.text("id", row)) or where
            columns = _copied_cells(layout, copied, row)
            yield _stay(stay_id, stated, sent, columns, site, covid_in_doubt="covid_19" in doubted)

    def _listed_groups(
        self, row: Row, mappings: Mappings, problems: Problems, where: str
    ) -> dict[str, bool]:
        """A list of diagnoses is taken to be whole, unless some of it is not understood."""
        layout = self.layout
        if self.listed is None and not layout.has(*LISTS):
            return {}
        listed = [
            *diagnoses_in(layout, row, mappings),
            *(self.listed or {}).get(key_of(layout, row), ()),
        ]
        groups = {}
        if any(each.groups is None for each in listed):
            problems.add("diagnoses", "not a known code or condition, so others are open", where)
        else:
            groups = {i.id: False for i in mappings.inputs.values() if is_group(i)}
            del groups["covid_19"]  # A COVID-19 cohort seldom lists it among the other diagnoses.
        for each in listed:
            if each.system and each.on_arrival:
                key = mappings.key(each.system, each.code)
                for group in mappings.doubted_groups(key) | mappings.narrower_groups(key):
                    if groups.get(group) is False:
                        del groups[group]
        for each in listed:
            if each.on_arrival:
                groups |= dict.fromkeys(each.groups or (), True)
            else:
                problems.add("diagnoses", "may have been coded at discharge, so not used", where)
        return groups


def key_of(layout: Layout, row: Row) -> str:
    """What a table of diagnoses is joined by."""
    return id_of(layout.text("id" if layout.has("id") else "patient", row))


def _copied_cells(layout: Layout, copied: dict[str, Column], row: Row) -> dict[str, str]:
    cells = {
        name: c.text(row[c.at]) if c.codes or c.missing else row[c.at].strip()
        for name, c in copied.items()
    }
    if arrival := layout.text("arrival", row):
        cells["arrival"] = iso_time(arrival, layout.all("arrival")[0].unit) or arrival
    if layout.has("disposition") and "died" not in cells:
        died = died_by(layout.text("disposition", row))
        cells["died"] = "" if died is None else str(int(died))
    if layout.patient_key:  # So that `fit` keeps a patient's stays together.
        cells.setdefault("patient", id_of(layout.patient_key.text(row[layout.patient_key.at])))
    return cells


def _age_on_arrival(layout: Layout, row: Row) -> int | None:
    birth, arrival = (
        iso_time(layout.text(role, row), layout.all(role)[0].unit)
        for role in ("birth_date", "arrival")
    )
    if not (birth and arrival):
        return None
    birth = born(birth, arrival)
    age = int(arrival[:4]) - int(birth[:4]) - (arrival[5:10] < birth[5:10])
    return age if age >= 0 else None


def _stay(
    stay_id: str,
    stated: dict[str, Bounds],
    sent: dict[str, Sent | None],
    columns: dict[str, str],
    site: Site,
    covid_in_doubt: bool,
) -> CohortStay:
    """Every row has COVID-19, unless it says otherwise."""
    inputs = site.mappings.inputs
    given = stated.pop("setting", None)
    setting = inputs["setting"].levels[int(given[0])] if given else "inpatient"
    if "sars_cov_2_test" not in stated:  # An empty cell does not say that there was no test.
        stated.setdefault("sars_cov_2_history", inputs["sars_cov_2_history"].limits)
    denied = stated.get("covid_19", stated.get("sars_cov_2_test")) == (0, 0)
    episodes = () if denied or covid_in_doubt else ("covid_19",)
    chart = chart_from_values(inputs, stated, setting, episodes, sent)
    return CohortStay(stay_id, chart, AT, None, columns, site.policy)


def read_cell(
    layout: Layout, column: Column, input_: Input, cell: str, mappings: Mappings
) -> Measure | str | None:
    """The value, or why it cannot be used, or None for an empty cell."""
    text = column.text(cell)
    if not text:
        return None
    found = None if input_.levels else quantity(text, unit_of(column, input_), layout.decimal_mark)
    if found is None:
        if known := answer(mappings, input_, text):
            return Measure(input_.id, *input_.bounds(known))
        return f"not one of {', '.join(input_.levels)}" if input_.levels else "not a number"
    number = found.value if isinstance(found.value, float) else None
    if number is not None and f"{number:g}" in layout.fillers.get(column.title, ()):
        return None
    if is_stray(mappings, input_, column, text, found):
        return STRAY
    if input_.id == "age" and number is not None and 0 <= number < ADULT:
        return Measure("age", number, number)  # No score is for a child, and each says so.
    if not input_.conversions:  # A count or a ratio has no unit to convert from.
        if number is None or found.unit:
            return "not a number"
        low, high = input_.limits
        return Measure(input_.id, number, number) if low <= number <= high else "impossible value"
    value = convert(mappings, input_, found)
    if isinstance(value, Unusable):
        return value.reason
    return Measure("age", value.low // 1, value.high // 1) if input_.id == "age" else value


def _draw(layout: Layout, row: Row, mappings: Mappings) -> dict[str, Quantity | None]:
    """The row's measurements, as a timed table would hold them."""
    return {
        input_.id: value.quantity
        for column in layout.columns
        if (input_ := measured(column, mappings)) and (text := column.text(row[column.at]))
        if (value := value_of(layout, column, input_, text, mappings))
    }


def stay_rows(layout: Layout, rows: Sequence[Numbered], problems: Problems) -> list[Numbered]:
    """Without totals, and without the lines of text that are often typed below a table."""
    kept = list(rows)
    while kept and " " in kept[-1][1][0].strip() and not "".join(kept[-1][1][1:]).strip():
        problems.add("row", "a line of text, not a stay, so left out", f"row {kept.pop()[0]}")
    stays: list[Numbered] = []
    for number, row in kept:
        labels = [" ".join(words(cell)) for cell in (row[0], layout.text("id", row))]
        if any(label in _TOTALS for label in labels) or (
            labels[0] in _ALSO_NAMES and _sums_up(layout, row, stays, labels[0] != "sum")
        ):
            problems.add("row", "a total, not a stay, so left out", f"row {number}")
        else:
            stays.append((number, row))
    return stays


def _sums_up(layout: Layout, row: Row, above: list[Numbered], as_mean: bool) -> bool:
    """Whether each number in the row is the sum, or the mean, of those above it."""
    agrees = []
    for at in range(1, len(row)):
        cells = (
            quantity(each[at].strip(), "", layout.decimal_mark) for _, each in [*above, (0, row)]
        )
        *numbers, last = [q.value if q and isinstance(q.value, float) else None for q in cells]
        if last is not None and len(known := [n for n in numbers if n is not None]) > 1:
            expected = sum(known) / (len(known) if as_mean else 1)
            agrees.append(isclose(last, expected, abs_tol=0.51 if last.is_integer() else 0.051))
    return bool(agrees) and all(agrees)


def require_one_row_each(layout: Layout, rows: Sequence[Numbered]) -> None:
    """A row for each blood draw would otherwise count as a stay for each. Raises BadCohort.

    Sets the layout's `patient_key`.
    """
    pattern = f"{KNOWN.titles['id']}|{KNOWN.titles['patient']}"
    keys = [
        column
        for column in layout.columns
        if column.means in ("id", "patient")
        or (not column.means and re.fullmatch(pattern, " ".join(words(column.title))))
        or _goes_with_age(layout, column, rows)
    ]
    repeats = {key: _repeats(layout, key, rows) for key in keys}
    for key, (count, example) in repeats.items():
        # With an id for each stay, a patient may well come back. Most of them do not.
        allowed = (
            len(rows) / 2 if key.means != "id" and not all(n for n, _ in repeats.values()) else 0
        )
        if count > allowed:
            raise BadCohort(
                f"{layout.path} cannot be used.\n"
                f"{key.title}: patients repeat, and there is no time ({count:,} rows, such as "
                f"{example}). If the rows are sets of readings, give the table the columns id and "
                f"time. If they are stays, give each an id of its own.\n{MAP_HINT}"
            )
    of_patients = (
        key
        for key in keys
        if key.means != "id" and not re.fullmatch(KNOWN.titles["id"], " ".join(words(key.title)))
    )
    layout.patient_key = next(iter(layout.all("patient")), None) or next(of_patients, None)


def _goes_with_age(layout: Layout, column: Column, rows: Sequence[Numbered]) -> bool:
    """A `Study ID` that always has the same age beside it is a patient's. A `Site ID` has many."""
    if column.means or not layout.has("age") or not _NUMBERING.intersection(words(column.title)):
        return False
    pairs = {(row[column.at], layout.text("age", row)) for _, row in rows}
    return len(rows) > len(pairs) == len(dict(pairs)) and len({age for _, age in pairs}) > 1


def _repeats(layout: Layout, key: Column, rows: Sequence[Numbered]) -> tuple[int, str]:
    """How many rows repeat an earlier one's patient and arrival, and the first of them."""
    seen: defaultdict[tuple[str, str], list[int]] = defaultdict(list)
    for number, row in rows:
        arrival = "" if key.means == "id" else layout.text("arrival", row)
        seen[id_of(key.text(row[key.at])), arrival].append(number)
    blank = Counter({k: len(numbers) for k, numbers in seen.items() if not k[0]})
    # An id that is written only on a patient's first row leaves most rows without one.
    continued = len(rows) - 1 > blank.total() >= len(rows) / 2
    later = [
        n for k, numbers in seen.items() for n in (numbers[1:] if k[0] else numbers * continued)
    ]
    return len(later), f"row {min(later, default=0)}"
