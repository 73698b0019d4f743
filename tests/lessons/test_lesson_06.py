import numpy as np
import pytest
from numpy.testing import assert_allclose
from pytest import approx
from scipy import stats

from lesson_lib import (
    ConvergenceWarning,
    f_test,
    iterated_iv,
    lagged,
    regrIV,
    regrMLR,
    simulate_ar,
    summarize,
)

LESSON = "06_instrumental_variables"


def test_only_iv_finds_the_gain(any_seed, says):
    v = any_seed
    final = [estimates[-1] for estimates in v.running.values()]
    says("at {}, TLS at {}, and the ratio at {}", *final, within=0.07)
    says("MLR settles at {}, TLS at {} and IV at the true gain of {}", *final, within=0.07)
    says(r"\cdot 2}{{}} = {}, \qquad", np.mean(v.z * v.x), final[2], within=0.08)
    says(r"\frac{{}}{1 + 1} = {}.", np.mean(v.x * v.y), final[0], within=0.08)
    assert_allclose(v.F_iv, regrIV(v.x, v.y, v.z))


def test_the_ingredients_of_the_variance(any_seed, says):
    v = any_seed
    noise, spread, r = np.var(v.y - 2 * v.x), v.x.var(), np.corrcoef(v.x, v.z)[0, 1]
    says(r"\cdot 1^2 = {}$", noise, within=0.17)
    says(r"$x^T x \approx {} k$", spread, within=0.08)
    says("and $r = {}$, so", r, within=0.02)
    says("variance is about ${} / k$", 200 * v.iv_theory**2)
    assert noise / spread / r**2 == approx(200 * v.iv_theory**2, rel=0.1)
    signal_variance = np.cov(v.z, v.x)[0, 1] * np.cov(v.z, v.y)[0, 1] / np.cov(v.x, v.y)[0, 1]
    assert signal_variance / v.z.var() == approx(0.5, abs=0.03)


def test_iv_is_wider_and_leans_to_the_right(any_seed, says, answer):
    iv, mlr = any_seed.iv_draws, any_seed.mlr_draws
    says("deviation is the {} that", any_seed.iv_theory)
    assert iv.std() == approx(any_seed.iv_theory, rel=0.1)
    assert 2.5 < iv.std() / mlr.std() < 3
    assert 2.005 < iv.mean() < 2.05 and iv.mean() > np.median(iv)
    leans, centred = stats.skew(iv) > 0.3, abs(np.median(iv) - 2) < 0.05
    fits = {"symmetric": not leans, "one tail": leans and centred, "halfway": not centred}
    answer("What will the histogram", fits)


def test_two_stages_and_their_standard_error(any_seed):
    v = any_seed
    assert_allclose([v.F_two[0], v.se_two], [*v.two_stage.F, *v.two_stage.se])
    assert summarize(v.X_hat, v.y2).se[0] < 0.9 * v.se_two


def test_a_weaker_instrument_widens_and_skews(any_seed, says):
    (strong, high, _), (weak, low, _) = (any_seed.weak_study(r, 0) for r in (0.5, 0.1))
    says("falls from above {} to", high - 7, within=7)
    says("to about {}. The spread", low, within=0.5)
    lower, middle, upper = np.quantile(weak, [0.25, 0.5, 0.75])
    assert upper - lower > 3 * np.ptp(np.quantile(strong, [0.25, 0.75]))
    assert upper - middle > middle - lower and weak.min() < -1 and weak.max() > 5


def test_useless_instruments_narrow_and_mislead(any_seed, says, answer):
    (one, _, honest), (many, _, dishonest) = (any_seed.weak_study(0.2, p) for p in (0, 40))
    says("median slides from {} to about {}", np.median(one), np.median(many), within=0.06)
    says("falls from over {}% to under {}%", 100 * honest - 5, 100 * dishonest + 5, within=5)
    narrower, biased = stats.iqr(many) < stats.iqr(one), np.median(many) < 1.5
    fits = {"Little": not biased, "widely": not narrower, "bunch": narrower and biased}
    answer("You add 40 more", fits)


@pytest.mark.parametrize(("r", "useless"), [(0, 10), (0.2, 10), (0.3, 5), (0.5, 20)])
def test_iv_keeps_one_over_the_statistic_of_the_bias(any_seed, r, useless):
    F, statistic, _ = any_seed.weak_study(r, useless)
    assert 2 - np.median(F) == approx(1 / statistic, abs=0.12)


def test_a_single_weak_instrument_keeps_less_of_the_bias(any_seed):
    F, statistic, _ = any_seed.weak_study(0.1, 0)
    assert 2 - np.median(F) < 0.6 / statistic


def test_consumption(lesson, says):
    share, se, _, _, statistic, _ = lesson.shares.to_numpy().T
    says("share at {}, and past consumption as the instrument puts it at {}", *share[:2])
    says("The share of {} has {} times MLR's standard error", share[1], se[1] / se[0])
    says("the best first-stage F is {}", statistic[1:].max())
    says("an F statistic of {}", statistic[4])
    assert statistic[2:4] == approx([1, 1], abs=0.15) and (share[2:4] > 1).all()
    assert se[4] == se[1:].min() and share[0] < share[4] < share[1:4].min()


