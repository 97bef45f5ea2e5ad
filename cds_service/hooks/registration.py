"""Everything that an EHR's analyst must type in to connect one client."""

from collections.abc import Iterator
from typing import get_args

from cds_service.assessment.alerts import TOPICS
from cds_service.assessment.overrides import WRONG_DATA
from cds_service.cards.compose import OVERRIDE_REASONS
from cds_service.fhir.parts import PARTS
from cds_service.fhir.searches import Search
from cds_service.hooks.vendor_cards import epic_topic_code
from cds_service.scores.definition import Indicator
from cds_service.site.settings import Client
from cds_service.site.site import Service, Site

EHR_NAMES = {"generic": "any EHR", "epic": "Epic", "oracle": "Oracle Health"}
# Read by id, when another resource refers to them.
_REFERRED_TO = {"MedicationAdministration": "Medication", "DiagnosticReport": "Binary"}
_EPIC_SUB_TYPES = (
    "Condition: Problems, Encounter Diagnosis",
    "Observation: Vitals, Labs, and Assessments if GCS is charted there",
)


def registration(site: Site, client: Client) -> Iterator[tuple[str, list[str]]]:
    """What an analyst types into the EHR to register us, as headings with their values."""
    base = str(site.settings.public_url or "https://YOUR-HOST").rstrip("/")
    services = site.services.values()
    endpoints = [f"{base}/cds-services/{service.id}" for service in services]
    if client.ehr == "generic":
        yield "Discovery", [f"{base}/cds-services"]
    yield "Endpoint, for the hook patient-view", endpoints
    yield "Feedback", [f"{endpoint}/feedback" for endpoint in endpoints]
    yield "Token iss", [client.issuer]
    yield "Token aud", [client.audience or "the URL that is called"]
    yield "Token alg", list(client.algorithms)
    yield "Token jku", [str(url) for url in (client.jku, client.jwks_url) if url] or ["none"]
    if client.tenant:
        yield "Token tenant", [client.tenant]
    servers = [*client.fhir_servers, *site.settings.fetch.servers]
    yield (
        "FHIR server",
        [str(url).rstrip("/") for url in servers] or ["none, so nothing is fetched"],
    )
    yield from _grants(site, client)
    if client.ehr == "epic":
        topics = [epic_topic_code(t, each) for t in TOPICS for each in get_args(Indicator)]
        yield "Topic codes", [*topics, "A worse card adds a number, so match by the beginning"]
        hours = f"{site.settings.snooze_hours:g} hours"
        yield "Lock-out after an override", [f"at most {hours}, and none for {WRONG_DATA}"]
    else:
        yield "Topic codes", list(TOPICS)
    yield "Override reasons", [f"{reason.code}: {reason.display}" for reason in OVERRIDE_REASONS]
    if client.ehr != "generic":  # Both vendors remove a link that is not on the site's list.
        definitions = (score.definition for service in services for score in service.scores)
        citations = sorted({each.citation.url for each in definitions if each.card})
        yield "Links to allow", [f"{base}/", *citations]
    if client.ehr == "epic":
        codes = site.settings.suggestions.order_codes.items()
        orders = [f"{code.code} in {code.system}, for {input_id}" for input_id, code in codes]
        yield "Orders", orders or ["none are suggested until suggestions.order_codes names them"]
    for service in services if client.ehr == "epic" else ():
        for search in _searches(service, client):
            yield f"Prefetch {search.key}, for {service.id}", [search.template]


def _searches(service: Service, client: Client) -> list[Search]:
    """Epic cannot say which infusions run, so it is not asked."""
    return [s for s in service.searches if not (client.ehr == "epic" and s.part == "drug")]


def types_read(site: Site, client: Client) -> tuple[list[str], list[str]]:
    """The resource types that a token must be able to read, and those that it should."""
    parts = [
        PARTS[s.part] for service in site.services.values() for s in _searches(service, client)
    ]
    needed = dict.fromkeys(part.resource for part in parts if not part.optional)
    useful = list(dict.fromkeys(part.resource for part in parts if part.resource not in needed))
    useful += [_REFERRED_TO[kind] for kind in useful if kind in _REFERRED_TO]
    return list(needed), useful


def _grants(site: Site, client: Client) -> Iterator[tuple[str, list[str]]]:
    needed, useful = types_read(site, client)
    spelling = "patient/{}.read" if client.ehr == "oracle" else "{}"
    yield "Must be able to read", [spelling.format(kind) for kind in needed]
    if client.ehr == "epic":
        yield "With the sub-types", list(_EPIC_SUB_TYPES)
    yield "Should be able to read", [spelling.format(kind) for kind in useful]
