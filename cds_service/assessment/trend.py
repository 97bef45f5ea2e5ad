"""How a score has moved, and whether its worst reading was borne out."""

from collections.abc import Iterator

from cds_service.assessment.model import Sign, Trend
from cds_service.chart.course import last_rounds
from cds_service.chart.derived import series
from cds_service.chart.model import DAY, HOUR
from cds_service.chart.snapshot import Snapshot
from cds_service.chart.value import Value
from cds_service.scores.points import PointScore
from cds_service.scores.result import Result
from cds_service.scores.score import Score

ROUNDS_COMPARED = 4
RECHECK_WITHIN = HOUR


def trend_of(result: Result, score: Score, snapshot: Snapshot) -> Trend | None:
    """The last different total in the day before, or else how long it has been the same.

    A total that rose only because more was charted has not risen. So an earlier round counts only
    if the same inputs were missing from it.
    """
    table = score.scale_2 if result.spo2_scale == 2 else score.model
    if not isinstance(table, PointScore) or result.definition.on_admission:
        return None
    start = max(snapshot.stay_start, snapshot.at - DAY)
    rounds = last_rounds(snapshot, table.charted_inputs, start, ROUNDS_COMPARED + 1)
    trend, missing = None, result.missing
    for then in map(snapshot.moved_to, reversed(rounds[:-1])):
        earlier = table.run(
            then.beyond_usual() if result.definition.beyond_usual_mentation else then
        )
        if earlier.missing == missing and earlier.step == result.step:
            trend = Trend(earlier.min, rounds[-1] - then.at)
            if earlier.min != result.min:
                break
    return trend


def rechecks(result: Result, score: Score, snapshot: Snapshot) -> Iterator[Sign]:
    """Each worst reading that the very next one, within the hour, did not bear out.

    qCSI counts an SpO2 of 71% even if it was 97% a minute later. The clinician should see both, so
    this yields a sign whose `reading` is the 97% and whose `before` is the 71%.
    """
    if not isinstance(score.model, PointScore):
        return
    for line in result.lines:
        if not (line.low > 0 and line.window.take.startswith("worst")):
            continue
        for worst in filter(None, (value.reading for value in line.values)):
            end = min(worst.time + RECHECK_WITHIN, snapshot.until)
            for later in series(snapshot, worst.input, worst.time + 1, end)[:1]:
                value = Value(later.input, later.low, later.high, later)
                if max(score.model.columns[worst.input].options(value))[0] < line.low:
                    yield Sign(later, worst)