def test_two_consumption_fits_fail_sargans_test(lesson, says):
    consumption, income, interest, pooled = lesson.shares["Sargan p"].dropna()
    assert max(consumption, pooled) < 0.05 < min(income, interest)
    says("fit fails Sargan's test (p = {})", consumption)
    says("so does the pooled one (p = {})", pooled)
    says("the pooled fit fails too (p = {})", pooled)
    says("pass (p = {} and {})", income, interest)
    assert lesson.agree == [True] * 4
    notes = " ".join(lesson.iv_fits["past consumption growth"].notes)
    assert "instruments are weak" in notes and "Sargan's test rejects" in notes


def test_the_anderson_rubin_sets(lesson, says, answer):
    v = lesson
    sets = [fit.anderson_rubin for fit in v.iv_fits.values()]
    for pieces, Z, curve in zip(sets, v.Z_past.values(), v.claim_curves.values(), strict=True):
        inside = [any(low < f < high for low, high in pieces) for f in v.claims]
        assert inside == [p > 0.05 for p in curve]
        assert v.claim_p(1e6, Z) == approx(f_test(v.ones, Z, v.income[4:]).p_value, rel=1e-4)
    (bounded,), *others = sets
    says("bounded set, from {} to {}", *bounded)
    says("above it between {} and {}", *bounded)
    share = v.shares["share"].iloc[1]
    says("own estimate of {} nor", share)
    assert share < 1 < bounded[0]
    says("a p-value of only {}", max(v.claim_curves["past consumption growth"]))
    says("{} of ours do", len(others))
    assert all(a == -np.inf and b < 0 < c and d == np.inf for (a, b), (c, d) in others)
    survives = [v.claim_p(1e6, Z) > 0.05 for Z in list(v.Z_past.values())[1:3]]
    answer("the slope is a million", {"It survives.": all(survives), "rejected": not any(survives)})


def test_the_set_keeps_its_level_with_weak_instruments():
    rng, held = np.random.default_rng(0), np.zeros(2)
    for _ in range(500):
        Z, (d, e) = rng.normal(size=(100, 5)), rng.normal(size=(2, 100))
        x = 0.05 * Z[:, 0] + d
        fit = summarize(x, 2 * x + d + 0.3 * e, regrIV, Z=Z, intercept=True)
        held += [any(a < 2 < b for a, b in pieces) for pieces in (fit.anderson_rubin, fit.ci[1:])]
    assert held[0] / 500 == approx(0.95, abs=0.03) and held[1] / 500 < 0.5


def test_sargans_test_keeps_its_level_and_misses_a_shared_fault(lesson, answer):
    def rejections(leak):
        rng, count = np.random.default_rng(0), 0
        for _ in range(300):
            Z, (d, e) = rng.normal(size=(200, 3)), rng.normal(size=(2, 200))
            x = Z.sum(axis=1) + d
            count += lesson.sargan_p(x[:, None], 2 * x + d + e + Z @ leak, Z) < 0.05
        return count / 300

    none_faulty, all_alike, one_faulty = map(rejections, [[0, 0, 0], [1, 1, 1], [1, 0, 0]])
    assert [none_faulty, all_alike] == approx([0.05, 0.05], abs=0.03)
    fits = {"same slope": one_faulty > 0.95, "All": all_alike > 0.5, "At least": all_alike > 0.5}
    answer("Three strong instruments", fits)


def test_recall(lesson, answer):
    rng = np.random.default_rng(0)
    white = np.linalg.qr(rng.normal(size=(10, 3))).Q
    z, x, y = (white @ np.linalg.cholesky([[6, 3, 12], [3, 5, 9], [12, 9, 40]]).T).T
    answer("covariance 3 with the input", regrIV(x, y, z)[0])

    weaker, stronger = (stats.iqr(lesson.weak_study(r, 0, k=1000)[0]) for r in (0.3, 0.6))
    answer("falls from 0.6 to 0.3", (weaker / stronger) ** 2, within=0.6)

    def serves(z):
        error = lesson.y - lesson.F_true * lesson.x
        return abs(np.corrcoef(z, error)[0, 1]) < 0.03 < abs(np.corrcoef(z, lesson.x)[0, 1])

    noise = rng.normal(size=len(lesson.x))
    tries = {"second": lesson.z + noise, "rounded": lesson.x.round(), "random": noise}
    answer("valid and relevant instrument", {name: serves(z) for name, z in tries.items()})

    x, y, _ = lesson.measure(rng, 5000)
    mlr, iv = (np.mean((y - lesson.running[name][-1] * x) ** 2) for name in ("MLR", "IV"))
    answer("Which slope does better", {"MLR's": mlr < 0.9 * iv, "IV's": iv < mlr})


