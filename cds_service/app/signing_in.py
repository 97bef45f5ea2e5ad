"""From a launch address to a session.

    /app/launch or /app/ward  ->  the EHR's sign-in  ->  /app/callback  ->  the page

Between the first step and the third, the browser holds the launch (see launch.py): in a cookie in a
window of its own, and in the frame's own storage inside an EHR, where cookies are often lost.
"""

import re
from collections.abc import Mapping
from functools import partial
from urllib.parse import urlencode, urlsplit

from fastapi import Request, Response
from fastapi.responses import RedirectResponse

from cds_service.app.directory import FHIR_ID, practitioner
from cds_service.app.errors import Refused, sign_in_failed
from cds_service.app.launch import SIGN_IN_SECONDS, Launch, not_begun_here, resume
from cds_service.app.parts import Parts
from cds_service.app.registration import Page, Registration
from cds_service.app.rendering import page
from cds_service.app.sessions import Session, session_end, token_expiry
from cds_service.app.visit import Visit
from cds_service.store import app_events
from cds_service.store.app_events import Event
from cds_service.store.entries import server_key
from cds_service.store.writes import claim_token, fingerprint

MAX_PARAMETER = 300
_ROW = re.compile(r"[0-9]{1,18}")


async def begin(parts: Parts, request: Request, wanted_page: Page) -> Response:
    asked = request.query_params
    distinct = {server_key(each): each for each in reversed(parts.registrations)}
    servers = sorted(distinct.values())
    if "iss" not in asked and len(servers) > 1:
        links = {each: f"?{urlencode({**asked, 'iss': each})}" for each in servers}
        return page(request, "which_ehr.html", links=links)
    registration = parts.registered(asked.get("iss", servers[0]))
    request.state.registration = registration
    wanted, handle = asked.get(wanted_page, "")[:MAX_PARAMETER], asked.get("launch")
    row = int(asked["row"]) if _ROW.fullmatch(asked.get("row", "")) else 0
    scopes = registration.scopes(wanted_page, bool(handle), picks_patient=not (wanted or row))
    launch = Launch(registration.id, parts.clock(), wanted_page, wanted, tuple(scopes), row)
    callback = redirect_uri(parts, request)
    address = await parts.authorisation[registration.server].sign_in_url(
        callback, scopes, launch.verifier, state=launch.state, nonce=launch.nonce, launch=handle
    )
    if is_framed(request):
        return page(request, "relay.html", step="leave", launch=launch, address=address)
    response = RedirectResponse(address, 303, {"Cache-Control": "no-store"})
    response.set_cookie(
        launch.state,
        launch.packed(),
        max_age=SIGN_IN_SECONDS,
        path=cookie_path(parts, request),
        secure=callback.startswith("https:"),
        httponly=True,
    )
    return response


def registration_in(parts: Parts, state: str) -> Registration:
    for registration in parts.registrations.values():
        if state.startswith(f"{registration.id}-"):
            return registration
    raise not_begun_here()


async def finish(
    parts: Parts, request: Request, answer: Mapping[str, str], packed: str
) -> tuple[Visit, Launch]:
    """`answer` is what the authorisation server sent back, and `packed` what the browser kept."""
    state, now = answer.get("state", ""), parts.clock()
    request.state.registration = registration = registration_in(parts, state)
    launch = resume(packed, state, now)
    if not answer.get("code"):
        denied = answer.get("error") == "access_denied"
        cause = "The EHR did not allow it." if denied else "The EHR refused the app's request."
        raise sign_in_failed(cause, 403)
    # Checked here too, as some servers take a code twice and others revoke its tokens.
    once = partial(claim_token, token=fingerprint(state), expires=now + 2 * SIGN_IN_SECONDS)
    if not await parts.store.run(once):
        raise not_begun_here()
    server = parts.authorisation[registration.server]
    callback = redirect_uri(parts, request)
    grant, claims = await server.sign_in(answer["code"], callback, launch.verifier, launch.nonce)
    try:
        access, allowed = registration.access(grant.access_token), registration.smart.may_quieten
        user = await practitioner(parts.connections, access, claims, allowed)
    except Refused as refusal:
        who = repr(claims.get("fhirUser") or claims["sub"])[1:-1][:MAX_PARAMETER]
        issuer = registration.client.issuer
        event = Event(now, issuer, registration.server, who, None, "refused", refusal.title)
        await parts.store.run(partial(app_events.add, events=[event]))
        raise
    session = Session(
        registration.server,
        user,
        _id(grant.patient),
        _id(grant.encounter),
        grant.scope.split() if grant.scope else list(launch.scopes),
        session_end(registration, now),
        grant.access_token,
        token_expiry(grant, now),
        grant.refresh_token,
    )
    visit = Visit(parts, registration, await parts.sessions.start(session, registration), session)
    await visit.audit("sign-in", session.patient_id)
    return visit, launch


def is_framed(request: Request) -> bool:
    return request.headers.get("sec-fetch-dest") in ("iframe", "frame")


def base_url(parts: Parts, request: Request) -> str:
    return str(parts.site.settings.public_url or request.base_url).rstrip("/")


def redirect_uri(parts: Parts, request: Request) -> str:
    return f"{base_url(parts, request)}/app/callback"


def cookie_path(parts: Parts, request: Request) -> str:
    return urlsplit(redirect_uri(parts, request)).path


def _id(sent: str | None) -> str | None:
    id_ = (sent or "").rpartition("/")[2]
    return id_ if FHIR_ID.fullmatch(id_) else None
