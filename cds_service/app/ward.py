"""The ward list: every patient read with the user's own token, the most urgent first."""

import asyncio
import logging
import re
from dataclasses import dataclass
from functools import partial

from fastapi import Request, Response

from cds_service.app.directory import Banner, asking
from cds_service.app.errors import Refused, SignedOut
from cds_service.app.membership import Member, Membership, current_places, read_membership
from cds_service.app.rendering import page
from cds_service.app.sparkline import Sparkline, sparkline
from cds_service.app.visit import Case, NotRead, Visit
from cds_service.assessment.model import Assessment
from cds_service.assessment.urgency import Standing, order, standing, ward_score
from cds_service.cards.summary import summary
from cds_service.chart.live import as_live
from cds_service.chart.model import Chart
from cds_service.chart.phrases import ago, capital, listing, span
from cds_service.chart.snapshot import Snapshot
from cds_service.fhir.client import FetchFailed
from cds_service.fhir.cost import scoring_cost
from cds_service.fhir.parts import PARTS
from cds_service.fhir.resources import Encounter
from cds_service.operations.logs import log
from cds_service.scores.result import Result
from cds_service.site.settings import WARD_SOURCE
from cds_service.site.site import Site
from cds_service.store import app_events
from cds_service.store.errors import StoreDown
from cds_service.web.moments import clock_time

REFRESH_SECONDS = 60
PATIENTS_AT_ONCE = 6
"""Each is a dozen searches, so this is already some seventy requests to the EHR."""
WARD_SECONDS = 45
"""Patients who are not read by then are listed as unread."""
VITAL_SIGNS = ("respiratory_rate", "spo2", "heart_rate", "systolic_bp")
STANDINGS = {
    Standing.CRITICAL: ("Critical", "critical"),
    Standing.UNREAD: ("Not read", "unread"),
    Standing.WARNING: ("Warning", "warning"),
    Standing.UNCERTAIN: ("Uncertain", "open"),
    Standing.COMFORT_CARE: ("Comfort care", "info"),
    Standing.NOTHING_RAISED: ("None raised", "calm"),
}
"""The word and the style of each."""


@dataclass(frozen=True)
class Row:
    patient_id: str | None
    banner: Banner
    standing: Standing
    order: tuple[float, ...]
    finding: str
    response: str = ""
    notes: tuple[str, ...] = ()
    age: str = ""
    bed: str = ""
    score: Result | None = None
    trend: Sparkline | None = None
    observed: str = ""
    stale: bool = False


async def ward_page(request: Request, visit: Visit, wanted: str) -> Response:
    """With no ward named, it is the site's first, or else a form that asks for one."""
    if not visit.session.reaches_any_patient:
        advice = "The EHR let the app read only one patient. Open the ward list from its own link."
        raise Refused(403, "You cannot open the ward list", advice)
    names = {ward.source: ward.name for ward in visit.registration.smart.wards}
    source = wanted.strip() or next(iter(names), "")
    if not (source in names if names else re.fullmatch(WARD_SOURCE, source)):
        fault = "That is not one of this site's wards." if names else "Write it as in the example."
        return page(request, "which_ward.html", 422 if source else 200, source=source, fault=fault)
    began = visit.parts.clock()
    ward = await _membership(visit, source)
    rows = sorted(await _rows(visit, ward.members), key=lambda row: (row.order, row.banner.name))
    seen = [visit.event("view-in-ward", row.patient_id, source) for row in rows]
    # A row's link carries the number of its audit event, which keeps ids out of URLs and logs.
    numbers = await visit.parts.store.run(partial(app_events.add_numbered, events=seen))
    return page(
        request,
        "ward.html",
        source=source,
        name=names.get(source) or ward.name or source,
        read_at=clock_time(began, visit.parts.site.settings.time_zone),
        doubt=ward.doubt,
        rows=rows,
        numbers=numbers,
        standings=STANDINGS,
        refresh_seconds=REFRESH_SECONDS,
    )


async def patient_in_row(visit: Visit, number: int) -> str:
    """For a row's link that was opened in a new tab, and so signed in afresh."""
    server, user_id = visit.registration.server, visit.session.user.reference
    find = partial(app_events.patient_in_ward, number=number, server=server, user_id=user_id)
    if patient_id := await visit.parts.store.run(find):
        return patient_id
    await visit.audit("refused", None, "not a row of their own ward list")
    raise Refused(404, "This link is not yours", "Open the patient from your own ward list.")


