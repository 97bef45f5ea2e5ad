"""`serve` as a process on loopback: crashes, replicas, outages, limits and what it logs."""

import asyncio
import json
import socket
import sqlite3
import ssl
import subprocess
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, contextmanager, suppress
from functools import cache
from http.client import HTTPException, HTTPSConnection
from uuid import uuid4

import psutil
import pytest
from cryptography.hazmat.primitives.asymmetric import ec
from jwt.algorithms import ECAlgorithm
from sqlalchemy import URL, text

from benchmarks.charts import chart, hook_request
from benchmarks.processes import COMMAND
from benchmarks.servers import LOOPBACK, running
from cds_service.store.engine import database_url
from cds_service.store.errors import StoreDown
from cds_service.store.store import Store
from cds_service.store.waiting import BATCH, Waiting, waiting_file
from fixtures.stories import rising_oxygen
from tests.commands import invoke
from tests.hooks.ehr import SERVICE, templates
from tests.hooks.tokens import PUBLIC_URL, bearer, override, token, trusted
from tests.scoring import site_with
from tests.store.service import FEEDBACK, audit, column, serving


@cache
def request():
    return hook_request(chart(50), list(templates())).decode()


def viewed_by(user):
    return request().replace("Practitioner/1", f"Practitioner/{user}")


def ask(server, path, body=None, headers=None):
    with closing(server.connect()) as connection:
        content = json.dumps(body) if isinstance(body, dict) else body
        connection.request("POST" if body else "GET", path, content, headers or {})
        response = connection.getresponse()
        return response.status, response.read().decode()


def until(holds):
    deadline = time.monotonic() + 60
    while not holds():
        assert time.monotonic() < deadline
        time.sleep(0.05)


def test_all_that_was_answered_survives_kill_9(database):
    request()
    returned, acknowledged = [], []

    def work():
        with suppress(OSError, HTTPException):
            while True:
                cards = json.loads(ask(server, SERVICE, viewed_by(uuid4()))[1])["cards"]
                returned.extend(card["uuid"] for card in cards)
                if ask(server, FEEDBACK, override(cards[0]))[0] == 200:
                    acknowledged.append(cards[0]["uuid"])

    env = {"CDS_DATABASE_URL": database, "CDS_AUDIT__TIMEOUT_SECONDS": "30"}
    with ThreadPoolExecutor(8) as pool, running(COMMAND, "serve", "--no-auth", env=env) as server:
        for _ in range(8):
            pool.submit(work)
        until(lambda: len(acknowledged) >= 60)
        server.process.kill()
    assert set(returned) <= set(column("SELECT uuid FROM cards"))
    assert set(acknowledged) <= set(column("SELECT card FROM feedback"))


def test_replicas_share_overrides_and_tokens_and_log_no_canary(cluster, tmp_path):
    env = {
        "CDS_DATABASE_URL": cluster.new_database(),
        "CDS_CLIENTS": json.dumps([trusted(tmp_path)]),
        "CDS_PUBLIC_URL": PUBLIC_URL,
    }
    body = json.loads(viewed_by("canary").replace('"p"', '"canary"').replace('/p"', '/canary"'))
    body["prefetch"]["patient"]["name"] = [{"family": "canary"}]
    body["fhirAuthorization"] = {"access_token": "canary"}
    used = []

    def signed(server, path, content):
        used.append(token(path, jti=f"canary{uuid4()}"))
        return ask(server, path, content, bearer(used[-1]))

    with (
        (tmp_path / "log").open("w") as log,
        running(COMMAND, "serve", env=env, log=log) as one,
        running(COMMAND, "serve", "--workers", "2", env=env, log=log) as two,
    ):
        cards = json.loads(signed(one, SERVICE, body)[1])["cards"]
        assert {ask(two, SERVICE, body, bearer(used[0])) for _ in range(20)} == {(401, "")}
        assert signed(one, FEEDBACK, override(*cards, comment="canary"))[0] == 200
        assert signed(two, SERVICE, body) == (200, '{"cards":[]}')
        assert signed(two, SERVICE, body | {"hookInstance": "canary"})[0] == 200
        assert signed(two, SERVICE, body | {"hook": "canary"})[0] == 400
        assert signed(two, SERVICE, body | {"prefetch": {}})[0] == 412
        assert signed(two, "/cds-services/canary", body)[0] == 404
        assert ask(two, "/canary?canary", headers=bearer("canary"))[0] == 404
        scraped = ask(two, "/metrics")[1]
    assert 'cds_tokens_refused_total{reason="replayed"} 20.0' in scraped
    logged = (tmp_path / "log").read_text()
    assert not [secret for secret in ("canary", *used) if secret in logged + scraped]
    first = next(line for line in map(json.loads, logged.splitlines()) if line["event"] == "call")
    assert first["hookInstance"] == body["hookInstance"]
    assert first["cards"] == {card["uuid"]: "shown" for card in cards}


