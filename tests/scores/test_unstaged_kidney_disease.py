"""4C counts kidney disease with an eGFR of 30 or less, which is stage 4 or worse."""

import pytest

from fixtures import resources as fhir
from tests.scoring import score

ICD10CM = "http://hl7.org/fhir/sid/icd-10-cm"


@pytest.mark.parametrize(
    ("system", "code", "points"),
    [
        (ICD10CM, "N18.9", (0, 1)),
        (ICD10CM, "N18.30", (0, 0)),
        (fhir.SNOMED, "709044004", (0, 1)),  # Chronic kidney disease
        (fhir.SNOMED, "433144002", (0, 0)),  # Stage 3
        (fhir.SNOMED, "431857002", (1, 1)),  # Stage 4
    ],
)
def test_only_an_unknown_stage_is_a_range(system, code, points):
    well = fhir.readings(respiratory_rate=16, spo2=98, oxygen_flow=0, gcs=15, bun=10, crp=5)
    stay = [fhir.patient(30), fhir.encounter(), fhir.covid_test(), *well]
    result = score([*stay, fhir.condition(code, system, hour=-100)], 2)["scores"]["isaric-4c"]
    assert (result["min"], result["max"]) == points
