# %% [markdown] id="ex0-text-1"
# # Exercises 06: Instrumental variables
#
# These six exercises go with [lesson 06](../../notebooks/06_instrumental_variables.ipynb) and take
# about 150 minutes.
#
# Put your student id, or any name if you study alone, between the quotes below. It decides which
# data you get. Then work downwards: write where a cell asks you to, and run the check beneath it.
# Write your functions with NumPy and SciPy, and call `lesson_lib` inside them only where the task
# says that you may. If the set is graded, your functions are tried on other inputs too.
#
# A check says ✓ (right), ✗ (not yet), ○ (not attempted) or ≈ (plausible, but it cannot tell without
# giving the answer away). If you are stuck after both hints, or want to compare a written answer, run
# `checks.solution(6, 2)` in a new cell for exercise 2, and so on. It shows the worked solution, if
# your copy of the course has it.

# %% id="ex0-id-1"
STUDENT_ID = "..."

# %% id="ex0-given-1"
import numpy as np

from lesson_lib import checks, datasets, f_test, lagged, plots, regrIV, regrMLR, summarize

checks.greet(STUDENT_ID)

# %% [markdown] id="ex1-text-1"
# ## Exercise 1. A switch as an instrument (warm-up, implement, 2 points)
#
# **Needs:** core.
#
# You have no spare probe, but the signal generator has a switch that raises its level by an unknown
# amount. You flip it now and then, and note its position. The switch moves the true input and has
# nothing to do with either channel's noise, so it is an instrument.
#
# Write [(4.25)](../../notebooks/06_instrumental_variables.ipynb#cell-id=b2c0e16dec86) for a line with an intercept, with a column of ones and the switch as the instruments,
# and simplify it until only the means of the two groups of samples are left. Then write
# `switch_slope`, which returns the slope. Use no solver or inverse.
#
# <details><summary>Hint 1</summary>
#
# The residual must be orthogonal to both instruments. What does that say about its mean while the
# switch is on, and while it is off?
#
# </details>
# <details><summary>Hint 2</summary>
#
# The line passes through two points: the means of $(x, y)$ in each group. `x[on]` and `x[~on]` select
# the groups.
#
# </details>


# %% id="ex1-answer-1"
def switch_slope(x, y, on):
    """The IV slope, as one number. x, y and the Boolean array `on` have shape (k,)."""
    # BEGIN SOLUTION
    return (y[on].mean() - y[~on].mean()) / (x[on].mean() - x[~on].mean())
    # END SOLUTION


# %% id="ex1-given-1"
SOLVERS = ["inv", "pinv", "solve", "lstsq"]  # Your function may not call these.


# %% id="ex1-check-1"
@checks.visible(forbid=SOLVERS)
def check_switch(switch_slope):
    x, y = np.array([1.0, 6.0, 5.0, 2.0, 10.0]), np.array([4.0, 15.0, 2.0, 8.0, 10.0])
    checks.close(
        switch_slope(x, y, np.array([False, True, False, True, True])),
        8 / 3,
        "the slope",
        mistakes={
            "This is the MLR slope. It does not use the switch.": regrMLR(x, y, intercept=True)[1],
            "This line passes through the origin. It needs an intercept.": 11 / 6,
            "This is the switch's effect on y. How far did it move x?": 8,
            "This is upside down: it is the change in x for a unit of y.": 3 / 8,
            "This compares sums, but the groups differ in size.": 9 / 4,
            "This uses medians. Equation (4.25) leads to means.": 7 / 3,
            "These groups are the high and low readings of x. Let the switch choose them.": 6 / 11,
        },
        otherwise="The residuals should average to zero in each of the two groups.",
    )
    rng = np.random.default_rng(61)
    for k, shift, slope in (4, -3, 2), (25, 2, -1):
        on = np.arange(k) % 3 == 0
        x = rng.normal(size=k) + shift * on
        y = 5 + slope * x + rng.normal(size=k)
        checks.close(
            switch_slope(x, y, on),
            regrIV(x, y, on, intercept=True)[1],
            f"the slope for {k} other samples",
            otherwise="The first example passed. Your function must work for any data.",
        )


# %% id="ex1-hidden-1"
@checks.hidden(forbid=SOLVERS)
def test_switch(switch_slope):
    rng = np.random.default_rng(601)
    for k, shift in (5, 3), (40, -2), (301, 1):
        on = rng.permutation(k) < k / 3
        x = rng.normal(10, 1, k) + shift * on
        y = 4 - 1.5 * x + rng.normal(size=k)
        checks.close(switch_slope(x, y, on), regrIV(x, y, on, intercept=True)[1], "the slope")


