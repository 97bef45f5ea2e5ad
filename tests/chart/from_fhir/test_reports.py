"""Chest X-ray findings, wherever the report keeps its text."""

from base64 import b64encode

from fixtures.resources import LOINC, chest_xray, concept, observation
from tests.chart.probing import known, table

FINDING = "Patchy bilateral opacities."
CLEAR = "The lungs are clear."


def attached(content_type, text):
    form = {"contentType": content_type, "data": b64encode(text.encode()).decode()}
    return chest_xray("", presentedForm=[form])


def by_reference(**fields):
    text = {"code": concept(LOINC, "19005-8"), "valueQuantity": None, "valueString": FINDING}
    impression = observation("spo2", 0, **text | fields)
    result = [{"reference": f"Observation/{impression['id']}"}]
    return [chest_xray("", presentedForm=None, result=result), impression]


@table(
    "resources",
    {
        "presentedForm": [chest_xray(FINDING)],
        "with a charset": [attached("text/plain; charset=utf-8", FINDING)],
        "HTML": [attached("text/html", "<p>No effusion</p><p>Patchy&nbsp;<b>opacities</b></p>")],
        "conclusion": [chest_xray("", presentedForm=None, conclusion=FINDING)],
        "a conclusion beside a PDF": [
            attached("application/pdf", "%PDF") | {"conclusion": FINDING}
        ],
        "not in the conclusion": [chest_xray(FINDING, conclusion="No pneumothorax")],
        "referenced Observation": by_reference(),
    },
)
def test_where_the_text_can_be(resources):
    assert known("xray_multifocal", *resources) == "present"


@table(
    "resources",
    {
        "PDF": [attached("application/pdf", "%PDF")],
        "only a link": [chest_xray("", presentedForm=[{"url": "Binary/1"}])],
        "not base64": [chest_xray("", presentedForm=[{"contentType": "text/plain", "data": "a"}])],
        "no text": [chest_xray("", presentedForm=None)],
        "far too long": [chest_xray(CLEAR * 2000)],
        "far too much markup": [attached("text/html", CLEAR + "<b></b>" * 120_000)],
        "its Observation was not sent": by_reference()[:1],
        "its Observation is void": by_reference(status="entered-in-error"),
        "its Observation is another patient's": by_reference(subject={"reference": "Patient/x"}),
        "after a clear one": [chest_xray(CLEAR, 0), attached("application/pdf", "%PDF")],
    },
)
def test_a_report_that_cannot_be_read_is_unknown_not_clear(resources):
    assert known("xray_multifocal", *resources) is None


@table(
    ("reports", "finding"),
    {
        "none": ([], "no-report"),
        "clear": ([chest_xray(CLEAR)], "absent"),
        "negated": ([chest_xray("No patchy or bilateral opacities.")], "absent"),
        "cleared since": ([chest_xray(CLEAR, 2), chest_xray(FINDING, 1)], "absent"),
        "worse since": ([chest_xray(FINDING, 2), chest_xray(CLEAR, 1)], "present"),
        "two at once": ([chest_xray(CLEAR), chest_xray(FINDING)], "present"),
        "four days old": ([chest_xray(FINDING, -92)], "no-report"),
        "not taken yet": ([chest_xray(FINDING, 6)], "no-report"),
        "not a chest X-ray": ([chest_xray(FINDING, code=concept(LOINC, "18748-4"))], "no-report"),
    },
)
def test_the_newest_report_counts(reports, finding):
    assert known("xray_multifocal", *reports) == finding


def test_the_two_findings_are_separate():
    report = chest_xray("Right lower lobe pneumonia.")
    assert known("xray_multifocal", report) == "absent"
    assert known("xray_typical_for_covid", report) == "present"
