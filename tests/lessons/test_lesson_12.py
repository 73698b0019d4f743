import numpy as np
import statsmodels.api as sm
from pytest import approx
from scipy import optimize, stats

from lesson_lib import poly_design, regrHuber, regrMLR, summarize

LESSON = "12_honest_error_bars"


def test_the_opening(any_seed, says):
    v = any_seed
    says("spent {} of an extra franc", v.usual.F[1])
    says("with a standard error of {}.", v.usual.se[1])
    says("Engel's {} incomes", v.k)
    says("deviation is {}% of income", 100 * v.deviation[0] / v.income[0])
    says("simulate {} surveys", v.surveys.shape[1])
    assert v.F_runs[1].mean() == approx(v.F_true[1], abs=0.002)
    assert v.covered.mean() == approx(0.54, abs=0.04)
    assert v.F_runs[1].std() == approx(v.true_deviation, rel=0.05)
    assert v.reach[0] == approx(np.diff(summarize(v.X, v.y).ci[1])[0] / 2)
    says("richest fifth holds {}%", 100 * (v.a[-47:] ** 2).sum() / (v.a @ v.a))


def test_two_rows(says, answer):
    squares = np.linalg.pinv([[1], [2]])[0] ** 2
    says(r"\cdot 9 = {}.", squares @ [1, 9])
    says("4/25 = {}$", squares @ [9, 1])
    says("Given their mean, {}, it answers {}", np.mean([1, 9]), squares @ [5, 5])
    answer("has the multipliers 1 and", np.array([1, -2]) @ np.diag([4, 1]) @ [1, -2])


def test_the_lessons_variances_are_those_of_statsmodels(lesson):
    v = lesson
    fit = sm.OLS(v.y, v.X).fit()
    error, variances = v.slope_variances(v.X, (v.y - v.X @ v.F_true)[:, None])
    assert error == approx(fit.params[1] - v.F_true[1])
    errors = [fit.bse[1], fit.HC1_se[1], fit.HC3_se[1]]
    assert np.sqrt(np.ravel(list(variances.values()))) == approx(errors)
    assert v.se == approx(fit.HC3_se)
    fit = sm.OLS(v.E_school[:, 0], v.X_school).fit(
        cov_type="cluster", cov_kwds={"groups": v.school}
    )
    assert [v.by_school[0] ** 0.5, v.first_study.se[1]] == approx([fit.bse[1]] * 2)
    options = {"maxlags": 20, "use_correction": True}
    fit = sm.OLS(v.E_time[:, 0], v.X_time).fit(cov_type="HAC", cov_kwds=options)
    assert [v.newey_west(20)[0] ** 0.5, v.first_record.se[1]] == approx([fit.bse[1]] * 2)


def test_more_rows_mend_only_the_sandwich(any_seed, says, answer):
    v = any_seed
    few, many = v.growth[235], v.growth[16 * 235]
    assert v.growth.loc["usual"].to_numpy() == approx(v.limit, abs=4)
    says("reaches {} true deviations", 1.96 * v.claimed / v.true_deviation)
    says("within that {}% of the time", v.limit)
    near = {"15%": 15, "about half": 50, "95%": 95}
    answer("16 times as many", {text: abs(many["usual"] - x) < 10 for text, x in near.items()})
    says("HC1 covers about {}%, and HC3 about {}%", few["HC1"], few["HC3"], within=2)
    assert few["HC1"] + 2 < few["HC3"] and many[["HC1", "HC3"]].to_numpy() == approx(95, abs=2)


def test_the_slider(any_seed, says):
    v = any_seed
    says("Hardly: it covers about {}%", v.survey(0, 1)["HC3"], within=1.5)
    says("power of −0.5 it covers about {}%", v.survey(-0.5, 1)["usual"], within=1)
    _, variances = v.slope_variances(v.X, np.random.default_rng(0).normal(size=(v.k, 200)))
    assert variances["HC3"].std() > 2 * variances["usual"].std()
    assert all(88 < v.survey(power, 1)["HC3"] < 99.5 for power in (-1, 0.5, 2))


def test_clusters(any_seed, says, answer):
    v = any_seed
    says("Take {} schools of {} pupils", len(set(v.school)), sum(v.school == 0))
    assert np.cov(v.E_school[:2]) == approx(np.array([[1, 0.2], [0.2, 1]]), abs=0.08)
    found = [v.coverage(v.book_error, each, 998) for each in v.book_variances.values()]
    answer("hold the book's true effect", found[-1], within=5)
    assert max(found) < 65
    says("close to the promised {}%", v.coverage(v.book_error, v.by_school, 39), within=1.5)

    copied = v.E_school[25 * v.school, 0]
    honest = summarize(v.X_school[::25], copied[::25]).se[1]
    says("{} times too short", honest / summarize(v.X_school, copied).se[1])
    single = summarize(v.X, v.food, groups=np.arange(v.k))
    assert single.se == approx(summarize(v.X, v.food, robust="HC1").se)


