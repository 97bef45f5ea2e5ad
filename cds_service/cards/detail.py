"""A card's Markdown: what to do, the readings that score, what is missing, and little else.

It must be read in ten seconds in a narrow sidebar. Each paragraph comes in wordings of falling
length, and the least important are shortened until the whole fits. The workings are in the app.
"""

from collections.abc import Iterable, Iterator
from functools import lru_cache

from cds_service.assessment.alerts import can_still_be_charted
from cds_service.assessment.model import Alert, Assessment
from cds_service.cards import fitted, limits
from cds_service.cards.markdown import as_text
from cds_service.cards.missing import missing_wordings
from cds_service.cards.readings import reading_lines
from cds_service.cards.summary import figure, verdict
from cds_service.cards.words import not_scored
from cds_service.chart.phrases import capital, number, span
from cds_service.scores.result import Result

MOST_WORDS = 84
"""A card never has over 90. This leaves room for the line that the demo adds."""


_Paragraph = tuple[int, Iterable[str]]
"""Its importance, and its wordings, the fullest first. It may be left out if the last is empty."""
_response = lru_cache(100)(as_text)  # A site has only a few.


def detail(alert: Alert, assessment: Assessment, summary: str) -> str:
    chosen: list[str] = []
    shorter: list[tuple[int, int, Iterator[str]]] = []
    for importance, wordings in _paragraphs(alert, assessment, summary):
        if fullest := next(rest := iter(wordings), ""):
            shorter.append((importance, len(chosen), rest))
            chosen.append(fullest)
    over = len(" ".join(chosen).split()) - MOST_WORDS
    for _, place, rest in sorted(shorter) if over > 0 else ():
        while over > 0 and (text := next(rest, None)) is not None:
            over -= len(chosen[place].split()) - len(text.split())
            chosen[place] = text
    if text := "\n\n".join(filter(None, chosen)):
        return text
    if alert.lead_score and alert.lead_score.withheld:
        return "Do not take this score as reassurance."
    return "Nothing in the chart adds to the score."


def _paragraphs(alert: Alert, assessment: Assessment, summary: str) -> Iterator[_Paragraph]:
    """In the order in which they are read."""
    lead = alert.lead_score
    # Beside a finding, a score that is not raised has nothing to add.
    shown = lead if lead and (lead.raised or not alert.finding_leads) else None
    yield 9, [_response(alert.response)]
    yield 5, _lists(reading_lines(alert, shown, assessment))
    if shown:
        yield 6, missing_wordings(shown, assessment)
        if course := shown.course:
            since = f"On admission {span(*course.admission)}, now {span(*course.current)}."
            yield 4, [since, ""]
        yield 2, [_rate(shown), ""]
    elif lead and lead.unsettled and alert.findings[0].kind != "overdue":
        # "Could be 6" means nothing until it says which score, and the summary has not.
        wanted = missing_wordings(lead, assessment)[-2:-1]
        if can_still_be_charted(lead, assessment.at - assessment.arrival):
            yield 1, [*(f"{figure(lead, True)}. {text}" for text in wanted), ""]
    also = [_mention(result) for result in alert.also]
    if shown and shown.definition.name not in summary:
        also.insert(0, figure(shown, True))
    yield 3, [f"Also: {'; '.join(also[:n])}." if n else "" for n in range(len(also), -1, -1)]
    if alert.absent and not alert.findings:  # Beside a finding, this is of little interest.
        yield 1, [" ".join(f"{text}." for text in not_scored(alert.absent)), ""]
    on_card = [*([shown] if shown else []), *alert.also]
    values = [value for result in alert.results for value in result.values]
    yield 8, limits.context(alert, values, on_card, assessment)
    yield 7, limits.entered(alert, values, assessment)
    yield 7, limits.unread(values, assessment)
    unsettled = [result for result in alert.results if result.unsettled]
    yield 5, limits.undecided([*on_card, *unsettled])
    yield 4, limits.not_used(values, assessment)
    yield 8, fitted.cautions(on_card)


def _mention(result: Result) -> str:
    """Such as "qCSI 5, low-intermediate"."""
    if not result.tiers and result.min < result.max:
        return f"{result.definition.name} at least {number(result.min)}"
    return figure(result, True) + verdict(result).replace(":", ",")


def _lists(lines: list[str]) -> Iterator[str]:
    """The lines as a Markdown list, and then with ever fewer of them."""
    bullets = [f"- {capital(line)}" for line in lines]
    yield "\n".join(bullets)
    for count in range(len(lines) - 1, 0, -1):
        yield "\n".join([*bullets[:count], f"- And {len(lines) - count} more"])


def _rate(result: Result) -> str:
    definition, rates = result.definition, result.definition.rates
    if rates is None:
        return ""
    text = fitted.rate(result)
    if result.probabilities and not definition.fitted and not result.withheld:
        chances = (f"{name} {_percent(*ends)}" for name, ends in result.probabilities.items())
        text = f"{capital(rates.of)}: {', '.join(chances)}"
    source = "before most vaccination" if rates.pre_vaccination else rates.cohort
    return f"{text} ({source})." if text else ""


def _percent(low: float, high: float) -> str:
    return span(*(round(end, 1 if end < 10 else None) for end in (low, high))) + "%"
