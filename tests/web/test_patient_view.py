"""The view of one patient that the console and the app share."""

import re
from functools import cache
from importlib.resources import files
from math import exp
from pathlib import Path

import pytest

from cds_service.chart.instant import auto
from cds_service.demo.patients import demo_patients
from cds_service.site.folder import load_site
from cds_service.web.calculation import calculate
from cds_service.web.patient import patient_view
from cds_service.web.rendering import templates
from fixtures import resources as fhir
from tests.scoring import chart_of, default_site, instant


@cache
def fitted_site():
    return load_site(Path(str(files("cds_fixtures") / "site")))


def demo_view(name):
    chart = chart_of(demo_patients()[name].bundle, fitted_site())
    return patient_view(fitted_site(), chart, auto(chart))


def workings_of(view, score_id):
    return next(each for each in view.scores if each.result.definition.id == score_id)


def ends(text):
    numbers = [float(part.replace("−", "-")) for part in re.split(" to |–", text)]
    return numbers[0], numbers[-1]


def test_no_part_holds_a_link_unless_asked_to():
    view, macros = demo_view("rising-oxygen"), templates.get_template("patient.html").module
    parts = macros.facts, macros.findings, macros.course, macros.workings, macros.sources
    assert not any("href=" in part(view) or "<form" in part(view) for part in parts)
    assert 'action="../scores/qcsi#result"' in macros.workings(view, "../")


def test_findings_come_with_what_to_do_and_the_context():
    stay = [fhir.patient(), fhir.encounter(), fhir.condition("Z66", fhir.ICD10CM, hour=0)]
    chart = chart_of([*stay, *fhir.readings(1, systolic_bp=70)])
    macros = templates.get_template("patient.html").module
    html = macros.findings(patient_view(default_site(), chart, instant(1)))
    assert "Call the emergency team" in html
    assert "do not resuscitate" in html


@pytest.mark.parametrize("name", demo_patients())
def test_every_table_adds_up_and_every_calculator_starts_from_the_chart(name):
    view = demo_view(name)
    drawn = {track.name: track.now for track in view.timeline.scores} if view.timeline else {}
    for each in view.scores:
        assert drawn.get(each.result.definition.name) in (None, each.shown.parts[0])
        result, column = each.result, [ends(row.adds) for row in each.rows]
        assert tuple(map(sum, zip(*column, strict=True))) == pytest.approx(ends(each.total))
        if each.heading == "Points" and not result.course:
            assert ends(each.total) == (result.min, result.max)
        calculation = view.calculator(result.definition.id)
        filled = calculation.workings.result
        assert calculation.entries.errors == {}
        assert (filled.min, filled.max, filled.tier) == (result.min, result.max, result.tier)


def test_a_what_if_keeps_what_the_stay_could_have_reached_at_another_time():
    view = demo_view("intensive-care")
    filled, highest = view.calculator("cobalt-local"), view.assessment.of("cobalt-local").max
    assert filled.widened_by_chart
    for hidden, kept in (filled.typed["chart_highest"], True), ("999", False), ("nan", False):
        typed = {**filled.typed, "gcs": "15", "chart_highest": hidden}
        assert (calculate(view.site, filled.score, typed).workings.result.max == highest) == kept


def test_a_models_baseline_and_effects_add_to_its_log_odds():
    view = demo_view("rising-oxygen")
    logistic = workings_of(view, "uci-critical-local")
    risk = 100 / (1 + exp(-ends(logistic.total)[0]))
    assert risk == pytest.approx(logistic.result.estimate, abs=1)  # Each term is rounded.
    trees, result = fitted_site().scores["csi-local"].model, view.assessment.of("csi-local")
    log_odds = trees.log_odds([line.values[0].low for line in result.lines])
    assert trees.baseline + sum(result.effects()) == pytest.approx(log_odds)


def test_a_highest_of_stay_above_its_lines_says_why():
    each = workings_of(demo_view("intensive-care"), "cobalt-local")
    assert ends(each.total)[1] < each.result.max
    assert f"could have reached {each.result.max:g}" in " ".join(each.notes)


@pytest.mark.parametrize(
    ("gaps", "row"),
    [({}, "none of its diagnoses"), ({"diagnosis": "lost"}, "its diagnoses could not be read")],
)
def test_unread_diagnoses_are_not_called_none(gaps, row):
    chart = chart_of([fhir.patient(), fhir.encounter()])
    chart.gaps |= gaps
    view = patient_view(default_site(), chart, instant(1))
    assert [each.item for each in workings_of(view, "charlson").rows] == [row]


def test_a_calculator_is_filled_in_the_unit_that_was_charted():
    stay = [fhir.patient(), fhir.encounter(), fhir.covid_test()]
    chart = chart_of([*stay, *fhir.readings(1, urea=12, creatinine=25)])
    view = patient_view(default_site(), chart, instant(1))
    typed = view.calculator("curb-65").typed
    assert (typed["bun"], typed["bun.unit"]) == ("12", "urea mmol/L")
    assert view.calculator("sofa").entries.stated["creatinine"] == (25, 25)
