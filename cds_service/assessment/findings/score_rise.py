"""A finding on a rise in some of a score's points, as Sepsis-3 defines new organ failure."""

from collections.abc import Iterator, Mapping

from cds_service.assessment.findings.check import NEWEST, Check, Patient, point_table
from cds_service.assessment.model import Finding, Sign
from cds_service.assessment.rules import BadRule, FindingRule, ScoreRise
from cds_service.chart.derived import series
from cds_service.chart.model import HOUR, Reading, Rejection
from cds_service.chart.snapshot import Snapshot
from cds_service.chart.value import Value, Window
from cds_service.scores.points import Column
from cds_service.scores.score import Score


class ScoreRiseCheck(Check):
    """Each input's newest result is compared with its best in the hours before that result.

    Creatinine from 0.9 to 1.3 and platelets from 240 to 140 are a point each, and so a rise of 2.
    A creatinine of 6 with no earlier result adds nothing, because it may be this patient's usual.
    """

    def __init__(
        self, finding_id: str, rule: FindingRule, when: ScoreRise, scores: Mapping[str, Score]
    ) -> None:
        super().__init__(finding_id, rule)
        _, table = point_table(scores, when.score)
        columns = table.columns
        if unknown := [input_id for input_id in when.inputs if input_id not in columns]:
            fault = f"{unknown[0]!r} is not an input of {when.score}"
            raise BadRule(fault, f"Its inputs are {', '.join(columns)}.", "inputs")
        self._when, self._columns = when, [columns[i] for i in dict.fromkeys(when.inputs)]
        self.at_bedside = all(column.input.kind == "bedside" for column in self._columns)

    def needs(self) -> Iterator[tuple[str, Window]]:
        return ((c.input.id, Window(hours=2 * self._when.hours)) for c in self._columns)

    def find(self, patient: Patient) -> Finding | None:
        rises = [
            rise
            for column in self._columns
            if column.input.id not in patient.ignored
            if (rise := self._rise(patient.snapshot, column))
        ]
        if sum(points for points, _ in rises) < self._when.points:
            return None
        return self.finding([sign for _, sign in rises], patient.snapshot.chart.inputs)

    def gaps(self, patient: Patient) -> Iterator[tuple[str, Rejection]]:
        """A rise takes two results: an unread one after any, or before one that scores."""
        snapshot = patient.snapshot
        for column in self._columns:
            input_id = column.input.id
            value, options = column.judge(snapshot, NEWEST) or (None, ())
            if input_id in patient.ignored or value is None:
                continue
            since = snapshot.at - self._when.hours * HOUR - snapshot.policy.lab
            if value.gap and series(snapshot, input_id, since, snapshot.until):
                yield input_id, value.gap
            elif value.reading and min(options)[0]:
                before = value.reading.time - self._when.hours * HOUR, value.reading.time
                if gap := snapshot.unreadable.find(frozenset({input_id}), *before):
                    yield input_id, gap

    def _rise(self, snapshot: Snapshot, column: Column) -> tuple[int, Sign] | None:
        judged = column.judge(snapshot, NEWEST)
        if judged is None or (newest := judged[0].reading) is None or not min(judged[1])[0]:
            return None

        def points(reading: Reading) -> int:
            return max(column.options(Value(reading.input, reading.low, reading.high, reading)))[0]

        since = newest.time - self._when.hours * HOUR
        earlier = series(snapshot, column.input.id, since, newest.time - 1)
        normal = next((reading for reading in reversed(earlier) if not points(reading)), None)
        best = normal or min(reversed(earlier), key=points, default=None)
        rise = min(judged[1])[0] - points(best) if best else 0
        return (rise, Sign(newest, best)) if rise > 0 else None
