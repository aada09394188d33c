"""A wheel holds every file of the package. pyproject.toml lists its folders, since configs/ lies apart."""

import tomllib
from pathlib import Path

ROOT = Path(__file__).parents[2]
SETTINGS = tomllib.loads((ROOT / "pyproject.toml").read_text(encoding="utf-8"))["tool"]["setuptools"]


def folder_of(package):
    return ROOT / SETTINGS["package-dir"].get(package, package.replace(".", "/"))


def test_the_listed_packages_and_their_data_cover_every_file():
    patterns = ["*.py", *SETTINGS["package-data"]["*"]]
    shipped = {
        path
        for package in SETTINGS["packages"]
        for pattern in patterns
        for path in folder_of(package).glob(pattern)
    }
    present = {
        path
        for folder in SETTINGS["package-dir"].values()
        for path in (ROOT / folder).rglob("[!.]*")
        if path.is_file() and "__pycache__" not in path.parts
    }
    assert present - shipped == set()
