import numpy as np
import pytest

from netsurv.solvers.design import make_design


@pytest.mark.parametrize("layout", [np.ascontiguousarray, np.asfortranarray, lambda x: x[::-1]])
def test_rows_are_standardised_on_the_chosen_patients_and_the_sketch_is_within_its_bound(layout):
    matrix = layout(np.random.default_rng(0).standard_t(2, (50, 70)) + 100)
    patients = np.arange(3, 40)
    design = make_design(matrix, patients)
    part = matrix[patients]
    np.testing.assert_allclose(
        design.values[:, :37].T, (part - part.mean(0)) / part.std(0), atol=1e-6
    )
    assert not design.values[:, 37:].any()
    error = np.linalg.norm(design.values - design.sketch * design.sketch_step[:, None], axis=1)
    np.testing.assert_allclose(error, design.sketch_error, rtol=1e-3)
    assert matrix.flags.writeable


def test_missing_values_take_the_mean_and_constant_genes_vanish():
    matrix = np.array([[1, 0.1, np.nan], [np.nan, 0.1, np.nan], [3, 0.1, np.nan]])
    design = make_design(matrix)
    np.testing.assert_allclose(design.values[0, :3], [-(1.5**0.5), 0, 1.5**0.5], rtol=1e-6)
    assert not design.values[1:].any()
    assert not design.variance[1:].any()
