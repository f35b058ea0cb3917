import hypothesis
import matplotlib
import numpy as np
import pytest

import vcfast

matplotlib.use("agg")
hypothesis.settings.register_profile(
    "seeded", derandomize=True, deadline=None, max_examples=60, database=None
)
hypothesis.settings.load_profile("seeded")


@pytest.fixture
def rng():
    return np.random.default_rng(0)


@pytest.fixture(scope="session")
def vowels():
    return vcfast.load_vowels()


@pytest.fixture(scope="session")
def svm_curve():
    return vcfast.sweep(vcfast.UnitSquare(), vcfast.SVM(), range(10, 151, 10), 20_000)
