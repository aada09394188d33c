"""Writing without harm: interrupts, locks, and files that are the user's."""

import errno
import signal
import threading
from contextlib import suppress

import pytest

from hashbench.core.errors import InputError
from hashbench.core.files import atomic_write, locked
from hashbench.core.outputs import write_output


def put(writer, path, text, *arguments):
    with writer(path, *arguments) as scratch:
        scratch.write_text(text)


def test_an_interrupt_that_a_library_swallows_still_stops_the_write(tmp_path):
    (path := tmp_path / "a").write_text("old")

    def write():
        with atomic_write(path) as scratch, suppress(KeyboardInterrupt):
            scratch.write_text("new")
            signal.raise_signal(signal.SIGINT)

    with pytest.raises(KeyboardInterrupt):
        write()
    assert [file.read_text() for file in tmp_path.iterdir()] == ["old"]
    put(atomic_write, path, "later")
    assert path.read_text() == "later"


def test_a_failed_write_names_the_destination(tmp_path):
    with pytest.raises(PermissionError, match=r"a\.h5'"), atomic_write(tmp_path / "a.h5"):
        raise OSError(errno.EACCES, "Unable to create file")


def test_only_an_unchanged_output_is_replaced(tmp_path):
    path = tmp_path / "codes.npy"
    put(write_output, path, "first")
    put(write_output, path, "second")
    path.write_text("the user's")
    with pytest.raises(InputError, match="did not write it"):
        put(write_output, path, "third")
    assert path.read_text() == "the user's"
    put(write_output, path, "fourth", lambda path: True)
    assert path.read_text() == "fourth"


def test_a_lock_that_cannot_be_made_is_an_error_and_not_a_wait(tmp_path):
    (tmp_path / ".a.lock").symlink_to(tmp_path / "nowhere" / "lock")
    with pytest.raises(FileNotFoundError, match="/a'"), locked(tmp_path / "a"):
        pass


def test_a_lock_admits_one_at_a_time_and_leaves_nothing(tmp_path):
    events = []

    def second():
        with locked(tmp_path / "a"):
            events.append("second")

    with locked(tmp_path / "a"):
        with locked(tmp_path / "a"):  # its holder may ask again
            (thread := threading.Thread(target=second)).start()
        thread.join(0.2)
        events.append("first")
    thread.join()
    assert (events, list(tmp_path.iterdir())) == (["first", "second"], [])
