"""Bytes to resources, such that a bad entry costs only itself."""

import re
from codecs import BOM_UTF8
from collections.abc import Iterable
from functools import lru_cache
from itertools import groupby
from math import inf
from typing import Any, get_args

import msgspec
from msgspec import Raw, Struct

from cds_service.fhir.errors import TooLarge
from cds_service.fhir.large import BYTES_PER_OBJECT, rough_object_count
from cds_service.fhir.notices import ERROR, failure_in, is_refusal
from cds_service.fhir.parts import WITHHELD
from cds_service.fhir.record import Malformed, Record
from cds_service.fhir.remains import readable_patient, salvage
from cds_service.fhir.resources import (
    AnyResource,
    Bundle,
    Entry,
    Issue,
    Link,
    OperationOutcome,
)
from cds_service.fhir.sharing import with_one_path
from cds_service.fhir.versions import other_version
from cds_service.pacing import give_way, paced

MAX_ENTRIES = 200_000
MAX_MALFORMED = 10_000
"""In one call. Each costs many times what a clean entry does."""
MAX_VALUES, MAX_OBJECTS = 2_000_000, 500_000
BYTES_PER_VALUE = 16
"""Real FHIR has over 25. JSON that is denser than this takes many times its size in memory."""
COUNTED_AT_ONCE = 2**18
"""Bytes. No other thread runs during one count."""
AT_ONCE = 2**23
"""Bytes. No other thread runs while msgspec decodes, so more than this is decoded in pieces."""
MAX_BUNDLE_DEPTH = 4
DECODE_ERRORS = (msgspec.DecodeError, UnicodeDecodeError)

_KINDS = {kind.__name__: kind for kind in get_args(AnyResource)}
_LONGEST_TYPE = max(map(len, _KINDS)) + 2
_TYPE_NAME = re.compile(r"[A-Z][A-Za-z]+")


class _Outline(Struct):
    resourceType: str
    id: Any = None


class _LooseEntry(Struct):
    fullUrl: str | None = None
    resource: Raw = Raw(b"null")


class _LooseBundle(Struct):
    resourceType: Any = None
    link: tuple[Link, ...] | None = None
    entry: list[Raw] | None = None
    total: Any = None


_resource = msgspec.json.Decoder(AnyResource | None).decode
_resources = msgspec.json.Decoder(AnyResource).decode_lines
_entry = msgspec.json.Decoder(Entry).decode


def _within_one_letter(name: str) -> list[str]:
    """Two names share one of these if a letter was added, dropped, changed or swapped."""
    return [name, *(name[:n] + name[n + 1 :] for n in range(len(name)))]


_LOOSE_KINDS = {near: name for name in _KINDS for near in _within_one_letter(name.casefold())}


def meant_type(name: str) -> str | None:
    """The type that we read which this is, or is a slip for: "observation" or "Observations"."""
    return _meant_type(name.casefold().strip(" .")[:_LONGEST_TYPE])


@lru_cache(1000)
def _meant_type(name: str) -> str | None:
    return next(filter(None, map(_LOOSE_KINDS.get, _within_one_letter(name))), None)


