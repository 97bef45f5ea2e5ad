"""`serve`: the service."""

import gc
import logging
import multiprocessing
import os
import signal
from contextlib import ExitStack
from pathlib import Path
from tempfile import TemporaryDirectory
from threading import Thread
from typing import TYPE_CHECKING, Annotated, Any

import typer

from cds_service.cli.database import check_database
from cds_service.cli.failure import fail
from cds_service.cli.listen import LOOPBACK, Port, Servers, listen, prepare, worker_site
from cds_service.cli.options import SiteFolder

if TYPE_CHECKING:
    from multiprocessing.process import BaseProcess

    from fastapi import FastAPI

    from cds_service.site.site import Site

SHUTDOWN_SECONDS = 20


def serve(
    host: str = LOOPBACK,
    port: Port = 8000,
    workers: Annotated[int, typer.Option(min=1)] = 1,
    no_auth: Annotated[
        bool, typer.Option("--no-auth", help="Answer anyone who can reach the port.")
    ] = False,
    allow_fhir_server: Servers = None,
    site: SiteFolder = None,
) -> None:
    """Run the service."""
    from cds_service.operations import logs

    loaded = prepare(site, allow_fhir_server)
    if not no_auth:
        _check_clients(loaded, host)
    _check_app(loaded, host)
    options = _tls_options(loaded)
    check_database(site)
    factory = create_open_service if no_auth else create_service
    with ExitStack() as stack:
        if workers > 1:
            folder = stack.enter_context(TemporaryDirectory(prefix="cds-metrics-"))
            os.environ["PROMETHEUS_MULTIPROC_DIR"] = folder
        options |= {"log_config": logs.CONFIG, "timeout_graceful_shutdown": SHUTDOWN_SECONDS}
        listen(f"{__name__}:{factory.__name__}", host, port, workers, **options)


def create_service(authenticate: bool = True) -> "FastAPI":
    from cds_service.hooks.app import create_app
    from cds_service.operations.logs import log
    from cds_service.store.engine import database_url
    from cds_service.store.store import Store
    from cds_service.web.pages import add_pages

    _end_with_parent()
    site = worker_site()
    store = Store(database_url(site.folder), site)
    app = create_app(site, store=store, authenticate=authenticate)
    add_pages(app, site, site.settings.public_url)
    if any(client.smart for client in site.settings.clients):
        from cds_service.app.routes import add_smart_app

        add_smart_app(app, site, store)
    level = logging.INFO if authenticate else logging.WARNING
    log(level, "start", digest=site.digest, authenticate=authenticate, silent=site.settings.silent)
    # Otherwise each full garbage collection would pause a call to walk the code and its tables.
    gc.collect()
    gc.freeze()
    gc.set_threshold(50_000)  # A call makes many objects, and no cycles.
    return app


def _end_with_parent() -> None:
    """Otherwise, after `kill -9` of the parent, workers would keep the port and old settings."""

    def watch(parent: "BaseProcess") -> None:
        parent.join()
        os.kill(os.getpid(), signal.SIGTERM)

    if parent := multiprocessing.parent_process():
        Thread(target=watch, args=[parent], daemon=True).start()


def create_open_service() -> "FastAPI":
    return create_service(authenticate=False)


def _check_clients(site: "Site", host: str) -> None:
    from cds_service.hooks.keys import parse_keys
    from cds_service.site.settings import LOOPBACK_HOSTS

    clients = site.settings.clients
    if not clients:
        fail(
            "No client is trusted. List your EHR under `clients` in site.yaml, or start with "
            "--no-auth to answer anyone who can reach the port."
        )
    addressed = site.settings.public_url or all(client.audience for client in clients)
    if not addressed and host not in LOOPBACK_HOSTS:
        fail("Set `public_url` in site.yaml. Each token must be addressed to this service's URL.")
    for file, algorithms in ((c.jwks_file, c.algorithms) for c in clients if c.jwks_file):
        try:
            parse_keys(((site.folder or Path()) / file).read_bytes(), algorithms)
        except (OSError, ValueError) as error:
            fail(f"Cannot use the keys in {file}: {error}.")


def _check_app(site: "Site", host: str) -> None:
    from cds_service.site.settings import LOOPBACK_HOSTS

    if not any(client.smart for client in site.settings.clients):
        return
    from cds_service.app.registration import BadRegistration, registrations

    url = site.settings.public_url
    if (url.host if url else host) not in LOOPBACK_HOSTS and not (url and url.scheme == "https"):
        fail("The SMART app needs an https `public_url` in site.yaml, since users sign in at it.")
    try:
        registrations(site)
    except BadRegistration as error:
        fail(str(error))


def _tls_options(site: "Site") -> dict[str, Any]:
    import ssl

    tls, folder = site.settings.tls, site.folder or Path()
    if tls is None:
        return {}
    certificate, key = folder / tls.certificate, folder / tls.key
    options: dict[str, Any] = {"ssl_certfile": certificate, "ssl_keyfile": key}
    trial, files = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER), f"{certificate} and {key}"
    try:
        trial.load_cert_chain(certificate, key, password="")
        if tls.client_ca:
            files = str(folder / tls.client_ca)
            trial.load_verify_locations(files)
            options |= {"ssl_ca_certs": files, "ssl_cert_reqs": ssl.CERT_REQUIRED}
    except OSError as error:
        fail(f"Cannot use {files} for TLS: {error.strerror}. Give PEM files with no passphrase.")
    return options
