"""Standard errors, tests and diagnostics against statsmodels, linearmodels and closed forms."""

import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
from linearmodels.iv import IV2SLS
from numpy.testing import assert_allclose
from statsmodels.stats.outliers_influence import variance_inflation_factor

import lesson_lib as lib

rng = np.random.default_rng(4)
Z = rng.standard_normal((40, 5))
X = Z @ rng.standard_normal((5, 3)) + rng.standard_normal((40, 3)) + 2
y = X @ [1, -0.2, 0] + rng.standard_normal(40) + 3
w = rng.uniform(0.2, 5, 40)
ONES = np.ones((40, 1))


@pytest.mark.parametrize("weighted", [False, True])
@pytest.mark.parametrize("constant", ["none", "option", "column"])
def test_mlr_and_wls_agree_with_statsmodels(weighted, constant):
    design = X if constant == "none" else np.c_[ONES, X]
    peer = sm.WLS(y, design, w if weighted else 1.0).fit()
    options = {"method": lib.regrWLS, "w": w} if weighted else {}
    given = X if constant == "option" else design
    fit = lib.summarize(given, y, level=0.9, intercept=constant == "option", **options)
    assert_allclose(fit.F, peer.params)
    assert_allclose(fit.cov, peer.cov_params())
    assert_allclose(fit.ci, peer.conf_int(0.1))
    assert_allclose([fit.se, fit.t, fit.p_value], [peer.bse, peer.tvalues, peer.pvalues])
    assert_allclose([fit.sigma**2, fit.r2, fit.df], [peer.scale, peer.rsquared, peer.df_resid])


@pytest.mark.parametrize("count", [3, 5])
@pytest.mark.parametrize("intercept", [False, True])
@pytest.mark.filterwarnings("ignore::lesson_lib.InstrumentWarning")
def test_iv_agrees_with_linearmodels(count, intercept):
    peer = IV2SLS(y, ONES if intercept else None, X, Z[:, :count])
    peer = peer.fit(cov_type="unadjusted", debiased=True)
    fit = lib.summarize(X, y, lib.regrIV, Z=Z[:, :count], intercept=intercept)
    assert_allclose(lib.regrIV(X, y, Z[:, :count], intercept=intercept), peer.params)
    assert_allclose(fit.cov, peer.cov)
    assert_allclose(fit.ci, peer.conf_int())
    assert fit.r2 == pytest.approx(peer.rsquared)


@pytest.mark.parametrize(
    ("method", "q"), [(lib.regrRR, 9), (lib.regrRR, np.diag([9, 0, 2])), (lib.regrSurrogate, 9)]
)
@pytest.mark.parametrize("intercept", [False, True])
def test_penalised_covariance_is_that_of_the_linear_map(method, q, intercept):
    fit = lib.summarize(X, y, method, q=q, intercept=intercept)
    linear_map = method(X, np.eye(40), q, intercept=intercept)
    assert fit.sigma == pytest.approx(lib.summarize(X, y, intercept=intercept).sigma)
    assert_allclose(fit.F, linear_map @ y)
    assert_allclose(fit.cov, fit.sigma**2 * linear_map @ linear_map.T)
    assert "ignore the penalty's bias" in repr(fit)
    assert "ignore the penalty's bias" in fit._repr_html_()


def test_the_table_is_labelled_and_its_labels_stay_text():
    fit = lib.summarize(pd.DataFrame(X, columns=["<b>a", "b", "c"]), y, intercept=True)
    assert fit.names == ["intercept", "<b>a", "b", "c"]
    assert "&lt;b&gt;a" in fit._repr_html_()
    assert "bias" not in repr(fit)


i = np.arange(12)
u, e = 7 * i % 11 - 5, 3 * i % 7 - 3
INDICATORS = np.eye(3)[i % 3]


@pytest.mark.parametrize(
    "options",
    [
        {},
        {"method": lib.regrWLS, "w": 2 + 0 * i},
        {"method": lib.regrIV, "Z": np.c_[INDICATORS, u]},
    ],
)
def test_what_cannot_be_estimated_is_not_tested(options):
    with pytest.warns(lib.RankWarning):
        fit = lib.summarize(np.c_[INDICATORS, u], 1 + 2 * u + e, intercept=True, **options)
    peer = sm.OLS(1 + 2 * u + e, np.c_[INDICATORS, u]).fit()
    for ours, theirs in (fit.se, peer.bse), (fit.p_value, peer.pvalues), (fit.ci, peer.conf_int()):
        assert np.isnan(ours[:4]).all()
        assert_allclose(ours[4], theirs[3])
    assert np.isfinite(fit.F).all() and np.isfinite(fit.cov).sum() == 1
    assert "No interval or test for 'intercept', 'x0', 'x1', 'x2':" in repr(fit)


