"""An orthonormal basis Z = XM for the columns of X, as in (4.34), and least squares through it.

Well-conditioned columns take a quick route through XᵀX. The others take a careful one, with
extra-precise products. Both measure each column against its own length, so units never matter.
"""

from functools import cached_property
from typing import Any

import numpy as np

from lesson_lib._problem import EPS, Array, Centred, weigh
from lesson_lib._solver import matrices
from lesson_lib._solver.matrices import WELL_CONDITIONED, Product, row_blocks, triangular_factor
from lesson_lib._solver.precise import Precise
from lesson_lib._solver.threads import one_thread


class Basis:
    """Z = XM, so that F = MZᵀY is the shortest least-squares fit, with covariance σ²MMᵀ.

    The intercept's column, if there is one, comes first in X and in Z. Once centred, X is ZRVᵀ,
    where V is I unless some columns are `dependent`. Then `kept` numbers a largest independent set,
    and `share` turns an F for these alone into the shortest F that predicts the same.

    A `rough` Z is only roughly orthonormal, which is enough for `refine`. Any other may take the
    place of `data.design` in memory.
    """

    M: Array

    def __init__(self, data: Centred, rough: bool = False) -> None:
        self.data, n = data, data.design.shape[1]
        self.kept, self.inflation = np.arange(n), np.inf
        self.dependent: list[int] = []
        if not data.wide:
            self._factor_by_cholesky()
        if self.inflation > matrices.CORRECTABLE:
            self._factor_by_householder()
        self.Z, self.M = Product(data.design, self.M), data.uncentre(self.M)
        self.rank = len(self.kept)
        if self.inflation > WELL_CONDITIONED and (self.rank < n or not rough):
            self._orthonormalise()
        self._kept_M = self.M
        if self.rank < n:
            self._kept_M = self.M[self.kept]
            self._relate_columns()
            self._choose_shortest()

    @cached_property
    def V(self) -> Array:
        return np.eye(len(self.M), self.rank)

    @cached_property
    def share(self) -> Array:
        return self.V.copy()

    def refine(self, F: Array) -> Array:
        """Mend the round-off in F = MZᵀY, for the centred Y, and put Y's mean back."""
        data, slopes = self.data, F[self.data.first :]
        F, enough = data.with_intercept(slopes), self.inflation <= WELL_CONDITIONED
        if data.first and enough:  # Centring hides what a distant or a tiny intercept costs.
            distant = self._sizes[0] ** 2 * (self.M[0] @ self.M[0]) > WELL_CONDITIONED
            enough = not distant and (abs(F[0]) >= 1e-3 * abs(data.y_mean)).all()
        if enough:
            return F + self.M @ (self.Z.T @ (data.Y - data.X @ slopes))
        if self.dependent:
            return self.share @ self._settle(self._mix @ F, data.problem.Y)
        return self._settle(F, data.problem.Y)

    def coordinates(self, Y: Array) -> Array:
        """ZᵀY. A single product may go through XᵀY, and lose digits there."""
        ZtY = self.Z.T @ Y
        return ZtY + self.Z.T @ (Y - self.Z @ ZtY)

    def residual(self, Y: Array) -> Array:
        """What the columns cannot explain of Y. A second pass removes what the first one left."""
        E = Y - self.Z @ (self.Z.T @ Y)
        return E - self.Z @ (self.Z.T @ E)

    def spans(self, columns: Array, eps: Array | float = EPS) -> np.ndarray:
        """Whether X reproduces each of the columns, but for its own rounding and theirs, `eps`."""
        given, F = self.data.problem, (self.M @ (self.Z.T @ columns))[self.data.first :]
        X = weigh(given.X, given.w)
        largest, size = np.maximum(X.max(axis=0), -X.min(axis=0)), abs(columns).max(axis=0)
        rounding = eps * size + given.eps * largest @ abs(F)
        allowed = 1e-9 * np.ptp(columns, axis=0) + 1e-13 * size + 4 * rounding
        return abs(self.residual(columns)).max(axis=0) <= allowed

    def precise_residual(self, F: Array) -> Array:
        """Y - XF for the data as they were given, with no digits lost to cancellation."""
        return self._precise(every=True).residual(self.data.problem.Y, F)

    def _factor_by_cholesky(self) -> None:
        gram = self.data.design.T @ self.data.design
        if factors := matrices.cholesky(gram):
            self.R, self.M, variances = factors
            eps = self._measure(np.sqrt(gram.diagonal()))
            noise = self._sizes * (matrices.SURELY_INDEPENDENT**-0.5 + 2 * eps)
            if noise.dot(noise * variances) < 1:
                self.inflation = float(gram.diagonal().dot(variances))

    def _factor_by_householder(self) -> None:
        R, first = triangular_factor(self.data.design), self.data.first
        eps = self._measure(np.asarray(np.hypot.reduce(R, initial=0)))
        # Columns that came in a coarse type are scaled down, so one threshold serves them all.
        tolerance = matrices.rank_tolerance(*self.data.X.shape)
        noise = np.maximum(tolerance, 2 * eps)
        scaled = R / np.where(self._sizes > 0, self._sizes, 1) * (tolerance / noise)
        s = np.linalg.svd(scaled[first:, first:], compute_uv=False)
        self._noise = noise * s.max(initial=1) * self._sizes
        if (rank := np.sum(s > tolerance * s.max(initial=1))) < self.data.X.shape[1]:
            pivots = _pivoted_qr(scaled[first:, first:], "r")[1]
            self.kept = np.append(self.kept[:first], first + np.sort(pivots[:rank]))
            R = triangular_factor(R[:, self.kept])
        self.R, self.M = R, np.zeros((len(self.lengths), len(self.kept)))
        self.M[self.kept] = np.linalg.inv(R)

    def _measure(self, lengths: Array) -> Array | float:
        """Note the columns' lengths, after and before centring, and return their precision."""
        self.lengths = self._sizes = lengths
        if self.data.first:
            self._sizes = np.hypot(lengths, np.concatenate([[0], self.data.x_mean]) * lengths[0])
        eps = self.data.problem.eps
        return np.append(0, eps) if self.data.first and isinstance(eps, np.ndarray) else eps

    def _orthonormalise(self) -> None:
        """XM is nearly orthonormal, so a second factorisation finishes the job."""
        design, problem = self.data.design, self.data.problem
        nearly = np.empty((len(design), self.rank)) if design is problem.X else design
        nearly = nearly[:, : self.rank]
        if self.inflation <= matrices.FAIRLY_CONDITIONED:
            for rows in row_blocks(*design.shape):
                nearly[rows] = self.Z[rows]
        else:
            for rows, _, terms in self._precise().products(self.M[self.kept].T, count=2):
                nearly[rows] = terms.sum(axis=0).T
            if problem.w is not None:
                nearly *= np.sqrt(problem.w)[:, None]
        R = np.linalg.cholesky(nearly.T @ nearly).T
        M = np.linalg.inv(R)
        self.Z, self.R, self.M = Product(nearly, M), R @ self.R, self.M @ M

    def _relate_columns(self) -> None:
        """Write every column as a mix of the kept ones, and note which of them take part."""
        problem, first, kept, sizes = self.data.problem, self.data.first, self.kept, self._sizes
        dropped = np.setdiff1d(range(len(sizes)), kept)
        others = problem.X[:, dropped - first]
        recipes: Array = np.zeros((self.rank, len(dropped)))
        if len(dropped) > 10 + self.rank and sizes[first:].max() < 1e3 * sizes[first:].min():
            # A wide X has too many recipes to refine. In like units, one correction is enough.
            design = problem.design()[:, kept]
            root = 1 if problem.w is None else np.sqrt(problem.w)[:, None]
            for _ in range(2):
                recipes += self._kept_M @ (self.Z.T @ (root * (others - design @ recipes)))
        else:
            recipes = self._settle(recipes, others)
        # A trace of round-off, on a column in tiny units, would wreck the minimum norm.
        recipes[abs(recipes) * sizes[kept, None] <= self._noise[dropped]] = 0
        self._mix = np.zeros((self.rank, len(sizes)))
        self._mix[:, kept], self._mix[:, dropped] = np.eye(self.rank), recipes

        # A column takes part if its term is a large one, or if no other column could supply it.
        blur = np.maximum(self._noise[dropped], self._noise[kept] @ abs(recipes) / 2) / 2
        terms = (abs(recipes) * self.lengths[kept, None])[first:]
        large = terms > np.maximum(4 * blur, terms.max(axis=0, initial=0) / 100)
        unique = abs(recipes) > blur * np.hypot.reduce(self._kept_M, 1, keepdims=True, initial=0)
        involved = kept[first:][(large | unique[first:]).any(axis=1)]
        self.dependent = (np.union1d(involved, dropped) - first).tolist()

    def _choose_shortest(self) -> None:
        """The shortest F lies in the span V of the mix's rows. The intercept does not count."""
        first = self.data.first
        slopes, sizes = np.s_[first:, first:], self._sizes[self.kept[first:]]
        # Householder's method survives units far apart if it meets the largest first.
        columns = self._mix[slopes].T * sizes
        order = np.argsort(-abs(columns).max(axis=1, initial=0), kind="stable")
        Q, T, pivots = _pivoted_qr(columns[order], "economic")
        self.V[slopes], back = Q[np.argsort(order)], np.argsort(pivots)
        self.R[:, first:] @= (T[:, back] / sizes).T
        self.share[slopes] @= np.linalg.inv(T).T[:, back] * sizes
        self.share[:first, first:] = -self._mix[:first, first:] @ self.share[slopes]
        self.M = self.share @ self._kept_M

    def _settle(self, F: Array, Y: Array) -> Array:
        return self._precise().settle(F, Y, self.data.problem.w, self._kept_M, self.inflation)

    def _precise(self, every: bool = False) -> Precise:
        """The kept columns, or every one, exactly as given: neither centred nor weighted."""
        problem, lengths = self.data.problem, self._sizes
        columns: Any = slice(None) if every or self.rank == len(lengths) else self.kept
        if problem.w is not None:
            lengths = np.full(len(lengths), len(problem.X) ** 0.5)
            lengths[self.data.first :] = np.hypot.reduce(problem.X, initial=0)
        slices = row_blocks(len(problem.X), len(lengths := lengths[columns]))
        return Precise(lambda rows: problem.design(rows)[:, columns], slices, lengths)


def _pivoted_qr(A: Array, mode: str) -> Any:
    from scipy.linalg import qr  # Slow to import, and seldom needed.

    with one_thread():
        return qr(A, mode=mode, pivoting=True)
