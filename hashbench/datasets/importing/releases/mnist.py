"""MNIST as Keras distributes it: one NumPy archive, in which each digit is a square of pixels."""

import numpy as np

from hashbench.datasets.importing.assemble import Imported, assemble
from hashbench.datasets.importing.choices import Choices
from hashbench.datasets.importing.variables import Contents

_DIGITS = {"x_train": (60_000, 28, 28), "x_test": (10_000, 28, 28)}


def read_variables(contents: Contents, choices: Choices) -> Imported | None:
    """Take each digit's pixels as its features. None unless these are MNIST's variables."""
    variables = contents.variables
    if not all(name in variables and variables[name].shape == shape for name, shape in _DIGITS.items()):
        return None
    for name, (n_digits, *_) in _DIGITS.items():
        variables[name] = np.reshape(variables[name], (n_digits, -1))
    return assemble(contents, choices)
