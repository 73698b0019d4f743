"""Huber, PCR, PLS and the lasso against their peers, their definitions and 250-digit arithmetic."""

import itertools

import numpy as np
import pytest
import statsmodels.api as sm
from numpy.testing import assert_allclose
from scipy import stats
from scipy.linalg import lapack
from sklearn.cross_decomposition import PLSRegression
from sklearn.decomposition import PCA
from sklearn.linear_model import LassoLars
from threadpoolctl import threadpool_info, threadpool_limits

from lesson_lib import (
    ConvergenceWarning,
    RankWarning,
    _component_folds,
    cross_validation,
    datasets,
    lasso_path,
    regrCrossVal,
    regrHuber,
    regrLasso,
    regrMLR,
    regrPCR,
    regrPLS,
    robust,
    sparse,
)
from tests.lib import exact
from tests.lib.exact import mp

pytestmark = pytest.mark.filterwarnings("error")
SPECTRA, CONTENTS = np.hsplit(datasets.tecator().to_numpy(), [100])
FAT = CONTENTS[:, 0]
SETTINGS = [(regrHuber, 1.345), (regrPCR, 2), (regrPLS, 2), (regrLasso, 3.0)]
both_components = pytest.mark.parametrize("method", [regrPCR, regrPLS])
both_intercepts = pytest.mark.parametrize("intercept", [False, True])


def sample(k, n, m=1, condition=10, spread=0, seed=0):
    rng = np.random.default_rng([k, n, seed])
    X = exact.conditioned(rng, k, n, condition, spread) * k**0.5
    Y = X / abs(X).max(axis=0) @ rng.normal(size=(n, m)) + 0.3 * rng.standard_t(3, (k, m)) + 2
    return X, Y[:, 0] if m == 1 else Y


def assert_near(found, expected, share):
    assert_allclose(found, expected, rtol=0, atol=share * abs(expected).max())


@pytest.mark.parametrize(("method", "setting"), SETTINGS)
def test_shapes_strings_and_untouched_arguments(method, setting):
    X, Y = sample(24, 4, 2)
    X.flags.writeable = Y.flags.writeable = False
    assert method(X, Y, setting).shape == (4, 2) and method(X, Y[:, :1], setting).shape == (4, 1)
    assert method(X.tolist(), Y[:, 0], setting, intercept=True).shape == (5,)
    E = regrCrossVal(X, Y, f"{method.__name__}(X,Y,{setting})", 4, intercept=True)
    F = method(X[6:], Y[6:], setting, intercept=True)
    assert E.shape == Y.shape
    assert_allclose(E[:6], F[0] + X[:6] @ F[1:] - Y[:6])
    assert not method(X, 0 * Y, setting).any()
    assert_allclose(
        method(X, 0 * Y + 7, setting, intercept=True).T, [[7, 0, 0, 0, 0]] * 2, atol=1e-12
    )


@pytest.mark.parametrize(("method", "setting"), SETTINGS)
@pytest.mark.parametrize(("x_unit", "y_unit"), [(1e-120, 1), (1e120, 1e120), (1, 1e-120)])
def test_extreme_units(method, setting, x_unit, y_unit):
    X, y = sample(24, 4)
    scaled = setting * x_unit * y_unit if method is regrLasso else setting
    F = method(X * x_unit, y * y_unit, scaled, intercept=True)
    assert_allclose(F[1:] * x_unit / y_unit, method(X, y, setting, intercept=True)[1:])


@pytest.mark.parametrize(
    ("method", "setting", "says"),
    [
        (regrHuber, 0, "weight of 0"),
        (regrHuber, -1, "negative"),
        (regrPCR, 0, "from 1 to 3"),
        (regrPCR, 4, "rank of X"),
        (regrPLS, [1, 4], "rank of X"),
        (regrPLS, 1.5, "whole number"),
        (regrPLS, True, "whole number"),
        (regrPLS, [], "list"),
        (regrLasso, -1, "negative"),
        (regrLasso, "1", "single number"),
        (regrLasso, np.eye(4), "list"),
        (lasso_path, [1, -1], "negative"),
        (lasso_path, [1, np.nan], "NaN"),
    ],
)
def test_bad_settings(method, setting, says):
    X, y = sample(20, 3)
    with pytest.raises((ValueError, TypeError), match=says):
        method(np.c_[X, X[:, 0] + X[:, 1]], y, setting)


