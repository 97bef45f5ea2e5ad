"""Saved FHIR: a resource, a Bundle, an array of them, or NDJSON."""

from codecs import BOM_UTF8
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO, Any

import msgspec
from isal import igzip, isal_zlib
from msgspec import Raw, Struct

from cds_service.fhir.decode import DECODE_ERRORS, Page
from cds_service.fhir.errors import BadInput, TooLarge
from cds_service.fhir.record import Record, require_mostly_r4

MAX_DOCUMENT = 256 * 2**20
"""Bytes of one JSON value, which must fit in memory. NDJSON has no limit but this, per line."""
BATCH_BYTES = 2**18
"""Few enough that a batch and its resources stay in the processor's cache."""
ENOUGH_TO_JUDGE_VERSION = 1000
"""Resources of another FHIR version. With fewer, the rest of the file may yet outnumber them."""
TOO_DEEP = "The JSON is nested too deeply."
LINE_SUFFIXES = (".ndjson", ".jsonl")

Values = list[bytes] | list[Raw]


class _Document(Struct):
    resourceType: Any = None
    hook: Any = None


def fhir_values(data: bytes) -> Values | None:
    """The resources or Bundles in a file's content; None for a hook request."""
    try:
        document = msgspec.json.decode(data, type=_Document | list[Raw])
    except DECODE_ERRORS as error:
        lines = [line for line in map(bytes.strip, data.splitlines()) if line]
        if len(lines) > 1 and any(map(_is_resource, lines[:2])):
            return lines
        raise BadInput(f"It is neither JSON nor NDJSON in UTF-8: {error}") from error
    if isinstance(document, list):
        return document
    if document.hook is None and document.resourceType is None:
        raise BadInput("It is neither FHIR (no resourceType) nor a hook request (no hook).")
    return None if document.hook else [data]


def read_values(values: Iterable[bytes | Raw]) -> Record:
    record = Record()
    try:
        Page(record).read_each(values)
    except RecursionError as error:
        raise BadInput(TOO_DEEP) from error
    record.require_r4()
    return record


def read_file(path: Path) -> bytes:
    with _opened(path) as (_, stream):
        return _whole(stream)


def find_files(paths: Iterable[Path]) -> list[Path]:
    """The files named, and the FHIR files below the folders named."""
    found = []
    for path in paths:
        below = [p for p in sorted(path.rglob("[!.]*")) if _kind(p) in (".json", *LINE_SUFFIXES)]
        if not (path.is_file() or below):
            cause = "It holds no .ndjson or .json files" if path.is_dir() else "No such file"
            raise BadInput(f"{path}: {cause}.")
        found += [p.resolve() for p in below or [path] if p.is_file()]
    return list(dict.fromkeys(found))


def stream_records(path: Path, advance: Callable[[int], object]) -> Iterator[Record]:
    """A file in batches, so that memory stays flat. `advance` is told of the bytes done."""
    with _opened(path) as (file, stream):
        done, in_r4, other_versions = 0, Counter[type](), Counter[tuple[type, str]]()
        for record in _line_batches(stream) if _kind(path) in LINE_SUFFIXES else _one_batch(stream):
            in_r4 += record.counts()
            other_versions += record.other_versions
            if other_versions.total() >= ENOUGH_TO_JUDGE_VERSION:
                require_mostly_r4(other_versions, in_r4)
            yield record
            advance(file.tell() - done)
            done = file.tell()
        require_mostly_r4(other_versions, in_r4)


def _one_batch(stream: IO[bytes]) -> Iterator[Record]:
    values = fhir_values(_whole(stream))
    if values is None:
        raise BadInput("It is a hook request, not an export.")
    yield read_values(values)


def _line_batches(stream: IO[bytes]) -> Iterator[Record]:
    while chunk := stream.read(BATCH_BYTES):
        rest = stream.readline(MAX_DOCUMENT)
        if len(rest) == MAX_DOCUMENT:
            raise TooLarge(f"It has a line of over {MAX_DOCUMENT // 2**20} MB.")
        record = Record()
        Page(record).read_lines((chunk + rest).removeprefix(BOM_UTF8))
        yield record


def _whole(stream: IO[bytes]) -> bytes:
    chunks, size = [], 0
    while chunk := stream.read(2**24):
        chunks.append(chunk)
        if (size := size + len(chunk)) > MAX_DOCUMENT:
            raise TooLarge(f"It is over {MAX_DOCUMENT // 2**20} MB.")
    return b"".join(chunks).removeprefix(BOM_UTF8)


@contextmanager
def _opened(path: Path) -> Iterator[tuple[IO[bytes], IO[bytes]]]:
    """The file, and its content."""
    try:
        with path.open("rb") as file:
            zipped = path.suffix.lower() == ".gz"
            yield file, igzip.open(file) if zipped else file  # type: ignore[no-untyped-call]
    except (OSError, EOFError, isal_zlib.error) as error:  # type: ignore[misc]
        raise BadInput(f"{getattr(error, 'strerror', None) or error}.") from error
    except RecursionError as error:
        raise BadInput(TOO_DEEP) from error


def _kind(path: Path) -> str:
    return Path(path.name.lower().removesuffix(".gz")).suffix


def _is_resource(line: bytes) -> bool:
    try:
        return msgspec.json.decode(line, type=_Document).resourceType is not None
    except DECODE_ERRORS:
        return False
