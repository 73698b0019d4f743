# %% [markdown] id="cd041e82dedd" slides=["What can 51 samples say about 100 slopes? | A spectrometer reads | Suppose we could afford | The 50 odd-numbered | So do the even-numbered"]
# # 14 · More inputs than rows
#
# Measurements are often cheap and samples dear. A spectrometer reads 100 wavelengths in a moment,
# while each sample of meat in [lesson 00](00_start_here.ipynb) needed a chemist to measure its fat.
# Suppose we could afford only 51 samples. What can they tell us about 100 slopes and an intercept?
#
# Fitting them is all too easy. The 50 odd-numbered wavelengths and the intercept give 51 unknowns
# for 51 equations, which we can solve exactly. So do the even-numbered ones. Here are the two
# formulas, on the known samples and on 142 new ones.

# %% id="8d8a6d55fcc9"
import warnings

import numpy as np
import pandas as pd
from scipy import stats

from lesson_lib import RankWarning, datasets, lasso_path, regrLasso, regrMLR, regrRR, ridge_path
from lesson_lib.plots import COLOR, SERIES, figure, panels, show, slider

SEED = 14
rng = np.random.default_rng(SEED)

# %% id="cc442cda2c9f"
meat = datasets.tecator().drop_duplicates()
spectra, fat = meat.filter(like="ch").to_numpy(), meat["fat"].to_numpy()  # absorbances, per cent
known, new = np.split(rng.permutation(len(fat)), [51])

predicted = {}
for name, half in ("odd", spectra[:, 0::2]), ("even", spectra[:, 1::2]):
    F_half = regrMLR(half[known], fat[known], intercept=True)
    predicted[name] = F_half[0] + half @ F_half[1:]
gaps = abs(predicted["odd"] - predicted["even"])
print("the two agree on the known samples:", np.allclose(gaps[known], 0, atol=1e-3))
print(f"on the new ones, their median disagreement is {np.median(gaps[new]):.0f} points of fat")

# %% id="9b3cd238fd90" slides=["| @figure | Both formulas have a residual | When the data cannot choose"]
# Figure: what two exact fits predict
title = "Two perfect fits agree on the known samples, and on little else"
ax = figure(title, "fat by the odd wavelengths (%)", "fat by the even wavelengths (%)")
ax.plot(predicted["odd"][new], predicted["even"][new], "x", color=SERIES[1], label="new samples")
ax.plot(predicted["odd"][known], predicted["even"][known], "o", color=SERIES[0], label="known")
ax.set(xlim=(-120, 170), ylim=(-70, 120))
show(ax, "The known samples lie on the diagonal. New ones scatter widely, many below zero fat.")

# %% [markdown] id="9b22eef35eb7" slides=["One row leaves a whole line of exact fits | Take a single row | Every F on the line | + Huge coefficients were | + The shortest fit is (2, 4)"]
# Both formulas have a residual of zero, so least squares cannot prefer either. Yet they contradict
# each other about tomorrow's meat, and their wildest predictions do not even fit on the page. When
# the data cannot choose, something else must.
#
# ## In this lesson
#
# You will find the shortest of the exact fits, work out its error, and see which belief lies behind
# choosing it. You need rank from [lesson 01](01_least_squares.ipynb), collinearity from
# [lesson 07](07_collinearity.ipynb), and ridge from [lesson 09](09_ridge.ipynb). This lesson goes
# beyond the course's two sources. Allow about 60 minutes for the core.
#
# ## One row, two inputs
#
# Take a single row $x = (1, 2)$, with the output 10. Every $F$ on the line $F_1 + 2 F_2 = 10$ fits
# it: $(10, 0)$ does, and so do $(0, 5)$ and $(6, 2)$. Moving along the line, in the direction
# $(2, -1)$, changes nothing that we have measured, since that direction is perpendicular to $x$.
#
# Huge coefficients were the mark of lesson 00's failure, so take the point of the line nearest to
# the origin. We reach it by leaving the origin at right angles to the line, which is along $x$.
# Put $F = ax$ into the equation, and $5a = 10$. The shortest fit is $(2, 4)$.

# %% id="302b72f94440" slides=["| @figure | If the truth is (6, 2)"]
# Figure: the exact fits to one row
plane = {"xlabel": "coefficient F₁", "ylabel": "coefficient F₂", "aspect": "equal"}
ax = figure("The shortest fit lies along the row", **plane, xlim=(-5, 11), ylim=(-1, 7))
angle = np.linspace(0, 2 * np.pi, 200)
ax.fill(20**0.5 * np.cos(angle), 20**0.5 * np.sin(angle), color=COLOR["MLR"], alpha=0.1)
ax.axline((10, 0), (0, 5), color=COLOR["data"], label="exact fits")
ax.plot([0, 2], [0, 4], "o-", markevery=[1], ms=8, color=COLOR["MLR"], label="the shortest")
ax.plot([2, 6], [4, 2], ":", lw=4, color=SERIES[1], label="what it misses")
ax.plot(6, 2, "*", color=COLOR["truth"], ms=13, label="a possible truth")
show(ax, "A circle round the origin touches the line of exact fits at (2, 4). A star marks (6, 2).")

# %% [markdown] id="6bcb67f0fb58" slides=["The data are silent about the null space | Now let X have k | The combinations of the rows form | The n - k directions | $$ F_{\\text{row}} +"]
# If the truth is $(6, 2) = (2, 4) + (4, -2)$, we have found its part along the row, and missed the
# rest entirely.
#
# ## The shortest exact fit
#
# Now let $X$ have $k$ independent rows and $n \gt k$ columns. The combinations of the rows form the
# **row space**. The $n - k$ directions perpendicular to every row form the **null space**, and any
# $F$ is the sum of a part in each:
#
# $$
# F = F_{\text{row}} + F_{\text{null}}, \qquad X F_{\text{null}} = 0, \qquad
# \lVert F \rVert^2 = \lVert F_{\text{row}} \rVert^2 + \lVert F_{\text{null}} \rVert^2.
# $$
#
# The second part adds length and changes no fitted value, so the shortest fit has none of it. It is
# therefore a combination of the rows, $X^T a$. To fit exactly it needs $X X^T a = y$, which is $k$
# equations for the $k$ entries of $a$. Hence
#
# $$
# \hat F = X^T (X X^T)^{-1} y. \qquad (14a)
# $$
#
# This is lesson 01's solution of *minimum norm*, $X^{+} y$, and by [(9a)](09_ridge.ipynb#cell-id=26d97830dd40) it is the limit of ridge as
# $q$ falls to zero. `regrMLR` returns it, with a `RankWarning` that other fits are as good. We know
# that, so we silence the warning. As with ridge, an intercept does not count towards the length.


# %% id="a92d63dcf7d1" slides=["The shortest exact fit is a combination of the rows | [The null part] adds length and ... | [The fit] is therefore a combination ... | To fit exactly it needs | (14a) | This is lesson 01's solution ... X^{+} y | + @code F_short = X.T"]
def shortest_fit(X, y, intercept=False):
    with warnings.catch_warnings(action="ignore", category=RankWarning):
        return regrMLR(X, y, intercept=intercept)


