"""Try the course's methods on a table, and score them on rows that had no say in any choice."""

import warnings
from collections import defaultdict
from dataclasses import dataclass
from itertools import compress
from typing import Any, NamedTuple

import numpy as np

from lesson_lib._problem import Array, Problem, RankWarning
from lesson_lib.dynamics import ConvergenceWarning
from lesson_lib.report import Report, listing
from lesson_lib.tables.candidate_fits import candidates
from lesson_lib.tables.named_columns import (
    check_columns,
    check_name,
    check_numbers,
    standardise,
    varies,
)
from lesson_lib.tables.row_groups import deal, group_rows
from lesson_lib.tables.uncertainty import (
    FEWEST_UNITS,
    ratio_interval,
    rmse,
    rmse_interval,
    units_of,
)
from lesson_lib.total import NoSolutionError

FEW_TESTED = 20
QUIET_SECONDS = 2  # Before a progress bar appears.
QUIET_CELLS = 20_000  # A smaller table never shows one, so its output is the same on any machine.


@dataclass(frozen=True, repr=False, eq=False)
class Comparison(Report):
    """`table` has a row for each output and method. `F` and `errors` hold a DataFrame a method."""

    table: Any
    notes: list[str]
    best: dict[Any, str]  # For each output, the method with the least validation error.
    F: dict[str, Any]  # Fitted to the training rows, in the table's units, intercept first.
    errors: dict[str, Any]  # Prediction minus Y on the test rows.
    tied: dict[Any, list[str]]  # For each output, the methods that cannot be told from the best.

    def predict(self, table: Any, method: str | None = None) -> Any:
        """The outputs for new rows, by `method` or else by each output's best.

        `table` is a DataFrame that holds the inputs under their names, in any order.
        """
        import pandas as pd

        if not isinstance(table, pd.DataFrame):
            raise TypeError(
                f"table must be a pandas DataFrame, not a {type(table).__name__}. For one row of a "
                "table use table.loc[[label]], and for a dictionary pd.DataFrame([row])."
            )
        if method not in (None, *self.F):
            raise ValueError(f"method must be one of {', '.join(self.F)}, not {method!r}.")
        F = np.column_stack([self.F[method or best][name] for name, best in self.best.items()])
        if np.isnan(F).any():
            raise ValueError(f"{method} has no solution for these data. Choose another method.")
        inputs = table[[check_name(name, table) for name in self.F["mean"].index[1:]]]
        if (twice := inputs.columns.duplicated()).any():
            raise ValueError(f"Column {inputs.columns[twice][0]!r} occurs twice. Drop one.")
        return pd.DataFrame(F[0] + check_numbers(inputs) @ F[1:], table.index, list(self.best))

    def _style(self) -> dict[str, Any]:
        return super()._style() | {"sparsify": False}  # A row copied out still names its output.


class Tuned(NamedTuple):
    """A method at the setting that validated best for each output."""

    settings: list[str]
    F: Array
    E: Array  # The training rows' held-out errors.