# %% [markdown] id="ex1-solution-1" tags=["solution"]
# Orthogonality to the switch makes the residuals sum to zero while it is on. Orthogonality to the
# ones then does the same for the rest. So the line joins the two group means, and its slope is the
# change in the mean of $y$ over the change in the mean of $x$. This is Wald's estimator of 1940.
# Averaging removes the noise from $x$ before the slope is taken. It would not do to form the groups
# from high and low *readings* of $x$, since the noise would then help to choose the group.

# %% [markdown] id="ex2-text-1"
# ## Exercise 2. Two stages, with standard errors (implement, 2 + 1 points)
#
# **Needs:** core.
#
# Two-stage least squares regresses the inputs on the instruments, and then $y$ on the fitted inputs
# $\hat X$, as in [(6c)](../../notebooks/06_instrumental_variables.ipynb#cell-id=b25d81212b57). Write `two_stage` for $n$ inputs and $p \ge n$ instruments. It returns
# the coefficients (2 points) and their standard errors (1 point), with
# $\sigma_E^2$ estimated on $k - n$ degrees of freedom. Add no intercept: a caller who wants one puts
# a column of ones in both $X$ and $Z$.
#
# <details><summary>Hint 1</summary>
#
# The first stage is one regression with $n$ outputs. You need not form the $k \times k$ matrix $H$.
#
# </details>
# <details><summary>Hint 2</summary>
#
# The covariance is $\sigma_E^2 (\hat X^T \hat X)^{-1}$. Think about which of $X$ and $\hat X$ belongs
# in the residual.
#
# </details>


# %% id="ex2-answer-1"
def two_stage(X, y, Z):
    """F and its standard errors, each (n,), for X (k, n), y (k,) and Z (k, p)."""
    # BEGIN SOLUTION
    k, n = X.shape
    X_hat = Z @ np.linalg.lstsq(Z, X)[0]
    F = np.linalg.lstsq(X_hat, y)[0]
    residual = y - X @ F
    variance = residual @ residual / (k - n)
    return F, np.sqrt(variance * np.diag(np.linalg.inv(X_hat.T @ X_hat)))
    # END SOLUTION


# %% id="ex2-check-1"
@checks.visible
def check_two_stage(two_stage):
    def call(X, y, Z):
        return checks.parts(two_stage(X, y, Z), "F", "the standard errors")

    Z = np.column_stack([np.ones(8), range(8), [2, 0, 3, 1, 5, 2, 4, 1], [1, 0, 0, 1, 1, 0, 0, 1]])
    X = np.column_stack([np.ones(8), [3, 0, 7, 2, 6, 7, 9, 4]])
    y = np.array([5.0, 3, 9, 9, 17, 12, 20, 16])
    fit, plain = summarize(X, y, regrIV, Z=Z), summarize(X, y)
    F, se = call(X, y, Z)
    mistakes = {
        "This is MLR. The instruments play no part in it.": plain.F,
        "This uses only the first n instruments.": regrIV(X, y, Z[:, :2]),
        "This regresses y on the instruments, not on the fitted inputs.": regrMLR(Z, y),
        "The standard errors come first here. Exchange the two.": fit.se,
    }
    advice = "Project every column of X on all the columns of Z."
    checks.close(F, fit.F, "F", mistakes=mistakes, otherwise=advice)
    checks.require(
        np.shape(se) != (2, 2), "F is right. The standard errors need only that matrix's diagonal."
    )
    mistakes = {
        "These are variances. Take their roots.": fit.se**2,
        "The variance of the noise is left out.": fit.se / fit.sigma,
        "The noise is estimated from the second stage's residual, not the model's.": (
            [2.730561075, 0.503158781]
        ),
        "This inverts XᵀX, as if the instruments explained all of X.": (
            plain.se * fit.sigma / plain.sigma
        ),
    }
    for name, divisor in {"k": 8, "k - 1": 7, "k - n - 1": 5, "k - p": 4}.items():
        slip = f"The noise's variance is estimated on {name} degrees of freedom. It needs k - n."
        mistakes[slip] = fit.se * np.sqrt(6 / divisor)
    advice = "F is right. Check the estimate of the noise, and the matrix that it multiplies."
    checks.close(se, fit.se, "the standard errors", mistakes=mistakes, otherwise=advice)
    rng = np.random.default_rng(62)
    for k, n, p in (9, 1, 1), (11, 1, 3), (20, 3, 3):
        Z, y = rng.normal(size=(k, p)), rng.normal(size=k)
        X = Z @ rng.normal(size=(p, n)) + rng.normal(size=(k, n))
        fit, (F, se) = summarize(X, y, regrIV, Z=Z), call(X, y, Z)
        advice = f"The first example passed. This one has n = {n}, p = {p} and no column of ones."
        checks.close(F, fit.F, "F", otherwise=advice)
        checks.close(se, fit.se, "the standard errors", otherwise=advice)


