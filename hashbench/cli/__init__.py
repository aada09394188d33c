"""The command line: parse, call, print. Commands import what they need late, so `--help` is quick."""

import atexit
import gc
import io
import logging
import os
import sys
from importlib import import_module
from typing import Any

import click

from hashbench.core.errors import InputError

# Each command is the function of its own name in the module of that name.
COMMANDS = [
    "run",
    "reproduce",
    "report",
    "compare",
    "evaluate",
    "audit",
    "data",
    "methods",
    "configs",
    "check",
    "cache",
    "index",
    "search",
]


class BadInput(click.ClickException):
    """An InputError, as click shows it."""

    exit_code = 2


class _StandardError(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        from tqdm import tqdm

        prefix = "Warning: " if record.levelno >= logging.WARNING else ""
        tqdm.write(prefix + record.getMessage(), file=sys.stderr)


class _Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return COMMANDS

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        return getattr(import_module(f"{__name__}.{cmd_name}"), cmd_name) if cmd_name in COMMANDS else None

    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except BrokenPipeError:
            raise  # click ends quietly when a pager or `head` closes the pipe
        except InputError as error:
            raise BadInput(str(error)) from None
        except OSError as error:
            cause = os.strerror(error.errno) if error.errno else str(error)  # HDF5's own words run to lines
            raise BadInput(f"{error.filename}: {cause}" if error.filename else cause) from None


@click.group(cls=_Commands, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(package_name="hashbench")
def main() -> None:
    """Train, score and compare hashing methods. Start with `hashbench run quickstart`.

    Exit status: 0 done, 1 a trial, a required claim or a comparison failed, 2 bad input.
    """
    gc.set_threshold(20_000)  # importing makes many objects, and no garbage
    atexit.register(gc.freeze)  # or Python ends by searching every imported object for garbage
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):  # a label may hold a character that its encoding lacks
            stream.reconfigure(errors="backslashreplace")
    logger = logging.getLogger("hashbench")
    logger.setLevel(logging.INFO)
    logger.handlers = [_StandardError()]
