import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.cohort.running_commands import need_analytics

need_analytics()

import numpy as np  # noqa: E402
from scipy import stats  # noqa: E402
from sklearn.metrics import roc_auc_score  # noqa: E402

from cds_service.cohort.statistics import (  # noqa: E402
    auroc,
    auroc_interval,
    delong,
    pooled_values,
    proportion_interval,
)
from cds_service.cohort.validation.calibration import calibrate, net_benefit, slope  # noqa: E402


@given(st.lists(st.tuples(st.booleans(), st.integers(0, 6)), max_size=40))
def test_delongs_difference_from_a_constant_is_the_auroc_less_a_half(pairs):
    outcomes, scores = zip((True, 3), (True, 1), (False, 2), (False, 3), *pairs, strict=True)
    difference = delong(outcomes, scores, [0] * len(scores))[0]
    assert difference == pytest.approx(auroc(outcomes, scores) - 0.5)


def test_wilsons_interval_by_hand():
    # (10 + 1.92 -+ 1.96 * sqrt(9 + 0.96)) / 103.84
    assert proportion_interval(10, 100) == pytest.approx((0.0552, 0.1744), abs=1e-4)


@pytest.mark.parametrize(
    ("outcomes", "scores"),
    [([1, 0, 0], [2, 1, 3]), ([1, 1, 0, 0], [4, 3, 2, 1]), ([1, 1, 0, 0], [1, 1, 1, 1])],
)
def test_an_auroc_with_no_variation_claims_no_interval(outcomes, scores):
    assert auroc_interval(outcomes, scores) is None


@pytest.mark.parametrize("digits", [0, 6])
def test_the_aurocs_interval_agrees_with_scipys_bootstrap(digits):
    random = np.random.default_rng(1)
    events, others = random.normal(1, 1, 80).round(digits), random.normal(0, 1, 200).round(digits)

    def area(a, b, axis):
        return stats.mannwhitneyu(a, b, axis=axis).statistic / 80 / 200

    expected = stats.bootstrap((events, others), area, n_resamples=1500, method="percentile", rng=1)
    found = auroc_interval([1] * 80 + [0] * 200, [*events, *others])
    assert found == pytest.approx(tuple(expected.confidence_interval), abs=0.01)


def test_delong_by_hand():
    # Placements of the events: (1, 1, 1/2) and (1, 1/2, 1/2); of the others: (1, 2/3) and (1, 1/3).
    # Their differences have variances 1/12 and 1/18, so the variance is 1/36 + 1/36.
    difference, error, p = delong([1, 1, 1, 0, 0], [5, 4, 2, 1, 3], [5, 3, 2, 1, 4])
    assert (difference, error**2) == pytest.approx((1 / 6, 1 / 18))
    assert p == pytest.approx(2 * stats.norm.sf(0.5**0.5))
    assert delong([1, 1, 0, 0], [4, 2, 3, 1], [8, 4, 6, 2]) == (0, 0, 1)


def test_delongs_variance_is_the_jackknifes_of_scikit_learns_auroc():
    random = np.random.default_rng(2)
    outcomes = np.arange(40) < 15
    first, second = (random.normal(outcomes * shift).round() for shift in (1.5, 0.5))
    without = np.array(
        [
            roc_auc_score(outcomes[kept], first[kept]) - roc_auc_score(outcomes[kept], second[kept])
            for kept in ~np.eye(40, dtype=bool)
        ]
    )
    variance = sum((len(each) - 1) * each.var() for each in (without[:15], without[15:]))
    assert delong(outcomes, first, second)[1] ** 2 == pytest.approx(variance)


def test_calibration_by_hand():
    # 10 of 100 at a predicted 20%, and 50 of 100 at 80%.
    outcomes = np.r_[np.arange(100) < 10, np.arange(100) < 50]
    risks = np.repeat([0.2, 0.8], 100)
    found = calibrate(outcomes, risks, "")
    assert found.brier == pytest.approx((10 * 0.64 + 90 * 0.04 + 50 * 0.04 + 50 * 0.64) / 200)
    assert found.expected_observed == pytest.approx(100 / 60)
    # With two risks, the slope is the log odds ratio over their gap, and its error is Woolf's.
    value, error = np.log(9) / np.log(16), np.sqrt(1 / 10 + 1 / 90 + 2 / 50) / np.log(16)
    assert found.slope == pytest.approx(value, abs=1e-4)
    assert found.slope_interval == pytest.approx(value + 1.96 * error * np.r_[-1, 1], abs=1e-3)
    assert [each.observed.value for each in found.bins] == [0.1, 0.5]
    assert net_benefit(outcomes, risks >= 0.25, 0.25) == pytest.approx(50 / 200 - 50 / 200 / 3)


@pytest.mark.parametrize("risks", [[0.3] * 4, [0.1, 0.2, 0.2, 0.9]])
def test_no_slope_is_given_where_none_is_finite(risks):
    assert slope(np.array([False, False, True, True]), np.array(risks)) == (None, None)


@given(st.lists(st.integers(0, 20), min_size=5, max_size=60))
def test_pooled_values_keep_their_order_in_pools_that_are_large_enough(values):
    pools = pooled_values(sorted(values), 5).tolist()
    assert pools == sorted(pools)
    assert min(map(pools.count, pools)) >= 5
    assert len(set(zip(sorted(values), pools, strict=True))) == len(set(values))
