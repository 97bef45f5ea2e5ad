"""A table in CSV, xlsx or Parquet: its header, and its rows as text, in batches."""

import csv
import re
import zlib
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial
from glob import escape
from gzip import GzipFile
from io import TextIOWrapper
from itertools import islice
from pathlib import Path
from typing import BinaryIO, NamedTuple, TextIO

from cds_service.cohort.problems import BadCohort
from cds_service.cohort.tables.workbooks import sheet_rows
from fhir_mappings.sheets import HEADER_WITHIN, SEPARATORS, TEXT_SUFFIXES

SUFFIXES = (*TEXT_SUFFIXES, ".csv.gz", ".tsv.gz", ".xlsx", ".parquet")
BATCH_CELLS = 500_000
_NUMERIC = re.compile(r"[-+<>]?\d[\d\s.,:/%TZ+-]*")
"""A number or a date, which a header does not hold."""
_FILLER = " \t\xa0-–—=_`"

Row = Sequence[str]


class Batch(NamedTuple):
    numbers: Sequence[int]
    """Each row's number, as a spreadsheet shows it."""
    rows: list[Row]
    """As wide as the header. Cells are not stripped."""
    done: float = 1.0
    """The share of the file that has been read."""


class Vocabulary(NamedTuple):
    """How to tell a header, and a row of units, from the rows around them."""

    is_title: Callable[[str], bool]
    is_unit: Callable[[str], bool]


@dataclass(frozen=True)
class Table:
    path: Path
    titles: list[str]
    batches: Callable[[], Iterator[Batch]]
    """Reads the rows anew each time. Raises BadCohort."""

    def rows(self) -> Iterator[tuple[int, Row]]:
        for batch in self.batches():
            yield from zip(batch.numbers, batch.rows, strict=True)


class _Header(NamedTuple):
    cells: Row
    titles: list[str]
    """With the units, if those have a row of their own."""
    height: int
    """How many rows come before the data."""
    known: int


def open_table(path: Path, words: Vocabulary) -> Table:
    """Raises BadCohort."""
    match path.suffix.lower():
        case ".parquet":
            return _parquet(path)
        case ".xlsx":
            return _workbook(path, words)
        case _:
            return _text(path, words)


def _find_header(top: Sequence[Row], words: Vocabulary) -> _Header | None:
    """The first wide row of words, even if a row of data below it has more words that we know."""
    filled = [[cell.strip() for cell in row if cell.strip(_FILLER)] for row in top]
    widest = max(map(len, filled), default=0)
    if not widest:
        return None
    known = [sum(map(words.is_title, cells)) for cells in filled]
    wide = [n for n, cells in enumerate(filled) if len(cells) > widest / 2 or known[n] > 1]
    wordy = [n for n in wide if known[n] > 1 or not any(map(_NUMERIC.fullmatch, filled[n]))]
    index = (wordy or wide)[0]
    for later in wordy:  # A title or a row of group names is narrower than the header below it.
        if known[later] >= known[index] and len(filled[later]) > len(filled[index]):
            index = later
    titles = [cell.strip() for cell in top[index]]
    below = top[index + 1] if index + 1 < len(top) else ()
    units = [cell.strip().strip("[]()") for cell in below]
    others = [unit for unit in units if not words.is_unit(unit)]
    # One letter is not enough: F is also a sex.
    if any(len(u) > 1 or u == "%" for u in units if u not in others) and not any(
        character.isdigit() for other in others for character in other
    ):
        for n, unit in enumerate(units[: len(titles)]):
            titles[n] += f" [{unit}]" if unit.strip(_FILLER) and unit.lower() != "units" else ""
        return _Header(top[index], titles, index + 2, known[index])
    return _Header(top[index], titles, index + 1, known[index])


def _body(path: Path, header: _Header, first: int, rows: list[Row], done: float) -> Batch:
    """Without empty rows, rows of dashes and repeats of the header."""
    width, numbers = len(header.titles), range(first, first + len(rows))
    starts = {row[0] for row in rows} if set(map(len, rows)) == {width} else {""}
    if header.cells[0] not in starts and all(start.strip(_FILLER) for start in starts):
        return Batch(numbers, rows, done)
    kept: dict[int, Row] = {}
    for number, row in zip(numbers, rows, strict=True):
        if "".join(row[width:]).strip():  # Its values may have slipped into the wrong columns.
            fault = f"row {number} has more cells than the header. Check its commas."
            raise BadCohort(f"{path}: {fault}")
        if "".join(row).strip(_FILLER) and row != header.cells:
            kept[number] = row if len(row) == width else [*row, *[""] * width][:width]
    return Batch(list(kept), list(kept.values()), done)


