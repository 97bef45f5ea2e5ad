"""A validation as one page that needs no other file, and holds no row of the data."""

from cds_service.cohort.report_page import render
from cds_service.cohort.validation.metrics import Metrics
from cds_service.cohort.validation.plots import plots
from cds_service.cohort.validation.verdict import FEW_EVENTS, calibration_verdict
from cds_service.site.site import Site

VARIANTS = {
    "complete": "Only stays with a complete score",
    "lower_bound": "The lower bound, with each missing input at its most reassuring",
    "tier": "The tier alone",
    "highest": "The highest score of the stay",
    "mean": "The mean score of the stay",
}


def report_html(metrics: Metrics, site: Site) -> str:
    return render(
        "validation.html",
        m=metrics,
        definitions={i: score.definition for i, score in site.scores.items()},
        inputs=site.mappings.inputs,
        assumptions=sorted(site.policy.assumptions),
        plots=plots,
        calibration_verdict=calibration_verdict,
        few=FEW_EVENTS,
        variants=VARIANTS,
    )
