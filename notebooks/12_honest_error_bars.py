# %% [markdown] id="5a23c143a12a" slides=["= When the noise is not as assumed | Least squares says that | That error bar rests | But the rich households"]
# # 12 · Honest error bars
#
# Least squares says that Engel's Belgian households spent 0.485 of an extra franc on food, with a
# standard error of 0.014. That error bar rests on assumption A3 of lesson 02: the rows are equally
# noisy, and their noises are uncorrelated. But the rich households are far noisier than the poor.
# When the noise is not as assumed, what is left of the error bars?
#
# As in lesson 04, we plant a line on Engel's 235 incomes, add noise whose deviation is 9% of income,
# and simulate 4,000 surveys. Each gives a slope, and the usual 95% interval. Its *coverage* is the share
# of surveys in which it holds the planted slope.

# %% id="139358215156"
import numpy as np
import pandas as pd
from scipy import optimize, stats

from lesson_lib import datasets, poly_design, regrHuber, regrMLR, regrWLS, summarize
from lesson_lib.plots import COLOR, SERIES, figure, panels, show, slider

SEED = 12
rng = np.random.default_rng(SEED)

# %% id="a2bf00b78455"
engel = datasets.engel().sort_values("income", kind="stable")
income, food = engel["income"].to_numpy(), engel["food"].to_numpy()
X = poly_design(income, 1)
k, n = X.shape
F_true, deviation = np.array([70, 0.57]), 0.09 * income
surveys = (X @ F_true)[:, None] + deviation[:, None] * rng.normal(size=(k, 4000))

F_runs = regrMLR(X, surveys)
sigma_runs = np.sqrt(((surveys - X @ F_runs) ** 2).sum(axis=0) / (k - n))
reach = stats.t.ppf(0.975, k - n) * sigma_runs * np.sqrt(np.linalg.inv(X.T @ X)[1, 1])
covered = abs(F_runs[1] - F_true[1]) < reach
print(f"mean slope {F_runs[1].mean():.2f}, coverage {covered.mean():.0%}")

# %% id="10c3cd8457e6" slides=["| @figure | we plant a line on ... 4,000 surveys"]
# Figure: the usual intervals of a hundred surveys
ax = figure("The usual 95% interval misses about half the time", "survey", "slope", height=3.4)
for label, chosen, style in [
    ("holds the truth", covered, {"color": COLOR["MLR"], "lw": 1.2}),
    ("misses it", ~covered, {"color": SERIES[3], "lw": 3}),
]:
    run = np.flatnonzero(chosen[:100])
    ax.vlines(run, F_runs[1, run] - reach[run], F_runs[1, run] + reach[run], label=label, **style)
ax.axhline(F_true[1], color=COLOR["truth"], lw=1, label="truth")
ax.set_ylim(0.44, 0.72)
ax.legend(ncols=3, loc="upper center")
show(ax, "A hundred short intervals scatter round the true slope, and about half do not reach it.")

# %% [markdown] id="7a29ffbda251" slides=["The slope is right, and its error bar is wrong | The slopes are right on average ... | It is the intervals | Lesson 04 changed the fit | Here we keep the fit", "Two rows: it matters where the noise is | Lesson 02 fitted a line | Keep the two noises | $$ frac{1}{25} | + Exchange the variances | + The usual formula has room ... in both cases", "Each row's variance counts by its squared multiplier | a coefficient's error is ... | If the noises are uncorrelated, with | (12a)"]
# The slopes are right on average, since the proof of [(4.12)](02_consistency_and_sensitivity.ipynb#cell-id=59ccc134c656) never used A3. It is the intervals that
# are too short. Lesson 04 changed the fit, with weights that needed a model of the noise. Here we
# keep the fit and mend its error bar, with no such model.
#
# ## In this lesson
#
# You will derive standard errors that survive unequal noise and rows that come in groups, and find
# the rows on which a result hangs. You need intervals from
# [lesson 02](02_consistency_and_sensitivity.ipynb), leverage from
# [lesson 03](03_fit_and_validation.ipynb), and weights from
# [lesson 04](04_weighted_and_recursive.ipynb). This lesson goes beyond the course's two sources.
# Allow about 60 minutes for the core.
#
# ## Two rows, by hand
#
# Lesson 02 fitted a line through the origin to the loads 1 and 2, and found the slope's error to be
# $\frac{1}{5} e(1) + \frac{2}{5} e(2)$. Keep the two noises uncorrelated, but give them the variances
# 1 and 9. Then
#
# $$
# \mathrm{Var}(\hat F) = \frac{1}{25} \cdot 1 + \frac{4}{25} \cdot 9 = 1.48.
# $$
#
# Exchange the variances, and this becomes $9/25 + 4/25 = 0.52$. The usual formula has room for only
# one $\sigma^2$. Given their mean, 5, it answers 1 in both cases. So it can err either way, because it
# ignores *where* the noise is.
#
# The same holds for any fit. By [(4.11)](02_consistency_and_sensitivity.ipynb#cell-id=59ccc134c656), a coefficient's error is $\sum_\kappa a(\kappa) e(\kappa)$,
# where the *multipliers* $a(\kappa)$ form that coefficient's row of $X^{+}$. If the noises are
# uncorrelated, with variances $\sigma_\kappa^2$, then
#
# $$
# \mathrm{Var}(\hat F_j) = \sum_{\kappa=1}^{k} a(\kappa)^2 \sigma_\kappa^2. \qquad (12a)
# $$

# %% id="4b7e6109e08e"
a = np.linalg.pinv(X)[1]  # the slope's multipliers
true_deviation = np.sqrt(a**2 @ deviation**2)  # (12a)
claimed = np.sqrt(a @ a * np.mean(deviation**2))  # the same, with the mean variance in every row
print(f"the slope's deviation: {F_runs[1].std():.3f} simulated, {true_deviation:.3f} by (12a)")
print(f"with one variance for all rows: {claimed:.3f}")

# %% id="5b7fc0cd2fb4" slides=["| @figure | the richest fifth holds 73% ... | Its noise is what matters"]
# Figure: where the multipliers are large, and where the noise is
fifths = ["poorest", "second", "middle", "fourth", "richest"]
left, right = panels(
    "The slope leans on the very households that are noisiest",
    {"xlabel": "fifth of the households", "ylabel": "share of the sum of a(κ)² (%)"},
    {"xlabel": "fifth of the households", "ylabel": "mean noise variance (francs²)"},
    height=3.2,
)
left.bar(fifths, 100 * (a**2).reshape(5, -1).sum(axis=1) / (a**2).sum(), color=COLOR["MLR"])
right.bar(fifths, (deviation**2).reshape(5, -1).mean(axis=1), color=COLOR["data"])
right.axhline(np.mean(deviation**2), color=COLOR["truth"], ls="--", lw=1, label="mean of all rows")
show(left, "Two bar charts. The richest fifth towers over the others in both.")