X, y = rng.normal(size=(3, 8)), rng.normal(size=3)
F_short = X.T @ np.linalg.solve(X @ X.T, y)  # (14a)
print("fits exactly:", np.allclose(X @ F_short, y))
print("agrees with regrMLR:", np.allclose(F_short, shortest_fit(X, y)))

# %% [markdown] id="d37546451bfd"
# **Predict.** Lesson 00 fitted 101 coefficients to 105 samples of meat, and its error on new ones was
# about 15 points of fat. We keep only 51 samples, and take the shortest exact fit. What is its typical
# error on new ones?
#
# <details><summary>About 6.</summary>
#
# Right. Here, throwing away half of the samples roughly halves the error.
# </details>
# <details><summary>About 13, like guessing the average.</summary>
#
# No. The fit is blind in the null space, but new spectra lie close to the row space of the old ones.
# </details>
# <details><summary>About 20.</summary>
#
# No. With rows to spare, halving them would multiply the coefficients' error by about $\sqrt 2$.
# Here there are hardly any to spare, and that rule fails.
# </details>
# <details><summary>Over 100.</summary>
#
# No. Some exact fits are that bad. The shortest follows all the noise too, but has so many directions
# to choose from that it need not move far.
# </details>

# %% [markdown] id="93080a24a270"
# ### What happens


# %% id="9e31d4e59c67"
def rms_error(F, rows):
    return np.sqrt(np.mean((F[0] + spectra[rows] @ F[1:] - fat[rows]) ** 2))


sizes = np.array([3, 5, 10, 20, 30, 51, 70, 85, 95, 101, 105, 115, 130, 150])
shuffles = [rng.permutation(len(fat)) for _ in range(31)]


def learning_curve(fit):
    """For each number of known samples, the median error on the others."""
    errors = [
        [rms_error(fit(spectra[rows[:k]], fat[rows[:k]]), rows[k:]) for k in sizes]
        for rows in shuffles
    ]
    return pd.Series(np.median(errors, axis=0), index=sizes)


meat_shortest = learning_curve(lambda X, y: shortest_fit(X, y, intercept=True))
for count in 51, 101, 105, 150:
    print(f"{count:3} samples: median error {meat_shortest[count]:.1f}")

# %% id="b5078160a57d" slides=["| @figure | The error falls, rises to a peak ... double descent | Lesson 00 stood ... there is"]
# Figure: the error on new meat, against the number of samples
on_meat = {"xlabel": "known samples k", "ylabel": "RMS error on new samples (points of fat)"}
ax = figure("The error peaks where the rows just match the coefficients", **on_meat)
ax.plot(meat_shortest, "o-", color=COLOR["MLR"], label="shortest best fit, median of 31 shuffles")
ax.plot(105, meat_shortest[105], "o", ms=12, mfc="none", color="black", label="k as in lesson 00")
ax.set_ylim(bottom=0)
show(ax, "The error falls to about 6, climbs to a sharp peak at 101 samples, and falls again.")

# %% [markdown] id="100f567cfea8"
# The error falls, rises to a peak at $k = 101$, and falls again. This is **double descent**. The peak
# is where the samples just match the 100 slopes and the intercept. To its left we have the shortest
# exact fit, and to its right ordinary MLR. Lesson 00 stood four samples from the worst place there is,
# and would have done better with far more samples *or far fewer*.

# %% [markdown] id="715a3cbfb34f" slides=["A row that the others nearly imitate is costly to fit | [Take] the rows (1, 0, 0) and ... | + The first row pins | + Had the second row been | + What counts is how much", "Each noisy output forces a step | [Add] the noise e(kappa) to one ... | The fit must follow it | [That] leaves one direction: ... | + changes the row's fitted value by | + [So it] must have the length ...", "The error is the missing part, plus the steps | Let y = XF + E | [The] bias is the missing ... | The rows' noises are uncorrelated | (14b) | + This is lesson 07 turned", "Count the directions that each row has to itself | [Let] the entries of X be independent ... | [The] null space holds on average ... | The other rows take up | So lVert r_kappa rVert^2 is a sum | The reciprocal of a sum ... 1/(nu - 2)", "The variance explodes when no direction is spare | With more rows than inputs there is | (14c) | Between these cases"]
# ## Where the error comes from
#
# Let $y = XF + E$, with uncorrelated noise of mean zero and variance $\sigma^2$. Formula (14a) is
# linear in $y$, so we can follow signal and noise separately. From the signal $XF$ it returns
# $F_{\text{row}}$, which fits exactly and lies in the row space. As in our picture, the bias is the
# missing $F_{\text{null}}$.
#
# For the noise, take the rows $(1, 0, 0)$ and $(1, 0.1, 0)$, and raise the second output by 1. The
# first row pins $F_1$, so $F_2$ must do the work, and has to rise by 10. Had the second row been
# $(1, 0.1, 1)$, raising $F_3$ by 1 would have done. What counts is how much of the row is its own.
#
# In general, add the noise $e(\kappa)$ to one output. The fit must follow it at row $\kappa$, and stay
# put at all the others. Within the row space that leaves one direction: $r_\kappa$, the part of row
# $\kappa$ which is perpendicular to the other rows. A step $c \, r_\kappa$ changes the row's fitted value by
# $c \lVert r_\kappa \rVert^2$. For that to equal $e(\kappa)$, the step must have the length
# $\lvert e(\kappa) \rvert / \lVert r_\kappa \rVert$.
#
# The rows' noises are uncorrelated, so on average their squared steps add up:
#
# $$
# \mathbb{E} \lVert \hat F - F \rVert^2 = \lVert F_{\text{null}} \rVert^2 + \sigma^2 \sum_{\kappa=1}^k \frac{1}{\lVert r_\kappa \rVert^2}.
# \qquad (14b)
# $$
#
# A row that the others can nearly imitate is expensive to fit. This is lesson 07 turned on its
# side: in [(7e)](07_collinearity.ipynb#cell-id=7c2dee06a11a), a *column* that the others could imitate had the variance
# $\sigma^2 / \lVert r_j \rVert^2$.
#
# ### Counting the spare directions
#
# To get numbers, let the entries of $X$ be independent and standard normal. A new row of that kind
# weighs the errors of all the coefficients equally, and brings noise of its own. So the mean squared
# error of predictions is just (14b) plus $\sigma^2$.
#
# Such rows favour no direction, so the null space holds on average the share $(n - k)/n$ of
# $\lVert F \rVert^2$. The other rows take up $k - 1$ directions, and leave $n - k + 1$ to $r_\kappa$.
# So $\lVert r_\kappa \rVert^2$ is a sum of that many squared normal numbers. The reciprocal of a sum
# of $\nu$ such squares averages $1/(\nu - 2)$, as "Going further" proves. It exceeds $1/\nu$ because
# the occasional small sum counts heavily.
#
# With more rows than inputs there is no null space, and we add up [(7e)](07_collinearity.ipynb#cell-id=7c2dee06a11a) over the $n$ columns, each
# with $k - n + 1$ directions left to it. Together,
#
# $$
# \mathbb{E} \lVert \hat F - F \rVert^2 = \begin{cases} \dfrac{n - k}{n} \lVert F \rVert^2 + \dfrac{\sigma^2 k}{n - k - 1} & \text{if } k \lt n - 1, \\[2ex] \dfrac{\sigma^2 n}{k - n - 1} & \text{if } k \gt n + 1. \end{cases}
# \qquad (14c)
# $$
#
# Between these cases the average is infinite. To test the formula we take 25 inputs and
# $\sigma = 0.4$. We draw each true coefficient with the deviation $\tau = 0.2$, so that
# $\lVert F \rVert^2$ averages 1.

