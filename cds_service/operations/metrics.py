"""Prometheus metrics. Every label comes from the code or the site, never from a request."""

import os

from prometheus_client import CollectorRegistry, Counter, Gauge, Histogram, generate_latest
from prometheus_client.multiprocess import MultiProcessCollector

_OURS = CollectorRegistry()
_SECONDS = (0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1, 2.5, 5)


def _counter(name: str, meaning: str, *labels: str) -> Counter:
    return Counter(f"cds_{name}", meaning, labels, registry=_OURS)


REQUESTS = _counter("requests", "Requests to the hook routes.", "route", "status")
DURATION = Histogram(
    "cds_request_seconds", "Time to answer.", ["route"], registry=_OURS, buckets=_SECONDS
)
CARDS = _counter("cards", "Cards shown, snoozed or silent.", "topic", "indicator", "state")
FEEDBACK = _counter("feedback", "Feedback stored, without repeats.", "outcome")
UNREAD = _counter("unread", "Evaluations that could not read a part of the chart.", "part")
FINDINGS = _counter("findings", "Findings, whether or not a card showed.", "finding", "indicator")
AHEAD = _counter("readings_ahead", "Calls in which a reading was timed ahead of our clock.")
REFUSED = _counter("tokens_refused", "Client tokens refused.", "reason")
KEY_FAILURES = _counter("key_refresh_failures", "Failed reads of a client's keys.")
AUDIT_LOST = _counter("audit_lost", "Evaluations answered without an audit record.")
AUDIT_DELAYED = _counter("audit_delayed", "Audit records kept on disk until the database is back.")
REPLAY_UNCHECKED = _counter("replay_unchecked", "Tokens that another worker may have seen.")
FETCHES = _counter("fetches", "Calls that needed a FHIR server.", "server", "result")
FHIR_REQUESTS = _counter("fhir_requests", "Requests sent to a FHIR server.", "server")
STORE_UP = Gauge(
    "cds_store_up", "1 if the database answers.", registry=_OURS, multiprocess_mode="mostrecent"
)


def count_fetch(server: str, result: str, requests: int) -> None:
    FETCHES.labels(server, result).inc()
    FHIR_REQUESTS.labels(server).inc(requests)


def exposition() -> bytes:
    """With several workers, the sum of the files that each keeps in the shared folder."""
    if "PROMETHEUS_MULTIPROC_DIR" not in os.environ:
        return generate_latest(_OURS)
    every_worker = CollectorRegistry()
    MultiProcessCollector(every_worker)  # type: ignore[no-untyped-call]
    return generate_latest(every_worker)
