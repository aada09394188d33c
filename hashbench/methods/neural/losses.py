"""Terms that several losses share."""

from hashbench.methods.neural.batches import Batch
from hashbench.methods.neural.pytorch import Tensor, torch


def unit_rows(rows: Tensor) -> Tensor:
    """The rows scaled to length 1."""
    return torch.nn.functional.normalize(rows, dim=-1)


def cosines(first: Tensor, second: Tensor) -> Tensor:
    """The cosine between each row of one matrix and each row of the other."""
    return unit_rows(first) @ unit_rows(second).T


def mean_square(found: Tensor, wanted: Tensor) -> Tensor:
    """The mean of the squared differences."""
    return torch.nn.functional.mse_loss(found, wanted)


def pairwise_likelihood(outputs: Tensor, stored: Tensor, batch: Batch) -> Tensor:
    """Σ log(1 + exp Θ) − SΘ, where Θ = FUᵀ/2 and S_ij = 1 if items i and j share a label.

    U is a batch's outputs, and F those that are stored for all the training items.
    """
    similar = batch.training.similar_to(batch.labels)
    theta = stored @ (outputs / 2).T
    return torch.nn.functional.binary_cross_entropy_with_logits(theta, similar, reduction="sum")