def compare(
    table: Any,
    inputs: Any,
    outputs: Any,
    *,
    test: Any = None,
    groups: Any = None,
    shuffle: bool = True,
    rng: Any = 0,
    check_totals: bool = True,
) -> Comparison:
    """Compare the course's methods, from MLR to the lasso, on rows that they have not seen.

    Every model has an intercept. Columns are scaled to unit variance in the training rows, and each
    output's penalty, inputs or components (up to 50) are chosen by cross-validation within those
    rows. Rows with equal inputs are held out together, unless fewer than 8 distinct ones leave too
    few for it. A method with no solution gets NaN and a note.

    "gap from" and "gap to" are a 95% interval for how far a method's RMSE on new rows lies above
    the best one's. If it holds 0, the validation cannot tell the two apart. The result's
    `predict(table)` applies the best method to new rows.

    Parameters
    ----------
    table : pandas DataFrame
    inputs, outputs : lists of column names, or single names
    test : True or False for each row, such as `table["year"] >= 1960`
        The test rows; by default a fifth of them. Any that repeat a training row are set aside.
    groups : a column's name, or a label for each row
        Hold out these groups whole instead: the specimens, patients or batches. For rows that are
        independent although their inputs recur, as doses do, pass `range(len(table))`.
    shuffle : bool
        Pass False for rows in time order: the last fifth is tested, and the folds are blocks.
        Equal inputs are then joined only if there are under 5 distinct rows for each coefficient.
    rng : a seed or a Generator, for the shuffle
    check_totals : bool
        Pass False if a row that looks like the total of the others is data.

    Examples
    --------
    >>> from lesson_lib import datasets
    >>> compare(datasets.engel(), "income", "food").F["ridge"].index.tolist()
    ['(intercept)', 'income']
    """
    import pandas as pd

    problem, inputs, outputs, on_values = check_columns(table, inputs, outputs, check_totals)
    X, Y = problem.X, problem.Y
    groups, on_groups = group_rows(table, X, Y, groups, time_order=not shuffle)
    random = np.random.default_rng(rng) if shuffle else None
    train, tested, on_split = _split(table, groups, test, random)
    folds = deal(groups[train], random)
    notes = [f"{train.sum()} rows train, in {folds.max() + 1} folds, and {tested.sum()} test."]
    notes += [*on_values, *on_groups, *on_split, *_on_lone_rows(X, inputs, table.index)]
    if not (moving := varies(X[train])).all():
        constant = list(compress(inputs, ~moving))
        notes.append(f"Constant in the training rows, and left out: {listing(constant)}.")
    moving |= not moving.any()  # With nothing to go on, each method predicts the mean.
    scaled, x_unit, y_unit = standardise(problem.rows(train), moving)

    tuned, remarks = _tune(scaled, folds)
    notes += remarks
    fits, errors = {}, {}
    for method, each in tuned.items():
        F = np.zeros((1 + len(inputs), len(outputs)))
        F[np.r_[True, moving]] = each.F * y_unit / np.r_[1, x_unit][:, None]
        E = F[0] + X[tested] @ F[1:] - Y[tested]
        fits[method] = pd.DataFrame(F, ["(intercept)", *inputs], outputs)
        errors[method] = pd.DataFrame(E, table.index[tested], outputs)

    units, test_units = (units_of(groups[part], in_order=not shuffle) for part in (train, tested))
    # The share by which a fit's error varies with its training rows is of the order of √n / k.
    luck = 2 * (1 + len(x_unit)) ** 0.5 / len(np.unique(groups[train]))
    rows, best, tied, verdicts = [], {}, dict[Any, list[str]](), []
    for j, name in enumerate(outputs):
        validated = {method: each.E[:, j] * y_unit[j] for method, each in tuned.items()}
        best[name], gaps = _gaps(validated, units, luck)
        tied[name] = []
        for method, each in tuned.items():
            scores = rmse(validated[method]), rmse(errors[method][name].to_numpy())
            rows.append((each.settings[j], *scores, *gaps[method]))
            if method != best[name] and not (np.isnan(scores[0]) or gaps[method][0] > 0):
                tied[name].append(method)
        if units.max() + 1 >= FEWEST_UNITS:
            e = errors[best[name]][name].to_numpy()
            ends = rmse_interval(e, test_units, validated[best[name]], units)
            verdicts.append(_verdict(name, best[name], tied[name], ends))

    winners = "; ".join(f"{method} for {name!r}" for name, method in best.items())
    notes.append(f"Least validation error: {winners}. Choose by that, and report the test error.")
    notes.append(
        "The gap is a 95% interval for how much larger a method's error is than the best one's, "
        "judged by the validation."
        if verdicts
        else f"Under {FEWEST_UNITS} training rows or groups are too few to tell methods apart."
    )
    result = pd.DataFrame(
        rows,
        pd.MultiIndex.from_product([outputs, tuned], names=["output", "method"]),
        ["setting", "validation RMSE", "test RMSE", "gap from", "gap to"],
    )
    return Comparison(result, notes + verdicts, best, fits, errors, tied)


def _split(
    table: Any, groups: np.ndarray, test: Any, random: Any
) -> tuple[np.ndarray, np.ndarray, list[str]]:
    """Which rows train, which test, and notes on that."""
    count, notes = groups.max() + 1, []
    if test is None and random is not None:
        test = random.permutation(count)[groups] >= round(0.8 * count)
    elif test is None:
        test = np.arange(len(groups)) >= round(0.8 * len(groups))
        if np.isin(groups[test], groups[~test]).all():
            test = groups >= round(0.8 * count)
            notes.append("No group is new in the last rows, so the last groups to appear test.")
    chosen = np.asarray(test)
    aligned = not hasattr(test, "iloc") or test.index.equals(table.index)
    if chosen.dtype != bool or chosen.shape != groups.shape or not aligned:
        raise ValueError(
            "test must be True or False for each row of the table, in its order. "
            "For the rows labelled 100 and up, pass table.index >= 100."
        )
    if not chosen.any() or (~chosen).sum() < 4 or np.ptp(groups[~chosen]) == 0:
        raise ValueError(
            "There must be some rows to test on, and at least 4 rows in 2 groups to train on. "
            "Set test to other rows."
        )
    tested = chosen & ~np.isin(groups, groups[~chosen])
    if not tested.any():
        tested = chosen
        notes.append(
            "Every test row repeats a training row's inputs or group, so the test errors say "
            "nothing about new ones. Go by the validation errors, or set test to whole groups."
        )
    elif leaked := np.count_nonzero(chosen & ~tested):
        notes.append(f"Test rows set aside because they repeat training rows: {leaked}.")
    if len(np.unique(groups[tested])) < FEW_TESTED:
        notes.append("With so few different test rows, the test errors owe much to luck.")
    return ~chosen, tested, notes


