"""Answers, context and filing, through the pages. Each patient scores 3 on NEWS2, and no GCS."""

import json

import pytest

from cds_service.app.filing import observation as filed_observation
from cds_service.app.visit import Case
from cds_service.chart.entries import Entry
from fixtures.resources import concept, encounter, observation, patient
from tests.app.hospital import DOCTOR, NURSE, Hospital, hours_ago
from tests.commands import json_of, run
from tests.scoring import chart_of, default_site, instant


def changes(hospital, patient_id):
    return [each for each in hospital.audited(patient_id) if each[1] not in ("sign-in", "view")]


def test_an_answer_shows_on_everyones_next_card_until_it_is_withdrawn(ehr, hospital):
    patient_id = ehr.admit(spo2=93)  # 2 more: 5, or 8 if confused.
    assert "NEWS2 5–8" in hospital.cards(patient_id)[0]["summary"]
    tab = hospital.open(patient_id).press("Alert")
    assert "Alert Dr Synthetic, just now" in tab.text
    assert "Alert" not in tab.buttons
    card = hospital.cards(patient_id, NURSE)[0]
    assert "NEWS2 5" in card["summary"]
    assert "5–8" not in card["summary"]
    assert "Dr Synthetic" in card["detail"]
    hospital.open(patient_id, user=NURSE).press("Withdraw: Alert")
    assert "NEWS2 5–8" in hospital.cards(patient_id)[0]["summary"]
    assert changes(hospital, patient_id) == [
        (DOCTOR, "enter", "acvpu=alert"),
        (NURSE, "withdraw", "acvpu=alert"),
    ]


def test_answers_and_context_follow_a_merge(ehr, hospital):
    old, kept = ehr.admit(), ehr.admit(respiratory_rate=16)
    hospital.open(old).press("Unresponsive").press("Scale 2")
    tab = hospital.open(kept)
    assert hospital.cards(kept) == []
    ehr.merge(old, into=kept)
    (card,) = hospital.cards(kept)
    assert (card["indicator"], "scale 2" in card["detail"]) == ("critical", True)
    tab.press("Refresh").press("Withdraw: Unresponsive")
    assert hospital.cards(kept) == []


def test_they_follow_a_chain_of_merges_that_runs_in_a_circle(ehr, hospital):
    first, second, third = ehr.admit(), ehr.admit(), ehr.admit()
    hospital.open(first).press("Unresponsive")
    ehr.merge(first, into=second)
    ehr.merge(second, into=third)
    ehr.merge(third, into=first)
    assert hospital.open(third).buttons.count("Withdraw: Unresponsive") == 1


def test_what_was_entered_during_a_wrong_merge_reaches_neither_patient_afterwards(ehr, hospital):
    dying, shocked = ehr.admit(), ehr.admit(pressure=(70, 40))
    hospital.open(dying).press("Confused")
    ehr.merge(dying, into=shocked)
    hospital.open(shocked).press("Set comfort care")
    assert "critical" not in [card["indicator"] for card in hospital.cards(shocked)]
    ehr.link(shocked)
    (card,) = hospital.cards(shocked)
    assert (card["indicator"], "Dr Synthetic" in card["detail"]) == ("critical", False)
    assert "Set comfort care" in hospital.open(shocked).buttons
    assert "Withdraw: Confused" in hospital.open(dying).buttons


def test_an_answer_that_is_then_in_doubt_is_named_until_it_is_given_again(ehr, hospital):
    old, kept = ehr.admit(respiratory_rate=16), ehr.admit(respiratory_rate=16)
    ehr.merge(old, into=kept)
    hospital.open(kept).press("Unresponsive")
    ehr.link(kept)
    (card,) = hospital.cards(kept)
    assert (card["indicator"], "answers from the app" in card["summary"]) == ("info", True)
    hospital.open(kept).press("Alert")
    assert hospital.cards(kept) == []


def test_a_retired_record_is_no_way_to_one_that_the_token_cannot_read(ehr, hospital):
    retired, restricted = ehr.admit(), ehr.admit()
    hospital.open(restricted).press("Unresponsive")
    ehr.link(retired, "replaced-by", f"Patient/{restricted}")
    action, fields = hospital.open(retired).button("Withdraw: Unresponsive")
    tab = hospital.open(retired, readable=[retired])
    assert "Withdraw: Unresponsive" not in tab.buttons
    tab.post(action, tab.button("Refresh")[1] | {"entry": fields["entry"]})
    assert "Withdraw: Unresponsive" in hospital.open(restricted).buttons
    assert "Dr Synthetic" not in str(hospital.cards(retired))


def test_a_link_to_another_server_brings_no_answer_of_our_patient_with_that_id(ehr, hospital):
    stranger, linked = ehr.admit(), ehr.admit(respiratory_rate=16)
    hospital.open(stranger).press("Unresponsive")
    ehr.link(linked, "replaces", f"https://other.example/fhir/Patient/{stranger}")
    assert "Withdraw: Unresponsive" not in hospital.open(linked).buttons
    assert "Dr Synthetic" not in str(hospital.cards(linked))


