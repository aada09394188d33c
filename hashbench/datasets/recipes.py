"""The commands that make the datasets which bundled configs need and which no download holds."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Recipe:
    """What to get, and how to extract it."""

    get: str
    sources: str
    options: str = ""
    extra: str = ""  # that must be installed


_MIRFLICKR = (
    "Get mirflickr25k.zip and mirflickr25k_annotations_v080.zip from https://press.liacs.nl/mirflickr/",
    "mirflickr25k.zip mirflickr25k_annotations_v080.zip",
)
_TAGS = "--text-features tags --words 1386 --min-words 2"

RECIPES = {
    "mirflickr-rebuilt": Recipe(*_MIRFLICKR, f"--image-features edge-histogram {_TAGS}"),
    "mirflickr-sift": Recipe(*_MIRFLICKR, _TAGS, "extract"),
    "mirflickr-dinov2": Recipe(
        *_MIRFLICKR, f"--image-features facebook/dinov2-small --image-size 126 {_TAGS}", "neural"
    ),
    "corel5k": Recipe(
        "Get Corel5k's photos and keywords, as at https://github.com/ParkByungYoon/corel-5k, and list "
        "them in items.csv with the columns image, text (the keywords), labels (the CD: the thousands of a "
        "photo's number) and split",
        "items.csv",
        "--text-features tags",
        "extract",
    ),
    "wiki-extracted": Recipe(
        "Get the folder wikipedia_dataset from http://www.svcl.ucsd.edu/projects/crossmodal/",
        "wikipedia_dataset",
        extra="extract",
    ),
}


def recipe_for(name: str) -> str | None:
    """The steps that make the dataset of this name, if it is made by extraction."""
    if (recipe := RECIPES.get(name.lower())) is None:
        return None
    command = f"hashbench data extract {recipe.sources} --name {name.lower()} {recipe.options}".strip()
    if recipe.extra:
        command = f'pip install ".[{recipe.extra}]" && {command}'
    return f"{recipe.get}, then run: {command}"
