"""How many diagnoses in public sample records the built-in SNOMED CT list puts in the right groups.

    python -m benchmarks.snomed_in_records FOLDER

The folder holds a clone of each repository in ORIGINS, named as "owner+name". snomed_labels.csv
gives each concept in them the ICD-10-CM codes that its name implies, or `none` if it is plainly in
no group. It is model-labelled from the names alone, and was written before the list was first run
on them. A concept is relevant if those codes are in a group.
"""

import argparse
import csv
from collections.abc import Collection
from pathlib import Path

from scipy.stats import binomtest

from benchmarks.sample_records import diagnoses
from fhir_mappings.builtin import load_mappings
from fhir_mappings.concepts import Concept
from fhir_mappings.mappings import Mappings

ORIGINS = {
    "US vendors' C-CDA": ("jddamore+ccda-samples", "chb+sample_ccdas"),
    "HL7's and Microsoft's samples": ("HL7+C-CDA-Examples", "microsoft+FHIR-Converter"),
    "SMART sample patients": ("smart-on-fhir+sample-patients",),
    "International Patient Summaries": ("jddamore+IPSviewer", "hl7-eu+gravitate-health"),
    "Australia": ("hl7au+au-fhir-test-data", "hl7au+au-fhir-ps"),
    "Netherlands": ("Nictiz+Nictiz-testscripts",),
    "England": ("nhsconnect+integration-adaptor-gp2gp",),
}
SYNTHEA = "smart-on-fhir+generated-sample-data/R4/SYNTHEA"
"""Not pooled, because Synthea is one of the list's sources."""


def read_labels() -> dict[str, Concept]:
    text = Path(__file__).with_name("snomed_labels.csv").read_text(encoding="utf-8")
    return {row["code"]: Concept(**row) for row in csv.DictReader(text.splitlines())}


def share(hits: list[bool]) -> str:
    if not hits:
        return "no cases"
    low, high = binomtest(sum(hits), len(hits)).proportion_ci(method="wilson")
    return f"{sum(hits)}/{len(hits)} = {sum(hits) / len(hits):.1%} ({low:.1%} to {high:.1%})"


def report(title: str, labels: Collection[Concept], mappings: Mappings) -> None:
    whole: list[bool] = []
    found: list[bool] = []
    in_range: list[bool] = []
    right: list[bool] = []
    for label in labels:
        keys = (mappings.key("icd10cm", code) for code in label.meanings)
        wanted = {group for key in keys for group in mappings.groups(key) or ()}
        given = mappings.groups(("snomed", label.code))
        possible = given
        if possible is None:
            possible = mappings.possible_groups([mappings.key("text", label.display)])
        if wanted:
            whole.append(wanted <= (given or set()))
        found += (group in (given or ()) for group in wanted)
        in_range += (group in possible for group in wanted)
        right += (group in wanted for group in given or ())
    print(f"{title}: {len(labels)} concepts")
    print(f"  relevant concepts in all their groups  {share(whole)}")
    print(f"  pairs of a concept and a group found   {share(found)}")
    print(f"  pairs found, or widened by the name    {share(in_range)}")
    print(f"  precision of the pairs given           {share(right)}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    folder = parser.parse_args().folder
    labels, mappings = read_labels(), load_mappings()

    def labelled(*clones: str) -> set[Concept]:
        codes = {code for clone in clones for code, _ in diagnoses(folder / clone)}
        return {labels[code] for code in codes & labels.keys()}

    by_origin = {title: labelled(*clones) for title, clones in ORIGINS.items()}
    by_origin["Pooled"] = set().union(*by_origin.values())
    by_origin["Synthea"] = labelled(SYNTHEA)
    for title, concepts in by_origin.items():
        report(title, concepts, mappings)


if __name__ == "__main__":
    main()
