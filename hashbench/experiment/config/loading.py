"""Finding and loading configs, and errors that give the file and the line."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from pydantic import ValidationError

from hashbench.core.errors import InputError, suggest
from hashbench.core.files import configs_folder
from hashbench.core.validation import explain
from hashbench.datasets.splits import DrawnSplit
from hashbench.experiment.config.report_options import ReportOptions
from hashbench.experiment.config.schema import Config, MethodEntry
from hashbench.experiment.config.yaml_source import KeyPath, YamlSource, read_yaml

_KEYS_UNDER = {
    (): [*Config.model_fields, "extends"],
    ("methods",): list(MethodEntry.model_fields),
    ("split",): list(DrawnSplit.model_fields),
    ("report",): list(ReportOptions.model_fields),
}


@dataclass(frozen=True)
class Origins:
    """The file that each top-level key came from. Keys given from Python have none."""

    main: YamlSource | None
    by_key: dict[str, YamlSource | None]

    def place(self, *keys: str | int, at: str = "") -> str:
        """File, line and trail of `keys`. `at` is a key below them, whose line is given instead."""
        source = self.by_key.get(str(keys[0]) if keys else at.lower(), self.main)
        trail = "".join(f"[{key}]" if isinstance(key, int) else f".{key}" for key in keys).removeprefix(".")
        where = f"{source.path}:{source.line_of((*keys, at))}" if source else "config"
        return f"{where}: {trail}" if trail else where

    def folder_of(self, key: str) -> Path:
        """What a path under `key` is relative to."""
        source = self.by_key.get(key)
        return source.path.parent if source else Path()

    @contextmanager
    def blaming(self, *keys: str | int) -> Iterator[None]:
        """Put the place of `keys` in front of any InputError."""
        try:
            yield
        except InputError as error:
            error.args = (f"{self.place(*keys)}: {error}",)
            raise


@dataclass(frozen=True)
class Experiment:
    name: str
    config: Config
    origins: Origins

    @property
    def folder(self) -> Path:
        """What the dataset's path is relative to."""
        return self.origins.folder_of("dataset")


def bundled_configs() -> dict[str, Path]:
    return {path.stem: path for path in sorted(configs_folder().glob("*.yaml"))}


def load_experiment(
    source: str | Path | Mapping[str, Any], overrides: Mapping[str, Any] | None = None
) -> Experiment:
    """Load a YAML file, a bundled config or a mapping. `overrides` replace its top-level keys."""
    main = None if isinstance(source, Mapping) else read_yaml(_locate(str(source), Path()))
    settings = _inherit(main, source if main is None else main.values, descendants=[])
    settings |= {key: (value, None) for key, value in (overrides or {}).items()}
    origins = Origins(main, {key: origin for key, (_, origin) in settings.items()})
    try:
        config = Config.model_validate({key: value for key, (value, _) in settings.items()})
    except ValidationError as error:
        keys, message = explain(error, _valid_keys)
        named = bool(keys) and f"'{keys[-1]}'" in message  # then the trail need not repeat it
        place = origins.place(*keys[:-1], at=str(keys[-1])) if named else origins.place(*keys)
        raise InputError(f"{place}: {message}") from None
    return Experiment(main.path.stem if main else "experiment", config, origins)


def _valid_keys(section: KeyPath) -> list[str]:
    return _KEYS_UNDER.get(tuple(key for key in section if isinstance(key, str)), [])


def _locate(name: str, folder: Path, besides: Path | None = None) -> Path:
    path, bundled = folder / Path(name).expanduser(), bundled_configs()
    for candidate in (path, Path(f"{path}.yaml")):
        if candidate.exists() and not candidate.is_dir() and candidate != besides:
            return candidate
    if name.lower() in bundled:
        return bundled[name.lower()]
    nearby = [str(other) for other in sorted(path.parent.glob("*.y*ml"))]
    raise InputError(
        f"there is no config file or bundled config {name!r}. {suggest(name, [*nearby, *bundled])}"
    )


def _inherit(
    source: YamlSource | None, values: Any, descendants: list[Path]
) -> dict[str, tuple[Any, YamlSource | None]]:
    """Each top-level key with its value and its file, after following `extends`."""
    here = Origins(source, {})
    if not isinstance(values, Mapping):
        raise InputError(
            f"{here.place()}: a config is a list of `key: value` lines, such as `dataset: mfeat`."
        )
    own: dict[str, tuple[Any, YamlSource | None]] = {}
    for key, value in values.items():
        if key.lower() in own:
            raise InputError(f"{here.place(key)}: {key.lower()!r} is repeated. Keep one.")
        own[key.lower()] = value, source
    if "extends" not in own:
        return own
    path = source.path if source else None
    with here.blaming("extends"):
        parent = _locate(str(own.pop("extends")[0]), path.parent if path else Path(), besides=path)
        if parent.resolve() in descendants:
            raise InputError(f"{parent} extends itself, through this config.")
    inherited = read_yaml(parent)
    return _inherit(inherited, inherited.values, [*descendants, parent.resolve()]) | own
