"""Posterior-ranking hashing, with the two rows that share its posteriors: its baseline and its ceiling."""

from dataclasses import dataclass
from typing import Annotated, Any, ClassVar

import numpy as np
from numpy.random import Generator
from pydantic import Field

from hashbench.core.arrays import Bits, Floats, Matrix, dense
from hashbench.core.linalg import signs
from hashbench.core.transforms import Transform
from hashbench.methods.base import Functions, Hasher, Standing, Views
from hashbench.methods.parameters import Count
from hashbench.methods.prh.fusion import combined, likeliest_overlap
from hashbench.methods.prh.posteriors import Posteriors, Prototypes, fit_posteriors
from hashbench.methods.prh.ranking import RankedCode, learn_codebook
from hashbench.methods.prh.roles import learn_roles


class PosteriorMethod(Hasher):
    """A method that knows an item only by its posterior over sets of labels."""

    standing = Standing.OWN
    supervised = True
    cross_modal = True
    accepts_sparse = True
    accepts_missing = True
    fusion_rule = "their evidence for each class is combined before the item is coded"

    anchors: Count | None = None  # by default it follows from the training set's size

    evidence_: Functions  # from each view's features to its theta
    overlap_: float  # how far the views repeat one another, from 0 to 1
    fused_: Transform | None = None  # from the views' combined evidence to a database item's code

    def _posteriors(self, views: Views, labels: Floats) -> Posteriors:
        """Also sets `evidence_` and `overlap_`."""
        posteriors = fit_posteriors(views, self.present_, labels > 0, self.anchors, self.seed)
        self.evidence_ = {name: view.by_class.then(view.mixing) for name, view in posteriors.evidence.items()}
        self.overlap_ = likeliest_overlap(posteriors)
        return posteriors

    def _project_fused(self, views: Views) -> Floats:
        if self.fused_ is None:
            return super()._project_fused(views)
        thetas = np.array([self.evidence_[name](rows) for name, rows in views.items()])
        return dense(self.fused_(combined(thetas, np.ones(thetas.shape[:2], dtype=bool), self.overlap_)))


class CodebookMethod(PosteriorMethod):
    """One that also gives each training item the code of its set of labels."""

    learns_codes = True

    rounds: Annotated[int, Field(ge=0)] = 60  # of the codebook's descent; 0 leaves it random

    def _codebook(self, posteriors: Posteriors, rng: Generator) -> Bits:
        """Sets `codes_`, and returns the prototypes' codes."""
        groups = posteriors.groups
        typical = np.vstack([evidence.held_out for evidence in posteriors.evidence.values()])
        codebook = learn_codebook(groups, typical, self.n_bits, self.rounds, rng)
        self.codes_ = signs(codebook)[groups.of_items]
        return codebook[groups.chosen]


class PRH(CodebookMethod):
    """Posterior-ranking hashing, this project's own supervised method.

    Kernel ridge regression gives an item a posterior over sets of labels, and codes are chosen for the
    average precision that Hamming ranking can expect under those posteriors. New items that are coded with
    a `role` pass through a small network for queries or one for database items. Training items take their
    labels' codes from a codebook. With no `role`, an item takes the code that ranks that codebook best, as
    far as a short search finds. A fused item's views combine their evidence, and a third network codes that.
    docs/prh.md explains each step.
    """

    search_space: ClassVar[dict[str, list[Any]]] = {"updates": [1000, 3000], "anchors": [None, 500]}

    sweeps: Annotated[int, Field(ge=0)] = 8  # over a searched code's bits, each at a sharper loss
    steps: Annotated[int, Field(ge=0)] = 48  # of the walk that follows; with neither, a code is a plain sign
    updates: Annotated[int, Field(ge=0)] = 1000  # of the roles' networks, at most; with 0, roles are ignored

    def _fit(self, views: Views, labels: Floats, rng: Generator) -> None:
        posteriors = self._posteriors(views, labels)  # steps 1 and 2
        codebook = self._codebook(posteriors, rng)  # step 3
        search = RankedCode(posteriors.groups.prototypes, codebook, self.sweeps, self.steps)
        # Before mixing, evidence is sharper. That keeps a searched code near its labels', so fit to be found.
        self.functions_ = {name: view.by_class.then(search) for name, view in posteriors.evidence.items()}
        self.role_functions_, self.fused_ = {}, search if len(views) > 1 else None
        if self.updates:  # steps 4 and 5
            self.role_functions_, self.fused_ = learn_roles(
                posteriors, self.overlap_, codebook, self.updates, rng
            )
            self.evidence_ = {
                name: view.quickly.then(view.mixing) for name, view in posteriors.evidence.items()
            }


@dataclass(frozen=True)
class LikeliestCode(Transform):
    """From evidence for each class to the code of the likeliest prototype."""

    prototypes: Prototypes
    codebook: Bits

    def __call__(self, features: Matrix) -> Floats:
        return self.codebook[self.prototypes(features).argmax(axis=1)].astype(np.float64) - 0.5


class Classifier(CodebookMethod):
    """A baseline for PRH that predicts an item's labels and returns their code.

    It has PRH's regression and codebook, so the gap between the two is what coding the uncertainty adds.
    """

    def _fit(self, views: Views, labels: Floats, rng: Generator) -> None:
        posteriors = self._posteriors(views, labels)
        lookup = LikeliestCode(posteriors.groups.prototypes, self._codebook(posteriors, rng))
        self.functions_ = {name: view.by_class.then(lookup) for name, view in posteriors.evidence.items()}
        self.fused_ = lookup if len(views) > 1 else None


@dataclass(frozen=True)
class RelevanceVector(Transform):
    """From evidence to a vector that is ranked by its inner products."""

    prototypes: Prototypes
    role: str | None

    def __call__(self, features: Matrix) -> Floats:
        if self.role == "query":
            return self.prototypes.as_queries(dense(features))
        if self.role == "database":
            return self.prototypes.as_items(dense(features))
        return self.prototypes.marginals(self.prototypes.beliefs(dense(features)))


class Posterior(PosteriorMethod):
    """PRH without hashing, which ranks items by the probability that they share a label with the query.

    With no `role`, a vector holds the chance of each class. With single labels that gives the same ranking.
    """

    ranked_by = "inner-product"
    has_length = False

    def _fit(self, views: Views, labels: Floats, rng: Generator) -> None:
        posteriors = self._posteriors(views, labels)

        def functions(role: str | None) -> Functions:
            vector = RelevanceVector(posteriors.groups.prototypes, role)
            return {name: evidence.then(vector) for name, evidence in self.evidence_.items()}

        self.functions_ = functions(None)
        self.role_functions_ = {"query": functions("query"), "database": functions("database")}
        self.fused_ = RelevanceVector(posteriors.groups.prototypes, "database")