@pytest.mark.parametrize("c", [0.7, 1.345, 3])
def test_huber_against_statsmodels(c):
    stack_loss, engel = sm.datasets.stackloss.load(), datasets.engel()
    for X, y in (stack_loss.exog, stack_loss.endog), (engel.income, engel.food), sample(200, 8):
        peer = sm.RLM(y, sm.add_constant(X), sm.robust.norms.HuberT(c))
        expected = peer.fit(conv="coefs", tol=1e-12, maxiter=2000).params
        assert_allclose(regrHuber(X, y, c, intercept=True), expected, rtol=1e-7)


@pytest.mark.parametrize(("X", "y"), [(SPECTRA, FAT), sample(60, 5, 1, 1e6, 40)])
def test_huber_is_the_weighted_fit_of_its_own_residuals(X, y):
    F = regrHuber(X, y, intercept=True)
    e = y - F[0] - X @ F[1:]
    w = np.minimum(1, 1.345 * np.median(abs(e)) / stats.norm.ppf(0.75) / abs(e))
    Q = np.linalg.qr(exact.design(X, True))[0]
    assert w.min() < 0.5 and abs(Q.T @ (w * e)).max() < 1e-7 * np.median(abs(e))


def test_huber_minds_neither_how_wild_a_value_is_nor_an_offset():
    X, y = sample(40, 3)
    mild, wild = (np.r_[value, y[1:]] for value in (100, 1e30))
    F = regrHuber(X, np.c_[mild, wild, mild + 1e9], intercept=True)
    assert_allclose(F[:, 1], F[:, 0], rtol=1e-8)
    assert_allclose(F[:, 2] - [1e9, 0, 0, 0], F[:, 0], atol=1e-6)


def test_huber_when_most_rows_fit_exactly():
    x = np.arange(20.0)
    for truth in [0, 0], [5, 0], [1, 2], [1e6, -1e-3]:
        for wild in 0, 50:
            y = truth[0] + truth[1] * x + wild * (x % 7 == 3)
            assert_allclose(regrHuber(x, y, intercept=True), truth, atol=1e-8)
    # MLR's median residual is already 0 here, and the small group is left with its median.
    y = np.r_[np.ones(10), 4, 5, 90]
    assert_allclose(regrHuber(np.arange(13) >= 10, y, intercept=True), [1, 4], atol=1e-8)


def test_huber_on_dependent_columns_is_the_shortest():
    X, y = sample(30, 2)
    F = regrHuber(X, y, intercept=True)
    with pytest.warns(RankWarning, match="0, 2, 3"):
        found = regrHuber(np.c_[X, X[:, 0], np.full(30, 0.1)], y, intercept=True)
    assert_allclose(found, [F[0], F[1] / 2, F[2], F[1] / 2, 0], atol=1e-9)
    with pytest.warns(RankWarning):
        assert_allclose(regrHuber(X.T, [1, 2]), np.linalg.pinv(X.T) @ [1, 2])


def test_fits_that_run_out_of_steps_say_so(monkeypatch):
    monkeypatch.setattr(robust, "MOST_STEPS", 2)
    monkeypatch.setattr(sparse, "STEPS_PER_INPUT", 0)
    with pytest.warns(ConvergenceWarning, match="still moving") as huber:
        regrHuber(*sample(30, 3), intercept=True)
    with pytest.warns(ConvergenceWarning, match="q = 1e-08") as lasso:
        F = regrLasso(SPECTRA, FAT, [1e9, 1e-8])
    assert not F[0].any() and np.isnan(F[1]).all()
    assert huber[0].filename == lasso[0].filename == __file__
    with pytest.warns(ConvergenceWarning):
        assert np.isnan(regrCrossVal(SPECTRA, FAT, regrLasso, 2, q=1e-8)).all()


