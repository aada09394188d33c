"""Turning whatever a file's parser raises into one message that names the file."""

from collections.abc import Iterator
from contextlib import contextmanager

from hashbench.core.errors import InputError


@contextmanager
def reading(place: object, kind: str) -> Iterator[None]:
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
    except (NameError, ImportError):
        raise  # no file can cause these
    except Exception as error:  # parsers of binary formats raise nearly every type on damaged bytes
        detail = " ".join(str(error).split())[:160] or type(error).__name__
        raise InputError(
            f"{place}: this {kind} is truncated or damaged ({detail}). Download or save it again."
        ) from error
