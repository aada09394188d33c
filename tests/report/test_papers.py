"""Several datasets, quoted rows and camera-ready output."""

import io
import shutil
import subprocess
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from matplotlib.mathtext import MathTextParser
from PIL import Image

import hashbench
from hashbench.datasets.dataset import Split
from hashbench.experiment import samples
from hashbench.experiment.config.loading import load_experiment
from hashbench.experiment.config.report_options import ReportOptions, read_printed
from hashbench.experiment.results import Results
from hashbench.methods.base import Standing
from hashbench.report import captions, escaping
from hashbench.report.document import Report
from hashbench.report.publishing import publish

EXAMPLE = Path(__file__).parents[2] / "examples" / "paper"
MINE = r"Mine-$\ell_{2,1}^\alpha$"
HIGH, MIDDLE, LOW = [0.7, 0.8, 0.9], [0.5, 0.601, 0.7], [0.2, 0.301, 0.4]
KEPT = {"action": "kept", "note": "The 40 queries have copies: 40 in the database."}


@pytest.fixture(scope="module")
def three_datasets(make_results):
    def on(name, mine, rival, tasks, **settings):
        rows = {
            MINE: {"own": True},
            "Rival": {"citation": "gong2011itq"},
            "Theirs": {"source": "Table 2 of their paper", "quoted": {tasks[0]: {"16": 0.99}}},
        }
        values = {"Rival": rival, "Theirs": [], MINE: mine}
        report = {"math": True, "figures": ["bits"], "claims": [{"statement": "Best", "better": MINE}]}
        return make_results(
            values,
            bits=[16, 32, 64, 128],
            tasks=tasks,
            rows=rows,
            dataset={"name": name},
            report=report,
            **settings,
        )

    usual = ["image->text", "text->image"]
    return Results.combine(
        [
            on("a", HIGH, LOW, usual, split={"database_seen": 1.0}),
            on("b", LOW, HIGH, usual[::-1], split={"database_seen": 0.0}, record={"copies": KEPT}),
            on("c", MIDDLE, MIDDLE, ["pix->fou", "fou->pix"], split={"database_seen": 0.25}),
        ]
    )


def test_datasets_stand_side_by_side_with_their_tasks_aligned(three_datasets):
    table = Report(three_datasets).tables["map"]
    assert table.groups == [("a", 4), ("b", 4), ("c", 4)]
    assert [block for block, _ in table.blocks] == [
        "image → text (c: pix → fou)",
        "text → image (c: fou → pix)",
    ]
    assert [cell.text for cell in table.rows[2].cells[::4]] == ["0.8000", "0.3003", "0.6003"]
    assert table.caption.endswith(
        "saw the database of a. Training never saw the database of b. Training saw 25% of the database of c."
    )


def test_one_share_of_training_items_is_one_block_across_datasets(make_results):
    parts = [
        make_results({"A": [size / 1000]}, dataset={"name": name}, axes={"train_size": size})
        for name, size in (("x", 50), ("x", 100), ("y", 200), ("y", 400))
    ]
    rows = Report(Results.combine(parts)).tables["map"].rows
    assert [[cell.text for cell in row.cells] for row in rows] == [["0.0500", "0.2000"], ["0.1000", "0.4000"]]
    assert rows[0].block.endswith("50 training items / 200 training items")


def test_merged_datasets_share_their_claims_and_the_meaning_of_each_label(make_results):
    claims = {"claims": [{"statement": "Best", "better": "A"}]}
    first, second = (
        make_results({"A": HIGH, "B": LOW}, dataset={"name": n}, report=r)
        for n, r in (("x", {}), ("y", claims))
    )
    whole = Results.combine([first, second])
    assert ([finding.dataset for finding in Report(whole).findings], len(whole.configs())) == (["x", "y"], 1)
    with pytest.raises(hashbench.InputError, match="different methods"):
        Results.combine([first, make_results({"A": HIGH}, rows={"A": {"method": "lsh"}})])


def test_a_quoted_row_is_marked_and_ranked_but_in_no_test(three_datasets):
    report = Report(three_datasets)
    _, quoted, mine = report.tables["map"].rows[:3]
    assert "Quoted from Table 2 of their paper" in quoted.notes[0]
    assert [(cell.rank, cell.significant) for cell in (quoted.cells[0], *mine.cells[:2])] == [
        (1, False),
        (2, False),
        (1, True),
    ]
    assert all(
        row.label != "Theirs" for name in ("paired-tests", "summary") for row in report.tables[name].rows
    )
    assert [finding.verdict for finding in report.findings] == ["holds", "fails", "within noise"]


def test_the_summary_has_mean_ranks_and_our_wins_ties_and_losses(three_datasets):
    rival = Report(three_datasets).tables["summary"].frame().set_index("method").loc["Rival"]
    assert rival.iloc[:7].tolist() == [2, 1, 1.5, 1.5, 8, 8, 8]


