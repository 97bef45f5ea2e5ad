"""What the chart says about the patient that changes the meaning of their readings."""

from collections.abc import Iterable, Iterator, Mapping
from math import inf

from cds_service.assessment.model import Context
from cds_service.assessment.rules import ContextId, ContextRule
from cds_service.chart.inputs.mentation import SCALES
from cds_service.chart.model import CLOCK_SKEW, DAY, Diagnosis, by_time
from cds_service.chart.oxygen import AIR_FIO2
from cds_service.chart.phrases import describe
from cds_service.chart.snapshot import Snapshot

ContextRules = Mapping[ContextId, ContextRule]
SCALE_NOT_CHOSEN = "spo2-scale-not-chosen"
FULL_CODE, DNR, COMFORT_CARE = range(3)
"""The levels of the input `code_status`."""


def find_context(snapshot: Snapshot, rules: ContextRules) -> dict[str, Context]:
    """The context that applies now, by id. `rules` holds only what the site has enabled."""
    wanted = frozenset(group for rule in rules.values() for group in rule.diagnoses)
    conditions = _standing(snapshot, snapshot.chart.diagnoses, wanted)
    procedures = _standing(snapshot, snapshot.chart.care, wanted)
    found = [
        *_from_diagnoses(snapshot, rules, conditions, procedures),
        *_goals_of_care(snapshot, rules, conditions + procedures),
        *_usual(snapshot, rules),
    ]
    if snapshot.on_scale_2:
        found.append(Context("spo2-scale-2", "SpO2 scale 2", snapshot.spo2_scale))
    if "pregnancy" in snapshot.episodes:
        found.append(Context("pregnancy", "current or recent pregnancy"))
    return {each.id: each for each in found}


def _usual(snapshot: Snapshot, rules: ContextRules) -> Iterator[Context]:
    """What a clinician has said is normal for this patient."""
    usual, inputs = snapshot.chart.usual, snapshot.chart.inputs
    if "usual-oxygen" in rules and (flow := usual.get("oxygen_flow")):
        yield Context("usual-oxygen", f"usual {describe(flow, inputs)}", flow)
    if "usual-mentation" in rules and (said := [usual[s] for s in SCALES if s in usual]):
        names = " and ".join(describe(reading, inputs) for reading in said)
        yield Context("usual-mentation", f"usual {names}", max(said, key=by_time))


def _standing(
    snapshot: Snapshot, entries: Iterable[Diagnosis], groups: frozenset[str]
) -> list[Diagnosis]:
    """The diagnoses in these groups that are confirmed and have not resolved."""
    return [
        each
        for each in entries
        if each.groups and not groups.isdisjoint(each.groups)
        if each.confirmed and each.known <= snapshot.until
        if each.resolved is None or each.resolved > snapshot.until
    ]


def _matching(
    rule: ContextRule | None, entries: Iterable[Diagnosis], since: float | None = None
) -> list[Diagnosis]:
    return [
        each
        for each in entries
        if rule and each.groups and not each.groups.isdisjoint(rule.diagnoses)
        if since is None or (each.dated and each.dated[1] >= since)
    ]


def _from_diagnoses(
    snapshot: Snapshot,
    rules: ContextRules,
    conditions: list[Diagnosis],
    procedures: list[Diagnosis],
) -> Iterator[Context]:
    if not (conditions or procedures):
        return
    if _matching(rules.get("spo2-scale-2"), conditions) and snapshot.spo2_scale is None:
        yield Context(SCALE_NOT_CHOSEN, "hypercapnic failure, with no SpO2 scale chosen")
    if _matching(rules.get("usual-cpap"), conditions) and _on_cpap_alone(snapshot):
        yield Context("usual-cpap", "usual CPAP for sleep apnoea")
    if _matching(rules.get("long-term-ventilator"), conditions):
        yield Context("long-term-ventilator", "long-term ventilator")
    if rule := rules.get("dialysis"):
        lately = snapshot.at - rule.days * DAY
        if _matching(rule, conditions) or _matching(rule, procedures, lately):
            yield Context("dialysis", "dialysis")


def _on_cpap_alone(snapshot: Snapshot) -> bool:
    """Whether the last support charted is CPAP, with no oxygen added to it."""
    support = snapshot.last_oxygen.support
    if support is None or support.answer != "cpap":
        return False
    oldest = min(support.time, snapshot.at) - snapshot.policy.bedside
    return not any(
        reading.high > on_air
        for input_id, on_air in (("oxygen_flow", 0), ("fio2", AIR_FIO2))
        for reading in snapshot.chart.newest(input_id, snapshot.until, oldest)
    )


def _goals_of_care(
    snapshot: Snapshot, rules: ContextRules, entries: list[Diagnosis]
) -> Iterator[Context]:
    """Comfort care must be dated in this stay, and a later code status has the last word.

    A patient who was made comfort care on Monday and "full code" on Tuesday is alerted on again.
    """
    chart, arrival = snapshot.chart, snapshot.arrival
    start = max(snapshot.stay_start, arrival - DAY)
    if not snapshot.stay.may_be_in_hospital:
        former = snapshot.former_stay_start
        start, arrival = min(start, former), min(arrival, former + CLOCK_SKEW)
    tied = chart.newest("code_status", snapshot.until, start)
    if not (tied or entries):
        return
    status = min(tied, key=lambda reading: reading.low, default=None)
    coded = _matching(rules.get("comfort-care"), entries, arrival)
    # A code dated only "2025" is not known to be of this stay.
    coded_at = max((e.dated[0] for e in coded if e.dated and e.dated[0] >= start), default=-inf)
    if "comfort-care" in rules and status and status.low == COMFORT_CARE:
        yield Context("comfort-care", "comfort care", status)
    elif coded_at > (status.time if status else -inf):
        yield Context("comfort-care", "comfort care")
    elif rule := rules.get("care-limits"):
        groups = {group for each in _matching(rule, entries) for group in each.groups or ()}
        if status:
            groups = groups | {"dnr"} if status.low == DNR else groups - {"dnr"}
        if names := [chart.inputs[group].name for group in rule.diagnoses if group in groups]:
            yield Context("care-limits", " and ".join(names))
