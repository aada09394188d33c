"""What a trial depended on. Its cached result holds for as long as all of that is unchanged."""

import re
from dataclasses import dataclass, field, replace
from functools import cache
from pathlib import Path

from hashbench.core.files import absolute, relative
from hashbench.core.stamps import code_stamp
from hashbench.plugins.fingerprint import ABSENT, FileStamps, library_version, training_code_stamp
from hashbench.plugins.folders import Listing, list_folder
from hashbench.plugins.load import Plugin

PLUGINS_FOLDER, WORKING_FOLDER = "the method's folder", "the working folder"


@dataclass(frozen=True)
class Footprint:
    """Stamps, as the worker found them. A file's path is whole, or is from the working folder."""

    training_code: str = ""
    libraries: dict[str, str] = field(default_factory=dict)  # the versions of those that were imported
    library_folders: dict[str, str] = field(default_factory=dict)  # of any that are not on `sys.path`
    home: str = ""  # the plugin's folder. This and all that follows is empty for a built-in method
    read: dict[str, str] = field(default_factory=dict)  # its modules, and the files that it read
    named: dict[str, str] = field(default_factory=dict)  # other files and folders that it may depend on
    folders: dict[str, str] = field(default_factory=dict)  # `Listing.stamp` of the two folders
    outputs: dict[str, list[str]] = field(default_factory=dict)  # what it wrote in each, which is left out
    ran_program: bool = False  # so any file in them may have been read
    doubt: str = ""  # why the result must not be cached, if it must not
    shared_file: str = ""  # one that it wrote and read where a trial beside it could do so too

    def plugin_files(self) -> dict[str, str]:
        """Return the stamps of the plugin's code and data, by names that are the same on every machine.

        The system's programs are left out, and so are hidden files, such as the caches of libraries.
        """
        home, files = Path(self.home), {}
        for name, stamp in self.read.items():
            path = Path(name)
            is_systems = name.startswith(("/usr/", "/bin/", "/lib")) and not path.is_relative_to(home)
            short = relative(path, home) if path.is_absolute() else name
            if not is_systems and not re.search(r"(^|/)\.[^./]", short):
                files[short] = stamp
        return files

    def paths_read(self, folder: Path) -> set[Path]:
        """Return where the files that it read are on this machine, given the plugin's folder here."""
        return {
            absolute(folder / relative(path, Path(self.home)) if path.is_absolute() else path)
            for path in map(Path, self.read)
        }


def folder_listings(plugin_folder: Path, working_folder: Path) -> dict[str, Listing]:
    """List the two folders in which a plugin's files are looked for."""
    own = list_folder(plugin_folder)
    working = own if working_folder == plugin_folder else list_folder(working_folder)
    return {PLUGINS_FOLDER: own, WORKING_FOLDER: working.data_only()}


class FootprintChecker:
    """Compares footprints with this machine. It lists each folder once, so make one for each run."""

    def __init__(self) -> None:
        self._training_code, self._stamps = training_code_stamp(), FileStamps()
        self._version, self._listings = cache(library_version), cache(folder_listings)
        self._folder_stamp = cache(self._stamp_folder)

    def difference(self, footprint: Footprint, plugin: Plugin | None) -> str | None:
        """Name something that is not here what it was for the trial, or return None."""
        if footprint.training_code != self._training_code:
            return "hashbench's source"
        for name, version in footprint.libraries.items():
            if self._version(name, footprint.library_folders.get(name)) != version:
                return f"the version of {name}"
        if plugin is None:
            return None
        for name, stamp in (footprint.named | footprint.read).items():
            if self._stamps_here(Path(name), Path(footprint.home), plugin) != {stamp}:
                return name
        here = self._folders_here(footprint, plugin)
        return next((f"a file in {name}" for name in here if footprint.folders.get(name) != here[name]), None)

    def with_folders_here(self, footprint: Footprint, plugin: Plugin) -> Footprint:
        """Return another machine's footprint with this one's folders. That machine need not have them."""
        return replace(footprint, folders=self._folders_here(footprint, plugin))

    def _folders_here(self, footprint: Footprint, plugin: Plugin) -> dict[str, str]:
        return {
            name: self._folder_stamp(
                plugin.folder, name, frozenset(footprint.outputs.get(name, ())), footprint.ran_program
            )
            for name in (PLUGINS_FOLDER, WORKING_FOLDER)
        }

    def _stamp_folder(self, home: Path, name: str, outputs: frozenset[str], ran_program: bool) -> str:
        return self._listings(home, Path.cwd())[name].stamp(self._stamps, outputs, every_content=ran_program)

    def _stamps_here(self, path: Path, home: Path, plugin: Plugin) -> set[str]:
        """Stamp each file that the plugin might read in place of `path`."""

        def stamp(file: Path) -> str:
            return code_stamp(plugin.copies[file]) if file in plugin.copies else self._stamps(file)

        if not path.is_absolute() or home == plugin.folder:
            return {stamp(absolute(path))}
        # The plugin has moved. It may name the file by its whole path, or from its own folder.
        there, here = stamp(path), stamp(absolute(plugin.folder / relative(path, home)))
        if path.is_relative_to(home):
            return {here} if there == ABSENT else {here, there}
        return {there, here} - {ABSENT} or {ABSENT}
