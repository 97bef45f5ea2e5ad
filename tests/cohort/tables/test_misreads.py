from datetime import datetime

import pytest
from hypothesis import given
from hypothesis import strategies as st
from openpyxl import Workbook

from cds_service.cohort.tables.cells import quantity
from cds_service.cohort.tables.dates import iso_time
from fixtures.resources import MODEL_CODES
from tests.cohort.running_commands import batch, fields, need_analytics
from tests.cohort.tables.tabled import column, refusal, scored, table

need_analytics()


@pytest.mark.parametrize(
    ("title", "values", "message"),
    [
        ("creatinine", [61, 72, 66], "its median of 66 fits umol/L better than mg/dL"),
        ("creatinine [mg/dL]", [61, 72, 66], "fits umol/L better"),
        ("glucose", [5.2, 6.1], "fits mmol/L better"),
        ("crp", [4, 9, 11, 12, 20], "fits mg/dL better than mg/L"),
        ("bun", [4, 5, 6, 7, 9], "fits mmol/L better"),
        ("temperature", [98.6], "fits [degF] better"),
        ("temperature [degF]", [37.2], "fits Cel better"),
        ("spo2", [0.95, 0.88], "fits 1 better than %"),
        ("lymphocytes", [12, 18, 25, 9, 30], "fits lymphocyte_percent in % better"),
        ("troponin_i", [0.01, 0.04], "fits ng/mL better"),
        ("creatinine", [0.9] * 20 + [70] * 5, "some of its values fit mg/dL, and others umol/L"),
        ("creatinine", [0.9] * 95 + [70] * 5, "some of its values fit mg/dL, and others umol/L"),
        ("bilirubin", [0.6] * 12 + [7, 8, 9, 10, 11], "fit mg/dL, and others umol/L"),
        ("platelets", [210, "1.200", 95], "1.200 may be over a thousand"),
        ("diabetes", [1, 2, 2], "it holds 1 and 2"),
    ],
)
def test_values_that_do_not_fit_their_column_stop_the_run(tmp_path, title, values, message):
    error = refusal(tmp_path, column(title, values))
    assert f"{title}: " in error
    assert message in error


@pytest.mark.parametrize(
    ("title", "values"),
    [
        ("creatinine", [9.5]),
        ("crp [mg/L]", [1, 2, 3, 3, 4]),
        ("creatinine", [0.9, 1, 2, 8, 14, 28]),
        ("bilirubin", [0.4, 0.6, 0.9, 1.2, 41]),
    ],
)
def test_values_that_are_extreme_but_real_are_scored(tmp_path, title, values):
    rows, notes = scored(tmp_path, column(title, values))
    assert len(rows) == len(values)
    assert "taken as missing" not in notes


@pytest.mark.parametrize(
    ("title", "usual", "stray"),
    [
        ("creatinine", 0.9, 75),
        ("creatinine [umol/L]", 80, 5.5),
        ("bilirubin [umol/L]", 10, 0.8),
        ("lymphocytes", 1.2, 600),
        ("pao2", 80, 11),
        ("glucose", 110, 5.5),
        ("troponin_i", 12, 0.04),
    ],
)
def test_one_stray_value_in_another_unit_is_missing(tmp_path, title, usual, stray):
    rows, notes = scored(tmp_path, column(title, [usual] * 9 + [stray, "NA"]))
    assert f"{title}: likelier to be in another unit, taken as missing (1, such as row 11)" in notes
    assert rows[9] == rows[10] | {"id": "9"}


@pytest.mark.parametrize(
    ("title", "usual", "extreme"),
    [
        ("pf_ratio", 180, 48),
        ("pf_ratio [mmHg]", 180, 55),
        ("urea [mmol/L]", 7, 75),
        ("glucose", 110, 21),
        ("glucose [mmol/L]", 6, 62),
        ("bilirubin", 0.8, 40),
    ],
)
def test_the_sickest_patients_value_is_no_stray(tmp_path, title, usual, extreme):
    _, notes = scored(tmp_path, column(title, [usual] * 9 + [extreme]))
    assert "taken as missing" not in notes


@pytest.mark.parametrize("timed", [False, True])
@pytest.mark.parametrize(
    ("lymphocytes", "wbc", "is_real"),
    [
        *[(250, 270, True), (640, 655, True), (212.4, "", True)],
        *[(250, 4, False), (412.5, 3.1, False), (250, 900, False), (250, "", False)],
        (2500, 3000, False),  # Both are per µL.
    ],
)
def test_the_lymphocytes_of_leukaemia_are_no_stray(tmp_path, timed, lymphocytes, wbc, is_real):
    """250 beside 4 white cells is a count per µL. Alone, or beside 900, it could be either."""
    draws = [*[(1.2, 7)] * 9, (lymphocytes, wbc)]
    time = ",2020-03-01 09:10" * timed
    lines = [f"{n}{time},70,yes,{part},{whole}" for n, (part, whole) in enumerate(draws)]
    header = f"id{',time' * timed},age,covid_19,lymphocytes,wbc"
    _, notes = scored(tmp_path, "\n".join([header, *lines]))
    assert ("lymphocytes: " in notes) != is_real


