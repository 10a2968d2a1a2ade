"""The papers' networks in PyTorch, for papers.py. Their LSTMs skip padding, as ours do."""

from collections.abc import Callable
from typing import Any

import jax
import numpy as np
import torch
from torch import Tensor, nn
from torch.nn.utils import rnn
from torchcrf import CRF

from segjax._encoders.elmo import boundary_ids, character_ids
from segjax._encoders.elmo_files import read_options, read_weights

Batch = dict[str, Tensor]
ELMO_SENTENCES = 128


class Elmo:
    """Reads sentences in batches of like length, and projects an LSTM's inputs all at once."""

    def __init__(self, options: str, weights: str) -> None:
        self.config = read_options(options)
        self.weights = jax.tree.map(torch.tensor, read_weights(weights, self.config))

    @torch.inference_mode()
    def __call__(self, sentences: list[list[str]]) -> list[np.ndarray]:
        order, found = sorted(range(len(sentences)), key=lambda n: -len(sentences[n])), {}
        start, end = self.embed(boundary_ids()).split(1)
        for first in range(0, len(order), ELMO_SENTENCES):
            numbers = order[first : first + ELMO_SENTENCES]
            ids = character_ids([word for n in numbers for word in sentences[n]])
            words = torch.cat([self.embed(ids[i : i + 256]) for i in range(0, len(ids), 256)])
            words = words.split([len(sentences[n]) for n in numbers])
            forward = self.read("forward", [torch.cat([start, w]) for w in words])
            backward = self.read("backward", [torch.cat([end, w.flip(0)]) for w in words])
            for n, w, ahead, back in zip(numbers, words, forward, backward, strict=True):
                lstms = torch.cat([ahead[1:], back[1:].flip(0)], 2)
                found[n] = torch.cat([w.tile(2)[:, None], lstms], 1).half().numpy()
        return [found[n] for n in range(len(sentences))]

    def embed(self, ids: np.ndarray) -> Tensor:
        characters = self.weights["characters"][torch.tensor(ids)].mT
        pooled = [
            torch.conv1d(characters, layer["kernel"].permute(2, 1, 0), layer["bias"]).amax(2)
            for layer in self.weights["convolutions"]
        ]
        features = torch.cat(pooled, 1).relu()
        for highway in self.weights["highways"]:
            gate = dense(highway["carry"], features).sigmoid()
            features = features.lerp(dense(highway["transform"], features).relu(), gate)
        return dense(self.weights["projection"], features)

    def read(self, direction: str, sentences: list[Tensor]) -> list[Tensor]:
        packed, config, layers = rnn.pack_sequence(sentences), self.config, []
        inputs = packed.data
        for layer in self.weights[direction]:
            cell = torch.zeros(len(sentences), config.cell_size)
            outputs = [torch.zeros(len(sentences), config.projection_size)]
            projected = torch.addmm(layer["bias"], inputs, layer["input_kernel"])
            for x in projected.split(packed.batch_sizes.tolist()):
                i, g, f, o = x.addmm(outputs[-1][: len(x)], layer["recurrent_kernel"]).chunk(4, 1)
                cell = (f + 1).sigmoid() * cell[: len(x)] + i.sigmoid() * g.tanh()
                cell = cell.clamp(-config.cell_clip, config.cell_clip)
                output = (o.sigmoid() * cell.tanh()) @ layer["projection"]
                outputs.append(output.clamp(-config.projection_clip, config.projection_clip))
            inputs = torch.cat(outputs[1:]) + (inputs if layers else 0)
            layers.append(inputs)
        return rnn.unpack_sequence(packed._replace(data=torch.stack(layers, 1)))


def dense(layer: dict[str, Tensor], inputs: Tensor) -> Tensor:
    return torch.addmm(layer["bias"], inputs, layer["kernel"])


def packed_lstm(lstm: nn.LSTM, inputs: Tensor, lengths: Tensor) -> Tensor:
    packed = rnn.pack_padded_sequence(inputs, lengths, batch_first=True, enforce_sorted=False)
    return rnn.pad_packed_sequence(lstm(packed)[0], batch_first=True)[0]


class Tagger(nn.Module):
    def __init__(self, hidden: int = 200, window: int = 5) -> None:
        super().__init__()
        self.window, self.drop = window, nn.Dropout(0.1)
        self.mix, self.scale = nn.Parameter(torch.zeros(3)), nn.Parameter(torch.ones(()))
        self.first = nn.LSTM(300 + 1024, hidden, bidirectional=True)
        self.second = nn.LSTM(4 * hidden, hidden, bidirectional=True)
        self.attention = nn.Parameter(torch.randn(2, 2 * hidden) / hidden)
        self.emissions, self.crf = nn.Linear(2 * hidden, 2), CRF(2, batch_first=True)

    def forward(self, batch: Batch) -> Tensor:
        lengths = batch["lengths"][batch["lengths"] > 0]
        used = batch["lengths"] > 0, slice(lengths.max())
        mask, places = batch["mask"][used], torch.arange(lengths.max())
        mixed = self.scale * self.mix.softmax(0) @ batch["layers"][used].float()
        inputs = self.drop(torch.cat([batch["vectors"][used], mixed], 2))
        states = self.drop(packed_lstm(self.first, inputs, lengths))
        scores = (states * self.attention[0] + self.attention[1]) @ states.mT
        hidden = ((places[:, None] - places).abs() > self.window) | ~mask[:, None]
        attended = scores.masked_fill(hidden, -1e30).softmax(2) @ states
        states = packed_lstm(self.second, torch.cat([states, self.drop(attended)], 2), lengths)
        labels = batch["targets"][used].argmax(2)
        return -self.crf(self.emissions(self.drop(states)), labels, mask, reduction="mean")


class Hierarchical(nn.Module):
    def __init__(self, word_hidden: int = 256, hidden: int = 128) -> None:
        super().__init__()
        self.words = nn.LSTM(300, word_hidden, 2, bidirectional=True)
        self.sentences = nn.LSTM(2 * word_hidden, hidden, 2, bidirectional=True)
        self.outputs = nn.Linear(2 * hidden, 2)

    def forward(self, batch: Batch) -> Tensor:
        mask = batch["words"] > 0
        words = batch["words"][mask]
        states = packed_lstm(self.words, batch["vectors"][mask], words).sum(1) / words[:, None]
        # Each run of the mask is a document.
        runs = nn.functional.pad(~mask, (1, 0), value=True).flatten().cumsum(0).view(len(mask), -1)
        documents = states.split(runs[:, 1:][mask].unique(return_counts=True)[1].tolist())
        states = self.sentences(rnn.pack_sequence(documents, enforce_sorted=False))[0]
        logits = self.outputs(torch.cat(rnn.unpack_sequence(states)))
        return nn.functional.cross_entropy(logits, batch["labels"][mask].long())


def training(network: nn.Module, batches: list[dict[str, Any]]) -> Callable[[], None]:
    """Returns a call that takes a step on each batch."""
    optimizer = torch.optim.Adam(network.parameters(), 1e-4, fused=True)
    tensors = [jax.tree.map(torch.tensor, batch) for batch in batches]

    def run() -> None:
        for batch in tensors:
            optimizer.zero_grad()
            network(batch).backward()
            nn.utils.clip_grad_norm_(network.parameters(), 5.0)
            optimizer.step()

    return run
