import pytest
from hypothesis import given
from hypothesis import strategies as st

from segjax._text.tokens import tokenize


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("Don't go (yet).", ["Don't", "go", "(", "yet", ")", "."]),
        ("the U.S. paid 3.5 at 6:30...", ["the", "U.S.", "paid", "3.5", "at", "6:30", "..."]),
        ("well-known--really?!", ["well", "-", "known", "--", "really", "?!"]),
        ("下雨了ok", ["下", "雨", "了", "ok"]),
        ("cafe\u0301 soft\xadhyphen", ["cafe\u0301", "soft\xadhyphen"]),
    ],
)
def test_words(text, words):
    assert tokenize(text).words == words


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("\"We didn't,\" the firm's owner said.", "\" We did n't , \" the firm 's owner said ."),
        ("Mr. J. O'Neil of AT&T Corp. can’t", "Mr. J. O'Neil of AT&T Corp. ca n’t"),
        ("I'd've said 'must', but cannot...", "I 'd 've said ' must ' , but can not ..."),
        ("U.S. firms' shares fell 3/4, to $9.50.", "U.S. firms ' shares fell 3/4 , to $ 9.50 ."),
    ],
)
def test_penn_words(text, words):
    assert tokenize(text, penn=True).words == words.split()


@given(st.text(st.characters() | st.sampled_from(" \n\x1c\x85\xa0aAnts.'")), st.booleans())
def test_tokens_hold_everything_but_whitespace(text, penn):
    tokens = tokenize(text, penn=penn)
    assert "".join(tokens.words) == "".join(text.split())
    assert tokens.words == [text[a:b] for a, b in zip(tokens.starts, tokens.ends, strict=True)]


@given(st.text(st.characters(max_codepoint=0x2FF) | st.sampled_from(" \n\x1caZ3é.,:'’—…")))
def test_another_script_in_the_text_changes_no_token(text):
    assert tokenize(text + " 雨").words == [*tokenize(text).words, "雨"]


def test_each_latin_character_is_read_as_it_is_among_other_scripts():
    for character in map(chr, [*range(0x300), *range(0x2000, 0x2070)]):
        text = f"a{character}b 1{character}2 {character}{character}"
        assert tokenize(text + " 雨").words[:-1] == tokenize(text).words


def test_breaks_split_a_token():
    tokens = tokenize("cannot go", breaks=[0, 3, 7])
    assert tokens.words == ["can", "not", "go"]
    assert tokens.spaced.tolist() == [True, False, True]