def test_a_stray_value_is_believed_if_its_cell_gives_the_unit(tmp_path):
    rows, _ = scored(tmp_path, column("creatinine", [0.9] * 9 + [40, "40 mg/dL"]))
    assert [row["sofa_min"] for row in rows[9:]] == ["0", "4"]


def test_a_stray_value_in_a_timed_table_earns_no_points(tmp_path):
    lines = [f"a,2020-03-01 0{n}:10,{value}\n" for n, value in enumerate([0.9] * 8 + [75])]
    stays = table(tmp_path, "id,arrival,end,age\na,2020-03-01 00:05,2020-03-03 08:00,70", "s.csv")
    (row,), notes = scored(tmp_path, "id,time,creatinine\n" + "".join(lines), "--stays", stays)
    assert row["sofa_min"] == "0"
    assert "creatinine: unknown unit, so not used (1, such as creatinine in cohort.csv" in notes


@pytest.mark.parametrize("other", ["0.125", "1.250"])
def test_mixed_decimal_marks_stop_the_run(tmp_path, other):
    error = refusal(tmp_path, f'id,procalcitonin [ng/mL],temperature\na,{other},37\nb,,"38,5"\n')
    assert "Decimal marks are mixed" in error
    assert f"procalcitonin [ng/mL] has {other}" in error


@pytest.mark.parametrize(
    "text",
    [
        "id,bun\n1,20\n1,25\n2,30\n",
        "MRN,bun\n1,20\n1,25\n2,30\n",
        "Study ID,age\n1,60\n1,60\n2,70\n",
        "NHS number,bun\n1,20\n1,25\n2,30\n",
        "id,bun\n1,20\n,25\n,30\n2,30\n",
        "id,patient_id,bun\n1,7,20\n2,7,25\n3,7,30\n4,7,30\n",
        "id,input,value\n1,bun,20\n1,age,70\n",
    ],
)
def test_patients_who_repeat_with_no_time_stop_the_run(tmp_path, text):
    assert "patients repeat, and there is no time" in refusal(tmp_path, text)


def test_a_patient_may_come_back(tmp_path):
    assert len(scored(tmp_path, "id,patient_id,bun\n1,7,20\n2,7,25\n3,8,30\n")[0]) == 3
    text = "patient,arrival,bun\n7,2020-03-01,20\n7,2020-06-01,25\n"
    assert len(scored(tmp_path, text)[0]) == 2


def test_a_count_of_zero_is_missing_and_reported(tmp_path):
    (zero, empty), notes = scored(
        tmp_path, "id,platelets,lymphocytes,oxygen_flow\na,0,0.0,0\nb,,,0\n"
    )
    assert zero | {"id": ""} == empty | {"id": ""}
    assert "lymphocytes: zeros, taken as missing (1)" in notes
    assert "oxygen_flow" not in notes


def test_si_values_are_scored_on_sofas_own_si_bands(tmp_path):
    """The band of 1 point begins at 110 µmol/L, or at 1.2 mg/dL. 109 µmol/L is 1.23 mg/dL."""
    rows, _ = scored(tmp_path, column("creatinine [umol/L]", [109, 110]))
    assert [row["sofa_min"] for row in rows] == ["0", "1"]


def test_a_heap_of_999_is_missing(tmp_path):
    rows, notes = scored(tmp_path, column("bun,platelets", ["20,999"] * 5 + ["20,200"] * 6))
    assert "platelets" in rows[0]["sofa_missing"]
    assert "platelets: a heap of 999, taken as missing (5)" in notes


def test_a_workbook_is_read_as_it_is_shown(tmp_path):
    book = Workbook()
    for row in (["id", "spo2", "respiratory_rate", "oxygen_flow"], [7, 0.88, 18, 0]):
        book.active.append(row)
    book.active["A2"].number_format, book.active["B2"].number_format = "000", "0%"
    book.create_sheet("Notes").append(["spo2", "On arrival"])
    book.save(tmp_path / "cohort.xlsx")
    (row,), _ = batch(tmp_path, tmp_path / "cohort.xlsx")
    assert fields(row, "id", "qcsi_min", "qcsi_max") == ("007", "5", "5")


