"""Instrumental variables, lesson 06."""

from __future__ import annotations

import numpy as np
from numpy.typing import ArrayLike

from lesson_lib._arguments import check_beside, check_problem, precision
from lesson_lib._problem import Array, Problem, warn
from lesson_lib._solver.basis import Basis
from lesson_lib._solver.matrices import NEGLIGIBLE

LEFT_OUT = (
    "Z leaves out more than one column of X and is too weak to stand in for them all, so F may be "
    "far off. Repeat in Z every input that needs no instrument. summarize(X, Y, regrIV, Z=Z) shows "
    "the strength for each input."
)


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
    if _several_and_weak(cosines, len(problem.X), instruments.rank):
        warn(InstrumentWarning(LEFT_OUT))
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


def _several_and_weak(cosines: Array, k: int, z: int) -> bool:
    """Whether z instruments miss two directions of X, and Cragg and Donald's F is below 10."""
    if np.sum(cosines < 1 - 1e-9) < 2:
        return False
    r2, spare = cosines[-1] ** 2, z - len(cosines)
    return bool(r2 / (spare + 1) < 10 * (1 - r2) / (k - z))
