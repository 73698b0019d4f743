"""Rows that are not independent: they come in groups, or follow one another in time. Lesson 12."""

from typing import Any, NamedTuple

import numpy as np

from lesson_lib._folds import in_blocks
from lesson_lib._problem import Array

RARE = 0.002  # A finding needs evidence that noise gives in one table of 500,
MATTERS = 0.2  # and a correlation of at least this.


class Relation(NamedTuple):
    """How one output's residuals hang together."""

    column: Any  # The name of the column that holds the groups, if they were found and not given.
    groups: np.ndarray | None  # Each row's group, if the residuals within one are alike.
    serial: bool  # Whether neighbours are alike, beyond what the groups explain.
    panel: bool = False  # Whether the residuals start afresh with each group.

    @property
    def found(self) -> bool:
        return self.serial or self.groups is not None

    def whiten(self, A: Array, e: Array) -> Array:
        """Mix the rows of A so that noise like e would become independent, as GLS does, (12j)."""
        A = np.column_stack([e, A])
        if self.serial:
            r = next_correlation(e)
            r = np.clip(r + 4 * (1 + 2 * r) / len(e), -1, 1)  # Fitting a line makes r too small.
            first = np.arange(len(e)) == 0
            if self.groups is not None and in_blocks(self.groups):
                first = np.diff(self.groups, prepend=-1) > 0  # Time starts again in each group.
            A = np.where(first[:, None], np.sqrt(1 - r**2) * A, A - r * np.roll(A, 1, axis=0))
        if self.groups is not None:
            r, sizes = max(0, likeness(A[:, 0], self.groups)[0]), np.bincount(self.groups)
            kept = np.sqrt((1 - r) / (1 + (sizes - 1) * r))  # Of each mean: see (12h).
            A -= ((1 - kept) * [_means(column, self.groups) for column in A.T]).T[self.groups]
        return A[:, 1:]

    def p_value(self, y: Array, base: Array, added: Array) -> float:
        """The F test (2h) of columns added to a base, once the rows are made independent."""
        from scipy.special import fdtrc

        A = np.column_stack([y, base, added])
        A = self.whiten(A, _fit(y, A[:, 1:])[0])
        (small, few), (large, many) = (_fit(A[:, 0], A[:, 1:n]) for n in (1 + base.shape[1], None))
        if not few < many < len(y):
            return np.nan
        with np.errstate(divide="ignore", invalid="ignore"):
            statistic = (small @ small / (large @ large) - 1) * (len(y) - many) / (many - few)
        return float(fdtrc(many - few, len(y) - many, max(statistic, 0)))


INDEPENDENT = Relation(None, None, False)


def relate(e: Array, freedom: int, candidates: dict[Any, np.ndarray], time_order: bool) -> Relation:
    """Find the candidate grouping within which the residuals are most alike, and any runs."""
    ranks = e.argsort(kind="stable").argsort() / len(e)  # So that one wild row makes no group.
    tests = {name: likeness(ranks, groups) for name, groups in candidates.items()}
    alike = {name: r for name, (r, p) in tests.items() if r > MATTERS and p < RARE / len(tests)}
    blocks = {name for name in alike if in_blocks(candidates[name])}
    panels = {name for name in blocks if _starts_afresh(e, candidates[name])}
    if time_order:
        stretches = blocks - panels - {None}  # Of one series, such as its years.
        alike = {name: r for name, r in alike.items() if name not in stretches}
    serial = abs(next_correlation(e)) > clear(freedom)
    if not alike:
        return Relation(None, None, serial)
    groups = candidates[column := max(alike, key=alike.__getitem__)]
    means = _means(e, groups)
    within, between = next_correlation(e - means[groups]), next_correlation(means)
    runs = within > clear(len(e) - len(means)) or between > clear(len(means) - 1)
    return Relation(column, groups, serial and runs, column in panels)


def label_columns(table: Any, used: list[Any]) -> dict[Any, np.ndarray]:
    """The other columns that could name groups: no fractions, and with labels that recur."""
    import pandas as pd

    numbered = {
        name: pd.factorize(column.astype(str), use_na_sentinel=False)[0]
        for name, column in table.items()
        if name not in used and (column.dtype.kind != "f" or (column.dropna() % 1 == 0).all())
    }
    return {
        name: each for name, each in numbered.items() if 3 <= each.max() + 1 <= 0.75 * len(each)
    }


def likeness(e: Array, groups: np.ndarray) -> tuple[float, float]:
    """The correlation between two rows of one group, and its p-value, by analysis of variance."""
    from scipy.special import fdtrc

    k, sizes, means = len(e), np.bincount(groups), _means(e, groups)
    if (count := len(sizes)) == k:
        return 0, 1
    between = sizes @ (means - e.mean()) ** 2 / (count - 1)
    within = np.sum((e - means[groups]) ** 2) / (k - count)
    size = (k - sizes @ sizes / k) / (count - 1)  # Of a typical group.
    with np.errstate(divide="ignore", invalid="ignore"):
        r = (between - within) / (between + (size - 1) * within)
        return float(r), float(fdtrc(count - 1, k - count, between / within))


def next_correlation(e: Array) -> float:
    a, b = e[1:] - e[1:].mean(), e[:-1] - e[:-1].mean()
    return float(a @ b / (np.sqrt((a @ a) * (b @ b)) or np.inf))


def clear(freedom: int, tries: int = 1) -> float:
    """The size of a correlation that matters, and that is rare in noise, by a t test."""
    from scipy.special import stdtrit

    t = stdtrit(freedom - 1, RARE / 2 / tries) if freedom > 1 else np.nan
    return float(np.maximum(MATTERS, abs(t) / np.sqrt(t**2 + freedom - 1)))


def _starts_afresh(e: Array, groups: np.ndarray) -> bool:
    """Whether e jumps further from one block of rows to the next than it does within them."""
    from scipy.stats import mannwhitneyu

    jumps, edge = abs(np.diff(e)), np.diff(groups) > 0
    test = mannwhitneyu(jumps[edge], jumps[~edge], alternative="greater", method="asymptotic")
    return bool(test.pvalue < 0.01)


def _means(e: Array, groups: np.ndarray) -> Array:
    return np.bincount(groups, e) / np.bincount(groups)


def _fit(y: Array, X: Array) -> tuple[Array, int]:
    """MLR's residual, and the rank of X."""
    F, _, rank, _ = np.linalg.lstsq(X, y, rcond=1e-9)
    return y - X @ F, int(rank)
