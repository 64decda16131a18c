import numba
import numpy as np
import pytest
from scipy import sparse

from netsurv.solvers.graph import sparse_times
from netsurv.solvers.products import add_rows, dot_all, dot_rows


@numba.njit
def whole_product(matrix, vector, out):
    dot_all(matrix, vector, out)


@numba.njit
def both_products(matrix, rows, stop, times, vector, dots):
    dot_rows(matrix, rows, 1, stop, vector, dots)
    add_rows(matrix, rows, 1, stop, times, vector)


@pytest.mark.parametrize("shape", [(1, 16), (7, 48), (12, 160)])
def test_the_sketch_product_is_exact(shape):
    rng = np.random.default_rng(0)
    sketch = rng.integers(-127, 128, shape, np.int8)
    vector, out = rng.integers(-32000, 32000, shape[1], np.int16), np.empty(shape[0], np.int32)
    whole_product(sketch, vector, out)
    np.testing.assert_array_equal(out, sketch.astype(int) @ vector)


@pytest.mark.parametrize(("precision", "error"), [(np.float32, 1e-5), (np.float64, 1e-13)])
def test_any_run_of_rows_is_multiplied_in_the_precision_of_the_vector(precision, error):
    rng = np.random.default_rng(0)
    matrix, rows = rng.normal(size=(20, 48)).astype(np.float32), rng.permutation(20).astype("u4")
    for stop in range(1, 11):
        vector, times = rng.normal(size=48).astype(precision), rng.normal(size=20)
        before, dots, chosen = vector.astype(float), np.zeros(20), matrix[rows[1:stop]]
        both_products(matrix, rows, stop, times, vector, dots)
        np.testing.assert_allclose(dots, [0, *chosen @ before, *[0] * (20 - stop)], atol=error)
        np.testing.assert_allclose(vector, before + times[1:stop] @ chosen, atol=error)


@pytest.mark.parametrize("width", [1, 16, 37])
def test_a_network_multiplies_as_in_scipy(width):
    rng = np.random.default_rng(0)
    network = sparse.csr_array(rng.normal(size=(30, 30)) * (rng.random((30, 30)) < 0.1))
    by_gene = rng.normal(size=(width, 30)).T
    for matrix in (network, network.T):
        np.testing.assert_allclose(sparse_times(matrix, by_gene), matrix @ by_gene, atol=1e-13)
