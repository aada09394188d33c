import pytest

from benchmarks.problems import WIKI_FILE, mfeat, wiki
from tests.regression.pins import CASES, MFEAT_VIEWS, measure, read_pins, tolerance

ADVICE = "If the change is meant, refresh the pins with `make pins`."


@pytest.fixture(scope="module", params=["mfeat", "wiki"])
def pinned_problem(request, real_file):
    problem = wiki(real_file(WIKI_FILE)) if request.param == "wiki" else mfeat(*MFEAT_VIEWS)
    return read_pins()[request.param], problem


@pytest.mark.parametrize("case", CASES)
def test_map_is_as_pinned(case, pinned_problem):
    pins, problem = pinned_problem
    assert measure(case, problem) == pytest.approx(pins.get(case, {}), abs=tolerance(case)), ADVICE


def test_every_method_and_no_other_is_pinned_on_both_datasets():
    assert {dataset: list(pins) for dataset, pins in read_pins().items()} == {
        "mfeat": list(CASES),
        "wiki": list(CASES),
    }, ADVICE
