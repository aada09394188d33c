"""Fixtures for reports: results with chosen scores, and pdfLaTeX."""

import json
import shutil
import subprocess
from itertools import product

import numpy as np
import pytest

from hashbench.methods.base import Standing
from hashbench.metrics.jackknife import WITHOUT_GROUPS
from hashbench.results.provenance import Provenance
from hashbench.results.schema import Results

CONVENTIONS = {"ties": "expected", "ap_divisor": "hits", "empty_queries": "zero"}


def quoted_row(task="image->image", bits=16, value=0.99, metric="map", protocol="encoded"):
    quote = {"metric": metric, "protocol": protocol, "task": task, "bits": bits, "value": value}
    return {"standing": "quoted", "method": "quoted", "source": "Table 2 of their paper", "quotes": [quote]}


def build_results(
    values,
    *,
    bits=(16,),
    tasks=("image->image",),
    protocols=("encoded",),
    metrics=("map",),
    report=None,
    rows=None,
    cells=None,
    influence=None,
    dataset=None,
    split=None,
    config=None,
    run=None,
    axes=None,
    **tables,
):
    """Results in which each label scores `values[label][seed]` in every column; None is a failed trial.

    A value may be a dict by code length. `rows` and `cells` change a label's provenance and its cells, and
    `influence` says how its score moves without each group. `axes` gives the value of each condition.
    """
    name, seeds = (dataset or {}).get("name", "toy"), list(range(max(map(len, values.values()))))
    made = {table: [] for table in ("scores", "cells", "curves", "objectives", "jackknife")}
    for label, by_seed in values.items():
        for (seed, given), n_bits in product(enumerate(by_seed), bits):
            value = given[n_bits] if isinstance(given, dict) else given
            fit = {"dataset": name, "label": label, "bits": n_bits, "seed": seed, **(axes or {})}
            made["objectives"] += [fit | {"round": r, "objective": 10 / r + seed} for r in (1, 2, 3)]
            for task, protocol in product(tasks, protocols):
                key = fit | {"task": task, "protocol": protocol, "method": "itq"}
                changes = (cells or {}).get(label, {})
                cell = (
                    key | a_cell(value, protocol, label) | (changes(seed) if callable(changes) else changes)
                )
                made["cells"].append(
                    {k: json.dumps(v) if isinstance(v, list | dict) else v for k, v in cell.items()}
                )
                if cell["status"] != "done":
                    continue
                measured = {"value": value, "queries_without_hit": 0.0, "chance": 0.1, **CONVENTIONS}
                made["scores"] += [cell | measured | {"metric": metric} for metric in metrics]
                remaining = value + (influence or {}).get(label, np.zeros(len(WITHOUT_GROUPS)))
                made["jackknife"].append(
                    key | {"metric": metrics[0], **dict(zip(WITHOUT_GROUPS, remaining, strict=True))}
                )
                made["curves"] += [
                    key
                    | {
                        "axis": axis,
                        "at": at,
                        "precision": value / (1 + at / 9),
                        "recall": at / 8,
                        "answered": 1.0,
                    }
                    for axis, at in product(("scope", "radius", "ranking"), range(1, 9))
                ]
    settings = {"dataset": name, "bits": bits, "seeds": seeds, "tasks": tasks, "metrics": metrics}
    facts = {
        "name": name,
        "fingerprint": "0123",
        "items": 140,
        "classes": 4,
        "views": {"image": 8, "text": 3},
    }
    described = {
        "config": settings | {"database_codes": protocols} | (config or {}),
        "dataset": facts | (dataset or {}),
        "split": {"description": "standard", "drawn": True, "train": 100, "query": 40, "database": 100}
        | (split or {}),
        "rows": [a_row(label, **(rows or {}).get(label, {})) for label in values],
    }
    provenance = Provenance(
        name="toy",
        title="A toy run",
        assumptions=["Nothing here was measured."],
        report=report or {},
        datasets={name: described | (run or {})},
    )
    return Results.of(provenance, made | tables)


def a_cell(value, protocol, label):
    return {
        "status": "failed" if value is None else "done",
        "reason": "ValueError: no luck" if value is None else "",
        "database_codes": protocol,
        "fit_seconds": 0.25 * (1 + len(label)),
        "encode_seconds": 0.002,
        "processor": "Toy 3000",
        "distinct_codes": 90.0,
        "constant_bits": 0.0,
    }


def a_row(label, params=None, **changes):
    entry = {"name": "itq", "label": changes.get("group", label), "params": params or {}}
    usual = {
        "method": "itq",
        "standing": str(Standing.CHECKED),
        "title": label,
        "group": label,
        "entry": entry,
    }
    return usual | {"label": label} | changes


@pytest.fixture(scope="session")
def make_results():
    return build_results


@pytest.fixture(scope="session")
def quoted():
    return quoted_row


class Latex:
    """Runs pdfLaTeX. A test skips if this machine cannot set even an empty paper of its class."""

    def __init__(self, scratch):
        self._scratch, self._works = scratch, {}

    def require(self, document_class):
        if document_class not in self._works:
            body = r"\title{T}\author{A}\maketitle\section{S}"
            body += r"\textbf{a}\emph{b}\texttt{c}\textdegree{\scriptsize d}$\ell$"
            (self._scratch / "probe.tex").write_text(
                rf"\documentclass{{{document_class}}}\usepackage{{booktabs,graphicx}}"
                + (r"\usepackage{geometry}" if document_class == "article" else "")
                + rf"\begin{{document}}\CurrentFilePath {body}\end{{document}}"
            )
            self._works[document_class] = (
                shutil.which("pdflatex") and not self._run(self._scratch, "probe").returncode
            )
        if not self._works[document_class]:
            pytest.skip(f"needs pdflatex with {document_class}, and the packages and fonts that it loads")

    def compile(self, folder, name):
        done = self._run(folder, name)
        assert done.returncode == 0, done.stdout[-2000:]
        return (folder / f"{name}.log").read_text(errors="replace")

    def _run(self, folder, name):
        command = ["pdflatex", "-interaction=nonstopmode", "-halt-on-error", name]
        return subprocess.run(command, cwd=folder, capture_output=True, errors="replace", timeout=120)


@pytest.fixture(scope="session")
def latex(tmp_path_factory):
    return Latex(tmp_path_factory.mktemp("latex"))
