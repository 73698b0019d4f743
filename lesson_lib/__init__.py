"""Least squares and its remedies, in the course's notation: X is k×n, Y is k×m and Y ≈ XF.

Figures are in `lesson_lib.plots`, data in `lesson_lib.datasets`, and the exercises' answer checks
in `lesson_lib.checks`.
"""

from lesson_lib._problem import RankWarning
from lesson_lib.collinearity import condition_number, vif
from lesson_lib.components import regrPCR, regrPLS
from lesson_lib.cross_validation import regrCrossVal
from lesson_lib.designs import dataXY, poly_design
from lesson_lib.dynamics import ConvergenceWarning, iterated_iv, lagged, simulate_ar
from lesson_lib.inference import f_test, summarize
from lesson_lib.instruments import InstrumentWarning, regrIV
from lesson_lib.least_squares import regrMLR, regrWLS
from lesson_lib.orthogonal import gram_schmidt, regrOLS
from lesson_lib.penalty_path import ridge_path
from lesson_lib.recursive import regrRLS, rls_path
from lesson_lib.ridge import regrRR, regrSurrogate
from lesson_lib.robust import regrHuber
from lesson_lib.sparse import lasso_path, regrLasso
from lesson_lib.tables.comparison import compare
from lesson_lib.tables.diagnosis import diagnose
from lesson_lib.total import regrTLS

__all__ = [
    "ConvergenceWarning",
    "InstrumentWarning",
    "RankWarning",
    "compare",
    "condition_number",
    "dataXY",
    "diagnose",
    "f_test",
    "gram_schmidt",
    "iterated_iv",
    "lagged",
    "lasso_path",
    "poly_design",
    "regrCrossVal",
    "regrHuber",
    "regrIV",
    "regrLasso",
    "regrMLR",
    "regrOLS",
    "regrPCR",
    "regrPLS",
    "regrRLS",
    "regrRR",
    "regrSurrogate",
    "regrTLS",
    "regrWLS",
    "ridge_path",
    "rls_path",
    "simulate_ar",
    "summarize",
    "vif",
]
