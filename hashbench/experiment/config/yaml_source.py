"""YAML as plain values, with the line of each one, so that an error can point at it."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, TypeAlias

from ruamel.yaml import YAML
from ruamel.yaml.error import MarkedYAMLError, YAMLError
from ruamel.yaml.nodes import MappingNode, Node, ScalarNode, SequenceNode

from hashbench.core.errors import InputError
from hashbench.core.limits import MAX_CONFIG_BYTES, MAX_CONFIG_DEPTH, MAX_CONFIG_VALUES

KeyPath: TypeAlias = tuple[str | int, ...]

_MERGE = "tag:yaml.org,2002:merge"
_TYPED = {f"tag:yaml.org,2002:{kind}" for kind in ("null", "bool", "int", "float")}
_TEXT = {f"tag:yaml.org,2002:{kind}" for kind in ("str", "timestamp", "value")}

# Under these keys, `007` and `1e-4` are names and not numbers.
_NAMES = {"label", "title", "dataset", "assumptions", "views"}


@dataclass
class YamlSource:
    path: Path
    values: Any = None
    lines: dict[KeyPath, int] = field(default_factory=dict)

    def line_of(self, keys: KeyPath) -> int:
        """The line of the deepest value on the way to `keys`."""
        keys = _folded(keys)
        return next((self.lines[keys[:n]] for n in range(len(keys), 0, -1) if keys[:n] in self.lines), 1)


def read_yaml(path: Path) -> YamlSource:
    with path.open("rb") as file:
        content = file.read(MAX_CONFIG_BYTES + 1)
    if len(content) > MAX_CONFIG_BYTES:
        raise InputError(f"{path}: a config may have at most {MAX_CONFIG_BYTES:,} bytes. Is this one?")
    try:
        return _Reader(path).read(content)
    except MarkedYAMLError as error:
        mark = error.problem_mark or error.context_mark
        cause = " ".join(part for part in (error.context, error.problem) if part)
        if "'\\t'" in cause:
            cause = "it has a tab here. Indent with spaces"
        elif "\N{NO-BREAK SPACE}".encode() in content:
            cause += ". The file has no-break spaces, as text from a web page may. Retype them as spaces"
        elif error.context_mark and error.context_mark.line != mark.line:
            cause += f" (begun on line {error.context_mark.line + 1})"
        raise InputError(f"{path}:{mark.line + 1}: this is not valid YAML: {cause}.") from None
    except (YAMLError, AssertionError) as error:  # ruamel asserts on an unknown %YAML version
        cause = str(error).partition("\n")[0]
        raise InputError(f"{path}: this is not YAML text ({cause}). Save it as UTF-8.") from None
    except RecursionError:
        raise InputError(f"{path}: values may be nested at most {MAX_CONFIG_DEPTH} deep.") from None


def _folded(keys: KeyPath) -> KeyPath:
    return tuple(key.lower() if isinstance(key, str) else key for key in keys)


class _Reader:
    """Walks the node graph itself, so that aliases are counted before they can multiply."""

    def __init__(self, path: Path) -> None:
        self._source = YamlSource(path)
        self._yaml = YAML(typ="safe", pure=True)
        self._n_values = 0

    def read(self, content: bytes) -> YamlSource:
        if (root := self._yaml.compose(content)) is not None:
            self._source.values = self._value(root, (), depth=0)
        return self._source

    def _error(self, node: Node, message: str) -> InputError:
        return InputError(f"{self._source.path}:{node.start_mark.line + 1}: {message}")

    def _value(self, node: Node, keys: KeyPath, depth: int) -> Any:
        self._n_values += 1
        if self._n_values > MAX_CONFIG_VALUES:
            raise self._error(node, f"a config may expand to at most {MAX_CONFIG_VALUES:,} values.")
        if depth > MAX_CONFIG_DEPTH:
            raise self._error(node, f"values may be nested at most {MAX_CONFIG_DEPTH} deep.")
        self._source.lines.setdefault(_folded(keys), node.start_mark.line + 1)
        if isinstance(node, MappingNode):
            return self._mapping(node, keys, depth)
        if isinstance(node, SequenceNode):
            return [self._value(item, (*keys, n), depth + 1) for n, item in enumerate(node.value)]
        return self._scalar(node, keys)

    def _mapping(self, node: MappingNode, keys: KeyPath, depth: int) -> dict[str, Any]:
        mapping: dict[str, Any] = {}
        first_lines: dict[str, int] = {}
        for key, value in node.value:
            if str(key.tag) == _MERGE:
                continue
            if not isinstance(key, ScalarNode):
                raise self._error(key, "a key must be a name. Quote text that has braces or brackets.")
            if key.value in mapping:
                raise self._error(
                    key, f"{key.value!r} is repeated from line {first_lines[key.value]}. Keep one."
                )
            first_lines[key.value] = key.start_mark.line + 1
            self._source.lines[_folded((*keys, key.value))] = first_lines[key.value]
            mapping[key.value] = self._value(value, (*keys, key.value), depth + 1)
        for key, value in node.value:
            if str(key.tag) == _MERGE:
                for parent in value.value if isinstance(value, SequenceNode) else [value]:
                    if not isinstance(parent, MappingNode):
                        raise self._error(key, "`<<` merges mappings only.")
                    mapping = self._value(parent, keys, depth + 1) | mapping
        return mapping

    def _scalar(self, node: Node, keys: KeyPath) -> Any:
        tag = str(node.tag)
        owner = next((key for key in reversed(_folded(keys)) if isinstance(key, str)), "")
        is_name = owner in _NAMES and not {"params", "grid", "tune"}.intersection(_folded(keys))
        if tag in _TEXT or (is_name and tag in _TYPED and node.value):
            return node.value
        if tag not in _TYPED:
            raise self._error(node, f"the tag {tag} has no meaning here. Quote text that starts with `!`.")
        try:
            return self._yaml.constructor.construct_object(node)
        except (ValueError, KeyError, IndexError):
            raise self._error(
                node, f"cannot read {node.value[:40]!r} as a number or a truth value."
            ) from None
