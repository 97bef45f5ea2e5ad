"""Values that are possible, but are more often a slip of the unit than true.

A creatinine of 75 is possible in mg/dL, but nearly always it is 75 µmol/L. Where people type
numbers, in a calculator or a table, such a value counts as unknown until they confirm its unit.
"""

from fhir_mappings.inputs import Input

PLAUSIBLE = {
    "creatinine": (0.2, 20),
    "bilirubin": (0.1, 30),
    "bun": (3, 200),
    "glucose": (30, 900),
    "pao2": (25, 700),
    "pf_ratio": (60, 750),
    "height": (100, 230),
    "lymphocytes": (0.01, 100),
    "ast": (2, 20_000),
    "alt": (2, 20_000),
    "ldh": (30, 20_000),
    "troponin_i": (0.5, 500_000),
}
"""In canonical units. These limits are ours, and are no clinical thresholds."""


def is_plausible(input_: Input, value: float) -> bool:
    low, high = PLAUSIBLE.get(input_.id, input_.limits)
    return low <= value <= high
