"""What the schemas share: reading values as people write them, and rewording pydantic's errors."""

import re
import reprlib
from collections.abc import Callable, Iterable
from typing import Any

from pydantic import ValidationError

from hashbench.core.errors import suggest

Keys = tuple[str | int, ...]


def as_list(value: Any) -> Any:
    """Return a single value as a list of one, and several as they are."""
    return value if isinstance(value, list | tuple | range) else [value]


def from_percent(value: Any) -> Any:
    """Return text such as `40%` as a share, and any other value as it is."""
    if isinstance(value, str) and value.rstrip().endswith("%"):
        return float(value.rstrip().removesuffix("%")) / 100
    return value


def explain(
    error: ValidationError, valid_keys: Callable[[Keys], Iterable[str]], noun: str = "key", owner: str = ""
) -> tuple[Keys, str]:
    """The keys that lead to the fault, and what to say of it."""
    # A misspelt key is also a missing one, and the misspelling is the cause.
    problem = min(error.errors(), key=lambda problem: problem["type"] != "extra_forbidden")
    # pydantic puts the members of a union in the path too.
    keys = tuple(key for key in problem["loc"] if isinstance(key, int) or not re.search(r"^<|\[.*\]$", key))
    given = reprlib.repr(problem["input"])
    of_owner = f" for {owner}" if owner else ""
    match problem["type"]:
        case "extra_forbidden":
            message = f"unknown {noun} {keys[-1]!r}{of_owner}."
            if problem["input"] is None and str(keys[-1])[:1].isdigit():
                return keys, f"{message} Write numbers with a decimal point and no comma."
            if problem["input"] is None and ":" in str(keys[-1]):
                return keys, f"{message} Put a space after the colon."
            known = list(valid_keys(keys[:-1]))
            return keys, f"{message} {suggest(keys[-1], known)}" if known else message
        case "missing":
            return keys, f"the {noun} {keys[-1]!r} is missing{of_owner}."
        case "literal_error":
            choices = re.findall(r"'([^']*)'", problem["ctx"]["expected"])
            if choices:
                return keys, f"{given} is not a choice. {suggest(problem['input'], choices)}"
        case "value_error":
            return keys, str(problem["ctx"]["error"])
        case "model_type" | "dict_type":
            return keys, f"expected `key: value` pairs, not {given}."
    if problem["input"] is None:
        return keys, "this has no value. Give one, or remove it."
    return keys, f"{given} will not do. {problem['msg'].replace(' after validation', '')}."
