"""`/fhir`: the demo patients as a FHIR R4 endpoint. Only the SMART app may add to it."""

from collections import defaultdict
from urllib.parse import parse_qsl, urlencode

import msgspec
from fastapi import APIRouter, Request, Response

from cds_service.app.registration import FILED
from cds_service.demo.authorisation import CLINICIAN, Authorisation
from cds_service.demo.fhir_search import PARAMETERS, Json, find
from cds_service.demo.patients import demo_patients
from cds_service.demo.ward import RESTRICTED, is_on_the_ward, ward_resources
from cds_service.fhir.errors import BadInput
from cds_service.web.uploads import posted_form

MAX_SEARCH = 64 * 2**10
PAGE = 200
"""More than any demo patient has of one type, because the sandbox follows no next link."""


def fhir_routes(authorisation: Authorisation) -> APIRouter:
    router = APIRouter(prefix="/fhir", include_in_schema=False)
    resources = [r for patient in demo_patients().values() for r in patient.resources]
    resources += [*ward_resources(), CLINICIAN]
    by_id = {(r["resourceType"], r["id"]): r for r in resources}
    # The sandbox offers every Patient that a search finds, so the ward's are left out.
    resources = [
        r for r in resources if not (r["resourceType"] == "Patient" and is_on_the_ward(r["id"]))
    ]
    by_patient: defaultdict[str, list[Json]] = defaultdict(list)
    for resource in resources:
        by_patient[_patient_of(resource)].append(resource)

    @router.get("")
    @router.get("/metadata")
    async def metadata(request: Request) -> Response:
        return _fhir(_capabilities(f"{request.base_url}fhir"))

    @router.get("/{kind}")
    @router.api_route("/{kind}/_search", methods=["GET", "POST"])
    async def search(kind: str, request: Request) -> Response:
        if kind not in PARAMETERS:
            return _refusal(404, "not-supported", f"The types here are {', '.join(PARAMETERS)}.")
        parameters = parse_qsl(request.url.query)
        try:
            if request.method == "POST":
                async with posted_form(request, MAX_SEARCH) as form:
                    parameters += [(name, str(value)) for name, value in form.multi_items()]
            about = by_patient.get(dict(parameters).get("patient", ""), resources)
            found = find(about, kind, parameters)
            return _fhir(_searchset(found, kind, parameters, f"{request.base_url}fhir"))
        except BadInput as error:
            return _refusal(400, "invalid", str(error))

    @router.get("/{kind}/{resource_id}")
    async def read(kind: str, resource_id: str) -> Response:
        if resource_id == RESTRICTED:
            return _refusal(403, "forbidden", "This record is restricted.")
        resource = by_id.get((kind, resource_id))
        return _fhir(resource) if resource else _refusal(404, "not-found", "No such resource.")

    @router.post("/{kind}")
    async def create(kind: str, request: Request) -> Response:
        if kind not in FILED or not authorisation.knows(request):
            return await write()
        made = msgspec.json.decode(await request.body()) | {"id": f"filed-{len(resources)}"}
        by_id[kind, made["id"]] = made
        resources.append(made)
        by_patient[_patient_of(made)].append(made)
        return _fhir(made, 201)

    @router.api_route("{path:path}", methods=["POST", "PUT", "PATCH", "DELETE"])
    async def write() -> Response:
        return _refusal(405, "not-supported", "Only the SMART app may write here.")

    return router


def _patient_of(resource: Json) -> str:
    return str(resource.get("subject", {}).get("reference", "-")).rpartition("/")[2]


def _searchset(found: list[Json], kind: str, parameters: list[tuple[str, str]], base: str) -> Json:
    paging = dict(parameters)
    sizes = paging.get("_count", str(PAGE)), paging.get("_offset", "0")
    if not all(size.isdecimal() and len(size) < 10 for size in sizes):
        raise BadInput("_count and _offset must be whole numbers.")
    count, offset = map(int, sizes)
    used = [(name, value) for name, value in parameters if name in (*PARAMETERS[kind], "_sort")]
    starts = {"self": offset} | (
        {"next": offset + count} if 0 < count < len(found) - offset else {}
    )
    links = [
        {
            "relation": relation,
            "url": f"{base}/{kind}?{urlencode([*used, ('_count', count), ('_offset', start)])}",
        }
        for relation, start in starts.items()
    ]
    entries = [
        {"fullUrl": f"{base}/{kind}/{r['id']}", "resource": r, "search": {"mode": "match"}}
        for r in found[offset : offset + count]
    ]
    bundle = {"resourceType": "Bundle", "type": "searchset", "total": len(found), "link": links}
    return bundle | ({"entry": entries} if entries else {})


def _capabilities(base: str) -> Json:
    kinds = [
        {
            "type": kind,
            "interaction": [{"code": "read"}, {"code": "search-type"}],
            "searchParam": [{"name": name, "type": type_} for name, type_ in parameters.items()],
        }
        for kind, parameters in PARAMETERS.items()
    ]
    return {
        "resourceType": "CapabilityStatement",
        "status": "active",
        "date": "2025-01-15",
        "kind": "instance",
        "implementation": {"description": "The synthetic patients of cds-service", "url": base},
        "fhirVersion": "4.0.1",
        "format": ["json"],
        "rest": [{"mode": "server", "security": {"cors": True}, "resource": kinds}],
    }


def _refusal(status: int, code: str, why: str) -> Response:
    issue = {"severity": "error", "code": code, "diagnostics": why}
    return _fhir({"resourceType": "OperationOutcome", "issue": [issue]}, status)


def _fhir(resource: Json, status: int = 200) -> Response:
    return Response(msgspec.json.encode(resource), status, media_type="application/fhir+json")