# %% id="c3884c92bae4"
n, sigma, tau = 25, 0.4, 0.2


def simulate(k, fit, runs=300):
    """The mean squared error of the coefficients, over fresh truths, inputs and noise."""
    X, F = rng.normal(size=(runs, k, n)), tau * rng.normal(size=(runs, n, 1))
    y = X @ F + sigma * rng.normal(size=(runs, k, 1))
    return ((fit(X) @ y - F) ** 2).sum() / runs  # fit(X) is the matrix that turns y into F̂.


def shortest_error(k, sigma):
    """The squared bias and the variance in (14c)."""
    spare = abs(n - k) - 1
    return max(n - k, 0) * tau**2, sigma**2 * min(k, n) / spare if spare > 0 else np.inf


ks, ks_tried = np.arange(1, 61), [2, 6, 10, 14, 18, 20, 30, 33, 38, 48, 60]
bias2, variance = np.transpose([shortest_error(k, sigma) for k in ks])
simulated = [simulate(k, np.linalg.pinv) for k in ks_tried]

# %% id="713cc5c786e5" slides=["| @figure | Far to the left, there | Far to the right, spare | At k = n we have"]
# Figure: the error of the shortest fit, in theory and in simulation
on_white = {"xlabel": "rows k, for 25 inputs", "ylabel": "squared error of F", "ylim": (0, 2.5)}
ax = figure("Rows remove the bias, but use up the spare directions", **on_white)
ax.plot(ks, bias2, "--", color=SERIES[0], label="bias²")
ax.plot(ks, variance, ":", color=SERIES[1], label="variance")
ax.plot(ks, bias2 + variance, color=COLOR["MLR"], label="their sum, (14c)")
ax.plot(ks_tried, simulated, "o", color=COLOR["MLR"], label="mean of 300 fits")
show(ax, "Simulation follows theory. The bias falls steadily, and the variance soars near 25 rows.")

# %% [markdown] id="fb794de59fdc"
# Each row shrinks the null space, and with it the bias. But each is also one more noisy number that
# must be fitted exactly, with one direction fewer to do it in. Far to the left, there are so many
# directions that a short step absorbs the noise. Far to the right, spare rows average it away. At
# $k = n$ we have neither protection.
#
# By (14c), 51 rows of 100 independent inputs would miss half of the truth. Why did the meat do so well? The
# missing part spoils a prediction only if the new row reaches into the null space too.

# %% id="3506a71f9015" slides=["Collinearity can be on our side | By (14c), 51 rows | Why did the meat do | + The missing part spoils | + New spectra vary as"]
centred = spectra - spectra[known].mean(axis=0)
row_space = np.linalg.svd(centred[known]).Vh[:50]  # Centring leaves 50 independent rows.
in_null = centred[new] - centred[new] @ row_space.T @ row_space
null_share = (in_null**2).sum() / (centred[new] ** 2).sum()
print(f"share of the new spectra's squared length in the null space: {null_share:.0e}")

F_planted = regrRR(spectra, fat, 1e-5, intercept=True)[1:]
null_bias = np.sqrt(np.mean((in_null @ F_planted) ** 2))
print(f"RMS bias of the predictions, for a planted truth: {null_bias:.1f} points of fat")

# %% [markdown] id="4f82f15a69c0" slides=["A prior says which coefficients we expect | Before seeing any outputs | Such a belief is called | The density of F afterwards | With normal noise, | $$ p(F", "Ridge is the most probable fit | Take the posterior's logarithm | The most probable F is the one | (14d) | That is ridge, and now | + The shortest exact fit, at q"]
# New spectra vary as the old ones do, and have under a millionth of their squared length in the null
# space.
# A small share can matter, as in [lesson 13](13_components.ipynb), so we also planted a truth, a ridge
# fit to all the samples. Its missing part costs under half a point of fat. For once, collinearity is on
# our side.
#
# ## Ridge as a prior
#
# Why should the shortest fit be better than the rest? We preferred it because we doubt that the true
# coefficients are huge. Let us state that doubt as a probability. Before seeing any outputs, we
# believe the $F_j$ to be independent and normal, with mean zero and deviation $\tau$. Such a belief
# is called a **prior**.
#
# Bayes' rule says how data change it. The density of $F$ afterwards, the **posterior**, is
# proportional to the density of the outputs given $F$, times the prior. With normal noise,
#
# $$
# p(F \mid y) \propto \exp\left( -\frac{\lVert y - XF \rVert^2}{2 \sigma^2} \right) \exp\left( -\frac{\lVert F \rVert^2}{2 \tau^2} \right).
# $$
#
# Take the posterior's logarithm, and multiply by $-2 \sigma^2$. The most probable $F$ is the one that minimises
#
# $$
# \lVert y - XF \rVert^2 + q \lVert F \rVert^2, \qquad q = \frac{\sigma^2}{\tau^2}. \qquad (14d)
# $$
#
# That is ridge, and now its penalty has a meaning: the variance of the noise over that of the
# coefficients. The shortest exact fit, at $q \to 0$, is the right answer for somebody who believes
# that there is *no noise*. In our simulation the right penalty is $0.4^2 / 0.2^2 = 4$.

# %% [markdown] id="385acaa26317"
# **Predict.** We use ridge with $q = \sigma^2 / \tau^2$, and the true coefficients are drawn from
# the prior. What does the average error do as the number of rows passes the number of
# inputs?
#
# <details><summary>It has a lower peak there.</summary>
#
# No. That is what a penalty that is too small leaves behind.
# </details>
# <details><summary>It peaks later on.</summary>
#
# No. The peak comes from following every output exactly, and ridge never has to do that.
# </details>
# <details><summary>It keeps falling.</summary>
#
# Right. A method that weighs each row correctly cannot expect to lose by having one more.
# </details>

# %% [markdown] id="0f9627967a92"
# ### What happens

# %% [markdown] id="b39600d7aaf1" slides=["With the right penalty, more rows never raise the average error | Under the prior, the truth's | Put that into ridge's | (14e) | A further row can only add"]
# Under the prior, the truth's squared component $\alpha_j^2$ averages $\tau^2$ in every direction.
# Put that into ridge's error [(9e)](09_ridge.ipynb#cell-id=56e7a1207abc). With $q \tau^2 = \sigma^2$ the numerator becomes
# $\sigma^2 (q + \lambda_j)$, and one factor cancels:
#
# $$
# \mathbb{E} \lVert \hat F - F \rVert^2 = \sum_{j=1}^n \frac{q^2 \tau^2 + \sigma^2 \lambda_j}{(\lambda_j + q)^2} = \sum_{j=1}^n \frac{\sigma^2}{\lambda_j + q}.
# \qquad (14e)
# $$
#
# A direction in the null space has $\lambda_j = 0$ and costs $\tau^2$, the prior's own variance. None
# can cost more. A further row can only add to the sum of squares along every direction, so it lowers no
# eigenvalue, and (14e) never rises. For the meat we know neither $\sigma$ nor $\tau$, and let
# leave-one-out choose $q$.

