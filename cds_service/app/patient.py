"""One patient's page: the shared view, with the app's questions, answers and context."""

from functools import partial
from typing import NamedTuple

from fastapi import Request, Response

from cds_service.app.changes import Message
from cds_service.app.filing import can_be_filed, score_seen
from cds_service.app.questions import level_name, questions
from cds_service.app.rendering import page
from cds_service.app.team_context import Setting, settings_of
from cds_service.app.visit import Case, Visit
from cds_service.assessment.model import Assessment
from cds_service.assessment.urgency import ward_score
from cds_service.chart.entries import CONTEXT, Entry
from cds_service.chart.inputs.mentation import MENTATION
from cds_service.chart.phrases import ago, capital, describe
from cds_service.chart.snapshot import Snapshot
from cds_service.chart.sources import replaced_by
from cds_service.fhir.cost import scoring_cost
from cds_service.scores.result import Result
from cds_service.store import entries
from cds_service.store.entries import Filing
from cds_service.web.patient import patient_view


class Shown(NamedTuple):
    """An entry as the page lists it."""

    id: str
    text: str
    by: str
    note: str = ""
    """Why it no longer counts, if it does not."""
    filing: Filing | None = None
    may_file: bool = False


async def patient_page(
    request: Request, visit: Visit, case: Case, message: Message | None = None, status: int = 200
) -> Response:
    parts, site = visit.parts, visit.parts.site
    chart, standing = await visit.entered(case)
    # Those of this stay, and any from before it that are still fresh.
    start = min(case.stay.arrival or case.at, case.at - site.policy.lab)
    answers = [each for each in standing[::-1] if each.input not in CONTEXT and each.time >= start]
    filings = await parts.store.run(partial(entries.filing_results, ids=[a.id for a in answers]))
    await visit.audit("view", case.patient_id)
    may_file_score = visit.session.may_create("RiskAssessment", case.patient_id)

    def draw() -> Response:
        view = patient_view(site, chart, case.at, case.encounter_id, live=case.live)
        now, assessment = view.snapshot, view.assessment
        return page(
            request,
            "patient.html",
            status,
            case=case,
            view=view,
            message=message,
            questions=questions(site, now, assessment),
            answers=[_answer(visit, case, now, each, filings.get(each.id)) for each in answers],
            settings=[(s, _context(visit, assessment, s, standing)) for s in settings_of(site)],
            to_file=_to_file(visit, assessment) if may_file_score else [],
            level_name=level_name,
            score_seen=score_seen,
        )

    return await parts.compute(scoring_cost(case.held.record), draw)


def _answer(visit: Visit, case: Case, now: Snapshot, entry: Entry, filing: Filing | None) -> Shown:
    site, session = visit.parts.site, visit.session
    input_ = now.chart.inputs[entry.input]
    reading = entry.reading(now.chart.inputs)
    text = (
        level_name(entry.value) if input_.levels else capital(describe(reading, now.chart.inputs))
    )
    note = ""
    if _is_replaced(now, entry):
        note = "Newer reading"
    elif now.at - entry.time > now.policy.freshness(input_.kind):
        note = "Stale"
    may_file = (
        filing in (None, "refused")
        and session.may_create("Observation", case.patient_id)
        and can_be_filed(entry, session.user, site.mappings)
    )
    return Shown(entry.id, text, _by(visit, entry), note, filing, may_file)


def _is_replaced(now: Snapshot, entry: Entry) -> bool:
    """A newer GCS replaces "Alert", but a newer flow of 4 L/min leaves "High-flow" standing."""
    if entry.input == "oxygen_support" and (support := now.oxygen.support):
        return not any(each.author and each.time == entry.time for each in support.charted())
    measures = MENTATION.id if entry.input in replaced_by(MENTATION.id) else entry.input
    return any(now.chart.between(each, entry.time + 1, now.until) for each in replaced_by(measures))


def _context(
    visit: Visit, assessment: Assessment, setting: Setting, standing: list[Entry]
) -> list[Shown]:
    """What is set, whether by a clinician or by the chart."""
    labels = {choice[:2]: level_name(choice.value) for choice in setting.choices}
    in_effect = next((each for each in assessment.context if each.id == setting.id), None)
    by_chart = in_effect is not None and not (in_effect.reading and in_effect.reading.author)
    shown = [Shown("", capital(in_effect.name), "From the chart")] if in_effect and by_chart else []
    for entry in (each for each in standing if each.input in setting.inputs):
        text = labels.get((entry.input, entry.value))
        text = text or capital(describe(entry.reading(assessment.inputs), assessment.inputs))
        quietens = all(c.quietens for c in setting.choices if c[:2] == (entry.input, entry.value))
        note = "Replaced in the chart" if by_chart or (quietens and not in_effect) else ""
        shown.append(Shown(entry.id, text, _by(visit, entry), note))
    return shown


def _by(visit: Visit, entry: Entry) -> str:
    return f"{entry.user_name}, {ago(visit.parts.clock() - entry.entered)}"


def _to_file(visit: Visit, assessment: Assessment) -> list[Result]:
    """The ward's score and each card's lead, but no model that is only a demonstration."""
    leads = [ward_score(assessment, visit.parts.site.rulebook)]
    leads += (alert.lead_score for alert in assessment.alerts)
    distinct = {lead.definition.id: lead for lead in leads if lead and lead.tiers}.values()
    return [r for r in distinct if not (r.definition.fitted and r.definition.fitted.demonstration)]
