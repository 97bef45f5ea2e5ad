"""How an input that is worked out from others describes itself, and the list of all of them."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from functools import cache
from importlib import import_module
from pkgutil import iter_modules
from typing import TYPE_CHECKING

from cds_service.chart import inputs
from cds_service.chart.model import HOUR, Reading, by_time
from cds_service.chart.value import Value, Window
from cds_service.pacing import paced
from fhir_mappings.builtin import load_mappings
from fhir_mappings.inputs import Input
from fhir_mappings.mappings import Mappings

if TYPE_CHECKING:
    from cds_service.chart.snapshot import Snapshot

Formula = Callable[["Snapshot", float, float], Iterable[Reading]]
"""Gives the readings between a start and an end."""
Summary = Callable[["Snapshot", Input, Window], tuple[Value, ...]]
"""Gives the value of a whole window, or no value if the input should be left out of a score."""


@dataclass(frozen=True)
class Derived:
    """One derived input. It has either a `formula` or a `summary`."""

    input: Input | str
    """Its name, unit and limits. An input that can also be charted gives only its id here,
    because fhir_mappings/data/inputs.yaml describes it."""
    needs: tuple[str, ...] = ()
    """The inputs that it is worked out from. The FHIR searches follow from these."""
    formula: Formula | None = None
    summary: Summary | None = None
    ask_for: tuple[str, ...] = ()
    """What a card names as missing. By default that is the input itself."""
    typed_as: tuple[str, ...] = ()
    """The fields of a calculator. By default that is the input itself."""
    shown_as_charted: bool = False
    """Cards show the reading behind it, such as "GCS 14" in place of "mentation altered"."""
    on_room_air: Callable[[Reading], float] | None = None
    """What an open reading comes to if the site assumes that no oxygen charted means room air."""
    settled: Callable[["Snapshot", float, float], float | None] | None = None
    """What a missing input must be between a start and an end, if other facts decide that."""

    @property
    def id(self) -> str:
        return self.input if isinstance(self.input, str) else self.input.id


@cache
def derived_inputs() -> dict[str, Derived]:
    """By id: everything that a file in chart/inputs/ lists under `DERIVED`."""
    modules = (import_module(f"{inputs.__name__}.{m.name}") for m in iter_modules(inputs.__path__))
    return {each.id: each for module in modules for each in module.DERIVED}


def builtin_mappings() -> Mappings:
    """The built-in code tables, with the derived inputs beside those that are charted."""
    declared = (each.input for each in derived_inputs().values())
    return load_mappings([input_ for input_ in declared if isinstance(input_, Input)])


def series(snapshot: "Snapshot", input_id: str, start: float, end: float) -> list[Reading]:
    """Charted and derived readings, oldest first. At one instant the charted one wins."""
    charted = snapshot.chart.between(input_id, start, end)
    derived = derived_inputs().get(input_id)
    if derived is None or derived.formula is None:
        return charted
    found = snapshot.worked_out.get((input_id, start, end))
    if found is None:
        found = list(paced(derived.formula(snapshot, start, end)))
        if found and charted:
            taken = set(map(by_time, charted))
            found = [reading for reading in found if reading.time not in taken]
        found = sorted(charted + found, key=by_time) if found else charted
        snapshot.worked_out[input_id, start, end] = found
    return found


def backwards(snapshot: "Snapshot", input_id: str, start: float, end: float) -> Iterator[Reading]:
    """The same readings, newest first. A caller that stops within the hour pays for no more."""
    recent = max(start, end - HOUR)
    yield from reversed(series(snapshot, input_id, recent, end))
    if recent > start:
        yield from (r for r in reversed(series(snapshot, input_id, start, end)) if r.time < recent)


def from_parts(input_id: str, low: float, high: float, *parts: Reading) -> Reading:
    """A derived reading, with the time and source of its first part."""
    first = parts[0]
    return Reading(input_id, first.time, low, high, first.source, None, parts)
