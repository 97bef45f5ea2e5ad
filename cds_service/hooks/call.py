"""Answers one call: prefetch, then fetching, then the chart, then cards."""

from collections.abc import Callable
from dataclasses import dataclass

from pydantic import HttpUrl

from cds_service.assessment.model import Assessment
from cds_service.chart.model import Chart
from cds_service.fhir.connections import Access, Connections, Ehr, NoAccess
from cds_service.fhir.large import HUGE, in_the_background
from cds_service.fhir.load import load_record
from cds_service.fhir.record import Record
from cds_service.hooks.entered import Entered
from cds_service.hooks.request import HookRequest
from cds_service.site.follow_up import FollowUp
from cds_service.site.settings import Client
from cds_service.site.site import Service, Site
from cds_service.store import entries
from cds_service.store.store import Store


@dataclass(frozen=True)
class Caller:
    site: Site
    connections: Connections
    clock: Callable[[], float]
    choose_instant: Callable[[Chart], float | None] | None = None
    """For charts that are not live. Without it, each call is evaluated now."""
    entered: Store | None = None
    """Where the answers and context from the SMART app are kept."""

    async def answer(
        self, service: Service, request: HookRequest, sender: Client | None = None, size: int = 0
    ) -> Assessment:
        """`sender` is None when clients are not authenticated. `size` is in bytes."""
        site, now = self.site, self.clock()
        patient_id, encounter_id = request.context.patient_id, request.context.encounter_id
        entered = self._entered(request, sender)

        def assess(record: Record) -> tuple[Chart, Assessment]:
            chart = site.chart(record, patient_id)
            chosen = self.choose_instant and self.choose_instant(chart)
            if entered:
                chart = entered.laid_over(chart, record, chosen or now, encounter_id, site.policy)
            return chart, site.assess(
                chart, chosen or now, encounter_id, service.id, live=not chosen
            )

        follow_up = FollowUp(site, service, assess)
        record = await load_record(
            self.connections,
            self._access(request, sender),
            patient_id,
            service.searches,
            None if self.choose_instant else now,
            received=request.prefetch,
            received_bytes=size,
            encounter_id=encounter_id,
            follow_up=follow_up,
            prepare=entered.read if entered else None,
        )
        if record.size >= HUGE:
            in_the_background(record.discard)
        return follow_up.assessment

    def ehr(self, request: HookRequest, sender: Client | None) -> Ehr:
        """Where clients are not authenticated, it is that of the client who lists the server."""
        if sender:
            return sender.ehr
        clients = self.site.settings.clients
        named = request.server if len(clients) > 1 else None
        listing = [c for c in clients if not named or named in map(_spelt, c.fhir_servers)]
        return listing[0].ehr if len({client.ehr for client in listing}) == 1 else "generic"

    def app_server(self, request: HookRequest, sender: Client | None) -> str | None:
        """The server that this patient is on, if the sender has registered the SMART app for it."""
        servers = self._app_servers(sender)
        if servers and (named := request.server):
            return named if entries.server_key(named) in servers else None
        return servers.pop() if len(servers) == 1 else None

    def _app_servers(self, sender: Client | None) -> set[str]:
        clients = [sender] if sender else self.site.settings.clients
        urls = (url for client in clients if client.smart for url in client.fhir_servers)
        return {entries.server_key(_spelt(url)) for url in urls}

    def _entered(self, request: HookRequest, sender: Client | None) -> Entered | None:
        if not (self.entered and (servers := self._app_servers(sender))):
            return None
        patient_id = request.context.patient_id
        if server := self.app_server(request, sender):
            return Entered(self.entered, [server], True, patient_id)
        # The app's patient with this id may be this one, so an answer must not pass in silence.
        return Entered(self.entered, servers, False, patient_id) if sender else None

    def _access(self, request: HookRequest, sender: Client | None) -> Access | NoAccess:
        """The address is the site's own spelling, so that nothing in the request chooses it."""
        ehr = self.ehr(request, sender)
        if not (named := request.server):
            return NoAccess("no FHIR server was given", ehr)
        settings = self.site.settings
        clients = [sender] if sender else settings.clients
        for url in [*settings.fetch.servers, *(url for c in clients for url in c.fhir_servers)]:
            if (server := _spelt(url)) == named:
                token = request.fhir_authorization and request.fhir_authorization.access_token
                return Access(server, token or None, ehr)
        return NoAccess("the FHIR server is not one that this service may call", ehr)


def _spelt(url: HttpUrl) -> str:
    return str(url).rstrip("/")
