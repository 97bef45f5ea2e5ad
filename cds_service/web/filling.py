"""A calculator filled in from a chart, for asking "what if".

A chart knows more than the fields can hold: a range, a pregnancy, a pulse that this score ignores.
That travels in hidden fields, so that the calculator never reassures where a card would not.
"""

from collections.abc import Iterator

from msgspec.structs import replace

from cds_service.assessment.caveats import caveat_if_lowered
from cds_service.assessment.context import COMFORT_CARE
from cds_service.assessment.findings.check import describe_signs
from cds_service.assessment.model import Assessment, Finding
from cds_service.cards.summary import figure
from cds_service.chart import lookup
from cds_service.chart.inputs.pf_ratio import IDEAL, VENTILATED
from cds_service.chart.model import Bounds, Reading
from cds_service.chart.oxygen import NON_INVASIVE
from cds_service.chart.phrases import listing, with_unit
from cds_service.chart.snapshot import Snapshot
from cds_service.chart.value import Value
from cds_service.scores.definition import LinearModel, LogisticModel, PointTable
from cds_service.scores.points import PointScore
from cds_service.scores.result import Result
from cds_service.scores.score import Score
from cds_service.scores.trees import TreeScore
from cds_service.site.site import Site
from cds_service.web.calculation import (
    CHART_CAVEAT,
    CHART_HIGHEST,
    Calculation,
    calculate,
    snapshot_of,
)
from cds_service.web.fields import NO_OTHERS, SETTING, Field, Form, form_for
from cds_service.web.typed import as_charted, as_kept, read_form
from fhir_mappings.inputs import Input

DECIMALS = 6
_ON_ONE_MOMENT = ("reading", "score-item", "high-oxygen")
"""Kinds of finding that a field can clear. Any other rests on several times, or on a total."""


def filled_from_chart(
    site: Site, score: Score, snapshot: Snapshot, assessment: Assessment
) -> Calculation:
    ran = assessment.of(score.definition.id)
    result = ran if isinstance(ran, Result) else None
    form = form_for(score, site)
    values = _values(form, snapshot, result)
    typed = dict(_answers(score, form, values, snapshot, result)) | dict(_context(assessment))
    if result:
        typed |= dict(_kept(site, score, form, typed, snapshot, result))

    alarming = [each for each in assessment.findings if each.rank and each.kind != "unread"]
    in_fields = {reading for value in values.values() for reading in value.readings()}
    if unseen := [text for f in alarming if (text := _outside(f, in_fields, assessment))]:
        typed[CHART_CAVEAT] = f"the chart also shows {listing(list(dict.fromkeys(unseen)))}"
    elif result and (caveat := caveat_if_lowered(snapshot, assessment, result)):
        typed[CHART_CAVEAT] = caveat
    calculation = calculate(site, score, typed)

    # Whatever else the fields have lost, they must not start from a range or tier that is lower.
    filled = calculation.workings.result if calculation.workings else None
    if result and filled and filled.max < result.max and _in_points(score):
        typed[CHART_HIGHEST] = " ".join([f"{result.max:g}", *result.tiers[-1:]])
        calculation = calculate(site, score, typed)
    filled = calculation.workings.result if calculation.workings else None
    if result and filled and filled.tier and not filled.raised and filled.tier != result.tier:
        caveat = result.caveat or f"the whole chart gives {figure(result)}"
        return calculate(site, score, typed | {CHART_CAVEAT: caveat})
    return calculation


def _kept(
    site: Site, score: Score, form: Form, typed: dict[str, str], snapshot: Snapshot, result: Result
) -> Iterator[tuple[str, str]]:
    """Each of the score's inputs to which the fields would give another value than the chart."""
    filled = snapshot_of(site, score, read_form(form, typed, site.mappings))
    used = _used(snapshot, result)
    for input_, window in score.needs():
        ours = lookup.values(filled, input_.id, window)
        charted = used.get(input_.id) or next(
            iter(lookup.values(snapshot, input_.id, window)), None
        )
        if charted and ours and input_.kind not in ("patient", "diagnosis"):
            least, most = input_.limits
            low, high = (min(max(end, least), most) for end in _bounds(score, input_, charted))
            if max(abs(low - ours[0].low), abs(high - ours[0].high)) > 10**-DECIMALS * max(high, 1):
                yield as_kept(form, typed, input_.id, (low, high))


def _outside(finding: Finding, in_fields: set[Reading], assessment: Assessment) -> str:
    """The part of a finding that no change to the fields could clear."""
    if finding.kind not in _ON_ONE_MOMENT or not finding.signs:
        return finding.text
    signs = [sign for sign in finding.signs if not in_fields.issuperset(sign.reading.charted())]
    return describe_signs(signs, assessment.inputs)


def _values(form: Form, snapshot: Snapshot, result: Result | None) -> dict[str, Value]:
    """What the chart has for each field."""
    used, values = _used(snapshot, result) if result else {}, {}
    for field in form.fields:
        input_id = field.input.id
        found = lookup.values(snapshot, input_id, field.window)
        if value := used.get(input_id) or (found[0] if found else None):
            values[input_id] = value
    if (ratio := used.get(VENTILATED.id)) and (support := values.get("oxygen_support")):
        values["oxygen_support"] = _support_behind(ratio, support, snapshot)
    return values


