"""Look a table over for the troubles that the course describes."""

import warnings
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np

from lesson_lib._arguments import with_precision
from lesson_lib._folds import in_blocks
from lesson_lib._problem import Array, RankWarning
from lesson_lib._solver.basis import Basis
from lesson_lib.collinearity import condition_number, vif
from lesson_lib.cross_validation import regrCrossVal
from lesson_lib.least_squares import regrMLR
from lesson_lib.report import Report, listing
from lesson_lib.residuals import Residuals
from lesson_lib.sandwich import Noise
from lesson_lib.tables.findings import Context, findings
from lesson_lib.tables.named_columns import check_columns, standardise, varies
from lesson_lib.tables.related_rows import label_columns
from lesson_lib.tables.row_groups import PLENTY, deal, group_rows, number_repeats


@dataclass(frozen=True, repr=False, eq=False)
class Diagnosis(Report):
    """`table` describes MLR's fit to each output, and `notes` says what was found."""

    table: Any
    notes: list[str]
    repeats: Any  # Labels of the rows whose inputs repeat an earlier row's.
    condition: float  # Of XᵀX, for the standardised inputs that vary.
    vif: Any  # A Series over the inputs: NaN for a constant, infinite for a dependent one.
    leverage: Any  # A Series over the rows.
    _fits: dict[Any, tuple[Residuals, Array]]  # With y, for each output that is not fitted exactly.

    def plot(self, output: Any = None) -> Any:
        """The four usual residual plots for one output, by default the first.

        The picture shows itself at the end of a cell. Save it with `.figure.savefig(path)`.
        """
        from lesson_lib.tables.residual_plots import residual_plots  # Matplotlib is slow to import.

        output = self.table.index[0] if output is None else output
        if output not in self.table.index.tolist():
            raise ValueError(f"output must be one of {listing(self.table.index)}, not {output!r}.")
        if output not in self._fits:
            raise ValueError(f"MLR fits {output!r} exactly, so there are no residuals to plot.")
        return residual_plots(*self._fits[output], output, self.leverage.index)


def diagnose(
    table: Any,
    inputs: Any,
    outputs: Any,
    *,
    groups: Any = None,
    time_order: bool = False,
    check_totals: bool = True,
) -> Diagnosis:
    """Check a pandas table for repeats, collinearity, overfitting and patterns in the residual.

    `inputs` and `outputs` are lists of column names, or single names. The model has an intercept.
    `groups` and `check_totals` are as in `compare`. Pass `time_order=True` if the rows follow one
    another in time, and whole stretches are held out. Without these, a note asks about groups or
    time if the residuals suggest them.

    Returns
    -------
    Diagnosis
        Its `table` has a row for each output: MLR's R² in the fit and under cross-validation, the
        correlation of each residual with the next, the rank correlation of the residual's size
        with the fitted value, and the bend: the residual's correlation with the part of the
        squared fit that the inputs cannot express. `notes` interprets these, `repeats`,
        `condition`, `vif` and `leverage`, and names rows that lie far off the fit.

    Examples
    --------
    >>> from lesson_lib import datasets
    >>> diagnose(datasets.longley(), ["gnp", "year"], "employed").vif.round().to_dict()
    {'gnp': 106.0, 'year': 106.0}
    """
    import pandas as pd

    if not isinstance(time_order, bool):
        raise TypeError("time_order must be True or False. Sort the table by its time first.")
    problem, inputs, outputs, on_values = check_columns(table, inputs, outputs, check_totals)
    together, on_groups = group_rows(table, problem.X, problem.Y, groups, time_order)
    groupings = {None: together}
    if groups is None:
        groupings = label_columns(table, inputs + outputs)
    repeats = table.index[pd.Series(number_repeats(problem.X)).duplicated().to_numpy()]
    problem, _, units = standardise(problem, moving := varies(problem.X))
    X, data = with_precision(problem.X, problem.eps), problem.centred()
    basis = Basis(problem.centred())
    Z, (k, n) = basis.Z[:], X.shape
    condition = condition_number(data.X) if Z.shape[1] > n else np.inf
    inflation = pd.Series(np.nan, inputs, name="VIF")
    inflation[moving] = vif(X)
    leverage = pd.Series(np.vecdot(Z, Z), table.index, name="leverage")

    folds = deal(together, None if time_order else np.random.default_rng(0))
    with warnings.catch_warnings(action="ignore", category=RankWarning):
        held_out = regrCrossVal(X, data.Y, regrMLR, groups=folds, intercept=True)
    fitted = Z @ (Z.T @ data.Y)
    residual = data.Y - fitted
    fits = _describe_fits(fitted, residual, held_out, Z).set_axis(outputs)
    squares = pd.DataFrame(_new_in_squares(data.X, Z), columns=inflation.index[moving])
    context = Context(table.index, problem.X, Z, squares, groupings, time_order)
    noise, plotted = Noise("classical", np.ones(k, bool)), {}
    found: dict[str, list[Any]] = {}  # Each finding, with the outputs that share it.
    for j, (output, row) in enumerate(fits.iterrows()):
        y, fit = units[j] * problem.Y[:, j], None
        if k > basis.rank and not np.isnan(row["next residual"]):
            fit = Residuals(basis.Z, units[j] * residual[:, j], noise)
            plotted[output] = fit, y
        for finding in findings(context, row, data.Y[:, j], fit):
            found.setdefault(finding, []).append(output)
    in_stretches = time_order and in_blocks(folds)
    notes = [
        _on_size(k, len(repeats), n),
        *on_values,
        *on_groups,
        *["The rows are in time order, so whole stretches are held out."] * in_stretches,
        *_on_leverage(leverage),
        *_on_inputs(inflation, condition),
        *(f"{listing(names)}: {finding}" for finding, names in found.items()),
    ]
    return Diagnosis(fits, notes, repeats, condition, inflation, leverage, plotted)


