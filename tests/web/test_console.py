"""The console, without a browser."""

import gzip
import json
import re
from datetime import datetime
from zoneinfo import ZoneInfo

import pytest
from hypothesis import given
from hypothesis import strategies as st

from benchmarks.charts import chart
from cds_service.chart.phrases import timestamp
from cds_service.demo.app import create_demo
from cds_service.demo.console import KEPT, MAX_UPLOAD
from cds_service.demo.typed_time import read_time
from cds_service.site.folder import load_site
from cds_service.web.moments import clock_time
from fixtures import resources as fhir
from fixtures.stories import STORIES, rising_oxygen
from tests.hooks.ehr import SERVER, TOKEN, hook, prefetch_for
from tests.web.visiting import Visitor, text_of

BUNDLE = json.dumps(fhir.bundle(rising_oxygen())).encode()
NDJSON = "\r\n".join(map(json.dumps, rising_oxygen())).encode()
LOCAL_RATE = fhir.observation("respiratory_rate", 31, code=fhir.concept("urn:ward", "RR", "Resps"))


@pytest.mark.parametrize("name", STORIES)
def test_a_demo_patient_shows_the_cards_that_the_hook_gives(demo, name):
    shown = text_of(demo.get(f"/?patient={name}"), "cards")
    for card in demo.get(f"/demo/{name}/cards").json()["cards"]:
        assert card["summary"] in shown


def test_each_score_has_its_points_or_its_reason(demo):
    response = demo.get("/")
    assert "Lowest SpO2 90%, 2 h ago 2" in text_of(response, "score-qcsi")
    assert "Not scored: not for the inpatient setting" in text_of(response, "score-cova")


def test_readings_are_sorted_into_used_stale_rejected_and_unmapped(demo):
    old, fresh = fhir.observation("heart_rate", 88, 1), fhir.observation("spo2", 93, 20)
    impossible = fhir.observation("systolic_bp", 879, 20)
    response = demo.paste([fhir.patient(), fhir.encounter(), old, fresh, impossible, LOCAL_RATE])
    assert f"SpO2 93% just now NEWS2 Observation/{fresh['id']}" in text_of(response, "used")
    assert "Heart rate 88/min 19 h ago" in text_of(response, "stale")
    assert "879 mm[Hg] Impossible value" in text_of(response, "rejected")
    assert "Resps RR /min 1 urn:ward" in text_of(response, "unmapped")


def test_a_misspelt_resource_type_is_named(demo):
    slip, unread = LOCAL_RATE | {"resourceType": "observation"}, {"resourceType": "Claim"}
    response = demo.paste([fhir.patient(), slip, unread])
    assert "Misspelt resourceType" in text_of(response, "rejected")
    assert text_of(response, "skipped").endswith(": Claim.")


def test_a_damaged_entry_is_everyones_only_if_it_names_nobody(demo):
    damaged = fhir.observation("spo2", 80, id="whose", subject=7)
    listing = demo.paste([fhir.patient(), fhir.patient(id="q", gender=7), damaged])
    response = demo.get(listing.url.copy_add_param("patient", fhir.patient()["id"]))
    assert "Observation/whose" in text_of(response, "rejected")
    assert "Patient/q" not in text_of(response, "rejected")
    assert "name no patient: 1." in text_of(response, "of-nobody")


def test_a_sites_own_mapping_takes_effect(tmp_path):
    (tmp_path / "site.yaml").write_text("format_version: 1\n")
    (tmp_path / "mappings").mkdir()
    (tmp_path / "mappings/ward.csv").write_text("system,code,input\nurn:ward,RR,respiratory_rate\n")
    visitor = Visitor(create_demo(load_site(tmp_path)))
    response = visitor.paste([fhir.patient(), fhir.encounter(), LOCAL_RATE])
    assert "Respiratory rate 31/min" in text_of(response, "used")
    assert "urn:ward" not in text_of(response, "unmapped")


def test_another_moment_is_scored_afresh(demo):
    """At 10:00: respiratory rate 24 [1], SpO2 90 [2], 2 L/min [0]."""
    response = demo.get("/?patient=rising-oxygen&at=2025-01-15 10:00")
    assert "qCSI 3 of 12" in text_of(response, "score-qcsi")
    assert text_of(response, "scored-at") == "15 Jan 2025, 10:00 UTC"


@pytest.mark.parametrize("at", ["1990-01-01", "2025-01-15T07:00", "2030-01-01", "9999-12-31T23:59"])
def test_any_moment_can_be_drawn(demo, at):
    assert demo.get(f"/?patient=high-flow&at={at}").status_code == 200


@pytest.mark.parametrize(
    ("typed", "meant"),
    [
        ("9:00", "2025-11-01T09:00:00-04:00"),
        (" 9:30 PM ", "2025-11-01T21:30:00-04:00"),
        ("3 nov 09:00", "2025-11-03T09:00:00-05:00"),
        ("November 3, 2024 9am", "2024-11-03T09:00:00-05:00"),
        ("2025-1-5 9:00", "2025-01-05T09:00:00-05:00"),
        ("2 Nov 2025, 01:30 EDT", "2025-11-02T01:30:00-04:00"),
        ("2 Nov 2025, 01:30 EST", "2025-11-02T01:30:00-05:00"),
        ("15 Jan 2025, 12:00 UTC", "2025-01-15T07:00:00-05:00"),
        ("15 Jan 2025, 12:00 CET", None),
        ("01/02/2025 09:00", None),
        ("25:00", None),
    ],
)
def test_a_time_is_read_as_it_is_typed(typed, meant):
    zone = ZoneInfo("America/New_York")
    shown = datetime(2025, 11, 1, 12, tzinfo=zone).timestamp()
    assert timestamp(read_time(typed, zone, shown), zone) == meant


