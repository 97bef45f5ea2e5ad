"""Sentences written for these tests and model-labelled; none comes from a real report."""

import textwrap
import time

import pytest
from hypothesis import given, seed, settings
from hypothesis import strategies as st

from cds_service.chart.xray_text import find_xray_findings

MULTIFOCAL = {"xray_multifocal"}
TYPICAL = {"xray_typical_for_covid"}
BOTH = MULTIFOCAL | TYPICAL
NEITHER = set()

SENTENCES = [
    # What each group covers
    ("Patchy opacity at the left base.", MULTIFOCAL),
    ("Faint peripheral ground-glass.", MULTIFOCAL),
    ("Bilateral interstitial and airspace opacities.", MULTIFOCAL),
    ("Diffuse, hazy opacities.", MULTIFOCAL),
    ("Hazy opacities are seen in both lower lobes.", MULTIFOCAL),
    ("Infiltrates bilaterally, with a small effusion.", MULTIFOCAL),
    ("Bibasilar opacities, likely atelectasis.", MULTIFOCAL),
    ("Right lower lobe pneumonia.", TYPICAL),
    ("Typical appearance for COVID-19.", TYPICAL),
    ("Appearances are in keeping with ARDS.", TYPICAL),
    ("Multifocal pneumonia.", BOTH),
    ("Findings suggest viral or atypical pneumonia.", BOTH),
    ("Focal opacity at the right base.", NEITHER),
    # Spread that is only implied
    ("Consolidation in the right upper lobe and left lower lobe.", MULTIFOCAL),
    ("Right upper and lower lobe consolidation.", MULTIFOCAL),
    ("Opacities involving the right middle and lower lobes have increased.", MULTIFOCAL),
    ("Right basal opacity. There is also a left perihilar infiltrate.", MULTIFOCAL),
    ("Right lower lobe opacity and left upper lobe opacity.", MULTIFOCAL),
    ("RUL and LLL pneumonia.", BOTH),
    ("Lingular and left lower lobe airspace disease.", MULTIFOCAL),
    ("Airspace opacities, right greater than left.", MULTIFOCAL),
    ("Opacity at the left base and, to a lesser extent, in the right mid zone.", MULTIFOCAL),
    ("In the right apex and at the left base, hazy opacities.", MULTIFOCAL),
    ("Hazy opacities at the lung bases.", MULTIFOCAL),
    ("Infiltrates are seen in the lower lobes.", MULTIFOCAL),
    ("Consolidation on both sides.", MULTIFOCAL),
    ("Multiple rounded airspace opacities.", MULTIFOCAL),
    ("Consolidation in three lobes.", MULTIFOCAL),
    # One place, beside something else
    ("Right lower lobe consolidation. Impression: right basal pneumonia.", TYPICAL),
    ("Opacity in the right mid and lower zones.", NEITHER),
    ("Opacity in the right middle or lower lobe.", NEITHER),
    ("Opacity at the right base and left pleural effusion.", NEITHER),
    ("Effusion at the left base and right basal opacity.", NEITHER),
    ("Opacity in the right lower lobe, the left lung is clear.", NEITHER),
    ("Right basal opacity. No left basal opacity.", NEITHER),
    ("The left lower lobe opacity has resolved. New right upper lobe opacity.", NEITHER),
    ("Left chest tube and right upper lobe consolidation.", NEITHER),
    ("Lingular opacity in the left upper lobe.", NEITHER),
    ("Calcified density in the left apex. Right basal opacity.", NEITHER),
    ("Multiple rib fractures and opacity at the left base.", NEITHER),
    ("No consolidation in the right upper or left lower lobes.", NEITHER),
    # Spread of something else
    ("Small bilateral pleural effusions.", NEITHER),
    ("Diffuse osteopenia and left basilar opacity.", NEITHER),
    ("Diffusely reduced bone density.", NEITHER),
    ("Bilateral effusions with adjacent opacity on the left.", NEITHER),
    ("Left basilar opacity and small effusions bilaterally.", NEITHER),
    ("Left basilar opacity and bilateral, small effusions.", NEITHER),
    ("Left basilar opacity and bilateral shoulder prostheses.", NEITHER),
    ("Bilateral shoulder prostheses and a left basilar opacity.", NEITHER),
    ("Right lower lobe pneumonia and bilateral effusions.", TYPICAL),
    # Hedges
    ("Lingular opacity may represent atelectasis vs. pneumonia.", TYPICAL),
    ("Left basilar opacity is concerning for infection.", TYPICAL),
    ("Pneumonia cannot be excluded.", TYPICAL),
    ("Pneumonia is not entirely ruled out.", TYPICAL),
    ("No effusion, cannot rule out pneumonia.", TYPICAL),
    ("Patchy opacities consistent with the given history of COVID-19.", BOTH),
    ("Atelectasis is less likely than pneumonia.", TYPICAL),
    ("Pneumonia is less likely than atelectasis.", NEITHER),
    ("Pneumonia is considered unlikely.", NEITHER),
    ("Atelectasis rather than pneumonia.", NEITHER),
    ("Diffuse opacities favour oedema, less likely pneumonia.", MULTIFOCAL),
    ("Diffuse opacities, pneumonia unlikely.", MULTIFOCAL),
    ("Diffuse opacities are unlikely to be pneumonia.", MULTIFOCAL),
    ("Diffuse opacities likely reflect edema and pneumonia is unlikely.", MULTIFOCAL),
    ("Bilateral opacities are not consistent with COVID-19.", MULTIFOCAL),
    ("Pneumonia is unlikely given the speed at which bilateral opacities appeared.", MULTIFOCAL),
    ("Patchy opacity may be atelectasis or, less likely, pneumonia.", MULTIFOCAL),
    ("Atelectasis is more likely than pneumonia.", NEITHER),
    ("It is not possible to exclude pneumonia.", TYPICAL),
    # Negation and its reach
    ("No pneumothorax, bilateral opacities, small effusion.", MULTIFOCAL),
    ("No effusion, new patchy opacity, or pneumothorax.", NEITHER),
    ("No effusion, ground-glass opacity, pneumothorax, or pneumonia.", NEITHER),
    ("No effusion, patchy opacity or pneumonia is seen.", NEITHER),
    ("No diffuse, patchy opacities.", NEITHER),
    ("No new or worsening bilateral opacities.", NEITHER),
    ("No consolidation to suggest pneumonia.", NEITHER),
    ("No acute change or pneumonia.", NEITHER),
    ("Ground-glass opacities are not identified.", NEITHER),
    ("Pneumonia: no.", NEITHER),
    ("No effusion, but patchy opacities.", MULTIFOCAL),
    ("No effusion; however, pneumonia is likely.", TYPICAL),
    ("No pneumothorax, bilateral opacities.", MULTIFOCAL),
    ("No pneumothorax, bilateral, patchy opacities.", MULTIFOCAL),
    ("No pneumothorax and bilateral opacities persist.", MULTIFOCAL),
    ("Bilateral opacities without effusion, concerning for pneumonia.", BOTH),
    ("Bilateral opacities, effusion is not seen.", MULTIFOCAL),
    ("No focal, patchy opacity.", NEITHER),
    ("No free air, bilateral opacities.", MULTIFOCAL),
    ("If there is fever, this could represent pneumonia.", TYPICAL),
    # Course
    ("No significant interval change in bilateral opacities.", MULTIFOCAL),
    ("No significant interval worsening of bilateral opacities.", MULTIFOCAL),
    ("Improving multifocal pneumonia.", BOTH),
    ("Near-complete resolution of bilateral opacities.", MULTIFOCAL),
    ("The pneumonia has not resolved.", TYPICAL),
    ("The pneumonia has partially resolved.", TYPICAL),
    ("The pneumonia has nearly completely resolved.", TYPICAL),
    ("Patchy opacities, not seen on the prior study.", MULTIFOCAL),
    ("Resolved effusion with persistent bilateral opacities.", MULTIFOCAL),
    ("Bilateral opacities persist and the effusion has resolved.", MULTIFOCAL),
    ("Right lower lobe pneumonia, follow up to resolution.", TYPICAL),
    ("Interval resolution of the effusion and bilateral opacities.", NEITHER),
    ("Resolved multifocal pneumonia.", NEITHER),
    ("Bilateral opacities and effusions have completely resolved.", NEITHER),
    ("Multifocal pneumonia, now resolved.", NEITHER),
    ("The patchy opacities are no longer seen.", NEITHER),
    ("Interval clearing of the bilateral opacities.", NEITHER),
    # Not about the image
    ("If there is concern for pneumonia, CT is advised.", NEITHER),
    ("Cough, evaluate for pneumonia.", NEITHER),
    ("Rule out COVID-19.", NEITHER),
    ("History of multifocal pneumonia.", NEITHER),
    ("A normal radiograph does not exclude COVID-19.", NEITHER),
    ("In this patient with COVID-19, there are bilateral opacities.", MULTIFOCAL),
]