def _describe_fits(fitted: Array, residual: Array, held_out: Array, Z: Array) -> Any:
    """The table of results, for outputs of unit variance."""
    import pandas as pd

    E, unexplained, missed = (
        pd.DataFrame(residual),
        residual.var(axis=0),
        (held_out**2).mean(axis=0),
    )
    with np.errstate(invalid="ignore", divide="ignore"):
        patterns = {
            "next residual": E.corrwith(E.shift()),
            "spread against fit": E.abs().rank().corrwith(pd.DataFrame(fitted).rank()),
            "bend": E.corrwith(pd.DataFrame(_new_in_squares(fitted, Z))),
        }
    fits = pd.DataFrame({"R²": 1 - unexplained, "held-out R²": 1 - missed} | patterns)
    fits.loc[unexplained < 1e-20, list(patterns)] = np.nan  # Round-off has no pattern to report.
    return fits


def _new_in_squares(columns: Array, Z: Array) -> Array:
    """The part of each column's square that the inputs cannot express."""
    squared = columns**2
    new = squared - Z @ (Z.T @ squared)
    new[:, new.std(axis=0) <= 1e-8 * squared.mean(axis=0)] = 0  # As when the inputs are 0 or 1.
    return new


def _on_size(k: int, repeats: int, n: int) -> str:
    size = f"{k} rows for {n + 1} coefficients"
    if k - repeats <= n:
        return f"{size}: the data cannot determine them. Use ridge (lesson 09)."
    few = k < PLENTY * (n + 1)
    return f"{size}: few, so expect overfitting (lesson 03)." if few else f"{size}."


def _on_leverage(leverage: Any) -> Iterator[str]:
    if len(far := leverage.index[leverage > max(0.2, 3 * leverage.mean())]):
        yield f"High leverage in the rows labelled {listing(far)}. Look for mistakes (lesson 03)."


def _on_inputs(inflation: Any, condition: float) -> Iterator[str]:
    if len(constant := inflation.index[inflation.isna()]):
        yield f"Constant, and left out: {listing(constant)}."
    if len(dependent := inflation.index[np.isinf(inflation)]):
        yield f"Linearly dependent: {listing(dependent)}. Drop some, or use ridge (lesson 09)."
        return
    if inflation.count() == 1:
        return
    high = (inflation > 10).sum()
    verdict = f"Collinear (lesson 07). VIFs over 10: {high}" if high else "Little collinearity"
    yield (
        f"{verdict}. The largest VIF is {inflation.max():.3g}, for "
        f"{listing([inflation.idxmax()])}, and cond(XᵀX) is {condition:.3g} after standardising."
    )
