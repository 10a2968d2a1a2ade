"""The promise that every result keeps."""

import regex


def assert_lossless(text, segments):
    edges = {0, *(cluster.end() for cluster in regex.finditer(r"\X", text))}
    position = 0
    for index, segment in enumerate(segments):
        assert segment.text == text[segment.start : segment.end] == segment.text.strip() != ""
        assert segment.start >= position
        assert not text[position : segment.start].strip()
        assert 0 <= segment.probability <= 1
        if index:
            assert position in edges and segment.start in edges
        position = segment.end
    assert not text[position:].strip()
    assert not segments or segments[0].probability == 1.0


def texts(segments):
    return [segment.text for segment in segments]
