import os
import signal
from contextlib import contextmanager
from itertools import groupby
from pathlib import Path

import pytest
from click.testing import CliRunner
from hypothesis import HealthCheck, settings
from threadpoolctl import threadpool_limits

from hashbench.cli import main
from hashbench.experiment.executors.hosting import Host
from hashbench.experiment.problem import Workspace

pytest_plugins = ["tests.support.experiments", "tests.support.reports"]

os.environ["HASHBENCH_OFFLINE"] = "1"

# A shell's background jobs ignore Ctrl-C, and some tests send it.
signal.signal(signal.SIGINT, signal.default_int_handler)

settings.register_profile(
    "seeded",
    derandomize=True,
    deadline=None,
    database=None,
    max_examples=60,
    suppress_health_check=[HealthCheck.too_slow, HealthCheck.function_scoped_fixture],
)
settings.load_profile("seeded")


@pytest.fixture(scope="session", autouse=True)
def one_blas_thread():
    """As in a trial. Only libraries that are already loaded can be limited."""
    import scipy.linalg  # noqa: F401

    with threadpool_limits(1):
        yield


@pytest.fixture(autouse=True)
def private_folders(tmp_path, monkeypatch):
    monkeypatch.setenv("HASHBENCH_DATA", str(tmp_path / "data"))
    monkeypatch.setenv("HASHBENCH_CACHE", str(tmp_path / "cache"))


@pytest.fixture(scope="session")
def real_file():
    """Finds a file of real data that may not be redistributed, or skips the test."""

    def find(relative_path):
        folder = os.environ.get("HASHBENCH_TEST_DATA")
        if not folder or not (Path(folder) / relative_path).exists():
            pytest.skip(f"needs {relative_path} under HASHBENCH_TEST_DATA")
        return (Path(folder) / relative_path).resolve()

    return find


@pytest.fixture
def cli():
    """Runs `hashbench ARGUMENTS...` in this process. A traceback fails the test."""

    def invoke(*arguments):
        return CliRunner().invoke(main, [str(argument) for argument in arguments], catch_exceptions=False)

    return invoke


class InlineExecutor:
    is_parallel = False

    def __init__(self, problem, trained):
        self.workspace, self.trained = Workspace(problem), trained

    def map(self, jobs, show):
        for plugin, group in groupby(jobs, key=lambda job: job.plugin):
            works = [(job, job.make_work()) for job in group]
            self.trained += [job.title.rpartition(" on ")[0] for job, work in works if work.cached is None]
            with Host(plugin) as host:
                replies = [
                    (job, host.run(work, self.workspace, job.parameter_texts, job.folder))
                    for job, work in works
                ]
            yield from replies


@pytest.fixture
def trained(monkeypatch):
    """Runs trials in this process, which is quicker, and lists the label of each one that is trained."""
    labels = []

    @contextmanager
    def inline_executor(problem, n_jobs):
        yield InlineExecutor(problem, labels)

    monkeypatch.setattr("hashbench.experiment.executors.local.local_executor", inline_executor)
    return labels
