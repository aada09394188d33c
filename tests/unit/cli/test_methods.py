import re

import pytest

from hashbench.methods.registry import BUILT_IN


def columns(line):
    return re.split(r"\s{2,}", line)


def test_it_lists_every_method_with_its_kind_and_standing(cli):
    header, *rows = map(columns, cli("methods").stdout.splitlines())
    assert header == ["Method", "Kind", "Standing"]
    assert [row[0] for row in rows][: len(BUILT_IN)] == list(BUILT_IN)
    assert ["itq", "uni-modal", "checked against the original code"] in rows
    assert ["thh", "assisted", "written from the paper"] in rows
    assert ["cmdh", "cross-modal, supervised", "a reconstruction"] in rows


def test_it_describes_a_method_with_parameters_as_a_config_writes_them(cli):
    text = cli("methods", "HDMFH").stdout
    rows = map(columns, text[text.index("Parameter  ") :].splitlines()[1:])
    parameters = {name: values for name, *values in rows}
    assert "Departures:" in text
    assert (parameters["lambda"], parameters["mu"]) == (["null"], ["1000.0"])
    assert parameters["alpha"] == ["0.1", "0.1, 10.0"]  # its default, and what tuning tries
    assert not {"lam", "n_bits", "seed", "view"} & set(parameters)


@pytest.mark.parametrize("name", BUILT_IN)
def test_every_method_can_be_described(cli, name):
    assert cli("methods", name).exit_code == 0


def test_it_describes_a_users_own_file(cli, tmp_path):
    path = tmp_path / "mine.py"
    path.write_text("from hashbench.methods.base import Hasher\n\nclass Mine(Hasher):\n    depth: int\n")
    text = cli("methods", f"{path}:Mine").stdout
    assert text.startswith("Mine: uni-modal; supplied by the user.")
    assert columns(text.splitlines()[-1]) == ["depth", "(required)"]


def test_a_misspelt_name_gets_a_suggestion(cli):
    result = cli("methods", "hdmf")
    assert result.exit_code == 2
    assert "Did you mean 'hdmfh'?" in result.stderr
