"""What `torch.save` writes. It is loaded with `weights_only`, so no code from the file can run."""

import warnings
from pickle import UnpicklingError
from typing import Any
from zipfile import ZipFile

import numpy as np

from hashbench.core.errors import InputError
from hashbench.datasets.damage import Unreadable
from hashbench.datasets.formats.hdf5 import checked_sparse
from hashbench.datasets.formats.nesting import Nested, Structs, Variables, flatten
from hashbench.datasets.formats.sources import SourceFile
from hashbench.datasets.sizes import check_depth, check_unpacked

TORCH_SUFFIXES = {".pt", ".pth", ".t"}
_OLD_SIGNATURE = b"\x80\x02\x8a\nl\xfc\x9cF\xf9 j\xa8P\x19"  # before PyTorch 1.6, which began to write zips
_BYTES_PER_VISIT = 64  # so that a small file cannot ask for millions of visits to the same few lists


def is_torch_file(file: SourceFile, start: bytes) -> bool:
    """Whether a file that begins with `start` is one. A zip that unpacks past the limits is refused."""
    if not start.startswith(b"PK"):
        return start.startswith(_OLD_SIGNATURE)
    with ZipFile(file.seekable()) as archive:
        check_unpacked(sum(info.file_size for info in archive.infolist()), file.size)
        return any(name.endswith("/data.pkl") for name in archive.namelist())


def read_torch(file: SourceFile) -> Variables:
    """A dict's entries under their keys, and anything else under the file's name."""
    try:
        import torch
    except ImportError:
        raise InputError('PyTorch\'s files need PyTorch. Run: pip install ".[neural]"') from None
    try:
        with warnings.catch_warnings(action="ignore"):  # about features of PyTorch that are old, or new
            content = torch.load(file.seekable(), map_location="cpu", weights_only=True)
    except UnpicklingError:
        raise InputError(
            "it holds more than tensors, numbers and text, and loading the rest could run code. "
            "Save tensors alone, as from torch.as_tensor(array), or use numpy.savez."
        ) from None
    file_size, unpacked = file.size, 0

    def nested(value: Any, depth: int) -> Nested:
        nonlocal unpacked
        check_depth(depth)
        is_dense = isinstance(value, torch.Tensor) and value.layout == torch.strided
        unpacked += _BYTES_PER_VISIT + (value.nbytes if is_dense else 0)
        check_unpacked(unpacked, file_size)
        if isinstance(value, dict):
            return Structs([{str(key): nested(inner, depth + 1) for key, inner in value.items()}])
        if isinstance(value, list | tuple):
            return [nested(inner, depth + 1) for inner in value]
        if isinstance(value, str | int | float):
            return np.array(value)
        if not isinstance(value, torch.Tensor) or value.is_quantized or value.is_nested or value.is_meta:
            return Unreadable(f"a {type(value).__name__} that is not an array of numbers")
        if value.is_floating_point() and value.dtype not in (torch.float16, torch.float64):
            value = value.float()  # NumPy has no bfloat16
        if is_dense:
            return value.numpy(force=True)
        with warnings.catch_warnings(action="ignore"):  # that this layout is new
            rows = value.detach().to_sparse_csr()
        parts = rows.values().numpy(), rows.col_indices().numpy(), rows.crow_indices().numpy()
        return checked_sparse(parts, tuple(rows.shape), by_columns=False)

    for name, value in content.items() if isinstance(content, dict) else [(file.location.stem, content)]:
        yield from flatten(str(name), nested(value, depth=0))
