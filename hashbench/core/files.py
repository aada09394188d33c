"""Where files live, and how one is written whole or not at all."""

import logging
import os
import signal
import threading
import uuid
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from importlib.resources import files
from pathlib import Path

import xxhash
from platformdirs import user_cache_path, user_data_path

_interrupted = threading.Event()


def data_folder() -> Path:
    """Where datasets are stored: HASHBENCH_DATA, or the platform's place for a user's data."""
    return Path(os.environ.get("HASHBENCH_DATA") or user_data_path("hashbench")).expanduser()


def cache_folder() -> Path:
    """Where what can be made again is stored: HASHBENCH_CACHE, or the platform's cache."""
    return Path(os.environ.get("HASHBENCH_CACHE") or user_cache_path("hashbench")).expanduser()


def configs_folder() -> Path:
    """The bundled configs."""
    return Path(str(files("hashbench.configs")))


def absolute(path: str | Path) -> Path:
    """Return the whole path. Unlike `Path.resolve`, it follows no link, so any machine gives the same."""
    return Path(os.path.abspath(path))  # noqa: PTH100


def relative(path: Path, folder: Path) -> str:
    """Return the way from `folder` to `path`, or the whole path if it is on another drive."""
    return Path(os.path.relpath(path, folder) if path.anchor == folder.anchor else path).as_posix()


def hidden_sibling(path: Path) -> Path:
    """A unique name beside `path`. Unlike `mkstemp`'s files, one made under it obeys the umask."""
    return path.with_name(f".{path.name}.{uuid.uuid4().hex[:12]}.part")


def file_digest(path: Path) -> str:
    """A fingerprint of a file's bytes, or "" if there is no such file."""
    if not path.is_file():
        return ""
    state = xxhash.xxh3_128()
    with path.open("rb") as stream:
        while block := stream.read(2**20):
            state.update(block)
    return state.hexdigest()


@contextmanager
def remembering_interrupts() -> Iterator[None]:
    """After a Ctrl-C in this block, no `atomic_write` replaces its file and the block ends as interrupted.

    Python drops an exception that is raised within a finaliser, and h5py runs finalisers all the time.
    """
    is_main = threading.current_thread() is threading.main_thread()
    if not is_main or signal.getsignal(signal.SIGINT) is not signal.default_int_handler:
        yield
        return

    def interrupt(*_: object) -> None:
        _interrupted.set()
        raise KeyboardInterrupt

    signal.signal(signal.SIGINT, interrupt)
    try:
        yield
    finally:
        signal.signal(signal.SIGINT, signal.default_int_handler)
        was_interrupted = _interrupted.is_set()
        _interrupted.clear()
        if was_interrupted:
            raise KeyboardInterrupt


@contextmanager
def atomic_write(path: Path) -> Iterator[Path]:
    """Yield a scratch path, which replaces `path` only if the block succeeds. Errors name `path`."""
    scratch = hidden_sibling(path)
    with _naming(path), remembering_interrupts():
        path.parent.mkdir(parents=True, exist_ok=True)
        try:
            yield scratch
            if _interrupted.is_set():
                raise KeyboardInterrupt
            scratch.replace(path)
        finally:
            with suppress(OSError):
                scratch.unlink()


@contextmanager
def _naming(path: Path) -> Iterator[None]:
    """HDF5's errors name no file, and the others name a hidden one that the user never asked for."""
    try:
        yield
    except OSError as error:
        if error.errno and (not error.filename or Path(error.filename).name.startswith(f".{path.name}.")):
            raise OSError(error.errno, os.strerror(error.errno), str(path)) from None
        raise


@contextmanager
def locked(path: Path) -> Iterator[None]:
    """Be the only process that works on `path`, waiting for any other. A killed process holds no lock."""
    from filelock import FileLock, Timeout

    lock_file = path.with_name(f".{path.name}.lock")
    lock = FileLock(lock_file, is_singleton=True)
    with _naming(path):
        path.parent.mkdir(parents=True, exist_ok=True)
        if not lock_file.exists():
            lock_file.touch()  # filelock would wait for ever in some places where no file can be made
        try:
            lock.acquire(timeout=0)
        except Timeout:
            logging.getLogger(__name__).info(f"Waiting for another command that is writing {path}.")
            lock.acquire()
    try:
        yield
    finally:
        if lock.lock_counter == 1:
            with suppress(OSError):
                lock_file.unlink()  # while it is held: a waiter then sees that, and makes a new one
        lock.release()
