"""A finding on a rise in one input, as KDIGO defines acute kidney injury.

Points cannot show this: SOFA gives 3 for a creatinine of 3.6 mg/dL, and only 4 for one of 9.
"""

from collections.abc import Iterator

from cds_service.assessment.findings.check import NEWEST, Check, Patient
from cds_service.assessment.findings.readings import make_tests
from cds_service.assessment.model import Finding, Sign
from cds_service.assessment.rules import BadRule, FindingRule, ReadingRise, Rise
from cds_service.chart import lookup
from cds_service.chart.derived import series
from cds_service.chart.model import DAY, HOUR, Inputs, Reading, Rejection
from cds_service.chart.snapshot import Snapshot
from cds_service.chart.value import Window

DECIMALS = 2
"""So that 4.0 is 0.3 above 3.7, and 353.6 µmol/L is 4 mg/dL, despite binary fractions."""


class ReadingRiseCheck(Check):
    """The newest reading is compared with the lowest of the hours before it.

    Searches reach back a day beyond the rule's longest `hours`, and no older reading counts. So a
    rise is shown for at least a day, even if it began at the very start of those hours.
    """

    def __init__(self, finding_id: str, rule: FindingRule, when: ReadingRise, inputs: Inputs):
        super().__init__(finding_id, rule)
        make_tests({when.input: ()}, inputs, "input")  # Raises BadRule if it is not a reading.
        if inputs[when.input].levels:
            raise BadRule(f"{when.input} is not a number", "Use `kind: reading`.", "input")
        self._input, self._rises = when.input, when.any_of
        self._hours = max(rise.hours for rise in when.any_of)
        self._least = min(rise.to for rise in when.any_of)
        self.at_bedside = inputs[when.input].kind == "bedside"

    def needs(self) -> Iterator[tuple[str, Window]]:
        yield self._input, Window(hours=self._hours)

    def find(self, patient: Patient) -> Finding | None:
        snapshot = patient.snapshot
        newest = None if self._input in patient.ignored else self._newest_if_high(snapshot)
        if newest is None:
            return None
        for rise in self._rises:
            since = max(newest.time - rise.hours * HOUR, snapshot.at - self._hours * HOUR - DAY)
            earlier = series(snapshot, self._input, since, newest.time - 1)
            lowest = min(reversed(earlier), key=lambda reading: reading.high, default=None)
            if lowest and _has_risen(rise, lowest.high, newest.low):
                return self.finding([Sign(newest, lowest, False)], snapshot.chart.inputs)
        return None

    def gaps(self, patient: Patient) -> Iterator[tuple[str, Rejection]]:
        """A rise takes two results: an unread one after any, or before a high one."""
        if self._input in patient.ignored:
            return
        snapshot = patient.snapshot
        since = snapshot.at - self._hours * HOUR
        gap = next((value.gap for value in lookup.values(snapshot, self._input, NEWEST)), None)
        if not (gap and series(snapshot, self._input, since, snapshot.until)):
            if (newest := self._newest_if_high(snapshot)) is None:
                return
            gap = snapshot.unreadable.find(frozenset({self._input}), since, newest.time)
        if gap:
            yield self._input, gap

    def _newest_if_high(self, snapshot: Snapshot) -> Reading | None:
        newest = None
        for value in lookup.values(snapshot, self._input, NEWEST):
            is_high = value.reading and round(value.low, DECIMALS) >= self._least
            if is_high and (newest is None or value.low > newest.low):
                newest = value.reading
        return newest


def _has_risen(rise: Rise, before: float, now: float) -> bool:
    least = max(rise.to, before + rise.by, before * rise.times)
    return now > before and round(now - least, DECIMALS) >= 0
