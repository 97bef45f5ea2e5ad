"""The form of `replay`'s metrics.json. The report shows these figures and no others."""

from msgspec import Struct

from cds_service.cohort.statistics import Interval, Rate


class Burden(Struct, kw_only=True):
    """Some new alerts, over some patient-days."""

    alerts: int
    per_100_patient_days: float | None
    interval: Interval | None
    stays_alerted: Rate


class Group(Struct, kw_only=True):
    """The alerts of one unit, sex or age over its own days, or of one finding or score over all."""

    name: str
    stays: int
    patient_days: float
    by_indicator: dict[str, Burden]
    """For each indicator, for `warning_or_critical`, and for `any`."""


class Breakdown(Struct):
    groups: dict[str, Group] = {}
    hidden: int = 0
    """How many groups are left out, because they hold too few stays."""


class LeadTime(Struct):
    median: float
    interval: Interval | None
    quartiles: Interval


class Detection(Struct, kw_only=True):
    """How well the alerts of one level warned of one outcome."""

    sensitivity: Rate
    positive_predictive_value: Rate
    number_needed_to_evaluate: float | None
    number_needed_interval: Interval | None
    lead_hours: LeadTime | None


class Outcome(Struct, kw_only=True):
    stays: int | None
    """Those in which it counts. None if there are some, but too few to show."""
    not_watched: int | None
    """Further stays, in which it came on arrival or after a day of intensive or comfort care."""
    by_level: dict[str, Detection] = {}


class MissingInput(Struct):
    name: str
    result_sets: int


class Unsettled(Struct, kw_only=True):
    name: str
    result_sets: int
    """Those at which the score applied."""
    unsettled: int
    missing: dict[str, MissingInput]
    """The commonest first."""


class Summary(Struct, kw_only=True):
    """The figures by which two ways to set up a site are compared."""

    by_indicator: dict[str, Burden]
    share_with_unsettled_tier: float | None
    outcomes: dict[str, Outcome]


class Assumption(Struct):
    meaning: str
    made: bool
    """Whether the site, as it is configured, makes this assumption."""
    if_switched: Summary


class Metrics(Summary, kw_only=True):
    """Of one site folder."""

    format_version: int = 1
    site: str
    digest: str
    smallest_group: int
    stays: int
    open_stays: int
    stays_without_vital_signs: int
    stays_not_assessed: int
    patient_days: float
    result_sets: int
    alerts_per_100_patient_days: dict[str, float | None]
    """New alerts, by indicator."""
    with_repeats_per_100_patient_days: dict[str, float | None]
    """Sets of results, by the indicator of their most urgent card."""
    by: dict[str, Breakdown]
    unsettled: dict[str, Unsettled]
    assumptions: dict[str, Assumption]
    problems: list[str]
    comparison: "Comparison | None" = None


class Change(Struct):
    """Stays that only one of two sites has. None if there are some, but too few to show."""

    only_first: int | None
    only_second: int | None


class Comparison(Struct):
    second: Metrics
    stays_alerted: dict[str, Change]
    """By level."""
    outcomes_warned_of: dict[str, Change]