# %% [markdown] id="042b4aea3c10" slides=["The sandwich holds for any noise | Let the noise have any | The error is X^{+} E | (12b) | This is the sandwich | + Under A3 the filling"]
# For a slope, $a(\kappa)$ is proportional to the input's distance from its mean, by [(1f)](01_least_squares.ipynb#cell-id=6f0d192d3c1b). So the
# richest fifth holds 73% of the squared multipliers. Its noise is what matters, but $\hat\sigma^2$
# averages that with the noise of four quiet fifths.
#
# ## The sandwich
#
# Now with matrices. Let the noise have any covariance matrix $\Sigma$. The error is $X^{+} E$, so
# lesson 02's rule $B \Sigma B^T$ gives
#
# $$
# \mathrm{Cov}(\hat F) = X^{+} \Sigma (X^{+})^T = (X^T X)^{-1} \, X^T \Sigma X \, (X^T X)^{-1}. \qquad (12b)
# $$
#
# This is the **sandwich**: a filling $X^T \Sigma X$ between two slices of $(X^T X)^{-1}$. Under A3 the
# filling is $\sigma^2 X^T X$, one slice cancels, and [(4.13)](02_consistency_and_sensitivity.ipynb#cell-id=1dd0418208dc) returns. For uncorrelated noise, $\Sigma$
# is diagonal, and (12b) has the sums (12a) on its own diagonal. Here is $\Sigma$ under A3, and in the
# three ways in which this lesson lets it fail. The last, for rows in order of time, waits for
# "Going further".

