"""The service and an EHR, both on loopback, and a clinician who uses the app without a browser."""

import socket
import threading
import time
from contextlib import contextmanager
from html.parser import HTMLParser
from itertools import count
from urllib.parse import urlencode

import httpx
import uvicorn
from sqlalchemy import create_engine, make_url

from cds_service.app.registration import registrations
from cds_service.app.routes import add_smart_app
from cds_service.hooks.app import create_app
from cds_service.store import app_events
from cds_service.store.store import Store
from cds_service.web.pages import add_pages
from fixtures.resources import ARRIVAL, encounter, patient
from fixtures.stories import vitals
from tests.hooks import tokens
from tests.hooks.ehr import SERVICE, hook, prefetch_for
from tests.scoring import site_with
from tests.web.visiting import text_of

_numbers = count(1)
DOCTOR, NURSE = "Practitioner/doctor", "Practitioner/nurse"
LONG_AGO = {"meta": {"lastUpdated": "2020-01-01T00:00:00Z"}}


def hours_ago(hours):
    """As the fixtures count hours."""
    return (time.time() - ARRIVAL.timestamp()) // 60 / 60 - hours


class Ehr:
    def __init__(self, address):
        self.address, self.fhir = address, address.replace("localhost", "127.0.0.1") + "/fhir"
        self._http = httpx.Client(base_url=address, trust_env=False, timeout=60)
        self._clients, self._scopes, self.charts = [], set(), {}
        names = {"doctor": "Dr Synthetic", "nurse": "Nurse Synthetic"}
        self.add(
            *(
                {"resourceType": "Practitioner", "id": i, "name": [{"text": n}]}
                for i, n in names.items()
            )
        )

    def control(self, what, body=None):
        return self._http.post(f"/control/{what}", json=body or {}).raise_for_status().json()

    def register(self, client, scopes):
        self._clients.append(client)
        self._scopes.update(scopes)
        self.control("register", {"clients": self._clients, "scopes": list(self._scopes)})

    def add(self, *resources):
        self.control("resources", list(resources))

    def admit(self, name="Alder", stay=None, **readings):
        """An inpatient whose observations are an hour old. By default, the GCS is not charted."""
        patient_id = f"p{next(_numbers)}"
        person = patient(70, id=patient_id, name=[{"family": "Synthetic", "given": [name]}])
        self.charts[patient_id] = [person]
        self.add(person | LONG_AGO)
        visit = encounter("IMP", hours_ago(20), **stay or {})
        usual = {"gcs": None, "respiratory_rate": 22, "heart_rate": 95}  # NEWS2: 2 + 1
        chart = [visit, *vitals(hours_ago(1), **usual | readings)]
        self.chart(patient_id, *(resource | LONG_AGO for resource in chart))
        return patient_id

    def chart(self, patient_id, *resources):
        own = [each | {"subject": {"reference": f"Patient/{patient_id}"}} for each in resources]
        self.charts[patient_id] += own
        self.add(*own)
        return own

    def merge(self, old, into):
        """The old record's resources stay under its own id."""
        self.link(into, "replaces", f"Patient/{old}")

    def link(self, patient_id, kind=None, other=None):
        """With no kind, it takes the patient's link away."""
        person = {name: each for name, each in self.charts[patient_id][0].items() if name != "link"}
        link = {"link": [{"type": kind, "other": {"reference": other}}]} if kind else {}
        self.charts[patient_id][0] = person | link
        self.add(person | link)

    def launch(self, patient_id=None, user=DOCTOR, **grant):
        launch = {"id": f"launch-{next(_numbers)}", "user": user, "patient": patient_id} | grant
        self.control("launch", launch)
        return launch["id"]

    def requests(self):
        return self.control("requests")