@given(st.integers(0, 2**33 // 60), st.sampled_from(["UTC", "Europe/London", "Asia/Dubai"]))
def test_the_pages_own_format_is_read_back(minutes, name):
    zone = ZoneInfo(name)
    assert read_time(clock_time(60 * minutes, zone), zone, 0) == 60 * minutes


def test_a_bad_time_is_kept_and_gets_a_message(demo):
    response = demo.get("/?at=noon")
    assert "Enter a time" in text_of(response, "at-error")
    assert 'value="noon"' in response.text


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("chart.json", BUNDLE),
        ("chart.json", b"\xef\xbb\xbf" + BUNDLE),
        ("CHART.JSON.GZ", gzip.compress(BUNDLE)),
        ("chart.ndjson", NDJSON),
        ("request.json", json.dumps(hook(prefetch_for(rising_oxygen()))).encode()),
    ],
    ids=["Bundle", "BOM", "gzip", "NDJSON", "request"],
)
def test_a_file_is_read_as_score_reads_it(demo, name, content):
    assert "qCSI 7 of 12" in text_of(demo.post("/", files={"file": (name, content)}), "cards")


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "It is empty"),
        ("</textarea><b>{", "neither JSON nor NDJSON"),
        ('{"a": 1}', "neither FHIR"),
        ('{"resourceType": "Bundle"}', "no Patient"),
        ('{"hook": "order-sign", "context": {}}', "patient-view"),
        ("[" * 50_000, "nested too deeply"),
        (json.dumps(fhir.encounter()), "give all of its files"),
    ],
    ids=range(7),
)
def test_bad_text_is_kept_and_gets_a_message(demo, text, cause):
    response = demo.post("/", data={"text": text})
    assert response.status_code == 400
    assert cause in text_of(response, "problem")
    assert text_of(response, "text") == text


def test_a_bad_file_gets_its_own_message_and_the_text_is_kept(demo):
    response = demo.post(
        "/", data={"text": "mine"}, files={"file": ("a.gz", b"this is plain text")}
    )
    assert "gzip" in text_of(response, "problem")
    assert text_of(response, "text") == "mine"


def test_a_damaged_part_of_an_export_stops_it_and_is_named(demo):
    files = [("file", ("Patient.ndjson", NDJSON)), ("file", ("Observation.ndjson.gz", b"cut"))]
    response = demo.post("/", files=files)
    assert response.status_code == 400
    assert text_of(response, "problem").startswith("Observation.ndjson.gz: ")


def test_too_much_is_refused_unread(demo):
    response = demo.post("/", content=b"", headers={"Content-Length": str(MAX_UPLOAD + 1)})
    assert response.status_code == 413
    assert "over 32 MB" in text_of(response, "problem")


def test_a_pasted_token_is_not_shown(demo):
    request = hook(prefetch_for(rising_oxygen()), SERVER)
    response = demo.post("/", data={"text": json.dumps(request)})
    assert "fhirAuthorization" in text_of(response, "request")
    assert TOKEN not in response.text


def test_only_the_last_few_charts_are_held(demo):
    addresses = [demo.paste([fhir.patient()]).url for _ in range(KEPT + 1)]
    assert "no longer held" in text_of(demo.get(addresses[0]), "problem")
    assert demo.get(addresses[1]).headers["cache-control"] == "no-store"


def test_a_crowded_chart_stays_small_and_keeps_its_one_dip(demo):
    resources = chart(3000)
    dip = next(r for r in resources[1500:] if r["code"].get("text") == "spo2")
    dip["valueQuantity"]["value"] = 61
    response = demo.paste(resources)
    assert len(response.content) < 300_000
    track = re.search(
        r'<span>SpO2</span>.*?<span>61</span>.*?"line" d="(.*?)"', response.text, re.S
    )
    heights = [float(point.split()[1]) for point in track[1].split("L")]
    assert sum(height > 80 for height in heights) == 1
    assert "may peak between them" in text_of(response)


@pytest.mark.parametrize(
    ("typed", "moment"),
    [
        ("0900", "15 Jan 2025, 09:00"),
        ("2030", "15 Jan 2025, 20:30"),
        ("15/01/2025 09:00", "15 Jan 2025, 09:00"),
        ("1/15/2025 9:00 am", "15 Jan 2025, 09:00"),
        ("15.01.2025 09:00", "15 Jan 2025, 09:00"),
        ("01/02/2025 09:00", None),
    ],
)
def test_a_time_is_read_if_it_has_one_meaning(typed, moment):
    zone = ZoneInfo("UTC")
    read = read_time(typed, zone, datetime(2025, 1, 15, 12, tzinfo=zone).timestamp())
    assert (read and clock_time(read, zone).removesuffix(" UTC")) == moment


def test_a_bundle_that_was_cut_short_stops_an_upload_of_several_files(demo):
    files = [("file", ("first.json", BUNDLE)), ("file", ("second.json", BUNDLE[:-30]))]
    response = demo.post("/", files=files)
    assert response.status_code == 400
    assert text_of(response, "problem").startswith("second.json: ")
