"""What a vendor withholds or cannot supply, and what its cards and its analyst need."""

import pytest
import respx
import yaml
from typer.testing import CliRunner

from cds_service.cards.model import Action, Card, Coding, Source, Suggestion
from cds_service.cli.main import app as command
from cds_service.hooks.app import create_app
from cds_service.hooks.vendor_cards import for_epic
from fixtures.resources import condition, encounter, observation, patient
from fixtures.stories import DIABETES, low_risk, rising_oxygen, vitals, well
from tests.fhir.server import Server, replying
from tests.hooks.answers import called_low, comparable, words
from tests.hooks.assessing import assessed
from tests.hooks.ehr import (
    SERVER,
    answer_to,
    hook,
    keys,
    observation_keys,
    outcome,
    prefetch_for,
    resources_in,
    searchset,
    withheld,
)
from tests.hooks.tokens import trusted
from tests.scoring import instant, site_with

NO_RESULTS = outcome("processing", "warning", "4101")


def with_notice(chart, key, notice):
    prefetch = prefetch_for(chart)
    found = resources_in(prefetch[key]) or [NO_RESULTS]
    return hook(prefetch | {key: searchset([*found, notice])})


@pytest.mark.parametrize(
    ("key", "kind", "sub_type", "gap"),
    [
        ("conditions", "Condition", "Encounter Diagnosis", "diagnosis"),
        ("conditions", "Condition", "Problems", "diagnosis"),
        ("conditions", "Condition", "Genomics", None),
        ("conditions", "Condition", "Care Plan Problem", None),
        (
            "conditions",
            "Condition",
            "Genomics. Not authorized for Condition - Problems",
            "diagnosis",
        ),
        ("conditions", "Condition", "Dental Finding", None),
        ("conditions", "Condition", "Outside Record Problems", None),
        ("covidTests", "Observation", "SmartData Elements", None),
        ("covidTests", "Observation", "Vitals", None),
        ("covidTests", "Observation", "Labs", "test"),
        ("bedsideReadings", "Observation", "Vitals", "bedside"),
        ("bedsideReadings", "Observation", "Labs", None),
        ("oxygenProcedures", "Procedure", "SDOH Intervention", None),
    ],
)
@pytest.mark.parametrize("chart", [[patient(), encounter()], [*well(), condition(DIABETES)]])
def test_epics_59204_is_judged_by_its_sub_type_and_not_by_what_came(
    chart, key, kind, sub_type, gap
):
    assessment = assessed(with_notice(chart, key, withheld(kind, sub_type)))
    assert list(assessment.gaps) == ([gap] if gap else [])


def test_empty_searches_at_epic_put_no_card_on_a_well_inpatient():
    prefetch = prefetch_for([patient(), encounter(), *vitals(1, temperature=38.2)])
    for key in observation_keys():
        notices = [NO_RESULTS, withheld("Observation", "SmartData Elements")]
        prefetch[key] = searchset([*resources_in(prefetch[key]), *notices])
    assert answer_to(hook(prefetch)) == {"cards": []}


@pytest.mark.parametrize("charted", [True, False])
def test_an_unknown_sub_type_is_a_gap_only_if_none_of_a_parts_searches_found_anything(charted):
    prefetch = prefetch_for([patient(), encounter(), *([observation("spo2", 97)] * charted)])
    for key in keys("bedsideReadings"):
        notice = withheld("Observation", "Social History")
        prefetch[key] = searchset([*resources_in(prefetch[key]), notice])
    assert ("bedside" in assessed(hook(prefetch)).gaps) != charted


OPTIONAL = ("oxygenProcedures", "procedures", "infusions", "chestXrays", "covidReports")


@pytest.mark.parametrize("code", ["forbidden", "not-supported"])
def test_types_that_the_prefetch_leaves_out_or_refuses_unsettle_no_fresh_reading(code):
    whole = answer_to(hook(prefetch_for(low_risk())))
    refused = dict.fromkeys(keys(*OPTIONAL), outcome(code))
    for prefetch in prefetch_for(low_risk(), refused), prefetch_for(low_risk()) | refused:
        answer = answer_to(hook(prefetch))
        assert "qCSI" in called_low(answer) == called_low(whole)
        assert "not read" not in words(answer)


