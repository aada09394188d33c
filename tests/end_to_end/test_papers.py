"""Several datasets, quoted rows and camera-ready output."""

import shutil
from pathlib import Path

import pytest
from matplotlib.mathtext import MathTextParser

import hashbench
from hashbench.experiment.config.loading import load_experiment
from hashbench.experiment.rows import expand_rows
from hashbench.methods.base import Standing
from hashbench.report import escaping, footnotes
from hashbench.report.document import Report
from hashbench.report.publish import publish
from hashbench.results.merge import merge

EXAMPLE = Path(__file__).parents[2] / "examples" / "paper"
MINE = r"Mine-$\ell_{2,1}^\alpha$"
HIGH, MIDDLE, LOW = [0.7, 0.8, 0.9], [0.5, 0.601, 0.7], [0.2, 0.301, 0.4]
KEPT = {"action": "kept", "note": "The 40 queries have copies: 40 in the database."}


@pytest.fixture(scope="module")
def three_datasets(make_results, quoted):
    def on(name, mine, rival, tasks, **settings):
        rows = {
            MINE: {"own": True, "method": "mine"},
            "Rival": {"citation": "gong2011itq"},
            "Theirs": quoted(tasks[0]),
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
    return merge(
        [
            on("a", HIGH, LOW, usual, split={"database_seen": 1.0}),
            on("b", LOW, HIGH, usual[::-1], split={"database_seen": 0.0}, run={"copies": KEPT}),
            on("c", MIDDLE, MIDDLE, ["pix->fou", "fou->pix"], split={"database_seen": 0.25}),
        ]
    )


def test_datasets_stand_side_by_side_with_their_tasks_aligned(three_datasets):
    table = Report(three_datasets).tables["map"]
    assert table.groups == [("a", 4), ("b", 4), ("c", 4)]
    assert [block for block, _ in table.blocks] == [
        "image → text on a and b; pix → fou on c",
        "text → image on a and b; fou → pix on c",
    ]
    assert [cell.text for cell in table.rows[2].cells[::4]] == ["0.8000", "0.3003", "0.6003"]


def test_one_share_of_training_items_is_one_block_across_datasets(make_results):
    parts = [
        make_results({"A": [size / 1000]}, dataset={"name": name}, axes={"train_size": size})
        for name, size in (("x", 50), ("x", 100), ("y", 200), ("y", 400))
    ]
    rows = Report(merge(parts)).tables["map"].rows
    assert [[cell.text for cell in row.cells] for row in rows] == [["0.0500", "0.2000"], ["0.1000", "0.4000"]]
    assert rows[0].block.endswith("50 training items / 200 training items")


def test_merged_datasets_share_their_claims_and_the_meaning_of_each_label(make_results):
    claims = {"claims": [{"statement": "Best", "better": "A"}]}
    first, second = (
        make_results({"A": HIGH, "B": LOW}, dataset={"name": n}, report=r)
        for n, r in (("x", {}), ("y", claims))
    )
    whole = merge([first, second])
    assert ([finding.dataset for finding in Report(whole).findings], len(whole.provenance.configs())) == (
        ["x", "y"],
        1,
    )
    with pytest.raises(hashbench.InputError, match="different methods"):
        merge([first, make_results({"A": HIGH}, rows={"A": {"method": "lsh"}})])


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
    assert [finding.verdict for finding in report.findings] == ["holds", "fails", "no gain"]


def test_the_summary_has_mean_ranks_and_our_wins_ties_and_losses(three_datasets):
    rival = Report(three_datasets).tables["summary"].frame().set_index("method").loc["Rival"]
    assert rival.iloc[:7].tolist() == [2, 1, 1.5, 1.5, 8, 8, 8]


def test_kept_copies_stand_under_every_table_of_scores_in_every_format(make_results, tmp_path):
    report = {"figures": [], "claims": [{"statement": "Best", "better": "A"}], "leaderboard": True}
    results = make_results(
        {"A": HIGH, "B": LOW}, report=report, rows={"B": {"tuned": True}}, run={"copies": KEPT}
    )
    tables = publish(results, tmp_path).tables
    for name in ("map", "claims", "leaderboard", "tuning", "paired-tests"):
        files = [(tmp_path / f"tables/{name}.{suffix}").read_text("utf-8") for suffix in ("csv", "md", "tex")]
        texts = [*files, str(tables[name]), tables[name]._repr_html_()]
        assert all("Copies of the queries were kept" in text for text in texts)


def test_the_database_and_the_duplicates_are_told_once_in_the_protocol(make_results, tmp_path):
    note = "3 of the 40 queries have a duplicate."
    results = make_results(
        {"A": HIGH},
        split={"database_seen": 1.0},
        run={"copies": {"note": note}},
        report={"figures": "bits"},
        bits=[8, 16],
    )
    publish(results, tmp_path)
    everything = " ".join(path.read_text("utf-8") for path in tmp_path.rglob("*.tex"))
    assert [everything.count(text) for text in (note, "The training set is the retrieval database.")] == [
        1,
        1,
    ]
    assert "codes of 8 and 16 bits" in everything


def test_one_seed_gets_no_dagger(make_results):
    assert "†" not in str(Report(make_results({"A": [0.9], "B": [0.1]})))


def test_decimals_deviations_and_columns_are_the_users_choice(make_results, tmp_path):
    report = {"decimals": 2, "deviations": False, "columns": 2, "ours": "A", "figures": []}
    publish(make_results({"A": HIGH, "B": LOW}, report=report), tmp_path)
    latex = (tmp_path / "tables/map.tex").read_text()
    assert all(part in latex for part in (r"\begin{table*}", r"\textbf{0.80}", r"\textbf{A (ours)}"))
    assert r"\pm" not in latex
    assert len(next(line for line in latex.splitlines() if r"\caption" in line).partition("]")[2]) < 110


@pytest.mark.parametrize(("style", "document_class"), [("ieee", "IEEEtran"), ("acm", "acmart")])
def test_the_example_papers_compile_with_no_overfull_box(
    make_results, three_datasets, tmp_path, latex, style, document_class
):
    latex.require(document_class)
    variants = {
        f"Net (kernel={on})": {"own": True, "title": "Net", "group": "Net", "grid": {"kernel": on}}
        for on in (True, False)
    }
    study = make_results(
        dict(zip(variants, (HIGH, LOW), strict=True)), rows=variants, report={"figures": "sensitivity"}
    )
    for run, results in {"paper": three_datasets, "ablation": study, "sensitivity": study}.items():
        publish(results, tmp_path / "runs" / run)
    shutil.copy(EXAMPLE / f"{style}.tex", tmp_path)
    log = latex.compile(tmp_path, style)
    assert "Overfull \\hbox" not in log
    assert "too large" not in log


def test_each_float_finds_its_own_image(make_results, tmp_path, latex):
    latex.require("article")
    for run in ("first", "second"):
        publish(make_results({"A": [0.5]}, bits=[8, 16], report={"figures": "bits"}), tmp_path / run)
    (tmp_path / "paper.tex").write_text(
        r"\documentclass{article}\usepackage{booktabs,graphicx}\newcommand{\resultsfolder}{first}\begin{document}"
        r"\input{first/experiments}\input{second/figures/bits}\end{document}"
    )
    log = latex.compile(tmp_path, "paper").replace("\n", "")
    assert all(f"<use {run}/figures/bits.pdf>" in log for run in ("first", "second"))


def test_quotation_marks_and_ticks_are_texs_own():
    assert escaping.latex("“a” 'b''") == "{``}a{''} 'b'{}'"
    assert "U+" not in escaping.latex("✓")


@pytest.mark.parametrize(("name", "n_rows"), [("paper", 5), ("ablation", 4), ("sensitivity", 10)])
def test_the_example_configs_are_valid(name, n_rows):
    experiment = load_experiment(EXAMPLE / f"{name}.yaml")
    assert len(expand_rows(experiment.config, experiment.origins)) == n_rows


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
    assert set(map(str, Standing)) <= set(footnotes.STANDINGS)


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
    assert record.tables["timing"].rows[1].notes == ("Trained on cuda (A100).",)


def test_a_tuned_row_stands_beside_its_default(make_results):
    cells = {"B": lambda seed: {"tuned": {"mu": seed}}}
    rows = {"B": {"tuned": True}}
    tables = Report(make_results({"A": [0.5, 0.5], "B": [0.6, 0.6]}, cells=cells, rows=rows)).tables
    assert [(cell.text, cell.aside) for cell in tables["tuning"].rows[0].cells] == [
        ("0.5000", ""),
        ("0.6000", "+0.1000"),
    ]
    assert tables["tuned-values"].rows[0].cells[0].text == "mu = 0 (seed 0); mu = 1 (seed 1)"


def test_an_ablation_has_a_column_of_ticks_for_each_switch_and_one_row_of_ours(make_results):
    def variant(**off):
        params = {"kernel": True, "graph": True, "mu": 1} | off
        return {"own": True, "title": "Net", "params": params, "defaults": dict.fromkeys(off, True)}

    rows = {
        "Net": variant(),
        "Net (kernel=false)": variant(kernel=False),
        "Net (graph=false)": variant(graph=False),
    }
    entry = {"kind": "ablation", "caption": "What each part adds.", "bits": 16}
    results = make_results(
        dict(zip(rows, (HIGH, LOW, MIDDLE), strict=True)),
        bits=[16, 32],
        rows=rows,
        report={"tables": [entry]},
    )
    table = Report(results).tables["ablation"]
    assert (table.title, [heading.title for heading in table.headings]) == (
        "What each part adds",
        ["kernel", "graph", "image → image"],
    )
    assert [(row.shown, *(cell.text for cell in row.cells)) for row in table.rows] == [
        ("Net (ours)", "✓", "✓", "0.8000"),
        ("Net", "", "✓", "0.3003"),
        ("Net", "✓", "", "0.6003"),
    ]


def test_rows_cite_their_papers_and_things_take_their_display_names(make_results, quoted, tmp_path):
    rows = {
        "A": {"citation": "gong2011itq"},
        "Q": quoted("a->b") | {"citation": "their2020", "supervised": True},
    }
    report = {"names": {"a → b": "I2T"}, "figures": []}
    publish(
        make_results(
            {"A": HIGH, "Q": []}, tasks=["a->b"], rows=rows, report=report, dataset={"label": "Toy-2"}
        ),
        tmp_path,
    )
    latex = (tmp_path / "tables/map.tex").read_text()
    assert all(
        part in latex
        for part in (r"A~\cite{gong2011itq}", r"Q~\cite{their2020}", "I2T", "on Toy-2", "Supervised.")
    )
    assert "Toy-2 & 140 & & 4 & & 100 & & 40" in " ".join(
        (tmp_path / "tables/datasets.tex").read_text().split()
    )


def test_times_follow_the_scores_with_one_row_a_method_and_the_processor(make_results):
    report = Report(make_results({"A": HIGH, "B": LOW}, tasks=["a->b", "b->a"], report={"timing": True}))
    assert [table.name for table in report.paper_tables] == ["datasets", "map", "timing"]
    assert [row.label for row in report.tables["timing"].rows] == ["A", "B"]
    assert "Toy 3000" in report.tables["timing"].caption


def test_the_terminal_has_the_table_and_the_verdicts_but_not_the_protocol(three_datasets):
    text = str(Report(three_datasets))
    assert all(part in text for part in ("0.8000", "holds", "95% interval"))
    assert not any(part in text for part in ("share a label", "40 queries", "Hamming"))
