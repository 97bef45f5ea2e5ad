"""The chart as it stood at one instant: the stay, the patient's age, diagnoses and oxygen."""

from copy import copy
from datetime import date, datetime, time
from math import inf

from msgspec.structs import replace
from propcache.api import cached_property

from cds_service.chart.derived import series
from cds_service.chart.episodes import LOOK_BACK, episodes
from cds_service.chart.gaps import ARRIVAL, SETTING, Gaps, gaps_of
from cds_service.chart.model import CLOCK_SKEW, HOUR, Bounds, Chart, Reading, Rejection
from cds_service.chart.oxygen import Oxygen, last_charted, oxygen_at
from cds_service.chart.policy import Policy
from cds_service.chart.pregnancy import LONGEST_PREGNANCY, PREGNANCY_INPUTS, pregnant_since
from cds_service.chart.stay import TRANSFER_GAP, Stay, stay_at, stay_for_context
from cds_service.chart.value import Value, Window

ADULT = 18
_COVID = frozenset({"covid_19", "sars_cov_2_test"})


class Snapshot:
    """One chart at one instant. Each fact is worked out when it is first needed.

    To find the value of an input in it, use lookup.py.
    """

    def __init__(
        self, chart: Chart, at: float, policy: Policy, encounter_id: str | None = None
    ) -> None:
        self.chart = chart
        self.at = at
        self.until = at + CLOCK_SKEW
        """Nothing later is seen."""
        self.unreadable: Gaps = gaps_of(chart)
        self.read_in_full = not (chart.gaps or self.unreadable)
        """No search failed, and nothing that came leaves a gap."""
        self.policy = policy
        self.encounter_id = encounter_id
        self.found: dict[tuple[str, Window], tuple[Value, ...]] = {}
        """The values looked up so far."""
        self.worked_out: dict[tuple[str, float, float], list[Reading]] = {}
        """The derived readings so far, by input, start and end."""
        self.held: dict[tuple[str, float, bool], Value | None] = {}
        """What `course.held_values` found at earlier rounds. The stay's other instants share it."""
        self.usual_mentation: dict[str, Reading] = {}
        """By scale, the mentation that counts as normal here. See `beyond_usual`."""
        self._groups: dict[str, frozenset[str]] = {}

    def moved_to(self, instant: float) -> "Snapshot":
        """Another instant of the same stay, seeing nothing that came after it."""
        then = Snapshot(self.chart, instant, self.policy, self.encounter_id)
        then.until = instant
        then.arrival, then.stay_start = self.arrival, self.stay_start
        then.usual_mentation, then.held = self.usual_mentation, self.held
        return then

    def supposing(self, episode: str, holds: bool) -> "Snapshot":
        """The same instant, if the patient had this illness or pregnancy on arrival, or had not."""
        other = self.moved_to(self.at)
        other.until = self.until
        other.episodes = {each: since for each, since in self.episodes.items() if each != episode}
        other.episodes |= {episode: self.arrival} if holds else {}
        return other

    def assuming(self, assumptions: frozenset[str]) -> "Snapshot":
        """The same instant under other assumptions. They change only the values of inputs."""
        other = copy(self)
        other.policy = replace(self.policy, assumptions=assumptions)
        other.found, other.held = {}, {}
        return other

    def with_bedside_fresh_for(self, seconds: float) -> "Snapshot":
        """The same instant, if vital signs went stale after this long."""
        other = self.moved_to(self.at)
        other.until, other.held = self.until, {}
        other.policy = replace(self.policy, bedside=seconds)
        return other

    def beyond_usual(self) -> "Snapshot":
        """The same instant, in which mentation is altered only if it is worse than is usual.

        NEWS2 asks about new confusion, so a GCS of 14 scores nothing in a patient whose usual GCS
        is 14. Scores that ask about any confusion, such as qSOFA, do not look this way.
        """
        if not self.chart.usual or self.usual_mentation or not self.policy.usual_mentation:
            return self
        other = self.moved_to(self.at)
        other.until, other.usual_mentation = self.until, self.chart.usual
        return other

    @cached_property
    def stay(self) -> Stay:
        return stay_at(self.chart, self.at, self.encounter_id)

    @cached_property
    def arrival(self) -> float:
        """When the stay began, or this instant if there is no stay."""
        return self.at if self.stay.arrival is None else self.stay.arrival

    @cached_property
    def stay_start(self) -> float:
        """The time of the first reading that can belong to the stay."""
        return -inf if self.stay.arrival is None else self.arrival - CLOCK_SKEW

    @cached_property
    def former_stay_start(self) -> float:
        """The same for a hospital stay that has only just ended. Infinite if there is none."""
        former = stay_for_context(self.chart, self.stay, self.at, self.policy)
        return inf if former is self.stay or former.arrival is None else former.arrival - CLOCK_SKEW

    @cached_property
    def unread_encounter(self) -> Rejection | None:
        """An encounter that we could not read, and that may be current or have begun this stay."""
        if not self.unreadable:
            return None
        doubted = SETTING | ARRIVAL if self.stay.may_be_in_hospital else SETTING
        return self.unreadable.find(doubted, self.arrival - TRANSFER_GAP, self.until)

    def unread_episode(self, episode: str) -> Rejection | None:
        """Something unread that may be the only sign of an illness, or begin or end a pregnancy."""
        if not self.unreadable:
            return None
        if episode != "pregnancy":
            if episode in self.episodes:
                return None
            evidence = _COVID if episode == "covid_19" else frozenset({episode})
            return self.unreadable.find(evidence, self.arrival - LOOK_BACK, self.until)
        if self.policy.after_pregnancy is None or self.chart.sex == "male":
            return None
        if self.age.low > self.policy.oldest_pregnant:
            return None
        since = self.until - LONGEST_PREGNANCY - self.policy.after_pregnancy
        return self.unreadable.find(PREGNANCY_INPUTS, since, self.until)

    def unread_diagnosis(self, groups: frozenset[str]) -> Rejection | None:
        """A diagnosis that may be in one of these groups."""
        return self.unreadable.find(groups, -inf, self.until)

    @cached_property
    def episodes(self) -> dict[str, float]:
        """The active illnesses, and pregnancy, each with the time of its first evidence."""
        found, afterwards = (
            episodes(self.chart, self.arrival, self.until),
            self.policy.after_pregnancy,
        )
        if afterwards is not None and self.age.low <= self.policy.oldest_pregnant:
            since = pregnant_since(self.chart, self.until, afterwards)
            found |= {} if since is None else {"pregnancy": since}
        return found

    @cached_property
    def spo2_scale(self) -> Reading | None:
        """The team's last choice of SpO2 scale in this stay. Of two at one instant, scale 1."""
        start = self.at - self.policy.bedside if self.stay.arrival is None else self.stay_start
        if not self.stay.may_be_in_hospital:
            start = min(start, self.former_stay_start)
        chosen = series(self, "spo2_scale", start, self.until) if self.policy.scale_2 else []
        return max(chosen, key=lambda reading: (reading.time, -reading.low), default=None)

    @property
    def on_scale_2(self) -> bool:
        return self.spo2_scale is not None and self.spo2_scale.low == 1

    def span(self, kind: str, window: Window) -> Bounds:
        """The times between which a reading of this kind can count in the window."""
        length = window.hours * HOUR if window.hours else self.policy.freshness(kind)
        if window.take == "first":
            return self.stay_start, min(self.arrival + length, self.until)
        if window.take == "worst-to-newest":
            return max(self.at - self.policy.freshness(kind), self.stay_start), self.until
        return self.at - length, self.until

    @property
    def excluded(self) -> str | None:
        """Why no score is for this patient."""
        if (
            self.chart.died is not None
            and self.chart.died <= self.at
            and self.chart.died < self.until
        ):
            return "the patient has died"
        return "the patient is under 18" if self.age.high < ADULT else None

    @property
    def unreadable_tests(self) -> list[Rejection]:
        """What we cannot read, and could be the only sign of COVID-19."""
        return list(filter(None, [self.unread_episode("covid_19")]))

    @property
    def covid_unknown(self) -> bool:
        """Whether we found no COVID-19, but could not read something that might show it."""
        gaps = self.chart.gaps
        hidden = "test" in gaps or "diagnosis" in gaps or bool(self.unreadable_tests)
        return hidden and "covid_19" not in self.episodes

    @property
    def unclassified(self) -> int:
        """How many different diagnoses no table knows."""
        known = (d for d in self.chart.diagnoses if d.groups is None and d.known <= self.until)
        return len({diagnosis.code for diagnosis in known})

    @property
    def has_all_oxygen(self) -> bool:
        """Whether every search that could show oxygen support was read.

        At a site that never grants Procedures, what the nurses chart is all there is to know.
        """
        return "bedside" not in self.chart.gaps and "procedure" not in self.chart.failures

    @cached_property
    def oxygen(self) -> Oxygen:
        return oxygen_at(self.chart, self.until, self.at - self.policy.bedside)

    @cached_property
    def oxygen_when_last_charted(self) -> Oxygen:
        last = last_charted(self.chart, self.until)
        return oxygen_at(self.chart, last, last - self.policy.bedside)

    @cached_property
    def last_oxygen(self) -> Oxygen:
        """The oxygen as last charted in this stay, however long ago."""
        if self.oxygen.support or last_charted(self.chart, self.until) < self.stay_start:
            return self.oxygen
        return self.oxygen_when_last_charted

    def groups(self, window: Window) -> frozenset[str]:
        """The groups of the confirmed diagnoses, resolved or not."""
        if window.diagnoses not in self._groups:
            last = inf
            if window.diagnoses == "by-arrival":
                day = datetime.fromtimestamp(self.arrival, self.chart.zone).date()
                last = datetime.combine(day, time.max, self.chart.zone).timestamp()
            self._groups[window.diagnoses] = frozenset().union(
                *{
                    d.groups
                    for d in self.chart.diagnoses
                    if d.groups and d.confirmed and d.known <= self.until
                    if not d.dated or d.dated[0] <= last
                }
            )
        return self._groups[window.diagnoses]

    def knows(self, groups: frozenset[str]) -> bool:
        """Whether no diagnosis that is unknown or unread could be in one of these groups."""
        known = "diagnosis" not in self.chart.gaps and groups.isdisjoint(self.chart.unknown_groups)
        return known and not (self.unreadable and self.unread_diagnosis(groups))

    def lacks(self, groups: frozenset[str], window: Window) -> bool:
        """Whether the patient is known to have none of these."""
        return groups.isdisjoint(self.groups(window)) and self.knows(groups)

    @cached_property
    def age(self) -> Value:
        if "age" in self.chart.stated:
            return Value("age", *self.chart.stated["age"])
        limits = self.chart.inputs["age"].limits
        if self.chart.born:
            today = datetime.fromtimestamp(self.at, self.chart.zone).date()
            oldest, youngest = (_years(born, today) for born in self.chart.born)
            # A birth date in the future is a mistake, and must not pass for a child's.
            if oldest >= 0 and youngest <= limits[1]:
                return Value("age", youngest, oldest, missing=("age",) if youngest < oldest else ())
        gap = self.unreadable.find(frozenset({"age"}), -inf, inf)
        return Value("age", *limits, missing=("age",), gap=gap)


def _years(born: date, today: date) -> int:
    return today.year - born.year - ((today.month, today.day) < (born.month, born.day))