# %% id="060d9a1c7a8a"
designs = rng.normal(size=(30, ks.max(), n))
# .mT transposes each matrix in a stack of them.
eigenvalues = np.array([np.linalg.eigvalsh(designs[:, :k].mT @ designs[:, :k]) for k in ks])


def ridge_error(q, sigma):
    """The first sum in (14e), which holds for any q. One mean over the designs for each k."""
    terms = (q**2 * tau**2 + sigma**2 * eigenvalues) / (eigenvalues + q) ** 2
    return terms.sum(axis=2).mean(axis=1)


def ridge_by_loo(X, y):
    path = ridge_path(X, y, np.logspace(-8, 2, 21), intercept=True)
    return path.F[path.loo_mse.argmin()]


q_prior, ks_ridge = sigma**2 / tau**2, np.arange(5, 61, 10)
simulated_ridge = [
    simulate(k, lambda X: np.linalg.solve(X.mT @ X + q_prior * np.eye(n), X.mT)) for k in ks_ridge
]
meat_ridge = learning_curve(ridge_by_loo)
print(f"ridge on the meat: {meat_ridge[51]:.1f} with 51 samples, {meat_ridge[101]:.1f} with 101")

# %% id="5378e659c489" slides=["| @figure | The extra rows were good data"]
# Figure: ridge beside the shortest fit
left, right = panels(
    "With the right penalty there is no peak",
    {"title": "Simulated inputs", **on_white},
    {"title": "The meat", **on_meat, "ylabel": "RMS error (points of fat)", "ylim": (0, 25)},
)
left.plot(ks, bias2 + variance, color=COLOR["MLR"], label="shortest fit")
left.plot(ks, ridge_error(q_prior, sigma), color=COLOR["ridge"], label="ridge, (14e)")
left.plot(ks_ridge, simulated_ridge, "o", color=COLOR["ridge"], label="300 fits")
right.plot(meat_shortest, "o-", color=COLOR["MLR"])
right.plot(meat_ridge, "o-", color=COLOR["ridge"])
show(left, "In both panels ridge's error runs smoothly under the peak of the shortest fit.")

# %% [markdown] id="a82bc5de5e08"
# The peak is gone, in the simulation and on the meat. The extra rows were good data all along, and
# did harm only because we insisted on fitting them exactly.

# %% [markdown] id="d51a466ff146"
# ### Noise and penalty
#
# The slider sets the true noise and the penalty, with $\tau$ kept at 0.2.


# %% id="77843dd65112" slides=["Noise and penalty, with $\\tau = 0.2$ | @figure | @task 1", "Noise and penalty, with $\\tau = 0.2$ | @figure | @task 2", "Noise and penalty, with $\\tau = 0.2$ | @figure | @task 3"] tags=["slider"]
# Slider: the noise and the penalty
def draw_errors(sigma, q):
    errors = ridge_error(q, sigma)
    title = f"With 25 rows, ridge has the error {errors[n - 1]:.2f}"
    ax = figure(title, **on_white)
    shortest = [sum(shortest_error(k, sigma)) for k in ks]
    ax.plot(ks, shortest, color=COLOR["MLR"], label="shortest fit")
    ax.plot(ks, errors, color=COLOR["ridge"], label="ridge")
    ax.axhline(1, color=COLOR["truth"], lw=1, label="guessing F = 0")
    ax.legend(loc="upper right")
    return ax


slider(
    draw_errors,
    "With a very small penalty, ridge's error follows that of the shortest fit.",
    start={"sigma": 0.4, "q": 0.01},
    sigma=[0.1, 0.2, 0.4, 1],
    q=[0.01, 0.05, 0.25, 1, 4, 25, 100, 400],
)

# %% [markdown] id="1b6a07579cad" slides=["What to remember | @list"]
# 1. Set `sigma` to 1. Work out the best penalty, and then try its neighbours.
# 2. Keep that noise. With fewer than 25 rows, is the shortest fit ever better than guessing zero?
# 3. Set `sigma` to 0.1, and look at 10 rows. Why does no penalty help much?
#
# <details><summary>Answers</summary>
#
# 1. By (14d) it is $1 / 0.2^2 = 25$. It is the best at every number of rows, since $k$ is not in the
#    formula.
# 2. No. By (14c), $k$ rows remove $k / 25$ of bias, and add $k / (24 - k)$ of variance. With this much
#    noise there is no first descent.
# 3. The null space holds 0.6 of the truth, and ridge leaves it empty just as the shortest fit does.
#    Only more rows, or a better prior, can fill it.
#
# </details>
#
# ## What to remember
#
# - With more inputs than rows, a perfect fit proves nothing. The data are silent about the null space,
#   and your prior fills it.
# - Noise harms the shortest fit most when rows and coefficients are about equal in number.
# - Ridge is the most probable fit under a normal prior, with $q = \sigma^2 / \tau^2$.
#
# ## Check yourself

# %% [markdown] id="9f5f49328ddd" slides=["Check yourself | @question"]
# **Question 1.** The only row is $(3, 4)$, and its output is 50. Which is the exact fit of minimum
# norm?
#
# <details><summary>$(0, 12.5)$</summary>
#
# No. That has the fewest inputs, but its length is 12.5, and 10 is possible.
# </details>
# <details><summary>$(6, 8)$</summary>
#
# Right. It is a multiple of the row, so it has no part in the null space.
# </details>
# <details><summary>$(7.14, 7.14)$</summary>
#
# No. Equal shares are shortest only for equal inputs. The larger input does more for the same length.
# </details>

# %% [markdown] id="b69f5fd05526"
# **Question 2.** You have 100 rows of 1,000 independent standard normal inputs, and no noise at all.
# What share of $\lVert F \rVert^2$ does the shortest exact fit miss, on average?
#
# <details><summary>0%</summary>
#
# No. Without noise there is no variance, but the bias remains.
# </details>
# <details><summary>10%</summary>
#
# No. That is the share in the row space, which it finds.
# </details>
# <details><summary>90%</summary>
#
# Right. Of the 1,000 directions, 900 are perpendicular to every row.
# </details>

# %% [markdown] id="354405a93497"
# **Question 3.** The noise has a deviation of 2, and you expect coefficients with a deviation of 0.5.
# Which ridge penalty says so?
#
# <details><summary>0.0625</summary>
#
# No. That is upside down. More noise calls for more penalty, and larger coefficients for less.
# </details>
# <details><summary>4</summary>
#
# No. That is the ratio of the deviations. The cost holds squares, so it needs the variances.
# </details>
# <details><summary>16</summary>
#
# Right. By (14d) it is $2^2 / 0.5^2$.
# </details>