def _on_lone_rows(X: Array, inputs: list[Any], labels: Any) -> list[str]:
    unusual = np.median(X[:3], axis=0) != X
    if not (lone := unusual.sum(axis=0) == 1).any():
        return []
    rows = listing(labels[unusual[:, lone].any(axis=1)])
    return [
        f"{listing(list(compress(inputs, lone)))}: Constant but for one row, labelled {rows}. The "
        "slope rests on that row alone, so no held-out row can check it, and the scores cannot say "
        "whether it is real. Measure more rows like that one."
    ]


def _tune(problem: Problem, folds: np.ndarray) -> tuple[dict[str, Tuned], list[str]]:
    """Fit every candidate to all the rows and without each fold, and keep each method's best."""
    from tqdm import tqdm

    (k, n), m, count = problem.X.shape, problem.Y.shape[1], folds.max() + 1
    methods, remarks = candidates(problem), dict[str, str]()
    names = [method for method in methods if method != "Huber" or k >= 2 * (n + 1)]
    if "Huber" not in names:  # A fit through half of the rows would have a median residual of 0.
        remarks["Huber"] = "is left out, as it needs at least two rows for each coefficient."
    stacks, squares = defaultdict[str, list[Array]](list), defaultdict[str, Any](float)
    total, delay = (count + 1) * len(names), QUIET_SECONDS if k * (n + m) > QUIET_CELLS else np.inf
    with tqdm(desc="Comparing", total=total, delay=delay, leave=False) as progress:
        for fold in range(-1, count):  # Fold -1 holds out nothing.
            held, where = folds == fold, "" if fold < 0 else " in one of the folds"
            X, Y = problem.design(held), problem.Y[held]
            fits = candidates(problem.rows(~held)) if where else methods
            for method in names:
                with warnings.catch_warnings(record=True, action="always") as caught:
                    try:
                        F = fits[method].fit()
                    except NoSolutionError:
                        F = np.full((1, 1 + n, m), np.nan)
                        why = "the closest plane is vertical or not unique"
                        remarks.setdefault(method, f"has no solution{where}: {why}.")
                kinds = {warning.category for warning in caught}
                if RankWarning in kinds and not where:
                    why = "as the inputs are dependent"
                    remarks[method] = f"has many solutions, {why}. The shortest is used."
                if ConvergenceWarning in kinds:
                    remarks.setdefault(method, f"did not converge{where}.")
                stacks[method].append(F)
                squares[method] += ((X @ F - Y) ** 2).sum(axis=1)
                progress.update()

    tuned = {}
    for method, (whole, *rests) in stacks.items():
        size = np.sqrt(np.nan_to_num(squares[method], nan=np.inf))
        chosen = (size <= (1 + 1e-6) * size.min(axis=0)).argmax(axis=0)  # Round-off breaks no ties.
        E = np.empty(problem.Y.shape)
        for fold, F in enumerate(rests):
            held = folds == fold
            E[held] = problem.design(held) @ F[chosen, :, range(m)].T - problem.Y[held]
        settings = [methods[method].settings[i] for i in chosen]
        tuned[method] = Tuned(settings, whole[chosen, :, range(m)].T, E)
    return tuned, [f"{method} {remarks[method]}" for method in methods if method in remarks]


def _gaps(errors: dict[str, Array], units: np.ndarray, luck: float) -> tuple[str, dict[str, Array]]:
    """The method of least error, and an interval for each one's RMSE less that method's."""
    scores = {method: rmse(e) for method, e in errors.items()}
    same = np.nanmin(list(scores.values())) + 1e-6 * scores["mean"]  # Round-off breaks no ties.
    best, gaps = next(method for method in scores if scores[method] <= same), {}
    for method, e in errors.items():
        if units.max() + 1 < FEWEST_UNITS:
            gaps[method] = np.full(2, np.nan)
        elif rmse(e - errors[best]) <= 1e-6 * scores["mean"]:
            gaps[method] = np.zeros(2)
        elif scores[best] <= 1e-6 * scores["mean"]:  # An exact fit's errors are only round-off.
            gaps[method] = rmse_interval(e, units, e, units)
        else:
            gaps[method] = (ratio_interval(e, errors[best], units, luck) - 1) * scores[best]
    return best, gaps


def _verdict(output: Any, best: str, tied: list[str], ends: Array) -> str:
    verdict = f"For {output!r}, {best} is ahead of every other method by more than chance."
    if tied:
        verdict = f"For {output!r}, these cannot be told apart from {best}: {', '.join(tied)}."
    low, high = map(Report._digits, ends)
    return f"{verdict} By the test rows, the RMSE of {best} is {low} to {high} (95% interval)."
