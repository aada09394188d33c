import numpy as np
import pytest

from hashbench.core.errors import InputError
from hashbench.datasets.importing.codes import ReadOptions, read_codes

BITS = np.random.default_rng(0).random((40, 8)) < 0.5


def saved(tmp_path, query, database, **labels):
    np.savez(tmp_path / "codes.npz", query_codes=query, database_codes=database, **labels)
    return tmp_path / "codes.npz"


@pytest.mark.parametrize("turn", [np.asarray, np.transpose])
def test_the_sizes_of_a_split_stand_in_for_labels(tmp_path, turn):
    read = read_codes(saved(tmp_path, turn(BITS[:20]), turn(BITS[20:])), n_items=(20, 20))
    np.testing.assert_array_equal(np.vstack([read.query_codes, read.database_codes]), BITS)
    assert read.query_labels is read.database_labels is None


def test_codes_of_another_split(tmp_path):
    with pytest.raises(InputError, match=r"query_codes \(5, 8\).*The split has 6 queries and 34 database"):
        read_codes(saved(tmp_path, BITS[:5], BITS[5:]), n_items=(6, 34))


def test_labels_that_were_named_must_be_there(tmp_path):
    with pytest.raises(InputError, match="no variable 'L'"):
        read_codes(saved(tmp_path, BITS[:5], BITS[5:]), ReadOptions(query_labels="L"), n_items=(5, 35))


def test_square_codes_beside_transposed_labels_need_the_option(tmp_path):
    labels = np.eye(3)[np.arange(8) % 3].T
    path = saved(tmp_path, BITS[:8], BITS[8:16], query_labels=labels, database_labels=labels)
    with pytest.raises(InputError, match="--transpose"):
        read_codes(path)
    np.testing.assert_array_equal(read_codes(path, ReadOptions(transpose=True)).query_codes, BITS[:8].T)
    np.testing.assert_array_equal(read_codes(path, ReadOptions(transpose=False)).query_codes, BITS[:8])
