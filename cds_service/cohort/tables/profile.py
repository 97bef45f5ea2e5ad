"""How often each value occurs in a table, counted in one pass and in bounded memory."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from itertools import accumulate, repeat
from operator import itemgetter

from cds_service.cohort.tables import dates
from cds_service.cohort.tables.cells import DECIMAL, Column, quantity
from cds_service.cohort.tables.files import Row
from cds_service.cohort.tables.layout import Layout, measured
from cds_service.cohort.tables.vocabulary import TIMES
from fhir_mappings.mappings import Mappings

MOST_VALUES = 20_000
"""Different values kept for one column. Later ones are still searched for decimal marks."""


class Values:
    """The cells of one column that are not missing, after its codes are applied."""

    def __init__(self) -> None:
        self.counts: Counter[str] = Counter()
        self.total = 0
        self.decimal_marks: dict[str, str] = {}
        """An example of each decimal mark that is certainly in use."""
        self.has_clock = False
        """Some time in it is not midnight."""
        self.orders: set[str] | None = None
        """The orders of day and month that fit, if the order matters."""

    def add(self, column: Column, cells: Iterable[tuple[str, int]]) -> None:
        new = []
        for cell, count in cells:
            if text := column.text(cell):
                self.total += count
                if text not in self.counts:
                    new.append(text)
                if text in self.counts or len(self.counts) < MOST_VALUES:
                    self.counts[text] += count
        lines = "\n".join(new)
        for mark, pattern in DECIMAL.items():
            if (
                mark in lines
                and mark not in self.decimal_marks
                and (found := pattern.search(lines))
            ):
                self.decimal_marks[mark] = found[0]
        if column.means in TIMES and (orders := dates.possible_orders(new)) is not None:
            self.orders = orders if self.orders is None else orders & self.orders

    def numbers(self, mark: str) -> list[tuple[float, int]]:
        """Each plain number and its count, in rising order."""
        found = ((quantity(text, "", mark), count) for text, count in self.counts.items())
        return sorted((q.value, n) for q, n in found if q and type(q.value) is float and not q.unit)


def median(numbers: list[tuple[float, int]]) -> float:
    below = list(accumulate(count for _, count in numbers))
    return next(number for (number, _), n in zip(numbers, below, strict=True) if n * 2 >= below[-1])


class Profile:
    def __init__(self, layout: Layout, mappings: Mappings, every_column: bool = False) -> None:
        self.layout, self.mappings = layout, mappings
        self.rows = 0
        self.values: defaultdict[Column, Values] = defaultdict(Values)
        self.unused_names: Counter[str] = Counter()
        """Of a long table: the rows of each name that is no input."""
        self.named: dict[tuple[str, str], list[Column]] = {}
        """Of a long table: what each pair of an `input` cell and a `unit` cell means."""
        skipped = ("", "id", "patient", "input", "value", "unit")
        self._counted = [c for c in layout.columns if every_column or c.means not in skipped]
        self._every_column = every_column
        self._with_clock: set[str] = set()
        """By title: the inputs that have a value at some time other than midnight."""

    def add(self, rows: list[Row]) -> None:
        self.rows += len(rows)
        for column in self._counted:
            cells = Counter(map(itemgetter(column.at), rows))
            values = self.values[column]
            if column.means in TIMES and not values.has_clock:
                values.has_clock = any(map(dates.NOT_MIDNIGHT.search, cells))
            if column.means in TIMES and values.counts and not self._every_column:
                # Millions of times that are all in ISO form have nothing more to show.
                odd = [(cell, n) for cell, n in cells.items() if not dates.ISO.fullmatch(cell)]
                values.total += len(rows) - sum(n for _, n in odd)
                values.add(column, odd)
            else:
                values.add(column, cells.items())
        if self.layout.long:
            self._add_long(rows)
        if self.layout.has("time"):
            self._find_clocks(rows)

    def always_at_midnight(self, fewest: int) -> frozenset[str]:
        """The titles of such inputs, as when a laboratory's results come with only a date."""
        return frozenset(
            column.title
            for column, values in self.values.items()
            if values.total >= fewest and self._lacks_clock(column)
        )

    def _lacks_clock(self, column: Column) -> bool:
        input_ = measured(column, self.mappings)
        is_reading = input_ is not None and input_.kind in ("bedside", "lab", "test")
        return is_reading and column.title not in self._with_clock

    def _find_clocks(self, rows: list[Row]) -> None:
        places = [column.at for column in self.layout.all("time")]

        def has_clock(row: Row) -> bool:
            return any(dates.NOT_MIDNIGHT.search(row[at]) for at in places)

        for column in filter(self._lacks_clock, self.layout.columns):
            if any(
                row[column.at] and column.text(row[column.at]) and has_clock(row) for row in rows
            ):
                self._with_clock.add(column.title)
        titles = {
            name: column.title
            for (name, _), columns in self.named.items()
            for column in filter(self._lacks_clock, columns)
        }
        if titles:
            at = self.layout.all("input")[0].at
            self._with_clock |= {titles[r[at]] for r in rows if r[at] in titles and has_clock(r)}

    def _add_long(self, rows: list[Row]) -> None:
        by_name = defaultdict(list)
        for (name, unit, cell), count in Counter(long_cells(self.layout, rows)).items():
            by_name[name, unit].append((cell, count))
        for key, cells in by_name.items():
            if key not in self.named:
                self.named[key] = self.layout.named(*key, self.mappings)
            for column in self.named[key]:
                self.values[column].add(column, cells)
            if not self.named[key]:
                self.unused_names[key[0].strip()] += sum(count for _, count in cells)


def long_cells(layout: Layout, rows: list[Row]) -> Iterator[tuple[str, str, str]]:
    """The name, unit and value in each row of a long table."""
    names = map(itemgetter(layout.all("input")[0].at), rows)
    units = map(itemgetter(layout.all("unit")[0].at), rows) if layout.has("unit") else repeat("")
    values = map(itemgetter(*(column.at for column in layout.all("value"))), rows)
    several = len(layout.all("value")) > 1
    return zip(names, units, map(_best, values) if several else values, strict=False)


def _best(cells: Row) -> str:
    """Exports often give a value both as a number and as text, and fill whichever they can."""
    filled = [cell for cell in cells if Column("").text(cell)]
    return next((cell for cell in filled if any(map(str.isdigit, cell))), "".join(filled[:1]))