@contextmanager
def outage(kind, cluster, file):
    if kind == "locked":
        with closing(sqlite3.connect(file)) as connection:
            connection.execute("BEGIN IMMEDIATE")
            yield
    elif kind == "stopped":
        cluster.stop()
        try:
            yield
        finally:
            cluster.start()
    else:
        server = psutil.Process(cluster.pid)
        server.suspend()
        frozen = [server, *server.children()]
        try:
            for process in frozen:
                process.suspend()
            yield
        finally:
            for process in frozen:
                process.resume()


@pytest.mark.parametrize("kind", ["locked", "stopped", "hung"])
def test_cards_come_through_an_outage(kind, request, tmp_path, monkeypatch, caplog):
    file = tmp_path / "audit.db"
    cluster = None if kind == "locked" else request.getfixturevalue("cluster")
    monkeypatch.setenv(
        "CDS_DATABASE_URL", cluster.new_database() if cluster else f"sqlite:///{file}"
    )

    with serving() as service:
        card = service.cards(rising_oxygen())["mortality"]
        with outage(kind, cluster, file):
            during = [service.cards(rising_oxygen(), userId="2") for _ in range(3)]
            assert list(map(len, during)) == [2, 2, 2]
            assert service.tell(override(card)).status_code == 503
            assert "cds_store_up 0.0" in service.http.get("/metrics").text
            assert service.http.get("/ready").json()["status"] == "degraded"
        until(lambda: service.http.get("/ready").json()["status"] == "ok")
        assert service.tell(override(card)).status_code == 200
        assert list(service.cards(rising_oxygen())) == ["deterioration"]
        assert service.tell(override(during[0]["mortality"])).json() == {"stored": 1}
    assert len(column("SELECT id FROM evaluations")) == 5
    assert "audit_lost" not in caplog.messages
    assert "store_down" in caplog.messages


def test_a_check_that_began_before_a_failure_does_not_end_the_outage(tmp_path, monkeypatch):
    monkeypatch.setattr("cds_service.store.store.UPKEEP_EVERY", 0.01)
    store = Store(URL.create("sqlite", database=str(tmp_path / "audit.db")), site_with())
    up_at_each_check, checked_twice = [], asyncio.Event()

    async def last_step_of_a_check():
        up_at_each_check.append(store.up)
        if len(up_at_each_check) == 1:
            with pytest.raises(StoreDown):
                await store.run(lambda connection: connection.execute(text("SELECT no_such")))
        else:
            checked_twice.set()
        return 0

    async def serve():
        async with store.running():
            monkeypatch.setattr(store, "_write_what_waited", last_step_of_a_check)
            await asyncio.wait_for(checked_twice.wait(), 30)

    asyncio.run(serve())
    assert up_at_each_check[:2] == [True, False]


