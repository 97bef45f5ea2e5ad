"""When things change in one chart, worked out once for all the scores that follow its course."""

from collections import defaultdict
from collections.abc import Iterator
from math import inf

from propcache.api import cached_property

from cds_service.chart.model import CLOCK_SKEW, DAY, Chart

Values = tuple[object, ...]
"""All that bears on the points of one input's newest readings."""
Steps = tuple[list[float], list[tuple[float, Values]]]
_UNREAD = ("unread",)


class Timelines:
    def __init__(self, chart: Chart) -> None:
        # Not the chart itself, which holds this object: a cycle would keep both from being freed.
        self._readings, self._rejected = chart.readings, chart.rejected
        self.changes = set(_changes(chart))
        """The instants at which the setting, the illnesses or a pregnancy can change."""
        self._newest: dict[str, Steps] = {}

    def newest(self, input_id: str) -> Steps:
        """The instants at which the input's newest value can change, and the steps around them.

        Each step has the time and the values of the newest readings. A pulse of 80 at 09:00 and an
        unreadable one at 10:00 make three: nothing, 80, and then 80 marked as unread.
        """
        if input_id not in self._newest:
            self._newest[input_id] = self._steps(input_id)
        return self._newest[input_id]

    def _steps(self, input_id: str) -> Steps:
        values: dict[float, Values] = {}
        for each in self._readings[input_id]:
            value = each.low, each.high, each.answer, each.sent
            values[each.time] = values[each.time] + value if each.time in values else value
        steps: list[tuple[float, Values]] = [(-inf, ())]
        if not (gaps := self._gap_ends.get(input_id)):
            return list(values), [*steps, *values.items()]
        starts, (charted, newest), unread_until = sorted({*values, *gaps}), steps[0], -inf
        for start in starts:
            if start in values:
                charted, newest = start, values[start]
            if start in gaps and gaps[start] > unread_until:
                unread_until = gaps[start]
            steps.append((charted, newest + _UNREAD if unread_until >= charted else newest))
        return starts, steps

    @cached_property
    def _gap_ends(self) -> dict[str, dict[float, float]]:
        """For each input, when its gaps begin, and the latest end of those that begin then."""
        ends: defaultdict[str, dict[float, float]] = defaultdict(dict)
        for gap in (rejection.gap for rejection in self._rejected if rejection.gap):
            for input_id in gap.inputs:
                if gap.end > ends[input_id].get(gap.start, -inf):
                    ends[input_id][gap.start] = gap.end
        return ends


def timelines_of(chart: Chart) -> Timelines:
    def timelines(_: object) -> Timelines:
        return Timelines(chart)

    return chart.indexed(timelines, chart.rejected)


def _changes(chart: Chart) -> Iterator[float]:
    for visit in chart.visits:
        start, end = visit.start or -inf, inf if visit.end is None else visit.end
        yield from (start - CLOCK_SKEW, start, start + DAY, end, end + 0.001)
    for each in (*chart.diagnoses, *chart.care):
        yield from (each.known, each.resolved or -inf, *(each.dated or ()))
    for input_id, readings in chart.readings.items():
        if chart.inputs[input_id].kind in ("test", "body"):
            yield from (reading.time for reading in readings)