# %% id="7a92c77b6be1" slides=["Three ways for A3 to fail, as pictures of $\\Sigma$ (white is zero) | @figure"]
# Figure: four covariance matrices of the noise
row = np.arange(12)
pictured = {
    "A3": 0.6 * np.eye(12),
    "unequal noise": np.diag(np.linspace(0.1, 1, 12)),
    "groups of four": 0.3 * np.eye(12) + 0.3 * (row[:, None] // 4 == row // 4),
    "a memory": 0.6 * 0.6 ** abs(row[:, None] - row),
}
bare = {"xticks": [], "yticks": [], "xlabel": "row", "ylabel": "row"}
title = "A3 can fail on the diagonal of Σ, or off it (darker is larger, and white is zero)"
axes = panels(title, *({"title": name, **bare} for name in pictured), height=2.7)
for ax, matrix in zip(axes, pictured.values(), strict=True):
    ax.imshow(matrix, cmap="Greys", vmin=0, vmax=1)
show(axes[0], "An even diagonal, a darkening diagonal, three blocks, and a fading band.")

# %% [markdown] id="4c7989ccde4b" slides=["We need only a sum of the variances | How can we estimate | We cannot, and we need not | + A squared noise | + It is a very rough", "HC1 fills the sandwich with squared residuals | We cannot see the noise | They are too small | One scales them all alike | (12c)", "HC3 fills it with squared leave-one-out errors | the fit follows a row of high ... | So the other repair | (12d) | Put either into"]
# ### Estimating the filling
#
# Start with unequal noise. How can we estimate $k$ unknown variances from $k$ readings? We cannot, and
# we need not: (12a) asks only for their weighted *sum*. A squared noise $e(\kappa)^2$ has the expectation
# $\sigma_\kappa^2$. It is a very rough estimate of that one variance, but in a sum over many rows its
# errors average out.
#
# We cannot see the noise, so we use the residuals $\hat e(\kappa)$. They are too small, because the fit
# follows the noise, and there are two common repairs. One scales them all alike, as in [(2e)](02_consistency_and_sensitivity.ipynb#cell-id=478b6e1f35ba):
#
# $$
# \hat\Sigma = \frac{k}{k - n} \, \mathrm{diag}\big(\hat e(\kappa)^2\big). \qquad (12c)
# $$
#
# But the fit follows a row of high leverage $h_\kappa$ most closely, and such rows tend to have the
# large multipliers. So the other repair takes each row's leave-one-out error [(3e)](03_fit_and_validation.ipynb#cell-id=c2020e248c00), from a fit that
# could not follow it:
#
# $$
# \hat\Sigma = \mathrm{diag}\left( \frac{\hat e(\kappa)^2}{(1 - h_\kappa)^2} \right). \qquad (12d)
# $$
#
# Put either into (12b), and the roots of its diagonal are **robust standard errors**. The first kind
# is called **HC1** and the second **HC3**, for "heteroscedasticity-consistent": right in large samples,
# even if the noise is unequal. The interval is [(2g)](02_consistency_and_sensitivity.ipynb#cell-id=5bfdebf6884c), as before.

# %% id="ffe26c29398e"
X_plus = np.linalg.pinv(X)
y = surveys[:, 0]
residual, h = y - X @ (X_plus @ y), np.diag(X @ X_plus)
diagonals = {"HC1": k / (k - n) * residual**2, "HC3": (residual / (1 - h)) ** 2}  # (12c), (12d)

for kind, diagonal in diagonals.items():
    se = np.sqrt(np.diag(X_plus @ np.diag(diagonal) @ X_plus.T))  # (12b)
    print(f"{kind} agrees with summarize:", np.allclose(se, summarize(X, y, robust=kind).se))

# %% [markdown] id="96460845459f"
# To measure coverage we need these variances for thousands of runs at once, so we write them as the
# sum (12a). The error and the residuals depend only on the noise, so no line need be planted.


# %% id="4239a276d32e"
def slope_variances(X, E):
    """The slope's error and three estimates of its variance, for each column of noise in E."""
    k, n = X.shape
    X_plus = np.linalg.pinv(X)
    a, h = X_plus[1], (X * X_plus.T).sum(axis=1)
    squares = (E - X @ (X_plus @ E)) ** 2
    return a @ E, {
        "usual": a @ a * squares.sum(axis=0) / (k - n),
        "HC1": k / (k - n) * a**2 @ squares,
        "HC3": (a / (1 - h)) ** 2 @ squares,
    }


def coverage(error, variance, df):
    """The percentage of runs in which the 95% interval holds the truth."""
    return 100 * np.mean(abs(error) < stats.t.ppf(0.975, df) * np.sqrt(variance))


# %% [markdown] id="4c47f2c42105"
# **Predict.** With noise in proportion to income, the usual 95% interval covers about half the
# time. We survey 16 times as many households, with the same spread of incomes. What is its coverage
# now?
#
# <details><summary>About 15%.</summary>
#
# No. That would happen to a biased slope. Here the error shrinks as fast as the interval.
# </details>
# <details><summary>Still about half.</summary>
#
# Right. The interval and the error both shrink fourfold, and their ratio stays wrong.
# </details>
# <details><summary>Nearly 95%.</summary>
#
# No. Many rows make up for noise that is not Gaussian. They do not mend a wrong formula for the
# variance.
# </details>

# %% [markdown] id="93080a24a270"
# ### What happens


# %% id="266a145c1af0"
def survey(power, copies):
    """Three coverages, if each income occurs `copies` times, with noise like income**power."""
    x = np.tile(income, copies)
    E = (x[:, None] / 1000) ** power * np.random.default_rng(SEED).normal(size=(len(x), 2000))
    error, variances = slope_variances(poly_design(x, 1), 90 * E)
    return {name: coverage(error, each, len(x) - 2) for name, each in variances.items()}


growth = pd.DataFrame({k * copies: survey(1, copies) for copies in (1, 2, 4, 8, 16)})
limit = 100 * (2 * stats.norm.cdf(1.96 * claimed / true_deviation) - 1)

# %% id="6d4a90060b1b" slides=["| @figure | With 235 households HC1 | Prefer HC3"]
# Figure: coverage as the survey grows
title = "More rows help the sandwich, and do nothing for the usual interval"
ax = figure(title, "households", "coverage (%)", xscale="log", ylim=(40, 100), height=3.6)
shades = {"usual": COLOR["MLR"], "HC1": SERIES[0], "HC3": SERIES[1], "clustered": SERIES[7]}
for name, marker in zip(growth.index, "os^", strict=True):
    ax.plot(growth.loc[name], marker=marker, color=shades[name], label=name)
ax.axhline(limit, color=COLOR["MLR"], ls=":", label="usual, in theory")
ax.axhline(95, color=COLOR["truth"], lw=1, label="promised")
ax.set_xticks(growth.columns)
ax.legend(loc="center right")
show(ax, "The usual coverage is flat, a little above half. HC1 and HC3 start near 90%, and rise.")

# %% [markdown] id="4d283b4902fb"
# The usual interval stays too short by a fixed factor. It reaches 0.75 true deviations each way in
# place of 1.96, and a normal error stays within that 54% of the time. With 235 households HC1 covers
# about 89%, and HC3 about 92%. They fall short because the sum (12a) is dominated by a few rich
# households, so that there is little averaging. With more rows both approach 95%. Prefer HC3, which
# gets there sooner.

# %% [markdown] id="b772e4238fa1"
# ### Other patterns of noise
#
# In the slider, the noise's deviation is proportional to income raised to `power`, and each income
# occurs `copies` times.


# %% id="19492fab699b" slides=["Let the noise's deviation go as a power of income | @figure | @task 1", "Let the noise's deviation go as a power of income | @figure | @task 2"] tags=["slider"]
# Slider: the pattern of the noise, and the size of the survey
def draw_survey(power, copies):
    found, band = survey(power, copies), 180 * (income / 1000) ** power
    left, right = panels(
        "The usual interval depends on where the noise is, and the robust ones hardly do",
        {"xlabel": "income (francs)", "ylabel": "noise (francs)", "ylim": (-1000, 1000)},
        {"ylabel": "coverage (%)", "ylim": (0, 104)},
        height=3.4,
    )
    left.fill_between(income, -band, band, color=COLOR["data"], alpha=0.3, label="± 2 deviations")
    left.plot(income, 0 * income, "|", color=COLOR["truth"], label="households")
    left.legend(loc="upper left")
    bars = right.bar(list(found), list(found.values()), color=[shades[name] for name in found])
    right.bar_label(bars, fmt="%.0f%%", label_type="center", color="white", weight="bold")
    right.axhline(95, color=COLOR["truth"], lw=1)
    return left


slider(
    draw_survey,
    "A band of noise that widens with income, beside the coverages of three intervals.",
    start={"power": 0.5, "copies": 1},
    power=[-1, -0.5, 0, 0.5, 1, 1.5, 2],
    copies=[1, 4, 16],
)

# %% [markdown] id="73442340615f" slides=["Rows that come in groups share their noise | Pupils of one school ... is a cluster | Take 40 schools ... use a new textbook | The noise has variance 1 ... the pupil's own"]
# 1. Set the power to 0, so that A3 holds. Does HC3 lose coverage?
# 2. Can the usual interval cover too often? Why would that matter?
#
# <details><summary>Answers</summary>
#
# 1. Hardly: it covers about 95%. Its price is a width that varies more from survey to survey, since
#    it rests on fewer residuals than $\hat\sigma$ does. When in doubt, that is worth paying.
# 2. Yes. At a power of −0.5 it covers about 99%. The rich households, which decide the slope, are now
#    the quiet ones. An interval that is too wide hides real effects. So a robust standard error
#    can be smaller than the usual one, and be right.
#
# </details>
#
# ## Rows that come in groups
#
# A3 has a second half: the noises are uncorrelated. Pupils of one school share teachers, and readings
# of one day share the weather. Such a group of rows is a **cluster**.
#
# Take 40 schools of 25 pupils. Half of the schools use a new textbook, and we fit each pupil's score to
# a column of ones and a column that is 1 for the new book. The noise has variance 1. A fifth of that is
# common to the whole school, and the rest is the pupil's own.


# %% id="23d8b357b1be"
def schools(count, runs):
    """Each pupil's school, the design matrix, and one column of noise for each run."""
    school = np.repeat(np.arange(count), 25)
    common, own = rng.normal(size=(count, runs)), rng.normal(size=(len(school), runs))
    return school, poly_design(school % 2, 1), np.sqrt(0.2) * common[school] + np.sqrt(0.8) * own


school, X_school, E_school = schools(40, 4000)

# %% [markdown] id="f58972f16eb4"
# **Predict.** Whole schools get a new textbook or keep the old one. A school's 25 pupils share a
# fifth of their noise variance. How often does HC3's 95% interval hold the book's true effect?
#
# <details><summary>About 60% of the time.</summary>
#
# Right. HC3 keeps $\Sigma$ diagonal, and each pupil has 24 small covariances that it leaves out.
# </details>
# <details><summary>About 90%: the correlation is weak.</summary>
#
# No. Each covariance is small, but there are 24 of them for each variance.
# </details>
# <details><summary>About 95%: it is robust.</summary>
#
# No. It is robust to unequal variances. It still takes the rows to be uncorrelated.
# </details>

# %% [markdown] id="0f9627967a92"
# ### What happens

# %% id="57a5a10341c3" slides=["None of the three sees the clusters | @output | Think of the extreme case | Then we have 40 | The formulas count"]
book_error, book_variances = slope_variances(X_school, E_school)
for name, variance in book_variances.items():
    print(f"{name:>5}: coverage {coverage(book_error, variance, 998):.0f}%")

# %% [markdown] id="552999af6f16"
# None of the three sees the trouble. Think of the extreme case, in which a school's pupils share *all*
# their noise. Then we have 40 readings, each copied 25 times. The formulas count 1,000, and give an
# error bar five times too short.

# %% [markdown] id="6f3021db6957" slides=["Add within each cluster first, and then square | With residuals for the noise | (12e) | If the G clusters | + The factors in front | + Since the sum has only"]
# ### One term for each cluster
#
# The cure is to go back to things that *are* uncorrelated. Collect the terms of the error by cluster:
#
# $$
# \hat F_j - F_j = \sum_{g=1}^{G} \Big( \sum_{\kappa \text{ in } g} a(\kappa) e(\kappa) \Big).
# $$
#
# If the $G$ clusters are uncorrelated with each other, the variances of these brackets add. Each has
# mean zero, so its square estimates its variance, just as $e(\kappa)^2$ did. So add within each cluster
# first, and *then* square. The square of a sum holds the products of all its pairs, and those bring in
# the covariances. With residuals for the noise, the **clustered standard error** is the root of
#
# $$
# \widehat{\mathrm{Var}}(\hat F_j) = \frac{G}{G - 1} \, \frac{k - 1}{k - n} \sum_{g=1}^{G} \Big( \sum_{\kappa \text{ in } g} a(\kappa) \hat e(\kappa) \Big)^2. \qquad (12e)
# $$
#
# It is the sandwich again, with a block of such products in $\hat\Sigma$ for each cluster. The factors in
# front are the customary repair for small residuals. With one row in each cluster, (12e) is HC1.
# Since the sum has only $G$ terms, $t^{\ast}$ takes $G - 1$ degrees of freedom.


# %% id="af2d96b11deb" slides=["Clustering by school restores the coverage | @output coverage | That is close to | But you must name | If the input was assigned"]
def clustered_variance(X, Y, groups):
    """(12e) for the slope, for each column of Y."""
    (k, n), G, X_plus = X.shape, len(np.unique(groups)), np.linalg.pinv(X)
    terms = X_plus[1][:, None] * (Y - X @ (X_plus @ Y))
    sums = np.array([terms[groups == g].sum(axis=0) for g in np.unique(groups)])
    return G / (G - 1) * (k - 1) / (k - n) * (sums**2).sum(axis=0)


by_school = clustered_variance(X_school, E_school, school)
first_study = summarize(X_school, E_school[:, 0], groups=school)
print("agrees with summarize:", np.isclose(np.sqrt(by_school[0]), first_study.se[1]))
print(f"coverage {coverage(book_error, by_school, 39):.0f}%")

# %% [markdown] id="7172f794de47"
# That is close to the promised 95%, with no model of what pupils share. But you must name the
# clusters, from how the data were collected, and you need a few dozen of them. If the input was
# assigned to whole groups, cluster by those groups.
#
# ## Real data: Engel's slope, honestly
#
# Here are the real households, with HC3. We sorted them by income. In the file's own order `summarize`
# also finds neighbours related, but the data name no groups to cluster by.

# %% id="ce0bd796e360" slides=["Engel's slope, with HC3 | @table | The slope is still 0.485 | The sandwich makes a fit honest"]
usual = summarize(engel[["income"]], food, intercept=True)
robust = summarize(engel[["income"]], food, intercept=True, robust="HC3")
robust

# %% [markdown] id="82d401d18e67" slides=["A row's influence is its multiplier times its leave-one-out error | leaving a row out is the same ... | That lowers the reading | A coefficient responds | (12f) | + HC3's variance is simply ...", "Cook's distance says how far one row moves the whole fit | For one number that covers | Cook's distance is the squared length | (12g) | at D_kappa = 1 ..."]
# The slope is still 0.485, but its standard error has grown from 0.014 to 0.066. Lesson 04's weighted
# slope, 0.574, lay far outside the usual interval, and lies inside this one. That fit's standard error
# was only 0.015, so weights are still worth finding. The sandwich makes a fit honest, and no more precise.
#
# ### Which rows does it hang on?
#
# Why is that error so large? A few rows may be deciding the slope.
# Lesson 03 showed that leaving a row out is the same as replacing its reading by the other rows'
# prediction. That lowers the reading by the leave-one-out error [(3e)](03_fit_and_validation.ipynb#cell-id=c2020e248c00). A coefficient responds with that
# row's multiplier, so it falls by
#
# $$
# \hat F_j - \hat F_j^{\text{without } \kappa} = a(\kappa) \, \frac{\hat e(\kappa)}{1 - h_\kappa}. \qquad (12f)
# $$
#
# This is the row's **influence** on the coefficient. Compare it with (12d): HC3's variance is simply
# the sum of the squared influences.
#
# For one number that covers all the coefficients, see how far the fitted values move. They move by the
# leave-one-out error times column $\kappa$ of $H$, whose squared length is $h_\kappa$, because
# $H^T H = H$. **Cook's distance** is the squared length of that move, divided by $n \hat\sigma^2$:
#
# $$
# D_\kappa = \frac{h_\kappa}{n \hat\sigma^2} \left( \frac{\hat e(\kappa)}{1 - h_\kappa} \right)^2. \qquad (12g)
# $$
#
# Under A3, the noise moves the fitted values by $HE$, whose squared length averages $n \sigma^2$. So at
# $D_\kappa = 1$, one row moves the fit as far as all the noise typically does.

# %% id="029bc5f05f25"
left_out = (food - X @ usual.F) / (1 - h)
influence = a * left_out  # (12f)
cook = h * left_out**2 / (n * usual.sigma**2)  # (12g)

refitted = regrMLR(X[:-1], food[:-1])  # without the richest household
print("(12f) agrees with a refit:", np.isclose(influence[-1], usual.F[1] - refitted[1]))
print("the squares add up to HC3:", np.isclose(influence @ influence, robust.se[1] ** 2))
print("(12g) agrees with .cook:  ", np.allclose(cook, usual.cook))

# %% [markdown] id="9e4bf83d8761"
# **Predict.** Suppose that Engel's richest household had spent just what the others' line predicts.
# What would become of its leverage, and of its Cook's distance?
#
# <details><summary>Both would be zero.</summary>
#
# No. Leverage depends on the inputs alone, and its income is as extreme as ever.
# </details>
# <details><summary>Both would stay large.</summary>
#
# No. A row that lies on the others' line can be left out without moving it.
# </details>
# <details><summary>Only the distance would be zero.</summary>
#
# Right. Leverage is the power to move the fit. This row would have no cause to use it.
# </details>

# %% [markdown] id="fc5c34ffebc3"
# ### What happens

# %% id="c7a4828d28f9"
obedient = summarize(X, np.append(food[:-1], X[-1] @ refitted))
for name, fit in ("as recorded", usual), ("on the line", obedient):
    print(f"{name}: leverage {fit.leverage[-1]:.2f}, Cook's distance {fit.cook[-1]:.1f}")

# %% id="5a3fa8ab56af" slides=["| @figure | The richest household has a distance | That is no reason ... with and without it"]
# Figure: each household's leverage and leave-one-out error
title = "Influence needs both leverage and a large error"
window = {"xscale": "log", "xlim": (0.0035, 0.4), "ylim": (-1200, 1500)}
ax = figure(title, "leverage", "leave-one-out error (francs)", **window)
levers = np.geomspace(0.0035, 0.4, 100)
for distance, dashes in (1, "--"), (0.1, ":"):
    edge = usual.sigma * np.sqrt(distance * n / levers)
    ax.plot(levers, edge, dashes, color=SERIES[4], lw=1.2, label=f"Cook's distance {distance}")
    ax.plot(levers, -edge, dashes, color=SERIES[4], lw=1.2)
ax.plot(h[:-1], left_out[:-1], ".", color=COLOR["data"])
ax.plot(h[-1], left_out[-1], "o", color=SERIES[3], ms=9, label="the richest")
ax.plot(h[-1], 0, "o", color="white", mec=SERIES[3], mew=2, ms=9, label="the same, on the line")
ax.legend(loc="upper right")
show(ax, "Curves of equal distance narrow as leverage grows. Only the richest is beyond that of 1.")

# %% [markdown] id="21dac5e1fc3c"
# The richest household has a distance of 9.3, and the next largest is 0.67. It alone supplies 85% of
# HC3's variance. That is no reason to delete it. Check the record, and report the fit with and without
# it.

# %% [markdown] id="3a9baa5c1207" slides=["What to remember | @list"]
# ## What to remember
#
# - Without A3, least squares is still unbiased, but its usual error bars can be wrong at any sample size.
# - The sandwich estimates the variance from the residuals. Give `summarize` the option `robust="HC3"` for
#   unequal noise, or `groups=` if rows come in clusters.
# - It needs many uncorrelated terms, of which none dominates. Cook's distance finds a row that does.
#
# ## Check yourself

# %% [markdown] id="6e9ead4d2b7b"
# **Question 1.** A coefficient has the multipliers 1 and −2. The two noises are uncorrelated, with
# the variances 4 and 1. What is its variance?
#
# <details><summary>2</summary>
#
# No. The multipliers are squared, so nothing cancels.
# </details>
# <details><summary>8</summary>
#
# Right. By (12a), $1 \cdot 4 + 4 \cdot 1$.
# </details>
# <details><summary>12.5</summary>
#
# No. That gives both rows the mean variance, but the large multiplier belongs to the quiet row.
# </details>

# %% [markdown] id="efc59c0b9830" slides=["Check yourself | @question"]
# **Question 2.** A line is fitted to evenly spaced inputs. The noise is largest in the middle of
# their range. What is the slope's usual standard error?
#
# <details><summary>Too large.</summary>
#
# Right. The middle rows swell $\hat\sigma$, but their multipliers are nearly zero.
# </details>
# <details><summary>Too small.</summary>
#
# No. That happens when the noisy rows are those at the ends.
# </details>
# <details><summary>Right on average.</summary>
#
# No. The slope is right on average. Its standard error needs A3.
# </details>

# %% [markdown] id="11df9a680d95" slides=["Check yourself | @question"]
# **Question 3.** By accident, each of 500 rows is entered four times. Which standard error stays
# about the same?
#
# <details><summary>The usual one.</summary>
#
# No. It counts four times as many rows, and halves.
# </details>
# <details><summary>HC3.</summary>
#
# No. It has four times as many terms, each a sixteenth as large, so it halves too.
# </details>
# <details><summary>The one clustered by original row.</summary>
#
# Right. The four copies have a quarter of the multiplier each, and are added before squaring.
# </details>

# %% [markdown] id="80b1131a009f"
# **Question 4.** A row has the residual 3, the leverage 0.5, and the multiplier 0.1 for the slope.
# How far does the slope move if the row is left out?
#
# <details><summary>0.15</summary>
#
# No. Divide the residual by $1 - h_\kappa$. The fit has already moved towards this row.
# </details>
# <details><summary>0.3</summary>
#
# No. That uses the residual, which understates the row's disagreement with the others.
# </details>
# <details><summary>0.6</summary>
#
# Right. The leave-one-out error is 6, and (12f) multiplies it by 0.1.
# </details>
# <details><summary>1.2</summary>
#
# No. The square of $1 - h_\kappa$ belongs to the variance.
# </details>

# %% [markdown] id="0d7d0f7692fb"
# **Question 5.** In [lesson 02](02_consistency_and_sensitivity.ipynb), leaving out an input biased
# a slope. How often does HC3's interval then hold the true coefficient, in a very large sample?
#
# <details><summary>95% of the time.</summary>
#
# No. The sandwich measures the scatter round the estimate's own mean, wherever that is.
# </details>
# <details><summary>Almost never.</summary>
#
# Right. The interval closes in on the wrong value. The sandwich does without A3, but it needs A2.
# </details>
# <details><summary>Almost always.</summary>
#
# No. The missing input swells the residuals, but the width still shrinks to zero, and the bias
# stays.
# </details>

# %% [markdown] id="85922ca1e146" slides=["Next | Do exercises | treats noise that is correlated | returns to collinear inputs"]
# ## Next
#
# Do exercises 1 to 3 of [set 12](../exercises/12_honest_error_bars/12_honest_error_bars.ipynb).
# "Going further" treats noise that is correlated in time, and wild readings. Then
# [lesson 13](13_components.ipynb) returns to collinear inputs.

# %% [markdown] id="c952864b96f9"
# ## Going further
#
# We measure what a cluster is worth, carry the sandwich over to noise that is correlated in time, and
# end with wild readings: how to spot one, and how to fit in spite of it. Allow about 60 minutes.
#
# ### What a cluster is worth
#
# Let each cluster have $k_g$ rows. Their noises have the variance $\sigma^2$, and any two in one cluster
# have the correlation $r$. If the inputs are the same throughout a cluster, as the textbook was, so is
# the multiplier $a$. The cluster's bracket is then $a$ times a sum of $k_g$ noises, whose variance has
# $k_g$ terms $\sigma^2$ and $k_g (k_g - 1)$ covariances $r \sigma^2$. The usual formula counts only the
# first kind. So the true variance is larger by the **design effect**
#
# $$
# \frac{k_g \sigma^2 + k_g (k_g - 1) r \sigma^2}{k_g \sigma^2} = 1 + (k_g - 1) r. \qquad (12h)
# $$

# %% id="39c00a386950"
design_effect = 1 + 24 * 0.2
measured_effect = book_error.var() / book_variances["usual"].mean()
print(f"design effect: {design_effect:.1f} by (12h), {measured_effect:.1f} simulated")

by_count = {}
for count in 4, 6, 10, 20, 40:
    groups, design, noise = schools(count, 4000)
    error, variances = slope_variances(design, noise)
    by_count[count] = {
        "usual": coverage(error, variances["usual"], len(groups) - 2),
        "clustered": coverage(error, clustered_variance(design, noise, groups), count - 1),
    }
by_count = pd.DataFrame(by_count)

# Here (12e) is a t test on the schools' means, with a variance too small by this factor.
counts = by_count.columns.to_numpy()
shortfall = (counts - 2) / (counts - 1) * (25 * counts - 1) / (25 * counts - 2)
t_reached = stats.t.ppf(0.975, counts - 1) * np.sqrt(shortfall)
count_theory = 100 * (2 * stats.t.cdf(t_reached, counts - 2) - 1)

# %% id="5bfb5da0dd9d"
# Figure: coverage against the number of schools
title = "Clustered errors need many clusters"
ax = figure(title, "schools", "coverage (%)", xscale="log", ylim=(45, 100), height=3.5)
ax.plot(counts, count_theory, color=shades["clustered"], label="clustered, in theory")
for name, marker in ("clustered", "D"), ("usual", "o"):
    ax.plot(by_count.loc[name], marker, color=shades[name], label=f"{name}, simulated")
ax.axhline(95, color=COLOR["truth"], lw=1, label="promised")
ax.set_xticks(counts)
ax.legend(loc="center right")
show(ax, "Clustered coverage climbs from 88% with four schools to 95%. The usual stays near 57%.")

# %% [markdown] id="b5487c2f84b6"
# Our 1,000 pupils are worth $1000 / 5.8 = 172$ independent ones. More pupils in the same schools would
# help little: a school is worth $k_g / (1 + (k_g - 1) r)$ pupils, which never passes $1 / r = 5$.
#
# With few schools, even (12e) falls short. Its brackets are the schools' mean residuals, times a
# constant. Two coefficients were fitted to those $G$ means, which leaves them $G - 2$ degrees of freedom,
# while the repair allows for $G - 1$. That gives the curve in the figure. And this is a kind case, with
# equal schools, evenly divided. If a few clusters are much larger than the rest, or only a few get the
# new book, they dominate the sum as the rich households did.
#
# ### Noise with a memory
#
# Rows taken one after another seldom fall into separate groups. Each shares some noise with its
# neighbours, which is called **autocorrelation**. The simplest model keeps a share $r$ of the last
# noise, and adds a fresh, uncorrelated push $v(\kappa)$:
#
# $$
# e(\kappa) = r \, e(\kappa - 1) + v(\kappa), \qquad \lvert r \rvert \lt 1.
# $$
#
# After $l$ steps, the share $r^l$ of the old noise is left, and the pushes since then are uncorrelated
# with it. So once the variance has settled at $\sigma^2$, two rows that are $l$ apart have the
# covariance $\sigma^2 r^l$. That fills in $\Sigma$, and (12b) gives the true variance.
#
# We simulate a heater that is switched on or off every 40 minutes, and read a thermometer each minute
# for 400 minutes. The noise has $r = 0.8$ and $\sigma = 1$ °C, and we want the heater's effect.

# %% id="387c5e2380fb"
minute, r = np.arange(400), 0.8
X_time = poly_design(minute // 40 % 2, 1)
E_time = rng.normal(size=(400, 2000))
for i in minute[1:]:
    E_time[i] = r * E_time[i - 1] + np.sqrt(1 - r**2) * E_time[i]  # This keeps the variance at 1.

apart = abs(minute[:, None] - minute)
Sigma, a_time = r**apart, np.linalg.pinv(X_time)[1]
heater_variance = a_time @ Sigma @ a_time  # (12b)
heater_error, heater_claims = slope_variances(X_time, E_time)
print(f"deviation: {np.sqrt(heater_variance):.2f} by (12b), {heater_error.std():.2f} simulated")
print(f"usual standard error: {np.sqrt(heater_claims['usual'].mean()):.2f}")
print(f"its coverage: {coverage(heater_error, heater_claims['usual'], 398):.0f}%")

# %% [markdown] id="18190c5c005d"
# Neighbouring rows have the same multiplier and similar noise, so their errors pile up where the usual
# formula expects them to cancel.
#
# We could cut the record into clusters of $L + 1$ minutes, but each cut would part two close neighbours.
# So average over all $L + 1$ ways of placing the cuts. Two rows that are $l$ apart are parted by $l$ of
# them, and share a cluster in the others. Their product therefore gets the weight $1 - l / (L + 1)$.
# Write $z(\kappa) = a(\kappa) \hat e(\kappa)$, and repair the residuals as in HC1. The result is the
# **Newey-West** estimate with $L$ *lags*:
#
# $$
# \widehat{\mathrm{Var}}(\hat F_j) = \frac{k}{k - n} \Big( \sum_\kappa z(\kappa)^2 + 2 \sum_{l=1}^{L} \Big(1 - \frac{l}{L + 1}\Big) \sum_{\kappa \gt l} z(\kappa) z(\kappa - l) \Big). \qquad (12i)
# $$
#
# It is an average of sums of squares, so it cannot be negative. The rows must be in order of time.


# %% id="af2dbaad5252"
def taper(lags):
    """The weight in (12i) of each pair of rows."""
    return np.maximum(1 - apart / (lags + 1), 0)


I_minus_H = np.eye(400) - X_time @ np.linalg.pinv(X_time)
z = a_time[:, None] * (I_minus_H @ E_time)


def newey_west(lags):
    return 400 / 398 * (z * (taper(lags) @ z)).sum(axis=0)  # (12i), for each run


first_record = summarize(X_time, E_time[:, 0], lags=20)
print("agrees with summarize:", np.isclose(np.sqrt(newey_west(20)[0]), first_record.se[1]))

# %% [markdown] id="f0373c317f5e"
# **Predict.** In a record of 400 rows, the noise's correlation dies out within about 20. To be
# safe, we give Newey-West 399 lags in place of 20. What happens to its coverage?
#
# <details><summary>It rises towards 95%.</summary>
#
# No. The extra products hold no more covariance, and residuals are tied together by the fit.
# </details>
# <details><summary>It stays the same.</summary>
#
# No. The distant products would average zero for the true noise, but not for the residuals.
# </details>
# <details><summary>It falls.</summary>
#
# Right. The $z(\kappa)$ add up to zero, so with nearly equal weights they largely cancel.
# </details>

# %% [markdown] id="ac3c92fdb2c1"
# ### What happens

# %% id="21821f309016"
all_lags = [0, 1, 2, 5, 10, 20, 50, 100, 200, 399]
estimates = np.array([newey_west(lags) for lags in all_lags])
lag_coverage = pd.Series([coverage(heater_error, each, 398) for each in estimates], all_lags)

residual_covariance = I_minus_H @ Sigma @ I_minus_H  # the rule BΣBᵀ once more
expected = np.array([a_time @ (taper(L) * residual_covariance) @ a_time for L in all_lags])
expected *= 400 / 398

# %% id="5e159312ff43"
# Figure: Newey-West against the number of lags
steps = {"xlabel": "lags L", "xticks": range(10), "xticklabels": all_lags}
left, right = panels(
    "Too few lags miss covariance, and too many cancel it",
    {"ylabel": "mean estimate / true variance", "ylim": (0, 1.05), **steps},
    {"ylabel": "coverage (%)", "ylim": (40, 100), **steps},
    height=3.5,
)
left.plot(expected / heater_variance, color=SERIES[5], label="theory")
left.plot(estimates.mean(axis=1) / heater_variance, "o", color=SERIES[5], label="2,000 runs")
left.axhline(1, color=COLOR["truth"], lw=1, label="target")
right.plot(lag_coverage.to_numpy(), "o-", color=SERIES[5])
right.axhline(95, color=COLOR["truth"], lw=1)
show(left, "Both curves rise to a broad peak, short of their targets, and then fall.")

# %% [markdown] id="8db33d7b6140"
# With 20 lags the coverage is about 91%, and with 399 about 67%. The residual is perpendicular to the
# columns of $X$, and so to the multipliers, which are a combination of them. Hence
# $\sum_\kappa z(\kappa) = 0$, and one cluster of all the rows would report no error at all. Choose $L$
# long enough for the correlation to die out, but a small part of $k$, and see that the result holds
# for half and twice that. If no $L$ does both, the record is too short. Even at its best, Newey-West
# is somewhat optimistic here.

# %% [markdown] id="1aed5d26ec3d"
# ### Generalised least squares
#
# If we know $\Sigma$, we can improve the fit itself. Lesson 04 scaled the rows until A3 held. Now we
# must also mix them. Take any invertible matrix $T$ with $T \Sigma T^T = I$. In $Ty = TXF + TE$, the
# noise has the covariance $I$, so MLR on these rows is the best linear unbiased estimator, and its usual
# error bars are right. Since $T^T T = \Sigma^{-1}$, that fit is
#
# $$
# \hat F = (X^T \Sigma^{-1} X)^{-1} X^T \Sigma^{-1} y, \qquad \mathrm{Cov}(\hat F) = (X^T \Sigma^{-1} X)^{-1}. \qquad (12j)
# $$
#
# This is **generalised least squares** (GLS). With a diagonal $\Sigma$ it is WLS. For our noise, $T$ is
# easy to find. Subtract from each row $r$ times the one before, and of the noise only the fresh push is
# left. Its variance is $(1 - r^2) \sigma^2$. The first row has none before it, so we multiply it by
# $\sqrt{1 - r^2}$ to match. A factor common to all the rows does not change the fit.


# %% id="73c88bef8d39"
def freshen(rows):
    return np.concatenate([np.sqrt(1 - r**2) * rows[:1], rows[1:] - r * rows[:-1]])


gls_error, gls_claims = slope_variances(freshen(X_time), freshen(E_time))
XtS = X_time.T @ np.linalg.inv(Sigma)
gls_covariance = np.linalg.inv(XtS @ X_time)
print("agrees with (12j):", np.allclose(gls_error, (gls_covariance @ XtS @ E_time)[1]))
print(f"deviation: {np.sqrt(gls_covariance[1, 1]):.2f} by (12j), {gls_error.std():.2f} simulated")
print(f"coverage of its usual interval: {coverage(gls_error, gls_claims['usual'], 398):.0f}%")

# %% [markdown] id="bd2eb639ebe6"
# The deviation falls from 0.27 to 0.18, and the interval is exact. GLS attends to the moments of
# switching, when the heater's effect jumps and the noise has had no time to move. The choice is the same
# as for unequal noise. A model of the noise buys precision, and the sandwich buys safety. You can have
# both: transform the rows by your best guess, and ask for robust errors of that fit. In practice $r$
# is estimated by the correlation of neighbouring residuals, and the interval is then approximate.
#
# ### Real data: is the Nile drying up?
#
# Lesson 04 followed the Nile's annual flow at Aswan from 1871 to 1970, in units of 10⁸ m³. We fit a
# trend to it, and then add an input that is 1 from 1899 on, when the flow dropped.

# %% id="1fd8e300f641"
nile = datasets.nile()
nile["after"] = 1.0 * (nile["year"] >= 1899)
river = {}
for name, inputs in ("trend", ["year"]), ("trend and step", ["year", "after"]):
    plain = summarize(nile[inputs], nile["flow"], intercept=True)
    rest = nile["flow"] - plain.F[0] - nile[inputs] @ plain.F[1:]
    river[name] = {"slope": plain.F[1], "usual error": plain.se[1]}
    for lags in 4, 8, 16:
        fit = summarize(nile[inputs], nile["flow"], intercept=True, lags=lags)
        river[name][f"{lags} lags"] = fit.se[1]
    river[name]["correlation"] = rest.autocorr()
river = pd.DataFrame(river).T
river.round(2)

# %% [markdown] id="1a9a4c072a97"
# The trend alone is a loss of 2.7 units a year. Neighbouring residuals have a correlation of 0.38, and
# with 8 lags the standard error grows from 0.52 to 0.79. The decline seems to survive. But with the
# step in the model, the trend is gone, and so is most of the correlation. One drop describes the river
# better than steady drying, though we chose its date by looking, which flatters it. Residuals that come
# in runs may be a missing input, and no standard error mends that.
#
# ### Is a residual too large?
#
# A wrong reading shows as a large error, but large against what? Suppose that A1 to A4 hold. The
# residual is $(I - H) E$, so its covariance is $\sigma^2 (I - H)(I - H)^T = \sigma^2 (I - H)$, and
# $\hat e(\kappa)$ has the variance $\sigma^2 (1 - h_\kappa)$. We divide by the root of that. A wild
# reading would swell $\hat\sigma$ and so excuse itself, so we take the estimate $\hat\sigma_{(\kappa)}$
# of the fit without that row. This gives the **studentised residual**
#
# $$
# t_\kappa = \frac{\hat e(\kappa)}{\hat\sigma_{(\kappa)} \sqrt{1 - h_\kappa}}, \qquad
# \hat\sigma_{(\kappa)}^2 = \frac{\mathrm{SSE} - \hat e(\kappa)^2 / (1 - h_\kappa)}{k - n - 1}. \qquad (12k)
# $$
#
# The second formula needs no refit. Replace the reading by the others' prediction, so that it falls by
# $d = \hat e(\kappa) / (1 - h_\kappa)$. The fit is then that of the other rows, and so is its SSE, since
# this row has no error. The vector of residuals has changed by $-d$ times column $\kappa$ of $I - H$. That
# column has the dot product $\hat e(\kappa)$ with the old residuals, and $1 - h_\kappa$ with itself. So SSE
# changes by $-2 d \hat e(\kappa) + d^2 (1 - h_\kappa) = -\hat e(\kappa)^2 / (1 - h_\kappa)$.
#
# The other rows' $\hat\sigma_{(\kappa)}$ is independent of this row's leave-one-out error, so $t_\kappa$
# follows Student's t with $k - n - 1$ degrees of freedom. As we look at all $k$ rows, we allow each a
# false alarm with the probability $0.05 / k$. Then at most 5% of clean data sets raise any.


# %% id="1670fe49c1e2"
def studentise(Y):
    """(12k) on Engel's incomes, for each column of Y."""
    residuals, room = Y - X @ (X_plus @ Y), 1 - h[:, None]
    variance_without = ((residuals**2).sum(axis=0) - residuals**2 / room) / (k - n - 1)
    return residuals / np.sqrt(variance_without * room)


t_engel = studentise(food[:, None])[:, 0]
alarm = stats.t.ppf(1 - 0.025 / k, k - n - 1)
print("agrees with .studentised:", np.allclose(t_engel, usual.studentised))
print(f"the limit is {alarm:.1f}, and the richest household has {t_engel[-1]:.1f}")

alarms = {}
for name, outputs in ("equal", rng.normal(size=(k, 4000))), ("unequal", surveys):
    alarms[name] = 100 * np.mean(abs(studentise(outputs)).max(axis=0) > alarm)
    print(f"{name} noise: an alarm in {alarms[name]:.0f}% of clean surveys")

weighted = summarize(X, food, regrWLS, w=income**-2.0)
print(f"with weights 1 / income², the richest household has {weighted.studentised[-1]:.1f}")

# %% [markdown] id="e2ed0cfb1d66"
# The richest household's −8.4 is far past the limit. But the test assumes A3, and with noise in
# proportion to income it raises an alarm in about 90% of clean surveys. Measured against the noise to
# be expected at its income, the household has −2.6, which is ordinary among 235. It is influential,
# and there is no sign that it is wrong.
#
# ### Huber's fit
#
# Sometimes readings *are* wrong, now and then: a slipped decimal point, or a loose contact. Such a row
# is an **outlier**. The sandwich would duly report a large error, but we would rather have a better fit.
# The trouble is the square. The readings 1, 2, 3, 4 and 40 have the mean 10, because each pulls in
# proportion to its error, without limit.
#
# Huber's cost is the square up to a threshold $b$, and carries on from there in a straight line:
#
# $$
# J = \sum_\kappa \ell\big(e(\kappa)\big), \qquad
# \ell(e) = \begin{cases} e^2 & \text{if } \lvert e \rvert \le b, \\ 2 b \lvert e \rvert - b^2 & \text{otherwise.} \end{cases} \qquad (12l)
# $$
#
# The derivative of $\ell$ is $2 \, \mathrm{clip}(e)$, where clipping cuts $e$ off at $\pm b$. So the
# gradient is zero where $X^T \mathrm{clip}(\hat E) = 0$. These are the normal equations, with a limit on
# each row's pull. For our five readings and $b = 2$ the solution is 3, since the clipped residuals
# $-2, -1, 0, 1, 2$ add up to zero. It would be the same if the 40 were 4,000.
#
# To solve the equations, write each clipped residual as a weight times the residual:
#
# $$
# X^T W (y - X \hat F) = 0, \qquad w(\kappa) = \min\left(1, \frac{b}{\lvert \hat e(\kappa) \rvert}\right). \qquad (12m)
# $$
#
# That is WLS, [(4.21)](04_weighted_and_recursive.ipynb#cell-id=84a60a7e1886), except that the weights depend on the fit. So start from MLR, compute the weights,
# refit, and repeat. This is **iteratively reweighted least squares**, and its result is
# **Huber regression**. For a fixed $b$, no step can raise $J$: the parabola $w e^2$, lifted to touch
# $\ell$ at the present residual, lies nowhere below $\ell$, and WLS minimises the sum of these parabolas.
#
# The threshold must suit the noise, so we take $b = c \hat\sigma$, with $c = 1.345$. Outliers would swell
# the usual $\hat\sigma$. In its place we use the median of $\lvert \hat e(\kappa) \rvert$, the
# **median absolute deviation** (MAD), divided by 0.6745, which is its value for standard normal noise.
# We estimate it afresh at each step.

# %% id="d7fcca422469"
F_huber = regrMLR(X, food)
for _ in range(50):
    size = abs(food - X @ F_huber)
    threshold = 1.345 * np.median(size) / stats.norm.ppf(0.75)
    w = threshold / np.maximum(size, threshold)  # (12m)
    F_huber = regrWLS(X, food, w)

print("agrees with regrHuber:", np.allclose(F_huber, regrHuber(X, food)))
print(f"Engel's slope is {F_huber[1]:.3f}, and the richest household has the weight {w[-1]:.2f}")

# %% [markdown] id="4007df8fe34e"
# Huber's slope of 0.537 lies between MLR's and lesson 04's. It has turned the richest household down
# without being told that the rich are noisy.
#
# What does the limit cost when there are no outliers, and what does it save when there are? The residuals
# are $E - X (\hat F - F)$, and a small error in $\hat F$ survives the clipping only in the rows whose noise
# lies inside $\pm b$. Let that be the share $p$ of them. If all rows have independent noise of one symmetric
# distribution, those rows supply about $p \, X^T X$, and the equations become
# $X^T \mathrm{clip}(E) \approx p \, X^T X (\hat F - F)$. That is MLR's error, with $\mathrm{clip}(E) / p$ for the
# noise. So in large samples
#
# $$
# \mathrm{Cov}(\hat F) \approx \frac{\mathbb{E}[\mathrm{clip}(e)^2]}{p^2} \, (X^T X)^{-1}. \qquad (12n)
# $$
#
# We try it on a line through 100 points. The noise has the deviation 1, but some readings, picked at
# random, get ten times as much.


# %% id="24902d138841"
def huber_factor(wild):
    """The fraction in (12n), if the share `wild` of the readings have the deviation 10."""
    shares, scales = np.array([1 - wild, wild]), np.array([1, 10])

    def inside(b):
        return shares @ (2 * stats.norm.cdf(b / scales) - 1)

    b = 1.345 * optimize.brentq(lambda mad: inside(mad) - 0.5, 0, 10) / stats.norm.ppf(0.75)
    unclipped = shares @ (scales**2 * stats.chi2.cdf((b / scales) ** 2, 3))  # E[e²] inside ±b
    return (unclipped + b**2 * (1 - inside(b))) / inside(b) ** 2


X_line = poly_design(np.linspace(-1, 1, 100), 1)
unit = np.linalg.inv(X_line.T @ X_line)[1, 1]
contest = {}
for wild in 0, 0.02, 0.05, 0.1, 0.2:
    spoilt = np.where(rng.random((100, 400)) < wild, 10, 1) * rng.normal(size=(100, 400))
    fits = {"MLR": regrMLR(X_line, spoilt), "Huber": regrHuber(X_line, spoilt)}
    contest[wild] = {name: np.mean(F[1] ** 2) / unit for name, F in fits.items()}
contest = pd.DataFrame(contest)

wilds = np.linspace(0, 0.2, 41)
factors = {"MLR": 1 + 99 * wilds, "Huber": [huber_factor(wild) for wild in wilds]}

# %% id="41590ff12a57"
# Figure: Huber's cost, and what it saves
left, right = panels(
    "Huber's fit costs little on clean data, and saves much on spoilt data",
    {"xlabel": "error, in deviations", "ylabel": "cost", "ylim": (0, 16)},
    {"xlabel": "wild readings (%)", "ylabel": "slope's variance / clean MLR's", "yscale": "log"},
    height=3.5,
)
miss = np.linspace(-5, 5, 201)
clipped = np.clip(miss, -1.345, 1.345)
for name, cost in ("MLR", miss**2), ("Huber", clipped * (2 * miss - clipped)):
    left.plot(miss, cost, color=COLOR[name], label=name)
    right.plot(100 * wilds, factors[name], color=COLOR[name], label=f"{name}, in theory")
    right.plot(100 * contest.columns, contest.loc[name], "o", color=COLOR[name], label="400 fits")
right.set(yticks=[1, 2, 5, 10, 20], xticks=[0, 5, 10, 15, 20])
right.legend(loc="center right")
show(left, "Huber's cost has straight flanks. Its variance creeps up where MLR's soars.")

# %% [markdown] id="a295b6e415fb"
# On clean Gaussian data, Huber's variance is 5% above MLR's, which is how 1.345 was chosen. With one
# reading in ten wild, it is 1.4 times the clean variance, against MLR's 10.9.
#
# But a row's pull in (12m) is its clipped residual times its *input*, and nothing limits the input. Let
# us put a decimal point in the wrong place, for the richest household.

# %% id="291f1f5d92af"
slips = {
    "as recorded": (X, food),
    "its food × 10": (X, np.append(food[:-1], 10 * food[-1])),
    "its income × 10": (poly_design(np.append(income[:-1], 10 * income[-1]), 1), food),
}
slopes = {name: [regrMLR(*data)[1], regrHuber(*data)[1]] for name, data in slips.items()}
slopes = pd.DataFrame(slopes, index=["MLR", "Huber"])
slopes.round(2)

# %% [markdown] id="b855527c01cd"
# The wrong output triples MLR's slope, and moves Huber's by 0.04: the row's limited pull has only turned
# from down to up. The wrong input takes away more than half of both slopes.
# So Huber's fit does not excuse you from looking at the leverages.
#
# ### When it fails
#
# Every error bar here measures scatter, and none measures bias. A missing input, a noisy input
# ([lesson 05](05_errors_in_variables.ipynb)) or a line through a curve leaves an honest interval round
# the wrong thing. So does autocorrelated noise when an earlier output is among the inputs.
#
# The sandwich fails when few terms carry its sum: a few rows of high leverage, a few clusters, or a
# record not much longer than its noise's memory. Series that wander without returning, as prices do,
# have no such limit to their memory, so fit their changes. A row of leverage 1 has a residual of zero
# whatever its noise, and HC3 is then undefined. Cook's distance leaves out one row at a time, so two wrong
# rows that agree can hide each other.
#
# Robust errors describe the coefficients. An interval for one new reading needs the noise of that very
# row, which the sandwich never estimated. And if the noise is skewed, Huber's line follows the bulk of
# the readings, and no longer their mean.
#
# *Sources.* This lesson goes beyond Hyötyniemi's Lesson 4 and O'Driscoll's paper. The sandwich for unequal
# noise is from White (1980), *Econometrica* 48, 817–838, and its repairs follow MacKinnon and White
# (1985), *Journal of Econometrics* 29, 305–325. For clusters see Liang and Zeger (1986), *Biometrika* 73,
# 13–22. (12g) is from Cook (1977), *Technometrics* 19, 15–18; (12i) from Newey and West (1987),
# *Econometrica* 55, 703–708; (12j) from Aitken (1935), *Proceedings of the Royal Society of Edinburgh* 55,
# 42–48; and (12l) from Huber (1964), *Annals of Mathematical Statistics* 35, 73–101. Engel's data are as
# used by Koenker and Bassett (1982), *Econometrica* 50, 43–61, and the Nile's are from Cobb (1978),
# *Biometrika* 65, 243–251.
