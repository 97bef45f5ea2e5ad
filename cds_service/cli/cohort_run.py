"""What the cohort commands share: their data, their progress and their bad input."""

import os
import time
from collections.abc import Iterator
from contextlib import contextmanager
from importlib.util import find_spec
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from cds_service.cli.failure import fail
from cds_service.cli.terminal import printable

if TYPE_CHECKING:
    from cds_service.cohort.problems import Problems
    from cds_service.cohort.progress import Progress

ANALYTICS = ("duckdb", "jinja2", "matplotlib", "numpy", "optuna", "scipy", "sklearn", "xgboost")
ALL_NOTES = "ALL_NOTES"
"""The environment variable that lifts the limits below."""
MOST_NOTES = 10
NOTES_AFTER_ERROR = 3
LOG_EVERY = 10
"""Seconds between lines of progress, where there is no terminal to draw a bar on."""

Data = Annotated[
    list[Path],
    typer.Argument(help="Tables (CSV, xlsx, Parquet), or a FHIR export, or their folder."),
]
Stays = Annotated[
    Path | None,
    typer.Option(metavar="TABLE", help="For timed tables: a table with one row for each stay."),
]
Force = Annotated[bool, typer.Option("--force", help="Replace what is already there.")]


def require_analytics() -> None:
    if not all(map(find_spec, ANALYTICS)):
        fail("This needs the analytics extra. In the source folder: pip install '.[analytics]'")


@contextmanager
def reading_cohort() -> Iterator[tuple["Problems", "Progress"]]:
    """Prints the commonest problems afterwards. A bad cohort ends the command with its error."""
    from cds_service.cohort.problems import BadCohort, Problems

    problems = Problems()
    try:
        with showing_progress() as progress:
            yield problems, progress
    except BadCohort as error:
        lines = [*str(error).split("\n"), *_notes(problems, NOTES_AFTER_ERROR)]
        fail("\n".join(map(printable, lines)))
    if problems.maps:
        maps = sorted(problems.maps)
        which = f"map {maps[0]}" if len(maps) == 1 else f"maps in {Path(maps[0]).parent}"
        typer.echo(printable(f"Used the column {which}."), err=True)
    for line in _notes(problems, MOST_NOTES):
        typer.echo(printable(line), err=True)


def _notes(problems: "Problems", most: int) -> list[str]:
    lines = problems.lines()
    if len(lines) > most and not os.environ.get(ALL_NOTES):
        lines[most:] = [f"there are {len(lines) - most} more. Set {ALL_NOTES}=1 to see them all."]
    return [f"Note: {line}" for line in lines]


@contextmanager
def showing_progress() -> Iterator["Progress"]:
    from rich.console import Console
    from rich.progress import Progress as Bar

    console, logged = Console(stderr=True), time.monotonic()
    with Bar(console=console, transient=True, disable=not console.is_terminal) as bar:
        task = bar.add_task("Reading", total=None)

        def tell(step: str, done: int, total: int) -> None:
            nonlocal logged
            if console.is_terminal:
                bar.update(task, description=step, completed=done, total=total)
            elif time.monotonic() - logged > LOG_EVERY:
                logged = time.monotonic()
                typer.echo(f"{step}: {done / total:.0%}" if total else step, err=True)

        yield tell