def test_what_a_cluster_is_worth(any_seed, says):
    v = any_seed
    assert v.measured_effect == approx(v.design_effect, rel=0.08)
    says("$1000 / {} = {}$", v.design_effect, 1000 / v.design_effect)
    says("never passes $1 / r = {}$", 1e9 / (1 + (1e9 - 1) * 0.2))
    assert v.by_count.loc["clustered"].to_numpy() == approx(v.count_theory, abs=1.8)
    says("from {}% with four schools to {}%", *v.count_theory[[0, -1]])
    says("The usual stays near {}%", v.by_count.loc["usual"].mean(), within=2)


def test_engels_neighbours_are_related_only_in_the_file_s_order(lesson):
    unsorted = lesson.engel.sort_index()
    fit = summarize(unsorted[["income"]], unsorted["food"], intercept=True, robust="HC3")
    assert "neighbouring" in " ".join(fit.notes)
    assert "neighbouring" not in " ".join(lesson.robust.notes)


def test_engels_slope(lesson, says):
    v = lesson
    says(
        "still {}, but its standard error has grown from {} to {}",
        v.robust.F[1],
        v.usual.se[1],
        v.robust.se[1],
    )
    says("weighted slope, {}, lay far outside", v.weighted.F[1])
    assert v.usual.ci[1, 1] + 0.05 < v.weighted.F[1] < v.robust.ci[1, 1]
    says("That fit's standard error was only {}", v.weighted.se[1])


def test_influence(lesson, says, answer):
    v = lesson
    peer = sm.OLS(v.food, v.X).fit().get_influence()
    assert v.influence == approx(peer.dfbeta[:, 1])
    assert v.cook == approx(peer.cooks_distance[0]) and v.usual.cook == approx(v.cook)
    assert v.influence @ v.influence == approx(v.robust.se[1] ** 2)
    says("distance of {}, and the next largest is {}", v.cook[-1], v.cook[:-1].max())
    says("supplies {}% of HC3's", 100 * v.influence[-1] ** 2 / v.robust.se[1] ** 2)
    lever, distance = v.obedient.leverage[-1] > 0.2, v.obedient.cook[-1] > 1e-9
    fits = {"stay large": lever and distance, "Only": lever and not distance}
    answer("had spent just what", fits | {"Both would be zero": not (lever or distance)})


def test_recall(answer):
    rng = np.random.default_rng(0)
    x = np.linspace(-1, 1, 500)
    X, y = poly_design(x, 1), (1.1 - abs(x)) * rng.normal(size=500)
    truth = np.linalg.norm(np.linalg.pinv(X)[1] * (1.1 - abs(x)))
    ratio = summarize(X, y).se[1] / truth
    fits = {"large": ratio > 1.2, "small": ratio < 0.8, "on average": 0.8 <= ratio <= 1.2}
    answer("largest in the middle", fits)

    rows = np.repeat(np.arange(500), 4)

    def stays(before, after):
        return (
            0.9 < summarize(X[rows], y[rows], **after).se[1] / summarize(X, y, **before).se[1] < 1.1
        )

    hc3 = {"robust": "HC3"}
    fits = {"usual": stays({}, {}), "HC3": stays(hc3, hc3)}
    fits["clustered"] = stays({"groups": np.arange(500)}, {"groups": rows})
    answer("entered four times", fits)

    # Two rows at x = 5 have the leverage 0.5 and the multiplier 0.1. The residuals are ±3.
    answer("has the residual 3", regrMLR([5, 5], [3, -3])[0] - regrMLR([5], [-3])[0])

    x, other = rng.normal(size=(2, 20_000))
    low, high = summarize(poly_design(x, 1), x + (x + other), robust="HC3").ci[1]
    missed = low - 1 > 5 * (high - low)
    answer("leaving out an input", {"95%": not missed, "never": missed, "always": not missed})


