"""ELMo's biLM (Peters et al. 2018): a character CNN, highways, and projected LSTMs each way.

The original carries its LSTM states from one batch to the next. Here each sentence starts from
zeros, so that no result depends on what else was read.
"""

from collections.abc import Iterator, Sequence
from itertools import chain, groupby
from typing import Any

import jax
import jax.numpy as jnp
import numpy as np

from segjax._encoders.adapters import exact_matmul
from segjax._encoders.elmo_files import CHARACTERS_PER_WORD, ElmoConfig, read_options, read_weights
from segjax._encoders.protocol import Words
from segjax._encoders.resources import ElmoFiles
from segjax._runtime.devices import Batch, Replicated

# A byte's id is its value plus one, since 0 stands for no word. These marks follow the bytes.
_SENTENCE_START, _SENTENCE_END, _WORD_START, _WORD_END, _WORD_PADDING = range(257, 262)
_DIRECTIONS = ("forward", "backward")
_GROUP_TOKENS = 32_000
_DEVICE_ROWS = 128
# Each step reads 300 MB of weights, which takes as long as multiplying this many rows by them.
_READING_COST = 8

# One LSTM's cell [B, cell_size] and output [B, projection_size].
State = tuple[jax.Array, jax.Array]


class ElmoEncoder:
    """An `Encoder` that reads each row as one sentence.

    Layer 0 is the character encoder's output twice over. The others are the forward and the
    backward LSTM's, side by side.
    """

    max_tokens = 4096

    def __init__(self, files: ElmoFiles) -> None:
        self._config = config = read_options(files.options.checked())
        weights = read_weights(files.weights.checked(), config)
        lstms = jax.tree.map(np.transpose, [weights.pop(direction) for direction in _DIRECTIONS])
        self._embed = Replicated(embed_words, config, variables=jax.device_put(weights))
        self._advance = Replicated(advance, config, variables=jax.device_put(lstms))

    def __call__(self, rows: Sequence[Words]) -> Iterator[np.ndarray]:
        groups = iter(np.cumsum([len(row.words) for row in rows]) // _GROUP_TOKENS)
        for _, group in groupby(rows, lambda _: next(groups)):
            yield from self._encode([row.words for row in group])

    def _encode(self, sentences: list[list[str]]) -> Iterator[np.ndarray]:
        """Embeds each distinct word once, and reads sentences end to end in rows of like length."""
        numbers = {word: n for n, word in enumerate(dict.fromkeys(chain(*sentences)), start=2)}
        vectors = self._word_vectors(np.vstack([boundary_ids(), character_ids(list(numbers))]))
        shape, places = _pack([1 + len(sentence) for sentence in sentences])
        # The backward LSTMs read each sentence reversed. Words 0 and 1 are its start and its end.
        words = np.full((*shape, len(_DIRECTIONS)), (0, 1))
        for sentence, (row, start) in zip(sentences, places, strict=True):
            ids = [numbers[word] for word in sentence]
            words[row, start + 1 : start + 1 + len(ids)] = np.transpose([ids, ids[::-1]])
        outputs = self._lstm_outputs(vectors, words)
        for sentence, (row, start) in zip(sentences, places, strict=True):
            span = row, slice(start + 1, start + 1 + len(sentence))
            lstms = np.concatenate([outputs[span][:, 0], outputs[span][::-1, 1]], axis=-1)
            first = np.tile(vectors[words[span][:, :1]], len(_DIRECTIONS))
            yield np.concatenate([first, lstms], axis=1, dtype=np.float16)

    def _word_vectors(self, ids: np.ndarray) -> np.ndarray:
        rows = next(size for size in _batch_sizes() if size <= 4 * len(ids))
        batches = np.pad(ids, ((0, -len(ids) % rows), (0, 0))).reshape(-1, rows, ids.shape[1])
        found = [self._embed({"ids": batch, "lengths": batch[:, 0]}) for batch in batches]
        return np.concatenate(found)

    def _lstm_outputs(self, vectors: np.ndarray, words: np.ndarray) -> np.ndarray:
        """Maps [B, T, direction] word numbers to [B, T, direction, layer, D]."""
        config, (rows, time, _) = self._config, words.shape
        steps = min(max(_DEVICE_ROWS * jax.local_device_count() // rows, 1), 32)
        words = np.pad(words, ((0, 0), (0, -time % steps), (0, 0)))
        zeros = tuple(np.zeros((rows, n), "f4") for n in (config.cell_size, config.projection_size))
        states, outputs = [[zeros] * config.lstm_layers] * len(_DIRECTIONS), []
        for first in range(0, time, steps):
            some, left = words[:, first : first + steps], np.full(rows, time - first, np.int32)
            batch = {"inputs": vectors[some], "starts": some[..., 0] == 0, "lengths": left}
            states, found = self._advance(batch | {"states": states})
            outputs.append(np.asarray(found, np.float16))
        return np.concatenate(outputs, axis=1)


def _batch_sizes() -> list[int]:
    """Lists the few numbers of rows that are compiled, from the largest down."""
    return [*(jax.local_device_count() * rows for rows in (_DEVICE_ROWS, 64, 32, 16, 8, 4)), 1]


def _pack(sizes: list[int]) -> tuple[tuple[int, int], np.ndarray]:
    """Puts each sentence, from the longest down, in the shortest row. Gives its row and start."""

    def cost(rows: int) -> float:
        steps = max(max(sizes), sum(sizes) / rows)
        return steps * (_READING_COST + rows / jax.local_device_count())

    ends = np.zeros(min(_batch_sizes(), key=cost), int)
    places = np.zeros((len(sizes), 2), int)
    for sentence in np.argsort(sizes)[::-1]:
        places[sentence] = ends.argmin(), ends.min()
        ends[ends.argmin()] += sizes[sentence]
    return (len(ends), ends.max()), places


def character_ids(words: Sequence[str]) -> np.ndarray:
    """Spells words as int32 [N, 50]: the first 48 UTF-8 bytes between marks. "<S>" is only text."""
    contents = (word.encode("utf-8", "ignore")[: CHARACTERS_PER_WORD - 2] for word in words)
    return _spell([[byte + 1 for byte in content] for content in contents])


def boundary_ids() -> np.ndarray:
    """Spells the words that stand for a sentence's start and its end."""
    return _spell([[_SENTENCE_START], [_SENTENCE_END]])


def _spell(words: list[list[int]]) -> np.ndarray:
    ids = np.full((len(words), CHARACTERS_PER_WORD), _WORD_PADDING, np.int32)
    for row, word in zip(ids, words, strict=True):
        row[: len(word) + 2] = [_WORD_START, *word, _WORD_END]
    return ids


def embed_words(config: ElmoConfig, weights: dict[str, Any], batch: Batch) -> jax.Array:
    """Maps [N, 50] character `ids` to [N, projection_size]."""
    embedded, pooled = jnp.asarray(weights["characters"])[batch["ids"]], []
    for convolution in weights["convolutions"]:
        span, _, channels = convolution["kernel"].shape
        places = CHARACTERS_PER_WORD - span + 1
        windows = jnp.concat([embedded[:, i : i + places] for i in range(span)], axis=-1)
        responses = exact_matmul(windows, convolution["kernel"].reshape(-1, channels))
        pooled.append(responses.max(axis=1) + convolution["bias"][None, :])
    activation = jax.nn.relu if config.activation == "relu" else jnp.tanh
    features = activation(jnp.concat(pooled, axis=1))
    for highway in weights["highways"]:
        # Despite its name in the file, the "carry" gate weighs the transformed input.
        gate = jax.nn.sigmoid(_dense(highway["carry"], features))
        transformed = jax.nn.relu(_dense(highway["transform"], features))
        features = gate * transformed + (1 - gate) * features
    return _dense(weights["projection"], features)


def advance(config: ElmoConfig, lstms: Any, batch: Batch) -> tuple[list[list[State]], jax.Array]:
    """Runs every LSTM over a few more steps. `lstms` and the states go by direction and layer.

    The batch has the `states`, the `inputs` [B, T, direction, D], the `starts` [B, T] at which a
    state is reset, and the `lengths` that are left. The outputs are [B, T, direction, layer, D].
    The kernels are the transposes of the file's.
    """
    states: list[list[State]] = []
    outputs = []
    for direction, layers in enumerate(lstms):
        values = [batch["inputs"][:, :, direction]]
        states.append([])
        for layer, before in zip(layers, batch["states"][direction], strict=True):
            state, found = _lstm(config, layer, before, values[-1], batch)
            values.append(found + values[-1] if config.skip_connections and states[-1] else found)
            states[-1].append(state)
        outputs.append(jnp.stack(values[1:], axis=2))
    return states, jnp.stack(outputs, axis=2)


def _lstm(
    config: ElmoConfig, layer: dict[str, Any], state: State, inputs: jax.Array, batch: Batch
) -> tuple[State, jax.Array]:
    """Runs TensorFlow's LSTMCell, which has a projection and clipping.

    Kernels are [outputs, inputs], and features come first: on a CPU, XLA repacks the right-hand
    matrix at every product, and that must not be the kernel.
    """
    rows, steps, width = inputs.shape
    projected = exact_matmul(layer["input_kernel"], inputs.T.reshape(width, -1))
    projected = projected.reshape(-1, steps, rows) + layer["bias"][:, None, None]
    starts = jnp.asarray(batch["starts"])

    def step(t: jax.Array, carried: tuple[State, jax.Array]) -> tuple[State, jax.Array]:
        cell, output = (jnp.where(starts[None, :, t], 0, part) for part in carried[0])
        gates = projected[:, t] + exact_matmul(layer["recurrent_kernel"], output)
        i, g, f, o = jnp.split(gates, 4)
        # TensorFlow adds the forget gate's bias of 1 here, so it is not in the file.
        cell = jax.nn.sigmoid(f + 1) * cell + jax.nn.sigmoid(i) * jnp.tanh(g)
        cell = _clip(cell, config.cell_clip)
        output = exact_matmul(layer["projection"], jax.nn.sigmoid(o) * jnp.tanh(cell))
        output = _clip(output, config.projection_clip)
        return (cell, output), carried[1].at[:, t].set(output.T)

    stop = jnp.minimum(batch["lengths"].max(), steps)
    first = (state[0].T, state[1].T), jnp.zeros_like(inputs)
    (cell, output), outputs = jax.lax.fori_loop(0, stop, step, first)
    return (cell.T, output.T), outputs


def _clip(values: jax.Array, limit: float | None) -> jax.Array:
    return values if limit is None else jnp.clip(values, -limit, limit)


def _dense(weights: dict[str, jax.Array], features: jax.Array) -> jax.Array:
    return exact_matmul(features, weights["kernel"]) + weights["bias"][None, :]
