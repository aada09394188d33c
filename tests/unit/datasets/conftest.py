import h5py
import numpy as np
import pytest
from scipy import sparse
from scipy.io import savemat

from hashbench.core.arrays import dense
from hashbench.datasets import Dataset, Split


@pytest.fixture
def small():
    """Forty items of four classes, with a dense and a sparse view that are not in alphabetical order."""
    rng = np.random.default_rng(0)
    rows = np.arange(40)
    return Dataset(
        name="small",
        views={
            "text": sparse.csr_array(rng.random((40, 7)) * (rng.random((40, 7)) < 0.6)),
            "image": rng.normal(size=(40, 5)),
        },
        labels=rows[:, None] % 4 == np.arange(4),
        class_names=["ant", "bée", "cat", "=1+1"],
        splits={"standard": Split(rows[:30], rows[30:], rows[:30])},
        item_ids=[f"item {row}" for row in rows],
    )


def _put_mat73(file, group, name, value):
    """As MATLAB lays it out: axes reversed, cells as references, text as UTF-16."""
    if isinstance(value, dict):
        node, kind = group.create_group(name), "struct"
        for key, inner in value.items():
            _put_mat73(file, node, key, inner)
    elif sparse.issparse(value):
        node, kind, columns = group.create_group(name), "double", sparse.csc_array(value)
        node["data"], node["ir"], node["jc"] = (
            columns.data,
            columns.indices.astype("u8"),
            columns.indptr.astype("u8"),
        )
        node.attrs["MATLAB_sparse"] = np.uint64(value.shape[0])
    elif isinstance(value, str):
        node, kind = (
            group.create_dataset(name, data=np.frombuffer(value.encode("utf-16-le"), "u2")[:, None]),
            "char",
        )
    elif value.dtype == object:
        store = file.require_group("#refs#")
        references = [_put_mat73(file, store, str(len(store)), inner).ref for inner in value]
        node, kind = group.create_dataset(name, data=np.array([references], dtype=h5py.ref_dtype)), "cell"
    else:
        node, kind = group.create_dataset(name, data=np.atleast_2d(value).T), "double"
    node.attrs["MATLAB_class"] = np.bytes_(kind)
    return node


@pytest.fixture
def write(tmp_path):
    """Saves variables as the name ends: .mat, .z.mat (compressed), .v4.mat, .v73.mat, .npz, .fvecs or .h5."""

    def save(name, **variables):
        path = tmp_path / name
        path.parent.mkdir(parents=True, exist_ok=True)
        if name.endswith(".v73.mat"):
            with h5py.File(path, "w", userblock_size=512) as file:
                for key, value in variables.items():
                    _put_mat73(file, file, key, value)
            with path.open("r+b") as stream:
                stream.write(b"MATLAB 7.3 MAT-file".ljust(124) + b"\0\2IM")
        elif name.endswith(".v4.mat"):
            savemat(path, variables, format="4")
        elif name.endswith("vecs"):  # which holds only the first variable
            values = next(iter(variables.values())).astype({"f": "<f4", "i": "<i4", "b": "u1"}[name[-5]])
            path.write_bytes(b"".join(len(row).to_bytes(4, "little") + row.tobytes() for row in values))
        elif name.endswith(".mat"):
            savemat(path, variables, do_compression=name.endswith(".z.mat"))
        elif name.endswith(".npz"):
            np.savez(path, **variables)
        else:
            with h5py.File(path, "w") as file:
                file.update(variables)
        return path

    return save


@pytest.fixture
def cell():
    return lambda *entries: np.fromiter(entries, dtype=object, count=len(entries))


@pytest.fixture
def same():
    return lambda one, other: np.array_equal(dense(one), dense(other))
