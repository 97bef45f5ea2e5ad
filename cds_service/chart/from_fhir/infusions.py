"""MedicationAdministrations to vasopressor rates."""

from collections.abc import Iterator
from functools import cache, partial
from itertools import chain, islice

from cds_service.chart.from_fhir.guesses import is_nameless, misfiled
from cds_service.chart.from_fhir.reader import Reader, plain, texts
from cds_service.chart.from_fhir.treatments import when_given
from cds_service.chart.from_fhir.value_types import quotient
from cds_service.chart.from_fhir.values import Measure, convert
from cds_service.chart.gaps import Gaps, gaps_of
from cds_service.chart.inputs.infusion_rates import DRUGS, SOME
from cds_service.chart.model import Bounds, Reading
from cds_service.fhir.resources import (
    Concept,
    Contained,
    Dosage,
    Medication,
    MedicationAdministration,
    Quantity,
    Reference,
)
from cds_service.pacing import paced
from fhir_mappings.inputs import without_noise
from fhir_mappings.language import is_in_latin_letters
from fhir_mappings.mappings import Drug

ALSO_INJECTED = "epinephrine"
"""One dose of it, with no rate and no period, may be an injection and not an infusion."""
MOST_READ = 300
"""Of one drug's codes and names, where an ingredient counts as up to three. Thousands of doses can
share a product. A drug with more is "unnamed", unless these show it to be a vasopressor."""
_DRUG_SYSTEMS = ("rxnorm", "snomed")


def read_infusions(reader: Reader) -> None:
    """Call after the observations, which hold the weight."""
    chart = reader.chart
    products = {product.id: product for product in reader.record.of(Medication)}
    drug_of = cache(partial(find_drug, reader, products))
    elsewhere = cache(lambda route: reader.mappings.is_other_route(reader.keys(route)))
    # Taken once, because infusions that are set aside add to it.
    found, gaps = [], gaps_of(chart)
    for given in paced(reader.record.of(MedicationAdministration)):
        drug = drug_of(given.medicationCodeableConcept, given.medicationReference, given.contained)
        if drug is None or (given.dosage and elsewhere(given.dosage.route)):
            continue
        rate = _rate(given.dosage)
        if isinstance(drug, Drug):
            drugs = [drug]
        elif rate or plain(given.status) == "in-progress":
            # An infusion of something that we cannot name could be any of them.
            drugs = [Drug(name) for name in sorted(DRUGS)]
        else:
            continue
        if not (times := when_given(reader, given, {each.input for each in drugs})):
            continue
        start, end = times[0], None if times[1] == times[0] else times[1]
        for each in drugs:
            low, high = SOME, chart.inputs[each.input].limits[1]
            dose = _dose(reader, each, rate, start, gaps) if rate and each is drug else None
            if dose is not None:
                low, high = dose[0] or (SOME if dose[1] else 0), dose[1]
            elif each is not drug or (each.input == ALSO_INJECTED and not (rate or end)):
                low = 0
            found.append(Reading(each.input, start, low, high, given.source, end=end))
    for reading in sorted(found, key=lambda r: (r.time, r.source)):
        chart.readings.setdefault(reading.input, []).append(reading)


def find_drug(
    reader: Reader,
    products: dict[str | None, Medication],
    concept: Concept | None,
    reference: Reference | None,
    contained: tuple[Contained, ...] | None,
) -> Drug | str | None:
    """The vasopressor, None for another drug, or "unnamed"."""
    described = chain([concept], _of_products(reader, products, reference, contained))
    concepts = list(islice(described, MOST_READ))
    keys = list(islice((key for each in concepts for key in reader.keys(each)), MOST_READ))
    mappings = reader.mappings
    drug = mappings.drug(keys)
    if drug and not mappings.is_other_route(keys):
        return drug
    if MOST_READ in (len(concepts), len(keys)):
        return "unnamed"
    if drug:
        return None
    strays = [key for each in concepts for key in misfiled(reader, each, *_DRUG_SYSTEMS)]
    # Our names for the drugs are in Latin letters, so "Норадреналин" is no better than no name.
    no_words = not any(is_in_latin_letters(name) for each in concepts for name in texts(each))
    unnamed = all(is_nameless(reader, each) for each in concepts)
    # The tables hold no NDC or local codes, so one of those alone rules nothing out.
    ruled_out = any(key[0] in _DRUG_SYSTEMS or mappings.is_off(key) for key in keys)
    doubtful = no_words and (mappings.drug(strays) or not ruled_out)
    return "unnamed" if unnamed or doubtful else None


def _of_products(
    reader: Reader,
    products: dict[str | None, Medication],
    reference: Reference | None,
    contained: tuple[Contained, ...] | None,
) -> Iterator[Concept | None]:
    """The names and codes of the Medication referred to, of its ingredients, and of theirs."""
    inline = {f"#{each.id}": each for each in reversed(contained or ())}
    pending, seen = [reference], set()
    while pending:
        link = pending.pop()
        if link is None or link in seen:
            continue
        seen.add(link)
        yield Concept(text=link.display)
        named = reader.record.id_of(link, Medication)
        if product := inline.get(link.reference or "") or products.get(named or ""):
            if isinstance(product.code, Concept):
                yield product.code
            for ingredient in product.ingredient or ():
                yield ingredient.itemCodeableConcept
                pending.append(ingredient.itemReference)


def _rate(dosage: Dosage | None) -> Quantity | None:
    if dosage is None:
        return None
    return quotient(dosage.rateRatio) if dosage.rateRatio else dosage.rateQuantity


def _dose(reader: Reader, drug: Drug, rate: Quantity, time: float, gaps: Gaps) -> Bounds | None:
    """The rate of an infusion, in µg/kg/min."""
    chart = reader.chart
    direct, by_mass, by_volume = (
        convert(reader.mappings, chart.inputs[input_id], rate)
        for input_id in (drug.input, "dose_rate", "pump_rate")
    )
    if isinstance(direct, Measure):
        return direct.low, direct.high
    if isinstance(by_mass, Measure):
        least, most = by_mass.low, by_mass.high
    elif isinstance(by_volume, Measure) and (drug.concentration or by_volume.high == 0):
        strength = (drug.concentration or 0) * 1000
        least, most = by_volume.low * strength, by_volume.high * strength
    else:
        return None
    weights = chart.newest("weight", time, time - reader.policy.body)
    if not weights or gaps.find(frozenset({"weight"}), weights[0].time, time):
        return (0, 0) if most == 0 else None
    weight = min(weights, key=lambda each: each.low)
    return without_noise(least / weight.high), without_noise(most / weight.low)
