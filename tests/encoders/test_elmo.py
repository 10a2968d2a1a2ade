import json
import sys

import h5py
import jax
import numpy as np
import pytest
from tiny_elmo import OPTIONS, write_tiny_elmo

from segjax._edus.inputs import TokenRow
from segjax._encoders import elmo
from segjax._encoders.elmo import ElmoEncoder, boundary_ids, character_ids
from segjax._encoders.elmo_files import read_options, read_weights
from segjax._encoders.resources import ElmoFiles, LocalFile
from segjax._errors import SegjaxError

embed, advance = (jax.jit(f, static_argnums=0) for f in (elmo.embed_words, elmo.advance))


def load_elmo(options, weights):
    config = read_options(options)
    return config, read_weights(weights, config)


def encode(files, sentences):
    encoder = ElmoEncoder(ElmoFiles(*map(LocalFile.of, files)))
    return list(encoder([TokenRow(words, *np.ones((3, 1), bool)) for words in sentences]))


@pytest.fixture
def files(tmp_path):
    return write_tiny_elmo(tmp_path)


@pytest.fixture
def reference(shared):
    return shared / "reference" / "elmo"


def test_character_ids_are_marked_bytes():
    short, long, broken = character_ids(["aé", "x" * 99, "\ud800"]).tolist()
    assert short == [259, 98, 196, 170, 260] + [261] * 45
    assert long == [259] + [121] * 48 + [260]
    assert broken == [259, 260] + [261] * 48
    assert character_ids([]).shape == (0, 50)


def test_character_encoder_matches_the_original(reference):
    words = (reference / "vocab_test.txt").read_text("utf-8").strip().split("\n")
    with h5py.File(reference / "elmo_token_embeddings.hdf5") as file:
        expected = file["embedding"][: len(words)]
    model = load_elmo(reference / "options.json", reference / "lm_weights.hdf5")
    found = embed(*model, {"ids": character_ids(words)})
    # To the original these two strings are sentence boundaries; to us they are text.
    text = ~np.isin(words, ["<S>", "</S>"])
    np.testing.assert_allclose(found[text], expected[text], atol=1e-5, rtol=0)


def test_top_layer_matches_the_stateful_original(reference):
    files = reference / "options.json", reference / "lm_weights.hdf5"
    config, weights = load_elmo(*files)
    lstms = jax.tree.map(np.transpose, [weights["forward"], weights["backward"]])
    start, end = boundary_ids()
    zeros = np.zeros((1, config.cell_size), "f"), np.zeros((1, config.projection_size), "f")
    for stream, sentences in enumerate(json.loads((reference / "sentences.json").read_bytes())):
        with h5py.File(reference / f"lm_embeddings_{stream}.hdf5") as file:
            expected = [np.hstack(file[str(number)][:]) for number in range(len(sentences))]
        states = [[zeros] * 2] * 2
        for sentence, wanted in zip(sentences, expected, strict=True):
            ids = np.vstack([start, character_ids(sentence.split()), end])
            vectors = np.asarray(embed(config, weights, {"ids": np.resize(ids, (99, 50))}))
            inputs = np.resize(
                np.stack([vectors[: len(ids)], vectors[len(ids) - 1 :: -1]], 1),
                (1, 99, 2, config.projection_size),
            )
            batch = {"inputs": inputs, "starts": np.zeros((1, 99), bool), "states": states}
            states, found = advance(config, lstms, batch | {"lengths": np.array([len(ids)])})
            top = np.asarray(found)[0, 1 : len(ids) - 1, :, 1]
            np.testing.assert_allclose(np.hstack([top[:, 0], top[::-1, 1]]), wanted, atol=1e-5)
        # The original's first sentence starts from zeros, as each of ours does.
        (layers,) = encode(files, [sentences[0].split()])
        np.testing.assert_allclose(layers[:, 2], expected[0], atol=1e-5, rtol=1e-3)


@pytest.mark.parametrize("count", [3, 40, 700])
def test_a_sentence_does_not_depend_on_its_batch(files, count, monkeypatch):
    monkeypatch.setattr(elmo, "_GROUP_TOKENS", 3000)
    words = ["It", "floods", "."]
    others = [list("abcdefghij"[: n % 11]) for n in range(count)]
    (alone,), together = encode(files, [words]), encode(files, [words, *others, words])
    assert alone.shape == (3, 3, 2 * OPTIONS["lstm"]["projection_dim"])
    assert [len(layers) for layers in together[1:-1]] == list(map(len, others))
    np.testing.assert_allclose([together[0], together[-1]], [alone, alone], atol=1e-5, rtol=1e-3)
    assert np.abs(alone[:, 1]).max() == np.float16(OPTIONS["lstm"]["proj_clip"])


def test_each_direction_sees_only_its_own_side(files):
    found = encode(files, [["a", "b", "c"], ["a", "b", "xyz"], ["xyz", "b", "c"]])
    forward, backward = np.split(np.array(found)[:, 1, 2], 2, axis=-1)
    assert [np.allclose(forward[0], other, atol=1e-6) for other in forward[1:]] == [True, False]
    assert [np.allclose(backward[0], other, atol=1e-6) for other in backward[1:]] == [False, True]


def test_bad_files_are_named(files, tmp_path):
    options, weights = files
    with pytest.raises(SegjaxError, match=r"options from .*absent \(No such file"):
        load_elmo(tmp_path / "absent", weights)
    with pytest.raises(SegjaxError, match=r"weights from .*absent \(No such file"):
        load_elmo(options, tmp_path / "absent")
    with pytest.raises(SegjaxError, match=r"weights from .*options\.json"):
        load_elmo(options, options)
    with pytest.raises(SegjaxError, match=r"options from .*weights\.hdf5"):
        load_elmo(weights, weights)
    options.write_text(json.dumps(OPTIONS | {"lstm": OPTIONS["lstm"] | {"dim": 7}}))
    with pytest.raises(SegjaxError, match=r"shape \(8, 24\), but the options imply \(8, 28\)"):
        load_elmo(options, weights)


def test_missing_h5py_gives_the_pip_command(files, monkeypatch):
    monkeypatch.setitem(sys.modules, "h5py", None)
    with pytest.raises(SegjaxError, match=r"pip install 'segjax\[elmo\]'"):
        load_elmo(*files)
