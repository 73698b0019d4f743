"""What the residuals of a fit say about its noise, and about each of its rows."""

import math
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from lesson_lib._problem import EPS, Array, Problem, weigh
from lesson_lib._solver.matrices import NEGLIGIBLE, Product
from lesson_lib.sandwich import Noise


@dataclass
class Residuals:
    """The residuals e of a fit on the orthonormal columns Z. Both are weighted, under WLS."""

    Z: Product
    e: Array
    noise: Noise

    def __post_init__(self) -> None:
        self.k, self.n = len(self.e), self.Z.right.shape[1]
        self.df = self.k - self.n
        self.test_df = self.noise.clusters - 1 if self.noise.clusters else self.df
        self.sigma = length(self.e) / self.df**0.5  # σ² = SSE / (k - n), (2e)
        self.scaled = self.e / (self.sigma or 1)

    @cached_property
    def leverage(self) -> Array:
        """h, the diagonal of the hat matrix ZZᵀ."""
        return self.Z.squares()

    @cached_property
    def followed(self) -> np.ndarray:
        """The numbers of the rows that the fit goes through, whatever their outputs."""
        return (self.leverage >= 1 - 1e-10).nonzero()[0]

    @property
    def slack(self) -> Array:
        """1 - h, or NaN for those rows."""
        slack = 1.0 - self.leverage
        slack[self.followed] = np.nan
        return slack

    @property
    def studentised(self) -> Array:
        """e / (σ√(1 - h)), where σ comes from the fit without that row, (12k)."""
        r = self.scaled / np.sqrt(self.slack)
        with np.errstate(divide="ignore", invalid="ignore"):
            return r / np.sqrt(np.maximum(self.df - r**2, 0) / (self.df - 1 or np.nan))

    @property
    def cook(self) -> Array:
        """The squared move of all the fitted values if the row is dropped, over nσ², (12g)."""
        return (self.scaled / self.slack) ** 2 * self.leverage / self.n

    @cached_property
    def filling(self) -> Array:
        """cov(Zᵀy) / σ²."""
        if self.noise.kind == "classical":
            return np.eye(self.n)
        e = self.scaled
        if self.noise.kind == "HC3":  # Each row's error when it is held out, (12d).
            e = e / self.slack
            e[self.followed] = 0.0
        return self.noise.filling(self.Z, e, self.noise.correction(self.k, self.n))

    def standard_errors(self, G: Array) -> Array:
        """Those of GZᵀy, (2f). NaN where the residuals cannot show the noise that matters."""
        size = np.hypot.reduce(G, axis=1, initial=0.0)
        if self.noise.kind == "classical" or not self.sigma:
            return self.sigma * size
        unit = G / np.maximum(size, 5e-324)[:, None]
        ratio = np.vecdot(unit.dot(self.filling), unit)
        if np.count_nonzero(blind := ratio < NEGLIGIBLE):
            ratio[blind & (size > 0)] = np.nan
        if self.noise.kind == "HC3" and len(self.followed):
            ratio[(abs(self.Z[self.followed] @ unit.T) > 1e-6).any(axis=0)] = np.nan
        return self.sigma * size * np.sqrt(ratio)


class Outputs(NamedTuple):
    y: Array
    w: Array | None
    residual: Array  # y - XF, weighted.
    fits_constant: bool  # Whether the model can.

    def r_squared(self, centred: bool) -> float:
        """R² = 1 - SSE / SST, (4.14), with SST measured about y's mean or about zero."""
        constant = np.ones(len(self.y)) if centred else None
        deviation = Problem(self.y[:, :0], self.y, constant, w=self.w).centred().Y
        if is_round_off(deviation, weigh(self.y, self.w)):
            return np.nan
        d, e = deviation / abs(deviation).max(), self.residual / abs(deviation).max()
        # SST - SSE = |d - e|² + 2(d - e)ᵀe. Under MLR the last term is round-off, and is left out.
        explained, cross = np.vdot(d - e, d - e) / np.vdot(d, d), np.vdot(d - e, e) / np.vdot(d, d)
        return min(1.0, float(explained + 2 * cross * (abs(cross) > 4 * EPS)))


def length(e: Array) -> float:
    """√SSE, even if the squares underflow."""
    if 1e-250 < (sse := float(np.vdot(e, e))) < math.inf:
        return math.sqrt(sse)
    return float(np.hypot.reduce(e, axis=None, initial=0))


def is_round_off(residual: Array, y: Array) -> bool:
    return bool(abs(residual).max() <= 16 * EPS * abs(y).max())
