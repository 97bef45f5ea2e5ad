"""The console of the real `demo` command, in Chromium."""

import json
from pathlib import Path

import pytest

from fixtures import resources as fhir
from fixtures.stories import rising_oxygen
from tests.hooks.answers import RISING_OXYGEN, headlines, words

playwright = pytest.importorskip("playwright.sync_api", reason="needs Playwright")
expect = playwright.expect

AS_THE_SANDBOX = (Path(__file__).parent / "sandbox.js").read_text("utf-8")
MARKUP = "<img src=x onerror=alert(1)><b>bold</b>"
PHONE = {"width": 390, "height": 700}


def drop(page, **files):
    """Each file is a list of resources, sent as NDJSON, or else text."""
    texts = {
        name.replace("_", "."): each if isinstance(each, str) else "\n".join(map(json.dumps, each))
        for name, each in files.items()
    }
    transfer = page.evaluate_handle(
        """texts => {
            const files = new DataTransfer();
            for (const name in texts) files.items.add(new File([texts[name]], name));
            return files;
        }""",
        texts,
    )
    page.dispatch_event("main", "drop", {"dataTransfer": transfer})


def test_choosing_a_moment_scores_it(page):
    page.goto("/?patient=well")
    page.get_by_role("link", name="Rising oxygen").click()
    page.locator("#score-qcsi > summary").click()
    page.get_by_role("link", name="Earlier").focus()
    page.keyboard.press("Enter")
    expect(page.locator("#scored-at")).to_contain_text("10:00")
    expect(page.locator("#score-qcsi > summary")).to_contain_text("3 of 12")
    expect(page.locator("#score-qcsi table").first).to_be_visible()
    page.locator(".moments rect").last.click()
    expect(page.locator("#cards")).to_contain_text("qCSI 7 of 12")
    page.get_by_label("Time, in UTC").fill("2025-01-15 09:30")
    page.keyboard.press("Enter")
    expect(page.locator("#scored-at")).to_contain_text("09:30")
    page.reload()
    expect(page.locator("#scored-at")).to_contain_text("09:30")


def test_pasted_markup_shows_as_text(page):
    cannula = fhir.concept("urn:ward", "NC", "Nasal cannula") | {"text": MARKUP}
    resources = [
        fhir.patient(name=[{"given": [MARKUP], "family": "Synthetic"}]),
        fhir.encounter("EMER"),
        fhir.covid_test(),
        fhir.observation("spo2", 95),
        fhir.chest_xray("Multifocal pneumonia <b>bold</b> <img src=x>."),
        fhir.observation("acvpu", MARKUP),
        fhir.observation("oxygen_support", "", valueCodeableConcept=cannula),
        fhir.observation("spo2", 1, code=fhir.concept(MARKUP, MARKUP, MARKUP)),
    ]
    page.goto("/?patient=well")
    page.get_by_text("Your own data").click()
    page.get_by_label("Paste a hook request").fill("{ oops")
    page.get_by_role("button", name="Score it").click()
    expect(page.locator("#problem")).to_contain_text("neither JSON nor NDJSON")
    expect(page.get_by_label("Paste a hook request")).to_have_value("{ oops")
    page.get_by_label("Paste a hook request").fill(json.dumps(fhir.bundle(resources)))
    page.get_by_role("button", name="Score it").click()
    expect(page.get_by_role("heading", level=1)).to_have_text(f"{MARKUP} Synthetic")
    for part in ("cards", "used", "rejected", "unmapped"):
        expect(page.locator(f"#{part}")).to_contain_text("<b>bold</b>")
    expect(page.locator("main img, main b")).to_have_count(0)


def test_a_record_with_no_usable_reading_opens_inside_its_stay_and_says_why(page):
    local = fhir.observation("spo2", 90, code=fhir.concept("urn:ward", "SAT", "Sats"))
    page.goto("/?patient=well")
    drop(page, chart_ndjson=[fhir.patient(70), fhir.encounter(end=30), local])
    expect(page.locator("#why-unread")).to_contain_text("No reading could be used")
    expect(page.locator("#why-unread")).to_contain_text("Sats")
    expect(page.locator("#why-unread")).to_be_in_viewport()
    expect(page.locator("#age")).to_have_text("70 years")
    expect(page.locator("#scored-at")).to_contain_text("16 Jan 2025")