def test_a_double_tap_counts_once(ehr, hospital):
    patient_id = ehr.admit()
    tab = hospital.open(patient_id)
    alert = tab.button("Alert")
    assert tab.post(*alert).post(*alert).buttons.count("Withdraw: Alert") == 1
    ehr.requests()
    for words in ("File to chart: Alert", "File NEWS2 3"):
        tap = tab.button(words)
        assert tab.post(*tap).post(*tap).message == "Filed. The EHR took it."
    writes = [each for each in ehr.requests() if each.startswith("POST")]
    assert writes == ["POST /fhir/Observation", "POST /fhir/RiskAssessment"]
    assert [action for _, action, _ in changes(hospital, patient_id)].count("enter") == 1


def test_only_what_would_settle_a_tier_is_asked(ehr, hospital):
    assert "What would settle" not in hospital.open(ehr.admit(gcs=15)).text
    tab = hospital.open(ehr.admit(gcs=15, oxygen_flow=None))
    assert ("Room air" in tab.buttons, "Alert" in tab.buttons) == (True, False)
    assert "File NEWS2 3" in tab.press("Room air").buttons


@pytest.mark.parametrize(
    ("typed", "fault"),
    [("", "Enter a value"), ("16", "whole number from 3 to 15"), ("nan", "Enter a number")],
)
def test_a_bad_number_is_refused_with_its_cause(ehr, hospital, typed, fault):
    tab = hospital.open(ehr.admit()).press("Save GCS", value=typed)
    assert (tab.status, fault in tab.message) == (422, True)
    assert "File NEWS2 6" in tab.press("Save GCS", value=" 14 ").buttons


def test_a_value_that_looks_like_another_unit_must_be_confirmed(ehr, hospital):
    tab = hospital.open(ehr.admit()).press("Alert", input="creatinine", value="75", unit="mg/dL")
    assert "75 mg/dL is unusual" in tab.message
    assert "Creatinine 75 mg/dL Dr Synthetic" in tab.press("Confirm 75 mg/dL").text


@pytest.mark.parametrize("input_id", ["age", "mentation", "sars_cov_2_test", "nothing"])
def test_only_a_measurement_can_be_an_answer(ehr, hospital, input_id):
    assert hospital.open(ehr.admit()).press("Alert", input=input_id, value="20").status == 422


def test_a_newer_charted_reading_replaces_an_answer(ehr, hospital):
    patient_id = ehr.admit()
    tab = hospital.open(patient_id).press("Alert")
    ehr.chart(patient_id, observation("gcs", 12, hours_ago(-0.04)))
    with hospital.later(180):
        assert "Newer reading" in tab.press("Refresh").text
        assert "File NEWS2 6" in tab.buttons


@pytest.mark.parametrize(
    ("status", "said", "may_try_again"),
    [
        (403, "Not filed. The EHR did not take it: the FHIR server answered 403.", True),
        (422, "Not filed.", True),
        (504, "It may or may not have been filed", False),
    ],
)
def test_a_write_that_fails_is_reported_as_it_is(ehr, hospital, status, said, may_try_again):
    patient_id = ehr.admit()
    tab = hospital.open(patient_id, writeStatus=status).press("Alert").press("File to chart: Alert")
    assert tab.message.startswith(said)
    assert ("File to chart: Alert" in tab.buttons) == may_try_again
    assert "File NEWS2 3" in tab.buttons  # The answer itself stands.
    result = "refused" if may_try_again else "unknown"
    assert changes(hospital, patient_id)[-1] == (DOCTOR, "file", f"acvpu=alert: {result}")


def test_without_a_write_scope_nothing_can_be_filed(ehr, hospital):
    tab = hospital.open(ehr.admit(), readOnly=True).press("Alert")
    assert not any(words.startswith("File") for words in tab.buttons)
    assert tab.press("Withdraw: Alert", do="file-answer").status == 403


def test_only_its_author_files_an_answer_and_withdrawing_it_names_the_charts_copy(ehr, hospital):
    patient_id = ehr.admit()
    author = hospital.open(patient_id).press("Alert")
    assert "File to chart: Alert" not in hospital.open(patient_id, user=NURSE).buttons
    author.press("File to chart: Alert").press("Withdraw: Alert")
    assert "until you correct it there" in author.message
    assert "File NEWS2 3" in author.buttons  # Read back from the EHR.


def test_a_score_that_has_changed_since_it_was_seen_is_not_filed(ehr, hospital):
    patient_id = ehr.admit(gcs=15)
    tab = hospital.open(patient_id)
    ehr.chart(patient_id, observation("heart_rate", 135, hours_ago(0.1)))
    assert "has changed since you saw it" in tab.press("File NEWS2 3").message


@pytest.mark.parametrize("input_id", ["acvpu", "oxygen_support", "gcs", "temperature", "bun"])
def test_whatever_is_filed_reads_back_as_the_same_reading(input_id):
    mappings, stay = default_site().mappings, [patient(), encounter()]
    case = Case("p", None, None, chart_of(stay), instant(2), True)
    for value in mappings.inputs[input_id].levels or ("14",):
        entry = Entry("1", input_id, value, instant(1), instant(1), DOCTOR, "Dr Synthetic")
        resource = json.loads(json.dumps(filed_observation(entry, case, mappings)))
        (read,) = chart_of([*stay, resource]).readings[input_id]
        assert (read.time, read.low, read.high) == (
            instant(1),
            *mappings.inputs[input_id].bounds(value),
        )