def check_density(json: bytes | bytearray) -> None:
    """Raises TooLarge for a mass of tiny values or objects, before any is decoded."""
    most_objects = max(MAX_OBJECTS, len(json) // BYTES_PER_OBJECT)
    if rough_object_count(json) > most_objects and json.count(b"{") > most_objects:
        raise TooLarge(f"The JSON holds more than {most_objects:,} objects.")
    most, commas = max(MAX_VALUES, len(json) // BYTES_PER_VALUE), 0
    for start in range(0, len(json), COUNTED_AT_ONCE):
        if commas + (len(json) - start) // 2 <= most:  # A value and its comma take two bytes.
            break
        give_way()
        commas += json.count(b",", start, start + COUNTED_AT_ONCE)
        if commas > most:
            raise TooLarge(f"The JSON holds more than {most:,} values.")
    give_way()


class Page(Struct):
    """One JSON value, a resource or a Bundle of them, read into a record."""

    record: Record
    max_malformed: float = inf
    kinds: set[str] = set()
    """The resource types that it held, read or not."""
    links: dict[str, str] = {}
    issues: list[Issue] = []
    entries: int = 0
    is_bundle: bool = False
    is_null: bool = False
    total: int = 0
    """How many matches it says that there are. Epic counts only this page."""
    _waiting: int = 0
    """Entries that were decoded one by one, and are not yet in the record."""

    @property
    def is_short(self) -> bool:
        """As a first page: it counts more matches than it holds, and has no link to the rest."""
        return self.total > self.entries and "next" not in self.links

    @property
    def is_whole(self) -> bool:
        """It is a search's complete answer, with nothing to report."""
        is_clean = (self.is_null or self.is_bundle) and not self.issues
        return is_clean and self.total <= self.entries and "next" not in self.links

    def failure(self, part: str) -> str | None:
        """Why this is not the whole answer to a search for that part, apart from paging."""
        if self.is_null or self.is_bundle or self.kinds:
            return failure_in(self.issues, part, bool(self.kinds)) if self.issues else None
        if any(map(is_refusal, self.issues)):
            return WITHHELD
        return ERROR if self.issues else "the EHR did not send FHIR"

    def read(self, value: bytes | Raw | AnyResource | None) -> "Page":
        """Takes JSON, or what it decoded to. Raises RecursionError and TooLarge."""
        if isinstance(value, (bytes, Raw)):
            resource = self._decode(value, 0)
            self.is_null = len(value) == len(b"null") and bytes(value) == b"null"
        else:
            resource, self.is_null = value, value is None
        if isinstance(resource, Bundle):
            self.is_bundle = True
            self._add_bundle(resource, 0)
        elif resource is not None:
            self._add([Entry(resource=resource)], 0)
        return self

    def read_each(self, values: Iterable[bytes | Raw]) -> None:
        self._add([Entry(None, self._decode(raw, 0)) for raw in paced(values)], 0)

    def read_lines(self, text: bytes) -> None:
        """NDJSON. If it is clean it decodes in one call, and otherwise a line at a time."""
        try:
            self._add_resources(_resources(text), 0)
        except DECODE_ERRORS:
            # Files that were joined end to end may each have begun with a byte order mark.
            lines = (line.removeprefix(BOM_UTF8) for line in text.split(b"\n"))
            self.read_each(line for line in lines if line and not line.isspace())

    def _add(self, entries: list[Entry], depth: int) -> None:
        resources = []
        for entry in entries:
            resource, url = entry.resource, entry.fullUrl
            if resource is None:
                continue
            resources.append(resource)
            if url and url[:4] == "urn:" and not isinstance(resource, Bundle | OperationOutcome):
                resource.id = self.record.urns[url] = resource.id or url.rpartition(":")[2]
        self._add_resources(resources, depth)

    def _add_resources(self, resources: list[Any], depth: int) -> None:
        for kind, same_kind in groupby(resources, type):
            if kind is Bundle:
                for bundle in same_kind:
                    self._add_bundle(bundle, depth)
            elif kind is OperationOutcome:
                self.issues += (issue for each in same_kind for issue in each.issue or (Issue(),))
            else:
                self.record.resources[kind] += same_kind
                self.kinds.add(kind.__name__)

    def _add_bundle(self, bundle: Bundle, depth: int) -> None:
        entries = bundle.entry or []
        self._check(depth, len(entries))
        self.entries += len(entries)
        self.record.entries += len(entries)
        for link in bundle.link or ():
            if link.relation and link.url:
                self.links[link.relation] = link.url
        self.total += bundle.total or 0
        if entries:
            self._add(entries, depth + 1)

    def _check(self, depth: int, entries: int) -> None:
        if depth >= MAX_BUNDLE_DEPTH:
            raise TooLarge(f"Bundles are nested more than {MAX_BUNDLE_DEPTH} deep.")
        if self.record.entries + entries > MAX_ENTRIES:
            raise TooLarge(f"The Bundles hold more than {MAX_ENTRIES:,} entries.")

    def _decode(self, raw: bytes | Raw, depth: int) -> AnyResource | None:
        """A clean Bundle decodes in one call. Any other is taken apart to find the fault."""
        if len(raw) > AT_ONCE and (bundle := self._in_pieces(raw, depth)):
            return bundle
        try:
            resource: AnyResource | None = _resource(raw)
        except DECODE_ERRORS as error:
            return self._salvage(raw, error, depth)
        return resource

    def _in_pieces(self, raw: bytes | Raw, depth: int) -> Bundle | None:
        give_way()
        try:
            bundle = msgspec.json.decode(raw, type=_LooseBundle)
        except DECODE_ERRORS:
            return None
        give_way()
        return self._each_entry(bundle, depth) if bundle.resourceType == "Bundle" else None

    def _each_entry(self, bundle: _LooseBundle, depth: int) -> Bundle:
        self._check(depth, self._waiting + len(bundle.entry or ()))
        self._waiting += len(bundle.entry or ())
        entries = [self._decode_entry(each, depth + 1) for each in paced(bundle.entry or ())]
        total = bundle.total if isinstance(bundle.total, int) else None
        return Bundle(link=bundle.link, entry=entries, total=total)

    def _reject(self, entry: Malformed) -> None:
        self.record.malformed.append(entry)
        if len(self.record.malformed) > self.max_malformed:
            raise TooLarge(f"More than {self.max_malformed:,} entries are malformed.")

    def _salvage(self, raw: bytes | Raw, error: Exception, depth: int) -> AnyResource | None:
        try:
            outline = msgspec.json.decode(raw, type=_Outline)
            name = outline.resourceType
            if name == "Bundle":
                return self._each_entry(msgspec.json.decode(raw, type=_LooseBundle), depth)
        except DECODE_ERRORS as outer:
            self._reject(
                Malformed("(unknown)", f"not a FHIR resource: {outer}", salvage(_json(raw)))
            )
            return None
        if name == "OperationOutcome":
            self.issues.append(Issue(severity="error"))
        else:
            self.kinds.add(name)
        meant = meant_type(name)
        if meant is None:
            if not _TYPE_NAME.fullmatch(name) and (remains := salvage(_json(raw))):
                self._reject(Malformed("(unknown)", "not a FHIR resource: no such type", remains))
            return None
        resource = _json(raw)
        give_way()
        version = other_version(resource) if resource else None
        if meant != name:  # Else it would pass for a type that we do not read, and vanish.
            reason = "misspelt resourceType"
        elif version:
            self.record.other_versions[_KINDS[name], version] += 1
            reason = f"FHIR {version}, not R4"
        else:
            reason = f"malformed: {with_one_path(error)}"
        source = f"{meant}/{outline.id or '(no id)'}"
        self._reject(Malformed(source, reason, salvage(resource, meant)))
        return (
            readable_patient(resource) if resource and name == "Patient" and not version else None
        )

    def _decode_entry(self, raw: Raw, depth: int) -> Entry:
        try:
            return _entry(raw)
        except DECODE_ERRORS:
            give_way()
        try:
            entry = msgspec.json.decode(raw, type=_LooseEntry)
        except DECODE_ERRORS as error:
            remains = salvage(_json(raw).get("resource"))
            self._reject(Malformed("(unknown)", f"not a Bundle entry: {error}", remains))
            return Entry()
        return Entry(entry.fullUrl, self._decode(entry.resource, depth))


def _json(raw: bytes | Raw) -> dict[str, Any]:
    """Empty unless it is an object. Reading a large one in this way would take too much memory."""
    give_way()
    text = bytes(raw).decode(errors="replace") if len(raw) <= AT_ONCE else "{}"
    try:
        return msgspec.json.decode(text, type=dict[str, Any])
    except DECODE_ERRORS:
        return {}
