"""The Observations that are not a plain number, under a known code, at a plain time."""

import re
from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterator
from functools import cached_property, partial
from math import isclose

from cds_service.chart.from_fhir.guesses import (
    find_target,
    fitting_its_category,
    fitting_its_number,
    inputs_by_answer,
    is_a_bare_local_code,
    is_like_a_blood_pressure,
    observed_inputs,
    written_names,
)
from cds_service.chart.from_fhir.memo import Memo
from cds_service.chart.from_fhir.reader import (
    DATE_LENGTH,
    MODIFIED,
    NO_TIME,
    Reader,
    hides_nothing,
    texts,
)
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
    units_of,
)
from cds_service.chart.from_fhir.values import NO_VALUE, Measure, hides_a_value
from cds_service.chart.model import Bounds, Gap, Reading, Rejection, by_time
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
UNMAPPED = "its code is not mapped"
NOT_EXACT = "its time is not exact, so it may be the newest"
UNNAMED = "its code is unreadable, or under the wrong system"
_DEVICE = Concept()
"""Stands for the code of a device that an extension names."""
_FOCUS_MAY_BE_THE_PATIENT = ("Device", "Procedure", "Encounter")
"""A ventilator's FiO2 is the patient's, but a pacemaker's rate is not. A fetus's never is."""
_PULSE_GRADE = re.compile(r"\s*(\d ?\+|\+ ?\d)")
_MOST_COMPARED = 10
_LONGEST_NAME = 32
"""So that a card, which cuts a long quotation, still shows the value after it."""
_ROUNDING = 0.01
"""How far a copy of a reading may be from it, as a share, after a change of unit."""

Readings = dict[str, list[Reading]]
Origins = dict[str, list[Observation]]
"""By input, the Observation behind each of its readings, in the same order."""
_Guess = tuple[str, Part, Bounds]
"""A source, its value and its times."""


class Shapes:
    """Reads whatever is not a plain number at a plain time."""

    def __init__(self, reader: Reader) -> None:
        self.reader = reader
        self.found: defaultdict[str, list[Reading]] = defaultdict(list)
        self.origins: defaultdict[str, list[Observation]] = defaultdict(list)
        self.target_of = partial(find_target, reader)
        self._guesses: dict[tuple[Concept | None, tuple[str, ...]], frozenset[str]] = {}
        self._inputs_by_answer = Memo[Concept | None, tuple[str, ...]](
            partial(reader.meaning, inputs_by_answer)
        )
        self._values: dict[Component, list[Found]] = {}
        self._guessed_values: dict[tuple[Component, str], list[Found]] = {}
        self._roughly_timed: list[tuple[Reading, float]] = []
        """Each such reading, and the latest time at which it may have been taken."""
        self._guessed: defaultdict[frozenset[str], list[_Guess]] = defaultdict(list)
        """By the inputs that they are likely to be, those whose codes are not mapped."""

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
                if inputs := self._might_be(part):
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
            inputs = self._might_be(part)
            if inputs and target is None:
                inputs = fitting_its_number(self.reader, part, inputs)
                inputs = fitting_its_category(self.reader, observation, part, inputs)
            if inputs:
                reason = MODIFIED if target else self.reader.meaning(_why_unknown, part.code)
                self.note_unmapped(observation.source, part, reason, inputs, times)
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
            self._guessed[inputs].append((source, part, times))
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

    def set_aside_guesses(self) -> None:
        """Call last. Each is a gap, unless it only repeats a reading of the same instant: EHRs
        often send one reading under a standard code and again under their own.

        A laboratory result is a gap only if a mapped one might otherwise stand in for it.
        """
        chart = self.reader.chart
        for inputs, guesses in self._guessed.items():
            mapped: defaultdict[float, list[Reading]] = defaultdict(list)
            for input_id in sorted(inputs):
                for each in self.found.get(_compared_with(input_id), ()):
                    mapped[each.time].append(each)
            if not mapped and all(chart.inputs[i].kind == "lab" for i in inputs):
                continue
            only = min(inputs) if len(inputs) == 1 else None
            chart.rejected += [
                Rejection(source, UNMAPPED, only, times[0], self._shown(part), Gap(inputs, *times))
                for source, part, times in guesses
                if times[0] not in mapped
                or not self._repeats(part, inputs, mapped[times[0]][:_MOST_COMPARED])
            ]

    def _shown(self, part: Part) -> str | None:
        """Its value, after its name if we could not read that, since a clinician can."""
        sent, name = as_sent(part), self.reader.meaning(_unread_name, part.code)
        return f"{name} {sent}" if name and sent else sent

    def _repeats(self, part: Part, inputs: frozenset[str], readings: list[Reading]) -> bool:
        """Whether, read as one of these inputs, it adds nothing to that input's readings."""
        for input_id in inputs:
            own = [each for each in readings if each.input == _compared_with(input_id)]
            if own and not self._differs(part, input_id, own):
                return True
        return False

    def _differs(self, part: Part, input_id: str, readings: list[Reading]) -> bool:
        """Whether, read as this input, it has a value that none of these readings has."""
        sent = _value_of(part)
        if (found := self._guessed_values.get((sent, input_id))) is None:
            target = Target(self.reader.mappings.inputs[input_id], "", "")
            found = list(read_value(self.reader, sent, target))
            self._guessed_values[sent, input_id] = found
        for each, value, _ in found:
            if each == readings[0].input and isinstance(value, Measure):
                return not any(isclose(value.low, r.low, rel_tol=_ROUNDING) for r in readings)
        return False

    def _read_value(
        self, observation: Observation, part: Part, target: Target, time: float, day: Bounds | None
    ) -> None:
        reader, source = self.reader, observation.source
        if part is observation and self._is_panel(observation, target):
            return
        sent = _value_of(part)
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

    def _might_be(self, part: Part) -> frozenset[str]:
        """The inputs in which it leaves a gap if it is not used."""
        target = self.target_of(part.code)
        if target is None and part.code is _DEVICE:
            return frozenset({SUPPORT})
        if target is None:
            named = part.code, units_of(part)
            if (inputs := self._guesses.get(named)) is None:
                inputs = self._guesses[named] = self.reader.meaning(observed_inputs, *named)
            if not inputs and (answer := _answer_of(part)):
                inputs = self._answered(part, answer)
            return inputs and frozenset(i for i in inputs if _could_be(self.reader, part, i))
        if target.input.kind == "report" or (is_said_to_be_absent(part) and not has_value(part)):
            return frozenset()
        if isinstance(part, Observation) and self._is_panel(part, target):
            return frozenset()
        stated = self.reader.mappings.stated_support(self.reader.codes(part.code))
        return frozenset({target.input.counts_as or target.input.id, *[SUPPORT] * bool(stated)})

    def _answered(self, part: Part, answer: Concept) -> frozenset[str]:
        """The input that its words suggest, where its name suggests none."""
        reader = self.reader
        for input_id in self._inputs_by_answer[part.code]:
            if input_id == PRESSURE_PANEL:
                fits = is_like_a_blood_pressure(part)
            else:
                fits = reader.mappings.answer(input_id, reader.keys(answer)) is not None
            if fits:
                return frozenset({input_id})
        return frozenset()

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


