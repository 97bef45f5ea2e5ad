"""The ward list, read from a real search engine."""

import html
import re
from itertools import count, pairwise

from fixtures.resources import observation, when
from tests.app.hospital import DOCTOR, NURSE, Tab, hours_ago
from tests.fhir.searching import undated
from tests.web.visiting import text_of

_ids = count(1)


def listed(ehr, *references, **fields):
    entries = [
        r if isinstance(r, dict) else {"item": {"reference": f"Patient/{r}"}} for r in references
    ]
    ward = {
        "resourceType": "List",
        "id": f"list-{next(_ids)}",
        "title": "Night list",
        "entry": entries,
    }
    ehr.add(ward | fields)
    return f"List/{ward['id']}"


def rows(tab):
    """Each as its urgency and its patient."""
    found = re.findall(
        r'class="badge \w+">(.*?)</span>.*?role="rowheader">(.*?)<span', tab.response.text, re.S
    )
    return [(word, re.sub(r"<.*?>| Synthetic", "", who).strip()) for word, who in found]


def test_the_most_urgent_come_first_and_the_unread_are_never_shown_as_well(ehr, hospital):
    calm = {"gcs": 15, "respiratory_rate": 16, "heart_rate": 80}
    well, unsure, child = ehr.admit("Well", **calm), ehr.admit("Unsure"), ehr.admit("Child", **calm)
    ehr.add(ehr.charts[child][0] | {"birthDate": when(hours_ago(24 * 2000))[:10]})
    five, six = (
        ehr.admit("Five", gcs=15, spo2=93),
        ehr.admit("Six", gcs=15, spo2=93, heart_rate=115),
    )
    shocked, hidden, broken = ehr.admit("Shocked", pressure=(70, 40)), ehr.admit(), ehr.admit()
    everyone = [well, unsure, child, five, six, hidden, broken, shocked]
    source = listed(ehr, *everyone, {"item": {"display": "Bed 9"}})
    readable = [each for each in everyone if each != hidden]
    tab = hospital.open_ward(source, readable=readable, broken=[f"{broken}/Observation"])
    shown = rows(tab)
    assert shown[0] == ("Critical", "Shocked")
    assert set(shown[1:4]) == {
        ("Not read", w) for w in ("Bed 9", f"Patient/{hidden}", f"Patient/{broken}")
    }
    assert shown[4:] == [
        *(("Warning", "Six"), ("Warning", "Five")),
        *(("Uncertain", "Unsure"), ("Uncertain", "Child"), ("None raised", "Well")),
    ]
    assert "Not assessed: the patient is under 18" in tab.text
    assert "only while this page is open" in tab.text
    assert (DOCTOR, "view-in-ward", source) in hospital.audited(well)
    assert (
        tab.press("Refresh").post("patient", tab.button("Refresh")[1] | {"patient": hidden}).status
        == 403
    )


def test_normal_vital_signs_beside_a_failed_search_are_uncertain(ehr, hospital):
    patient_id = ehr.admit(gcs=15, respiratory_rate=16)
    tab = hospital.open_ward(listed(ehr, patient_id), broken=[f"{patient_id}/Condition"])
    assert rows(tab) == [("Uncertain", "Alder")]
    assert "Could not read diagnoses" in tab.text


def test_a_list_leaves_out_deleted_entries_and_follows_encounters(ehr, hospital):
    here, gone, by_stay = ehr.admit("Here"), ehr.admit("Gone"), ehr.admit("Stay")
    deleted = {"item": {"reference": f"Patient/{gone}"}, "deleted": True}
    stay = {"item": {"reference": f"Encounter/{ehr.charts[by_stay][1]['id']}"}}
    assert [who for _, who in rows(hospital.open_ward(listed(ehr, here, here, deleted, stay)))] == [
        "Here",
        "Stay",
    ]


def test_an_entry_on_another_server_is_not_taken_for_our_patient_with_that_id(ehr, hospital):
    there = {"reference": f"https://other.example/Patient/{ehr.admit('Here')}", "display": "There"}
    [(_, who)] = rows(hospital.open_ward(listed(ehr, {"item": there})))
    assert who == "There"


def test_a_group_has_its_active_members(ehr, hospital):
    states = {"Here": {}, "Inactive": {"inactive": True}, "Left": {"period": {"end": when(0)}}}
    members = [{"entity": {"reference": f"Patient/{ehr.admit(n)}"}} | s for n, s in states.items()]
    ehr.add(
        {"resourceType": "Group", "id": "team", "type": "person", "actual": True, "member": members}
    )
    assert [who for _, who in rows(hospital.open_ward("Group/team"))] == ["Here"]


