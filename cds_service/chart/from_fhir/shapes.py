"""The Observations that are not a plain number, under a known code, at a plain time."""

from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterator
from functools import partial

from propcache.api import cached_property

from cds_service.chart.from_fhir.guesses import find_target, is_a_bare_local_code
from cds_service.chart.from_fhir.reader import (
    DATE_LENGTH,
    MODIFIED,
    NO_TIME,
    Reader,
    hides_nothing,
    texts,
)
from cds_service.chart.from_fhir.unmapped import UNMAPPED, UnmappedRows
from cds_service.chart.from_fhir.value_types import (
    PRESSURE_PANEL,
    SUPPORT,
    UNKNOWN_TYPE,
    Found,
    Part,
    as_sent,
    has_value,
    is_said_to_be_absent,
    read_value,
    seconds_sampled,
    two_pressures,
    value_of,
)
from cds_service.chart.from_fhir.values import NO_VALUE, Measure
from cds_service.chart.model import Bounds, Reading, Rejection, by_time
from cds_service.chart.sources import sources
from cds_service.fhir.resources import (
    DEVICE_EXTENSION,
    Component,
    Concept,
    DiagnosticReport,
    Observation,
    Period,
)
from cds_service.fhir.times import real_end
from fhir_mappings.mappings import Target

DELIVERY = "delivery_date"
NOT_EXACT = "its time is not exact, so it may be the newest"
UNNAMED = "its code is unreadable, or under the wrong system"
_DEVICE = Concept()
"""Stands for the code of a device that an extension names."""
_FOCUS_MAY_BE_THE_PATIENT = ("Device", "Procedure", "Encounter")
"""A ventilator's FiO2 is the patient's, but a pacemaker's rate is not. A fetus's never is."""

Readings = dict[str, list[Reading]]
Origins = dict[str, list[Observation]]
"""By input, the Observation behind each of its readings, in the same order."""


