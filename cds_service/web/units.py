"""The units in which a calculator's field can be typed."""

from collections.abc import Mapping
from dataclasses import dataclass

from cds_service.chart.phrases import unit_name
from fhir_mappings.inputs import Input

SYSTEMS = {
    "us": {
        "temperature": "[degF]",
        "height": "[in_i]",
        "weight": "[lb_av]",
    },
    "si": {
        "bun": "urea mmol/L",
        "creatinine": "umol/L",
        "bilirubin": "umol/L",
        "glucose": "mmol/L",
        "pao2": "kPa",
        "pf_ratio": "kPa",
    },
}
"""The key of the unit that each system uses for an input, where that is not the canonical one."""


@dataclass(frozen=True)
class Unit:
    label: str
    code: str
    of: Input
    """The field's own input, or one that counts as it, as urea does for BUN."""

    def canonical(self, number: float) -> float:
        return self.of.conversions[self.code].apply(number) if self.code else number


def units_of(input_: Input, inputs: Mapping[str, Input]) -> dict[str, Unit]:
    """By the key that the form sends, the canonical unit first."""
    others = [each for each in inputs.values() if each.counts_as == input_.id]
    # "mg/dL" alone would not say whether it is of BUN or of urea.
    named = f"{input_.name} " if others else ""
    shown = input_.unit if input_.shown is None else input_.shown
    units = {input_.unit: Unit(named + shown, input_.unit, input_)}
    for code in input_.units:
        if code != "1":  # Nobody types a saturation as a fraction.
            units[code] = Unit(named + unit_name(code), code, input_)
    for other in others:
        for code in other.units:
            units[f"{other.id} {code}"] = Unit(f"{other.name} {unit_name(code)}", code, other)
    return units


def system_units(input_: Input) -> dict[str, str]:
    """The key of each system's unit. Empty if the systems agree."""
    keys = {name: units.get(input_.id, input_.unit) for name, units in SYSTEMS.items()}
    return keys if len(set(keys.values())) > 1 else {}
