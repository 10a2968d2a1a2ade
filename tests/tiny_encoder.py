"""A tiny random BERT in the Hugging Face format, for tests that need an encoder but no hub."""

import json
import string
from pathlib import Path

import numpy as np
from safetensors.numpy import save_file

HIDDEN, LAYERS, POSITIONS = 16, 2, 512
SPECIAL_TOKENS = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]"]
_CHARACTERS = string.ascii_lowercase + string.digits
_WORDS = "the of and to in is that it was for on because but when which"
VOCABULARY = [
    *SPECIAL_TOKENS,
    *string.punctuation,
    *_CHARACTERS,
    *(f"##{piece}" for piece in [*_CHARACTERS, "ing", "ed"]),
    *_WORDS.split(),
]


def write_tiny_encoder(folder):
    """Writes config.json, model.safetensors and tokenizer.json, the same each time."""
    folder = Path(folder)
    folder.mkdir(parents=True, exist_ok=True)
    config = {
        "model_type": "bert",
        "hidden_act": "gelu",
        "hidden_size": HIDDEN,
        "intermediate_size": 2 * HIDDEN,
        "layer_norm_eps": 1e-12,
        "max_position_embeddings": POSITIONS,
        "num_attention_heads": 2,
        "num_hidden_layers": LAYERS,
        "pad_token_id": 0,
        "type_vocab_size": 2,
        "vocab_size": len(VOCABULARY),
    }
    (folder / "config.json").write_text(json.dumps(config))
    (folder / "tokenizer.json").write_text(json.dumps(tokenizer_definition()))
    save_file(_weights(), folder / "model.safetensors")
    return folder


def special_token(id_, content):
    """An entry of a tokenizer.json's `added_tokens`."""
    flags = dict.fromkeys(["single_word", "lstrip", "rstrip", "normalized"], False)
    return {"id": id_, "content": content, "special": True, **flags}


def tokenizer_definition():
    """An uncased WordPiece tokenizer.json that can spell any ASCII word."""
    return {
        "version": "1.0",
        "truncation": None,
        "padding": None,
        "added_tokens": [special_token(*entry) for entry in enumerate(SPECIAL_TOKENS)],
        "normalizer": {
            "type": "BertNormalizer",
            "clean_text": True,
            "handle_chinese_chars": True,
            "strip_accents": None,
            "lowercase": True,
        },
        "pre_tokenizer": {"type": "BertPreTokenizer"},
        "post_processor": {"type": "BertProcessing", "cls": ["[CLS]", 2], "sep": ["[SEP]", 3]},
        "decoder": None,
        "model": {
            "type": "WordPiece",
            "unk_token": "[UNK]",
            "continuing_subword_prefix": "##",
            "max_input_chars_per_word": 100,
            "vocab": {piece: id_ for id_, piece in enumerate(VOCABULARY)},
        },
    }


def _weights():
    random = np.random.default_rng(0)
    weights = {
        "embeddings.word_embeddings.weight": random.normal(size=(len(VOCABULARY), HIDDEN)),
        "embeddings.position_embeddings.weight": random.normal(0, 0.2, (POSITIONS, HIDDEN)),
        "embeddings.token_type_embeddings.weight": random.normal(0, 0.2, (2, HIDDEN)),
    }
    norms = ["embeddings.LayerNorm"]
    for number in range(LAYERS):
        layer = f"encoder.layer.{number}"
        norms += [f"{layer}.attention.output.LayerNorm", f"{layer}.output.LayerNorm"]
        for name, size in {
            "attention.self.query": (HIDDEN, HIDDEN),
            "attention.self.key": (HIDDEN, HIDDEN),
            "attention.self.value": (HIDDEN, HIDDEN),
            "attention.output.dense": (HIDDEN, HIDDEN),
            "intermediate.dense": (2 * HIDDEN, HIDDEN),
            "output.dense": (HIDDEN, 2 * HIDDEN),
        }.items():
            weights[f"{layer}.{name}.weight"] = random.normal(0, 0.2, size)
            weights[f"{layer}.{name}.bias"] = random.normal(0, 0.1, size[0])
    for name in norms:
        weights[f"{name}.weight"] = random.normal(1, 0.1, HIDDEN)
        weights[f"{name}.bias"] = random.normal(0, 0.1, HIDDEN)
    return {name: value.astype(np.float32) for name, value in weights.items()}
