"""Reads what a FHIR server sends into a record."""

from functools import partial

import msgspec

from cds_service.fhir.client import TOO_MUCH, FetchFailed
from cds_service.fhir.decode import DECODE_ERRORS, MAX_MALFORMED, Page, check_density
from cds_service.fhir.errors import TooLarge
from cds_service.fhir.large import LARGE, MALFORMED_FACTOR, decode_by_size, decoding_cost
from cds_service.fhir.record import Record
from cds_service.fhir.resources import AnyResource

_resource = msgspec.json.Decoder(AnyResource)


async def read_page(body: bytes, record: Record) -> Page:
    page = await read_apart(body, record)
    record.absorb(page.record)
    return page


async def read_apart(body: bytes, record: Record) -> Page:
    """Decodes into a record of the page's own, within the limits that are left to this one.

    A thread must not change the call's record, which may be scored before the thread ends.
    """
    apart = Record(entries=record.entries)
    page = Page(apart, MAX_MALFORMED - len(record.malformed))
    before = apart.entries
    try:
        cost = decoding_cost(body)
        if (clean := _clean(body) if cost < LARGE else None) is not None:
            page.read(clean)
        else:
            await decode_by_size(cost * MALFORMED_FACTOR, partial(_decode, page, body))
    except (RecursionError, TooLarge) as error:
        raise FetchFailed(TOO_MUCH) from error
    apart.entries -= before
    record.size += len(body)
    return page


def _clean(body: bytes) -> AnyResource | None:
    """None unless every entry decodes at once, as is usual."""
    try:
        resource: AnyResource = _resource.decode(body)
    except DECODE_ERRORS:
        return None
    return resource


def _decode(page: Page, body: bytes) -> None:
    check_density(body)
    page.read(body)
