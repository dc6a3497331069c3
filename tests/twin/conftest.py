import numpy as np
import pytest


@pytest.fixture
def simulate():
    """Curves of two equal classes that differ by `shift` in ten features, and their labels."""

    def simulated(n=80, p=256, shift=1.0, factors=0, seed=0):
        rng = np.random.default_rng(seed)
        y = np.arange(n) % 2
        loadings = np.random.default_rng(99).normal(size=(factors, p)) / 2
        difference = np.zeros(p)
        difference[:: p // 10][:10] = shift
        X = rng.normal(size=(n, p)) + rng.normal(size=(n, factors)) @ loadings
        return X + y[:, None] * difference, y, difference, loadings.T @ loadings + np.eye(p)

    return simulated