# %% id="ex2-hidden-1"
@checks.hidden
def test_two_stage_coefficients(two_stage):
    rng = np.random.default_rng(602)
    for k, n, p in (10, 1, 1), (30, 3, 3), (80, 2, 6):
        Z, y = rng.normal(size=(k, p)), rng.normal(size=k)
        X = Z @ rng.normal(size=(p, n)) + rng.normal(size=(k, n))
        F, _ = checks.parts(two_stage(X, y, Z), "F", "the standard errors")
        checks.close(F, summarize(X, y, regrIV, Z=Z).F, "F")


# %% id="ex2-hidden-2"
@checks.hidden
def test_two_stage_errors(two_stage):
    rng = np.random.default_rng(603)
    for k, n, p in (12, 1, 2), (25, 2, 2), (60, 4, 7):
        Z, y = rng.normal(size=(k, p)), rng.normal(size=k)
        X = Z @ rng.normal(size=(p, n)) + rng.normal(size=(k, n))
        _, se = checks.parts(two_stage(X, y, Z), "F", "the standard errors")
        checks.close(se, summarize(X, y, regrIV, Z=Z).se, "the standard errors")


# %% [markdown] id="ex2-solution-1" tags=["solution"]
# One call of `lstsq` regresses every column of $X$ on $Z$, and a second fits $y$ to $\hat X$. The standard
# errors are the roots of the diagonal of $\sigma_E^2 (\hat X^T \hat X)^{-1}$. The residual has lost one degree
# of freedom to each of the $n$ coefficients, however many instruments there are.
#
# $\hat X$ decides how precisely $F$ is known, since only the variation that the instruments explain
# is used. But the noise is the model's, $y - XF$. The second stage's own residual adds
# $(X - \hat X) \hat F$ to it, which can make it larger or smaller. A column that is in both $X$ and $Z$
# passes through the first stage unchanged, which is what it means to be its own instrument.

# %% [markdown] id="ex3-text-1"
# ## Exercise 3. Four probes, two of them faulty (investigate, 3 + 1 points)
#
# **Needs:** core.
#
# `x` and `y` are 2,000 noisy readings of the input and output of your own simulated amplifier. The
# columns of `probes` are four spare probes, in the order of `NAMES`, all meant to read the input.
# One has a dead contact, and one picks up the same mains hum as the channel `x`. The other two are
# sound. Every channel has an offset, so every fit needs an intercept. Find
#
# - `gains`, of shape (4,): the IV slope from each probe alone;
# - `strengths`, of shape (4,): each probe's first-stage F statistic, from the regression of `x` on it;
# - `dead` and `humming`: the names of the faulty probes;
# - `best`: the two-stage slope from the two sound probes together.
#
# You may use `lesson_lib` here. Keep the full precision of the numbers.
#
# <details><summary>Hint 1</summary>
#
# One fault shows in the first stage. The other does not, so compare the gains of the probes that pass
# that test.
#
# </details>
# <details><summary>Hint 2</summary>
#
# With one instrument, the first-stage F statistic is the square of its t statistic in the regression
# of `x` on it. Valid instruments all estimate the same number.
#
# </details>

# %% id="ex3-given-1"
NAMES = ["A", "B", "C", "D"]


def bench_readings(student_id):
    rng = checks.personal_rng(student_id, "06 bench")
    signal, hum, d, e = rng.normal(size=(4, 2000))
    pickup = rng.permutation([[1, 0], [1, 0], [1, 1], [0, 0]])
    probes = pickup @ [signal, hum] + 0.7 * rng.normal(size=(4, 2000))
    probes = probes.T * rng.uniform(0.5, 2, 4) + rng.uniform(1, 5, 4)
    return 3 + signal + 0.8 * hum + 0.4 * d, 1 + rng.uniform(2, 5) * signal + 0.5 * e, probes


x, y, probes = bench_readings(STUDENT_ID)

# %% id="ex3-answer-1"
# BEGIN SOLUTION
gains = np.array([regrIV(x, y, z, intercept=True)[1] for z in probes.T])
strengths = np.array([summarize(z, x, intercept=True).t[1] ** 2 for z in probes.T])
alive = np.argsort(strengths)[1:]
odd = alive[np.argmax(abs(gains[alive] - np.median(gains[alive])))]
dead, humming = NAMES[np.argmin(strengths)], NAMES[odd]
best = regrIV(x, y, probes[:, alive[alive != odd]], intercept=True)[1]
# END SOLUTION


