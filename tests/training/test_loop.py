"""Real runs of `python -m segjax.main`, on a shortened demo config."""

import os
import shutil
import socket
import subprocess
import time

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from runs import MAIN, metrics, weights

import segjax
from segjax._training.mixing import draws

# Five rows never divide evenly among two devices, so empty rows must count for nothing.
COMMAND = [
    *MAIN,
    "--config=configs/demo.py",
    "--config.train.epochs=3",
    "--config.train.batch_size=5",
    "--config.train.l2=1e-4",
    "--config.run.log_steps=10",
    "--config.run.checkpoint_seconds=0",
]


def start(workdir, *flags, devices=2):
    return subprocess.Popen(
        [*COMMAND, f"--workdir={workdir}", *flags],
        cwd=workdir.parent,
        env=os.environ | {"JAX_NUM_CPU_DEVICES": str(devices)},
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
    )


def finish(process, status=0):
    try:
        output = process.communicate(timeout=400)[0]
    finally:
        process.kill()
    assert process.returncode == status, output
    return output


def kill_while_saving(process, workdir, after):
    """Stops the run once a checkpoint later than step `after` is being written."""
    while process.poll() is None:
        begun = (path.name.partition(".")[0] for path in workdir.glob("checkpoints/[0-9]*"))
        if any(int(step) > after for step in begun):
            process.kill()
        time.sleep(0.001)
    finish(process, status=-9)


def losses(workdir):
    return [line["loss"] for line in metrics(workdir)]


@pytest.fixture(scope="module")
def finished(tmp_path_factory):
    workdir = tmp_path_factory.mktemp("runs") / "whole"
    output = finish(start(workdir))
    assert "on 2 cpu device(s)" in output and "step 60/120" in output and " left" in output
    return workdir


def test_a_run_learns_and_exports_its_best_model(finished):
    assert losses(finished)[-1] < losses(finished)[0] / 3
    best = max(line["f1"] for line in metrics(finished) if "f1" in line)
    report = finish(start(finished, "--mode=eval"))
    assert "has no test split" in report and "intra-sentence" in report
    disrpt = next(line for line in report.splitlines() if "DISRPT" in line).split()
    assert disrpt[:2] == ["sentences", "given"] and float(disrpt[5]) == pytest.approx(
        best, abs=0.01
    )
    edus = segjax.Segmenter.load(finished).segment("The shop shut because a pipe burst.")
    assert [edu.text for edu in edus] == ["The shop shut", "because a pipe burst."]


def test_a_killed_run_reaches_the_same_weights(finished, tmp_path):
    workdir = tmp_path / "killed"
    for after in (0, 60):
        kill_while_saving(start(workdir), workdir, after)
    assert "Resuming" in finish(start(workdir))
    np.testing.assert_equal(weights(workdir), weights(finished))
    assert metrics(workdir) == metrics(finished)


def test_the_checkpoint_alone_restores_the_model(finished, tmp_path):
    workdir = shutil.copytree(finished, tmp_path / "copy", ignore=shutil.ignore_patterns("model"))
    finish(start(workdir, devices=1))
    np.testing.assert_equal(weights(workdir), weights(finished))


def test_one_device_gives_the_same_losses(finished, tmp_path):
    finish(start(tmp_path / "one", devices=1))
    assert losses(tmp_path / "one") == pytest.approx(losses(finished), rel=2e-3)


def test_two_hosts_give_the_same_losses_and_resume(finished, tmp_path):
    workdir = tmp_path / "hosts"

    def hosts():
        with socket.socket() as probe:
            probe.bind(("127.0.0.1", 0))
            address = f"--coordinator=127.0.0.1:{probe.getsockname()[1]}"
        return [
            start(workdir, address, "--processes=2", f"--process_id={n}", devices=1) for n in (0, 1)
        ]

    first, second = hosts()
    try:
        kill_while_saving(second, workdir, after=40)
    finally:
        first.kill()
        first.communicate()
    outputs = [finish(process) for process in hosts()]
    assert "Resuming" in outputs[0] and "2 host(s)" in outputs[0]
    assert losses(workdir) == pytest.approx(losses(finished), rel=2e-3)


@pytest.mark.parametrize(
    ("flag", "message"),
    [
        ("--config.model.hidden=8", "model.hidden was 16, now 8"),
        ("--config.model.hiden=8", "hiden"),
        ("--config=configs/nope.py", "there is no config"),
    ],
)
def test_a_changed_or_wrong_config_is_refused(finished, flag, message):
    before = metrics(finished)
    output = finish(start(finished, flag), status=1)
    assert message in output and output.count("\n") == 1
    assert metrics(finished) == before


@given(st.lists(st.integers(0, 9), min_size=1, max_size=5).filter(any), st.integers(1, 9))
def test_sources_fill_each_batch_in_their_shares(parts, size):
    shares = np.array(parts) / sum(parts)
    steps = [draws(shares, size, step) for step in range(40)]
    assert {sum(map(len, step)) for step in steps} == {size}
    for share, ranges in zip(shares, zip(*steps, strict=True), strict=True):
        read = [number for some in ranges for number in some]
        assert read == list(range(len(read)))
        assert abs(len(read) - share * 40 * size) <= len(parts)
