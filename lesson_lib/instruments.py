"""Instrumental variables, lesson 06."""

from __future__ import annotations

from itertools import compress

import numpy as np
from numpy.typing import ArrayLike

from lesson_lib._arguments import check_beside, check_problem, precision
from lesson_lib._problem import Array, Problem, warn
from lesson_lib._solver.basis import Basis
from lesson_lib._solver.matrices import NEGLIGIBLE
from lesson_lib.report import listing


class InstrumentWarning(UserWarning):
    """Several inputs are instrumented, some weakly. Often one was left out of Z by mistake."""


def regrIV(X: ArrayLike, Y: ArrayLike, Z: ArrayLike, *, intercept: bool = False) -> Array:
    """Instrumental variables: F = (ZᵀX)⁻¹ZᵀY, (4.25), or two-stage least squares if Z is wider.

    Z has a row for each row of X, and at least as many columns. Repeat in Z any column of X that
    is its own instrument, or there may be an `InstrumentWarning`. The intercept always is one.

    Examples
    --------
    >>> regrIV([1, 2, 4], [3, 4, 7], [1, 1, 0]).round(6)
    array([2.333333])
    """
    problem = check_problem(X, Y, intercept)
    inputs, instruments = Basis(problem.centred()), instrument_basis(problem, Z)
    # Only the span of the instruments matters. For an orthonormal Z, the two stages amount to
    # putting the pseudoinverse of ZᵀX in place of its inverse.
    inverse, cosines = inverse_of_ZtX(instruments, inputs)
    F = inverse @ instruments.coordinates(inputs.data.Y)  # (4.25)
    problem.warn_if_dependent(inputs.dependent)
    _warn_if_left_out(problem, instruments, cosines)
    return problem.shaped(inputs.data.with_intercept(F[inputs.data.first :]))


def instrument_basis(problem: Problem, Z: ArrayLike) -> Basis:
    return Basis(problem._replace(X=check_beside(problem, "Z", Z), eps=precision(Z)).centred())


def inverse_of_ZtX(instruments: Basis, inputs: Basis) -> tuple[Array, Array]:
    """The G for which F = GZᵀY, and the cosines of the angles between the spans of Z and X."""
    inverse, cosines = pseudoinverse(instruments.Z.inner(inputs.Z), NEGLIGIBLE)
    if (reached := np.sum(cosines > NEGLIGIBLE)) < inputs.rank:
        raise ValueError(
            f"The model is not identified: X has {inputs.rank} independent columns, but Z "
            f"is correlated with only {reached} directions among them. Repeat in Z every input "
            "that needs no instrument, and add an instrument for each of the others."
        )
    return inputs.M @ inverse, cosines


def pseudoinverse(ZtX: Array, least: float) -> tuple[Array, Array]:
    """That of a matrix or a stack, and its singular values. NaN unless they all exceed `least`."""
    U, s, Vt = np.linalg.svd(ZtX, full_matrices=False)
    return Vt.mT / np.where(s > least, s, np.nan)[..., None, :] @ U.mT, s


def _warn_if_left_out(problem: Problem, instruments: Basis, cosines: Array) -> None:
    """If Z lacks several columns of X, and Cragg and Donald's first-stage F is below 10."""
    r2, spare = cosines.min(initial=1) ** 2, instruments.rank - len(cosines)
    if r2 * (len(problem.X) - instruments.rank) >= 10 * (1 - r2) * (spare + 1):
        return
    lacking = list(compress(problem.names, ~instruments.spans(problem.X, problem.eps)))
    if len(lacking) > 1:
        warn(
            InstrumentWarning(
                f"Z does not hold columns {listing(lacking)} of X, and is too weak to stand in for "
                "them all, so F may be far off. Repeat in Z every input that needs no instrument. "
                "summarize shows the strength for each."
            )
        )
