"""Features from a Hugging Face model of images or of text. No code from a model's repository is ever run."""

import json
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cached_property
from inspect import signature
from pathlib import Path
from typing import Any, ClassVar, Self

import numpy as np

from hashbench.core.arrays import Singles, digest
from hashbench.core.errors import InputError
from hashbench.core.files import file_digest
from hashbench.datasets.extractors.base import Extractor
from hashbench.datasets.extractors.photos import open_photo
from hashbench.datasets.formats.sources import SourceFile
from hashbench.datasets.library import is_offline

try:
    import torch
    import transformers
    from huggingface_hub import hf_hub_download
    from huggingface_hub.errors import EntryNotFoundError, LocalEntryNotFoundError
except ImportError as error:
    raise InputError(
        f'pretrained models need the `neural` extra ({error}). Run: pip install ".[neural]"'
    ) from None

_POOLING_FILE = "1_Pooling/config.json"  # where sentence-transformers says how a model is pooled
_MODEL_SUFFIXES = (".json", ".safetensors", ".bin", ".model", ".txt")
_UNUSED_WEIGHTS = ("pooler.", "decoder.", "mask_token")  # a checkpoint may lack these


def find_model(name: str) -> tuple[str, str]:
    """A model's name or folder, and its revision: the hub's commit, or a digest of the folder's files."""
    folder = Path(name).expanduser()
    if folder.is_dir():
        return str(folder.resolve()), _folder_digest(folder)
    if folder.is_absolute() or name.startswith("."):
        raise InputError(f"{name}: there is no such folder of a model.")
    with _loading(name):
        return name, Path(hf_hub_download(name, "config.json", local_files_only=is_offline())).parent.name


@dataclass(frozen=True)
class _Pretrained(Extractor):
    """The model is loaded at once, so that a wrong name stops an extraction before its long work."""

    input_name: ClassVar[str]
    joint_method: ClassVar[str]  # of a model such as CLIP, which takes both images and text

    model: str
    revision: str

    def __post_init__(self) -> None:
        if Path(self.model).is_absolute() and _folder_digest(Path(self.model)) != self.revision:
            raise InputError(
                f"the model in {self.model} has changed or moved since these features were extracted. "
                "Put it back, or extract and index again."
            )
        if self.input_name not in signature(self._forward).parameters:
            raise InputError(f"{self.model} is not a model of {self.kind.removesuffix('-model')}s.")

    def describe(self) -> str:
        """The model and its revision. A folder goes by its last name, since captions are shared."""
        name = Path(self.model).name if Path(self.model).is_absolute() else self.model
        return f"{name} (revision {self.revision[:10]})"

    def _load(self, auto_class: Any, **options: Any) -> Any:
        with _loading(self.model):
            return auto_class.from_pretrained(
                self.model,
                revision=self.revision,
                trust_remote_code=False,
                local_files_only=is_offline(),
                **options,
            )

    @cached_property
    def _network(self) -> Any:
        transformers.logging.set_verbosity_error()  # it would list every unused weight of a classifier
        network, report = self._load(transformers.AutoModel, dtype=torch.float32, output_loading_info=True)
        # The library fills whatever a checkpoint lacks with random numbers.
        missing = sorted(report["missing_keys"])
        if needed := [key for key in missing if not any(part in key for part in _UNUSED_WEIGHTS)]:
            raise InputError(f"{self.model} has no weights for {needed[0]}, so its features would be random.")
        if any(key.startswith("pooler.") for key in missing):
            network.pooler = None
        if hasattr(network.config, "mask_ratio"):  # a masked autoencoder would hide patches at random
            network.config.mask_ratio = 0.0
        device = torch.accelerator.current_accelerator() if torch.accelerator.is_available() else "cpu"
        return network.eval().to(device)

    @property
    def _is_joint(self) -> bool:
        return hasattr(self._network, "get_image_features") and hasattr(self._network, "get_text_features")

    @property
    def _forward(self) -> Any:
        network = self._network
        if self._is_joint:
            return getattr(network, self.joint_method)
        return (network.get_encoder() if network.config.is_encoder_decoder else network).forward

    def _run(self, inputs: Mapping[str, Any], **options: Any) -> Any:
        with torch.inference_mode():
            return self._forward(**{key: x.to(self._network.device) for key, x in inputs.items()}, **options)