# %% [markdown] id="f290c7a55f6f" slides=["Check yourself | @question"]
# **Question 4.** MLR on 200 noisy rows of 200 inputs predicts very badly. Which change will *not* help?
#
# <details><summary>Solving with more digits.</summary>
#
# Right. The variance belongs to the exact solution. Round-off has nothing to do with it.
# </details>
# <details><summary>Keeping only 100 rows, and taking the shortest fit.</summary>
#
# No. That steps away from the peak and does help, although a penalty would make better use of the rows.
# </details>
# <details><summary>Collecting 100 more rows.</summary>
#
# No. That helps a great deal: by (14c) the error becomes about $2 \sigma^2$.
# </details>

# %% [markdown] id="fbf8fe463c93"
# **Question 5.** [Lesson 09](09_ridge.ipynb) found that units matter to ridge, and not to MLR.
# With more inputs than rows, you rewrite one input from metres to millimetres. What happens to its part
# in the shortest fit's predictions?
#
# <details><summary>It stays the same.</summary>
#
# No. That needs a unique best fit. Here length chooses among the fits, and length depends on units.
# </details>
# <details><summary>It grows.</summary>
#
# Right. The same effect now needs a thousandth of the coefficient, so this input is nearly free to use.
# A choice of units is a choice of prior.
# </details>
# <details><summary>It shrinks.</summary>
#
# No. Its coefficient shrinks, but multiplies numbers a thousand times as large.
# </details>

# %% [markdown] id="2032a8cef495" slides=["The course ends where it began | Most remedies on the way | With your own data", "Next | Do exercises | \"Going further\" estimates"]
# ## Next
#
# Do exercises 1 to 3 of [set 14](../exercises/14_more_inputs_than_rows/14_more_inputs_than_rows.ipynb).
# "Going further" estimates the prior from the data, and tries another: that only a few inputs matter.
#
# The course ends where it began, with 105 samples of meat and a formula that failed. You can now say
# why it failed, and mend it. Most remedies on the way added something that the squared errors alone did
# not know: a weight, an instrument, a few directions as in [lesson 13](13_components.ipynb), or a
# prior. With your own data, ask what you are assuming, plant a truth to see whether your method finds it, and keep some rows
# aside. When something looks wrong, start from the [guide to remedies](../docs/remedies.md).

# %% [markdown] id="fb78f6177a1d"
# ## Going further
#
# Allow about 75 minutes. Run these cells in order, after those of the core.
#
# ### The mean of a reciprocal
#
# Formula (14c) used the mean of $1/g$, where $g$ is a sum of $\nu$ squares of independent standard
# normal numbers. This $g$ has the chi-squared distribution, whose density is
# $g^{\nu/2 - 1} e^{-g/2}$ divided by its integral $C_\nu$ from 0 to $\infty$. Dividing by $g$ lowers
# the power by one, so the mean of $1/g$ is $C_{\nu - 2} / C_\nu$. For $\nu \gt 2$, integrate by parts:
#
# $$
# C_\nu = \Big[ -2 g^{\nu/2 - 1} e^{-g/2} \Big]_0^\infty + (\nu - 2) \int_0^\infty g^{\nu/2 - 2} e^{-g/2} \, dg = (\nu - 2) \, C_{\nu - 2}.
# $$
#
# So the mean is $1 / (\nu - 2)$. For $\nu \le 2$ the integral $C_{\nu - 2}$ diverges at zero. Any one
# fit at the peak has a finite error, but the rare disasters are so large that the average never
# settles. That is why we drew medians for the meat.
#
# ### The whole posterior
#
# The posterior says how sure we are, as well as what is most probable. Write $A = X^T X + qI$. The cost
# (14d) is a quadratic in $F$, with the second derivative $2A$ and its minimum at the ridge estimate
# $\hat F$. So it equals a constant plus $(F - \hat F)^T A (F - \hat F)$. Divide by $-2 \sigma^2$ and
# take the exponential again, and you have a normal density:
#
# $$
# F \mid y \sim N\big( \hat F, \; \sigma^2 (X^T X + qI)^{-1} \big). \qquad (14f)
# $$
#
# Ridge is thus the posterior's mean too. A mean has the least expected squared distance from the thing
# that it averages, so for truths drawn from the prior, no estimator whatever beats (14e), which is this
# covariance's trace. Lesson 09 warned that ridge's standard errors, from [(9d)](09_ridge.ipynb#cell-id=02893ca1136c), leave out the bias. Those
# from (14f) include it. We count how often each interval holds the truth, with 15 rows.

# %% id="20ebb09d9ed1"
X_few, truths = rng.normal(size=(15, n)), tau * rng.normal(size=(n, 2000))
misses = regrRR(X_few, X_few @ truths + sigma * rng.normal(size=(15, 2000)), q_prior) - truths

A_inverse = np.linalg.inv(X_few.T @ X_few + q_prior * np.eye(n))
covariances = {"(9d)": A_inverse @ X_few.T @ X_few @ A_inverse, "(14f)": A_inverse}
coverage = {}
for name, C in covariances.items():
    coverage[name] = np.mean(abs(misses.T) < 1.96 * sigma * np.sqrt(np.diag(C)))
    print(f"95% intervals from {name} hold the truth in {coverage[name]:.0%} of cases")

# %% [markdown] id="d6474e8850a8"
# The posterior keeps its promise, but it is a different promise from that of lesson 02. It holds on
# average over truths from the prior, and not for each truth. With so few rows, a coefficient
# far larger than $\tau$ will nearly always be missed.
#
# ### Choosing q from the evidence
#
# The outputs can tell us $\sigma$ and $\tau$. Look at their components $z_j = u_j^T y$ along the left
# singular vectors of $X$. Since $u_j^T X = s_j v_j^T$,
#
# $$
# z_j = s_j \alpha_j + u_j^T E, \qquad \mathrm{Var}(z_j) = \tau^2 \lambda_j + \sigma^2 = \tau^2 (\lambda_j + q).
# $$
#
# Under the prior the $z_j$ are independent and normal. Their variance follows $\lambda_j$ in the strong
# directions, and levels off at the noise in the weak ones. The bend between the two is at
# $\lambda_j = q$.
#
# The density of the outputs, with $F$ averaged out in this way, is called the **evidence**, or marginal
# likelihood. We choose the $\tau$ and $q$ that make it largest. Apart from a constant, $-2$ times its
# logarithm is
#
# $$
# \sum_j \log\big( \tau^2 (\lambda_j + q) \big) + \sum_j \frac{z_j^2}{\tau^2 (\lambda_j + q)}.
# $$
#
# The second sum punishes variances that are too small for the data, and the first punishes
# needlessly large ones. Setting the derivative by $\tau^2$ to zero gives its estimate, and makes the second
# sum a constant. That leaves a search over $q$ alone:
#
# $$
# \hat\tau^2 = \mathrm{mean}_j \frac{z_j^2}{\lambda_j + q}, \qquad \text{minimise} \quad \log \hat\tau^2 + \mathrm{mean}_j \log(\lambda_j + q).
# \qquad (14g)
# $$
#
# There is one term for each of the $k$ directions of $y$. With more rows than inputs, those that $X$
# cannot reach have $\lambda_j = 0$, and show the noise alone.
#
# With an intercept we centre the inputs. One direction then belongs to the mean, and for $k \le n$ the
# other $k - 1$ have $s_j \gt 0$. We try this on the 51 known spectra, first with outputs that we plant
# from $\tau = 200$ and $\sigma = 2$, so that $q$ is $10^{-4}$, and then with the real fat.

