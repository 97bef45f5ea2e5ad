"""Which figure a score is judged by, and the risk that it states for a stay.

With inputs missing, a score is a range. A point score is judged by the lower end of that range. A
fitted model also gives an estimate, which fills in or does without what is missing, and is judged
by that. `fit` follows the same rule, so its figures and those of `validate` can be compared.
"""

from collections.abc import Sequence

import numpy as np

from cds_service.cohort.scoring import ResultSummary
from cds_service.cohort.statistics import Floats
from cds_service.scores.bands import Bands
from cds_service.scores.definition import Definition, Rate

ESTIMATE, LOWER_BOUND = "estimate", "lower bound"


def figure_name(definition: Definition) -> str:
    return ESTIMATE if definition.in_percent else LOWER_BOUND


def figures(definition: Definition, results: Sequence[ResultSummary]) -> Floats:
    """NaN for a stay that has none."""
    return np.array(
        [each.estimate if definition.in_percent else each.min for each in results], dtype=float
    )


def rated_tiers(result: ResultSummary) -> tuple[str, ...]:
    """The tiers that the stay could be in. COBALT's are for the highest score of the whole stay."""
    return result.course.tiers if result.course and result.course.tiers else result.tiers


def settled_tier(definition: Definition, result: ResultSummary) -> str | None:
    """The tier, if no missing input could change it and a card would report it."""
    if not definition.highest_of_stay:
        return result.tier
    tiers = rated_tiers(result)
    return tiers[0] if len(tiers) == 1 else None


def stated_risks(
    definition: Definition, results: Sequence[ResultSummary], outcome: str
) -> tuple[Floats, str] | None:
    """Each stay's risk, with NaN where it is given none, and where the risks come from."""
    risks: list[float | None]
    by_tier: dict[str | None, float | None] = {t.id: _risk(t.rate) for t in definition.tiers}
    names = next(
        ([name for name, _ in each.probabilities] for each in results if each.probabilities), None
    )
    if definition.in_percent and not (definition.fitted and definition.fitted.method == "rates"):
        return figures(definition, results) / 100, "the model's estimate"
    if definition.rates and definition.rates.by_score:
        bands = Bands[str | None]({key: key for key in definition.rates.by_score}, None)
        by_band = {key: _risk(rate) for key, rate in definition.rates.by_score.items()}
        reached = (
            bands.over(each.min, each.max or each.min) if each.min is not None else ()
            for each in results
        )
        risks = [
            by_band.get(next(iter(keys)) or "") if len(keys) == 1 else None for keys in reached
        ]
        source = "the rate for each score, where missing inputs could not change it"
    elif definition.fitted:
        risks = [by_tier.get(settled_tier(definition, result)) for result in results]
        source = "the local rate of each tier, where the tier is settled"
    elif names:
        name = _nearest(names, outcome)
        risks = [dict(result.probabilities).get(name, np.nan) / 100 for result in results]
        source = f"the lower bound of the model's probability of {name}"
    elif by_tier and None not in by_tier.values():
        risks = [None if each.min is None else by_tier[rated_tiers(each)[0]] for each in results]
        source = "the published rate of the tier that the lower bound is in"
    else:
        return None
    return np.array(risks, dtype=float), source


def _risk(rate: Rate | None) -> float | None:
    """A span, such as 5-25%, is no prediction."""
    return None if rate is None or rate.percent is None else rate.percent / 100


def _nearest(names: list[str], outcome: str) -> str:
    """CoVA gives three probabilities. The outcome's name picks one, or else the first does."""
    words = outcome.replace("died", "death").replace("mortality", "death").split("_")
    return next((name for name in names if name.split()[0] in words), names[0])
