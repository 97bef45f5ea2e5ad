"""What a score lacks, and what that could change. Bedside observations are asked for in words."""

from math import ceil

from cds_service.assessment.alerts import can_still_be_charted
from cds_service.assessment.model import Assessment
from cds_service.cards.words import risk
from cds_service.chart.from_fhir.conditions import UNCLASSIFIED
from cds_service.chart.model import Rejection
from cds_service.chart.phrases import duration, listing, number
from cds_service.scores.definition import PointTable, TreeModel
from cds_service.scores.result import Result

NAMED = 5
_WORST_CASE = {"gcs": "if newly confused", "oxygen_support": "if on oxygen"}


def missing_wordings(result: Result, assessment: Assessment) -> list[str]:
    """Ways to say what a score lacks, the fullest first. There are none if it lacks nothing."""
    course, inputs = result.course, assessment.inputs
    missing = list(course.wanted if course and course.wanted else result.missing)
    # What we failed to read may well have been charted, and the card says so elsewhere.
    unread = {i for value in result.values if value.unread for i in value.missing}
    unread |= {"diagnoses"} if open_diagnosis(result) else set()
    missing = [input_id for input_id in missing if input_id not in unread]
    if not missing:
        return []
    names = [inputs[input_id].name for input_id in missing]
    lists = [listing(names)] if len(names) <= NAMED else []
    lists += [f"{', '.join(names[:n])} and {len(names) - n} more" for n in (3, 1) if n < len(names)]
    could = _could_be(result, missing)
    if not can_still_be_charted(result, assessment.at - assessment.arrival):
        when = "earlier in the stay" if course else "the first day"
        return [f"No {text} from {when}{could}." for text in lists]
    stale = [value.stale.time for value in result.values if value.stale]
    old = f" (last charted {duration(assessment.at - max(stale))} ago)" if stale else ""
    at_bedside = all(inputs[input_id].kind == "bedside" for input_id in missing)
    ask = "Please chart" if at_bedside else "Missing"
    return [f"{ask} {lists[0]}{old}{could}.", *(f"{ask} {text}{could}." for text in lists)]


def open_diagnosis(result: Result) -> Rejection | None:
    """A diagnosis on the chart that keeps this result's range open."""
    named = (gap for _, gap in result.widening_gaps if gap.undecided or gap.reason == UNCLASSIFIED)
    return next(named, None) if "diagnoses" in result.missing else None


def _could_be(result: Result, missing: list[str]) -> str:
    """Such as ": 6 if newly confused"."""
    definition = result.definition
    if definition.in_percent:
        estimate = ""
        if result.estimate is not None:
            how = (
                "without them"
                if isinstance(definition.model, TreeModel)
                else "with medians imputed"
            )
            estimate = f"{risk(result.estimate, result.estimate)} {how}, but "
        return f": {estimate}could be {risk(result.max, result.max)}"
    if result.step and result.unsettled:  # The next step counts afresh, so give its tier.
        return f": could be {result.tiers[-1]}"
    if not isinstance(definition.model, PointTable):
        most = ceil(round(result.max, 1))  # As the summary rounds the top of a range.
        return f": could be {number(most)}" if result.max - result.min >= 1 else ""
    if len(missing) == 1 and missing[0] in _WORST_CASE and not definition.on_admission:
        return f": {number(result.max)} {_WORST_CASE[missing[0]]}"
    return f": could be {number(result.max)}"
