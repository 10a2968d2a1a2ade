"""An EDU config to the settings that its model is saved with."""

from pathlib import Path

from ml_collections import ConfigDict

from segjax._corpora.edu.rstdt import RSTDT_NAMES, missing_rstdt
from segjax._edus.settings import TaggerConfig, TaggerSettings
from segjax._encoders.resources import ElmoFiles
from segjax._errors import SegjaxError
from segjax._training.edu.corpora import edu_corpus_names
from segjax._training.outside import WORD_VECTORS, hub_encoder, local_file, require_files
from segjax._training.warm_start import starting_model

_INSTEAD = (
    "configs/demo.py needs none of them, and runs at once; configs/gum.py trains on open data."
)
_ELMO = (
    "AllenNLP's original ELMo (https://allennlp.s3.amazonaws.com/models/elmo/"
    "2x4096_512_2048cnn_2xhighway/elmo_2x4096_512_2048cnn_2xhighway_{})"
)


def tagger_settings(config: ConfigDict) -> TaggerSettings:
    model = config.model
    # A hub encoder takes ELMo's place, so that one override swaps them.
    uses_elmo = bool(model.elmo_weights and not model.encoder)
    wanted = {model.word_vectors: WORD_VECTORS} if model.word_vectors else {}
    if uses_elmo:
        wanted[model.elmo_options] = _ELMO.format("options.json")
        wanted[model.elmo_weights] = _ELMO.format("weights.hdf5")
    corpus_problem = missing_rstdt() if config.data.corpus in RSTDT_NAMES else None
    require_files(wanted, instead=_INSTEAD, also_missing=corpus_problem)
    if not (model.table or model.word_vectors or model.encoder or uses_elmo or model.flag_width):
        raise SegjaxError("the model has no inputs: set model.table, word_vectors or encoder")
    names, elmo = edu_corpus_names(config.data.corpus), None
    if uses_elmo:
        elmo = ElmoFiles(local_file(model.elmo_options), local_file(model.elmo_weights))
    return TaggerSettings(
        TaggerConfig(
            hidden=model.hidden,
            labels=2 if model.by_sentence else 3,
            attention=model.attention,
            attention_window=None if model.attention_window < 0 else model.attention_window,
            flag_width=model.flag_width,
            layer_width=model.layer_width,
            projection_width=model.projection_width,
            second_hidden=model.second_hidden,
            corpora=tuple(Path(name).name for name in names) if model.told_corpus else (),
        ),
        window=model.window,
        margin=model.margin,
        edu_at_sentence=model.edu_at_sentence,
        script=model.script or None,
        tokenizer="word-pieces" if model.table else "words",
        word_vectors=local_file(model.word_vectors) if model.word_vectors else None,
        elmo=elmo,
        encoder=hub_encoder(model, whole_words=_spells_whole_words(config)),
        penn_tokens=model.penn_tokens,
        constrained=model.constrained,
        cut_penalty=model.cut_penalty,
    )


def _spells_whole_words(config: ConfigDict) -> bool:
    if config.model.whole_words is not None:
        return bool(config.model.whole_words)
    saved = starting_model(config)
    return saved is None or (saved.settings.get("encoder") or {}).get("whole_words", False)
