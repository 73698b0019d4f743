"""What a fit says about new rows."""

from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from lesson_lib._arguments import check_inputs
from lesson_lib._problem import Array, Problem, weigh
from lesson_lib._solver.basis import Basis
from lesson_lib.report import Report, listing


@dataclass(frozen=True, repr=False, eq=False)
class Prediction(Report):
    """The predicted outputs, with lower and upper limits (k×2) of two kinds."""

    y: Array
    confidence: Array  # For the mean output at these inputs.
    prediction: Array  # For one new reading, with its own noise.
    index: Any
    notes: list[str]

    _digits = staticmethod("{:.4g}".format)

    @property
    def table(self) -> Any:
        """A pandas DataFrame with a row for each new row."""
        import pandas as pd

        limits = ["confidence lower", "confidence upper", "prediction lower", "prediction upper"]
        values = np.column_stack([self.y, self.confidence, self.prediction])
        return pd.DataFrame(values, self.index, ["y", *limits])


class Inputs(NamedTuple):
    """What a fit remembers of its X, in order to read new rows."""

    labels: list[Any]
    labelled: bool  # Whether they are pandas' labels, and not mere positions.
    intercept: bool
    projection: Any = None  # Onto the span of the rows, if the columns are dependent.
    sizes: Any = None

    @classmethod
    def of(cls, basis: Basis) -> "Inputs":
        problem = basis.data.problem
        X = problem.given_X
        labelled = hasattr(X, "iloc") and (X.ndim == 2 or X.name is not None)
        inputs = cls(list(problem.names), labelled, bool(basis.data.first))
        if not basis.dependent:
            return inputs
        rows = problem.design()
        projection = basis.M @ basis.coordinates(weigh(rows, problem.w))
        return inputs._replace(projection=projection, sizes=abs(rows).max(axis=0))

    @property
    def names(self) -> list[str]:
        named = [label if isinstance(label, str) else f"x{label}" for label in self.labels]
        return ["intercept"] * self.intercept + named

    def check(self, X: Any) -> Problem:
        """If both the fit and X have labels, those decide which column is which."""
        if hasattr(X, "iloc") and X.ndim == 1 and self.names[-1] in X.index:
            X = X.to_frame().T.infer_objects()  # One row of a table, as from table.iloc[i].
        if self.labelled and hasattr(X, "columns") and list(X.columns) != self.labels:
            if missing := [label for label in self.labels if label not in X.columns]:
                raise ValueError(f"X lacks {listing(missing)}, which the fit has among its inputs.")
            X = X[self.labels]
        new = check_inputs(X, self.intercept)
        if new.X.shape[1] != len(self.labels):
            raise ValueError(
                f"X must have a column for each of the fit's inputs, {len(self.labels)} in all, "
                f"but has {new.X.shape[1]}. {'The intercept needs none. ' * self.intercept}Write "
                "a single row as [[a, b, ...]], or as table.iloc[[i]]."
            )
        return new

    def undetermined(self, rows: Array) -> np.ndarray:
        """For each row, whether it breaks a relation that held among the columns of the fit."""
        if self.projection is None:
            return np.zeros(len(rows), bool)
        return (abs(rows - rows @ self.projection) > 1e-6 * (abs(rows) + self.sizes)).any(axis=1)
