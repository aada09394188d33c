"""Backbones as PyTorch modules that take a raw view's rows, so that gradients can pass through them."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np
import torch
import transformers
from PIL import Image

from hashbench.core.errors import Unsupported
from hashbench.datasets.extractors.pretrained import ImageBackbone, TextModel
from hashbench.datasets.extractors.raw import RawTexts

_COLOURS = ("black", "red", "lime", "blue")  # no channel, and then each alone at its brightest


@contextmanager
def without_progress_bars() -> Iterator[None]:
    """Keep transformers from drawing over a run's own progress, each time that it reads or writes weights."""
    were_shown = transformers.logging.is_progress_bar_enabled()
    transformers.logging.disable_progress_bar()
    try:
        yield
    finally:
        if were_shown:
            transformers.logging.enable_progress_bar()


class Trainable(torch.nn.Module):
    """A map from a batch of raw rows, as a tensor of bytes, to their features. It starts in training mode."""

    photo_side: int | None = None

    def files(self) -> dict[str, bytes]:
        """Return the model as its library saves it: settings in JSON, and weights in safetensors."""
        with TemporaryDirectory() as name, without_progress_bars():
            self._save(folder := Path(name))
            paths = sorted(filter(Path.is_file, folder.rglob("*")))
            return {path.relative_to(folder).as_posix(): path.read_bytes() for path in paths}

    def _save(self, folder: Path) -> None:
        raise NotImplementedError


class PhotoNetwork(Trainable):
    """An image model, after the scaling that its processor does."""

    def __init__(self, backbone: ImageBackbone) -> None:
        super().__init__()
        self.model, self.photo_side, self._backbone = backbone.network, backbone.image_size, backbone
        black, *colours = (self._processed(Image.new("RGB", self._size, name))[0, 0] for name in _COLOURS)
        self.register_buffer("offset", black)
        self.register_buffer("gains", (torch.stack(colours) - black) / 255)
        self._check_scaling()
        self.to(memory_format=torch.channels_last).train()  # photos are stored so, and convolutions like it

    def forward(self, rows: Any) -> Any:
        """Return the photos' features."""
        return self._backbone.pooled(pixel_values=self._scaled(rows).permute(0, 3, 1, 2))

    @property
    def _size(self) -> tuple[int, int]:
        return self._backbone.image_size, self._backbone.image_size

    def _scaled(self, rows: Any) -> Any:
        """The processor takes one photo at a time, and would keep a GPU waiting."""
        with torch.autocast(rows.device.type, enabled=False):
            return rows.reshape(len(rows), *self._size, 3).float() @ self.gains + self.offset

    def _processed(self, photo: Image.Image) -> Any:
        inputs = self._backbone.prepare(photo)
        if set(inputs) != {"pixel_values"} or inputs["pixel_values"].shape[2:] != self._size:
            raise self._refusal()
        return inputs["pixel_values"][0].permute(1, 2, 0)

    def _check_scaling(self) -> None:
        noise = np.random.default_rng(0).integers(256, size=(*self._size, 3), dtype=np.uint8)
        found, wanted = (
            self._scaled(torch.from_numpy(noise[None]))[0],
            self._processed(Image.fromarray(noise)),
        )
        if not torch.allclose(found, wanted, atol=1e-3):
            raise self._refusal()

    def _refusal(self) -> Unsupported:
        return Unsupported(
            f"cannot fine-tune {self._backbone.describe()}, whose processor does more than scale the colours"
        )

    def _save(self, folder: Path) -> None:
        self.model.save_pretrained(folder)
        self._backbone.processor.save_pretrained(folder)


class TextNetwork(Trainable):
    """A text model, with its own tokenizer, default prompt and pooling."""

    def __init__(self, backbone: TextModel) -> None:
        super().__init__()
        self.model, self._backbone = backbone.encoder, backbone
        self.train()

    def forward(self, rows: Any) -> Any:
        """Return the texts' features."""
        raw, model = RawTexts(rows.shape[1]), self.model
        texts = [self._backbone.prepare(raw.restore(row)) for row in rows.numpy(force=True)]
        tokens = model.preprocess(texts, prompt=model.prompts.get(model.default_prompt_name))
        inputs = {
            name: part.to(rows.device) if torch.is_tensor(part) else part for name, part in tokens.items()
        }
        return model(inputs)["sentence_embedding"][:, : model.truncate_dim]

    def _save(self, folder: Path) -> None:
        self.model.save(str(folder), create_model_card=False)