def test_every_table_in_every_format_counts_the_copies(make_results, tmp_path):
    report = {"figures": [], "claims": [{"statement": "Best", "better": "A"}], "leaderboard": True}
    tuned = {"B": {"tuned": {"mu": 1}}}
    results = make_results({"A": HIGH, "B": LOW}, report=report, cells=tuned, record={"copies": KEPT})
    tables = publish(results, tmp_path).tables
    assert {"claims", "leaderboard", "tuning", "tuned-values", "timing"} < set(tables)
    for name, table in tables.items():
        files = [(tmp_path / f"tables/{name}.{suffix}").read_text("utf-8") for suffix in ("csv", "md", "tex")]
        assert all(KEPT["note"] in text for text in [*files, str(table), table._repr_html_()])
        assert "copied queries kept" in table.title


def test_the_duplicates_that_release_1_warned_of_reach_the_latex(make_results, tmp_path):
    warning = "View 'image': 3 of 693 queries have a duplicate in the database."
    publish(make_results({"A": [0.5]}, report={"figures": []}, record={"warnings": [warning]}), tmp_path)
    assert "3 of 693 queries" in (tmp_path / "tables/map.tex").read_text()


def test_one_seed_gets_no_dagger(make_results):
    assert "†" not in str(Report(make_results({"A": [0.9], "B": [0.1]}, drawn=False)))


def test_decimals_deviations_and_columns_are_the_users_choice(make_results, tmp_path):
    report = {"decimals": 2, "deviations": False, "columns": 2, "ours": "A", "figures": []}
    publish(make_results({"A": HIGH, "B": LOW}, report=report), tmp_path)
    latex = (tmp_path / "tables/map.tex").read_text()
    assert all(part in latex for part in (r"\begin{table*}", r"\textbf{0.80}", r"\textbf{A (ours)}"))
    assert r"\pm" not in latex
    assert len(next(line for line in latex.splitlines() if r"\caption" in line).partition("]")[2]) < 110


@pytest.mark.parametrize("style", ["ieee", "acm"])
def test_the_example_papers_compile_with_no_overfull_box(three_datasets, tmp_path, style):
    needed = {"ieee": "IEEEtran.cls", "acm": "acmart.cls"}[style]
    if not shutil.which("kpsewhich") or subprocess.run(["kpsewhich", needed], capture_output=True).returncode:
        pytest.skip(f"needs {needed}")
    publish(three_datasets, tmp_path / "runs" / "paper")
    shutil.copy(EXAMPLE / f"{style}.tex", tmp_path)
    done = subprocess.run(
        ["pdflatex", "-interaction=nonstopmode", style], cwd=tmp_path, capture_output=True, errors="replace"
    )
    assert done.returncode == 0, done.stdout[-2000:]
    assert "Overfull" not in done.stdout
    assert "too large" not in done.stdout


def test_the_example_config_is_valid():
    assert load_experiment(EXAMPLE / "paper.yaml").datasets == ["wiki", "mirflickr-rebuilt", "mfeat"]


@pytest.mark.parametrize("formula", [r"$\ell_{2,1}$", r"$\lambda = 0.1$", r"$\mathcal{L}_q^2$", "$k<5$"])
def test_simple_mathematics_is_set_only_if_asked_for(formula):
    assert escaping.latex(f"A_{formula}", math=True) == rf"A\_{formula}"
    assert escaping.latex(formula).count(r"\$") == escaping.mathtext(formula).count(r"\$") == 2
    assert MathTextParser("path").parse(escaping.mathtext(formula, math=True)).width > 0
    assert "$" not in escaping.html(formula, math=True)


@pytest.mark.parametrize("text", [r"$\input{x}$", "$a_b_c$", "$a_{b$", "$5 & $6", "$^^5c$", r"$\pix$", "$$"])
def test_any_other_mathematics_stays_text(text):
    assert escaping.latex(text, math=True) == escaping.latex(text)


def test_every_standing_of_a_method_has_its_words():
    assert set(map(str, Standing)) <= set(captions.STANDINGS)


def test_references_are_marked_and_a_row_of_no_length_is_not_ranked(make_results):
    rows = {"Exact": {"distance": "euclidean", "has_length": False}, "PQ": {"distance": "euclidean"}}
    report = {"claims": [{"statement": "Best", "better": "A"}], "leaderboard": True}
    cells = {"PQ": {"device": "cuda (A100)"}}
    record = Report(
        make_results({"Exact": HIGH, "PQ": LOW, "A": MIDDLE}, rows=rows, cells=cells, report=report)
    )
    exact, pq, best = record.tables["map"].rows
    assert [row.cells[0].rank for row in (exact, pq, best)] == [0, 0, 1]
    assert pq.notes == ("Ranked by Euclidean distance, not by Hamming distance.",)
    assert record.findings[0].verdict == "holds"
    assert [row.label for row in record.tables["leaderboard"].rows] == ["A", "PQ", "Exact"]
    assert record.tables["timing"].rows[1].notes == ("Timed on cuda (A100).",)


