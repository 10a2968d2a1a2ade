import gzip
import os
import zipfile

import numpy as np
import pytest

from segjax._encoders import word_vectors
from segjax._encoders.word_vectors import WordVectors
from segjax._errors import SegjaxError, SegjaxWarning

GLOVE = "the 1 2 3\nUS 4 5 6\nus -7 8.5 9e-1\n. . . 0 1 0\n\u00a0 2 2 2\nthe 9 9 9\n7 3 3 3\n"
FASTTEXT = "\ufeff7 3\r\n" + GLOVE.replace("\n", " \r\n")


@pytest.fixture(autouse=True)
def cache(tmp_path, monkeypatch):
    monkeypatch.setenv("SEGJAX_CACHE", str(tmp_path / "cache"))
    return tmp_path / "cache"


@pytest.fixture
def path(tmp_path):
    path = tmp_path / "vectors"
    path.write_bytes(GLOVE.encode())
    return path


def write_zip(path, members):
    with zipfile.ZipFile(path, "w") as archive:
        for name, text in members.items():
            archive.writestr(name, text)


@pytest.mark.parametrize("text", [GLOVE, FASTTEXT], ids=["glove", "fasttext"])
@pytest.mark.parametrize("packing", ["plain", "gzip", "zip"])
def test_looks_up_cased_then_lower_case_then_zeros(path, text, packing):
    if packing == "zip":
        write_zip(path, {"vectors.vec": text})
    else:
        path.write_bytes(gzip.compress(text.encode()) if packing == "gzip" else text.encode())
    vectors = WordVectors.load(path)
    words = ["The", "US", "Us", ". . .", "\u00a0", "7", "absent", "\ud800"]
    expected = [[1, 2, 3], [4, 5, 6], [-7, 8.5, 0.9], [0, 1, 0], [2] * 3, [3] * 3, [0] * 3, [0] * 3]
    assert (len(vectors), vectors.dimension) == (7, 3)
    assert vectors.ranks(words).tolist() == [0, 1, 2, 3, 4, 6, -1, -1]
    np.testing.assert_array_equal(vectors.lookup(words), np.float32(expected), strict=True)
    assert vectors.lookup([]).shape == (0, 3)


def test_long_files_and_words_that_are_not_utf8(path):
    path.write_bytes(b"\xff\xfe 0 0\n" + b"".join(b"w%d %d 1\n" % (i, i) for i in range(1, 9000)))
    found = WordVectors.load(path).lookup([f"w{i}" for i in range(1, 9000)])
    assert found[:, 0].tolist() == list(range(1, 9000))


def test_second_load_does_not_parse(path, monkeypatch):
    WordVectors.load(path)
    monkeypatch.delattr(word_vectors, "read_blocks")
    assert WordVectors.load(path).lookup(["US"]).tolist() == [[4, 5, 6]]


def test_a_changed_file_replaces_its_cached_copy(path, cache):
    WordVectors.load(path)
    path.write_bytes(GLOVE.replace("US 4", "US 0").encode())
    os.utime(path, (1, 1))
    assert WordVectors.load(path).lookup(["US"]).tolist() == [[0, 5, 6]]
    assert len(list(cache.glob("*/*"))) == 1


@pytest.mark.parametrize("kept", [slice(0), slice(-9), slice(8, None)])
def test_a_damaged_cached_copy_is_made_again(path, cache, kept):
    WordVectors.load(path)
    (copy,) = cache.glob("*/*")
    copy.write_bytes(copy.read_bytes()[kept])
    assert WordVectors.load(path).lookup(["US"]).tolist() == [[4, 5, 6]]


def test_works_without_a_writable_cache(path, cache):
    cache.write_text("a file in the folder's place")
    with pytest.warns(SegjaxWarning, match="SEGJAX_CACHE"):
        assert WordVectors.load(path).lookup(["US"]).tolist() == [[4, 5, 6]]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"", "does not start with a word vector"),
        (b"5 300\n", "does not start with a word vector"),
        (b"Just some prose.\n", "does not start with a word vector"),
        (b"a 1 2\n\nb 1\n", "line 3 of .* is not a word and 2 finite numbers"),
        (b"a 1 2\nb\n", "line 2 of"),
        (b"a 1 2\nb 1 nan\n", "line 2 of"),
        (b"1 2\na \x00\x80\xff\x3f\n", "line 2 of"),
        (gzip.compress(GLOVE.encode())[:-12], "download or copy the file again"),
    ],
    ids=["empty", "header", "prose", "short", "no numbers", "nan", "binary", "cut gzip"],
)
def test_bad_files_are_refused_and_not_cached(path, cache, content, message):
    path.write_bytes(content)
    with pytest.raises(SegjaxError, match=message):
        WordVectors.load(path)
    assert not list(cache.glob("*/*"))


def test_missing_file_and_ambiguous_zip(path):
    with pytest.raises(SegjaxError, match="no file of word vectors"):
        WordVectors.load(path.with_name("absent"))
    write_zip(path, {"50d.txt": GLOVE, "300d.txt": GLOVE})
    with pytest.raises(SegjaxError, match=r"holds 50d\.txt, 300d\.txt: unzip it"):
        WordVectors.load(path)


def test_reads_real_vectors(shared):
    vectors = WordVectors.load(shared / "reference" / "word-vectors-300d.txt.gz")
    assert (len(vectors), vectors.dimension) == (41_986, 300)
    cat, dog, because = vectors.lookup(["cat", "dog", "because"])
    assert np.linalg.norm(cat - dog) < np.linalg.norm(cat - because)