def _value_of(part: Part) -> Component:
    """The code and value alone, with no id or time, so that equal values are read once."""
    if isinstance(part, Component):
        return part
    return Component(
        part.code,
        None,
        part.valueQuantity,
        part.valueCodeableConcept,
        part.valueString,
        part.valueInteger,
        part.valueBoolean,
        part.valueRange,
        part.valueRatio,
        part.valueSampledData,
        part.dataAbsentReason,
    )


def _why_unknown(reader: Reader, concept: Concept | None) -> str:
    has_a_system = any(system for system, _ in reader.codes(concept))
    can_be_mapped = texts(concept) or (has_a_system and is_a_bare_local_code(reader, concept))
    return UNMAPPED if can_be_mapped else UNNAMED


def _unread_name(reader: Reader, concept: Concept | None) -> str | None:
    names = written_names(concept)
    return names[0][:_LONGEST_NAME] if names and is_a_bare_local_code(reader, concept) else None


def _compared_with(input_id: str) -> str:
    return "systolic_bp" if input_id == PRESSURE_PANEL else input_id


def _answer_of(part: Part) -> Concept | None:
    return part.valueCodeableConcept or (
        Concept(text=part.valueString) if part.valueString else None
    )


def _could_be(reader: Reader, part: Part, input_id: str) -> bool:
    """A pulse that is "regular" or "2+" is no heart rate, and a row with no value is nothing."""
    input_ = reader.chart.inputs[input_id]
    if part.valueBoolean is not None:
        return bool(input_.levels or input_.whole)
    if not (words := _answer_of(part)):
        return has_value(part)
    if input_.levels:  # The first level, such as room air, alert or negative, hides nothing worse.
        return reader.mappings.answer(input_id, reader.keys(words)) != input_.levels[0]
    text = next(iter(texts(words)), "")
    is_a_number = any(map(str.isdigit, text)) and not _PULSE_GRADE.match(text)
    return is_a_number or hides_a_value(words) or (input_.whole and not part.valueString)


def _has_an_end(observation: Observation) -> bool:
    period = observation.effectivePeriod
    return bool(period and real_end(period.start, period.end))


def _subject_of(observation: Observation) -> str | None:
    return observation.subject.reference if observation.subject else None


def _type_of(reference: str) -> str:
    """Such as Device, for https://ehr.example/Device/7."""
    return reference.rpartition("/")[0].rpartition("/")[2]
