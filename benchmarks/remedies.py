"""Huber, PCR, PLS and the lasso against their fastest peers: python -m benchmarks.remedies"""

import argparse
import contextlib
import io
import warnings
from collections.abc import Callable
from functools import partial
from importlib.metadata import version
from typing import Any

import numpy as np
import statsmodels.api as sm
from ikpls.fast_cross_validation.numpy import PLS
from sklearn.decomposition import PCA
from sklearn.linear_model import lars_path

import lesson_lib as lib
from benchmarks.peers import Job
from benchmarks.report import print_table, print_versions
from benchmarks.speed import best_of_a_peer, best_time, sample
from lesson_lib import datasets
from lesson_lib._problem import Array

SHAPES = ["30x10", "2000x50", "20000x10", "100000x50", "500x200", "60x400", "300x3000"]
AGREEMENT = 1e-8  # A peer counts if it is this near, as a share of the largest entry.


def with_wild_rows(y: Array) -> Array:
    return y + 10 * (np.arange(len(y)) % 10 == 0)


def rlm(X: Array, y: Array) -> Array:
    design = np.column_stack([np.ones(len(X)), X])
    return sm.RLM(with_wild_rows(y), design).fit(conv="coefs", tol=1e-8, maxiter=1000).params


def folds_and_most(X: Array, seqs: int | None) -> tuple[np.ndarray, int]:
    """Each row's fold, and the largest N to try."""
    return np.arange(len(X)) // -(-len(X) // (seqs or len(X))), min(20, X.shape[1], len(X) // 2)


def held_out(X: Array, Y: Array, method: Any, seqs: int | None) -> Array:
    Ns = range(1, folds_and_most(X, seqs)[1] + 1)
    return lib.regrCrossVal(X, Y, method, seqs, N=Ns, intercept=True)


def pca_per_fold(X: Array, Y: Array, solver: str, seqs: int | None) -> Array:
    """One PCA for each fold serves every N, which is far quicker than a grid search."""
    (fold, most), table = folds_and_most(X, seqs), Y.reshape(len(Y), -1)
    E = np.empty((most, *table.shape))
    for held in fold == np.unique(fold)[:, None]:
        pca, mean = PCA(most, svd_solver=solver, random_state=0), table[~held].mean(axis=0)
        slopes = pca.fit_transform(X[~held]).T @ (table[~held] - mean)
        terms = pca.transform(X[held]).T / pca.singular_values_[:, None] ** 2
        E[:, held] = np.cumsum(terms[..., None] * slopes[:, None], axis=0) + (mean - table[held])
    return E.reshape(most, *Y.shape)


def ikpls(X: Array, Y: Array, algorithm: int, seqs: int | None) -> Array:
    (fold, most), model = folds_and_most(X, seqs), PLS(algorithm, True, True, False, False)
    with contextlib.redirect_stdout(io.StringIO()):
        E = model.cross_validate(X, Y, most, fold, lambda y, fit: fit - y, n_jobs=1, verbose=0)
    return np.concatenate(list(E.values()), axis=1).reshape(most, *Y.shape)


def penalties(X: Array, y: Array) -> Array:
    return 2 * abs((y - y.mean()) @ X).max() * np.logspace(0, -4, 100)


def lars(X: Array, y: Array, gram: str | None) -> Array:
    """`lars_path` minimises ‖y − XF‖² / 2k + α‖F‖₁, and F is straight between its knots."""
    alphas, X, y = penalties(X, y) / (2 * len(X)), X - X.mean(axis=0), y - y.mean()
    unit = alphas[-1] / 10  # It takes any α within 1e-7 of the last for the last.
    options = {"Gram": gram, "alpha_min": 10, "method": "lasso", "max_iter": 10**5}
    knots, _, F = lars_path(X, y / unit, copy_X=False, **options)
    place = np.interp(-alphas / unit, -knots, np.arange(len(knots)))
    before = np.minimum(place.astype(int), len(knots) - 2)
    return unit * (F[:, before] + (place - before) * (F[:, before + 1] - F[:, before])).T


