"""Find CoVA's two chest X-ray findings in the text of an English report.

The groups follow `group_cxr` in github.com/bdsp-core/covid_acuity_score, which counts patchy
opacity in one place as multifocal and "infection" as typical. The rules for reading are ours.
Each sentence is cut into phrases, and a phrase is negated as a whole. No pattern nests or chains
unbounded repeats, so time is linear in the text.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import chain, pairwise
from unicodedata import normalize

from cds_service.chart.xray_places import Place, places_of, spread_of
from cds_service.pacing import paced

_HEADING = r"""(?imx) \b(?:
    (?P<history> indications?|history|hx|reason(?:\ for\ \w+)?|question|symptoms|dx
        |(?:admitting|referring)\ diagnosis|clinical(?:\ \w+)? )
  | (?P<method> comparisons?|technique|exam(?:ination)?|procedure )
  | (?P<summary> impressions?|conclusions?|opinion ) | findings?|report|results?|lungs?|chest
  ) \ ?: | ^(?:(?P<history_>(?:clinical\ )?(?:history|indications?))|findings|impression)$"""
# A line break is a hard wrap, unless a capitalised word, a bullet or a number follows it.
_SENTENCE_END = r"""(?x) (?<=[.!?])(?<!\b[vV][sS]\.)(?<!\.[a-zA-Z]\.)\s | (?<=\w\w\.)(?=[A-Z])
  | \n\ ?(?=(?!Covid)[A-Z][a-z]|[-*•]|\d\d?[.)](?!\d)) | (?<!\S)\d\d?[.)]\s"""
# Cues: "still" asserts a finding, "no" negates what follows it and "gone" what precedes it.
# The first alternative wins, so idioms that only look like negations come before the negations.
_CUE = r"""(?x) (?P<stop_>;) | (?P<or_>,\ n?or\b) | (?P<comma>(?<!focal),|[(]|\ [-\u2013\u2014]\ )
  | (?P<gone_>:\ (?:no|negative)\b(?!\ \w)) | \b(?:
    (?P<still> (?:no|not|without)\ (?:(?!or\ |and\ )\w+\ ){0,2}?(?:chang|improv|worsen|progress)
            (?:ed?|ement|ion|ing)\b(?!\ or\ (?:evidence|pneumonia))
        |(?:no|not|without)\ (?:significant\ )?(?:interval\ )?(?:increase|decrease|resolution)
        |(?:not(?:\ yet)?|partial(?:ly)?|partly|incomplete(?:ly)?|near(?:ly)?|almost|mostly
            |largely|some)[ -](?:complete(?:ly)?\ |fully\ |interval\ )?(?:resol|clear)\w+
        |(?:not\ (?:seen|present|evident|visible)|absent)\ (?:on|in)\ (?:the\ )?(?:prior|previous)
        |not\ previously|not\ (?:seen|present)\ (?:previously|before)|not\ only|gram.negative
        |(?:can\ ?not|can.t|could\ not|(?<!does\ )(?<!do\ )not|not\ possible\ to
            |difficult\ to|unable\ to)\ (?:be\ )?(?:\w+ly\ )?(?:excluded?|ruled?\ out)
        |(?:consistent|compatible|keeping)\ with(?:\ (?:\S+\ ){0,3}?history\ of)?
        |concerning|suspicious|suggestive|may|could|likely(?!\ than)|probabl[ey]|persist\w*|remains?
        |unchanged|stable|residual|improv\w+|are|is )
  | (?P<new> new|worse\w*|increas\w+ )
  | (?P<gone> (?:ha(?:s|ve)\ (?:(?:now|since|fully|completely)\ )?(?:resolved|cleared))|no\ longer
        |not\ (?:\w+ly\ )?(?:seen|identified|present|evident|demonstrated|visuali[sz]ed|visible
            |appreciated|detected|suspected)|none|ruled\ out|excluded )
  | (?P<no_> (?<=or,\ )less\ likely|(?:clearing|clearance)\ of|indeterminate\ for|be\ normal\ in )
  | (?P<either> resolved|cleared|absent|unlikely|less\ (?:likely|favou?red)
        |not\ (?:likely|favou?red)|doubtful )
  | (?P<no> no|not|without|neither|negative|(?:free|clear|absence|lack|resolution)\ of
        |(?:rather|likely)\ than|favou?red\ over|(?:atypical|low\ \w+)\ for|exclude|rule[ -]out|r/o
        |(?:eval\w*|assess\w*|screen\w*)(?=\ (?:for|of|pneumonia|covid))|query|(?:history|hx)\ of
        |h/o|patients?\ with|(?:prior|previous|old|remote|healed)(?=\ (?:pneumonia|infection|covid))
        |if|covid(?:.?19)?[ -](?:positive|negative|test\w*|exposure) )
  | (?P<stop> but|however|(?:al)?though|except|(?:apart|aside)\ from|other\ than|whereas|while
        |leaving|(?<!nor\ )(?<!if\ )there\ (?:is|are|remains?)
        |(?<=likely\ )(?:than|given|because|in) )
  | (?P<with> (?<!associated\ )with|and(?=\ (?:an?|focal)\ ) ) | (?P<and>and) | (?P<or>n?or)
  | (?P<glass> ground\W{0,2}glass(?!\ matrix)|ggos? )
  | (?P<spread> multi.?(?:focal|lobar)|diffuse(?:ly)?|bilat(?:eral(?:ly)?)?|bi.?bas(?:al|ilar)
        |patchy|widespread|scattered|viral|both(?=\ (?:\w+\ ){0,3}(?:lung|lobe|base|zone|side|apic))
        |b/l|bi.?(?:apical|lobar)|each\ lung|(?:multiple|several|two|three|all)\ (?:lobes|zones)
        |(?:multiple|several|numerous)(?=\ (?:\w+\ ){0,3}(?:opaci|consolidation|infiltrat))
        |right\ and\ left|left\ and\ right|r\ ?>\ ?l|l\ ?>\ ?r|throughout\ the\ lungs )
  | (?P<opacity> opaci\w+|consolidations?|infiltrat\w+|densit(?:y|ies)|haziness|shadowing
        |air.?space\ (?:disease|process) )
  | (?P<disease> (?:broncho)?pneumonias?|pna|infections?|infectious|covid(?:.?19)?|sars.cov.2
        |coronavirus|ards|respiratory\ distress\ syndrome )
  | (?P<other> effusions?|pleural|pneumothora\w+|atelectas[ie]s|o?edema|osteo\w+|bon[ey]s?|ribs?
        |degenerative|fractures?|scarring|emphysema|congestion|calcifi\w+|nodules?|granulomas?
        |nipple|breast|soft.tissues?|cardiomegaly|heart|tubes?|catheters?|\w*adenopathy
        |prosthes[ie]s|implants?|clips?|joints? )
  )\b"""
_DEVICE = r"""(?: (?:pacemaker|pacer|pacing|defibrillator|a?icd|generator|port(?:.?a.?cath)?|device
    |(?:ecg|ekg|monitoring)\ (?:lead|electrode)s?|hardware|prosthes[ie]s|implants?|clips?|jewel\w+
    |nipples?|art[ie]fact(?:s|ual)?)(?:\ (?:generator|box|device|leads?|wires?))? )"""
# "Pacemaker opacity", and "opacity over the left upper zone is a pacemaker". An opacity that is
# beside a device, is hidden by one, or only may be one, is still in the lung.
_SHADOW_OF_A_DEVICE = re.compile(
    rf"""(?x) (?P<before>(?:^|,\ |\b(?:an?|with|and|right|left|sided|bilateral|cardiac|breast)\ )
        (?:{_DEVICE}|metal(?:lic)?)(?:[ -]related)?\ )(?:opacit(?:y|ies)|densit(?:y|ies)|shadowing)
  | \b(?:opacit(?:y|ies)|densit(?:y|ies)|shadowing)
    (?= (?:\ (?:in|at|on|over|overlying|projecting|projected|the|right|left|upper|mid|middle|lower
            |lung|lobe|zone|apex|base|chest|wall|hemithorax)){{0,8}}
        ,?\ (?:is\ |are\ )?(?:is|are|from|due\ to|represent(?:s|ing)?|correspond(?:s|ing)?\ to
            |(?:consistent|compatible|in\ keeping)\ with)
        (?:\ (?:an?|the|known|patient.s|implanted|cardiac|breast|left|right|sided)){{0,4}}
        \ {_DEVICE} (?:[.;]|$) )"""
)
_HEDGE = re.compile(r"concerning|suspicious|suggestive|may|could|.* (excluded?|ruled? out)")
_ALL_CLEAR = re.compile(
    r"\b(clear|normal|unremarkable|negative|nad|wnl|aerated|expanded|hyper(inflat|expan)\w+"
    r"|(no|nil|nothing|without)( \w+){0,4} (acute|active|focal|abnormal\w*|disease|findings?))\b"
)
_NOUNS = {"glass", "opacity", "disease", "other"}
_HAS_A_PLACE = re.compile(
    r"opaci|consolidation|infiltrat|haziness|shadowing|air.?space|.*pneumonia"
)
"""The nouns whose places add up. A "density" is as often a nodule or a bone."""


@dataclass(slots=True)
class _Phrase:
    joiner: str
    cues: list[str] = field(default_factory=list)
    words: list[str] = field(default_factory=list)
    """The text of each cue."""
    placed: list[re.Match[str]] = field(default_factory=list)
    """The cues that may be given a place in the lungs."""
    in_list: bool = False
    negated: bool = False

    @property
    def has_noun(self) -> bool:
        return not _NOUNS.isdisjoint(self.cues)


def find_xray_findings(text: str) -> dict[str, str]:
    """Map each finding that is present to the words that first state it.

    Those are only words of our own patterns, such as "bilateral opacities". A whole sentence can
    run into the report's header, which holds the patient's name and number.
    """
    found: dict[str, str] = {}
    places: set[Place] = set()
    for written in _sentences(normalize("NFKC", text)):
        sentence = _SHADOW_OF_A_DEVICE.sub(r"\g<before>implant", written.lower())
        phrases = _phrases(sentence)
        for finding, words in _findings(phrases):
            found.setdefault(finding, " ".join(words))
        if "xray_multifocal" not in found:
            nouns = (noun for phrase in phrases if not phrase.negated for noun in phrase.placed)
            places.update(*(places_of(sentence, *noun.span()) for noun in nouns))
    if spread := spread_of(places):
        found.setdefault("xray_multifocal", f"{spread} opacities")
    return found


def describes_the_image(text: str) -> bool:
    """False for "See attached", "Report to follow" and "No change", which are not clear films."""
    sentences = map(str.lower, _sentences(normalize("NFKC", text)))
    return any(
        _ALL_CLEAR.search(sentence) or any(phrase.has_noun for phrase in _phrases(sentence))
        for sentence in sentences
    )


def _sentences(text: str) -> Iterator[str]:
    """Yield the sentences that describe the image."""
    text = "\n".join(" ".join(line.split()) for line in text.splitlines())
    headings = list(re.finditer(_HEADING, text))
    starts = [0, *(heading.end() for heading in headings)]
    ends = [*(heading.start() for heading in headings), len(text)]
    kinds = ["", *(_kind(heading) for heading in headings), "end"]
    for start, end, kind, following in zip(starts, ends, kinds, kinds[1:], strict=False):
        section = text[start:end].strip()
        # Findings may follow a history or a technique with no heading of their own.
        if kind == "history" and following in ("summary", "end"):
            section = section.replace(".\n", ".\n\n", 1)
        first, *rest = (re.split(_SENTENCE_END, part) for part in section.split("\n\n"))
        if kind == "history" and (rest or following != "end"):
            first = []
        elif kind in ("history", "method"):
            first = first[1:]
        yield from (" ".join(sentence.split()) for sentence in paced(chain(first, *rest)))


def _kind(match: re.Match[str]) -> str:
    """Name the group that matched. Names must be unique, so a repeat ends in an underscore."""
    return (match.lastgroup or "").rstrip("_")


def _phrases(sentence: str) -> list[_Phrase]:
    """Cut a sentence at its joining words, and mark the phrases that a negation reaches."""
    matches = list(re.finditer(_CUE, sentence))
    cues = [_kind(match) for match in matches]
    phrases = [_Phrase("stop")]
    for match, (cue, following) in zip(matches, pairwise([*cues, "stop"]), strict=True):
        if cue == "either":  # "resolved pneumonia" or "pneumonia resolved"
            cue = "no" if following in _NOUNS | {"spread"} else "gone"
        if cue in ("stop", "with", "comma", "and", "or", "no"):
            phrases.append(_Phrase(cue))
        else:
            phrases[-1].cues.append(cue)
            phrases[-1].words.append(match[0])
            if _HAS_A_PLACE.match(match[0]):
                phrases[-1].placed.append(match)

    phrases.append(_Phrase("stop"))
    for after, phrase in pairwise(reversed(phrases)):
        phrase.in_list = after.joiner == "or" or (after.joiner == "comma" and after.in_list)

    for before, phrase in pairwise(phrases):
        # "No effusion, bilateral opacities" makes a new statement, unless an "or" makes it a list.
        openers = {"new", "spread", "glass"} if phrase.joiner == "comma" else {"new"}
        fresh = phrase.joiner != "or" and (
            "still" in phrase.cues or not (phrase.in_list or openers.isdisjoint(phrase.cues))
        )
        # A comma between adjectives ends nothing: "no diffuse, patchy opacity".
        unfinished = not before.has_noun and before.cues[-1:] in (["spread"], ["new"])
        carried = phrase.joiner not in ("stop", "with") and (unfinished or not fresh)
        phrase.negated = phrase.joiner == "no" or (before.negated and carried)

    reaching = False  # "Opacities and effusions have resolved" reaches back to its subjects.
    for phrase in reversed(phrases):
        reaching = "gone" in phrase.cues or (reaching and "still" not in phrase.cues)
        phrase.negated |= reaching
        if phrase.joiner not in ("and", "or") and phrase.has_noun:
            reaching = False
    return phrases


def _findings(phrases: list[_Phrase]) -> Iterator[tuple[str, list[str]]]:
    """Yield findings, tying each word such as "bilateral" to the noun that it describes."""
    spread: list[str] = []
    noun = named = ""
    for phrase, after in pairwise(phrases):
        if phrase.negated or phrase.joiner in ("stop", "with"):
            spread, noun = [], ""
        if phrase.negated:
            continue
        hedge = [word for word in phrase.words if _HEDGE.fullmatch(word)][:1]
        for cue, word in zip(phrase.cues, phrase.words, strict=True):
            if cue == "glass" or (spread and cue in ("opacity", "disease")):
                yield "xray_multifocal", [*spread, word]
            if cue == "disease":
                yield "xray_typical_for_covid", ["possible", word] if hedge else [word]
            if cue in _NOUNS:
                spread, noun, named = [], cue, word
            elif cue == "spread":
                spread = [*spread[-2:], "bilateral" if word == "both" else word]
        # It can also follow its noun: "opacities in both lungs".
        waiting = not phrase.has_noun and after.has_noun and after.joiner in ("comma", "and", "or")
        if spread and not waiting and noun in ("opacity", "disease"):
            yield "xray_multifocal", [*spread, named]
