"""The app's addresses, and what each goes through: a session, a log line, a page for refusals."""

import logging
import time
from collections.abc import AsyncIterator, Awaitable, Callable, Mapping
from contextlib import asynccontextmanager

from fastapi import APIRouter, FastAPI, Request, Response
from fastapi.staticfiles import StaticFiles
from msgspec.structs import replace
from starlette.exceptions import HTTPException

from cds_service.app import changes, filing, signing_in
from cds_service.app.changes import Message
from cds_service.app.directory import FHIR_ID
from cds_service.app.errors import Refused, SignedOut
from cds_service.app.launch import not_begun_here
from cds_service.app.parts import Parts
from cds_service.app.patient import patient_page
from cds_service.app.questions import Unusual
from cds_service.app.rendering import page
from cds_service.app.visit import Case, NotRead, Visit
from cds_service.app.ward import patient_in_row, ward_page
from cds_service.assessment.model import Assessment
from cds_service.cards.model import Card, Link
from cds_service.chart.model import Chart
from cds_service.fhir.errors import BadInput
from cds_service.hooks.guard import status_of
from cds_service.hooks.limits import arriving_within
from cds_service.hooks.routes import json_response
from cds_service.operations import metrics
from cds_service.operations.logs import log
from cds_service.site.site import Site
from cds_service.store.errors import StoreDown
from cds_service.store.store import Store
from cds_service.web.uploads import posted_form

MAX_FORM = 32 * 2**10
Form = Mapping[str, str]
Endpoint = Callable[[Request], Awaitable[Response]]
CHANGES: dict[str, Callable[[Visit, Case, Form], Awaitable[Message]]] = {
    "enter": changes.enter,
    "withdraw": changes.withdraw,
    "file-answer": filing.file_answer,
    "file-score": filing.file_score,
}


def add_smart_app(
    app: FastAPI,
    site: Site,
    store: Store,
    clock: Callable[[], float] = time.time,
    choose_instant: Callable[[Chart], float | None] | None = None,
) -> None:
    """Does nothing unless a client has `smart`. Call it after `add_pages`."""
    parts = Parts(site, store, clock, choose_instant)
    if not parts.registrations:
        return

    @asynccontextmanager
    async def lifespan(_: FastAPI) -> AsyncIterator[None]:
        async with parts.connections:
            yield

    routes, router = (
        Routes(parts),
        APIRouter(prefix="/app", include_in_schema=False, lifespan=lifespan),
    )
    for method, name, endpoint in (
        ("GET", "launch", routes.launch),
        ("GET", "ward", routes.launch_ward),
        ("GET", "callback", routes.callback),
        ("POST", "callback", routes.callback_in_frame),
        ("GET", "view", routes.reload),
        ("GET", "jwks.json", routes.public_keys),
        ("POST", "patient", routes.patient),
        ("POST", "ward", routes.ward),
        ("POST", "sign-out", routes.sign_out),
    ):
        router.add_api_route(f"/{name}", _guarded(parts, f"app/{name}", endpoint), methods=[method])
    app.include_router(router)
    app.mount("/app/static", StaticFiles(packages=[("cds_service.app", "static")]))
    without_app = app.state.finish_cards

    def finish_cards(cards: list[Card], assessment: Assessment, request: Request) -> list[Card]:
        finished: list[Card] = without_app(cards, assessment, request)
        if not getattr(request.state, "has_app", False):
            return finished
        # Anyone may post a chart to the demo, and its stand-in EHR could not launch for that one.
        if getattr(app.state, "is_demo", False) and not request.state.fhir_server:
            return finished
        return with_app_link(finished, signing_in.base_url(parts, request))

    app.state.finish_cards = finish_cards


def with_app_link(cards: list[Card], base: str) -> list[Card]:
    """The app has a calculator filled from the chart, so it takes the empty one's place."""
    link = Link("Open trend, workings and answers", f"{base}/app/launch", "smart")
    return [
        replace(
            card, links=(link, *(k for k in card.links if not k.url.startswith(f"{base}/scores/")))
        )
        for card in cards
    ]


