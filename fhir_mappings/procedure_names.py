"""What the name of a Procedure says about breathing, when no table knows its code.

A name is never scored. "Mechanical ventilation" is enough for a gap in oxygen. "Foley catheter" is
none. Any other name leaves a doubt while the Procedure runs: wards have too many names for help to
breathe, such as "Helmet" and "Optiflow", for us to list. So a name must show that it is something
else, and a word that the lists below lack can cost a needless card, but cannot hide a ventilator.
"""

import re

from fhir_mappings.language import plain_words

_SUPPORT = re.compile(
    r"\b(ventilat(ion|or)|high.?flow|[bc]i?pap|ecmo|membrane oxygenation)\b|beatmung"
    r"|\b(oxygen|o2) (therapy|administration|via|by)\b"
    r"|\b(niv|nippv|hfnc|hfno|vent)\b|beademing|ventila(ci[oó]n|zione|[cç][aã]o)|wentylacj"
    r"|sauerstoff(gabe|therapie|zufuhr)|zuurstof(therapie|toediening)|o(x|ss)[iy]g[eé]not[h]?[eé]rap",
    re.IGNORECASE,
)
_BUT_IS_NOT = re.compile(
    r"perfusion|scan|educat|teach|voluntary|titration|study|hyperbaric|remov|discontinu"
    r"|ventilation tube|gastric|duoden|intestin|lacrimal",
    re.IGNORECASE,
)
# The rest are matched with `plain_words`, so they have no capitals or accents.
_BREATHING = re.compile(
    r"respirat|breath|ventil|airway|trache|nasal(?! feeding)|mask|oxygen|zuurstof|sauerstoff"
    r"|\batem|\badem|\b(o2|ett|peep|s?imv|ecls|hi ?flow?)\b|humidif|intubated|iron lung"
    r"|(pressure|life|lung|pulmonary) support|positive pressure|extracorporeal (lung|circulation)"
    r"|((?<!blood )pressure|volume|assist) control|helmet|wean"
    r"|optiflow|airvo|vapotherm|bi ?level"
)
_ONLY_TRAINS_OR_WATCHES = re.compile(
    r"(ph|f)[iy]sio|exercis|oefening|gymnasti|training|saturat|sattigung|monitor|assess|swab|pack"
    r"|isolation|precaution"
)
_WITH_MONITORING = re.compile(r" with (\w+ )?monitoring")
"""It does not make "Mask O2 with saturation monitoring" something that only watches."""
_WARD_CARE = re.compile(
    r"(ph|f)[iy]sio|ergoth|[ck]ine(si)?th|gymnasti|logop|mobili[sz]|ambulat|position|lagerung"
    r"|[ck]ath?et|foley|venflon|zugang|infus|infuus|drain|sond[ae]|stoma"
    r"|dressing|verband|pansement|\bw(ou|u|o)nd|dial[iy]s|telemetr|monitor|spirometr|prophyla"
    r"|ox[iy]metr|feeding|irrigation|stocking|strumpf|\b(p?iv|picc|cvc|zvk|ngt?|scds?|pca|pt|ot)\b"
)
"""What commonly goes on for days on a ward, by stems that several languages share."""
_OTHER_KINDS = {
    "operations": r"\w+(ectomy|otomy|ostomy|plasty|pexy|rrhaphy|centesis|desis)\b|surgery|operat"
    r"|repair|excision|incision|biopsy|sutur|debrid|transplant|graft|stent|fixation"
    r"|resection|removal|puncture|cardioversion",
    "tests": r"\w+(scop(y|ic)|graph(y|ic)|gram)\b|imaging|x ray|radiolog|ultraso|echo|scan"
    r"|test|screen|exam(s?\b|in)|assess"
    r"|evaluat|measur|observation|check|chart|culture|collection|sampl|(ecg|ekg|eeg|mri|ct)\b",
    "drugs and fluids": r"medic|drug|inject|antibio|antimicro|anticoag|analges|insulin|heparin"
    r"|steroid|(chemo|radio|immuno|photo|psycho|cryo)therap|radiation|hormon|vaccin|immuni|fluid"
    r"|hydrat|\w*transfus|\w*pheresis|\w*filtration|epidural|pain|syringe|diure|antiemetic|(crrt|cvvh\w*)\b",
    "lines": r"\w*venous|arterial|(mid)?line\b|peripheral|port\b|gauge|saline|pac(ing|emaker)"
    r"|cath\b|lumen|sheath|chest tube",
    "food": r"diet|nutrit|\w*enteral|meal|fasting|(nil|nothing) by mouth|swallow|(npo|tpn|peg)\b",
    "nursing": r"nursing|bed ?(rest|bath)|bath|hygiene|toilet|turn|mattress|fall|restraint|sitter"
    r"|isolation|precaution|compress|splint|cast\b|traction|brace|sling|collar|(ice|heat) pack"
    r"|pressure area|rounding",
    "talk and training": r"educat|teach|counsel|consult|referral|plan(s|ning)?\b|discharge|visit"
    r"|social|spiritual|cessation|rehab|exercis|(physical|occupational|speech|cognitive)"
    r"|family|meeting|transfer|palliative|pastoral|interpreter|case manage",
    "other parts of the body": r"skin|ulcer|eye|ears?\b|dental|(mouth|oral) care|neuro|spin[ae]"
    r"|\w*gastr|abdom|bowel|rect(al|um)|enema|\w*continence|bladder|urin|renal|kidney|liver|bone"
    r"|joint|limb|(arm|hand|leg|hip|knee)s?\b|foot|blood|glucose|diabet|weight|\w*(natal|partum)",
}
"""In English, what shows a Procedure to be of another kind. Each is the start of a word."""
_OF_ANOTHER_KIND = re.compile(rf"\b({'|'.join(_OTHER_KINDS.values())})")


def names_support(names: str) -> bool:
    return bool(_SUPPORT.search(names) and not _BUT_IS_NOT.search(names))


def names_intubation(names: str) -> bool:
    return "intubation" in names.lower() and not _BUT_IS_NOT.search(names)


def hints_at_breathing(names: list[str]) -> bool:
    return bool(_BREATHING.search(_words(names)))


def rules_out_support(names: list[str]) -> bool:
    """Whether these names of a Procedure say what it is, and that is no help to breathe."""
    words = _words(names)
    if _BREATHING.search(words):
        return bool(_ONLY_TRAINS_OR_WATCHES.search(words) or _BUT_IS_NOT.search(words))
    return bool(_WARD_CARE.search(words) or _OF_ANOTHER_KIND.search(words))


def _words(names: list[str]) -> str:
    return _WITH_MONITORING.sub("", plain_words(" ".join(names)))
