"""Cross-validation, lesson 03: predict each row from a model that has not seen it."""

from __future__ import annotations

import warnings
from functools import partial
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from lesson_lib._arguments import (
    check_beside,
    check_count,
    check_groups,
    check_problem,
    check_size,
    check_table,
    check_weights,
    precision,
    with_precision,
)
from lesson_lib._component_folds import component_errors
from lesson_lib._folds import refit, side_by_side
from lesson_lib._hat import held_out_errors
from lesson_lib._method_strings import Estimator, resolve
from lesson_lib._problem import Array, Problem, RankWarning
from lesson_lib._solver.basis import Basis
from lesson_lib._solver.matrices import FAIRLY_CONDITIONED
from lesson_lib.components import regrPCR, regrPLS
from lesson_lib.instruments import InstrumentWarning, instrument_basis, pseudoinverse, regrIV
from lesson_lib.least_squares import regrMLR, regrWLS
from lesson_lib.orthogonal import regrOLS, sweep
from lesson_lib.recursive import fading_weights, regrRLS
from lesson_lib.ridge import regrRR, regrSurrogate
from lesson_lib.robust import regrHuber
from lesson_lib.sparse import regrLasso
from lesson_lib.total import normals, regrTLS

ESTIMATORS: list[Estimator] = [
    regrMLR, regrWLS, regrRLS, regrTLS, regrIV, regrOLS, regrRR, regrSurrogate,
    regrHuber, regrPCR, regrPLS, regrLasso,
]  # fmt: skip


def regrCrossVal(
    X: ArrayLike,
    Y: ArrayLike,
    method: Estimator | str,
    seqs: int | None = None,
    *,
    groups: ArrayLike | None = None,
    **options: Any,
) -> Array:
    """Held-out errors E, shaped like Y: each row's **prediction minus Y**.

    Parameters
    ----------
    method : function or string
        Any function `(X, Y, **options) -> F`, or a call such as 'regrRR(X,Y,0.001)'. A string is
        parsed, never run.
    seqs : int, from 2 to k
        Hold out unshuffled blocks of ceil(k / seqs) adjacent rows. By default, one row at a time.
    groups : a label for each row
        Rows with the same label are held out together. `seqs` then counts groups in place of
        rows, in the order in which they first appear.
    **options
        Passed to `method`. A `w` or `Z` with an entry for each row is split with the rows. What
        `functools.partial` binds to a method of your own never is. With `intercept=True`, F's
        first row is the intercept, which every fold fits anew. A list of `N` for PCR or PLS, or
        of `q` for the lasso, gives a stack in which `E[i]` belongs to entry i.

    Examples
    --------
    >>> regrCrossVal([1, 1, 1], [0, 3, 6], "regrMLR(X,Y)").round(12) + 0
    array([ 4.5,  0. , -4.5])
    >>> regrCrossVal([1, 1, 1], [0, 3, 6], regrMLR, groups=["a", "a", "b"]).round(12)
    array([ 6. ,  3. , -4.5])
    """
    method, options = resolve(method, options, ESTIMATORS)
    bound = method.keywords if isinstance(method, partial) else {}
    problem = check_problem(X, Y, (bound | options).get("intercept", False))
    fold = _number_folds(problem, seqs, groups)
    by_row = _options_by_row(problem, method, options)

    # Shortcuts first. They leave NaN wherever only a plain refit will do.
    stack = np.shape(options["q"])[:1] if method is regrLasso else ()
    E, dependent = np.full(stack + problem.Y.shape, np.nan), set[int]()
    if method is regrMLR or (method is regrRR and np.ndim(options["q"]) == 0):
        q = check_size("q", options.get("q", 0))
        E, dependent = held_out_errors(problem.centred(), fold, q)
    elif method in (regrPCR, regrPLS):
        E = component_errors(problem, fold, options["N"], method is regrPLS)
    elif method in (regrOLS, regrTLS, regrIV, regrWLS, regrRLS):
        _fit_side_by_side(problem, method, options, fold, E)
    if np.isnan(E.sum()):
        dependent |= _refit_gaps(problem, method, options, by_row, fold, E)
    problem.warn_if_dependent(sorted(dependent))
    return problem.shaped(E)


