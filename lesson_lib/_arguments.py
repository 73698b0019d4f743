"""The one input check: whatever the caller has becomes float64 arrays, or a clear error."""

import math
from numbers import Integral, Real
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from lesson_lib._problem import EPS, Array, Problem, column_names

INDICATORS = (
    "Make indicators of categories with pd.get_dummies(..., drop_first=True), and if there are "
    "gaps add dummy_na=True, or they would pass for the first category."
)
FLOAT = np.dtype(np.float64)
COARSE = {2: 2.0**-10, 4: 2.0**-23}  # The precision of floats of so many bytes.


def check_problem(X: ArrayLike, Y: ArrayLike, intercept: bool = False) -> Problem:
    """Check the arguments that every estimator shares."""
    inputs = check_table("X", X)
    outputs = check_rows("Y", Y, X, len(inputs))
    if not isinstance(intercept, (bool, np.bool_)):
        raise TypeError(f"intercept must be True or False, not {intercept!r}.")
    constant = np.ones(len(inputs)) if intercept else None
    return Problem(inputs, outputs, constant, precision(X), given_X=X, given_Y=Y)


def check_inputs(X: ArrayLike, intercept: bool = False) -> Problem:
    """Check an X that comes without outputs."""
    inputs = check_table("X", X)
    constant = np.ones(len(inputs)) if intercept else None
    return Problem(inputs, inputs[:, :0], constant, precision(X), given_X=X)


def check_beside(problem: Problem, name: str, value: Any) -> Array:
    """Check a further table with a row for each sample."""
    if hasattr(problem.given_Y, "iloc") and not hasattr(problem.given_X, "iloc"):
        return check_rows(name, value, problem.given_Y, len(problem.X), X_name="Y")
    return check_rows(name, value, problem.given_X, len(problem.X))


def check_rows(name: str, value: Any, X: Any, k: int, *, X_name: str = "X") -> Array:
    """Check a table that must have one row for each of the k rows of X, called `X_name`."""
    table = check_table(name, value)
    if len(table) != k:
        advice = "Each row is one sample, so they must match."
        if table.shape[1] == k:
            advice = f"Samples go in rows: transpose it, with {name}.T."
        elif np.shape(X)[1:] == (len(table),):
            advice = f"Samples go in rows: transpose {X_name}, with {X_name}.T."
        raise ValueError(f"{name} has {len(table)} rows but {X_name} has {k}. {advice}")
    if hasattr(X, "iloc") and hasattr(value, "iloc"):
        _check_index(name, value, X_name, X)
    return table


def check_table(name: str, value: Any) -> Array:
    """Return a finite 2-D float64 array. It may share memory with `value`: never write to it."""
    raw = np.asarray(value) if isinstance(value, np.ndarray) else _as_array(name, value)
    if raw.ndim not in (1, 2):
        found = f"{raw.ndim}-D" if raw.ndim else f"a single {type(value).__name__}"
        raise ValueError(f"{name} must be a 1-D or 2-D array, a row to a sample, but is {found}.")
    if raw.size == 0:
        raise ValueError(f"{name} has no {'columns' if len(raw) else 'rows'}. Check its source.")
    if raw.dtype.kind == "c":
        raise TypeError(f"{name} holds complex numbers. Use its real and imaginary parts apart.")
    if raw.dtype.kind not in "fiub":
        raw = _numbers_in(name, value, raw)
    table = raw.astype(np.float64, copy=False).reshape(len(raw), -1)
    if isinstance(value, np.ma.MaskedArray):
        table = np.where(np.ma.getmaskarray(value).reshape(table.shape), np.nan, table)
    # One quick sum finds NaN, infinity, and numbers too large to square.
    entries = table.ravel(order="K")
    if not np.vdot(entries, entries) < 1e300:
        row, column = divmod(int(abs(table).argmax()), table.shape[1])
        label = repr(value.index.tolist()[row]) if hasattr(value, "iloc") else row
        entry, heading = table[row, column], column_names(value, table.shape[1])[column]
        advice = "Rescale or remove it: the limit is about 1e150."
        if np.isnan(entry):
            advice = "Fill in the empty cells, or drop their rows: in pandas, with .dropna()."
        found = "NaN" if np.isnan(entry) else "infinity" if np.isinf(entry) else f"{entry:g}"
        raise ValueError(f"{name} has {found} at row {label}, column {heading!r}. {advice}")
    return table


def check_column(name: str, value: Any) -> Array:
    """Check a table that must be a single column, and return it as a 1-D array."""
    table = check_table(name, value)
    if table.shape[1] != 1:
        raise ValueError(f"{name} must be one column, not {table.shape[1]}. Pass a 1-D array.")
    return table[:, 0]


def check_weights(w: ArrayLike, problem: Problem) -> Array:
    """Return one non-negative weight for each row, as a 1-D array."""
    weights = check_beside(problem, "w", w)
    if weights.shape[1] != 1:
        raise ValueError("w must hold one weight for each row. For a diagonal W, pass np.diag(W).")
    if weights.min() < 0:
        raise ValueError(f"w is negative at row {weights.argmin()}. Weights must be 0 or more.")
    if not weights.any():
        raise ValueError("w is zero in every row. Give some rows a positive weight.")
    return weights[:, 0]


