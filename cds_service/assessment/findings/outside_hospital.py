"""A finding on a ward score's total, for a patient who has no hospital encounter."""

from collections.abc import Iterator, Mapping

from msgspec.structs import replace

from cds_service.assessment.context import SCALE_NOT_CHOSEN
from cds_service.assessment.findings.check import Check, Patient, point_table
from cds_service.assessment.findings.readings import item_tests, signs_meeting
from cds_service.assessment.model import Finding
from cds_service.assessment.rules import FindingRule, ScoreOutsideHospital
from cds_service.chart.model import HOUR
from cds_service.chart.phrases import span
from cds_service.chart.value import Window
from cds_service.scores.score import Score


class OutsideHospitalCheck(Check):
    """Finds several abnormal readings that add up, although none is dangerous by itself.

    A respiratory rate of 24, an SpO2 of 92%, a systolic pressure of 95 and a pulse of 115 are a
    NEWS2 of 8. The score is only run in hospital, so without this the patient would get no card in
    a clinic, or on a ward whose encounter is missing from the record.
    """

    def __init__(
        self,
        finding_id: str,
        rule: FindingRule,
        when: ScoreOutsideHospital,
        scores: Mapping[str, Score],
    ) -> None:
        super().__init__(finding_id, rule)
        self._at_least = when.at_least
        self._score, self._scale_1 = point_table(scores, when.score)
        self._scale_2 = self._score.scale_2 or self._scale_1
        self._scoring = {table: item_tests(table, 1) for table in (self._scale_1, self._scale_2)}

    def needs(self) -> Iterator[tuple[str, Window]]:
        for input_, window in self._score.needs():
            yield input_.id, self.window if self.rule.hours else window

    def applies_to(self, patient: Patient) -> bool:
        if patient.snapshot.stay.may_be_in_hospital:
            return False
        excludes = self._score.definition.population.excludes
        pregnant = "pregnancy" in excludes and "pregnancy" in patient.context
        return not pregnant and super().applies_to(patient)

    def find(self, patient: Patient) -> Finding | None:
        tables = [self._scale_2 if "spo2-scale-2" in patient.context else self._scale_1]
        if SCALE_NOT_CHOSEN in patient.context:  # Then the more urgent counts, as in hospital.
            tables.append(self._scale_2)
        snapshot, hours = patient.snapshot, self.rule.hours
        snapshot = snapshot.with_bedside_fresh_for(hours * HOUR) if hours else snapshot
        totals = [(table.run(snapshot), table) for table in tables]
        result, table = max(totals, key=lambda each: each[0].min)
        if result.min < self._at_least:
            return None
        signs = signs_meeting(patient, self._scoring[table], self.window)
        text = f"{result.definition.name} {span(result.min, result.max)}"
        if len(spans := dict.fromkeys(span(each.min, each.max) for each, _ in totals)) > 1:
            text = "{} {} on SpO2 scale 1, or {} on scale 2".format(result.definition.name, *spans)
        return replace(self.finding(signs, snapshot.chart.inputs, text), total=result.min)