def test_records_wait_privately_within_a_limit_and_through_a_restart(cluster, monkeypatch, caplog):
    monkeypatch.setenv("CDS_DATABASE_URL", cluster.new_database())
    with outage("stopped", cluster, None), serving(audit={"waiting_megabytes": 1}) as service:
        answers = []
        while "audit_lost" not in caplog.messages:
            answers.append(service.cards(rising_oxygen())["mortality"])
    file = waiting_file(database_url(None))
    assert (file.stat().st_mode & 0o777, file.stat().st_size <= 2**20) == (0o600, True)
    with serving(time_zone="Europe/London"):  # Another digest, so the old legend must have waited.
        until(lambda: len(column("SELECT id FROM evaluations")) == len(answers) - 1)
        files = list(file.parent.glob(f"{file.name}*"))
        until(lambda: not any(b"Practitioner" in each.read_bytes() for each in files))
    assert "waiting_records_unwritten" not in caplog.messages
    assert audit(answers[0]["uuid"])["card"]["summary"] == answers[0]["summary"]
    assert b"Practitioner" not in file.read_bytes()


def test_feedback_on_a_card_that_still_waits_is_asked_for_again(tmp_path, monkeypatch):
    monkeypatch.setenv("CDS_DATABASE_URL", f"sqlite:///{tmp_path}/audit.db")
    # As if a full batch were written at each turn, with more behind it.
    monkeypatch.setattr(Waiting, "hand_over", lambda *_: BATCH)
    with serving() as service:
        assert service.tell(override({"uuid": str(uuid4())})).status_code == 503


def test_it_starts_with_only_the_keys_of_an_algorithm_that_the_site_allows(tmp_path):
    public = ec.generate_private_key(ec.SECP256R1()).public_key()
    file = tmp_path / "keys.json"
    file.write_text(json.dumps({"keys": [ECAlgorithm.to_jwk(public, as_dict=True)]}))
    clients = [{"issuer": "i", "jwks_file": str(file), "algorithms": ["ES256"]}]
    with running(COMMAND, "serve", env={"CDS_CLIENTS": json.dumps(clients)}) as server:
        assert ask(server, "/ready")[0] == 200


def test_workers_end_when_their_parent_is_killed():
    with running(COMMAND, "serve", "--no-auth", "--workers", "2") as server:
        workers = psutil.Process(server.process.pid).children()
        server.process.kill()
        until(
            lambda: not any(w.is_running() and w.status() != psutil.STATUS_ZOMBIE for w in workers)
        )


def test_it_starts_with_the_database_down_and_still_refuses_a_replay(cluster, tmp_path):
    env = {"CDS_DATABASE_URL": cluster.new_database()}
    env["CDS_CLIENTS"] = json.dumps([trusted(tmp_path)])
    with outage("stopped", cluster, None), running(COMMAND, "serve", env=env) as server:
        headers = bearer(token("", aud=f"http://{LOOPBACK}:{server.port}{SERVICE}"))
        assert [ask(server, SERVICE, request(), headers)[0] for _ in range(2)] == [200, 401]
        assert "cds_replay_unchecked_total 1.0" in ask(server, "/metrics")[1]


@pytest.mark.parametrize("kind", ["locked", "stopped"])
def test_an_outage_lets_no_token_be_used_again_on_the_same_machine(kind, request, tmp_path):
    """Two servers stand for two workers, since a test cannot choose which worker answers."""
    file = tmp_path / "audit.db"
    cluster = None if kind == "locked" else request.getfixturevalue("cluster")
    env = {
        "CDS_DATABASE_URL": cluster.new_database() if cluster else f"sqlite:///{file}",
        "CDS_CLIENTS": json.dumps([trusted(tmp_path)]),
        "CDS_PUBLIC_URL": PUBLIC_URL,
        "XDG_STATE_HOME": str(tmp_path),
    }
    before, during, late = (bearer(token(SERVICE)) for _ in range(3))

    def status(server, headers):
        return ask(server, SERVICE, viewed_by(1), headers)[0]

    with running(COMMAND, "serve", env=env) as one, running(COMMAND, "serve", env=env) as two:
        assert status(one, before) == 200
        with outage(kind, cluster, file):
            assert [status(one, during), status(one, late)] == [200, 200]
            assert [status(two, before), status(two, during)] == [401, 401]
        until(lambda: json.loads(ask(two, "/ready")[1])["status"] == "ok")
        assert status(two, late) == 401


