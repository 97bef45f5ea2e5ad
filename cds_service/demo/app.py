"""The demo: the service, the console, the SMART app and a stand-in EHR, in one server."""

from collections.abc import Collection
from functools import partial

from fastapi import FastAPI, HTTPException, Request, Response
from fastapi.middleware.cors import CORSMiddleware
from fastapi.middleware.trustedhost import TrustedHostMiddleware
from starlette.middleware.base import BaseHTTPMiddleware, RequestResponseEndpoint

from cds_service.app.routes import add_smart_app
from cds_service.cards.compose import cards_for
from cds_service.chart.instant import auto
from cds_service.demo.authorisation import Authorisation
from cds_service.demo.cards import explain_failure, finish_cards, wrong_version
from cds_service.demo.console import console_routes
from cds_service.demo.fhir_server import fhir_routes
from cds_service.demo.patients import DemoPatient, demo_patients, hook_request
from cds_service.demo.sandbox import LOOPBACK_NAMES, SANDBOX
from cds_service.demo.smart_app import DemoApp, instant_for
from cds_service.fhir.errors import WrongVersion
from cds_service.hooks.app import create_app
from cds_service.hooks.routes import json_response
from cds_service.hooks.saved import read_saved
from cds_service.site.site import Site
from cds_service.web.pages import add_pages


def create_demo(site: Site, origins: Collection[str] = (), port: int = 8000) -> FastAPI:
    """`origins` may call the service and `/fhir` from a browser, as the hosted sandbox may."""
    smart, authorisation = DemoApp(site, port), Authorisation()
    site = smart.site
    app = create_app(site, choose_instant=instant_for, entered=smart.store)
    add_pages(app, site)
    app.state.is_demo = True
    app.state.finish_cards = finish_cards
    app.state.with_entered = smart.with_entered
    smart.keep_running(app)
    add_smart_app(app, site, smart.store, choose_instant=instant_for)
    app.include_router(console_routes(site))
    app.include_router(authorisation.routes())
    app.include_router(fhir_routes(authorisation))
    app.add_exception_handler(WrongVersion, wrong_version)

    # Each of these wraps those before it.
    allowed = [SANDBOX, *origins]
    app.add_middleware(BaseHTTPMiddleware, dispatch=partial(explain_failure, digest=site.digest))
    app.add_middleware(
        CORSMiddleware,
        allow_origins=allowed,
        allow_methods=["GET", "POST"],
        allow_headers=["*"],
        allow_private_network=True,
    )
    app.add_middleware(BaseHTTPMiddleware, dispatch=partial(_refuse_other_pages, allowed=allowed))
    # A page whose own name is made to point at this machine would count as our origin.
    app.add_middleware(TrustedHostMiddleware, allowed_hosts=LOOPBACK_NAMES, www_redirect=False)

    @app.get("/demo/{patient_id}/cards", summary="A demo patient's cards")
    async def cards(patient_id: str, request: Request) -> Response:
        chart = read_saved(_patient(patient_id).bundle, site).chart
        at = auto(chart) or 0
        assessment = site.assess(await smart.with_entered(chart, at), at)
        return json_response(
            {"cards": finish_cards(cards_for(assessment, site), assessment, request)}
        )

    @app.get("/demo/{patient_id}/request", summary="A demo patient's hook request")
    async def request(patient_id: str) -> Response:
        return json_response(hook_request(_patient(patient_id), site))

    return app


def _patient(patient_id: str) -> DemoPatient:
    patients = demo_patients()
    if patient_id not in patients:
        raise HTTPException(404, f"Unknown patient. Patients: {', '.join(patients)}.")
    return patients[patient_id]


async def _refuse_other_pages(
    request: Request, call_next: RequestResponseEndpoint, allowed: Collection[str]
) -> Response:
    """CORS only hides an answer: any page can still post a form. The console is ours alone."""
    origin = request.headers.get("origin")
    shared = request.url.path.split("/")[1] in ("cds-services", "fhir")
    if origin in (None, f"{request.url.scheme}://{request.url.netloc}") or (
        shared and origin in allowed
    ):
        return await call_next(request)
    return json_response({"detail": "Pages of that origin may not call this address."}, 403)
