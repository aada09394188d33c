"""The BibTeX entries of the datasets and the methods that a run used."""

import re
from functools import cache
from importlib.resources import files
from pathlib import Path

from hashbench.results.provenance import DatasetInfo, Provenance

REFERENCES = Path(str(files("hashbench"))) / "methods" / "references.bib"


def dataset_references(dataset: DatasetInfo) -> dict[str, str]:
    """Return a dataset's entries, by key."""
    return _entries(dataset.citation)


def references(provenance: Provenance) -> dict[str, str]:
    """Return every entry that a run cites and hashbench has, by key. Other keys are the user's to supply."""
    found: dict[str, str] = {}
    known = _entries(REFERENCES.read_text(encoding="utf-8"))
    for run in provenance.datasets.values():
        found |= dataset_references(run.dataset)
        found |= {key: known[key] for row in run.rows for key in row.citation.split(",") if key in known}
    return found


@cache
def _entries(bibtex: str) -> dict[str, str]:
    """An entry runs from an @ at the start of a line to the last brace before the next."""
    parts = re.split(r"^(?=@)", bibtex, flags=re.MULTILINE)
    matches = (re.match(r"@\w+\s*\{\s*([\w:./+-]+)\s*,.*\}", part, flags=re.DOTALL) for part in parts)
    return {match[1]: match[0] for match in matches if match}
