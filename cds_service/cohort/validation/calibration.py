"""How close predicted risks are to what happened, and whether acting on them would help."""

import numpy as np
from msgspec import Struct
from scipy.special import expit, logit
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import brier_score_loss

from cds_service.cohort.statistics import (
    Flags,
    Floats,
    Interval,
    Rate,
    Z,
    proportion_interval,
    rate,
)

BINS = 10
THRESHOLDS = np.arange(1, 81) / 100
NEAREST_CERTAIN = 1e-4
"""A risk of exactly 0 or 1 has no logit."""


class Bin(Struct, frozen=True):
    mean: float
    observed: Rate


class Calibration(Struct, frozen=True):
    source: str
    """Where the predicted risks come from."""
    stays: int
    """How many were given a risk."""
    events: int
    brier: float
    brier_without_score: float
    """If everyone were given the cohort's own event rate."""
    expected_observed: float
    expected_observed_interval: Interval
    slope: float | None
    slope_interval: Interval | None
    bins: list[Bin]
    net_benefit: dict[str, float]
    """By threshold."""


def calibrate(outcomes: Flags, risks: Floats, source: str, smallest: int = 1) -> Calibration:
    """Both classes must be present."""
    observed = rate(outcomes)
    share, expected = float(outcomes.mean()), float(risks.mean())
    fewest, most = proportion_interval(observed.events, observed.of)
    return Calibration(
        source,
        observed.of,
        observed.events,
        float(brier_score_loss(outcomes, risks)),
        share * (1 - share),
        expected / share,
        (expected / most, expected / fewest),
        *slope(outcomes, risks),
        bins(outcomes, risks, smallest),
        {f"{t:.2f}": net_benefit(outcomes, risks >= t, t) for t in THRESHOLDS},
    )


def log_odds_of(risks: Floats) -> Floats:
    return np.asarray(logit(risks.clip(NEAREST_CERTAIN, 1 - NEAREST_CERTAIN)))


def slope(outcomes: Flags, risks: Floats) -> tuple[float | None, Interval | None]:
    """Of the outcome on the logit of the risk, with Wald's interval. None if it is not finite."""
    x = log_odds_of(risks)
    if x[outcomes].min() >= x[~outcomes].max() or x[outcomes].max() <= x[~outcomes].min():
        return None, None
    model = LogisticRegression(C=np.inf, tol=1e-8, max_iter=1000).fit(x[:, None], outcomes)
    value = float(model.coef_[0, 0])
    fitted = expit(model.intercept_[0] + value * x)
    weights = fitted * (1 - fitted)
    error = float((weights @ (x - np.average(x, weights=weights)) ** 2) ** -0.5)
    return value, (value - Z * error, value + Z * error)


def bins(outcomes: Flags, values: Floats, smallest: int, most: int = BINS) -> list[Bin]:
    """One for each value if there are few, or else tenths. Equal values are never split.

    A bin with fewer stays than `smallest` joins its neighbour.
    """
    edges = np.unique(values)
    if len(edges) > most:
        edges = np.unique(np.quantile(values, np.linspace(0, 1, BINS + 1)[1:]))
    found, after = [], -np.inf
    for edge in edges:
        inside, above = (after < values) & (values <= edge), (values > edge).sum()
        if inside.sum() >= smallest and (above == 0 or above >= smallest):
            found.append(Bin(float(values[inside].mean()), rate(outcomes[inside])))
            after = edge
    return found


def net_benefit(outcomes: Flags, flagged: Flags, threshold: float) -> float:
    """True positives, less false positives weighted by the odds of the threshold, per stay."""
    found, false = (flagged & outcomes).mean(), (flagged & ~outcomes).mean()
    return float(found - false * threshold / (1 - threshold))
