"""Observations to readings, or to gaps. This is the hot loop of a call.

Nearly every Observation is a plain number under a known code, and `collect_readings` makes those
readings itself. Every other shape goes to shapes.py.
"""

from bisect import bisect_left
from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import partial
from itertools import chain, compress, count
from math import inf
from operator import attrgetter, eq, itemgetter

from msgspec import Struct
from msgspec.structs import replace

from cds_service.chart.from_fhir.guesses import find_target, guess
from cds_service.chart.from_fhir.linked import inline_results
from cds_service.chart.from_fhir.memo import Memo
from cds_service.chart.from_fhir.reader import (
    CORRECTED,
    DATE_LENGTH,
    Reader,
    plain,
)
from cds_service.chart.from_fhir.shapes import (
    Origins,
    Readings,
    Shapes,
    other_time,
)
from cds_service.chart.from_fhir.unmapped import MOST_JUDGED
from cds_service.chart.from_fhir.value_types import (
    PRESSURE_PANEL,
    Part,
)
from cds_service.chart.from_fhir.values import Measure, Unusable, needs_no_conversion, scale
from cds_service.chart.inputs.gcs import PARTS as GCS_PARTS
from cds_service.chart.model import Chart, Reading, Rejection, thinned
from cds_service.fhir.resources import Concept, Observation
from cds_service.pacing import LONG, give_way, paced
from fhir_mappings.inputs import Input, without_noise

_identity = attrgetter("source", "low", "high")


def read_observations(reader: Reader) -> None:
    chart = reader.chart
    found, origins = collect_readings(reader)
    for input_id, readings in found.items():
        give_way()
        if len(readings) > 1:
            readings = _in_order(reader, chart.inputs[input_id], readings, origins[input_id])
        chart.readings[input_id] = readings
    if not found:
        own = (o for o in reader.record.of(Observation) if not reader.screen(o.status, o.subject))
        times = (reader.time(o.effectiveDateTime or other_time(o) or "") for o in own)
        chart.last_observed = max(filter(None, times), default=None)
    if "gcs" in chart.readings:
        chart.rejected = [
            _beside_a_total(chart, r) if r.input in GCS_PARTS else r for r in chart.rejected
        ]


def collect_readings(reader: Reader) -> tuple[Readings, Origins]:
    """The usable readings by input, and the Observation behind each."""
    shapes = Shapes(reader)
    found, origins = shapes.found, shapes.origins
    meanings: dict[Concept | None, _Meaning] = {}  # In the unit that each code last came in.
    pressure_panels = Memo[tuple[Concept | None, Concept | None], bool](
        lambda codes: reader.meaning(_is_pressure_panel, *codes)
    )
    # These five are of the Observation before, and are usually the same for this one.
    status, subject, when, refusal, time = None, None, None, None, None
    for observation in paced(chain(reader.record.of(Observation), inline_results(reader))):
        if observation.status != status or observation.subject != subject:
            status, subject = observation.status, observation.subject
            refusal = reader.screen(status, subject)
        if observation.effectiveDateTime != when:
            when = observation.effectiveDateTime
            time = reader.time(when) if when and len(when) > DATE_LENGTH else None
        if refusal or time is None or observation.modifierExtension or observation.focus:
            shapes.read_unusual(observation, refusal)
            continue
        # Results from a report never come this way, since they have no `effectiveDateTime`.
        source = "Observation/" + (observation.id or "(no id)")
        parts = _parts(observation, pressure_panels) if observation.component else (observation,)
        for part in parts:
            quantity = part.valueQuantity
            if quantity is None or quantity.comparator or part.modifierExtension:
                shapes.read_part(observation, part, time)
                continue
            meaning = meanings.get(part.code)
            if meaning is None or meaning.code != quantity.code or meaning.unit != quantity.unit:
                if len(meanings) >= MOST_JUDGED:
                    shapes.read_part(observation, part, time)
                    continue
                meaning = reader.meaning(_meaning, part.code, quantity.code, quantity.unit)
                meanings[part.code] = meaning
            number = quantity.value
            if type(number) is not float:
                shapes.read_part(observation, part, time)
                continue
            is_whole = number.is_integer()
            if meaning.least <= number <= meaning.most and (is_whole or not meaning.whole):
                number = number if is_whole else without_noise(number)
                reading = Reading(meaning.input, time, number, number, source)
            elif meaning.convert and isinstance(value := meaning.convert(number), Measure):
                reading = Reading(value.input, time, value.low, value.low, source, sent=value.sent)
            elif meaning.ignored:
                continue
            else:
                shapes.read_part(observation, part, time)
                continue
            found[reading.input].append(reading)
            origins[reading.input].append(observation)
        if observation.extension:
            shapes.read_devices(observation, time)
    shapes.doubt_the_order()
    shapes.unmapped.set_aside(found)
    return found, origins


