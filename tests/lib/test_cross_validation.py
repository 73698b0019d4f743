"""Every shortcut equals the refit that it replaces."""

import tracemalloc
import warnings
from functools import partial
from itertools import count

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose

import lesson_lib as lib
from lesson_lib import cross_validation
from tests.lib import exact

rng = np.random.default_rng(1)
TALL = rng.standard_normal((23, 3))
DESIGNS = {
    "plain": TALL,
    "offset": TALL + [1e5, 0, -30],
    "ill-conditioned": exact.conditioned(rng, 23, 5, 1e5),
    "units": TALL * [1e6, 1, 1e-3],
    "high leverage": TALL * np.r_[1e5, np.ones(22)][:, None],
    "dummy": np.c_[TALL, np.arange(23) == 7],
    "dependent": np.c_[TALL, TALL[:, 0]],
    "square": rng.standard_normal((23, 23)),
    "wide": rng.standard_normal((23, 30)),
    "wide and ill-conditioned": exact.conditioned(rng, 23, 60, 1e4),
    "wide with repeats": rng.standard_normal((20, 30))[np.arange(23) % 20],
}
Y = rng.standard_normal((23, 2))
METHODS = {
    "MLR": (lib.regrMLR, {}),
    "OLS": (lib.regrOLS, {}),
    "TLS": (lib.regrTLS, {}),
    "ridge": (lib.regrRR, {"q": 0.7}),
    "slight ridge": (lib.regrRR, {"q": 1e-9}),
    "surrogate": (lib.regrSurrogate, {"q": 0.7}),
}
pytestmark = pytest.mark.filterwarnings("ignore::lesson_lib.RankWarning")


def by_hand(X, Y, fit, size=1, intercept=False):
    E = np.empty(Y.shape)
    for start in range(0, len(X), size):
        out = np.arange(len(X)) // size == start // size
        E[out] = exact.design(X[out], intercept) @ fit(X[~out], Y[~out]) - Y[out]
    return E


def by_folds(X, Y, method, fold, intercept, **options):
    E = np.empty(Y.shape)
    for number in np.unique(fold):
        out = fold == number
        own = {name: value[~out] if np.ndim(value) else value for name, value in options.items()}
        F = method(X[~out], Y[~out], intercept=intercept, **own)
        E[out] = exact.design(X[out], intercept) @ F - Y[out]
    return E


def options_of(name, X):
    random = np.random.default_rng(5)
    return {
        "WLS": {"w": random.integers(0, 9, len(X))},
        "RLS": {"forgetting": 0.95},
        "IV": {"Z": np.c_[X, X**3] + random.standard_normal((len(X), 2 * X.shape[1]))},
        "RR": {"q": 2.0},
        "Surrogate": {"q": 2.0},
    }.get(name, {})


@pytest.mark.parametrize("name", ["MLR", "WLS", "RLS", "TLS", "IV", "OLS", "RR", "Surrogate"])
@pytest.mark.parametrize("intercept", [False, True])
@pytest.mark.filterwarnings("ignore::lesson_lib.InstrumentWarning")
def test_rows_and_groups_equal_a_plain_loop_on_many_rows(name, intercept):
    X, Y = lib.dataXY(200, 4, 2, 4, 2, 0.1, 0.3, rng=0)
    X[17] *= 300  # This row's leverage sends it to a refit.
    method, options = getattr(lib, f"regr{name}"), options_of(name, X)
    scattered = np.random.default_rng(6).integers(0, 120, 200)
    for fold in np.arange(200), scattered, scattered % 3:
        E = lib.regrCrossVal(X + 5, Y, method, groups=fold, intercept=intercept, **options)
        expected = by_folds(X + 5, Y, method, fold, intercept, **options)
        assert_allclose(E, expected, rtol=1e-8, atol=1e-9)


@pytest.mark.parametrize("name", ["WLS", "RLS", "TLS", "IV", "OLS"])
def test_leave_one_out_does_not_refit_row_by_row(name, monkeypatch):
    monkeypatch.setattr(cross_validation, "refit", None)
    X, y = lib.dataXY(2000, 3, 1, 3, 1, 0.1, 0.3, rng=0)
    method, options = getattr(lib, f"regr{name}"), options_of(name, X)
    E, out = lib.regrCrossVal(X, y, method, **options), np.arange(2000) == 1990
    assert_allclose(E[out], by_folds(X, y, method, out, False, **options)[out])


def test_groups_may_be_any_labels_and_seqs_counts_them():
    labels = np.array(list("cab") * 7 + ["d", "d"])
    for groups in labels.tolist(), pd.Series(labels), pd.Categorical(labels):
        E = lib.regrCrossVal(TALL, Y, lib.regrMLR, groups=groups)
        assert_allclose(E, by_folds(TALL, Y, lib.regrMLR, labels, False))
    halves = by_folds(TALL, Y, lib.regrMLR, np.isin(labels, ["c", "a"]), False)
    assert_allclose(lib.regrCrossVal(TALL, Y, lib.regrMLR, 2, groups=labels), halves)


