"""What `summarize` returns: intervals and tests, shown as a table."""

from dataclasses import dataclass
from functools import cached_property
from itertools import compress
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from lesson_lib._arguments import check_weights
from lesson_lib._problem import Array, weigh
from lesson_lib.assumptions import doubts
from lesson_lib.instrument_tests import Instruments, Significance, instrument_notes
from lesson_lib.prediction import Inputs, Prediction
from lesson_lib.report import Report, listing
from lesson_lib.residuals import Outputs, Residuals, is_round_off


@dataclass(frozen=True, repr=False, eq=False)
class Summary(Report):
    """A fitted model with its uncertainty. `F`, `se`, `t` and `p_value` share one shape."""

    method: str
    F: Array
    level: float
    biased: bool  # Whether a penalty moves the intervals off the truth.
    undetermined: np.ndarray  # True for a coefficient whose column the others can reproduce.
    _G: Array  # F = GZᵀy.
    _residuals: Residuals
    _instruments: Instruments | None
    _inputs: Inputs
    _outputs: Outputs

    _digits = staticmethod("{:.4g}".format)
    _formats = {"t": "{:.2f}".format, "p": lambda p: "<0.001" if p < 0.001 else f"{p:.3f}"}

    @property
    def names(self) -> list[str]:
        """Those of the coefficients."""
        return self._inputs.names

    @property
    def sigma(self) -> float:
        """The noise's estimated deviation; under WLS, at a weight of 1."""
        return self._residuals.sigma

    @property
    def df(self) -> int:
        """Residual degrees of freedom, k - n."""
        return self._residuals.df

    @cached_property
    def se(self) -> Array:
        """Standard errors."""
        se = self._residuals.standard_errors(self._G)
        if not self.biased:
            se[self.undetermined] = np.nan
        return se.reshape(self.F.shape)

    @property
    def cov(self) -> Array:
        """The covariance matrix of F."""
        G = np.where(np.isnan(self.se.reshape(-1, 1)), np.nan, self.sigma * self._G)
        return G @ self._residuals.filling @ G.T

    @property
    def ci(self) -> Array:
        """Lower and upper confidence limits (n×2): F ± t·se, with Student's t."""
        return self._interval(self.F, self._testable_se)

    @property
    def t(self) -> Array:
        """Each coefficient in units of its standard error, or NaN if the fit is exact."""
        with np.errstate(divide="ignore", invalid="ignore"):
            return self.F / (np.nan if self.exact else self._testable_se)

    @property
    def p_value(self) -> Array:
        """The chance of so large a |t| if the true coefficient were zero."""
        from scipy.special import stdtr

        return 2 * stdtr(self._residuals.test_df, -abs(self.t))

    @cached_property
    def exact(self) -> bool:
        """Whether the residual is mere round-off, which leaves nothing to test against."""
        return is_round_off(self._residuals.e, weigh(self._outputs.y, self._outputs.w))

    @property
    def r2(self) -> float:
        """R², (4.14): about y's mean if the model can fit a constant, and otherwise about zero."""
        return self.centred_r2 if self.uncentred_r2 is None else self.uncentred_r2

    @property
    def centred_r2(self) -> float:
        """R² about y's mean."""
        return self._outputs.r_squared(centred=True)

    @property
    def uncentred_r2(self) -> float | None:
        """R² about zero, if the model cannot fit a constant."""
        return None if self._outputs.fits_constant else self._outputs.r_squared(centred=False)

    @property
    def leverage(self) -> Array:
        """For each row, the share of its own output in its fitted value. Under IV, in stage two."""
        return self._by_row("leverage", 0)

    @property
    def studentised(self) -> Array:
        """Each residual in units of its own deviation, estimated without that row, (12k)."""
        return self._by_row("studentised", np.nan)

    @property
    def cook(self) -> Array:
        """Cook's distance, (12g): how far the fit moves if that row is dropped. Above 1 is far."""
        return self._by_row("cook", 0)

    @property
    def instrumented(self) -> list[str]:
        """IV: the names of the inputs that Z does not hold."""
        return [self.names[j] for j in self._iv.instrumented]

    @property
    def first_stage_F(self) -> Array:
        """IV: the instruments' strength for each of `instrumented`. Below 10 is weak."""
        return np.where(self.undetermined[self._iv.instrumented], np.nan, self._iv.first_stage_F())

    @property
    def sargan(self) -> Significance:
        """IV: a small p refutes the instruments. NaN unless there are some to spare."""
        return self._unless_exact(self._iv.sargan())

    @property
    def hausman(self) -> Significance:
        """IV: a small p says that MLR differs from IV by more than chance."""
        return self._unless_exact(self._iv.hausman())

    @property
    def anderson_rubin(self) -> list[tuple[float, float]]:
        """IV: a confidence set that holds even if the instruments are weak, from (6e).

        It is a list of (lower, upper) pieces, which may be infinite. If it is empty, the
        instruments contradict each other.
        """
        if len(self.instrumented) != 1:
            raise ValueError(
                "The Anderson-Rubin set needs exactly one instrumented input, but Z holds all "
                f"except {len(self.instrumented)}. Repeat in Z those that need no instrument."
            )
        if self.exact or np.isnan(self.first_stage_F[0]):
            raise ValueError(
                "There is no Anderson-Rubin set: the fit is exact, the input depends on the "
                "others, or there are too few rows or groups for so many instruments."
            )
        return self._iv.anderson_rubin(self.F.ravel(), self.level)

    def predict(self, X: ArrayLike, w: ArrayLike | None = None) -> Prediction:
        """Predict new rows by (2k): `.y`, and `.confidence` and `.prediction` as k×2 intervals.

        A DataFrame's columns are matched by name. After WLS, `w` holds the new rows' weights.

        Examples
        --------
        >>> from lesson_lib import summarize
        >>> new = summarize([0, 1, 2, 3], [1, 2, 2, 4], intercept=True).predict([4])
        >>> new.y.round(2), new.confidence.round(2), new.prediction.round(2)
        (array([4.5]), array([[1.38, 7.62]]), array([[0.48, 8.52]]))
        """
        new = self._inputs.check(X)
        weighted, rows = self.method == "regrWLS", new.design()
        if w is not None and not weighted:
            raise ValueError(f"w is for a fit by regrWLS, and this one is by {self.method}.")
        y, se = rows @ self.F, self._residuals.standard_errors(rows @ self._G)
        se[self._inputs.undetermined(rows)] = np.nan
        weights = check_weights(w, new) if w is not None else np.nan if weighted else 1
        with np.errstate(divide="ignore"):
            se_reading = np.hypot(se, self.sigma / np.sqrt(weights))  # √(xᵀ cov(F) x + σ²/w)
        notes = {
            f"{100 * self.level:g}% intervals: confidence for the mean output, and prediction for "
            "one new reading with Gaussian noise.": True,
            "For prediction intervals, pass the new rows' weights as w.": weighted and w is None,
            "The prediction intervals give the new noise its average variance. They are too narrow "
            "wherever it is larger.": self._residuals.noise.kind != "classical",
            "IV predicts the output when the inputs are set, not when they are merely "
            "observed.": self.method == "regrIV",
            "The intervals ignore the penalty's bias.": self.biased,
            "Where there is no interval, the data cannot give one.": np.isnan(se).any(),
        }
        return Prediction(
            y, self._interval(y, se), self._interval(y, se_reading),
            new.given_X.index if hasattr(X, "iloc") else None,
            list(compress(notes, notes.values())),
        )  # fmt: skip

    @property
    def table(self) -> Any:
        """A pandas DataFrame with a row for each coefficient."""
        import pandas as pd

        percent = f"{100 * self.level:g}%"
        columns = ["estimate", "std. error", f"{percent} lower", f"{percent} upper", "t", "p"]
        values = np.column_stack([self.F, self.se, self.ci, self.t, self.p_value])
        return pd.DataFrame(values, self.names, columns)

    @property
    def notes(self) -> list[str]:
        """The sentences under the table."""
        weighted, uncentred = self.method == "regrWLS", not self._outputs.fits_constant
        kind = "weighted " * weighted + "uncentred " * uncentred
        fit = f"σ = {self.sigma:.4g} on {self.df} degrees of freedom, {kind}R² = {self.r2:.4f}"
        notes = [f"{self.method}: {fit}."]
        if uncentred:
            notes.append(
                "With no constant in the model, that R² is measured about zero. The centred R², "
                f"about the mean, is {self.centred_r2:.4f}."
            )
        notes.append(f"{self._residuals.noise}{', once weighted' * weighted}.")
        if not self.exact and (tested := self._testable_se.ravel() > 0).any():
            notes += doubts(self._residuals, self._G[tested], list(compress(self.names, tested)))
        if self._instruments:
            notes += instrument_notes(self.instrumented, self.first_stage_F, self.sargan)
        if self.biased:
            notes.append("The intervals and tests ignore the penalty's bias.")
        if names := list(compress(self.names, self.undetermined)):
            notes.append(
                f"No interval or test for {listing(names)}: the columns are dependent, so other "
                "values would fit the data equally well."
            )
        if names := list(compress(self.names, np.isnan(self.se.ravel()) & ~self.undetermined)):
            notes.append(
                f"No standard error for {listing(names)}: the fit follows the rows or groups that "
                "matter exactly, so their residuals cannot show their noise."
            )
        return notes

    @property
    def _testable_se(self) -> Array:
        return np.where(self.undetermined.reshape(self.se.shape), np.nan, self.se)

    @property
    def _iv(self) -> Instruments:
        if not self._instruments:
            raise AttributeError("Only an IV fit has this: use summarize(X, y, regrIV, Z=Z).")
        return self._instruments

    def _unless_exact(self, test: Significance) -> Significance:
        return Significance(np.nan, test.df, np.nan) if self.exact else test

    def _interval(self, centre: Array, se: Array) -> Array:
        from scipy.special import stdtrit

        margin = stdtrit(self._residuals.test_df, (1 + self.level) / 2) * se.ravel()
        return np.column_stack([centre.ravel() - margin, centre.ravel() + margin])

    def _by_row(self, name: str, unweighted: float) -> Array:
        if self.biased or (self._instruments and name != "leverage"):
            raise AttributeError(f"A fit by {self.method} has no .{name}. Look at regrMLR's.")
        values = np.full(len(used := self._residuals.noise.used), float(unweighted))
        noisy = name == "leverage" or not self.exact
        values[used] = getattr(self._residuals, name) if noisy else np.nan
        return values