def _refit_gaps(
    problem: Problem,
    method: Estimator,
    options: dict[str, Any],
    by_row: dict[str, Array],
    fold: np.ndarray,
    E: Array,
) -> set[int]:
    """Fill in E by calling the method, and return the columns that were dependent in any fold."""
    ours = method in ESTIMATORS

    def fit(rest: np.ndarray) -> Array:
        X, split = problem.X[rest], {name: value[rest] for name, value in by_row.items()}
        if ours:
            X = with_precision(X, problem.eps)
            split = {name: with_precision(split[name], precision(options[name])) for name in split}
        F = method(X, problem.shaped(problem.Y[rest]), **(options | split))
        return F.reshape(*E.shape[:-2], -1, E.shape[-1]) if ours else _check_estimate(F, problem)

    with warnings.catch_warnings(record=True, action="always", category=RankWarning) as caught:
        if ours:  # The shortcut gives no such warning either. E itself shows the harm.
            warnings.simplefilter("ignore", InstrumentWarning)
        gaps = np.isnan(E).any(axis=-1).reshape(-1, len(fold)).any(axis=0)
        for held, errors in refit(fit, problem, fold, gaps):
            E[..., held, :] = errors
    dependent: set[int] = set()
    repeated: set[str] = set()
    for each in caught:
        if ours and isinstance(each.message, RankWarning):
            dependent.update(each.message.columns)
        elif str(each.message) not in repeated:  # Another method's columns need not be X's.
            repeated.add(str(each.message))
            warnings.warn_explicit(each.message, each.category, each.filename, each.lineno)
    return dependent


def _fit_side_by_side(
    problem: Problem, method: Estimator, options: dict[str, Any], fold: np.ndarray, E: Array
) -> None:
    """Fill in E by running the method's own algorithm on many folds at once."""
    weighted, boost = problem, 1.0
    if method is regrWLS:
        weighted = problem._replace(w=check_weights(options["w"], problem))
    elif method is regrRLS:
        forgetting = options.get("forgetting", 1)
        weighted = problem._replace(w=fading_weights(problem, forgetting))
        boost = forgetting**-0.5  # The rows before a held-out row are one step younger.
        if forgetting < 1 and fold.max() + 1 < len(fold):
            return
    basis = Basis(weighted.centred(), rough=method is not regrIV)
    if basis.dependent or (weighted.w is not None and basis.inflation > FAIRLY_CONDITIONED):
        return
    n, first, leverage, z = basis.rank, basis.data.first, basis.Z.squares(), 0
    if method is regrIV:
        instruments = instrument_basis(problem, options["Z"])
        if (z := instruments.rank) < n:
            return
        parts: list[Any] = [instruments.Z, basis.Z, basis.data.Y]
        leverage = np.maximum(leverage, instruments.Z.squares())
    else:
        del basis  # Its memory is needed.
        data = problem.centred()
        parts = [data.design, data.Y]

    def fit(stack: Array) -> Array:
        if method not in (regrTLS, regrIV):
            return -sweep([stack], n)[1][..., n:]
        R = np.asarray(np.linalg.qr(stack, mode="r"))
        if method is regrIV:  # R's first rows hold the coordinates along the instruments.
            return pseudoinverse(R[:, :z, z : z + n], 1e-6)[0] @ R[:, :z, z + n :]
        v = normals(R[:, first:, first:], n - first)
        F = -v[:, :-1] / v[:, -1:]  # (5e)
        intercept = R[:, :first, n:] - R[:, :first, first:n] @ F  # R's first row holds the means.
        return np.concatenate([intercept / R[:, :1, :1], F], axis=1)

    def table(rows: np.ndarray) -> Array:
        return np.hstack([part[rows] for part in parts])

    for rows, errors in side_by_side(fit, table, weighted, fold, leverage, boost):
        E[rows] = errors


def _number_folds(problem: Problem, seqs: int | None, groups: Any) -> np.ndarray:
    """For each row the number of its fold, from 0 up."""
    place, unit = np.arange(len(problem.X)), "row"
    if groups is not None:
        place, unit = check_groups(groups, problem), "group"
    if (count := int(place.max()) + 1) < 2:
        raise ValueError(f"X has one {unit}, and cross-validation needs at least two.")
    if seqs is None:
        return place
    return place // -(-count // check_count("seqs", seqs, 2, count, f"the number of {unit}s"))


def _options_by_row(problem: Problem, method: Estimator, options: dict[str, Any]) -> dict[str, Any]:
    """The options that must lose the same rows as X does."""
    by_row = {}
    for name in options.keys() & {"w", "Z"}:
        shape = np.shape(options[name])
        if method in ESTIMATORS or shape[:1] == (len(problem.X),):
            by_row[name] = check_beside(problem, name, options[name]).reshape(shape)
    return by_row


def _check_estimate(F: Any, problem: Problem) -> Array:
    shape = (problem.X.shape[1] + (problem.constant is not None), problem.Y.shape[1])
    try:
        table = check_table("F", [F] if np.isscalar(F) else F)
    except (ValueError, TypeError):
        raise ValueError(f"method must return F as finite real numbers, not {F!r:.80}.") from None
    if table.shape != shape:
        raise ValueError(
            f"method must return F with {shape[0]} rows and a column for each output, not of shape "
            f"{np.shape(F)}. If F's first row is an intercept, pass intercept=True."
        )
    return table
