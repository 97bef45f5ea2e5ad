"""The CSI paper's method: XGBoost, tuned by Bayesian search, and then calibrated.

The paper calibrates by isotonic regression. We use a logistic curve, because on a few hundred
events isotonic steps follow chance, and give many patients the same risk.
"""

import json
from typing import Any

import numpy as np
import optuna
import xgboost
from msgspec.structs import replace
from scipy.special import expit, logit
from sklearn.metrics import log_loss

from cds_service.chart import lookup
from cds_service.cohort.fitting.curve import Curve, out_of_fold_curve
from cds_service.cohort.fitting.held_out import folds
from cds_service.cohort.fitting.sample import (
    Fit,
    Prediction,
    Request,
    Rows,
    Sample,
    gather,
    inputs_held,
    require_events,
    require_inputs,
    rounded,
)
from cds_service.cohort.problems import BadCohort
from cds_service.cohort.statistics import SEED, Floats
from cds_service.cohort.stay import CohortStay
from cds_service.scores.definition import LEAF, Definition, Tree, TreeModel, Unfitted
from cds_service.scores.score import Score
from cds_service.scores.trees import as_feature
from cds_service.site.site import Site

FEWEST_EVENTS = 100
"""The paper had 144."""
TRIALS = 15
RANDOM_TRIALS = 6
INNER_FOLDS = 3
ENOUGH_TO_TUNE = 1000
"""Stays with the rarer outcome. Tuning is most of the work, so a larger cohort is sampled."""
KNOT_STEP = 0.2
"""In log odds. Straight lines between knots this close stay within 0.1% of the curve."""

Settings = dict[str, Any]


def fit_trees(definition: Definition, model: Unfitted, request: Request) -> Fit:
    sample, inputs = gather(definition, request, _features), request.site.mappings.inputs
    require_events(sample.outcomes, FEWEST_EVENTS, "boosting")
    held = inputs_held(sample) if request.all_inputs else list(sample.bounds)
    kept = [n for n, feature in enumerate(model.features) if feature.input in held]
    features = tuple(model.features[n] for n in kept)
    values = np.array(sample.measured, dtype=float)[:, kept]
    require_inputs({f.input: column for f, column in zip(features, values.T, strict=True)})
    usable = np.arange(len(values))
    if bedside := [n for n, f in enumerate(features) if inputs[f.input].kind == "bedside"]:
        usable = np.flatnonzero(~np.isnan(values[:, bedside]).all(axis=1))
    if lacking := len(values) - len(usable):
        fault = "with no bedside reading there is no estimate, so the stay is left out"
        request.problems.add(definition.id, fault, count=lacking)
    require_events(sample.outcomes[usable], FEWEST_EVENTS, "boosting")

    def predict(rows: Rows, test: Rows) -> Prediction:
        booster, curve = _train(sample, values, rows)
        risks = curve.risks(_log_odds(booster, values[test]))
        return Prediction(risks, risks)

    request.progress("Fitting", 0, 1)
    booster, curve = _train(sample, values, usable)
    if not curve.rises:
        raise BadCohort(f"On held-out stays, these inputs do not predict '{request.outcome}'.")
    base, trees = exported(booster)
    knots = _knots(curve, _log_odds(booster, values[usable]))
    fitted = TreeModel(
        features=features, base=base, calibration=knots, tiers=model.tiers, trees=trees
    )
    return Fit(replace(definition, model=fitted), "trees", sample, usable, predict)


def _features(site: Site, score: Score, stay: CohortStay) -> list[float | None]:
    snapshot, row = stay.snapshot(score.definition), []
    for input_, window in score.needs():
        found = lookup.values(snapshot, input_.id, window)
        row.append(as_feature(found[0], input_) if found else None)
    return row


def _train(sample: Sample[Any], values: Floats, rows: Rows) -> tuple[xgboost.Booster, Curve]:
    settings = _tuned(sample, values, rows)

    def boost(on: Rows) -> xgboost.Booster:
        return _boost(xgboost.DMatrix(values[on], sample.outcomes[on], nthread=1), settings)

    return boost(rows), out_of_fold_curve(sample, rows, lambda a, b: _log_odds(boost(a), values[b]))


def _tuned(sample: Sample[Any], values: Floats, rows: Rows) -> Settings:
    outcomes = sample.outcomes
    share = ENOUGH_TO_TUNE / min(outcomes[rows].sum(), (~outcomes[rows]).sum())
    rows = rows[np.random.default_rng(SEED).random(len(rows)) < share]
    splits = [
        (xgboost.DMatrix(values[train], outcomes[train], nthread=1), test)
        for train, test in folds(sample, rows, INNER_FOLDS)
    ]

    def held_out_loss(trial: optuna.Trial) -> float:
        # Few and shallow trees keep a hook call quick, and a range narrow.
        trial.suggest_int("rounds", 20, 100, step=10)
        trial.suggest_int("max_depth", 1, 4)
        trial.suggest_float("eta", 0.03, 0.3, log=True)
        trial.suggest_float("min_child_weight", 1, 20, log=True)
        trial.suggest_float("subsample", 0.5, 1)
        trial.suggest_float("lambda", 1, 30, log=True)
        loss = 0.0
        for train, test in splits:
            log_odds = _log_odds(_boost(train, trial.params), values[test])
            loss += log_loss(outcomes[test], expit(log_odds), normalize=False)
        return float(loss)

    optuna.logging.set_verbosity(optuna.logging.WARNING)
    sampler = optuna.samplers.TPESampler(seed=SEED, n_startup_trials=RANDOM_TRIALS)
    study = optuna.create_study(sampler=sampler)
    study.optimize(held_out_loss, TRIALS)
    return study.best_params


def _boost(data: xgboost.DMatrix, settings: Settings) -> xgboost.Booster:
    fixed = {"objective": "binary:logistic", "seed": SEED, "nthread": 1, "max_bin": 64}
    tuned = {name: value for name, value in settings.items() if name != "rounds"}
    return xgboost.train(fixed | tuned, data, settings["rounds"])


def _log_odds(booster: xgboost.Booster, values: Floats) -> Floats:
    return np.asarray(booster.inplace_predict(values, predict_type="margin"), dtype=float)


def _knots(curve: Curve, log_odds: Floats) -> tuple[tuple[float, float], ...]:
    """They span what the cohort showed, so no patient is given a risk beyond any seen in it."""
    step = KNOT_STEP / max(curve.slope, 1)
    at = np.unique(np.arange(log_odds.min(), log_odds.max() + step, step).round(3))
    return tuple(zip(at.tolist(), map(rounded, curve.risks(at)), strict=True))


def exported(booster: xgboost.Booster) -> tuple[float, tuple[Tree, ...]]:
    """The base log odds and the trees, in our own format, which outlives XGBoost's."""
    learner = json.loads(booster.save_raw("json"))["learner"]
    base = float(learner["learner_model_param"]["base_score"].strip("[]"))
    trees = tuple(
        Tree(
            feature=tuple(
                LEAF if child < 0 else index
                for index, child in zip(tree["split_indices"], tree["left_children"], strict=True)
            ),
            value=tuple(map(float, tree["split_conditions"])),
            below=tuple(tree["left_children"]),
            above=tuple(tree["right_children"]),
            missing_below=tuple(map(bool, tree["default_left"])),
            cover=tuple(map(rounded, tree["sum_hessian"])),
        )
        for tree in learner["gradient_booster"]["model"]["trees"]
    )
    return rounded(logit(base)), trees
