"""Which oxygen Procedures are running, and which have ended, at any instant.

A long stay has thousands of them and asks thousands of times, so the answer is worked out once for
each moment at which one begins or ends.
"""

from bisect import bisect_right
from collections import defaultdict
from math import inf
from typing import NamedTuple

from cds_service.chart.model import Reading
from cds_service.pacing import paced

_BEGINS, _ENDS = 0, 1


class State(NamedTuple):
    running: tuple[Reading, ...] = ()
    """At each level of support, the one that began last."""
    ended: tuple[Reading, ...] = ()
    """At each level below high-flow, the one that ended last."""
    vented_from: float = -inf
    vented_until: float = -inf
    """The last start and the last end among the spells of high-flow or more that are over."""
    changed: float = -inf
    """When this state began."""


_NOTHING = State()


class Spells:
    def __init__(self, procedures: list[Reading], high_flow: int) -> None:
        events = [(p.time, _BEGINS, n) for n, p in enumerate(procedures)]
        events += [(max(p.end, p.time), _ENDS, n) for n, p in enumerate(procedures) if p.end]
        events.sort()
        self._moments = [event[:2] for event in events]
        self._states: list[State] = []
        begun: defaultdict[tuple[float, float], list[int]] = defaultdict(list)
        ended: dict[tuple[float, float], Reading] = {}
        over, vented_from, vented_until = set[int](), -inf, -inf
        for time, event, number in paced(events):
            procedure = procedures[number]
            level = procedure.low, procedure.high
            if event == _BEGINS:
                begun[level].append(number)
            else:
                over.add(number)
                while begun[level] and begun[level][-1] in over:
                    begun[level].pop()
                if procedure.low >= high_flow:
                    vented_from, vented_until = max(vented_from, procedure.time), time
                else:
                    ended[level] = procedure
            running = tuple(procedures[numbers[-1]] for numbers in begun.values() if numbers)
            changed = time + 1 if event == _ENDS else time
            self._states.append(
                State(running, tuple(ended.values()), vented_from, vented_until, changed)
            )

    def at(self, instant: float) -> State:
        """The Procedures as they stood at this instant. One still runs at the instant of its
        end."""
        index = bisect_right(self._moments, (instant, _BEGINS))
        return self._states[index - 1] if index else _NOTHING
