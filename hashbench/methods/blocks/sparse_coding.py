"""The lasso, and dictionaries of bounded atoms, in Gram space. Importing this module loads numba."""

import numpy as np
from numba import njit
from numpy.typing import NDArray
from scipy import sparse

from hashbench.core.arrays import Floats, row_blocks

Singles = NDArray[np.float32]

DICTIONARY_TOLERANCE = 1e-3  # of the atoms' movement in one pass
MAX_PASSES = 500
NEGLIGIBLE_MOVE = 1e-6  # squared, and relative: the curvature along a shorter move is rounding error
FAST = {"reassoc", "contract"}  # lets sums be vectorised


def sparse_codes(signals: Floats, atoms: Floats, rho: float, steps: int) -> sparse.csr_array:
    """For each row z, `steps` of FISTA from 0 on |z - s H|^2 / 2 + rho max|H z'| |s|_1.

    So `rho` is a share of the penalty at which s would be 0. The unconverged result is sensitive to
    rounding, so each row is worked alone, and not by BLAS, whose rounding depends on the batch.
    """
    gram, columns = (atoms @ atoms.T).astype(np.float32), np.ascontiguousarray(atoms.T, dtype=np.float32)
    blocks = []
    for block in row_blocks(len(signals), 1024):
        codes = _fista(np.ascontiguousarray(signals[block], dtype=np.float32), columns, gram, rho, steps)
        used = np.flatnonzero(codes != 0)
        blocks.append(
            sparse.csr_array((codes.flat[used], np.divmod(used, len(atoms))), codes.shape, np.float64)
        )
    return sparse.vstack(blocks, format="csr")


@njit(cache=True, nogil=True, fastmath=FAST)
def _fista(signals: Singles, columns: Singles, gram: Singles, rho: float, steps: int) -> Singles:
    """Each point's product with the Gram matrix is carried along, so a step needs only one, and that sparse.

    The inverse step size starts at 1. A step that meets more curvature than that is taken again, with the
    larger of the curvature and twice the inverse step size.
    """
    n_atoms, zero = len(gram), np.float32(0)
    codes, used = (
        np.zeros((len(signals), n_atoms), dtype=np.float32),
        np.empty(n_atoms + len(columns), np.uint32),
    )
    work = np.empty((6, n_atoms), dtype=np.float32)
    target, code_image, ahead, ahead_image, trial, trial_image = (
        work[0],
        work[1],
        work[2],
        work[3],
        work[4],
        work[5],
    )
    for item in range(len(signals)):
        work[:] = 0
        _combine_rows(signals[item], columns, used, target)
        code, penalty = codes[item], np.float32(rho * np.abs(target).max())
        inverse_step, pace = 1.0, 1.0
        for _ in range(steps):
            while True:
                step = np.float32(1 / inverse_step)
                cut = step * penalty
                for j in range(n_atoms):
                    free = ahead[j] + step * (target[j] - ahead_image[j])
                    trial[j] = free - min(max(free, -cut), cut)
                _combine_rows(trial, gram, used, trial_image)
                bend = length = zero
                for j in range(n_atoms):
                    move = trial[j] - ahead[j]
                    bend += move * (trial_image[j] - ahead_image[j])
                    length += move * move
                if length <= NEGLIGIBLE_MOVE * cut * cut or not bend > inverse_step * length:
                    break
                inverse_step = max(2 * inverse_step, bend / length)
            next_pace = (1 + np.sqrt(1 + 4 * pace**2)) / 2
            momentum, pace = np.float32((pace - 1) / next_pace), next_pace
            for j in range(n_atoms):
                ahead[j], code[j] = trial[j] + momentum * (trial[j] - code[j]), trial[j]
            for j in range(n_atoms):
                ahead_image[j] = trial_image[j] + momentum * (trial_image[j] - code_image[j])
                code_image[j] = trial_image[j]
    return codes


@njit(cache=True, nogil=True, fastmath={"contract"})
def _combine_rows(weights: Singles, rows: Singles, used: NDArray[np.uint32], total: Singles) -> None:
    """total = weights @ rows, skipping zero weights. Four rows at a time save loads and stores of `total`."""
    count = 0
    for k in range(len(weights)):
        used[np.uint32(count)] = k
        count += weights[k] != 0
    total[:] = 0
    for first in range(0, count - 3, 4):
        a, b, c, d = used[first], used[first + 1], used[first + 2], used[first + 3]
        wa, wb, wc, wd = weights[a], weights[b], weights[c], weights[d]
        for j in range(len(total)):
            total[j] = total[j] + wa * rows[a, j] + wb * rows[b, j] + wc * rows[c, j] + wd * rows[d, j]
    for place in range(count - count % 4, count):
        a = used[place]
        wa = weights[a]
        for j in range(len(total)):
            total[j] += wa * rows[a, j]


def bounded_atoms(gram: Floats, moments: Floats, start: Floats) -> Floats:
    """The H, with rows no longer than 1, that minimises |Z - C H|^2, given C' C and C' Z.

    An atom that no item uses becomes 0.
    """
    atoms = start / np.maximum(np.linalg.norm(start, axis=1, keepdims=True), 1)
    atoms[gram.diagonal() == 0] = 0
    _descend_atoms(gram, np.ascontiguousarray(moments), np.ascontiguousarray(atoms.T), atoms)
    return atoms


@njit(cache=True, nogil=True, fastmath=FAST)
def _descend_atoms(gram: Floats, moments: Floats, columns: Floats, atoms: Floats) -> None:
    """Minimise over one atom at a time. `columns` is a transposed copy of `atoms`, for long inner loops."""
    n_atoms, n_dims = atoms.shape
    for _ in range(MAX_PASSES):
        movement = usage = 0.0
        for k in range(n_atoms):
            if gram[k, k] == 0:
                continue
            length = 0.0
            for d in range(n_dims):
                explained = 0.0
                for j in range(n_atoms):
                    explained += gram[k, j] * columns[d, j]
                atoms[k, d] += (moments[k, d] - explained) / gram[k, k]
                length += atoms[k, d] ** 2
            scale = 1 / max(np.sqrt(length), 1.0)
            usage += gram[k, k]
            for d in range(n_dims):
                atoms[k, d] *= scale
                movement += gram[k, k] * (atoms[k, d] - columns[d, k]) ** 2
                columns[d, k] = atoms[k, d]
        if movement <= DICTIONARY_TOLERANCE**2 * usage:
            break
