"""What reading any resource needs: whose it is, whether it stands, its codes and its times."""

from bisect import bisect_right
from collections.abc import Callable, Collection
from functools import partial
from itertools import accumulate
from math import inf
from typing import TypeVar

import msgspec
from propcache.api import cached_property

from cds_service.chart.from_fhir.memo import Memo
from cds_service.chart.gaps import ANY_TIME
from cds_service.chart.model import DAY, Bounds, Chart, Gap, Rejection
from cds_service.chart.policy import Policy
from cds_service.chart.stay import NEVER_CLOSED, hospital_stays
from cds_service.fhir.large import leave_the_loop_if_slow
from cds_service.fhir.record import Record
from cds_service.fhir.resources import Clinical, Concept, Encounter, Patient, Period, Reference
from cds_service.fhir.sharing import is_small
from cds_service.fhir.times import real_end, real_span, real_time
from cds_service.pacing import paced, paced_if_long
from fhir_mappings.mappings import Key, Mappings
from fhir_mappings.spelling import TEXT

VOID = frozenset(
    {"entered-in-error", "cancelled", "canceled", "not-done", "refuted", "nullified", "d", "w", "x"}
)
"""With C-CDA's "nullified", and HL7 v2's letters for a deleted, wrong or unobtainable result."""
CORRECTED = frozenset({"corrected", "amended"})
OTHER_PATIENT = "about another patient"
DOUBTFUL_SUBJECT = "its subject is not this patient"
MODIFIED = "has a modifierExtension that we do not know"
NO_TIME = "no usable time"
ANYONE = "*"
"""As a chart's patient id, for reading many patients' resources at once."""
MAX_TEXT = 200
MAX_NAMES = 32
"""Of one concept. Each can take a millisecond to judge, and that work cannot be interrupted."""
DATE_LENGTH = len("2020-03-01")
_OTHER_SUBJECTS = ("Group/", "Device/", "Location/")
MOST_REMEMBERED = 25_000
Meaning = TypeVar("Meaning")
_UNSEEN = object()


