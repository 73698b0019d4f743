"""Generated and shipped data, and Gram-Schmidt's two variants."""

import subprocess
import sys
from math import nan

import numpy as np
import pytest
from numpy.testing import assert_allclose

import lesson_lib as lib
from lesson_lib import datasets
from tests.lib import exact


def test_data_have_the_stated_ranks_variances_and_noise():
    X, Y = lib.dataXY(20_000, 10, 5, 5, 3, 0, 0, rng=0)
    assert [np.linalg.matrix_rank(A) for A in (X, Y, np.c_[X, Y])] == [5, 3, 5]
    assert_allclose(np.c_[X, Y].var(axis=0), 1, rtol=0.05)
    noisy_X, noisy_Y = lib.dataXY(20_000, 10, 5, 5, 3, 0.01, 2, rng=np.random.default_rng(0))
    assert_allclose([(noisy_X - X).std(), (noisy_Y - Y).std()], [0.01, 2], rtol=0.02)


def test_x_alone_as_lesson_4_asks_for_it():
    X = lib.dataXY(20, 10, nan, 5, nan, 0.001, rng=1)
    assert_allclose(X, lib.dataXY(20, 10, 5, 5, 3, 0.001, 1.0, rng=1)[0])
    assert not np.allclose(lib.dataXY(20, 10, None, 5), lib.dataXY(20, 10, None, 5))


@pytest.mark.parametrize(("variant", "power"), [("classical", 2), ("modified", 1)])
def test_gram_schmidt_loses_orthogonality_as_theory_says(variant, power):
    X = exact.conditioned(np.random.default_rng(0), 50, 10, 1e6)
    Z, M = lib.gram_schmidt(X, variant)
    bound = np.finfo(float).eps * 1e6**power
    assert bound / 1e4 < abs(Z.T @ Z - np.eye(10)).max() < 10 * bound
    assert_allclose(X @ M, Z, atol=1e-9)
    assert not np.tril(M, -1).any()


def test_longley_gives_the_certified_intercept():
    table = datasets.longley()
    F = lib.regrMLR(table.drop(columns="employed"), table.employed, intercept=True)
    assert F[0] == pytest.approx(-3482258.63459582, rel=1e-13)


def test_sunspots_give_the_published_autoregression():
    rows = np.lib.stride_tricks.sliding_window_view(datasets.sunspots().sunspots, 10)
    F = lib.regrMLR(rows[:, -2::-1], rows[:, -1], intercept=True)
    assert_allclose(F[:3], [6.74305, 1.16494, -0.40536], atol=1e-5)


def test_tecator_has_its_known_repeats_and_error():
    table = datasets.tecator()
    X = table.filter(like="ch").to_numpy()
    F = lib.regrMLR(X[:172], table.fat[:172], intercept=True)
    assert np.sqrt(np.mean((F[0] + X[172:] @ F[1:] - table.fat[172:]) ** 2)).round(3) == 3.814
    assert table.duplicated().sum() == 22


def test_importing_the_library_loads_numpy_alone():
    code = "import sys, lesson_lib; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    heavy = {"scipy", "pandas", "matplotlib", "threadpoolctl", "tqdm", "course_tools"}
    assert not heavy & set(loaded)
