"""The first few eigenvectors of XᵀX. NumPy's eigh finds them all, and blurs the small ones."""

import numpy as np

from lesson_lib._solver.matrices import Array
from lesson_lib._solver.threads import one_thread


def principal_directions(stack: Array, most: int) -> Array:
    """For each XᵀX, eigenvectors as rows, scaled to give scores of length 1. NaN if in doubt."""
    with one_thread():
        V = np.stack([_first_eigenvectors(XtX, most) for XtX in stack])
        image = V @ stack
    with np.errstate(divide="ignore", invalid="ignore"):
        values = np.vecdot(V, image)[..., None]
        # A trace of a strong direction would swamp a weak one's score, so it is taken out.
        trace = np.tril(V @ image.mT, -1) / values.mT
        V, image = V - trace @ V, image - trace @ image
        sizes = np.sqrt(values * np.maximum(values, stack.diagonal(0, 1, 2)[:, None]))
        sound = (abs(image - values * V) < 1e-10 * sizes).all(axis=(1, 2), keepdims=True)
        return V / np.sqrt(np.where(sound, values, np.nan))


def _first_eigenvectors(XtX: Array, most: int) -> Array:
    """Turn XᵀX into a tridiagonal matrix, solve that, and turn the wanted vectors back."""
    from scipy.linalg import lapack

    if (n := len(XtX)) == 1:
        return np.ones((1, 1))
    turns, diagonal, beside, scales, _ = lapack.dsytrd(XtX.T, lower=True, lwork=8 * n)
    values = lapack.dsterf(diagonal, beside)[0][-most - 1 :]
    if (values[:-1] > (1 - 1e-6) * values[1:]).any():  # Round-off would choose between the two.
        return np.full((most, n), np.nan)
    V = lapack.dstein(diagonal, beside, values[-most:], np.full(n, 1), np.full(n, n))[0]
    V[1:] = lapack.dormqr("L", "N", turns[1:, :-1], scales, V[1:], most)[0]
    return V.T[::-1]
