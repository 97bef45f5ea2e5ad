import gzip

import pytest
from openpyxl import Workbook

from tests.cohort.running_commands import batch, fields, need_analytics
from tests.commands import invoke

need_analytics()

CLEAN = """id,age,sex,respiratory_rate,spo2,oxygen_flow,temperature,crp [mg/dL],hospital
a,70,male,30,90,3,38.5,12.5,North
b,40,female,16,98,0,36.8,0.4,South
"""


def scored(tmp_path, text):
    (tmp_path / "cohort.csv").write_text(text, encoding="utf-8")
    return batch(tmp_path, tmp_path / "cohort.csv")


def test_rows_are_scored_as_inpatients_at_presentation(tmp_path):
    (sick, well), notes = scored(tmp_path, CLEAN)
    # Rate 30 [2], flow 3 [4], SpO2 90 [2].
    assert fields(sick, "qcsi_min", "qcsi_tier", "hospital") == ("8", "high-intermediate", "North")
    # Age 70 [6], male [1], rate 30 [2], SpO2 90 [2], CRP 125 mg/L [2].
    assert fields(sick, "isaric-4c_min", "isaric-4c_status") == ("13", "incomplete")
    assert fields(well, "qcsi_max", "cova_status") == ("0", "not-applicable")
    assert "no score reads hospital" in notes


@pytest.mark.parametrize("name", ["scores.csv", "scores.parquet"])
def test_only_its_owner_can_read_the_batch_file(tmp_path, name):
    (tmp_path / "cohort.csv").write_text(CLEAN, encoding="utf-8")
    assert invoke("batch", tmp_path / "cohort.csv", "--out", tmp_path / name).exit_code == 0
    assert (tmp_path / name).stat().st_mode & 0o777 == 0o600


@pytest.mark.parametrize(
    "text",
    [
        CLEAN.replace(",", ";").replace(".", ","),
        CLEAN.replace(",", "\t"),
        "\ufeffOur cohort\n\n" + CLEAN.replace("\n", "\n\n"),
        CLEAN.replace("respiratory_rate", "Respiratory Rate").replace(",male", ",M"),
        CLEAN.replace("crp [mg/dL]", "CRP (mg/dl)"),
        CLEAN.replace(" [mg/dL],hospital", ",hospital\n,years,,/min,%,L/min,°C,mg/dL,"),
        CLEAN.replace("hospital", "hospital\n,-,-,-,-,-,-,-,-") + "Exported from the warehouse\n",
        "id,Patient,,Bedside,,,,Laboratory,\n" + CLEAN,
        CLEAN.replace(",90,", ",90%,").replace(",12.5,", ",125 mg/L,"),
        CLEAN.replace("temperature", "temperature [degF]")
        .replace("38.5", "101.3")
        .replace("36.8", "98.24"),
    ],
)
def test_a_file_as_people_save_it_gives_the_same_result(tmp_path, text):
    assert scored(tmp_path, text)[0] == scored(tmp_path, CLEAN)[0]


def test_xlsx_and_parquet_give_the_same_result(tmp_path):
    import duckdb

    expected, _ = scored(tmp_path, CLEAN)
    table = duckdb.read_csv(str(tmp_path / "cohort.csv"))
    table.write_parquet(str(tmp_path / "cohort [1].parquet"))
    book = Workbook()
    for row in (table.columns, *table.fetchall()):
        book.active.append(row)
    book.save(tmp_path / "cohort.xlsx")
    (tmp_path / "cohort.csv.gz").write_bytes(gzip.compress(CLEAN.encode()))
    assert batch(tmp_path, tmp_path / "cohort.csv.gz")[0] == expected
    assert batch(tmp_path, tmp_path / "cohort.xlsx")[0] == expected
    assert batch(tmp_path, tmp_path / "cohort [1].parquet")[0] == expected


