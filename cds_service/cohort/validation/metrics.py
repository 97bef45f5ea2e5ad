"""The format of metrics.json."""

from msgspec import Struct

from cds_service.cohort.statistics import Interval, Rate
from cds_service.cohort.validation.calibration import Bin, Calibration
from cds_service.scores.definition import InputSummary

FORMAT = 1

Curve = list[tuple[float, float]]


class Discrimination(Struct, kw_only=True):
    stays: int
    events: int
    auroc: float | None = None
    auroc_interval: Interval | None = None


class Group(Discrimination, kw_only=True):
    incomplete: int
    expected_observed: float | None


class TierRow(Struct):
    tier: str
    published: str | None
    observed: Rate | None
    """Of stays whose lower bound is in this tier. None where they are too few to show."""
    settled: Rate | None
    """Of those that could be in no other."""
    pooled: tuple[str, ...] = ()
    """Neighbouring tiers with too few stays to show, whose stays this row counts as well."""


class Edge(Struct):
    """Stays in this tier or a higher one count as positive."""

    tier: str
    sensitivity: Rate
    specificity: Rate
    ppv: Rate
    npv: Rate


class Shift(Struct):
    """One input, in the stays that a model was fitted on and in these."""

    fitted: InputSummary
    here: InputSummary
    differs: bool


class ScoreMetrics(Discrimination, kw_only=True):
    name: str
    figure: str
    """What the AUROC is of: the `estimate`, the `lower bound`, or a `column` of the table."""
    no_figure: int = 0
    """Stays that it applies to, but that have too few inputs for an estimate, or an empty cell."""
    incomplete: int = 0
    missing: dict[str, int] = {}
    not_applicable: dict[str, int] = {}
    not_evaluated: str | None = None
    average_precision: float | None = None
    calibration: Calibration | None = None
    tiers: list[TierRow] = []
    edges: list[Edge] = []
    variants: dict[str, Discrimination] = {}
    groups: dict[str, dict[str, Group]] = {}
    inputs: dict[str, Shift] = {}
    """For a fitted model."""
    same_stays: bool = False
    """These seem to be the very stays that it was fitted on."""
    by_value: list[Bin] = []
    roc: Curve = []
    """False positive rate, and sensitivity."""
    precision_recall: Curve = []
    """Sensitivity, and positive predictive value."""


class Comparison(Struct):
    first: str
    second: str
    stays: int
    difference: float
    interval: Interval
    p: float


class Metrics(Struct):
    format: int
    version: str
    date: str
    site_digest: str
    data: list[str]
    """The names of the files and folders that were read."""
    outcome: str
    timed: bool
    smallest_group: int
    stays: int
    events: int
    left_out: int
    repeat_stays: int
    groups: dict[str, dict[str, Rate]]
    scores: dict[str, ScoreMetrics]
    comparisons: list[Comparison]
    problems: list[str]
    summary: list[str] = []
    """The sentences that open the report."""

    @property
    def ranked(self) -> list[tuple[str, ScoreMetrics]]:
        """The scores that could be evaluated, the highest AUROC first."""
        evaluated = [item for item in self.scores.items() if not item[1].not_evaluated]
        return sorted(evaluated, key=lambda item: -(item[1].auroc or 0))
