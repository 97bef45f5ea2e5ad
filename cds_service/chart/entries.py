"""What clinicians have entered in the app, laid over the chart.

An answer, such as "Alert" at 09:40, becomes a reading like any other: it goes stale, and a newer
one replaces it. Context, such as comfort care, counts only in the stay in which it was entered.
"""

from collections.abc import Iterable

from msgspec import Struct
from msgspec.structs import replace

from cds_service.chart.model import CLOCK_SKEW, Chart, Inputs, Reading, by_time
from cds_service.chart.stay import Stay

USUAL = {"usual_oxygen_flow": "oxygen_flow", "usual_gcs": "gcs", "usual_acvpu": "acvpu"}
"""What is normal for this patient, and the input that it is a value of."""
CONTEXT = frozenset({"spo2_scale", "code_status", *USUAL})
_SAME_SETTING = {"usual_acvpu": "usual_gcs"}
ENTERED = "entered"
"""Its key in a chart's `gaps`, beside those of the parts that come from the EHR."""
ENTERED_NAME = "answers from the app"


class Entry(Struct, frozen=True):
    id: str
    input: str
    value: str
    """The name of a level, or a number in the input's canonical unit."""
    time: float
    """Its place in the chart. In a live chart, that is when it was entered."""
    entered: float
    user_id: str
    user_name: str
    patient_id: str = ""
    """The id under which it was entered."""
    merged_with: str = ""
    """The ids, apart by spaces, of the records that were then merged with that one."""

    @property
    def setting(self) -> str:
        """Context replaces earlier context of the same setting. Usual mentation is one setting,
        on either scale: an old "usual GCS 8" must not outlive a new "usually confused"."""
        return _SAME_SETTING.get(self.input, self.input)

    def reading(self, inputs: Inputs) -> Reading:
        input_ = inputs[USUAL.get(self.input, self.input)]
        answer = self.value if input_.levels else None
        low, high = input_.bounds(self.value)
        source = f"({self.user_name}, in the app)"
        return Reading(
            input_.id, self.time, low, high, source, answer, answer=answer, author=self.user_name
        )


def in_force(chart: Chart, entries: Iterable[Entry], stay: Stay) -> list[Entry]:
    """The answers, and this stay's newest context. `entries` are in the order entered."""
    kept: dict[tuple[str, float | None], Entry] = {}
    for entry in entries:
        if entry.input not in CONTEXT:
            kept[entry.input, entry.time] = entry
        elif _is_of_this_stay(chart, entry, stay):
            kept[entry.setting, None] = entry
    return list(kept.values())


def _is_of_this_stay(chart: Chart, context: Entry, stay: Stay) -> bool:
    """Whether context was entered in this stay. If the stay's start is unknown, none was.

    A second ward encounter beside one that was never closed counts as the same stay, but it may be
    a readmission. Comfort care silences every alarm, so it must then be set again.
    """
    entered = context.time + CLOCK_SKEW
    if stay.arrival is None or entered < stay.arrival:
        return False
    if context.input != "code_status":
        return True
    wards = [(v, v.start) for v in chart.visits if v.setting == "inpatient" and v.start]
    left_open = any(v.end is None and stay.arrival <= start <= entered for v, start in wards)
    began_since = any(v.id == stay.encounter_id and start > entered for v, start in wards)
    return not (left_open and began_since)


def with_entries(chart: Chart, entries: Iterable[Entry], stay: Stay) -> Chart:
    readings, usual = dict(chart.readings), {}
    for entry in in_force(chart, entries, stay):
        reading = entry.reading(chart.inputs)
        if entry.input in USUAL:
            usual[reading.input] = reading
        else:
            readings[entry.input] = sorted([*readings.get(entry.input, ()), reading], key=by_time)
    return replace(chart, readings=readings, usual=usual)


def with_entries_unread(chart: Chart, why: str = "the service's database is down") -> Chart:
    """The chart with a gap for the app's entries.

    A clinician may have answered "Unresponsive", so not knowing is a gap like any other.
    """
    return replace(chart, gaps=chart.gaps | {ENTERED: why})