# %% id="ex3-check-1"
@checks.visible
def check_bench(gains, strengths, dead, humming, best):
    x, y, probes = bench_readings(STUDENT_ID)
    gains = checks.numbers(gains, (4,), "gains")
    strengths = checks.numbers(strengths, (4,), "strengths")

    def orthogonal(z, slope, slack):
        """Whether some slope within `slack` of this one leaves a residual uncorrelated with z."""
        below, above = (np.cov(z, y - f * x)[0, 1] for f in (slope - slack, slope + slack))
        return below * above <= 0

    for name, z, gain, strength in zip(NAMES, probes.T, gains, strengths, strict=True):
        checks.require(
            orthogonal(z, gain, 0.01 + 0.0031 * abs(gain)),
            f"The residual for probe {name} is correlated with that probe. Is it IV of y on x, with "
            "an intercept, and did you keep the slope and its digits?",
        )
        bounds = strength + np.array([-1, 1]) * (0.51 + 0.0051 * strength)
        least, most = bounds / (bounds + len(x) - 2)
        checks.require(
            least <= np.corrcoef(z, x)[0, 1] ** 2 <= most,
            f"The strength of probe {name} is not the F statistic of a regression of x on it, with "
            "an intercept. Is it a t statistic, or R²?",
        )
    faulty = [
        NAMES.index(checks.choice(dead, NAMES, "dead")),
        NAMES.index(checks.choice(humming, NAMES, "humming")),
    ]
    checks.require(strengths[faulty[0]] < 50, "The probe that you call dead follows x closely.")
    checks.require(faulty[0] != faulty[1], "The two faults are in different probes.")
    kept, sound = np.delete(gains, faulty), np.delete(probes, faulty, axis=1)
    checks.require(
        max(kept) < 1.2 * min(kept), "The two probes that you kept disagree on the gain."
    )
    best = float(checks.numbers(best, (), "best"))
    last_digit = max(10.0**-d for d in range(2, 7) if d == 6 or abs(best - round(best, d)) < 1e-12)
    if not orthogonal(sound @ regrMLR(sound, x, intercept=True)[1:], best, last_digit):
        checks.require(
            abs(best - kept.mean()) > last_digit,
            "best is the plain mean of two gains. The first stage weights each probe by its merit.",
        )
        checks.require(abs(best - kept) > last_digit, "best is one probe's gain. Use two at once.")
        checks.require(
            False,
            "best is not the two-stage slope. Give the two sound probes, and only those, a column "
            "each, fit an intercept, and keep all the digits.",
        )


# %% id="ex3-hidden-1"
@checks.hidden
def test_bench(gains, strengths, dead, humming, best):
    x, y, probes = bench_readings(STUDENT_ID)
    cov, r = np.cov([x, y, *probes.T]), np.corrcoef(x, probes.T)[0, 1:]
    slopes = cov[1, 2:] / cov[0, 2:]
    # The tolerances are those of the check, which knows only the student's numbers.
    gains = checks.numbers(gains, (4,), "gains")
    strengths = checks.numbers(strengths, (4,), "strengths")
    checks.close(slopes, gains, "gains", rtol=0.0031, atol=0.01)
    checks.close((len(x) - 2) * r**2 / (1 - r**2), strengths, "strengths", rtol=0.0051, atol=0.51)
    weakest, *sound, strongest = np.argsort(r**2)
    checks.require(checks.choice(dead, NAMES, "dead") == NAMES[weakest], "Another probe is dead.")
    checks.require(
        checks.choice(humming, NAMES, "humming") == NAMES[strongest], "Another probe hums."
    )
    # Other ways to combine the probes come close for some ids, so every digit given must be right.
    best = float(checks.numbers(best, (), "best"))
    last_digit = max(10.0**-d for d in range(2, 7) if d == 6 or abs(best - round(best, d)) < 1e-12)
    slope = regrIV(x, y, probes[:, sound], intercept=True)[1]
    checks.close(best, slope, "best", rtol=0, atol=last_digit)


# %% [markdown] id="ex3-solution-1" tags=["solution"]
# A dead probe is unrelated to `x`, so its F statistic is of the order of 1 where the others' are in the
# hundreds or more. Its gain is a ratio of two chance covariances, and means nothing. No first stage can
# expose the hum, but the gains do: valid instruments estimate the same number, so of the three live
# probes the humming one is the odd one out, furthest from their median. The two that remain go into
# `regrIV` as two columns. Its first stage finds the combination that follows `x` best, so `best` is a
# weighted mean of their gains, and not the plain one.


# %% [markdown] id="ex3-text-2"
# A colleague would simply use the probe with the largest first-stage F statistic. Which one is that,
# and why? Then say what your own choice rested on: could you have found the sound probe if two of the
# three live ones had picked up the hum equally, and nobody had told you so?