def test_an_export_is_dropped_whole_and_each_patient_has_only_their_own_rows(page):
    other = {"subject": {"reference": "Patient/q"}}
    theirs = [fhir.observation("heart_rate", 900, **other) for _ in range(250)]
    theirs.append(fhir.observation("spo2", 81, code=fhir.concept("urn:ward", "Q"), **other))
    patient, *story = rising_oxygen()
    page.goto("/?patient=well")
    drop(
        page,
        Patient_ndjson=[patient | {"name": [{"text": "First"}]}, fhir.patient(id="q")],
        Observation_ndjson=[*story, fhir.observation("systolic_bp", 879), *theirs],
        Procedure_ndjson="",
        LICENSE_txt="Not FHIR",
    )
    expect(page.locator("#left-out")).to_contain_text("LICENSE.txt")
    page.get_by_role("link", name="First").click()
    expect(page.locator("#cards")).to_contain_text("qCSI 7 of 12")
    expect(page.locator("#rejected tbody tr")).to_have_count(1)
    expect(page.locator("#unmapped .count")).to_have_text("0")
    page.get_by_role("link", name="All 2 of your patients").click()
    page.get_by_role("link", name="q", exact=True).click()
    # With the nameless row, which could be an SpO2.
    expect(page.locator("#rejected tbody tr")).to_have_count(251)
    expect(page.locator("#unmapped .count")).to_have_text("1")


def test_a_model_has_one_figure_and_a_table_that_adds_up(page):
    page.goto("/")
    figure = page.locator("#score-csi-local > summary .value").inner_text()
    expect(page.locator(".track", has_text="CSI (demo)").locator("strong")).to_have_text(figure)
    page.locator("#score-uci-critical-local > summary").click()
    table = page.locator("#score-uci-critical-local .sums").first
    expect(table.locator("tbody tr").first).to_contain_text("Baseline")
    *terms, total = (
        float(text.replace("−", "-")) for text in table.locator("td:last-child").all_inner_texts()
    )
    assert sum(terms) == pytest.approx(total)


def test_a_story_is_told_only_at_its_own_moment_and_back_undoes_a_step(page):
    page.goto("/")
    expect(page.locator("#story")).to_be_visible()
    page.get_by_role("link", name="Earlier").click()
    expect(page).to_have_title("Rising Oxygen Synthetic, 15 Jan 2025, 10:00 UTC · Risk scores")
    expect(page.locator("#story")).to_have_count(0)
    page.go_back()
    expect(page.locator("#scored-at")).to_contain_text("12:00")
    expect(page).to_have_title("Rising Oxygen Synthetic, 15 Jan 2025, 12:00 UTC · Risk scores")
    page.go_forward()
    expect(page.locator("#scored-at")).to_contain_text("10:00")


def test_a_mistyped_time_leaves_the_moment_alone(page):
    page.goto("/")
    time = page.get_by_label("Time, in UTC")
    for typed, moment in ("09:00", "09:00"), ("9:7x", "09:00"), ("15 Jan 2025, 10:30 UTC", "10:30"):
        time.fill(typed)
        time.press("Enter")
        expect(time).to_have_attribute("aria-invalid", str("x" in typed).lower())
        expect(page.locator("#scored-at")).to_have_text(f"15 Jan 2025, {moment} UTC")


def test_on_a_phone_earlier_stays_under_the_finger(page):
    page.set_viewport_size(PHONE)
    page.goto("/?patient=rising-oxygen")
    earlier = page.get_by_role("link", name="Earlier")
    for section in ("h1", "#course"):
        page.locator(section).scroll_into_view_if_needed()
        place, moment = earlier.bounding_box(), page.locator("#scored-at").inner_text()
        page.mouse.click(place["x"] + 9, place["y"] + 9)
        expect(page.locator("#scored-at")).not_to_have_text(moment)
        assert earlier.bounding_box() == place


