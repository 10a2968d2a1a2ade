import jax
import pytest


@pytest.fixture(autouse=True)
def quick_compiles():
    """The arrays here are tiny, so optimising the machine code would be most of the run time."""
    before = jax.config.read("jax_disable_most_optimizations")
    jax.config.update("jax_disable_most_optimizations", True)
    yield
    jax.config.update("jax_disable_most_optimizations", before)
