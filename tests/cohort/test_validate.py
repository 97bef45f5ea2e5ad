import json
import re

import pytest

from fixtures.resources import encounter, patient, readings, when
from tests.cohort.running_commands import batch, need_analytics
from tests.commands import invoke, ndjson
from tests.public_data import public_data
from tests.scoring import default_site
from tests.sites import site_of

need_analytics()

HOSTILE = "<script>alert(1)</script>"
# qCSI 0: 2 of 40 died. qCSI 5: 6 of 20. qCSI 10: 8 of 10. With no SpO2, 0 to 5: 1 of 10.
CELLS = (("98,0", 2, 40), ("85,0", 6, 20), ("85,5", 8, 10), (",0", 1, 10))


def validate(data, out, *options):
    result = invoke("validate", data, "--outcome", "died", "--out", out, *options)
    assert result.exit_code == 0, result.output
    return json.loads((out / "metrics.json").read_text()), (out / "report.html").read_text("utf-8")


@pytest.fixture(scope="module")
def validated(tmp_path_factory):
    folder = tmp_path_factory.mktemp("validate")
    lines = ["id,respiratory_rate,spo2,oxygen_flow,sex,Hospital,Died", "secret,16,98,0,f,North,"]
    lines += [
        f",16,{cells},{'fm'[n % 2]},{HOSTILE if n % 2 else 'North'},{'yes' if n < died else 'no'}"
        for cells, died, stays in CELLS
        for n in range(stays)
    ]
    (folder / "cohort.csv").write_text("\n".join(lines))
    return validate(folder / "cohort.csv", folder / "out", "--by", "hospital")


def test_figures_by_hand(validated):
    metrics, _ = validated
    qcsi = metrics["scores"]["qcsi"]
    assert (metrics["stays"], metrics["events"], metrics["left_out"]) == (80, 17, 1)
    assert (qcsi["incomplete"], qcsi["missing"]) == (10, {"spo2": 10})
    assert qcsi["auroc"] == pytest.approx((3 * 23.5 + 6 * (47 + 7) + 8 * (61 + 1)) / 17 / 63)
    assert qcsi["average_precision"] == pytest.approx((8 * 0.8 + 6 * 14 / 30 + 3 * 17 / 80) / 17)
    expected = 50 * 0.04 + 20 * 0.30 + 10 * 0.57
    assert qcsi["calibration"]["expected_observed"] == pytest.approx(expected / 17)
    low = qcsi["tiers"][0]
    assert (low["published"], low["observed"]["value"], low["settled"]["of"]) == ("4%", 0.06, 40)
    edge = [
        qcsi["edges"][0][name]["value"] for name in ("sensitivity", "specificity", "ppv", "npv")
    ]
    assert edge == pytest.approx([14 / 17, 47 / 63, 14 / 30, 47 / 50])
    assert qcsi["groups"]["hospital"]["North"]["events"] == 9
    assert qcsi["groups"]["sex"]["male"]["stays"] == 40
    assert any(
        {pair["first"], pair["second"]} == {"qcsi", "news2"} for pair in metrics["comparisons"]
    )
    assert metrics["scores"]["cova"]["auroc"] is None


def test_the_report_stands_alone_and_holds_no_row(validated):
    metrics, page = validated
    assert all(
        link.startswith(("data:", "#")) for link in re.findall(r'(?:src|href)="(.*?)"', page)
    )
    assert HOSTILE not in page
    assert "&lt;script&gt;" in page
    assert "secret" not in page + json.dumps(metrics)
    assert "at its lower bound, in 10 stays (12.5%)" in page
    assert "This cohort is small" in page
    for plot in ("ROC curve", "Calibration", "Decision curve", "Precision and recall"):
        assert f'alt="{plot} of qCSI"' in page


def test_an_export_adds_the_highest_of_the_stay(tmp_path):
    text = ""
    for number, died in enumerate([True, True, False, False]):
        chart = [patient(deceasedDateTime=when(30) if died else None), encounter("IMP", 0, 30)]
        chart += readings(1, respiratory_rate=16) + readings(20, respiratory_rate=16 + 10 * died)
        text += ndjson(chart).replace('"p"', f'"{number}"').replace("/p", f"/{number}")
    (tmp_path / "export.ndjson").write_text(text)
    metrics, page = validate(tmp_path / "export.ndjson", tmp_path / "out")
    qsofa = metrics["scores"]["qsofa"]
    assert (qsofa["auroc"], qsofa["variants"]["highest"]["auroc"]) == (0.5, 1)
    assert "The highest score of the stay" in page


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("age,died\n50,0\n60,0\n", "0 stays with the event and 2 without"),
        ("age,died\n50,dead\n60,alive\n", "died: not 0, 1, yes, no, true or false"),
        ("age,death\n50,0\n", "There is no column 'died'. Besides inputs, there are: death."),
    ],
)
def test_a_bad_outcome_leaves_no_report(tmp_path, text, message):
    (tmp_path / "cohort.csv").write_text(text)
    result = invoke(
        "validate", tmp_path / "cohort.csv", "--outcome", "died", "--out", tmp_path / "o"
    )
    assert result.exit_code == 2
    assert message in result.stderr
    assert not (tmp_path / "o").exists()


