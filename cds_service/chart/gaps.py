"""Whatever we receive and cannot use is a gap, and a gap widens every result that it could change.

A gap holds the inputs or diagnosis groups that the thing might have been, and the time that it
might have had. A temperature of "103.1 °C" at 11:50 is a gap in temperature at 11:50. A ventilation
Procedure with no date is a gap in oxygen support at any time. The readers in from_fhir/ only say
what was set aside. Whatever looks for a value then asks one question of `Gaps`: could something
unread have been one of these inputs, between these times?
"""

from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterable, Sequence
from functools import partial
from itertools import accumulate, chain
from math import inf

from cds_service.chart.episodes import settled_by_test
from cds_service.chart.model import Chart, Gap, Reading, Rejection
from cds_service.pacing import paced

ANY_TIME = (-inf, inf)
SETTING = frozenset({"setting"})
"""What an Encounter might have told us."""
ARRIVAL = frozenset({"arrival"})
"""All that an Encounter that is over, and has no dates, might have: when this stay began."""
_Entry = tuple[Gap, Rejection]
_Index = tuple[list[float], list[_Entry], list[_Entry]]
"""Each gap's start, and two lists of the gap that ends last of those begun by then. The first
prefers gaps that stand, and the second those that were disproved."""


class Gaps:
    """The rejections that are gaps, indexed so that a question costs one bisection."""

    def __init__(self, rejected: Iterable[Rejection]) -> None:
        gaps = [(rejection.gap, rejection) for rejection in rejected if rejection.gap]
        self._gaps = sorted(gaps, key=lambda each: each[0].start)
        self._places: defaultdict[frozenset[str], list[int]] = defaultdict(list)
        """Where in that list are the gaps in each set of inputs. There are few different sets."""
        for place, (gap, _) in paced(enumerate(self._gaps)):
            self._places[gap.inputs].append(place)
        self.inputs = frozenset[str]().union(*self._places)
        """All that have a gap at some time."""
        self._indexes: dict[frozenset[str], _Index] = {}

    def __bool__(self) -> bool:
        return bool(self._gaps)

    def find(self, inputs: frozenset[str], start: float, end: float) -> Rejection | None:
        """The latest gap that might have been one of these inputs between these times."""
        if self.inputs.isdisjoint(inputs):
            return None
        starts, standing, disproved = self._indexes.get(inputs) or self._index(inputs)
        begun = bisect_right(starts, end)
        if not begun:
            return None
        for gap, rejection in (standing[begun - 1], disproved[begun - 1]):
            if gap.end >= (end if gap.disproved else start):
                return rejection
        return None

    def starts(self, input_id: str) -> Sequence[float]:
        """Of the gaps in this input, oldest first."""
        if input_id not in self.inputs:
            return ()
        inputs = frozenset({input_id})
        return (self._indexes.get(inputs) or self._index(inputs))[0]

    def _index(self, inputs: frozenset[str]) -> _Index:
        lists = (places for each, places in self._places.items() if not inputs.isdisjoint(each))
        own = [self._gaps[place] for place in sorted(chain.from_iterable(lists))]
        standing = disproved = list(accumulate(own, partial(_later, False)))
        if any(gap.disproved for gap, _ in own):
            disproved = list(accumulate(own, partial(_later, True)))
        self._indexes[inputs] = [gap.start for gap, _ in own], standing, disproved
        return self._indexes[inputs]


def _later(disproved: bool, first: _Entry, second: _Entry) -> _Entry:
    """The one that ends later or, if only one is of the kind asked for, that one."""
    if first[0].disproved != second[0].disproved:
        return first if first[0].disproved == disproved else second
    return first if first[0].end > second[0].end else second


def gaps_of(chart: Chart) -> Gaps:
    """Tests settle a gap here, and not as the chart is read, because a replay withholds each result
    until it was issued."""

    def gaps_after_tests(rejected: list[Rejection], tests: list[Reading]) -> Gaps:
        if negative := [test.time for test in tests if test.high == 0]:
            rejected = [
                settled_by_test(each, negative, chart.test_fresh_for) for each in paced(rejected)
            ]
        return Gaps(rejected)

    tests = chart.readings.get("sars_cov_2_test", [])
    return chart.indexed(gaps_after_tests, chart.rejected, tests)