# %% [markdown] id="ex3-written-1" tags=["answer"]
# The humming probe is the strongest, because it shares both the signal and the hum with `x`. The very
# thing that makes it invalid raises its F statistic, and its gain is attenuated about as much as
# MLR's. My choice rested on being told that only one live probe was faulty, so that the two which agree
# are sound. Two probes with the same hum would agree as well, and the vote would go to them. Disagreement
# shows that some instrument is invalid, but to say which takes knowledge of the bench, such as which
# leads run beside the mains cable.
#
# **Rubric.**
#
# - Half a point: the humming probe is the strongest, because the hum that it shares with `x` adds
#   to their correlation.
# - Half a point: no, since two probes with the same hum would agree too. Agreement does not prove
#   validity.

# %% [markdown] id="ex4-text-1"
# ## Exercise 4. Valid or not? (derive, 3 points)
#
# **Needs:** Going further, for instruments from the past.
#
# All the signals here have zero mean.
#
# 1. One input has one instrument $z$, whose correlation is $r$ with $x$ and $r_{zE}$ with the error.
#    The correlation of $x$ with the error is $r_{xE}$. Find the limit of IV's error divided by MLR's.
#    Evaluate it for $r = 0.1$, $r_{xE} = 0.3$ and an almost valid instrument, $r_{zE} = 0.05$.
# 2. An AR($n$) signal is recorded by a sluggish sensor, whose noise is
#    $d(\kappa) = w(\kappa) + 0.5 w(\kappa - 1)$ with $w$ white. What is the shortest delay at which
#    $\tilde y$ is a valid instrument? Show that one step less fails, given that $F_n \ne 0$.
# 3. The plant $y(\kappa) = F_1 y(\kappa - 1) + F_2 u(\kappa - 1) + e(\kappa)$ is recorded with white
#    sensor noise, and run by a controller, $u(\kappa) = s(\kappa) - g \tilde y(\kappa)$. You choose the
#    set-point signal $s$ at random beforehand. Show that $u(\kappa - 1)$ is not a valid instrument,
#    although it is known exactly, and propose two that are. None of $F_1$, $F_2$ and $g$ is zero.
#
# <details><summary>Hint 1</summary>
#
# In part 1, apply [(4.27)](../../notebooks/06_instrumental_variables.ipynb#cell-id=b2c0e16dec86) to $z$, and then with $x$ in the place of $z$. In the others, list the
# independent noises in the error $\tilde e(\kappa)$, and those in the candidate.
#
# </details>
# <details><summary>Hint 2</summary>
#
# A covariance is a correlation times two deviations. In part 2, which is the oldest $w$ in
# $\tilde e(\kappa)$? In part 3, follow $d(\kappa - 1)$ through the controller.
#
# </details>

# %% [markdown] id="ex4-written-1" tags=["answer"]
# 1. By [(4.27)](../../notebooks/06_instrumental_variables.ipynb#cell-id=b2c0e16dec86), IV's error tends to $\mathrm{Cov}(z, E) / \mathrm{Cov}(z, x)$, which is $r_{zE} / r$
#    times the ratio of the deviations of $E$ and $x$. With $z = x$, MLR's tends to $r_{xE}$ times the
#    same ratio. The quotient is $r_{zE} / (r \, r_{xE}) = 0.05 / 0.03$, or about 1.7. This instrument is
#    six times cleaner than $x$, and so weak that it does worse.
# 2. $\tilde e(\kappa)$ holds $d(\kappa)$ to $d(\kappa - n)$, and so $w(\kappa)$ to $w(\kappa - n - 1)$. The
#    sample $\tilde y(\kappa - j)$ holds $w(\kappa - j)$, $w(\kappa - j - 1)$ and innovations older than
#    $e(\kappa)$, so it is valid from $j = n + 2$. At $j = n + 1$ the two share just
#    $w(\kappa - n - 1)$, and their covariance is $-0.5 F_n \mathrm{Var}(w)$, which is not zero.
# 3. The error is $e(\kappa) + d(\kappa) - F_1 d(\kappa - 1)$, and $u(\kappa - 1)$ contains
#    $-g d(\kappa - 1)$, so their covariance is $g F_1 \mathrm{Var}(d)$. The set points $s(\kappa - 1)$
#    and $s(\kappa - 2)$ are independent of every noise, so they are valid. They are relevant too: the
#    first moves $u(\kappa - 1)$, and the second moves $y(\kappa - 1)$.
#
# **Rubric.**
#
# - One point: part 1 reaches $r_{zE} / (r \, r_{xE})$, and about 1.7.
# - One point: part 2 finds the delay $n + 2$, and names the term that is shared at $n + 1$.
# - One point: part 3 traces $d(\kappa - 1)$ into both the error and $u(\kappa - 1)$, and gives a
#   valid and relevant pair. Others will do, such as $s(\kappa - 1)$ with $\tilde y(\kappa - 2)$, or
#   $u$ and $y$ simulated from $s$ alone.

