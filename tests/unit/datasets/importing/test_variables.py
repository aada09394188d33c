import pickle
import struct
import tracemalloc
import zipfile
import zlib
from pathlib import Path

import h5py
import numpy as np
import pytest
import scipy.io
from scipy import sparse

from hashbench.core.errors import InputError
from hashbench.datasets.importing.variables import read_variables

MAT_FORMATS = ["a.mat", "a.z.mat", "a.v73.mat"]


@pytest.mark.parametrize("name", [*MAT_FORMATS, "a.npz", "a.h5"])
@pytest.mark.parametrize("shape", [(3, 3), (2, 5), (1, 4), (4, 1), (2, 3, 4)])
def test_one_matrix_is_the_same_in_every_format(write, same, name, shape):
    matrix = np.random.default_rng(0).random(shape)
    assert same(read_variables(write(name, M=matrix))["M"], matrix)


@pytest.mark.parametrize("name", MAT_FORMATS)
def test_cells_structs_text_and_sparse_matrices(write, cell, same, name):
    tags, image = sparse.random_array((5, 3), density=0.5, rng=0), np.arange(6.0).reshape(2, 3)
    found = read_variables(write(name, s={"X": cell(image, tags), "inner": {"names": cell("art", "géo")}}))
    assert set(found) == {"s.X{1}", "s.X{2}", "s.inner.names"}
    assert same(found["s.X{1}"], image)
    assert same(found["s.X{2}"], tags)
    assert found["s.inner.names"].tolist() == ["art", "géo"]


@pytest.mark.parametrize("layout", ["csr", "csc", "coo"])
def test_scipys_sparse_files(tmp_path, same, layout):
    tags = sparse.random_array((5, 3), density=0.5, rng=0, format=layout)
    sparse.save_npz(tmp_path / "tags.npz", tags)
    assert same(read_variables(tmp_path / "tags.npz")["tags"], tags)


def test_files_written_by_matlab_read_as_in_scipy(same):
    """SciPy ships files from several MATLAB versions, of both byte orders."""
    samples = Path(scipy.io.__file__).parent / "matlab/tests/data"
    paths = [
        *samples.glob("test*_[567].*.mat"),
        *samples.glob("logical_sparse.mat"),
        *samples.glob("*_endian.mat"),
    ]
    if not paths:
        pytest.skip("this SciPy is installed without its test files")
    compared = 0
    for path in paths:
        if "hdf5" in path.name:
            assert read_variables(path)["testdouble"].shape == (1, 9)
            continue
        found = read_variables(path)
        for name, value in scipy.io.loadmat(path).items():
            if getattr(value, "dtype", np.dtype(object)).kind in "biuf":
                compared += 1
                assert same(found[name], value), path.name
            elif isinstance(value, np.ndarray) and value.dtype.kind == "U" and value.size:
                assert found[name].tolist() == [row.rstrip() for row in value], path.name
    assert compared >= 20


class RunsCode:
    def __init__(self, path):
        self.path = path

    def __reduce__(self):
        return Path.touch, (self.path,)


def test_nothing_is_unpickled(write, cell, tmp_path, caplog):
    marker = tmp_path / "ran"
    assert list(read_variables(write("a.npz", X=np.eye(2), extra=cell(RunsCode(marker))))) == ["X"]
    assert "extra was left out. It holds pickled" in caplog.text
    (tmp_path / "b.npy").write_bytes(pickle.dumps(RunsCode(marker)))
    with pytest.raises(InputError, match="pickle"):
        read_variables(tmp_path / "b.npy")
    assert not marker.exists()


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"", "empty"),
        (b"\n<!DOCTYPE html><html>", "web page"),
        (b"version https://git-lfs.github.com/spec/v1\n", "Git LFS pointer"),
        (b"# Created by Octave", "not a MAT"),
        (b"Rar!\x1a\x07", "Unpack it"),
    ],
)
def test_impostors_get_one_line(tmp_path, content, cause):
    (tmp_path / "a.mat").write_bytes(content)
    with pytest.raises(InputError, match=rf"^\S*a.mat: [^\n]*{cause}[^\n]*$"):
        read_variables(tmp_path / "a.mat")


@pytest.mark.parametrize("name", [*MAT_FORMATS, "a.npz", "a.h5"])
@pytest.mark.parametrize("share", [0.05, 0.4, 0.99])
def test_truncated_files(write, name, share):
    path = write(name, X=np.random.default_rng(0).random((50, 9)))
    path.write_bytes(path.read_bytes()[: int(share * path.stat().st_size)])
    with pytest.raises(InputError, match="truncated or damaged"):
        read_variables(path)


