"""What a score can ask for: each input's unit, limits and answers."""

from typing import Literal

from msgspec import Struct

Kind = Literal[
    "patient", "diagnosis", "encounter", "bedside", "lab", "body", "test", "report", "drug"
]


class Conversion(Struct, frozen=True):
    """From some unit to an input's canonical one."""

    factor: float
    offset: float = 0.0

    def apply(self, value: float) -> float:
        return without_noise((value + self.offset) * self.factor)

    def invert(self, value: float) -> float:
        return without_noise(value / self.factor - self.offset)


class Input(Struct, frozen=True, eq=False, forbid_unknown_fields=True):
    """One entry of data/inputs.yaml, whose heading explains the fields."""

    id: str
    name: str
    kind: Kind
    unit: str = ""
    shown: str | None = None
    units: dict[str, float | Conversion] = {}
    bare: bool = False
    fraction: bool = False
    whole: bool = False
    possible: tuple[float, float] | None = None
    worse: Literal["low", "high"] = "high"
    levels: tuple[str, ...] = ()
    ranges: dict[str, tuple[float, float]] = {}
    counts_as: str | None = None
    keeps_all: bool = False
    container: bool = False
    derived: bool = False

    @property
    def limits(self) -> tuple[float, float]:
        return self.possible or (0, len(self.levels) - 1)

    @property
    def conversions(self) -> dict[str, Conversion]:
        """By UCUM code, the canonical unit first."""
        factors = ({self.unit: 1.0} if self.unit else {}) | self.units
        return {
            unit: factor if isinstance(factor, Conversion) else Conversion(factor)
            for unit, factor in factors.items()
        }

    def bounds(self, answer: str) -> tuple[float, float]:
        """The lowest and highest value that an answer stands for. Raises ValueError."""
        if answer in self.ranges:
            return self.ranges[answer]
        value = self.levels.index(answer) if self.levels else float(answer)
        return value, value


_NO_FRACTIONS = 1.5 * 2.0**52
"""A float this large has no room for a fraction, so adding it rounds to a whole number."""


def without_noise(value: float) -> float:
    """So that 100.4 °F is 38 °C, not 38.00000000000001, when it meets a threshold."""
    # The same as round(value, 6), which takes many times as long.
    return (value * 1e6 + _NO_FRACTIONS - _NO_FRACTIONS) / 1e6 if -1e9 < value < 1e9 else value
