import os
from pathlib import Path

# Set before JAX is imported: every test runs on two devices with strict broadcasting.
os.environ.setdefault("JAX_NUM_CPU_DEVICES", "2")
os.environ.setdefault("JAX_NUMPY_RANK_PROMOTION", "raise")

import pytest
from hypothesis import settings

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def awkward():
    """Small inputs that each stand for a kind of fault; `expected.tsv` has the right results."""
    return Path(__file__).parent / "data" / "awkward"


@pytest.fixture(scope="session")
def shared():
    """Other people's corpora, samples and reference outputs, which the project does not ship."""
    folder = os.environ.get("SEGJAX_TEST_DATA")
    if not folder or not Path(folder).is_dir():
        pytest.skip("needs third-party data: set SEGJAX_TEST_DATA to the folder that holds it")
    return Path(folder).resolve()
