"""Starting a server, for `serve` and `demo`."""

import json
import os
import socket
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from cds_service.cli.failure import fail
from cds_service.cli.options import SITE_VARIABLE, checked_site

if TYPE_CHECKING:
    from cds_service.site.site import Site

LOOPBACK = "127.0.0.1"
Port = Annotated[int, typer.Option(min=1, max=65535)]
Servers = Annotated[
    list[str] | None,
    typer.Option(metavar="URL", help="A FHIR base URL that may be called. Repeatable."),
]


def worker_site() -> "Site":
    folder = os.environ.get(SITE_VARIABLE)
    return checked_site(Path(folder) if folder else None)


def prepare(folder: Path | None, servers: list[str] | None) -> "Site":
    """Checks the site. Each worker is a new process, and builds its app from the environment."""
    from pydantic import HttpUrl

    site = checked_site(folder)
    listed = list(site.settings.fetch.servers)
    if folder:
        os.environ[SITE_VARIABLE] = str(folder)
    for server in servers or ():
        try:
            listed.append(HttpUrl(server))
        except ValueError:
            fail("--allow-fhir-server needs a URL such as https://ehr.example.org/fhir/R4.")
        os.environ["CDS_FETCH__SERVERS"] = json.dumps(list(map(str, listed)))
    return site


def listen(
    factory: str, host: str, port: int, workers: int, banner: str = "", **options: Any
) -> None:
    """Serves the app until it is stopped. `options` are passed to uvicorn."""
    import uvicorn

    try:
        socket.create_server((host, port), family=socket.getaddrinfo(host, port)[0][0]).close()
    except OSError as error:
        fail(f"Cannot listen on {host}:{port}: {error.strerror}. Try another --port.")
    if banner:
        typer.echo(banner)
    uvicorn.run(
        factory,
        factory=True,
        host=host,
        port=port,
        workers=workers,
        access_log=False,
        server_header=False,
        ws="none",
        log_level="warning" if banner else "info",
        **options,
    )
