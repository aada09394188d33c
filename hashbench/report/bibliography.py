"""BibTeX for the data and the methods that a run used."""

import re
from pathlib import Path
from typing import Any

from hashbench import methods

REFERENCES = Path(methods.__file__).with_name("references.bib")


def bibliography(provenance: dict[str, Any]) -> str:
    known = _entries(REFERENCES.read_text(encoding="utf-8"))
    used = _entries(provenance["dataset"]["citation"])
    used |= {
        row["citation"]: known[row["citation"]] for row in provenance["rows"] if row["citation"] in known
    }
    return "".join(f"{entry}\n\n" for entry in used.values())


def _entries(bibtex: str) -> dict[str, str]:
    """By key. An entry runs from an @ at the start of a line to the last brace before the next."""
    parts = re.split(r"^(?=@)", bibtex, flags=re.MULTILINE)
    matches = (re.match(r"@\w+\s*\{\s*([^,\s]+)\s*,.*\}", part, flags=re.DOTALL) for part in parts)
    return {match[1]: match[0] for match in matches if match}
