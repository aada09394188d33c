"""Where files live, and how they are written without ever being seen half done."""

import os
import uuid
from collections.abc import Iterator
from contextlib import contextmanager
from importlib.resources import files
from pathlib import Path

from platformdirs import user_cache_path, user_data_path


def data_folder() -> Path:
    return Path(os.environ.get("HASHBENCH_DATA") or user_data_path("hashbench")).expanduser()


def cache_folder() -> Path:
    return Path(os.environ.get("HASHBENCH_CACHE") or user_cache_path("hashbench")).expanduser()


def configs_folder() -> Path:
    return Path(str(files("hashbench.configs")))


def hidden_sibling(path: Path) -> Path:
    """A unique name beside `path`. Unlike `mkstemp`'s files, one made under it obeys the umask."""
    return path.with_name(f".{path.name}.{uuid.uuid4().hex[:12]}.part")


@contextmanager
def atomic_write(path: Path) -> Iterator[Path]:
    """Yield a scratch path, which replaces `path` only if the block succeeds."""
    path.parent.mkdir(parents=True, exist_ok=True)
    scratch = hidden_sibling(path)
    try:
        yield scratch
        scratch.replace(path)
    finally:
        scratch.unlink(missing_ok=True)
