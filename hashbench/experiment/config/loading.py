"""Finding and parsing configs, with errors that give the file and the line."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

from pydantic import ValidationError

from hashbench.core.errors import InputError, suggest
from hashbench.core.files import configs_folder
from hashbench.core.validation import Keys, explain
from hashbench.datasets import Dataset
from hashbench.datasets.split_specs import DrawnSplit
from hashbench.experiment.config.schema import Conditions, Config, MethodEntry, Neighbours, Stream
from hashbench.experiment.config.yaml_source import YamlSource, read_yaml
from hashbench.results.provenance import SET_BY_A_DATASET
from hashbench.results.report_options import Claim, Entry, ReportOptions

# What an entry of `dataset` may set for itself, besides its `name`.
DATASET_KEYS = (*SET_BY_A_DATASET, "fingerprint")

_KEYS_UNDER = {
    (): [*Config.model_fields, "extends"],
    ("methods",): list(MethodEntry.model_fields),
    ("split",): list(DrawnSplit.model_fields),
    ("conditions",): list(Conditions.model_fields),
    ("stream",): list(Stream.model_fields),
    ("relevance",): list(Neighbours.model_fields),
    ("report",): list(ReportOptions.model_fields),
    ("report", "claims"): list(Claim.model_fields),
    ("report", "tables"): list(Entry.model_fields),
    ("report", "figures"): list(Entry.model_fields),
}


class Setting(NamedTuple):
    """A key's value, and where it was written. One given from Python has no source."""

    value: Any
    source: YamlSource | None
    keys: Keys


@dataclass(frozen=True)
class Origins:
    """Where each key of a Config was written."""

    main: YamlSource | None
    settings: dict[str, Setting]

    def place(self, *keys: str | int, at: str = "") -> str:
        """File, line and trail of `keys`. `at` is a key below them, whose line is given instead."""
        source = self.main
        if setting := self.settings.get(str(keys[0]) if keys else at.lower()):
            source = setting.source
            keys = (*setting.keys, *keys[1:]) if keys else ()
        trail = "".join(f"[{key}]" if isinstance(key, int) else f".{key}" for key in keys).removeprefix(".")
        where = f"{source.path}:{source.line_of((*keys, at))}" if source else "config"
        return f"{where}: {trail}" if trail else where

    def folder_of(self, key: str) -> Path:
        """What a path under `key` is relative to."""
        source = self.settings[key].source if key in self.settings else None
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
class Part:
    """What an experiment asks of one dataset."""

    config: Config
    origins: Origins
    dataset: Dataset | None = None  # if it was handed over from Python, and need not be loaded


@dataclass(frozen=True)
class Experiment:
    """A parsed config, with a part for each of its datasets."""

    name: str
    parts: list[Part]

    @property
    def config(self) -> Config:
        """The first part's. The others differ only in their dataset and in DATASET_KEYS."""
        return self.parts[0].config

    @property
    def origins(self) -> Origins:
        """The first part's."""
        return self.parts[0].origins

    @property
    def folder(self) -> Path:
        """What a dataset's path is relative to."""
        return self.origins.folder_of("dataset")

    @property
    def datasets(self) -> list[str]:
        """Their names or paths, as the config gives them."""
        return [part.config.dataset for part in self.parts]


def bundled_configs() -> dict[str, Path]:
    """The configs that ship with hashbench, by name."""
    return {path.stem: path for path in sorted(configs_folder().glob("*.yaml"))}


def load_experiment(
    source: str | Path | Mapping[str, Any], overrides: Mapping[str, Any] | None = None
) -> Experiment:
    """Load a YAML file, a bundled config or a mapping. `overrides` replace its top-level keys."""
    main = None if isinstance(source, Mapping) else read_yaml(_locate(str(source), Path()))
    settings = _inherit(main, source if main is None else main.values, descendants=[])
    settings |= _settings(overrides or {}, None, ())
    parts = [_parse(Origins(main, settings | own)) for own in _settings_of_datasets(Origins(main, settings))]
    return Experiment(main.path.stem if main else "experiment", parts)


def _parse(origins: Origins) -> Part:
    values = {key: setting.value for key, setting in origins.settings.items()}
    dataset = values["dataset"] if isinstance(values.get("dataset"), Dataset) else None
    if dataset:
        values["dataset"] = dataset.name
    try:
        return Part(Config.model_validate(values), origins, dataset)
    except ValidationError as error:
        keys, message = explain(error, _valid_keys)
        named = bool(keys) and f"'{keys[-1]}'" in message  # then the trail need not repeat it
        place = origins.place(*keys[:-1], at=str(keys[-1])) if named else origins.place(*keys)
        raise InputError(f"{place}: {message}") from None


def _valid_keys(section: Keys) -> list[str]:
    return _KEYS_UNDER.get(tuple(key for key in section if isinstance(key, str)), [])


def _settings_of_datasets(origins: Origins) -> list[dict[str, Setting]]:
    """For each entry of `dataset`, the settings that replace the top-level ones."""
    if "dataset" not in origins.settings:
        return [{}]
    value, source, keys = origins.settings["dataset"]
    if not isinstance(value, list | tuple):
        return [_settings_of_dataset(value, source, keys)]
    if not value:
        raise InputError(f"{origins.place('dataset')}: the list is empty. Name a dataset.")
    return [_settings_of_dataset(entry, source, (*keys, position)) for position, entry in enumerate(value)]


def _settings_of_dataset(entry: Any, source: YamlSource | None, keys: Keys) -> dict[str, Setting]:
    if not isinstance(entry, Mapping):
        return {"dataset": Setting(entry, source, keys)}
    here, own = Origins(source, {}), _settings(entry, source, keys)
    for key in own:
        if key not in (known := ("name", *DATASET_KEYS)):
            raise InputError(
                f"{here.place(*keys, at=key)}: a dataset has no key {key!r}. {suggest(key, known)}"
            )
    if "name" not in own:
        raise InputError(f"{here.place(*keys)}: the key 'name' is missing.")
    own["dataset"] = own.pop("name")
    return own


def _settings(values: Mapping[Any, Any], source: YamlSource | None, under: Keys) -> dict[str, Setting]:
    settings: dict[str, Setting] = {}
    for written, value in values.items():
        if (key := str(written).strip().lower()) in settings:
            raise InputError(f"{Origins(source, {}).place(*under, written)}: {key!r} is repeated. Keep one.")
        settings[key] = Setting(value, source, (*under, key))
    return settings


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


def _inherit(source: YamlSource | None, values: Any, descendants: list[Path]) -> dict[str, Setting]:
    """The top-level settings, after following `extends`."""
    here = Origins(source, {})
    if not isinstance(values, Mapping):
        raise InputError(
            f"{here.place()}: a config is a list of `key: value` lines, such as `dataset: mfeat`."
        )
    own = _settings(values, source, ())
    if "extends" not in own:
        return own
    path = source.path if source else None
    with here.blaming("extends"):
        parent = _locate(str(own.pop("extends").value), path.parent if path else Path(), besides=path)
        if parent.resolve() in descendants:
            raise InputError(f"{parent} extends itself, through this config.")
    inherited = read_yaml(parent)
    return _inherit(inherited, inherited.values, [*descendants, parent.resolve()]) | own
