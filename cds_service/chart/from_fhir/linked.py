"""Results that are not Observations in their own right: those that a panel or a report contains,
and those that come only as a report's conclusion. Each is made an Observation, and read as one."""

from collections.abc import Iterator
from functools import partial

from msgspec.structs import replace

from cds_service.chart.from_fhir.guesses import MEASURED, find_target
from cds_service.chart.from_fhir.memo import Memo
from cds_service.chart.from_fhir.reader import Reader
from cds_service.fhir.resources import DiagnosticReport, Observation
from cds_service.pacing import paced


class _FromReport(Observation):
    @property
    def source(self) -> str:
        return f"DiagnosticReport/{self.id or '(no id)'}"


def inline_results(reader: Reader) -> Iterator[Observation]:
    record, target_of = reader.record, Memo(partial(find_target, reader))
    for panel in [each for each in record.of(Observation) if each.contained]:
        yield from _contained(panel, panel)
    held: dict[str | None, Observation] = {}
    for report in paced(record.of(DiagnosticReport)):
        whole = _FromReport(
            report.id,
            report.modifierExtension,
            report.subject,
            report.status,
            code=report.code,
            encounter=report.encounter,
            effectivePeriod=report.effectivePeriod,
            effectiveInstant=report.effectiveDateTime,
            issued=report.issued,
        )
        results = list(_contained(report, whole))
        yield from results
        target = target_of[report.code]
        if target is None or target.input.kind not in MEASURED:
            continue
        held = held or {observation.id: observation for observation in record.of(Observation)}
        ids = {record.id_of(link, Observation) for link in report.result or ()} - {None}
        results += [held[each] for each in ids if each in held]
        if any(target_of[result.code] for result in results):
            continue
        # With no conclusion either, it has no value that we can read, and is a gap.
        coded = report.conclusionCode or ()
        answers = [c for c in coded if reader.mappings.answer(target.input.id, reader.keys(c))]
        for answer in answers:
            yield replace(whole, valueCodeableConcept=answer)
        if not answers:
            unknown = None if report.conclusion else next(iter(coded), None)
            yield replace(whole, valueString=report.conclusion, valueCodeableConcept=unknown)


def _contained(parent: Observation | DiagnosticReport, like: Observation) -> Iterator[Observation]:
    """They have their parent's subject and source, and its time unless they have their own."""
    for each in parent.contained or ():
        if each.resourceType == "Observation" and not isinstance(each.code, tuple):
            yield type(like)(
                like.id,
                like.modifierExtension or each.modifierExtension,
                like.subject,
                like.status if each.status in (None, "final") else each.status,
                code=each.code,
                encounter=like.encounter,
                effectiveInstant=each.effectiveDateTime
                or like.effectiveDateTime
                or like.effectiveInstant,
                effectivePeriod=like.effectivePeriod,
                issued=like.issued,
                valueQuantity=each.valueQuantity,
                valueCodeableConcept=each.valueCodeableConcept,
                valueString=each.valueString,
                valueInteger=each.valueInteger,
                valueBoolean=each.valueBoolean,
                valueRange=each.valueRange,
                valueRatio=each.valueRatio,
                dataAbsentReason=each.dataAbsentReason,
                component=each.component,
            )
