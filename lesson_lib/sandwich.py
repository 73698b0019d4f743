"""Standard errors that allow for unequal variances, clusters or time order, lesson 12.

An estimate F = GZᵀy, with Z orthonormal, has the covariance G cov(Zᵀe) Gᵀ: the sandwich (12b).
Each kind of standard error is one way to estimate its filling from the residuals e: HC1 (12c),
HC3 (12d), clustered (12e) and Newey-West (12i).
"""

from typing import Any, NamedTuple

import numpy as np

from lesson_lib._arguments import check_count, check_groups
from lesson_lib._problem import Array, Problem
from lesson_lib._solver.matrices import Product, row_blocks


class Noise(NamedTuple):
    """What the standard errors allow for."""

    kind: str  # "classical", "HC1", "HC3", "clustered" or "Newey-West".
    used: np.ndarray  # For each row as given, whether it has any weight.
    cluster: Any = None  # For each row that is used, its cluster's number. Some may be skipped.
    clusters: int = 0
    lags: int = 0

    def pool(self, rows: Array, factor: np.ndarray) -> Array:
        """Multiply each row by its factor, and add up those whose noise may be correlated."""
        k, n = rows.shape
        if self.clusters:
            count = int(self.cluster.max()) + 1
            sums = np.zeros(n * count)  # Flat, which makes `add.at` four times as quick.
            starts = np.arange(0, n * count, count)[:, None]
            for some in row_blocks(k, n):
                terms = np.multiply(rows[some].T, factor[some], order="C")
                np.add.at(sums, (starts + self.cluster[some]).ravel(), terms.ravel())
            return sums.reshape(n, -1).T
        if not self.lags:
            return rows * factor[:, None]
        # Rows j apart share lags + 1 - j of these moving sums: the weights in (12i).
        sums, width = np.zeros((len(self.used) + self.lags, n)), self.lags + 1
        sums[slice(k) if k == len(self.used) else self.used.nonzero()] = rows * factor[:, None]
        np.add.accumulate(sums, out=sums)
        sums[width:] -= sums[:-width]
        return sums

    def filling(self, Z: Product, e: Array, correction: float = 1) -> Array:
        """cov(Zᵀe) ≈ SᵀS, where each row of S sums zᵢeᵢ over rows that belong together."""
        S = self.pool(Z.left, e * (correction / (self.lags + 1)) ** 0.5)
        return Z.right.T.dot(S.T.dot(S)).dot(Z.right)

    def correction(self, k: int, n: int) -> float:
        """Residuals are smaller than the noise, because the fit has followed some of it."""
        if self.clusters:
            return self.clusters / (self.clusters - 1) * (k - 1) / (k - n)
        return 1 if self.kind == "HC3" else k / (k - n)

    def __str__(self) -> str:
        return {
            "classical": "Classical standard errors: they assume independent noise of one variance",
            "clustered": f"Clustered standard errors: they assume that the {self.clusters} groups "
            f"are independent. Tests have {self.clusters - 1} degrees of freedom",
            "Newey-West": "Newey-West standard errors: they assume rows in time order, and noise "
            f"that is uncorrelated beyond lag {self.lags}",
        }.get(self.kind, f"{self.kind} standard errors: they assume independent noise")


def check_noise(problem: Problem, used: np.ndarray, robust: Any, groups: Any, lags: Any) -> Noise:
    if (robust is not None) + (groups is not None) + (lags is not None) > 1:
        raise ValueError(
            "Give only one of robust, groups and lags. Each of them allows for unequal variances."
        )
    if lags is not None:
        lags = check_count("lags", lags, 0, len(used) - 1, "one less than the number of rows")
        return Noise("Newey-West", used, lags=lags)
    if groups is not None:
        cluster = check_groups(groups, problem, in_order=False)[used]
        if (clusters := int(np.count_nonzero(np.bincount(cluster)))) < 2:
            raise ValueError("groups puts every row in one cluster. At least two are needed.")
        return Noise("clustered", used, cluster, clusters)
    if robust is not None and not (isinstance(robust, str) and robust in ("HC1", "HC3")):
        raise ValueError(
            f'robust must be "HC1" or "HC3", not {robust!r}. For clusters pass groups=, and for '
            "Newey-West lags=."
        )
    return Noise(robust or "classical", used)
