"""What a run concluded, in a file small enough to keep. The summary of `reproduce` is made from these."""

from pathlib import Path
from typing import Literal

from pydantic import BaseModel, ValidationError

from hashbench.report.claims import Finding
from hashbench.report.contents import Contents
from hashbench.report.printed import Tally

VERDICTS_FILE = "verdicts.json"


class Verdicts(BaseModel):
    format_version: Literal[1] = 1
    title: str
    dataset: str
    failed_cells: int
    claims: list[Finding]
    printed: Tally | None

    @classmethod
    def of(cls, contents: Contents) -> "Verdicts":
        provenance, printed = contents.scores.provenance, contents.printed
        return cls(
            title=provenance["title"] or provenance["name"],
            dataset=provenance["dataset"]["name"],
            failed_cells=int((contents.scores.results.cells["status"] == "failed").sum()),
            claims=contents.findings,
            printed=printed.tally if printed else None,
        )

    @classmethod
    def read(cls, folder: Path) -> "Verdicts | None":
        try:
            return cls.model_validate_json((folder / VERDICTS_FILE).read_bytes())
        except (OSError, ValidationError):
            return None

    def write(self, folder: Path) -> None:
        (folder / VERDICTS_FILE).write_text(self.model_dump_json(indent=1) + "\n", encoding="utf-8")
