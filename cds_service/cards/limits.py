"""The limits that a card states: the context that it took into account, and what it could not see.

Each public function gives several wordings of one paragraph, the fullest first. detail.py picks
the fullest that fits. `values` are those behind all of the alert's results.
"""

from collections import defaultdict
from collections.abc import Sequence
from itertools import islice

from cds_service.assessment.context import SCALE_NOT_CHOSEN
from cds_service.assessment.model import Alert, Assessment
from cds_service.cards.markdown import as_text, quoted
from cds_service.cards.missing import open_diagnosis
from cds_service.chart.entries import ENTERED, ENTERED_NAME
from cds_service.chart.from_fhir.conditions import UNCLASSIFIED
from cds_service.chart.from_fhir.unpaged import UNPAGED
from cds_service.chart.live import TOO_FAR_AHEAD
from cds_service.chart.model import Rejection
from cds_service.chart.phrases import ago, alternatives, capital, describe, duration, listing, span
from cds_service.chart.policy import ASSUMPTIONS
from cds_service.chart.sources import replaced_by
from cds_service.chart.value import Value
from cds_service.fhir.parts import PARTS, UNDATED
from cds_service.pacing import paced
from cds_service.scores.result import Result

_ALWAYS_MATTER = {"bedside", "test", "diagnosis", "encounter", "procedure", "survey", UNDATED}
_ALWAYS_RELEVANT = frozenset({"sars_cov_2_test", "covid_19", "setting"})
_KINDS_OF_ENTRY = {
    "Condition": "a diagnosis",
    "Encounter": "an encounter",
    "Procedure": "a procedure",
    "MedicationAdministration": "an infusion",
    "DiagnosticReport": "a report",
    UNPAGED: "earlier vital signs",
}
LONGEST_QUOTE = 50
_MOST_ALTERNATIVES, _MOST_QUOTED = 8, 3
_GOALS = ("comfort-care", "care-limits")


def context(
    alert: Alert, values: Sequence[Value], on_card: Sequence[Result], assessment: Assessment
) -> list[str]:
    assumed = sorted({ASSUMPTIONS[value.assumed] for value in values if value.assumed})
    if not (assessment.context or assessment.ahead or assumed):
        return []
    names, sentences = [], []
    scored = {v.input for r in on_card for line in r.lines if line.low > 0 for v in line.values}
    for each in assessment.context:
        if each.id == "dialysis" and "bun" in scored:
            sentences.append("Urea points reflect dialysis.")
        elif each.id == SCALE_NOT_CHOSEN:
            sentences += (_both_scales(result) for result in alert.results if result.other_scale)
        elif alert.topic != "mortality" or each.id in _GOALS:
            author = each.reading and each.reading.author
            names.append(f"{each.name}, set by {_name(author)}" if author else each.name)
    if names:
        sentences.insert(0, f"Context: {'; '.join(names)}.")
    if assessment.ahead and alert.topic != "mortality":
        sentences.append(
            f"Readings are timed up to {duration(assessment.ahead)} ahead: check the clock."
        )
    said = " ".join(sentences)
    briefly = [f"Context: {names[0]}{' and more' * (len(names) > 1)}."] if names else sentences[:1]
    if not assumed:
        return [said, *briefly]
    return [
        f"{said} Assumed: {'; '.join(assumed)}.".lstrip(),
        " ".join([*briefly, "Assumed normal where uncharted."]),
    ]


def entered(alert: Alert, values: Sequence[Value], assessment: Assessment) -> list[str]:
    """Answers that clinicians gave in the app, even those that score nothing."""
    behind = [value.reading for value in values if value.reading]
    behind += [sign.reading for finding in alert.findings for sign in finding.signs]
    by_author: defaultdict[str, dict[str, None]] = defaultdict(dict)
    for reading in [each for r in behind if r.author or r.parts for each in r.charted()]:
        if reading.author:
            by_author[reading.author][describe(reading, assessment.inputs)] = None
    if not by_author:
        return []
    said = (f"{listing(list(texts))} entered by {_name(who)}" for who, texts in by_author.items())
    return [capital("; ".join(said)) + ".", "Some readings were entered by a clinician."]


def _name(author: str) -> str:
    return as_text(" ".join(author.split()[:4]))


def _both_scales(result: Result) -> str:
    assert result.other_scale
    totals = [span(result.min, result.max), span(*result.other_scale)]
    first, second = totals if result.spo2_scale == 1 else totals[::-1]
    name = result.definition.name
    both = f"{first} on scale 1, {second} on scale 2"
    return f"Hypercapnic failure, and no SpO2 scale chosen: {name} is {both}."


