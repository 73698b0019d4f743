"""The lasso, lesson 14: a penalty on ‖F‖₁, which sets coefficients to exactly zero."""

from __future__ import annotations

import warnings
from contextlib import nullcontext
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np
from numpy.typing import ArrayLike

from lesson_lib._arguments import check_problem, check_size, check_table, with_precision
from lesson_lib._folds import refit
from lesson_lib._problem import EPS, Array, Problem, RankWarning, warn
from lesson_lib._solver.matrices import exceeds, rank_tolerance, triangular_factor
from lesson_lib._solver.threads import one_thread
from lesson_lib.dynamics import ConvergenceWarning
from lesson_lib.least_squares import regrMLR

STEPS_PER_INPUT = 200
LEAST_SIZE = 5e-4  # Of a singular value of columns of length 1. XᵀX then keeps 9 digits.


def regrLasso(X: ArrayLike, Y: ArrayLike, q: ArrayLike, *, intercept: bool = False) -> Array:
    """The lasso: for each output y, the F that minimises ‖y − XF‖² + q‖F‖₁, (14j).

    `q` is not multiplied by k, and the columns of X are not rescaled. From q = 2 max|Xᵀy| up F is
    zero, and q = 0 is `regrMLR`. A list gives a stack, in which `F[i]` has the penalty `q[i]`.
    Of columns that are copies, one takes the whole coefficient.

    Examples
    --------
    >>> regrLasso([[1, 0], [0, 1]], [3, 0.5], 2)
    array([2., 0.])
    """
    problem = check_problem(X, Y, intercept)
    # There is no formula. F is followed as the penalty falls to q, so that (14l) always holds:
    # Xᵀe = q/2 sign(F) where F is not 0, and |Xᵀe| ≤ q/2 where it is. See `_follow_path`.
    F = lasso_fits(problem, _check_penalties("q", q))
    return problem.shaped(F if np.ndim(q) else F[0])


@dataclass(frozen=True, eq=False)
class LassoPath:
    """Lasso fits along a list of penalties. The first axis of each array runs along `qs`."""

    qs: Array
    F: Array
    df: np.ndarray  # For each output, how many coefficients are not zero. An intercept counts.
    _problem: Problem = field(repr=False)

    @cached_property
    def loo_mse(self) -> Array:
        """Mean squared leave-one-out error, over all rows and outputs. It costs k more paths."""
        problem, rows = self._problem, np.arange(len(self._problem.X))
        if len(rows) < 2:
            raise ValueError("X has one row, and leaving one out needs at least two.")
        with warnings.catch_warnings(action="ignore", category=RankWarning):
            held_out = refit(lambda rest: lasso_fits(problem.rows(rest), self.qs), problem, rows)
            return np.mean([(E**2).mean(axis=(1, 2)) for _, E in held_out], axis=0)

    @property
    def best_q(self) -> float:
        """The penalty with the least `loo_mse`."""
        return float(self.qs[self.loo_mse.argmin()])


def lasso_path(X: ArrayLike, Y: ArrayLike, qs: ArrayLike, *, intercept: bool = False) -> LassoPath:
    """The lasso for every penalty in `qs`, at the cost of the smallest alone.

    Returns
    -------
    LassoPath
        `F[i]` is `regrLasso(X, Y, qs[i])`, and `df[i]` counts its coefficients that are not zero.
        `loo_mse` and `best_q` are as in `ridge_path`, but take k refits when first asked for.

    Examples
    --------
    >>> lasso_path([[1, 0], [0, 1]], [3, 1], [1, 4, 8]).df
    array([2, 1, 0])
    """
    problem, penalties = check_problem(X, Y, intercept), _check_penalties("qs", qs)
    F = lasso_fits(problem, penalties)
    df: np.ndarray = np.count_nonzero(F[:, int(intercept) :], axis=1) + intercept
    kept = problem._replace(X=problem.X.copy(), Y=problem.Y.copy())  # The caller may reuse theirs.
    return LassoPath(penalties, problem.shaped(F), problem.shaped(df), kept)


def lasso_fits(problem: Problem, qs: Array) -> Array:
    """F, intercept included, for each penalty: a stack that runs along them."""
    if (F := _through_XtX(problem, qs)) is None:
        data, (k, n) = problem.centred(), problem.X.shape
        X, Y = data.X, data.Y
        if k > n:  # Rotating the rows into n of them changes no Xᵀe.
            X, Y = np.hsplit(triangular_factor(X, Y)[:n], [n])
        sizes = np.hypot(np.sqrt(np.vecdot(X.T, X.T)), k**0.5 * data.x_mean)
        noise = np.maximum(4 * rank_tolerance(k, n), 2 * problem.eps) * sizes
        F = data.with_intercept(_slopes(X, Y, qs, noise))
    if not qs.all():
        given = with_precision(problem.X, problem.eps)
        F[qs == 0] = regrMLR(given, problem.Y, intercept=problem.constant is not None)
    return F