class Shapes:
    """Reads whatever is not a plain number at a plain time."""

    def __init__(self, reader: Reader) -> None:
        self.reader = reader
        self.found: defaultdict[str, list[Reading]] = defaultdict(list)
        self.origins: defaultdict[str, list[Observation]] = defaultdict(list)
        self.target_of = partial(find_target, reader)
        self.unmapped = UnmappedRows(reader)
        self._values: dict[Component, list[Found]] = {}
        self._roughly_timed: list[tuple[Reading, float]] = []
        """Each such reading, and the latest time at which it may have been taken."""

    def read_unusual(self, observation: Observation, refusal: str | None) -> None:
        """Reads an Observation that we must refuse, or whose time is not in `effectiveDateTime`."""
        reader = self.reader
        parts: list[Part] = [observation, *(observation.component or ())]
        focus = [each.reference or "" for each in observation.focus or ()]
        focus = [each for each in focus if not each or each != _subject_of(observation)]
        if focus and all(_type_of(each).startswith(_FOCUS_MAY_BE_THE_PATIENT) for each in focus):
            refusal, focus = refusal or "its focus may not be the patient", []
        if (refusal and hides_nothing(refusal)) or focus:
            if target := next(filter(None, (self.target_of(part.code) for part in parts)), None):
                reason = refusal or "its focus is not the patient"
                reader.chart.rejected.append(Rejection(observation.source, reason, target.input.id))
            return
        when = observation.effectiveDateTime or other_time(observation)
        when = when or self._panel_times.get(observation.id)
        time = reader.time(when) if when else None
        if time is None or refusal or observation.modifierExtension:
            reason = refusal or (MODIFIED if observation.modifierExtension else NO_TIME)
            times = self._possible_times(observation) if time is None else (time, time)
            parts += self._devices(observation)
            for part in parts:
                if inputs := self._might_be(observation, part):
                    sent = as_sent(part) if reason == NO_TIME and len(inputs) == 1 else None
                    reader.set_aside(observation.source, reason, inputs, times, sent)
            return
        day = reader.span(when) if len(when or "") <= DATE_LENGTH else None
        for part in parts:
            self.read_part(observation, part, time, day)
        self.read_devices(observation, time)

    def read_part(
        self, observation: Observation, part: Part, time: float, day: Bounds | None = None
    ) -> None:
        """Reads an Observation's own value, or a component's. `day` is given if it has only a
        date."""
        target, times = self.target_of(part.code), day or (time, time)
        if target is None or part.modifierExtension:
            if inputs := self._might_be(observation, part):
                reason = MODIFIED if target else self.reader.meaning(_why_unknown, part.code)
                self.note_unmapped(observation.source, part, reason, inputs, times)
            else:
                self.unmapped.note_harmless(observation.source, part, times)
        elif target.input.id == DELIVERY:
            if born := self.reader.time(observation.valueDateTime or observation.valueString or ""):
                self._add(observation, Measure(DELIVERY, 1, 1), born)
        elif target.input.kind != "report":
            self._read_value(observation, part, target, time, day)

    def note_unmapped(
        self, source: str, part: Part, reason: str, inputs: frozenset[str], times: Bounds
    ) -> None:
        """If its code is only unmapped, it waits to be compared with those inputs' readings."""
        if reason == UNMAPPED:
            self.unmapped.note(source, part, inputs, times)
        else:
            # Under a modifier, the value may mean its opposite.
            sent = None if reason == MODIFIED else as_sent(part)
            self.reader.set_aside(source, reason, inputs, times, sent)

    def read_devices(self, observation: Observation, time: float) -> None:
        for device in self._devices(observation):
            self._read_value(observation, device, self._support, time, None)

    def doubt_the_order(self) -> None:
        """A reading with only a date stands at the start of its day, and a series of samples with
        one time ends at that time. Either may really have come after other readings, so it is also
        a gap beside them."""
        if not self._roughly_timed:
            return
        inputs = {reading.input for reading, _ in self._roughly_timed}
        times = {input_id: sorted(map(by_time, self.found[input_id])) for input_id in inputs}
        for reading, latest in self._roughly_timed:
            others = times[reading.input]
            later = bisect_right(others, reading.time)
            if later < len(others) and others[later] <= latest:
                doubt = others[later], latest
                self.reader.set_aside(reading.source, NOT_EXACT, {reading.input}, doubt)

    def _read_value(
        self, observation: Observation, part: Part, target: Target, time: float, day: Bounds | None
    ) -> None:
        reader, source = self.reader, observation.source
        if part is observation and self._is_panel(observation, target):
            return
        sent = value_of(part)
        if sent not in self._values:
            self._values[sent] = list(read_value(reader, sent, target))
        for input_id, value, earlier in self._values[sent]:
            if isinstance(value, Measure):
                reading = self._add(observation, value, time - earlier)
                if day and not reader.chart.inputs[input_id].keeps_all:
                    self._roughly_timed.append((reading, day[1]))
                elif part.valueSampledData and not (earlier or _has_an_end(observation)):
                    latest = time + seconds_sampled(part.valueSampledData)
                    self._roughly_timed.append((reading, latest))
            elif value.real and not (value is UNKNOWN_TYPE and is_said_to_be_absent(part)):
                times = day or (time - earlier, time - earlier)
                reader.set_aside(source, value.reason, {input_id}, times, value.detail)
            else:
                reason = value.reason if not value.real else NO_VALUE.reason
                reader.chart.rejected.append(
                    Rejection(source, reason, input_id, time, value.detail)
                )

    def _add(self, observation: Observation, value: Measure, time: float) -> Reading:
        low, high, source = value.low, value.high, observation.source
        reading = Reading(
            value.input, time, low, high, source, value.label, answer=value.answer, sent=value.sent
        )
        self.found[value.input].append(reading)
        self.origins[value.input].append(observation)
        return reading

    def _might_be(self, observation: Observation, part: Part) -> frozenset[str]:
        """The inputs in which it leaves a gap if it is not used."""
        target = self.target_of(part.code)
        if target is None and part.code is _DEVICE:
            return frozenset({SUPPORT})
        if target is None:
            return self.unmapped.might_be(observation, part)
        if target.input.kind == "report" or (is_said_to_be_absent(part) and not has_value(part)):
            return frozenset()
        if isinstance(part, Observation) and self._is_panel(part, target):
            return frozenset()
        stated = self.reader.mappings.stated_support(self.reader.codes(part.code))
        return frozenset({target.input.counts_as or target.input.id, *[SUPPORT] * bool(stated)})

    def _is_panel(self, observation: Observation, target: Target) -> bool:
        """Whether its values are in its components, or in members that we have."""
        is_pressure = observation.component and target.input.id == PRESSURE_PANEL
        if is_pressure and (in_components := self._has_its_pressures(observation)) is not None:
            return in_components
        if not (observation.component or observation.hasMember) or has_value(observation):
            return False
        if members := observation.hasMember:
            ids = (self.reader.record.id_of(member, Observation) for member in members)
            return all(each in self._held or (each or "").startswith("#") for each in ids)
        own = sources(target.input.id) | {target.input.counts_as}
        targets = (self.target_of(component.code) for component in observation.component or ())
        return any(t and t.input.id in own for t in targets)

    def _has_its_pressures(self, panel: Observation) -> bool | None:
        """Whether its components say all that it does. None if only its members can tell."""
        parts = [(self.target_of(part.code), part) for part in panel.component or ()]
        systolic = [part for target, part in parts if target and target.input.id == "systolic_bp"]
        if has_value(panel):
            # Beside a systolic pressure, a word such as "Normal" or "Sitting" is only a remark.
            return any(map(has_value, systolic)) and not two_pressures(panel)
        if systolic or panel.hasMember:
            return True if systolic else None
        # A number under a code that we do not know may be the systolic pressure.
        unknown = [part for target, part in parts if target is None]
        return len(unknown) < len(parts) and not any(part.valueQuantity for part in unknown)

    def _devices(self, observation: Observation) -> Iterator[Component]:
        """The VA names the oxygen device in an extension. Other devices, like cuffs, share it."""
        for extension in observation.extension or ():
            device = extension.valueCodeableConcept if extension.url == DEVICE_EXTENSION else None
            if device and self.reader.mappings.answer(SUPPORT, self.reader.keys(device)):
                yield Component(_DEVICE, valueCodeableConcept=device)

    def _possible_times(self, observation: Observation) -> Bounds:
        when = observation.effectiveDateTime or observation.effectiveInstant
        period = observation.effectivePeriod or Period(when, when)
        first, last = self.reader.possible_times(period.start, period.end, observation.encounter)
        issued = self.reader.span(observation.issued)
        return first, max(first, min(last, issued[1])) if issued else last

    @cached_property
    def _support(self) -> Target:
        return Target(self.reader.mappings.inputs[SUPPORT], "", "")

    @cached_property
    def _held(self) -> set[str | None]:
        return {observation.id for observation in self.reader.record.of(Observation)} - {None}

    @cached_property
    def _panel_times(self) -> dict[str | None, str | None]:
        """A result with no time of its own has that of its panel or report."""
        record = self.reader.record
        panels = [
            (o.hasMember, o.effectiveDateTime or other_time(o)) for o in record.of(Observation)
        ]
        panels += [(r.result, r.effectiveDateTime or r.issued) for r in record.of(DiagnosticReport)]
        return {
            member: when
            for links, when in panels
            for link in links or ()
            if (member := record.id_of(link, Observation))
        }


def other_time(observation: Observation) -> str | None:
    period = observation.effectivePeriod
    in_period = (real_end(period.start, period.end) or period.start) if period else None
    events = observation.effectiveTiming and observation.effectiveTiming.event
    return (
        observation.effectiveInstant or in_period or (max(events) if events else observation.issued)
    )


def _why_unknown(reader: Reader, concept: Concept | None) -> str:
    has_a_system = any(system for system, _ in reader.codes(concept))
    can_be_mapped = texts(concept) or (has_a_system and is_a_bare_local_code(reader, concept))
    return UNMAPPED if can_be_mapped else UNNAMED


def _has_an_end(observation: Observation) -> bool:
    period = observation.effectivePeriod
    return bool(period and real_end(period.start, period.end))


def _subject_of(observation: Observation) -> str | None:
    return observation.subject.reference if observation.subject else None


def _type_of(reference: str) -> str:
    """Such as Device, for https://ehr.example/Device/7."""
    return reference.rpartition("/")[0].rpartition("/")[2]
