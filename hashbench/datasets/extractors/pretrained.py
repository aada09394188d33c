"""Features from a Hugging Face model of images or of text. No code from a model's repository is ever run."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cached_property
from inspect import signature
from pathlib import Path
from typing import Any, ClassVar, Literal, Self

import numpy as np
from PIL import Image

from hashbench.core.arrays import Singles, digest
from hashbench.core.errors import InputError
from hashbench.core.files import file_digest
from hashbench.datasets.extractors.base import Extractor
from hashbench.datasets.extractors.photos import open_photo
from hashbench.datasets.extractors.raw import USUAL_SIDE, Raw, RawPhotos
from hashbench.datasets.formats.sources import SourceFile
from hashbench.datasets.library import is_offline

try:
    import torch
    import transformers
    from huggingface_hub import hf_hub_download
    from huggingface_hub.errors import LocalEntryNotFoundError
except ImportError as error:
    raise InputError(
        f'pretrained models need the `neural` extra ({error}). Run: pip install ".[neural]"'
    ) from None

_POOLING_FILE = "1_Pooling/config.json"  # where sentence-transformers says how a model is pooled
_MODEL_SUFFIXES = (".json", ".safetensors", ".bin", ".model", ".txt")
_UNUSED_WEIGHTS = ("pooler.", "decoder.", "mask_token")  # a checkpoint may lack these


def find_model(name: str, *, with_layers: bool = False) -> tuple[str, str]:
    """A model's name or folder, and its revision: the hub's commit, or a digest of the folder's files."""
    folder = Path(name).expanduser()
    if folder.is_dir():
        return str(folder.resolve()), _folder_digest(folder, with_layers)
    if folder.is_absolute() or name.startswith("."):
        raise InputError(f"{name}: there is no such folder of a model.")
    with _loading(name):
        return name, Path(hf_hub_download(name, "config.json", local_files_only=is_offline())).parent.name


def find_backbone(name: str, raw: Raw) -> Extractor:
    """The model of this name or folder, as it reads a raw view."""
    if isinstance(raw, RawPhotos):
        return ImageBackbone(*find_model(name), raw.image_size)
    return TextModel.find(name)


@dataclass(frozen=True)
class _Pretrained(Extractor):
    """The model is loaded at once, so that a wrong name stops an extraction before its long work."""

    input_name: ClassVar[str]
    joint_method: ClassVar[str]  # of a model such as CLIP, which takes both images and text

    model: str
    revision: str

    def __post_init__(self) -> None:
        if (
            Path(self.model).is_absolute()
            and _folder_digest(Path(self.model), self._has_layers) != self.revision
        ):
            raise InputError(
                f"the model in {self.model} has changed or moved since these features were extracted. "
                "Put it back, or extract and index again."
            )
        if self.input_name not in signature(self._forward).parameters:
            raise InputError(f"{self.model} is not a model of {self.kind.partition('-')[0]}s.")

    def describe(self) -> str:
        """The model and its revision. A folder goes by its last name, since captions are shared."""
        name = Path(self.model).name if Path(self.model).is_absolute() else self.model
        return f"{name} (revision {self.revision[:10]})"

    @property
    def _has_layers(self) -> bool:
        return False

    @property
    def _source(self) -> dict[str, Any]:
        return {"revision": self.revision, "trust_remote_code": False, "local_files_only": is_offline()}

    def _load(self, auto_class: Any, **options: Any) -> Any:
        with _loading(self.model):
            return auto_class.from_pretrained(self.model, **self._source, **options)

    @cached_property
    def network(self) -> Any:
        """The model, in evaluation mode."""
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
        return network.eval()

    @property
    def _is_joint(self) -> bool:
        return hasattr(self.network, "get_image_features") and hasattr(self.network, "get_text_features")

    @property
    def _forward(self) -> Any:
        network = self.network
        if self._is_joint:
            return getattr(network, self.joint_method)
        return (network.get_encoder() if network.config.is_encoder_decoder else network).forward


@dataclass(frozen=True)
class ImageModel(_Pretrained):
    """The model's pooled output or, if it has none that was trained, its class token or mean patch."""

    kind = "image-model"
    input_name = "pixel_values"
    joint_method = "get_image_features"
    size_advice: ClassVar[str] = "Leave out --image-size."

    image_size: int | None = None  # by default, the model's own

    def __post_init__(self) -> None:
        super().__post_init__()
        photo = Image.new("RGB", (self.image_size or 64,) * 2)
        blank = self.processor(photo, return_tensors="pt")  # before threads ask for it
        if self.image_size:
            try:
                with torch.no_grad():
                    self.pooled(**blank)
            except (AssertionError, RuntimeError, ValueError) as error:
                raise InputError(
                    f"{self.model} cannot take photos of {self.image_size} px ({error}). {self.size_advice}"
                ) from None

    def describe(self) -> str:
        """The model, its revision and any size that was asked for."""
        return super().describe() + (f" at {self.image_size} px" if self.image_size else "")

    @cached_property
    def processor(self) -> Any:
        """What turns a photo into the model's input."""
        processor = self._load(transformers.AutoImageProcessor)
        if self.image_size is None:
            return processor
        if timm_processor := self._timm_processor():
            return timm_processor
        square = {"height": self.image_size, "width": self.image_size}
        size = (
            {"shortest_edge": self.image_size}
            if "shortest_edge" in (getattr(processor, "size", None) or {})
            else square
        )
        return self._load(transformers.AutoImageProcessor, size=size, crop_size=square)

    def _timm_processor(self, **changes: Any) -> Any:
        """The processor at `image_size`, if this is a model of timm."""
        if not (settings := getattr(self.network.config, "pretrained_cfg", None)):
            return None
        shape = (settings["input_size"][0], self.image_size, self.image_size)
        return transformers.TimmWrapperImageProcessor(settings | {"input_size": shape} | changes)

    def prepare(self, source: SourceFile) -> Any:
        """The model's own resizing, cropping and scaling of the whole photo."""
        return self.processor(open_photo(source, longest_side=None), return_tensors="pt")

    def combine(self, prepared: Sequence[Any]) -> Singles:
        """One pass of the model, or one for each photo if they differ in shape."""
        if len({inputs["pixel_values"].shape for inputs in prepared}) > 1:
            return np.vstack([self.combine([inputs]) for inputs in prepared])
        device = self.network.to(_best_device()).device
        batch = {key: torch.cat([inputs[key] for inputs in prepared]).to(device) for key in prepared[0]}
        with torch.inference_mode():
            return self.pooled(**batch).cpu().numpy()

    def pooled(self, **inputs: Any) -> Any:
        """The model's one vector for each photo of a batch, as a tensor."""
        has_positions = "interpolate_pos_encoding" in signature(self._forward).parameters
        options = {"interpolate_pos_encoding": True} if self.image_size and has_positions else {}
        output = self._forward(**inputs, **options)
        if output.get("pooler_output") is not None:
            return output.pooler_output.flatten(1)
        if output.last_hidden_state.ndim == 4:  # item, channel, row, column
            return output.last_hidden_state.mean(dim=(2, 3))
        if any(name.endswith("cls_token") for name, _ in self.network.named_parameters()):
            return output.last_hidden_state[:, 0]
        return output.last_hidden_state.mean(dim=1)