@pytest.mark.parametrize(("offset", "known"), [(0, True), (32, False)])
def test_the_intercept_is_known_unless_it_shares_in_the_dependence(offset, known):
    with pytest.warns(lib.RankWarning):
        fit = lib.summarize(np.c_[u + 20, 1.8 * (u + 20) + offset], e, intercept=True)
    alone = sm.OLS(e, np.c_[i**0, u + 20]).fit().bse[0]
    assert_allclose(fit.se, [alone if known else np.nan, np.nan, np.nan])


def test_dependence_in_single_precision():
    c, output = np.float32(20 + 1.37 * u), 1 + 2 * u + e
    both, square = np.c_[c, 1.8 * c + 32], np.float32(u**2)
    with pytest.warns(lib.RankWarning):
        fit = lib.summarize(both, output, intercept=True)
    assert_allclose(fit.F, [-50.92, 0.3656, 0.6580], rtol=2e-4)
    assert fit.df == 10 and np.isnan(fit.p_value).all()
    t = sm.OLS(output, np.c_[i**0, u, u**2]).fit().tvalues[2]
    for small, large in (both, np.c_[both, square]), (c, np.c_[both[:, 1], square]):
        result = lib.f_test(small, large, output, intercept=True)
        assert result.df == (1, 9) and result.statistic == pytest.approx(t**2, rel=1e-4)
    with pytest.raises(ValueError, match="not nested"):
        lib.f_test(c, both, output, intercept=True)


def test_a_penalty_gives_dependent_columns_a_spread_but_no_test():
    fit = lib.summarize(np.c_[u, u, i], e, lib.regrRR, q=1)
    assert np.isfinite(fit.se).all() and np.isnan(fit.p_value).tolist() == [True, True, False]


def test_an_uncentred_r2_says_so():
    x, output = u + 100, 501 + 2 * u + e
    fit, peer = lib.summarize(x, output), sm.OLS(output, x).fit()
    centred = 1 - peer.ssr / peer.centered_tss
    assert_allclose([fit.r2, fit.centred_r2], [peer.rsquared, centred])
    assert "uncentred R² = 0.9996" in repr(fit) and f"is {centred:.4f}" in fit.notes[1]
    assert "centred" not in repr(lib.summarize(np.c_[INDICATORS, x], output))
    assert "weighted R²" in repr(lib.summarize(x, output, lib.regrWLS, w=i + 1, intercept=True))


def test_f_test_agrees_with_statsmodels():
    small, large = (sm.OLS(y, np.c_[ONES, columns]).fit() for columns in (X[:, 0], X))
    statistic, p_value, extra = large.compare_f_test(small)
    result = lib.f_test(3 * X[:, 0] + 1, X, y, intercept=True)
    assert result.df == (extra, 36)
    assert_allclose([result.statistic, result.p_value], [statistic, p_value])


def test_vif_agrees_with_statsmodels():
    peer = [variance_inflation_factor(np.c_[ONES, X], j) for j in (1, 2, 3)]
    assert_allclose(lib.vif(X), peer)
    assert_allclose(lib.vif(np.c_[ONES, X]), [np.nan, *peer])
    assert_allclose(lib.vif(np.c_[X, 2 * X[:, 0]]), [np.inf, *peer[1:], np.inf])


@pytest.mark.parametrize("centered", [False, True])
def test_vif_with_a_penalty(centered):
    repeated = np.c_[X, X[:, 0]]
    columns = repeated - centered * repeated.mean(axis=0)
    A = columns.T @ columns + 7 * np.eye(4)
    assert_allclose(lib.vif(repeated, 7, centered), A.diagonal() * np.linalg.inv(A).diagonal())


def test_dependent_columns_have_an_infinite_condition_number():
    assert lib.condition_number(np.c_[X, X.sum(axis=1)]) == np.inf