def unread(values: Sequence[Value], assessment: Assessment) -> list[str]:
    """Names the failed searches that bear on this card, and says if the setting is unknown."""
    setting = ["The care setting is unknown."] if assessment.stay.setting == "unknown" else []
    if not assessment.gaps:
        return setting
    inputs = assessment.inputs
    kinds = _ALWAYS_MATTER | {inputs[v.input].kind for v in values}
    failed: defaultdict[str, list[str]] = defaultdict(list)
    for part, reason in assessment.gaps.items():
        if part == ENTERED:
            failed[reason].append(ENTERED_NAME)
        elif part.removesuffix("_text").removeprefix("undated_") in kinds:
            failed[reason].append(PARTS[part].name)
    if not failed:
        return setting
    every = [name for names in failed.values() for name in names]
    why = [f"**Could not read** {listing(names)}: {reason}." for reason, names in failed.items()]
    return [
        " ".join(why + setting),
        f"**Could not read** {listing(every)}.",
        f"**Could not read** {every[0]}{' and more' * (len(every) > 1)}.",
    ]


def undecided(results: Sequence[Result]) -> list[str]:
    """The first diagnosis that widens one of these results by leaving a question open."""
    for result in results:
        if (found := open_diagnosis(result)) and found.undecided:
            name = result.definition.name
            return [
                f"{name} depends on {_open_question(found)}.",
                f"{name} depends on {quoted(found.detail or '', 30)}.",
            ]
    return []


def _open_question(diagnosis: Rejection) -> str:
    return f"{quoted(diagnosis.detail or '', LONGEST_QUOTE)}, {diagnosis.reason}"


def not_used(values: Sequence[Value], assessment: Assessment) -> list[str]:
    """A few rejected entries, and counts of what else was passed over."""
    if not (assessment.rejected or assessment.unclassified):
        return []
    used = {value.input for value in values}
    quoted_entries = _to_quote(values, used, assessment.recently_rejected)
    sentences = [_not_used(each, assessment) for each in quoted_entries]
    named = sum(each.reason == UNCLASSIFIED for each in quoted_entries)
    if count := len([r for r in assessment.rejected if r.malformed]):
        sentences.append(
            f"{count} malformed {'entry was' if count == 1 else 'entries were'} skipped."
        )
    if "diagnoses" in used and (count := assessment.unclassified) > named:
        sentences.append(
            f"{count} {'diagnosis' if count == 1 else 'diagnoses'} could not be classified."
        )
    briefly = ["Some entries could not be used."] if sentences else []
    shorter = [" ".join(sentences[:2])] if len(sentences) > 2 else []
    return [capital(" ".join(sentences)), *shorter, *sentences[:1], *briefly, ""]


def _to_quote(
    values: Sequence[Value], used: set[str], rejected: Sequence[Rejection]
) -> list[Rejection]:
    """The first that bears on this card, and then those with a value that may be another input."""
    if not rejected:
        return []
    relevant = _ALWAYS_RELEVANT.union(*map(replaced_by, used))
    felt = {value.gap for value in values}
    bearing = (
        r
        for r in paced(rejected)
        if (r in felt or not used or r.input in relevant) and (r.detail or r.gap)
        if not r.undecided or r.input == "covid_19"  # `undecided` names the others that matter.
    )
    chosen = list(islice(bearing, 1))
    for r in bearing:
        hides = r.gap.inputs if r.gap else frozenset()
        is_new = all(hides.isdisjoint(each.gap.inputs) for each in chosen if each.gap)
        if r.detail and hides and is_new and r.reason != UNCLASSIFIED:
            chosen.append(r)
            if len(chosen) == _MOST_QUOTED:
                break
    return chosen


def _not_used(rejection: Rejection, assessment: Assessment) -> str:
    """Names one rejected entry, with what was sent, when, and why it was not used.

    A malformed entry is only called malformed, since the decoder's words are no use at the bedside.
    """
    if rejection.undecided:
        return f"The chart has {_open_question(rejection)}."
    name = _KINDS_OF_ENTRY.get(rejection.source.partition("/")[0], "an entry")
    if rejection.input == "oxygen_support" and name == "a procedure":
        name = "a ventilation or oxygen procedure"
    elif rejection.input and name not in ("a diagnosis", "an encounter", "a procedure"):
        name = assessment.inputs[rejection.input].name
    sent = f" {quoted(rejection.detail, LONGEST_QUOTE)}" if rejection.detail else ""
    when = f", {ago(max(assessment.at - rejection.time, 0))}" if rejection.time else ""
    when = "" if rejection.reason == TOO_FAR_AHEAD else when
    may_be = _may_be(rejection, assessment) if name in ("an entry", "a diagnosis") else ""
    reason = "malformed" if rejection.malformed else rejection.reason
    return f"Not used: {name}{sent}{when}{may_be} ({reason})."


def _may_be(rejection: Rejection, assessment: Assessment) -> str:
    """Such as ", which may be SpO2 or FiO2". Nothing if it could be almost anything."""
    ids = rejection.gap.inputs if rejection.gap else frozenset()
    inputs = [each for each in assessment.inputs.values() if each.id in ids]
    if not 0 < len({each.name for each in inputs}) <= _MOST_ALTERNATIVES:
        return ""
    return f", which may be {alternatives(inputs)}"
