"""Choosing preprocessing and parameters on held-out training rows. Nothing here is handed a query."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from itertools import product
from typing import Any

import numpy as np

from hashbench.core.errors import Unsupported
from hashbench.datasets.groups import in_group_order, whole_groups, with_their_groups
from hashbench.datasets.preprocessing import Step
from hashbench.experiment.conditions import Scene
from hashbench.experiment.config.schema import Task
from hashbench.experiment.fitting import AddedSteps, Model
from hashbench.experiment.scoring import evaluate_codes, truth_of
from hashbench.methods.base import Hasher
from hashbench.methods.parameters import ParameterError, given_name
from hashbench.metrics import Conventions
from hashbench.results.provenance import CHOSEN_STEPS

HELD_OUT_SHARE = 0.2
MAX_HELD_OUT = 2000
_HOLD_OUT_DRAWS = 1  # keeps these apart from the draws of the split and the method, which share the seed

Candidate = dict[str, Any]


def combinations(values: dict[str, list[Any]]) -> list[Candidate]:
    """Every way to take one value of each parameter."""
    return [dict(zip(values, chosen, strict=True)) for chosen in product(*values.values())]


def auto_candidates(method: type[Hasher], fixed: dict[str, Any], budget: int) -> list[Candidate]:
    """The method's defaults, and then the points of its search space that lie farthest from those so far.

    A parameter in `fixed` is not searched. There are `budget` candidates, unless the space has fewer.
    """
    space = {given_name(method, name): values for name, values in method.search_space_given(fixed).items()}
    space = {name: values for name, values in space.items() if name not in fixed}
    if not space:
        return []
    defaults = {name: value for name, value in method(**fixed).plain_params().items() if name in space}

    def place(candidate: Candidate) -> list[float]:
        """From 0 to 1 along each list of values."""
        return [
            values.index(candidate[name]) / max(1, len(values) - 1) if candidate[name] in values else 0.5
            for name, values in space.items()
        ]

    chosen = [defaults]
    others = [
        point for point in combinations(space) if point != defaults and _is_valid(method, fixed | point)
    ]
    while others and len(chosen) < budget:
        gaps = np.array(list(map(place, others)))[:, None] - np.array(list(map(place, chosen)))
        chosen.append(others.pop(int(np.square(gaps).sum(axis=2).min(axis=1).round(9).argmax())))
    return chosen


def _is_valid(method: type[Hasher], parameters: dict[str, Any]) -> bool:
    try:
        method(**parameters)
    except ParameterError:
        return False
    return True


@dataclass(frozen=True)
class Choice:
    """What tuning may change: some parameters, and steps that follow each view's own preprocessing."""

    parameters: Candidate = field(default_factory=dict)
    steps: AddedSteps = field(default_factory=dict)

    def described(self) -> dict[str, Any]:
        """Return it as results store it. Each view has an entry such as `preprocess image: sqrt + l2`."""
        texts = {view: " + ".join(map(str, steps)) or "none" for view, steps in self.steps.items()}
        return self.parameters | {CHOSEN_STEPS + view: text for view, text in texts.items()}


@dataclass(frozen=True)
class Tuning:
    """What one trial chooses among, and what the choices are judged by."""

    candidates: list[Candidate]
    steps: dict[str, list[tuple[Step, ...]]]  # by view: as many to try for each
    tasks: tuple[Task, ...]
    protocol: str
    metric: str

    @property
    def first(self) -> Candidate:
        """The parameters that are tried first, and with which the steps are judged."""
        return self.candidates[0] if self.candidates else {}

    def choose(self, model_with: Callable[[Choice], Model], scene: Scene, seed: int) -> Choice:
        """Choose the steps, and then the parameters, by the mean score over the tasks.

        Steps come first, because a method's penalties depend on its features' scale. They are tried on all
        the views at once before each view alone, because many methods need their views at one scale.
        """
        rehearsal = held_out_scene(scene, seed)
        tried: list[Choice] = []
        scores: list[float] = []
        reasons: list[Exception] = []

        def best_after(choices: Iterable[Choice], *also_excused: type[Exception]) -> Choice:
            """Score those that are new, and return the best so far. The earliest wins a tie."""
            excused: tuple[type[Exception], ...] = (Unsupported, FloatingPointError, *also_excused)
            for choice in choices:
                if choice in tried:
                    continue
                tried.append(choice)
                try:
                    scores.append(self._score(model_with(choice), rehearsal))
                except excused as reason:
                    scores.append(-np.inf)
                    reasons.append(reason)
            return tried[int(np.argmax(scores))]

        first = self.first
        best_after([Choice(first, dict.fromkeys(self.steps, ()))])
        # A method may refuse what steps make of its features, as one for counts refuses negative values.
        alike = (dict(zip(self.steps, each, strict=True)) for each in zip(*self.steps.values(), strict=True))
        best = best_after([Choice(first, steps) for steps in alike], ValueError)
        for view, options in self.steps.items():
            best = best_after([Choice(first, best.steps | {view: steps}) for steps in options], ValueError)
        best = best_after([Choice(parameters, best.steps) for parameters in self.candidates])
        if len(reasons) < len(tried):
            return best
        if self.candidates:
            raise reasons[0]
        return Choice()  # with no parameter to choose, the method can run as it is

    def _score(self, model: Model, scene: Scene) -> float:
        if model.problem.n_neighbours is None and not scene.labels[scene.split.query].sum():
            raise Unsupported("has too few labelled training items to tune on")
        if not Conventions((self.metric,)).for_distance(model.hasher.ranked_by).metrics:
            raise Unsupported(f"has no Hamming radius, so it cannot be tuned by {self.metric}")
        model.fit(scene, purpose="tuning")
        codes, conventions = model.encode(scene), Conventions(metrics=(self.metric,))
        scores = []
        for task in self.tasks:
            truth = truth_of(model.workspace, model.dataset, scene.split, task, scene.labels)
            scores.append(evaluate_codes(codes, task, self.protocol, truth, conventions)[self.metric])
        return float(np.mean(scores))


def held_out_scene(scene: Scene, seed: int) -> Scene:
    """The scene in small, made of its training rows alone.

    Where training has seen little of the real database, the database is held out too. Otherwise the
    parameters that best memorise the training items would win.
    """
    train, groups = scene.split.train, scene.split.groups
    shuffled = train[np.random.default_rng([seed, _HOLD_OUT_DRAWS]).permutation(len(train))]
    order = in_group_order(shuffled, groups)
    for mask in scene.present.values():  # an item can be held out only if it has every view
        order = order[np.isin(order, with_their_groups(train[~mask[train]], groups), invert=True)]
    size = min(MAX_HELD_OUT, round(HELD_OUT_SHARE * len(order)))
    query = whole_groups(order, size, groups)
    rest = order[~np.isin(order, query)]
    if scene.split.database_seen >= 0.5:
        return scene.with_rows(train=np.setdiff1d(train, query), query=np.sort(query), database=np.sort(rest))
    database = whole_groups(rest, size, groups)
    held_out = np.concatenate([query, database])
    return scene.with_rows(
        train=np.setdiff1d(train, held_out), query=np.sort(query), database=np.sort(database)
    )