@pytest.mark.parametrize("lags", [0, 1, 4])
def test_hansens_robust_version_rejects_past_consumption_only(lesson, lags):
    X, y, rejected = lesson.X_income, lesson.spending[4:], []
    for signal in lesson.candidates.values():
        Z = np.column_stack([lesson.ones, lagged(signal, [2, 3, 4])])
        terms = Z * (y - X @ regrIV(X, y, Z))[:, None]
        apart = abs(np.subtract.outer(range(len(y)), range(len(y))))
        root = np.linalg.cholesky(terms.T @ np.maximum(1 - apart / (lags + 1), 0) @ terms)
        J = np.linalg.lstsq(np.linalg.solve(root, Z.T @ X), np.linalg.solve(root, Z.T @ y))[1][0]
        rejected.append(stats.chi2.sf(J, Z.shape[1] - 2) < 0.05)
        assert summarize(X, y, regrIV, Z=Z, lags=lags).sargan.statistic == approx(J)
    assert rejected == [True, False, False, False]


@pytest.mark.filterwarnings("ignore::lesson_lib.InstrumentWarning")
def test_two_inputs_can_each_look_strong_and_not_be_told_apart():
    rng, estimates = np.random.default_rng(0), []
    for _ in range(100):
        Z, D = rng.normal(size=(300, 6)), rng.normal(size=(300, 2))
        X = Z.sum(axis=1, keepdims=True) + D
        assert min(f_test(Z[:, :1], Z, x).statistic for x in X.T) > 100
        estimates.append(regrIV(X, X @ [1, 1] + D @ [1, -1] + rng.normal(size=300), Z))
    assert np.median(estimates, axis=0) == approx([2, 0], abs=0.2)  # MLR's limit, not (1, 1).


def test_delays(any_seed, says, answer):
    v = any_seed
    middle, spread = v.middle, v.high - v.low
    says("which is MLR, with $F_1$ near {}", middle[0], within=0.015)
    assert middle[1] > 1.58
    assert_allclose(middle[2:7], v.F_ar[0], atol=0.025)
    assert spread[-1] > 3 * spread[2]
    errors = np.median(abs(np.array(v.by_delay) - v.F_ar[0]), axis=0)
    answer("Which delay works best", min((2, 3, 15), key=lambda delay: errors[delay - 1]))


def test_the_cycle_by_hand(any_seed):
    v = any_seed
    assert_allclose(v.F_cycle, v.F_arx, atol=0.15)
    assert abs(regrMLR(v.X_arx, v.y_arx[4:]) - v.F_arx).max() > 0.5
    assert np.allclose(v.F_cycle, iterated_iv(v.y_arx, 2, v.u).F)


def test_all_three_settle_and_one_is_wrong(any_seed, says, answer):
    v = any_seed
    for fits, start, end in (
        (v.ar1_fits, 0.63, 0.9),
        (v.ar2_fits, 1.28, 1.7),
        (v.arx_fits, 0.8, 1.5),
    ):
        assert all(fit.converged for fit in fits)
        assert_allclose([fit.path[[0, -1], 0] for fit in fits], [[start, end]] * 5, atol=0.08)
    starts, ends = np.array([fit.path[[0, -1], 0] for fit in v.ar2_fits]).T
    says("agree on $F_1$ near {}", ends.mean(), within=0.05)
    right, agreed = abs(ends.mean() - v.F_ar[0]) < 0.1, np.ptp(ends) < 0.1
    fits = {"true": right, "same wrong": agreed and not right, "different": not agreed}
    answer("Where does the iteration end", fits | {"Back": abs(ends - starts).max() < 0.1})


def test_heavy_noise_unsettles_predictions_but_not_delays(any_seed):
    v = any_seed
    assert not v.restless.converged
    assert [warning.category for warning in v.caught] == [ConvergenceWarning]
    assert_allclose(v.delayed.F, v.F_ar, atol=0.08)
    assert abs(v.delayed.path[0, 1]) < 0.05


def test_short_records(any_seed):
    repaired, (mlr, first, last) = any_seed.repaired, any_seed.short_errors
    assert len(repaired) >= 4
    assert sum(fit.converged for fit in repaired) > len(repaired) / 2
    assert mlr > first > last


def test_coloured_sensor_noise_defeats_delays_but_not_simulation():
    u, d = np.random.default_rng(0).normal(size=(2, 30_000))
    y = simulate_ar([0.5], lagged(u, [1])[:, 0]) + simulate_ar([0.9], d[1:])
    assert abs(iterated_iv(y, 1, u[1:], instruments="delayed").F[0] - 0.5) > 0.2
    assert iterated_iv(y, 1, u[1:]).F[0] == approx(0.5, abs=0.04)


def test_feedback_defeats_simulation():
    r, d = np.random.default_rng(0).normal(size=(2, 30_000))
    # y(κ) = 0.9 y(κ-1) + u(κ-1), under the controller u = r - 0.5 (y + d).
    recorded = simulate_ar([0.4], np.append(0, (r - 0.5 * d)[:-1])) + d
    assert abs(iterated_iv(recorded, 1, r - 0.5 * recorded).F[0] - 0.9) > 0.1
