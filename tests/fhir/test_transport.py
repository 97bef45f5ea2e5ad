"""What reaches a server over real sockets: TLS, proxies, and connections that are used again."""

import asyncio
import ssl
from contextlib import asynccontextmanager, suppress
from datetime import UTC, datetime, timedelta
from email.utils import format_datetime
from ipaddress import ip_address

import pytest
from aiohttp import web
from cryptography import x509
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import ec

from cds_service.fhir.client import FetchFailed
from cds_service.fhir.connections import Access, Connections
from cds_service.fhir.transport import trusted_authorities
from cds_service.site.settings import Fetching

UNREACHABLE = "could not be reached"


@pytest.fixture(autouse=True)
def _no_proxy_or_authorities_of_this_machine(monkeypatch):
    for name in ("http_proxy", "https_proxy", "all_proxy", "no_proxy"):
        monkeypatch.delenv(name, raising=False)
        monkeypatch.delenv(name.upper(), raising=False)
    monkeypatch.delenv("SSL_CERT_FILE", raising=False)
    monkeypatch.delenv("SSL_CERT_DIR", raising=False)
    trusted_authorities.cache_clear()
    yield
    trusted_authorities.cache_clear()


async def ok(request):
    return web.Response(body=b"ok")


@asynccontextmanager
async def serving(handle=ok, tls=None):
    """Gives its base URL, and the requests that it has had."""
    seen = []

    async def noting(request):
        seen.append(request)
        return await handle(request)

    runner = web.ServerRunner(web.Server(noting, handler_cancellation=True))
    await runner.setup()
    await web.TCPSite(runner, "127.0.0.1", 0, ssl_context=tls).start()
    try:
        yield f"{'https' if tls else 'http'}://127.0.0.1:{runner.addresses[0][1]}/fhir", seen
    finally:
        await runner.cleanup()


async def read(connections, url, path="Patient/1", token=None):
    with connections.client(Access(url, token)) as client:
        return await client.read(path)


def story(handle=ok, tls=None):
    """Runs the decorated coroutine at once, against a server that answers with `handle`."""

    async def run(steps):
        async with serving(handle, tls) as (url, seen), Connections(Fetching()) as connections:
            await steps(connections, url, seen)

    return lambda steps: asyncio.run(run(steps))


def self_signed(folder, address="127.0.0.1"):
    """A server's TLS context, and the file that holds its certificate."""
    key, now = ec.generate_private_key(ec.SECP256R1()), datetime.now(UTC)
    name = x509.Name.from_rfc4514_string("CN=Synthetic EHR")
    certificate = (
        x509.CertificateBuilder(name, name, key.public_key(), 1)
        .not_valid_before(now - timedelta(days=1))
        .not_valid_after(now + timedelta(days=1))
        .add_extension(x509.SubjectAlternativeName([x509.IPAddress(ip_address(address))]), False)
        .sign(key, hashes.SHA256())
    )
    pem, unencrypted = serialization.Encoding.PEM, serialization.NoEncryption()
    (folder / "ehr.pem").write_bytes(certificate.public_bytes(pem))
    (folder / "ehr.key").write_bytes(
        key.private_bytes(pem, serialization.PrivateFormat.PKCS8, unencrypted)
    )
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain(folder / "ehr.pem", folder / "ehr.key")
    return context, folder / "ehr.pem"


def test_a_sites_own_authority_is_trusted(tmp_path, monkeypatch):
    tls, certificate = self_signed(tmp_path)
    monkeypatch.setenv("SSL_CERT_FILE", str(certificate))

    @story(tls=tls)
    async def _(connections, url, seen):
        assert await read(connections, url) == b"ok"


@pytest.mark.parametrize(("address", "is_listed"), [("127.0.0.1", False), ("127.0.0.2", True)])
def test_no_token_goes_to_an_unknown_or_misnamed_server(tmp_path, monkeypatch, address, is_listed):
    tls, certificate = self_signed(tmp_path, address)
    if is_listed:
        monkeypatch.setenv("SSL_CERT_FILE", str(certificate))

    @story(tls=tls)
    async def _(connections, url, seen):
        with pytest.raises(FetchFailed, match=UNREACHABLE):
            await read(connections, url, token="secret")
        assert seen == []


@pytest.mark.parametrize(("no_proxy", "is_used"), [("", True), ("127.0.0.1", False)])
def test_a_proxy_is_used_unless_the_server_is_exempt(monkeypatch, no_proxy, is_used):
    @story()
    async def _(connections, url, seen):
        async with serving() as (proxy, proxied):
            monkeypatch.setenv("HTTP_PROXY", proxy.removesuffix("/fhir"))
            monkeypatch.setenv("NO_PROXY", no_proxy)
            await read(connections, url)
        asked = [str(request.url) for request in (proxied if is_used else seen)]
        assert (asked, len(proxied + seen)) == ([f"{url}/Patient/1"], 1)


