"""Parameters that have a value for each view."""

from collections.abc import Iterable
from typing import Annotated, TypeAlias, TypeVar

from pydantic import Field

Value = TypeVar("Value")
PerView: TypeAlias = Value | Annotated[tuple[Value, ...], Field(min_length=1)]


def by_view(given: Value | tuple[Value, ...], views: Iterable[str]) -> dict[str, Value]:
    """From one value for all views, or values in the views' order. The last serves any further views."""
    values = given if isinstance(given, tuple) else (given,)
    return {view: values[min(position, len(values) - 1)] for position, view in enumerate(views)}