# %% [markdown] id="ex5-text-1"
# ## Exercise 5. A test that survives weak instruments (practice, implement, 3 + 1 points)
#
# **Needs:** core.
#
# The usual IV interval fails when the first stage is weak, because the estimate divides by something
# that may be nearly zero. Anderson and Rubin (1949) found a way to avoid the division. Suppose that
# someone claims that the slope is $f$. If they are right, then $y - f x$ is a constant plus the error,
# and valid instruments can explain none of it.
#
# Turn that into a test. Write `claim_p_values`, which returns the p-value of each slope in `claims`,
# for a model with one input and an intercept. $Z$ does not include the column of ones. You may call
# `f_test`. The claims that survive at the 5% level form a 95% confidence set, and once your function
# passes, the check draws that set for the lesson's consumption data. There the slope is the share
# of income that goes to people who spend it as it comes. Two stages put it at 0.81 with past
# consumption as the instruments, but that fit was weak, and failed Sargan's test. This is
# practice: the lesson's "Going further" builds the same test, so try it before you read that.
#
# <details><summary>Hint 1</summary>
#
# Each claim gives a new output, $y - f x$. No IV estimate is needed.
#
# </details>
# <details><summary>Hint 2</summary>
#
# Compare two nested models of that output by an F test: a constant alone, and a constant with all the
# columns of $Z$.
#
# </details>


# %% id="ex5-answer-1"
def claim_p_values(x, y, Z, claims):
    """One p-value for each entry of the 1-D array `claims`, for x and y (k,) and Z (k, p)."""
    # BEGIN SOLUTION
    ones = np.ones(len(x))
    full = np.column_stack([ones, Z])
    return np.array([f_test(ones, full, y - f * x).p_value for f in claims])
    # END SOLUTION


# %% id="ex5-given-1"
def consumption_study():
    """Growth of income and of consumption, and the lagged growth of each, as in the lesson."""
    macro = datasets.us_macro()
    income, spending = (
        100 * np.diff(np.log(macro[name] / macro.population)) for name in ("income", "consumption")
    )
    return (
        income[4:],
        spending[4:],
        {"past consumption": lagged(spending, [2, 3, 4]), "past income": lagged(income, [2, 3, 4])},
    )


# %% id="ex5-check-1"
@checks.visible(allow=[f_test])
def check_claims(claim_p_values):
    Z = np.array([[0.0, 2], [1, 0], [2, 3], [3, 1], [4, 5], [5, 2], [6, 4]])
    x, y = np.array([3.0, 0, 7, 2, 6, 7, 9]), np.array([15.0, 13, 19, 19, 27, 22, 30])
    p = checks.numbers(claim_p_values(x, y, Z, np.arange(3.0)), (3,), "the p-values")
    checks.require((p >= 0) & (p <= 1), "A p-value lies between 0 and 1. Are these the statistics?")
    checks.require(
        np.ptp(p) > 0, "Every claim gets the same p-value. The output should depend on f."
    )
    right = np.array([0.0005691982, 0.09656665, 0.907449])
    mistakes = {
        "This is the usual t test of the IV estimate, which weak instruments upset.": (
            [0.01930338, 0.1321845, 0.8512328]
        ),
        "This is the wrong tail. A large F statistic should give a small p-value.": 1 - right,
        "This tests only the first column of Z.": [0.006682564, 0.0367426, 0.69385],
        "The degrees of freedom leave out the constant.": [0.000087918, 0.05383119, 0.8856819],
    }
    advice = "Use the F distribution. Both models need the constant, and only the larger has Z."
    checks.close(p, right, "the p-values", rtol=1e-4, mistakes=mistakes, otherwise=advice)
    others = {
        "one instrument and one claim": (x[:5], y[:5], Z[:5, 1:], [-0.5], [0.02288458]),
        "three instruments": (x, y, np.c_[Z, Z[:, 0] ** 2], [1.5, 3], [0.7339545, 0.8220313]),
    }
    for case, (x, y, Z, claims, right) in others.items():
        checks.close(
            claim_p_values(x, y, Z, np.array(claims)),
            right,
            f"the p-values for {case}",
            rtol=1e-4,
            otherwise="The first example passed. Your function must work for any data.",
        )
    income, spending, instruments = consumption_study()
    shares, survivors = np.linspace(-2, 5, 71), []
    ax = plots.figure(
        "Shares above the line survive the test", "claimed share", "p-value", yscale="log"
    )
    for name, past in instruments.items():
        p = np.ravel(claim_p_values(income, spending, past, shares))
        ax.plot(shares, p, label=name)
        kept = shares[p > 0.05]
        survivors.append(f"With {name}, {len(kept)} survive, from {kept[0]:.1f} to {kept[-1]:.1f}.")
    ax.axhline(0.05, ls=":", color=plots.COLOR["data"], label="5% level")
    plots.show(ax, " ".join(["The p-values of 71 claimed shares from -2 to 5.", *survivors]))


