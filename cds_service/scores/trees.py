"""Runs boosted trees: bounds over their missing inputs, and an estimate that leaves them out."""

from array import array
from bisect import bisect_right
from collections.abc import Iterator, Mapping, Sequence
from itertools import pairwise

from msgspec.structs import astuple, replace
from propcache.api import cached_property

from cds_service.chart import lookup
from cds_service.chart.model import Bounds
from cds_service.chart.snapshot import Snapshot
from cds_service.chart.value import Value, Window
from cds_service.scores.bands import Tiers
from cds_service.scores.definition import LEAF, BadDefinition, Definition, Tree, TreeModel
from cds_service.scores.known_input import find_input
from cds_service.scores.result import Line, Result, percent
from cds_service.scores.shap import Explainer
from fhir_mappings.inputs import Input


def as_feature(value: Value, input_: Input) -> float | None:
    """What the trees are given, in fitting and in use. None if nothing is known."""
    if (value.low, value.high) == input_.limits:
        return None
    # "<0.01" counts as 0.01, as in the paper.
    sent = value.reading and value.reading.sent
    return value.high if sent and sent.comparator in ("<", "≤") else value.low


def _single(numbers: Sequence[float]) -> tuple[float, ...]:
    """XGBoost compares in single precision, and most of its thresholds are charted values."""
    return tuple(array("f", numbers))


class TreeScore:
    def __init__(self, definition: Definition, model: TreeModel, inputs: Mapping[str, Input]):
        _check(model)
        self._definition, self._model = definition, model
        self._features = [
            (find_input(inputs, f.input), f.window or definition.window) for f in model.features
        ]
        self._trees = [replace(tree, value=_single(tree.value)) for tree in model.trees]
        self._tiers = Tiers(definition)

    def needs(self) -> Iterator[tuple[Input, Window]]:
        return iter(self._features)

    @property
    def baseline(self) -> float:
        """The mean log odds of the training data. SHAP values add to this."""
        return self._model.base + self._explainer.expected

    def run(self, snapshot: Snapshot) -> Result:
        lines, bedside = [], []
        point: list[float | None] = []
        box: list[Sequence[float] | None] = []
        for feature, (input_, window) in zip(self._model.features, self._features, strict=True):
            values = lookup.values(snapshot, input_.id, window)[:1]  # The worse end comes first.
            lines.append(Line(feature.name, values, 0, 0, window))
            figure = as_feature(values[0], input_) if values else None
            known = figure is not None
            ends = _single((values[0].low, values[0].high)) if known else None
            point.append(None if figure is None else _single((figure,))[0])
            box.append(None if not ends or values[0].unread else ends)
            if input_.kind == "bedside":
                bedside.append(known)
        missing = [i for line in lines for value in line.values for i in value.missing]
        estimate = self._risk(self.log_odds(point))
        low = high = estimate
        if missing:
            # Each tree at its own extreme: never too narrow, though it can be too wide.
            extremes = [_extremes(tree, 0, box) for tree in self._trees]
            low, high = (self._risk(self._model.base + sum(e)) for e in zip(*extremes, strict=True))
        return Result(
            self._definition,
            low,
            high,
            100,
            self._tiers.over(low, high),
            tuple(lines),
            estimate=estimate if any(bedside) or not bedside else None,
            effects=lambda: self._explainer.values(point),
            lacking=tuple(dict.fromkeys(missing)) if low < high else (),
        )

    def log_odds(self, point: Sequence[float | None]) -> float:
        total = 0.0
        for tree in self._trees:
            node = 0
            while (feature := tree.feature[node]) != LEAF:
                x = point[feature]
                below = tree.missing_below[node] if x is None else x < tree.value[node]
                node = tree.below[node] if below else tree.above[node]
            total += tree.value[node]
        return self._model.base + total

    @cached_property
    def _explainer(self) -> Explainer:
        return Explainer(self._trees, len(self._features))

    def _risk(self, log_odds: float) -> float:
        knots = self._model.calibration
        index = bisect_right(knots, log_odds, key=lambda knot: knot[0])
        if index in (0, len(knots)):
            return percent(knots[-1 if index else 0][1])
        (x0, y0), (x1, y1) = knots[index - 1 : index + 1]
        return percent(y0 + (y1 - y0) * (log_odds - x0) / (x1 - x0))


def _extremes(tree: Tree, node: int, box: Sequence[Sequence[float] | None]) -> Bounds:
    while (feature := tree.feature[node]) != LEAF:
        ends, cut = box[feature], tree.value[node]
        if ends is None or ends[0] < cut <= ends[1]:
            a, b = _extremes(tree, tree.below[node], box), _extremes(tree, tree.above[node], box)
            return min(a[0], b[0]), max(a[1], b[1])
        node = tree.below[node] if ends[1] < cut else tree.above[node]
    return tree.value[node], tree.value[node]


def _check(model: TreeModel) -> None:
    refit = "Run `cds-service fit` again."
    if any(b[0] <= a[0] or b[1] < a[1] for a, b in pairwise(model.calibration)):
        raise BadDefinition("the calibration must rise", refit)
    for number, tree in enumerate(model.trees, 1):
        size = len(tree.feature)
        if {len(column) for column in astuple(tree)} != {size or None} or not all(
            0 <= feature < len(model.features) and node < min(children) <= max(children) < size
            for node, (feature, *children) in enumerate(
                zip(tree.feature, tree.below, tree.above, strict=True)
            )
            if feature != LEAF
        ):
            raise BadDefinition(f"tree {number} is damaged", refit)
