"""Typed parameters: a method's annotated class attributes, validated by pydantic."""

from functools import cache
from typing import Annotated, Any, ClassVar, get_origin, get_type_hints

from pydantic import BaseModel, ConfigDict, Field, ValidationError, create_model

from hashbench.core.errors import InputError, suggest

Positive = Annotated[float, Field(gt=0)]
NonNegative = Annotated[float, Field(ge=0)]
Share = Annotated[float, Field(ge=0, le=1)]
Count = Annotated[int, Field(ge=1)]

_RULES = ConfigDict(
    extra="forbid", allow_inf_nan=False, validate_by_name=True, arbitrary_types_allowed=True
)


class ParameterError(InputError):
    """A bad parameter, which `parameter` names so that a config error can point at its line."""

    def __init__(self, parameter: str, message: str) -> None:
        super().__init__(parameter, message)
        self.parameter = parameter

    def __str__(self) -> str:
        return str(self.args[1])


@cache
def parameter_model(method: type) -> type[BaseModel]:
    """Declarations (ClassVar), private names and fitted state (trailing underscore) are not parameters."""
    hints = get_type_hints(method, include_extras=True)
    declarations = {
        name
        for base in method.__mro__
        for name, hint in get_type_hints(base).items()
        if get_origin(hint) is ClassVar
    }
    fields: dict[str, Any] = {
        name: (hint, getattr(method, name, ...))
        for name, hint in hints.items()
        if name not in declarations and not name.startswith("_") and not name.endswith("_")
    }
    return create_model(method.__name__, __config__=_RULES, **fields)


def validate_parameters(method: type, name: str, given: dict[str, Any]) -> BaseModel:
    model = parameter_model(method)
    try:
        return model.model_validate(given)
    except ValidationError as error:
        problem = error.errors()[0]
    parameter = str(problem["loc"][0])
    if problem["type"] == "extra_forbidden":
        known = [field.alias or key for key, field in model.model_fields.items()]
        message = f"unknown parameter {parameter!r} for {name}. {suggest(parameter, known)}"
    elif problem["type"] == "missing":
        message = f"{name} needs a value for its parameter {parameter!r}."
    else:
        message = f"{name}'s {parameter} cannot be {problem['input']!r}. {problem['msg']}."
    raise ParameterError(parameter, message)
