"""How well a score tells stays with an outcome from stays without, and how sure we can be.

These are thin functions over scikit-learn and SciPy. Only DeLong's method is written out, since
neither library has it. Every interval is a 95% interval.
"""

from math import sqrt

import numpy as np
from msgspec import Struct
from numpy.typing import ArrayLike, NDArray
from scipy import special, stats
from sklearn.metrics import roc_auc_score

Floats = NDArray[np.float64]
Flags = NDArray[np.bool_]
Interval = tuple[float, float]
Z = float(stats.norm.ppf(0.975))
SEED = 0


class Rate(Struct, frozen=True):
    events: int
    of: int
    value: float | None
    interval: Interval | None


def rate(flags: Flags) -> Rate:
    """The share of the flags that are set."""
    events, total = int(flags.sum()), len(flags)
    if not total:
        return Rate(0, 0, None, None)
    return Rate(events, total, events / total, proportion_interval(events, total))


def proportion_interval(events: int, total: int) -> Interval:
    """Wilson's interval, as fractions."""
    if not total:
        return 0.0, 1.0
    low, high = stats.binomtest(events, total).proportion_ci(method="wilson")
    return float(low), float(high)


def pooled_values(values: ArrayLike, smallest: int) -> NDArray[np.intp]:
    """Numbers the values in rising order, such that at least `smallest` share each number.

    Equal values are never split. With `smallest` 2, the values 1, 1, 5, 7, 9 give 0, 0, 1, 1, 1.
    """
    _, place, counts = np.unique(values, return_inverse=True, return_counts=True)
    numbers, number, size, left = [], 0, 0, counts.sum()
    for count in counts:
        numbers.append(number)
        size, left = size + count, left - count
        if min(size, left) >= smallest:
            number, size = number + 1, 0
    return np.array(numbers, dtype=np.intp)[place]


def auroc(outcomes: ArrayLike, scores: ArrayLike) -> float:
    """Ties count half. Both classes must be present."""
    return float(roc_auc_score(outcomes, scores))


def auroc_interval(outcomes: ArrayLike, scores: ArrayLike) -> Interval | None:
    """From DeLong's variance, on the logit scale so that it stays between 0 and 1.

    None where the data show no variation to judge by: a class has one stay, every stay has the
    same score, or the score separates the classes perfectly.
    """
    placements = _placements(outcomes, scores)
    if min(map(len, placements)) < 2 or not (error := _standard_error(*placements)):
        return None
    area = placements[0].mean()
    half = Z * error / (area * (1 - area))
    low, high = special.expit(special.logit(area) + np.array([-half, half]))
    return float(low), float(high)


def delong(outcomes: ArrayLike, first: ArrayLike, second: ArrayLike) -> tuple[float, float, float]:
    """The first AUROC less the second on the same stays, its standard error, and the p value.

    Needs two stays of each class.
    """
    pairs = zip(_placements(outcomes, first), _placements(outcomes, second), strict=True)
    with_outcome, without = (a - b for a, b in pairs)
    difference, error = float(with_outcome.mean()), _standard_error(with_outcome, without)
    p = 2 * stats.norm.sf(abs(difference) / error) if error else difference == 0
    return difference, error, float(p)


def _placements(outcomes: ArrayLike, scores: ArrayLike) -> tuple[Floats, Floats]:
    """For each stay, the share of the other class that the score puts on the right side of it.

    The stays with the outcome come first. The mean of either array is the AUROC.
    """
    happened, values = np.asarray(outcomes, dtype=bool), np.asarray(scores, dtype=float)
    ranks = stats.rankdata(values)
    events, others = (ranks[own] - stats.rankdata(values[own]) for own in (happened, ~happened))
    return events / len(others), 1 - others / len(events)


def _standard_error(with_outcome: Floats, without: Floats) -> float:
    return sqrt(sum(each.var(ddof=1) / len(each) for each in (with_outcome, without)))