@dataclass(frozen=True)
class ImageModel(_Pretrained):
    """The model's pooled output or, if it has none that was trained, its class token or mean patch."""

    kind = "image-model"
    input_name = "pixel_values"
    joint_method = "get_image_features"

    image_size: int | None = None  # by default, the model's own

    def __post_init__(self) -> None:
        super().__post_init__()
        _ = self._processor  # before threads ask for it

    def describe(self) -> str:
        """The model, its revision and any size that was asked for."""
        return super().describe() + (f" at {self.image_size} px" if self.image_size else "")

    @cached_property
    def _processor(self) -> Any:
        processor = self._load(transformers.AutoImageProcessor)
        if self.image_size is None:
            return processor
        square = {"height": self.image_size, "width": self.image_size}
        size = {"shortest_edge": self.image_size} if "shortest_edge" in processor.size else square
        return self._load(transformers.AutoImageProcessor, size=size, crop_size=square)

    def prepare(self, source: SourceFile) -> Any:
        """The model's own resizing, cropping and scaling of the whole photo."""
        return self._processor(open_photo(source, longest_side=None), return_tensors="pt")

    def combine(self, prepared: Sequence[Any]) -> Singles:
        """One pass of the model, or one for each photo if they differ in shape."""
        if len({inputs["pixel_values"].shape for inputs in prepared}) > 1:
            return np.vstack([self.combine([inputs]) for inputs in prepared])
        batch = {key: torch.cat([inputs[key] for inputs in prepared]) for key in prepared[0]}
        has_positions = "interpolate_pos_encoding" in signature(self._forward).parameters
        options = {"interpolate_pos_encoding": True} if self.image_size and has_positions else {}
        output = self._run(batch, **options)
        if output.get("pooler_output") is not None:
            pooled = output.pooler_output.flatten(1)
        elif output.last_hidden_state.ndim == 4:  # item, channel, row, column
            pooled = output.last_hidden_state.mean(dim=(2, 3))
        elif any(name.endswith("cls_token") for name, _ in self._network.named_parameters()):
            pooled = output.last_hidden_state[:, 0]
        else:
            pooled = output.last_hidden_state.mean(dim=1)
        return pooled.cpu().numpy()


@dataclass(frozen=True)
class TextModel(_Pretrained):
    """The tokens' mean last state, or the first token's if the model asks, or a joint model's embedding."""

    kind = "text-model"
    input_name = "input_ids"
    joint_method = "get_text_features"

    first_token: bool = False

    @classmethod
    def find(cls, name: str) -> Self:
        """A model by its name or folder, pooled as its own files say."""
        model, revision = find_model(name)
        path = Path(model, _POOLING_FILE)
        if not path.is_absolute():
            with _loading(model):
                try:
                    path = Path(
                        hf_hub_download(
                            model, _POOLING_FILE, revision=revision, local_files_only=is_offline()
                        )
                    )
                except EntryNotFoundError:
                    return cls(model, revision)
        pooling = json.loads(path.read_bytes()) if path.is_file() else {}
        return cls(model, revision, bool(pooling.get("pooling_mode_cls_token")))

    @cached_property
    def _tokenizer(self) -> Any:
        tokenizer = self._load(transformers.AutoTokenizer, padding_side="right")
        tokenizer.pad_token = tokenizer.pad_token or tokenizer.eos_token
        positions = getattr(self._network.config.get_text_config(), "max_position_embeddings", None)
        tokenizer.model_max_length = min(tokenizer.model_max_length, positions or tokenizer.model_max_length)
        return tokenizer

    def prepare(self, source: str) -> str:
        """Nothing yet: a tokenizer is quick, and cannot be shared by threads."""
        return source or " "  # some tokenizers make no token of an empty text

    def combine(self, prepared: Sequence[str]) -> Singles:
        """One pass of the model. A text longer than the model takes is cut."""
        padding = "max_length" if self._is_joint else "longest"  # SigLIP reads its last position
        tokens = self._tokenizer(list(prepared), padding=padding, truncation=True, return_tensors="pt")
        output = self._run(tokens)
        if self._is_joint:
            return output.pooler_output.cpu().numpy()
        states, weights = output.last_hidden_state.cpu(), tokens["attention_mask"][:, :, None]
        pooled = states[:, 0] if self.first_token else (states * weights).sum(1) / weights.sum(1)
        return pooled.numpy()


def _folder_digest(folder: Path) -> str:
    names = sorted(path.name for path in folder.glob("*") if path.suffix in _MODEL_SUFFIXES)
    return digest({name: file_digest(folder / name) for name in [*names, _POOLING_FILE]})


@contextmanager
def _loading(model: str) -> Iterator[None]:
    """The library's errors, with the way out."""
    try:
        yield
    except (OSError, ValueError, ImportError) as error:
        cause = " ".join(str(error).split())
        if "trust_remote_code" in cause:
            raise InputError(
                f"{model} needs code from its own repository, which hashbench never runs. Choose another "
                "model, or compute its features yourself and use `hashbench data import`."
            ) from None
        if isinstance(error, LocalEntryNotFoundError) or isinstance(error.__cause__, LocalEntryNotFoundError):
            reason = "HASHBENCH_OFFLINE forbids downloads" if is_offline() else "the hub did not supply it"
            raise InputError(
                f"the model {model} is not on this machine, and {reason}. Check its name, and where "
                f"there is a network, run: hf download {model}. With --local-dir, that writes a folder which "
                "you can copy here and give as the model."
            ) from None
        raise InputError(f"cannot load the model {model}: {cause}") from None
