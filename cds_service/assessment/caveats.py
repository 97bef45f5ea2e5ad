"""When a score must not be called low, although its points are.

A patient on 15 L/min of oxygen can score a NEWS2 of 2. The points are still shown, but the tier and
its event rate are withheld everywhere, and the caveat says why.
"""

from collections.abc import Sequence

from msgspec.structs import replace

from cds_service.assessment.findings.check import Patient
from cds_service.assessment.findings.oxygen import on_usual_support
from cds_service.assessment.findings.unread import ONLY_COVID, could_have_warned
from cds_service.assessment.model import Assessment, Finding
from cds_service.assessment.rules import URGENCY
from cds_service.chart.oxygen import CANNULA_LIMIT, was_escalated
from cds_service.chart.snapshot import Snapshot
from cds_service.scores.result import Result

PARTLY_READ = "part of the chart could not be read"
_SHOW_HIGH_OXYGEN = frozenset({"oxygen_support", "oxygen_flow"})
_BY_KIND = {
    "high-oxygen": "oxygen need is high",
    "rising-oxygen": "oxygen need is rising",
    "score-outside-hospital": "several vital signs are abnormal",
    "overdue": "the last observations were alarming, and are overdue",
}


def with_caveats(
    patient: Patient, results: Sequence[Result], findings: Sequence[Finding]
) -> tuple[Result, ...]:
    """The same results, with a caveat on each that is not raised and should not reassure.

    A patient with a systolic pressure of 62 and nothing else wrong has a qSOFA of 1, which is its
    low tier. It gets the caveat "a vital sign is dangerous". Their NEWS2 of 3 is raised, so it gets
    none.
    """
    general = _about_the_patient(patient, findings)
    worsening = _worsening(results)
    judged = []
    for result in results:
        if not result.raised and (
            caveat := _caveat(patient.snapshot, result, general, worsening, results, findings)
        ):
            result = replace(result, caveat=caveat)
        judged.append(result)
    return tuple(judged)


def caveat_if_lowered(snapshot: Snapshot, assessment: Assessment, result: Result) -> str | None:
    """What would withhold this score's low tier if its own readings were better, findings aside.

    A raised result has no caveat, but someone who asks "what if" can make it a low one.
    """
    others = [each for each in assessment.results if each is not result]
    general = _about_the_patient(Patient(snapshot, {each.id for each in assessment.context}), ())
    return _caveat(snapshot, result, general, _worsening(others), others, assessment.findings)


def _worsening(results: Sequence[Result]) -> int:
    """The urgency of the most urgent deterioration score."""
    return max((URGENCY[r.indicator] for r in results if _topic(r) == "deterioration"), default=0)


def _caveat(
    snapshot: Snapshot,
    result: Result,
    about_the_patient: str | None,
    worsening: int,
    results: Sequence[Result],
    findings: Sequence[Finding],
) -> str | None:
    """The first reason not to call this result low, or None if there is none.

    `worsening` is the urgency of the most urgent deterioration score. If NEWS2 is 7, which is
    `critical`, a low mortality score is withheld because "deterioration risk is raised now".
    """
    if not _states_a_risk(result):
        return None
    # A triage score can send a patient home, so less is needed to doubt it.
    outranking = URGENCY["warning" if _topic(result) == "triage" else "critical"]
    return (
        _outside_its_study(snapshot, result)
        or about_the_patient
        or ("deterioration risk is raised now" if worsening >= outranking else None)
        or _about_the_record(snapshot, result)
        or _about_other_gaps(snapshot, results, findings, outranking)
    )


def may_be_withheld(result: Result) -> bool:
    """Whether anything else about the patient could change how this result is reported."""
    return not result.raised and _states_a_risk(result)


def _states_a_risk(result: Result) -> bool:
    rates = result.definition.rates
    return bool(result.tiers or (rates and rates.by_score))


def _topic(result: Result) -> str | None:
    return result.definition.card.topic if result.definition.card else None


def _outside_its_study(snapshot: Snapshot, result: Result) -> str | None:
    """The qCSI paper left out patients who had needed high oxygen, even if they were weaned."""
    if (
        snapshot.stay.arrival is None
        or "escalated-oxygen" not in result.definition.population.excludes
    ):
        return None
    if was_escalated(snapshot.chart, snapshot.stay_start, snapshot.until):
        return f"needed more than {CANNULA_LIMIT} L/min earlier in this stay"
    if snapshot.unreadable.find(_SHOW_HIGH_OXYGEN, snapshot.stay_start, snapshot.until):
        return "oxygen support in this stay could not be read"
    return None


def _about_the_patient(patient: Patient, findings: Sequence[Finding]) -> str | None:
    """A reason that holds for every score: a warning or critical finding, or high oxygen.

    A patient last charted on 10 L/min, 14 hours ago, has no fresh flow, but is still not low risk.
    """
    for finding in findings:
        if finding.indicator != "info" and finding.kind != "unread":
            what = "a vital sign" if finding.at_bedside else "a laboratory result"
            return _BY_KIND.get(finding.kind, f"{what} is dangerous")
    # These hold even at a site that has switched the finding off.
    snapshot = patient.snapshot
    if snapshot.oxygen.escalated:
        return None if on_usual_support(patient) else _BY_KIND["high-oxygen"]
    usual = "usual-cpap" in patient.context or "long-term-ventilator" in patient.context
    if snapshot.last_oxygen.escalated and not usual:
        return "oxygen need was high when last charted"
    return None


def _about_the_record(snapshot: Snapshot, result: Result) -> str | None:
    """A reason that lies in what we could not read of this score's own inputs, or of the stay.

    If the search for encounters failed, the readings that we take for the first may not be.
    """
    gaps = snapshot.chart.failures
    if snapshot.stay.setting == "unknown":
        return "the care setting is unknown"
    from_arrival = result.definition.on_admission or result.definition.population.hours_from_arrival
    if "encounter" in gaps or (from_arrival and snapshot.unread_encounter):
        return "the stay may have begun earlier"
    if gaps and any(value.unread or "diagnoses" in value.missing for value in result.values):
        return PARTLY_READ
    inputs = snapshot.chart.inputs
    if snapshot.unreadable and (widening := result.widening_gaps):
        input_id, entry = widening[0]
        if entry.undecided:
            return f"the chart has {entry.reason}"
        return f"{inputs[input_id].name} could not be read"
    # A result that a search by date cannot find may be the newest, and the worst.
    if "undated" in gaps or (
        "undated_lab" in gaps and any(inputs[value.input].kind == "lab" for value in result.values)
    ):
        return "results with no date could not be read"
    return None


def _about_other_gaps(
    snapshot: Snapshot, results: Sequence[Result], findings: Sequence[Finding], outranking: int
) -> str | None:
    """What went unread may be a finding, or a raised score, that would have withheld this tier."""
    if not snapshot.unreadable:
        return None
    if unread := [f.text for f in findings if f.kind == "unread" and f.text != ONLY_COVID]:
        return unread[0]
    worsening = (result for result in results if _topic(result) == "deterioration")
    return PARTLY_READ if any(could_have_warned(r, outranking) for r in worsening) else None