@pytest.mark.parametrize("k", [40, 215])
@pytest.mark.parametrize("Y", [CONTENTS[:, :1], CONTENTS], ids=["fat", "all"])
def test_components_of_raw_spectra_against_scikit_learn(k, Y):
    X, Y, Ns = SPECTRA[:k], Y[:k], [14, 1, 30]
    pcr, pls = (method(X, Y, Ns, intercept=True) for method in (regrPCR, regrPLS))
    for i, N in enumerate(Ns):
        V = PCA(N, svd_solver="full").fit(X).components_.T
        assert_near(pcr[i, 1:], V @ np.linalg.lstsq((X - X.mean(axis=0)) @ V, Y)[0], 1e-8)
        peer = PLSRegression(N, scale=False, tol=1e-24, max_iter=5000).fit(X, Y)
        assert_near(pls[i, 1:], peer.coef_.T, 1e-8)
        assert_near(pls[i, 0] + X @ pls[i, 1:], peer.predict(X), 1e-8)


def exact_components(method, X, y, N):
    """MLR within N eigenvectors of XᵀX, or within the span of Xᵀy, (XᵀX)Xᵀy, (XᵀX)²Xᵀy, …"""
    G, v = exact.matrix(X).T * exact.matrix(X), exact.matrix(X).T * exact.matrix(y)
    B = mp.eigsy(G)[1][:, G.rows - N :]
    for i in range(N if method is regrPLS else 0):
        w = G * B[:, i - 1] if i else v.copy()
        for j in range(i):
            w -= B[:, j] * (B[:, j].T * w)
        B[:, i] = w / mp.norm(w)
    return exact.floats(B * mp.lu_solve(B.T * G * B, B.T * v))[:, 0]


@both_components
@pytest.mark.parametrize(
    ("k", "n", "condition", "spread"),
    [
        (20, 6, 1e7, 0),
        (20, 6, 10, 9),
        (20, 6, 10, 16),
        (20, 6, 1e3, 5),
        (6, 10, 1e5, 0),
        (6, 10, 10, 5),
    ],
)
def test_components_against_exact_arithmetic(method, k, n, condition, spread):
    X, y = sample(k, n, 1, condition, spread)
    for N, F in enumerate(method(X, y, range(1, 7)), 1):
        assert exact.error(F, exact_components(method, X, y, N), X) < 1e-13 * max(condition, 1e3)


@both_components
def test_all_the_components_give_the_shortest_mlr(method):
    X, Y = sample(20, 4, 2)
    X = np.c_[X, X[:, 1], np.full(20, 0.3)]
    assert_near(method(X, Y, 4, intercept=True), exact.minimum_norm(X, Y, True), 1e-12)
    with pytest.raises(ValueError, match="from 1 to 4"):
        method(X, Y, 5, intercept=True)


def test_pls_stays_put_once_nothing_is_left():
    design = np.array(list(itertools.product([-1.0, 1], repeat=4)))
    for y in design[:, 0], design.sum(axis=1), design.prod(axis=1), np.arange(16.0) ** 2:
        assert_allclose(regrPLS(design, y, [1, 2, 3, 4]), [y @ design / 16] * 4, atol=1e-12)


def refitted(X, Y, method, Ns, fold, intercept):
    E = np.empty((len(Ns), *Y.shape))
    for held in fold == np.unique(fold)[:, None]:
        for i, F in enumerate(method(X[~held], Y[~held], Ns, intercept=intercept)):
            E[i, held] = exact.design(X[held], intercept) @ F - Y[held]
    return E


