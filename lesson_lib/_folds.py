"""Visit the folds of a cross-validation. `fold` holds each row's fold, numbered from 0 up."""

from collections.abc import Callable, Iterator
from typing import Any

import numpy as np

from lesson_lib._problem import Array, Problem
from lesson_lib._solver.matrices import row_blocks, triangular_factor

# Closer than this to a leverage of 1, a shortcut would cost digits, so the fold is refitted.
LEAST_SLACK = 1e-3


def in_blocks(numbers: np.ndarray) -> bool:
    """Whether the rows' folds or groups follow one another down the table."""
    return bool((numbers[1:] >= numbers[:-1]).all())


def rows_of_folds(fold: np.ndarray) -> list[Any]:
    """Slices if the folds are blocks, which saves copying the rows."""
    order, ends = np.argsort(fold, kind="stable"), np.bincount(fold).cumsum().tolist()
    blocks = list(map(slice, [0, *ends], ends))
    return blocks if in_blocks(fold) else [order[block] for block in blocks]


def refit(
    fit: Callable[[np.ndarray], Array],
    problem: Problem,
    fold: np.ndarray,
    wanted: Any = slice(None),
) -> Iterator[tuple[np.ndarray, Array]]:
    """The plain loop: for each fold, which rows it holds out, and their prediction minus Y.

    `fit(rest)` gives F for the other rows, or a stack of F, which gives a stack of errors. Only
    the folds of the `wanted` rows are visited.
    """
    if not len(folds := np.unique(fold[wanted])):
        return
    from tqdm import tqdm

    for number in tqdm(folds, "Refitting", delay=2, leave=False):
        held = fold == number
        try:
            F = fit(~held)
        except ValueError as error:
            error.add_note(f"This happened in the fold that holds out row {held.argmax()}.")
            raise
        yield held, problem.design(held) @ F - problem.Y[held]


def side_by_side(
    fit: Callable[[Array], Array],
    table: Callable[[np.ndarray], Array],
    problem: Problem,
    fold: np.ndarray,
    leverage: Array,
    boost: float = 1,
) -> Iterator[tuple[np.ndarray, Array]]:
    """Rows and their held-out errors, from many folds at once. Folds that need a refit are skipped.

    `table(rows)` ends in the columns of X and Y. `fit` turns a stack of such tables into a stack
    of F, and must depend on their rows only through sums of products. The rows are weighted as in
    `problem`, and those before the held-out fold are multiplied by `boost`.
    """
    # A fold that holds out nearly all of some direction may be left with dependent columns.
    safe, order = np.bincount(fold, leverage) < 1 - LEAST_SLACK, np.argsort(fold, kind="stable")
    root = np.sqrt(np.ones(len(fold)) if problem.w is None else problem.w)[:, None]
    none, m = table(order[:0]), problem.Y.shape[1]
    width = none.shape[1]

    def blocks(rows: np.ndarray) -> list[np.ndarray]:
        return [rows[block] for block in row_blocks(len(rows), width)]

    def condense(factor: Array, rows: np.ndarray) -> Array:
        """Any number of rows can be replaced by their triangular factor."""
        for some in blocks(rows):
            factor = triangular_factor(np.vstack([factor, root[some] * table(some)]))
        return factor

    pending = [(order, none, none)]  # Rows, and stand-ins for all before and after them.
    while pending:
        rows, before, after = pending.pop()
        own = fold[rows]
        folds = np.arange(own[0], own[-1] + 1)
        if len(folds) > 1 and len(folds) * (len(rows) + 2 * width) * width > 2**16:
            # Halve the folds, and let each half see the other in condensed form.
            early, late = np.split(rows, [np.searchsorted(own, folds[len(folds) // 2])])
            pending.append((early, before, condense(after, late)))
            pending.append((late, condense(before, early), after))
        elif len(folds := folds[safe[folds]]):
            stack = np.tile(np.vstack([boost * before, after]), (len(folds), 1, 1))
            if own[0] < own[-1]:
                scale = boost * (own < folds[:, None]) + (own > folds[:, None])
                stack = np.hstack([stack, scale[..., None] * (root[rows] * table(rows))])
            F = fit(stack)
            for some in blocks(rows[safe[own]]):
                X, Y = np.hsplit(table(some)[:, -F.shape[1] - m :], [-m])
                yield some, (X[:, None] @ F[np.searchsorted(folds, fold[some])])[:, 0] - Y
