"""An override holds only while the patient is no worse than on the card that was overridden."""

from uuid import uuid4

import pytest

from fixtures import resources as fhir
from tests.assessment.test_findings import NORMAL
from tests.assessment.wards import charted
from tests.chart.probing import table
from tests.hooks.ehr import SERVICE, hook, prefetch_for
from tests.hooks.tokens import PUBLIC_URL, bearer, override, token, trusted
from tests.store.service import FEEDBACK, serving

STAY = [fhir.patient(), fhir.encounter()]


@pytest.fixture(scope="module")
def service(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("CDS_DATABASE_URL", f"sqlite:///{tmp_path_factory.mktemp('a')}/audit.db")
        with serving() as running:
            yield running


def returns(service, before, after, reason="already-aware"):
    user, chart = str(uuid4()), [*STAY, *charted(1, **NORMAL | before)]
    feedback = override(service.cards(chart, userId=user)["deterioration"])
    feedback["feedback"][0]["overrideReason"]["reason"]["code"] = reason
    service.tell(feedback)
    assert service.cards(chart, userId=user) == {}
    return "deterioration" in service.cards([*chart, *charted(3, **after)], userId=user)


@pytest.mark.parametrize(
    ("key", "overridden", "holds", "worse"),
    [
        ("spo2", 91, 89, 88),
        ("spo2", 80, 78, 77),
        ("bp", "90/50", "81/50", "80/50"),
        ("bp", "70/40", "61/40", "55/30"),
        ("bp", "220/110", "229/110", "230/110"),
        ("rr", 25, 28, 29),
        ("hr", 135, 149, 150),
        ("hr", 39, 32, 31),  # A fifth of 39 is 7.8.
        ("rr", 7, 6, 5),
        ("gcs", 14, 13, 12),
    ],
)
def test_a_dangerous_reading_that_is_worse_by_a_step(service, key, overridden, holds, worse):
    assert not returns(service, {key: overridden}, {key: holds})
    assert returns(service, {key: overridden}, {key: worse})


@pytest.mark.parametrize(
    ("after", "expected"), [({"hr": 111}, False), ({"hr": 111, "bp": "100/60"}, True)]
)
def test_a_total_outside_hospital_that_rises_by_two_points(service, after, expected):
    """From 7 to 8, or to 9. No reading moves by its own step."""
    before = {"rr": 24, "spo2": 92, "bp": "101/60", "hr": 110, "temp": 38.5}
    user, chart = str(uuid4()), [fhir.patient(), *charted(1, **NORMAL | before)]
    service.tell(override(service.cards(chart, userId=user)["deterioration"]))
    assert bool(service.cards([*chart, *charted(3, **after)], userId=user)) == expected


@table(
    ("before", "after", "expected"),
    {
        "dangerous becomes an emergency": ({"spo2": 85}, {"spo2": 84}, True),
        "an emergency improves to dangerous": ({"bp": "70/40"}, {"bp": "88/50"}, False),
        "too fast becomes too slow": ({"hr": 135}, {"hr": 40}, True),
        "a second emergency": ({"bp": "70/40", "hr": 160}, {"hr": 161}, True),
        "pain becomes unresponsive": (
            {"gcs": None, "acvpu": "Pain"},
            {"acvpu": "Unresponsive"},
            True,
        ),
    },
)
def test_a_finding_that_the_card_did_not_hold(service, before, after, expected):
    assert returns(service, before, after) is expected


def test_a_card_returns_when_its_readings_are_overdue(service):
    user, chart = str(uuid4()), [*STAY, *charted(-7.5, **NORMAL | {"spo2": 88})]
    service.tell(override(service.cards(chart, userId=user)["deterioration"]))
    service.hour = 5
    assert "overdue" in service.cards(chart, userId=user)["deterioration"]["summary"]
    service.hour = 4


def test_wrong_data_covers_only_the_readings_that_were_on_the_card(service):
    assert returns(service, {"spo2": 80}, {"spo2": 88}, "wrong-data")
    assert not returns(service, {"spo2": 80}, {"spo2": 88})
    assert not returns(service, {"spo2": 80}, {"temp": 37}, "wrong-data")


def test_an_override_ends_with_its_stay_but_not_with_a_transfer(service):
    user, readings = str(uuid4()), list(charted(1, **NORMAL | {"spo2": 88}))

    def cards(*encounters):
        return service.cards([fhir.patient(), *encounters, *readings], userId=user)

    service.tell(override(cards(fhir.encounter("EMER"))["deterioration"]))
    assert not cards(fhir.encounter("EMER", 0, 2), fhir.encounter(start=2))
    assert cards(fhir.encounter("EMER", 0, 1.5), fhir.encounter("EMER", 3))


def test_an_override_belongs_to_one_tenant(tmp_path, monkeypatch):
    monkeypatch.setenv("CDS_DATABASE_URL", f"sqlite:///{tmp_path}/audit.db")
    request = hook(prefetch_for([*STAY, *charted(1, **NORMAL | {"spo2": 88})]))
    with serving(authenticate=True, clients=[trusted(tmp_path)], public_url=PUBLIC_URL) as running:

        def post(path, body, tenant):
            return running.http.post(path, json=body, headers=bearer(token(path, tenant=tenant)))

        post(FEEDBACK, override(*post(SERVICE, request, "north").json()["cards"]), "north")
        shown = [
            len(post(SERVICE, request, tenant).json()["cards"]) for tenant in ("north", "south")
        ]
    assert shown == [0, 1]


@pytest.mark.parametrize(
    ("key", "normal", "overridden", "holds", "worse"),
    [
        ("creatinine", 0.8, 2.1, 2.4, 4.8),
        ("platelets", 240, 45, 40, 5),
        ("bilirubin", 1, 2, 3, 11),
    ],
)
def test_a_failing_organ_that_is_worse_by_a_step(service, key, normal, overridden, holds, worse):
    for later, expected in ((holds, False), (worse, True)):
        user = str(uuid4())
        chart = [*STAY, *charted(0.5, **{key: normal}), *charted(1, **NORMAL | {key: overridden})]
        service.tell(override(service.cards(chart, userId=user)["deterioration"]))
        assert bool(service.cards([*chart, *charted(3, **{key: later})], userId=user)) is expected