def _support_behind(ratio: Value, support: Value, snapshot: Snapshot) -> Value:
    """SOFA asks about ventilation at the time of the blood gas, which may not be the newest."""
    least, most = snapshot.chart.inputs[support.input].limits
    low = NON_INVASIVE if ratio.high < IDEAL else least
    high = most if ratio.low < IDEAL else NON_INVASIVE - 1
    agrees = (low, high) != (least, most) and low <= support.low and support.high <= high
    return support if agrees else Value(support.input, low, high)


def _answers(
    score: Score, form: Form, values: dict[str, Value], snapshot: Snapshot, result: Result | None
) -> Iterator[tuple[str, str]]:
    for field in form.fields:
        if value := values.get(field.input.id):
            low, high = _bounds(score, field.input, value)
            if low == high:
                yield from _typed(field, value)
            elif (low, high) != field.input.limits:
                yield as_charted(field.input.id, low, high)
    if result and result.spo2_scale:
        yield "spo2_scale", f"scale-{result.spo2_scale}"
    all_unread = "diagnosis" in snapshot.chart.gaps
    for group in form.diagnoses:
        value = lookup.count(snapshot, (group.id,), form.diagnosis_window)
        if value.low:
            yield group.id, "on"
        elif value.high and not all_unread:
            yield as_charted(group.id, 0, 1)
    if not all_unread:
        yield NO_OTHERS, "on"
    yield SETTING, snapshot.stay.setting


def _in_points(score: Score) -> bool:
    return isinstance(score.definition.model, PointTable)


def _bounds(score: Score, input_: Input, value: Value) -> Bounds:
    """Beside a reading that could not be read, the one that could is only the best case.

    Which way is worse depends on the score: SOFA scores few platelets, and two-step scores many.
    """
    if not value.unread:
        return value.low, value.high
    least, most = input_.limits
    if isinstance(score.model, TreeScore):  # In trees, any value can be the worse one.
        return least, most
    usual = (
        value.low if input_.worse == "high" else least,
        value.high if input_.worse == "low" else most,
    )
    rows = score.model.rows if isinstance(score.model, PointScore) else ()
    for column in (c for row in rows for c in row.columns if c.input.id == input_.id):
        charted = column.options(value)
        for low, high in usual, (value.low, most), (least, value.high), (value.low, value.high):
            options = column.options(Value(input_.id, low, high, value.reading))
            if (min(options), max(options)) == (min(charted), max(charted)):
                return low, high
    return usual


def _context(assessment: Assessment) -> Iterator[tuple[str, str]]:
    """Pregnancy has findings of its own, and comfort care changes what to do."""
    context = {each.id for each in assessment.context}
    if "pregnancy" in context:
        yield as_charted("pregnancy", 1, 1)
    if "comfort-care" in context:
        yield as_charted("code_status", COMFORT_CARE, COMFORT_CARE)


def _typed(field: Field, value: Value) -> Iterator[tuple[str, str]]:
    """In the unit that was charted. That unit is known, so an unusual value is not queried."""
    input_, sent = field.input, value.reading.sent if value.reading else None
    if input_.levels:
        yield input_.id, input_.levels[int(value.low)]
        return
    key, number = input_.unit, value.low
    for other, unit in field.units.items():
        if sent and (unit.of.id, unit.code) == (sent.input, sent.unit):
            key, number = other, sent.value
    text = f"{number:.{DECIMALS}f}".rstrip("0").rstrip(".")
    yield input_.id, text
    yield f"{input_.id}.unit", key
    yield f"{input_.id}.confirmed", with_unit(text, field.units[key].label)


def _used(snapshot: Snapshot, result: Result) -> dict[str, Value]:
    """By input, the values that the score took, and those that it worked them out from."""
    used = {value.input: value for value in (*result.values, *_weighted(snapshot, result))}
    readings = [value.reading for value in result.values if value.reading]
    while readings:
        reading = readings.pop(0)
        used.setdefault(reading.input, Value(reading.input, reading.low, reading.high, reading))
        readings += reading.parts
    return used


def _weighted(snapshot: Snapshot, result: Result) -> Iterator[Value]:
    """For each input that a model multiplies by a weight, the range that the model allowed for.

    An LDH of 200 and one of "<300" at the same instant are 200 to 300, although the workings name
    only the 200. The weight's sign says which way is worse, and a local fit can reverse it.
    """
    model = result.definition.model
    if not isinstance(model, LinearModel | LogisticModel):
        return
    for term, line in zip(model.terms, result.lines, strict=True):
        if term.input and not term.values and line.values:
            value, tied = line.values[0], lookup.values(snapshot, term.input, line.window)
            least, most = snapshot.chart.inputs[term.input].limits
            if not value.unread:
                least, most = min(each.low for each in tied), max(each.high for each in tied)
            low, high = (value.low, most) if term.coefficient > 0 else (least, value.high)
            yield replace(value, low=low, high=high, unread=False)
