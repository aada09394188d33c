"""Downloads, against a server on loopback."""

import hashlib
import threading
from dataclasses import replace
from http.server import BaseHTTPRequestHandler, HTTPServer

import numpy as np
import pytest

from hashbench.core.files import data_folder
from hashbench.datasets import load_dataset
from hashbench.datasets.catalogue import CATALOGUE, Download, Entry


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        answer = self.server.answers.pop(0) if self.server.answers else "whole"
        self.server.requests += 1
        if isinstance(answer, int):
            return self.send_error(answer)
        body = self.server.body[::-1] if answer == "other" else self.server.body
        self.send_response(200)
        if answer != "no length":
            self.send_header("Content-Length", str(2**40 if answer == "huge" else len(body)))
        self.end_headers()
        self.wfile.write({"short": body[:100], "huge": bytes(2**16)}.get(answer, body))
        return None

    def log_message(self, *arguments):
        pass


@pytest.fixture
def server(write, monkeypatch):
    """Serves the catalogue's only entry, `toy`. `answers` lists what goes wrong first."""
    rng = np.random.default_rng(0)
    path = write("toy.npz", view_0=rng.random((20, 3)), view_1=rng.random((20, 5)), labels=np.arange(20) % 2)
    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        server.body, server.answers, server.requests = path.read_bytes(), [], 0
        server.url = f"http://127.0.0.1:{server.server_port}/toy.npz"
        source = Download(server.url, "sha256", hashlib.sha256(server.body).hexdigest())
        for name in list(CATALOGUE):
            monkeypatch.delitem(CATALOGUE, name)
        toy = Entry(
            "toy", "generated", 20, 2, {"image": 5, "text": 3}, {}, "Ask for it.", "@misc{toy}", source
        )
        monkeypatch.setitem(CATALOGUE, "toy", toy)
        monkeypatch.setattr("hashbench.datasets.downloading.sleep", lambda seconds: None)
        monkeypatch.setenv("HASHBENCH_OFFLINE", "0")
        monkeypatch.setenv("no_proxy", "127.0.0.1")
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield server
        server.shutdown()


def test_fetch_retries_then_converts(server, cli):
    server.answers = [503, "short"]
    assert cli("data", "fetch", "toy").exit_code == 0
    toy = load_dataset("toy")
    assert (toy.catalogue_name, toy.dimensions, toy.source) == ("toy", {"image": 5, "text": 3}, server.url)
    assert "already" in cli("data", "fetch", "toy").stdout
    assert server.requests == 3


def test_a_git_blob_id_is_checked_on_another_copy(server, cli):
    blob = hashlib.sha1(b"blob " + str(len(server.body)).encode() + b"\0" + server.body).hexdigest()
    CATALOGUE["toy"] = replace(CATALOGUE["toy"], download=Download(f"{server.url}.old", "git-blob", blob))
    server.answers = ["other"] * 3
    assert "checksum" in cli("data", "fetch", "toy", "--url", server.url).stderr
    assert cli("data", "fetch", "toy", "--url", server.url).exit_code == 0
    assert server.requests == 4


@pytest.mark.parametrize(
    ("answers", "cause"),
    [
        (["short"] * 3, "cut short"),
        (["other"] * 3, "checksum"),
        ([404] * 3, "404"),
        (["huge"], "past the limit"),
    ],
)
@pytest.mark.parametrize("was_there", [False, True])
def test_a_failed_download_leaves_nothing_and_harms_nothing(server, cli, answers, cause, was_there):
    if was_there:
        cli("data", "fetch", "toy")
    before = {path: path.read_bytes() for path in data_folder().glob("*")}
    server.answers = list(answers)
    result = cli("data", "fetch", "toy", "--replace")
    assert (result.exit_code, len(before)) == (2, was_there)
    assert cause in result.stderr.splitlines()[-1]
    assert "Ask for it." in result.stderr
    assert {path: path.read_bytes() for path in data_folder().glob("*")} == before


def test_the_limit_counts_the_bytes_that_arrive(server, cli, monkeypatch):
    monkeypatch.setattr("hashbench.datasets.downloading.MAX_DOWNLOAD_BYTES", len(server.body) - 1)
    server.answers = ["no length"]
    assert "past the limit" in cli("data", "fetch", "toy").stderr
    assert server.requests == 1


def test_run_fetches_a_missing_dataset_unless_offline(server, cli, tmp_path, monkeypatch):
    config = tmp_path / "toy.yaml"
    config.write_text("dataset: toy\nsplit: {query: 5, database: train}\nbits: 8\nmethods: [random]\n")
    with monkeypatch.context() as offline:
        offline.setenv("HASHBENCH_OFFLINE", "1")
        assert "hashbench data fetch toy" in cli("run", config, "--out", tmp_path / "out").stderr
        assert "HASHBENCH_OFFLINE" in cli("data", "fetch", "toy").stderr
    assert server.requests == 0
    assert cli("run", config, "--out", tmp_path / "out", "--jobs", 1).exit_code == 0
    assert server.requests == 1
