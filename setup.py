"""Packaging for segjax."""

import re
from pathlib import Path

from setuptools import find_packages, setup

ROOT = Path(__file__).parent
VERSION = re.findall(r'__version__ = "(.+)"', (ROOT / "segjax/__init__.py").read_text("utf-8"))[0]
# tensorflow-datasets imports importlib_resources without requiring it.
TFDS = ["tensorflow-datasets>=4.9.10", "importlib_resources"]

setup(
    name="segjax",
    version=VERSION,
    description="Split text into discourse units, sentences, topics, chunks and chapters.",
    long_description=(ROOT / "README.md").read_text("utf-8"),
    long_description_content_type="text/markdown",
    license="Apache-2.0",
    python_requires=">=3.11",
    # The configs travel in the wheel, so that training needs no clone.
    packages=[*find_packages(include=["segjax", "segjax.*"]), "segjax._configs"],
    package_dir={"segjax._configs": "configs"},
    package_data={"segjax": ["py.typed", "pretrained/*/*"], "segjax._configs": ["demo_data/*"]},
    entry_points={"console_scripts": ["segjax = segjax._cli.main:run"]},
    install_requires=[
        "absl-py>=2.1",
        "flax>=0.12",
        "huggingface_hub>=0.30",
        "jax>=0.10",
        "ml_collections>=1.0",
        "numpy>=2.0",
        "optax>=0.2.6",
        "orbax-checkpoint>=0.12",
        "regex>=2024.11.6",
        "safetensors>=0.5",
        "tokenizers>=0.20",
    ],
    extras_require={
        "cuda": ["jax[cuda12]"],
        "tpu": ["jax[tpu]"],
        "elmo": ["h5py"],
        "langchain": ["langchain-text-splitters"],
        "tfds": TFDS,
        "lint": ["mypy", "ruff"],
        "test": [
            *TFDS,
            "h5py",
            "hypothesis",
            "langchain-text-splitters",
            "nltk",
            "pytest",
            "pytest-xdist",
            "segeval",
            "webvtt-py",
        ],
    },
)