def mat_header():
    return b"MATLAB 5.0".ljust(124) + b"\0\1IM"


def declared_in_hdf5(path):
    with h5py.File(path, "w") as file:
        file.create_dataset("X", shape=(2**15, 2**13), dtype="f8", chunks=(64, 64))


def declared_in_npy(path):
    with path.open("wb") as stream:
        np.lib.format.write_array_header_1_0(
            stream, {"descr": "<f8", "fortran_order": False, "shape": (2**40,)}
        )


def declared_in_npz(path):
    with zipfile.ZipFile(path, "w") as archive:
        archive.writestr("X.npy", b"0")
        archive.filelist[0].file_size = 2**31


def declared_in_mat(path):
    packed = zlib.compress(struct.pack("<II", 14, 2**31) + bytes(100))
    path.write_bytes(mat_header() + struct.pack("<II", 15, len(packed)) + packed)


def declared_by_a_sparse_shape(path):
    scipy.io.savemat(path, {"X": sparse.csc_array((2**31 - 2, 1))}, appendmat=False)


def nested_for_ever(path):
    with h5py.File(path, "w", userblock_size=512) as file:
        loop = file.create_dataset("X", (1, 2), dtype=h5py.ref_dtype)
        loop[0] = [loop.ref, loop.ref]
    with path.open("r+b") as stream:
        stream.write(b"MATLAB 7.3")


@pytest.mark.parametrize(
    "build",
    [
        declared_in_hdf5,
        declared_in_npy,
        declared_in_npz,
        declared_in_mat,
        declared_by_a_sparse_shape,
        nested_for_ever,
    ],
)
def test_what_a_small_file_declares_is_refused_before_it_is_allocated(tmp_path, build):
    build(tmp_path / "file")
    tracemalloc.start()
    try:
        with pytest.raises(InputError, match=r"the (limit|memory) of"):
            read_variables(tmp_path / "file")
        assert tracemalloc.get_traced_memory()[1] < 2**23
    finally:
        tracemalloc.stop()


@pytest.mark.parametrize(
    ("name", "start", "kind"),
    [
        ("a.safetensors", struct.pack("<Q", 128) + b'{"x":{"dtype":"F32"}}', "safetensors"),
        ("a.feather", b"ARROW1\0\0", "Arrow"),
    ],
)
def test_other_formats_are_named_with_a_way_to_convert_them(tmp_path, name, start, kind):
    (tmp_path / name).write_bytes(start)
    for source in (tmp_path / name, tmp_path):
        with pytest.raises(InputError, match=f"{kind}.* Convert it"):
            read_variables(source)


def test_a_long_cell_of_file_names_beside_text_of_variable_length(write, cell):
    names = [f"{row}.jpg" for row in range(300)]
    path = write("a.v73.mat", s={"files": cell(*names)})
    with h5py.File(path, "r+") as file:
        file["s"].attrs["MATLAB_fields"] = ["files"]
    assert read_variables(path)["s.files"].tolist() == names


def test_codes_in_text_keep_every_bit(tmp_path):
    words = np.random.default_rng(0).integers(0, 2**64, (20, 2), dtype=np.uint64) >> np.uint64([0, 2])
    np.savetxt(tmp_path / "unsigned.csv", words, fmt="%d", delimiter=",")
    np.savetxt(tmp_path / "signed.txt", words.view(np.int64), fmt="%d")
    (tmp_path / "digits.txt").write_text("".join(f"{word:064b}\n" for word in words[:, 1].tolist()))
    found = read_variables(tmp_path)
    assert found["unsigned"].tolist() == found["signed"].view(np.uint64).tolist() == words.tolist()
    assert np.packbits(found["digits"], axis=1).view(">u8").ravel().tolist() == words[:, 1].tolist()


@pytest.mark.parametrize(("offset", "value"), [(48, 0), (48, 14), (17, 8), (28, 2)])
def test_damage_that_would_crash_scipy(write, cell, offset, value):
    """Of a text in a cell: its type, a flag that says it is complex, and the length of its shape."""
    content = bytearray((path := write("a.mat", C=cell("letters", "more"))).read_bytes())
    start = content.index(b"letters") - 56
    content[start + offset] = value
    path.write_bytes(content)
    with pytest.raises(InputError, match="damaged"):
        read_variables(path)
