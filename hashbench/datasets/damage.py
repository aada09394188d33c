"""Telling a damaged file from a bug, and saying which file it is."""

import traceback
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass

from hashbench.core.errors import InputError

# On damaged bytes these raise nearly every type of exception, so what counts is where one was raised.
_PARSERS = ("h5py", "scipy.io", "scipy.sparse", "numpy.lib", "zipfile", "PIL", "pyarrow", "torch")


class Damaged(Exception):
    """A file's bytes contradict its format. `reading` makes the message."""


@dataclass(frozen=True)
class Unreadable:
    """Stands for a variable that is not plain data."""

    reason: str


@contextmanager
def reading(place: object, kind: str) -> Iterator[None]:
    """Name `place` in errors. What a parsing library raises means damage; any other exception is a bug."""
    try:
        yield
    except InputError as error:
        if str(error).startswith(str(place)):
            raise
        raise InputError(f"{place}: {error}") from None
    except MemoryError:
        raise InputError(f"{place}: it declares more data than fits in the memory available.") from None
    except (PermissionError, FileNotFoundError, IsADirectoryError) as error:
        raise InputError(f"{place}: {error.strerror}.") from None
    except Exception as error:
        if not isinstance(error, Damaged | zlib.error | UnicodeDecodeError) and not _is_from_a_parser(error):
            raise
        detail = " ".join(str(error).split())[:160] or type(error).__name__
        raise InputError(
            f"{place}: this {kind} is truncated or damaged ({detail}). Download or save it again."
        ) from error


def _is_from_a_parser(error: Exception) -> bool:
    """Whether it was raised within a call that our innermost frame made to a parser."""
    modules = [frame.f_globals.get("__name__", "") for frame, _ in traceback.walk_tb(error.__traceback__)]
    ours = max(depth for depth, module in enumerate(modules) if module.startswith("hashbench."))
    return any(module.startswith(_PARSERS) for module in modules[ours + 1 :])