class Hospital:
    def __init__(self, ehr, folder, client=None, database=None, silent=False, **smart):
        """`client` is how the EHR registers the app, and `smart` how the site does."""
        self.ehr, self.ahead, self._folder = ehr, 0, folder
        self._socket = socket.create_server(("127.0.0.1", 0))
        self.address = f"http://127.0.0.1:{self._socket.getsockname()[1]}"
        self.database = make_url(database or f"sqlite:///{folder}/audit.db")
        smart = {"client_id": f"app-{next(_numbers)}", "frame_origins": [ehr.address]} | smart
        listed = tokens.trusted(folder, fhir_servers=[ehr.fhir], smart=smart)
        self.site = site_with(
            clients=[listed], public_url=self.address, fetch={"deadline_seconds": 30}, silent=silent
        )
        self.registration = registrations(self.site)[ehr.fhir]
        self._client = {
            "client_id": smart["client_id"],
            "redirect_uris": [f"{self.address}/app/callback"],
            "grant_types": ["authorization_code", "refresh_token"],
            "token_endpoint_auth_method": "none",
        } | (client or {})

    @contextmanager
    def running(self):
        asked = (
            self.registration.scopes(page, launched)
            for page in ("patient", "ward")
            for launched in (True, False)
        )
        self.ehr.register(self._client, set().union(*asked))
        with self.replica(self._socket):
            yield self

    @contextmanager
    def replica(self, listening=None):
        """Another worker, with nothing in common but the database. Gives its address."""
        listening = listening or socket.create_server(("127.0.0.1", 0))
        store = Store(self.database, self.site)
        app = create_app(self.site, self.clock, store=store, authenticate=True)
        add_pages(app, self.site, self.site.settings.public_url)
        add_smart_app(app, self.site, store, self.clock)
        server = uvicorn.Server(
            uvicorn.Config(app, log_config=None, access_log=False, loop="asyncio")
        )
        thread = threading.Thread(target=server.run, args=([listening],), daemon=True)
        thread.start()
        while not server.started and thread.is_alive():
            time.sleep(0.02)
        try:
            yield f"http://127.0.0.1:{listening.getsockname()[1]}"
        finally:
            server.should_exit = True
            thread.join()

    def clock(self):
        return time.time() + self.ahead

    @contextmanager
    def later(self, seconds):
        self.ahead += seconds
        try:
            yield
        finally:
            self.ahead -= seconds

    def launch_url(self, launch, page="launch", **more):
        query = urlencode({"iss": self.ehr.fhir, "launch": launch} | more)
        return f"{self.address}/app/{page}?{query}"

    def open(self, patient_id, **grant):
        return Tab().get(self.launch_url(self.ehr.launch(patient_id, **grant)))

    def open_ward(self, source, **grant):
        return Tab().get(self.launch_url(self.ehr.launch(**grant), "ward", ward=source))

    def cards(self, patient_id, user=NURSE, at=None, server=None):
        """A hook call, as the EHR makes it when that user opens the chart. `at` is a replica."""
        chart = prefetch_for(self.ehr.charts[patient_id])
        # With no token, a merged record's old id could not be searched.
        server = None if "link" in chart["patient"] else server or self.ehr.fhir
        call = hook(chart, server, None, patientId=patient_id, userId=user)
        signed = tokens.bearer(tokens.token(SERVICE, aud=self.address + SERVICE))
        answer = httpx.post(
            (at or self.address) + SERVICE, json=call, headers=signed, trust_env=False
        )
        return answer.raise_for_status().json()["cards"]

    def query(self, work):
        engine = create_engine(self.database)
        with engine.connect() as connection:
            found = work(connection)
        engine.dispose()
        return found

    def audited(self, patient_id):
        events = self.query(lambda connection: app_events.find(connection, patient_id, None, 0))
        return [(each["user_id"], each["action"], each["detail"]) for each in events]


class _Forms(HTMLParser):
    """Each button, as its words, its form's action and the fields that it would post."""

    def __init__(self, html):
        super().__init__()
        self.buttons, self._words = [], None
        self.feed(html)

    def handle_starttag(self, tag, attributes):
        given = dict(attributes)
        if tag == "form":
            self._action, self._fields = given.get("action"), {}
        elif tag == "input" and given.get("type") == "hidden":
            self._fields[given["name"]] = given["value"]
        elif tag == "button":
            own = {given["name"]: given["value"]} if "name" in given else {}
            self._words = [given.get("aria-label")]
            self._own = own

    def handle_data(self, data):
        if self._words is not None:
            self._words.append(data)

    def handle_endtag(self, tag):
        if tag == "button":
            words = self._words[0] or "".join(self._words[1:])
            self.buttons.append((words, self._action, self._fields | self._own))
            self._words = None


class Tab:
    """One window of a browser that runs no scripts."""

    _ssl = httpx.create_ssl_context()

    def __init__(self):
        self.http = httpx.Client(trust_env=False, timeout=60, verify=self._ssl)

    def get(self, url, follow=True, **options):
        self.response = self.http.get(url, follow_redirects=follow, **options)
        return self

    def until_callback(self, url):
        """The address that the EHR sends the browser back to, not yet visited."""
        while "/app/callback" not in url.partition("?")[0]:
            url = str(self.http.get(url).next_request.url)
        return url

    def button(self, words):
        return next(each[1:] for each in _Forms(self.response.text).buttons if each[0] == words)

    @property
    def buttons(self):
        return [each[0] for each in _Forms(self.response.text).buttons]

    def press(self, words, **changes):
        action, fields = self.button(words)
        return self.post(action, fields | changes)

    def post(self, action, fields, **options):
        self.response = self.http.post(self.response.url.join(action), data=fields, **options)
        return self

    @property
    def status(self):
        return self.response.status_code

    @property
    def text(self):
        return text_of(self.response, "main")

    @property
    def message(self):
        return text_of(self.response, "message")
