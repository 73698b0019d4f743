"""Small pieces of linear algebra that the routes share."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

Array = NDArray[np.floating]

# Limits on the inflation, the sum of the variance inflation factors. Round-off grows by about that
# factor in XᵀX, and by its square root in a product with X.
WELL_CONDITIONED = 1e4  # XᵀX keeps 12 digits, even before a correction.
FAIRLY_CONDITIONED = 1e8  # Products with X keep 12 digits.
CORRECTABLE = 1e12  # XᵀX is good enough to refine from.
SURELY_INDEPENDENT = 1e22
NEGLIGIBLE = 1e-12  # A ratio below this is taken for zero: round-off would leave it few digits.


@dataclass(slots=True)
class Product:
    """The matrix left @ right, left as two factors because multiplying out would be wasteful."""

    left: Any
    right: Array

    def __matmul__(self, other: Array) -> Array:
        return self.left @ (self.right @ other)

    def __getitem__(self, rows: Any) -> Array:
        return self.left[rows] @ self.right

    @property
    def T(self) -> "Product":
        return Product(self.right.T, self.left.T)

    def inner(self, other: "Product") -> Array:
        """This matrix's transpose times the other, summed a few rows at a time."""
        total = np.zeros((self.right.shape[1], other.right.shape[1]))
        for rows in row_blocks(*self.left.shape):
            block = self[rows]
            total += block.T @ (block if other is self else other[rows])
        return total

    def squares(self) -> Array:
        """Each row's sum of squares: its leverage, if the columns are orthonormal."""
        squares = np.empty(len(self.left))
        for rows in row_blocks(*self.left.shape):
            squares[rows] = np.vecdot(block := self[rows], block)
        return squares


def row_blocks(k: int, n: int) -> list[slice]:
    """Slices that cut k rows of n numbers into blocks that fit the processor's cache."""
    size = max(256, 2**15 // max(n, 1))
    return [slice(start, min(start + size, k)) for start in range(0, k, size)]


def cholesky(gram: Array) -> tuple[Array, Array, Array] | None:
    """R with RᵀR = gram, its inverse M, and the diagonal of gram⁻¹. None if there is no such R."""
    if gram.diagonal().min() < 1e-100:  # Products may have underflowed.
        return None
    try:
        R = np.linalg.cholesky(gram).T
    except np.linalg.LinAlgError:
        return None
    M = np.linalg.inv(R)
    return R, M, np.vecdot(M, M)


def exceeds(A: Array, least: float) -> bool:
    """Whether every eigenvalue of the symmetric A is over `least`. Finding them is slower."""
    try:
        np.linalg.cholesky(A - least * np.eye(len(A)))
    except np.linalg.LinAlgError:
        return False
    return True


def triangular_factor(*tables: Array) -> Array:
    """The R of A = QR, where A is these tables side by side, by Householder's method on blocks."""
    k, size = len(tables[0]), max(2048, 8 * sum(table.shape[1] for table in tables))
    blocks = (np.hstack([A[start : start + size] for A in tables]) for start in range(0, k, size))
    parts = [np.linalg.qr(block, mode="r") for block in blocks]
    return triangular_factor(np.vstack(parts)) if k > size else np.asarray(parts[0])


def rank_tolerance(k: int, n: int) -> float:
    """How far round-off can move a singular value of k×n data whose columns have length 1."""
    return 2.0**-52 * (min(k, n) + 2 * max(k, n) ** 0.5)
