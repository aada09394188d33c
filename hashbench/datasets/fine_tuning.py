"""What fine-tuning takes from a dataset, and the backbone that it gives back. PyTorch is imported late."""

import json
from dataclasses import dataclass
from functools import cached_property, partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from hashbench.core.arrays import Matrix, Singles, digest, row_blocks
from hashbench.core.errors import InputError
from hashbench.core.outputs import stays_inside
from hashbench.core.raw_views import RawView
from hashbench.core.transforms import Transform
from hashbench.datasets.attachments import extractor_settings
from hashbench.datasets.dataset import Dataset
from hashbench.plugins.watching import unwatched

if TYPE_CHECKING:
    from hashbench.datasets.extractors.trainable import Trainable

_BATCH = 64
_DATA_SUFFIXES = (".safetensors", ".json", ".txt", ".model")  # weights, settings and vocabularies
_PLAIN_CHOICES = (None, True, False, "eager", "sdpa")  # of how attention is computed


def raw_views(dataset: Dataset) -> dict[str, RawView]:
    """Return each view that `with_backbones` gave a backbone, as it was before."""
    found = {}
    for view in dataset.backbones:
        assert dataset.raw is not None
        model = extractor_settings(dataset.attachments, view)
        load = partial(_load, model["model"], model["revision"], model.get("image_size"))
        stamp = digest(dataset.fingerprint, model["revision"])
        found[view] = RawView(
            dataset.raw.views[view], np.arange(dataset.n_items), load, TunedBackbone.of, stamp
        )
    return found


@unwatched()
def _load(model: str, revision: str | None, photo_side: int | None) -> "Trainable":
    """Load a model of photos or, with no `photo_side`, of texts. A folder needs no `revision`."""
    from hashbench.datasets.extractors.pretrained import ImageBackbone, TextModel, find_model
    from hashbench.datasets.extractors.trainable import PhotoNetwork, TextNetwork, without_progress_bars

    if revision is None:
        model, revision = find_model(model, with_layers=not photo_side)
    with without_progress_bars():
        if photo_side:
            return PhotoNetwork(ImageBackbone(model, revision, photo_side))
        return TextNetwork(TextModel(model, revision))


@dataclass(frozen=True)
class TunedBackbone(Transform):
    """A fine-tuned model, from raw rows to features. It holds all of the model's files, and none is code."""

    files: dict[str, NDArray[np.uint8]]
    photo_side: int | None
    device: Any  # a `torch.device`. One that is read from a file is the processor

    @classmethod
    @unwatched()
    def of(cls, network: "Trainable") -> "TunedBackbone":
        """Return a copy of the network as it now stands."""
        files = {
            name: np.frombuffer(content, np.uint8)
            for name, content in network.files().items()
            if name.endswith(_DATA_SUFFIXES)
        }
        return cls(files, network.photo_side, next(network.parameters()).device)

    def __call__(self, features: Matrix | RawView) -> Singles:
        """Return the features of raw rows, in single precision and with no augmentation."""
        import torch

        if self.photo_side and features.shape[1] != 3 * self.photo_side**2:
            side = self.photo_side
            raise InputError(
                f"a photo must be a row of {side} × {side} × 3 bytes, not of {features.shape[1]:,}."
            )
        found = []
        with torch.no_grad():
            for block in row_blocks(features.shape[0], _BATCH):
                rows = torch.tensor(np.asarray(features[block]), device=self.device)
                found.append(self._network(rows).numpy(force=True))
        return np.vstack(found)

    def __reduce__(self) -> tuple[Any, ...]:
        return TunedBackbone, (self.files, self.photo_side, self.device)

    @cached_property
    @unwatched()
    def _network(self) -> "Trainable":
        with TemporaryDirectory(ignore_cleanup_errors=True) as folder:
            for name, content in self.files.items():
                if not (stays_inside(name) and name.endswith(_DATA_SUFFIXES)):
                    raise InputError(f"the fine-tuned backbone holds the file {name!r}, which no model has.")
                if name.endswith("config.json"):
                    json.loads(content.tobytes(), object_hook=_refuse_kernels)
                path = Path(folder, name)
                path.parent.mkdir(parents=True, exist_ok=True)
                content.tofile(path)
            return _load(folder, None, self.photo_side).eval().to(self.device)


def _refuse_kernels(settings: dict[str, Any]) -> dict[str, Any]:
    """Refuse settings that name a kernel. transformers would fetch and run it, and never saves one there."""
    for key, value in settings.items():
        if ("attn_implementation" in key or "experts_implementation" in key) and value not in _PLAIN_CHOICES:
            raise InputError(
                f"the fine-tuned backbone asks for the kernel {value!r}, which hashbench never runs."
            )
    return settings