REPORTS = [
    ("", NEITHER),
    ("INDICATION: Cough. Suspected pneumonia.\nFINDINGS: Clear lungs.", NEITHER),
    ("Clinical history:\n\nCOVID-19 pneumonia\n\nPatchy opacities.", MULTIFOCAL),
    ("HISTORY\nPneumonia\nFINDINGS\nPatchy opacities", MULTIFOCAL),
    ("History: pneumonia. Patchy opacities.", MULTIFOCAL),
    ("History: cough.\nPatchy opacities.\nImpression: as above.", MULTIFOCAL),
    ("Comparison: CT showing pneumonia. Patchy opacities. Impression: as above.", MULTIFOCAL),
    ("Technique: portable, COVID-19 protocol. Findings: normal.", NEITHER),
    ("There is no evidence of\r\npneumonia or ground-\r\nglass opacity.", NEITHER),
    ("Faint ground-\nglass opacity.", MULTIFOCAL),
    ("No pneumothorax\nBilateral opacities", MULTIFOCAL),
    ("IMPRESSION:\n1. NO EFFUSION\n2. MULTIFOCAL PNEUMONIA", BOTH),
    ("IMPRESSION: 1) No effusion 2) Lingular pneumonia", TYPICAL),
    ("- no effusion\n- lingular pneumonia", TYPICAL),
    ("No effusion.Lingular pneumonia.", TYPICAL),
]