# %% id="d455995da0d9"
qs = np.logspace(-9, 1, 101)


def by_evidence(X, y):
    """q and τ by (14g), with the λ and z² behind them, for an intercept and k ≤ n."""
    U, s, _ = np.linalg.svd(X - X.mean(axis=0), full_matrices=False)
    lam, z2 = s[:-1] ** 2, (U[:, :-1].T @ y) ** 2
    tau2 = np.mean(z2 / (lam + qs[:, None]), axis=1)
    best = np.argmin(np.log(tau2) + np.log(lam + qs[:, None]).mean(axis=1))
    return qs[best], np.sqrt(tau2[best]), lam, z2


planted = spectra[known] @ rng.normal(0, 200, (100, 60)) + rng.normal(0, 2, (51, 60))
evidence = {
    "Planted outputs": by_evidence(spectra[known], planted[:, 0]),
    "Real fat": by_evidence(spectra[known], fat[known]),
}
for name, (q_hat, tau_hat, *_) in evidence.items():
    print(f"{name}: q = {q_hat:.1e}, τ = {tau_hat:.0f}, σ = {tau_hat * np.sqrt(q_hat):.1f}")

# %% id="2901b0a46dfa"
# Figure: the squared components of the output, against the eigenvalues
logs = {"xlabel": "eigenvalue λ", "ylabel": "z²", "xscale": "log", "yscale": "log"}
axes = panels(
    "The evidence puts q where the signal sinks into the noise",
    *({"title": name, **logs} for name in evidence),
)
for ax, (q_hat, tau_hat, lam, z2) in zip(axes, evidence.values(), strict=True):
    ax.plot(lam, z2, "o", color=COLOR["data"], label="one direction")
    ax.plot(lam, tau_hat**2 * (lam + q_hat), color=COLOR["ridge"], label="fitted variance")
    ax.axvline(q_hat, color=COLOR["truth"], lw=1, label="chosen q")
show(axes[0], "In both panels z² is level for small eigenvalues, and rises with the large ones.")

# %% [markdown] id="c7786e3f3955"
# Each point is a single squared normal number, so the scatter is wide, but 50 of them usually find the
# bend to within a factor of two. We even have an estimate of the noise, from rows that could have been fitted with no residual at
# all. The picture also tests the prior: the real fat's strongest direction lies far below the curve. It
# is mostly a shift of the whole spectrum, and says far less about fat than so large an eigenvalue promises.
#
# Is this better than leave-one-out? We compare the two on 60 planted outputs, and on the real fat
# in our 31 shuffles.


# %% id="88351a561d00"
def both_choices(X, y):
    loo = ridge_path(X, y, qs, intercept=True).best_q
    return {"evidence": by_evidence(X, y)[0], "leave-one-out": loo}


def errors_on_fat(rows):
    X, y = spectra[rows[:51]], fat[rows[:51]]
    fits = {name: regrRR(X, y, q, intercept=True) for name, q in both_choices(X, y).items()}
    return {name: rms_error(F, rows[51:]) for name, F in fits.items()}


chosen = np.log10(pd.DataFrame([both_choices(spectra[known], each) for each in planted.T]))
on_fat = pd.DataFrame([errors_on_fat(rows) for rows in shuffles])
contest = {
    "planted: median log₁₀ q": chosen.median(),
    "planted: deviation of log₁₀ q": chosen.std(),
    "real fat: median error": on_fat.median(),
}
pd.DataFrame(contest).T.round(1)

# %% [markdown] id="e073af732075"
# When the prior is true, both centre near the right penalty, and the evidence is much the steadier. On
# the real fat they predict about equally well. The evidence relies on the prior's shape and on normal
# noise. Leave-one-out assumes neither, so it is the safer choice when you doubt the model.
#
# ### Early stopping
#
# Very large models are fitted without solving any equations. **Gradient descent** starts at zero, and
# takes small steps against the gradient [(4.5)](01_least_squares.ipynb#cell-id=620e755a90f7) of the squared errors:
#
# $$
# F^{(t+1)} = F^{(t)} + \eta \, X^T \big( y - X F^{(t)} \big), \qquad F^{(0)} = 0. \qquad (14h)
# $$
#
# The number $\eta$ sets the size of the steps. Every step is a combination of the rows, so the fit never
# leaves the row space. If it reaches an exact fit, that must be the shortest, although nothing in the
# cost asked for it.
#
# To see what happens on the way, multiply (14h) by $v_j^T$. Let $c$ be the component along $v_j$, and
# $c^{\ast} = u_j^T y / s_j$ that of the shortest fit. A step adds $\eta \lambda_j (c^{\ast} - c)$, so
# it multiplies the remaining gap by $1 - \eta \lambda_j$. The gap starts as the whole of $c^{\ast}$, and
# after $t$ steps
#
# $$
# F^{(t)} = \sum_j \phi_j \frac{u_j^T y}{s_j} v_j, \qquad \phi_j = 1 - (1 - \eta \lambda_j)^t. \qquad (14i)
# $$
#
# Here is one more set of filter factors, after those of ridge and of lesson 13's PCR. They all tend to 1
# if $\eta \lt 2 / \lambda_1$. With $\eta \le 1 / \lambda_1$ none overshoots, and the strong directions get
# there first. For a weak direction
# $\phi_j \approx \eta t \lambda_j$, where ridge has $\lambda_j / q$. So **early stopping**, after $t$
# steps, is much like ridge with $q = 1 / (\eta t)$. As in [(9e)](09_ridge.ipynb#cell-id=56e7a1207abc), each direction adds
# $(1 - \phi_j)^2 \tau^2 + \phi_j^2 \sigma^2 / \lambda_j$ to the error. We try it close to the peak, on 23
# rows of our 25 inputs.

# %% id="23e27a33d46e"
X_near = rng.normal(size=(23, n))
Y_near = X_near @ truths[:, :300] + sigma * rng.normal(size=(23, 300))
lam_near = np.linalg.svd(X_near, compute_uv=False) ** 2
eta, steps = 0.5 / lam_near[0], np.arange(1, 4097)

F_descent, descent_error = np.zeros((n, 300)), {}
for t in steps:
    F_descent += eta * X_near.T @ (Y_near - X_near @ F_descent)  # (14h)
    if t.bit_count() == 1:  # a power of two
        descent_error[t] = ((F_descent - truths[:, :300]) ** 2).sum(axis=0).mean()


def filter_error(phi):
    in_rows = ((1 - phi) ** 2 * tau**2 + phi**2 * sigma**2 / lam_near).sum(axis=-1)
    return in_rows + (n - 23) * tau**2


stopped_error = filter_error(1 - (1 - eta * lam_near) ** steps[:, None])  # (14i)
matched_error = filter_error(lam_near / (lam_near + 1 / (eta * steps[:, None])))
print(f"best stop: {stopped_error.min():.2f}, after {steps[stopped_error.argmin()]} steps")
print(f"best ridge: {matched_error.min():.2f}, shortest fit: {filter_error(np.ones(23)):.2f}")

