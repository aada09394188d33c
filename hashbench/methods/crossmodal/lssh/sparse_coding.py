"""The lasso, and dictionaries of bounded atoms. Importing this module loads numba."""

from functools import partial

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from hashbench.core.arrays import Floats, Singles, row_blocks
from hashbench.core.compiling import aligned_empty, compiled

BLOCK = 32  # items whose work fits in the cache together
DICTIONARY_TOLERANCE = 1e-3  # of the atoms' movement in one pass
MAX_PASSES = 500
NEGLIGIBLE_MOVE = 1e-6  # squared, and relative: the curvature along a shorter move is rounding error
SLACK = 1.001  # a step retaken at the curvature meets it exactly, and rounding must not settle that tie
FAST = {"reassoc", "contract"}  # lets sums be vectorised


def sparse_codes(signals: Floats, atoms: Floats, rho: float, steps: int) -> sparse.csr_array:
    """For each row z, `steps` of FISTA from 0 on |z - s H|^2 / 2 + rho max|H z'| |s|_1.

    So `rho` is a share of the penalty at which s would be 0. The work is in single precision, and
    avoids BLAS, which rounds a row differently by its place in the batch.
    """
    spare = 0, -atoms.shape[1] % 8  # `_multiply` takes two items and eight dimensions at a time
    padded = _singles(np.pad(signals, [(0, len(signals) % 2), spare]))
    rows = _singles(np.pad(atoms, [(0, 0), spare]))
    columns, values, places = _singles(rows.T), [], []
    for block in row_blocks(len(padded), BLOCK):
        codes = _fista(padded[block], rows, columns, rho, steps).ravel()
        used = np.flatnonzero(codes != 0)
        values.append(codes[used])
        places.append(used + block.start * len(atoms))
    entries = np.concatenate(values), np.divmod(np.concatenate(places), len(atoms))
    return sparse.csr_array(entries, (len(signals), len(atoms)), np.float64)


@partial(compiled, fastmath=FAST, error_model="numpy")
def _fista(signals: Singles, atoms: Singles, columns: Singles, rho: float, steps: int) -> Singles:
    """Residuals z - s H are carried along, so a step needs one dense product for the block.

    An item's inverse step size starts at 1. A step that meets more curvature than that is taken again,
    with the larger of the curvature and twice the inverse step size.
    """
    n_items, n_atoms, n_dims = len(signals), len(atoms), atoms.shape[1]
    codes, ahead, pulls = _zeros(n_items, n_atoms), _zeros(n_items, n_atoms), _zeros(n_items, n_atoms)
    residuals, ahead_residuals = _zeros(n_items, n_dims), _zeros(n_items, n_dims)
    trial, residual, used = _zeros(1, n_atoms)[0], _zeros(1, n_dims)[0], np.empty(n_atoms, np.uint32)
    for i in range(n_items):
        for d in range(n_dims):
            residuals[i, d] = ahead_residuals[i, d] = signals[i, d]
    _multiply(signals, columns, pulls)
    penalties = np.array([rho * np.abs(pull).max() for pull in pulls])
    inverse_steps, pace = np.ones(n_items), 1.0
    for steps_left in range(steps - 1, -1, -1):
        next_pace = (1 + np.sqrt(1 + 4 * pace**2)) / 2
        momentum, pace = np.float32((pace - 1) / next_pace), next_pace
        for i in range(n_items):
            while True:
                step, cut = np.float32(1 / inverse_steps[i]), np.float32(penalties[i] / inverse_steps[i])
                bend = length = np.float32(0)
                for k in range(n_atoms):
                    free = ahead[i, k] + step * pulls[i, k]
                    trial[k] = free - (cut if free > cut else -cut if free < -cut else free)
                    length += (trial[k] - ahead[i, k]) ** 2
                _residual(signals[i], trial, atoms, used, residual)
                for d in range(n_dims):
                    bend += (residual[d] - ahead_residuals[i, d]) ** 2
                if length <= NEGLIGIBLE_MOVE * cut * cut or not bend > SLACK * inverse_steps[i] * length:
                    break
                inverse_steps[i] = max(2 * inverse_steps[i], bend / length)
            _advance(trial, momentum, codes[i], ahead[i])
            _advance(residual, momentum, residuals[i], ahead_residuals[i])
        if steps_left:
            _multiply(ahead_residuals, columns, pulls)
    return codes


