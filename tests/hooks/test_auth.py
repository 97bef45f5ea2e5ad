"""Client tokens, and what one client may do to another."""

import asyncio
import json
from pathlib import Path

import jwt
import pytest
import respx
from cryptography.hazmat.primitives.asymmetric import ec
from fastapi.testclient import TestClient
from hypothesis import given
from hypothesis import strategies as st

from cds_service.hooks.app import create_app
from cds_service.hooks.keys import KeyRing, parse_keys
from cds_service.site.settings import Client
from cds_service.store.engine import database_url
from cds_service.store.store import Store
from fixtures.stories import rising_oxygen
from tests.hooks.ehr import SERVER, SERVICE, hook, prefetch_for, send
from tests.hooks.tokens import (
    ISSUER,
    OTHER,
    PUBLIC_URL,
    bearer,
    claims,
    key,
    key_set,
    override,
    token,
    trusted,
)
from tests.scoring import instant, site_with

DISCOVERY, FEEDBACK = "/cds-services", f"{SERVICE}/feedback"
JWKS = f"{ISSUER}/jwks.json"
BAD = {
    "expired": lambda path: token(path, iat=-300, exp=-1),
    "lives for a day": lambda path: token(path, exp=86_400),
    "issued later": lambda path: token(path, iat=200),
    "not yet valid": lambda path: token(path, nbf=200),
    "another endpoint": lambda path: token(path + "x"),
    "the Host header's audience": lambda path: token(path, aud=f"http://testserver{path}"),
    "unknown issuer": lambda path: token(path, iss="https://stranger.example"),
    "another client's key": lambda path: token(path, "other"),
    "forged": lambda path: token(path, "other", {"kid": "ec"}),
    "unsigned": lambda path: jwt.encode(claims(path), None, "none", {"kid": "ec"}),
    "symmetric": lambda path: jwt.encode(claims(path), "k" * 48, "HS384", {"kid": "rsa"}),
    "foreign jku": lambda path: token(path, header={"jku": "https://stranger.example/keys"}),
    "empty": lambda _: "",
} | {
    f"no {name}": lambda path, name=name: token(path, **{name: None})
    for name in ("iss", "aud", "exp", "iat", "jti")
}


@pytest.fixture(scope="module")
def client(tmp_path_factory):
    folder = tmp_path_factory.mktemp("site")
    clients = [
        trusted(folder, fhir_servers=[SERVER], jku=JWKS),
        trusted(folder, OTHER, ["other"], audience="fixed"),
    ]
    site = site_with(clients=clients, public_url=PUBLIC_URL)
    store = Store(database_url(folder), site, lambda: instant(4))  # Or its records expire at once.
    app = create_app(site, lambda: instant(4), store=store, authenticate=True)
    with TestClient(app) as client:
        yield client


def as_other():
    return bearer(token("", "other", iss=OTHER, aud="fixed", sub="epic", nbf=0))


@pytest.mark.parametrize("path", [DISCOVERY, SERVICE, FEEDBACK])
@pytest.mark.parametrize("name", BAD)
def test_a_bad_token_gets_a_bare_401(client, name, path):
    method = "GET" if path == DISCOVERY else "POST"
    response = client.request(method, path, headers=bearer(BAD[name](path)))
    assert (response.status_code, response.content) == (401, b"")


@pytest.mark.parametrize("kid", ["ec", "rsa"])
def test_a_good_token_works_once(client, kid):
    headers = bearer(token(DISCOVERY, kid, {"jku": JWKS}, aud=["x", PUBLIC_URL + DISCOVERY]))
    assert [client.get(DISCOVERY, headers=headers).status_code for _ in range(2)] == [200, 401]


@given(st.data())
def test_a_damaged_token_gets_401(client, data):
    good = token(DISCOVERY)
    cut = data.draw(st.integers(0, 200))
    damaged = good[:cut] + data.draw(st.text("aZ9._-=", min_size=2, max_size=5)) + good[cut + 1 :]
    assert client.get(DISCOVERY, headers=bearer(damaged)).status_code == 401


def test_only_the_hook_routes_need_a_token(client):
    paths = DISCOVERY, "/health", "/ready", "/metrics"
    assert [client.get(path).status_code for path in paths] == [401, 200, 200, 200]


def test_a_client_cannot_reach_anothers_fhir_server(client):
    route = respx.get(url__startswith=SERVER).respond(500)
    refused = client.post(SERVICE, json=hook(server=SERVER), headers=as_other())
    assert "not one that this service may call" in refused.json()["detail"]
    assert not route.called
    client.post(SERVICE, json=hook(server=SERVER), headers=bearer(token(SERVICE)))
    assert route.called


def test_a_client_cannot_override_anothers_cards(client):
    def cards(headers):
        request = hook(prefetch_for(rising_oxygen()))
        return client.post(SERVICE, json=request, headers=headers).json()["cards"]

    sent = override(*cards(bearer(token(SERVICE))))
    assert client.post(FEEDBACK, json=sent, headers=as_other()).status_code == 404
    assert len(cards(bearer(token(SERVICE)))) == 2
    assert client.post(FEEDBACK, json=sent, headers=bearer(token(FEEDBACK))).status_code == 200
    assert (len(cards(bearer(token(SERVICE)))), len(cards(as_other()))) == (0, 2)


