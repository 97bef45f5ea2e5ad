"""Works out every figure of a validation."""

from collections import Counter
from dataclasses import dataclass
from datetime import UTC, datetime
from importlib.metadata import version
from itertools import combinations, compress

import numpy as np
from msgspec.structs import asdict
from sklearn.metrics import average_precision_score, precision_recall_curve, roc_curve

from cds_service.cohort.columns import column_name
from cds_service.cohort.scoring import ResultSummary
from cds_service.cohort.statistics import (
    Flags,
    Floats,
    Z,
    auroc,
    auroc_interval,
    delong,
    pooled_values,
    rate,
)
from cds_service.cohort.validation.calibration import bins, calibrate
from cds_service.cohort.validation.metrics import (
    FORMAT,
    Comparison,
    Curve,
    Discrimination,
    Group,
    Metrics,
    ScoreMetrics,
)
from cds_service.cohort.validation.risks import (
    ESTIMATE,
    figure_name,
    figures,
    rated_tiers,
    settled_tier,
    stated_risks,
)
from cds_service.cohort.validation.sample import UNKNOWN, Request, Sample
from cds_service.cohort.validation.shift import input_shifts
from cds_service.cohort.validation.tiers import tier_edges, tier_rows
from cds_service.cohort.validation.verdict import verdict
from cds_service.scores.definition import Definition

CURVE_POINTS = 200
MOST_POINT_VALUES = 40


def measure(sample: Sample, request: Request) -> Metrics:
    site, outcomes = request.site, np.array(sample.outcomes)
    groups = {
        grouping: {name: np.array(names, dtype=object) == name for name in sorted(set(names))}
        for grouping, names in sample.groups.items()
        if set(names) != {UNKNOWN} and len(names) >= request.smallest_group
    }
    stays = _Stays(outcomes, groups, column_name(request.outcome), request.smallest_group)
    scores, ranked_by = {}, {}
    for done, (score_id, results) in enumerate(sample.results.items()):
        request.progress("Measuring scores", done, len(sample.results))
        score = site.scores[score_id]
        ranked_by[score_id] = values = figures(score.definition, results)
        scores[score_id] = found = stays.score(score.definition, results, values)
        if (fitted := score.definition.fitted) and found.stays:
            bounds = [sample.bounds[score_id][n] for n in np.flatnonzero(~np.isnan(values))]
            found.inputs = input_shifts(score, bounds, site.mappings.inputs)
            unmoved = all(each.here == each.fitted for each in found.inputs.values())
            same_size = (found.stays, found.events) == (fitted.stays, fitted.events)
            found.same_stays = unmoved and (same_size or bool(found.inputs))
    for column, cells in sample.compared.items():
        key = f"{column}_column" if column in scores else column
        ranked_by[key] = np.array(cells, dtype=float)
        scores[key] = stays.column(column, ranked_by[key])
    metrics = Metrics(
        format=FORMAT,
        version=version("cds-service"),
        date=datetime.now(UTC).date().isoformat(),
        site_digest=site.digest,
        data=[path.resolve().name for path in request.cohort.paths],
        outcome=stays.outcome,
        timed=sample.timed,
        smallest_group=request.smallest_group,
        stays=len(outcomes),
        events=int(outcomes.sum()),
        left_out=sample.left_out,
        repeat_stays=sample.repeats,
        groups={
            g: {name: rate(outcomes[rows]) for name, rows in groups[g].items()} for g in groups
        },
        scores=scores,
        comparisons=[],
        problems=request.problems.lines(examples=False),
    )
    for first, second in combinations(dict(metrics.ranked), 2):
        both = ~np.isnan(ranked_by[first] + ranked_by[second])
        if min(outcomes[both].sum(), (~outcomes[both]).sum()) >= 2 and stays.enough(both):
            gap, error, p = delong(outcomes[both], ranked_by[first][both], ranked_by[second][both])
            interval = gap - Z * error, gap + Z * error
            metrics.comparisons.append(Comparison(first, second, int(both.sum()), gap, interval, p))
    metrics.summary = verdict(metrics, {i: site.scores[i].definition for i in sample.results})
    return metrics