# %% id="8cc22277f1b9"
# Figure: the error of gradient descent, step by step
title = "Gradient descent passes a good fit on its way to the exact one"
ax = figure(title, "steps t", "squared error of F", xscale="log")
ax.plot(steps, stopped_error, color=SERIES[0], label="gradient descent, by (14i)")
ax.plot(pd.Series(descent_error), "o", color=SERIES[0], label="mean of 300 fits")
ax.plot(steps, matched_error, "--", color=COLOR["ridge"], label="ridge with q = 1 / (ηt)")
ax.axhline(filter_error(np.ones(23)), color=COLOR["MLR"], label="shortest fit")
ax.set_ylim(bottom=0)
show(ax, "The error falls almost to ridge's least, then climbs towards that of the shortest fit.")

# %% [markdown] id="ae8b34451124"
# The training error falls at every step, but the true error turns round once the weak directions begin
# to fill with noise. Stopping there is almost as good as the best ridge. In practice one watches the
# error on held-out rows, and stops when it rises. The number of steps is a penalty in disguise.
#
# ### The lasso
#
# Ridge believes that every input matters a little. Suppose instead that the truth is **sparse**: a few
# inputs matter, and we do not know which. The **lasso** charges for the absolute values of the
# coefficients, whose sum is written $\lVert F \rVert_1$:
#
# $$
# J(F) = \lVert y - XF \rVert^2 + q \lVert F \rVert_1, \qquad \lVert F \rVert_1 = \sum_j \lvert F_j \rvert. \qquad (14j)
# $$
#
# By the argument that gave (14d), this belongs to a prior proportional to
# $\exp(-q \lvert F_j \rvert / (2 \sigma^2))$, which has a sharper top and longer tails than the normal.
#
# Start with one column $x$ and its slope $f$. For $f \gt 0$ the cost's derivative is
# $-2 x^T y + 2 x^T x f + q$, which is zero at $f = (x^T y - q/2) / x^T x$. That is positive only if
# $x^T y \gt q/2$. For $f \lt 0$ the sign of $q$ is reversed, and we need $x^T y \lt -q/2$. In between, the
# cost rises on both sides of zero, so the minimum is at the corner:
#
# $$
# \hat f = \frac{\mathrm{sign}(x^T y) \, \max\big( \lvert x^T y \rvert - q/2, \; 0 \big)}{x^T x}. \qquad (14k)
# $$
#
# This is **soft thresholding**. Ridge's penalty is flat at zero, so the faintest correlation buys a small
# coefficient. The lasso charges the full rate from the start, and an input that cannot pay gets exactly
# nothing.
#
# For the geometry, return to our single row $(1, 2)$ with the output 10. The points with a given
# $\lVert F \rVert_1$ form a diamond. Let it grow until it touches the line of exact fits.

# %% id="fd3583672fe3"
x_one, y_one, pulls = [[1, 2]], [10], np.linspace(-3, 3, 61)
slopes = {"MLR": pulls, "ridge": regrRR([1], [pulls], 1)[0], "lasso": regrLasso([1], [pulls], 2)[0]}
print("lasso with a tiny penalty: ({:.2f}, {:.2f})".format(*regrLasso(x_one, y_one, 1e-3)))

# %% id="9d89dd8f094f"
# Figure: soft thresholding, and the lasso's diamond
left, right = panels(
    "The corner of the absolute value gives coefficients of exactly zero",
    {"title": "One input of length 1", "xlabel": "xᵀy", "ylabel": "estimated slope"},
    {"title": "One row, two inputs", **plane, "xlim": (-6, 10), "ylim": (-6, 7)},
)
left.plot(pulls, slopes["MLR"], color=COLOR["MLR"], lw=1, label="MLR")
left.plot(pulls, slopes["ridge"], "--", color=COLOR["ridge"], label="ridge, q = 1")
left.plot(pulls, slopes["lasso"], color=COLOR["lasso"], lw=3, label="lasso, q = 2")
right.axline((10, 0), (0, 5), color=COLOR["data"], label="exact fits")
right.plot(20**0.5 * np.cos(angle), 20**0.5 * np.sin(angle), color=COLOR["ridge"], lw=1)
right.fill([5, 0, -5, 0], [0, 5, 0, -5], color=COLOR["lasso"], alpha=0.25)
right.plot(2, 4, "o", color=COLOR["ridge"], ms=8, label="least ‖F‖")
right.plot(0, 5, "D", color=COLOR["lasso"], ms=8, label="least ‖F‖₁")
right.legend(loc="lower right")
show(left, "The lasso's slope is zero near the middle. Its diamond meets the line at a corner.")

# %% [markdown] id="1b953c5b8cd0"
# The circle touches at $(2, 4)$, and the diamond at its corner $(0, 5)$. Tilt the line a little, and the
# circle's point moves, while the diamond still touches on the same axis. With a larger penalty the line
# gives way to a contour of the squared errors, as in lesson 09, and the corners still stick out to meet
# it. Unlike ridge, the lasso leaves the row space: it uses its prior to say something about the null
# space.
#
# With several inputs there is no formula, but (14k) gives a method. Hold all the coefficients but one,
# and fit that one to what the others leave over. Go round the inputs until nothing moves. No such step can
# raise the cost, and for this cost they lead to the minimum. This is **coordinate descent**. At the end
# every input obeys (14k), which in terms of the residual says
#
# $$
# X_j^T \hat E = \frac{q}{2} \, \mathrm{sign}(\hat F_j) \quad \text{if } \hat F_j \ne 0, \qquad \lvert X_j^T \hat E \rvert \le \frac{q}{2} \quad \text{if } \hat F_j = 0.
# \qquad (14l)
# $$
#
# These take the place of the normal equations. `regrLasso` solves them exactly, by following the solution
# as $q$ falls, and `lasso_path` chooses among penalties by leave-one-out. Standardise the inputs first, as
# for ridge, unless they share a unit.

# %% id="f2becf207894"
y_few, q_lasso, F_lasso = X_few @ truths[:, 0], 4, np.zeros(n)
for _ in range(500):
    for j, x in enumerate(X_few.T):
        pull = x @ (y_few - X_few @ F_lasso + x * F_lasso[j])
        F_lasso[j] = np.sign(pull) * max(abs(pull) - q_lasso / 2, 0) / (x @ x)  # (14k)
print(f"{np.count_nonzero(F_lasso)} of {n} coefficients are not zero")
print("agrees with regrLasso:", np.allclose(F_lasso, regrLasso(X_few, y_few, q_lasso), atol=1e-6))

# %% [markdown] id="dc723ef62c2c"
# **Predict.** We have 40 rows of 80 independent inputs, and little noise. A truth of length 1 is shared
# equally among 3 of the inputs, or among all 80. Each method gets its best penalty. In which case does the
# lasso have a smaller error than ridge?
#
# <details><summary>In both.</summary>
#
# No. When all the inputs matter, setting at least half of the coefficients to zero is a poor guess.
# </details>
# <details><summary>Only with 3.</summary>
#
# Right. Each method wins where its prior is nearer the truth.
# </details>
# <details><summary>In neither.</summary>
#
# No. Ridge is the best possible for truths from the normal prior, and three large coefficients among 77
# zeros are nothing like those.
# </details>

# %% [markdown] id="fc5c34ffebc3"
# ### What happens