class Routes:
    def __init__(self, parts: Parts) -> None:
        self._parts = parts

    async def launch(self, request: Request) -> Response:
        return await signing_in.begin(self._parts, request, "patient")

    async def launch_ward(self, request: Request) -> Response:
        return await signing_in.begin(self._parts, request, "ward")

    async def callback(self, request: Request) -> Response:
        state = request.query_params.get("state", "")
        request.state.registration = signing_in.registration_in(self._parts, state)
        if state in request.cookies:
            response = await self._arrive(request, request.query_params, request.cookies[state])
            response.delete_cookie(state, signing_in.cookie_path(self._parts, request))
            return response
        if signing_in.is_framed(request):
            return page(request, "relay.html", step="arrive")
        raise not_begun_here()

    async def callback_in_frame(self, request: Request) -> Response:
        form = await self._form(request)
        return await self._arrive(request, form, form.get("launch", ""))

    async def reload(self, request: Request) -> Response:
        """An empty page, whose script asks again for what this tab was showing."""
        request.state.registration = self._parts.registered(request.query_params.get("iss", ""))
        return page(request, "relay.html", step="return")

    async def public_keys(self, _: Request) -> Response:
        keys = (each.private_key for each in self._parts.registrations.values())
        public = {key.kid: key.as_dict(private=False) for key in keys if key}
        return json_response({"keys": list(public.values())})

    async def patient(self, request: Request) -> Response:
        visit, form = await self._visit(request)
        case = await self._case(request, visit, form.get("patient", ""))
        message, status = None, 200
        if change := CHANGES.get(form.get("do", "")):
            try:
                message = await change(visit, case, form)
            except Refused as refusal:
                again = refusal.to_confirm if isinstance(refusal, Unusual) else None
                message = Message("critical", f"{refusal.title}. {refusal.advice}", again)
                status = refusal.status
        return await patient_page(request, visit, case, message, status)

    async def ward(self, request: Request) -> Response:
        visit, form = await self._visit(request)
        return await ward_page(request, visit, form.get("ward", ""))

    async def sign_out(self, request: Request) -> Response:
        visit, _ = await self._visit(request)
        await self._parts.sessions.end(visit.secret)
        self._parts.records.forget(visit.id)
        await visit.audit("sign-out", None)
        request.state.visit = None
        advice = "Open the app again from the EHR when you need it."
        return page(request, "refused.html", title="You have signed out", advice=advice)

    async def _arrive(self, request: Request, answer: Form, packed: str) -> Response:
        visit, launch = await signing_in.finish(self._parts, request, answer, packed)
        self._refuse_if_silent()
        request.state.visit = visit
        patient_id = launch.page == "patient" and (visit.session.patient_id or launch.wanted)
        if launch.row:
            patient_id = await patient_in_row(visit, launch.row)
        if patient_id:
            return await patient_page(request, visit, await self._case(request, visit, patient_id))
        if launch.page == "patient" and not visit.session.reaches_any_patient:
            advice = "Open a patient's chart in the EHR, then open the app from there."
            raise Refused(400, "The EHR named no patient", advice)
        request.state.ward = launch.wanted
        return await ward_page(request, visit, launch.wanted)

    def _refuse_if_silent(self) -> None:
        """A silent trial shows clinicians no score. Signing in works, so that it can be tested."""
        if self._parts.site.settings.silent:
            advice = "Signing in works, but scores are shown to nobody until the trial ends."
            raise Refused(403, "This site is in a silent trial", advice)

    async def _case(self, request: Request, visit: Visit, patient_id: str) -> Case:
        request.state.patient_id = patient_id
        try:
            return await visit.read(patient_id)
        except NotRead as refusal:
            asked = patient_id if FHIR_ID.fullmatch(patient_id) else None
            await visit.audit("refused", asked, refusal.title)
            raise

    async def _visit(self, request: Request) -> tuple[Visit, Form]:
        parts, form = self._parts, await self._form(request)
        request.state.registration = registration = parts.registered(form.get("iss", ""))
        self._refuse_if_silent()
        secret, server = form.get("session", ""), parts.authorisation[registration.server]
        session = await parts.sessions.open(secret, registration, server)
        request.state.visit = visit = Visit(parts, registration, secret, session)
        request.state.ward = form.get("ward", "")
        return visit, form

    async def _form(self, request: Request) -> Form:
        if request.headers.get("sec-fetch-site", "same-origin") != "same-origin":
            raise Refused(
                403, "Nothing was done", "The form came from a page that is not the app's."
            )
        seconds = self._parts.site.settings.limits.body_seconds
        async with arriving_within(seconds), posted_form(request, MAX_FORM) as form:
            return {name: value for name, value in form.items() if isinstance(value, str)}


def _guarded(parts: Parts, route: str, endpoint: Endpoint) -> Endpoint:
    async def guarded(request: Request) -> Response:
        start, refusal, fault = time.perf_counter(), None, None
        parts.in_progress += 1
        try:
            if parts.in_progress > parts.site.settings.limits.concurrent_calls:
                raise Refused(503, "The app is busy", "Try again in a moment.")
            response = await endpoint(request)
        except Exception as error:
            refusal = _refusal(error)
            fault = error if refusal.status == 500 else None
            if isinstance(refusal, SignedOut):
                request.state.visit = None
            words = {"title": refusal.title, "advice": refusal.advice}
            if isinstance(refusal, NotRead) and refusal.status != 403:
                words["patient_id"] = request.state.patient_id
            response = page(request, "refused.html", refusal.status, **words)
        finally:
            parts.in_progress -= 1
        seconds, status = time.perf_counter() - start, response.status_code
        metrics.REQUESTS.labels(route, status).inc()
        metrics.DURATION.labels(route).observe(seconds)
        level = logging.ERROR if fault else logging.WARNING if status >= 400 else logging.INFO
        why = {"refused": refusal.for_log} if refusal else {}
        log(level, route, fault, status=status, ms=round(seconds * 1000, 1), **why)
        return response

    return guarded


def _refusal(error: Exception) -> Refused:
    if isinstance(error, Refused):
        return error
    if isinstance(error, StoreDown):
        advice = "Its database does not answer. Cards still work, without the team's context."
        return Refused(503, "The app is not available", advice)
    if isinstance(error, BadInput):
        return Refused(status_of(error), "The request could not be read", str(error))
    if isinstance(error, HTTPException):
        return Refused(error.status_code, "The request could not be read", error.detail)
    return Refused(500, "The app failed", "Try again. If this goes on, tell your IT team.")
