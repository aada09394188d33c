"""YAML as plain values, with the line of each one, so that an error can point at it."""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from ruamel.yaml import YAML
from ruamel.yaml.constructor import ConstructorError
from ruamel.yaml.error import MarkedYAMLError, YAMLError
from ruamel.yaml.nodes import MappingNode, Node, ScalarNode, SequenceNode

from hashbench.core.errors import InputError
from hashbench.core.limits import MAX_CONFIG_BYTES, MAX_CONFIG_DEPTH, MAX_CONFIG_VALUES
from hashbench.core.validation import Keys

_TAG = "tag:yaml.org,2002:"
_TYPED = {f"{_TAG}{kind}" for kind in ("null", "bool", "int", "float")}
_DATES = {f"{_TAG}{kind}" for kind in ("timestamp", "value")}
_PLAIN = {f"{_TAG}{kind}" for kind in ("str", "seq", "map")}

# Under these keys, `007` and `1e-4` are names and not numbers.
_NAMES = {"label", "title", "dataset", "name", "assumptions", "views", "source", "ours", "better", "than"}
_PARAMETERS = {"params", "grid", "tune"}


@dataclass(frozen=True)
class YamlSource:
    """A file's values, and the line of each by its keys in lower case."""

    path: Path
    values: Any
    lines: dict[Keys, int]

    def line_of(self, keys: Keys) -> int:
        """The line of the deepest value on the way to `keys`."""
        keys = tuple(key.lower() if isinstance(key, str) else key for key in keys)
        return next((self.lines[keys[:n]] for n in range(len(keys), 0, -1) if keys[:n] in self.lines), 1)


def read_yaml(path: Path) -> YamlSource:
    """Raise InputError, with the line, for a file that is not YAML or is past a limit."""
    with path.open("rb") as file:
        content = file.read(MAX_CONFIG_BYTES + 1)
    if len(content) > MAX_CONFIG_BYTES:
        raise InputError(f"{path}: a config may have at most {MAX_CONFIG_BYTES:,} bytes. Is this one?")
    yaml = YAML(typ="safe", pure=True)
    try:
        if (root := yaml.compose(content)) is None:
            return YamlSource(path, None, {})
        # Every node is visited before any is built, so that aliases are counted before they can multiply.
        lines: dict[Keys, int] = {}
        for count, (keys, place, node) in enumerate(_nodes(root, (), root)):
            if count > MAX_CONFIG_VALUES:
                raise _refusal(place, f"a config may expand to at most {MAX_CONFIG_VALUES:,} values")
            lines[keys] = place.start_mark.line + 1
            _settle_type(node, keys)
        return YamlSource(path, yaml.constructor.construct_document(root), lines)
    except ConstructorError as error:
        raise InputError(f"{path}:{error.problem_mark.line + 1}: {error.problem}.") from None
    except MarkedYAMLError as error:
        line = (error.problem_mark or error.context_mark).line + 1
        raise InputError(f"{path}:{line}: this is not valid YAML: {_cause(error, content)}.") from None
    except (YAMLError, AssertionError) as error:  # ruamel asserts on an unknown %YAML version
        cause = str(error).partition("\n")[0]
        raise InputError(f"{path}: this is not YAML text ({cause}). Save it as UTF-8.") from None
    except (ValueError, LookupError) as error:  # such as `!!int x`, or a number of 5,000 digits
        raise InputError(f"{path}: a value is not the number that it looks like ({error}).") from None
    except RecursionError:
        raise InputError(f"{path}: values may be nested at most {MAX_CONFIG_DEPTH} deep.") from None


def _nodes(node: Node, keys: Keys, place: Node) -> Iterator[tuple[Keys, Node, Node]]:
    """Each value with its keys, and the node that marks its place: its key, if it has one."""
    if len(keys) > MAX_CONFIG_DEPTH:
        raise _refusal(node, f"values may be nested at most {MAX_CONFIG_DEPTH} deep")
    yield keys, place, node
    if isinstance(node, SequenceNode):
        for position, element in enumerate(node.value):
            yield from _nodes(element, (*keys, position), element)
    elif isinstance(node, MappingNode):
        lines: dict[str, int] = {}
        for key, value in node.value:
            if not isinstance(key, ScalarNode):
                raise _refusal(key, "a key must be a name. Quote text that has braces or brackets")
            if key.value in lines:  # ruamel does not look for these in a mapping that merges another
                raise _refusal(key, f"{key.value!r} is repeated from line {lines[key.value]}. Keep one")
            lines[key.value] = key.start_mark.line + 1
            if key.value != "<<":
                key.tag = f"{_TAG}str"
            yield from _nodes(value, (*keys, key.value.lower()), key)


def _settle_type(node: Node, keys: Keys) -> None:
    tag = str(node.tag)
    owner = next((key for key in reversed(keys) if isinstance(key, str)), "")
    is_name = owner in _NAMES and not _PARAMETERS.intersection(keys)
    if tag in _DATES or (is_name and tag in _TYPED and node.value):
        node.tag = f"{_TAG}str"
    elif tag not in _TYPED | _PLAIN:
        raise _refusal(node, f"the tag {tag} has no meaning here. Quote text that starts with `!`")


def _refusal(node: Node, message: str) -> ConstructorError:
    return ConstructorError(problem=message, problem_mark=node.start_mark)


def _cause(error: MarkedYAMLError, content: bytes) -> str:
    cause = " ".join(part for part in (error.context, error.problem) if part)
    if "'\\t'" in cause:
        return "it has a tab here. Indent with spaces"
    if "\N{NO-BREAK SPACE}".encode() in content:
        return f"{cause}. The file has no-break spaces, as text from a web page may. Retype them as spaces"
    if error.context_mark and error.problem_mark and error.context_mark.line != error.problem_mark.line:
        return f"{cause} (begun on line {error.context_mark.line + 1})"
    return cause