@both_components
@both_intercepts
@pytest.mark.parametrize(
    ("X", "Y", "most"),
    [
        (*sample(60, 5), 5),
        (*sample(60, 8, 3, 1e5), 8),
        (*sample(20, 50, 2, 100), 12),
        (*sample(12, 1), 1),
        (SPECTRA[:50], FAT[:50], 15),
        (SPECTRA[:, ::4], CONTENTS, 15),
    ],
)
def test_every_n_is_cross_validated_without_a_refit(monkeypatch, method, intercept, X, Y, most):
    monkeypatch.setattr(cross_validation, "refit", None)
    Ns, fold = range(most, 0, -1), np.random.default_rng(0).permutation(len(X)) % 7
    expected = refitted(X, Y, method, Ns, fold, intercept)
    assert_near(regrCrossVal(X, Y, method, groups=fold, N=Ns, intercept=intercept), expected, 1e-8)
    monkeypatch.setattr(_component_folds, "BATCH", 1)
    expected = refitted(X[:40], Y[:40], method, [most], np.arange(len(X[:40])), intercept)[0]
    assert_near(regrCrossVal(X[:40], Y[:40], method, N=most, intercept=intercept), expected, 1e-8)


def awkward(k, n, seed):
    """Tables on which a shortcut through XᵀX could go wrong."""
    (X, y), rng = sample(k, n, seed=seed), np.random.default_rng(seed)
    yield sample(k, n, 1, 1e7, seed=seed)
    yield sample(k, n, 1, 10, 2, seed)
    yield sample(k, n, 1, 10, 8, seed)
    yield X + 1e5, y + 1e5
    yield X * 1e-100, y
    yield X * np.r_[1e6, np.ones(k - 1)][:, None], y
    yield np.c_[X, X[:, :2], np.full(k, 0.1), np.arange(k) == 3], y
    yield X, X[:, 0]
    yield X + 1e-3 * rng.normal(size=X.shape), 0 * y + 1