def _through_XtX(problem: Problem, qs: Array) -> Array | None:
    """A quicker way to n rows from many. None unless the columns in use are far from dependent."""
    X, Y, (k, n), first = problem.X, problem.Y, problem.X.shape, problem.constant is not None
    if k < max(10 * n, 300) or np.max(problem.eps) > EPS:
        return None
    with one_thread() if n <= 64 else nullcontext():  # Threads share out so few columns badly.
        x_mean, y_mean = first * (np.ones(k) @ X) / k, first * Y.mean(axis=0)
        XtX, Y = X.T @ X, Y - y_mean
        XtY, YtY = X.T @ Y - np.outer(x_mean, Y.sum(axis=0)), Y.T @ Y
    sizes = np.sqrt(np.concatenate([XtX.diagonal(), YtY.diagonal()]))
    if not 1e-100 < sizes.min() <= sizes.max() < 1e100:
        return None
    sums = np.block([[XtX - k * np.outer(x_mean, x_mean), XtY], [XtY.T, YtY]])
    values, V = np.linalg.eigh(sums := sums / np.outer(sizes, sizes))
    root = np.sqrt(abs(values))[:, None] * V.T  # Times `sizes`, these rows have the same sums.
    F = _slopes(root[:, :n] * sizes[:n], root[:, n:] * sizes[n:], qs, 1e-9 * sizes)
    if values[0] < LEAST_SIZE**2:
        used = np.vstack([*F.transpose(2, 0, 1), np.zeros(n)]) != 0
        largest = used[:-1][(used[:-1] > used[1:]).any(axis=1)]  # The rest are subsets of these.
        if not all(exceeds(sums[np.ix_(each, each)], LEAST_SIZE**2) for each in largest):
            return None
    return np.concatenate([(y_mean - x_mean @ F)[:, None], F], axis=1) if first else F


def _slopes(X: Array, Y: Array, qs: Array, noise: Array) -> Array:
    order, F = np.argsort(-qs)[: np.count_nonzero(qs)], np.zeros((len(qs), X.shape[1], Y.shape[1]))
    for j, y in enumerate(Y.T):
        F[order, :, j] = _follow_path(X, y, qs[order] / 2, noise)
    return F


def _follow_path(X: Array, y: Array, bounds: Array, noise: Array) -> Array:
    """F for each of the falling bounds λ = q/2, by the homotopy of Osborne, Presnell and Turlach.

    By (14l), Xᵀe = λ sign(F) for the active columns, and |Xᵀe| ≤ λ for those with F = 0.
    So F is a straight line in λ until a column reaches the bound or a coefficient reaches zero.
    """
    from scipy.linalg import qr_delete
    from scipy.linalg.blas import dnrm2, dtrsv

    (k, n), done, p, X = X.shape, 0, 0, np.asfortranarray(X)
    F, signs, barred = np.zeros((len(bounds), n)), np.zeros(n), np.zeros(n, dtype=bool)
    order, most = np.zeros(n, dtype=int), min(k, n)
    basis, factor = np.zeros((k, most), order="F"), np.zeros((most, most), order="F")
    floor, fit = 8 * EPS * dnrm2(y), np.zeros(0)
    pull = shrink = fit
    for _ in range(STEPS_PER_INPUT * most + n):
        active, Q, R = order[:p], basis[:, :p], factor[:p, :p].copy("F")  # X[:, active] = QR
        Qty, sign = y @ Q, signs[active]
        if p:
            pull = dtrsv(R, sign, trans=1)
            fit, shrink = dtrsv(R, Qty), dtrsv(R, pull)  # F = fit - λ shrink
        e = y - Q @ Qty
        e -= Q @ (e @ Q)
        a, b = e @ X * (dnrm2(e) > floor), Q @ pull @ X  # Xᵀe = a + λb

        # The λ at which each column would enter or leave. The largest comes first.
        turns = abs(a) / np.maximum(1 - np.sign(a) * b, EPS)
        turns[barred] = 0
        turns[active] = np.maximum(-sign * fit, 0) / np.maximum(-sign * shrink, 1e-300)
        j = turns.argmax()
        if not signs[j] and turns[j]:
            along = X[:, j] @ Q
            new = X[:, j] - Q @ along
            new -= Q @ (new @ Q)
            if (length := dnrm2(new)) <= noise[j]:
                barred[j] = True  # The active columns can stand in for it.
                continue
        if (reached := int(np.count_nonzero(bounds >= turns[j]))) > done:
            line = fit - bounds[done:reached, None] * shrink
            F[done:reached, active], done = np.where(line * sign > 0, line, 0), reached
        if done == len(bounds):
            return F
        if signs[j]:
            place, p = (active == j).argmax(), p - 1
            Q, R = qr_delete(Q, R, place, 1, "col", overwrite_qr=True, check_finite=False)
            basis[:, :p], factor[:p, :p], order[place:p] = Q[:, :p], R[:p], active[place + 1 :]
            signs[j], barred[:] = 0, False
        else:
            basis[:, p], factor[:p, p], factor[p, p] = new / length, along, length
            order[p], signs[j], p = j, np.sign(a[j]), p + 1
    warn(
        ConvergenceWarning(
            f"The lasso's path did not reach q = {2 * bounds[done]:g}, so F is NaN from there "
            "down. Use a larger q, or drop columns that are nearly copies."
        )
    )
    F[done:] = np.nan
    return F


def _check_penalties(name: str, value: ArrayLike) -> Array:
    if np.ndim(value) > 1:
        raise ValueError(f"{name} must be a number or a list of them, not a matrix.")
    qs = check_table(name, value).ravel() if np.ndim(value) else np.array([check_size(name, value)])
    check_size(name, qs.min())
    return qs.copy()