# %% id="ex5-hidden-1"
@checks.hidden(allow=[f_test])
def test_claims(claim_p_values):
    rng = np.random.default_rng(605)
    for k, p, count in (15, 1, 1), (40, 2, 4), (120, 5, 7):
        Z, error = rng.normal(2, 1, (k, p)), rng.normal(size=k)
        x = 0.3 * Z.sum(axis=1) + error + rng.normal(size=k)
        y, claims = 3 + x + error, rng.uniform(0, 2, count)
        full = np.column_stack([np.ones(k), Z])
        expected = [f_test(full[:, 0], full, y - f * x).p_value for f in claims]
        checks.close(claim_p_values(x, y, Z, claims), expected, "the p-values", rtol=1e-4)
        checks.close(claim_p_values(-x, y, Z, -claims), expected, "the p-values", rtol=1e-4)


# %% [markdown] id="ex5-solution-1" tags=["solution"]
# If the claim $f$ is true, $y - f x$ is a constant plus the error, and adding $Z$ to a model with the
# constant alone can improve the fit only by chance. If it is false, $y - f x$ still holds a multiple of
# $x$, part of which $Z$ explains. So the nested F test of those two models tests the claim, on $p$ and
# $k - p - 1$ degrees of freedom. Each claim needs a test of its own, since each has its own output.


# %% [markdown] id="ex5-text-2"
# Why does this test keep its 5% level however weak the instruments are? And what do the two curves say
# about the share of 0.81, and about the theory behind it?

# %% [markdown] id="ex5-written-1" tags=["answer"]
# At the true slope, $y - f x$ is a constant plus the error, and the test is an ordinary F test of the
# error on $Z$. The input has dropped out, so its relation to $Z$ cannot affect the level. Weakness costs
# only power, as the curve for past income shows: it admits most shares, negative ones included, which
# is an honest way to say that these instruments know almost nothing.
#
# Past consumption rejects 0, and also 0.81. It admits only values from about 1.2 to 3.2, and those
# barely. A share cannot exceed 1, so no sensible value leaves an error that these instruments fail to
# predict. That casts doubt on the model, on the instruments' validity, or on the test's assumption of
# independent errors with one variance. The usual interval gave no hint of it, but Sargan's test
# did: it rejected this fit in the lesson, because past consumption predicts the residual. This test
# reacts to that as well as to a wrong slope, so the few values that survive are no estimate of the
# share.
#
# **Rubric.**
#
# - Half a point: at the true slope $x$ drops out, so the first stage plays no part in the level.
# - Half a point: 0.81 is rejected, and so is every share from 0 to 1, which puts the model or the
#   instruments in doubt.

# %% [markdown] id="ex6-text-1"
# ## Exercise 6. A first stage that cannot overfit (challenge, implement, 3 + 1 points)
#
# **Needs:** core.
#
# In the lesson, forty useless instruments dragged two stages back to MLR's answer, because the first
# stage overfitted. Angrist, Imbens and Krueger (1999) proposed a cure. Predict each row of $X$ from
# its instruments by a first stage that was fitted to *all the other rows*. Collect these predictions
# in a matrix $\tilde X$, and use it as the instrument in [(4.25)](../../notebooks/06_instrumental_variables.ipynb#cell-id=b2c0e16dec86).
#
# Write `jackknife_iv`, which returns that estimate. If the model has an intercept, `X` and `Z` already
# hold its ones. You may call `regrMLR`. A loop over the rows is fast enough.
#
# <details><summary>Hint 1</summary>
#
# `np.delete(Z, i, axis=0)` is $Z$ without row $i$. Fit on the rest, and apply the coefficients to the
# row of $Z$ that you left out.
#
# </details>
# <details><summary>Hint 2</summary>
#
# The two forms in [(6c)](../../notebooks/06_instrumental_variables.ipynb#cell-id=b25d81212b57) were equal because $\hat X$ was a projection of $X$. This $\tilde X$ is not one,
# so only the form that comes straight from [(4.25)](../../notebooks/06_instrumental_variables.ipynb#cell-id=b2c0e16dec86) will do.
#
# </details>


# %% id="ex6-answer-1"
def jackknife_iv(X, y, Z):
    """The coefficients (n,), for X (k, n), y (k,) and Z (k, p), where n ≤ p < k."""
    # BEGIN SOLUTION
    X_tilde = np.zeros(X.shape)
    for i in range(len(X)):
        rest = np.arange(len(X)) != i
        X_tilde[i] = Z[i] @ regrMLR(Z[rest], X[rest])
    return np.linalg.solve(X_tilde.T @ X, X_tilde.T @ y)
    # END SOLUTION


