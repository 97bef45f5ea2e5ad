"""Which Observations under unmapped codes are gaps.

A flowsheet has many rows that no score uses, and now and then a vital sign that nobody mapped.
guesses.py says what a row's name and unit leave open. Here its value, its category and the mapped
readings beside it narrow that down. With a mapped SpO2 of 97% at 10:00:

    "SpO2" 84% at 10:00           a gap: its name says what it is, and the two disagree
    "SpO2" 97% at 10:00           a copy
    "Сатурация" 84% at 10:05      a gap: we cannot read its name, so it may be a second look
    "Съедено" 75% at 10:00        no SpO2, since that set of observations has one
"""

import re
from collections import defaultdict
from collections.abc import Mapping
from math import inf, isclose
from typing import NamedTuple

from msgspec.structs import replace

from cds_service.chart.from_fhir.guesses import (
    CONSCIOUSNESS,
    Guess,
    guess,
    is_a_bare_local_code,
    observed_inputs,
    written_names,
)
from cds_service.chart.from_fhir.memo import Memo
from cds_service.chart.from_fhir.reader import Reader, texts
from cds_service.chart.from_fhir.value_types import (
    PRESSURE_PANEL,
    SUPPORT,
    Part,
    as_sent,
    has_value,
    is_said_to_be_absent,
    read_value,
    two_pressures,
    units_of,
    value_of,
    yes_or_no,
)
from cds_service.chart.from_fhir.values import Measure, Unusable, hides_a_value
from cds_service.chart.inputs.gcs import PARTS as GCS_PARTS
from cds_service.chart.inputs.mean_arterial_pressure import ID as MEAN
from cds_service.chart.inputs.mean_arterial_pressure import PRESSURES
from cds_service.chart.model import Bounds, Gap, Reading, Rejection
from cds_service.chart.oxygen import AIR_FIO2, ROOM_AIR, SOURCES
from cds_service.chart.policy import ASSUMED
from cds_service.fhir.large import leave_the_loop_if_slow
from cds_service.fhir.resources import VITAL_SIGNS_CATEGORY, Component, Concept, Observation
from cds_service.pacing import paced
from fhir_mappings.answers import (
    is_a_denial,
    is_a_ventilator_mode,
    possible_devices,
    says_alert,
    suggests_impaired_consciousness,
)
from fhir_mappings.mappings import Target
from fhir_mappings.spelling import TEXT

UNMAPPED = "its code is not mapped"
MOST_JUDGED = 5000
"""Judging a row is slow. Past this many different names in a chart, a new one may be anything in
its unit. Past this many different values, a new one may be anything that its name allows."""
_PULSE_GRADE = re.compile(r"\s*(\d ?\+|\+ ?\d)")
_MOST_COMPARED, _MOST_WORDINGS = 10, 4
_LONGEST_NAME = 32
"""So that a card, which cuts a long quotation, still shows the value after it."""
_ROUNDING = 0.01
"""How far a copy of a reading may be from it, as a share, after a change of unit."""
_LAST_DAY_OF_A_MONTH, _LAST_MONTH = 31, 12
_MOST_POINTS = 3
"""That NEWS2 and MEWS give one vital sign."""
_LABORATORY = b'"laboratory"'
_OTHER_CATEGORIES = (_LABORATORY, b'"survey"', b'"social-history"', b'"activity"', b'"imaging"')
"""FHIR's categories, apart from those under which a vital sign or an oxygen setting may be filed:
`vital-signs`, `exam`, `therapy` and `procedure`."""
_SCALES = (CONSCIOUSNESS, "gcs", *GCS_PARTS)
_SHOWN_BY = {"gcs": _SCALES, "fio2": ("fio2", "oxygen_flow"), MEAN: (MEAN, "diastolic_bp")}
"""Further inputs whose reading leaves an unnamed number of the same instant nothing to add."""
_LIKE_ANY_SCORE = {
    "gcs": (_SCALES, ASSUMED["gcs"][0]),
    **dict.fromkeys(("oxygen_flow", "fio2"), (SOURCES, ASSUMED["oxygen_flow"][0])),
}
"""Inputs that many wards never chart, and that a score for pain or falls would fit. Each has the
readings, and the assumption, that would stand in for it."""

_ByInstant = Mapping[str, Mapping[float, list[Reading]]]
"""Mapped readings, by input and then by time."""


class _Row(NamedTuple):
    source: str
    value: Component
    inputs: frozenset[str]
    times: Bounds


