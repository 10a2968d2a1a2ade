"""The layers of segjax's networks, as pure functions for building your own.

Each is called as `op(parameters, inputs, lengths, *, options)` and works under `jit`, `vmap`,
`grad` and `pmap`. Arrays are batch first and right-padded: row `b` holds `lengths[b]` real
positions. What lies in the padding never changes a result, and outputs there are zero.
"""

from segjax.ops._attention import init_attention, restricted_attention
from segjax.ops._crf import (
    crf_log_likelihood,
    crf_log_partition,
    crf_marginals,
    crf_viterbi,
    init_crf,
)
from segjax.ops._lstm import bilstm, init_bilstm, init_lstm, lstm

__all__ = [
    "bilstm",
    "crf_log_likelihood",
    "crf_log_partition",
    "crf_marginals",
    "crf_viterbi",
    "init_attention",
    "init_bilstm",
    "init_crf",
    "init_lstm",
    "lstm",
    "restricted_attention",
]
