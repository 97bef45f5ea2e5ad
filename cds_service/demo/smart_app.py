"""Registers the SMART app with the stand-in EHR. What is entered lasts until the demo stops."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress
from dataclasses import replace
from functools import partial
from tempfile import TemporaryDirectory

from fastapi import APIRouter, FastAPI
from sqlalchemy import URL

from cds_service.chart.entries import with_entries
from cds_service.chart.instant import auto
from cds_service.chart.model import Chart
from cds_service.chart.stay import stay_at, stay_for_context
from cds_service.demo.authorisation import CLIENT_ID
from cds_service.demo.sandbox import LOOPBACK_NAMES
from cds_service.demo.ward import is_on_the_ward, wards
from cds_service.site.settings import Client
from cds_service.site.site import Site
from cds_service.store import entries
from cds_service.store.errors import StoreDown
from cds_service.store.store import Store


def instant_for(chart: Chart) -> float | None:
    """The ward's patients are scored now. The other demo patients' charts are in the past."""
    return None if is_on_the_ward(chart.patient_id) else auto(chart)


class DemoApp:
    def __init__(self, site: Site, port: int) -> None:
        """A site's own registrations are left out, so the demo never signs in to a real EHR."""
        servers = [f"http://{name}:{port}/fhir" for name in LOOPBACK_NAMES]
        others = [client.model_copy(update={"smart": None}) for client in site.settings.clients]
        stand_in = {
            "issuer": "the stand-in EHR",
            "jwks_url": f"http://{LOOPBACK_NAMES[0]}:{port}/oauth/keys",
            "fhir_servers": servers,
            "ehr": others[0].ehr if others else "generic",
            "smart": {"client_id": CLIENT_ID, "wards": wards(), "idle_minutes": 720},
        }
        changes = {"clients": [*others, Client.model_validate(stand_in)], "public_url": None}
        self.site = replace(site, settings=site.settings.model_copy(update=changes))
        self._server, self._folder = servers[0], TemporaryDirectory(prefix="cds-demo-")
        self.store = Store(URL.create("sqlite", database=f"{self._folder.name}/app.db"), self.site)

    def keep_running(self, app: FastAPI) -> None:
        @asynccontextmanager
        async def lifespan(_: FastAPI) -> AsyncIterator[None]:
            with self._folder:
                async with self.store.running():
                    yield

        app.include_router(APIRouter(lifespan=lifespan))

    async def with_entered(self, chart: Chart, at: float) -> Chart:
        with suppress(StoreDown):
            read = partial(entries.standing, server=self._server, patient_id=chart.patient_id)
            stay = stay_for_context(chart, stay_at(chart, at), at, self.site.policy)
            return with_entries(chart, await self.store.run(read), stay)
        return chart
