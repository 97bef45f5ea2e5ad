"""Scored stays as a table, one row for each, in CSV or Parquet."""

import csv
from collections.abc import Iterable, Iterator
from glob import escape
from itertools import chain
from pathlib import Path
from tempfile import TemporaryDirectory

from cds_service.cohort.course import running_inputs
from cds_service.cohort.outcomes import OUTCOMES
from cds_service.cohort.problems import BadCohort
from cds_service.cohort.scoring import ResultSummary, ScoredStay
from cds_service.site.site import Site
from fhir_mappings.sheets import guarded

SUFFIXES = (".csv", ".parquet")
_TEXT, _NUMBER = "VARCHAR", "DOUBLE"
_FIELDS = {
    "status": _TEXT,
    "min": _NUMBER,
    "max": _NUMBER,
    "tier": _TEXT,
    "missing": _TEXT,
    "reason": _TEXT,
}
_COURSE = ("highest", "highest_max", "mean", "mean_max")
_WORKED_OUT = ("days_in_hospital", *OUTCOMES)
"""A timed stay's columns that hold numbers."""

Cell = str | float | None


def write_batch(path: Path, stays: Iterator[ScoredStay], site: Site) -> int:
    """Streams, and returns how many stays it wrote. Raises BadCohort."""
    first = next(stays)
    fields = {score_id: _fields(site, score_id, first.timed) for score_id in first.results}
    types = {"id": _TEXT, "age": _NUMBER, "sex": _TEXT}
    for name in first.columns:
        types[name] = _NUMBER if first.timed and name in _WORKED_OUT else _TEXT
    for score_id, kinds in fields.items():
        for field, kind in kinds.items():
            if (name := f"{score_id}_{field}") in types:
                raise BadCohort(f"The table already has a column {name}. Rename or remove it.")
            types[name] = kind
    rows = (_row(stay, first, fields) for stay in chain([first], stays))
    if path.suffix.lower() == ".parquet":
        return _parquet(path, types, rows)
    return _csv(path, map(guarded, types), (map(_safe, row) for row in rows))


def _fields(site: Site, score_id: str, timed: bool) -> dict[str, str]:
    score, fields = site.scores[score_id], dict(_FIELDS)
    if not score.configured:
        return {"status": _TEXT, "reason": _TEXT}
    if score.definition.in_percent:
        fields["estimate"] = _NUMBER
    if timed:
        fields["hour"] = _NUMBER
    if timed and running_inputs(score):
        fields |= dict.fromkeys(_COURSE, _NUMBER)
    return fields


def _row(stay: ScoredStay, first: ScoredStay, fields: dict[str, dict[str, str]]) -> list[Cell]:
    if odd := stay.columns.keys() ^ first.columns.keys():
        raise BadCohort(f"Only some of the tables have: {', '.join(sorted(odd))}.")
    row: list[Cell] = [stay.id, stay.age, stay.sex, *(stay.columns[c] for c in first.columns)]
    for score_id, names in fields.items():
        row += (_cell(stay.results[score_id], name) for name in names)
    return [round(cell, 6) if isinstance(cell, float) else cell for cell in row]


def _cell(result: ResultSummary, field: str) -> Cell:
    if field == "missing":
        return " ".join(result.missing)
    cell: Cell = getattr(result.course if field in _COURSE else result, field, None)
    return cell


def _safe(cell: Cell) -> Cell:
    """A negative number, as Elixhauser can be, is no formula."""
    if isinstance(cell, float) and cell.is_integer():
        return int(cell)
    if isinstance(cell, str) and not cell.removeprefix("-").replace(".", "", 1).isdecimal():
        return guarded(cell)
    return cell


def _csv(path: Path, header: Iterable[str], rows: Iterable[Iterable[Cell]]) -> int:
    count = 0
    with path.open("w", encoding="utf-8", newline="") as file:
        writer = csv.writer(file)
        writer.writerow(header)
        for row in rows:
            writer.writerow(row)
            count += 1
    return count


def _parquet(path: Path, types: dict[str, str], rows: Iterable[list[Cell]]) -> int:
    import duckdb

    with TemporaryDirectory() as folder:
        draft = Path(folder) / "rows.csv"
        count = _csv(draft, types, rows)
        settings = {"temp_directory": folder, "memory_limit": "400MB", "threads": "1"}
        try:
            with duckdb.connect(config={**settings}) as database:
                table = database.read_csv(
                    escape(str(draft)), header=True, columns=types, auto_detect=False
                )
                table.write_parquet(str(path.resolve()), row_group_size=20_000)
        except duckdb.Error as error:
            raise BadCohort(f"The Parquet file could not be written: {error}") from error
    return count