def test_a_tuned_row_stands_beside_its_default(make_results):
    cells = {"B": lambda seed: {"tuned": {"mu": seed}}}
    tables = Report(make_results({"A": [0.5, 0.5], "B": [0.6, 0.6]}, cells=cells)).tables
    assert [(cell.text, cell.aside) for cell in tables["tuning"].rows[0].cells] == [
        ("0.5000", ""),
        ("0.6000", "+0.1000"),
    ]
    assert tables["tuned-values"].rows[0].cells[0].text == "mu = 0 (seed 0); mu = 1 (seed 1)"


REBUILT = {
    "name": "mirflickr-rebuilt",
    "items": 16738,
    "classes": 24,
    "variant": "150-d edge histograms and 1,386 tags, extracted by hashbench",
}


@pytest.mark.parametrize("facts", [{}, {"variant": "random numbers"}])
def test_rebuilt_features_have_verdicts_of_their_own_with_chance_beside_them(make_results, facts):
    results = make_results(
        {"CVH": [0.57], "CMDH": [0.62], "HDMFH": [0.75], "Random": [0.55]},
        tasks=["text->image"],
        protocols=["learned"],
        rows={"Random": {"method": "random"}, "CMDH": {"standing": str(Standing.RECONSTRUCTION)}},
        dataset=REBUILT | facts,
        split={"query": 836, "train": 5000, "database": 5000},
        report={"printed": "hdmfh-comparison"},
    )
    ((table, tally),) = Report(results).printed
    assert list(tally.counts.values()) == ([0, 0, 0, 3, 69] if facts else [1, 1, 1, 0, 69])
    assert (tally.rebuilt, tally.near, tally.chance) == (True, 0 if facts else 2, 0.55)
    assert "matches" not in tally.counts
    assert "Chance" in [row.label for row in table.rows]


def test_a_users_printed_file_is_judged_on_their_own_data(make_results):
    file = b"datasets: {toy: {source: Theirs, bits: [16, 32], values: {image->image: {A: [0.505, null]}}}}"
    results = replace(
        make_results({"A": [0.5]}, report={"printed": "printed.yaml"}), files={"printed.yaml": file}
    )
    assert list(Report(results).printed[0].tally.counts.values()) == [1, 0, 0, 0]


@pytest.mark.parametrize(
    ("table", "message"),
    [
        ("{source: S, bits: [16], values: {a->b: {A: [50.5]}}}", r"A\.0: .* percentage"),
        ("{source: S, bits: [16, 32], values: {a->b: {A: [0.5]}}}", "1 numbers in a->b, for 2"),
        ("[1]", "must hold `datasets:`"),
        ("{", "not valid YAML"),
    ],
)
def test_a_faulty_printed_file_is_explained(table, message):
    with pytest.raises(hashbench.InputError, match=f"mine.yaml.*{message}"):
        read_printed(f"datasets: {{toy: {table}}}".encode(), "mine.yaml")


def test_top_results_and_the_map_show_a_trials_own_codes(make_results, monkeypatch):
    labels = np.eye(2, dtype=bool)[np.arange(30) % 2]
    dataset = hashbench.Dataset(
        "toy", {"image": np.eye(30)}, labels, ["even", "odd"], item_ids=list(map(str, range(30)))
    )
    split = Split(np.arange(2, 30), np.arange(2), np.arange(2, 30))
    Image.new("RGB", (4, 4), "blue").save(jpeg := io.BytesIO(), "JPEG")
    monkeypatch.setattr(samples, "_has_photos", lambda _: True)
    monkeypatch.setattr(
        samples, "_photos", lambda _, rows: [(row, np.frombuffer(jpeg.getvalue(), np.uint8)) for row in rows]
    )
    options, kept = {"figures": ["top-results", "code-map"], "queries": [1]}, {}
    for label, queries in (("Right", labels[:2]), ("Wrong", ~labels[:2])):
        kept |= samples.take_samples(
            ReportOptions(**options), dataset, split, label, "image->image", 16, queries, labels[2:]
        )
    report = Report(replace(make_results({"Right": [0.9], "Wrong": [0.1]}, report=options), samples=kept))
    top, cloud = (chart.frame() for chart in report.figures.values())
    assert top.groupby("label")["relevant"].mean().to_dict() == {"Right": 1, "Wrong": 0}
    assert ((top["item"] % 2 == 1) == top["relevant"]).all()
    assert cloud.query("method == 'Right'")["label"].value_counts().to_dict() == {"even": 14, "odd": 14}
    assert report._repr_html_().count("data:image/png") == 2
    with pytest.raises(hashbench.InputError, match="'7' is not a query of toy"):
        samples.chosen_queries(ReportOptions(queries="7"), dataset, split)
