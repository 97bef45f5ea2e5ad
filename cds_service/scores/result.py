"""What running a score gives: a `Result`, or a `NotScored` that says why there is none."""

from collections.abc import Callable
from typing import Literal

from msgspec import Struct

from cds_service.chart.model import Bounds, Rejection
from cds_service.chart.value import Value, Window
from cds_service.scores.definition import Definition, Indicator, Unfitted


def percent(probability: float) -> float:
    return round(100 * probability, 2)


class Line(Struct, frozen=True, gc=False):
    """One item of a score: the values behind it, and the least and most that it adds."""

    name: str | None
    values: tuple[Value, ...]
    low: float
    high: float
    window: Window

    @property
    def missing(self) -> list[str]:
        return [i for value in self.values for i in value.missing] if self.low < self.high else []


class Course(Struct, frozen=True):
    """A score through the stay, beside its highest."""

    admission: Bounds
    current: Bounds
    mean: Bounds
    """Weighted by time."""
    peak: float
    """When the highest was last reached."""
    wanted: tuple[str, ...]
    """The missing inputs that could still be measured."""


class Result(Struct, frozen=True):
    """A score over every value that its missing inputs could take."""

    definition: Definition
    min: float
    max: float
    top: float
    """The highest score that anyone could get."""
    tiers: tuple[str, ...]
    """Each tier that the range allows, mildest first. `tier` is the one that may be reported."""
    lines: tuple[Line, ...]
    step: int | None = None
    probabilities: dict[str, Bounds] = {}
    """In percent."""
    estimate: float | None = None
    """The figure of a model that can do without some inputs. It never decides the tier."""
    effects: Callable[[], list[float]] | None = None
    """How far each line moves the estimate from a typical patient's, in log odds. This is slow
    for boosted trees, so it is worked out only when asked for."""
    lacking: tuple[str, ...] | None = None
    """The missing inputs, where the lines do not show them."""
    course: Course | None = None
    spo2_scale: int | None = None
    """1 or 2, for a score that has two scales."""
    other_scale: Bounds | None = None
    """The total on the other scale, while the team has not chosen between them."""
    caveat: str | None = None
    """Why calling this result low would mislead. The assessment sets it."""

    @property
    def status(self) -> Literal["scored", "incomplete"]:
        return "scored" if self.min == self.max else "incomplete"

    @property
    def tier(self) -> str | None:
        return self.tiers[0] if len(self.tiers) == 1 and not self.withheld else None

    @property
    def raised(self) -> bool:
        """Whatever the missing inputs are, it is above its lowest tier."""
        return bool(self.tiers) and self.tiers[0] != self.definition.tiers[0].id

    @property
    def unsettled(self) -> bool:
        return len(self.tiers) > 1

    @property
    def withheld(self) -> bool:
        """The points give the lowest tier, but it is not reported."""
        return self.caveat is not None and len(self.tiers) == 1 and not self.raised

    @property
    def indicator(self) -> Indicator:
        """The card urgency of the lowest tier that the range allows."""
        return self.definition.indicator(self.tiers[0]) if self.tiers else "info"

    @property
    def missing(self) -> list[str]:
        if self.lacking is not None:
            return list(self.lacking)
        return list(dict.fromkeys(i for line in self.lines for i in line.missing))

    @property
    def values(self) -> list[Value]:
        return [value for line in self.lines for value in line.values]

    @property
    def widening_gaps(self) -> list[tuple[str, Rejection]]:
        """Each unusable entry that keeps the range open, with the input that it might have been."""
        widened = (line for line in self.lines if line.low < line.high or self.lacking)
        return [(value.input, value.gap) for line in widened for value in line.values if value.gap]


class NotScored(Struct, frozen=True):
    definition: Definition
    reason: str
    """Why the score does not apply, or how to configure it."""
    expected: bool = False
    """A clinician would look for this score, so its card says why it is absent."""

    @property
    def status(self) -> Literal["not-applicable", "not-configured"]:
        unfitted = isinstance(self.definition.model, Unfitted)
        return "not-configured" if unfitted else "not-applicable"
