"""summarize's robust errors: speed, digits, memory, false alarms. python -m benchmarks.inference"""

import argparse
from collections.abc import Callable
from functools import partial
from itertools import product
from typing import Any

import mpmath
import numpy as np
import pandas as pd
import statsmodels.api as sm
from linearmodels.iv import IV2SLS

import lesson_lib as lib
from benchmarks.report import print_table, print_versions
from benchmarks.speed import TALL, peak_memory, sample, speed_up
from lesson_lib._problem import Array

KINDS = ["HC1", "HC3", "clustered", "Newey-West"]


def settings(kind: str, k: int) -> tuple[Any, ...]:
    """The options that give these errors in lesson_lib, statsmodels and linearmodels."""
    g = np.random.default_rng(0).permutation(k) % max(5, k // 50)
    hac = {"maxlags": 4, "use_correction": True}
    ours, theirs, extra, third = {
        "HC1": ({"robust": "HC1"}, "HC1", None, {"cov_type": "robust"}),
        "HC3": ({"robust": "HC3"}, "HC3", None, None),
        "clustered": (
            {"groups": g}, "cluster", {"groups": g}, {"cov_type": "clustered", "clusters": g}
        ),
        "Newey-West": ({"lags": 4}, "HAC", hac, {"cov_type": "kernel", "bandwidth": 4}),
    }[kind]  # fmt: skip
    return ours, {"cov_type": theirs, "cov_kwds": extra}, third


def runs(kind: str, X: Array, y: Array) -> list[Callable[[], Any]]:
    """Ways from the data to the standard errors: lesson_lib's, then its peers'."""
    ours, theirs, third = settings(kind, len(X))
    found = [
        lambda: lib.summarize(X, y, **ours).se,
        lambda: sm.OLS(y, X).fit(**theirs).bse,
        lambda: sm.OLS(y, X).fit("qr", **theirs).bse,
    ]
    if third:
        found.append(lambda: IV2SLS(y, X, None, None).fit(debiased=True, **third).std_errors)
    return found


def speed(kind: str, k: int, n: int, condition: float) -> str:
    ours, *peers = runs(kind, *sample(k, n, 1, condition))
    return f"{speed_up(ours, peers, agree=condition <= 100):.1f}"


def small_table_speed(kind: str, k: int, n: int, frame: bool, intercept: bool) -> str:
    """The other ways to call it, which matter where the fixed cost is all."""
    X, y = sample(k, n, 1, 10)
    table, output = (pd.DataFrame(X + 1), pd.Series(y + 1)) if frame else (X + 1, y + 1)
    ours, theirs, _ = settings(kind, k)

    def peer() -> Any:
        return sm.OLS(output, sm.add_constant(table) if intercept else table).fit(**theirs).bse

    run = partial(lib.summarize, table, output, intercept=intercept, **ours)
    return f"{speed_up(lambda: run().se, [peer]):.1f}"


def print_small_tables() -> None:
    shapes, rows = [(20, 10), (235, 1), (1000, 5)], []
    for frame, intercept in product([False, True], repeat=2):
        time = partial(small_table_speed, frame=frame, intercept=intercept)
        cells = [f"{time('HC3', *shape)} / {time('clustered', *shape)}" for shape in shapes]
        rows.append([("pandas" if frame else "arrays") + ", intercept" * intercept, *cells])
    print_table(["HC3 / clustered", *(f"{k:,}×{n}" for k, n in shapes)], rows)


def iv_speed(k: int, n: int, condition: float) -> str:
    """Clustered errors, with one input instrumented by two."""
    X, y = sample(k, n, 1, condition)
    probes = X[:, -1:] + X[:, -1].std() * np.random.default_rng(0).standard_normal((k, 2))
    Z, (ours, _, third) = np.hstack([X[:, :-1], probes]), settings("clustered", k)

    def peer() -> Any:
        model = IV2SLS(y, X[:, :-1], X[:, -1], probes)
        return model.fit(debiased=True, **third).std_errors

    run = partial(lib.summarize, X, y, lib.regrIV, Z=Z, **ours)
    return f"{speed_up(lambda: run().se, [peer], agree=condition <= 100):.1f}"


def digits(k: int, condition: float) -> list[str]:
    """Correct digits in the worst clustered error, against 50-digit arithmetic."""
    X, y = sample(k, 10, 1, condition)
    g = settings("clustered", k)[0]["groups"]
    G = g.max() + 1
    with mpmath.workdps(50):
        A, b = (np.vectorize(mpmath.mpf)(each) for each in (X, y))
        bread = np.array((mpmath.matrix(A.T @ A) ** -1).tolist())
        e = b - A @ (bread @ (A.T @ b))
        S = np.array([e[g == j] @ A[g == j] for j in range(G)]) @ bread
        truth = np.sqrt((S**2).sum(axis=0).astype(float) * G / (G - 1) * (k - 1) / (k - 10))
    errors = (abs(np.asarray(run()) / truth - 1).max() for run in runs("clustered", X, y))
    return [f"{-np.log10(max(error, 1e-16)):.1f}" for error in errors]


def memory(kind: str, k: int) -> str:
    options = settings(kind, k)[0] | {"intercept": True}
    peak = peak_memory(lambda X, y: lib.summarize(X, y, **options).notes, *sample(k, 10, 1, 10))
    return f"{peak:.1f}"


def alarms(case: str, k: int, n: int, count: int) -> str:
    """How often the classical table doubts the variances, and how often the independence."""
    rng, seen = np.random.default_rng([k, n]), np.zeros(2)
    for _ in range(count):
        X = rng.lognormal(size=(k, n)) if "skewed" in case else rng.normal(size=(k, n))
        e: Array = rng.standard_t(5, k) if "heavy" in case else rng.normal(size=k)
        if "∝" in case:
            e *= X[:, 0]
        if "AR(1)" in case:
            e = lib.simulate_ar([0.6], e)
        notes = " ".join(lib.summarize(X, e, intercept=True).notes)
        seen += "spread varies" in notes, "neighbouring rows" in notes
    return "{:.1%} / {:.1%}".format(*seen / count)


def main() -> None:
    parts = ["speed", "digits", "memory", "alarms"]
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", nargs="*", default=parts, choices=parts)
    only = parser.parse_args().only
    jobs: dict[str, Any] = {kind: partial(speed, kind) for kind in KINDS}
    jobs["IV, clustered"] = iv_speed
    print_versions()
    for condition in (10, 1e4) if "speed" in only else ():
        print_table(
            [f"cond(X) ≈ {condition:,.0f}", *(f"{k:,}×{n}" for k, n in TALL)],
            ([name, *(job(*shape, condition) for shape in TALL)] for name, job in jobs.items()),
        )
    if "speed" in only:
        print_small_tables()
    if "digits" in only:
        print_table(
            ["Rows", "cond(X)", "`summarize`", "statsmodels", "statsmodels QR", "linearmodels"],
            (
                [f"{k:,}", f"{condition:,.0f}", *digits(k, condition)]
                for k in (20, 1000)
                for condition in (10, 1e4, 1e6)
            ),
        )
    if "memory" in only:
        sizes = 100_000, 1_000_000
        print_table(
            ["Peak memory", *(f"{k:,}×10" for k in sizes)],
            ([kind, *(memory(kind, k) for k in sizes)] for kind in KINDS),
        )
    if "alarms" in only:
        shapes = (20, 1), (100, 1), (100, 10), (1000, 3)
        cases = ["clean", "clean, skewed inputs", "clean, heavy tails", "clean, skewed and heavy"]
        cases += ["deviation ∝ an input", "deviation ∝ a skewed input", "AR(1) noise, 0.6"]
        print_table(
            ["Data", *(f"{k:,}×{n}" for k, n in shapes)],
            ([case, *(alarms(case, *shape, 1000) for shape in shapes)] for case in cases),
        )


if __name__ == "__main__":
    main()
