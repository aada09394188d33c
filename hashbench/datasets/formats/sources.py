"""The files behind a command's arguments, whether loose, in folders or in zips."""

import io
from collections.abc import Iterable, Iterator
from contextlib import ExitStack
from dataclasses import dataclass
from pathlib import Path, PurePosixPath
from typing import IO
from zipfile import ZipFile, ZipInfo

from hashbench.core.errors import InputError
from hashbench.datasets.damage import reading
from hashbench.datasets.sizes import check_unpacked


@dataclass(frozen=True)
class SourceFile:
    """A file on disk, or a member of the zip at `path`. Members are streamed, never unpacked to disk."""

    path: Path
    member: tuple[ZipFile, ZipInfo] | None = None
    named: bool = True  # by the user, rather than found in a folder or zip

    def __str__(self) -> str:
        return f"{self.path}/{self.member[1].filename}" if self.member else str(self.path)

    @property
    def location(self) -> PurePosixPath:
        """Its path, through the zip if it is in one."""
        return PurePosixPath(str(self).replace("\\", "/"))

    @property
    def size(self) -> int:
        """In bytes, unpacked."""
        return self.member[1].file_size if self.member else self.path.stat().st_size

    def open(self) -> IO[bytes]:
        """A stream of its bytes."""
        if not self.member:
            return self.path.open("rb")
        archive, info = self.member
        check_unpacked(info.file_size, info.compress_size)
        return archive.open(info)

    def seekable(self) -> Path | io.BytesIO:
        """What a library that needs to seek can open."""
        if not self.member:
            return self.path
        with self.open() as stream:
            return io.BytesIO(stream.read())


def _is_clutter(parts: Iterable[str]) -> bool:
    return any(part.startswith(".") or part == "__MACOSX" for part in parts)


def _expand(path: Path, stack: ExitStack, *, named: bool) -> Iterator[SourceFile]:
    if path.is_dir():
        for inner in sorted(path.rglob("*")):
            if inner.is_file() and not _is_clutter(inner.relative_to(path).parts):
                yield from _expand(inner, stack, named=False)
    elif not path.is_file():
        raise InputError(f"{path}: no such file or folder.")
    elif path.suffix.lower() == ".zip":
        with reading(path, "zip file"):
            refuse_impostors(SourceFile(path))
            archive = stack.enter_context(ZipFile(path))
        for info in sorted(archive.infolist(), key=lambda info: info.filename):
            if not info.filename.endswith("/") and not _is_clutter(PurePosixPath(info.filename).parts):
                yield SourceFile(path, (archive, info), named=False)
    else:
        yield SourceFile(path, named=named)


def list_files(paths: Iterable[Path], stack: ExitStack) -> list[SourceFile]:
    """Each file once. Zips stay open until `stack` closes."""
    found = (file for path in paths for file in _expand(path, stack, named=True))
    return list({str(file): file for file in found}.values())


def refuse_impostors(file: SourceFile) -> bytes:
    """The file's first bytes, unless they show a failed download, or an archive."""
    with file.open() as stream:
        start = stream.read(1024)
    if start and file.location.suffix.lower().endswith("vecs") and b"\0" in start[:4]:
        return start  # a row's length, which may look like any signature
    text = start.removeprefix(b"\xef\xbb\xbf").lstrip().lower()
    if not start:
        raise InputError("the file is empty. Download or save it again.")
    if text.startswith(b"version https://git-lfs"):
        raise InputError("this is a Git LFS pointer, not the data. Run `git lfs pull` in its repository.")
    if text.startswith((b"<!doctype", b"<html", b"<head", b"<?xml", b"<!--")):
        raise InputError("this is a web page (HTML), not data. Download the raw file, not the page about it.")
    if start.startswith((b"Rar!", b"7z\xbc\xaf", b"\x1f\x8b")):
        raise InputError(
            "this is a rar, 7z or gzip archive. Unpack it first; only zips are read as they are."
        )
    return start


def by_name(files: Iterable[SourceFile]) -> dict[str, SourceFile]:
    """By file name in lower case. Of several with one name, the first."""
    return {file.location.name.lower(): file for file in reversed(list(files))}


def is_among_release(file: SourceFile, folders: set[str]) -> bool:
    """Whether it was merely found under one of a release's own `folders`."""
    return not file.named and not folders.isdisjoint(file.location.parent.parts[-3:])