def test_a_token_file_that_fails_refuses_no_honest_call_and_recovers(tmp_path):
    env = {
        "CDS_DATABASE_URL": f"sqlite:///{tmp_path}/audit.db",
        "CDS_CLIENTS": json.dumps([trusted(tmp_path)]),
        "CDS_PUBLIC_URL": PUBLIC_URL,
    }
    file = tmp_path / "audit.db-tokens"

    def is_written_again():
        assert ask(server, SERVICE, request(), bearer(token(SERVICE)))[0] == 200
        with closing(sqlite3.connect(file)) as connection:
            return connection.execute("SELECT count(*) FROM tokens").fetchone()[0]

    with running(COMMAND, "serve", env=env) as server, running(COMMAND, "serve", env=env) as other:
        with outage("locked", None, file):
            headers = bearer(token(SERVICE))
            assert [ask(server, SERVICE, request(), headers)[0] for _ in range(2)] == [200, 401]
            assert ask(other, SERVICE, request(), headers)[0] == 401
            assert "cds_replay_unchecked_total 1.0" in ask(server, "/metrics")[1]
        until(is_written_again)


def test_limits_and_graceful_shutdown():
    env = {"CDS_LIMITS": json.dumps({"concurrent_calls": 1, "body_seconds": 2})}

    def begin(length):
        connection = socket.create_connection((LOOPBACK, server.port), 30)
        head = f"POST {SERVICE} HTTP/1.1\r\nHost: x\r\nContent-Length: {length}\r\n"
        connection.sendall(f"{head}Expect: 100-continue\r\n\r\n".encode())
        return connection

    with running(COMMAND, "serve", "--no-auth", env=env) as server:
        with begin(2**30) as huge:
            assert b" 413 " in huge.recv(99)
        with begin(10) as slow:
            assert b" 100 " in slow.recv(99)
            assert (ask(server, SERVICE, request())[0], ask(server, "/health")[0]) == (503, 200)
            assert b" 408 " in slow.recv(99)
        with begin(len(request())) as last:
            assert b" 100 " in last.recv(99)
            server.process.terminate()
            time.sleep(0.3)
            last.sendall(request().encode())
            assert b" 200 " in last.recv(99)


def test_tls(tmp_path):
    certificate, key = str(tmp_path / "certificate.pem"), str(tmp_path / "key.pem")
    subject = "-subj", "/CN=test", "-addext", f"subjectAltName=IP:{LOOPBACK}"
    files = "-keyout", key, "-out", certificate
    make = ["openssl", "req", "-x509", "-newkey", "rsa:2048", "-nodes", *subject, *files]
    subprocess.run(make, check=True, capture_output=True)
    tls = {"certificate": certificate, "key": key, "client_ca": certificate}
    context = ssl.create_default_context(cafile=certificate)

    def health():
        with closing(HTTPSConnection(LOOPBACK, server.port, context=context)) as connection:
            connection.request("GET", "/health")
            return connection.getresponse().status

    with running(COMMAND, "serve", "--no-auth", env={"CDS_TLS": json.dumps(tls)}) as server:
        with pytest.raises((ssl.SSLError, ConnectionError)):
            health()
        context.load_cert_chain(certificate, key)
        assert health() == 200


def test_serve_says_why_it_will_not_start(tmp_path, monkeypatch):
    assert "--no-auth" in invoke("serve").output
    monkeypatch.setenv("CDS_CLIENTS", json.dumps([trusted(tmp_path)]))
    assert "public_url" in invoke("serve", "--host", "cds.example").output
    monkeypatch.setenv("CDS_TLS", json.dumps({"certificate": "none.pem", "key": "none.pem"}))
    assert "for TLS" in invoke("serve").output
    (tmp_path / "ec.json").write_text("[]")
    assert "not a JWKS" in invoke("serve").output
