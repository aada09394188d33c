"""A neural method in one file. Name it in a config as `my_network.py:MyNetwork`."""

import torch

from hashbench import NeuralHasher


class MyNetwork(NeuralHasher):
    """The cosine between any two codes, of any views, should say whether their items share a label."""

    supervised = True
    cross_modal = True

    epochs: int = 20
    rounding: float = 0.1  # the weight of the pull towards -1 and 1

    def _head(self, position, n_inputs):
        layers = torch.nn.Linear(n_inputs, 256), torch.nn.GELU(), torch.nn.Linear(256, self.n_bits)
        return torch.nn.Sequential(*layers, torch.nn.Tanh())

    def _loss(self, outputs, batch):
        codes = torch.cat(outputs)  # a matrix for each view, with a row for each item of the batch
        labels = batch.labels.repeat(len(outputs), 1)
        similar = (labels @ labels.T > 0).float()
        directions = torch.nn.functional.normalize(codes)
        fit = (directions @ directions.T - similar).square().mean()
        return {"fit": fit, "rounding": self.rounding * (codes.abs() - 1).square().mean()}
