"""The singular value decomposition, by the quick route where that is safe, or the careful one."""

import numpy as np

from lesson_lib._problem import Array, Centred
from lesson_lib._solver.basis import Basis
from lesson_lib._solver.eigen import SVD, from_eigenvectors
from lesson_lib._solver.matrices import Product
from lesson_lib._solver.threads import one_thread


def decompose(data: Centred, q: float = 0, rough: bool = False) -> SVD:
    """X = U diag(s) Vᵀ, accurate enough for any penalty from q up.

    A `rough` one is quicker, and leaves it to `refine` to win the digits back.
    """
    if (rough or data.wide) and (svd := from_eigenvectors(data, q, rough)):
        return svd
    return from_basis(Basis(data))


def from_basis(basis: Basis) -> SVD:
    """X = ZRVᵀ with Z and V orthonormal, so the small R has X's singular values."""
    data, first = basis.data, basis.data.first
    turn, s, V = _graded_svd(basis.R[first:, first:])
    U = Product(basis.Z.left, basis.Z.right[:, first:] @ turn)
    UtY = turn.T @ basis.coordinates(data.Y)[first:]
    return SVD(U, s[:, None], basis.V[first:, first:] @ V, UtY, data, basis.dependent)


def _graded_svd(A: Array) -> tuple[Array, Array, Array]:
    """U, s and V of a square matrix, accurate even if its columns differ vastly in size."""
    sizes = abs(A).max(axis=0, initial=0)
    if sizes.max(initial=0) <= 1e3 * sizes.min(initial=np.inf):
        U, s, Vt = np.linalg.svd(A)
        return U, s, Vt.T
    from scipy.linalg.lapack import dgejsv  # Jacobi's method: slower, but blind to column scale.

    with one_thread():
        s, U, V, scaling, _, failed = dgejsv(A, joba=2, jobu=1, jobr=0, jobp=0)
    if failed:
        raise np.linalg.LinAlgError("The SVD did not converge. Scale the columns of X.")
    return U, s * (scaling[0] / scaling[1]), V
