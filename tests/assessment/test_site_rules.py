"""A site edits findings.yaml, and `check` names each mistake by its line."""

from pathlib import Path

import pytest

from cds_service.assessment.reference import page
from cds_service.site.folder import load_site
from tests.assessment.test_findings import NEWS2_OF_7, NORMAL
from tests.assessment.wards import findings, resources, urgency
from tests.chart.probing import table
from tests.commands import refused, run, write_site
from tests.scoring import card, default_site
from tests.sites import score_at


def site_with_rules(tmp_path, text):
    folder = write_site(tmp_path)
    (folder / "findings.yaml").write_text(text, encoding="utf-8")
    return folder


def at_site(tmp_path, text, rows, **case):
    site = load_site(site_with_rules(tmp_path, text))
    return score_at(site, resources({"charted": rows} | case), max(rows))


def test_the_file_that_init_writes_changes_nothing(tmp_path):
    run("init", tmp_path / "new")
    assert (tmp_path / "new" / "findings.yaml").exists()
    assert load_site(tmp_path / "new").digest == default_site().digest


def test_one_limit_is_changed_and_the_rest_stay(tmp_path):
    text = 'findings: {emergency-reading: {when: {limits: {systolic_bp: "<90"}}}}'
    assert urgency(at_site(tmp_path, text, {1: NORMAL | {"bp": "85/50"}})) == "critical"
    assert urgency(at_site(tmp_path, text, {1: NORMAL | {"hr": 170}})) == "critical"
    assert load_site(tmp_path / "site").digest != default_site().digest


@pytest.mark.parametrize(
    ("change", "age_of_readings", "expected"),
    [
        ("enabled: false", 1, None),
        ("indicator: warning", 1, "warning"),
        ("when: {at_least: 8}", 1, None),
        ("hours: 2", 1, "critical"),
        ("hours: 2", 3, None),
        ("hours: 24", 20, "critical"),
    ],
)
def test_the_total_outside_hospital_is_changed(tmp_path, change, age_of_readings, expected):
    text = f"findings: {{high-score-outside-hospital: {{{change}}}}}"
    rows = {1: NORMAL | NEWS2_OF_7, 1 + age_of_readings: {}}
    assert urgency(at_site(tmp_path, text, rows, setting="none")) == expected


def test_a_finding_is_added(tmp_path):
    text = """
findings:
  low-urine:
    name: Low urine
    indicator: warning
    source: Our own policy.
    when: {kind: reading, limits: {hourly_urine: ["<30"]}}
"""
    rows = {1: NORMAL | {"urine": 300}, 5: {"urine": 60}}
    assert findings(at_site(tmp_path, text, rows)) == {"low-urine": "warning"}


def test_a_window_is_lengthened(tmp_path):
    rows = {1: NORMAL, 26: NORMAL | {"o2": 4}}
    text = "findings: {rising-oxygen: {when: {hours: 30}}}"
    assert findings(at_site(tmp_path, text, rows)) == {"rising-oxygen": "warning"}


def test_a_finding_or_a_context_is_switched_off(tmp_path):
    rows = {1: NORMAL, 2: NORMAL | {"o2": 4}}
    assert not findings(at_site(tmp_path, "findings: {rising-oxygen: {enabled: false}}", rows))
    text, pregnant = "context: {pregnancy: {enabled: false}}", {"Z3A.32": 0}
    assert at_site(tmp_path, text, rows, diagnoses=pregnant)["scores"]["news2"]["min"] == 2


def test_a_sites_own_response_is_shown_as_text(tmp_path):
    text = """
findings: {emergency-reading: {response: "Dial *2222* <now>."}}
responses: {scores: {news2: {medium: "1. Bleep the outreach team."}}}
"""
    emergency = at_site(tmp_path, text, {1: NORMAL | {"hr": 170}})
    assert card(emergency, "deterioration")["detail"].startswith(r"Dial \*2222\* &lt;now&gt;.")
    medium = at_site(tmp_path, text, {1: NORMAL | {"rr": 22, "spo2": 93, "hr": 95}})
    assert card(medium, "deterioration")["detail"].startswith(r"1\. Bleep the outreach team.")


@table(
    ("lines", "said"),
    {
        "a misspelt input": ("when: {limits: {sistolic_bp: ['<80']}}", "Did you mean systolic_bp?"),
        "a bare number": ("when: {limits: {spo2: ['85']}}", "a threshold such as"),
        "a fraction": ("when: {limits: {spo2: ['<0.85']}}", "no possible spo2"),
        "Fahrenheit": ("when: {limits: {temperature: ['<95']}}", "every possible temperature"),
        "an indicator": ("indicator: urgent", "'urgent'. Use info, warning or critical."),
        "a number with no sign": ("when: {limits: {spo2: [85]}}", "with its sign and in quotes"),
        "a misspelt key": ("indicater: info", "indicater"),
        "a long response": ("response: " + "call " * 26, "26 words"),
    },
)
def test_check_names_the_line_and_the_fault(tmp_path, lines, said):
    folder = site_with_rules(tmp_path, f"findings:\n  emergency-reading:\n    {lines}\n")
    message = " ".join(refused("check", "--site", folder).split())
    assert "findings.yaml" in message
    assert " 3" in message.partition("findings.yaml")[2][:10]
    assert said in message


@pytest.mark.parametrize(
    ("text", "said"),
    [
        ("findings: {emergency-readings: {indicator: info}}", "Did you mean emergency-reading?"),
        ("findings: {overdue: {when: {score: news}}}", "Did you mean news2?"),
        ("findings: {organ-failure: {when: {inputs: [crp]}}}", "not an input of sofa"),
        ("context: {dialysis: {diagnoses: [dialisis]}}", "Did you mean dialysis?"),
        ("responses: {scores: {news2: {severe: Run.}}}", "Its tiers are"),
        ("overrides: {steps: {spo2: 0}}", "> 0"),
        ("findings: {fever: {when: {limits: {temperature: ['>41']}}}}", "write `kind: reading`"),
        ("findings: {High_Fever: {}}", "High_Fever: an id may hold only small letters"),
        ("overrides: {fever: {when: {kind: reading}}}", "Move it under `findings`."),
        ("format_version: 2", "Upgrade"),
        ("findings:\n  a: [>160]", "bad YAML"),
        ("- a list", "should hold"),
    ],
)
def test_other_mistakes(tmp_path, text, said):
    assert said in " ".join(refused("check", "--site", site_with_rules(tmp_path, text)).split())


def test_the_digest_covers_the_release(monkeypatch):
    monkeypatch.setattr("cds_service.site.site.__version__", "99")
    assert load_site().digest != default_site_digest


default_site_digest = default_site().digest


def test_the_reference_page_is_current():
    written = (Path(__file__).parents[2] / "docs" / "findings.md").read_text(encoding="utf-8")
    assert written == page(), "run `make docs`"


def test_an_indicator_may_be_in_capitals(tmp_path):
    text = "findings: {dangerous-reading: {indicator: Critical}}"
    assert urgency(at_site(tmp_path, text, {1: NORMAL | {"bp": "85/50"}})) == "critical"


def test_a_bleep_number_is_not_lost_as_a_comment(tmp_path):
    text = "findings:\n  overdue:\n    enabled: true  # 2 wards\n    response: Bleep #2222 now"
    said = refused("check", "--site", site_with_rules(tmp_path, text))
    assert "1 problem" in said
    assert "line 4: the text ends at 'Bleep'" in said
