"""Typed parameters: a method's annotated class attributes, validated by pydantic."""

from functools import cache
from typing import Annotated, Any, ClassVar, get_origin, get_type_hints

from pydantic import BaseModel, ConfigDict, Field, ValidationError, create_model

from hashbench.core.errors import InputError
from hashbench.core.validation import explain

Positive = Annotated[float, Field(gt=0)]
NonNegative = Annotated[float, Field(ge=0)]
Share = Annotated[float, Field(ge=0, le=1)]
Count = Annotated[int, Field(ge=1)]

_RULES = ConfigDict(extra="forbid", allow_inf_nan=False, validate_by_name=True, arbitrary_types_allowed=True)


class ParameterError(InputError):
    """A bad parameter, named so that a config error can point at its line."""

    def __init__(self, parameter: str, message: str) -> None:
        super().__init__(message)
        self.parameter = parameter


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


def given_name(method: type, parameter: str) -> str:
    """A parameter's name in configs, where `lambda` is no keyword."""
    field = parameter_model(method).model_fields.get(parameter)
    return (field and field.alias) or parameter


def validate_parameters(method: type, name: str, given: dict[str, Any]) -> BaseModel:
    """Every parameter, with the defaults filled in. Errors call the method `name`."""
    model = parameter_model(method)
    fields = {field.alias or key: key for key, field in model.model_fields.items()}
    try:
        validated = model.model_validate(given)
    except ValidationError as error:
        keys, message = explain(error, lambda _: fields, noun="parameter", owner=name)
        parameter = str(keys[0])
        if parameter not in model.model_fields and parameter in vars(method):
            message = (
                f"{parameter!r} is not a parameter of {name}. Give it a type, as in `gamma: float = 0.1`, "
                "and no underscore at either end."
            )
        named = message if repr(parameter) in message else f"{name}'s {parameter}: {message}"
        raise ParameterError(parameter, named) from None
    for parameter, value in given.items():
        if isinstance(value, bool) and getattr(validated, fields.get(parameter, parameter)) is not value:
            raise ParameterError(parameter, f"{name}'s {parameter} takes a number, not {str(value).lower()}.")
    return validated