def _text(path: Path, words: Vocabulary) -> Table:
    with _opened(path) as (file, _):
        lines = list(islice(file, HEADER_WITHIN))
        tops = {separator: list(_reader(lines, separator)) for separator in SEPARATORS}
    headers = {
        separator: found for separator, top in tops.items() if (found := _find_header(top, words))
    }
    if not headers:
        raise BadCohort(f"{path}: it is empty.")

    def fit(separator: str) -> tuple[int, int, int]:
        width = len(headers[separator].titles)
        regular = Counter(map(len, tops[separator]))[width] if width > 1 else 0
        return headers[separator].known, regular, width

    separator = max(headers, key=fit)
    header = headers[separator]
    return Table(path, header.titles, partial(_text_batches, path, separator, header))


def _reader(lines: Iterable[str], separator: str) -> Iterator[list[str]]:
    return csv.reader(lines, delimiter=separator, skipinitialspace=separator != "\t")


def _text_batches(path: Path, separator: str, header: _Header) -> Iterator[Batch]:
    with _opened(path) as (file, saved):
        reader = csv.reader(file, delimiter=separator, skipinitialspace=separator != "\t")
        number, size = 1 + len(list(islice(reader, header.height))), path.stat().st_size
        width, lines = len(header.titles), reader.line_num
        while rows := list[Row](islice(reader, BATCH_CELLS // width + 1)):
            if reader.line_num - lines > len(rows) or (rows[-1][-1:] and "\n" in rows[-1][-1]):
                _require_closed_quotes(rows, number, separator, width)
            yield _body(path, header, number, rows, saved.tell() / size)
            number, lines = number + len(rows), reader.line_num


def _require_closed_quotes(rows: list[Row], first: int, separator: str, width: int) -> None:
    """A stray quote would swallow the rows below it without a word."""
    for number, row in enumerate(rows, first):
        for cell in row:
            swallowed = (line.count(separator) == width - 1 for line in cell.splitlines()[1:])
            if "\n" in cell and (any(swallowed) or len(row) < width):
                raise csv.Error(f"a quote in row {number} is never closed")


@contextmanager
def _opened(path: Path) -> Iterator[tuple[TextIO, BinaryIO]]:
    """Its text, and the file itself."""
    try:
        with path.open("rb") as saved:
            content = GzipFile(fileobj=saved) if path.suffix.lower() == ".gz" else saved
            yield TextIOWrapper(content, encoding="utf-8-sig", newline=""), saved
    except (OSError, EOFError, zlib.error) as error:
        cause = getattr(error, "strerror", None) or error
        raise BadCohort(f"{path}: it cannot be read ({cause}).") from error
    except UnicodeDecodeError as error:
        raise BadCohort(f"{path}: it is not UTF-8. Save it as CSV UTF-8, or as xlsx.") from error
    except csv.Error as error:
        raise BadCohort(f"{path}: it is not valid CSV ({error}). Check its quotes.") from error


def _workbook(path: Path, words: Vocabulary) -> Table:
    sheets = sheet_rows(path)
    headers = {
        name: found
        for name, rows in sheets.items()
        if (found := _find_header(rows[:HEADER_WITHIN], words))
    }
    if not headers:
        raise BadCohort(f"{path}: it is empty.")
    name = max(headers, key=lambda n: (headers[n].known, len(sheets[n])))
    header, rows = headers[name], sheets[name]
    # A sheet of notes that lists the columns has one known word in each row.
    rivals = [n for n, each in headers.items() if each.known >= min(max(header.known, 1), 2)]
    if len(rivals) > 1:
        fault = f"more than one sheet has inputs ({', '.join(rivals)})"
        raise BadCohort(f"{path}: {fault}. Save each as a file of its own.")
    body = _body(path, header, header.height + 1, rows[header.height :], 1)
    return Table(path, header.titles, lambda: iter([body]))


def _parquet(path: Path) -> Table:
    try:
        import duckdb
    except ImportError as error:
        fix = "In the source folder: pip install '.[analytics]'"
        raise BadCohort(f"{path}: Parquet needs the analytics extra. {fix}") from error

    @contextmanager
    def connected() -> Iterator[duckdb.DuckDBPyConnection]:
        try:
            with duckdb.connect(config={"threads": "1", "temp_directory": ""}) as database:
                yield database
        except duckdb.Error as error:
            raise BadCohort(f"{path}: it cannot be read as Parquet. {error}") from error

    def batches() -> Iterator[Batch]:
        with connected() as database:
            [(total,)] = database.execute("SELECT count(*) FROM read_parquet(?)", [name]).fetchall()
            query = "SELECT coalesce(columns(*)::varchar, '') FROM read_parquet(?)"
            result, done = database.execute(query, [name]), 0
            while rows := list[Row](result.fetchmany(BATCH_CELLS // len(titles) + 1)):
                first, done = done + 1, done + len(rows)
                yield Batch(range(first, done + 1), rows, done / total)

    name = escape(str(path.resolve()))
    with connected() as database:
        titles = list(database.read_parquet(name).columns)
    return Table(path, titles, batches)
