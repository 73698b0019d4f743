"""Which rows must be held out together, so that none is predicted from its own copy."""

from typing import Any

import numpy as np

from lesson_lib._folds import in_blocks
from lesson_lib._problem import Array
from lesson_lib.tables.named_columns import check_name

FEWEST_DISTINCT = 8
FEWEST_NAMED = 3  # One group to test on, one to validate on, and one to fit.
# Distinct rows for each coefficient. At that, copies flatter an RMSE by about a fifth.
PLENTY = 5
JOINED = "Equal inputs are held out together, as copies would leak (lesson 03)"


def group_rows(
    table: Any, X: Array, Y: Array, groups: Any, time_order: bool
) -> tuple[np.ndarray, list[str]]:
    """A group's number for each row, and notes on what was done.

    The groups are the named ones, or else the rows with equal inputs, however often they recur.
    Joining those would break a `time_order`, so that comes first if distinct rows are plentiful.
    """
    equal = number_repeats(X)
    k, distinct = len(X), equal.max() + 1
    rows = number_repeats(np.hstack([X, Y])).max() + 1 if distinct < FEWEST_DISTINCT else k
    if k < FEWEST_DISTINCT or rows == distinct < FEWEST_DISTINCT:
        raise ValueError(
            f"The table has {rows} different rows, which is too few: holding some out needs at "
            f"least {FEWEST_DISTINCT}. To fit so few, use summarize."
        )
    if groups is not None:
        named = _number_labels(table, groups)
        note = f"Each of the {named.max() + 1} named groups is held out whole."
        if number_repeats(np.c_[equal, named]).max() >= distinct:
            note += " Some rows in different groups have equal inputs. If copies, they leak."
        return named, [note]
    if distinct < FEWEST_DISTINCT:
        return np.arange(k), [
            f"Only {distinct} distinct rows of inputs: too few to hold equal ones out together. So "
            "the held-out errors speak for new readings at these same inputs, and for no others."
        ]
    notes, together = [], equal
    if distinct < k:
        if not time_order or in_blocks(equal):
            what = f"{JOINED}. For independent rows, pass groups=range({k})."
        elif distinct < PLENTY * (X.shape[1] + 1):
            what = (
                f"{JOINED}, and that breaks the order in time. To keep it, pass groups=range({k})."
            )
        else:
            together = np.arange(k)
            what = "Time decides the folds, so any true copies leak a little."
        notes.append(f"Rows that repeat earlier inputs: {k - distinct}. {what}")
    if share := share_with_twins(X[np.unique(equal, return_index=True)[1]]):
        notes.append(
            f"About {share:.0%} of the rows have a near copy, so test rows have twins in training "
            "and the held-out errors may be far too small. If several rows come from one "
            "specimen, name its column with groups=."
        )
    return together, notes


def number_repeats(X: Array) -> np.ndarray:
    """A number for each row, which equal rows share, counting up in order of first appearance."""
    import pandas as pd

    return pd.factorize(pd.util.hash_pandas_object(pd.DataFrame(X + 0.0), index=False))[0]


def share_with_twins(X: Array) -> float:
    """The share of rows that lie in tight little clusters, or 0 if chance could explain it.

    A row has twins if the distances to its neighbours, in order, somewhere double at a jump.
    Only a sample of the rows is tried, which keeps the time in proportion to the table.
    """
    from scipy.spatial.distance import cdist

    # Ranks are blind to units and wild values. Columns of a few levels say little about identity.
    ranks = [np.unique(column, return_inverse=True)[1] for column in X.T]
    ranks = [rank for rank in ranks if rank.max() + 1 >= FEWEST_DISTINCT]
    if len(ranks) < 2:
        return 0
    steps = np.array([1 / rank.max() for rank in ranks])
    points, reach = np.column_stack(ranks) * steps, np.clip(len(X) // 3, 6, 100)
    jumps = []
    for row in points[np.random.default_rng(0).permutation(len(X))[:100], None]:
        # Adding one step in each column keeps the ties of a grid from looking like twins.
        distances = cdist(row, points, "cityblock")[0] + steps.sum()
        if len(ranks) > 3:  # Twins may differ in any one column, such as the run's number.
            distances -= cdist(row, points, "chebyshev")[0]
        nearest = np.sort(np.partition(distances, reach)[: reach + 1])[1:]
        jumps.append((nearest[1:] / nearest[:-1]).max())
    # Scatter in a plane gives about one row in r² a jump of r, and more dimensions give fewer.
    doubled, quadrupled = (float(np.mean(np.greater(jumps, r))) for r in (2, 4))
    return doubled if doubled > 1 / 2 or quadrupled > 1 / 4 else 0


def _number_labels(table: Any, groups: Any) -> np.ndarray:
    import pandas as pd

    if not pd.api.types.is_list_like(groups):
        groups = table[check_name(groups, table)]
    aligned = not hasattr(groups, "iloc") or groups.index.equals(table.index)
    if np.shape(groups) != (len(table),) or not aligned:
        raise ValueError("groups must be one column's name, or a label for each row in its order.")
    numbers = pd.factorize(pd.Series(list(groups)))[0]
    if numbers.min() < 0:
        raise ValueError(f"groups has no label at row {table.index[numbers.argmin()]}. Fill it in.")
    if numbers.max() + 1 < FEWEST_NAMED:
        raise ValueError(
            f"groups has {numbers.max() + 1} labels. At least {FEWEST_NAMED} are needed."
        )
    return numbers


def deal(groups: np.ndarray, rng: np.random.Generator | None) -> np.ndarray:
    """A fold for each row: blocks of whole groups, shuffled if there is rng."""
    distinct, place = np.unique(groups, return_inverse=True)
    if rng is not None:
        place = rng.permutation(len(distinct))[place]
    count = 10 if len(groups) <= 5000 else 3  # Many rows settle a penalty with fewer folds.
    return place // -(-len(distinct) // count)
