"""A report's bibliography has the right facts on works that are easily cited wrongly."""

import pytest

from hashbench.datasets.catalogue import CATALOGUE
from hashbench.report.document import Report


@pytest.mark.parametrize(
    ("key", "fact"),
    [
        ("lcmfh", "for Large-Scale Cross-Modal Similarity Search}"),
        ("amsh", "IEEE Transactions on Multimedia"),
        ("amsh", "10.1109/TMM.2023.3245400"),
    ],
)
def test_a_methods_paper_has_its_title_and_venue(make_results, key, fact):
    assert fact in Report(make_results({"A": [0.5]}, rows={"A": {"citation": key}})).bibliography


def test_xmedias_paper_is_of_2016():
    assert "year = {2016}" in CATALOGUE["xmedia"].citation
