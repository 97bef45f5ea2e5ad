"""The console: one patient's findings, cards, scores, readings and stay, at any moment."""

import time
from dataclasses import replace
from functools import cache, lru_cache
from secrets import token_urlsafe
from typing import Any
from urllib.parse import urlencode

import msgspec
from fastapi import APIRouter, Request, Response
from fastapi.concurrency import run_in_threadpool
from fastapi.responses import RedirectResponse
from fastapi.staticfiles import StaticFiles
from starlette.datastructures import UploadFile

from cds_service.assessment.audience import is_lay_viewer
from cds_service.cards.compose import cards_for
from cds_service.chart.instant import auto
from cds_service.chart.phrases import timestamp
from cds_service.demo.cards import finish_cards
from cds_service.demo.case import Case, read_case
from cds_service.demo.patients import demo_patients, hook_request
from cds_service.demo.sandbox import FIRST_PATIENT, sandbox_url
from cds_service.demo.typed_time import read_time
from cds_service.demo.upload import File, Upload, excerpt, read_upload
from cds_service.fhir.errors import BadInput, TooLarge
from cds_service.fhir.times import parse_time
from cds_service.site.site import Site
from cds_service.web.patient import patient_view
from cds_service.web.rendering import page, pretty, templates_of
from cds_service.web.uploads import posted_form

KEPT = 5
"""Uploads stay in memory, under a random key, so that choosing a moment needs no new upload."""
MAX_UPLOAD = 32 * 2**20
MAX_FILES = 200
TEMPLATES = templates_of("cds_service.demo")


def console_routes(site: Site) -> APIRouter:
    router = APIRouter(include_in_schema=False)
    static = StaticFiles(packages=[("cds_service.demo", "static")])
    patients = demo_patients()
    uploads: dict[str, Upload] = {}

    @cache
    def demo_case(patient_id: str) -> Case:
        patient = patients[patient_id]
        request = excerpt(msgspec.json.encode(hook_request(patient, site)))
        upload = replace(read_upload([File("", patient.bundle)]), text=request)
        return read_case(upload, site, patient_id)

    @lru_cache(KEPT)
    def own_case(key: str, patient_id: str) -> Case:
        return read_case(uploads[key], site, patient_id)

    def console(request: Request, status: int = 200, **values: Any) -> Response:
        chosen = values.get("chosen")
        defaults: dict[str, Any] = {"errors": {}, "typed": {}, "key": ""}
        return page(
            request,
            "console.html",
            status,
            TEMPLATES,
            patients=patients.values(),
            sandbox=sandbox_url(str(request.base_url), chosen.id if chosen else FIRST_PATIENT),
            site=site,
            limits={"bytes": MAX_UPLOAD, "files": MAX_FILES},
            **dict.fromkeys(("case", "chosen", "upload")) | defaults | values,
        )

    @router.get("/demo/static/{name}")
    async def asset(name: str, request: Request) -> Response:
        return await static.get_response(name, request.scope)

    @router.get("/")
    async def view(request: Request, patient: str | None = None, chart: str = "") -> Response:
        if not chart:
            chosen = patients.get(patient or FIRST_PATIENT)
            if chosen is None:
                return console(request, 404, errors={"patient": "There is no such demo patient."})
            details = await _details(request, site, demo_case(chosen.id), {"patient": chosen.id})
            return console(request, chosen=chosen, **details)
        upload = uploads.get(chart)
        if upload is None:
            gone = f"That chart is no longer held. The demo keeps the last {KEPT} while it runs."
            return console(request, 404, errors={"text": gone})
        if len(upload.patients) == 1:
            (patient,) = upload.patients
        if patient is None:
            return console(request, upload=upload, key=chart)
        if patient not in upload.patients:
            unknown = {"patient": "These files hold no patient with that id."}
            return console(request, 404, upload=upload, key=chart, errors=unknown)
        address = {"chart": chart, "patient": patient}
        details = await _details(request, site, own_case(chart, patient), address)
        return console(request, upload=upload, key=chart, **details)

    @router.post("/")
    async def receive(request: Request) -> Response:
        typed, field, key = {}, "file", token_urlsafe(16)
        try:
            async with posted_form(request, MAX_UPLOAD, MAX_FILES) as form:
                typed = {name: value for name, value in form.items() if isinstance(value, str)}
                sent = [each for each in form.getlist("file") if isinstance(each, UploadFile)]
                files = [File(each.filename, await each.read()) for each in sent if each.filename]
            if not files:
                field, files = "text", [File("", typed.get("text", "").encode())]
            uploads[key] = upload = await run_in_threadpool(read_upload, files)
            if upload.request:  # Its faults show only once it is read as a hook would read it.
                own_case(key, *upload.patients)
        except BadInput as error:
            uploads.pop(key, None)
            status = 413 if isinstance(error, TooLarge) else 400
            return console(request, status, errors={field: str(error)}, typed=typed)
        for old in list(uploads)[:-KEPT]:
            del uploads[old]
            own_case.cache_clear()
        return RedirectResponse(f"./?chart={key}", 303)

    return router


async def _details(
    request: Request, site: Site, case: Case, address: dict[str, str]
) -> dict[str, Any]:
    """The query's `at` is the moment asked for, and `shown` the one at which it was typed."""
    chart, encounter_id, user_id = case.saved
    typed = request.query_params.get("at", "").strip()
    opening = auto(chart)
    shown = parse_time(request.query_params.get("shown", ""), chart.zone) or opening or time.time()
    at = read_time(typed, chart.zone, shown) if typed else shown
    moment = shown if at is None else at
    if "chart" not in address:  # A demo patient, who may have answers from the app.
        chart = await request.app.state.with_entered(chart, moment)
    view = patient_view(site, chart, moment, encounter_id)
    worded = cards_for(view.assessment, site)
    cards = [] if is_lay_viewer(user_id) else finish_cards(worded, view.assessment, request)
    details = {
        "case": case,
        "address": address,
        "view": view,
        "opening": opening,
        "cards": cards,
        "response": pretty({"cards": cards}),
        "stamp": timestamp(view.snapshot.at, chart.zone),
        "link": lambda time: "?" + urlencode(address | {"at": timestamp(time, chart.zone)}),
    }
    if at is None:
        message = f"Enter a time such as 09:00 or {view.clock(shown)}. The moment has not changed."
        details |= {"status": 400, "errors": {"at": message}, "typed": {"at": typed}}
    return details
