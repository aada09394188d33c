import pytest

from hashbench.core.errors import InputError
from hashbench.methods.blocks.factorisation import view_weights


@pytest.mark.parametrize(
    ("given", "expected"),
    [(None, [0.5, 0.5]), (0, [0, 0]), ([0.3, 0.7], [0.3, 0.7]), ({"text": 0.7, "image": 0.3}, [0.3, 0.7])],
)
def test_every_way_to_give_the_views_weights(given, expected):
    assert list(view_weights(given, ["image", "text"]).items()) == [
        ("image", expected[0]),
        ("text", expected[1]),
    ]


@pytest.mark.parametrize("given", [[1], [1, 1, 1], {"image": 1}, {"image": 1, "txt": 1}], ids=str)
def test_weights_that_do_not_fit_the_views_are_refused(given):
    with pytest.raises(InputError, match="one weight for each view: image, text"):
        view_weights(given, ["image", "text"])