def test_on_a_phone_an_error_is_in_view_and_a_suggestion_is_no_button(page):
    page.set_viewport_size(PHONE)
    page.goto("/")
    suggestions = page.locator(".suggestions").first
    expect(suggestions).to_contain_text("An EHR would also offer")
    expect(suggestions).to_have_css("border-top-width", "0px")
    suggestions.scroll_into_view_if_needed()
    drop(page, chart_json="{ oops")
    expect(page.get_by_role("alert")).to_contain_text("neither JSON nor NDJSON")
    expect(page.get_by_role("alert")).to_be_in_viewport()


def test_a_death_with_only_a_date_does_not_hide_the_last_day(page):
    stay = [fhir.patient(deceasedDateTime="2025-01-15"), fhir.encounter()]
    page.goto("/?patient=well")
    drop(page, chart_ndjson=[*stay, *fhir.readings(2, spo2=80)])
    expect(page.locator("#findings")).to_contain_text("SpO2 80%")


def test_the_app_and_the_ward_open_from_the_console(page):
    page.goto("/")
    page.get_by_role("link", name="Open in the app").click()
    expect(page.locator("#findings")).to_contain_text("qCSI 7")
    assert "/app/" in page.url
    page.goto("/?patient=well")
    page.get_by_role("link", name="Ward", exact=True).click()
    expect(page.locator("main")).to_contain_text("NEWS2")


def test_what_if_starts_from_the_chart_and_keeps_what_the_form_cannot_hold(page):
    page.goto("/")
    page.locator("#score-qcsi > summary").click()
    page.get_by_text("What if? qCSI").click()
    calculator = page.locator("#what-if-qcsi")
    expect(calculator.get_by_role("status")).to_contain_text("7 of 12")
    for label, value in ("SpO2", "97"), ("Oxygen flow", "1"):
        calculator.get_by_label(label, exact=True).fill(value)
    expect(calculator.get_by_role("status")).to_contain_text("1 of 12 May understate the risk")
    expect(calculator.get_by_role("status")).to_contain_text("the chart also shows oxygen")
    expect(page.locator("#score-qcsi > summary")).to_contain_text("7 of 12")
    calculator.get_by_role("button", name="Back to the chart").click()
    expect(calculator.get_by_role("status")).to_contain_text("7 of 12")


@pytest.mark.parametrize("with_prefetch", [True, False])
def test_the_sandbox_gets_cards_from_the_one_link(page, running, other_origins, with_prefetch):
    page.goto("/")
    link = page.get_by_role("link", name="CDS Hooks sandbox").get_attribute("href")
    assert link.startswith("https://sandbox.cds-hooks.org/?")
    assert link in running[1].split()
    page.goto(other_origins[0])
    answer = page.evaluate(AS_THE_SANDBOX, {"link": link, "withPrefetch": with_prefetch})
    assert answer["name"] == "Rising Oxygen"
    assert headlines(answer)[0] == RISING_OXYGEN[0]
    assert "Could not read" not in words(answer)


def test_a_page_of_another_origin_gets_nothing(page, running, other_origins):
    page.goto(other_origins[1])
    with pytest.raises(playwright.Error, match="Failed to fetch"):
        page.evaluate("url => fetch(url)", f"{running[0]}/fhir/Patient")


@pytest.mark.parametrize(
    "path", ["/?patient=vendor-shaped", "/scores", "/scores/isaric-4c", "/docs"]
)
def test_a_page_is_accessible_and_fits_any_width(page, serious_findings, path):
    page.goto(path)
    # One embedded calculator stands for all, as axe takes long over a dozen.
    folded = "details:not(.what-if), #what-if-isaric-4c"
    page.evaluate("all => document.querySelectorAll(all).forEach(e => e.open = true)", folded)
    for width in (1440, 390, 240):
        page.set_viewport_size({"width": width, "height": 800})
        assert page.evaluate("document.documentElement.scrollWidth") <= width
        # A phone shows all that a desktop does, so other widths need only the rule on layout.
        only = () if width == 390 else ["scrollable-region-focusable"]
        assert serious_findings(page, only) == []
