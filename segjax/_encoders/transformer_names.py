"""What each family of encoder calls its settings and weights in the Hugging Face format."""

import dataclasses
from collections.abc import Mapping


@dataclasses.dataclass(frozen=True)
class Family:
    """Each table maps our name to the checkpoint's.

    Attributes:
        prefix: what weight names start with where the checkpoint also has a task's head.
        settings: keys of `config.json`.
        embeddings: modules before the first layer.
        layer: modules of one layer, with `{}` for its number.
        positions_follow_padding: whether the first position's row is the padding id plus one.
    """

    prefix: str
    settings: Mapping[str, str]
    embeddings: Mapping[str, str]
    layer: Mapping[str, str]
    positions_follow_padding: bool = False


_BERT = Family(
    prefix="bert.",
    settings={
        "hidden_size": "hidden_size",
        "feed_forward_size": "intermediate_size",
        "heads": "num_attention_heads",
        "layers": "num_hidden_layers",
        "activation": "hidden_act",
    },
    embeddings={
        "pieces": "embeddings.word_embeddings",
        "positions": "embeddings.position_embeddings",
        "token_types": "embeddings.token_type_embeddings",
        "norm": "embeddings.LayerNorm",
    },
    layer={
        "query": "encoder.layer.{}.attention.self.query",
        "key": "encoder.layer.{}.attention.self.key",
        "value": "encoder.layer.{}.attention.self.value",
        "attention_output": "encoder.layer.{}.attention.output.dense",
        "attention_norm": "encoder.layer.{}.attention.output.LayerNorm",
        "expand": "encoder.layer.{}.intermediate.dense",
        "contract": "encoder.layer.{}.output.dense",
        "output_norm": "encoder.layer.{}.output.LayerNorm",
    },
)

_ROBERTA = dataclasses.replace(_BERT, prefix="roberta.", positions_follow_padding=True)

_DISTILBERT = Family(
    prefix="distilbert.",
    settings={
        "hidden_size": "dim",
        "feed_forward_size": "hidden_dim",
        "heads": "n_heads",
        "layers": "n_layers",
        "activation": "activation",
    },
    embeddings={
        "pieces": "embeddings.word_embeddings",
        "positions": "embeddings.position_embeddings",
        "norm": "embeddings.LayerNorm",
    },
    layer={
        "query": "transformer.layer.{}.attention.q_lin",
        "key": "transformer.layer.{}.attention.k_lin",
        "value": "transformer.layer.{}.attention.v_lin",
        "attention_output": "transformer.layer.{}.attention.out_lin",
        "attention_norm": "transformer.layer.{}.sa_layer_norm",
        "expand": "transformer.layer.{}.ffn.lin1",
        "contract": "transformer.layer.{}.ffn.lin2",
        "output_norm": "transformer.layer.{}.output_layer_norm",
    },
)

# By `model_type` in config.json.
FAMILIES = {
    "bert": _BERT,
    "distilbert": _DISTILBERT,
    "roberta": _ROBERTA,
    "xlm-roberta": _ROBERTA,
}

# Checkpoints converted from TensorFlow, such as bert-base-uncased, keep its names for layer norms.
OLD_ENDINGS = {"LayerNorm.gamma": "LayerNorm.weight", "LayerNorm.beta": "LayerNorm.bias"}