def test_noise_with_a_memory(any_seed, says, answer):
    v = any_seed
    assert np.cov(v.E_time[:6]) == approx(v.Sigma[:6, :6], abs=0.12)
    assert v.heater_error.var() == approx(v.heater_variance, rel=0.12)
    assert v.estimates.mean(axis=1) == approx(v.expected, rel=0.06)
    assert v.expected.max() < v.heater_variance and v.lag_coverage.max() < 94
    some, all_ = v.lag_coverage[[20, 399]]
    says("coverage is about {}%, and with 399 about {}%", some, all_, within=3)
    change = all_ - some
    answer("399 lags", {"rises": change > 2, "same": abs(change) <= 2, "falls": change < -2})
    assert v.z.sum(axis=0) == approx(0, abs=1e-12)
    cuts = [(v.minute + shift) // 6 for shift in range(6)]
    assert np.mean([c[:, None] == c for c in cuts], axis=0) == approx(v.taper(5))


def test_gls(any_seed, says):
    v = any_seed
    peer = sm.GLS(v.E_time[:, 0], v.X_time, sigma=v.Sigma).fit()
    assert [v.gls_error[0], v.gls_claims["usual"][0]] == approx([peer.params[1], peer.bse[1] ** 2])
    says("falls from {} to {}", v.heater_variance**0.5, v.gls_covariance[1, 1] ** 0.5)
    assert v.gls_error.var() == approx(v.gls_covariance[1, 1], rel=0.12)
    assert v.coverage(v.gls_error, v.gls_claims["usual"], 398) == approx(95, abs=1.7)


def test_the_nile(lesson, says):
    trend, step = lesson.river.loc["trend"], lesson.river.loc["trend and step"]
    says("a loss of {} units a year", -trend["slope"])
    says("residuals have a correlation of {}", trend["correlation"])
    says("grows from {} to {}", trend["usual error"], trend["8 lags"])
    errors = ["usual error", "4 lags", "8 lags", "16 lags"]
    assert trend["slope"] < -2 * trend[errors].max() and 0 < step["slope"] < 2 * step[errors].min()
    flow, year = lesson.nile["flow"], lesson.nile["year"]
    drop, drying = (summarize(x, flow, intercept=True) for x in (lesson.nile["after"], year))
    assert drop.sigma < drying.sigma
    assert step["correlation"] < trend["correlation"] / 2


def test_studentised_residuals(any_seed, says):
    v = any_seed
    assert v.t_engel == approx(sm.OLS(v.food, v.X).fit().get_influence().resid_studentized_external)
    assert v.usual.studentised == approx(v.t_engel)
    says("household's {} is far past", v.t_engel[-1])
    assert abs(v.t_engel[-1]) > 2 * v.alarm and v.alarms["equal"] == approx(5, abs=1.2)
    says("in about {}% of clean surveys", v.alarms["unequal"], within=3)
    says("the household has {}, which", v.weighted.studentised[-1])
    assert v.k * 2 * stats.norm.cdf(v.weighted.studentised[-1]) > 1


def test_huber_by_hand(says):
    def cost(level, last):
        e = abs(np.array([1, 2, 3, 4, last]) - level)
        return np.where(e <= 2, e**2, 4 * e - 4).sum()

    says("and 40 have the mean {}", np.mean([1, 2, 3, 4, 40]))
    for last in 40, 4000:
        says("the solution is {},", optimize.minimize_scalar(cost, args=(last,)).x, within=1e-4)
    says("divided by {}, which", stats.halfnorm.median())


def test_huber_on_engel(lesson, says):
    v = lesson
    assert v.F_huber == approx(sm.RLM(v.food, v.X).fit().params, rel=1e-5)
    assert v.F_huber == approx(regrHuber(v.X, v.food))
    says("Huber's slope of {} lies between", v.F_huber[1])
    assert v.usual.F[1] < v.F_huber[1] < v.weighted.F[1] and v.w[-1] < 0.2
    assert v.food[-1] < v.X[-1] @ v.F_huber < 5 * v.food[-1]
    recorded, output, income = (v.slopes[name] for name in v.slips)
    says("triples MLR's slope, and moves Huber's by {}", output["Huber"] - recorded["Huber"])
    assert round(output["MLR"] / recorded["MLR"]) == 3 and (income < recorded / 2).all()


def test_hubers_price_and_gain(any_seed, says):
    v = any_seed
    says("variance is {}% above MLR's", 100 * (v.huber_factor(0) - 1))
    says(
        "it is {} times the clean variance, against MLR's {}", v.huber_factor(0.1), 0.9 + 0.1 * 100
    )
    for name, theory in v.factors.items():
        expected = np.interp(v.contest.columns, v.wilds, theory)
        assert v.contest.loc[name].to_numpy() == approx(expected, rel=0.35)
    assert 1 < v.contest[0]["Huber"] / v.contest[0]["MLR"] < 1.15