class Reader:
    """Its caches last for one chart, in which the same few values recur thousands of times."""

    def __init__(self, record: Record, mappings: Mappings, chart: Chart, policy: Policy) -> None:
        self.record = record
        self.mappings = mappings
        self.chart = chart
        self.policy = policy
        times: Memo[str, float | None] = Memo(partial(real_time, chart.zone))
        spans: Memo[str | None, Bounds | None] = Memo(partial(real_span, chart.zone))
        self.time, self.span = times.__getitem__, spans.__getitem__
        self._spelt: dict[Concept | None, list[Key]] = {}
        self._with_names: dict[Concept | None, list[Key]] = {}
        self._own_ids, self._expects_no_other = _ids(record, chart)
        self._screened: dict[tuple[str | None, Reference | None], str | None] = {}

    def meaning(self, work_out: Callable[..., Meaning], *codes: object) -> Meaning:
        """`work_out(self, *codes)`, remembered between charts, since an EHR repeats its codes.

        The answer must follow from the codes and the mappings, and from nothing in this chart.
        """
        known, key = self.mappings.remembered, (work_out, codes)
        found: Meaning = known.get(key, _UNSEEN)
        if found is _UNSEEN:
            leave_the_loop_if_slow()
            found = work_out(self, *codes)
            if len(known) >= MOST_REMEMBERED:
                known.clear()
            if is_small(msgspec.json.encode(codes)):
                known[key] = found
        return found

    def screen(self, status: str | None, subject: Reference | None) -> str | None:
        """Why a resource with this status and subject must not be used."""
        if (status, subject) not in self._screened:
            self._screened[status, subject] = self._screen(status, subject)
        return self._screened[status, subject]

    def _screen(self, status: str | None, subject: Reference | None) -> str | None:
        target = subject.reference if subject and self.chart.patient_id != ANYONE else None
        whose = self.record.id_of(subject, Patient)
        doubtful = False
        if target and whose not in self._own_ids:
            # A file can hold many patients. What the EHR sent for this one cannot be so dismissed,
            # and nor can a reference that names nobody, such as "Patient?identifier=123".
            named = "Patient/" in target or len(self.record.of(Patient)) > 1 if whose else False
            doubtful = self._expects_no_other or not (named or target.startswith(_OTHER_SUBJECTS))
            if not doubtful:
                return OTHER_PATIENT
        if plain(status) in VOID:
            return f"status is {plain(status)}"
        return DOUBTFUL_SUBJECT if doubtful else None

    def refusal(self, resource: Clinical) -> str | None:
        """Why nothing in this resource may be used."""
        reason = self.screen(resource.status, resource.subject)
        return reason or (MODIFIED if resource.modifierExtension else None)

    def accepts(self, resource: Clinical, input_id: str | None = None) -> bool:
        if reason := self.refusal(resource):
            self.chart.rejected.append(Rejection(resource.source, reason, input_id))
        return reason is None

    def set_aside(
        self,
        source: str,
        reason: str,
        inputs: Collection[str],
        times: Bounds,
        detail: str | None = None,
        malformed: bool = False,
        undecided: bool = False,
    ) -> None:
        """Notes what could not be used, as a gap in the inputs that it might have been."""
        input_id = next(iter(inputs)) if len(inputs) == 1 else None
        input_id = input_id if input_id in self.chart.inputs else None
        if hides_nothing(reason):
            self.chart.rejected.append(Rejection(source, reason, input_id))
            return
        gap = Gap(frozenset(inputs), *times) if inputs else None
        time = times[0] if times[0] > -inf else None
        self.chart.rejected.append(
            Rejection(source, reason, input_id, time, detail, gap, malformed, undecided)
        )

    def codes(self, concept: Concept | None) -> list[Key]:
        """The concept's codes, as keys into the mappings. The caller must not change the list."""
        found = self._spelt.get(concept)
        if found is None:
            leave_the_loop_if_slow()
            codings, key = concept.coding if concept else None, self.mappings.key
            found = [key(c.system or "", c.code) for c in paced(codings or ()) if c.code]
            found = self._spelt[concept] = paced_if_long(found)
        return found

    def keys(self, concept: Concept | None) -> list[Key]:
        """The concept's codes and then its texts, as keys. The caller must not change the list."""
        found = self._with_names.get(concept)
        if found is None:
            names = [self.mappings.key(TEXT, text) for text in texts(concept)]
            found = self._with_names[concept] = paced_if_long(self.codes(concept) + names)
        return found

    def period(self, period: Period | None) -> tuple[float | None, float | None]:
        if period is None:
            return None, None
        start, end = self.span(period.start), self.span(real_end(period.start, period.end))
        return start and start[0], end and end[1]

    def possible_times(
        self, start: str | None, end: str | None, encounter: Reference | None = None
    ) -> Bounds:
        """The first and last instant that these can mean. An end that is unknown is that of the
        resource's encounter, or else open."""
        during = self._encounters.get(self.record.id_of(encounter, Encounter) or "", ANY_TIME)
        began, ended = self._roughly(start), self._roughly(real_end(start, end))
        first, last = (began or during)[0], (ended or during)[1]
        if first <= last:
            return first, last
        return (first if began and not ended else -inf), (last if ended and not began else inf)

    def lasting(self, start: str | None, end: str | None, encounter: Reference | None) -> Bounds:
        """When a treatment may have run. If it has no end, it ends with its stay."""
        first, last = self.possible_times(start, end)
        if first == -inf:
            return self.possible_times(start, end, encounter)
        return first, self.stay_end(first) if last == inf else last

    def stay_end(self, start: float) -> float:
        """When something begun at `start` and never closed is over: at the end of its stay."""
        arrivals, ends = self._stays
        begun = bisect_right(arrivals, start)
        return ends[begun - 1] if begun and ends[begun - 1] > start else inf

    def arrival_long_after(self, start: float) -> float | None:
        """The first arrival so long after `start` that what began then may have been left open."""
        arrivals = self._stays[0]
        later = bisect_right(arrivals, start + NEVER_CLOSED)
        return arrivals[later] if later < len(arrivals) else None

    def _roughly(self, text: str | None) -> Bounds | None:
        """A time such as "2025-01-15T24:00" still gives its day, in some zone."""
        if not text or (span := self.span(text)):
            return span if text else None
        day = self.span(text[:DATE_LENGTH])
        return day and (day[0] - DAY, day[1] + DAY)

    @cached_property
    def _stays(self) -> tuple[list[float], list[float]]:
        """Each arrival, and the latest end of any stay that had begun by then."""
        stays = hospital_stays(self.chart)
        return [a for a, _ in stays], list(accumulate((end or inf for _, end in stays), max))

    @cached_property
    def _encounters(self) -> dict[str, Bounds]:
        periods = ((e.id, self.period(e.period)) for e in self.record.of(Encounter))
        return {i: (start or -inf, end or inf) for i, (start, end) in periods if i}


def hides_nothing(reason: str) -> bool:
    """Whether a resource that is refused for this reason plainly says nothing of the patient."""
    return reason == OTHER_PATIENT or reason.startswith("status is ")


def _ids(record: Record, chart: Chart) -> tuple[set[str], bool]:
    """This patient's ids, and whether a resource with another might still be theirs."""
    unread_links = any(
        source == f"Patient/{chart.patient_id}" and "$.link" in reason
        for source, reason, _ in record.malformed
    )
    ids = {chart.patient_id, *record.replaced_ids(chart.patient_id)}
    return ids, record.of_one_patient or unread_links


def plain(status: str | None) -> str:
    """As FHIR spells it. Oracle Health has sent a status with a trailing space."""
    return (status or "").strip().lower().replace(" ", "-").replace("_", "-")


def texts(concept: Concept | None) -> list[str]:
    if concept is None:
        return []
    found = [concept.text, *[coding.display for coding in concept.coding or ()]]
    return [text[:MAX_TEXT] for text in found if text][:MAX_NAMES]
