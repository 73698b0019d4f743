"""lesson_lib's speed as a multiple of its fastest peer's: python -m benchmarks.speed"""

import argparse
import subprocess
import sys
import time
import tracemalloc
import warnings
from collections.abc import Callable
from functools import cache, partial
from typing import Any

import numpy as np
from threadpoolctl import threadpool_limits

import lesson_lib as lib
from benchmarks.peers import QS, TALL_JOBS, WIDE_JOBS, Job, Runner, exercise_2, exercise_2_plainly
from benchmarks.report import print_table, print_versions
from lesson_lib._problem import Array

TALL = [(20, 10), (2000, 10), (2000, 50), (20_000, 10), (100_000, 50)]
WIDE = [(60, 400), (150, 1000), (300, 3000)]
OUTPUTS = [1, 5]


def best_time(run: Callable[[], Any]) -> tuple[float, Any]:
    """The shortest run in 0.08 s of repeats (or of three, if they fit in 0.4 s), and its result."""
    time.sleep(0.11)  # NumPy and SciPy each keep threads spinning, which would slow the other.
    times: list[float] = []
    while sum(times) < (0.08 if len(times) >= 3 else 0.4):
        start = time.perf_counter()
        result = run()
        times.append(time.perf_counter() - start)
    return min(times), result


def best_of_a_peer(run: Callable[[], Any]) -> tuple[float, Any]:
    """A peer gets the better of all the threads and one, in case NumPy's and SciPy's compete."""
    seconds, result = best_time(run)
    with threadpool_limits(1):
        return min(seconds, best_time(run)[0]), result


def speed_up(ours: Callable[[], Any], peers: list[Callable[[], Any]], agree: bool = True) -> float:
    our_time, expected = best_time(ours)
    peer_times = []
    for peer in peers:
        peer_time, found = best_of_a_peer(peer)
        if agree:
            np.testing.assert_allclose(found, expected, 1e-3, 1e-4 * np.max(np.abs(expected)))
        peer_times.append(peer_time)
    return min(peer_times) / our_time


@cache
def sample(k: int, n: int, m: int, condition: float) -> tuple[Array, Array]:
    """Gaussian rows, or columns if X is wide, whose covariance gives about this cond(X)."""
    rng, size = np.random.default_rng([k, n, m]), min(k, n)
    rotation = np.linalg.qr(rng.standard_normal((size, size)))[0]
    X = rng.standard_normal((max(k, n), size)) * np.geomspace(1, 1 / condition, size) @ rotation
    X = X if k >= n else X.T.copy()
    Y = X @ rng.standard_normal((n, m)) + rng.standard_normal((k, m))
    return X, Y[:, 0].copy() if m == 1 else Y


def row(job: Job, shapes: list[tuple[int, int]], condition: float) -> list[str]:
    cells = []
    for k, n in shapes:
        ratios = []
        for m in OUTPUTS:
            if job.applies(k, n, m):
                data = sample(k, n, m, condition)
                peers: list[Any] = [partial(peer, *data) for peer in job.peers]
                # On ill-conditioned data some peers lose too many digits to be compared.
                ratio = speed_up(partial(job.ours, *data), peers, agree=condition <= 100)
                ratios.append(f"{ratio:.1f}")
        cells.append(" / ".join(ratios))
    return [job.name, *cells]


def over_fresh_data(run: Runner) -> list[Any]:
    return [run(*lib.dataXY(20, 10, 5, 5, 3, 0.001, 1.0, rng=seed)) for seed in range(200)]


def import_time(module: str) -> float:
    code = f"from time import perf_counter as now; t = now(); import {module}; print(now() - t)"
    return min(float(subprocess.check_output([sys.executable, "-c", code])) for _ in range(3))


def peak_memory(run: Runner, X: Array, y: Array) -> float:
    """The data and all that the job allocates, as a multiple of the data."""
    tracemalloc.start()
    run(X, y)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return 1 + peak / (X.nbytes + y.nbytes)


def print_other_jobs() -> None:
    exercise = speed_up(
        partial(over_fresh_data, exercise_2), [partial(over_fresh_data, exercise_2_plainly)]
    )
    importing = import_time("sklearn.linear_model") / import_time("lesson_lib")
    print_table(
        ["Job", "Speed-up"],
        [["exercise 2", f"{exercise:.1f}"], ["`import lesson_lib`", f"{importing:.1f}"]],
    )


def print_growth() -> None:
    def seconds(method: Any, k: int) -> str:
        X, y = sample(k, 10, 1, 10)
        options: Any = {lib.regrIV: {"Z": X + X[::-1] / 2}, lib.regrRLS: {"forgetting": 0.99}}
        run = partial(lib.regrCrossVal, X, y, method, **options.get(method, {}))
        return f"{best_time(run)[0]:.3f} s"

    rows = 1000, 10_000, 50_000
    methods: list[Any] = [lib.regrTLS, lib.regrIV, lib.regrRLS]
    print_table(
        ["Leave-one-out", *(f"{k:,}×10" for k in rows)],
        ([f"`{method.__name__}`", *(seconds(method, k) for k in rows)] for method in methods),
    )


def print_memory() -> None:
    cases = [(200_000, 50, 10.0), (200_000, 50, 1e4), (200_000, 50, 1e7), (300, 30_000, 1e4)]
    jobs: dict[str, Callable[..., Any]] = {
        "`regrMLR`": lib.regrMLR,
        "`regrRR`": partial(lib.regrRR, q=1.0),
        "leave-one-out, MLR": partial(lib.regrCrossVal, method=lib.regrMLR),
        "`ridge_path`": partial(lib.ridge_path, qs=QS),
        "two folds, MLR": partial(lib.regrCrossVal, method=lib.regrMLR, seqs=2),
        "`regrOLS`": lib.regrOLS,
        "`summarize`": lib.summarize,
    }

    def cell(job: Callable[..., Any], k: int, n: int, condition: float) -> str:
        if job is lib.summarize and k < n:  # No degrees of freedom are left.
            return ""
        data = sample(k, n, 1, condition)
        peaks = (peak_memory(partial(job, intercept=on), *data) for on in (False, True))
        return " / ".join(f"{peak:.2f}" for peak in peaks)

    print_table(
        ["Peak memory", *(f"{k:,}×{n:,}, cond {condition:,.0f}" for k, n, condition in cases)],
        ([name, *(cell(job, *case) for case in cases)] for name, job in jobs.items()),
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", default="", help="run only the jobs whose names hold this text")
    parser.add_argument("--condition", type=float, nargs="*", default=[10, 1e4], help="cond(X)")
    parser.add_argument("--shapes", nargs="*", default=[], help="other shapes, such as 500x200")
    args = parser.parse_args()
    shapes = [(int(k), int(n)) for k, n in (text.split("x") for text in args.shapes)] or TALL + WIDE
    tall, wide = [(k, n) for k, n in shapes if k > n], [(k, n) for k, n in shapes if k <= n]
    warnings.filterwarnings("ignore", "The design matrix is poorly conditioned")
    warnings.simplefilter("ignore", lib.RankWarning)
    print_versions()
    for jobs, columns in (TALL_JOBS, tall), (WIDE_JOBS, wide):
        for condition in args.condition if columns else []:
            print_table(
                [f"cond(X) ≈ {condition:,.0f}", *(f"{k:,}×{n:,}" for k, n in columns)],
                (row(job, columns, condition) for job in jobs if args.only in job.name),
            )
    if not args.only and not args.shapes:
        print_other_jobs()
        print_growth()
        print_memory()


if __name__ == "__main__":
    main()
