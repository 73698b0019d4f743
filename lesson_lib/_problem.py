"""Checked data on their way to the solver, and the coefficients on their way back."""

import os
import warnings
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

Array = NDArray[np.floating]
EPS = float(np.finfo(np.float64).eps)


class RankWarning(UserWarning):
    """Some columns of X are linear combinations of others, so the data do not determine F."""

    columns: Sequence[int] = ()


class Problem(NamedTuple):
    """X is k×n and Y is k×m, in float64, whatever shapes and types they came in."""

    X: Array
    Y: Array
    constant: Array | None = None  # The column that an intercept multiplies, if there is one.
    eps: Array | float = EPS  # The precision that X's columns came in.
    w: Array | None = None  # The rows' weights, if they have any.
    given_X: Any = None
    given_Y: Any = None

    def centred(self) -> "Centred":
        """Remove the means if there is an intercept, and weigh the rows if there are weights."""
        design, Y, first = self.X, self.Y, int(self.constant is not None)
        x_mean, y_mean = np.zeros(design.shape[1]), np.zeros(Y.shape[1])
        if (constant := self.constant) is not None:
            share = constant if self.w is None else constant * self.w
            share = share / (share @ constant)
            x_mean, y_mean = share @ self.X, share @ self.Y
            design = np.multiply.outer(np.append(1, -x_mean), constant).T
            Y = np.multiply.outer(-y_mean, constant).T
            for centred, given, mean in (design[:, 1:], self.X, x_mean), (Y, self.Y, y_mean):
                centred += given
                # The rounding of a large mean leaves a trace of the constant behind.
                for j in (abs(mean) > 1e3 * abs(centred[0])).nonzero()[0]:
                    centred[:, j] -= (share @ centred[:, j]) * constant
        if self.w is not None:
            root = np.sqrt(self.w)[:, None]
            design, Y = np.multiply(root, design, out=design if first else None), root * Y
        wide = len(design) < design.shape[1]
        return Centred(design, design[:, first:], Y, x_mean, y_mean, first, wide, self)

    def design(self, rows: Any = slice(None)) -> Array:
        """Rows of X, after the intercept's column if there is one."""
        if self.constant is None:
            return self.X[rows]
        return np.concatenate([self.constant[rows, None], self.X[rows]], axis=1)

    def rows(self, chosen: np.ndarray) -> "Problem":
        constant = None if self.constant is None else self.constant[chosen]
        return self._replace(X=self.X[chosen], Y=self.Y[chosen], constant=constant)

    def above(self, L: Array) -> "Problem":
        """Append the rows L, with outputs of zero and no intercept. They add LᵀL to XᵀX."""
        constant = None if self.constant is None else np.pad(self.constant, (0, len(L)))
        Y = np.pad(self.Y, [(0, len(L)), (0, 0)])
        return self._replace(X=np.vstack([self.X, L]), Y=Y, constant=constant)

    def shaped(self, result: Array) -> Array:
        """Drop the last axis, which runs over the outputs, if Y came without it."""
        return result[..., 0] if np.ndim(self.given_Y) == 1 else result

    @property
    def names(self) -> Sequence[Any]:
        return column_names(self.given_X, self.X.shape[1])

    def warn_if_dependent(self, columns: Sequence[int]) -> None:
        if not len(columns):
            return
        warning = RankWarning(
            f"{self.describe_dependent(columns)}, so many F fit equally well, and the one of "
            "minimum norm is used. Drop a column, add rows or use regrRR."
        )
        warning.columns = columns
        warn(warning)

    def describe_dependent(self, columns: Sequence[int]) -> str:
        listed = ", ".join(repr(self.names[j]) for j in columns[:12])
        if len(columns) == 1:
            kind = "zero" if self.constant is None else "constant"
            return f"Column {listed} of X is {kind} in the rows being fitted"
        more = f" and {len(columns) - 12} more" if len(columns) > 12 else ""
        return f"Columns {listed}{more} of X are linearly dependent"


class Centred(NamedTuple):
    """A problem with neither intercept nor weights that has the same slopes as `problem`."""

    design: Array  # X, after the intercept's column if there is one. The two are orthogonal.
    X: Array
    Y: Array
    x_mean: Array
    y_mean: Array
    first: int  # The row of F that holds the first slope: 1 with an intercept, and 0 without.
    wide: bool  # Whether there are more coefficients than rows.
    problem: Problem

    def with_intercept(self, F: Array) -> Array:
        """Put the intercept, if there is one, above the slopes: the fit goes through the means."""
        if not self.first:
            return F
        return np.concatenate([(self.y_mean - self.x_mean @ F)[..., None, :], F], axis=-2)

    def uncentre(self, M: Array) -> Array:
        """Turn multiples of the columns of `design` into multiples of the columns as given."""
        return np.concatenate([M[:1] - self.x_mean @ M[1:], M[1:]]) if self.first else M


def weigh(table: Array, w: Array | None) -> Array:
    return table if w is None else np.sqrt(w)[:, None] * table


def warn(warning: Warning) -> None:
    """Point at the caller's line, however deep in the library this is."""
    warnings.warn(warning, skip_file_prefixes=(os.path.dirname(__file__) + os.sep,))


def column_names(value: Any, n: int) -> Sequence[Any]:
    """A pandas object's labels, or else the positions 0 to n - 1."""
    if not hasattr(value, "iloc"):
        return range(n)
    return value.columns.tolist() if value.ndim == 2 else [0 if value.name is None else value.name]
