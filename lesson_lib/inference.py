"""Standard errors, intervals and tests, lessons 02 and 12."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from lesson_lib._arguments import check_problem, check_rows, check_size, check_weights, precision
from lesson_lib._method_strings import Estimator, resolve
from lesson_lib._problem import Array, Problem, weigh
from lesson_lib._solver.basis import Basis
from lesson_lib._solver.matrices import Product
from lesson_lib.cross_validation import ESTIMATORS
from lesson_lib.instrument_tests import Instruments, Significance
from lesson_lib.instruments import instrument_basis, inverse_of_ZtX, regrIV
from lesson_lib.least_squares import regrMLR, regrWLS
from lesson_lib.orthogonal import regrOLS
from lesson_lib.prediction import Inputs
from lesson_lib.residuals import Outputs, Residuals, is_round_off, length
from lesson_lib.ridge import regrRR, regrSurrogate
from lesson_lib.sandwich import Noise, check_noise
from lesson_lib.summary import Summary


def summarize(
    X: ArrayLike,
    y: ArrayLike,
    method: Estimator | str = regrMLR,
    *,
    robust: str | None = None,
    groups: ArrayLike | None = None,
    lags: int | None = None,
    level: float = 0.95,
    **options: Any,
) -> Summary:
    """Fit one output, and report how well the data determine each coefficient, by (4.13).

    The standard errors assume independent noise of one variance, unless one of `robust`, `groups`
    and `lags` is given. Each of those allows for unequal variances.

    Parameters
    ----------
    method : regrMLR, regrOLS, regrWLS, regrIV, regrRR or regrSurrogate, or its string form
        Each gets its own covariance. For ridge and surrogate, the noise is judged from the MLR
        fit, and the intervals ignore bias.
    robust : "HC1" or "HC3"
        For independent rows, (12c) and (12d). HC3 is the safer with few rows or high leverage.
    groups : a label for each row
        Clustered errors, (12e): the noise may be correlated among rows with the same label.
    lags : int
        Newey-West errors, (12i): the noise may be correlated among rows up to this far apart.
    level : float
        The confidence level of the intervals.
    **options
        Passed to `method`: `intercept`, `w`, `Z` or `q`.

    Examples
    --------
    >>> fit = summarize([0, 1, 2, 3], [1, 2, 2, 4], intercept=True)
    >>> fit.F.round(3), fit.se.round(3), round(fit.r2, 3)
    (array([0.9, 0.9]), array([0.495, 0.265]), 0.853)
    >>> summarize([0, 1, 2, 3], [1, 2, 2, 4], intercept=True, robust="HC3").se.round(3)
    array([0.386, 0.425])
    """
    method, options = resolve(method, options, ESTIMATORS)
    if method not in (regrMLR, regrOLS, regrWLS, regrIV, regrRR, regrSurrogate):
        raise ValueError(
            "method must be regrMLR, regrOLS, regrWLS, regrIV, regrRR or regrSurrogate. For the "
            "others there is no exact covariance: judge them with regrCrossVal or by simulation."
        )
    if not 0 < check_size("level", level) < 1:
        raise ValueError(f"level must lie between 0 and 1, such as 0.95, not {level}.")
    problem = _check_one_output(X, y, options.get("intercept", False))
    used = np.ones(len(problem.X), bool)
    if method is regrWLS:
        w = check_weights(options["w"], problem)
        used = w > 0
    noise = check_noise(problem, used, robust, groups, lags)
    if method is regrWLS:
        problem = problem.rows(used)._replace(w=w[used])
    basis, instruments = Basis(problem.centred()), None
    _residual_freedom(basis)

    # Every method is linear in y: F = GZᵀy for an orthonormal Z, so cov(F) = σ²GGᵀ, (4.13).
    Z = _detached(basis)
    if method is regrIV:
        F, instruments = _two_stages(basis, Z, options["Z"], noise)
        Z, G = instruments.second_stage()
        E = left = instruments.e[:, None]
    elif "q" in options:  # G holds the fits to the columns of Z, (9d).
        F, G = np.hsplit(method(X, np.hstack([problem.Y, Z[:]]), **options), [1])
        left = basis.precise_residual(F)
        E = basis.residual(left)  # MLR's, which the penalty has not inflated.
    else:
        (F, E), G = _least_squares(basis), basis.M  # MMᵀ = (XᵀX)⁻¹
        left = E
    if "q" not in options:
        problem.warn_if_dependent(basis.dependent)

    return Summary(
        method.__name__, problem.shaped(F), level,
        biased="q" in options and bool(np.any(options["q"])), undetermined=_undetermined(basis),
        _G=G, _residuals=Residuals(Z, E[:, 0], noise), _instruments=instruments,
        _inputs=Inputs.of(basis),
        _outputs=Outputs(problem.Y.copy(), problem.w, left, _fits_constant(basis)),
    )  # fmt: skip


def f_test(
    X_small: ArrayLike, X_large: ArrayLike, y: ArrayLike, *, intercept: bool = False
) -> Significance:
    """Test whether the larger of two nested models fits y better than chance would explain.

    Both are fitted by MLR. The statistic is the fall in SSE for each extra column, divided by the
    larger model's estimate of σ².

    Examples
    --------
    >>> result = f_test([1, 1, 1, 1], [[1, 0], [1, 1], [1, 2], [1, 3]], [1, 2, 2, 4])
    >>> round(result.statistic, 3), result.df, round(result.p_value, 3)
    (11.571, (1, 2), 0.077)
    """
    from scipy.special import fdtrc

    problem = _check_one_output(X_large, y, intercept)
    columns = check_rows("X_small", X_small, X_large, len(problem.X), X_name="X_large")
    check_rows("y", y, X_small, len(columns), X_name="X_small")
    small = Basis(problem._replace(X=columns, eps=precision(X_small)).centred())
    large = Basis(problem.centred())
    if not large.spans(columns, precision(X_small)).all() or small.rank >= large.rank:
        raise ValueError(
            "The models are not nested: X_large must reproduce every column of X_small, and add "
            "at least one independent column. Check the order of the arguments."
        )
    r, df = large.rank - small.rank, _residual_freedom(large)
    E_small = small.residual(problem.Y)
    E_large = large.residual(E_small)
    if is_round_off(E_large, problem.Y):
        raise ValueError("X_large fits y exactly, so there is no noise to test against.")
    # By Pythagoras, SSE_small - SSE_large is the squared length of E_small - E_large.
    statistic = (length(E_small - E_large) / length(E_large)) ** 2 * df / r  # (2h)
    return Significance(statistic, (r, df), float(fdtrc(r, df, statistic)))


def _check_one_output(X: ArrayLike, y: ArrayLike, intercept: bool) -> Problem:
    problem = check_problem(X, y, intercept)
    if problem.Y.shape[1] > 1:
        raise ValueError(f"y has {problem.Y.shape[1]} columns. Pass one output at a time.")
    return problem


def _least_squares(basis: Basis) -> tuple[Array, Array]:
    """F and the weighted residual."""
    Y, ZtY = basis.data.Y, basis.Z.T @ basis.data.Y
    F, E = basis.refine(basis.M @ ZtY), Y - basis.Z @ ZtY
    if length(E) < length(Y) / 10:  # The subtraction has cost digits.
        E = basis.residual(weigh(basis.precise_residual(F), basis.data.problem.w))
    return F, E


def _two_stages(basis: Basis, U: Product, Z: ArrayLike, noise: Noise) -> tuple[Array, Instruments]:
    data, problem = basis.data, basis.data.problem
    given = instrument_basis(problem, Z)
    G, _ = inverse_of_ZtX(given, basis)  # (6a), so that cov(F) = σ²GGᵀ.
    F = data.with_intercept((G @ given.coordinates(data.Y))[data.first :])
    instrumented = data.first + np.flatnonzero(~given.spans(problem.X, problem.eps))
    e = basis.precise_residual(F)[:, 0]
    return F, Instruments(U, _detached(given), G, e, noise, instrumented)


def _detached(basis: Basis) -> Product:
    """Z, safe from what the caller may later do to X."""
    left, right = basis.Z.left, basis.Z.right
    return Product(left.copy() if left is basis.data.problem.X else left, right)


def _fits_constant(basis: Basis) -> bool:
    if basis.data.first:
        return True
    ones = weigh(np.ones((len(basis.data.X), 1)), basis.data.problem.w)
    return length(basis.Z.T @ ones) > 0.999 * length(ones) and bool(basis.spans(ones)[0])


def _undetermined(basis: Basis) -> np.ndarray:
    """For each coefficient, whether the other columns can reproduce its own."""
    found = np.zeros(len(basis.M), bool)
    if basis.dependent:
        found[basis.data.first :][basis.dependent] = True
    if basis.data.first and basis.dependent:
        found[0] = Basis(basis.data.problem._replace(constant=None).centred()).rank == basis.rank
    return found


def _residual_freedom(basis: Basis) -> int:
    if len(basis.data.X) <= basis.rank:
        raise ValueError(
            f"{basis.rank} coefficients on {len(basis.data.X)} rows leave no residual degrees of "
            "freedom, so the noise cannot be estimated. Use more rows or fewer columns."
        )
    return len(basis.data.X) - basis.rank
