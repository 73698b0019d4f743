"""Models that predict a signal from its own past (AR) and from past inputs (ARX)."""

from __future__ import annotations

import warnings
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from lesson_lib._arguments import (
    check_column,
    check_count,
    check_rows,
    check_table,
    precision,
    with_precision,
)
from lesson_lib._problem import EPS, Array, warn
from lesson_lib.instruments import InstrumentWarning, regrIV
from lesson_lib.least_squares import regrMLR

# The iteration has settled when a step moves the fit by less than this share of y's spread.
SETTLED = 1e-8


class ConvergenceWarning(UserWarning):
    """An iteration was still moving when it ran out of steps."""


class IteratedIV(NamedTuple):
    F: Array  # The last estimate.
    path: Array  # Every estimate, one to a row, starting with that of MLR.
    converged: bool
    stabilised: int  # How many estimates were unstable, and had to be mended before simulation.


def lagged(x: ArrayLike, lags: ArrayLike, *, start: int | None = None) -> Array:
    """Delayed copies of a signal: the row for time t holds x[t - lag] for each of `lags`.

    The rows run from t = `start` to the end, so they line up with `x[start:]`. By default `start`
    is the largest lag. If x has several columns, all the lags of the first come first.

    Examples
    --------
    >>> lagged([10, 11, 12, 13, 14], [1, 2])
    array([[11., 10.],
           [12., 11.],
           [13., 12.]])
    """
    signals = check_table("x", x)
    k, why = len(signals), "one less than the length of x"
    if np.ndim(lags) != 1 or not np.size(lags):
        raise ValueError(f"lags must list the delays, as in [1, 2] or range(1, 3), not {lags!r}.")
    delays = [check_count("Each lag", lag, 0, k - 1, why) for lag in np.ravel(lags).tolist()]
    first = check_count("start", max(delays) if start is None else start, max(delays), k - 1, why)
    return np.column_stack([signal[first - d : k - d] for signal in signals.T for d in delays])


def simulate_ar(F: ArrayLike, drive: ArrayLike) -> Array:
    """Run y[t] = F[0] y[t-1] + ... + F[n-1] y[t-n] + drive[t] from rest, for each column of drive.

    Examples
    --------
    >>> simulate_ar([0.5], [8, 0, 0, 1])
    array([8., 4., 2., 2.])
    """
    from scipy.linalg.lapack import dtbtrs

    coefficients, pushes = check_column("F", F), check_table("drive", drive)
    # The recursion is forward substitution in a triangular system with n + 1 constant diagonals.
    diagonals = np.tile(np.append(1, -coefficients), (len(pushes), 1)).T
    y: Array = dtbtrs(diagonals, pushes, uplo="L")[0]
    if not np.isfinite(y).all():
        raise ValueError("The simulation overflows because F is unstable. Check F's signs.")
    return y.reshape(np.shape(drive))


