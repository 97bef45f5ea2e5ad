"""Chest X-ray reports to plain text."""

import re
from base64 import b64decode
from email.message import Message
from functools import cache, partial
from html import unescape
from itertools import chain
from math import inf

from cds_service.chart.from_fhir.guesses import (
    find_target,
    is_a_bare_local_code,
    is_nameless,
    misfiled,
    written_names,
)
from cds_service.chart.from_fhir.reader import ANYONE, NO_TIME, Reader, hides_nothing
from cds_service.chart.from_fhir.unmapped import UNMAPPED
from cds_service.chart.model import Report
from cds_service.chart.xray_text import describes_the_image
from cds_service.fhir.resources import Attachment, Concept, DiagnosticReport, Observation, Period
from cds_service.pacing import give_way, paced
from fhir_mappings.codes import says_what_it_is
from fhir_mappings.labels import inputs_mentioned, names_another_study, names_the_chest
from fhir_mappings.language import is_english_report
from fhir_mappings.spelling import TEXT

XRAY = "chest_xray"
MAX_REPORT = 20_000
"""Characters. A chest X-ray report has about a thousand; a longer one counts as unreadable."""
MAX_FORM = 2**20
"""Characters of base 64, with markup and images. The reading of one form cannot give way."""
MOST_TEXT = 200_000
"""Characters in one patient's reports, counted from the newest. Judging them is slow, so any older
report is not taken for a clear film."""
TOO_MUCH_TEXT = "later reports hold too much text"
_BLOCK = re.compile(r"</?(?:p|br|div|li|tr|h\d|title)\b[^<>]*>", re.IGNORECASE)
_TAG = re.compile(r"<style\b[^<>]*>[^<]*|<[^<>]*>", re.IGNORECASE)


def read_reports(reader: Reader) -> None:
    might_be = cache(partial(_might_be, reader))
    results: dict[str | None, Observation] = {}
    read: list[tuple[Report, bool]] = []
    for report in paced(reader.record.of(DiagnosticReport)):
        inputs, mapped = might_be(report.code)
        is_unnamed = not (inputs or mapped) and reader.meaning(_says_nothing, report.code)
        if not (inputs or is_unnamed):
            continue
        results = results or {result.id: result for result in reader.record.of(Observation)}
        if is_unnamed and _has_measurements(reader, report, results):
            continue
        inputs = inputs or frozenset({XRAY})
        when = report.effectiveDateTime or report.issued
        period = report.effectivePeriod or Period(when, when)
        time = reader.period(report.effectivePeriod)[0] or reader.time(when or "")
        reason = reader.refusal(report) or (None if mapped else UNMAPPED)
        if reason or time is None:
            times = reader.possible_times(period.start, period.end, report.encounter)
            reader.set_aside(report.source, reason or NO_TIME, inputs, times)
            continue
        texts, whole = _texts(reader, report, results)
        read.append((Report(time, report.source, texts), whole))
    read.sort(key=lambda each: (each[0].time, each[0].source))
    reader.chart.reports += (report for report, _ in read)
    room = inf if reader.chart.patient_id == ANYONE else MOST_TEXT
    for each, whole in paced(reversed(read)):
        room -= sum(map(len, each.texts))
        if reason := TOO_MUCH_TEXT if room < 0 else _why_unread(each.texts, whole):
            reader.set_aside(each.source, reason, {XRAY}, (each.time, each.time))


def _why_unread(texts: tuple[str, ...], whole: bool) -> str | None:
    """Why finding nothing in a report's text would not show that the lungs are clear."""
    if not whole:
        return "its text is absent, too long or not plain text"
    if not is_english_report(text := " ".join(texts)):
        return "its text is not English"
    return None if describes_the_image(text) else "its text does not describe the image"


def is_xray(reader: Reader, report: DiagnosticReport) -> bool:
    target = find_target(reader, report.code)
    return target is not None and target.input.id == XRAY


def _might_be(reader: Reader, concept: Concept | None) -> tuple[frozenset[str], bool]:
    """The inputs, and whether its code is mapped. linked.py reads the reports of laboratories."""
    if target := find_target(reader, concept):
        return frozenset({XRAY}).intersection({target.input.id}), True
    strays = map(reader.mappings.observations.get, misfiled(reader, concept, "loinc", "snomed"))
    inputs = {target.input.counts_as or target.input.id for target in strays if target}
    if is_nameless(reader, concept):
        inputs = {XRAY, "sars_cov_2_test"}
    keys = reader.keys(concept)
    names = [name for system, name in keys if system == TEXT]
    named = any(XRAY in inputs_mentioned(name) for name in names) or (
        any(map(names_the_chest, names))
        and not (any(map(names_another_study, names)) or any(map(says_what_it_is, keys)))
    )
    if named and not any(map(reader.mappings.is_off, keys)):
        inputs.add(XRAY)
    return frozenset(inputs), False


def _says_nothing(reader: Reader, concept: Concept | None) -> bool:
    """Whether we cannot tell from a report's code and name what kind of study it is."""
    another = any(map(names_another_study, written_names(concept)))
    return is_a_bare_local_code(reader, concept) and not another


def _has_measurements(
    reader: Reader, report: DiagnosticReport, results: dict[str | None, Observation]
) -> bool:
    """A laboratory's report has, and a radiologist's has only words."""
    linked = (results.get(reader.record.id_of(each, Observation)) for each in report.result or ())
    return any(each and each.valueQuantity for each in chain(linked, report.contained or ()))


def _texts(
    reader: Reader, report: DiagnosticReport, results: dict[str | None, Observation]
) -> tuple[tuple[str, ...], bool]:
    """Each different text once, however often it is linked, and whether that is all of them."""
    texts, whole = [report.conclusion, *(c.valueString for c in report.contained or ())], True
    linked = (reader.record.id_of(each, Observation) for each in paced(report.result or ()))
    for result_id in paced(dict.fromkeys(linked)):
        result = results.get(result_id) if result_id else None
        if result and result.valueString and reader.accepts(result, "report_text"):
            texts.append(result.valueString)
        elif result:
            refusal = reader.refusal(result)
            whole = whole and (refusal is None or hides_nothing(refusal))
        elif not (result_id or "").startswith("#"):
            whole = False
    forms = [form for form in report.presentedForm or () if form.data and _is_text(form)]
    decoded = [_text(form) for form in forms]
    kept = tuple(dict.fromkeys(text for text in texts + decoded if text and not text.isspace()))
    if not 0 < sum(map(len, kept)) <= MAX_REPORT:
        return (), False
    return kept, whole and None not in decoded


def _is_text(form: Attachment) -> bool:
    kind = (form.contentType or "text/plain").lower()
    return kind.startswith("text/plain") or "html" in kind


def _text(form: Attachment) -> str | None:
    if len(form.data or "") > MAX_FORM:
        return None
    give_way()
    header = Message()
    header["content-type"] = form.contentType or "text/plain"
    try:
        data = b64decode("".join((form.data or "").split()), validate=True)
        text = data.decode(header.get_content_charset("utf-8"), errors="replace")
    except (ValueError, LookupError):
        return None
    # Garbled text has no finding in it, and would pass for a clear X-ray.
    if "\0" in text or text.count("\N{REPLACEMENT CHARACTER}") > len(text) / 10:
        return None
    is_html = "html" in header.get_content_type()
    return unescape(_TAG.sub("", _BLOCK.sub("\n\n", text))) if is_html else text
