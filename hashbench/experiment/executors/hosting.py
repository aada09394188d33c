"""What surrounds the trials of one process: a plugin's imports, its working folder and its footprint."""

import os
import shutil
import sys
import tempfile
from collections.abc import Iterator
from contextlib import ExitStack, chdir, contextmanager, suppress
from copy import copy
from dataclasses import replace
from pathlib import Path

from hashbench.core.files import absolute, cache_folder
from hashbench.experiment.executors.jobs import Reply, Work, failure_from, use_one_thread
from hashbench.experiment.problem import Workspace
from hashbench.plugins.fingerprint import imported_libraries, training_code_stamp
from hashbench.plugins.folders import list_folder
from hashbench.plugins.footprint import Footprint
from hashbench.plugins.load import Plugin
from hashbench.plugins.watching import Watcher
from hashbench.plugins.working_folder import WorkingFolder, scratch_folder


class Host(ExitStack):
    """Within its `with` block, this process serves one plugin, or else the built-in methods."""

    def __init__(self, plugin: Plugin | None, *, watch: bool = True) -> None:
        super().__init__()
        self._training_code, self._cache = training_code_stamp(), absolute(cache_folder())
        self._plugin, self._watches, self._is_set_up = plugin, watch, False
        self._path = {str(absolute(entry)) for entry in sys.path}
        self._watcher: Watcher | None = None
        self._private: WorkingFolder | None = None
        self._start_in: Path | None = None  # where importing the plugin left the process

    def run(self, work: Work, workspace: Workspace, parameter_texts: list[str], folder: Path) -> Reply:
        """Do a job's work. Whatever it raises becomes a Failure, since a plugin may even call sys.exit."""
        try:
            with self.trial(parameter_texts, folder):
                result = work(workspace)
        except BaseException as error:
            result = failure_from(error)
        return self.reply(result, folder)

    def reply(self, result: object, folder: Path) -> Reply:
        """Return a finished trial's result, with what it depended on."""
        footprint = Footprint()
        if self._watcher:
            footprint = self._watcher.footprint()
        elif self._plugin:
            footprint = Footprint(home=str(self._plugin.folder), read=self._plugin.importer.code_stamps())
        libraries = imported_libraries()
        footprint = replace(
            footprint,
            training_code=self._training_code,
            libraries={each.name: each.version for each in libraries},
            library_folders={each.name: each.folder for each in libraries if each.folder not in self._path},
        )
        return Reply(result, footprint, wrote_files=bool(self._plugin) and (self._cache / folder).exists())

    @contextmanager
    def trial(self, parameter_texts: list[str], folder: Path) -> Iterator[None]:
        """Surround one trial. What it writes in its working folder ends up in the cache's `folder`."""
        use_one_thread()
        if self._plugin is None:
            yield
            return
        if not self._is_set_up:
            self._plugin, self._is_set_up = self._set_up(self._plugin), True
        shutil.rmtree(self._cache / folder, ignore_errors=True)
        with ExitStack() as stack:
            if self._private:
                stack.callback(self._private.reset, self._cache / folder)
            if self._watcher:
                stack.enter_context(self._watcher.watching(parameter_texts))
            if self._start_in is None:
                self._plugin.load()
                self._start_in = Path.cwd()
                if self._private:
                    self._private.keep_as_it_is()
            with chdir(self._start_in):
                yield

    def _set_up(self, plugin: Plugin) -> Plugin:
        working_folder, scratch = Path.cwd(), self.enter_context(scratch_folder())
        if not plugin.folder.is_dir():
            plugin = plugin.written_to(scratch / "code")
        elif not plugin.pickled:
            plugin = copy(plugin)  # which is imported afresh, though planning has imported it in this process
        (temporary := scratch / "own/tmp").mkdir(parents=True)
        self.enter_context(_temporary_files_in(temporary))
        self.enter_context(plugin.importer())
        watcher = Watcher(plugin, working_folder, temporary.parent) if self._watches else None
        # Where no copy can be made, trials that share a file are found out and run one at a time.
        if (listing := list_folder(working_folder)).entered:
            with suppress(OSError):
                self._private = WorkingFolder(listing, scratch / "own/root")
        self.enter_context(chdir(self._private.path if self._private else working_folder))
        if watcher:
            self._watcher, watcher.private = watcher, self._private
        return plugin


@contextmanager
def _temporary_files_in(folder: Path) -> Iterator[None]:
    """Have Python, and any program that it starts, make temporary files in `folder`."""
    earlier, variable = tempfile.tempdir, os.environ.get("TMPDIR")
    tempfile.tempdir = os.environ["TMPDIR"] = str(folder)
    try:
        yield
    finally:
        tempfile.tempdir = earlier
        os.environ.pop("TMPDIR", None)
        if variable is not None:
            os.environ["TMPDIR"] = variable