def test_context_reaches_the_teams_cards_and_is_easy_to_undo(ehr, hospital):
    patient_id = ehr.admit(gcs=15, pressure=(70, 40))
    tab = hospital.open(patient_id).press("Set comfort care")
    (card,) = hospital.cards(patient_id)
    assert (card["indicator"], "Dr Synthetic" in card["detail"]) == ("info", True)
    tab.press("Undo: Comfort care")
    assert hospital.cards(patient_id)[0]["indicator"] == "critical"


def test_undoing_context_does_not_bring_back_what_it_replaced(ehr, hospital):
    save = "Save Usual flow, L/min"
    tab = hospital.open(ehr.admit()).press(save, value="8").press(save, value="2,5")
    assert "Dr Synthetic, just now" not in tab.press("Undo: Oxygen 2.5 L/min").text
    assert "from 0.25 to 15" in tab.press(save, value="40").message
    tab.press("Save Usual GCS", value="8").press("Scale 1", input="usual_acvpu", value="voice")
    (undo,) = [words for words in tab.buttons if words.startswith("Undo")]
    assert not any(words.startswith("Undo") for words in tab.press(undo).buttons)


def test_context_needs_a_stay(ehr, hospital):
    tab = hospital.open(ehr.admit(stay={"status": "cancelled"}))
    assert "Scale 2" not in tab.buttons
    assert tab.press("Refresh", do="enter", input="spo2_scale", value="scale-2").status == 409


def test_a_site_says_who_may_quieten_alarms(ehr, tmp_path):
    role = {
        "resourceType": "PractitionerRole",
        "id": "on-call",
        "code": [concept("urn:x", "doctor")],
    }
    ehr.add(role | {"practitioner": {"reference": DOCTOR}})
    allowed = {"roles": ["urn:x|doctor"], "users": ["Practitioner/named"]}
    with Hospital(ehr, tmp_path, may_quieten=allowed).running() as hospital:
        patient_id = ehr.admit()
        for user in (DOCTOR, "PractitionerRole/on-call", "Practitioner/named"):
            assert "Scale 2" in hospital.open(patient_id, user=user).buttons
        nurse = hospital.open(patient_id, user=NURSE)
        assert not {"Scale 2", "Set comfort care", "Save Usual GCS"} & set(nurse.buttons)
        assert nurse.press("Scale 1", value="scale-2").status == 403
        hospital.open(patient_id).press("Scale 2")
        assert nurse.press("Refresh").press("Undo: Scale 2").status == 200


def test_a_name_stays_text(ehr, hospital):
    name = "<b>Dr</b> *Bold* [x](y)"
    ehr.add({"resourceType": "Practitioner", "id": "marked-up", "name": [{"text": name}]})
    patient_id = ehr.admit("<script>", spo2=93)
    tab = hospital.open(patient_id, user="Practitioner/marked-up").press("Alert")
    assert "<b>Dr" not in tab.response.text
    assert "<script> Synthetic" not in tab.response.text
    detail = hospital.cards(patient_id)[0]["detail"]
    assert "Bold" in detail
    assert not any(markup in detail for markup in ("<b>", "*Bold*", "[x](y)"))


def test_an_answer_is_not_saved_while_the_chart_cannot_be_read(ehr, hospital):
    patient_id = ehr.admit()
    tab = hospital.open(patient_id, id="failing")
    ehr.control("launch", {"id": "failing", "broken": [f"{patient_id}/Patient"]})
    assert (tab.press("Alert").status, "it was not saved" in tab.text) == (502, True)
    ehr.control("launch", {"id": "failing", "broken": []})
    assert "Alert" in tab.press("Try again").buttons


def test_the_audit_trail_is_printed(ehr, hospital, monkeypatch):
    patient_id = ehr.admit()
    hospital.open(patient_id).press("Alert")
    monkeypatch.setenv("CDS_DATABASE_URL", str(hospital.database))
    printed = run("app-audit", "--patient", patient_id, "--user", "doctor").output
    assert f"{DOCTOR}  enter  {patient_id}  acvpu=alert" in printed
    assert json_of("app-audit", "--patient", patient_id, "--user", "nurse") == []


def test_an_answer_that_may_be_another_servers_patients_is_named_and_not_used(ehr, hospital):
    answered, other = ehr.admit(respiratory_rate=16), ehr.admit(respiratory_rate=16)
    hospital.open(answered).press("Unresponsive")
    alias = "https://internal.ehr.example/fhir"
    (card,) = hospital.cards(answered, server=alias)
    assert (card["indicator"], "answers from the app" in card["summary"]) == ("info", True)
    assert "Dr Synthetic" not in card["detail"]
    assert hospital.cards(other, server=alias) == []
