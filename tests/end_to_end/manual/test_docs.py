"""The manual is kept true: its commands run, its links lead somewhere, and its limits are the code's."""

import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from hashbench.core import limits
from hashbench.experiment.config.schema import Config, MethodEntry
from hashbench.results.report_options import Claim, Entry, ReportOptions

ROOT = Path(__file__).parents[3]
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]
FENCE = re.compile(r"^```(\w+)\n(.*?)^```$", flags=re.MULTILINE | re.DOTALL)
# A `text` block right after a command shows its output.
COMMAND = re.compile(r"^```(sh|python)\n(.*?)^```$(?:\n\n```text\n(.*?)^```$)?", flags=FENCE.flags)


def text_of(page):
    return page.read_text(encoding="utf-8")


def runnable_blocks(page):
    return COMMAND.findall(text_of(page))


def lines_of(output):
    """Without the decimals and the marks of rank, which another processor may change."""
    return [re.sub(r"(?<=\d\.)\d+|[*†]", "", line).split() for line in output.splitlines() if line != "..."]


@pytest.mark.parametrize("page", list(filter(runnable_blocks, PAGES)), ids=lambda page: page.name)
def test_the_commands_of_a_page_run_in_order_and_print_what_it_shows(page, tmp_path):
    shutil.copytree(ROOT / "examples", tmp_path / "examples")
    environment = os.environ | {"PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"}
    for kind, code, shown in runnable_blocks(page):
        command = ["bash", "-euo", "pipefail", "-c", code] if kind == "sh" else [sys.executable, "-c", code]
        done = subprocess.run(command, cwd=tmp_path, env=environment, capture_output=True, text=True)
        assert done.returncode == 0, f"{code}\n{done.stderr}"
        printed = lines_of(done.stdout)
        assert [line for line in lines_of(shown) if line and line not in printed] == [], done.stdout


def anchors(page):
    headings = re.findall(r"^#+ (.*)", FENCE.sub("", text_of(page)), flags=re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings}


def test_links_lead_to_files_and_headings():
    broken = []
    for page in PAGES:
        for name, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", FENCE.sub("", text_of(page))):
            target = page.parent / name if name else page
            if not target.exists() or (anchor and anchor not in anchors(target)):
                broken.append(f"{page.name}: {name}#{anchor}")
    assert broken == []


def test_every_config_key_is_documented():
    page = text_of(ROOT / "docs/config.md")
    keys = [
        key for section in (Config, MethodEntry, ReportOptions, Entry, Claim) for key in section.model_fields
    ]
    assert [key for key in keys if f"`{key}`" not in page] == []


def test_every_limit_is_documented_at_its_value():
    page = text_of(ROOT / "docs/limits.md")
    values = {name: value for name, value in vars(limits).items() if name.isupper()}
    for name, value in values.items():
        sizes = [f"{value >> 10 * power} {unit}" for power, unit in enumerate(["KiB", "MiB", "GiB"], start=1)]
        line = next(line for line in page.splitlines() if f"`{name}`" in line)
        assert any(f"| {spelling}" in line for spelling in [f"{value:,}", *sizes]), name


def test_help_loads_no_numerical_library():
    code = "import sys, hashbench.cli as c; c.main(['--help'], standalone_mode=False); print(*sys.modules)"
    loaded = subprocess.run(
        [sys.executable, "-c", code], capture_output=True, text=True, check=True
    ).stdout.split()
    assert "hashbench.cli.run" in loaded
    assert not {"numpy", "pydantic", "tqdm"} & set(loaded)
