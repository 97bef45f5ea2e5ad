"""Keeps what a fitted model has learnt about its inputs, and fits its risks to new stays.

When treatment or the virus changes, a model usually still ranks patients well, but its percentages
drift. Putting them right takes two numbers, and so far fewer stays than a new fit.
"""

import numpy as np
from msgspec.structs import replace

from cds_service.cohort.fitting.curve import Curve, fit_curve
from cds_service.cohort.fitting.logistic import tiers_at
from cds_service.cohort.fitting.results import result_for
from cds_service.cohort.fitting.sample import (
    FEWEST_EVENTS,
    Fit,
    Prediction,
    Request,
    Rows,
    gather,
    require_events,
    rounded,
)
from cds_service.cohort.problems import BadCohort
from cds_service.cohort.validation.calibration import log_odds_of
from cds_service.scores.definition import Definition, LogisticModel, TreeModel


def recalibrate(definition: Definition, model: LogisticModel | TreeModel, request: Request) -> Fit:
    sample = gather(definition, request, result_for)
    estimates = np.array([result.estimate for result in sample.measured], dtype=float) / 100
    usable, log_odds = np.flatnonzero(~np.isnan(estimates)), log_odds_of(estimates)
    if lacking := len(estimates) - len(usable):
        fault = "too little is known for an estimate, so the stay is left out"
        request.problems.add(definition.id, fault, count=lacking)
    require_events(sample.outcomes[usable], FEWEST_EVENTS, "recalibrating")

    def train(rows: Rows) -> Curve:
        return fit_curve(log_odds[rows], sample.outcomes[rows])

    def predict(rows: Rows, test: Rows) -> Prediction:
        return Prediction(estimates[test], train(rows).risks(log_odds[test]))

    curve = train(usable)
    if not curve.rises:
        raise BadCohort(
            f"Higher risk from {definition.name} does not go with '{request.outcome}' in this "
            "cohort. Check that 1 marks the bad outcome, or fit the model afresh."
        )
    if isinstance(model, LogisticModel):
        model = replace(
            model,
            intercept=rounded(curve.intercept + curve.slope * model.intercept),
            slope=rounded(curve.slope * model.slope),
            tiers=tiers_at(model.tiers, request.cut_off),
        )
    else:
        at, risks = np.array(model.calibration).T
        knots = zip(at.tolist(), map(rounded, curve.risks(log_odds_of(risks))), strict=True)
        model = replace(model, calibration=tuple(knots))
    return Fit(replace(definition, model=model), "recalibrated", sample, usable, predict)