@pytest.mark.parametrize("case", [str, str.upper, str.lower])
@pytest.mark.parametrize(("sentence", "expected"), SENTENCES)
def test_sentence(sentence, expected, case):
    assert set(find_xray_findings(case(sentence))) == set(expected)


@pytest.mark.parametrize(("report", "expected"), REPORTS)
def test_report(report, expected):
    assert set(find_xray_findings(report)) == expected


@pytest.mark.parametrize(
    ("other_side", "expected"),
    [
        ("Pacemaker opacity over the left upper zone.", NEITHER),
        ("There is a metallic opacity in the left upper zone.", NEITHER),
        ("Left-sided opacity consistent with a pacemaker.", NEITHER),
        ("Opacity over the left upper zone is the patient's ICD generator.", NEITHER),
        ("Bilateral breast implant opacities.", NEITHER),
        ("Left basal opacity is partly hidden by the pacemaker.", MULTIFOCAL),
        ("Left upper zone opacity beside the pacemaker.", MULTIFOCAL),
        ("Left upper zone opacity may be due to the pacemaker.", MULTIFOCAL),
        ("Left upper zone opacity is due to the pacemaker or to a contusion.", MULTIFOCAL),
        ("Pacemaker in place, with left basal opacity.", MULTIFOCAL),
        ("Left pacemaker. Opacity at the left base.", MULTIFOCAL),
        ("Behind the pacemaker opacity is seen in the left upper zone.", MULTIFOCAL),
    ],
)
def test_the_shadow_of_a_device_is_in_neither_lung(other_side, expected):
    assert set(find_xray_findings(f"Right lower lobe consolidation. {other_side}")) == expected


def test_each_finding_gives_the_words_that_first_state_it():
    report = "FINDINGS: No effusion. Patchy\n  opacities.\nIMPRESSION:\n1. Viral pneumonia."
    assert find_xray_findings(report) == {
        "xray_multifocal": "patchy opacities",
        "xray_typical_for_covid": "pneumonia",
    }


def test_a_header_that_runs_into_the_finding_is_never_kept():
    report = "PATIENT TEST, ZELDA\nMRN 0012345 DOB 01/02/1950\nBILATERAL OPACITIES MAY BE PNEUMONIA"
    assert find_xray_findings(report) == {
        "xray_multifocal": "bilateral opacities",
        "xray_typical_for_covid": "possible pneumonia",
    }


@seed(19)
@settings(max_examples=100, deadline=None, database=None)
@given(st.lists(st.sampled_from(SENTENCES), max_size=6), st.integers(20, 100), st.text())
def test_a_wrapped_report_has_the_findings_of_its_sentences(rows, width, tail):
    body = " ".join(sentence for sentence, _ in rows).upper()
    wrapped = textwrap.fill(body, width, break_long_words=False, break_on_hyphens=False)
    report = f"INDICATION: Viral pneumonia.\nFINDINGS: {wrapped}"
    expected = set().union(*(findings for _, findings in rows))
    found = find_xray_findings(report)
    assert found == find_xray_findings(f"FINDINGS: {body}")
    # Two sentences that each name one place can add up to spread.
    assert expected <= set(found) <= expected | (MULTIFOCAL if len(rows) > 1 else NEITHER)
    assert set(find_xray_findings(f"{report}\n\n{tail}")) >= expected


@pytest.mark.parametrize(
    "unit", ["a", " ", "\n", ",", "no ", "both ", "history:", "resolved and ", "no opacity, "]
)
def test_a_long_repetitive_text_is_read_quickly(unit):
    # Quadratic work on this much text would take minutes.
    started = time.process_time()
    found = find_xray_findings(unit * (100_000 // len(unit)) + "\nFINDINGS: Pneumonia.")
    assert time.process_time() - started < 3
    assert set(found) == TYPICAL