async def _membership(visit: Visit, source: str) -> Membership:
    parts = visit.parts
    try:
        async with asking(parts.connections, visit.access) as client:
            return await read_membership(
                client, source, parts.clock(), parts.site.settings.time_zone
            )
    except FetchFailed as failure:
        if failure.status == 401:
            raise SignedOut from None
        status = 403 if failure.status in (403, 404, 410) else 502
        advice = f"Its patients could not be listed: {failure}."
        raise Refused(status, "The ward could not be read", advice) from None


async def _rows(visit: Visit, members: list[Member]) -> list[Row]:
    parts, turns = visit.parts, asyncio.Semaphore(PATIENTS_AT_ONCE)
    deadline = asyncio.get_running_loop().time() + WARD_SECONDS

    async def row_of(member: Member) -> Row:
        if member.patient_id is None:
            return _unread(member, "The ward's entry does not lead to a patient.")
        try:
            async with asyncio.timeout_at(deadline), turns, parts.ward_turn():
                case = await visit.read(member.patient_id, member.encounter_id)
            chart, _ = await visit.entered(case)
            return await parts.compute(
                scoring_cost(case.held.record), partial(_row, parts.site, case, chart)
            )
        except NotRead as refusal:
            return _unread(member, refusal.cause)
        except TimeoutError:
            return _unread(member, "The EHR did not answer in time.")
        except (SignedOut, StoreDown):
            raise
        except Exception as error:  # One patient's chart must not take the ward's list with it.
            log(logging.ERROR, "ward_row_failed", error)
            return _unread(member, "The service failed on this chart.")

    rows = await asyncio.gather(*map(row_of, members), return_exceptions=True)
    for failure in (row for row in rows if isinstance(row, BaseException)):
        raise failure
    return [row for row in rows if isinstance(row, Row)]


def _unread(member: Member, cause: str) -> Row:
    banner, where = Banner(member.label), Standing.UNREAD
    finding, response = f"Could not be read. {cause}", "Check this patient yourself."
    return Row(member.patient_id, banner, where, (where,), finding, response, bed=member.bed)


def _row(site: Site, case: Case, chart: Chart) -> Row:
    chart = as_live(chart, case.at, site.policy) if case.live else chart
    snapshot = Snapshot(chart, case.at, site.policy, case.encounter_id)
    assessment = site.assess_snapshot(snapshot)
    score = ward_score(assessment, site.rulebook)
    where = standing(assessment, score)
    newest = [tied[0].time for i in VITAL_SIGNS if (tied := chart.newest(i, snapshot.until))]
    since = case.at - max(newest, default=0)
    return Row(
        case.patient_id,
        case.held.banner,
        where,
        order(assessment, score),
        *_words(assessment, score, where),
        _notes(assessment),
        "" if snapshot.age.missing else span(snapshot.age.low, snapshot.age.high),
        _bed(case, assessment),
        score,
        sparkline(site.scores[score.definition.id], snapshot) if score else None,
        ago(since) if newest else "none",
        since > site.policy.bedside,
    )


def _words(assessment: Assessment, score: Result | None, where: Standing) -> tuple[str, str]:
    """What was found, and what to do."""
    if assessment.excluded:
        return f"Not assessed: {assessment.excluded}.", ""
    alert = next((each for each in assessment.alerts if each.topic != "mortality"), None)
    if alert and (alert.indicator != "info" or alert.findings):
        return summary(alert, assessment), alert.response
    if assessment.findings:
        return capital(assessment.findings[0].text), assessment.findings[0].response
    if score is None:
        return "No finding, and no score applies.", ""
    if score.unsettled:
        missing = listing([assessment.inputs[each].name for each in score.missing])
        return f"Not recently charted: {missing}.", ""
    if score.caveat:
        return f"{capital(score.caveat)}.", ""
    return "", ""


def _notes(assessment: Assessment) -> tuple[str, ...]:
    """What could not be read, and the context. Comfort care is already the row's badge."""
    failed = [PARTS[part].name for part in assessment.gaps]
    unread = [f"Could not read {listing(failed)}"] if failed else []
    context = (capital(each.name) for each in assessment.context if each.id != "comfort-care")
    return (*unread, *context)


def _bed(case: Case, assessment: Assessment) -> str:
    stays = (e for e in case.held.record.of(Encounter) if e.id == assessment.stay.encounter_id)
    locations = [location for encounter in stays for location in encounter.location or ()]
    places = current_places(locations, case.at, assessment.zone)
    return next((place.display for place in reversed(places) if place.display), "")
