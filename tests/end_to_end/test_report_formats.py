"""Users' text stays text, and the real programs accept what is written."""

import csv
import html
import os
import shutil
import subprocess
from dataclasses import replace

import pytest

from hashbench.report import escaping
from hashbench.report.document import Report
from hashbench.report.publish import publish
from hashbench.report.rendering import write_page

LABELS = [
    "THH_F & co",
    "<b>",
    "=1+1",
    "_first",
    "[1]*",
    r"$\frac{a$ \input{x} %#^~",
    'a|b "c" `d` --e',
    "</pre><script>console.error(1)</script>",
    "Müller ąð μ=1 Nguyễn",
    "Хеш 哈希 هاش 🙂",
]


def program(name):
    return shutil.which(name) or pytest.skip(f"needs {name}")


def run(*command, folder):
    done = subprocess.run(command, cwd=folder, capture_output=True, text=True, errors="replace", timeout=120)
    assert done.returncode == 0, done.stdout[-2000:] + done.stderr[-2000:]
    return done


@pytest.fixture(scope="module")
def folder(make_results, tmp_path_factory):
    results = make_results(
        {label: [0.05 * n + 0.1, 0.05 * n + 0.12] for n, label in enumerate(LABELS)},
        bits=[8, 16],
        tasks=["a_1->b&2"],
        rows={label: {"citation": "gong2011itq"} for label in LABELS},
        cells={label: {"notes": [label]} for label in LABELS},
        dataset={"name": "50%_<i>", "source": r"C:\data\~x"},
        report={
            "claims": [{"statement": label, "better": label} for label in LABELS],
            "figures": ["precision-scope", "bits"],
        },
    )
    provenance = results.provenance.changed(name="a b%", title=" ".join(LABELS), assumptions=LABELS)
    path = tmp_path_factory.mktemp("formats")
    publish(replace(results, provenance=provenance), path)
    return path


def test_html_shows_each_label_as_text(folder):
    page = (folder / "index.html").read_text(encoding="utf-8")
    assert "<script" not in page
    assert "<i>" not in page
    assert "&lt;sup" not in page
    assert '<sup title="&lt;b&gt;.">' in page
    assert all(f"<bdi>{label}</bdi>" in html.unescape(page) for label in LABELS)


def test_markdown_keeps_its_columns_and_makes_no_markup(folder):
    lines = [
        line
        for line in (folder / "tables/map.md").read_text(encoding="utf-8").splitlines()
        if line[:1] == "|"
    ]
    assert {line.replace(r"\|", "").count("|") for line in lines} == {5}
    assert r"THH\_F &amp; co" in lines[2]
    assert "&lt;b>" in lines[3]


@pytest.mark.parametrize("name", ["tables/map.csv", "tables/claims.csv", "figures/bits.csv"])
def test_a_spreadsheet_finds_no_formula(folder, name):
    with (folder / name).open(encoding="utf-8", newline="") as file:
        values = {value for row in csv.reader(file) for value in row}
    assert "'=1+1" in values
    assert not any(value.startswith("=") for value in values)


def test_latex_compiles_with_its_references_and_shows_the_labels(folder, tmp_path, latex):
    latex.require("article")
    copy = shutil.copytree(folder, tmp_path / "copy")
    latex.compile(copy, "report")
    run(program("bibtex"), "report", folder=copy)
    assert "Missing character" not in latex.compile(copy, "report")
    text = run(program("pdftotext"), "report.pdf", "-", folder=copy).stdout
    for expected in ("& co", "<b>", "[1]*", "=1+1", "input{x} %#", "[U+54C8]", "Lazebnik"):
        assert expected in text


def test_latex_takes_any_character(tmp_path, latex):
    latex.require("article")
    every = [chr(code) for code in (*range(0x500), *range(0x1E00, 0x2300), 0x4E2D, 0xFEFF, 0x1F642)]
    body = "\n\n".join(
        escaping.latex("".join(every[start : start + 16])) for start in range(0, len(every), 16)
    )
    (tmp_path / "any.tex").write_text(
        rf"\documentclass{{article}}\begin{{document}}{body}\end{{document}}", "utf-8"
    )
    assert "Missing character" not in latex.compile(tmp_path, "any")


def test_a_long_wide_table_fits_the_pages_of_a_two_column_paper(make_results, tmp_path, latex):
    latex.require("article")
    results = make_results(
        {f"Method {n}": [n / 100, n / 90] for n in range(70)}, bits=[8, 16, 24, 32, 48, 64]
    )
    results.cells["notes"] = [f'["mu is x{number}"]' for number in range(len(results.cells))]
    write_page(tmp_path / "map.tex", "table.tex", table=Report(results).tables["map"], run_name="toy")
    (tmp_path / "paper.tex").write_text(
        r"\documentclass[twocolumn]{article}\usepackage{booktabs,graphicx}"
        r"\begin{document}\input{map}\end{document}"
    )
    log = latex.compile(tmp_path, "paper")
    assert "too large" not in log
    assert "Overfull" not in log


def test_the_page_loads_in_chromium_alone_and_without_errors(folder, tmp_path):
    shutil.copy(folder / "index.html", tmp_path)
    quiet = ["gpu", "quic", "background-networking", "component-update", "sync"]
    as_root = hasattr(os, "geteuid") and os.geteuid() == 0
    done = run(
        program("chromium"),
        *["--headless", "--no-first-run", *["--no-sandbox"] * as_root],
        *(f"--disable-{feature}" for feature in quiet),
        f"--user-data-dir={tmp_path / 'profile'}",
        "--enable-logging=stderr",
        "--dump-dom",
        (tmp_path / "index.html").as_uri(),
        folder=tmp_path,
    )
    # The page's content security policy logs an error for any attempt to load something.
    assert ":CONSOLE" not in done.stderr
    assert done.stdout.count('src="data:image/png') == 2


def test_the_bibliography_has_what_was_used_once(make_results):
    rows = {label: {"citation": "gong2011itq"} for label in "AB"}
    results = make_results(
        {"A": [0.5], "B": [0.5], "C": [0.5]}, rows=rows, dataset={"citation": "@misc{toy,\n a={b}}"}
    )
    text = Report(results).bibliography
    assert [line.partition("{")[2] for line in text.splitlines() if line.startswith("@")] == [
        "toy,",
        "gong2011itq,",
    ]


def test_a_users_sentence_begins_no_markdown_list():
    written = [escaping.markdown(text) for text in ("- a", "+ a", "12. a", "1) a", "-1", "0.5 a")]
    assert written == [r"\- a", r"\+ a", r"12\. a", r"1\) a", "-1", "0.5 a"]
