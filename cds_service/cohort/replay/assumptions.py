"""What a site's assumptions would change, if each were switched the other way."""

from cds_service.assessment.alerts import ADMISSION_SCORES_SHOWN
from cds_service.assessment.model import Assessment
from cds_service.chart import lookup
from cds_service.chart.course import ON_ADMISSION
from cds_service.chart.derived import derived_inputs
from cds_service.chart.policy import ASSUMED
from cds_service.chart.snapshot import Snapshot
from cds_service.chart.sources import sources
from cds_service.chart.value import Window
from cds_service.cohort.replay.assessor import Assessor
from cds_service.scores.result import Result
from cds_service.scores.score import Score
from cds_service.site.site import Site


class SwitchedAssumption:
    """A site with one assumption switched on, or switched off if the site makes it."""

    def __init__(self, site: Site, assumption: str) -> None:
        self._assessor = Assessor(site)
        self._assumptions = site.policy.assumptions ^ {assumption}
        self._covered = {i: _covered(score, assumption) for i, score in site.scores.items()}
        filled = {input_id for input_id, (name, _) in ASSUMED.items() if name == assumption}
        self._untouched = {i for i in site.mappings.inputs if filled.isdisjoint(sources(i))}
        """Inputs whose values need not be looked up again."""

    def assess(self, snapshot: Snapshot, as_configured: Assessment) -> Assessment:
        """An assumption only fills a missing value. With none missing, `as_configured` stands."""
        for result in current_results(as_configured):
            for input_id, window in self._covered[result.definition.id]:
                if not all(value.reading for value in lookup.values(snapshot, input_id, window)):
                    switched = snapshot.assuming(self._assumptions)
                    switched.found = {
                        key: values
                        for key, values in snapshot.found.items()
                        if key[0] in self._untouched
                    }
                    return self._assessor(switched, expects_card=bool(as_configured.alerts))
        return as_configured


def current_results(assessment: Assessment) -> list[Result]:
    """Without the admission scores, once no card would show them."""
    early = assessment.at - assessment.arrival <= ADMISSION_SCORES_SHOWN
    return [result for result in assessment.results if early or not result.definition.on_admission]


def _covered(score: Score, assumption: str) -> set[tuple[str, Window]]:
    """What the score looks up that the assumption could fill."""
    covered = set()
    for input_, window in score.needs():
        derived = derived_inputs().get(input_.id)
        input_id = "oxygen_support" if derived and derived.on_room_air else input_.id
        if input_id in ASSUMED and ASSUMED[input_id][0] == assumption:
            covered.add((input_id, window))
            if score.definition.highest_of_stay:
                covered.add((input_id, ON_ADMISSION))
    return covered