@dataclass(frozen=True)
class ImageBackbone(ImageModel):
    """A model that sees photos as a raw view stores them. It scales their values, and crops nothing."""

    kind = "image-backbone"
    size_advice = "Extract the dataset again, with the model's own --image-size."

    image_size: int = USUAL_SIDE

    @cached_property
    def processor(self) -> Any:
        """What scales a stored photo's values."""
        return self._timm_processor(crop_pct=1.0) or self._load(
            transformers.AutoImageProcessor, do_resize=False, do_center_crop=False
        )

    def prepare(self, source: SourceFile | Image.Image) -> Any:
        """The model's input for a stored photo, or for a file as it would be stored."""
        raw = RawPhotos(self.image_size)
        return self.processor(raw.restore(raw.prepare(source)), return_tensors="pt")


@dataclass(frozen=True)
class TextModel(_Pretrained):
    """The vectors of sentence-transformers, with the model's own pooling, layers, length and prompt."""

    kind = "text-model"
    input_name = "input_ids"
    joint_method = "get_text_features"

    prompt: str | None = None  # put before each text, in place of the model's own default
    # An earlier release pooled the bare network, by `mean` or `cls`. Its indexes must go on doing so.
    pooling: Literal["mean", "cls"] | None = None

    @classmethod
    def find(cls, name: str, prompt: str | None = None) -> Self:
        """A model by its name or folder."""
        return cls(*find_model(name, with_layers=True), prompt)

    def __post_init__(self) -> None:
        super().__post_init__()
        _ = self.encoder
        del self.__dict__["network"]  # it was loaded only to be checked

    @property
    def _has_layers(self) -> bool:
        return self.pooling is None

    def describe(self) -> str:
        """The model, its revision and any prompt that was asked for."""
        return super().describe() + (f" with the prompt {self.prompt!r}" if self.prompt else "")

    @cached_property
    def encoder(self) -> Any:
        """The model with its tokenizer and its pooling."""
        with _loading(self.model):
            from sentence_transformers import SentenceTransformer
            from sentence_transformers.sentence_transformer.modules import Pooling, Transformer

            source, weights = self._source, {"dtype": torch.float32}
            if self.pooling is None and not self._is_joint:
                encoder = SentenceTransformer(self.model, device="cpu", model_kwargs=weights, **source)
            else:
                network = Transformer(
                    self.model,
                    model_kwargs=source | weights,
                    config_kwargs=source,
                    processor_kwargs=source | {"padding_side": "right"},
                    # SigLIP reads its last position, so it must always be given all of them.
                    processing_kwargs={"text": {"padding": "max_length"}} if self._is_joint else None,
                )
                positions = getattr(self.network.config.get_text_config(), "max_position_embeddings", None)
                network.max_seq_length = min(network.max_seq_length, positions or network.max_seq_length)
                pooling = [] if self._is_joint else [Pooling(network.get_embedding_dimension(), self.pooling)]
                encoder = SentenceTransformer(modules=[network, *pooling], device="cpu")
        if getattr(encoder.tokenizer, "pad_token", "") is None:  # as in GPT-2
            encoder.tokenizer.pad_token = encoder.tokenizer.eos_token
        return encoder

    def prepare(self, source: str) -> str:
        """Nothing yet: a tokenizer is quick, and cannot be shared by threads."""
        return source or " "  # some tokenizers make no token of an empty text

    def combine(self, prepared: Sequence[str]) -> Singles:
        """One pass of the model. A text longer than the model takes is cut."""
        return self.encoder.encode(
            list(prepared),
            prompt=self.prompt,
            batch_size=len(prepared),
            show_progress_bar=False,
            device=_best_device(),
        )


def _best_device() -> str:
    return str(torch.accelerator.current_accelerator()) if torch.accelerator.is_available() else "cpu"


def _folder_digest(folder: Path, with_layers: bool) -> str:
    """Of a model's own files and, `with_layers`, those in the folders that sentence-transformers adds."""
    paths = [*folder.glob("*"), *(folder.glob("[0-9]*_*/*") if with_layers else [])]
    names = sorted(path.relative_to(folder).as_posix() for path in paths if path.suffix in _MODEL_SUFFIXES)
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
