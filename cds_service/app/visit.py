"""One request by a signed-in user: whom it may read, and the record of what it did."""

from dataclasses import dataclass
from functools import partial
from typing import NamedTuple

from sqlalchemy import Connection

from cds_service.app.directory import FHIR_ID, asking
from cds_service.app.errors import Refused, SignedOut
from cds_service.app.parts import Parts
from cds_service.app.records import Held
from cds_service.app.registration import Registration
from cds_service.app.sessions import Session, session_id
from cds_service.assessment.model import Assessment
from cds_service.chart.entries import Entry, in_force, with_entries
from cds_service.chart.model import Chart
from cds_service.chart.stay import Stay, stay_at, stay_for_context
from cds_service.fhir.client import FetchFailed
from cds_service.fhir.connections import Access
from cds_service.fhir.cost import scoring_cost
from cds_service.fhir.errors import BadInput
from cds_service.fhir.record import Record
from cds_service.site.follow_up import FollowUp
from cds_service.site.merges import surely_theirs
from cds_service.site.site import DEFAULT_SERVICE
from cds_service.store import app_events, entries
from cds_service.store.app_events import Action, Event


class Case(NamedTuple):
    """A patient as read just now, before anything that clinicians entered."""

    patient_id: str
    encounter_id: str | None
    held: Held
    chart: Chart
    at: float
    live: bool
    """False for the demo's patients, who are scored at a past instant."""

    @property
    def stay(self) -> Stay:
        return stay_at(self.chart, self.at, self.encounter_id)


class NotRead(Refused):
    def __init__(self, status: int, cause: str) -> None:
        title = "You cannot open this patient" if status == 403 else "The chart could not be read"
        super().__init__(status, title, f"{cause} This does not mean that the patient is well.")
        self.cause = cause


@dataclass(frozen=True)
class Visit:
    parts: Parts
    registration: Registration
    secret: str
    session: Session

    @property
    def id(self) -> str:
        return session_id(self.secret)

    @property
    def access(self) -> Access:
        return self.registration.access(self.session.access_token)

    @property
    def seconds_left(self) -> float:
        """Until the session ends, if nothing more is asked."""
        return self.parts.sessions.expiry(self.session, self.registration) - self.parts.clock()

    async def read(self, patient_id: str, encounter_id: str | None = None) -> Case:
        """Every page and every change begins here, so each needs the EHR's consent afresh.

        A token for one patient is held to that patient, even by an EHR that would not check.
        """
        session, parts, now = self.session, self.parts, self.parts.clock()
        if patient_id == session.patient_id:
            encounter_id = session.encounter_id or encounter_id
        elif not (session.reaches_any_patient and FHIR_ID.fullmatch(patient_id)):
            raise NotRead(403, "The app was opened for another patient.")
        site = parts.site

        def instant(chart: Chart) -> tuple[float, bool]:
            chosen = parts.choose_instant and parts.choose_instant(chart)
            return chosen or now, not chosen

        def assess(record: Record) -> tuple[Chart, Assessment]:
            chart = site.chart(record, patient_id)
            at, live = instant(chart)
            return chart, site.assess(chart, at, encounter_id, live=live)

        follow_up = FollowUp(site, site.services[DEFAULT_SERVICE], assess, every_score=True)
        try:
            held = await parts.records.read(
                self.id, self.access, patient_id, encounter_id, now, follow_up
            )
            chart = await parts.compute(
                scoring_cost(held.record), partial(site.chart, held.record, patient_id)
            )
        except FetchFailed as failure:
            if failure.status == 401 and not await self._token_still_works():
                raise SignedOut from None
            if failure.status in (401, 403, 404, 410):
                raise NotRead(403, "The EHR does not let you read this record.") from None
            raise NotRead(502, f"The record did not come: {failure}.") from None
        except BadInput as error:
            raise NotRead(502, str(error)) from None
        return Case(patient_id, encounter_id, held, chart, *instant(chart))

    async def entered(self, case: Case) -> tuple[Chart, list[Entry]]:
        """The chart with what clinicians have entered, and those entries."""
        stay = stay_for_context(case.chart, case.stay, case.at, self.parts.site.policy)
        read = partial(self.standing, case)
        standing = in_force(case.chart, await self.parts.store.run(read), stay)
        return with_entries(case.chart, standing, stay), standing

    def standing(self, case: Case, connection: Connection) -> list[Entry]:
        record, patient_id, server = case.held.record, case.patient_id, self.registration.server
        found = entries.standing(connection, server, patient_id, record.replaced_ids(patient_id))
        return surely_theirs(found, record, patient_id, server)

    def event(self, action: Action, patient_id: str | None, detail: str | None = None) -> Event:
        ehr, user = self.registration, self.session.user.reference
        now = self.parts.clock()
        return Event(now, ehr.client.issuer, ehr.server, user, patient_id, action, detail)

    async def audit(
        self, action: Action, patient_id: str | None, detail: str | None = None
    ) -> None:
        """Raises StoreDown, so that nothing is shown that was not recorded."""
        events = [self.event(action, patient_id, detail)]
        await self.parts.store.run(partial(app_events.add, events=events))

    async def _token_still_works(self) -> bool:
        """Some EHRs answer 401 for one restricted record, and all do for a revoked token."""
        try:
            async with asking(self.parts.connections, self.access) as client:
                await client.read(self.session.user.reference)
        except FetchFailed as failure:
            return failure.status != 401
        return True
