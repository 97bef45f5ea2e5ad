"""The rules of findings.yaml, checked and made ready to run."""

from collections.abc import Collection, Iterator, Mapping
from importlib.resources import files

from msgspec.structs import replace

from cds_service.assessment import rules as kinds
from cds_service.assessment.findings.check import Check, Patient, describe_signs
from cds_service.assessment.findings.outside_hospital import OutsideHospitalCheck
from cds_service.assessment.findings.overdue import OverdueCheck, charted_sources
from cds_service.assessment.findings.oxygen import HighOxygenCheck, RisingOxygenCheck
from cds_service.assessment.findings.reading_rise import ReadingRiseCheck
from cds_service.assessment.findings.readings import LimitCheck, ScoreItemCheck
from cds_service.assessment.findings.score_rise import ScoreRiseCheck
from cds_service.assessment.findings.unread import UnreadCheck
from cds_service.assessment.model import Finding
from cds_service.assessment.rules import URGENCY, BadRule, FindingRule, Rules
from cds_service.chart.model import HOUR, Inputs
from cds_service.chart.phrases import as_charted
from cds_service.chart.pregnancy import LONGEST_PREGNANCY
from cds_service.chart.value import Window
from cds_service.scores.score import Score
from fhir_mappings.hints import did_you_mean

BUILT_IN = files("cds_service.assessment") / "findings.yaml"


class Rulebook:
    def __init__(self, rules: Rules, scores: Mapping[str, Score], inputs: Inputs) -> None:
        """A rule that is wrong is left out, and listed in `faults`."""
        self.rules = rules
        self.context = {key: rule for key, rule in rules.context.items() if rule.enabled}
        self.faults = list(_unknown_inputs(rules, inputs))
        self._checks: list[Check] = []
        # An overdue rule repeats the others at an earlier time, so it is made after them.
        ordered = sorted(rules.findings.items(), key=lambda r: isinstance(r[1].when, kinds.Overdue))
        for finding_id, rule in ordered:
            try:
                check = self._make(finding_id, rule, scores, inputs)
            except BadRule as fault:
                fault.place = ("findings", finding_id, "when", *fault.place)
                self.faults.append(fault)
            else:
                self._checks += [check] if rule.enabled else []

    def needs(self) -> Iterator[tuple[str, Window]]:
        """Each input that the findings and the context read, and how far back."""
        for check in self._checks:
            yield from check.needs()
        yield from (("spo2_scale", Window()), ("code_status", Window()))
        if pregnancy := self.context.get("pregnancy"):
            window = Window(hours=LONGEST_PREGNANCY / HOUR + 24 * pregnancy.days)
            yield from (("pregnancy_status", window), ("delivery_date", window))

    def bedside_inputs(self, context: Collection[str]) -> set[frozenset[str]]:
        """Those that can be overdue in this context, in groups that replace one another."""
        return {
            charted_sources(input_id)
            for check in self._checks
            if check.at_bedside and check.rule.only_in in (None, *context)
            if not isinstance(check, OverdueCheck)
            for input_id, _ in check.needs()
        }

    def find(self, patient: Patient) -> list[Finding]:
        """The most urgent first. Each reading stands under the most urgent finding that it raises.

        A systolic pressure of 62 is an emergency reading, and is not listed again as dangerous.
        """
        checked = (check.find(patient) for check in self._checks if check.applies_to(patient))
        inputs, findings = patient.snapshot.chart.inputs, []
        named: dict[str, set[str]] = {"deterioration": set(), "triage": set()}
        if not patient.snapshot.stay.may_be_in_hospital:  # Then they all go on one card.
            named["triage"] = named["deterioration"]
        for finding in sorted(filter(None, checked), key=lambda f: -URGENCY[f.indicator]):
            if finding.total is not None:  # Its readings keep any findings of their own.
                findings.append(finding)
                continue
            taken = named[finding.topic]
            signs = tuple(s for s in finding.signs if as_charted(s.reading).input not in taken)
            if len(signs) == len(finding.signs) or finding.kind == "overdue":
                findings.append(finding)
            elif signs:
                findings.append(replace(finding, signs=signs, text=describe_signs(signs, inputs)))
            taken.update(as_charted(sign.reading).input for sign in signs)
        return findings

    def _make(
        self, finding_id: str, rule: FindingRule, scores: Mapping[str, Score], inputs: Inputs
    ) -> Check:
        match when := rule.when:
            case kinds.ReadingLimits():
                return LimitCheck(finding_id, rule, when, inputs)
            case kinds.ScoreItem():
                return ScoreItemCheck(finding_id, rule, when, scores)
            case kinds.ScoreOutsideHospital():
                return OutsideHospitalCheck(finding_id, rule, when, scores)
            case kinds.HighOxygen():
                return HighOxygenCheck(finding_id, rule, when)
            case kinds.RisingOxygen():
                return RisingOxygenCheck(finding_id, rule, when)
            case kinds.ScoreRise():
                return ScoreRiseCheck(finding_id, rule, when, scores)
            case kinds.ReadingRise():
                return ReadingRiseCheck(finding_id, rule, when, inputs)
            case kinds.Unread():
                return UnreadCheck(finding_id, rule, when, inputs, self._checks)
            case kinds.Overdue():
                # A limit may pair an observation with a result, as neutropenic fever does.
                observed = (c for c in self._checks if c.at_bedside or isinstance(c, LimitCheck))
                # The overdue rule follows the total itself. One reading of it is no alarm alone.
                single = (c for c in observed if not isinstance(c, OutsideHospitalCheck))
                bedside = [check for check in single if not check.rule.hours]
                return OverdueCheck(finding_id, rule, when, scores, bedside, inputs)


def _unknown_inputs(rules: Rules, inputs: Inputs) -> Iterator[BadRule]:
    groups = [input_.id for input_ in inputs.values() if input_.kind == "diagnosis"]
    named = [
        (i, "an input", list(inputs), ("overrides", "steps", i)) for i in rules.overrides.steps
    ]
    for key, rule in rules.context.items():
        named += [
            (i, "a diagnosis group", groups, ("context", key, "diagnoses")) for i in rule.diagnoses
        ]
        named += [(i, "an input", list(inputs), ("context", key, "ignores")) for i in rule.ignores]
    for name, what, known, place in named:
        if name not in known:
            fix = did_you_mean(name, known, "mappings/README.md lists them.")
            yield BadRule(f"{name!r} is not {what}", fix, *place)