def choosing_N(seqs: int | None) -> list[Job]:
    name = f"{seqs} folds" if seqs else "leave-one-out"
    solvers = "covariance_eigh", "full", "arpack", "randomized"
    return [
        Job(
            f"{label}, {name}",
            partial(held_out, method=method, seqs=seqs),
            [partial(peer, seqs=seqs) for peer in peers],
            lambda k, n, m: bool(seqs) or (m == 1 and k * k * n <= 10**7),
        )
        for label, method, peers in [
            ("PCR", lib.regrPCR, [partial(pca_per_fold, solver=each) for each in solvers]),
            ("PLS", lib.regrPLS, [partial(ikpls, algorithm=each) for each in (2, 1)]),
        ]
    ]


JOBS = [
    Job(
        "`regrHuber`",
        lambda X, y: lib.regrHuber(X, with_wild_rows(y), intercept=True),
        [rlm],
        lambda k, n, m: m == 1 and k > 2 * n,
    ),
    *choosing_N(10),
    *choosing_N(None),
    Job(
        "`lasso_path`",
        lambda X, y: lib.lasso_path(X, y, penalties(X, y), intercept=True).F[:, 1:],
        [partial(lars, gram=each) for each in ("auto", None)],
        lambda k, n, m: m == 1,
    ),
]


def suits(peer: Callable[..., Any], k: int, n: int) -> bool:
    """Leave out the settings that could only lose, and take minutes to."""
    setting = getattr(peer, "keywords", {})
    through_XtX = setting.get("solver") == "covariance_eigh" or setting.get("algorithm") == 2
    if setting.get("solver") in ("arpack", "randomized"):
        return min(k, n) > 100 and k < 20 * n
    return n < 2 * k or not through_XtX


def cell(job: Job, X: Array, Y: Array) -> str:
    """The speed-up. A star means that no peer was as accurate, so the fastest of all counts."""
    our_time, expected = best_time(partial(job.ours, X, Y))
    runs = [best_of_a_peer(partial(peer, X, Y)) for peer in job.peers if suits(peer, *X.shape)]
    limit = AGREEMENT * abs(expected).max()
    accurate = [seconds for seconds, found in runs if abs(found - expected).max() <= limit]
    return f"{min(accurate or [run[0] for run in runs]) / our_time:.1f}{'' if accurate else '*'}"


def row(job: Job, cases: list[list[tuple[Array, Array]]]) -> list[str]:
    return [job.name] + [
        " / ".join(cell(job, X, Y) for X, Y in case if job.applies(len(X), X.shape[1], Y[0].size))
        for case in cases
    ]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", default="", help="run only the jobs whose names hold this text")
    parser.add_argument("--condition", type=float, nargs="*", default=[10, 1e4], help="cond(X)")
    parser.add_argument("--shapes", nargs="*", default=SHAPES, help="such as 500x200")
    args = parser.parse_args()
    shapes = [(int(k), int(n)) for k, n in (text.split("x") for text in args.shapes)]
    jobs = [job for job in JOBS if args.only in job.name]
    warnings.simplefilter("ignore")  # The peers warn of collinear data.
    print_versions()
    print(f"ikpls {version('ikpls')}. Each cell is for one output / three. *: no peer as accurate.")
    for condition in args.condition:
        cases = [[sample(k, n, m, condition) for m in (1, 3)] for k, n in shapes]
        print_table(
            [f"cond(X) ≈ {condition:,.0f}", *(f"{k:,}×{n:,}" for k, n in shapes)],
            (row(job, cases) for job in jobs),
        )
    meat = datasets.tecator().to_numpy()
    cases = [[(meat[:k, :100], meat[:k, 100]), (meat[:k, :100], meat[:k, 100:])] for k in (215, 60)]
    print_table(["Tecator's spectra", "215×100", "60×100"], (row(job, cases) for job in jobs))


if __name__ == "__main__":
    main()