def test_groups_keep_copies_from_predicting_each_other():
    X, y = np.repeat(DESIGNS["wide"], 3, axis=0), np.repeat(Y[:, 0], 3)
    assert abs(lib.regrCrossVal(X, y, lib.regrMLR)).max() < 1e-9
    E = lib.regrCrossVal(X, y, lib.regrMLR, groups=np.arange(69) // 3)
    assert_allclose(E[::3], lib.regrCrossVal(X[::3], y[::3], lib.regrMLR))


@pytest.mark.parametrize(
    ("groups", "cause"),
    [
        ("town", "one label for each row"),
        ([1, 2], "groups has 2 rows"),
        ([1] * 23, "one group"),
        (["a", None, *"b" * 21], "no label at row 1"),
        (pd.Series(range(23))[::-1], "index of groups"),
    ],
)
def test_bad_groups(groups, cause):
    with pytest.raises(ValueError, match=cause):
        lib.regrCrossVal(pd.DataFrame(TALL), Y, lib.regrMLR, groups=groups)


def test_only_an_option_with_an_entry_for_each_row_is_split():
    def scaled(X, Y, w):
        return lib.regrMLR(X * w, Y) * np.reshape(w, (-1, 1))

    def weighted(X, Y, w, intercept):
        return lib.regrWLS(X, Y, w, intercept=intercept)

    plain, w = lib.regrCrossVal(TALL, Y, lib.regrMLR), np.arange(1, 24)
    assert_allclose(lib.regrCrossVal(TALL, Y, scaled, w=[1, 2, 3]), plain)
    assert_allclose(lib.regrCrossVal(TALL, Y, scaled, w=2), plain)
    assert_allclose(
        lib.regrCrossVal(TALL, Y, partial(weighted, intercept=True), w=w),
        by_folds(TALL, Y, lib.regrWLS, w, True, w=w),
    )
    square = DESIGNS["square"]  # Here only partial can say that w belongs to the columns.
    assert_allclose(
        lib.regrCrossVal(square, Y, partial(scaled, w=w)),
        lib.regrCrossVal(square * w, Y, lib.regrMLR),
    )


@pytest.mark.parametrize("design", DESIGNS)
@pytest.mark.parametrize("name", METHODS)
def test_equals_a_plain_loop(design, name):
    X, (method, options) = DESIGNS[design], METHODS[name]
    for intercept, (seqs, size) in zip(
        [False, True] * 2, [(None, 1)] * 2 + [(5, 5), (2, 12)], strict=True
    ):
        validate = partial(lib.regrCrossVal, X, Y, method, seqs, intercept=intercept, **options)
        if name == "TLS" and design == "wide with repeats":
            continue  # Whether it has a solution depends on the folds.
        if name == "TLS" and design in ("dummy", "dependent"):
            with pytest.raises(ValueError, match="no solution"):
                validate()
            continue
        expected = by_hand(X, Y, partial(method, intercept=intercept, **options), size, intercept)
        tolerance = 1e-6 if name == "TLS" else 1e-9
        assert_allclose(validate(), expected, rtol=tolerance, atol=tolerance)


def test_leave_one_out_keeps_its_digits_when_a_plain_refit_would_not():
    X = exact.conditioned(np.random.default_rng(2), 23, 4, 1e11)
    A, b = exact.matrix(X), exact.matrix(Y[:, 0])
    H = A * (A.T * A) ** -1 * A.T
    truth = [float((H * b - b)[i] / (1 - H[i, i])) for i in range(23)]
    assert_allclose(lib.regrCrossVal(X, Y[:, 0], lib.regrMLR), truth, atol=1e-10)


@pytest.mark.parametrize("design", DESIGNS)
@pytest.mark.parametrize("intercept", [False, True])
def test_ridge_path_equals_refits(design, intercept):
    X, qs = DESIGNS[design], [30, 0, 1e-8, 0.5]
    path = lib.ridge_path(X, Y, qs, intercept=intercept)
    fits = [partial(lib.regrRR, q=q, intercept=intercept) for q in qs]
    errors = [np.mean(by_hand(X, Y, fit, 1, intercept) ** 2) for fit in fits]
    assert_allclose(path.loo_mse, errors, rtol=1e-8)
    assert_allclose(path.F, [fit(X, Y) for fit in fits], rtol=1e-8, atol=1e-12)
    assert path.best_q == qs[np.argmin(errors)]
    H = exact.design(X, intercept) @ fits[3](X, np.eye(23))
    assert path.df[3] == pytest.approx(np.trace(H))
    assert path.gcv[3] == pytest.approx(np.mean((Y - H @ Y) ** 2) / (1 - np.trace(H) / 23) ** 2)


def test_many_rows_are_taken_in_chunks():
    X, Y = lib.dataXY(5000, 4, 2, 4, 2, 0.1, 1, rng=0)
    inverse = np.linalg.inv(X.T @ X + 3 * np.eye(4))
    E = (X @ inverse @ (X.T @ Y) - Y) / (1 - np.vecdot(X @ inverse, X))[:, None]
    assert lib.ridge_path(X, Y, np.linspace(3, 4, 100)).loo_mse[0] == pytest.approx(np.mean(E**2))
    assert_allclose(lib.regrCrossVal(X, Y, "regrRR(X,Y,3)"), E, atol=1e-10)


def test_weights_and_instruments_are_split_with_the_rows():
    w, Z = np.arange(23.0), TALL + np.random.default_rng(3).standard_normal((23, 3))
    rest = np.arange(23) != 5
    weighted = TALL[5] @ lib.regrWLS(TALL[rest], Y[rest], w[rest]) - Y[5]
    assert_allclose(lib.regrCrossVal(TALL, Y, lib.regrWLS, w=w)[5], weighted)
    instrumented = TALL[5] @ np.linalg.solve(Z[rest].T @ TALL[rest], Z[rest].T @ Y[rest]) - Y[5]
    assert_allclose(lib.regrCrossVal(TALL, Y, "regrIV(X,Y)", Z=Z)[5], instrumented)


@pytest.mark.parametrize(
    "method",
    [
        "regrRR(X,Y,0.001)",
        " regrRR( X, Y, q=1e-3 );",
        "regrRR(X,Y,[[.001,0,0],[0,.001,0],[0,0,.001]])",
        partial(lib.regrRR, q=0.001),
        lambda X, Y: np.linalg.solve(X.T @ X + 0.001 * np.eye(3), X.T @ Y),
    ],
)
def test_ways_to_name_a_method(method):
    assert_allclose(
        lib.regrCrossVal(TALL, Y, method), lib.regrCrossVal(TALL, Y, lib.regrRR, q=1e-3)
    )


@pytest.mark.parametrize("method", [lib.regrOLS, lib.regrTLS])
def test_ols_and_tls_run_their_own_algorithm_in_every_fold(method, monkeypatch):
    honest = lib.regrCrossVal(TALL, Y, method)
    sweep, normals = cross_validation.sweep, cross_validation.normals
    monkeypatch.setattr(cross_validation, "sweep", lambda *data: (None, 2 * sweep(*data)[1]))
    monkeypatch.setattr(
        cross_validation, "normals", lambda *data: normals(*data) * np.c_[[2, 2, 2, 1]]
    )
    assert_allclose(lib.regrCrossVal(TALL, Y, method) + Y, 2 * (honest + Y))


@pytest.mark.parametrize("category", [UserWarning, lib.RankWarning])
def test_a_method_s_own_warnings_get_through_once(category):
    def grumbling(X, Y):
        warnings.warn("mine", category, stacklevel=1)
        return lib.regrMLR(X, Y)

    with pytest.warns(category, match="mine") as caught:
        lib.regrCrossVal(TALL, Y, grumbling)
    assert len(caught) == 1


def test_only_a_slow_loop_shows_progress(monkeypatch, capsys):
    quiet = lib.regrCrossVal(TALL, Y, lib.regrSurrogate, q=1)
    assert capsys.readouterr().err == ""
    monkeypatch.setattr("tqdm.std.time", count(step=0.5).__next__)
    assert_allclose(lib.regrCrossVal(TALL, Y, lib.regrSurrogate, q=1), quiet)
    assert "/23" in capsys.readouterr().err


@pytest.mark.parametrize("intercept", [False, True])
@pytest.mark.parametrize(
    ("k", "n", "condition"),
    [(30_000, 50, 10), (30_000, 50, 1e4), (30_000, 50, 1e7), (200, 8000, 1e4)],
)
def test_memory_stays_within_three_times_the_data(intercept, k, n, condition):
    X, y = exact.conditioned(np.random.default_rng(0), k, n, condition), np.sin(np.arange(k))
    tracemalloc.start()
    lib.regrMLR(X, y, intercept=intercept)
    lib.regrRR(X, y, 1e-9, intercept=intercept)
    lib.regrCrossVal(X, y, lib.regrMLR, intercept=intercept)
    lib.ridge_path(X, y, np.arange(30), intercept=intercept)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert X.nbytes + peak < 3 * X.nbytes


@pytest.mark.parametrize("intercept", [False, True])
def test_other_jobs_stay_within_three_times_the_data(intercept):
    X, y = exact.conditioned(np.random.default_rng(0), 40_000, 25, 1e4), np.sin(np.arange(40_000))
    validate, halves = partial(lib.regrCrossVal, X, y, intercept=intercept), np.arange(40_000) % 2
    validate(lib.regrMLR, groups=halves)  # This loads pandas.
    tracemalloc.start()
    lib.regrOLS(X, y, intercept=intercept)
    lib.summarize(X, y, intercept=intercept)
    validate(lib.regrMLR, groups=halves)
    validate(lib.regrTLS, 50)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert X.nbytes + peak < 3 * X.nbytes
