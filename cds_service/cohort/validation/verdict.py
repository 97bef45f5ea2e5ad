"""The sentences that open a report: which score did best, and whether its risks can be trusted."""

from collections import defaultdict
from collections.abc import Iterator, Mapping

from cds_service.chart.phrases import listing
from cds_service.cohort.outcomes import TOO_LATE
from cds_service.cohort.validation.calibration import Calibration
from cds_service.cohort.validation.metrics import Metrics, ScoreMetrics
from cds_service.cohort.validation.risks import LOWER_BOUND
from cds_service.scores.definition import Definition

FEW_EVENTS = 100
"""With fewer events, figures are imprecise. This and the next two numbers are our choices."""
NEAR_ENOUGH = 0.15
"""How far from 1 a calibration slope, or a ratio of expected to observed events, may be."""
SIGNIFICANT = 0.05
MATCH, TOO_LOW = "match what happened", "are too low"


def verdict(metrics: Metrics, definitions: Mapping[str, Definition]) -> list[str]:
    # A score with local rates ranks stays just as its original does, and takes its place on cards.
    replaced = {
        d.fitted.of for d in definitions.values() if d.fitted and d.fitted.method == "rates"
    }
    every = [each for each in metrics.ranked if each[0] not in replaced]
    # A score that applies to a few stays may have had the easy ones.
    ranked = [each for each in every if 2 * each[1].stays >= metrics.stays]
    if not (ranked := ranked or every):
        return ["No score could be evaluated on these data."]
    (best_id, best), *_ = ranked
    sentences = list(_best(metrics, ranked, highest=every[0][0] == best_id))
    sentences += _cautions(best, definitions.get(best_id))
    faults = defaultdict(list)
    for score_id, score in every:
        found = score.calibration and calibration_verdict(score.calibration)
        if found and score is not best and not score.same_stays:
            if found == TOO_LOW and score.incomplete and not definitions[score_id].fitted:
                found += ", which their missing inputs may explain"
            faults[found].append(score.name)
    if faults:
        clauses = (f"those of {listing(names)} {found}" for found, names in faults.items())
        sentences.append(f"Of the other scores' risks, {'; '.join(clauses)}.")
    for _, score in metrics.ranked:
        if score.figure == "column" and (score.auroc_interval or (0, 1))[1] < 0.5:
            sentences.append(
                f"{score.name} falls as risk rises. To compare it fairly, reverse its sign."
            )
    return sentences


def calibration_verdict(calibration: Calibration) -> str | None:
    """What to say of a score's risks. None if there are too few stays to say."""
    low, high = calibration.expected_observed_interval
    level = abs(calibration.expected_observed - 1) <= NEAR_ENOUGH
    if not level and not low <= 1 <= high:
        return TOO_LOW if high < 1 else "are too high"
    if calibration.slope is None or calibration.slope_interval is None:
        return None
    low, high = calibration.slope_interval
    spread = abs(calibration.slope - 1) <= NEAR_ENOUGH
    if not spread and not low <= 1 <= high:
        return "are too extreme" if high < 1 else "are too close to the average"
    fewest = min(calibration.events, calibration.stays - calibration.events)
    return MATCH if level and spread and fewest >= FEW_EVENTS else None


def _best(metrics: Metrics, ranked: list[tuple[str, ScoreMetrics]], highest: bool) -> Iterator[str]:
    (best_id, best), others = ranked[0], dict(ranked[1:])
    low, high = best.auroc_interval or (None, None)
    figure = f"AUROC {best.auroc:.2f}" + (f" ({low:.2f} to {high:.2f})" if low and high else "")
    if low is not None and low <= 0.5:
        yield f"No score did clearly better than chance. The highest was {best.name}: {figure}."
        return
    widely = " of the scores that cover most stays" * (not highest)
    yield f"{best.name} did best{widely} at telling which stays had the outcome: {figure}."
    if best.same_stays:
        return
    pairs = [c for c in metrics.comparisons if c.first == best_id and c.second in others]
    if close := [others[c.second].name for c in pairs if c.p >= SIGNIFICANT or c.difference <= 0]:
        yield f"These data cannot show that it is better than {listing(close)}."
    elif pairs:
        yield f"It was clearly better than the next, {others[pairs[0].second].name}."


def _cautions(best: ScoreMetrics, definition: Definition | None) -> Iterator[str]:
    fitted, calibration = definition and definition.fitted, best.calibration
    if late := best.not_applicable.get(TOO_LATE):
        yield f"That leaves out {late:,} stays whose outcome came before this score is taken."
    if fitted and fitted.demonstration:
        yield "It is a demonstration, fitted on synthetic stays, and is not for care."
    if best.same_stays and fitted:
        yield (
            "It seems to have been fitted on these same stays, which flatters it, so this report "
            f"cannot say whether to trust its risks. When fitted, its AUROC was {fitted.auroc:.2f}."
        )
    elif calibration is None:
        yield "It states no risk in percent, so there is none to check."
    else:
        expected = round(calibration.expected_observed * calibration.events)
        counts = f"It expected {expected:,} events, and there were {calibration.events:,}."
        if (found := calibration_verdict(calibration)) is None:
            yield f"These data cannot settle whether its risks can be trusted. {counts}"
        else:
            trusted = "can be trusted here" if found == MATCH else "should not be trusted here"
            yield f"Its risks {found}, so they {trusted}. {counts}"
    if best.figure == LOWER_BOUND and best.incomplete:
        yield (
            f"It lacked inputs in {best.incomplete:,} of {best.stays:,} stays, and is judged at "
            "its lower bound there."
        )
