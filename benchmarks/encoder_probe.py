"""How well an encoder's frozen layers show GUM's EDU starts, before it is written in JAX.

    pip install torch transformers
    SEGJAX_DATA=corpora python benchmarks/encoder_probe.py FacebookAI/roberta-base

For every second layer, a network with one hidden layer reads a token and the one before it. It
learns from a sixth of train, and gives its F1 inside the sentences of half of dev.
"""

import argparse
from typing import Any

import numpy as np
import torch
from transformers import AutoModel, AutoTokenizer

from segjax._corpora.labelled import EduDocument
from segjax._corpora.loading import load_edu_corpus
from segjax._runtime.windows import windows
from segjax._text.tokens import tokenize


def examples(name: str, corpus: list[EduDocument]) -> tuple[torch.Tensor, torch.Tensor]:
    """Returns [layers, tokens, 2D] for the tokens that open no sentence, and their labels."""
    tokenizer, model = AutoTokenizer.from_pretrained(name), AutoModel.from_pretrained(name)
    features, labels = [], []
    for gold in corpus:
        text, tokens = gold.document.text, tokenize(gold.document.text)
        parts = []
        for window in windows(0, len(tokens), length=192, margin=8):
            starts = tokens.starts[window.read] - (first := tokens.starts[window.start])
            stretch = text[first : tokens.ends[window.stop - 1]]
            pieces: Any = tokenizer(stretch, return_tensors="pt", return_offsets_mapping=True)
            ends = pieces.pop("offset_mapping")[0, 1:-1, 1]
            with torch.no_grad():
                layers = model(**pieces, output_hidden_states=True).hidden_states[2::2]
            kept = starts[window.keep_from - window.start : window.keep_to - window.start]
            parts.append(torch.cat(layers)[:, 1 + np.searchsorted(ends, kept, "right")].half())
        states = torch.cat(parts, 1)
        inside = np.flatnonzero(~np.isin(tokens.starts, gold.document.sentence_starts or ()))
        features.append(torch.cat([states[:, inside], states[:, inside - 1]], 2))
        labels.append(torch.tensor(np.isin(tokens.starts[inside], gold.edu_starts)))
    return torch.cat(features, 1), torch.cat(labels)


def probed(train: torch.Tensor, labels: torch.Tensor, dev: torch.Tensor) -> torch.Tensor:
    torch.manual_seed(0)
    mean, deviation, nn = train.mean(0), train.std(0), torch.nn
    train, dev = (train - mean) / deviation, (dev - mean) / deviation
    probe = nn.Sequential(nn.Dropout(0.2), nn.Linear(len(mean), 128), nn.GELU(), nn.Linear(128, 1))
    optimizer = torch.optim.AdamW(probe.parameters(), 1e-3, weight_decay=0.1)
    batches = torch.cat([torch.randperm(len(train)) for _ in range(4)]).split(256)
    schedule = torch.optim.lr_scheduler.CosineAnnealingLR(optimizer, len(batches))
    for rows in batches:
        optimizer.zero_grad()
        nn.BCEWithLogitsLoss()(probe(train[rows])[:, 0], labels[rows].float()).backward()
        optimizer.step()
        schedule.step()
    return probe.eval()(dev)[:, 0] > 0


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("encoder")
    name = parser.parse_args().encoder
    train, labels = examples(name, load_edu_corpus("eng.erst.gum", "train")[::6])
    dev, gold = examples(name, load_edu_corpus("eng.erst.gum", "dev")[::2])
    for number, (seen, unseen) in enumerate(zip(train, dev, strict=True), 1):
        found = probed(seen.float(), labels, unseen.float())
        f1 = 200 * (found & gold).sum() / (found.sum() + gold.sum())
        print(f"layer {2 * number}: intra-sentence F1 {f1:.1f}", flush=True)


if __name__ == "__main__":
    main()
