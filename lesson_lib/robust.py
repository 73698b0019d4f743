"""Huber's estimator, lesson 12: least squares, reweighted until wild rows have lost their pull."""

from __future__ import annotations

import numpy as np
from numpy.typing import ArrayLike

from lesson_lib._arguments import check_problem, check_size
from lesson_lib._problem import Array, warn
from lesson_lib._solver.basis import Basis
from lesson_lib.dynamics import ConvergenceWarning

NORMAL_MAD = 0.6744897501960817  # The median of |e| for standard normal e.
MOST_STEPS = 1000
STILL_MOVING = (
    f"regrHuber was still moving after {MOST_STEPS} steps, and gives the last of them. "
    "Try a larger c, or fewer inputs."
)


def regrHuber(X: ArrayLike, Y: ArrayLike, c: float = 1.345, *, intercept: bool = False) -> Array:
    """Huber's estimator: WLS with the weights w = min(1, cσ / |e|) of its own residuals, (12m).

    σ is median(|e|) / 0.6745, found anew at every step, and each output has its own. The default
    `c` costs 5% of MLR's efficiency under normal noise. It guards against wild values of Y, not
    of X. If F is still moving after 1000 steps, there is a `ConvergenceWarning`.

    Examples
    --------
    >>> regrHuber([1, 2, 3, 4, 5], [2, 4, 60, 8, 10]).round(9)
    array([2.])
    """
    problem = check_problem(X, Y, intercept)
    if (c := check_size("c", c)) == 0:
        raise ValueError("c = 0 would give every row a weight of 0. The usual value is 1.345.")
    basis = Basis(problem.centred())
    problem.warn_if_dependent(basis.dependent)
    Z = np.asfortranarray(basis.Z[:])  # Z = XM is orthonormal, so collinearity costs no digits.
    level = np.median(problem.Y, axis=0) * intercept  # A wild value would drag the mean along.
    A = Z.T @ (problem.Y - level)  # Start from MLR.
    for y, a in zip((problem.Y - level).T, A.T, strict=True):
        round_off = 1e-13 * np.median(abs(y[y != 0])) if y.any() else 1
        for _ in range(MOST_STEPS):
            e = y - Z @ a
            sigma = max(np.median(abs(e)) / NORMAL_MAD, round_off)  # Most rows may fit exactly.
            w = c * sigma / np.maximum(abs(e), c * sigma)  # (12m)
            step = np.linalg.solve(Z.T * w @ Z, Z.T @ (w * e))  # WLS, on what is left of y.
            a += step
            if (abs(step) <= 1e-10 * sigma + 1e-14 * abs(a).max(initial=0) + round_off).all():
                break
        else:
            warn(ConvergenceWarning(STILL_MOVING))
    F = basis.M @ A
    F[0] += level
    return problem.shaped(F)