class UnmappedRows:
    """One chart's. They wait here until all its mapped readings are known."""

    def __init__(self, reader: Reader) -> None:
        self._reader = reader
        self._rows: list[_Row] = []
        self._unjudged: set[tuple[str, frozenset[str], Bounds]] = set()
        """The gaps of rows past `MOST_JUDGED`. One Observation's components often share one."""
        self._guesses = guesses = Memo[tuple[Concept | None, tuple[str, ...]], Guess](
            lambda named: reader.meaning(guess, *named)
        )
        # A Memo of a method would make a cycle, which keeps the record alive after its call.
        self._fitting: dict[Component, frozenset[str]] = {}
        self._no_oxygen: set[Component] = set()
        """Values such as "Room air" and 0 L/min."""
        self._baselines: list[_Row] = []
        self._as_input = Memo[tuple[Component, str], list[Measure | Unusable]](
            lambda each: _read_as(reader, guesses[each[0].code, units_of(each[0])], *each)
        )

    def might_be(self, observation: Observation, part: Part) -> frozenset[str]:
        """The inputs that it may be, judged without the rest of the chart."""
        if len(self._guesses) >= MOST_JUDGED and (part.code, units_of(part)) not in self._guesses:
            return observed_inputs(self._reader, None, units_of(part))
        guessed = self._guess(part)
        if not (guessed.inputs or (guessed.by_answer and _answer_of(part))):
            return frozenset()
        if (inputs := self._fitting.get(value := value_of(part))) is None:
            if len(self._fitting) >= MOST_JUDGED:
                return guessed.inputs.union(guessed.by_answer)
            inputs = self._fitting[value] = self._fitting_its_value(value)
        if guessed.named or not inputs:
            return inputs
        # 41% from the laboratory is a haematocrit, and "A" from there is a blood group.
        only_a_number = guessed.unnamed and inputs <= guessed.inputs
        if _is_filed_under(observation, _OTHER_CATEGORIES if only_a_number else (_LABORATORY,)):
            return frozenset(i for i in inputs if self._reader.chart.inputs[i].kind != "bedside")
        return inputs

    def note(self, source: str, part: Part, inputs: frozenset[str], times: Bounds) -> None:
        if (value := value_of(part)) in self._fitting:
            self._rows.append(_Row(source, value, inputs, times))
        elif (source, inputs, times) not in self._unjudged:
            self._unjudged.add((source, inputs, times))
            self._reader.set_aside(source, UNMAPPED, inputs, times)

    def note_harmless(self, source: str, part: Part, times: Bounds) -> None:
        """Room air hides nothing worse. But a flow that is charted later may have risen from it."""
        if self._no_oxygen and (value := value_of(part)) in self._no_oxygen:
            self._baselines.append(_Row(source, value, frozenset({"oxygen_flow"}), times))

    def set_aside(self, mapped: Mapping[str, list[Reading]]) -> None:
        """Call last. Each row becomes a gap in whatever the mapped readings leave it to be."""
        at_instant = Memo[str, Mapping[float, list[Reading]]](lambda i: _by_time(mapped.get(i, [])))
        shown = Memo[Component, str | None](self._shown)
        for source, value, inputs, times in paced(
            self._rows + self._before_oxygen(mapped, at_instant)
        ):
            if self._is_a_copy(value, inputs, times[0], at_instant):
                continue
            guessed = self._guess(value)
            if guessed.unnamed and inputs <= guessed.inputs:
                if times[0] == times[1]:
                    inputs = frozenset(i for i in inputs if not _holds(at_instant, i, times[0]))
                if guessed.unitless:
                    inputs = frozenset(i for i in inputs if self._could_mislead(i, mapped))
            # A laboratory result is a gap only if a mapped one might otherwise stand in for it.
            if any(mapped.get(i) or self._reader.chart.inputs[i].kind != "lab" for i in inputs):
                only = min(inputs) if len(inputs) == 1 else None
                self._reader.chart.rejected.append(
                    Rejection(source, UNMAPPED, only, times[0], shown[value], Gap(inputs, *times))
                )

    def _before_oxygen(self, mapped: Mapping[str, list[Reading]], at: _ByInstant) -> list[_Row]:
        """The rows that alone say that there was no oxygen, before a flow that is mapped."""
        flows = mapped.get("oxygen_flow", ()) if self._baselines else ()
        last = max((flow.time for flow in flows if flow.high > 0), default=-inf)
        earlier = (row for row in self._baselines if row.times[0] < last)
        return [row for row in earlier if not _holds(at, "oxygen_flow", row.times[0])]

    def _guess(self, part: Part) -> Guess:
        return self._guesses[part.code, units_of(part)]

    def _fitting_its_value(self, value: Component) -> frozenset[str]:
        leave_the_loop_if_slow()
        self._as_input.clear()  # Keeping every value as every input would take too much memory.
        guessed = self._guess(value)
        if guessed.named:
            inputs = [i for i in guessed.inputs if _could_be(self._reader, value, i)]
        else:
            inputs = [i for i in guessed.by_answer if self._is_its_answer(value, i)]
            inputs = inputs or [i for i in guessed.inputs if self._is_its_number(value, i)]
        mild = {i for i in inputs if self._hides_nothing(value, i)}
        is_a_bare_number = guessed.unnamed and guessed.unitless and not _answer_of(value)
        if not (mild.isdisjoint(SOURCES) or is_a_bare_number or is_said_to_be_absent(value)):
            self._no_oxygen.add(value)
        return frozenset(inputs) - mild

    def _is_its_answer(self, value: Component, input_id: str) -> bool:
        """Whether it is written as this input's values are, as "BiPAP" and "70/40" are."""
        guessed, mappings = self._guess(value), self._reader.mappings
        if input_id == SUPPORT and yes_or_no(self._reader, value):  # As in "On oxygen: Yes".
            return mappings.answer(SUPPORT, self._reader.keys(value.code)) not in (None, "room-air")
        if not (answer := _answer_of(value)):
            return False
        if input_id == PRESSURE_PANEL:
            return _is_like_a_blood_pressure(value)
        if mappings.answer(input_id, self._reader.keys(answer)):
            return True
        if input_id == CONSCIOUSNESS:
            impaired = any(map(suggests_impaired_consciousness, _wordings(answer)))
            return impaired or guessed.of_consciousness
        if input_id == SUPPORT and not guessed.unnamed:  # Such as "Heated HFNC (Vapotherm)".
            return any(
                mappings.answer(SUPPORT, [(TEXT, phrase)]) not in (None, "room-air")
                or is_a_ventilator_mode(phrase)
                for text in _wordings(answer)
                for phrase in possible_devices(text)
            )
        return False

    def _is_its_number(self, value: Component, input_id: str) -> bool:
        """Whether this input could have its number: 5.6% is no SpO2, and a bare 7.4 is no pulse."""
        guessed, read = self._guess(value), self._as_input[value, input_id]
        measures = [each for each in read if isinstance(each, Measure)]
        if not guessed.unitless:
            is_plain = value.valueQuantity and isinstance(value.valueQuantity.value, float)
            return bool(measures) if is_plain else _could_be(self._reader, value, input_id)
        if two_pressures(value):  # Such as a pain of 3/10. A blood pressure is an answer.
            return False
        needs_to_be_whole = guessed.unnamed and input_id != "temperature"
        return any(float(each.low).is_integer() or not needs_to_be_whole for each in measures)

    def _hides_nothing(self, value: Component, input_id: str) -> bool:
        """Whether it is the mildest that this input can be, such as room air, or no reading, such
        as "refused", or only the points that a vital sign scored."""
        reader, input_ = self._reader, self._reader.chart.inputs[input_id]
        read = self._as_input[value, input_id]
        if read and all(isinstance(each, Unusable) and not each.real for each in read):
            return True
        if input_.levels:
            words = _answer_of(value)
            if answer := reader.mappings.answer(input_id, reader.keys(words)):
                return answer == input_.levels[0]
            if input_id == CONSCIOUSNESS and any(map(says_alert, _wordings(words))):
                return True
            # "Loss of consciousness: None" is good news, but "Level of consciousness: None" is not.
            is_a_level = input_id == CONSCIOUSNESS and self._guess(value).named
            denied = input_.kind == "bedside" and any(map(is_a_denial, _wordings(words)))
            return denied and not is_a_level
        if input_id in _SCALES or input_id in SOURCES:
            mildest = {"oxygen_flow": 0, "fio2": AIR_FIO2}.get(input_id, input_.limits[1])
            return bool(read) and all(
                isinstance(each, Measure) and each.low == each.high == mildest for each in read
            )
        number = value.valueQuantity.value if value.valueQuantity else value.valueInteger
        return self._guess(value).of_a_score and number in range(_MOST_POINTS + 1)

    def _is_a_copy(
        self,
        value: Component,
        inputs: frozenset[str],
        time: float,
        at_instant: _ByInstant,
    ) -> bool:
        """EHRs often send one reading under a standard code, and again under their own."""
        if inputs == {MEAN} and all(time in at_instant[each] for each in PRESSURES):
            # A monitor gives the mean beside each blood pressure, and we work it out from that.
            upper, lower = (at_instant[each][time][0].low for each in PRESSURES)
            read = self._as_input[value, MEAN]
            if any(isinstance(each, Measure) and lower <= each.low <= upper for each in read):
                return True
        for input_id in inputs:
            if readings := at_instant[_compared_with(input_id)].get(time):
                read = self._as_input[value, input_id]
                numbers = [each.low for each in read if isinstance(each, Measure)]
                if not numbers or any(
                    isclose(numbers[0], each.low, rel_tol=_ROUNDING)
                    for each in readings[:_MOST_COMPARED]
                ):
                    return True
        return False

    def _could_mislead(self, input_id: str, mapped: Mapping[str, list[Reading]]) -> bool:
        """False for a bare 4 as a GCS where none is charted or assumed: the score is a range."""
        if input_id not in _LIKE_ANY_SCORE:
            return True
        stand_ins, assumption = _LIKE_ANY_SCORE[input_id]
        return any(map(mapped.get, stand_ins)) or assumption in self._reader.policy.assumptions

    def _shown(self, value: Component) -> str | None:
        """Its value, after its name if we could not read that, since a clinician can."""
        sent, name = as_sent(value), self._reader.meaning(_unread_name, value.code)
        return f"{name} {sent}" if name and sent else sent


