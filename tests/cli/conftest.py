from typing import NamedTuple

import pytest

from segjax._cli.main import main


class Run(NamedTuple):
    status: int
    out: str
    err: str


@pytest.fixture
def segjax(capsys, monkeypatch, tmp_path):
    """Runs the command in this process, in an empty folder."""
    monkeypatch.chdir(tmp_path)

    def run(*arguments):
        try:
            status = main([str(argument) for argument in arguments])
        except SystemExit as stop:
            status = stop.code
        return Run(status, *capsys.readouterr())

    return run
