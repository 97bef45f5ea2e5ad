"""The events in each tier of a score, and what alerting from each tier upward would catch.

`ranks` holds the number of the tier that each stay's lower bound is in, or NaN.
"""

import numpy as np

from cds_service.cohort.statistics import Flags, Floats, Rate, pooled_values, rate
from cds_service.cohort.validation.metrics import Edge, TierRow
from cds_service.scores.definition import Definition


def tier_rows(
    definition: Definition, outcomes: Flags, ranks: Floats, settled: Flags, smallest: int
) -> list[TierRow]:
    """A small tier is counted with a neighbour. If it were only hidden, subtracting the other
    tiers from the total would give it away."""

    def shown(rows: Flags) -> Rate | None:
        return None if 0 < rows.sum() < smallest else rate(outcomes[rows])

    tiers, counted_under = definition.tiers, _pooled(ranks, smallest)
    rows = []
    for rank, tier in enumerate(tiers):
        row = TierRow(tier.id, str(tier.rate) if tier.rate else None, None, None)
        if counted_under.get(rank, rank) == rank:
            others = [each for each, under in counted_under.items() if under == rank != each]
            inside = np.isin(ranks, [rank, *others])
            row.observed = shown(inside)
            if not 0 < (inside & ~settled).sum() < smallest:  # Subtraction would give those away.
                row.settled = shown(inside & settled)
            row.pooled = tuple(tiers[each].id for each in others)
        rows.append(row)
    return rows


def tier_edges(rows: list[TierRow], outcomes: Flags, ranks: Floats, smallest: int) -> list[Edge]:
    """An edge between two tiers that are pooled is left out, as it would set a few stays apart."""
    outcomes, ranks = outcomes[~np.isnan(ranks)], ranks[~np.isnan(ranks)]
    counted_under, edges = _pooled(ranks, smallest), []
    for rank, row in enumerate(rows[1:], 1):
        below = {under for each, under in counted_under.items() if each < rank}
        if below.isdisjoint(under for each, under in counted_under.items() if each >= rank):
            positive = ranks >= rank
            sensitivity, specificity = rate(positive[outcomes]), rate(~positive[~outcomes])
            ppv, npv = rate(outcomes[positive]), rate(~outcomes[~positive])
            edges.append(Edge(row.tier, sensitivity, specificity, ppv, npv))
    return edges


def _pooled(ranks: Floats, smallest: int) -> dict[int, int]:
    """For each tier that has stays, the tier that they are shown under: the largest of its pool."""
    known = ranks[~np.isnan(ranks)].astype(int)
    pools, counted_under = pooled_values(known, smallest), dict[int, int]()
    for pool in np.unique(pools):
        sizes = np.bincount(known[pools == pool])
        counted_under |= dict.fromkeys(np.flatnonzero(sizes).tolist(), int(sizes.argmax()))
    return counted_under