def test_a_row_of_data_does_not_outvote_the_header(tmp_path):
    rows, _ = scored(tmp_path, "id,spo2,a,b,c\nx,,diabetes,asthma,copd\ny,86,,,\n")
    assert [row["id"] for row in rows] == ["x", "y"]


def test_sum_is_a_total_only_if_it_adds_up(tmp_path):
    text = "surname,age\nLee,30\nRoy,40\nSum,{}\n"
    assert len(scored(tmp_path, text.format(55))[0]) == 3
    assert len(scored(tmp_path, text.format(70))[0]) == 2


def test_a_stray_quote_does_not_swallow_rows(tmp_path):
    assert "never closed" in refusal(tmp_path, 'id,age,note\na,50,"tall\nb,60,\nc,70,5 ft 2"\n')


@pytest.mark.parametrize(
    ("covid", "test", "applies"),
    [("negative", "", False), ("", "negative", False), ("yes", "negative", True), ("", "", True)],
)
def test_a_row_can_say_that_it_has_no_covid(tmp_path, covid, test, applies):
    (row,), _ = scored(tmp_path, f"id,spo2,covid_19,sars_cov_2_test\na,95,{covid},{test}\n")
    assert (row["qcsi_status"] != "not-applicable") == applies


def test_many_faults_give_a_few_notes(tmp_path):
    inputs = ["spo2", "bun", "crp", "wbc", *MODEL_CODES]
    titles = [*inputs, *(f"other {n}" for n in range(60))]
    _, notes = scored(tmp_path, f"age,{','.join(titles)}\n50{',pending' * len(titles)}\n")
    assert len(notes.splitlines()) == 11
    assert "and 52 more" in notes


def test_one_column_feeds_the_group_of_every_score(tmp_path):
    (yes, no), _ = scored(tmp_path, "id,age,COPD,Dementia\na,40,1,1\nb,40,0,0\n")
    # Charlson gives each 1. 4C gives two comorbidities 2.
    assert fields(yes, "charlson_min", "isaric-4c_min") == ("2", "2")
    # Not having COPD leaves other lung diseases open, but dementia is settled.
    assert int(yes["charlson_max"]) - int(no["charlson_max"]) == 1


def test_a_table_of_codes_counts_what_was_present_on_admission(tmp_path):
    codes = "id,diagnoses,present_on_admission\na,I50.9,Y\na,J449,Y\na,I63.9,N\n"
    stays = table(tmp_path, "id,age\na,70\nb,70\n")
    rows, _ = batch(tmp_path, stays, table(tmp_path, codes, "codes.csv"))
    assert [fields(r, "charlson_min", "charlson_max") for r in rows] == [("2", "2"), ("0", "0")]


def test_a_history_or_a_bare_category_gives_the_range_that_it_does_in_a_chart(tmp_path):
    rows, _ = scored(tmp_path, "id,age,prior_diagnoses\na,70,Z85.3\nb,70,Z86.73\nc,70,E11\n")
    ranges = [fields(row, "charlson_min", "charlson_max") for row in rows]
    assert ranges == [("0", "2"), ("1", "1"), ("0", "2")]


def test_codes_that_may_be_from_discharge_are_not_taken_for_history(tmp_path):
    assert "prior_diagnoses" in refusal(tmp_path, "id,age,diagnoses\na,70,I50.9\n")
    (row,), _ = scored(tmp_path, "id,age,prior_diagnoses\na,70,4280 V451\n")
    assert row["charlson_min"] == "3"  # Heart failure 1, and dialysis 2: both are ICD-9.


@given(st.integers(0, 10**8), st.sampled_from([(".", ","), (",", "."), (",", " "), (".", "")]))
def test_a_number_is_read_back_however_it_is_written(hundredths, marks):
    text = f"{hundredths / 100:,.2f}".translate({ord("."): marks[0], ord(","): marks[1]})
    assert quantity(text, "", marks[0]).value == hundredths / 100


@given(
    st.datetimes(datetime(1970, 1, 1), datetime(2060, 1, 1)),  # noqa: DTZ001
    st.sampled_from(
        [
            ("%d/%m/%Y %H:%M:%S", "day-first"),
            ("%m/%d/%y %I:%M:%S %p", "month-first"),
            ("%d.%m.%Y, %H:%M:%S", "day-first"),
            ("%Y/%m/%d %H:%M:%S", ""),
            ("%d-%b-%Y %H:%M:%S", ""),
            ("%A, %B %d, %Y %H:%M:%S", ""),
        ]
    ),
)
def test_a_time_is_read_back_however_it_is_written(moment, style):
    assert iso_time(moment.strftime(style[0]), style[1]) == moment.isoformat(timespec="seconds")
