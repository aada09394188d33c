"""The errors that users are meant to read."""

from collections.abc import Iterable
from difflib import get_close_matches


class InputError(ValueError):
    """Bad input. The message names the place, the cause and the way out; the CLI exits with 2."""


class Unsupported(InputError):
    """A method cannot fill this cell. A run records the message as the reason, and goes on."""


def suggest(word: object, choices: Iterable[str]) -> str:
    """A sentence that offers the choice nearest to `word`, or else all of them."""
    by_lower_case = {choice.lower(): choice for choice in choices}
    if nearest := get_close_matches(str(word).lower(), by_lower_case, n=1):
        return f"Did you mean {by_lower_case[nearest[0]]!r}?"
    return f"Choose from: {', '.join(by_lower_case.values())}." if by_lower_case else "There are none."