def test_users_share_a_connection_and_nothing_else():
    async def with_a_cookie(request):
        return web.Response(headers={"Set-Cookie": "user=first"})

    @story(with_a_cookie)
    async def _(connections, url, seen):
        for token in ("first", "second", None):
            await read(connections, url, token=token)
        tokens = [request.headers.get("Authorization") for request in seen]
        assert tokens == ["Bearer first", "Bearer second", None]
        assert not any("Cookie" in request.headers for request in seen)
        assert len({request.protocol for request in seen}) == 1


def test_the_late_reply_to_a_cancelled_request_reaches_no_other_user():
    async def echo(request):
        await asyncio.sleep(0.1)
        return web.Response(text=request.path)

    @story(echo)
    async def _(connections, url, seen):
        for number in range(5):
            with suppress(TimeoutError):
                await asyncio.wait_for(read(connections, url, "Patient/other"), 0.05)
            assert await read(connections, url, f"Patient/{number}") == b"/fhir/Patient/%d" % number


@pytest.mark.parametrize(("method", "times"), [("GET", 2), ("POST", 1)])
def test_dropped_connections_bring_one_more_read_and_no_second_write(method, times):
    async def drops_flags(request):
        if "Flag" in request.path:
            request.transport.abort()
        return web.Response()

    @story(drops_flags)
    async def _(connections, url, seen):
        await asyncio.gather(*(read(connections, url) for _ in range(10)))  # Ten stay open.
        with connections.client(Access(url)) as client:
            flag = {"resourceType": "Flag"}
            with pytest.raises(FetchFailed, match=UNREACHABLE):
                await (client.read("Flag") if method == "GET" else client.create_resource(flag))
        assert [request.method for request in seen[10:]] == [method] * times


def test_a_write_gives_where_the_resource_is():
    async def created(request):
        assert await request.read() == b'{"resourceType":"Flag"}'
        assert request.content_type == "application/fhir+json"
        return web.Response(status=201, headers={"location": "https://ehr.example/Flag/1"})

    @story(created)
    async def _(connections, url, seen):
        with connections.client(Access(url)) as client:
            location = await client.create_resource({"resourceType": "Flag"})
        assert location == "https://ehr.example/Flag/1"


def test_a_signed_link_and_a_relative_redirect_are_sent_as_they_were_written():
    async def redirects(request):
        moved = web.Response(status=302, headers={"Location": "b?sig=a%2fb%3D+c"})
        return moved if request.path.endswith("a") else await ok(request)

    @story(redirects)
    async def _(connections, url, seen):
        with connections.client(Access(url)) as client:
            assert await client.follow(f"{url}/pages/a?sig=x%7Cy%2f") == b"ok"
        paths = [request.raw_path for request in seen]
        assert paths == ["/fhir/pages/a?sig=x%7Cy%2f", "/fhir/pages/b?sig=a%2fb%3D+c"]


def test_a_redirect_to_another_server_is_not_followed():
    @story()
    async def _(connections, elsewhere, seen_elsewhere):
        async def redirects(request):
            return web.Response(status=307, headers={"Location": elsewhere})

        async with serving(redirects) as (url, _):
            with pytest.raises(FetchFailed, match="pointed to another server"):
                await read(connections, url, token="secret")
        assert seen_elsewhere == []


def test_a_429_that_names_a_date_past_the_deadline_is_not_waited_for():
    async def closed(request):
        later = format_datetime(datetime.now(UTC) + timedelta(minutes=5), usegmt=True)
        return web.Response(status=429, headers={"Retry-After": later})

    @story(closed)
    async def _(connections, url, seen):
        with pytest.raises(FetchFailed, match="answered 429"):
            await read(connections, url)
        assert len(seen) == 1


def test_a_reply_that_is_cut_within_its_headers_is_asked_for_again():
    cuts = [b"HTTP/1.1 200 OK\r\nContent-Type: application/fhir+json\r\n"]

    async def cut_once(request):
        if cuts:
            request.transport.write(cuts.pop())
            request.transport.close()
        return await ok(request)

    @story(cut_once)
    async def _(connections, url, seen):
        assert (await read(connections, url), len(seen)) == (b"ok", 2)


def test_a_character_set_that_is_sent_as_an_encoding_is_ignored():
    async def mislabelled(request):
        return web.Response(body=b"ok", headers={"Content-Encoding": "UTF-8"})

    @story(mislabelled)
    async def _(connections, url, seen):
        assert await read(connections, url) == b"ok"