def test_bad_values_are_counted_and_widen_the_score(tmp_path):
    text = 'id,spo2,sex,platelets,respiratory_rte\na,5,1,"1,200",20\nb,950,m,NA,20\nc,low,f,,\n'
    rows, notes = scored(tmp_path, text)
    assert [fields(row, "qcsi_min", "qcsi_max") for row in rows] == [("0", "12")] * 3
    assert "spo2: impossible value, taken as missing (2, such as row 2)" in notes
    assert "spo2: not a number, taken as missing (1, such as row 4)" in notes
    assert "platelets: not a number, taken as missing (1," in notes
    assert "sex: not one of female, male, taken as missing (1," in notes
    assert "respiratory_rte (did you mean respiratory_rate?)" in notes


@pytest.mark.parametrize("numbers", ["1,200;36.8", "1.200;36,8", "1 200,0;36,8"])
def test_other_cells_settle_what_a_separator_means(tmp_path, numbers):
    (row,), notes = scored(tmp_path, f"id;platelets;temperature\na;{numbers}\nTotal;1;1\n")
    assert fields(row, "sofa_min", "one-step_min") == ("0", "2")  # 350 or more platelets.
    assert "a total, not a stay, so left out (1," in notes


def test_setting_and_age_decide_which_scores_apply(tmp_path):
    rows, _ = scored(tmp_path, "age,spo2,setting\n50,95,outpatient\n9,95,\n50,95,ICU\n")
    assert fields(rows[0], "qcsi_status", "cova_status") == ("not-applicable", "incomplete")
    assert rows[1]["qcsi_reason"] == "the patient is under 18"
    assert rows[2]["qcsi_status"] == "incomplete"


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (
            "age,crp [mmHg]\n50,1\n60,2\n",
            "crp [mmHg]: unknown unit (2 values). Its units are: mg/L",
        ),
        ("age,urea\n50,7\n", "urea: it has no unit, and needs one of mmol/L"),
        ("bun,urea [mmol/L]\n20,7\n", "bun: in 2 columns"),
        ("age,temperature\n50,36,8\n", "row 2 has more cells than the header"),
        ("a,b\n1,2\n", "Name its columns after inputs"),
        ("age,spo2\n", "holds no stays"),
        ("", "it is empty"),
    ],
)
def test_an_unusable_table_is_refused_and_nothing_is_written(tmp_path, text, message):
    (tmp_path / "cohort.csv").write_text(text)
    result = invoke("batch", tmp_path / "cohort.csv", "--out", tmp_path / "scores.csv")
    assert result.exit_code == 2
    assert message in result.stderr
    assert [path.name for path in tmp_path.iterdir()] == ["cohort.csv"]


def test_no_cell_can_run_as_a_formula(tmp_path):
    (row,), _ = scored(tmp_path, "id,age,@note,change\n=1+1,50,-2+3,-1.5\n")
    assert fields(row, "id", "'@note", "change") == ("'=1+1", "'-2+3", "-1.5")
    assert float(row["elixhauser_min"]) < 0


def test_parquet_keeps_text_and_types(tmp_path):
    import duckdb

    (tmp_path / "c.csv").write_text('id,spo2,note\n007,85,"=a,""b""\nc"\n')
    assert invoke("batch", tmp_path / "c.csv", "--out", tmp_path / "s.parquet").exit_code == 0
    table = duckdb.read_parquet(str(tmp_path / "s.parquet"))
    assert table.project("id, note, qcsi_min, age").fetchall() == [("007", '=a,"b"\nc', 5, None)]


@pytest.mark.parametrize("command", [["batch"], ["validate", "--outcome", "died"]])
def test_without_the_extra_the_commands_say_how_to_install_it(monkeypatch, command):
    monkeypatch.setattr("cds_service.cli.cohort_run.find_spec", lambda name: None)
    result = invoke(*command, "cohort.csv", "--out", "out.csv")
    assert result.exit_code == 2
    assert "pip install '.[analytics]'" in result.stderr
