"""Findings on one reading: beyond a limit, or scoring highly on a point table."""

from collections.abc import Callable, Iterator, Mapping

from cds_service.assessment.context import SCALE_NOT_CHOSEN
from cds_service.assessment.findings.check import NEWEST, Check, Patient, point_table
from cds_service.assessment.findings.oxygen import on_usual_support
from cds_service.assessment.model import Finding, Sign
from cds_service.assessment.rules import BadRule, FindingRule, Limits, ReadingLimits, ScoreItem
from cds_service.chart import lookup
from cds_service.chart.derived import backwards
from cds_service.chart.inputs.mentation import MENTATION, SCALES, is_as_usual
from cds_service.chart.model import DAY, SAME_ROUND, Inputs, Reading
from cds_service.chart.snapshot import Snapshot
from cds_service.chart.value import Value, Window
from cds_service.scores.bands import Bands
from cds_service.scores.definition import BadDefinition
from cds_service.scores.known_input import find_input
from cds_service.scores.points import Column, PointScore
from cds_service.scores.score import Score

Test = Callable[[float, float], bool]
"""Whether every value between two bounds raises the finding."""


def make_tests(limits: Limits, inputs: Inputs, key: str) -> dict[str, Test]:
    """For each input, a test of whether a reading meets its limits. Raises BadRule."""
    tests = {}
    for input_id, thresholds in limits.items():
        try:
            input_ = find_input(inputs, input_id)
            bands = Bands(dict.fromkeys(thresholds, True), False, input_.levels)
        except BadDefinition as error:
            fix = error.fix or "mappings/README.md lists the inputs, and the unit of each."
            raise BadRule(str(error), fix, key, input_id) from error
        if input_.kind not in ("bedside", "lab", "body"):
            raise BadRule(f"{input_id} is not a reading", "Use a score for it.", key, input_id)
        if thresholds and len(bands.over(*input_.limits)) == 1:
            low, high = input_.limits
            fault = f"{'every' if bands(low) else 'no'} possible {input_id} meets these limits"
            fix = f"Its values run from {low:g} to {high:g} {input_.unit}".strip() + "."
            raise BadRule(fault, fix, key, input_id)
        tests[input_id] = _certainly(bands)
    return tests


def _certainly(bands: Bands[bool]) -> Test:
    return lambda low, high: bands(low) if low == high else False not in bands.over(low, high)


def meeting(
    snapshot: Snapshot, input_id: str, test: Test, window: Window = NEWEST
) -> Reading | None:
    """The input's newest fresh reading, if it passes the test."""
    for value in lookup.values(snapshot, input_id, window):
        if (
            value.reading
            and test(value.low, value.high)
            and not is_as_usual(snapshot, value.reading)
        ):
            return None if _examined_since(snapshot, value.reading, window) else value.reading
    return None


def _examined_since(snapshot: Snapshot, reading: Reading, window: Window) -> bool:
    """A GCS of 15 at noon replaces "responds to pain" at nine, although they are two inputs."""
    if reading.input not in SCALES:
        return False
    newest = lookup.values(snapshot, MENTATION.id, window)[0].reading
    return newest is not None and newest.time > reading.time + SAME_ROUND


def with_history(snapshot: Snapshot, reading: Reading, test: Test) -> Sign:
    """The reading as a sign, with an earlier one from the last 24 hours to compare it with.

    That is the last one that was not alarming, or else the previous one. Systolic pressures of 158,
    75 and 62 under a limit of 80 give "62, was 158".
    """
    before = None
    for each in backwards(snapshot, reading.input, reading.time - DAY, reading.time - 1):
        if each.stated_time != reading.stated_time:
            before = before or each
            if not test(each.low, each.high):
                before = each
                break
    input_ = snapshot.chart.inputs[reading.input]
    too_low = None if input_.levels else test(input_.limits[0], reading.high)
    return Sign(reading, before, too_low)


def signs_meeting(patient: Patient, tests: dict[str, Test], window: Window) -> list[Sign]:
    snapshot = patient.snapshot
    return [
        with_history(snapshot, reading, test)
        for input_id, test in tests.items()
        if input_id not in patient.ignored
        and (reading := meeting(snapshot, input_id, test, window))
        if input_id != "oxygen_support" or not on_usual_support(patient)
    ]


class LimitCheck(Check):
    def __init__(self, finding_id: str, rule: FindingRule, when: ReadingLimits, inputs: Inputs):
        super().__init__(finding_id, rule)
        self._tests = make_tests(when.limits, inputs, "limits")
        self._on_scale_2 = self._tests | make_tests(when.on_scale_2, inputs, "on_scale_2")
        self._beside = make_tests(when.beside, inputs, "beside")
        self.at_bedside = all(inputs[i].kind == "bedside" for i in self._tests | self._beside)

    def needs(self) -> Iterator[tuple[str, Window]]:
        return ((input_id, self.window) for input_id in self._on_scale_2 | self._beside)

    def find(self, patient: Patient) -> Finding | None:
        snapshot = patient.snapshot
        tests = self._on_scale_2 if "spo2-scale-2" in patient.context else self._tests
        signs = signs_meeting(patient, tests, self.window)
        if signs and self._beside:
            together = signs_meeting(patient, self._beside, self.window)
            signs = signs + together if together else []
        return self.finding(signs, snapshot.chart.inputs) if signs else None


class ScoreItemCheck(Check):
    """Finds any one reading that scores enough points, such as a 3 on NEWS2.

    It reads the score's table, so it works where the score is switched off or does not apply.
    """

    def __init__(
        self, finding_id: str, rule: FindingRule, when: ScoreItem, scores: Mapping[str, Score]
    ) -> None:
        super().__init__(finding_id, rule)
        score, table = point_table(scores, when.score)
        self._scale_1 = item_tests(table, when.points)
        self._scale_2 = item_tests(score.scale_2 or table, when.points)
        if not self._scale_1:
            fault = f"no item of {when.score} scores {when.points:g}"
            raise BadRule(fault, "Give fewer points.", "points")

    def needs(self) -> Iterator[tuple[str, Window]]:
        return ((input_id, self.window) for input_id in self._scale_1 | self._scale_2)

    def find(self, patient: Patient) -> Finding | None:
        snapshot, tests = patient.snapshot, self._scale_1
        if "spo2-scale-2" in patient.context:
            tests = self._scale_2
        elif SCALE_NOT_CHOSEN in patient.context:
            tests = self._scale_2 | self._scale_1
        signs = signs_meeting(patient, tests, self.window)
        return self.finding(signs, snapshot.chart.inputs) if signs else None


def item_tests(table: PointScore, points: float) -> dict[str, Test]:
    def test_of(column: Column) -> Test:
        return lambda low, high: min(column.options(Value("", low, high)))[0] >= points

    columns = (column for row in table.rows for column in row.columns)
    return {c.input.id: test_of(c) for c in columns if max(c.every)[0] >= points}
