"""Latent semantic sparse hashing."""

from dataclasses import dataclass
from typing import Annotated, Any, ClassVar

import numpy as np
from numpy.random import Generator
from pydantic import Field

from hashbench.core.arrays import Floats, Matrix, dense, reciprocal
from hashbench.core.linalg import Features, solve_regularised
from hashbench.core.progress import report_step
from hashbench.core.transforms import Affine, Chain, Transform, UnitRows
from hashbench.methods.base import SampleSize, Standing, Views
from hashbench.methods.blocks.axes import leading_axes
from hashbench.methods.blocks.factorisation import divide_right
from hashbench.methods.blocks.kernels import squared_distances
from hashbench.methods.crossmodal.base import CrossModalHasher
from hashbench.methods.parameters import Count, Positive


@dataclass(frozen=True)
class SparseCodes(Transform):
    """Each row's lasso coefficients on `atoms`."""

    atoms: Floats
    rho: float
    steps: int

    def __call__(self, features: Matrix) -> Matrix:
        """One column for each atom. This loads numba."""
        from hashbench.methods.crossmodal.lssh.sparse_coding import sparse_codes

        return sparse_codes(dense(features), self.atoms, self.rho, self.steps)


class LSSH(CrossModalHasher):
    """Latent semantic sparse hashing (Zhou, Ding and Guo, SIGIR 2014).

    X_1 is the first view (the image) on its K leading principal axes, for K bits, and X_2 the second (the
    text), centred. All rows are scaled to length 1. It alternates over V, U, sparse S, D and R in

        |X_1 - S D|^2 + mu |X_2 - V U|^2 + lambda |V - S R|^2 + an l1 penalty on S,

    where no row of D, R or U is longer than 1. Each item's penalty is the share rho of that which would
    make its row of S zero. An image's code is sgn(s R), and a text's is the sign of its ridge fit to U.
    As in the authors' code, each lasso stops after 30 `steps` of FISTA, short of convergence.

    Departures:
    - Dictionaries are fitted by coordinate descent, not through the Lagrange dual of the same problem.
    """

    standing = Standing.CHECKED
    citation = "zhou2014lssh"
    max_views = 2
    search_space: ClassVar[dict[str, list[Any]]] = {"mu": [0.05, 0.5, 5.0], "rho": [0.05, 0.2, 0.5]}

    mu: Positive = 0.5
    lam: Annotated[Positive, Field(alias="lambda")] = 1.0
    rho: Annotated[float, Field(gt=0, lt=1)] = 0.2
    atoms: Count = 512
    steps: Count = 30
    rounds: Count = 20
    sample_size: SampleSize = 10_000  # as in the authors' code

    def _fit(self, views: Views, labels: Floats, rng: Generator) -> None:
        (image, images), (text, texts) = views.items()
        reduction = self._principal_components(Features(images)).then(UnitRows())
        centred = Features(texts)
        scale = reciprocal(np.sqrt(squared_distances(texts, centred.mean[None])))
        reduced = reduction(images)
        dictionary, semantics, topics = self._alternate(reduced, centred, scale, rng)
        from_image = Chain((SparseCodes(dictionary, self.rho, self.steps), Affine(semantics)))
        self.codes_ = self._latent(from_image(reduced), centred, scale, topics)
        text_weights = solve_regularised(topics @ topics.T, topics, self.lam / self.mu).T
        self.functions_ = {image: reduction.then(from_image), text: centred.projection(text_weights)}

    def _principal_components(self, images: Features) -> Affine:
        axes = leading_axes(images, self.n_bits)
        return images.projection(np.pad(axes, ((0, 0), (0, self.n_bits - axes.shape[1]))))

    def _latent(self, from_images: Floats, texts: Features, scale: Floats, topics: Floats) -> Floats:
        """The best V, given S R. X_2 is `scale` times `texts`, which keeps it sparse."""
        kappa = self.lam / self.mu
        targets = kappa * from_images + scale * (texts @ topics.T)
        return divide_right(targets, topics @ topics.T + kappa * np.eye(self.n_bits))

    def _alternate(
        self, images: Floats, texts: Features, scale: Floats, rng: Generator
    ) -> tuple[Floats, Floats, Floats]:
        """D, R and U."""
        from hashbench.methods.crossmodal.lssh.sparse_coding import bounded_atoms, sparse_codes

        dictionary, semantics = rng.standard_normal((2, self.atoms, self.n_bits))
        topics, root = rng.standard_normal((self.n_bits, texts.n_dims)), np.sqrt(self.lam)
        codes = sparse_codes(images, dictionary, self.rho, self.steps)
        for done in range(self.rounds):
            latent = self._latent(codes @ semantics, texts, scale, topics)
            topics = bounded_atoms(latent.T @ latent, texts.cross(scale * latent).T, topics)
            codes = sparse_codes(
                np.c_[images, root * latent], np.c_[dictionary, root * semantics], self.rho, self.steps
            )
            gram = (codes.T @ codes).toarray(order="C")
            dictionary = bounded_atoms(gram, codes.T @ images, dictionary)
            semantics = bounded_atoms(gram, codes.T @ latent, semantics)
            report_step("round", done + 1, self.rounds)
        return dictionary, semantics, topics