class _Meaning(Struct, frozen=True, gc=False):
    """How to read any number that comes under one code, in one unit."""

    code: str | None
    unit: str | None
    """The unit, as its Quantity codes it and as it writes it."""
    input: str = ""
    least: float = inf
    most: float = -inf
    """Between these limits the number is already the reading."""
    whole: bool = False
    """If so, it must also be a whole number."""
    convert: Callable[[float], Measure | Unusable] | None = None
    ignored: bool = False
    """Its code is not mapped, and it could be nothing that we use."""


def _meaning(
    reader: Reader, concept: Concept | None, code: str | None, unit: str | None
) -> _Meaning:
    target, mappings = find_target(reader, concept), reader.mappings
    meaning = partial(_Meaning, code, unit)
    if target is None:
        guessed = reader.meaning(guess, concept, tuple(filter(None, (code, unit))))
        return meaning(ignored=not guessed.inputs)
    input_ = target.input
    if input_.levels or input_.container or mappings.stated_support(reader.codes(concept)):
        return meaning()  # Its number is not simply one reading.
    if needs_no_conversion(mappings, input_, code, unit, target.unit):
        return meaning(input_.id, *input_.limits, input_.whole)
    return meaning(convert=scale(mappings, input_, code, unit, target.unit))


def _parts(
    observation: Observation, pressure_panels: Mapping[tuple[Concept | None, Concept | None], bool]
) -> Iterable[Part]:
    """The Observation and its components. A blood pressure panel has nothing of its own to read."""
    components, code = observation.component or (), observation.code
    has_own = observation.valueQuantity or observation.valueString or observation.valueRatio
    in_parts = not (has_own or observation.valueCodeableConcept) and (
        pressure_panels[code, components[0].code] or pressure_panels[code, components[-1].code]
    )
    parts: Sequence[Part] = components if in_parts else (observation, *components)
    return parts if len(parts) < LONG else paced(parts)


def _is_pressure_panel(reader: Reader, concept: Concept | None, part: Concept | None) -> bool:
    """Whether it is a blood pressure panel, with this component as its systolic pressure."""
    inputs = [each and each.input.id for each in map(partial(find_target, reader), (concept, part))]
    return inputs == [PRESSURE_PANEL, "systolic_bp"]


def _beside_a_total(chart: Chart, part: Rejection) -> Rejection:
    """An unusable part of a GCS hides nothing if the total was charted at the same instant."""
    time = part.time or 0
    return replace(part, gap=None) if chart.newest("gcs", time, time) else part


def _in_order(
    reader: Reader, input_: Input, readings: list[Reading], origins: list[Observation]
) -> list[Reading]:
    """The readings, oldest first, with each tie at one instant settled."""
    times = [reading.time for reading in readings]
    if (sorted_times := sorted(times)) != times:
        in_order = itemgetter(*sorted(range(len(times)), key=times.__getitem__))
        readings, origins, times = list(in_order(readings)), in_order(origins), sorted_times
    start = len(times)
    # From the end, so that earlier places hold when a tie loses a reading.
    for last in reversed(list(compress(count(1), map(eq, times, times[1:])))):
        if last < start:
            start = bisect_left(times, times[last], 0, last)
            run = slice(start, last + 1)
            readings[run] = _standing(reader, input_, readings[run], origins[run])
    return readings


def _standing(
    reader: Reader, input_: Input, tied: list[Reading], origins: list[Observation]
) -> list[Reading]:
    """Of readings at one instant a correction wins, and then the later issued. Each score takes
    the worst of those that remain."""
    first = origins[0]
    for other in origins:
        if other.status != first.status or other.issued != first.issued:
            ranks = [_rank(reader, input_, each) for each in origins]
            tied = list(compress(tied, map(max(ranks).__eq__, ranks)))
            break
    if len(tied) == 2 and tied[0].source != tied[1].source:  # By far the commonest tie.
        return tied if tied[0].source < tied[1].source else tied[::-1]
    distinct = dict(zip(map(_identity, tied), tied, strict=True))
    return thinned(input_, sorted(distinct.values(), key=_identity))


def _rank(reader: Reader, input_: Input, origin: Observation) -> tuple[bool, float]:
    issued = reader.time(origin.issued) if origin.issued and not input_.keeps_all else None
    return plain(origin.status) in CORRECTED, issued or -inf