def iterated_iv(
    y: ArrayLike,
    order: int,
    u: ArrayLike | None = None,
    *,
    instruments: str | None = None,
    intercept: bool = False,
    steps: int = 50,
) -> IteratedIV:
    """Fit an AR or ARX model to a noisy y: start from MLR, then alternate instruments and (4.25).

    F holds the intercept if there is one, the coefficients of y[t-1] to y[t-order], and then those
    of each column of u at the same lags. The first few samples serve only as the past.

    Parameters
    ----------
    u : k values, or a table of k rows
        Inputs that are known exactly. They are their own instruments.
    instruments : "simulated", "delayed" or "predicted"
        What stands in for the past outputs.

        - "simulated", the default with u: the current model's response to u alone. It is consistent
          if u is independent of the noise, so not under feedback. An unstable model is simulated
          with its poles reflected into the unit circle. F itself is never altered.
        - "delayed", the default without u: the samples at lags order + 1 to 3·order. It is
          consistent if the noise is white. Every model's forecasts from those samples lie in their
          span, so there is nothing to refine after the first step.
        - "predicted": the model's one-step predictions, as Lesson 4 suggests. Above order 1 they
          contain the measurement noise, and the result is **not consistent**.
    steps : int
        The most refinements to make. If F is still moving then, there is a `ConvergenceWarning`.

    Examples
    --------
    >>> u, noise = np.random.default_rng(0).normal(size=(2, 20_000))
    >>> y = simulate_ar([0.8], np.append(0, 2 * u[:-1])) + 3 * noise
    >>> fit = iterated_iv(y, 1, u)
    >>> fit.path[0].round(1), fit.F.round(1), fit.converged
    (array([0.4, 2. ]), array([0.8, 2. ]), True)
    """
    output = check_column("y", y)
    k = len(output)
    inputs = np.empty((k, 0)) if u is None else check_rows("u", u, y, k, X_name="y")
    kind = _check_kind(instruments, u is not None)
    n, steps = check_count("order", order, 1), check_count("steps", steps, 1)
    signals = np.column_stack([output, inputs])
    start = 3 * n if kind == "delayed" else 2 * n
    # With no more rows than instruments, the first stage would return X, and IV would be MLR.
    width = (2 * n * signals.shape[1] if kind == "delayed" else n) + n * inputs.shape[1]
    if k <= (needed := start + width + 1):
        raise ValueError(f"Order {n} needs more than {needed} samples, but y has {k}.")
    past = lagged(signals, range(1, n + 1))
    X, target = past[start - n :], output[start:]
    eps = np.repeat(np.append(precision(y), np.broadcast_to(precision(u), inputs.shape[1])), n)
    typed = with_precision(X, eps)
    path, stabilised, converged = [regrMLR(typed, target, intercept=intercept)], 0, False

    while len(path) <= steps and not converged:
        F = path[-1][int(intercept) :]
        if kind == "delayed":
            Z = lagged(signals, range(n + 1, start + 1))
        elif kind == "predicted":
            Z = lagged(past @ F, range(1, n + 1))
        else:
            stable = _stabilise(F[:n])
            stabilised += not np.array_equal(stable, F[:n])
            drive = past[:, n:] @ F[n:]
            if intercept:  # It carries the mean, which would only add a transient.
                drive -= drive.mean()
            Z = lagged(simulate_ar(stable, drive), range(1, n + 1))
        Z_eps = np.repeat(eps[::n], 2 * n) if kind == "delayed" else np.full(n, EPS)
        Z = with_precision(np.hstack([Z, X[:, n:]]), np.append(Z_eps, eps[n:]))
        path.append(_refit(typed, target, Z, intercept))
        movement = (X @ (path[-1][int(intercept) :] - F)).std()
        converged = kind == "delayed" or bool(movement <= SETTLED * target.std())

    if not converged:
        warn(
            ConvergenceWarning(
                f"iterated_iv has not converged in {steps} steps, so do not rely on F. Look at its "
                "path, and try more data, a lower order or more steps."
            )
        )
    return IteratedIV(path[-1], np.array(path), converged, stabilised)


def _stabilise(F: Array) -> Array:
    """Move each pole p outside the unit circle to 1 / conj(p), which keeps its frequency."""
    poles = np.roots(np.append(1, -F))
    if abs(poles).max() <= 1:
        return F
    return -np.poly(poles / np.maximum(abs(poles), 1) ** 2)[1:].real.astype(np.float64)


def _refit(X: Array, target: Array, Z: Array, intercept: bool) -> Array:
    try:
        with warnings.catch_warnings(action="ignore", category=InstrumentWarning):  # Z is ours.
            return regrIV(X, target, Z, intercept=intercept)
    except ValueError as error:
        raise ValueError(
            "The instruments do not identify a model of this order. Lower the order, or use a "
            "record in which the signals vary more."
        ) from error


def _check_kind(instruments: str | None, has_input: bool) -> str:
    if instruments is None:
        return "simulated" if has_input else "delayed"
    if instruments not in ("simulated", "delayed", "predicted"):
        raise ValueError(
            f"instruments must be 'simulated', 'delayed' or 'predicted', not {instruments!r}."
        )
    if instruments == "simulated" and not has_input:
        raise ValueError("Simulated instruments need an input u. Without one, use 'delayed'.")
    return instruments
