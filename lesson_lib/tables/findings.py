"""What `diagnose` has to say about the fit to one output."""

from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np

from lesson_lib._problem import Array
from lesson_lib.report import listing
from lesson_lib.residuals import Residuals
from lesson_lib.tables.related_rows import INDEPENDENT, RARE, Relation, clear, likeness, relate


class Context(NamedTuple):
    """What all the outputs of a table share."""

    labels: Any  # Of the rows.
    X: Array
    Z: Array  # Orthonormal, and spans X and the constant.
    squares: Any  # A DataFrame: the part of each input's square that Z cannot express.
    groupings: dict[Any, np.ndarray]  # By the column's name. The user's own is under None.
    time_order: bool


def findings(context: Context, row: Any, y: Array, fit: Residuals | None) -> Iterator[str]:
    """`row` is the output's row in the diagnosis, y is standardised, and an exact fit is None."""
    if fit is None:
        yield from _on_held_out(row, INDEPENDENT)
        return
    e = y - context.Z @ (context.Z.T @ y)
    relation = relate(e, fit.df, context.groupings, context.time_order)
    yield from _on_outliers(fit, context.labels)
    yield from _on_groups(e, relation)
    yield from _on_time(context, y, relation)
    yield from _on_held_out(row, relation)
    yield from _on_patterns(row, y - e, e, context.Z, context.squares, relation)


def _on_outliers(fit: Residuals, labels: Any) -> Iterator[str]:
    """Rows so far off the fit that normal noise would give one in only one table of a thousand."""
    from scipy.special import stdtrit

    if len(far := labels[abs(fit.studentised) > -stdtrit(fit.df - 1, 0.001 / (2 * fit.k))]):
        yield (
            f"Far off the fit in the rows labelled {listing(far)}. Look for mistakes, or a code "
            "for a missing value. One wild row can set off other notes."
        )


def _on_groups(e: Array, relation: Relation) -> Iterator[str]:
    if relation.groups is None:
        return
    r, sizes = likeness(e, relation.groups)[0], np.bincount(relation.groups)
    if relation.column is None:
        worth = len(e) / (1 + (sizes @ sizes / len(e) - 1) * max(r, 0))  # (12h)
        yield (
            f"Rows of one group have related residuals (correlation {r:.2f}), so the {len(e)} rows "
            f"may be worth as few as {worth:.0f}. Give summarize and compare groups= too "
            "(lesson 12)."
        )
    else:
        name = listing([relation.column])
        yield (
            f"Rows with the same {name} have related residuals (correlation {r:.2f}). Do they come "
            f"from one specimen, person or batch? Then pass groups={name} (lesson 12). If not, "
            f"{name} may be a missing input."
        )


def _on_time(context: Context, y: Array, relation: Relation) -> Iterator[str]:
    serial, time_order = relation.serial, context.time_order
    # A table that was sorted by one of its columns trends for that reason alone.
    may_trend = time_order or not any(map(_is_sorted, [y, *context.X.T]))
    trend = may_trend and _only_trend(y, context.Z, relation)
    sign = "Neighbouring rows have related residuals" if serial else "It trends down the table"
    if serial and relation.groups is not None and (relation.column is None or relation.panel):
        advice = "lags= in summarize" if time_order else "time_order=True here"
        otherwise = (
            f" If the groups follow one another, use {advice}, and shuffle=False in compare."
        )
        yield (
            f"{sign}, beyond what the groups explain. If time runs within each group, groups= "
            f"allows for that.{'' if relation.panel else otherwise}"
        )
    elif time_order and serial:
        yield (
            f"{sign}, so the usual standard errors are wrong. Give summarize lags= (lesson 12) and "
            "compare shuffle=False, or model the drift or dynamics (lessons 04 to 06)."
        )
    elif not time_order and (serial or trend):
        ask = " Do they come in groups? Then pass groups=." * (serial and relation.groups is None)
        yield (
            f"{sign}. Are the rows in time order? Then pass time_order=True, and give compare "
            f"shuffle=False.{ask} Sorting the table can do this too."
        )
    if time_order and trend:
        where = " within each group" * relation.panel
        yield (
            "The fit may be spurious. Unrelated series that trend or wander can seem related too, "
            "and once that is allowed for, the inputs explain nothing clearly. To see what is "
            f"left, fit the changes: these columns' .diff(){where}, then .dropna()."
        )


def _on_held_out(row: Any, relation: Relation) -> Iterator[str]:
    if row["held-out R²"] <= 0:
        yield "MLR predicts no better than the mean."
    if 1 - row["held-out R²"] > 2 * (1 - row["R²"]) + 1e-12:
        yield (
            "MLR has over twice the squared error on held-out rows: related rows teach it little."
            if relation.found
            else "MLR overfits, with over twice the squared error on held-out rows (lessons 03 "
            "and 09)."
        )


def _on_patterns(
    row: Any, fitted: Array, e: Array, Z: Array, squares: Any, relation: Relation
) -> Iterator[str]:
    """Related rows make patterns by chance, so these must then outlast whitening too."""
    from scipy.stats import spearmanr

    def lasts(square: Array, tries: int = 1) -> bool:
        return not relation.found or relation.p_value(e, Z, square / len(e) ** 0.5) < RARE / tries

    limit = clear(freedom := len(e) - Z.shape[1])
    if abs(row["spread against fit"]) > limit and (
        not relation.found or abs(spearmanr(abs(relation.whiten(e, e)), fitted)[0]) > limit
    ):
        yield "The residual's size changes with the fitted value, so weights may help (lesson 04)."
    if abs(row["bend"]) > limit and lasts(fitted**2):
        yield (
            "The residuals bend, so squared terms or a transformation may help (lessons 03 and 10)."
        )
    elif (squares := squares.loc[:, squares.any()]).size:
        # The squared fit misses a bend in an input that has little slope, such as one at its best.
        bends = abs(e @ squares) / np.linalg.norm(squares, axis=0) / np.linalg.norm(e)
        name, tries = bends.idxmax(), len(bends)
        if bends.max() > clear(freedom, tries) and lasts(squares[name].to_numpy(), tries):
            yield (
                f"The residuals bend against {listing([name])}, so its square may help (lessons 03 "
                "and 10)."
            )


def _is_sorted(column: Array) -> bool:
    return bool((np.diff(column) >= 0).all() or (np.diff(column) <= 0).all())


def _only_trend(y: Array, Z: Array, relation: Relation) -> bool:
    """Whether the inputs seem to explain y, but no longer once trend and memory are allowed for."""
    line = np.vander(np.linspace(-1, 1, len(y)), 2) / len(y) ** 0.5
    if not relation.serial and not abs(np.corrcoef(y, line[:, 0])[0, 1]) > max(0.5, clear(len(y))):
        return False
    naive = INDEPENDENT.p_value(y, line[:, 1:], Z)
    return naive < 0.01 < relation.p_value(y, line, Z)
