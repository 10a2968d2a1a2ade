import ast
import importlib
import pkgutil
import re
import subprocess
import sys
from pathlib import Path

import pytest

import segjax

PACKAGE = Path(segjax.__file__).parent


def imports(path):
    for node in ast.walk(ast.parse(path.read_text("utf-8"))):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            yield from (f"{node.module}.{alias.name}" for alias in node.names)


def test_ops_import_only_jax():
    names = {name for path in (PACKAGE / "ops").glob("*.py") for name in imports(path)}
    roots = {name.split(".")[0] for name in names if not name.startswith("segjax.ops")}
    assert roots - sys.stdlib_module_names == {"jax"}


def test_the_scripts_import_only_what_segjax_has():
    """Most need a corpus or a rival, so no test runs them."""
    scripts = PACKAGE.parent.glob("benchmarks/*.py")
    names = {name for path in scripts for name in imports(path) if name.startswith("segjax._")}
    assert names and [name for name in names if pkgutil.resolve_name(name) is None] == []


@pytest.mark.parametrize("folder", ["configs", "examples", "launch", "notebooks"])
def test_what_users_copy_needs_no_private_name(folder):
    files = [*PACKAGE.parent.glob(f"{folder}/*.py"), *PACKAGE.parent.glob(f"{folder}/*.ipynb")]
    private = re.compile(r"segjax(\.\w+)*(\.| import )_[a-z]")
    assert files and [file.name for file in files if private.search(file.read_text("utf-8"))] == []


def test_public_names():
    assert all(getattr(segjax, name) for name in segjax.__all__)
    modules = {path.stem for path in PACKAGE.iterdir() if not path.name.startswith("_")}
    public = "config langchain llama_index main metrics models ops spacy tfds"
    assert modules - {"pretrained", "py"} == set(public.split())


@pytest.mark.parametrize(
    ("module", "missing", "package"),
    [
        ("langchain", "langchain_core.documents", "langchain-text-splitters"),
        ("llama_index", "llama_index.core.node_parser", "llama-index-core"),
        ("spacy", "spacy.language", "spacy"),
    ],
)
def test_a_missing_extra_gives_the_pip_command(monkeypatch, module, missing, package):
    monkeypatch.setitem(sys.modules, missing, None)
    monkeypatch.delitem(sys.modules, f"segjax.{module}", raising=False)
    with pytest.raises(ImportError, match=f"pip install {package}$"):
        importlib.import_module(f"segjax.{module}")


def test_the_library_is_light_and_leaves_jax_alone():
    program = """
import os, sys
before = dict(os.environ)
import segjax
assert "jax" not in sys.modules
import jax
options, before = dict(jax.config.values), dict(os.environ)
assert len(segjax.segment("It rained. We left.")) == 2
assert (dict(jax.config.values).items() >= options.items(), dict(os.environ)) == (True, before)
heavy = {"orbax", "optax", "huggingface_hub", "ml_collections", "torch", "tensorflow"}
print(sorted(heavy & sys.modules.keys()))
"""
    run = subprocess.run([sys.executable, "-c", program], capture_output=True, text=True)
    assert run.stdout == "[]\n", run.stderr


def test_help_imports_no_numpy():
    command = [sys.executable, "-X", "importtime", "-m", "segjax", "--help"]
    run = subprocess.run(command, capture_output=True, text=True)
    assert "chapters" in run.stdout and "argparse" in run.stderr and "numpy" not in run.stderr
