"""The scores in docs/prh.md are those under results/."""

import json
import re
from pathlib import Path

import pandas as pd
import pytest

ROOT = Path(__file__).parents[3]
FOLDERS = [
    path.name for path in sorted((ROOT / "results").iterdir()) if path.name[:3] in ("prh", "cdh", "tdh")
]


@pytest.mark.parametrize("name", FOLDERS)
def test_a_table_holds_its_folder_s_means(name):
    after_link = (ROOT / "docs/prh.md").read_text(encoding="utf-8").split(f"[{name}](")[1]
    table = re.search(r"(^\|.*\n)+", after_link, re.M)[0]
    scores = pd.read_csv(ROOT / "results" / name / "results.csv")
    means = scores.groupby(["label", "dataset", "task", "bits", "protocol"]).value.mean()
    for row in table.splitlines()[2:]:
        printed = re.findall(r"0\.\d{3}", row)
        assert printed
        assert set(printed) <= {f"{mean:.3f}" for mean in means[re.match(r"\| ([^,|]+?)(,| \|)", row)[1]]}


@pytest.mark.parametrize("name", FOLDERS)
def test_the_page_gives_each_claim_s_verdict_and_gap(name):
    page = (ROOT / "docs/prh.md").read_text(encoding="utf-8").replace("\N{MINUS SIGN}", "-").lower()
    for claim in json.loads((ROOT / "results" / name / "verdicts.json").read_bytes())["claims"]:
        assert (
            "{verdict}: {gap:+.3f} ({low:+.3f} to {high:+.3f}) over {rival}".format(**claim).lower() in page
        )
