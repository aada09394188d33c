"""Stamps of source code: short texts that change when the code does. Every cache's key holds one."""

from collections.abc import Collection
from pathlib import Path

import xxhash

from hashbench.core.arrays import digest


def code_stamp(code: bytes) -> str:
    """Stamp source code without its line ends, so that one version has one stamp on every system."""
    return xxhash.xxh3_128_hexdigest(code.replace(b"\r\n", b"\n"))


def source_stamp(folder: Path, *patterns: str, without: Collection[str] = ()) -> str:
    """Stamp the names and the code of the files that match, other than those in the subfolders `without`."""
    files = sorted(path.relative_to(folder).parts for pattern in patterns for path in folder.glob(pattern))
    kept = [parts for parts in files if parts[0] not in without]
    return digest([(parts, code_stamp(folder.joinpath(*parts).read_bytes())) for parts in kept])
