"""Held-out errors of MLR and ridge from one fit to all the rows, through the hat matrix H.

Holding out some rows turns their errors E into (I - H)⁻¹E, on those rows alone. For one row that is
e / (1 - h), where h is its leverage. Where this would cost digits, NaN asks for a refit.
"""

from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np

from lesson_lib._folds import LEAST_SLACK, rows_of_folds
from lesson_lib._problem import Array, Centred
from lesson_lib._solver.basis import Basis
from lesson_lib._solver.eigen import SVD
from lesson_lib._solver.matrices import WELL_CONDITIONED, Product, cholesky, exceeds, row_blocks
from lesson_lib._solver.svd import decompose


class Hat(NamedTuple):
    """The hat matrices H of some penalties, with a column of `share` for each.

    H is U diag(share) Uᵀ. But if X can fit any Y, H is too near I for that form, and
    U diag(share) Uᵀ is a multiple of I - H instead: the hat is `inverted`.
    """

    Y: Array  # Centred.
    U: Any
    share: Array
    inverted: bool

    def leave_one_out(self) -> Iterator[tuple[slice, Array, Array]]:
        """For each block of rows, errors (rows × outputs × penalties) to divide by 1 - h."""
        (k, m), (r, count) = self.Y.shape, self.share.shape
        fit = ((self.U.T @ self.Y)[:, :, None] * self.share[:, None]).reshape(r, m * count)
        for rows in row_blocks(k, max(r, (m + 1) * count // 4)):
            U = self.U[rows]
            errors, slack = (U @ fit).reshape(len(U), m, count), (U * U) @ self.share
            if self.inverted:
                errors *= -1
            else:
                errors -= self.Y[rows, :, None]
                np.subtract(1, slack, out=slack)
            slack[slack <= LEAST_SLACK ** (1 + self.inverted)] = np.nan
            yield rows, errors, slack

    def errors(self, fold: np.ndarray) -> Array:
        """Held-out errors, shaped like Y, for a single penalty."""
        E = np.empty(self.Y.shape)
        if fold.max() + 1 == len(fold):
            for rows, errors, slack in self.leave_one_out():
                np.divide(errors[..., 0], slack, out=E[rows])
            return E
        root = np.sqrt(self.share[:, 0])
        fit = root[:, None] * (self.U.T @ self.Y)
        for held in rows_of_folds(fold):
            E[held] = self._without(held, root, fit)
        return E

    def _without(self, held: Any, root: Array, fit: Array) -> Array:
        if self.inverted:
            U = self.U[held] * root
            return -_solve_if_safe(U @ U.T, U @ fit, LEAST_SLACK**2)
        U = Product(self.U.left[held], self.U.right * root)
        errors, slack = U @ fit - self.Y[held], np.eye(len(root)) - U.inner(U)
        # Woodbury's identity swaps the fold's I - H, which may be huge, for this small matrix.
        return errors + U @ _solve_if_safe(slack, U.T @ errors, LEAST_SLACK)


def held_out_errors(data: Centred, fold: np.ndarray, q: float) -> tuple[Array, set[int]]:
    """Those of ridge, or at q = 0 those of MLR and the columns that are dependent in every fold."""
    k, n = data.X.shape
    if q:
        hat = _by_cholesky(data, q) or hats_along(decompose(data, q), np.array([q]))
        return hat.errors(fold), set()
    if k <= n + data.first:
        return hats_along(decompose(data), np.zeros(1)).errors(fold), set(range(n))
    basis = Basis(data)
    hat = Hat(data.Y, basis.Z, np.ones((basis.rank, 1)), False)
    return hat.errors(fold), set(basis.dependent)


def hats_along(svd: SVD, qs: Array) -> Hat:
    """H = U diag(s² / (s² + q)) Uᵀ. If U is square, I - H = U diag(q / (s² + q)) Uᵀ."""
    data, U, root = svd.data, svd.U, np.hypot(svd.s, np.sqrt(qs))
    missing = len(data.X) - data.first - len(root)
    if len(root) and not missing:
        return Hat(data.Y, U, (root[-1] / root) ** 2, True)
    if data.wide:  # Repeated rows leave directions that X cannot fit. They complete U, with s = 0.
        rest = np.linalg.qr(np.hstack([data.design[:, : data.first], U[:]]), mode="complete")[0]
        lost = np.vstack([qs / root**2, np.ones((missing, len(qs)))])
        return Hat(data.Y, np.hstack([U[:], rest[:, len(rest) - missing :]]), lost, True)
    # The intercept's direction, which comes first in the basis behind U, is kept in full.
    constant = np.eye(len(U.right), data.first) / np.linalg.norm(U.left[:, : data.first], axis=0)
    share = np.vstack([np.ones((data.first, len(qs))), (svd.s / root) ** 2])
    return Hat(data.Y, Product(U.left, np.hstack([constant, U.right])), share, False)


def _by_cholesky(data: Centred, q: float) -> Hat | None:
    """One penalty does not repay an SVD, if XᵀX + qI, or XXᵀ + qI, is well conditioned."""
    tall, centre = data.X.T if data.wide else data.design, data.wide and data.first
    gram = tall.T @ tall
    if centre:  # Fill in the direction that centring emptied. It is taken out again below.
        gram += gram.trace() / gram.size
    penalised = np.arange(0 if data.wide else data.first, len(gram))
    gram[penalised, penalised] += q
    if not (factors := cholesky(gram)):
        return None
    _, M, variances = factors
    if gram.diagonal() @ variances > WELL_CONDITIONED * len(gram):
        return None
    if not data.wide:
        return Hat(data.Y, Product(tall, M), np.ones((len(M), 1)), False)
    M = M - M.mean(axis=0) if centre else M
    return Hat(data.Y, M, np.full((len(M), 1), 1 / variances.max()), True)


def _solve_if_safe(slack: Array, B: Array, least: float) -> Array:
    """slack⁻¹B, or NaN unless every eigenvalue of the slack is over `least`."""
    return np.linalg.solve(slack, B) if exceeds(slack, least) else B * np.nan
