import numpy as np
import pytest
from made_topics import record
from tiny_encoder import write_tiny_encoder

from segjax._inference.resources import HubEncoder
from segjax._inference.sentence_vectors import SentenceVectors

LONG, SHORT = record(1)["sentences"] * 8, record(2)["sentences"][:3]


@pytest.fixture(scope="module")
def encoder(tmp_path_factory):
    return HubEncoder(str(write_tiny_encoder(tmp_path_factory.mktemp("e") / "e")), None, (1, 2))


@pytest.mark.parametrize("pieces", [0, 4])
def test_every_sentence_gets_a_vector_whatever_shares_its_batch(encoder, pieces):
    encode, documents = SentenceVectors(encoder, pieces), [LONG, ["", "\x00"], SHORT]
    vectors = encode(documents)
    assert list(map(len, vectors)) == list(map(len, documents))
    assert all(np.isfinite(some).all() for some in vectors)
    np.testing.assert_allclose(vectors[2], encode([SHORT])[0], atol=5e-3)


@pytest.mark.parametrize(("pieces", "sees_neighbours"), [(0, False), (4, True)])
def test_context(encoder, pieces, sees_neighbours):
    one, other = SentenceVectors(encoder, pieces)([SHORT, [*SHORT[:2], "7 by 9"]])
    assert np.array_equal(one[0], other[0]) != sees_neighbours