def _read_as(
    reader: Reader, guessed: Guess, value: Component, input_id: str
) -> list[Measure | Unusable]:
    """What it would be if its code were mapped to this input."""
    leave_the_loop_if_slow()
    mappings = reader.mappings
    input_ = mappings.inputs[input_id]
    if guessed.unnamed:  # An FiO2 of 0.5% is read as a fraction, but here it is something else.
        input_ = replace(input_, fraction=False)
    knows_unit = any(mappings.conversion(input_id, unit) for unit in units_of(value))
    if guessed.unitless and value.valueQuantity and not knows_unit:
        value = replace(value, valueQuantity=replace(value.valueQuantity, unit=None, code=None))
    units = ("Cel", "[degF]") if input_id == "temperature" and guessed.unitless else ("",)
    return [
        found.value
        for unit in units
        for found in read_value(reader, value, Target(input_, "", "", unit=unit))
        if found.input == _compared_with(input_id) and not found.earlier
    ]


def _holds(at_instant: _ByInstant, input_id: str, time: float) -> bool:
    """Whether the set of observations at this instant has the input under a mapped code."""
    if input_id in SOURCES and any(r.high == ROOM_AIR for r in at_instant[SUPPORT].get(time, ())):
        return True
    return any(time in at_instant[each] for each in _SHOWN_BY.get(input_id, (input_id,)))


