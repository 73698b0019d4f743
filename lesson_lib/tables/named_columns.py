"""Take the named inputs and outputs out of a pandas table, as checked arrays."""

from typing import Any, NamedTuple

import numpy as np

from lesson_lib._arguments import check_table, precision
from lesson_lib._problem import Array, Problem
from lesson_lib.report import listing
from lesson_lib.tables.reading_advice import (
    AGAIN,
    explain_gap,
    explain_name,
    explain_text,
    on_missing_codes,
)


class Columns(NamedTuple):
    problem: Problem  # With an intercept.
    inputs: list[Any]
    outputs: list[Any]
    notes: list[str]  # On values that may not be what they seem.


def check_columns(table: Any, inputs: Any, outputs: Any, check_totals: bool = True) -> Columns:
    """`inputs` and `outputs` are each a list of column names, or a single name."""
    import pandas as pd

    if not isinstance(table, pd.DataFrame):
        raise TypeError(
            f"table must be a pandas DataFrame, not a {type(table).__name__}. Load a file with "
            "pd.read_csv(path), or wrap an array in pd.DataFrame(array)."
        )
    inputs, outputs = _names("inputs", inputs, table), _names("outputs", outputs, table)
    used = table[inputs + outputs]
    if used.columns.has_duplicates:
        raise ValueError(
            f"Column {used.columns[used.columns.duplicated()][0]!r} occurs twice, in the table or "
            "among the inputs and outputs. Name each column once."
        )
    if len(table) > 1 and table.index.name is None and _looks_shifted(table):
        raise ValueError(
            f"The last column, {table.columns[-1]!r}, is empty. If the rows end with a separator "
            f"and the header does not, every column is under the wrong name. {AGAIN} "
            "index_col=False. If the column really is empty, drop it."
        )
    values = check_numbers(used)
    if check_totals and (row := _find_totals(values)) is not None:
        mend = "table.iloc[1:]" if row == 0 else f"table.iloc[:{row}]"
        if row:
            mend += f', or {AGAIN.lower()} skipfooter={-row}, engine="python"'
        raise ValueError(
            f"In {outputs[0]!r} and every other column, row {listing(table.index[[row]])} looks "
            f"like the total of the rest. Use {mend}, and drop any subtotals. If it is data, pass "
            "check_totals=False."
        )
    X, Y = values[:, : len(inputs)], values[:, len(inputs) :]
    if not (moving := varies(Y)).all():
        raise ValueError(f"Output {outputs[moving.argmin()]!r} is constant. Leave it out.")
    if not varies(X).any():
        raise ValueError("Every input is constant. Name a column that varies.")
    problem = Problem(X, Y, np.ones(len(X)), precision(table[inputs]))
    return Columns(problem, inputs, outputs, list(on_missing_codes(inputs + outputs, values)))


def check_name(name: Any, table: Any) -> Any:
    if name not in table.columns.to_flat_index():
        raise ValueError(f"The table has no column {name!r}. {explain_name(name, table)}")
    return name


def standardise(problem: Problem, kept: np.ndarray) -> tuple[Problem, Array, Array]:
    """The problem with only the `kept` inputs and every column of unit variance, and the units."""
    X, Y, eps = problem.X[:, kept], problem.Y, np.full(len(kept), problem.eps)[kept]
    x_unit, y_unit = (np.where(varies(A), A.std(axis=0), 1) for A in (X, Y))
    return problem._replace(X=X / x_unit, Y=Y / y_unit, eps=eps), x_unit, y_unit


def varies(X: Array) -> np.ndarray:
    """For each column, whether it changes by more than round-off."""
    return np.ptp(X, axis=0) > 1e-14 * abs(X[0])


def _names(argument: str, given: Any, table: Any) -> list[Any]:
    if getattr(given, "ndim", 0) > 1 or (hasattr(given, "iloc") and given.dtype.kind == "f"):
        raise TypeError(f'{argument} must be column names, such as ["a", "b"], not their values.')
    names = [given] if isinstance(given, str) or not np.iterable(given) else list(given)
    if not names:
        raise ValueError(f"{argument} is empty. Name at least one column.")
    return [check_name(name, table) for name in names]


def check_numbers(used: Any) -> Array:
    """The library's one input check, after the faults that a misread file explains."""
    for heading, column in used.items():
        if column.dtype.kind not in "fiubc" and (advice := explain_text(heading, column)):
            raise TypeError(f"Column {heading!r} of table {advice}")
    if (empty := used.isna().to_numpy()).any():
        row, column = np.argwhere(empty)[0]
        label, heading = listing(used.index[[row]]), used.columns.tolist()[column]
        advice = explain_gap(heading, empty, int(column))
        raise ValueError(f"table has NaN at row {label}, column {heading!r}. {advice}")
    return check_table("table", used)


def _find_totals(values: Array) -> int | None:
    """The position of a row, at the top or among the last three, that holds the others' totals.

    The cells may have been rounded after summing, and some columns may hold a mean instead.
    """
    step = np.zeros(values.shape[1])  # Of the last decimal that each column was saved with.
    for decimals in range(6, -1, -1):
        step[np.isclose(values[:99].round(decimals), values[:99], 1e-7, 0).all(0)] = 0.1**decimals
    for row in -1, -2, -3, 0:
        if len(rest := values[:row] if row else values[1:]) < 3:
            continue
        cells, sums = values[row], rest.sum(axis=0)
        if row == -1 and cells.all() and np.allclose(sums / cells, 1):
            return row
        # Four deviations of the sum of the rounding errors.
        slack = 4 * step * np.sqrt((len(rest) + 1) / 12) + 1e-5 * abs(cells)
        total = abs(cells - sums) <= slack
        if row == -1 and not total.any():
            total = abs(2 * cells - sums) <= slack  # Subtotals among the rows double the sums.
        mean = abs(cells - sums / len(rest)) <= step + 1e-5 * abs(cells)
        # Cells that are hardly larger than the slack would match by luck.
        telling = total & (abs(cells) > slack)
        if (total | mean).all() and np.prod(slack[telling] / abs(cells[telling])) < 0.02:
            return row
    return None


def _looks_shifted(table: Any) -> bool:
    """With a field too many in each row, pandas silently takes the first for an index."""
    counted = np.array_equal(table.index, np.arange(len(table)))
    padding = str(table.columns[-1]).startswith("Unnamed")
    return not counted and not padding and bool(table.iloc[:, -1].isna().all())