# %% id="3a0d87f1f2d8"
def best_errors(active):
    """Each method's least error over its penalties, when so many inputs matter."""
    X, F = rng.normal(size=(40, 80)), (np.arange(80) < active) / np.sqrt(active)
    y, penalties = X @ F + 0.2 * rng.normal(size=40), np.geomspace(0.5, 100, 15)
    paths = {"ridge": ridge_path(X, y, penalties), "lasso": lasso_path(X, y, penalties)}
    return {name: ((path.F - F) ** 2).sum(axis=1).min() for name, path in paths.items()}


by_sparsity = pd.DataFrame(
    {a: pd.DataFrame([best_errors(a) for _ in range(12)]).mean() for a in (1, 3, 8, 20, 80)}
)
by_sparsity.rename_axis(columns="inputs that matter").round(2)

# %% [markdown] id="547ad1b95b5f"
# Ridge misses the half of the truth that lies in the null space, as (14c) leads us to expect, however
# that truth is arranged. With three inputs that matter, the lasso finds nearly all of it. Forty equations
# cannot fix 80 unknowns, but they are plenty to locate three and measure them. As the truth spreads out
# the advantage fades, and then reverses.

# %% [markdown] id="90615b165c9e"
# ### The lasso on collinear inputs
#
# It is tempting to read the lasso's list of inputs as a discovery. Try it on the two sensors of lesson 07,
# with 30 rows, the true coefficients $(0.5, 0.5)$, and output noise of deviation 0.5.
#
# While both coefficients are positive, the penalty is $q (F_1 + F_2)$. It charges for the sum, which the
# data fix well, and nothing for the difference, which they hardly fix at all. By (14l), with both signs
# positive,
#
# $$
# \hat F = (X^T X)^{-1} \left( X^T y - \frac{q}{2} \begin{pmatrix} 1 \\ 1 \end{pmatrix} \right).
# $$
#
# This is MLR moved by a constant, with all of MLR's variance [(7a)](07_collinearity.ipynb#cell-id=cd10261a084a). If one of its entries comes out
# negative, the assumption fails, and the lasso stops on the axis instead: it drops that sensor. Each
# entry is normal, so we can compute the chance.


# %% id="c491f3e885fa"
def two_sensors(sigma_x, q=4):
    X = rng.normal(size=(30, 1)) + sigma_x * rng.normal(size=(30, 2))
    Y = (X @ [0.5, 0.5])[:, None] + 0.5 * rng.normal(size=(30, 200))
    inverse = np.linalg.inv(X.T @ X)
    mean, deviation = 0.5 - q / 2 * inverse.sum(axis=1), 0.5 * np.sqrt(np.diag(inverse))
    return regrLasso(X, Y, q), regrRR(X, Y, q), stats.norm.cdf(0, mean, deviation).sum()


sensors = {sigma_x: two_sensors(sigma_x) for sigma_x in (0.5, 0.1, 0.02)}
dropped = pd.DataFrame(
    {
        sigma_x: {"theory": chance, "200 fits": (lasso == 0).any(axis=0).mean()}
        for sigma_x, (lasso, _, chance) in sensors.items()
    }
)
dropped.rename_axis(index="share that drop a sensor", columns="sensor noise").round(2)

# %% [markdown] id="5ad137186bc6"
# The better the sensors, the more surely the lasso drops one, although both matter equally. Which one it
# drops is decided by the noise. The spectra are a hundred such sensors, so we fit them too: 51 samples from
# each of our shuffles. We fix the penalty by hand, so that only the samples change.

# %% id="60ea5b79f7b6"
meat_fits = np.array(
    [regrLasso(spectra[rows[:51]], fat[rows[:51]], 0.1, intercept=True) for rows in shuffles]
)
kept = meat_fits[:, 1:] != 0
meat_lasso = np.median(
    [rms_error(F, rows[51:]) for F, rows in zip(meat_fits, shuffles, strict=True)]
)
print(f"median error: {meat_lasso:.1f} for the lasso, {meat_ridge[51]:.1f} for ridge")
print(f"a fit keeps {kept.sum(axis=1).mean():.0f} wavelengths on average")
print(f"{kept.any(axis=0).sum()} are kept at least once, and {kept.all(axis=0).sum()} every time")

# %% id="95d15bcc4ea6"
# Figure: what the lasso keeps, from one data set to the next
left, right = panels(
    "Among near-copies, the lasso's choice changes with the data",
    {"title": "Two sensors with noise 0.1", **plane, "xlim": (-0.1, 1.3), "ylim": (-0.1, 1.3)},
    {"title": "Wavelengths kept for the meat", "xlabel": "wavelength (nm)", "ylabel": "shuffle"},
)
left.plot(*sensors[0.1][0], "x", color=COLOR["lasso"], alpha=0.6, label="lasso")
left.plot(*sensors[0.1][1], ".", color=COLOR["ridge"], alpha=0.5, label="ridge")
left.plot(0.5, 0.5, "*", color=COLOR["truth"], ms=11, label="truth")
shuffle, channel = np.nonzero(kept)
right.plot(np.linspace(850, 1050, 100)[channel], shuffle + 1, "s", ms=3, color=COLOR["lasso"])
show(left, "Lasso fits spread from one axis to the other. Kept wavelengths wander within bands.")

# %% [markdown] id="b1cf6f47b466"
# The lasso predicts about as well as ridge, from a handful of wavelengths, which is useful if you want to
# build a cheaper instrument. The bands in which it finds them are fairly steady, but the wavelengths
# themselves change from fit to fit. A zero means that the others could stand in for this input, and not
# that it has no effect. Before you report a list, refit on resampled rows, and see how much of it stays.
#
# ### When it fails
#
# Every method here fills a gap in the data with a belief, and fails when that belief is wrong. All of them
# depend on the inputs' units. Formula (14c) is for independent normal inputs, and with others only
# (14b) holds. A new kind of row, with a large part in the null space, is predicted largely by the prior, and
# cross-validation on the old rows gives no warning. The peak lies where the rank of $X$ is about to stop growing, so repeated rows
# do not count towards it. The lasso keeps no more inputs than it has rows, unless there are ties, so it
# cannot find a truth with more. And the tests and intervals of lesson 02 do not hold for inputs that were chosen by looking at the
# same outputs.
#
# *Sources.* This lesson goes beyond Lesson 4 and the paper. The name double descent is from Belkin, Hsu, Ma
# and Mandal (2019), *PNAS* 116, 15849–15854. For (14c) see Belkin, Hsu and Xu (2020), *SIAM Journal on
# Mathematics of Data Science* 2, 1167–1180, and for correlated inputs Hastie, Montanari, Rosset and
# Tibshirani (2022), *Annals of Statistics* 50, 949–986. That the best penalty removes the peak is shown by
# Nakkiran, Venkat, Kakade and Ma (2021), *Optimal Regularization Can Mitigate Double Descent*, ICLR. The
# evidence follows MacKay (1992), *Bayesian Interpolation*. Iteration (14h) is that of Landweber (1951),
# *American Journal of Mathematics* 73, 615–624. The lasso is due to Tibshirani (1996), *Journal of the
# Royal Statistical Society B* 58, 267–288. The spectra were recorded by Tecator AB on its Infratec Food
# and Feed Analyzer.