@pytest.mark.usefixtures("no_plots")
def test_montefiore_agrees_with_scikit_learn_on_the_batch_file(tmp_path):
    from sklearn.metrics import roc_auc_score

    folder = public_data("montefiore")
    scores, site = ["isaric-4c", "curb-65", "sofa", "two-step"], tmp_path / "site"
    site_of(site, scores=scores)
    metrics, _ = validate(folder, tmp_path / "report", "--site", site)
    rows, _ = batch(tmp_path, folder, "--site", site)
    assert (metrics["stays"], metrics["events"]) == (2354, 621)
    for score in scores:
        lows = [float(row[f"{score}_min"]) for row in rows]
        expected = roc_auc_score([row["died"] == "1" for row in rows], lows)
        assert metrics["scores"][score]["auroc"] == pytest.approx(expected)


def test_the_report_opens_with_a_verdict_and_names_its_input(validated):
    metrics, page = validated
    assert "did best" in metrics["summary"][0]
    assert page.index("did best") < page.index("<table>")
    assert "cohort.csv" in page
    assert "`" not in page
    assert "<code>cds-service fit csi</code>" in page


@pytest.fixture
def no_plots(monkeypatch):
    monkeypatch.setattr("cds_service.cohort.validation.report.plots", lambda score: {})


def write(folder, header, *groups):
    """Each group is a row's cells, and how many died of how many."""
    rows = [f"{cells},{int(n < died)}" for cells, died, stays in groups for n in range(stays)]
    (folder / "cohort.csv").write_text("\n".join([f"{header},died", *rows]))
    return folder / "cohort.csv"


@pytest.mark.usefixtures("no_plots")
def test_a_column_is_compared_with_our_scores(tmp_path):
    groups = ("98,1.5", 2, 40), ("98,70", 8, 10), ("85,70", 6, 10), ("85,", 1, 5), ("85,n.d.", 0, 1)
    data = write(tmp_path, "spo2,Vendor index", *groups)
    metrics, page = validate(data, tmp_path / "out", "--compare", "Vendor index")
    found = metrics["scores"]["vendor_index"]
    assert (found["stays"], found["no_figure"]) == (60, 6)
    assert found["auroc"] == pytest.approx((14 * (38 + 3) + 2 * 19) / 16 / 44)
    pair = next(c for c in metrics["comparisons"] if c["second"] == "qcsi")
    ours = (6 * (40 + 2) + 10 * 20) / 16 / 44
    assert pair["difference"] == pytest.approx(found["auroc"] - ours)
    assert "vendor_index: not a number" in page


@pytest.mark.usefixtures("no_plots")
def test_a_small_tier_cannot_be_worked_out_by_subtraction(tmp_path):
    cells = (("98,0", 2, 40), ("85,0", 6, 20), ("85,5", 3, 3))
    lines = [f"16,{each},{int(n < died)}" for each, died, stays in cells for n in range(stays)]
    (data := tmp_path / "cohort.csv").write_text(
        "\n".join(["respiratory_rate,spo2,oxygen_flow,died", *lines])
    )
    metrics, page = validate(data, tmp_path / "out")
    qcsi = metrics["scores"]["qcsi"]
    shown = [row["observed"] and row["observed"]["of"] for row in qcsi["tiers"]]
    assert shown == [40, 23, 0, None]
    assert "with the few in high" in page
    assert [edge["tier"] for edge in qcsi["edges"]] == ["low-intermediate"]
    assert qcsi["roc"] == [[0, 0], [round(14 / 52, 4), round(9 / 11, 4)], [1, 1]]


@pytest.mark.usefixtures("no_plots")
def test_small_groups_are_hidden_unless_asked_for(tmp_path):
    groups = ("16,98,0,North", 2, 30), ("16,85,0,NORTH", 5, 10), ("16,98,0,South", 2, 20)
    data = write(
        tmp_path, "respiratory_rate,spo2,oxygen_flow,ward", *groups, ("16,85,5,Annex", 3, 3)
    )
    metrics, page = validate(data, tmp_path / "out", "--by", "ward")
    sizes = {name: each["of"] for name, each in metrics["groups"]["ward"].items()}
    assert sizes == {"North, with small groups": 43, "South": 20}
    assert "Annex" not in page + json.dumps(metrics)
    assert not re.search(r'"(of|stays)": [1-9]\b', json.dumps(metrics))
    metrics, _ = validate(data, tmp_path / "all", "--by", "ward", "--smallest-group", 1)
    assert metrics["groups"]["ward"]["Annex"]["events"] == 3


