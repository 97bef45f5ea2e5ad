"""Everything that was read about one patient, and what could not be."""

import sys
from collections import Counter, defaultdict
from dataclasses import dataclass, field
from itertools import islice
from typing import Any, NamedTuple, TypeVar

from cds_service.fhir.errors import WrongVersion
from cds_service.fhir.resources import Patient, Reference, Remains, Resource
from cds_service.pacing import paced

FREED_AT_ONCE = 500
MOST_LINKS = 1000
"""Between merged records, that are followed in one call. A reading under a further id is a gap."""

R = TypeVar("R", bound=Resource)


class Malformed(NamedTuple):
    """An entry that could not be decoded."""

    source: str
    reason: str
    remains: Remains | None = None


class Unpaged(NamedTuple):
    """Vital signs that ran to more pages than could be read, when all the newest were read."""

    before: float
    codes: frozenset[str] | None
    """Without systems. None means any."""
    only_unmapped: bool = False
    """They are those that no search by code can find."""


@dataclass
class Record:
    resources: defaultdict[type, list[Any]] = field(default_factory=lambda: defaultdict(list))
    urns: dict[str, str] = field(default_factory=dict)
    """The id behind each `urn:` entry of a Bundle."""
    malformed: list[Malformed] = field(default_factory=list)
    other_versions: Counter[tuple[type, str]] = field(default_factory=Counter)
    gaps: dict[str, str] = field(default_factory=dict)
    """Why each part of the chart (see parts.py) could not be read in full."""
    unpaged: tuple[Unpaged, ...] = ()
    of_one_patient: bool = False
    """It is an EHR's answer about one patient, and not a file that may hold many."""
    server: str | None = None
    """The base URL that more can be fetched from."""
    at_every_date: frozenset[str] = frozenset()
    """The parts whose searches no date limited, so that there is nothing earlier to fetch."""
    entries: int = 0
    """In all the Bundles that were read."""
    size: int = 0
    """Bytes of JSON that a call brought or fetched."""

    @property
    def can_fetch(self) -> bool:
        return self.server is not None

    @property
    def _most_links(self) -> int:
        """A file has no limit, since there a further id would pass for another patient's."""
        return MOST_LINKS if self.of_one_patient else sys.maxsize

    def absorb(self, other: "Record") -> None:
        for kind, resources in other.resources.items():
            self.resources[kind] += resources
        self.urns |= other.urns
        self.malformed += other.malformed
        self.other_versions.update(other.other_versions)
        self.entries += other.entries

    def discard(self) -> None:
        """Frees its resources a few at a time. All at once, a huge chart's hold up other calls."""
        for resources in self.resources.values():
            for _ in paced(range(0, len(resources), FREED_AT_ONCE)):
                del resources[-FREED_AT_ONCE:]

    def of(self, kind: type[R]) -> list[R]:
        return self.resources[kind]

    def id_of(self, reference: Reference | None, kind: type[Resource]) -> str | None:
        """The id that a relative, absolute or `urn:` reference gives, if it is to that type."""
        target = reference and reference.reference
        if not target:
            return None
        if target.startswith("urn:"):
            return self.urns.get(target) or target.rpartition(":")[2]
        path, _, resource_id = target.partition("/_history/")[0].rpartition("/")
        return resource_id if path.rpartition("/")[2] in (kind.__name__, "") else None

    def patient(self, patient_id: str) -> Patient | None:
        return next((p for p in self.of(Patient) if p.id == patient_id), None)

    def replaced_ids(self, patient_id: str, server: str | None = None) -> list[str]:
        """The ids of the records that were merged into this patient's, or into one of those.

        An EHR that is asked about a retired record may hold the chart under the id that replaced
        it, so that id counts too. In a file, that record is scored as a patient of its own.
        """
        kinds = ("replaces", "replaced-by") if self.of_one_patient else ("replaces",)
        linking = {patient.id: patient for patient in self.of(Patient) if patient.link}
        ids, seen, links_left = [patient_id], {patient_id}, self._most_links
        for each in ids:  # It grows as we go.
            others = self.linked_ids(linking[each], kinds, server) if each in linking else []
            ids += dict.fromkeys(other for other in others[:links_left] if other not in seen)
            seen.update(others)
            if (links_left := links_left - len(others)) <= 0:
                break
        return ids[1:]

    def linked_ids(
        self, patient: Patient, kinds: tuple[str, ...], server: str | None = None
    ) -> list[str]:
        """Not those on another server, since on this one the same id is someone else's."""
        others = (link.other for link in patient.link or () if link.type in kinds and link.other)
        followed = paced(islice(others, self._most_links))
        here = (other for other in followed if _is_on(server or self.server, other))
        return [found for other in here if (found := self.id_of(other, Patient))]

    def counts(self) -> Counter[type]:
        """How many resources of each type were read."""
        return Counter({kind: len(resources) for kind, resources in self.resources.items()})

    def require_r4(self) -> None:
        if self.other_versions:
            require_mostly_r4(self.other_versions, self.counts())


def _is_on(server: str | None, reference: Reference) -> bool:
    """The scheme may differ, as it does behind a proxy that ends TLS."""
    path = (reference.reference or "").lower().partition("://")[2]
    return not (server and path) or path.startswith(f"{server.lower().partition('://')[2]}/")


def require_mostly_r4(other_versions: Counter[tuple[type, str]], in_r4: Counter[type]) -> None:
    """One odd resource is rejected alone. When most of a type are odd, the server is."""
    for (kind, version), count in other_versions.items():
        if count > in_r4[kind]:
            raise WrongVersion(
                f"The {kind.__name__} resources are FHIR {version}. "
                "This service reads FHIR R4 only: use the server's R4 endpoint."
            )
