"""A method that works in rounds says which one it has reached."""

import pytest

from hashbench import make_hasher
from hashbench.core.progress import listening_to_steps
from hashbench.methods.registry import BUILT_IN, find_method
from tests.oracles.paired import paired_views

# Online methods report chunks, OPQ's rounds run inside faiss, and a codebook's rounds take milliseconds.
WITHOUT_ROUNDS = {"lemon", "doch", "ocmfh", "opq", "classifier", "prh"}
ITERATIVE = [
    name
    for name in BUILT_IN
    if "rounds" in find_method(name).parameter_fields() and name not in WITHOUT_ROUNDS
]


@pytest.mark.parametrize("name", ITERATIVE)
def test_each_round_is_reported_once_with_its_objective(name):
    steps = []
    with listening_to_steps(steps.append):
        model = make_hasher(name, n_bits=4, rounds=2).fit(*paired_views(dimensions=(9, 7)))
    expected = model.objective_ or [None, None]
    assert [(step.number, step.total, step.loss) for step in steps] == [
        (number, 2, loss) for number, loss in enumerate(expected, 1)
    ]
