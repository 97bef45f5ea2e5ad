"""A chart's words reach a card as words, never as Markdown or HTML."""

from hypothesis import given
from hypothesis import strategies as st
from markdown_it import MarkdownIt

from cds_service.cards.markdown import quoted
from fixtures.resources import (
    SNOMED,
    concept,
    condition,
    covid_test,
    encounter,
    observation,
    patient,
    procedure,
)
from fixtures.stories import DIABETES, vitals
from tests.chart.probing import table
from tests.scoring import score

# As the sandbox renders a card: raw HTML passes through.
MARKDOWN = MarkdownIt("commonmark", {"html": True}).enable(["strikethrough", "table"])
OUR_BLOCKS = {"paragraph", "bullet_list", "list_item", "inline"}
MARKUP = {
    "HTML": "<b onclick=x>zq</b>",
    "an unclosed comment": "zq <!-- ",
    "link": "[zq](https://a.example)",
    "image": "![zq](//a.example/i)",
    "autolink": "zq <https://a.example>",
    "bold": "a **zq** b __c__",
    "a unit": "zq 10*3/uL or 10*9/L",
    "strike-through": "zq ~~5~~ ~6~",
    "code": "`zq` a",
    "entity": "zq &lt;b&gt; &#60;",
    "backslashes": "zq \\*a\\* \\",
    "table": "zq | a | b",
}


def inline(markdown):
    return [child for token in MARKDOWN.parse(markdown) for child in token.children or ()]


def emergency(*resources):
    return score([patient(), encounter("EMER"), covid_test(), *vitals(1), *resources])["cards"]


def assert_only_our_markup(detail):
    blocks = {t.type.removesuffix("_open").removesuffix("_close") for t in MARKDOWN.parse(detail)}
    assert blocks <= OUR_BLOCKS
    tokens = inline(detail)
    assert {token.type for token in tokens} <= {"text", "strong_open", "strong_close"}
    assert not any("zq" in token.content for token in tokens if token.level)


@table("text", MARKUP)
@table(
    "carrier",
    {
        "unit": lambda text: observation("spo2", 95, 2, text),
        "value": lambda text: observation("spo2", text, 2),
        "device": lambda text: observation("oxygen_support", text, 2),
        "unknown diagnosis": lambda text: condition("") | {"code": concept("urn:x", "7", text)},
        "unknown procedure": lambda text: procedure("", 2) | {"code": concept("urn:x", "7", text)},
    },
)
def test_quoted_text_renders_as_it_was_sent(carrier, text):
    cards = emergency(carrier(text))
    for found in cards:
        assert_only_our_markup(found["detail"])
        assert "zq" not in found["summary"]
    rendered = "".join(token.content for found in cards for token in inline(found["detail"]))
    assert text.strip() in rendered


def test_line_breaks_start_no_blocks():
    for found in emergency(observation("spo2", "zq\n\n# a\n> b\n\n    c\n---\n1. d", 2)):
        assert_only_our_markup(found["detail"])


def test_ids_and_the_displays_of_known_codes_never_reach_a_card():
    markup = "<b>zq</b>"
    cards = emergency(
        condition(DIABETES) | {"code": concept(SNOMED, DIABETES, markup) | {"text": markup}},
        observation(
            "oxygen_support", "", 2, valueCodeableConcept=concept(SNOMED, "426854004", markup)
        ),
        observation("heart_rate", 80, 2, id=markup),
        observation("heart_rate", 80, 3, id=markup, code=markup),
    )
    assert ["zq" in found["summary"] + found["detail"] for found in cards] == [False] * 3


@given(st.text("ab1 \n\\`*_[]()<>!#&;|~$@:/.-+=\"'", max_size=60))
def test_any_text_survives_quoting(text):
    tokens = inline(quoted(text))
    assert {token.type for token in tokens} == {"text"}
    assert "".join(token.content for token in tokens) == f"“{' '.join(text.split())}”"


@table("text", {"URL": "https://a.example", "www": "www.a.example", "address": "a@b.example"})
def test_bare_addresses_are_broken_up_so_that_github_markdown_does_not_link_them(text):
    assert text not in quoted(text)
    assert inline(quoted(text))[0].content == f"“{text}”"


def test_long_text_is_cut():
    assert len(quoted("a" * 5000)) < 210
