"""Deep neighbourhood-aware proxy hashing."""

from typing import Any, ClassVar

from hashbench.methods.neural.base import Batch, Training
from hashbench.methods.neural.dsph import ProxyHasher
from hashbench.methods.neural.losses import cosines
from hashbench.methods.neural.networks import Perceptron
from hashbench.methods.neural.pytorch import Tensor, torch
from hashbench.methods.parameters import NonNegative

PROXY_DEVIATION = 1 / 8


class DNPH(ProxyHasher):
    """Huo et al., TOMM 2024. For each view's codes H, the loss adds three terms:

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
            training.rng.normal(0, PROXY_DEVIATION, (training.labels.shape[1], self.n_bits))
        )
        self.notes_.append(
            "has its release's spreading term, which swamps long codes; DNPH-nospread does not"
            if self.spread
            else "departs from its release: it has no spreading term"
        )

    def _head(self, position: int, n_inputs: int) -> Perceptron:
        return Perceptron(n_inputs, self.hidden, self.n_bits + len(self.proxies))

    def _loss(self, outputs: list[Tensor], batch: Batch) -> Tensor:
        relaxed, class_scores = torch.stack(outputs).split([self.n_bits, len(self.proxies)], dim=2)
        codes = self._codes(relaxed)
        loss = class_loss(codes, class_scores, self.proxies, batch.labels, self.margin)
        if self.spread:
            signs = torch.rand_like(codes[0]).sub_(0.5).sign_()
            loss = loss - self.spread * spreading(codes, signs)
        return loss


class DNPHNoSpread(DNPH):
    """DNPH without the term that spreads its codes. This is not the release's setting."""

    title = "DNPH-nospread"
    search_space: ClassVar[dict[str, list[Any]]] = {"rate": [3e-4, 1e-3, 3e-3]}

    spread: NonNegative = 0.0


def class_loss(codes: Tensor, class_scores: Tensor, proxies: Tensor, labels: Tensor, margin: float) -> Tensor:
    """The first two terms. `codes` is views by items by bits."""
    by_proxies = (2 * cosines(codes, proxies) - margin * labels).log_softmax(dim=2)
    first_labels = labels * (labels.cumsum(dim=1) == 1)
    return (by_proxies * (labels / 2) + class_scores.log_softmax(dim=2) * first_labels).sum() / -len(labels)


def spreading(codes: Tensor, signs: Tensor) -> Tensor:
    """The third term. Each view's codes are matched to the rows of `signs` at the least total distance."""
    from scipy.optimize import linear_sum_assignment

    distances = torch.cdist(codes.detach(), signs).nan_to_num_().numpy(force=True)
    distances -= distances.mean(axis=1, keepdims=True)  # the same matching, found sooner
    matched = torch.stack([signs[linear_sum_assignment(costs)[1]] for costs in distances])
    return (codes * matched).sum() / len(signs)