@both_components
@pytest.mark.parametrize(("k", "n"), [(40, 6), (12, 6), (12, 20)])
def test_cross_validated_components_of_awkward_tables(method, k, n):
    for X, y in awkward(k, n, 0):
        expected = refitted(X, y, method, [1, 3, 6], np.arange(k) // (k // 4), True)
        found = regrCrossVal(X, y, method, 4, N=[1, 3, 6], intercept=True)
        assert_allclose(found, expected, rtol=0, atol=1e-7 * max(abs(expected).max(), 1e-4))


def test_directions_of_equal_spread_are_chosen_as_a_refit_chooses_them():
    X, y = np.eye(4)[np.arange(24) % 4], np.arange(24.0) ** 2
    expected = refitted(X, y, regrPCR, [1, 2], np.arange(24) // 12, True)
    assert_near(regrCrossVal(X, y, regrPCR, 2, N=[1, 2], intercept=True), expected, 1e-12)


@both_components
@pytest.mark.parametrize("k", [9, 40])
def test_n_above_the_rank_of_a_fold(method, k):
    X, y = sample(k, 3)
    for extra in np.arange(k) == 5, X[:, 0] - X[:, 1], np.full(k, 0.1):
        with pytest.raises(ValueError, match="from 1 to 3 .the rank"):
            regrCrossVal(np.c_[X, extra], y, method, N=[1, 4], intercept=True)
    with pytest.raises(ValueError, match="from 1 to 3 .the rank"):
        regrCrossVal(np.c_[X, X[:, 0] - X[:, 1]].astype("f4"), y, method, N=4)
    with pytest.raises(ValueError, match="from 1 to 2 .* every fold"):
        regrCrossVal(X[:4], y[:4], method, N=3, intercept=True)


def assert_optimal(X, y, qs, intercept):
    """2Xᵀe is q sign(F) where F is not 0, and within ±q where it is: necessary and sufficient."""
    design = exact.design(X, intercept)
    for q, F in zip(qs, regrLasso(X, y, qs, intercept=intercept), strict=True):
        bound = np.r_[[0] * intercept, np.full(X.shape[1], q)]
        slope = 2 * (y - design @ F) @ design
        missed = np.where(F != 0, abs(slope - bound * np.sign(F)), abs(slope) - bound)
        assert (missed <= 1e-12 * (abs(y) + abs(design) @ abs(F)) @ abs(design)).all()


@both_intercepts
def test_the_lasso_is_optimal_on_hard_data(intercept):
    for k in 30, 215:
        assert_optimal(SPECTRA[:k], FAT[:k], np.logspace(5, -6, 23), intercept)
    for k, n in (300, 6), (12, 6), (12, 30):
        for X, y in awkward(k, n, 1):
            assert_optimal(X, y, abs(y @ X).max() * np.logspace(1, -9, 11), intercept)


@both_intercepts
def test_the_lasso_is_optimal_among_ties(intercept):
    rng = np.random.default_rng(0)
    for _ in range(150):
        k, n = rng.integers(1, 12, size=2)
        X, y = rng.integers(-1, 2, (k, n)) * 1.0, rng.integers(-2, 3, k) * 1.0
        assert_optimal(X, y, [8, 4, 2, 1, 0.5, 1e-3], intercept)


@pytest.mark.parametrize(("condition", "spread"), [(10, 0), (1e5, 0), (1e8, 0), (100, 8)])
def test_the_lasso_against_exact_arithmetic(condition, spread):
    X, y = sample(300, 6, 1, condition, spread)
    A, qs = exact.matrix(X), abs(y @ X).max() * np.logspace(0, -12, 5)
    for q, F in zip(qs, regrLasso(X, y, qs), strict=True):
        B, signs = exact.matrix(X[:, F != 0]), exact.matrix(np.sign(F[F != 0]))
        truth = mp.lu_solve(B.T * B, B.T * exact.matrix(y) - signs * q / 2)
        assert mp.norm(A.T * (exact.matrix(y) - B * truth), mp.inf) <= q / 2 * (1 + 1e-9)
        error = exact.error(F[F != 0], exact.floats(truth)[:, 0], X[:, F != 0])
        assert error < 1e-14 * max(condition, 1e4)


@pytest.mark.parametrize(("k", "n"), [(300, 8), (30, 20), (20, 60)])
def test_the_lasso_against_scikit_learn(k, n):
    X, Y = sample(k, n, 2)
    for q in 0.1, 5:
        peer = LassoLars(q / (2 * k)).fit(X, Y)
        assert_near(regrLasso(X, Y, q, intercept=True), np.c_[peer.intercept_, peer.coef_].T, 1e-8)


def test_the_ends_of_the_lasso_s_path():
    X, y = sample(30, 4)
    top = 2 * abs((y - y.mean()) @ X).max()
    path = lasso_path(X, y, [0.999 * top, 0, 1.001 * top], intercept=True)
    assert path.df.tolist() == [2, 5, 1]
    assert_allclose(path.F[1:], [regrMLR(X, y, intercept=True), [y.mean(), 0, 0, 0, 0]])
    with pytest.warns(RankWarning):
        assert_allclose(regrLasso(X.T, y[:4], 0), np.linalg.pinv(X.T) @ y[:4])
    copies = regrLasso(np.c_[X, X], y, 1).reshape(2, 4)
    assert not copies.prod(axis=0).any()
    assert_allclose(copies.sum(axis=0), regrLasso(X, y, 1))


def test_choosing_the_lasso_s_penalty():
    (X, Y), qs = sample(15, 6, 2), [30, 0, 1, 5]
    path, expected = (
        lasso_path(X, Y, qs, intercept=True),
        refitted(X, Y, regrLasso, qs, np.arange(15), True),
    )
    assert_allclose(regrCrossVal(X, Y, regrLasso, q=qs, intercept=True), expected)
    X[:] = 0  # The path's errors are worked out later, and must not see this.
    assert_allclose(path.loo_mse, (expected**2).mean(axis=(1, 2)))
    assert path.best_q == qs[path.loo_mse.argmin()] and path.df.shape == (4, 2)


def test_scipy_gets_one_thread_and_the_caller_s_are_given_back(monkeypatch):
    def threads():
        return {each["num_threads"] for each in threadpool_info() if each["user_api"] == "blas"}

    X, y = sample(60, 5)
    seen, solve = [], lapack.dsytrd
    monkeypatch.setattr(lapack, "dsytrd", lambda *a, **k: seen.append(threads()) or solve(*a, **k))
    with threadpool_limits(2):
        if threads() != {2}:
            pytest.skip("This BLAS does not let its threads be set.")
        regrCrossVal(X, y, regrPCR, 2, N=2)
        assert threads() == {2}
    assert seen == [{1}, {1}]
