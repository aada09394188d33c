"""Deep neighbourhood-aware proxy hashing."""

from typing import Any, ClassVar

from hashbench.methods.neural.batches import Batch, Training
from hashbench.methods.neural.dsph import ProxyHasher
from hashbench.methods.neural.learner import Loss
from hashbench.methods.neural.losses import cosines
from hashbench.methods.neural.networks import perceptron
from hashbench.methods.neural.pytorch import Module, Tensor, torch
from hashbench.methods.parameters import NonNegative

PROXY_DEVIATION = 1 / 8


class DNPH(ProxyHasher):
    """Deep neighbourhood-aware proxy hashing (Huo et al., TOMM 2024).

    For each view's codes H, the loss adds three terms:

    - half the cross-entropy of softmax(2 cos(H, P) − margin Y) against the labels Y, for class proxies P;
    - the cross-entropy of a second output, of class scores, against each item's first label;
    - minus `spread` times each code's inner product with the random code that it is matched to.

    As in the release, P is never trained. The third term grows with the code length and then swamps the
    others: see `dnph-nospread`. A hidden layer stands in for the fine-tuned CLIP.
    """

    citation = "dnph"
    search_space: ClassVar[dict[str, list[Any]]] = {"spread": [0, 0.01, 0.1]}

    margin: NonNegative = 1.0
    spread: NonNegative = 0.1

    def _prepare(self, training: Training) -> None:
        self.proxies = training.tensor(
            training.rng.normal(0, PROXY_DEVIATION, (training.n_classes, self.n_bits))
        )
        self.notes_.append(
            "has its release's spreading term, which swamps long codes; DNPH-nospread does not"
            if self.spread
            else "departs from its release: it has no spreading term"
        )

    def _head(self, position: int, n_inputs: int) -> Module:
        return perceptron(n_inputs, self.hidden, self.n_bits + len(self.proxies))

    def _loss(self, outputs: list[Tensor], batch: Batch) -> Loss:
        codes, labels = [self._codes(each[:, : self.n_bits]) for each in outputs], batch.labels
        first_labels = labels * (labels.cumsum(dim=1) == 1)
        entropy = torch.nn.functional.cross_entropy
        by_proxies = [2 * cosines(each, self.proxies) - self.margin * labels for each in codes]
        terms = {
            "proxies": sum(entropy(scores, labels) for scores in by_proxies) / 2,
            "classes": sum(entropy(each[:, self.n_bits :], first_labels) for each in outputs),
        }
        if self.spread:
            signs = self._random_signs(codes[0])
            terms["spreading"] = -self.spread * sum(_matched_products(each, signs) for each in codes)
        return terms

    def _random_signs(self, like: Tensor) -> Tensor:
        return 2 * torch.randint_like(like, 2) - 1


class DNPHNoSpread(DNPH):
    """DNPH without the term that spreads its codes. This is not the release's setting."""

    title = "DNPH-nospread"
    search_space: ClassVar[dict[str, list[Any]]] = {"rate": [3e-4, 1e-3, 3e-3]}

    spread: NonNegative = 0.0


def _matched_products(codes: Tensor, signs: Tensor) -> Tensor:
    """The mean inner product of codes with the rows of `signs`, matched at the least total distance."""
    from scipy.optimize import linear_sum_assignment

    distances = torch.cdist(codes.detach(), signs).nan_to_num_().numpy(force=True)
    distances -= distances.mean(axis=0)  # the same matching, found sooner
    return (codes * signs[linear_sum_assignment(distances)[1]]).sum() / len(signs)