def check_groups(groups: Any, problem: Problem, in_order: bool = True) -> np.ndarray:
    """A number for each row's label: from 0 up, in the order in which the labels first appear.

    Unless they must be `in_order`, labels that are small whole numbers stay as they are.
    """
    if np.ndim(groups) != 1:
        raise ValueError("groups must hold one label for each row, as a list or a column.")
    numbers = groups.to_numpy() if hasattr(groups, "iloc") else groups
    whole = type(numbers) is np.ndarray and numbers.dtype == np.intp and len(numbers)
    if in_order or not (whole and 0 <= numbers.min() <= numbers.max() <= len(numbers)):
        import pandas as pd

        typed = hasattr(numbers, "dtype") and not np.ma.isMaskedArray(numbers)
        numbers = pd.factorize(numbers if typed else pd.Series(numbers))[0]
        if len(gaps := (numbers < 0).nonzero()[0]):
            raise ValueError(f"groups has no label at row {gaps[0]}. Give every row one.")
    if len(numbers) != len(problem.X):
        check_beside(problem, "groups", numbers)
    for name, given in ("X", problem.given_X), ("Y", problem.given_Y):
        if hasattr(groups, "iloc") and hasattr(given, "iloc"):
            _check_index("groups", groups, name, given)
    return numbers


def check_size(name: str, value: Any) -> float:
    """Return a finite number that is 0 or more, such as a penalty or a deviation."""
    if not isinstance(value, float) and (
        np.ndim(value) or not isinstance(np.asarray(value).item(), Real)
    ):
        raise TypeError(f"{name} must be a single number, not {value!r}.")
    if not 0 <= value < math.inf:
        found = "negative" if value < 0 else "not finite"
        raise ValueError(f"{name} = {value} is {found}. Use a finite number, 0 or more.")
    return float(value)


def check_count(name: str, value: Any, low: int, high: float = math.inf, why: str = "") -> int:
    """Return a whole number from `low` to `high`. `why` says where the upper limit comes from."""
    whole = isinstance(value, Integral) or (isinstance(value, Real) and float(value).is_integer())
    if isinstance(value, bool) or not whole:
        raise TypeError(f"{name} must be a whole number, not {value!r}.")
    if not low <= value <= high:
        allowed = f"at least {low}" if high == math.inf else f"from {low} to {high} ({why})"
        raise ValueError(f"{name} must be {allowed}, not {value}.")
    return int(value)


def precision(value: Any) -> Array | float:
    """How finely a table's type holds numbers: one figure, or one for each column."""
    given = [value.dtype] if isinstance(value, np.ndarray) else _dtypes(value)
    if given and given.count(FLOAT) == len(given):
        return EPS
    dtypes = [getattr(each, "subtype", each) for each in given or [np.asarray(value).dtype]]
    eps = [COARSE.get(each.itemsize, EPS) if each.kind == "f" else EPS for each in dtypes]
    return eps[0] if len(set(eps)) == 1 else np.array(eps)


def with_precision(table: Array, eps: Array | float) -> Any:
    """Give columns back the types that they came in, to pass them on to an estimator."""
    types = {step: f"f{size}" for size, step in COARSE.items()} | {EPS: "f8"}
    if np.ptp(eps) == 0:
        return table.astype(types[float(np.max(eps))], copy=False)
    import pandas as pd

    return pd.DataFrame(table).astype({j: types[each] for j, each in enumerate(np.ravel(eps))})


def _check_index(name: str, value: Any, X_name: str, X: Any) -> None:
    if not X.index.equals(value.index):
        raise ValueError(
            f"The index of {name} differs from the index of {X_name}, so their rows may not belong "
            f"together. Pair them by label with {name}.loc[{X_name}.index], or by position with "
            f"{name}.to_numpy()."
        )


def _as_array(name: str, value: Any) -> np.ndarray:
    dtypes = _dtypes(value)
    if hasattr(value, "iloc") and all(dtype.kind in "fiub" for dtype in dtypes):
        if not all(isinstance(dtype, np.dtype) for dtype in dtypes):
            value = value.astype(np.float64)  # This turns pandas' own gaps into NaN.
        return value.to_numpy(np.float64)
    for heading, dtype in zip(column_names(value, 1), dtypes, strict=False):
        if str(dtype) == "category":
            raise TypeError(f"Column {heading!r} of {name} is categorical. {INDICATORS}")
    try:
        return np.asarray(value)
    except ValueError:
        raise ValueError(f"The rows of {name} differ in length. Make them equal.") from None


def _dtypes(value: Any) -> list[Any]:
    if hasattr(value, "iloc") and value.ndim == 2:
        return value.dtypes.tolist()
    return [value.dtype] if hasattr(value, "dtype") else []


def _numbers_in(name: str, value: Any, raw: np.ndarray) -> Array:
    """Convert a table of Python objects, naming the first column that is not numeric."""
    import pandas as pd

    if raw.dtype.kind in "mM":
        raise TypeError(f"{name} holds dates or times. Convert them to a number, such as days.")
    cells = np.asarray(value, dtype=object).copy().reshape(len(raw), -1)
    cells[pd.isna(cells)] = np.nan
    for heading, column in zip(column_names(value, cells.shape[1]), cells.T, strict=True):
        odd = [cell for cell in column if isinstance(cell, str) or not hasattr(cell, "__float__")]
        if any(isinstance(cell, complex) for cell in column):
            raise TypeError(f"Column {heading!r} of {name} holds complex numbers. Use real ones.")
        if odd:
            raise TypeError(
                f"Column {heading!r} of {name} holds {odd[0]!r}, not a number. Convert it or leave "
                f"it out: for a pandas table, diagnose says how. {INDICATORS}"
            )
    return cells.astype(np.float64)
