"""Jobs one at a time in this process, where a debugger can stop them."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import partial
from itertools import groupby

from threadpoolctl import threadpool_limits

from hashbench.core.progress import listening_to_steps
from hashbench.experiment.executors.hosting import Host
from hashbench.experiment.executors.jobs import Job, Reply, ShowStep
from hashbench.experiment.problem import Problems, Workspace
from hashbench.plugins.load import process_restored


class TrialStopped(Exception):
    """A trial failed while debugging. What it raised is the `__cause__`."""


@contextmanager
def debug_executor(problems: Problems) -> Iterator["DebugExecutor"]:
    """Yield the executor, and afterwards put back the threads and the global generators that trials set."""
    with process_restored(), threadpool_limits(1):
        yield DebugExecutor(Workspace(problems))


class DebugExecutor:
    """The first failure ends the run."""

    is_parallel = False

    def __init__(self, workspace: Workspace) -> None:
        self._workspace = workspace

    def map(self, jobs: Sequence[Job], show: ShowStep) -> Iterator[tuple[Job, Reply]]:
        """Yield each job with its reply, in order."""
        for plugin, group in groupby(jobs, key=lambda job: job.plugin):
            works = [(job, job.make_work()) for job in group]
            with Host(plugin, watch=False) as host:
                replies = []
                for job, work in works:
                    show(job, None)
                    try:
                        with host.trial([], job.folder), listening_to_steps(partial(show, job)):
                            result = work(self._workspace)
                    except (Exception, SystemExit) as error:
                        raise TrialStopped(f"{job.title} failed") from error
                    replies.append((job, host.reply(result, job.folder)))
            yield from replies  # outside the block, in the user's own working folder
