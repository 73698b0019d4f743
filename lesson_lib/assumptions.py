"""Notes for a table whose standard errors rest on something that the data plainly contradict.

Each needs both strong evidence and an effect that matters, so clean data seldom get one.
"""

from itertools import compress

import numpy as np

from lesson_lib._problem import Array
from lesson_lib.report import listing
from lesson_lib.residuals import Residuals


def doubts(fit: Residuals, G: Array, names: list[str]) -> list[str]:
    """For the coefficients F = GZᵀy, which have these names."""
    kind = fit.noise.kind
    # Under equal variances, this is each row's share in the variance of each coefficient.
    share = (fit.Z @ (G.T / np.hypot.reduce(G, axis=1, initial=0))) ** 2
    notes = []
    if kind == "classical":
        notes += _unequal_variances(fit, share, names)
    notes += _correlated_neighbours(fit)
    if kind not in ("classical", "HC3"):
        notes += _too_few(fit, share, names)
    return notes


def _unequal_variances(fit: Residuals, share: Array, names: list[str]) -> list[str]:
    """For each coefficient, do the rows that matter most have residuals of another size?"""
    from scipy.special import chdtrc

    rows = ~np.isnan(fit.slack)
    squares, share = fit.scaled[rows] ** 2 / fit.slack[rows], share[rows]
    a, b = squares - squares.mean(), (share - share.mean(axis=0)).T
    with np.errstate(divide="ignore", invalid="ignore"):
        excess, spread = b @ a, np.vecdot(b, b)
        koenker = chdtrc(1, fit.df * excess**2 / (a @ a * spread))
        # A few rows of high leverage upset Koenker's test. So the excess must be rare for Gaussian
        # noise too, by the χ² distribution that has the same skewness.
        df = spread**3 / np.vecdot(b, b * b) ** 2
        gaussian = chdtrc(df, df + abs(excess) * np.sqrt(df / spread))
        rare = np.maximum(koenker, gaussian * (excess > 0)) < 0.001 / len(names)
        ratio = np.sqrt(squares @ share / share.sum(axis=0))  # Of honest to classical errors.
        plain = rare & (abs(np.log(ratio)) > np.log(1.25))
    if not plain.any():
        return []
    return [
        "The residuals contradict that: their spread varies, so the standard error is wrong for "
        f'{listing(list(compress(names, plain)))}. Pass robust="HC3".'
    ]


def _correlated_neighbours(fit: Residuals) -> list[str]:
    """Test the nearest rows that the standard errors take to be uncorrelated."""
    Z, e, noise, gap = fit.Z[:], fit.scaled, fit.noise, fit.noise.lags + 1
    pairs = np.arange(fit.k) >= gap
    if noise.clusters:
        pairs &= noise.cluster != np.roll(noise.cluster, 1)
    products = np.zeros(fit.k)  # Each is eᵢeⱼ, less the -σ²zᵢᵀzⱼ that fitting alone gives it.
    products[gap:] = e[gap:] * e[:-gap] + np.vecdot(Z[gap:], Z[:-gap])
    parts = noise.pool(products[:, None], pairs)
    total, variance = products @ pairs, np.vdot(parts, parts) / gap
    if abs(total) <= max(0.2 * pairs.mean() * fit.df, 3.2 * variance**0.5):
        return []
    if noise.clusters:
        return [
            "The residuals contradict that: neighbouring rows of different groups are correlated. "
            "Try larger groups or other ones, or lags= for rows in time order."
        ]
    if noise.kind == "Newey-West":
        return [
            f"The residuals contradict that: they are still correlated at lag {gap} "
            f"({e[gap:] @ e[:-gap] / fit.df:.2f}). Raise lags, or fit the changes of a series that "
            "wanders."
        ]
    return [
        f"The residuals of neighbouring rows are correlated ({e[1:] @ e[:-1] / fit.df:.2f}), so "
        "they are not independent. Pass lags= for rows in time order, or groups= for clusters. In "
        "rows sorted by an input, a missed bend does this too, and so does sorting by y."
    ]


def _too_few(fit: Residuals, share: Array, names: list[str]) -> list[str]:
    """A sandwich averages over independent parts. Count them, allowing for their unequal shares."""
    parts = fit.noise.pool(share, np.ones(fit.k))
    count = parts.sum(axis=0) ** 2 / np.vecdot(parts.T, parts.T) / (fit.noise.lags + 1)
    if not (few := count < 9.5).any():
        return []
    unit, remedy = "rows", 'Pass robust="HC3".'
    if fit.noise.kind != "HC1":
        unit = "groups" if fit.noise.clusters else "stretches of lags + 1 rows"
        remedy = "Trust only a wide margin."
    return [
        f"In effect fewer than 10 {unit} decide {listing(list(compress(names, few)))}. With so "
        f"few, such standard errors tend to be too small. {remedy}"
    ]