def _wordings(answer: Concept | None) -> list[str]:
    """Its text and its first displays. Reading one is slow, and they say the same thing."""
    return texts(answer)[:_MOST_WORDINGS]


def _by_time(readings: list[Reading]) -> Mapping[float, list[Reading]]:
    found = defaultdict(list)
    for reading in readings:
        found[reading.time].append(reading)
    return found


def _is_filed_under(observation: Observation, categories: tuple[bytes, ...]) -> bool:
    """Whether it has one of these categories, and is not also said to be a vital sign."""
    own = observation.category
    return bool(own and any(map(own.has, categories)) and not own.has(VITAL_SIGNS_CATEGORY))


def _is_like_a_blood_pressure(part: Part) -> bool:
    """True of "120/80", which has no unit to go by. False of a pain of 3/10, and of a date."""
    try:
        upper, lower = (float(each.value or 0) for each in two_pressures(part) or ())
    except ValueError:
        return False
    return upper > max(lower, _LAST_DAY_OF_A_MONTH) and lower > _LAST_MONTH


def _could_be(reader: Reader, part: Part, input_id: str) -> bool:
    """A pulse that is "regular" or "2+" is no heart rate, and a row with no value is nothing."""
    input_ = reader.chart.inputs[input_id]
    if part.valueBoolean is not None:
        return bool(input_.levels or input_.whole)
    if input_.levels or not (words := _answer_of(part)):
        return has_value(part)
    text = next(iter(texts(words)), "")
    is_a_number = any(map(str.isdigit, text)) and not _PULSE_GRADE.match(text)
    is_an_answer = reader.mappings.answer(input_id, reader.keys(words)) is not None
    is_coded = input_.whole and not part.valueString
    return is_a_number or is_an_answer or is_coded or hides_a_value(words)


def _unread_name(reader: Reader, concept: Concept | None) -> str | None:
    names = written_names(concept)
    return names[0][:_LONGEST_NAME] if names and is_a_bare_local_code(reader, concept) else None


def _compared_with(input_id: str) -> str:
    return "systolic_bp" if input_id == PRESSURE_PANEL else input_id


def _answer_of(part: Part) -> Concept | None:
    return part.valueCodeableConcept or (
        Concept(text=part.valueString) if part.valueString else None
    )