@dataclass(frozen=True)
class _Stays:
    """Measures scores against these outcomes. Arrays cover every stay, with NaN for no value."""

    outcomes: Flags
    groups: dict[str, dict[str, Flags]]
    outcome: str
    smallest: int

    def enough(self, rows: Flags) -> bool:
        """Whether figures may be given for these stays alone."""
        return bool(rows.all() or rows.sum() >= self.smallest)

    def score(
        self, definition: Definition, results: list[ResultSummary], values: Floats
    ) -> ScoreMetrics:
        applies = np.array([result.min is not None for result in results])
        incomplete = np.array([each.status == "incomplete" for each in results]) & ~np.isnan(values)
        found = self._ranking(definition.name, figure_name(definition), values, applies)
        found.incomplete = int(incomplete.sum())
        counted = compress(results, incomplete) if found.stays else results
        found.missing = dict(Counter(i for result in counted for i in result.missing).most_common())
        if results[0].status == "not-configured":
            found.not_evaluated = results[0].reason
            return found
        reasons = Counter(result.reason or "" for result in results if result.min is None)
        found.not_applicable = dict(reasons.most_common())
        variants = {
            name: np.array([getattr(result.course, name, None) for result in results], dtype=float)
            for name in ("highest", "mean")
        }
        if found.figure == ESTIMATE:
            variants["lower_bound"] = np.array([result.min for result in results], dtype=float)
        if not found.not_evaluated:
            if found.incomplete:
                variants["complete"] = np.where(incomplete, np.nan, values)
            if definition.tiers:
                variants["tier"] = self._add_tiers(found, definition, results)
            risks = self._add_calibration(found, definition, results)
            found.groups = self._by_group(values, incomplete, risks)
        for name, each in variants.items():
            if self.enough(~np.isnan(each)):
                found.variants[name] = self._discrimination(each)
        return found

    def column(self, name: str, values: Floats) -> ScoreMetrics:
        everyone = np.ones(len(values), dtype=bool)
        found = self._ranking(f"Column “{name}”", "column", values, everyone)
        if not found.not_evaluated:
            found.groups = self._by_group(values, ~everyone, np.full(len(values), np.nan))
        return found

    def _ranking(self, name: str, figure: str, values: Floats, applies: Flags) -> ScoreMetrics:
        known = ~np.isnan(values)
        found = ScoreMetrics(name=name, figure=figure, stays=int(known.sum()), events=0)
        found.no_figure = int((applies & ~known).sum())
        outcomes, values = self.outcomes[known], values[known]
        if not applies.any():
            found.not_evaluated = "it applies to none of the stays"
        elif not known.any():
            found.not_evaluated = "no stay has enough inputs for it"
        elif not self.enough(known):
            found.not_evaluated = f"it has a figure for fewer than {self.smallest} stays"
        elif (events := int(outcomes.sum())) in (0, len(outcomes)):
            found.events = events
            found.not_evaluated = "the stays that it applies to all have the same outcome"
        else:
            found.events, found.auroc = events, auroc(outcomes, values)
            found.auroc_interval = auroc_interval(outcomes, values)
            if values.min() == values.max():
                found.not_evaluated = f"its {figure} is {values[0]:.3g} for every stay"
        if not found.not_evaluated:
            found.average_precision = float(average_precision_score(outcomes, values))
            # A step of a curve gives away the outcomes of the stays that make it.
            steps = pooled_values(values, self.smallest)
            found.roc = _thinned(*roc_curve(outcomes, steps)[:2])
            precision, recall, _ = precision_recall_curve(outcomes, steps)
            found.precision_recall = _thinned(recall[-2::-1], precision[-2::-1])
            found.by_value = bins(outcomes, values, self.smallest, MOST_POINT_VALUES)
        return found

    def _add_tiers(
        self, found: ScoreMetrics, definition: Definition, results: list[ResultSummary]
    ) -> Floats:
        """Returns the number of each stay's lowest possible tier."""
        order = [tier.id for tier in definition.tiers]
        ranks = np.array(
            [np.nan if each.min is None else order.index(rated_tiers(each)[0]) for each in results]
        )
        settled = np.array([settled_tier(definition, result) is not None for result in results])
        found.tiers = tier_rows(definition, self.outcomes, ranks, settled, self.smallest)
        found.edges = tier_edges(found.tiers, self.outcomes, ranks, self.smallest)
        return ranks

    def _add_calibration(
        self, found: ScoreMetrics, definition: Definition, results: list[ResultSummary]
    ) -> Floats:
        """Returns each stay's stated risk."""
        nothing = np.full(len(results), np.nan)
        risks, source = stated_risks(definition, results, self.outcome) or (nothing, "")
        rated = ~np.isnan(risks)
        if self.enough(rated) and 0 < self.outcomes[rated].sum() < rated.sum():
            found.calibration = calibrate(self.outcomes[rated], risks[rated], source, self.smallest)
        return risks

    def _by_group(
        self, values: Floats, incomplete: Flags, risks: Floats
    ) -> dict[str, dict[str, Group]]:
        def group(rows: Flags) -> Group:
            rated = rows & ~np.isnan(risks)
            events = self.outcomes[rated].sum() if self.enough(rated) else 0
            return Group(
                **asdict(self._discrimination(np.where(rows, values, np.nan))),
                incomplete=int(incomplete[rows].sum()),
                expected_observed=float(risks[rated].sum() / events) if events else None,
            )

        known = ~np.isnan(values)
        return {
            grouping: {
                name: group(rows) for name, rows in each.items() if self.enough(rows & known)
            }
            for grouping, each in self.groups.items()
        }

    def _discrimination(self, values: Floats) -> Discrimination:
        known = ~np.isnan(values)
        outcomes, values = self.outcomes[known], values[known]
        found = Discrimination(stays=len(outcomes), events=int(outcomes.sum()))
        if 0 < found.events < found.stays:
            found.auroc = auroc(outcomes, values)
            found.auroc_interval = auroc_interval(outcomes, values)
        return found


def _thinned(x: Floats, y: Floats) -> Curve:
    kept = np.unique(np.linspace(0, len(x) - 1, CURVE_POINTS).round().astype(int))
    return [(round(float(x[n]), 4), round(float(y[n]), 4)) for n in kept]
