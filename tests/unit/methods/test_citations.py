"""Every method and dataset has a citation that a journal would accept, or one that says what it lacks."""

import re
from importlib.resources import files

import pytest
from ruamel.yaml import YAML

from hashbench import load_dataset
from hashbench.methods.base import Standing
from hashbench.methods.registry import BUILT_IN, find_method

METHODS = {name: find_method(name) for name in BUILT_IN}
PACKAGE = files("hashbench")


def entries(bibtex):
    """Each entry's key and fields."""
    for entry in bibtex.strip().split("\n\n"):
        fields = re.findall(r"^  (\w+) = \{(.*?)\},?$", entry, re.MULTILINE | re.DOTALL)
        yield re.match(r"@\w+\{(\w+),", entry)[1], {name: " ".join(text.split()) for name, text in fields}


OF_METHODS = list(entries((PACKAGE / "methods/references.bib").read_text("utf-8")))
OF_DATASETS = list(entries((PACKAGE / "datasets/catalogue.bib").read_text("utf-8")))
ALL = dict([*OF_METHODS, *OF_DATASETS, *entries(load_dataset("mfeat").citation)])


def test_every_method_of_others_has_an_entry_and_every_entry_is_cited():
    cited = {method.citation for method in METHODS.values() if method.standing is not Standing.OWN}
    assert sorted(key for key, _ in OF_METHODS) == sorted(cited)


def test_every_dataset_has_an_entry_and_every_entry_is_cited():
    catalogue = YAML(typ="safe").load((PACKAGE / "datasets/catalogue.yaml").read_text("utf-8"))
    datasets = [dataset for section in catalogue.values() for dataset in section.values()]
    cited = {dataset["citation"] for dataset in datasets if "citation" in dataset}
    assert sorted(key for key, _ in OF_DATASETS) == sorted(cited)


@pytest.mark.parametrize("key", ALL)
def test_an_entry_is_marked_exactly_if_it_lacks_a_name_a_venue_or_a_year(key):
    fields = ALL[key]
    # A full name has a given name or an initial beside its surname. "van" and "de" are neither.
    named = all(
        sum(word[0].isupper() for word in name.split()) > 1 for name in fields["author"].split(" and ")
    )
    placed = "year" in fields and bool(fields.keys() & {"journal", "booktitle", "howpublished"})
    assert fields["title"]
    assert fields.get("note", "").startswith("Incomplete: ") != (named and placed)
