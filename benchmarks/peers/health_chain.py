"""HealthChain on raw dicts, with its events off. It runs in an environment of its own."""

from collections.abc import Iterable
from typing import Any

import httpx
from healthchain.gateway import CDSHooksService, HealthChainAPI
from healthchain.gateway.cds import CDSHooksConfig
from healthchain.models import CDSRequest, CDSResponse

from benchmarks.peers.qsofa import RULES, cards

service = CDSHooksService(CDSHooksConfig(base_path=""), use_events=False)
fhir = httpx.Client(trust_env=False)
CODES = ",".join([*RULES, "85354-9"])  # With the panel that holds the systolic pressure.


def bundles(request: CDSRequest) -> Iterable[Any]:
    """With no prefetch it makes one search, which is all that qSOFA needs."""
    if request.prefetch:
        return filter(None, request.prefetch.values())
    query = {"patient": request.context.patientId, "code": CODES}
    return [fhir.get(f"{request.fhirServer}/Observation", params=query).json()]


def call(request: CDSRequest) -> CDSResponse:
    return CDSResponse(
        cards=cards(
            (coding["code"], entry["resource"]["effectiveDateTime"], part["valueQuantity"]["value"])
            for bundle in bundles(request)
            for entry in bundle.get("entry", ())
            for part in (entry["resource"], *entry["resource"].get("component", ()))
            if "valueQuantity" in part
            for coding in part["code"]["coding"]
        )
    )


service.hook("patient-view", id="risk-scores")(call)
app = HealthChainAPI(enable_events=False, enable_cors=False)
app.include_router(service)