def test_a_location_has_the_open_encounters_in_it_and_in_its_beds(ehr, hospital):
    def at(place, **fields):
        return {"location": {"reference": f"Location/{place}", "display": place.title()}} | fields

    ehr.add({"resourceType": "Location", "id": "east", "name": "East wing"})
    for whole, part in pairwise(("east", "floor", "bay", "room", "bed")):
        ehr.add(
            {"resourceType": "Location", "id": part, "partOf": {"reference": f"Location/{whole}"}}
        )
    ehr.admit("Abed", {"location": [at("bed")]})
    ehr.admit("Onward", {"location": [at("east", status="active")], "status": "unknown"})
    ehr.admit("Moved", {"location": [at("bed", status="completed"), at("west")]})
    ehr.admit("Home", {"location": [at("east")], "status": "finished"})
    tab = hospital.open_ward("Location/east")
    assert [who for _, who in rows(tab)] == ["Abed", "Onward"]
    assert "East wing 2 patients" in tab.text
    assert "Abed Synthetic Bed ·" in tab.text


def test_a_refresh_asks_only_for_what_changed(ehr, hospital):
    patient_id = ehr.admit(gcs=15)
    tab = hospital.open_ward(listed(ehr, patient_id))
    assert rows(tab) == [("None raised", "Alder")]
    (pulse,) = ehr.chart(patient_id, observation("heart_rate", 170, hours_ago(0.1)))
    ehr.requests()
    assert rows(tab.press("Refresh")) == [("Critical", "Alder")]
    searches = [each for each in ehr.requests() if "patient=" in each]
    assert searches
    assert all("_lastUpdated=gt" in each for each in searches)

    ehr.add(pulse | {"status": "entered-in-error"})
    assert rows(tab.press("Refresh")) == [("None raised", "Alder")]
    ehr.requests()
    with hospital.later(11 * 60):  # Only a whole read can show that something was deleted.
        tab.press("Refresh")
    assert not any("_lastUpdated=gt" in each for each in ehr.requests())


def test_a_patient_who_can_no_longer_be_read_is_not_shown_from_memory(ehr, hospital):
    patient_id = ehr.admit(gcs=15)
    tab = hospital.open_ward(listed(ehr, patient_id), id="fading")
    for change in (
        {"broken": [f"{patient_id}/Observation"]},
        {"broken": [], "readable": ["nobody"]},
    ):
        ehr.control("launch", {"id": "fading"} | change)
        assert rows(tab.press("Refresh"))[0][0] == "Not read"


def test_answers_and_context_count_on_the_ward(ehr, hospital):
    patient_id = ehr.admit(gcs=14, respiratory_rate=16)
    source = listed(ehr, patient_id)
    assert rows(hospital.open_ward(source))[0][0] == "Warning"
    hospital.open(patient_id).press("Save Usual GCS", value="14")
    tab = hospital.open_ward(source)
    assert (rows(tab)[0][0], "Usual GCS 14" in tab.text) == ("None raised", True)


def test_a_ward_that_cannot_be_listed_says_why(ehr, hospital):
    assert "The ward could not be read" in hospital.open_ward("List/none").text
    assert hospital.open_ward("Patient/../x").status == 422
    assert "Which ward?" in hospital.open_ward("").text
    too_many = hospital.open_ward(listed(ehr, *(f"x{n}" for n in range(201))))
    assert "it has 201 patients, and the most is 200" in text_of(too_many.response)


def test_a_session_for_one_patient_gets_no_ward(ehr, hospital):
    patient_id = ehr.admit()
    tab = hospital.open(patient_id)
    assert "Ward list" not in tab.buttons
    assert (
        tab.post("ward", tab.button("Refresh")[1] | {"ward": listed(ehr, patient_id)}).status == 403
    )


def test_a_refresh_notices_a_merge(ehr, hospital):
    old, kept = ehr.admit(gcs=15, heart_rate=170), ehr.admit(gcs=15)
    tab = hospital.open_ward(listed(ehr, kept))
    assert rows(tab)[0][0] == "None raised"
    ehr.merge(old, into=kept)
    assert rows(tab.press("Refresh"))[0][0] == "Critical"


def test_a_patients_link_holds_no_id_and_opens_only_for_the_lists_own_user(ehr, hospital):
    patients = {name: ehr.admit(name, gcs=15) for name in ("Elm", "Oak")}
    tab = hospital.open_ward(listed(ehr, *patients.values()))
    links = re.findall(r'href="(launch\?[^"]+)"', tab.response.text)
    ehr.launch(id="standalone")
    for name, link in zip(patients, links, strict=True):
        address = f"{hospital.address}/app/{html.unescape(link)}"
        assert patients[name] not in address
        assert f"{name} Synthetic" in Tab().get(address).text
    ehr.launch(id="standalone", user=NURSE)
    assert Tab().get(address).status == 404


def test_a_reading_with_only_issued_is_found_on_a_real_search_engine(ehr, hospital):
    patient_id = ehr.admit(gcs=15)
    ehr.chart(patient_id, undated(observation("heart_rate", 170, hours_ago(0.1))))
    assert rows(hospital.open_ward(listed(ehr, patient_id)))[0][0] == "Critical"