@compiled
def _zeros(n_rows: int, n_columns: int) -> Singles:
    matrix = aligned_empty((n_rows, n_columns), np.float32)
    matrix[:] = 0
    return matrix


@partial(compiled, fastmath={"contract"})
def _multiply(left: Singles, right: Singles, out: Singles) -> None:
    """out = left @ right, with every row summed in the same order."""
    out[:] = 0
    for first in range(0, len(right), 8):
        slab = right[first : first + 8]  # stays in the nearest cache while the items pass
        for i in range(0, len(left), 2):
            a, b, out_a, out_b = _eight(left[i], first), _eight(left[i + 1], first), out[i], out[i + 1]
            for k in range(len(out_a)):
                sum_a, sum_b = out_a[k], out_b[k]
                for d in range(8):
                    sum_a += a[d] * slab[d, k]
                    sum_b += b[d] * slab[d, k]
                out_a[k], out_b[k] = sum_a, sum_b


@partial(compiled, inline="always")
def _eight(row: Singles, at: int) -> tuple[np.float32, ...]:
    """As a tuple, which the compiler keeps in registers."""
    return row[at], row[at + 1], row[at + 2], row[at + 3], row[at + 4], row[at + 5], row[at + 6], row[at + 7]


@partial(compiled, inline="always")
def _advance(new: Singles, momentum: np.float32, current: Singles, ahead: Singles) -> None:
    for k in range(len(new)):
        ahead[k] = new[k] + momentum * (new[k] - current[k])
        current[k] = new[k]


@partial(compiled, inline="always")
def _residual(signal: Singles, code: Singles, atoms: Singles, used: NDArray[np.uint32], out: Singles) -> None:
    """out = signal - code @ atoms, skipping zeros. Four atoms at a time save loads and stores of `out`."""
    count = 0
    for k in range(len(code)):
        used[np.uint32(count)] = k
        count += code[k] != 0
    for j in range(len(out)):
        out[j] = signal[j]
    for first in range(0, count - 3, 4):
        a, b, c, d = used[first], used[first + 1], used[first + 2], used[first + 3]
        sa, sb, sc, sd = code[a], code[b], code[c], code[d]
        for j in range(len(out)):
            out[j] -= sa * atoms[a, j] + sb * atoms[b, j] + sc * atoms[c, j] + sd * atoms[d, j]
    for place in range(count - count % 4, count):
        a, sa = used[place], code[used[place]]
        for j in range(len(out)):
            out[j] -= sa * atoms[a, j]


def bounded_atoms(gram: Floats, moments: Floats, start: Floats) -> Floats:
    """The H, with rows no longer than 1, that minimises |Z - C H|^2, given C' C and C' Z.

    An atom that no item uses becomes 0.
    """
    atoms = _singles(start / np.maximum(np.linalg.norm(start, axis=1, keepdims=True), 1))
    atoms[gram.diagonal() == 0] = 0
    _descend_atoms(_singles(gram), _singles(moments), _singles(atoms.T), atoms)
    return atoms.astype(np.float64)


def _singles(matrix: Floats | Singles) -> Singles:
    copy = aligned_empty(matrix.shape, np.float32)
    copy[:] = matrix
    return copy


@partial(compiled, fastmath=FAST)
def _descend_atoms(gram: Singles, moments: Singles, columns: Singles, atoms: Singles) -> None:
    """Minimise over one atom at a time. `columns` is a transposed copy of `atoms`, for long inner loops."""
    n_atoms, n_dims = atoms.shape
    for _ in range(MAX_PASSES):
        movement = usage = 0.0
        for k in range(n_atoms):
            if gram[k, k] == 0:
                continue
            length = 0.0
            for d in range(n_dims):
                explained = np.float32(0)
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
