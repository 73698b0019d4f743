"""Held-out errors of PCR and PLS for every N at once, with many folds side by side.

Both methods see the training rows only through XᵀX and XᵀY, and predict the same however the
inputs are turned. Where a shortcut would cost digits, NaN asks for a refit.
"""

from collections.abc import Iterator
from typing import Any

import numpy as np

from lesson_lib._folds import rows_of_folds
from lesson_lib._problem import Array, Problem
from lesson_lib._solver.matrices import rank_tolerance, triangular_factor
from lesson_lib._solver.principal import principal_directions
from lesson_lib.components import check_components, pls_directions

MOST_INFLATION = 1e6  # Of a score's round-off in XᵀX. This leaves it 10 digits.
LEAST_SCORE = 1e-7  # As a share of X's size. Round-off grows by its inverse.
BATCH = 2**19  # The numbers in a stack of folds: enough to repay NumPy's overhead.
# Some folds' rows, then for each the X to predict from, the rest's means of [X Y], R and TᵀY.
Fits = Iterator[tuple[list[Any], Array, Array, Array, Array]]


def component_errors(problem: Problem, fold: np.ndarray, N: Any, pls: bool) -> Array:
    """The errors, shaped like Y, or a stack of them if N is a list."""
    (k, n), m, centre = problem.X.shape, problem.Y.shape[1], problem.constant is not None
    limit = min(k - np.bincount(fold).max() - centre, n)
    counts = check_components(N, limit, "the most that the rank of X can be in every fold")
    size, Y = np.linalg.norm(problem.X), problem.Y - centre * problem.Y.mean(axis=0)
    if not 1e-60 < size < 1e60:  # Products of products would leave the range of floats.
        return np.full((*counts.shape, k, m), np.nan)
    noise = 100 * size * max(rank_tolerance(k, n), np.max(problem.eps))
    X, most = problem.X, int(counts.max())
    if pls and k < 3 * n:
        fits = _pls_by_rows(X, Y, fold, most, centre)
    else:
        fits = _by_sums_of_products(X, Y, fold, most, centre, pls)
    E, kept = np.empty((counts.size, m, k)), np.arange(most) < counts.reshape(-1, 1, 1)
    for held, X, means, R, TtY in fits:
        lengths = np.sqrt(np.vecdot(R, R))  # A long direction has a small score.
        R[((lengths == 0) | (lengths * noise > 1)).any(axis=1)] = np.nan  # It may pass the rank.
        for rows, mean, directions, slopes in zip(held, means, R, TtY, strict=True):
            T = directions @ X[rows].T
            T -= directions @ mean[:-m, None]
            fit = (kept * slopes.T).reshape(-1, most) @ T
            E[..., rows] = fit.reshape(counts.size, m, -1) - (Y[rows] - mean[-m:]).T
    return E.reshape(*counts.shape, m, k).mT


def _pls_by_rows(X: Array, Y: Array, fold: np.ndarray, most: int, centre: bool) -> Fits:
    """With few rows to a column, it is quicker to multiply by X and Xᵀ than to form XᵀX."""
    X, held = X - centre * X.mean(axis=0), rows_of_folds(fold)
    size, count = np.linalg.norm(X), max(16, BATCH // (most * X.shape[1]))
    for start in range(0, len(held), count):
        rest = 1.0 * (fold != np.arange(len(held))[start : start + count, None])
        share = centre * rest / rest.sum(axis=1, keepdims=True)

        def times_Xt(T: Array, rest: Array = rest, share: Array = share) -> Array:
            for _ in range(2):  # A wild held-out row moves the means far, and would leave a trace.
                T = T - np.vecdot(share, T)[:, None]
            return rest * T @ X

        YtX = np.stack([times_Xt(y) for y in Y.T], axis=1)
        R, TtY = pls_directions(lambda r: times_Xt(r @ X.T), YtX, most)
        R[np.vecdot(R, R).max(axis=1) * (LEAST_SCORE * size) ** 2 > 1] = np.nan
        yield held[start : start + count], X, np.hstack([share @ X, share @ Y]), R, TtY


def _by_sums_of_products(
    X: Array, Y: Array, fold: np.ndarray, most: int, centre: bool, pls: bool
) -> Fits:
    """The training rows' sums of products are those of all the rows, less the held-out ones'."""
    if len(X) < X.shape[1]:  # Turned so, k inputs hold all that there is.
        X = triangular_factor((X - centre * X.mean(axis=0)).T).T
    n, held, beside = X.shape[1], rows_of_folds(fold), np.column_stack([Y, np.ones(len(Y))])
    count = max(1, max(BATCH, X.size) // n**2)

    def sums(X: Array, parts: list[Any]) -> Array:
        """For each part of the rows, AᵀA where A = [X Y 1]."""
        S = np.empty((len(parts), n + beside.shape[1], n + beside.shape[1]))
        for each, rows in zip(S, parts, strict=True):
            A, B = X[rows], beside[rows]
            each[:n, :n], each[n:, :n], each[n:, n:] = A.T @ A, B.T @ A, B.T @ B
        S[:, :n, n:] = S[:, n:, :n].mT
        return S

    def fit(S: Array, total: Array, margin: float = 1) -> tuple[Array, Array, Array]:
        means = centre * S[:, -1, :-1] / S[:, -1, -1:]
        S[:, :-1, :n] -= means[:, :, None] * S[:, -1:, :n]
        XtX, YtX, squares = S[:, :n, :n], S[:, n:-1, :n], total.diagonal()[:n]
        if pls:
            R, TtY = pls_directions(lambda r: (r[:, None] @ XtX)[:, 0], YtX, most)
        else:
            R = principal_directions(XtX, most)
            TtY = R @ YtX.mT
        blur = squares / MOST_INFLATION + squares.sum() * LEAST_SCORE**2
        R[margin * (R**2 @ blur).max(axis=1) > 1] = np.nan
        return means, R, TtY

    parts = held if len(held) <= count else [slice(None)]
    total = (S := sums(X, parts)).sum(axis=0)
    trial = fit(total - (S[:1] if parts is held else sums(X, held[:1])), total, margin=2)
    if again := np.isnan(trial[1]).any():
        # Along the principal directions, each sum's round-off is in proportion to its own size.
        X = X - centre * X.mean(axis=0)
        X = X @ np.linalg.eigh(X.T @ X)[1][:, ::-1].copy()
        total = (S := sums(X, parts)).sum(axis=0)
    else:
        yield held[:1], X, *trial
    for start in range(0 if again else 1, len(held), count):
        some = held[start : start + count]
        S = S[start:] if parts is held else sums(X, some)
        yield some, X, *fit(np.subtract(total, S, out=S), total)