@pytest.mark.parametrize(("status", "granted"), [(400, False), (403, False), (500, True)])
def test_nor_does_a_type_that_the_server_refuses(status, granted):
    server = Server(low_risk())
    server.instead = dict.fromkeys(OPTIONAL, replying(status))
    respx.get(url__startswith=SERVER).mock(side_effect=server.handle)
    assessment = assessed(hook(server=SERVER))
    assert bool(assessment.gaps) == granted
    assert assessment.of("qcsi").tier == (None if granted else "low")


@pytest.mark.parametrize(("ehr", "most"), [("generic", 0), ("epic", 4)])
def test_at_epic_no_vasopressor_is_taken_as_absent(ehr, most):
    """Every other organ scores 0, and a vasopressor can add up to 4."""
    chart = [*low_risk(), observation("pao2", 95, 3.75)]
    assessment = assessed(hook(prefetch_for(chart)), ehr)
    assert (assessment.of("sofa").min, assessment.of("sofa").max) == (0, most)
    assert assessment.gaps == {}


def cards_at(ehr, chart):
    site = site_with(clients=[{"issuer": "i", "jwks_file": "k", "ehr": ehr}])
    return answer_to(hook(prefetch_for(chart)), create_app(site, lambda: instant(4)))["cards"]


def code_at_epic(chart):
    return cards_at("epic", chart)[0]["source"]["topic"]["code"]


def test_epic_gets_a_topic_code_for_each_urgency():
    assert code_at_epic(low_risk()) == "deteriorationInfo"
    assert code_at_epic(rising_oxygen()) == "deteriorationCritical"


def test_oracle_health_gets_the_standard_cards():
    chart = rising_oxygen()
    assert comparable(cards_at("oracle", chart)) == comparable(cards_at("generic", chart))


PREFERENCE_LIST = "urn:com.epic.cdshooks.action.code.system.preference-list-item"


def suggesting(*resources):
    suggestions = tuple(Suggestion("a", "b", (Action("create", "c", each),)) for each in resources)
    source = Source("d", Coding("e", "deterioration", "f"))
    return Card("g", "h", "info", source, "i", {}, suggestions, "any")


def order(system):
    return {"resourceType": "ServiceRequest", "code": {"coding": [{"system": system, "code": "1"}]}}


@pytest.mark.parametrize(("in_hospital", "category"), [(True, "inpatient"), (False, "outpatient")])
def test_epic_is_offered_only_orders_from_its_own_lists(in_hospital, category):
    refused = {"resourceType": "RiskAssessment"}, order("http://loinc.org")
    cards = [suggesting(*refused, order(PREFERENCE_LIST)), suggesting(*refused)]
    some, none = for_epic(cards, {}, in_hospital)
    [kept] = [suggestion.actions[0].resource for suggestion in some.suggestions]
    assert kept["code"] == order(PREFERENCE_LIST)["code"]
    assert kept["category"][0]["coding"][0]["code"] == category
    assert (none.suggestions, none.selection_behavior) == ((), None)


def checked(folder, *clients):
    settings = {"format_version": 1, "public_url": "https://cds.example", "clients": list(clients)}
    (folder / "site.yaml").write_text(yaml.safe_dump(settings))
    return CliRunner().invoke(command, ["check", "--site", str(folder)])


def test_check_prints_what_epics_analyst_types_in(tmp_path):
    result = checked(tmp_path, trusted(tmp_path, ehr="epic", audience="fixed-aud"))
    assert result.exit_code == 0
    for text in (
        *("https://cds.example/cds-services/risk-scores/feedback", "fixed-aud", "RS384"),
        *("mortalityWarning", "already-aware", "Encounter Diagnosis", "Binary"),
        *("Patient/{{context.patientId}}", "at most 8 hours, and none for wrong-data"),
    ):
        assert text in result.output
    assert "MedicationAdministration" not in result.output


def test_check_takes_two_tenants_of_oracle_health_and_prints_its_scopes(tmp_path):
    oracle = trusted(tmp_path, ehr="oracle", fhir_servers=[SERVER])
    result = checked(tmp_path, oracle | {"tenant": "a"}, oracle | {"tenant": "b"})
    assert (result.exit_code, result.output.count("patient/Observation.read")) == (0, 2)
    assert "listed twice" in checked(tmp_path, oracle, dict(oracle)).output
    assert "Set tenant" in checked(tmp_path, oracle).output
    assert "no FHIR server" in checked(tmp_path, trusted(tmp_path, ehr="oracle")).output