# %% id="ex6-check-1"
@checks.visible(allow=[regrMLR])
def check_jackknife(jackknife_iv):
    x, y = np.array([3.0, 0, 7, 2, 6, 7, 9]), np.array([15.0, 13, 19, 19, 27, 22, 30])
    Z = np.array([[1.0, 0, 2], [1, 1, 0], [1, 2, 3], [1, 3, 1], [1, 4, 5], [1, 5, 2], [1, 6, 4]])
    X = np.column_stack([np.ones(7), x])
    mistakes = {
        "This is two stages: each row has helped to fit its own prediction.": regrIV(X, y, Z),
        "This is MLR, which makes no use of Z.": regrMLR(X, y),
        "This regresses y on the predictions. Use them as instruments.": [12.14103, 1.695622],
        "In (4.25) it is the instrument that is transposed, in both places.": [3.396419, 3.425135],
        "A held-out prediction needs the first stage refitted without that row.": [
            7.463131,
            2.671735,
        ],
        "This averages k estimates. Only the first stage leaves rows out.": [10.37193, 2.112124],
    }
    checks.close(
        jackknife_iv(X, y, Z),
        [7.540941, 2.712159],
        "the coefficients",
        rtol=1e-4,
        mistakes=mistakes,
        otherwise="Each prediction should use its own row of Z, but not its own row of X.",
    )
    wider = np.column_stack([Z[:, 1:], Z[:, 1] ** 2, Z[:, 1] * Z[:, 2]])
    others = {
        "one input and no intercept": (x[:5, None], y[:5], Z[:5, 2:], [4.222726]),
        "three noisy inputs": (np.c_[x, x[::-1], x**2], y, wider, [4.259837, 6.186735, -0.834243]),
    }
    for case, (*data, right) in others.items():
        checks.close(
            jackknife_iv(*data),
            right,
            f"the coefficients for {case}",
            rtol=1e-4,
            otherwise="The first example passed. Your function must work for any X and Z.",
        )


# %% id="ex6-hidden-1"
@checks.hidden(allow=[regrMLR])
def test_jackknife(jackknife_iv):
    rng = np.random.default_rng(606)
    for k, n, p, intercept in (12, 1, 1, False), (25, 2, 6, True), (40, 3, 9, False):
        Z, error = rng.normal(1, 1, (k, p)), rng.normal(size=k)
        X = Z @ rng.normal(size=(p, n)) + error[:, None] + rng.normal(size=(k, n))
        if intercept:
            X[:, 0] = Z[:, 0] = 1
        y, H = X @ rng.uniform(1, 3, n) + error, Z @ np.linalg.pinv(Z)
        held_out = (H - np.diag(np.diag(H))) @ X / (1 - np.diag(H))[:, None]
        checks.close(jackknife_iv(X, y, Z), regrIV(X, y, held_out), "the coefficients", rtol=1e-4)


# %% [markdown] id="ex6-solution-1" tags=["solution"]
# Each pass of the loop fits the first stage without row $i$, and applies it to that row's instruments.
# A column that $Z$ also holds, such as the ones, is predicted exactly, and stays its own instrument.
# Then [(4.25)](../../notebooks/06_instrumental_variables.ipynb#cell-id=b2c0e16dec86) gives $(\tilde X^T X)^{-1} \tilde X^T y$. MLR on $\tilde X$ would put $\tilde X^T \tilde X$ in
# place of $\tilde X^T X$. The predictions have errors of their own, which would be multiplied by
# themselves there, and would flatten the slope as noise in an input did in lesson 05.


# %% [markdown] id="ex6-text-2"
# Let the rows be independent. Why is row $i$ of $\tilde X$ uncorrelated with that row's error, when row
# $i$ of the usual $\hat X = H X$ is not? And does the cure help if *all* the instruments are useless?

# %% [markdown] id="ex6-written-1" tags=["answer"]
# Row $i$ of $H X$ is a weighted sum of all the rows of $X$, in which row $i$ itself has the weight
# $H_{ii}$. That row is correlated with its error, which is why we needed instruments. The weights
# $H_{ii}$ add up to the number of instruments, so each one added lets in more of the error.
#
# Row $i$ of $\tilde X$ is made from the instruments, which are valid, and from the other rows of $X$,
# which are independent of this row's error. So it is a valid instrument, however many columns $Z$ has.
#
# But valid is not relevant. If all the instruments are useless, $\tilde X$ predicts nothing, the
# denominator $\tilde X^T X$ is mere noise, and the estimates scatter wildly. No method can find the
# slope from instruments that know nothing of the input.
#
# **Rubric.**
#
# - Half a point: $\hat X$ holds a share of the row's own input, and so of its error, while $\tilde X$ uses
#   only the instruments and the other rows.
# - Half a point: no, since the cure restores validity and cannot supply relevance.

# %% id="tally" tags=["tally"]
# Your tally: save the notebook, then run this cell. checks.progress() shows all the sets.
from lesson_lib import checks

checks.tally()
