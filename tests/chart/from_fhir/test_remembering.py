"""What a code means is remembered between charts, and must not outlive the tables that gave it."""

import json
from datetime import UTC

from cds_service.chart.derived import builtin_mappings
from cds_service.chart.from_fhir.build import build_chart
from cds_service.chart.policy import Policy
from cds_service.fhir.documents import read_values
from fhir_mappings.mappings import Row
from fixtures.resources import concept, observation, patient

LOCAL = "http://example.org/flowsheet"


def pulses(mappings, code):
    resources = [patient(), observation("heart_rate", 130, 1, code=code)]
    record = read_values(json.dumps(each).encode() for each in resources)
    chart = build_chart(record, "p", mappings, UTC, Policy())
    return [reading.low for reading in chart.readings.get("heart_rate", ())]


def test_a_code_counts_once_it_is_mapped_and_only_in_those_tables():
    mappings, others, code = builtin_mappings(), builtin_mappings(), concept(LOCAL, "HR1")
    assert pulses(mappings, code) == []
    mappings.add(Row(LOCAL, "HR1", "heart_rate"))
    assert (pulses(mappings, code), pulses(others, code)) == ([130], [])


def test_a_code_with_a_huge_name_is_not_kept():
    mappings = builtin_mappings()
    pulses(mappings, concept(LOCAL, "HR1") | {"text": "x" * 5000})
    assert len(repr(list(mappings.remembered))) < 500