def test_keys_are_cached_rotated_and_not_fetched_for_every_unknown_kid():
    route, now = respx.get(JWKS).respond(json=key_set("ec")), [0]

    async def story():
        client = Client(issuer=ISSUER, jwks_url=JWKS)
        ring = KeyRing(client, Path(), lambda: now[0])
        assert all(await asyncio.gather(*(ring.find("ec", "ES384") for _ in range(5))))
        assert route.call_count == 1
        route.respond(json=key_set("other"))
        assert await ring.find("other", "ES384")
        assert not any([await ring.find(kid, "ES384") for kid in ("ec", "a", "b")])
        assert route.call_count == 2
        route.respond(500)
        now[0] = 3600
        assert not await ring.find("a", "ES384")
        assert await ring.find("other", "ES384")
        now[0] = 25 * 3600
        assert not await ring.find("other", "ES384")

    asyncio.run(story())


def test_a_client_can_withdraw_its_last_key(tmp_path):
    file, now = tmp_path / "keys", [0]
    file.write_text(json.dumps(key_set("ec")))

    async def story():
        ring = KeyRing(Client(issuer=ISSUER, jwks_file=file), Path(), lambda: now[0])
        assert await ring.find("ec", "ES384")
        file.write_text('{"keys": []}')
        now[0] = 301
        assert not await ring.find("new", "ES384")
        assert not await ring.find("ec", "ES384")

    asyncio.run(story())


def test_it_is_not_ready_without_keys(tmp_path):
    (tmp_path / "keys").write_text(json.dumps({"keys": [{"kty": "oct", "k": "a" * 64}]}))
    site = site_with(clients=[{"issuer": ISSUER, "jwks_file": tmp_path / "keys"}])
    assert send(create_app(site, authenticate=True), "GET", "/ready").status_code == 503


@pytest.mark.parametrize(
    ("issuer", "url", "cause"),
    [("https://sandbox.cds-hooks.org", JWKS, "is public"), (ISSUER, "http://ehr.example", "https")],
)
def test_keys_that_anyone_could_have_are_not_trusted(issuer, url, cause):
    with pytest.raises(ValueError, match=cause):
        Client(issuer=issuer, jwks_url=url)


@pytest.mark.parametrize(("origins", "allowed"), [([], None), ([ISSUER], ISSUER), ([OTHER], None)])
def test_cors_is_off_unless_configured(origins, allowed):
    app = create_app(site_with(cors_origins=origins))
    response = send(app, "GET", DISCOVERY, headers={"Origin": ISSUER})
    assert response.headers.get("access-control-allow-origin") == allowed


def test_a_key_with_no_algorithm_does_not_spoil_its_set():
    keys = [{"kty": "oct", "alg": "none"}, *key_set("ec")["keys"]]
    assert list(parse_keys(json.dumps({"keys": keys}).encode())) == [("ec", "ES384")]


def test_a_key_withdrawn_during_an_idle_spell_is_not_accepted_once_more(tmp_path):
    file, now = tmp_path / "keys", [0]
    file.write_text(json.dumps(key_set("ec", "other")))

    async def story():
        ring = KeyRing(Client(issuer=ISSUER, jwks_file=file), Path(), lambda: now[0])
        assert await ring.find("ec", "ES384")
        file.write_text(json.dumps(key_set("other")))
        now[0] = 301
        assert not await ring.find("ec", "ES384")

    asyncio.run(story())


def status_for(clients, text):
    app = create_app(site_with(clients=clients, public_url=PUBLIC_URL), authenticate=True)
    return send(app, "GET", DISCOVERY, headers=bearer(text)).status_code


@pytest.mark.parametrize(
    ("jku", "status"),
    [("HTTPS://EHR.example:443/jwks.json", 200), ("https://ehr.example/JWKS.json", 401), ("", 401)],
)
def test_jku_is_compared_as_a_url(tmp_path, jku, status):
    signed = token(DISCOVERY, header={"jku": jku})
    assert status_for([trusted(tmp_path, jku=JWKS)], signed) == status


@pytest.mark.parametrize(
    ("kid", "tenant", "status"),
    [("ec", "a", 200), ("other", "b", 200), ("ec", "b", 401), ("ec", "c", 401), ("ec", None, 401)],
)
def test_customers_of_one_issuer_are_told_apart_by_tenant(tmp_path, kid, tenant, status):
    clients = [trusted(tmp_path, tenant="a"), trusted(tmp_path, kids=["other"], tenant="b")]
    assert status_for(clients, token(DISCOVERY, kid, tenant=tenant)) == status


@pytest.mark.parametrize("allowed", [True, False])
@pytest.mark.parametrize("name", ["RS256", "ES256"])
def test_a_site_can_allow_the_256_bit_algorithms(tmp_path, name, allowed):
    private = key("rsa") if name == "RS256" else ec.generate_private_key(ec.SECP256R1())
    public = jwt.get_algorithm_by_name(name).to_jwk(private.public_key(), as_dict=True)
    (tmp_path / "keys").write_text(json.dumps({"keys": [public]}))
    client = {"issuer": ISSUER, "jwks_file": tmp_path / "keys"}
    client |= {"algorithms": [name]} if allowed else {}
    signed = jwt.encode(claims(DISCOVERY), private, name)
    assert status_for([client], signed) == (200 if allowed else 401)
