"""The safety net on random charts, across settings, pregnancy, context and COVID-19 status."""

from statistics import median

from hypothesis import given, settings
from hypothesis import strategies as st

from tests.assessment.wards import URGENCY, answer_for, urgency

one = st.sampled_from
LADDERS = {  # Each runs from normal to ever worse.
    "rr": ([16, 22, 25, 36, 37, 50], [16, 10, 8, 7]),
    "spo2": ([92, 91, 87, 84, 83, 60],),
    "hr": ([80, 95, 125, 131, 160, 161], [80, 45, 40, 39]),
    "bp": (["124/76", "105/60", "95/55", "85/50", "79/40", "50/30"],),
    "temp": ([37, 38.5, 39.5], [37, 35.5, 34]),
    "gcs": ([15, 14, 9, 8, 3],),
}
EMERGENCIES = [
    {"hr": 39}, {"hr": 161}, {"rr": 7}, {"rr": 37}, {"bp": "79/40"}, {"spo2": 83}, {"gcs": 8},
    {"acvpu": "Pain"},
]  # fmt: skip
ROW = st.fixed_dictionaries(
    {},
    optional={key: one(sorted({v for ladder in ls for v in ladder})) for key, ls in LADDERS.items()}
    | {
        "spo2": one([99, 97, 94, 92, 90, 86, 80]),
        "o2": one([0, 0, 2, 4, 6, 10, 15]),
        "device": one(["Room air", "Nasal cannula", "HFNC", "CPAP", "BiPAP", "Ventilator"]),
        "creatinine": one([0.8, 1.5, 4]),
        "platelets": one([240, 90]),
        "bun": one([12, 45]),
        "crp": one([5, 120]),
        "spo2_scale": one([1, 2]),
    },
)
DIAGNOSES = {
    "U07.1": 0, "Z20.822": 0, "J18.9": 0, "Z3A.32": 0, "O80": -10, "J96.12": -400, "G47.33": -400,
    "Z99.11": -400, "Z99.2": -400, "Z66": 0, "Z51.5": 0, "E11.9": -400, "I50.9": -400,
}  # fmt: skip
IN_HOSPITAL = ["inpatient", "emergency"]


def cases(settings_):
    return st.fixed_dictionaries(
        {
            "age": one([25, 58, 84]),
            "setting": one(settings_),
            "diagnoses": st.sets(one(list(DIAGNOSES)), max_size=4).map(
                lambda codes: {code: DIAGNOSES[code] for code in sorted(codes)}
            ),
            "charted": st.dictionaries(
                one([0.5, 1, 3, 9, 20, 30, 80]), ROW, min_size=1, max_size=4
            ),
        }
    ).map(lambda case: case | {"opened": max(case["charted"]) + 0.5})


ANYWHERE = cases([*IN_HOSPITAL, "outpatient", "none", "intensive-care"])


def with_newest(case, row):
    hour = case["opened"] - 0.1
    return case | {"charted": case["charted"] | {hour: row}}


def by_topic(answer):
    return {c["source"]["topic"]["code"]: URGENCY.index(c["indicator"]) for c in answer["cards"]}


@settings(max_examples=150)
@given(cases([*IN_HOSPITAL, "outpatient", "none"]), one(EMERGENCIES))
def test_an_emergency_reading_is_critical_or_on_a_new_ventilator_a_warning(case, emergency):
    ventilated = any(row.get("device") == "Ventilator" for row in case["charted"].values())
    capped = ventilated and "Z99.11" not in case["diagnoses"]
    got = urgency(answer_for(with_newest(case, emergency)))
    assert got == "critical" or (capped and got == "warning")


@settings(max_examples=120)
@given(ANYWHERE, one([(key, ladder) for key, ls in LADDERS.items() for ladder in ls]))
def test_a_worse_reading_never_lowers_urgency_or_removes_a_card(case, worsening):
    key, ladder = worsening
    before = {}
    for value in ladder:
        after = by_topic(answer_for(with_newest(case, {key: value})))
        assert all(after.get(topic, 0) >= level for topic, level in before.items()), value
        before = after


@settings(max_examples=80)
@given(ANYWHERE)
def test_more_oxygen_never_lowers_urgency(case):
    steps = [answer_for(with_newest(case, {"o2": litres})) for litres in (1, 3, 5, 7, 15, 40)]
    levels = [URGENCY.index(urgency(answer)) for answer in steps]
    assert levels == sorted(levels)


@settings(max_examples=150)
@given(cases(IN_HOSPITAL))
def test_time_alone_never_turns_a_bedside_finding_into_silence(case):
    not_bedside = {"organ-failure", "kidney-injury", "neutropenic-fever"}
    alarmed = False
    for later in (0, 3, 9, 11.6, 12, 30, 100, 600):
        answer = answer_for(case | {"opened": case["opened"] + later})
        assert not alarmed or urgency(answer) in ("warning", "critical"), later
        alarmed = alarmed or any(f["id"] not in not_bedside for f in answer["findings"])


def test_cards_are_short_and_have_few_buttons():
    lengths = []

    @settings(max_examples=250)
    @given(ANYWHERE, st.booleans())
    def measure(case, live):
        for card in answer_for(case | {"opened": case["opened"] - live}, live=live)["cards"]:
            lengths.append(len(card["detail"].split()))
            assert len(card["summary"]) < 140
            assert "…" not in card["summary"]
            assert len(card.get("suggestions", ())) <= 3

    measure()
    assert max(lengths) <= 90
    assert median(lengths) <= 45
