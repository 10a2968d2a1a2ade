"""The CRF against pytorch-crf, with the same likelihood.

pip install torch pytorch-crf && python benchmarks/crf.py
"""

from timing import race, report  # isort: split

import jax
import numpy as np
import torch
from torch import nn
from torchcrf import CRF

from segjax import ops

ROWS, LENGTH = 32, 192


def crf(labels: int) -> None:
    random = np.random.default_rng(0)
    emissions = random.standard_normal((ROWS, LENGTH, labels), np.float32)
    gold, lengths = random.integers(labels, size=(ROWS, LENGTH)), np.full(ROWS, LENGTH)
    theirs, scores = CRF(labels, batch_first=True), torch.tensor(emissions, requires_grad=True)
    nn.init.zeros_(theirs.start_transitions)
    nn.init.zeros_(theirs.end_transitions)
    arguments = {"transitions": theirs.transitions.detach().numpy()}, emissions, lengths
    likelihood = jax.jit(
        jax.value_and_grad(lambda *a: ops.crf_log_likelihood(*a, labels=gold).sum(), (0, 1))
    )
    viterbi, tags = jax.jit(ops.crf_viterbi), torch.tensor(gold)
    np.testing.assert_allclose(likelihood(*arguments)[0], theirs(scores, tags).item(), rtol=1e-4)
    pairs = {
        "likelihood and gradient": (likelihood, lambda: theirs(scores, tags).backward()),
        "Viterbi": (viterbi, torch.no_grad()(lambda: theirs.decode(scores))),
    }
    for name, (ours, peer) in pairs.items():
        rivals = {"segjax": lambda ours=ours: ours(*arguments), "pytorch-crf": peer}
        report(f"CRF {name}, {labels} labels", race(rivals, rounds=4), ROWS * LENGTH)


if __name__ == "__main__":
    crf(3)
    crf(17)
