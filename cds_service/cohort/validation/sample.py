"""The stays whose outcome is known, their scores, and the groups that they fall in."""

from collections import Counter, defaultdict
from dataclasses import dataclass, field
from functools import partial
from math import isfinite
from typing import NamedTuple

from msgspec.structs import replace

from cds_service.cohort.columns import (
    column_name,
    outcome_of,
    require_both_classes,
    text_in,
)
from cds_service.cohort.input_summary import InputBounds
from cds_service.cohort.outcomes import TOO_LATE, came_before_score
from cds_service.cohort.problems import BadCohort, Problems
from cds_service.cohort.progress import Progress, silent
from cds_service.cohort.scoring import ResultSummary, ScoredStay, Scorer
from cds_service.cohort.small_groups import SMALLEST_GROUP, reported_groups
from cds_service.cohort.statistics import Floats
from cds_service.cohort.stay import CohortStay
from cds_service.cohort.stays import Cohort, map_stays
from cds_service.cohort.tables.cells import DECIMAL, quantity
from cds_service.scores.definition import PointTable
from cds_service.scores.points import PointScore
from cds_service.site.site import Site

MOST_GROUPS = 50
UNKNOWN = "unknown"
AGES = {80: "80 and over", 65: "65 to 79", 50: "50 to 64", 18: "18 to 49", 0: "under 18"}


@dataclass(frozen=True)
class Request:
    """What the user asked `validate` for."""

    cohort: Cohort
    site: Site
    outcome: str
    by: tuple[str, ...] = ()
    compare: tuple[str, ...] = ()
    smallest_group: int = SMALLEST_GROUP
    problems: Problems = field(default_factory=Problems)
    progress: Progress = silent


@dataclass
class Sample:
    """Each list has one entry for each stay."""

    timed: bool = False
    left_out: int = 0
    repeats: int = 0
    """Stays of a patient who has an earlier one."""
    outcomes: list[bool] = field(default_factory=list)
    results: dict[str, list[ResultSummary]] = field(default_factory=lambda: defaultdict(list))
    """By score."""
    bounds: dict[str, list[Floats]] = field(default_factory=lambda: defaultdict(list))
    """By fitted score: its inputs."""
    groups: dict[str, list[str]] = field(default_factory=lambda: defaultdict(list))
    """By grouping."""
    compared: dict[str, list[float | None]] = field(default_factory=dict)
    """By column of `--compare`."""


class _Stay(NamedTuple):
    scored: ScoredStay
    bounds: dict[str, Floats]


class _Reader:
    """Takes from a stay what a validation needs. It may run in another process."""

    def __init__(self, outcome: str, site: Site) -> None:
        self.outcome, self.scorer = outcome, Scorer(site)
        scores = self.scorer.scores
        self.fitted = {s.definition.id: InputBounds(s) for s in scores if s.definition.fitted}
        self.in_steps = [
            (score.definition, score.model.rows)
            for score in scores
            if isinstance(score.model, PointScore)
            if isinstance(score.definition.model, PointTable) and score.definition.model.then
        ]

    def __call__(self, stay: CohortStay) -> _Stay:
        scored = self.scorer(stay)
        # A card asks only for the inputs of the step that it has reached. A report counts them all.
        for definition, rows in self.in_steps:
            result, snapshot = scored.results[definition.id], stay.snapshot(definition)
            if result.status == "incomplete":
                absent = (i for row in rows for v in row.judge(snapshot)[0] for i in v.missing)
                scored.results[definition.id] = replace(
                    result, missing=tuple(dict.fromkeys(absent))
                )
        for score in self.scorer.scores:
            result = scored.results[score.definition.id]
            if result.min is not None and came_before_score(self.outcome, stay, score):
                scored.results[score.definition.id] = ResultSummary(
                    "not-applicable", result.hour, TOO_LATE
                )
        return _Stay(scored, {score_id: read(stay) for score_id, read in self.fitted.items()})


def gather(request: Request) -> Sample:
    """Raises BadCohort."""
    sample, patients, problems = Sample(), Counter[str](), request.problems
    by = [name for name in map(column_name, request.by) if name not in ("age", "sex")]
    cells: dict[str, list[str]] = {column_name(name): [] for name in request.compare}
    prepare = partial(_Reader, column_name(request.outcome))
    for stay, bounds in map_stays(
        prepare, request.cohort, request.site, problems, request.progress
    ):
        happened = outcome_of(stay, request.outcome, problems)
        if happened is None:
            sample.left_out += 1
            continue
        sample.timed = stay.timed
        sample.outcomes.append(happened)
        if patient := stay.columns.get("patient"):
            patients[patient] += 1
        age = None if stay.age is None else next(AGES[a] for a in AGES if stay.age >= a)
        groups = {"sex": stay.sex, "age": age} | {c: text_in(stay, c, problems) for c in by}
        for grouping, group in groups.items():
            sample.groups[grouping].append(group or UNKNOWN)
        for score_id, result in stay.results.items():
            sample.results[score_id].append(result)
        for score_id, each in bounds.items():
            sample.bounds[score_id].append(each)
        for column, texts in cells.items():
            texts.append(text_in(stay, column, problems))
    require_both_classes(request.outcome, sample.outcomes)
    for name, labels in sample.groups.items():
        if (count := len(set(reported_groups(labels, 1)))) > MOST_GROUPS:
            raise BadCohort(f"--by {name} makes {count:,} groups. The limit is {MOST_GROUPS}.")
        sample.groups[name] = reported_groups(labels, request.smallest_group)
    sample.compared = {name: _numbers(name, texts, problems) for name, texts in cells.items()}
    sample.repeats = patients.total() - len(patients)
    return sample


def _numbers(column: str, texts: list[str], problems: Problems) -> list[float | None]:
    """Raises BadCohort."""
    lines = "\n".join(set(texts))
    decimal_marks = [
        decimal_mark for decimal_mark, pattern in DECIMAL.items() if pattern.search(lines)
    ]
    if len(decimal_marks) > 1:
        raise BadCohort(f"--compare: '{column}' mixes decimal points and decimal commas.")
    numbers: dict[str, float | None] = {"": None}
    for text, count in Counter(filter(None, texts)).items():
        found = quantity(text, "%", "".join(decimal_marks))
        value = found.value if found and found.unit == "%" else None  # A bare number or a percent.
        numbers[text] = value if isinstance(value, float) and isfinite(value) else None
        if numbers[text] is None:
            problems.add(column, "not a number, so the stay is not compared", count=count)
    if set(numbers.values()) == {None}:
        raise BadCohort(
            f"--compare: '{column}' holds no numbers. Write a higher risk as a higher one."
        )
    return [numbers[text] for text in texts]
