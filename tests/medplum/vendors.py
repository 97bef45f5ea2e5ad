"""Stand-ins for Epic and Oracle Health: Medplum's engine, behind what each vendor documents.

Each refuses the searches that its vendor's documents refuse, and reshapes answers as it does.
"""

import json
from base64 import b64decode
from urllib.parse import parse_qsl, urlencode
from urllib.request import ProxyHandler, build_opener

import httpx

from tests.hooks.ehr import outcome, resources_in, searchset, withheld


class StandIn:
    """A respx side effect, for the base URL `BASE`."""

    BASE = ""

    def __init__(self, engine):
        self.engine = engine
        self.requests, self.refused = [], []

    def __call__(self, request):
        self.requests.append(request)
        path = request.url.path.removeprefix(httpx.URL(self.BASE).path).strip("/")
        parameters = parse_qsl(request.url.query.decode())
        response = self.answer(path, parameters, request)
        if response.status_code >= 400:
            self.refused.append(request)
        return response

    def ask(self, path, parameters, page_size=200):
        """The engine's answer, with its next link moved to this server."""
        source = f"{self.engine}/{page_size}"
        # Not through httpx, which respx has taken over.
        with build_opener(ProxyHandler({})).open(
            f"{source}/{path}?{urlencode(parameters)}"
        ) as reply:
            found = json.load(reply)
        for link in found.get("link", ()):
            link["url"] = link["url"].replace(source, self.BASE)
        return found


class Epic(StandIn):
    BASE = "https://epic.example/interconnect/api/FHIR/R4"
    NEVER_GRANTED = (
        ("Observation", "SmartData Elements"),
        ("Condition", "Genomics"),
        ("Condition", "Dental Finding"),
        ("Procedure", "Patient-Reported Surgical History"),
    )

    def answer(self, path, parameters, request):
        names = {name for name, _ in parameters}
        if len(request.url.query) > 2048:  # Its web server's limit.
            return httpx.Response(404, html="<h1>404.15</h1>")
        if path == "Observation" and not names & {"code", "category"}:
            return httpx.Response(400, json=outcome("required", "fatal"))
        if "/" in path:
            return httpx.Response(200, json=self.ask(path, parameters))
        # It has MedicationAdministration only for lines, drains and airways.
        page = searchset([]) if path == "MedicationAdministration" else self.ask(path, parameters)
        found = sorted(resources_in(page), key=lambda each: str(each.get("code")))
        notices = [withheld(kind, name) for kind, name in self.NEVER_GRANTED if kind == path]
        notices += [] if found else [outcome("processing", "warning", "4101")]
        whole = searchset([*found, *notices], total=len(found), link=page.get("link", []))
        return httpx.Response(200, json=whole)


class Oracle(StandIn):
    BASE = "https://oracle.example/r4/tenant"
    PARAMETERS = (
        ("Encounter", {"date", "_count", "status"}),
        ("Condition", {"category", "clinical-status"}),
        ("Observation", {"code", "category", "date", "_lastUpdated", "_count"}),
        ("Procedure", {"date"}),
        ("DiagnosticReport", {"code", "category", "date", "_count"}),
        ("MedicationAdministration", {"status", "effective-time", "_count"}),
    )

    def __init__(self, engine):
        super().__init__(engine)
        self.binaries = {}

    def answer(self, path, parameters, request):
        if path.startswith("Binary/"):
            return self._binary(path, request)
        if "/" not in path and not self.is_legal(path, dict(parameters)):
            return httpx.Response(400, json=outcome("invalid"))
        page = self.ask(path, parameters)
        for report in resources_in(page) if path == "DiagnosticReport" else ():
            for form in report.get("presentedForm", ()):
                link = f"Binary/{len(self.binaries)}"
                self.binaries[link], form["url"] = dict(form), f"{self.BASE}/{link}"
                del form["data"]
        return httpx.Response(200, json=page)

    @classmethod
    def is_legal(cls, kind, parameters):
        allowed = dict(cls.PARAMETERS)[kind] | {"patient", "_offset"}
        most = 100 if kind == "DiagnosticReport" else 200
        needs_time = kind in ("Procedure", "MedicationAdministration")
        dates = [parameters[name] for name in ("date", "effective-time") if name in parameters]
        codes = parameters["code"].split(",") if "code" in parameters else ()
        return (
            "patient" in parameters
            and set(parameters) <= allowed
            and not {"date", "_lastUpdated"} <= set(parameters)
            and int(parameters.get("_count", 0)) <= most
            and all("T" in date or not needs_time for date in dates)
            and all("|" in code for code in codes)
        )

    def _binary(self, path, request):
        form = self.binaries[path]
        if request.headers["accept"] == "application/fhir+json":
            return httpx.Response(200, json={"resourceType": "Binary"} | form)
        return httpx.Response(200, content=b64decode(form["data"]))