@pytest.mark.usefixtures("no_plots")
def test_a_score_in_steps_counts_the_missing_inputs_of_every_step(tmp_path):
    data = write(tmp_path, "age,spo2", ("40,98", 2, 20), ("60,90", 8, 20))
    missing = validate(data, tmp_path / "out")[0]["scores"]["two-step"]["missing"]
    assert (missing["heart_rate"], missing["bun"], "spo2" in missing) == (40, 40, False)


def test_a_bad_out_fails_before_the_data_are_read(tmp_path):
    (tmp_path / "file").touch()
    result = invoke("validate", "absent.csv", "--outcome", "died", "--out", tmp_path / "file" / "a")
    assert "is a file, not a folder" in result.stderr


@pytest.mark.parametrize(
    ("risks", "events", "expected"),
    [
        ((0.1, 0.5), (100, 500), "match what happened"),
        ((0.1, 0.5), (200, 700), "are too low"),
        ((0.1, 0.5), (50, 300), "are too high"),
        ((0.1, 0.5), (200, 400), "are too extreme"),
        ((0.01, 0.05), (10, 50), None),
    ],
)
def test_what_is_said_of_a_scores_risks(risks, events, expected):
    import numpy as np

    from cds_service.cohort.validation.calibration import calibrate
    from cds_service.cohort.validation.verdict import calibration_verdict

    outcomes = np.concatenate([np.arange(1000) < count for count in events])
    assert calibration_verdict(calibrate(outcomes, np.repeat(risks, 1000), "")) == expected


@pytest.mark.usefixtures("no_plots")
def test_outcomes_that_came_before_the_score_are_left_out(tmp_path):
    """Ten who were dead by hour 2 had an SpO2 of 80. Ten who died later looked like the rest."""
    groups = (80, "01 10:00", 1), (98, "09 10:00", 1), (98, "09 10:00", 0)
    rows = [
        f"{spo2}{died}-{n},2020-03-01 08:00,2020-03-{end},60,2020-03-01 {clock},{spo2},{died}"
        for spo2, end, died in groups
        for n in range(10)
        for clock in ("08:30", "09:00")
    ]
    (tmp_path / "timed.csv").write_text("\n".join(["id,arrival,end,age,time,spo2,died", *rows]))
    metrics, page = validate(tmp_path / "timed.csv", tmp_path / "out")
    news2 = metrics["scores"]["news2"]
    assert (news2["auroc"], news2["stays"]) == (0.5, 20)
    assert news2["not_applicable"] == {"the outcome came before the score is taken": 10}
    assert "the outcome came before the score is taken" in page
    site_of(tmp_path / "site")
    options = "--outcome", "died", "--site", tmp_path / "site"
    notes = invoke("fit", "news2", tmp_path / "timed.csv", *options).stderr
    assert "before the score is taken, so the stay is left out (10," in notes


@pytest.mark.usefixtures("no_plots")
def test_an_early_death_still_counts_against_the_admission_readings_before_it(tmp_path):
    rows = [
        f"{died}-{n},2020-03-01 08:00,2020-03-{end},60,2020-03-01 {clock},{rate},{died},yes"
        for rate, end, died in ((32, "01 18:00", 1), (16, "09 10:00", 0))
        for n in range(10)
        for clock in ("08:30", "09:00")
    ]
    header = "id,arrival,end,age,time,respiratory_rate,died,covid_19"
    (tmp_path / "timed.csv").write_text("\n".join([header, *rows]))
    curb = validate(tmp_path / "timed.csv", tmp_path / "out")[0]["scores"]["curb-65"]
    assert (curb["auroc"], curb["stays"]) == (1, 20)


@pytest.mark.parametrize(("unsettled", "shown"), [(0, 40), (1, None), (9, None), (10, 30)])
def test_a_few_unsettled_stays_cannot_be_found_by_subtraction(unsettled, shown):
    import numpy as np

    from cds_service.cohort.validation.tiers import tier_rows

    stays, definition = np.arange(40), default_site().scores["qcsi"].definition
    low = tier_rows(definition, stays < 5, np.zeros(40), stays >= unsettled, 10)[0]
    assert (low.observed.of, low.settled and low.settled.of) == (40, shown)
