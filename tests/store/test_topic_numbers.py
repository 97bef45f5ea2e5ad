"""Epic hides a card whose topic code was overridden, so a worse card gets a new code."""

import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from cds_service.store.errors import StoreDown
from cds_service.store.store import Store
from fixtures.resources import encounter, observation, patient
from fixtures.stories import vitals
from tests.hooks.tokens import override
from tests.store.service import serving

EPIC = [{"issuer": "i", "jwks_file": "k", "ehr": "epic"}]
FIRST, SECOND, THIRD = (f"deteriorationCritical{n}" for n in ("", 2, 3))
SHOCKED = [patient(), encounter(), *vitals(2, (78, 50))]


@pytest.fixture
def epic(database):
    with serving(clients=EPIC) as service:
        yield service


def codes(service, pressures, first_hour=4, patient_id="p"):
    """The code after each round of observations, each seen by another user."""
    chart, found = [patient(id=patient_id), encounter()], []
    for number, systolic in enumerate(pressures):
        service.hour = first_hour + number / 4
        chart += vitals(service.hour, (systolic, 40 if systolic < 100 else 70))
        own = [each | {"subject": {"reference": f"Patient/{patient_id}"}} for each in chart]
        cards = service.cards(own, userId=f"Practitioner/{number}", patientId=patient_id)
        found.append(next(iter(cards), None))
    return found


def test_new_observations_keep_the_code_until_they_are_worse(epic):
    found = codes(epic, [78, 76, 60, 62, 120, 78])
    assert found == [FIRST, FIRST, SECOND, SECOND, None, THIRD]


def test_a_fall_counts_from_the_mildest_card_that_could_have_been_overridden(epic):
    assert codes(epic, [60, 79, 65]) == [FIRST, FIRST, SECOND]


def test_each_patient_and_each_urgency_begins_with_the_plain_code(epic):
    assert codes(epic, [78, 60]) == [FIRST, SECOND]
    assert codes(epic, [84, 78], patient_id="other") == ["deteriorationWarning", FIRST]


@pytest.mark.parametrize("since", [observation("gcs", 7, 3), observation("oxygen_flow", 4, 3)])
def test_a_new_finding_or_more_oxygen_changes_it_on_every_worker(epic, since):
    assert list(epic.cards(SHOCKED)) == [FIRST]
    with serving(clients=EPIC) as other:
        assert list(other.cards([*SHOCKED, since])) == [SECOND]
    assert list(epic.cards([*SHOCKED, since])) == [SECOND]


def test_so_does_a_reading_that_recurs_after_it_was_called_wrong(epic):
    wrong = {"reason": {"code": "wrong-data", "system": "urn:x"}}
    epic.tell(override(epic.cards(SHOCKED)[FIRST], overrideReason=wrong))
    epic.hour = 4.5
    assert epic.cards(SHOCKED) == {}
    again = [*SHOCKED, *vitals(4.2, (78, 50))]
    assert list(epic.cards(again)) == list(epic.cards(again)) == [SECOND]


def test_while_the_database_is_down_no_code_comes_twice(epic, monkeypatch):
    async def down(*_):
        raise StoreDown

    monkeypatch.setattr(Store, "run", down)
    first, second = codes(epic, [78, 78])
    assert first != second
    assert re.fullmatch(f"{FIRST}X[0-9a-f]+", first)


def test_no_card_shares_a_code_with_an_earlier_one_that_was_a_step_milder(tmp_path, monkeypatch):
    """The step for systolic pressure is 10 mmHg."""
    monkeypatch.setenv("CDS_DATABASE_URL", f"sqlite:///{tmp_path}/audit.db")
    with serving(clients=EPIC) as service:

        @settings(max_examples=20)
        @given(st.lists(st.integers(55, 79), min_size=2, max_size=6), st.uuids())
        def check(pressures, patient_id):
            seen = list(zip(pressures, codes(service, pressures, 4, str(patient_id)), strict=True))
            for index, (now, code) in enumerate(seen):
                assert all(then - now < 10 for then, earlier in seen[:index] if earlier == code)

        check()
